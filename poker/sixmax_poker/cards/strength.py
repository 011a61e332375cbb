"""Immediate hand strength and one-card positive potential, on a board of three to five cards.

    strength(h)  = (hands beaten + hands tied / 2) / hands that share no card with h or the board
    potential(h) = mean over next cards of max(strength after the card - strength now, 0)

The arrays are cached by board and read-only. A combo that holds a board card has 0.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.boards import Deck, as_card_set, deck_without
from sixmax_poker.cards.deck import COMBO_CARDS
from sixmax_poker.cards.evaluator import NO_CARDS, CardSet, add_card
from sixmax_poker.cards.showdown import add_showdowns, sort_hands
from sixmax_poker.compiled.jit import jit

_COMBOS = len(COMBO_CARDS)
_CACHED_BOARDS = 256


@lru_cache(maxsize=_CACHED_BOARDS)
def hand_strength(board: tuple[int, ...]) -> NDArray[np.float32]:
    """The share of an opponent's possible hands that each hand beats now, with ties at half."""
    strength = _strength(as_card_set(board))
    strength.flags.writeable = False
    return strength


@lru_cache(maxsize=_CACHED_BOARDS)
def draw_potential(board: tuple[int, ...]) -> NDArray[np.float32]:
    """The strength that the next card adds on average, where a card that takes some away counts as none."""
    potential = np.zeros(_COMBOS, np.float32)
    if len(board) < 5:
        _add_gains(as_card_set(board), deck_without(board), potential)
        potential /= 50 - len(board)
    potential.flags.writeable = False
    return potential


@jit
def _strength(board: CardSet) -> NDArray[np.float32]:
    order = np.empty((2, _COMBOS), np.int32)
    weights, won, met = np.empty(_COMBOS), np.zeros(_COMBOS), np.zeros(_COMBOS)
    weights.fill(1.0)
    add_showdowns(order[0, : sort_hands(board, NO_CARDS, order)], weights, won, met)
    strength = np.empty(_COMBOS, np.float32)
    for combo in range(_COMBOS):
        strength[combo] = won[combo] / max(met[combo], 1.0)
    return strength


@jit
def _add_gains(board: CardSet, deck: Deck, gains: NDArray[np.float32]) -> None:
    now = _strength(board)
    for card in deck:
        after = _strength(add_card(board, card))
        for combo in range(_COMBOS):
            gains[combo] += max(after[combo] - now[combo], 0.0)
