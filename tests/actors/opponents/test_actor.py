import pytest
from msgspec.structs import replace

from sixmax import Engine
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.sitting import play_hand
from sixmax_actors.opponents.actor import Opponents
from sixmax_poker.equity.all_in import adjusted_profit
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_schemas.events import Batch, HandLearned, IncidentSeen
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.reads import ReadsRequest
from tests.poker.model.watching import deals, played_hands


async def test_a_hand_that_cannot_be_learned_is_reported_and_holds_up_no_other(monkeypatch):
    hands = [played.seen for played in played_hands(deals(0), 3)]
    opponents, learn = Opponents(pack(OpponentModel().state())), OpponentModel.learn

    def learn_all_but_the_second(model, hand):
        if hand == hands[1]:
            raise ValueError("no such seat")
        learn(model, hand)

    monkeypatch.setattr(OpponentModel, "learn", learn_all_but_the_second)
    for hand in reversed(hands):
        await opponents.learn(pack(hand))

    events = unpack(await opponents.drain(0, 1), Batch).events
    assert [event.hand for event in events if isinstance(event, HandLearned)] == hands
    assert [event for event in events if isinstance(event, IncidentSeen)] == [
        IncidentSeen("unlearned_hand", f"{hands[1].hand_id}: ValueError('no such seat')")
    ]


async def test_a_turn_asked_about_later_gets_the_reads_that_it_had():
    opponents, live = Opponents(pack(OpponentModel().state())), {}
    for played in played_hands(deals(0), 110):
        for record in played.records:
            request = pack(ReadsRequest(snapshot=record.snapshot))
            live[request] = await opponents.reads(request)
        await opponents.learn(pack(played.seen))
    assert len(live) > 100
    assert sum([await opponents.reads(request) != reads for request, reads in live.items()]) == 0


async def test_a_learned_hand_carries_its_all_in_adjusted_profit():
    hands = (play_hand(Engine("math"), lineup) for lineup in lineups(get_field("league"), 2))
    played = next(hand for hand in hands if hand.profit != hand.raw_profit)
    opponents = Opponents(pack(OpponentModel().state()))
    await opponents.learn(pack(replace(played.seen, number=1)))
    (learned,) = unpack(await opponents.drain(0, 1), Batch).events
    # The simulator's own figure differs, since it also knows the folded cards.
    assert learned.adjusted_profit == pytest.approx(adjusted_profit(played.seen)) != learned.hand.profit
