"""The boards that a spot can reach, with equivalent suits merged, and each player's hands in order on them.

A relabelling of the suits is a *symmetry* of a board if it leaves the ranges, the first cards and each card
since as they are. Of the next cards that symmetries turn into each other, one is walked and counts for all.
"""

from collections.abc import Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.boards import as_card_set
from sixmax_poker.cards.deck import COMBO_CARDS, COMBO_INDEX
from sixmax_poker.cards.evaluator import NO_CARDS, high_card, low_card
from sixmax_poker.cards.showdown import COMBO_BITS, COMBO_MASK, sort_hands
from sixmax_poker.compiled.jit import kernel
from sixmax_poker.solver.kernels import HAND

Cards = tuple[int, ...]
Suits = tuple[int, ...]
"""What each suit becomes."""
Symmetries = tuple[Suits, ...]

SAME_SUITS: Symmetries = ((0, 1, 2, 3),)


class Board(NamedTuple):
    cards: Cards
    symmetries: Symmetries
    following: range = range(0)
    """Its boards on the next street."""
    probabilities: NDArray[np.float32] = np.empty(0, np.float32)
    """Of each of those or an equivalent one, given two hands that miss it."""


def relabel(cards: Cards, suits: Suits) -> Cards:
    return tuple(card - card % 4 + suits[card % 4] for card in cards)


@cache
def relabel_combos(suits: Suits) -> NDArray[np.int16]:
    cards = np.array(relabel(tuple(range(52)), suits))[COMBO_CARDS]
    combos: NDArray[np.int16] = COMBO_INDEX[cards[:, 0], cards[:, 1]]
    return combos


@cache
def equivalent_combos(symmetries: Symmetries) -> NDArray[np.int16]:
    """A column for each combo: what the symmetries make of it, sorted, so that equivalents match."""
    return np.sort([relabel_combos(suits) for suits in symmetries], axis=0)


def find_symmetries(cards: Cards, weights: NDArray[np.float64]) -> Symmetries:
    return tuple(
        suits
        for suits in permutations(range(4))
        if set(relabel(cards, suits)) == set(cards) and (weights[:, relabel_combos(suits)] == weights).all()
    )


def deal(cards: Cards, symmetries: Symmetries) -> list[list[Board]]:
    """The boards of each street from this one on."""
    streets = [[Board(cards, symmetries)]]
    for size in range(len(cards), 5):
        boards: list[Board] = []
        for place, board in enumerate(streets[-1]):
            probabilities = []
            for suit in range(4):
                alike = {suits[suit] for suits in board.symmetries}
                kept = tuple(suits for suits in board.symmetries if suits[suit] == suit)
                for card in range(suit, 52, 4):
                    if suit == min(alike) and card not in board.cards:
                        boards.append(Board((*board.cards, card), kept))
                        probabilities.append(len(alike) / (52 - size - 4))
            following = range(len(boards) - len(probabilities), len(boards))
            streets[-1][place] = Board(
                board.cards, board.symmetries, following, np.array(probabilities, np.float32)
            )
        streets.append(boards)
    return streets


def order_hands(
    boards: Sequence[Board], places: NDArray[np.int64], missing: int
) -> tuple[NDArray[np.void], NDArray[np.uint16]]:
    """`Side.hands` and `Side.ties` for both players. `places` numbers their combos, or says `missing`."""
    hands = np.empty((2, len(boards), missing), HAND)
    ties = np.empty((2, len(boards), 2 * missing + 1), np.uint16)
    order = np.empty((2, len(COMBO_CARDS)), np.int32)
    for index, board in enumerate(boards):
        valued_as = equivalent_combos(board.symmetries)[0]
        count = sort_hands(as_card_set(board.cards), NO_CARDS, order)
        _fill_board(order[0, :count], valued_as, places, index, hands, ties)
    return hands, ties


@kernel
def _fill_board(
    order: NDArray[np.int32],
    valued_as: NDArray[np.int16],
    places: NDArray[np.int64],
    board: int,
    hands: NDArray[np.void],
    ties: NDArray[np.uint16],
) -> None:
    missing = hands.shape[2]
    for player in range(2):
        mine, ends = hands[player, board], ties[player, board]
        count = strengths = 0
        rank = -1
        for ranked in order:
            combo = ranked & COMBO_MASK
            if places[0, combo] == places[1, combo] == missing:
                continue
            strengths += ranked >> COMBO_BITS != rank
            rank = ranked >> COMBO_BITS
            if places[player, combo] != missing:
                hand, like = mine[count], valued_as[combo]
                hand.place, hand.twin = places[player, combo], places[1 - player, like]
                hand.low, hand.high = low_card(combo), high_card(combo)
                hand.as_low, hand.as_high = low_card(like), high_card(like)
                count += 1
            ends[strengths] = count
        ends[0] = strengths
