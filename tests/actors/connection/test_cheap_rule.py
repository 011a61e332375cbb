from itertools import combinations
from random import Random

import pytest
from treys import Card, Evaluator

from sixmax_actors.connection.ladder import cheap_rule
from tests.actors.policy.spots import spot

DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
EVALUATOR = Evaluator()


def is_strong(hole, board, rng):
    """By treys: at most one in twenty of an opponent's holdings beats it."""
    cards = [Card.new(card) for card in board]
    own = EVALUATOR.evaluate([Card.new(card) for card in hole], cards)
    rest = [Card.new(card) for card in DECK if card not in hole + board]
    holdings = list(combinations(rest, 2))
    rng.shuffle(holdings)
    better = 0
    for holding in holdings:
        better += EVALUATOR.evaluate(list(holding), cards) < own
        if better > len(holdings) / 20:
            return False
    return True


@pytest.mark.parametrize(
    ("hole", "board", "pot", "to_call"),
    [
        ("KcJc", "KhKdAc", 1165, 333),
        ("7c7d", "7hKdAc", 200, 100),
        ("Ac2d", "3h4s5c", 200, 100),
        ("2c3d", "AsKsQsJsTs", 200, 100),
        ("JcJd", "", 270, 120),
        ("AcQd", "", 270, 120),
    ],
)
def test_the_rule_stays_in(hole, board, pot, to_call):
    assert cheap_rule(spot(hole, board, pot=pot, to_call=to_call)).action == "call"


def test_the_rule_never_folds_a_strong_hand_to_a_bet_of_the_pot():
    rng, folds = Random(1), 0
    for _ in range(600):
        # Few ranks or few suits make the paired and suited boards on which a glance goes wrong.
        ranks, suits = rng.sample("23456789TJQKA", rng.choice([4, 6, 13])), "cdhs"[: rng.choice([2, 4, 4])]
        cards = rng.sample([rank + suit for rank in ranks for suit in suits], rng.randint(5, 7))
        hole, board = cards[:2], cards[2:]
        if cheap_rule(spot("".join(hole), "".join(board), pot=200, to_call=100)).action == "fold":
            folds += 1
            assert not is_strong(hole, board, rng), (hole, board)
    assert folds > 150
