"""Card abstraction: 64 buckets a street.

Before the flop, a bucket is a few neighbours in the house's order of starting hands. After it, a bucket is
4 * (band of hand strength) + (kind of draw or board), where

    hand strength = (weight of the hands beaten + half the weight of those tied) / weight of all hands

over the hands that share no card with this one, weighted towards those that people play.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sixmax.simulator.fields.strength import BEST_FIRST, COMBOS_BEST_FIRST, cards_of
from sixmax_poker.cards.deck import combo_index
from sixmax_poker.cards.evaluator import card_set, combo_cards, high_card, join, low_card, overlap, rank_of
from sixmax_poker.cards.ranking import BEST_RANK
from sixmax_poker.compiled.jit import inline, jit

BUCKETS = 64
KINDS = 4
DRY, WET, WEAK_DRAW, STRONG_DRAW = range(KINDS)
"""The kinds on the flop and turn."""
PLAIN, PAIRED, THREE_OF_A_SUIT, ONE_CARD_SHORT = range(KINDS)
"""The kinds on the river. The last is a board that any one card of the right suit or rank completes."""
COMBOS = len(COMBOS_BEST_FIRST)

STRENGTH_CUTS = np.array(
    [
        [0.10, 0.20, 0.32, 0.44, 0.54, 0.63, 0.71, 0.78, 0.84, 0.89, 0.925, 0.952, 0.972, 0.986, 0.996],
        [0.13, 0.26, 0.38, 0.50, 0.60, 0.68, 0.75, 0.81, 0.86, 0.90, 0.935, 0.960, 0.978, 0.990, 0.998],
    ]
)
_ALONE = (16, 12)
"""This many of the best starting hands have a bucket each."""
_GROUPS = ({"": 2, "s": 3, "o": 4}, {"": 2, "s": 4, "o": 3})
"""How many of the other pairs, suited hands and offsuit hands share one."""

_places = np.argsort(COMBOS_BEST_FIRST)
_WEIGHTS = np.array([1500 - _places, 2600 - _places])


def _starting_buckets(variant: int) -> NDArray[np.uint8]:
    buckets = np.zeros(COMBOS, np.uint8)
    numbers: dict[object, int] = {}
    met = dict.fromkeys(_GROUPS[variant], 0)
    for place, name in enumerate(BEST_FIRST.split()):
        group: object = name
        if place >= _ALONE[variant]:
            shape = name[2:]
            group = shape, met[shape] // _GROUPS[variant][shape]
            met[shape] += 1
        buckets[[combo_index(*cards) for cards in cards_of(name)]] = numbers.setdefault(group, len(numbers))
    return buckets


STARTING_BUCKETS = np.array([_starting_buckets(variant) for variant in range(len(_ALONE))])


def _straight_outs() -> NDArray[np.uint16]:
    """For each set of ranks, as 13 bits, the set of ranks that would complete a straight."""
    held = np.arange(1 << 13)
    outs = np.zeros(len(held), np.uint16)
    for straight in (0b1000000001111, *(0b11111 << low for low in range(9))):
        missing = straight & ~held
        outs |= np.where(missing & (missing - 1), 0, missing).astype(np.uint16)
    return outs


_STRAIGHT_OUTS = _straight_outs()


@lru_cache(maxsize=8)
def read_board(board: tuple[int, ...], variant: int) -> tuple[NDArray[np.int16], NDArray[np.uint8]]:
    """`ranks_and_buckets`, worked out once for all the bots at a table."""
    return ranks_and_buckets(np.array(board), variant)


@jit
def ranks_and_buckets(board: NDArray[np.int64], variant: int) -> tuple[NDArray[np.int16], NDArray[np.uint8]]:
    """By combo. The rank is 0 for a combo that holds a card of the board."""
    cards, ranks = card_set(board), np.zeros(COMBOS, np.int16)
    for combo in range(COMBOS):
        if not overlap(cards, combo_cards(combo)):
            ranks[combo] = rank_of(join(cards, combo_cards(combo)))
    strengths = _strengths(ranks, _WEIGHTS[variant])
    # The board's ranks as 13 bits, and its cards of each suit as a count in four bits.
    board_ranks = board_suits = 0
    paired = False
    for card in board:
        paired |= (board_ranks >> card // 4 & 1) == 1
        board_ranks |= 1 << card // 4
        board_suits += 1 << 4 * (card % 4)
    board_kind = _board_kind(board_ranks, board_suits, paired, len(board))
    buckets = np.zeros(COMBOS, np.uint8)
    for combo in range(COMBOS):
        band = 0
        for cut in STRENGTH_CUTS[variant]:
            band += strengths[combo] >= cut
        draw = _draw(low_card(combo), high_card(combo), board_ranks, board_suits) if len(board) < 5 else DRY
        buckets[combo] = KINDS * band + max(draw, board_kind)
    return ranks, buckets


@jit
def _strengths(ranks: NDArray[np.int16], weights: NDArray[np.int64]) -> NDArray[np.float64]:
    """One sweep up the ranks, with a running weight for each card to take out the hands that it blocks."""
    # A linked list of the combos of each rank sorts them in linear time.
    first, following = np.full(BEST_RANK + 1, -1, np.int16), np.empty(COMBOS, np.int16)
    for combo in range(COMBOS):
        following[combo], first[ranks[combo]] = first[ranks[combo]], combo
    strengths, with_card, total = np.zeros(COMBOS), np.zeros(52, np.int64), 0
    for rank in range(1, BEST_RANK + 1):
        if first[rank] < 0:
            continue
        # Count the weight below this rank, add the rank's own, and count again: ties then count half.
        for step in range(3):
            combo = first[rank]
            while combo >= 0:
                low, high = low_card(combo), high_card(combo)
                if step == 1:
                    total += weights[combo]
                    with_card[low] += weights[combo]
                    with_card[high] += weights[combo]
                else:
                    strengths[combo] += total - with_card[low] - with_card[high]
                combo = following[combo]
    for combo in range(COMBOS):
        # Taking out both of its cards takes the combo itself out twice.
        rivals = total - with_card[low_card(combo)] - with_card[high_card(combo)] + weights[combo]
        strengths[combo] = (strengths[combo] + weights[combo]) / (2 * rivals)
    return strengths


@inline
def _board_kind(ranks: int, suits: int, paired: bool, cards: int) -> int:
    longest_suit = max(suits & 15, suits >> 4 & 15, suits >> 8 & 15, suits >> 12)
    if cards < 5:
        return WET if longest_suit >= cards - 1 or _STRAIGHT_OUTS[ranks] else DRY
    if longest_suit >= 4 or _STRAIGHT_OUTS[ranks]:
        return ONE_CARD_SHORT
    return THREE_OF_A_SUIT if longest_suit == 3 else PAIRED if paired else PLAIN


@inline
def _draw(low: int, high: int, board_ranks: int, board_suits: int) -> int:
    """Strong for eight outs or more to a straight or a good flush; weak for fewer, or for two overcards."""
    suits = board_suits + (1 << 4 * (low % 4)) + (1 << 4 * (high % 4))
    flush_card = -1
    for card in (low, high):
        if suits >> 4 * (card % 4) & 15 == 4:
            flush_card = card
    outs = _STRAIGHT_OUTS[board_ranks | 1 << low // 4 | 1 << high // 4] & ~_STRAIGHT_OUTS[board_ranks]
    queen_or_better = flush_card // 4 >= 10
    if outs & (outs - 1) or queen_or_better or (flush_card >= 0 and low % 4 == high % 4):
        return STRONG_DRAW
    overcards = 1 << low // 4 > board_ranks and low // 4 != high // 4
    return WEAK_DRAW if outs or flush_card >= 0 or overcards else DRY
