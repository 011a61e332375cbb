"""Win rates with their intervals, by the ratio estimator for cluster samples.

A sitting's hands share opponents and reads, so a duel's sample is its n sittings. The report's is its
hands, one to a cluster. With chips y and hands x:

    R = sum(y) / sum(x)        SE = sqrt(n / (n - 1) * sum((y - R x)^2)) / sum(x)

The interval is R +- t SE, with Student's t on n - 1 degrees of freedom. Several intervals are made to hold
together by Bonferroni's correction. To tell R from zero four times in five, if R is the truth, a new sample
must be ((1.96 + 0.84) SE / R)^2 times as large.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import msgspec

from sixmax.simulator.rules import BIG_BLIND

Z95 = 1.96
"""The t of a large sample."""
_Z80 = 0.84
_SERIES_FROM_DEGREES = 200


@dataclass(slots=True)
class Ratio:
    """The running sums of the formula above."""

    n: int = 0
    y: float = 0.0
    x: float = 0.0
    yy: float = 0.0
    xy: float = 0.0
    xx: float = 0.0

    def add(self, y: float, x: float = 1.0) -> None:
        self.n += 1
        self.y += y
        self.x += x
        self.yy += y * y
        self.xy += x * y
        self.xx += x * x

    @property
    def value(self) -> float:
        return self.y / self.x if self.x else 0.0

    def margin(self, tests: int = 1) -> float | None:
        """Half the width of the 95% interval."""
        if self.n < 2 or not self.x:
            return None
        squares = max(self.yy - 2 * self.value * self.xy + self.value**2 * self.xx, 0.0)
        error = math.sqrt(squares * self.n / (self.n - 1)) / abs(self.x)
        return student_t(1 - 0.025 / tests, self.n - 1) * error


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
    ratio = Ratio()
    for top, bottom in zip(tops, bottoms, strict=True):
        ratio.add(top, bottom)
    return ratio.value, ratio.margin(tests)


def samples_to_decide(rate: WinRate, samples: int) -> int | None:
    """By the formula above, to two significant digits. None for a rate of zero."""
    if not rate.ci95 or abs(rate.bb_per_100) < 1e-9:
        return None
    error = (rate.ci95[1] - rate.bb_per_100) / Z95
    return int(float(f"{samples * ((Z95 + _Z80) * error / rate.bb_per_100) ** 2:.2g}"))


def student_t(quantile: float, degrees: int) -> float:
    # SciPy takes 30 MB and a quarter of a second to load, which a duel's workers and a look-up are spared.
    if degrees >= _SERIES_FROM_DEGREES:
        # The Cornish-Fisher expansion about the normal quantile.
        z = NormalDist().inv_cdf(quantile)
        terms = (
            z,
            (z**3 + z) / 4,
            (5 * z**5 + 16 * z**3 + 3 * z) / 96,
            (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        )
        return sum(term / degrees**power for power, term in enumerate(terms))
    from scipy.special import stdtrit

    return float(stdtrit(degrees, quantile))
