"""Random numbers and random cards for compiled code.

The generator is SplitMix64. A number below n comes from 32 random bits x by Lemire's multiply-shift,
(x * n) >> 32, whose bias is under n / 2**32. Cards are drawn without replacement as a Lehmer code.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.compiled.jit import inline, jit, kernel

Cards = NDArray[np.uint8]
"""A column for each trial and a row for each place that a card goes, so that loops along a row use SIMD."""
RandomBits = NDArray[np.uint32]
"""32 random bits each: uniform below `BITS_RANGE`."""

BITS_RANGE = 1 << 32
_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)


def stream_seed(*name: object) -> int:
    """A seed for a kernel. Streams whose names differ in any way are unrelated."""
    return int.from_bytes(hashlib.blake2b(str(name).encode(), digest_size=8).digest()) >> 1


@inline
def next_word(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The next state of a SplitMix64 generator, and 64 random bits."""
    state += _STEP
    word = (state ^ (state >> 30)) * _FIRST_MIX
    word = (word ^ (word >> 27)) * _SECOND_MIX
    return state, word ^ (word >> 31)


@kernel
def _fill_words(words: NDArray[np.uint64], state: np.uint64) -> np.uint64:
    for place in range(len(words)):
        state, words[place] = next_word(state)
    return state


@jit
def draw_bits(state: np.uint64, count: int) -> tuple[np.uint64, RandomBits]:
    """The next state, and at least `count` numbers. A loop that only makes them can use SIMD."""
    words = np.empty((count + 1) // 2, np.uint64)
    return _fill_words(words, state), words.view(np.uint32)


@inline
def roll(bits: np.uint32, sides: int) -> tuple[int, int]:
    """A number below `sides`, and the randomness left over: another number below `BITS_RANGE`."""
    scaled = int(np.int64(np.uint64(bits) * np.uint32(sides)))
    return scaled >> 32, scaled & (BITS_RANGE - 1)


@jit
def draw_rest(cards: Cards, rows_given: int, seed: int) -> None:
    """Fill the rows after the given ones at random, with no card twice in a column.

    It works in Lehmer code, where a card is its place among the cards that the rows above have left.
    There every choice is valid, so no draw is ever checked or repeated.
    """
    _encode(cards[:rows_given])
    state = np.uint64(seed)
    for row in range(rows_given, len(cards)):
        state, bits = draw_bits(state, cards.shape[1])
        _roll_each(bits, 52 - row, cards[row])
    _decode(cards)


@kernel
def _roll_each(bits: RandomBits, sides: int, rolls: NDArray[np.uint8]) -> None:
    for trial in range(len(rolls)):
        rolls[trial], _ = roll(bits[trial], sides)


@kernel
def _encode(cards: Cards) -> None:
    for first in range(len(cards)):
        for second in range(first + 1, len(cards)):
            above, below = cards[first], cards[second]
            for trial in range(len(below)):
                below[trial] -= below[trial] > above[trial]


@kernel
def _decode(cards: Cards) -> None:
    for first in range(len(cards) - 1, -1, -1):
        for second in range(first + 1, len(cards)):
            above, below = cards[first], cards[second]
            for trial in range(len(below)):
                below[trial] += below[trial] >= above[trial]
