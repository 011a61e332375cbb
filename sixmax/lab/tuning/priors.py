"""Solves each style's intercepts by bisection, so that the action model gives that style's frequencies.

frequency = sum over buckets of P(bucket | the line so far) * P(yes | bucket), which rises with the intercept
"""

import random
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from sixmax.lab.tuning import sound_style
from sixmax.lab.tuning.styles import (
    BALANCED_SHARE,
    FREQUENCIES,
    OPTIMISM,
    SHARES,
    SIZES,
    SLOPES,
    STYLES,
    TERMS,
    Frequency,
)
from sixmax_poker.cards.buckets import BUCKETS, buckets_by_street
from sixmax_poker.cards.deck import live_combos
from sixmax_poker.model.action_model import Floats, Observations, after_flop, fill_probabilities, observe
from sixmax_poker.model.hand_features import fill_range_ranks
from sixmax_poker.model.likelihood import narrow
from sixmax_poker.model.terms import arrange, parse_term
from sixmax_poker.rules import compiled as betting
from sixmax_schemas.model import BetSizes, Style
from sixmax_schemas.poker import POSITIONS_BY_TABLE_SIZE

_BOARDS = 60
_BLINDS = {"SB": 1, "BB": 2}
_NAMES, _TERMS = arrange(tuple(TERMS))


class ChoiceInLine:
    """The last choice in a line on which one term bears, over a sample of boards."""

    def __init__(self, line: str, term: str) -> None:
        self._seen = seen = _observe_line(line)
        choice, first, second, _ = parse_term(term)
        bears = (seen.choice == choice) & (seen.situation[:, first] * seen.situation[:, second] != 0)
        self._row = int(np.flatnonzero(bears)[-1])

    @staticmethod
    def vector(coefficients: Mapping[str, float]) -> Floats:
        return np.array([coefficients.get(term, 0) for term in _NAMES], np.float32)

    def shares(self, beta: Floats) -> Floats:
        """The range that a player with these coefficients brings here, by bucket."""
        rng, player, shares = random.Random(0), self._seen.player[self._row], []
        for board in (tuple(rng.sample(range(52), 5)) for _ in range(_BOARDS)):
            weights = live_combos(board).astype(np.float32)
            shares.append(narrow(_TERMS, self._seen, player, beta, buckets_by_street(board), weights)[0])
        mean: Floats = np.mean(shares, axis=0)[self._row]
        return mean

    def frequency(self, beta: Floats, shares: Floats) -> float:
        (ranks, p_yes), choice = np.empty((2, BUCKETS), np.float32), self._seen.choice[self._row]
        fill_range_ranks(after_flop(choice), shares, ranks)
        fill_probabilities(_TERMS, choice, beta, self._seen.situation[self._row], ranks, p_yes)
        return float((p_yes * shares).sum())


def solve_styles() -> dict[str, Style]:
    judged = {
        name: Style(
            SHARES[index],
            BetSizes(*(sizes[index] for sizes in SIZES)),
            _coefficients(
                {term: by_style[index] for term, by_style in SLOPES.items()},
                {frequency.term: frequency.by_style[index] for frequency in FREQUENCIES},
            ),
            OPTIMISM[index],
        )
        for index, name in enumerate(STYLES)
    }
    return judged | {"balanced": replace(solve_sound_style(), share=BALANCED_SHARE)}


def solve_sound_style() -> Style:
    coefficients = _coefficients(sound_style.SLOPES, sound_style.FREQUENCIES)
    return Style(1.0, sound_style.SIZES, coefficients, sound_style.OPTIMISM, balanced=True)


def _coefficients(slopes: Mapping[str, float], targets: Mapping[str, float]) -> dict[str, float]:
    beta = ChoiceInLine.vector(slopes)
    # In order, since each frequency shapes the range that reaches the later ones.
    for frequency in FREQUENCIES:
        _solve(beta, frequency, targets[frequency.term])
    return {term: round(value, 2) for term, value in zip(_NAMES, beta.tolist(), strict=True) if value}


def _solve(beta: Floats, frequency: Frequency, target: float) -> None:
    choices = [ChoiceInLine(line, frequency.term) for line in frequency.lines]
    ranges = [(choice, choice.shares(beta)) for choice in choices]
    term, low, high = _NAMES.index(frequency.term), -15.0, 15.0
    while high - low > 0.002:
        beta[term] = middle = (low + high) / 2
        too_often = np.mean([choice.frequency(beta, shares) for choice, shares in ranges]) > target
        low, high = (low, middle) if too_often else (middle, high)


def _observe_line(line: str) -> Observations:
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
    return observe(betting.opening(players, big_blind=2), np.array(moves, np.float64))[0]
