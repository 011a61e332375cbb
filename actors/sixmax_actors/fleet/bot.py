"""One bot: its connection, policy and opponent-model actors, and what must outlive each of them."""

import asyncio
import contextlib
import logging
import os
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple, NoReturn

from msgspec.structs import replace

from sixmax_actors.connection.actor import ConnectionActor
from sixmax_actors.fleet.accounts import key_has_worked
from sixmax_actors.fleet.learning import Learning
from sixmax_actors.fleet.plan import Plan
from sixmax_actors.fleet.policies import PolicyActors
from sixmax_actors.fleet.releases import Releases
from sixmax_actors.fleet.supervised import Context, SupervisedActor, launch
from sixmax_actors.fleet.telemetry.status import Activity, BotTotals
from sixmax_actors.support.tasks import first_of, poll
from sixmax_actors.support.watchdog import Handle
from sixmax_schemas import events
from sixmax_schemas.config import BotConfig
from sixmax_schemas.connection import ConnectionSetup
from sixmax_schemas.control import BotStatus, Canary
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import Batch, Event, StateChanged
from sixmax_schemas.message import pack

log = logging.getLogger(__name__)

Observer = Callable[[str, Event], None]

_DIALS_KEPT = 10
_SHADOW_CATCH_UP_S = 5.0
_FIND_SEAT_S = 15.0


class SharedPool(NamedTuple):
    actor: SupervisedActor
    warm: asyncio.Event


class _Wiring(NamedTuple):
    """The arguments of the connection actor's `wire`."""

    version: str
    policy: Handle
    model: Handle
    canary: bytes | None = None
    standby: Handle = None
    default: Handle = None


