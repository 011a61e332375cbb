"""One actor's place in the fleet. Whenever the actor in it dies or falls silent, a new one takes it."""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

import ray
from ray.exceptions import RayError

from sixmax_actors.fleet.cluster.lifecycle import Cluster, on_this_node
from sixmax_actors.fleet.journal import Journal
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import Batch
from sixmax_schemas.message import unpack

log = logging.getLogger(__name__)

Kind = Literal["connection", "policy", "opponents", "pool", "shadow"]
Handle = Any  # Ray's handles make up their methods as they are called.

# Real seconds, whatever the time scale: they measure this machine, not the venue.
_POLL_S = 1.0
_TICK_S = 0.25
_FROZEN_AFTER_S = 12.0
_SUSPECT_FROZEN_AFTER_S = 2.0
_START_S = 120.0
_FIRST_STARTS = 3
# Scaled, because a connection actor that keeps dying must still keep to the venue's connection limit.
_SETTLED_S = 60.0
_LONGEST_PAUSE_S = 30.0


@dataclass(frozen=True)
class Context:
    """What all the places share."""

    cluster: Cluster
    journal: Journal
    time_scale: float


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
        self._patience_s = _START_S
        self._silent_s = 0.0
        self._has_run = False
        self.handle: Handle = None
        self.pid: int | None = None
        self.ready = asyncio.Event()

    def __str__(self) -> str:
        return f"{self._bot}'s {self._kind} actor" if self._bot else f"the {self._kind} actor"

    async def running(self) -> Handle:
        while not self.ready.is_set():
            await self.ready.wait()
        return self.handle

    def suspect(self) -> None:
        """It has missed a deadline, so do not wait long for a sign of life."""
        if self.ready.is_set():
            self._patience_s = _SUSPECT_FROZEN_AFTER_S

    async def keep(self) -> NoReturn:
        """Run until cancelled. Raises only if the actor has never once started."""
        short_lives = 0
        while True:
            began = time.monotonic()
            cause = await self._live()
            settled = time.monotonic() - began > _SETTLED_S * self._context.time_scale
            short_lives = 0 if settled and self._has_run else short_lives + 1
            if not self._has_run and short_lives >= _FIRST_STARTS:
                raise SixmaxError(f"{self} cannot start: {cause}")
            if not self._context.cluster.is_alive():
                await asyncio.Future()  # The supervisor is about to start everything afresh.
            log.warning("replacing %s: %s", self, cause)
            self._context.journal.metrics.actor_restarted(self._bot, self._kind)
            pause_s = min(2 ** min(short_lives, 10) // 4, _LONGEST_PAUSE_S)
            await asyncio.sleep(pause_s * self._context.time_scale)

    async def _live(self) -> str:
        """One actor's life. Returns the cause of its end."""
        self.handle = self._start()
        try:
            self._rewire()
            self._patience_s = _START_S
            self.pid = await self._answer(self.handle.__ray_call__.remote(_pid))
            self._has_run = True
            if self._begin:
                await self._answer(self._begin(self.handle))
            self.ready.set()
            self._rewire()
            after = 0
            while True:
                self._patience_s = _FROZEN_AFTER_S
                batch = unpack(await self._answer(self.handle.drain.remote(after, _POLL_S)), Batch)
                after = batch.number
                if batch.events or batch.dropped:
                    self._take(batch)
        except RayError as error:
            return _cause(error)
        except TimeoutError:
            return f"no answer for {self._silent_s:.0f} s"
        finally:
            self.ready.clear()
            self.pid = None
            if self._context.cluster.is_alive():
                ray.kill(self.handle)
            self.handle = None

    async def _answer(self, call: Awaitable[Any]) -> Any:
        """Silence is counted in ticks, so that a pause of this process is not blamed on the actor."""
        answer = asyncio.ensure_future(call)
        self._silent_s = 0.0
        try:
            while self._silent_s < self._patience_s:
                if (await asyncio.wait([answer], timeout=_TICK_S))[0]:
                    return answer.result()
                self._silent_s += _TICK_S
            raise TimeoutError
        finally:
            answer.cancel()


def _pid(actor: object) -> int:
    return os.getpid()


def _cause(error: RayError) -> str:
    """Ray's messages are pages long. Only a traceback's last line adds anything."""
    text = str(error).strip()
    return text.splitlines()[-1] if "Traceback" in text or 'File "' in text else "it died"
