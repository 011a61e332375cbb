"""How a clone reads its cards: 169 holdings a street, each with a strength and a few hand features.

Before the flop a holding is a starting hand. After it, it is a band of percentile hand strength, with or
without a pair of its own, and with no draw, a gutshot or a better draw. Strength is the log-odds of the
percentile, which spreads out the strong hands that play the large pots.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sixmax.simulator.fields.strength import PLACE
from sixmax_poker.cards.boards import as_card_set
from sixmax_poker.cards.buckets import draw_kind
from sixmax_poker.cards.deck import COMBO_CARDS, COMBO_CLASS
from sixmax_poker.cards.evaluator import CardSet, combo_cards
from sixmax_poker.cards.starting_hands import PERCENTILE
from sixmax_poker.cards.strength import hand_strength
from sixmax_poker.compiled.jit import kernel

Floats = NDArray[np.float32]

HOLDINGS = 169

# fmt: off
_EDGES = np.array([
    0, 8, 16, 24, 32, 39, 45, 50, 55, 60, 65, 70, 74, 78, 81.5, 85, 87.5, 90, 92, 93.7, 95, 96.3, 97.3, 98.1,
    98.7, 99.2, 99.55, 99.8, 100,
]) / 100
# fmt: on
_BANDS = len(_EDGES) - 1
_BAND_BY_MILLE = (np.searchsorted(_EDGES, (np.arange(1001) + 0.5) / 1001) - 1).astype(np.uint8)
_LOW, _HIGH = (COMBO_CARDS // 4).T
_STARTING_HANDS = COMBO_CLASS.astype(np.uint8)


def _log_odds(share: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.log(share / (1 - share))


def _preflop_features() -> dict[str, Floats]:
    by_chart = 1 - np.array(PLACE)[tuple(COMBO_CARDS.T)]
    by_equity = 1 - PERCENTILE
    percentile = (by_chart + by_equity) / 2
    by_combo = {
        "strength": _log_odds(percentile),
        "percentile": 3 * (percentile - 0.75),
        "chart": 2 * (_log_odds(by_chart) - _log_odds(by_equity)).clip(-1, 1),
        "pair": _LOW == _HIGH,
        "suited": (COMBO_CARDS[:, 0] % 4 == COMBO_CARDS[:, 1] % 4) - 0.3,
        "high_card": (_HIGH - 10) / 3,
        "connected": (_HIGH - _LOW == 1) + 0.5 * (_HIGH - _LOW == 2),
        "ace": (_HIGH == 12) - 0.3,
    }
    one_of_each = np.unique(COMBO_CLASS, return_index=True)[1]
    return {name: values[one_of_each].astype(np.float32) for name, values in by_combo.items()}


def _postflop_features() -> dict[str, Floats]:
    draw, pair, band = np.unravel_index(np.arange(HOLDINGS) % (6 * _BANDS), (3, 2, _BANDS))
    percentile = (_EDGES[band] + _EDGES[band + 1]) / 2
    features = {
        "strength": _log_odds(percentile),
        "percentile": 3 * (percentile - 0.65),
        "air": np.interp(percentile, (0.25, 0.5), (1, 0)),
        "pair": pair - 0.5,
        "gutshot": 2 * (draw == 1) * (1 - percentile),
        "draw": 2 * (draw == 2) * (1 - percentile),
    }
    return {name: values.astype(np.float32) for name, values in features.items()}


PREFLOP_HAND = _preflop_features()
POSTFLOP_HAND = _postflop_features()
"""Both are by feature, with a value for each holding. Strength is the first."""


@lru_cache(maxsize=64)
def holdings_on(board: tuple[int, ...]) -> NDArray[np.uint8]:
    """By combo."""
    if not board:
        return _STARTING_HANDS
    holdings = np.empty(len(COMBO_CARDS), np.uint8)
    on_board = np.zeros(13, np.bool_)
    on_board[[card // 4 for card in board]] = True
    pair = on_board[_LOW] | on_board[_HIGH] | (_LOW == _HIGH)
    _fill_holdings(as_card_set(board), len(board) < 5, hand_strength(board), pair, holdings)
    return holdings


@kernel
def _fill_holdings(
    board: CardSet, draws: bool, strength: Floats, pair: NDArray[np.bool_], holdings: NDArray[np.uint8]
) -> None:
    for combo in range(len(holdings)):
        draw = draw_kind(board, combo_cards(combo)) if draws else 0
        holdings[combo] = (2 * draw + pair[combo]) * _BANDS + _BAND_BY_MILLE[int(1000 * strength[combo])]
