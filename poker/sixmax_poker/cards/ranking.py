"""The order of poker hands, as lookup tables. Needs no Numba; `evaluator` reads the same tables compiled.

A rank runs from 1 (seven high) to 7,462 (a royal flush).

Each card has a key, and a hand's key is the sum of its cards' keys. The sum holds the number of cards
of each suit in four bits each, then of each of the seven low ranks and of the six high ranks as base-5
digits. The rank counts give the best hand that is no flush. Each card also has a bit, in one 16-bit lane
per suit, and the lane of a suit with five cards gives the best flush.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.compiled.cache import built_once

CATEGORIES = (
    "High card",
    "One pair",
    "Two pair",
    "Three of a kind",
    "Straight",
    "Flush",
    "Full house",
    "Four of a kind",
    "Straight flush",
)
CATEGORY_FLOORS = (1, 1278, 4138, 4996, 5854, 5864, 7141, 7297, 7453)
"""The lowest rank in each category."""
BEST_RANK = 7462

LOW_SHIFT, LOW_MASK = 16, (1 << 17) - 1
HIGH_SHIFT, HIGH_MASK = 33, (1 << 15) - 1
# Adding three to each suit's count sets the top bit of a count of five or more.
FLUSH_BIAS, FLUSH_FLAGS = 0x3333, 0x8888
LANE_MASK = (1 << 13) - 1

_RANK_KEYS = tuple(5**rank << LOW_SHIFT if rank < 7 else 5 ** (rank - 7) << HIGH_SHIFT for rank in range(13))
CARD_KEYS = tuple(_RANK_KEYS[rank] + (1 << 4 * suit) for rank in range(13) for suit in range(4))
CARD_BITS = tuple(1 << (16 * suit + rank) for rank in range(13) for suit in range(4))


class Tables(NamedTuple):
    low_start: NDArray[np.int32]
    high_offset: NDArray[np.uint16]
    plain_rank: NDArray[np.uint16]
    """At `low_start[low digits] + high_offset[high digits]`."""
    flush_rank: NDArray[np.uint16]
    """By a suit's lane; 0 with fewer than five cards."""


def _five_card_hands() -> Iterator[tuple[tuple[int, ...], bool]]:
    """Every distinct hand from the worst to the best: its ranks, and whether it is a flush."""

    def kickers(count: int, *taken: int) -> list[tuple[int, ...]]:
        return sorted(combinations([rank for rank in range(12, -1, -1) if rank not in taken], count))

    def sets(size: int, kicker_size: int, kicker_count: int) -> list[tuple[int, ...]]:
        return [
            (rank,) * size + rest * kicker_size for rank in range(13) for rest in kickers(kicker_count, rank)
        ]

    straights = [(12, 3, 2, 1, 0), *(tuple(range(top, top - 5, -1)) for top in range(4, 13))]
    high_cards = [ranks for ranks in kickers(5) if ranks not in straights]
    two_pairs = [pairs * 2 + rest for pairs in kickers(2) for rest in kickers(1, *pairs)]
    yield from (
        (ranks, False) for ranks in high_cards + sets(2, 1, 3) + two_pairs + sets(3, 1, 2) + straights
    )
    yield from ((ranks, True) for ranks in high_cards)
    yield from ((ranks, False) for ranks in sets(3, 2, 1) + sets(4, 1, 1))
    yield from ((ranks, True) for ranks in straights)


def _with_two_more_cards(five: dict[tuple[int, ...], int], most_of_a_rank: int) -> dict[tuple[int, ...], int]:
    """A longer hand ranks as the best of the hands that are one card shorter."""
    found, shorter = dict(five), five
    for _ in range(2):
        longer: dict[tuple[int, ...], int] = {}
        for ranks, value in shorter.items():
            for rank in range(13):
                if ranks.count(rank) < most_of_a_rank:
                    hand = tuple(sorted((*ranks, rank)))
                    longer[hand] = max(value, longer.get(hand, 0))
        found |= longer
        shorter = longer
    return found


def _digit_patterns(places: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The base-5 numbers that stand for at most seven cards, fewest cards first, and their card counts."""
    cards = np.indices((5,) * places).sum(axis=0).ravel()
    patterns = np.argsort(cards, kind="stable")[: np.count_nonzero(cards <= 7)]
    return patterns, cards[patterns]


def _build_tables() -> Tables:
    plain: dict[tuple[int, ...], int] = {}
    flushes: dict[tuple[int, ...], int] = {}
    for value, (ranks, is_flush) in enumerate(_five_card_hands(), start=1):
        (flushes if is_flush else plain)[tuple(sorted(ranks))] = value

    # Each low pattern gets a row with room for just the high patterns that fit beside it.
    (lows, low_cards), (highs, high_cards) = _digit_patterns(7), _digit_patterns(6)
    row_sizes = np.searchsorted(high_cards, 7 - low_cards, side="right")
    # The padding keeps an impossible hand, such as five aces, inside the tables.
    tables = Tables(
        low_start=np.zeros(LOW_MASK + 1, np.int32),
        high_offset=np.zeros(HIGH_MASK + 1, np.uint16),
        plain_rank=np.zeros(row_sizes.sum() + len(highs), np.uint16),
        flush_rank=np.zeros(LANE_MASK + 1, np.uint16),
    )
    tables.low_start[lows] = np.cumsum(row_sizes) - row_sizes
    tables.high_offset[highs] = np.arange(len(highs))

    plain = _with_two_more_cards(plain, most_of_a_rank=4)
    keys = np.array([sum(_RANK_KEYS[rank] for rank in ranks) for ranks in plain])
    places = tables.low_start[keys >> LOW_SHIFT & LOW_MASK] + tables.high_offset[keys >> HIGH_SHIFT]
    tables.plain_rank[places] = list(plain.values())
    for ranks, value in _with_two_more_cards(flushes, most_of_a_rank=1).items():
        tables.flush_rank[sum(1 << rank for rank in ranks)] = value
    return tables


TABLES = built_once(_build_tables)
# A memoryview gives plain ints, several times faster than an array does.
_low_start, _high_offset, _plain_rank, _flush_rank = (table.data for table in TABLES)


def hand_rank(cards: Iterable[int]) -> int:
    """The rank of the best five of five to seven different cards. Higher is better."""
    key = bits = 0
    for card in cards:
        key += CARD_KEYS[card]
        bits |= CARD_BITS[card]
    if flush_suit := (key + FLUSH_BIAS) & FLUSH_FLAGS:
        lane = 4 * (flush_suit.bit_length() - 4)
        return _flush_rank[(bits >> lane) & LANE_MASK]
    return _plain_rank[_low_start[key >> LOW_SHIFT & LOW_MASK] + _high_offset[key >> HIGH_SHIFT]]


def category_name(rank: int) -> str:
    """In the venue's wording, for frames."""
    return CATEGORIES[bisect_right(CATEGORY_FLOORS, rank) - 1]


def hand_name(cards: Iterable[int]) -> str:
    """For people to read, as treys names it: "Pair", "Full House", "Royal Flush"."""
    from treys.lookup import LookupTable

    # treys counts down from the best hand, and keys each class by its worst.
    place = BEST_RANK + 1 - hand_rank(cards)
    worst = min(limit for limit in LookupTable.MAX_TO_RANK_CLASS if limit >= place)
    return str(LookupTable.RANK_CLASS_TO_STRING[LookupTable.MAX_TO_RANK_CLASS[worst]])
