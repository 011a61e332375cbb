"""What the methods of `Range` do: look up a hand, combine two ranges, and write one for people to read."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.deck import CLASS_NAMES, COMBO_CLASS, combo_index, combo_name, parse_cards
from sixmax_poker.cards.ranges import Weights, range_weights, weighted_range
from sixmax_schemas.equity import COMBOS, Hand, Range
from sixmax_schemas.errors import SixmaxError

_LONGEST_NAME = 100
_LIKELIEST_HANDS = 8
# The cells that a span can join, best first: the pairs, then each high card's suited and offsuit hands.
_SPANS = [
    range(0, 169, 14),
    *(range(14 * high + 1, 13 * high + 13) for high in range(12)),
    *(range(14 * high + 13, 169, 13) for high in range(12)),
]


def weights_of(hands: Range) -> Weights:
    """The empty text is the empty range here, though no equity can be asked of it."""
    if not isinstance(hands.name, str):
        raise SixmaxError(f"a range is text such as '22+,AK', not {hands.name!r:.40}")
    return range_weights(hands) if hands.name or hands.weights else np.zeros(COMBOS, np.float32)


def hand_weight(hands: Range, hand: Hand) -> float:
    weights = weights_of(hands)
    if isinstance(hand, str) and hand in CLASS_NAMES:
        return _plain(weights[CLASS_NAMES.index(hand) == COMBO_CLASS].mean(dtype=np.float64))
    cards = parse_cards(hand)
    if len(cards) != 2:
        raise SixmaxError(f"a hand is two cards such as AhKd, or a kind such as AKs, not {hand!r:.40}")
    return _plain(weights[combo_index(*cards)])


def hand_weights(hands: Range) -> dict[str, float]:
    weights = weights_of(hands)
    return {combo_name(combo): _plain(weights[combo]) for combo in weights.nonzero()[0][::-1].tolist()}


def _plain(weight: float) -> float:
    """0.3, and not the 0.30000001 that 32 bits make of it."""
    return float(str(np.float32(weight)))


def combined(hands: Range, sign: Literal["|", "&", "-"], other: Range | str) -> Range:
    other = other if isinstance(other, Range) else Range(other)
    first, second = weights_of(hands), weights_of(other)
    if sign == "-":
        weights = np.maximum(first - second, 0)
    else:
        weights = np.maximum(first, second) if sign == "|" else np.minimum(first, second)
    return weighted_range(f"{hands.name} {sign} {other.name}"[:_LONGEST_NAME], weights)


def scaled(hands: Range, factor: float) -> Range:
    if not 0 <= factor <= 1:
        raise SixmaxError(f"a range can be multiplied by a number from 0 to 1, not {factor!r:.40}")
    return weighted_range(f"{factor:g}({hands.name})"[:_LONGEST_NAME], weights_of(hands) * factor)


def range_text(hands: Range) -> str:
    """As in "77+,AJs+,KQs:0.5,AhKd", with weights to three decimals."""
    weights = weights_of(hands)
    rounded = (weights / max(weights.max(), 1)).astype(np.float64).round(3)
    return ",".join(token + (f":{weight:g}" if weight < 1 else "") for token, weight in _tokens(rounded))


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


def range_chart(hands: Range) -> str:
    """The 13 by 13 grid. A cell has its name if it is wholly in, a dot if out, and else its mean weight."""
    means = np.bincount(COMBO_CLASS, weights_of(hands)) / np.bincount(COMBO_CLASS)
    cells = [
        name if mean >= 1 else f"{min(max(mean, 0.01), 0.99):.0%}" if mean else "."
        for name, mean in zip(CLASS_NAMES, means, strict=True)
    ]
    return "\n".join(
        " ".join(f"{cell:3}" for cell in cells[at : at + 13]).rstrip() for at in range(0, 169, 13)
    )


def describe_range(hands: Range) -> str:
    """How wide a range is, and which starting hands weigh most in it, from its weights alone."""
    weights = weights_of(hands).astype(np.float64)
    if weights.min() == weights.max():
        return "any two cards" if weights.any() else "no hands"
    possible = np.bincount(COMBO_CLASS, weights > 0, len(CLASS_NAMES))
    by_class = np.bincount(COMBO_CLASS, weights, len(CLASS_NAMES)) / np.maximum(possible, 1)
    order = np.argsort(-by_class, kind="stable")[:_LIKELIEST_HANDS]
    likeliest = " ".join(CLASS_NAMES[place] for place in order if by_class[place] > 0)
    # The share of hands that an unweighted range of the same spread would hold.
    width = weights.sum() ** 2 / (weights**2).sum() / len(weights)
    return f"{width:.0%} of hands, likeliest {likeliest}"
