"""Results with the luck of all-ins taken out: the cards still to come count at their expected value."""

from collections.abc import Sequence

from sixmax.simulator.rules import RIVER, Hand
from sixmax_poker.equity.all_in import expected_profits


def adjusted_profits(hand: Hand) -> Sequence[float]:
    """Every seat's profit in a simulated hand whose betting is over."""
    if hand.live == 1 or hand.street == RIVER:
        return [
            final - start for final, start in zip(hand.settle().final_stacks, hand.start_stacks, strict=True)
        ]
    holes = {seat: hand.deal.holes[seat] for seat in hand.order if not hand.folded[seat]}
    return expected_profits(hand.put_in, holes, hand.board)
