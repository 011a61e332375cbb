"""The terms of the action model, from their names to the arrays that compiled code reads.

A name is a choice, then up to two situation features and one hand feature. "bets river strong" is the
product of `SituationFeature.RIVER` and `HandFeature.STRONG` in the log-odds of `Choice.BETS`, and "bets"
alone is that choice's intercept. A model file lists its terms, so a new one needs no new code.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.model.features import SituationFeature
from sixmax_poker.model.hand_features import HandFeature
from sixmax_schemas.errors import SixmaxError


class Choice(IntEnum):
    """A move is a chain of these binary choices: stay in? raise? by more than half the pot?"""

    PREFLOP_PLAYS = 0
    PREFLOP_RAISES = 1
    PREFLOP_SIZE = 2
    CONTINUES = 3
    RAISES = 4
    SIZE = 5
    BETS = 6


class Terms(NamedTuple):
    starts: NDArray[np.int64]
    """A choice's terms run from its entry to the next."""
    pair_starts: NDArray[np.int64]
    """The same for pairs of terms. A matrix over the terms is one lower triangle per choice, row by row."""
    factors: NDArray[np.uint8]
    """By term: its two situation features and its hand feature."""


def parse_term(name: str) -> tuple[int, int, int, int]:
    """The choice, both situation features and the hand feature."""
    choice, *words = name.upper().split(" ")
    situation = [SituationFeature[word] for word in words if word in SituationFeature.__members__]
    hand = [HandFeature[word] for word in words if word in HandFeature.__members__]
    known = (
        name == name.upper().lower()
        and choice in Choice.__members__
        and len(situation) + len(hand) == len(words)
    )
    if not known or len(situation) > 2 or len(hand) > 1:
        raise SixmaxError(
            f"{name!r:.60} is not a term: write a choice, then up to two situation features and one hand "
            "feature, as in 'bets river strong'"
        )
    first, second, *_ = *situation, SituationFeature.ALWAYS, SituationFeature.ALWAYS
    return Choice[choice], first, second, hand[0] if hand else HandFeature.ANY


@lru_cache(maxsize=16)
def arrange(names: tuple[str, ...]) -> tuple[tuple[str, ...], Terms]:
    """The names grouped by choice, which is the order of every vector over the terms, and their arrays."""
    names = tuple(sorted(names, key=lambda name: parse_term(name)[0]))
    parsed = np.array([parse_term(name) for name in names], np.uint8).reshape(-1, 4)
    starts = np.searchsorted(parsed[:, 0], range(len(Choice) + 1))
    widths = np.diff(starts)
    return names, Terms(starts, np.append(0, np.cumsum(widths * (widths + 1) // 2)), parsed[:, 1:].copy())


def as_arrays(players: Sequence[Mapping[str, float]]) -> tuple[tuple[str, ...], Terms, NDArray[np.float32]]:
    """The names, the terms, and a row of coefficients for each player, from their coefficients by name."""
    names, terms = arrange(tuple(dict.fromkeys(chain(*players))))
    rows = [np.fromiter(map(player.get, names, repeat(0)), np.float32, len(names)) for player in players]
    return names, terms, np.array(rows)
