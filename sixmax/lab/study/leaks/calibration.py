"""Corrects the search's prices by what the plays really made: a Bayesian linear model of their bias.

Prices have little noise, but the model behind them can be wrong. Results are right on average, but noisy. So

    value = price + bias[street, kind of play, tier of hand] * scale
    scale = reach[street] * sqrt((pot + risk) * (price + risk))

and a fold is worth zero. A price errs more if the pot is large, and if much of it is expected back. The
biases have a Gaussian prior, under which cells that share a street, a kind or a tier are alike, so a play
that the policy never makes borrows from those that it does. Each play observes

    made + the cost of the hand's later mistakes = value + noise

which is linear in the biases. Summed over each cell's plays, that is y = A bias + noise, where the noise has
covariance S, clustered by hand. With the prior's mean m and covariance K, the posterior is

    mean = m + G (y - A m)        covariance = K - G A K        G = K A' (A K A' + S)^-1

Which plays are mistakes depends on the biases, so the two are found in turn, as in policy iteration.

Prices that are too high all round are the mark of sound opponents, against whom the solver's values are
nearer the truth. Against others they are far off. So on a solved river the two are mixed, by the mean bias.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax.lab.study.leaks.pricing import OWN, Kind, Turns
from sixmax.lab.study.leaks.situations import TIERS
from sixmax_schemas.poker import STREETS

Doubles = NDArray[np.float64]

_SHAPE = (len(STREETS), len(Kind), TIERS)
_CELLS = np.array(list(product(*map(range, _SHAPE))))
# The search takes the best of its own estimates at every later turn, so it errs on the high side.
_PRIOR_MEAN = -0.07
# The standard deviation of the part that cells share if they agree on these of street, kind and tier.
_PRIOR_PARTS = {(): 0.07, (0,): 0.04, (1,): 0.035, (2,): 0.035, (1, 2): 0.035, (0, 1, 2): 0.05}
# Little is known of how anyone answers a huge bet, and its price carries a margin for that.
_HUGE_BET_SD = 0.2 * (_CELLS[:, 1] == Kind.HUGE_BET)
_PRIOR_COVARIANCE = np.outer(_HUGE_BET_SD, _HUGE_BET_SD) + sum(
    sd**2 * (_CELLS[:, None, shared] == _CELLS[None, :, shared]).all(axis=2)
    for shared, sd in _PRIOR_PARTS.items()
)
# An alternative must gain this share of the pot and of the difference in risk, or the two are a close call.
_CLOSE_CALL = 0.05
# Errors add up over the streets to come.
_REACH = np.array([1.6, 1.3, 1.0, 0.8])
# Shares of the pot and risk, and of the scale: no price is sure, and no play's result is steady.
_LEAST_RETURN, _LEAST_NOISE = 0.1, 0.5
_BORROWED_PLAYS = 50
_ROUNDS = 3
# Like the prior, these two are set by judgement from duels of planted leaks in loose and in sound fields.
_BELIEVED_LOSS = 0.75
_SOLVER_SHARE_BY_BIAS = (-0.2, -0.1), (0.7, 0.0)


class Mistakes(NamedTuple):
    """Each array has a row for each turn."""

    best: NDArray[np.intp]
    """The slot of the best play, which is `OWN` unless another is clearly better."""
    cost_bb: Doubles
    exposure_bb: Doubles
    """By cell: how the cost moves with that bias."""


class Calibration(NamedTuple):
    bias: Doubles
    covariance: Doubles
    solver_share: float = 0.0

    def mistakes(self, turns: Turns) -> Mistakes:
        cells, scales = _cells_and_scales(turns)
        share = self.solver_share * np.isfinite(turns["solved_bb"])
        scales *= 1 - share
        values = (1 - share) * _prices(turns) + self.bias[cells] * scales
        values += share * np.nan_to_num(turns["solved_bb"])
        gains = values - values[:, [OWN]]
        apart = turns["pot_bb"][:, None] + abs(turns["risk_bb"] - turns["risk_bb"][:, [OWN]])
        clear = gains - _CLOSE_CALL * apart
        best, each = np.where(clear.max(axis=1) > 0, clear.argmax(axis=1), OWN), np.arange(len(turns))
        exposure = np.zeros((len(turns), len(_CELLS)))
        exposure[each, cells[each, best]] += scales[each, best]
        exposure[each, cells[:, OWN]] -= scales[:, OWN]
        return Mistakes(best, gains[each, best], exposure)


def calibrate(turns: Turns) -> Calibration:
    prior = found = Calibration(np.full(len(_CELLS), _PRIOR_MEAN), _PRIOR_COVARIANCE)
    cells, scales = _cells_and_scales(turns)
    cell, scale = cells[:, OWN], scales[:, OWN]
    weight = turns["weight"] * (turns["kind"] != Kind.FOLD)
    last = np.searchsorted(turns["hand"], turns["hand"], side="right") - 1

    def later(values: Doubles) -> Doubles:
        """Sums over the rest of each turn's hand."""
        running: Doubles = values.cumsum(axis=0)
        return running[last] - running

    for _ in range(_ROUNDS):
        mistakes = found.mistakes(turns)
        value = _prices(turns)[:, OWN] + found.bias[cell] * scale
        residual = turns["made_bb"] + later(mistakes.cost_bb) - value
        design = np.diag(np.bincount(cell, weight * scale, len(_CELLS)))
        np.add.at(design, cell, -weight[:, None] * later(mistakes.exposure_bb))
        surprise = np.bincount(cell, weight * residual, len(_CELLS)) + design @ (found.bias - prior.bias)
        noise = _noise(turns, cell, weight * scale, weight * residual)
        spread = design @ prior.covariance
        gain = np.linalg.solve(spread @ design.T + noise, spread).T
        bias = prior.bias + gain @ surprise
        mean_bias = bias[cell] @ weight / max(weight.sum(), 1)
        solver_share = float(np.interp(mean_bias, *_SOLVER_SHARE_BY_BIAS))
        found = Calibration(bias, prior.covariance - gain @ spread, solver_share)
    return found


