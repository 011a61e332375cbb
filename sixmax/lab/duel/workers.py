"""Sittings spread over this machine's cores."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stdout

from sixmax.simulator.sitting import run_sitting
from sixmax.simulator.tally import Sitting, Tally
from sixmax_schemas.errors import SixmaxError

Finishing = Generator[tuple[int, Tally], None, None]
"""Each sitting's place in the list and its tally, as they finish. Closing it stops the work."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_sittings(sittings: Sequence[Sitting], workers: int | None = None) -> Finishing:
    """By default on every core. With several workers, a calling script needs a `__main__` guard."""
    workers = min(workers or usable_cores(), len(sittings))
    if workers <= 1:
        yield from enumerate(map(run_quietly, sittings))
        return
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker) as pool:
        try:
            # Workers inherit the block, so that Ctrl-C reaches only this process.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                places = {pool.submit(run_quietly, sitting): place for place, sitting in enumerate(sittings)}
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            for future in as_completed(places):
                yield places[future], future.result()
        except BrokenProcessPool:
            raise SixmaxError(
                "a worker died: a policy may have ended its process, or memory ran out"
            ) from None
        finally:
            # A sitting can take minutes, and the pool would wait for those under way.
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()


def run_quietly(sitting: Sitting) -> Tally:
    """Standard output is kept for results, and a user's policy may print."""
    with redirect_stdout(sys.stderr):
        return run_sitting(sitting)


def _start_worker() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    multiprocessing.connection.wait([parent.sentinel])
    os._exit(1)
