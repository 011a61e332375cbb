"""Win rates with their intervals. A sitting's hands share opponents and reads, so sittings are the sample."""

import math
from collections.abc import Sequence
from statistics import NormalDist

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
    """Exact for one and two degrees of freedom; above that, the Cornish-Fisher series."""
    if degrees == 1:
        return math.tan(math.pi * (quantile - 0.5))
    if degrees == 2:
        return (2 * quantile - 1) / math.sqrt(2 * quantile * (1 - quantile))
    z = NormalDist().inv_cdf(quantile)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return math.fsum(term / degrees**power for power, term in enumerate(terms))
