"""Jobs spread over a Ray cluster."""

import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import redirect_stdout
from itertools import islice
from typing import Any, TypeVar, get_type_hints

import msgspec
import ray

from sixmax_schemas.errors import SixmaxError

Job = TypeVar("Job")
Result = TypeVar("Result")


@ray.remote(num_cpus=1, max_retries=3)
def _run_packed(work: Callable[[Any], Any], job: bytes) -> bytes:
    job_type, _ = get_type_hints(work).values()
    with redirect_stdout(sys.stderr):
        return msgspec.msgpack.encode(work(msgspec.msgpack.decode(job, type=job_type)))


class ClusterRunner:
    """Call it inside a started `Cluster`. A job whose machine is lost is done again on another."""

    def __init__(self, workers: int | None = None) -> None:
        self._workers = workers

    def __call__(
        self, work: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Generator[tuple[Job, Result], None, None]:
        waiting, results = iter(jobs), msgspec.msgpack.Decoder(get_type_hints(work)["return"])
        running: dict[ray.ObjectRef[bytes], Job] = {}
        try:
            while True:
                room = (self._workers or 2 * int(ray.cluster_resources().get("CPU", 1))) - len(running)
                for job in islice(waiting, max(room, 0)):
                    running[_run_packed.remote(work, msgspec.msgpack.encode(job))] = job
                if not running:
                    return
                for done in ray.wait(list(running), timeout=1.0)[0]:
                    yield running.pop(done), results.decode(ray.get(done))
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None) or type(error).__name__
            raise SixmaxError(f"the cluster could not finish a job: {cause}") from None
        finally:
            for task in running:
                ray.cancel(task, force=True)
