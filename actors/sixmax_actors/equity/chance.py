"""Random numbers and cards for compiled code. The generator is wyrand; its state is one word in a register."""

import hashlib
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from sixmax_actors.equity.evaluator import CardSet, one_card, overlap
from sixmax_actors.equity.jit import inline

State = np.uint64
Deck = NDArray[np.uint8]

_STEP = np.uint64(0xA0761D6478BD642F)
_SCRAMBLE = np.uint64(0xE7037ED1A0B428DB)


def stream_seed(*name: object) -> int:
    """A seed for a kernel. Streams whose names differ in any way are unrelated."""
    return int.from_bytes(hashlib.blake2b(repr(name).encode(), digest_size=8).digest()) >> 1


def _multiply_in_128_bits(typing_context: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word, wide = ir.IntType(64), ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        halves = [builder.trunc(builder.lshr(product, wide(64)), word), builder.trunc(product, word)]
        return context.make_tuple(builder, signature.return_type, halves)

    return numba.types.UniTuple(numba.uint64, 2)(numba.uint64, numba.uint64), emit


_high_and_low: Callable[[np.uint64, np.uint64], tuple[np.uint64, np.uint64]] = intrinsic(
    _multiply_in_128_bits
)


@inline
def roll(state: State, sides: int) -> tuple[State, np.uint64, int]:
    """The next state, a number below `sides`, and 32 more random bits."""
    state += _STEP
    high, low = _high_and_low(state, state ^ _SCRAMBLE)
    side, rest = _high_and_low(high ^ low, np.uint64(sides))
    return state, side, int(np.int64(rest >> np.uint64(32)))


@inline
def draw_card(state: State, deck: Deck, left: int, held: CardSet) -> tuple[State, CardSet]:
    """One of the first `left` cards that nobody holds. It moves to place `left - 1`, out of the next draw's way.

    The deck stays a permutation of itself, so a trial starts afresh just by resetting `left`.
    """
    while True:
        state, place, _ = roll(state, left)
        card = deck[place]
        drawn = one_card(card)
        if not overlap(drawn, held):
            last = np.uint64(left - 1)
            deck[place] = deck[last]
            deck[last] = card
            return state, drawn
