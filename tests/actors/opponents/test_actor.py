from sixmax_actors.opponents.actor import Opponents
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_schemas.events import Batch, HandLearned, IncidentSeen
from sixmax_schemas.message import pack, unpack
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
