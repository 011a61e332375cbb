"""What each player can expect from the pots when the cards are face up and the board is still to come."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.boards import Boards, up_to_boards
from sixmax_poker.cards.deck import card_index, combo_index, require_distinct
from sixmax_poker.cards.evaluator import combo_cards, join, rank_of
from sixmax_poker.compiled.jit import jit
from sixmax_poker.rules.betting import matched, side_pots
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import STREET_BY_BOARD_SIZE

# Enough to be exact from the flop on. Before it, a sample of this size errs by under 1% of the pot, where
# the one board that fell errs by 40%.
MAX_BOARDS = 4000
_BOARD_SIZE = {street: size for size, street in STREET_BY_BOARD_SIZE.items()}


def adjusted_profit(hand: FinishedHand) -> float | None:
    """The hero's profit in chips. It is the real one unless an all-in was shown with cards to come."""
    board = hand.board[: _BOARD_SIZE[hand.moves[-1].street] if hand.moves else 0]
    folded = {move.seat for move in hand.moves if move.kind == "fold"}
    live = {player.seat: player.shown for player in hand.players if player.seat not in folded}
    holes = {seat: (card_index(shown[0]), card_index(shown[1])) for seat, shown in live.items() if shown}
    all_shown = len(holes) == len(live) > 1
    if (
        hand.profit is None
        or not hand.whole
        or len(board) == 5
        or not all_shown
        or hand.hero_seat not in holes
    ):
        return hand.profit
    put_in = [0] * (1 + max(player.seat for player in hand.players))
    for player in hand.players:
        put_in[player.seat] = player.blind
    for move in hand.moves:
        put_in[move.seat] += move.added
    return expected_profits(put_in, holes, [card_index(card) for card in board])[hand.hero_seat]


def expected_profits(
    put_in: Sequence[int], holes: Mapping[int, tuple[int, int]], board: Sequence[int]
) -> list[float]:
    staked = matched(put_in)
    # Other cards draw another sample, so that the errors cancel over many hands.
    seed = sum(1 << card for hole in holes.values() for card in hole)
    pots = side_pots(staked, list(holes))
    winnings = expected_winnings(holes, board, pots, max_boards=MAX_BOARDS, seed=seed)
    return [winnings.get(seat, 0.0) - chips for seat, chips in enumerate(staked)]


def warm_up() -> None:
    expected_profits((1, 1), {0: (0, 1), 1: (2, 3)}, ())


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
