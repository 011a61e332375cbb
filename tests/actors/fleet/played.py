"""Simulated hands as the events that a bot's actors would send."""

from functools import cache
from itertools import islice
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from sixmax import Engine
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.sitting import play_hand
from sixmax_actors.policy.loader import resolve_policy
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_schemas.events import ActionSent, FrameSeen, HandLearned, HandOpened

SEED = 5
POLICY = "street-sizing"


class HandEvents(NamedTuple):
    seen: tuple
    """From the connection actor."""
    learned: HandLearned

    @property
    def records(self):
        return tuple(event.record for event in self.seen if isinstance(event, ActionSent))


class _Telling(Engine):
    def apply(self, frame):
        self.told.append(FrameSeen(msgspec.json.encode(frame).decode()))
        if record := super().apply(frame):
            self.told.append(ActionSent(record))
        return record


@cache
def played_hands(count=40):
    engine, model, hands = _Telling(resolve_policy(POLICY), SEED), OpponentModel(), []
    for lineup in islice(lineups(get_field("league"), "played"), count):
        engine.told = [HandOpened(lineup.hand_id, lineup.stacks[lineup.hero_seat], lineup.hero_seat)]
        hand = replace(play_hand(engine, lineup, terse=False).seen, policy_version=engine.policy_version)
        model.learn(hand)
        hands.append(HandEvents(tuple(engine.told), HandLearned(hand, model.take_update())))
    return hands


def reads_after(hands):
    model = OpponentModel()
    for hand in hands:
        model.learn(hand.learned.hand)
    return by_key(model.state())


def by_key(state):
    return state.hands_seen, {row.key: row.data for row in state.rows}
