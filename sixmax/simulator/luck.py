"""Results with the luck of all-ins taken out: the cards still to come count at their expected value."""

from collections.abc import Mapping, Sequence

from sixmax.simulator.rules import BOARD_SIZES, RIVER, Hand
from sixmax_poker.cards.deck import card_index
from sixmax_poker.equity.all_in import expected_winnings
from sixmax_poker.rules.betting import matched, side_pots
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import STREETS

# Enough to be exact from the flop on. Before it, a sample of this size errs by under 1% of the pot, where
# the one board that fell errs by 40%.
MAX_BOARDS = 4000


def adjusted_profit(hand: FinishedHand) -> float | None:
    """The hero's profit in chips. It is the real one unless an all-in was shown with cards to come."""
    board = hand.board[: BOARD_SIZES[STREETS.index(hand.moves[-1].street)] if hand.moves else 0]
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
    return _expected_profits(put_in, holes, [card_index(card) for card in board])[hand.hero_seat]


def adjusted_profits(hand: Hand) -> Sequence[float]:
    """Every seat's profit in a simulated hand whose betting is over."""
    if hand.live == 1 or hand.street == RIVER:
        return [
            final - start for final, start in zip(hand.settle().final_stacks, hand.start_stacks, strict=True)
        ]
    holes = {seat: hand.deal.holes[seat] for seat in hand.order if not hand.folded[seat]}
    return _expected_profits(hand.put_in, holes, hand.board)


def _expected_profits(
    put_in: Sequence[int], holes: Mapping[int, tuple[int, int]], board: Sequence[int]
) -> list[float]:
    staked = matched(put_in)
    # Other cards draw another sample, so that the errors cancel over many hands.
    seed = sum(1 << card for hole in holes.values() for card in hole)
    pots = side_pots(staked, list(holes))
    winnings = expected_winnings(holes, board, pots, max_boards=MAX_BOARDS, seed=seed)
    return [winnings.get(seat, 0.0) - chips for seat, chips in enumerate(staked)]
