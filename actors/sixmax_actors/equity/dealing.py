"""Deals each player a hand from their range, with no card twice.

All the hands are drawn at once, and all are drawn again if two collide. Redrawing only the hand that
collided would favour the players who were dealt first.
"""

import numpy as np
from numpy.typing import NDArray

from sixmax_actors.equity.chance import roll
from sixmax_actors.equity.evaluator import combo_cards
from sixmax_actors.equity.jit import kernel

Deals = NDArray[np.uint16]
"""A row of combos for each player, and a column for each deal."""

_ALWAYS = 1 << 32
_COMBO_BITS = 11
_COMBO_MASK = (1 << _COMBO_BITS) - 1


class Dealer:
    """Draws a hand in constant time, by Walker's alias method."""

    def __init__(self, weights: NDArray[np.float64]) -> None:
        self._slots = np.empty(weights.shape, np.int64)
        self._sizes = np.empty(len(weights), np.int64)
        heights, waiting = np.empty(weights.shape[1]), np.empty(weights.shape[1], np.int64)
        for player, row in enumerate(weights):
            self._sizes[player] = _fill_slots(row, row.sum(), self._slots[player], heights, waiting)

    def deal(self, deals: Deals, seed: int, max_attempts: int) -> int:
        """Fill `deals`, and return how many columns were filled before the attempts ran out."""
        return _deal(self._slots, self._sizes, deals, seed, max_attempts)


@kernel
def _fill_slots(
    weights: NDArray[np.float64],
    total: float,
    slots: NDArray[np.int64],
    heights: NDArray[np.float64],
    waiting: NDArray[np.int64],
) -> int:
    """Give each hand an equally likely slot, and top up a light hand's slot from a heavy hand.

    A slot holds the chance of its own hand, the other hand and its own hand, from the high bits down.
    """
    size = 0
    for combo in range(len(weights)):
        slots[size] = _ALWAYS << 2 * _COMBO_BITS | combo
        size += weights[combo] > 0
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
        chance_and_other = int(heights[taker] * _ALWAYS) << _COMBO_BITS | slots[giver] & _COMBO_MASK
        slots[taker] = chance_and_other << _COMBO_BITS | slots[taker] & _COMBO_MASK
        heights[giver] -= 1 - heights[taker]
        if heights[giver] < 1:
            waiting[light] = giver
            light += 1
            heavy += 1
    return size


@kernel
def _deal(
    slots: NDArray[np.int64], sizes: NDArray[np.int64], deals: Deals, seed: int, max_attempts: int
) -> int:
    state = np.uint64(seed)
    dealt = 0
    for _ in range(max_attempts):
        if dealt == deals.shape[1]:
            break
        held = collided = 0
        for player in range(len(sizes)):
            state, place, chance = roll(state, sizes[player])
            slot = slots[player, place]
            combo = slot >> _COMBO_BITS * (chance >= slot >> 2 * _COMBO_BITS) & _COMBO_MASK
            deals[player, np.uint64(dealt)] = combo
            _, bits = combo_cards(combo)
            collided |= held & bits
            held |= bits
        # The next attempt overwrites a failed one, which spares the processor a branch that it cannot predict.
        dealt += collided == 0
    return dealt
