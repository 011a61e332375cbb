"""Deals ranges that fight over a few cards, where drawing until nothing collides would take too long.

For each subset of the contested cards, a table holds the total weight of the ways to deal the remaining
players without that subset and with no contested card twice. Weighting each draw by the table deals
the contested cards exactly. A collision on any other card is redrawn in full, as `dealing` does.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.deck import COMBO_CARDS
from sixmax_poker.cards.evaluator import high_card, low_card
from sixmax_poker.compiled.jit import kernel
from sixmax_poker.compiled.rng import Cards, next_word
from sixmax_poker.equity.dealing import Dealer

MAX_CONTESTED_CARDS = 16
_CARDS_PER_ROUND = 4
_TEST_DEALS = 32
_ATTEMPTS_PER_DEAL = 50
_LAST_RESORT_ATTEMPTS_PER_DEAL = 2000


class ContestedDealer:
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
        return _deal(self._combos, self._weights, self._needs, self._ways, hands, seed, max_attempts, True)

    def most_wanted(self, limit: int) -> list[int]:
        """The cards on which hands still collide, the most often first."""
        hands = np.empty((2 * len(self._combos), 256), np.uint8)
        _deal(self._combos, self._weights, self._needs, self._ways, hands, 0, hands.shape[1], False)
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
def _deal(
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
