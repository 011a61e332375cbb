"""The curves, cut down to as many points as a chart can show."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax.lab.report.winrate import Z95

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

_POINTS = 400
_WINDOWS = (50, 100, 200, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000)
MIN_HANDS_TO_ROLL = 2 * _WINDOWS[0]


class Profit(NamedTuple):
    hands: Indices
    raw: Floats
    adjusted: Floats


class Rolling(NamedTuple):
    window: int
    hands: Indices
    bb_per_100: Floats
    margin: Floats


def profit_curve(chips: Sequence[float], adjusted_chips: Sequence[float]) -> Profit:
    hands = _spread(0, len(chips))
    return Profit(hands, _running_sum(chips)[hands], _running_sum(adjusted_chips)[hands])


def rolling_rate(results_bb: Sequence[float]) -> Rolling | None:
    """Over a window of up to an eighth of the hands."""
    if len(results_bb) < MIN_HANDS_TO_ROLL:
        return None
    window = max((size for size in _WINDOWS if 8 * size <= len(results_bb)), default=_WINDOWS[0])
    ends = _spread(window, len(results_bb))
    sums, squares = _running_sum(results_bb), _running_sum(np.square(results_bb))
    mean = (sums[ends] - sums[ends - window]) / window
    variance = (squares[ends] - squares[ends - window] - window * mean**2) / (window - 1)
    return Rolling(window, ends, 100 * mean, 100 * Z95 * np.sqrt(variance.clip(0) / window))


def _running_sum(values: Sequence[float] | Floats) -> Floats:
    return np.concatenate(([0.0], np.cumsum(values)))


def _spread(first: int, last: int) -> Indices:
    return np.unique(np.linspace(first, last, _POINTS).round().astype(np.int64))
