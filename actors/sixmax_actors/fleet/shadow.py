"""A shadow policy is shown each turn only after the real action has gone, and is never asked to act."""

import asyncio
from collections import Counter
from collections.abc import Callable
from typing import NoReturn

from msgspec.structs import replace
from ray.exceptions import RayError

from sixmax_actors.connection.guard import guard
from sixmax_actors.connection.ladder import playable
from sixmax_actors.fleet.supervised import SupervisedActor
from sixmax_actors.fleet.telemetry.metrics import Comparison, Metrics
from sixmax_schemas.control import ShadowStatus
from sixmax_schemas.decision import DecisionIntent, DecisionRecord
from sixmax_schemas.events import Batch, ShadowDecided
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.requests import Decide, Decided, PolicySpec

_MOST_TURNS_BEHIND = 500


class Shadow:
    def __init__(
        self, bot: str, policy: PolicySpec, metrics: Metrics, take: Callable[[Batch], None], budget_s: float
    ) -> None:
        self.policy = policy
        self._bot = bot
        self._metrics = metrics
        self._take = take
        self._budget_s = budget_s
        self._turns: asyncio.Queue[DecisionRecord] = asyncio.Queue(_MOST_TURNS_BEHIND)
        self._counts: Counter[str] = Counter()

    def show(self, real: DecisionRecord) -> None:
        if self._turns.full():
            self._counts["skipped"] += 1
        elif playable(real.snapshot):
            self._turns.put_nowait(real)

    async def caught_up(self) -> None:
        await self._turns.join()

    def status(self) -> ShadowStatus:
        counts = (self._counts[name] for name in ("turns", "same", "failed", "skipped"))
        return ShadowStatus(self.policy.version, *counts)

    async def follow(self, actor: SupervisedActor) -> NoReturn:
        while True:
            real = await self._turns.get()
            try:
                self._record(real, *await self._ask(actor, real))
            finally:
                self._turns.task_done()

    async def _ask(self, actor: SupervisedActor, real: DecisionRecord) -> tuple[DecisionIntent | None, str]:
        """Its intent, or else why it has none."""
        policy = await actor.running()
        try:
            async with asyncio.timeout(self._budget_s):
                answer = await policy.decide.remote(pack(Decide(real.snapshot, self._budget_s, real.advice)))
        except (RayError, TimeoutError) as error:
            actor.suspect()
            late = isinstance(error, TimeoutError)
            return None, f"it gave no answer in {self._budget_s:.2g} s" if late else "its process ended"
        decided = unpack(answer, Decided)
        if decided.intent is None or decided.rung == "default":
            return None, decided.error
        # As it would have been sent, since that is what it is compared with.
        action, amount, _ = guard(real.snapshot, decided.intent.action, decided.intent.amount)
        return replace(decided.intent, action=action, amount=amount), ""

    def _record(self, real: DecisionRecord, intent: DecisionIntent | None, error: str) -> None:
        comparison = compare(real, intent)
        self._counts.update(("turns", comparison))
        self._metrics.shadow_compared(self._bot, comparison)
        decided = ShadowDecided(
            real.snapshot.hand_id, real.snapshot.turn_token, self.policy.version, intent, error
        )
        self._take(Batch(0, (decided,)))


def compare(real: DecisionRecord, intent: DecisionIntent | None) -> Comparison:
    if intent is None:
        return "failed"
    if intent.action != real.action:
        return "other_action"
    return "same" if intent.amount == real.amount else "other_size"
