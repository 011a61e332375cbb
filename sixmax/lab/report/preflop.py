"""The preflop charts as really played: what the bot did with each starting hand, in each spot."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sixmax_poker.cards.deck import CLASS_NAMES, COMBO_CLASS, combo_index, parse_cards
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import POSITIONS, MoveKind

_LIMPED, _RAISED, _RERAISED = "After a limp", "Facing a raise", "Facing a 3-bet or more"
_BIG_BLIND_RAISED = "BB, facing a raise"
_SPOTS = (
    *(f"{position}, first in" for position in POSITIONS),
    _LIMPED,
    _RAISED,
    _BIG_BLIND_RAISED,
    _RERAISED,
)


class Mix(NamedTuple):
    name: str
    turns: int
    raises: int
    calls: int
    """Checks included."""


class PreflopCharts:
    def __init__(self) -> None:
        self._counts: defaultdict[str, Counter[tuple[int, MoveKind]]] = defaultdict(Counter)

    def add(self, hand: FinishedHand) -> None:
        hero = next((player for player in hand.players if player.seat == hand.hero_seat), None)
        if not (hand.whole and hand.hole and hero):
            return
        cell = int(COMBO_CLASS[combo_index(*parse_cards(hand.hole))])
        before: Counter[MoveKind] = Counter()
        for move in hand.moves:
            if move.street == "preflop" and move.seat == hero.seat and not move.forced:
                self._counts[_spot(hero.position, before)][cell, move.kind] += 1
            before[move.kind] += 1

    def charts(self) -> Iterator[tuple[Mix, list[Mix]]]:
        """For each spot that came up: all its turns, and its 169 cells row by row."""
        for spot in filter(self._counts.__contains__, _SPOTS):
            counts, cells = self._counts[spot], []
            for cell, name in enumerate(CLASS_NAMES):
                raises, calls = counts[cell, "raise"], counts[cell, "call"] + counts[cell, "check"]
                cells.append(Mix(name, raises + calls + counts[cell, "fold"], raises, calls))
            yield Mix(spot, counts.total(), sum(c.raises for c in cells), sum(c.calls for c in cells)), cells


def _spot(position: str, before: Counter[MoveKind]) -> str:
    if before["raise"] > 1:
        return _RERAISED
    if before["raise"]:
        return _BIG_BLIND_RAISED if position == "BB" else _RAISED
    return _LIMPED if before["call"] else f"{position}, first in"
