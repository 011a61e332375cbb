"""Deals each player a hand from their range, with no card twice.

All the hands are drawn at once, and all are drawn again if two collide. Redrawing only the hand that
collided would favour the players who were dealt first.
"""

import numpy as np
from numpy.typing import NDArray

from sixmax_actors.equity.chance import CHANCES, Cards, roll
from sixmax_actors.equity.evaluator import high_card, low_card
from sixmax_actors.equity.jit import inline, kernel

# A slot packs, from the low bits up: its own combo, another combo, and the chance of its own.
_COMBO_BITS = 11
_COMBO_MASK = (1 << _COMBO_BITS) - 1
_CHANCE_SHIFT = 2 * _COMBO_BITS


class Dealer:
    """Draws a hand in constant time, by Walker's alias method."""

    def __init__(self, weights: NDArray[np.float64]) -> None:
        self._slots = np.empty(weights.shape, np.int64)
        self._sizes = np.empty(len(weights), np.int64)
        heights, waiting = np.empty(weights.shape[1]), np.empty(weights.shape[1], np.int64)
        for player, row in enumerate(weights):
            self._sizes[player] = _fill_slots(row, self._slots[player], heights, waiting)

    def deal(self, hands: Cards, seed: int, max_attempts: int) -> int:
        """Fill two rows a player, and return how many columns were filled before the attempts ran out."""
        return _deal(self._slots, self._sizes, hands, seed, max_attempts)


@inline
def put_hand(hands: Cards, player: int, trial: int, combo: int) -> int:
    """Returns a mask of the hand's cards."""
    low, high = low_card(combo), high_card(combo)
    hands[np.uint64(2 * player), np.uint64(trial)] = low
    hands[np.uint64(2 * player + 1), np.uint64(trial)] = high
    return 1 << low | 1 << high


@kernel
def _fill_slots(
    weights: NDArray[np.float64],
    slots: NDArray[np.int64],
    heights: NDArray[np.float64],
    waiting: NDArray[np.int64],
) -> int:
    """Give each hand an equally likely slot, and top up a light hand's slot from a heavy hand."""
    size, total = 0, 0.0
    for combo in range(len(weights)):
        slots[size] = CHANCES << _CHANCE_SHIFT | combo
        size += weights[combo] > 0
        total += weights[combo]
    # Light slots stack up from the start of `waiting`, and heavy ones down from its end.
    light, heavy = 0, size
    for slot in range(size):
        heights[slot] = weights[slots[slot] & _COMBO_MASK] * (size / total)
        waiting[light] = waiting[heavy - 1] = slot
        light += heights[slot] < 1
        heavy -= heights[slot] >= 1
    while light > 0 and heavy < size:
        light -= 1
        taker, giver = waiting[light], waiting[heavy]
        own, other = slots[taker] & _COMBO_MASK, slots[giver] & _COMBO_MASK
        slots[taker] = int(heights[taker] * CHANCES) << _CHANCE_SHIFT | other << _COMBO_BITS | own
        heights[giver] -= 1 - heights[taker]
        if heights[giver] < 1:
            waiting[light] = giver
            light += 1
            heavy += 1
    return size


@kernel
def _deal(slots: NDArray[np.int64], sizes: NDArray[np.int64], hands: Cards, seed: int, attempts: int) -> int:
    state = np.uint64(seed)
    dealt = 0
    while attempts > 0 and dealt < hands.shape[1]:
        attempts -= 1
        held = 0
        for player in range(len(sizes)):
            state, place, chance = roll(state, sizes[player])
            slot = slots[player, np.uint64(place)]
            # A shift, because a branch here could not be predicted.
            shift = _COMBO_BITS * (chance >= (slot >> _CHANCE_SHIFT))
            mask = put_hand(hands, player, dealt, (slot >> shift) & _COMBO_MASK)
            if held & mask:
                break
            held |= mask
        else:
            dealt += 1
    return dealt
