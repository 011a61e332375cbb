"""Every hand against a range on one board, in time linear in the number of hands.

The hands are sorted by rank and swept from the weakest, with a running total of the range's weight and
of the part of it that holds each card. By inclusion-exclusion, the hand ab then meets

    total - holding[a] - holding[b] + weight[ab]
"""

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.deck import COMBO_CARDS
from sixmax_poker.cards.evaluator import CardSet, combo_cards, high_card, join, low_card, overlap, rank_of
from sixmax_poker.compiled.jit import inline, jit

COMBO_BITS = 11
COMBO_MASK = (1 << COMBO_BITS) - 1
_COMBOS = len(COMBO_CARDS)
_DIGIT_BITS = 7
_DIGIT_MASK = (1 << _DIGIT_BITS) - 1


@jit
def sort_hands(board: CardSet, gone: CardSet, order: NDArray[np.int32]) -> int:
    """Fill `order[0]` with `rank << COMBO_BITS | combo` for each hand that can be held, weakest first.

    Returns how many there are. `order` has the shape (2, 1326); its second row is scratch space.
    """
    hands, spare = order[0], order[1]
    gone = join(gone, board)
    count = 0
    for combo in range(_COMBOS):
        cards = combo_cards(combo)
        hands[count] = rank_of(join(board, cards)) << COMBO_BITS | combo
        count += not overlap(cards, gone)
    starts = np.empty(_DIGIT_MASK + 1, np.uint32)
    _sort_by_digit(hands[:count], spare, COMBO_BITS, starts)
    _sort_by_digit(spare[:count], hands, COMBO_BITS + _DIGIT_BITS, starts)
    return count


@inline
def _sort_by_digit(
    source: NDArray[np.int32], target: NDArray[np.int32], shift: int, starts: NDArray[np.uint32]
) -> None:
    """One pass of a radix sort."""
    for digit in range(len(starts)):
        starts[digit] = 0
    for hand in source:
        starts[hand >> shift & _DIGIT_MASK] += 1
    start = 0
    for digit in range(len(starts)):
        starts[digit], start = start, start + starts[digit]
    for hand in source:
        digit = hand >> shift & _DIGIT_MASK
        target[starts[digit]] = hand
        starts[digit] += 1


@jit
def add_showdowns(
    hands: NDArray[np.int32], weights: NDArray[np.float64], won: NDArray[np.float64], met: NDArray[np.float64]
) -> None:
    """For each sorted hand, add the weight that it meets and the part that it beats, ties at half."""
    total = 0.0
    holding = np.zeros(52)
    start = 0
    while start < len(hands):
        # Half of the weight before the equal hands are added and half of it after count a tie as half.
        stop = start
        while stop < len(hands) and hands[stop] >> COMBO_BITS == hands[start] >> COMBO_BITS:
            combo = hands[stop] & COMBO_MASK
            won[combo] += (total - holding[low_card(combo)] - holding[high_card(combo)]) / 2
            stop += 1
        for place in range(start, stop):
            combo = hands[place] & COMBO_MASK
            total += weights[combo]
            holding[low_card(combo)] += weights[combo]
            holding[high_card(combo)] += weights[combo]
        for place in range(start, stop):
            combo = hands[place] & COMBO_MASK
            won[combo] += (total - holding[low_card(combo)] - holding[high_card(combo)] + weights[combo]) / 2
        start = stop
    for hand in hands:
        combo = hand & COMBO_MASK
        # The hand itself holds both cards, so it was taken away twice.
        met[combo] += total - holding[low_card(combo)] - holding[high_card(combo)] + weights[combo]
