"""The connection actor: a Runner whose policy and opponent model are other actors."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import psutil
import ray
from msgspec.structs import replace
from ray.exceptions import RayActorError

from sixmax_actors.connection.runner import Runner
from sixmax_actors.connection.seating.seat import SeatPolicy
from sixmax_actors.support.outbox import Outbox
from sixmax_schemas.connection import ConnectionSetup
from sixmax_schemas.control import Canary
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import ActionSent, Event, HandFinished, IncidentSeen, StateChanged
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.requests import STAND_BY_AFTER, Decide, Decided

# The venue pauses for 5 s between hands. An arena that does not could get several hands ahead of a busy
# supervisor, and a kill would lose them. This is less than the shortest wait for an answer from the server.
_CATCH_UP_S = 0.8
_NO_PROCESS = "no answer came from the policy's process"


class Connection:
    """The key comes by a method call, because Ray stores an actor's constructor arguments."""

    def __init__(self, supervisor_pid: int) -> None:
        self._outbox = Outbox()
        self._runner: Runner | None = None
        self._running: asyncio.Task[StateChanged] | None = None
        self._model: Any = None
        self._policies: dict[str, Any] = {}
        self._newest = ""
        self._hand_id, self._hand_version = "", ""
        self._canary: Canary | None = None
        self._default: Any = None
        self._rewired = asyncio.Event()
        self._supervisor = psutil.Process(supervisor_pid)

    async def wire(
        self,
        version: str,
        policy: Any,
        model: Any,
        canary: bytes | None = None,
        standby: Any = None,
        default: Any = None,
    ) -> None:
        """Name the actors to call. A new version waits for the next hand, so that each hand has one."""
        self._policies = {v: handle for v, handle in self._policies.items() if v == self._hand_version}
        self._policies[version] = policy
        self._newest, self._model, self._default = version, model, default
        # Its own count of a trial is ahead of the supervisor's, so it is kept.
        if canary is None or self._canary is None or self._canary.trial.policy != version:
            self._canary = unpack(canary, Canary) if canary else None
        if self._canary and standby is not None:
            self._policies[self._canary.standby] = standby
        self._end_a_failed_trial()
        self._rewired.set()
        self._rewired = asyncio.Event()

    async def start(self, setup: bytes, key: str) -> None:
        try:
            wanted = unpack(setup, ConnectionSetup)
            chooser = SeatPolicy(wanted.seat, wanted.buy_in)
            catch_up = partial(self._outbox.until_hands_are_taken, _CATCH_UP_S)
            self._runner = Runner(wanted, key, self._decide, self._emit, chooser, catch_up)
        except SixmaxError as error:
            self._outbox.put(StateChanged("failed", str(error)))
        else:
            self._running = asyncio.create_task(self._runner.run())

    async def leave(self) -> None:
        if self._runner:
            self._runner.leave()

    async def detach(self) -> None:
        if self._runner:
            self._runner.detach()

    async def drain(self, after: int, wait_s: float) -> bytes:
        if self._running and self._running.done():
            # Raises if the runner crashed, which tells the supervisor to replace this actor.
            self._running.result()
        return await self._outbox.drain(after, wait_s)

    async def _decide(self, request: Decide) -> Decided:
        self._exit_if_orphaned()
        clock = asyncio.get_running_loop().time
        deadline = clock() + request.budget_s
        if request.snapshot.hand_id != self._hand_id:
            self._hand_id, self._hand_version = request.snapshot.hand_id, self._newest
        own = asyncio.create_task(self._ask(lambda: self._policies[self._hand_version], request, deadline))

        async def stand_by() -> Decided:
            await asyncio.sleep(STAND_BY_AFTER * request.budget_s)
            decided = await self._ask(lambda: self._default, request, deadline)
            await asyncio.sleep(deadline - clock())
            return replace(decided, policy_version=self._hand_version, rung="default", error=_NO_PROCESS)

        standby = asyncio.create_task(stand_by())
        try:
            await asyncio.wait([own, standby], return_when=asyncio.FIRST_COMPLETED)
            if own.done():
                return own.result()
            self._outbox.put(IncidentSeen("deadline_miss", _NO_PROCESS))
            return standby.result()
        finally:
            own.cancel()
            standby.cancel()

    async def _ask(self, actor: Callable[[], Any], request: Decide, deadline: float) -> Decided:
        """A dead actor's replacement may come in time. If not, the turn's own timer ends this wait."""
        while True:
            if (asked := actor()) is not None:
                left_s = deadline - asyncio.get_running_loop().time()
                with suppress(RayActorError):
                    return unpack(await asked.decide.remote(pack(replace(request, budget_s=left_s))), Decided)
            while actor() is asked:
                await self._rewired.wait()

    def _emit(self, event: Event) -> None:
        if isinstance(event, HandFinished):
            self._exit_if_orphaned()
            version = self._hand_version if event.hand.hand_id == self._hand_id else self._newest
            event = HandFinished(replace(event.hand, policy_version=version))
            self._model.learn.remote(pack(event.hand))
        elif isinstance(event, ActionSent) and not event.record.policy_version:
            event = ActionSent(replace(event.record, policy_version=self._hand_version or self._newest))
        if isinstance(event, ActionSent):
            self._judge_canary(event.record)
        self._outbox.put(event)

    def _exit_if_orphaned(self) -> None:
        """Actors outlive a killed supervisor by a moment, and nobody would store what they did in it.

        With no further action and no change of table, the next start finds the rest in its resync.
        """
        with suppress(psutil.NoSuchProcess):
            if self._supervisor.status() != psutil.STATUS_ZOMBIE:
                return
        os._exit(1)

    def _judge_canary(self, record: DecisionRecord) -> None:
        if (canary := self._canary) and record.policy_version == canary.trial.policy == self._newest:
            self._canary = replace(canary, trial=canary.trial.counting(record, canary.limits))
            self._end_a_failed_trial()

    def _end_a_failed_trial(self) -> None:
        canary = self._canary
        if canary and canary.trial.fault(canary.limits) and canary.standby in self._policies:
            self._newest = canary.standby


ConnectionActor = ray.remote(num_cpus=0)(Connection)
