"""Bayes' rule for habits: a player has one of a few styles, and differs from its mean by each term's spread.

Questions are independent given the style, so each is a small Gaussian problem, solved by Cholesky.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.compiled.jit import inline, jit, kernel
from sixmax_poker.model.action_model import Floats
from sixmax_poker.model.narrowing import Evidence
from sixmax_poker.model.terms import FIRST_PAIR, FIRST_TERM, HABITS, PAIRS, PRECISION, WIDEST, Question

Doubles = NDArray[np.float64]

_QUESTIONS = len(Question)
# The evidence is only a local approximation, so it is trusted less than fully to tell styles apart.
_STYLE_TRUST = 0.7


@inline
def _row(question: int, index: int) -> int:
    start: int = FIRST_PAIR[question] + index * (index + 1) // 2
    return start


@kernel
def _factor(information: Floats, factors: Doubles) -> None:
    """The Cholesky factor of information plus prior precision, for each question."""
    for question in range(_QUESTIONS):
        first = FIRST_TERM[question]
        for i in range(FIRST_TERM[question + 1] - first):
            row = _row(question, i)
            for j in range(i + 1):
                above = _row(question, j)
                rest = np.float64(information[row + j])
                for k in range(j):
                    rest -= factors[row + k] * factors[above + k]
                # Rounding must not take the diagonal below the prior's share.
                diagonal = max(rest, 0.0) + PRECISION[first + i]
                factors[row + j] = math.sqrt(diagonal) if i == j else rest / factors[above + j]


@kernel
def _forward(factors: Doubles, question: int, vector: Doubles) -> None:
    for i in range(len(vector)):
        row, rest = _row(question, i), vector[i]
        for k in range(i):
            rest -= factors[row + k] * vector[k]
        vector[i] = rest / factors[row + i]


@kernel
def _solve(factors: Doubles, question: int, vector: Doubles) -> None:
    _forward(factors, question, vector)
    for i in range(len(vector) - 1, -1, -1):
        row = _row(question, i)
        vector[i] /= factors[row + i]
        for k in range(i):
            vector[k] -= factors[row + k] * vector[i]


@kernel
def _fill_style_chances(
    tally: Floats, factors: Doubles, means: Floats, shares: Floats, work: Doubles, chances: Doubles
) -> None:
    best = -math.inf
    for style in range(len(means)):
        fit = 0.0
        for term in range(HABITS):
            work[term] = tally[term] + PRECISION[term] * means[style, term]
            fit -= PRECISION[term] * np.float64(means[style, term]) ** 2
        for question in range(_QUESTIONS):
            _forward(factors, question, work[FIRST_TERM[question] : FIRST_TERM[question + 1]])
        for term in range(HABITS):
            fit += work[term] ** 2
        chances[style] = _STYLE_TRUST * fit / 2 + math.log(shares[style])
        best = max(best, chances[style])
    total = 0.0
    for style in range(len(means)):
        chances[style] = math.exp(chances[style] - best)
        total += chances[style]
    for style in range(len(means)):
        chances[style] /= total


@jit
def estimate(evidence: Evidence, means: Floats, shares: Floats, habits: Floats) -> Doubles:
    """Fill in the likeliest habits, given each style's mean and share. Returns the chance of each style."""
    factors, work, chances = np.empty(PAIRS), np.empty(HABITS), np.empty(len(means))
    _factor(evidence.information, factors)
    _fill_style_chances(evidence.tally, factors, means, shares, work, chances)
    for term in range(HABITS):
        work[term] = evidence.tally[term]
        for style in range(len(means)):
            work[term] += PRECISION[term] * chances[style] * means[style, term]
    for question in range(_QUESTIONS):
        _solve(factors, question, work[FIRST_TERM[question] : FIRST_TERM[question + 1]])
    for term in range(HABITS):
        habits[term] = work[term]
    return chances


@jit
def about_the_style(evidence: Evidence) -> Evidence:
    """What a player's evidence says about the mean of their style: one player's worth at the most."""
    factors, column = np.empty(PAIRS), np.empty(WIDEST)
    _factor(evidence.information, factors)
    tally, information = np.zeros(HABITS, np.float32), np.zeros(PAIRS, np.float32)
    for question in range(_QUESTIONS):
        first, width = FIRST_TERM[question], FIRST_TERM[question + 1] - FIRST_TERM[question]
        for i in range(width):
            own = PRECISION[first + i]
            for j in range(width):
                column[j] = own if i == j else 0
            _solve(factors, question, column[:width])
            for j in range(width):
                tally[first + i] += column[j] * evidence.tally[first + j]
                if j <= i:
                    explained = column[j] * PRECISION[first + j]
                    information[_row(question, i) + j] = (own if i == j else 0) - explained
    return Evidence(tally, information)
