"""The posterior of a player's coefficients: a Gaussian likelihood times a Gaussian mixture prior.

With the evidence's information J and vector h, the prior's diagonal precision P, and a style's mean m:

    log P(style) = log share + ((h + P m)' (J + P)^-1 (h + P m) - m' P m) / 2 + constant
    mean         = (J + P)^-1 (h + P * sum over styles of P(style) m)

J has one block for each choice, and each block is solved by Cholesky factorisation.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.compiled.jit import inline, jit, kernel
from sixmax_poker.model.action_model import Floats, after_flop
from sixmax_poker.model.likelihood import Evidence
from sixmax_poker.model.terms import Choice, Terms

Doubles = NDArray[np.float64]

_CHOICES = len(Choice)


@inline
def _row(index: int) -> int:
    """Where a row starts in a lower triangle."""
    return index * (index + 1) // 2


@jit
def _cholesky(terms: Terms, information: Floats, precision: Doubles) -> Doubles:
    """L with L L' = J + P, laid out as J is."""
    factors = np.empty(len(information))
    for choice in range(_CHOICES):
        first, block = terms.starts[choice], terms.pair_starts[choice]
        for i in range(terms.starts[choice + 1] - first):
            row = block + _row(i)
            for j in range(i + 1):
                above = block + _row(j)
                rest = np.float64(information[row + j])
                for k in range(j):
                    rest -= factors[row + k] * factors[above + k]
                # Rounding must not take the diagonal below the prior's share.
                diagonal = max(rest, 0.0) + precision[first + i]
                factors[row + j] = math.sqrt(diagonal) if i == j else rest / factors[above + j]
    return factors


@kernel
def _forward(lower: Doubles, vector: Doubles) -> None:
    """Multiply by L^-1 in place, for the block at the start of `lower`."""
    for i in range(len(vector)):
        row, rest = _row(i), vector[i]
        for k in range(i):
            rest -= lower[row + k] * vector[k]
        vector[i] = rest / lower[row + i]


@kernel
def _solve(lower: Doubles, vector: Doubles) -> None:
    """Multiply by (L L')^-1 in place."""
    _forward(lower, vector)
    for i in range(len(vector) - 1, -1, -1):
        row = _row(i)
        vector[i] /= lower[row + i]
        for k in range(i):
            vector[k] -= lower[row + k] * vector[i]


@jit
def style_fits(terms: Terms, evidence: Evidence, precision: Doubles, means: Floats) -> Doubles:
    """Each style's log marginal likelihood, up to a constant, by [style, after the flop]."""
    factors = _cholesky(terms, evidence.information, precision)
    work, fits = np.empty(len(precision)), np.zeros((len(means), 2))
    for style in range(len(means)):
        for choice in range(_CHOICES):
            first, last = terms.starts[choice], terms.starts[choice + 1]
            for term in range(first, last):
                work[term] = evidence.information_vector[term] + precision[term] * means[style, term]
            _forward(factors[terms.pair_starts[choice] :], work[first:last])
            for term in range(first, last):
                centre = precision[term] * np.float64(means[style, term]) ** 2
                fits[style, after_flop(choice)] += (work[term] ** 2 - centre) / 2
    return fits


@jit
def posterior_mean(terms: Terms, evidence: Evidence, precision: Doubles, prior_mean: Floats) -> Floats:
    factors, work = _cholesky(terms, evidence.information, precision), np.empty(len(precision))
    for term in range(len(work)):
        work[term] = evidence.information_vector[term] + precision[term] * prior_mean[term]
    for choice in range(_CHOICES):
        _solve(factors[terms.pair_starts[choice] :], work[terms.starts[choice] : terms.starts[choice + 1]])
    return work.astype(np.float32)


@jit
def marginal_evidence(terms: Terms, evidence: Evidence, precision: Doubles) -> Evidence:
    """What a player says about their style's mean, with their own coefficients integrated out.

    The information is P - P (J + P)^-1 P, so no player counts for more than P, however long they are watched.
    """
    factors, column = _cholesky(terms, evidence.information, precision), np.empty(len(precision))
    vector, information = np.zeros(len(precision), np.float32), np.zeros(len(factors), np.float32)
    for choice in range(_CHOICES):
        first, block = terms.starts[choice], terms.pair_starts[choice]
        width = terms.starts[choice + 1] - first
        for i in range(width):
            own = precision[first + i]
            for j in range(width):
                column[j] = own if i == j else 0
            _solve(factors[block:], column[:width])
            for j in range(width):
                vector[first + i] += column[j] * evidence.information_vector[first + j]
                if j <= i:
                    information[block + _row(i) + j] = (own if i == j else 0) - column[j] * precision[
                        first + j
                    ]
    return Evidence(vector, information)