class Bot:
    def __init__(
        self,
        context: Context,
        plan: Plan,
        config: BotConfig,
        releases: Releases,
        pool: SharedPool,
        observe: Observer,
    ) -> None:
        self.name = config.name
        self.key_env = config.key_env
        self.tally = BotTotals()
        self.seat_was_kept = False
        """By the run that this one has replaced."""
        self._journal = context.journal
        self._plan = plan
        self._config = config
        self._releases = releases
        self._pool = pool
        self._observe = observe
        self._learning = Learning(context, self.name, plan.policies[self.name].model, self._take, self.rewire)
        self._policies = PolicyActors(context, plan, self.name, releases, self._take, self.rewire)
        self._connection = SupervisedActor(
            context,
            self.name,
            "connection",
            lambda: launch(ConnectionActor, os.getpid()),
            self._take,
            self.rewire,
            self._begin,
        )
        self._activity = Activity(self.name)
        self._ended = asyncio.Event()
        self._idle = False
        self._recalled = asyncio.Event()
        self._keep_seat: bool | None = None
        """None until it is told to stop."""
        self._seeks_seat_until = 0.0
        self._has_connected = False
        self._key_has_worked = key_has_worked(self._journal, self.name)
        self._held_version: str | None = None
        self._dialled_at: deque[float] = deque(maxlen=_DIALS_KEPT)

    @property
    def has_ended(self) -> bool:
        return self._ended.is_set()

    @property
    def is_idle(self) -> bool:
        """It has ended, has no actor left, and has not been started again."""
        return self._idle and not self._recalled.is_set()

    @property
    def is_leaving(self) -> bool:
        return self._keep_seat is False and not self.has_ended

    async def run(self) -> NoReturn:
        """Play until it stops or fails, and again after each `start`."""
        while True:
            if not self._idle:
                await self._keep_actors()
                self._idle = True
            await self._recalled.wait()
            self._recalled.clear()
            self._ended.clear()
            self._idle, self._keep_seat, self._has_connected = False, None, False
            self._enter(StateChanged("connecting"))

    def start(self) -> None:
        if self._keep_seat is None and not self.has_ended:
            raise SixmaxError(f"{self.name} is already in play")
        self._recalled.set()

    def stop(self, keep_seat: bool) -> None:
        self._recalled.clear()
        self._keep_seat = keep_seat
        # Only a connection can give up a seat that an earlier run has left.
        must_connect = not keep_seat and self._may_be_seated()
        if not (self._has_connected or self.has_ended or must_connect):
            self._enter(StateChanged("stopped"))
        self.rewire()

    def rewire(self) -> None:
        """Tell every actor the handles of those that it calls, and the connection to stop if it must."""
        self._policies.wire(self._learning.actor.handle, self._pool.actor.handle)
        if not self._connection.ready.is_set():
            return
        connection = self._connection.handle
        if wiring := self._wiring():
            connection.wire.remote(*wiring)
        if self._keep_seat:
            connection.detach.remote()
        elif self.is_leaving and time.monotonic() >= self._seeks_seat_until:
            connection.leave.remote()

    def status(self) -> BotStatus:
        actors = {
            "connection": self._connection,
            "policy": self._policies.actor(self._policies.current.version),
            "opponents": self._learning.actor,
            "shadow": self._policies.shadow_actor,
        }
        shadow, tally = self._policies.shadow, self.tally
        now = self._activity.now(connection_runs=self._connection.ready.is_set())
        standing = tally.standing_now(self._plan.config.time_scale)
        return BotStatus(
            name=self.name,
            state=now.state,
            detail=self._plan.secrets.scrub(now.detail),
            retry_in_s=now.retry_in_s,
            policy=self._policies.current.version,
            score=tally.score,
            rank=standing.rank,
            rank_age_s=tally.rank_age_s,
            gap_to_30th=standing.gap_to(standing.thirtieth_score),
            gap_to_first=standing.gap_to(standing.first_score),
            bb_per_100_to_30th=standing.bb_per_100_to_reach(standing.thirtieth_score),
            bb_per_100_to_first=standing.bb_per_100_to_reach(standing.first_score),
            time_left_s=standing.time_left_s,
            hands_left=standing.hands_left,
            hands=tally.hands,
            chips=tally.chips,
            violations=tally.violations,
            fallbacks=tally.fallbacks,
            shadow=shadow.status() if shadow else None,
            failures=tuple(
                replace(seen, error=self._plan.secrets.scrub(seen.error)) for seen in tally.failures
            ),
            pids={kind: actor.pid for kind, actor in actors.items() if actor and actor.pid},
        )

    def _may_be_seated(self) -> bool:
        return self._has_connected or self.seat_was_kept or self._journal.opened(self.name) is not None

    async def _keep_actors(self) -> None:
        """Whatever goes wrong stays with this bot."""
        if self.has_ended and not self._learning.has_unlearned:
            return
        try:
            await first_of(self._learning.actor.keep(), self._policies.keep(), self._play())
        except SixmaxError as error:
            self._enter(StateChanged("failed", str(error)))
        except Exception as error:
            log.exception("%s has met a fault in sixmax", self.name)
            self._enter(StateChanged("failed", repr(error)))

    async def _play(self) -> None:
        if not self.has_ended:
            await first_of(self._connection.keep(), self._ended.wait())
        if self._learning.has_unlearned:
            await self._learning.settle()
        if self._policies.shadow and not self._keep_seat:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._policies.shadow.caught_up(), _SHADOW_CATCH_UP_S)

    async def _begin(self, connection: Handle) -> None:
        await self._pool.warm.wait()
        if not self._has_connected:
            await self._policies.until_ready()
            await self._learning.actor.running()
        hands_seen = await self._learning.settle()
        # A hand that is picked up again must be finished by the policy that began it.
        self._held_version = self._policies.last_used if self._journal.opened(self.name) else None
        wiring = await poll(self._wiring, 0.05)
        await connection.wire.remote(*wiring)
        self._policies.start_recording(wiring.version)
        if self._may_be_seated():
            # Told to leave before it has found the seat that it may hold, it would stop and stay seated.
            self._seeks_seat_until = time.monotonic() + _FIND_SEAT_S
            asyncio.get_running_loop().call_later(_FIND_SEAT_S + 1, self.rewire)
        self._has_connected = True
        await connection.start.remote(pack(self._setup(hands_seen)), self._plan.secrets.keys[self.name])

    def _wiring(self) -> _Wiring | None:
        version = self._policies.current.version
        if self._held_version and self._policies.actor(self._held_version):
            version = self._held_version
        policy, model = self._policies.actor(version), self._learning.actor.handle
        if policy is None or policy.handle is None or model is None:
            return None
        default = self._policies.default_actor
        wiring = _Wiring(version, policy.handle, model, default=default and default.handle)
        trial, standby = self._releases.state.canary, self._policies.standby
        if not (trial and standby and trial.policy == version):
            return wiring
        canary = Canary(trial, self._plan.config.release, standby.version)
        actor = self._policies.actor(standby.version)
        return wiring._replace(canary=pack(canary), standby=actor and actor.handle)

    def _setup(self, hands_seen: int) -> ConnectionSetup:
        config, hands = self._plan.config, self._plan.hands
        return ConnectionSetup(
            url=config.url,
            rest_url=config.rest_url,
            buy_in=self._config.buy_in,
            seat=config.seat,
            seed=self._plan.secrets.seed(config),
            time_scale=config.time_scale,
            budget_s=config.decision_budget_s,
            bots=len(config.bots),
            hands_left=None if hands is None else max(0, hands - self.tally.hands),
            key_has_worked=self._key_has_worked or hands_seen > 0,
            hands_seen=hands_seen,
            opened=self._journal.opened(self.name),
            finished=self._journal.finished(self.name),
            dialled_ago_s=tuple(time.monotonic() - at for at in self._dialled_at),
        )

    def _enter(self, state: StateChanged) -> None:
        self._take(Batch(0, (state,)))

    def _take(self, batch: Batch) -> None:
        self._journal.take(self.name, batch)
        for event in batch.events:
            self.tally.count(event)
            self._react(event)
            self._observe(self.name, event)

    def _react(self, event: Event) -> None:
        match event:
            case events.ActionSent(record):
                self._policies.last_used = record.policy_version
                self._releases.count_decision(self.name, record)
                self._policies.follow_releases()
                if self._policies.shadow:
                    self._policies.shadow.show(record)
            case events.HandFinished(hand):
                self._policies.last_used = hand.policy_version
                self._learning.hold(hand)
                self._releases.count_hand(self.name, hand)
                if self._held_version:
                    self._held_version = None
                    self.rewire()
            case events.IncidentSeen("deadline_miss"):
                self._policies.suspect()
            case events.Dialled():
                self._dialled_at.append(time.monotonic())
            case StateChanged(state, detail):
                self._activity.change(event)
                self._key_has_worked |= state in ("lobby", "playing")
                if state == "failed":
                    log.error("sixmax: %s has stopped: %s", self.name, detail)
                if state in ("stopped", "failed"):
                    self._ended.set()
                elif state != "connecting" and self._seeks_seat_until:
                    self._seeks_seat_until = 0.0
                    self.rewire()
