"""Card abstraction: the 1,326 hands fall into 32 buckets a street.

Before the flop a bucket is a band of starting hands. After it, a bucket is a band of percentile hand
strength, (hands beaten + hands tied / 2) / all hands, or a draw with a coarser band.
"""

from functools import lru_cache

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from sixmax_poker.cards.deck import COMBO_CARDS
from sixmax_poker.cards.evaluator import CardSet, card_set, combo_cards, join, overlap, rank_of
from sixmax_poker.cards.ranking import BEST_RANK, LANE_MASK
from sixmax_poker.cards.starting_hands import PERCENTILE
from sixmax_poker.compiled.jit import inline, jit, kernel, lookup
from sixmax_schemas.equity import COMBOS

BUCKETS = 32


# Upper edges in percent. Bands are narrow among strong hands, which play the large pots.
# fmt: off
_PREFLOP_EDGES = np.array([
    0.5, 1, 1.4, 2.3, 3, 4, 5, 6.3, 7.5, 9, 11, 13, 15.5, 18, 21, 24,
    27, 30, 34, 38, 42, 46, 51, 56, 61, 67, 73, 79, 86, 93, 100,
])
_MADE_EDGES = np.array([
    8, 16, 24, 32, 40, 47, 54, 60, 66, 71, 76, 80, 84, 87, 90, 92, 94, 95.5, 96.8, 97.8, 98.6, 99.2, 99.7, 100
])
# fmt: on
_DRAW_EDGES = np.array([30, 55, 72, 87])
MADE_BUCKETS = len(_MADE_EDGES)
_DRAW_BANDS = len(_DRAW_EDGES)
_STEPS = 1000

# Players enter with small pairs far more often than their equity suggests.
_SMALL_PAIRS, _SMALL_PAIR_PERCENTILE = BUCKETS - 1, 0.22
_is_pair = COMBO_CARDS[:, 0] // 4 == COMBO_CARDS[:, 1] // 4
PREFLOP_BUCKETS: NDArray[np.uint8] = np.where(
    _is_pair & (PERCENTILE > _SMALL_PAIR_PERCENTILE),
    _SMALL_PAIRS,
    np.searchsorted(_PREFLOP_EDGES, 100 * PERCENTILE),
).astype(np.uint8)


def _middles(edges: NDArray[np.float64]) -> NDArray[np.float64]:
    return (edges - np.diff(edges, prepend=0) / 2) / 100


PREFLOP_PERCENTILE = np.append(_middles(_PREFLOP_EDGES), _SMALL_PAIR_PERCENTILE)
"""By bucket, as are the next two. The best hands have the lowest."""
STRENGTH = np.concatenate([_middles(_MADE_EDGES), _middles(_DRAW_EDGES), _middles(_DRAW_EDGES)])
DRAW_KIND = np.repeat((0, 1, 2), (MADE_BUCKETS, _DRAW_BANDS, _DRAW_BANDS))
"""1 for a gutshot, and 2 for a flush draw or eight straight outs."""


def _straight_cards() -> NDArray[np.int64]:
    """For each set of ranks, the ranks that would give it a straight, both as 13 bits."""
    held = np.arange(1 << 13)
    completing = np.zeros_like(held)
    for straight in (0b1000000001111, *(0b11111 << low for low in range(9))):
        missing = straight & ~held
        completing |= np.where(missing & (missing - 1) == 0, missing, 0)
    return completing


_per_mille = (np.arange(_STEPS + 1) + 0.5).clip(max=_STEPS) / 10
_made_band = lookup("made_band", np.searchsorted(_MADE_EDGES, _per_mille).astype(np.uint8))
_draw_band = lookup("draw_band", np.searchsorted(_DRAW_EDGES, _per_mille).astype(np.uint8))
_completing = lookup("completing_ranks", _straight_cards().astype(np.int16))
_bit_count = lookup("rank_count", np.bitwise_count(np.arange(1 << 13)))

_WORDS = BEST_RANK // 64 + 1
SCRATCH_SIZE = 64 * _WORDS + _WORDS
"""Of `fill_buckets`: a count for each rank, then a bit for each rank that is present."""


@inline
def _ranks_held(bits: int) -> int:
    return (bits | bits >> 16 | bits >> 32 | bits >> 48) & LANE_MASK


@inline
def draw_kind(board: CardSet, hole: CardSet) -> int:
    """2 for a flush draw or eight straight outs, 1 for a gutshot. The board's own draws are nobody's."""
    both = board[1] | hole[1]
    for lane in (0, 16, 32, 48):
        if hole[1] >> lane & LANE_MASK and _bit_count(both >> lane & LANE_MASK) == 4:
            return 2
    ranks = _bit_count(_completing(_ranks_held(both)) & ~_completing(_ranks_held(board[1])))
    return min(ranks, 2)


@kernel
def fill_ranks(board: CardSet, ranks: NDArray[np.int16]) -> None:
    """Each combo's rank, or 0 if the board blocks it."""
    for combo in range(COMBOS):
        hole = combo_cards(combo)
        ranks[combo] = 0 if overlap(board, hole) else rank_of(join(board, hole))


@kernel
def fill_buckets(
    board: CardSet,
    draws: bool,
    ranks: NDArray[np.int16],
    buckets: NDArray[np.uint8],
    scratch: NDArray[np.int64],
) -> None:
    """Each combo's rank and bucket. `scratch` is all zeros before and after."""
    present = scratch[64 * _WORDS :]
    hands = 0
    fill_ranks(board, ranks)
    for combo in range(COMBOS):
        rank = int(ranks[combo])
        hands += rank > 0
        scratch[rank] += 1
        present[rank >> 6] |= 1 << (rank & 63)
    scratch[0] = 0
    # A board has only a few hundred distinct ranks, so walking their bits beats a sort.
    beaten = 0
    for word in range(_WORDS):
        bits, present[word] = present[word], 0
        while bits:
            rank = 64 * word + trailing_zeros(bits)
            bits &= bits - 1
            tied = scratch[rank]
            # The best possible hand is the nuts, however many hold it.
            top = beaten + tied == hands and 4 * tied < hands
            scratch[rank] = _STEPS if top else _STEPS * (2 * beaten + tied) // (2 * hands)
            beaten += tied
    for combo in range(COMBOS):
        buckets[combo] = _made_band(scratch[ranks[combo]])
    if draws:
        for combo in range(COMBOS):
            band = _draw_band(scratch[ranks[combo]])
            draw = draw_kind(board, combo_cards(combo)) if band < _DRAW_BANDS else 0
            if draw:
                buckets[combo] = MADE_BUCKETS + _DRAW_BANDS * (draw - 1) + band
    for combo in range(COMBOS):
        scratch[ranks[combo]] = 0


@jit
def _fill_streets(board: NDArray[np.int64], buckets: NDArray[np.uint8]) -> None:
    ranks, scratch = np.empty(COMBOS, np.int16), np.zeros(SCRATCH_SIZE, np.int64)
    for cards in range(3, len(board) + 1):
        fill_buckets(card_set(board[:cards]), cards < 5, ranks, buckets[cards - 2], scratch)


@lru_cache(maxsize=64)
def buckets_by_street(board: tuple[int, ...]) -> NDArray[np.uint8]:
    """By [street, combo], for the streets that this board has reached."""
    buckets = np.zeros((4, COMBOS), np.uint8)
    buckets[0] = PREFLOP_BUCKETS
    _fill_streets(np.array(board, np.int64), buckets)
    return buckets
