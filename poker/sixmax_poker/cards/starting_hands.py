"""The order of starting hands, which gives a range such as `15%` its meaning.

Hands are ordered by their equity against three random hands. That is nearer to their worth at a
six-handed table than equity against one, which favours high offsuit cards over suited and connected ones.
`python -m sixmax_poker.equity.preflop_table` writes the figures.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.deck import CLASS_NAMES, COMBO_CLASS

TABLE_FILE = Path(__file__).with_name("starting_hands.csv")

_rows = [line.split(",") for line in TABLE_FILE.read_text("ascii").splitlines()[1:]]
_best_first = np.array([CLASS_NAMES.index(name) for name, _, _ in _rows])
_place = np.argsort(_best_first)[COMBO_CLASS]
_share = np.bincount(_place) / len(_place)

PERCENTILE: NDArray[np.float64] = (np.cumsum(_share) - _share / 2)[_place]
"""For each combo, the share of combos that are better, counting half of its own kind. AA is near 0."""

EQUITY_VS_ONE: NDArray[np.float64] = np.array([float(one) for _, one, _ in _rows])[_place]
EQUITY_VS_THREE: NDArray[np.float64] = np.array([float(three) for _, _, three in _rows])[_place]


def top_share(share: float) -> NDArray[np.bool_]:
    """The best whole starting hands whose combos come nearest to this share of all, and at least AA."""
    top: NDArray[np.bool_] = (share >= PERCENTILE) | ((_place == 0) & (share > 0))
    return top
