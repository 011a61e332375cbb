"""The ways in which a running Ray is found to be past use. The remedy for each is to start it again."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import NoReturn

import ray
from ray.exceptions import RayError

from sixmax_actors.fleet.cluster.lifecycle import Cluster, on_this_node
from sixmax_actors.support.tasks import first_of, poll
from sixmax_actors.support.watchdog import cause_of

_CHECK_S = 0.25
_UNANSWERED_CHECKS = 4
_FILES_EVERY_S = 2.0
_SLOW_START_S = 15
# With an error to show for it, Ray is restarted inside the 120 s for which the venue holds a seat.
# With none, the machine may only be busy, and a restart would make that worse.
_FAILING_PROBE_S = 20
_SILENT_PROBE_S = 300
_BETWEEN_PROBES_S = 60.0


class RayFailed(Exception):
    """Its text is the cause."""


async def watch_ray(cluster: Cluster, actors_awaited: Callable[[], int]) -> None:
    """Run until Ray fails, and raise `RayFailed`."""
    try:
        await first_of(_processes(cluster), _head(cluster), _files(cluster), _starts(cluster, actors_awaited))
    except RayFailed:
        cluster.give_up()
        raise


async def _processes(cluster: Cluster) -> NoReturn:
    await poll(lambda: not cluster.is_alive(), _CHECK_S)
    raise RayFailed("Ray has died")


async def _head(cluster: Cluster) -> NoReturn:
    unanswered = 0
    while unanswered < _UNANSWERED_CHECKS:
        await asyncio.sleep(1)
        unanswered = 0 if await cluster.head_answers() else unanswered + 1
    raise RayFailed("Ray has stopped answering")


async def _files(cluster: Cluster) -> NoReturn:
    path = await poll(cluster.missing_file, _FILES_EVERY_S)
    raise RayFailed(f"{path} was removed, and no actor could be replaced without it")


async def _starts(cluster: Cluster, actors_awaited: Callable[[], int]) -> NoReturn:
    """An actor that does not start may have itself to blame. If an empty one fails too, Ray is to blame."""
    waited_s = 0
    while True:
        await asyncio.sleep(1)
        waited_s = waited_s + 1 if actors_awaited() else 0
        # The first launch of a class would block on a head that is silent.
        if waited_s >= _SLOW_START_S and await cluster.head_answers():
            if cause := await _probe(cluster, actors_awaited):
                raise RayFailed(f"Ray cannot start an actor: {cause}")
            waited_s = 0
            await asyncio.sleep(_BETWEEN_PROBES_S)


@ray.remote(num_cpus=0)
class _Probe:
    """It ends when its handle is dropped."""

    def ping(self) -> None:
        pass


async def _probe(cluster: Cluster, actors_awaited: Callable[[], int]) -> str | None:
    """Why no actor starts, or None as soon as any does."""
    awaited, old_errors = actors_awaited(), len(_worker_errors(cluster))
    probe = _Probe.options(scheduling_strategy=on_this_node()).remote()  # type: ignore[attr-defined]
    answer = asyncio.ensure_future(probe.ping.remote())
    try:
        # Counted a second at a time, so that a laptop's sleep is not taken for silence.
        for waited_s in range(_SILENT_PROBE_S):
            if (await asyncio.wait([answer], timeout=1))[0]:
                answer.result()
            if answer.done() or actors_awaited() < awaited:
                return None
            if waited_s >= _FAILING_PROBE_S and (errors := _worker_errors(cluster)[old_errors:]):
                return errors[-1]
        return f"none started in {_SILENT_PROBE_S} s"
    except RayError as error:
        return cause_of(error)
    finally:
        answer.cancel()


def _worker_errors(cluster: Cluster) -> list[str]:
    """A worker that fails before it has a log of its own writes to the raylet's."""
    with contextlib.suppress(OSError):
        if folder := cluster.log_folder:
            lines = (folder / "raylet.err").read_text("utf-8", "replace").splitlines()
            return [line.strip() for line in lines if "Error" in line]
    return []
