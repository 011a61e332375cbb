"""Win rates with their intervals, by the ratio estimator for cluster samples.

A sitting's hands share opponents and reads, so the n sittings are the sample. With chips y and hands x:

    R = sum(y) / sum(x)        SE = sqrt(n / (n - 1) * sum((y - R x)^2)) / sum(x)

The interval is R +- t SE, with Student's t on n - 1 degrees of freedom. Several intervals are made to hold
together by Bonferroni's correction.
"""

import math
from collections.abc import Sequence

import msgspec

from sixmax.simulator.rules import BIG_BLIND


class WinRate(msgspec.Struct, frozen=True):
    bb_per_100: float
    ci95: tuple[float, float] | None
    """None with fewer than two sittings."""

    def __str__(self) -> str:
        interval = f" ({self.ci95[0]:+.1f} to {self.ci95[1]:+.1f})" if self.ci95 else ""
        return f"{self.bb_per_100:+.1f}{interval}"


def win_rate(chips: Sequence[float], hands: Sequence[int], tests: int = 1) -> WinRate:
    """From each sitting's chips and hands. With several `tests`, intervals are widened to hold together."""
    per_hand, margin = ratio_with_margin(chips, hands, tests)
    scale = 100 / BIG_BLIND
    ci95 = None if margin is None else (scale * (per_hand - margin), scale * (per_hand + margin))
    return WinRate(scale * per_hand, ci95)


def ratio_with_margin(
    tops: Sequence[float], bottoms: Sequence[float], tests: int = 1
) -> tuple[float, float | None]:
    """The ratio of two sums over sittings, and half the width of its 95% interval."""
    count, total = len(tops), math.fsum(bottoms)
    ratio = math.fsum(tops) / total if total else 0.0
    if count < 2 or not total:
        return ratio, None
    squares = math.fsum((top - ratio * bottom) ** 2 for top, bottom in zip(tops, bottoms, strict=True))
    error = math.sqrt(squares * count / (count - 1)) / abs(total)
    return ratio, student_t(1 - 0.025 / tests, count - 1) * error


def student_t(quantile: float, degrees: int) -> float:
    # SciPy takes 30 MB and a quarter of a second to load, which a duel's workers are spared.
    from scipy.special import stdtrit

    return float(stdtrit(degrees, quantile))
