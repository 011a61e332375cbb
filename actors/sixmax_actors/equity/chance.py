"""Random numbers and random cards for compiled code."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from sixmax_actors.equity.jit import inline, kernel

Cards = NDArray[np.uint8]
"""A column for each trial and a row for each place that a card goes, so that loops along a row use SIMD."""

CHANCES = 1 << 32
_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)


def stream_seed(*name: object) -> int:
    """A seed for a kernel. Streams whose names differ in any way are unrelated."""
    return int.from_bytes(hashlib.blake2b(str(name).encode(), digest_size=8).digest()) >> 1


@inline
def roll(state: np.uint64, sides: int) -> tuple[np.uint64, int, int]:
    """The next state of a SplitMix64 generator, a number below `sides`, and another below `CHANCES`."""
    state += _STEP
    word = (state ^ (state >> 30)) * _FIRST_MIX
    word = (word ^ (word >> 27)) * _SECOND_MIX
    word ^= word >> 31
    high, low = int(np.int64(word >> 32)), int(np.int64(word)) & (CHANCES - 1)
    return state, (high * sides) >> 32, low


@kernel
def draw_rest(cards: Cards, rows_given: int, seed: int) -> None:
    """Fill the rows after the given ones at random, with no card twice in a column.

    It works in Lehmer code, where a card is its place among the cards that the rows above have left.
    There every choice is valid, so no draw is ever checked or repeated.
    """
    for first in range(rows_given):
        for second in range(first + 1, rows_given):
            above, below = cards[first], cards[second]
            for trial in range(len(below)):
                below[trial] -= below[trial] > above[trial]

    state = np.uint64(seed)
    for row in range(rows_given, len(cards)):
        drawn = cards[row]
        for trial in range(len(drawn)):
            state, drawn[trial], _ = roll(state, 52 - row)

    for first in range(len(cards) - 1, -1, -1):
        for second in range(first + 1, len(cards)):
            above, below = cards[first], cards[second]
            for trial in range(len(below)):
                below[trial] += below[trial] >= above[trial]
