"""Keeps one bot's opponent model alive, and holds each hand until that model has learned it."""

import asyncio
import contextlib
from collections.abc import Callable

import msgspec
from msgspec.structs import replace
from ray.exceptions import RayError

from sixmax_actors.fleet.supervised import Context, SupervisedActor, launch
from sixmax_actors.opponents.actor import OpponentsActor
from sixmax_actors.support.watchdog import Handle
from sixmax_schemas.events import Batch, HandLearned
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.message import pack
from sixmax_schemas.model import FittedModel

# Long enough to replace a frozen model, and well inside the venue's turn clock.
_SETTLE_S = 20.0


class Learning:
    def __init__(
        self,
        context: Context,
        bot: str,
        model: FittedModel | None,
        take: Callable[[Batch], None],
        rewire: Callable[[], None],
    ) -> None:
        self._journal = context.journal
        self._bot = bot
        self._packed_model = msgspec.msgpack.encode(model) if model else None
        self._pass_on = take
        self._learned = self._journal.model_state(bot).hands_seen
        self._unlearned = {hand.number: pack(hand) for hand in self._journal.unlearned_hands(bot)}
        self._last_recovered = max(self._unlearned, default=0)
        self.actor = SupervisedActor(context, bot, "opponents", self._start, self._take, rewire)

    @property
    def has_unlearned(self) -> bool:
        return bool(self._unlearned)

    def hold(self, hand: FinishedHand) -> None:
        if hand.number > self._learned:
            self._unlearned[hand.number] = packed = pack(hand)
            if self.actor.handle is not None:
                self.actor.handle.learn.remote(packed)

    async def settle(self) -> int:
        """With no connection running, wait until the model and the store agree. Returns the hands seen."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_SETTLE_S):
                while await self._hands_in_model() != self._learned or self._unlearned:
                    self._send_unlearned(await self.actor.running())
                    await asyncio.sleep(0.05)
        return max(self._unlearned, default=self._learned)

    async def _hands_in_model(self) -> int | None:
        model = await self.actor.running()
        try:
            return int(await model.forget_early.remote())
        except RayError:
            return None

    def _start(self) -> Handle:
        # A store on a full disk can be behind. The count goes on regardless, or reads would wait for ever.
        state = replace(self._journal.model_state(self._bot), hands_seen=self._learned)
        handle = launch(OpponentsActor, pack(state), self._packed_model)
        self._send_unlearned(handle)
        return handle

    def _send_unlearned(self, handle: Handle) -> None:
        for packed in self._unlearned.values():
            handle.learn.remote(packed)

    def _take(self, batch: Batch) -> None:
        for event in batch.events:
            if isinstance(event, HandLearned):
                self._learned = event.hand.number
                self._unlearned.pop(event.hand.number, None)
        # Recovered hands are stored, but they were not played in this run and must not count toward it.
        recovered = [
            e for e in batch.events if isinstance(e, HandLearned) and e.hand.number <= self._last_recovered
        ]
        if recovered:
            self._journal.take(self._bot, Batch(batch.number, tuple(recovered)))
            batch = replace(batch, events=tuple(event for event in batch.events if event not in recovered))
        self._pass_on(batch)
