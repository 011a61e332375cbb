"""A sound player who learns each opponent's moves and sizes, and answers them by local best response.

It sees an opponent's cards once a hand is over, as a patient rival in effect would, and counts

    P(move | what was faced, class of hand) = (count + k * prior) / (all counts + k)

In a hand, Bayes' rule turns the opponent's moves into a range. Heads-up on the turn and river it then prices
each action against that range and those probabilities, looking to the end of this street and checking down
from there (Lisy and Bowling 2017). It leaves its blueprint when another action is worth clearly more.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax.simulator.fields.blueprint.buckets import BUCKETS, COMBOS, KINDS, STRONG_DRAW, read_board
from sixmax.simulator.fields.blueprint.sound import Sound
from sixmax.simulator.fields.bot import CALL, FOLD, Turn
from sixmax.simulator.fields.strength import PLACE
from sixmax.simulator.rules import BOARD_SIZES, RIVER, Hand
from sixmax_poker.cards.deck import COMBO_CARDS, combo_index
from sixmax_poker.cards.evaluator import add_card, card_set, combo_cards, join, one_card, overlap, rank_of
from sixmax_poker.compiled.jit import jit
from sixmax_schemas.poker import STREETS, Move

Floats = NDArray[np.float64]


class Settings(NamedTuple):
    size_cuts: tuple[float, ...]
    """In pots, between the five sizes of raise that it tells apart."""
    sizes: tuple[float, ...]
    """What it takes each of those to be. They are also the sizes that it tries."""
    pseudo_counts: float
    margins: tuple[float, float]
    """The gain in pots for which it leaves its blueprint, on the turn and the river."""


VARIANTS = (
    Settings((0.45, 0.85, 1.35, 2.6), (0.33, 0.66, 1.0, 1.8, 3.5), 4.0, (0.12, 0.04)),
    Settings((0.40, 0.75, 1.20, 2.2), (0.30, 0.55, 0.9, 1.6, 3.0), 6.0, (0.15, 0.05)),
)
LEAST_HANDS = 100

# A move is a fold, a check or call, or a raise of one of the sizes.
_FOLDS, _CALLS, _RAISES, _MOVES = 0, 1, 2, 7
# What a player faces: no bet, a bet of one of four prices, or a raise of one of two.
_UNOPENED, _BET, _RAISE, _FACINGS = 0, 1, 5, 7
_BET_CUTS, _RAISE_CUT = (0.5, 1.1, 2.4), 0.6
_PRICES = np.array([0, 0.33, 0.75, 1.6, 3.5, 0.45, 1.0])
# Seven classes of hand, weakest first, then strong draws.
_CLASSES, _DRAWS = 8, 7
_CLASS_OF_BAND = (0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 6)
_CLASS_OF_BUCKET = np.repeat(_CLASS_OF_BAND, KINDS)
_CLASS_BEFORE_RIVER = np.where(
    (np.arange(BUCKETS) % KINDS == STRONG_DRAW) & (_CLASS_OF_BUCKET < 3), _DRAWS, _CLASS_OF_BUCKET
)
_STARTING_CLASS = 6 - np.digitize([PLACE[a][b] for a, b in COMBO_CARDS], (0.035, 0.09, 0.18, 0.3, 0.48, 0.72))


def _prior() -> Floats:
    """A plain player: by what is faced, class and move."""
    strength = np.array([0.15, 0.43, 0.62, 0.78, 0.89, 0.95, 0.99, 0.75])
    needed = np.where(np.arange(_FACINGS) < _RAISE, 1 - 0.75 / (1 + _PRICES), 1 - 0.45 / (1 + _PRICES))
    folds = 0.9 / (1 + np.exp(12 * (strength - needed[:, None])))
    folds[:, 6] = folds[_UNOPENED] = 0
    raises = np.tile([0.1, 0.05, 0.05, 0.06, 0.12, 0.3, 0.6, 0.15], (_FACINGS, 1))
    raises[_UNOPENED] = [0.25, 0.2, 0.2, 0.35, 0.5, 0.65, 0.7, 0.45]
    raised = ((1 - folds) * raises)[..., None] * [0.3, 0.35, 0.2, 0.1, 0.05]
    return np.dstack((folds, (1 - folds) * (1 - raises), raised))


_PRIOR = _prior()


class Notes:
    """What one opponent has done."""

    def __init__(self, settings: Settings) -> None:
        self.hands = 0
        self.counts = np.zeros((len(STREETS), _FACINGS, _CLASSES, _MOVES))
        self._weight = settings.pseudo_counts

    def probabilities(self, street: int, facing: int) -> Floats:
        """By class and move. After the flop, the other two streets' counts shape the prior."""
        counts, prior = self.counts[street, facing], _PRIOR[facing]
        if street:
            prior = self._shrunk(self.counts[1:, facing].sum(axis=0) - counts, prior)
        return self._shrunk(counts, prior)

    def _shrunk(self, counts: Floats, prior: Floats) -> Floats:
        shrunk: Floats = (counts + self._weight * prior) / (counts.sum(axis=1, keepdims=True) + self._weight)
        return shrunk


