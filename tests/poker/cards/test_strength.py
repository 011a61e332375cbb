import numpy as np
import pytest

from sixmax import SixmaxError, strength_by_hand
from sixmax_poker.cards.deck import COMBO_CARDS, live_combos, parse_cards
from sixmax_poker.equity.all_in import expected_winnings
from tests.poker.equity.spots import brute_force, treys_rank


def counted_strength(hole, board):
    ours = treys_rank(hole + board)
    theirs = [treys_rank([*hand, *board]) for hand in COMBO_CARDS[live_combos(hole + board)].tolist()]
    return np.mean([(ours > rank) + (ours == rank) / 2 for rank in theirs])


@pytest.mark.parametrize("board", ["7dTs2c", "9h8h2hKd", "AsAd5c5h5s"])
def test_strength_matches_a_count_with_treys(board):
    by_hand = strength_by_hand("random", board)
    assert len(by_hand) == live_combos(parse_cards(board)).sum()
    for hand in list(by_hand)[::150]:
        assert by_hand[hand].now == pytest.approx(counted_strength(parse_cards(hand), parse_cards(board)))


def test_draw_potential_is_the_mean_gain_from_the_next_card():
    board, draw = parse_cards("9h8h2c"), parse_cards("JhTh")
    now = counted_strength(draw, board)
    after = [counted_strength(draw, (*board, card)) for card in set(range(52)) - {*board, *draw}]
    by_hand = strength_by_hand("JTs,99", "9h8h2c")
    assert by_hand["JhTh"].potential == pytest.approx(np.maximum(np.array(after) - now, 0).mean(), abs=1e-5)
    assert by_hand["9d9c"] == (1, 0)
    assert not any(hand.potential for hand in strength_by_hand("random", "9h8h2c3d4s").values())


@pytest.mark.parametrize(
    ("hero", "board", "cause"),
    [
        ("AK", "", "three to five cards"),
        ("AK", "2c3c4c5c6c7c", "at most five"),
        ("AhKd", "Ah2c3d", "no hand"),
    ],
)
def test_strength_needs_a_flop_and_a_hand_that_fits_it(hero, board, cause):
    with pytest.raises(SixmaxError, match=cause):
        strength_by_hand(hero, board)


def test_expected_winnings_split_a_main_pot_and_a_side_pot():
    holes = {0: "AhKh", 2: "QsQd", 5: "AcKd"}
    board = "Jh7h2c"
    winnings = expected_winnings(
        {seat: parse_cards(hole) for seat, hole in holes.items()},
        parse_cards(board),
        [(300, [0, 2, 5]), (100, [0, 5])],
    )
    main, side = brute_force(list(holes.values()), board), brute_force(["AhKh", "AcKd"], board, dead="QsQd")
    assert winnings[0] == pytest.approx(300 * main + 100 * side)
    assert sum(winnings.values()) == pytest.approx(400)
