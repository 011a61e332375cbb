import math

import pytest

from sixmax import bet_pot, check_or_call, check_or_fold, raise_to
from sixmax_actors.connection.guard import guard
from tests.actors.policy.spots import random_spots, spot


@pytest.mark.parametrize(
    ("snapshot", "fraction", "expected"),
    [
        (spot(pot=100), 0.6, ("raise", 60)),
        (spot(pot=150, to_call=50), 1.0, ("raise", 250)),
        (spot(pot=150, to_call=50), 0.0, ("raise", 100)),
        (spot(pot=1000, stack=300), 1.0, ("raise", 300)),
        (spot(pot=1000, their_stack=400), 1.0, ("raise", 400)),
        (spot(pot=150, to_call=50, stack=70), 1.0, ("all_in", None)),
        (spot(pot=150, to_call=50, their_stack=0), 1.0, ("call", None)),
        (spot(pot=100), math.inf, ("raise", 2000)),
    ],
    ids=[
        "bet",
        "after calling",
        "least",
        "own stack",
        "their stack",
        "short",
        "nobody to raise",
        "everything",
    ],
)
def test_a_share_of_the_pot_as_a_total(snapshot, fraction, expected):
    intent = bet_pot(snapshot, fraction)
    assert (intent.action, intent.amount) == expected


def test_all_in_is_the_call_when_no_call_is_offered():
    snapshot = spot(pot=500, to_call=80, stack=80, their_bet=400, legal=("fold", "all_in"))
    assert check_or_call(snapshot).action == raise_to(snapshot, 999).action == "all_in"
    assert check_or_fold(snapshot).action == "fold"


def test_no_helper_ever_needs_the_guard():
    for snapshot in random_spots():
        sized = [bet_pot(snapshot, fraction) for fraction in (-1, 0.33, 1, 1e9)]
        for intent in (check_or_fold(snapshot), check_or_call(snapshot), *sized):
            assert guard(snapshot, intent.action, intent.amount) == (intent.action, intent.amount, ())
        assert "fold" not in [intent.action for intent in (check_or_call(snapshot), *sized)]
