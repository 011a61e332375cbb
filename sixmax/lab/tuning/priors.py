"""Solves each style's habits so that the action model gives that style's frequencies."""

import random

import numpy as np

from sixmax.lab.tuning.styles import FREQUENCIES, SHARES, SIZES, SLOPES, STYLES, Frequency
from sixmax_poker.cards.buckets import BUCKETS, buckets_by_street
from sixmax_poker.cards.deck import live_combos
from sixmax_poker.model.action_model import Answers, Floats, fill_chances
from sixmax_poker.model.history import History
from sixmax_poker.model.narrowing import narrow
from sixmax_poker.model.opponent_model import questions
from sixmax_poker.model.terms import HABITS, TERM_INDEX, TERMS, Term
from sixmax_poker.model.tuned import Style
from sixmax_poker.rules import compiled as betting
from sixmax_schemas.poker import POSITIONS_BY_TABLE_SIZE

_BOARDS = 60
_BLINDS = {"SB": 1, "BB": 2}


class Spot:
    """The last time that a line asks a question in which one term has a say, over a sample of boards."""

    def __init__(self, line: str, term: Term) -> None:
        self._answers = answers = _answers_of(line)
        self._question = int(term.question)
        has_say = answers.cues[:, term.cue] * answers.cues[:, term.second_cue] != 0
        self._row = int(np.flatnonzero(has_say & (answers.question == self._question))[-1])
        self.cues: Floats = self._answers.cues[self._row]

    def shares(self, habits: Floats) -> Floats:
        """The range that a player with these habits brings here, by bucket."""
        deals = random.Random(0)
        boards = [tuple(deals.sample(range(52), 5)) for _ in range(_BOARDS)]
        player = self._answers.player[self._row]
        narrowed = [
            narrow(self._answers, player, habits, buckets_by_street(board), live_combos(board).astype("f4"))
            for board in boards
        ]
        mean: Floats = np.mean([shares[self._row] for shares, _ in narrowed], axis=0)
        return mean

    def frequency(self, habits: Floats, shares: Floats | None = None) -> float:
        chances = np.empty(BUCKETS, np.float32)
        fill_chances(self._question, habits, self.cues, chances)
        return float((chances * (self.shares(habits) if shares is None else shares)).sum())


def spots_of(frequency: Frequency) -> list[Spot]:
    return [Spot(line, TERMS[TERM_INDEX[frequency.term]]) for line in frequency.lines]


def solve_styles() -> dict[str, Style]:
    styles = {}
    for index, name in enumerate(STYLES):
        habits = np.zeros(HABITS, np.float32)
        for term, slopes in SLOPES.items():
            habits[TERM_INDEX[term]] = slopes[index]
        # In order, since each frequency shapes the range that reaches the later ones.
        for frequency in FREQUENCIES:
            _solve(habits, frequency, frequency.by_style[index])
        opens, reraises, bets, raises = (sizes[index] for sizes in SIZES)
        rounded = {term.name: round(float(habit), 2) for term, habit in zip(TERMS, habits, strict=True)}
        styles[name] = Style(SHARES[index], (opens, reraises, bets, raises), rounded)
    return styles


def _solve(habits: Floats, frequency: Frequency, target: float) -> None:
    spots = [(spot, spot.shares(habits)) for spot in spots_of(frequency)]
    term, low, high = TERM_INDEX[frequency.term], -15.0, 15.0
    while high - low > 0.002:
        habits[term] = middle = (low + high) / 2
        too_often = np.mean([spot.frequency(habits, shares) for spot, shares in spots]) > target
        low, high = (low, middle) if too_often else (middle, high)


def _answers_of(line: str) -> Answers:
    players = [(position, 200, _BLINDS.get(position, 0)) for position in POSITIONS_BY_TABLE_SIZE[6]]
    table = betting.opening(players, big_blind=2)[0]
    moves = []
    for word in line.split():
        if betting.next_actor(table) == betting.NOBODY:
            betting.next_street(table)
        player = betting.next_actor(table)
        kind = int({"f": betting.Kind.FOLD, "c": betting.Kind.CALL}.get(word, betting.Kind.RAISE))
        total = betting.raise_total(table, player, float(word)) if kind == betting.Kind.RAISE else 0.0
        moves.append((player, table["street"], kind, total, 0))
        betting.play(table, player, kind, total)
    return questions(History(betting.opening(players, big_blind=2), np.array(moves, np.float64)))[0]
