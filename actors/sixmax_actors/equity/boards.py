"""The ways to finish a board, all of them or a sample, in batches so that memory stays small."""

from collections.abc import Iterable, Iterator, Sequence
from math import comb

import numpy as np
from numpy.typing import NDArray

from sixmax_actors.equity.chance import Deck, draw_card, stream_seed
from sixmax_actors.equity.evaluator import NO_CARDS, CardSet, add_card, join
from sixmax_actors.equity.jit import kernel
from sixmax_actors.equity.ranking import CARD_BITS, CARD_KEYS

Boards = NDArray[np.int64]
"""One five-card `CardSet` a row."""


def as_card_set(cards: Sequence[int]) -> CardSet:
    return sum(CARD_KEYS[card] for card in cards), sum(CARD_BITS[card] for card in cards)


def deck_without(gone: Iterable[int]) -> Deck:
    return np.frombuffer(bytearray(range(52)).translate(None, bytes(gone)), np.uint8)


def count_boards(board: Sequence[int], cards_left: int) -> int:
    return comb(cards_left, 5 - len(board))


def every_board(board: Sequence[int], deck: Deck, batch_size: int = 8192) -> Iterator[Boards]:
    places = np.arange(5 - len(board))
    for left in range(count_boards(board, len(deck)), 0, -batch_size):
        boards = np.empty((min(left, batch_size), 2), np.int64)
        _list_boards(as_card_set(board), deck, places, boards)
        yield boards


def up_to_boards(board: Sequence[int], deck: Deck, max_boards: int, seed: int) -> Iterator[Boards]:
    """Every board if there are no more than `max_boards`, and otherwise a sample of that size."""
    if count_boards(board, len(deck)) <= max_boards:
        yield from every_board(board, deck)
        return
    for left in range(max_boards, 0, -8192):
        boards = np.empty((min(left, 8192), 2), np.int64)
        _draw_boards(as_card_set(board), deck, 5 - len(board), stream_seed(seed, left), boards)
        yield boards


@kernel
def _list_boards(board: CardSet, deck: Deck, places: NDArray[np.int64], boards: Boards) -> None:
    """`places` is the next choice of cards from the deck, in rising order. It turns like an odometer."""
    for row in range(len(boards)):
        cards = board
        for place in places:
            cards = add_card(cards, deck[place])
        boards[row, 0], boards[row, 1] = cards
        for wheel in range(len(places)):
            places[wheel] += 1
            if wheel + 1 == len(places) or places[wheel] < places[wheel + 1]:
                break
            places[wheel] = wheel


@kernel
def _draw_boards(board: CardSet, deck: Deck, missing: int, seed: int, boards: Boards) -> None:
    state = np.uint64(seed)
    for row in range(len(boards)):
        cards = board
        for drawn in range(missing):
            state, card = draw_card(state, deck, len(deck) - drawn, NO_CARDS)
            cards = join(cards, card)
        boards[row, 0], boards[row, 1] = cards