class Reader(Sound):
    def __init__(self, name: str, stack: int, kind: str, variant: int = 0) -> None:
        super().__init__(name, stack, kind, variant)
        self.settings = VARIANTS[variant]
        self.notes: dict[str, Notes] = {}

    def observe(self, hand: Hand, names: Sequence[str]) -> None:
        others = [name for name in names if name and name != self.name]
        self.notes = {name: self.notes.get(name) or Notes(self.settings) for name in others}
        for notes in self.notes.values():
            notes.hands += 1
        for seat, street, facing, move in self._classified(hand.moves):
            if names[seat] != self.name:
                held = self._classes(hand.board, street)[combo_index(*hand.deal.holes[seat])]
                self.notes[names[seat]].counts[street, facing, held, move] += 1

    def after_flop(self, turn: Turn) -> int:
        planned = super().after_flop(turn)
        if turn.street < RIVER - 1 or turn.opponents > 1:
            return planned
        [rival] = [seat for seat in turn.live_seats if seat != turn.seat]
        notes = self.notes.get(turn.names[rival])
        if notes is None or notes.hands < LEAST_HANDS:
            return planned
        values = self._values(turn, rival, notes, planned)
        best = max(values, key=values.__getitem__)
        margin = self.settings.margins[turn.street == RIVER] * (turn.pot + turn.to_call)
        return best if values[best] > values[planned] + margin else planned

    def _values(self, turn: Turn, rival: int, notes: Notes, planned: int) -> dict[int, float]:
        """Each answer's expected chips from here on."""
        shares = _showdown_shares(np.array(turn.hole), np.array(turn.board))
        weights = (shares >= 0).astype(float)
        for seat, street, facing, move in self._classified(turn.moves):
            if seat == rival:
                # The floor keeps a move that was never seen from ruling every hand out.
                weights *= (notes.probabilities(street, facing)[:, move] + 1e-3)[
                    self._classes(turn.board, street)
                ]
        classes = self._classes(turn.board, turn.street)
        held = np.bincount(classes, weights, _CLASSES) / weights.sum()
        won = np.bincount(classes, weights * shares, _CLASSES) / weights.sum()
        behind = turn.effective_stack - turn.put_in - turn.to_call
        called = turn.to_call + turn.to_call / turn.price + turn.to_call if turn.to_call else turn.pot

        def after(raised_by: int, facing: int) -> float:
            """The value once the rival has answered a check or a raise."""
            moves = notes.probabilities(turn.street, facing)
            reach, wins = (held @ moves).tolist(), (won @ moves).tolist()
            pot, value = called + 2 * raised_by, -float(turn.to_call + raised_by)
            value += reach[_FOLDS] * (called + raised_by) + wins[_CALLS] * pot
            for move, size in enumerate(self.settings.sizes, _RAISES):
                more = min(size * pot, behind - raised_by)
                value += max(0.0, wins[move] * (pot + 2 * more) - reach[move] * more)
            return float(value)

        if turn.to_call or turn.live_seats[-1] == turn.seat:
            values = {CALL: float(won.sum()) * called - turn.to_call}
        else:
            values = {CALL: after(0, _UNOPENED)}
        values[FOLD] = 0.0 if turn.to_call else values[CALL]
        for total in {planned, *map(turn.raise_by, self.settings.sizes)} - {FOLD, CALL}:
            raised_by = min(max(total, turn.min_raise_to) - turn.current_bet, behind)
            raises = turn.can_raise and raised_by > 0
            values[total] = (
                after(raised_by, _facing(turn.raises + 1, raised_by / called)) if raises else values[CALL]
            )
        return values

    def _classes(self, board: tuple[int, ...], street: int) -> NDArray[np.int64]:
        """By combo."""
        if not street:
            return _STARTING_CLASS
        buckets = read_board(board[: BOARD_SIZES[street]], self.variant)[1]
        return (_CLASS_OF_BUCKET if street == RIVER else _CLASS_BEFORE_RIVER).take(buckets)

    def _classified(self, moves: Sequence[Move]) -> Iterator[tuple[int, int, int, int]]:
        """Each move's seat, street, what it faced and what it was."""
        raises, street = 0, "preflop"
        for move in moves:
            if move.street != street:
                raises, street = 0, move.street
            if street == "preflop":
                # The blinds count as a small bet, and any open as a larger one.
                facing = min(raises + 1, _BET + 1) * (move.to_call > 0) if raises < 2 else _RAISE
            else:
                facing = _facing(raises, move.to_call / (move.pot_before - move.to_call))
            made = _FOLDS if move.kind == "fold" else _CALLS
            if move.kind == "raise":
                pots = (move.added - move.to_call) / (move.pot_before + move.to_call)
                made = _RAISES + bisect(self.settings.size_cuts, pots)
                raises += 1
            yield move.seat, STREETS.index(street), facing, made


def _facing(raises: int, price: float) -> int:
    if raises < 2:
        return _BET + bisect(_BET_CUTS, price) if raises else _UNOPENED
    return _RAISE + (price > _RAISE_CUT)


@jit
def _showdown_shares(hole: NDArray[np.int64], board: NDArray[np.int64]) -> Floats:
    """The hole's share of the pot against each combo, over every river; -1 for one that cannot be held."""
    own, shown = card_set(hole), card_set(board)
    gone = join(own, shown)
    points, met = np.zeros(COMBOS), np.zeros(COMBOS)
    for river in range(52 if len(board) < 5 else 1):
        full = shown
        if len(board) < 5:
            if overlap(gone, one_card(river)):
                continue
            full = add_card(shown, river)
        taken = join(own, full)
        rank = rank_of(taken)
        for combo in range(COMBOS):
            if not overlap(taken, combo_cards(combo)):
                other = rank_of(join(full, combo_cards(combo)))
                points[combo] += (rank > other) + (rank >= other)
                met[combo] += 2
    for combo in range(COMBOS):
        points[combo] = points[combo] / met[combo] if met[combo] else -1
    return points
