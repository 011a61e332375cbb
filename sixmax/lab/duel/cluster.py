"""Sittings spread over a Ray cluster."""

from collections.abc import Sequence
from itertools import islice

import msgspec
import ray

from sixmax.lab.duel.workers import Finishing, run_quietly
from sixmax.simulator.tally import Sitting, Tally
from sixmax_schemas.errors import SixmaxError


@ray.remote(num_cpus=1, max_retries=3)
def _run_packed(sitting: bytes) -> bytes:
    return msgspec.msgpack.encode(run_quietly(msgspec.msgpack.decode(sitting, type=Sitting)))


def run_on_cluster(sittings: Sequence[Sitting], workers: int | None = None) -> Finishing:
    """Call it inside a started `Cluster`. A sitting whose machine is lost is played again on another."""
    waiting = enumerate(sittings)
    running: dict[ray.ObjectRef[bytes], int] = {}
    try:
        while True:
            room = (workers or 2 * int(ray.cluster_resources().get("CPU", 1))) - len(running)
            for place, sitting in islice(waiting, max(room, 0)):
                running[_run_packed.remote(msgspec.msgpack.encode(sitting))] = place
            if not running:
                return
            for done in ray.wait(list(running), timeout=1.0)[0]:
                yield running.pop(done), msgspec.msgpack.decode(ray.get(done), type=Tally)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None) or type(error).__name__
        raise SixmaxError(f"the cluster could not play a sitting: {cause}") from None
    finally:
        for task in running:
            ray.cancel(task, force=True)
