"""The opponent model as an actor. It learns each hand once and in order, however the hands arrive."""

import asyncio
import logging

import ray
from msgspec.structs import replace

from sixmax_actors.opponents.past import PastRows
from sixmax_actors.support.outbox import Outbox
from sixmax_poker.equity import all_in
from sixmax_poker.model.opponent_model import OpponentModel, warm_up
from sixmax_schemas.events import HandLearned, IncidentSeen
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.model import FittedModel
from sixmax_schemas.reads import ModelState, ReadsRequest

log = logging.getLogger(__name__)


class Opponents:
    def __init__(self, state: bytes, model: bytes | None = None) -> None:
        warm_up()
        all_in.warm_up()
        self._fitted = unpack(model, FittedModel) if model else None
        self._model = OpponentModel(unpack(state, ModelState), self._fitted)
        self._past = PastRows(self._model.state())
        self._early: dict[int, FinishedHand] = {}
        self._learned = asyncio.Condition()
        self._outbox = Outbox()

    async def learn(self, packed: bytes) -> None:
        """The connection and the supervisor each send every hand, so that neither one's loss loses it."""
        hand = unpack(packed, FinishedHand)
        if hand.number > self._model.hands_seen:
            self._early[hand.number] = hand
        while due := self._early.pop(self._model.hands_seen + 1, None):
            self._learn(due)
        async with self._learned:
            self._learned.notify_all()

    async def reads(self, packed: bytes) -> bytes:
        """From exactly the hands that the snapshot counts, for which it waits within the request's budget."""
        request = unpack(packed, ReadsRequest)
        async with asyncio.timeout(request.budget_s), self._learned:
            await self._learned.wait_for(lambda: self._model.hands_seen >= request.snapshot.hands_seen)
        if self._model.hands_seen > request.snapshot.hands_seen:
            return pack(OpponentModel(self._past.state_at(request.snapshot), self._fitted).reads(request))
        return pack(self._model.reads(request))

    async def forget_early(self) -> int:
        """A new connection numbers its hands on from the count returned, so none above it may linger."""
        self._early.clear()
        return self._model.hands_seen

    async def drain(self, after: int, wait_s: float) -> bytes:
        return await self._outbox.drain(after, wait_s)

    def _learn(self, hand: FinishedHand) -> None:
        adjusted: float | None = hand.profit
        try:
            self._model.learn(hand)
            adjusted = all_in.adjusted_profit(hand)
        except Exception as error:
            # The hand must still be counted and stored, or every later one would wait for it.
            log.exception("hand %s taught nothing", hand.hand_id)
            self._outbox.put(IncidentSeen("unlearned_hand", f"{hand.hand_id}: {error!r}"))
            self._model = OpponentModel(replace(self._model.state(), hands_seen=hand.number), self._fitted)
        update = self._model.take_update()
        self._past.apply(update)
        self._outbox.put(HandLearned(hand, update, adjusted))


OpponentsActor = ray.remote(num_cpus=0)(Opponents)
