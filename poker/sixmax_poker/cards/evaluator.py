"""The hand evaluator for compiled code: a few additions and three table reads.

A set of cards is the pair (key, bits) that `ranking` describes. Build a board once, then rank each
hand on it with `rank_of(join(board, combo_cards(combo)))` or `rank_with(board, first, second)`.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from sixmax_poker.cards.deck import COMBO_CARDS
from sixmax_poker.cards.ranking import (
    CARD_BITS,
    CARD_KEYS,
    FLUSH_BIAS,
    FLUSH_FLAGS,
    HIGH_MASK,
    HIGH_SHIFT,
    LANE_MASK,
    LOW_MASK,
    LOW_SHIFT,
    TABLES,
)
from sixmax_poker.compiled.jit import inline, lookup

CardSet = tuple[int, int]
NO_CARDS: CardSet = (0, 0)

low_card = lookup("low_card", COMBO_CARDS[:, 0].astype(np.uint8))
high_card = lookup("high_card", COMBO_CARDS[:, 1].astype(np.uint8))

_low_start = lookup("low_start", TABLES.low_start)
_high_offset = lookup("high_offset", TABLES.high_offset)
_plain_rank = lookup("plain_rank", TABLES.plain_rank)
_flush_rank = lookup("flush_rank", TABLES.flush_rank)
_card_key = lookup("card_key", np.array(CARD_KEYS))
_card_bit = lookup("card_bit", np.array(CARD_BITS))
_combo_key = lookup("combo_key", np.array(CARD_KEYS)[COMBO_CARDS].sum(axis=1))
_combo_bits = lookup("combo_bits", np.array(CARD_BITS)[COMBO_CARDS].sum(axis=1))


@inline
def one_card(card: int) -> CardSet:
    return _card_key(card), _card_bit(card)


@inline
def combo_cards(combo: int) -> CardSet:
    return _combo_key(combo), _combo_bits(combo)


@inline
def join(cards: CardSet, more: CardSet) -> CardSet:
    return cards[0] + more[0], cards[1] | more[1]


@inline
def overlap(cards: CardSet, others: CardSet) -> bool:
    return (cards[1] & others[1]) != 0


@inline
def add_card(cards: CardSet, card: int) -> CardSet:
    return cards[0] + _card_key(card), cards[1] | _card_bit(card)


@inline
def card_set(cards: NDArray[np.int64]) -> CardSet:
    key = bits = 0
    for card in cards:
        key += _card_key(card)
        bits |= _card_bit(card)
    return key, bits


@inline
def rank_of(cards: CardSet) -> int:
    """The rank of five to seven cards; higher is better. With a card repeated it is meaningless, but safe."""
    key, bits = cards
    flush_suit = (key + FLUSH_BIAS) & FLUSH_FLAGS
    if flush_suit:
        # Seven cards cannot hold both a flush and a full house or better.
        lane = 4 * (trailing_zeros(flush_suit) - 3)
        return _flush_rank((bits >> lane) & LANE_MASK)
    low_ranks, high_ranks = (key >> LOW_SHIFT) & LOW_MASK, (key >> HIGH_SHIFT) & HIGH_MASK
    return _plain_rank(_low_start(low_ranks) + _high_offset(high_ranks))


@inline
def rank_with(board: CardSet, first: int, second: int) -> int:
    return rank_of(add_card(add_card(board, first), second))
