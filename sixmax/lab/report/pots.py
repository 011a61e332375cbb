"""The biggest pots, told action by action."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from sixmax_actors.storage.store_reader import StoredHand
from sixmax_poker.cards.deck import CARD_NAMES, card_index
from sixmax_poker.cards.ranking import hand_name
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import STREET_BY_BOARD_SIZE, Move, Street

POTS_SHOWN = 10


class Step(NamedTuple):
    player: HandPlayer
    move: Move
    words: str
    decision: DecisionRecord | None


class Round(NamedTuple):
    street: Street
    board: tuple[str, ...]
    pot: int | None
    """As the betting starts; None when there was none."""
    steps: list[Step]


class BigPot(NamedTuple):
    stored: StoredHand
    adjusted_chips: float | None


def rounds(hand: FinishedHand, records: Iterable[DecisionRecord]) -> Iterator[Round]:
    players = {player.seat: player for player in hand.players}
    decisions = {move_index(hand, record): record for record in records}
    for size, street in STREET_BY_BOARD_SIZE.items():
        if size > len(hand.board):
            return
        moves = {i: move for i, move in enumerate(hand.moves) if move.street == street}
        steps = [
            Step(players[move.seat], move, move_words(move), decisions.get(index))
            for index, move in moves.items()
            if move.seat in players
        ]
        yield Round(street, hand.board[:size], moves[min(moves)].pot_before if moves else None, steps)


class BiggestPots:
    def __init__(self) -> None:
        self._heap: list[tuple[int, int, BigPot]] = []
        self._arrivals = count()

    def add(self, stored: StoredHand, adjusted_chips: float | None) -> None:
        hand = stored.hand
        if len(self._heap) == POTS_SHOWN and hand.pot <= self._heap[0][0]:
            return
        # A pot that others built after the bot had left is not one of its own.
        paid = sum(move.added for move in hand.moves if move.seat == hand.hero_seat)
        if 10 * max(paid, abs(hand.profit or 0)) >= hand.pot:
            heapq.heappush(self._heap, (hand.pot, -next(self._arrivals), BigPot(stored, adjusted_chips)))
            if len(self._heap) > POTS_SHOWN:
                heapq.heappop(self._heap)

    def biggest_first(self) -> list[BigPot]:
        return [pot for _, _, pot in sorted(self._heap, reverse=True)]


def move_index(hand: FinishedHand, record: DecisionRecord) -> int | None:
    """Which of the hand's moves the decision became, if it became one."""
    index = len(record.snapshot.moves)
    if not (hand.whole and record.snapshot.whole and index < len(hand.moves)):
        return None
    move = hand.moves[index]
    return index if move.seat == hand.hero_seat and not move.forced else None


def move_words(move: Move) -> str:
    opens = move.street != "preflop" and not move.to_call
    words = {
        "fold": "folds",
        "check": "checks",
        "call": f"calls {move.added:,}",
        "raise": f"bets {move.total:,}" if opens else f"raises to {move.total:,}",
    }[move.kind]
    return words + ", all in" * move.all_in + " (timed out or away)" * move.forced


def shown_hand(player: HandPlayer, board: tuple[str, ...]) -> str:
    """Such as "Two Pair". Empty without shown cards or a flop."""
    cards = {*(player.shown or ()), *board}
    named = player.shown and 5 <= len(cards) <= 7 and cards <= set(CARD_NAMES)
    return hand_name(map(card_index, cards)) if named else ""
