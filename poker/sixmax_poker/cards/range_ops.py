"""`Range`: look up a hand, combine two ranges, and write one for people to read."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.deck import CLASS_NAMES, COMBO_CLASS, combo_index, combo_name, parse_cards
from sixmax_poker.cards.ranges import Weights, range_weights
from sixmax_schemas.decision import RangeChart
from sixmax_schemas.equity import COMBOS, RangeSpec
from sixmax_schemas.errors import SixmaxError

_LONGEST_NAME = 100
_LIKELIEST_HANDS = 8
# The cells that a span can join, best first: the pairs, then each high card's suited and offsuit hands.
_SPANS = [
    range(0, 169, 14),
    *(range(14 * high + 1, 13 * high + 13) for high in range(12)),
    *(range(14 * high + 13, 169, 13) for high in range(12)),
]


Hand = str | Sequence[str]
"""Two cards in either order, as "AhKd" or ("Ah", "Kd"); or a kind of hand, as "AKs"."""


class Range(RangeSpec, frozen=True):
    """A weight for each of the 1,326 hands, as in `Range("77+,AJo+,KQs:0.5")`."""

    def __post_init__(self) -> None:
        """Reads the text at once, so that a slip in a policy's chart is found as its file loads."""
        if self.weights is None:
            _weights_of(self)

    def weight(self, hand: Hand) -> float:
        """For a kind of hand, the mean over its suits."""
        weights = _weights_of(self)
        if isinstance(hand, str) and hand in CLASS_NAMES:
            return _plain(weights[CLASS_NAMES.index(hand) == COMBO_CLASS].mean(dtype=np.float64))
        cards = parse_cards(hand)
        if len(cards) != 2:
            raise SixmaxError(f"a hand is two cards such as AhKd, or a kind such as AKs, not {hand!r:.40}")
        return _plain(weights[combo_index(*cards)])

    def __contains__(self, hand: Hand) -> bool:
        return self.weight(hand) > 0

    def __bool__(self) -> bool:
        return bool(_weights_of(self).any())

    def hands(self) -> dict[str, float]:
        """Each hand that is in, with its weight."""
        weights = _weights_of(self)
        return {combo_name(combo): _plain(weights[combo]) for combo in weights.nonzero()[0][::-1].tolist()}

    @property
    def combos(self) -> float:
        """The sum of the weights."""
        return sum(self.hands().values())

    def __or__(self, other: "Range | str") -> "Range":
        """Each hand at the greater of its two weights."""
        return self._combined("|", other, np.maximum)

    def __and__(self, other: "Range | str") -> "Range":
        """Each hand at the lesser."""
        return self._combined("&", other, np.minimum)

    def __sub__(self, other: "Range | str") -> "Range":
        """Each hand less its weight in the other, down to 0."""
        return self._combined("-", other, lambda ours, theirs: np.maximum(ours - theirs, 0))

    def _combined(
        self, sign: str, other: "Range | str", join: Callable[[Weights, Weights], Weights]
    ) -> "Range":
        other = other if isinstance(other, Range) else Range(other)
        return _weighted(f"{self.name} {sign} {other.name}", join(_weights_of(self), _weights_of(other)))

    def __mul__(self, factor: float) -> "Range":
        if not 0 <= factor <= 1:
            raise SixmaxError(f"a range can be multiplied by a number from 0 to 1, not {factor!r:.40}")
        return _weighted(f"{factor:g}({self.name})", _weights_of(self) * factor)

    __rmul__ = __mul__

    def chart(self) -> str:
        """The 13 by 13 grid, with suited hands above the diagonal.

        A cell has its name if it is wholly in, a dot if out, and else its mean weight.
        """
        means = np.bincount(COMBO_CLASS, _weights_of(self)) / np.bincount(COMBO_CLASS)
        cells = [
            name if mean >= 1 else f"{min(max(mean, 0.01), 0.99):.0%}" if mean else "."
            for name, mean in zip(CLASS_NAMES, means, strict=True)
        ]
        return "\n".join(
            " ".join(f"{cell:3}" for cell in cells[at : at + 13]).rstrip() for at in range(0, 169, 13)
        )

    def __str__(self) -> str:
        """Text that `Range` reads back, as in "77+,AJs+,KQs:0.5,AhKd", with weights to three decimals."""
        weights = _weights_of(self)
        rounded = (weights / max(weights.max(), 1)).astype(np.float64).round(3)
        return ",".join(token + (f":{weight:g}" if weight < 1 else "") for token, weight in _tokens(rounded))

    def __repr__(self) -> str:
        if self.weights is None:
            return f"Range({self.name!r})"
        return f"<Range {self.name!r}: {describe_range(self)}>"


def _weights_of(hands: RangeSpec) -> Weights:
    """The empty text is the empty range here, though no equity can be asked of it."""
    if not isinstance(hands.name, str):
        raise SixmaxError(f"a range is text such as '22+,AK', not {hands.name!r:.40}")
    return range_weights(hands) if hands.name or hands.weights else np.zeros(COMBOS, np.float32)


def _weighted(name: str, weights: NDArray[np.floating]) -> Range:
    return Range(name[:_LONGEST_NAME], weights.astype("<f4").tobytes())


def _plain(weight: float) -> float:
    """0.3, and not the 0.30000001 that 32 bits make of it."""
    return float(str(np.float32(weight)))


def _tokens(weights: NDArray[np.float64]) -> Iterator[tuple[str, float]]:
    def shared_weight(cell: int) -> float | None:
        found = set(weights[cell == COMBO_CLASS].tolist())
        return found.pop() if len(found) == 1 else None

    for span in _SPANS:
        for weight, run in groupby(span, shared_weight):
            cells = list(run)
            best, worst = CLASS_NAMES[cells[0]], CLASS_NAMES[cells[-1]]
            if weight is None:
                for combo in np.flatnonzero(np.isin(COMBO_CLASS, cells) & (weights > 0))[::-1]:
                    yield combo_name(int(combo)), weights[combo]
            elif weight:
                yield (
                    best if best == worst else f"{worst}+" if cells[0] == span[0] else f"{best}-{worst}",
                    weight,
                )


def describe_range(hands: RangeSpec) -> str:
    """How wide a range is, and which starting hands weigh most in it, from its weights alone."""
    weights = _weights_of(hands).astype(np.float64)
    return _description(_width(weights), _by_class(weights)) if weights.any() else "no hands"


def range_chart(hands: RangeSpec) -> RangeChart:
    """Of a range that is not empty."""
    weights = _weights_of(hands).astype(np.float64)
    by_class = _by_class(weights)
    return RangeChart(_width(weights), (by_class * (255 / by_class.max())).round().astype(np.uint8).tobytes())


def describe_chart(chart: RangeChart) -> str:
    return _description(chart.width, np.frombuffer(chart.weights, np.uint8).astype(np.float64))


def _width(weights: NDArray[np.float64]) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum() / len(weights))


def _by_class(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mean over each starting hand's possible combos."""
    return np.bincount(COMBO_CLASS, weights) / np.maximum(np.bincount(COMBO_CLASS, weights > 0), 1)


def _description(width: float, by_class: NDArray[np.float64]) -> str:
    # The cards that are seen take some combos out of it.
    if by_class.min() == by_class.max() and width > 0.8:
        return "any two cards"
    order = np.argsort(-by_class, kind="stable")[:_LIKELIEST_HANDS]
    likeliest = " ".join(CLASS_NAMES[place] for place in order if by_class[place] > 0)
    return f"{width:.0%} of hands, likeliest {likeliest}"
