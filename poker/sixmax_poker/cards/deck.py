"""Cards as numbers, and the 1,326 two-card hands ("combos").

A card is `4 * rank + suit`. The combo of cards low < high is `high * (high - 1) // 2 + low`.
"""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sixmax_schemas.errors import SixmaxError

RANKS = "23456789TJQKA"
SUITS = "cdhs"
CARD_NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)
MAX_CARD_TEXT = 1000

_CARD_BY_NAME = {name: card for card, name in enumerate(CARD_NAMES)}
# Each symbol comes filled and hollow, and pasted text brings invisible characters.
_PLAIN = str.maketrans(
    "♣♦♥♠♧♢♡♤\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}", SUITS * 2 + "---", "\ufe0e\ufe0f\ufeff\u200b"
)
_CARD_OR_JUNK = re.compile(r"(?:10|[2-9tjqka])[cdhs]|[^\s,\[\]-]{1,2}", re.IGNORECASE)


def _grid_name(row: int, column: int) -> str:
    high, low = RANKS[12 - min(row, column)], RANKS[12 - max(row, column)]
    return high + low + ("" if row == column else "s" if row < column else "o")


_high, _low = np.tril_indices(52, -1)

COMBO_CARDS: NDArray[np.int64] = np.column_stack((_low, _high)).astype(np.int64)
"""Each combo's two cards, the lower first."""

COMBO_INDEX: NDArray[np.int16] = np.full((52, 52), -1, np.int16)
"""The combo of two cards in either order; -1 for a card with itself."""
COMBO_INDEX[_low, _high] = COMBO_INDEX[_high, _low] = np.arange(len(_low))

COMBOS_WITH_CARD: NDArray[np.int16] = COMBO_INDEX[COMBO_INDEX >= 0].reshape(52, 51)

CLASS_NAMES = tuple(_grid_name(row, column) for row in range(13) for column in range(13))
"""The 169 starting hands, row by row in the usual grid: AA, AKs, ..., A2s, AKo, KK, ..."""

COMBO_CLASS: NDArray[np.int64] = np.where(
    _high % 4 == _low % 4, 13 * (12 - _high // 4) + 12 - _low // 4, 13 * (12 - _low // 4) + 12 - _high // 4
)


def plain_text(text: str) -> str:
    """With letters for suit symbols, and hyphens for dashes."""
    return text.translate(_PLAIN)


def card_index(name: str) -> int:
    card = _CARD_BY_NAME.get(name)
    if card is None:
        card = _CARD_BY_NAME.get(plain_text(str(name)).strip().replace("10", "T").capitalize())
    if card is None:
        raise SixmaxError(f"{name!r:.22} is not a card: write a rank and a suit, such as Ah or Td")
    return card


def parse_cards(cards: str | Iterable[str]) -> tuple[int, ...]:
    """Read "AhKd", "ah kd", "Ah-Kd", "10♥, K♦", "[Ah Kd]" or ["Ah", "Kd"]. A card may appear only once."""
    if isinstance(cards, str):
        if len(cards) > MAX_CARD_TEXT:
            raise SixmaxError(f"a list of cards can be at most {MAX_CARD_TEXT:,} characters long")
        cards = _CARD_OR_JUNK.findall(plain_text(cards))
    parsed = tuple(map(card_index, cards))
    require_distinct(parsed)
    return parsed


def require_distinct(cards: tuple[int, ...]) -> None:
    if len(set(cards)) < len(cards):
        repeated = next(card for place, card in enumerate(cards) if card in cards[:place])
        raise SixmaxError(f"the card {CARD_NAMES[repeated]} appears twice")


def combo_index(first: int, second: int) -> int:
    low, high = (first, second) if first < second else (second, first)
    return high * (high - 1) // 2 + low


def combo_name(combo: int) -> str:
    low, high = COMBO_CARDS[combo]
    return f"{CARD_NAMES[high]}{CARD_NAMES[low]}"


def live_combos(gone: Iterable[int]) -> NDArray[np.bool_]:
    """Which combos hold none of these cards."""
    live = np.ones(len(COMBO_CARDS), np.bool_)
    live[COMBOS_WITH_CARD[list(gone)]] = False
    return live