def _prices(turns: Turns) -> Doubles:
    """Regression to the mean: the plays that are priced below a fold are partly those priced too low."""
    prices: Doubles = turns["price_bb"]
    return np.maximum(prices, _BELIEVED_LOSS * prices)


def _cells_and_scales(turns: Turns) -> tuple[NDArray[np.intp], Doubles]:
    """By turn and slot."""
    kinds = np.column_stack([np.tile(list(Kind), (len(turns), 1)), turns["kind"]])
    cells = np.ravel_multi_index((turns["street"][:, None], kinds, turns["tier"][:, None]), _SHAPE)
    stakes = (turns["pot_bb"][:, None] + turns["risk_bb"]).astype(float)
    returns = np.maximum(turns["price_bb"] + turns["risk_bb"], _LEAST_RETURN * stakes)
    return cells, _REACH[turns["street"], None] * np.sqrt(stakes * returns) * (kinds != Kind.FOLD)


def _noise(turns: Turns, cell: NDArray[np.intp], scale: Doubles, residual: Doubles) -> Doubles:
    """A small cell may have yet to see its rare huge pot, so it borrows noise from its street."""
    by_hand = np.zeros((turns["hand"].max(initial=0) + 1, len(_CELLS)))
    np.add.at(by_hand, (turns["hand"], cell), residual)
    covariance: Doubles = by_hand.T @ by_hand
    squares, scaled = (np.bincount(turns["street"], each**2, len(STREETS)) for each in (residual, scale))
    per_scale = np.maximum(squares / np.maximum(scaled, 1), _LEAST_NOISE**2)
    floor = np.bincount(cell, per_scale[turns["street"]] * scale**2, len(_CELLS)) + 1
    plays = np.bincount(cell, minlength=len(_CELLS))
    return covariance + np.diag(floor * _BORROWED_PLAYS / (_BORROWED_PLAYS + plays))
