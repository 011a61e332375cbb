"""A clone's choices, each a four-parameter logistic curve in hand strength, as in item response theory.

    P(yes) = F + (1 - F) * sigmoid(ceiling) * sigmoid(exp(sharpness) * (strength + value . h - threshold))
    F      = sigmoid(floor + bluff . h)

Here h are hand features. Every parameter is linear in the situation's features, and the coefficient
"threshold river" is what the river adds to the threshold. A high sharpness is a rule with a hard edge, the
floor holds bluffs and moves made with any hand, and the ceiling slow plays. So a clone can be polarised or
exact where the hero's model, one logistic regression on coarse buckets, cannot.
"""

from collections.abc import Mapping
from functools import cache
from typing import Literal, NamedTuple, get_args

import numpy as np

from sixmax.simulator.fields.clone.holdings import POSTFLOP_HAND, PREFLOP_HAND, Floats
from sixmax.simulator.fields.clone.situation import POSTFLOP_SITUATION, PREFLOP_SITUATION, Situation

PreflopChoice = Literal["enters", "opens", "defends", "reraises", "preflop_all_in", "preflop_larger"]
Choice = Literal[PreflopChoice, "bets", "continues", "raises", "all_in", "larger"]
"""A move is a chain of these: stay in? raise? all-in? with one of the larger half of its sizes?"""
CHOICES: tuple[Choice, ...] = get_args(Choice)

_MOST_SHARPNESS = 4


class Chain(NamedTuple):
    stays: Choice
    raises: Choice
    all_in: Choice
    larger: Choice


def chain_for(situation: Situation) -> Chain:
    if situation.street:
        return Chain("continues", "raises" if situation.to_call else "bets", "all_in", "larger")
    if situation.raises:
        return Chain("defends", "reraises", "preflop_all_in", "preflop_larger")
    return Chain("enters", "opens", "preflop_all_in", "preflop_larger")


class Layout:
    """The order of the arrays, before the flop or after it."""

    def __init__(self, situation: tuple[str, ...], hand: Mapping[str, Floats]) -> None:
        self.situation = situation
        self.hand = np.array(list(hand.values()))
        """By [feature, holding]."""
        others = [f"{part}_{feature}" for part in ("value", "bluff") for feature in list(hand)[1:]]
        self.parameters = ("threshold", "sharpness", "floor", "ceiling", *others)
        self.places = {
            f"{parameter} {feature}": (row, column)
            for row, feature in enumerate(situation)
            for column, parameter in enumerate(self.parameters)
        }
        """Of each coefficient, in a matrix by [situation feature, parameter]."""

    def vector(self, situation: Situation) -> Floats:
        return np.array([situation.features.get(name, 0) for name in self.situation], np.float32)

    def matrix(self, coefficients: Mapping[str, float]) -> Floats:
        matrix = np.zeros((len(self.situation), len(self.parameters)), np.float32)
        for name, value in coefficients.items():
            matrix[self.places[name]] = value
        return matrix


PREFLOP = Layout(PREFLOP_SITUATION, PREFLOP_HAND)
POSTFLOP = Layout(POSTFLOP_SITUATION, POSTFLOP_HAND)


@cache
def layout_of(choice: Choice) -> Layout:
    return PREFLOP if choice in get_args(PreflopChoice) else POSTFLOP


def _sigmoid(log_odds: Floats) -> Floats:
    """By tanh, which cannot overflow."""
    p: Floats = np.tanh(0.5 * log_odds)
    p *= 0.5
    p += 0.5
    return p


class Curve:
    """From `parameters` by [turn, parameter] and `hand` by [feature, holding], P(yes) by [turn, holding]."""

    def __init__(self, parameters: Floats, hand: Floats) -> None:
        self._features = features = hand[1:]
        value, bluff = parameters[:, 4 : 4 + len(features)], parameters[:, 4 + len(features) :]
        self._slope = np.exp(np.minimum(parameters[:, 1:2], _MOST_SHARPNESS))
        self._log_odds = self._slope * (hand[0] + value @ features - parameters[:, :1])
        self._rise = _sigmoid(self._log_odds)
        self._floor = _sigmoid(parameters[:, 2:3] + bluff @ features)
        self._ceiling = _sigmoid(parameters[:, 3:4])
        self._above_floor = (1 - self._floor) * self._ceiling * self._rise
        self.p_yes: Floats = self._floor + self._above_floor

    def gradient(self, by_p_yes: Floats) -> Floats:
        """The chain rule, from a gradient with respect to `p_yes` to one with respect to the parameters."""
        above = by_p_yes * self._above_floor
        by_log_odds = above * (1 - self._rise)
        by_floor = by_p_yes * self._floor * (1 - self.p_yes)
        return np.column_stack(
            (
                -self._slope[:, 0] * np.einsum("th->t", by_log_odds),
                np.einsum("th,th->t", by_log_odds, self._log_odds),
                np.einsum("th->t", by_floor),
                (1 - self._ceiling[:, 0]) * np.einsum("th->t", above),
                self._slope * (by_log_odds @ self._features.T),
                by_floor @ self._features.T,
            )
        )
