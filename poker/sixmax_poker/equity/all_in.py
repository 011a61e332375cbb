"""What each player can expect from the pots when the cards are face up and the board is still to come."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.boards import Boards, up_to_boards
from sixmax_poker.cards.deck import combo_index, require_distinct
from sixmax_poker.cards.evaluator import combo_cards, join, rank_of
from sixmax_poker.compiled.jit import jit


def expected_winnings(
    holes: Mapping[int, Sequence[int]],
    board: Sequence[int],
    pots: Sequence[tuple[float, Sequence[int]]],
    *,
    max_boards: int = 20_000,
    seed: int = 0,
) -> dict[int, float]:
    """Chips by seat, from pots given as their chips and the seats that can win them.

    Exact when there are at most `max_boards` run-outs, as there are from the flop on.
    """
    held = [card for hole in holes.values() for card in hole]
    require_distinct((*board, *held))
    seats = list(holes)
    combos = np.array([combo_index(*hole) for hole in holes.values()])
    winnings = dict.fromkeys(seats, 0.0)
    for chips, contenders in pots:
        shares = np.zeros(len(contenders))
        hands = combos[[seats.index(seat) for seat in contenders]]
        for boards in up_to_boards(board, held, max_boards, seed):
            _add_shares(boards, hands, shares)
        for seat, share in zip(contenders, (shares / shares.sum()).tolist(), strict=True):
            winnings[seat] += chips * share
    return winnings


@jit
def _add_shares(boards: Boards, hands: NDArray[np.int64], shares: NDArray[np.float64]) -> None:
    ranks = np.empty(len(hands), np.int64)
    for row in range(len(boards)):
        best = winners = 0
        for player in range(len(hands)):
            ranks[player] = rank_of(join((boards[row, 0], boards[row, 1]), combo_cards(hands[player])))
            best = max(best, ranks[player])
        for rank in ranks:
            winners += rank == best
        for player in range(len(hands)):
            shares[player] += (ranks[player] == best) / winners
