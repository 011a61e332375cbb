import subprocess
import sys
from random import Random

import pytest
from treys import Card, Evaluator

from sixmax import SixmaxError, classify

DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
TREYS = Evaluator()


@pytest.mark.parametrize(
    ("hole", "board", "made", "kicker"),
    [
        ("Kh9h", "Kd7h2h", "top_pair", "9"),
        ("AsAd", "KdKh2h", "overpair", None),
        ("QsQd", "Kd7h2h", "second_pair", None),
        ("As7d", "Kd7h2h", "second_pair", "A"),
        ("As2d", "Kd7h2h", "weak_pair", "A"),
        ("3s3d", "Kd7h4h", "underpair", None),
        ("7s7d", "Kd7h2h", "set", None),
        ("As7d", "7c7h2h", "trips", "A"),
        ("Ks7d", "Kd7h2h", "two_pair", None),
        ("Ks7d", "Kd7hAhAc", "second_pair", "7"),  # counterfeited
        ("2s2d", "KdKh7h7c", "high_card", None),
        ("AsQd", "7c7h7d", "ace_high", None),
        ("AsAd", "7c7h7d7s", "ace_high", None),
        ("2s2d", "7c7h7d", "full_house", None),
        ("As2d", "3c4h5d", "straight", None),
        ("9s9d", "9cThJdQsKs", "board", None),
        ("As2d", "9cThJdQsKs", "straight", None),
        ("2h2d", "4h7h9hJhKh", "board", None),
        ("5h2d", "4h7h9hJhKh", "flush", None),
        ("5h5d", "", "overpair", None),
    ],
)
def test_a_made_hand_is_what_the_hole_cards_add(hole, board, made, kicker):
    assert classify(hole, board)[:2] == (made, kicker)


@pytest.mark.parametrize(
    ("hole", "board", "words", "outs"),
    [
        ("Kh9h", "Kd7h2h", "top pair with a flush draw", 9),
        ("Kh9h", "Ah7h2d", "high card with a nut flush draw", 9),
        (
            "9h8h",
            "7h6h2d",
            "high card with a flush draw and an open-ended straight draw and two overcards",
            15,
        ),
        ("9s7d", "Jh8c5d", "high card with a double gutshot", 8),
        ("AsKd", "QhJc5c", "ace high with a gutshot and two overcards", 4),
        ("3s2d", "4h5cKc", "high card with an open-ended straight draw", 8),
        ("2s2d", "6h7c8d9s", "an underpair", 0),  # the board's own draw
        ("AhTh", "Kh7c2d", "ace high with a backdoor flush draw", 0),
        ("As3d", "Kh7h2h9h", "ace high", 0),
        ("Kh9h", "Kd7h2h3c4s", "top pair", 0),
    ],
)
def test_draws_and_their_outs(hole, board, words, outs):
    hand = classify(hole, board)
    assert (str(hand), hand.outs) == (words, outs)


@pytest.mark.parametrize(
    ("board", "texture"),
    [
        ("Kd7h2c", "dry rainbow"),
        ("KdKh2h", "dry paired two_tone"),
        ("Jh9h2c", "wet two_tone"),
        ("Ah4h2h", "wet monotone flush_possible straight_possible"),
        ("9h8h7h6h6c", "wet paired flush_possible four_flush straight_possible four_straight"),
    ],
)
def test_texture(board, texture):
    assert classify("3s3d", board).texture == tuple(texture.split())


def by_treys(cards):
    rank = TREYS.evaluate([], [Card.new(card) for card in cards])
    return TREYS.class_to_string(TREYS.get_rank_class(rank)).replace("Royal", "Straight"), rank


def test_random_hands_agree_with_treys():
    kinds = {"set": "Three of a Kind", "trips": "Three of a Kind", "quads": "Four of a Kind"}
    rng, drawing = Random(0), 0
    for _ in range(600):
        cards = rng.sample(DECK, rng.choice([5, 6, 7]))
        hand, board = classify(cards[:2], cards[2:]), cards[2:]
        if hand.at_least("two_pair"):
            assert by_treys(cards)[0] == kinds.get(hand.made, hand.made.replace("_", " ").title())
        elif len({card[0] for card in board}) == len(board) and hand.made != "board":
            assert by_treys(cards)[0] == ("Pair" if hand.at_least("underpair") else "High Card")
        if len(board) == 4 and not hand.at_least("two_pair") and "four_flush" not in hand.texture:
            rivers = [(by_treys([*cards, c]), by_treys([*board, c])) for c in DECK if c not in cards]
            outs = sum(
                own[0] in ("Straight", "Flush", "Straight Flush") and own != all_ for own, all_ in rivers
            )
            if "paired" not in hand.texture:
                assert hand.outs == outs, cards
                drawing += outs > 0
    assert drawing > 30


@pytest.mark.parametrize(
    ("hole", "board", "why"),
    [("Kh", "", "two cards"), ("Kh9h", "2c3c", "three to five"), ("Kh9h", "Kh2c3c", "twice")],
)
def test_bad_cards_are_named(hole, board, why):
    with pytest.raises(SixmaxError, match=why):
        classify(hole, board)


def test_it_loads_no_numba():
    script = "import sys, sixmax; sixmax.classify('Kh9h', 'Kd7h2h'); sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
