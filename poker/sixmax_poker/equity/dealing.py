"""Deals each player a hand from their range, by rejection sampling.

    P(deal) is proportional to the product of the hands' weights, and zero if a card appears twice

All the hands are drawn again if two collide. Redrawing only one would favour those dealt first.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.deck import COMBO_CARDS
from sixmax_poker.cards.evaluator import high_card, low_card
from sixmax_poker.compiled.jit import jit, kernel
from sixmax_poker.compiled.rng import BITS_RANGE, Cards, RandomBits, draw_bits, next_word, roll

MAX_CONTESTED_CARDS = 16
_CARDS_PER_ROUND = 4
_TEST_DEALS = 32
_ATTEMPTS_PER_DEAL = 50
_LAST_RESORT_ATTEMPTS_PER_DEAL = 2000

# A slot packs, from the low bits up: its own hand, another hand, and the probability of its own.
# A hand is its two cards, a byte each.
_HAND_BITS = 16
_HAND_MASK = (1 << _HAND_BITS) - 1
_THRESHOLD_SHIFT = 2 * _HAND_BITS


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
        slots[size] = (high_card(combo) << 8 | low_card(combo)) * (1 << _HAND_BITS | 1)
        heights[size] = weights[combo]
        size += weights[combo] > 0
        total += weights[combo]
    # Light slots stack up from the start of `waiting`, and heavy ones down from its end.
    light, heavy = 0, size
    for slot in range(size):
        heights[slot] *= size / total
        waiting[light] = waiting[heavy - 1] = slot
        light += heights[slot] < 1
        heavy -= heights[slot] >= 1
    while light > 0 and heavy < size:
        light -= 1
        taker, giver = waiting[light], waiting[heavy]
        own, other = slots[taker] & _HAND_MASK, slots[giver] & _HAND_MASK
        slots[taker] = int(heights[taker] * BITS_RANGE) << _THRESHOLD_SHIFT | other << _HAND_BITS | own
        heights[giver] -= 1 - heights[taker]
        if heights[giver] < 1:
            waiting[light] = giver
            light += 1
            heavy += 1
    return size


@jit
def _deal(slots: NDArray[np.int64], sizes: NDArray[np.int64], hands: Cards, seed: int, attempts: int) -> int:
    """Each round draws into the columns that are still empty, and keeps the good deals."""
    state = np.uint64(seed)
    collided, holes = np.empty(hands.shape[1], np.uint8), np.empty(hands.shape[1], np.uint32)
    dealt = 0
    while attempts > 0 and dealt < hands.shape[1]:
        tried = min(attempts, hands.shape[1] - dealt)
        for player in range(len(sizes)):
            state, bits = draw_bits(state, tried)
            lows, highs = hands[2 * player, dealt : dealt + tried], hands[2 * player + 1, dealt:]
            _draw_hands(slots[player, : sizes[player]], bits, lows, highs)
        attempts -= tried
        dealt += _keep_good(hands[: 2 * len(sizes)], dealt, collided[:tried], holes)
    return dealt


@kernel
def _draw_hands(
    slots: NDArray[np.int64], bits: RandomBits, lows: NDArray[np.uint8], highs: NDArray[np.uint8]
) -> None:
    for trial in range(len(lows)):
        place, rest = roll(bits[trial], len(slots))
        slot = slots[np.uint64(place)]
        # A shift, because a branch here could not be predicted.
        hand = slot >> _HAND_BITS * (rest >= np.uint32(slot >> _THRESHOLD_SHIFT))
        lows[trial], highs[trial] = hand, hand >> 8


@kernel
def _keep_good(hands: Cards, start: int, collided: NDArray[np.uint8], holes: NDArray[np.uint32]) -> int:
    """From `start` on, replace each column that repeats a card with the last. Returns how many are left."""
    if len(hands) == 2:
        return len(collided)
    for trial in range(len(collided)):
        collided[trial] = 0
    for second in range(2, len(hands)):
        for first in range(second & ~1):
            above, below = hands[first, start:], hands[second, start:]
            for trial in range(len(collided)):
                collided[trial] |= above[trial] == below[trial]
    count = 0
    for trial in range(len(collided)):
        holes[np.uint64(count)] = trial
        count += collided[trial]
    # The last hole is filled first, so that the last column is never a bad one that is still to come.
    for row in range(len(hands)):
        cards = hands[row, start:]
        for done in range(1, count + 1):
            cards[holes[np.uint64(count - done)]] = cards[np.uint64(len(collided) - done)]
    return len(collided) - count


class ContestedDealer:
    """For ranges that fight over a few cards, where nearly every draw would be rejected.

    For each subset of the contested cards, a table holds the total weight of the ways to deal the remaining
    players without it. Weighting each draw by the table deals those cards exactly, with no rejection.
    """

    def __init__(self, weights: NDArray[np.float64], contested: list[int]) -> None:
        # Heavy hands go first, so that a draw seldom has far to look.
        self._combos = np.argsort(-weights, axis=1, kind="stable")
        self._weights = np.take_along_axis(weights / weights.sum(axis=1, keepdims=True), self._combos, axis=1)
        flags = np.zeros(52, np.int64)
        flags[contested] = 1 << np.arange(len(contested))
        self._needs = flags[COMBO_CARDS].sum(axis=1)[self._combos]

        subsets = np.arange(1 << len(contested))
        self._ways = np.zeros((len(weights) + 1, len(subsets)))
        self._ways[-1] = 1
        for player in reversed(range(len(weights))):
            weight_by_need = np.bincount(self._needs[player], self._weights[player])
            for need in np.flatnonzero(weight_by_need):
                free = subsets[subsets & need == 0]
                self._ways[player, free] += weight_by_need[need] * self._ways[player + 1, free | need]

    @property
    def possible(self) -> bool:
        return bool(self._ways[0, 0] > 0)

    def deal(self, hands: Cards, seed: int, max_attempts: int) -> int:
        return _deal_contested(
            self._combos, self._weights, self._needs, self._ways, hands, seed, max_attempts, True
        )

    def most_wanted(self, limit: int) -> list[int]:
        """The cards on which hands still collide, the most often first."""
        hands = np.empty((2 * len(self._combos), 256), np.uint8)
        _deal_contested(self._combos, self._weights, self._needs, self._ways, hands, 0, hands.shape[1], False)
        hands.sort(axis=0)
        collisions = Counter(hands[1:][hands[1:] == hands[:-1]].tolist())
        return [card for card, _ in collisions.most_common(limit)]


def choose_dealer(weights: NDArray[np.float64]) -> Dealer | ContestedDealer | None:
    """The simplest dealer that is quick for these ranges, or None if no deal can be found."""
    plain = Dealer(weights)
    if len(weights) < 2 or _succeeds(plain, len(weights), _ATTEMPTS_PER_DEAL):
        return plain
    contested: list[int] = []
    dealer = ContestedDealer(weights, contested)
    while wanted := dealer.most_wanted(min(_CARDS_PER_ROUND, MAX_CONTESTED_CARDS - len(contested))):
        contested += wanted
        dealer = ContestedDealer(weights, contested)
        if not dealer.possible:
            return None
        if _succeeds(dealer, len(weights), attempts_per_deal=2):
            return dealer
    return dealer if _succeeds(dealer, len(weights), _LAST_RESORT_ATTEMPTS_PER_DEAL) else None


def _succeeds(dealer: Dealer | ContestedDealer, players: int, attempts_per_deal: int) -> bool:
    hands = np.empty((2 * players, _TEST_DEALS), np.uint8)
    return dealer.deal(hands, 0, _TEST_DEALS * attempts_per_deal) == _TEST_DEALS


@kernel
def _deal_contested(
    combos: NDArray[np.int64],
    weights: NDArray[np.float64],
    needs: NDArray[np.int64],
    ways: NDArray[np.float64],
    hands: Cards,
    seed: int,
    attempts: int,
    redraw_collisions: bool,
) -> int:
    state = np.uint64(seed)
    dealt = 0
    while attempts > 0 and dealt < hands.shape[1]:
        taken = held = collided = 0
        for player in range(len(combos)):
            state, word = next_word(state)
            left = ways[player, taken] * (word / 2.0**64)
            chosen = 0
            for place in range(combos.shape[1]):
                need = needs[player, place]
                weight = 0.0 if need & taken else weights[player, place] * ways[player + 1, taken | need]
                if weight > 0:
                    chosen = place
                    left -= weight
                    if left < 0:
                        break
            taken |= needs[player, chosen]
            low, high = low_card(combos[player, chosen]), high_card(combos[player, chosen])
            hands[2 * player, dealt], hands[2 * player + 1, dealt] = low, high
            mask = 1 << low | 1 << high
            collided |= held & mask
            held |= mask
        dealt += collided == 0 or not redraw_collisions
        attempts -= 1
    return dealt
