"""Jobs spread over this machine's cores or a Ray cluster, for any long simulation."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, redirect_stdout
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Protocol, TypeVar

from sixmax_schemas.errors import SixmaxError

Job = TypeVar("Job")
Result = TypeVar("Result")


class JobRunner(Protocol):
    def __call__(
        self, work: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Generator[tuple[Job, Result], None, None]:
        """Each job with its result, as they finish. Closing the generator stops the work.

        `work` is a function at the top of a module, with annotations that msgspec can encode. Jobs are
        taken only as workers come free, so memory does not grow with their number. One more is asked for
        after each result, even if there was none before, so a result can lead to a job.
        """


@contextmanager
def open_runner(
    workers: int | None, ray_address: str | None, ray_token_file: Path | None
) -> Iterator[JobRunner]:
    if ray_address is None:
        if ray_token_file:
            raise SixmaxError("--ray-token-file needs --ray-address")
        yield LocalRunner(workers)
        return
    from sixmax.lab.cluster import ClusterRunner
    from sixmax_actors.fleet.cluster import Cluster

    with Cluster(ray_address, ray_token_file):
        yield ClusterRunner(workers)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalRunner:
    """By default on every core. With one worker, in this process."""

    def __init__(self, workers: int | None = None) -> None:
        if workers is not None and workers < 1:
            raise SixmaxError(f"workers must be at least 1, not {workers}")
        self._workers = workers or usable_cores()

    def __call__(
        self, work: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Generator[tuple[Job, Result], None, None]:
        waiting = iter(jobs)
        if self._workers == 1:
            yield from ((job, _quietly(work, job)) for job in waiting)
            return
        others = set(multiprocessing.active_children())
        running: dict[Future[Result], Job] = {}
        with ProcessPoolExecutor(self._workers, multiprocessing.get_context("spawn"), _start_worker) as pool:
            try:
                while True:
                    for job in islice(waiting, 2 * self._workers - len(running)):
                        with _spawning():
                            running[pool.submit(_quietly, work, job)] = job
                    if not running:
                        return
                    for done in wait(running, return_when=FIRST_COMPLETED).done:
                        yield running.pop(done), done.result()
            except BrokenProcessPool:
                raise SixmaxError(
                    "a worker died: a policy may have ended its process, or memory ran out"
                ) from None
            finally:
                # A job can take minutes, and the pool would wait for those under way.
                for worker in set(multiprocessing.active_children()) - others:
                    worker.kill()


def _quietly(work: Callable[[Job], Result], job: Job) -> Result:
    """Standard output is kept for results, and a user's policy may print."""
    with redirect_stdout(sys.stderr):
        return work(job)


@contextmanager
def _spawning() -> Iterator[None]:
    # Workers inherit the block, so that Ctrl-C reaches only this process.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    # A worker first runs its parent's `__main__`, and a script with no guard would start its duel again.
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _start_worker() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    multiprocessing.connection.wait([parent.sentinel])
    os._exit(1)
