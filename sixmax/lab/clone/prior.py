"""What a clone is taken to do before any hand is seen: the means and spreads of its coefficients.

The means are a judgement of ordinary play, in which a higher price takes a better hand. They decide only
situations that the hands never reached.
"""

from typing import NamedTuple

import numpy as np

from sixmax.simulator.fields.clone.curve import Choice, layout_of
from sixmax.simulator.fields.clone.holdings import Floats
from sixmax.simulator.fields.clone.situation import SizeKind

USUAL_SIZES: dict[SizeKind, float] = {
    "open_bb": 2.5,
    "isolate_bb": 3.0,
    "three_bet": 0.9,
    "four_bet": 0.7,
    "flop": 0.6,
    "turn": 0.7,
    "river": 0.7,
    "raise": 0.8,
}


def _curve(threshold: float, sharpness: float, floor: float, ceiling: float) -> dict[str, float]:
    named = {"threshold": threshold, "sharpness": sharpness, "floor": floor, "ceiling": ceiling}
    return {f"{parameter} always": value for parameter, value in named.items()}


def _slopes(parameter: str, **by_feature: float) -> dict[str, float]:
    return {f"{parameter} {feature}": value for feature, value in by_feature.items()}


_MEANS: dict[Choice, dict[str, float]] = {
    "enters": _curve(0.8, 1.5, -4, 6)
    | _slopes("threshold", utg=0.4, hj=0.2, btn=-0.4, sb=-0.4, heads_up=-0.6),
    "opens": _curve(0.9, 1.5, -3, 3) | _slopes("threshold", btn=-0.4, sb=-0.3, bb=0.6, heads_up=-0.6),
    "defends": _curve(1.2, 1.5, -4, 6)
    | _slopes("threshold", vs_3bet=0.8, vs_4bet=0.6, cold=0.8, raised=-0.4, bb_vs_open=-0.4, heads_up=-0.5)
    | _slopes("threshold", small=0.3, large=0.4, overbet=0.6, huge=0.5, priced_in=-0.2)
    | _slopes("floor", overbet=-0.5, huge=-0.5, priced_in=0.3),
    "reraises": _curve(3, 1.3, -3.5, 3.5)
    | _slopes("threshold", vs_3bet=0.6, vs_4bet=0.3, vs_5bet=0.4, overbet=0.3)
    | _slopes("floor", vs_3bet=-0.7, vs_4bet=-0.3),
    "preflop_all_in": _curve(5, 0.5, -4, -2) | _slopes("floor", room=-3, much_room=-0.5),
    "preflop_larger": _curve(2, 0.5, -0.4, -1),
    "bets": _curve(1.4, 1, -2, 1) | {"bluff_draw always": 0.5} | _slopes("floor", multiway=-0.4),
    "continues": _curve(0, 1.2, -3, 6)
    | {"value_draw always": 1.2, "value_gutshot always": 0.4}
    | _slopes("threshold", small=0.4, large=0.4, overbet=0.4, huge=0.7, vs_raise=0.4, narrowed=0.3)
    | _slopes("floor", overbet=-0.3, huge=-0.7),
    "raises": _curve(3, 1, -3, 1.5)
    | _slopes("threshold", vs_raise=0.5, narrowed=0.3)
    | {"floor vs_raise": -0.7},
    "all_in": _curve(5, 0.5, -4, -2) | _slopes("floor", room=-3, much_room=-0.5),
    "larger": _curve(2, 0.5, -0.4, -1),
}

# Standard deviations by parameter: of its intercept, and of its slope on a situation feature.
_SPREADS = {
    "threshold": (1.0, 0.22),
    "sharpness": (0.3, 0.08),
    "floor": (2.0, 0.45),
    "ceiling": (1.5, 0.35),
    "value": (0.14, 0.05),
    "bluff": (0.4, 0.15),
}
# The shape of a curve takes many shown hands to learn, so it varies with these features alone.
_SHAPING = {"flop", "turn", "river", "vs_raise", "vs_3bet"}
# Only a player who ignores their cards folds the best hand, and the floor expresses that one.
_STAYS = ("enters", "defends", "continues")


class Prior(NamedTuple):
    """Of one choice, by coefficient."""

    names: list[str]
    means: Floats
    spreads: Floats


def prior_of(choice: Choice) -> Prior:
    spreads = {}
    for name in layout_of(choice).places:
        parameter, feature = name.split()
        intercept, slope = _SPREADS[parameter.partition("_")[0]]
        if feature == "always":
            spreads[name] = intercept
        elif parameter == "ceiling" and choice in _STAYS:
            continue
        elif feature in _SHAPING or parameter in ("threshold", "floor", "ceiling"):
            spreads[name] = slope
    means = [_MEANS[choice].get(name, 0) for name in spreads]
    return Prior(list(spreads), np.array(means, np.float32), np.array(list(spreads.values()), np.float32))
