"""An opponent model that watches a table, and questions to put to it."""

from itertools import islice

from sixmax.engine import Engine
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.sitting import play_hand
from sixmax_actors.policy.sizing import bet_pot, check_or_call


class Prober:
    """Sees every hand through, and bets when checked to, so that opponents have much to answer."""

    def decide(self, snapshot):
        if snapshot.board and not snapshot.to_call:
            return bet_pot(snapshot, 0.66)
        return check_or_call(snapshot)


def deals(seed, opponents=None):
    return lineups(get_field("league"), f"test/{seed}", opponents)


def played_hands(dealt, count):
    engine = Engine(Prober())
    return (play_hand(engine, lineup) for lineup in islice(dealt, count))


def watch(model, dealt, count):
    for played in played_hands(dealt, count):
        model.learn(played.seen)
    return model
