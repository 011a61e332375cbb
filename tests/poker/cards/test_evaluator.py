import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from treys import Evaluator

from sixmax_poker.cards.boards import every_board
from sixmax_poker.cards.deck import parse_cards
from sixmax_poker.cards.evaluator import add_card, card_set, rank_of
from sixmax_poker.cards.ranking import BEST_RANK, CATEGORY_FLOORS, category_name, hand_name, hand_rank
from sixmax_poker.compiled.jit import kernel
from tests.poker.equity.spots import treys_rank

# From high card to straight flush.
FIVE_CARD_HANDS = [1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5108, 3744, 624, 40]
SEVEN_CARD_HANDS = [
    *(23_294_460, 58_627_800, 31_433_400, 6_461_620, 6_180_020),
    *(4_047_644, 3_473_184, 224_848, 41_584),
]


@kernel
def count_ranks(cards, boards, counts):
    for row in range(len(boards)):
        hand = (boards[row, 0], boards[row, 1])
        for card in cards:
            hand = add_card(hand, card)
        counts[rank_of(hand)] += 1


@kernel
def rank_rows(hands, ranks):
    for row in range(len(hands)):
        ranks[row] = rank_of(card_set(hands[row]))


def compiled_ranks(hands):
    ranks = np.empty(len(hands), np.int64)
    rank_rows(np.ascontiguousarray(hands), ranks)
    return ranks.tolist()


def test_all_seven_card_hands_have_the_known_count_of_each_category():
    counts = np.zeros(BEST_RANK + 1, np.int64)
    # Each hand is its two lowest cards and five above them.
    for second in range(52):
        for boards in every_board((), range(second + 1)):
            for first in range(second):
                count_ranks(np.array([first, second]), boards, counts)
    assert counts.sum() == 133_784_560
    assert np.add.reduceat(counts, CATEGORY_FLOORS).tolist() == SEVEN_CARD_HANDS
    assert np.count_nonzero(counts) == 4824


def test_all_five_card_hands_have_the_known_count_of_each_category():
    counts = np.zeros(BEST_RANK + 1, np.int64)
    for boards in every_board((), ()):
        count_ranks(np.empty(0, np.int64), boards, counts)
    assert np.add.reduceat(counts, CATEGORY_FLOORS).tolist() == FIVE_CARD_HANDS
    assert np.count_nonzero(counts) == 7462


@pytest.mark.parametrize("count", [100_000, pytest.param(1_000_000, marks=pytest.mark.slow)])
def test_random_hands_rank_as_in_treys(count):
    random = np.random.default_rng(1)
    for _ in range(count // 50_000):
        hands = random.random((50_000, 52)).argsort(axis=1)[:, :7]
        assert compiled_ranks(hands) == [treys_rank(hand) for hand in hands.tolist()]


@given(st.lists(st.integers(0, 51), min_size=5, max_size=7, unique=True))
def test_both_evaluators_agree_with_treys_on_five_to_seven_cards(cards):
    assert [hand_rank(cards)] == compiled_ranks([cards]) == [treys_rank(cards)]


def test_categories_have_their_names():
    names = {
        "7c5d4h3s2c": "High card",
        "Ac2d3h4s5c5d5h": "Straight",
        "AhAdKhKdQhQd2c": "Two pair",
        "2h3h4h5h7h6c": "Flush",
        "2c2d2h3c3d3hAs": "Full house",
        "AsKsQsJsTs": "Straight flush",
    }
    assert {hand: category_name(hand_rank(parse_cards(hand))) for hand in names} == names


def test_people_see_the_name_that_treys_gives():
    evaluator = Evaluator()
    hands = np.random.default_rng(2).random((2000, 24)).argsort(axis=1)[:, :7] + 28
    for hand in [*hands.tolist(), parse_cards("AsKsQsJsTs"), parse_cards("7c5d4h3s2c")]:
        rank_class = evaluator.get_rank_class(BEST_RANK + 1 - treys_rank(hand))
        assert hand_name(hand) == evaluator.class_to_string(rank_class)
