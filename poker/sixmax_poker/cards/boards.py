"""The ways to finish a board, all of them or a sample, in batches so that memory stays small."""

from collections.abc import Iterable, Iterator, Sequence
from math import comb

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.evaluator import CardSet, add_card
from sixmax_poker.cards.ranking import CARD_BITS, CARD_KEYS
from sixmax_poker.compiled.jit import kernel
from sixmax_poker.compiled.rng import Cards, draw_rest, stream_seed

Boards = NDArray[np.int64]
"""One five-card `CardSet` a row."""
Deck = NDArray[np.uint8]

_BATCH_SIZE = 8192


def as_card_set(cards: Sequence[int]) -> CardSet:
    return sum(CARD_KEYS[card] for card in cards), sum(CARD_BITS[card] for card in cards)


def deck_without(gone: Iterable[int]) -> Deck:
    return np.frombuffer(bytearray(range(52)).translate(None, bytes(gone)), np.uint8)


def count_boards(board: Sequence[int], cards_out: int) -> int:
    return comb(52 - len(board) - cards_out, 5 - len(board))


def every_board(board: Sequence[int], out: Sequence[int], batch_size: int = _BATCH_SIZE) -> Iterator[Boards]:
    """`out` holds the other cards that cannot come."""
    deck, places = deck_without((*board, *out)), np.arange(5 - len(board))
    for left in range(count_boards(board, len(out)), 0, -batch_size):
        boards = np.empty((min(left, batch_size), 2), np.int64)
        _list_boards(as_card_set(board), deck, places, boards)
        yield boards


def up_to_boards(board: Sequence[int], out: Sequence[int], max_boards: int, seed: int) -> Iterator[Boards]:
    """Every board if there are no more than `max_boards`, and otherwise a sample of that size."""
    if count_boards(board, len(out)) <= max_boards:
        yield from every_board(board, out)
        return
    given = np.array([*out, *board], np.uint8)
    for left in range(max_boards, 0, -_BATCH_SIZE):
        cards = np.empty((len(out) + 5, min(left, _BATCH_SIZE)), np.uint8)
        cards[: len(given)] = given[:, None]
        draw_rest(cards, len(given), stream_seed(seed, left))
        boards = np.empty((cards.shape[1], 2), np.int64)
        gather_boards(as_card_set(board), cards[len(given) :], boards)
        yield boards


@kernel
def gather_boards(board: CardSet, drawn: Cards, boards: Boards) -> None:
    for trial in range(len(boards)):
        cards = board
        # A loop of fixed length is unrolled.
        for row in range(5):
            if row < len(drawn):
                cards = add_card(cards, drawn[row, trial])
        boards[trial, 0], boards[trial, 1] = cards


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
