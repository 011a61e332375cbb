"""Curves and charts, as inline SVG. They hold only numbers and our own words, never anyone's name.

The rolling win rate is a moving mean over w hands, with the normal interval: mean +- 1.96 s / sqrt(w).
"""

import io
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from sixmax.lab.interval import Z95
from sixmax.lab.report.calibration import MIN_CASES_TO_JUDGE, Calibration
from sixmax.lab.report.wording import MINUS

# Stand-ins for the style sheet's colours, which differ between the light and dark themes.
_INK, _MUTED, _RULE, _ACCENT, _LOSS = "#010101", "#020202", "#030303", "#040404", "#050505"
_COLOURS = {_INK: "ink", _MUTED: "muted", _RULE: "rule", _ACCENT: "accent", _LOSS: "loss"}
# In points. A wide chart that is scaled down to a phone has labels too small to read.
_SIZES = {"wide": (720, 200), "narrow": (270, 170)}
_SQUARE = (290, 235)
_PREAMBLE = re.compile(r"\A.*?(?=<svg)|<metadata>.*?</metadata>|<defs>\s*<style.*?</defs>", re.DOTALL)
_NOT_FOR_INLINE_USE = re.compile(r""" (?:id|xmlns(?::\w+)?)="[^"]*"|font-family: [^;"]*;? ?""")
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


def profit_chart(profit: Profit) -> Markup:
    def draw(axes: Axes) -> None:
        _shade(axes, profit.hands, np.zeros_like(profit.adjusted), profit.adjusted, alpha=0.09)
        axes.plot(profit.hands, profit.raw, color=_INK, linewidth=1)
        axes.plot(profit.hands, profit.adjusted, color=_ACCENT, linewidth=1.8)
        _over_hands(axes, int(profit.hands[-1]))

    return _for_both_widths(draw, "Profit in chips by hand, raw and all-in adjusted")


def rolling_chart(rolling: Rolling) -> Markup:
    def draw(axes: Axes) -> None:
        low, high = rolling.bb_per_100 - rolling.margin, rolling.bb_per_100 + rolling.margin
        _shade(axes, rolling.hands, low, high, alpha=0.16)
        axes.plot(rolling.hands, rolling.bb_per_100, color=_ACCENT, linewidth=1.6)
        _over_hands(axes, int(rolling.hands[-1]))

    return _for_both_widths(draw, "Rolling win rate in bb/100 with its 95% interval")


def calibration_chart(calibration: Calibration, about: str) -> Markup:
    return _svg(partial(_draw_calibration, calibration), _SQUARE, "square", f"Predicted against real {about}")


def _draw_calibration(calibration: Calibration, axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=_MUTED, linewidth=0.8, linestyle=(0, (4, 3)))
    most_cases = max(point.cases for point in calibration.bins.values())
    for point in calibration.bins.values():
        colour = _LOSS if point.is_off else _ACCENT
        judged = point.cases >= MIN_CASES_TO_JUDGE
        if judged:
            span = max(point.real - point.margin, 0), min(point.real + point.margin, 1)
            axes.plot([point.predicted] * 2, span, color=colour, linewidth=1)
        radius = 0.009 + 0.016 * (point.cases / most_cases) ** 0.5
        dot = Ellipse((point.predicted, point.real), 1.62 * radius, 2 * radius, linewidth=0, zorder=3)
        axes.add_patch(dot).set(facecolor=colour, alpha=1 if judged else 0.4)
    for axis, label in ((axes.xaxis, "predicted"), (axes.yaxis, "real")):
        axis.set_ticks([0, 0.25, 0.5, 0.75, 1], ["0", "25%", "50%", "75%", "100%"])
        axis.set_label_text(label, color=_MUTED, fontsize=9)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.grid(axis="x", color=_RULE, linewidth=0.6)


def _shade(axes: Axes, hands: Indices, low: Floats, high: Floats, alpha: float) -> None:
    """`fill_between` would refer to its outline by id."""
    axes.fill(np.r_[hands, hands[::-1]], np.r_[low, high[::-1]], color=_ACCENT, alpha=alpha, linewidth=0)


def _over_hands(axes: Axes, hands: int) -> None:
    axes.axhline(0, color=_MUTED, linewidth=0.8, zorder=1)
    axes.set_xlim(0, hands)
    low, high = axes.get_ylim()
    axes.set_ylim(min(low, -1), max(high, 1))
    axes.set_xlabel("hands", color=_MUTED, fontsize=9)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
        axis.set_major_formatter(lambda value, _: _short(value))


def _short(value: float) -> str:
    size, suffix = (1e6, "M") if abs(value) >= 1e6 else (1e3, "k") if abs(value) >= 1e3 else (1, "")
    return f"{value / size + 0:g}{suffix}".replace("-", MINUS)


def _for_both_widths(draw: Callable[[Axes], None], description: str) -> Markup:
    return Markup().join(_svg(draw, size, name, description) for name, size in _SIZES.items())


def _svg(draw: Callable[[Axes], None], size: tuple[int, int], css_class: str, description: str) -> Markup:
    width, height = size
    left, right, bottom, top = 46 if css_class == "square" else 38, 14, 32, 6
    text = io.StringIO()
    with matplotlib.rc_context():
        # The owner's own matplotlibrc must not restyle the page.
        matplotlib.rcdefaults()
        matplotlib.rcParams["svg.fonttype"] = "none"
        figure = Figure(figsize=(width / 72, height / 72))
        axes = figure.add_axes(
            (left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height)
        )
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, pad=5, labelsize=9, labelcolor=_MUTED)
        axes.grid(axis="y", color=_RULE, linewidth=0.6)
        axes.set_axisbelow(True)
        draw(axes)
        # Clipping would need ids, which clash between the charts of one page.
        for artist in figure.findobj():
            artist.set_clip_on(False)
        figure.savefig(text, format="svg", transparent=True)
    return _inline(text.getvalue(), css_class, description)


def _inline(svg: str, css_class: str, description: str) -> Markup:
    svg = _NOT_FOR_INLINE_USE.sub("", _PREAMBLE.sub("", svg))
    for colour, name in _COLOURS.items():
        svg = svg.replace(colour, f"var(--{name})")
    opening = Markup('<svg class="chart {}" role="img" aria-label="{}"').format(css_class, description)
    return opening + Markup(svg.removeprefix("<svg"))
