"""An actor under the supervisor: a watchdog keeps it alive, and its events are collected as they come."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn

import ray
from ray.exceptions import RayError

from sixmax_actors.fleet.cluster.lifecycle import Cluster, on_this_node
from sixmax_actors.fleet.journal import Journal
from sixmax_actors.support.watchdog import START_S, Handle, Watchdog
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import Batch
from sixmax_schemas.message import unpack

log = logging.getLogger(__name__)

Kind = Literal["connection", "policy", "opponents", "pool", "shadow"]

# Real seconds, whatever the time scale: they measure this machine, not the venue.
_POLL_S = 1.0
_FROZEN_AFTER_S = 12.0
_SUSPECT_FROZEN_AFTER_S = 2.0
# Scaled, because a connection actor that keeps dying must still keep to the venue's connection limit.
_SETTLED_S = 60.0


@dataclass(frozen=True)
class Context:
    """What all the supervised actors share."""

    cluster: Cluster
    journal: Journal
    time_scale: float
    starting: set["SupervisedActor"] = field(default_factory=set)
    """Those that are wanted, and have no running process."""


def launch(actor_class: Any, *args: object) -> Handle:
    """Only equity workers go to other machines, so losing one of those takes nothing else with it."""
    return actor_class.options(scheduling_strategy=on_this_node()).remote(*args)


class SupervisedActor:
    def __init__(
        self,
        context: Context,
        bot: str | None,
        kind: Kind,
        start: Callable[[], Handle],
        take: Callable[[Batch], None],
        rewire: Callable[[], None] = lambda: None,
        begin: Callable[[Handle], Awaitable[None]] | None = None,
    ) -> None:
        """`rewire` runs for each new actor, at its launch and once it is ready. `begin` makes it ready."""
        self._context = context
        self._bot = bot
        self._kind: Kind = kind
        self._start = start
        self._take = take
        self._rewire = rewire
        self._begin = begin
        self._has_run = False
        self._watchdog = Watchdog(
            self._launch,
            self._attend,
            self._report,
            ray.kill,
            RayError,
            lambda: context.cluster.is_alive(),
            _SETTLED_S,
            context.time_scale,
        )
        self.ready = asyncio.Event()

    def __str__(self) -> str:
        return f"{self._bot}'s {self._kind} actor" if self._bot else f"the {self._kind} actor"

    @property
    def handle(self) -> Handle:
        """None between one actor and the next."""
        return self._watchdog.handle

    @property
    def pid(self) -> int | None:
        return self._watchdog.pid

    async def running(self) -> Handle:
        while not self.ready.is_set():
            await self.ready.wait()
        return self.handle

    def suspect(self) -> None:
        """It has missed a deadline, so do not wait long for a sign of life."""
        if self.ready.is_set():
            self._watchdog.patience_s = _SUSPECT_FROZEN_AFTER_S

    async def keep(self) -> None:
        """Run until cancelled. Raises only if the actor has never once started."""
        try:
            await self._watchdog.keep()
        finally:
            self._context.starting.discard(self)

    async def _launch(self) -> Handle:
        self._context.starting.add(self)
        # Calls may queue for it while it starts, so its callers get the handle as soon as there is one.
        asyncio.get_running_loop().call_soon(self._rewire)
        return self._start()

    async def _attend(self, watchdog: Watchdog) -> NoReturn:
        self._context.starting.discard(self)
        self._has_run = True
        try:
            if self._begin:
                await watchdog.answer(self._begin(self.handle), START_S)
            self.ready.set()
            self._rewire()
            after = 0
            while True:
                packed = await watchdog.answer(self.handle.drain.remote(after, _POLL_S), _FROZEN_AFTER_S)
                batch = unpack(packed, Batch)
                after = batch.number
                if batch.events or batch.dropped:
                    self._take(batch)
        finally:
            self.ready.clear()

    async def _report(self, cause: str) -> None:
        if not self._context.cluster.is_alive():
            await asyncio.Future()  # The supervisor is about to start everything afresh.
        if self._watchdog.cannot_start and not self._has_run:
            raise SixmaxError(f"{self} cannot start: {cause}")
        log.warning("replacing %s: %s", self, cause)
        self._context.journal.metrics.actor_restarted(self._bot, self._kind)
