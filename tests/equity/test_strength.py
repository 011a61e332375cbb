import numpy as np
import pytest

from sixmax_actors.equity.cards import COMBO_CARDS, combo_index, live_combos, parse_cards
from sixmax_actors.equity.runouts import expected_winnings
from sixmax_actors.equity.strength import board_ranks, draw_potential, hand_strength
from tests.equity.spots import brute_force, treys_rank


def counted_strength(hole, board):
    ours = treys_rank(hole + board)
    theirs = [treys_rank([*hand, *board]) for hand in COMBO_CARDS[live_combos(hole + board)].tolist()]
    return np.mean([(ours > rank) + (ours == rank) / 2 for rank in theirs])


@pytest.mark.parametrize("board", ["7dTs2c", "9h8h2hKd", "AsAd5c5h5s"])
def test_ranks_and_strength_match_treys(board):
    board = parse_cards(board)
    live = live_combos(board)
    holes = [tuple(hole) for hole in COMBO_CARDS[live].tolist()]
    assert board_ranks(board)[live].tolist() == [treys_rank(hole + board) for hole in holes]
    assert hand_strength(board)[live][::150] == pytest.approx(
        [counted_strength(h, board) for h in holes[::150]]
    )
    assert not hand_strength(board)[~live].any()


def test_draw_potential_is_the_mean_gain_from_the_next_card():
    board, draw, made = parse_cards("9h8h2c"), parse_cards("JhTh"), parse_cards("9c9d")
    now = counted_strength(draw, board)
    gains = [
        max(counted_strength(draw, (*board, card)) - now, 0) for card in set(range(52)) - {*board, *draw}
    ]
    potential = draw_potential(board)
    assert potential[combo_index(*draw)] == pytest.approx(np.mean(gains), abs=1e-5)
    assert potential[combo_index(*made)] == 0
    assert not draw_potential(parse_cards("9h8h2c3d4s")).any()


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
