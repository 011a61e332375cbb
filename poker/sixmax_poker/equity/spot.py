"""An equity job's players and cards, checked and turned into numbers."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.deck import (
    CARD_NAMES,
    COMBO_CARDS,
    COMBOS_WITH_CARD,
    card_index,
    live_combos,
    require_distinct,
)
from sixmax_poker.cards.ranges import range_weights
from sixmax_schemas.equity import RangeSpec
from sixmax_schemas.errors import SixmaxError

MAX_OPPONENTS = 5


@dataclass(frozen=True, eq=False)
class EquitySpot:
    board: tuple[int, ...]
    dead: tuple[int, ...]
    known: tuple[int, ...]
    """The players whose range is one hand."""
    out: tuple[int, ...]
    """The dead cards, then the known hands."""
    names: tuple[str, ...]
    weights: NDArray[np.float64]
    """A row for each player, the hero first, with 0 for a hand that the known cards rule out."""
    sizes: tuple[int, ...]
    """How many hands each player may hold."""

    def undealable(self) -> SixmaxError:
        names = "; ".join(name[:40] for name in self.names)
        return SixmaxError(f"these ranges cannot all be dealt at once, as they need the same cards: {names}")


def read_table_cards(
    board: tuple[str, ...], dead: tuple[str, ...]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    if len(board) > 5:
        raise SixmaxError(f"a board has at most five cards, and this one has {len(board)}")
    cards = tuple(map(card_index, board + dead))
    require_distinct(cards)
    return cards[: len(board)], cards[len(board) :]


@lru_cache(maxsize=8)
def read_spot(
    players: tuple[RangeSpec, ...], board_names: tuple[str, ...], dead_names: tuple[str, ...]
) -> EquitySpot:
    """`players` holds the hero's range, then each opponent's."""
    if not 1 <= len(players) - 1 <= MAX_OPPONENTS:
        raise SixmaxError(f"equity needs one to five opponents, not {len(players) - 1}")
    board, dead = read_table_cards(board_names, dead_names)
    if len(dead) + 5 + 2 * len(players) > 52:
        raise SixmaxError(f"{len(dead)} dead cards leave too few for {len(players)} players and a board")

    weights = np.array([range_weights(hands) for hands in players], np.float64)
    known = {
        player: COMBO_CARDS[row.argmax()].tolist()
        for player, row in enumerate(weights > 0)
        if np.count_nonzero(row) == 1
    }
    out = (*dead, *(card for hole in known.values() for card in hole))
    seen = board + out
    require_distinct(seen)

    live = live_combos(seen)
    for player, hands in enumerate(players):
        if player not in known:
            if not np.dot(weights[player], live):
                raise _nothing_left(hands, weights[player], seen)
            weights[player] *= live
    sizes = tuple(int(np.count_nonzero(row)) for row in weights > 0)
    return EquitySpot(board, dead, tuple(known), out, tuple(hands.name for hands in players), weights, sizes)


def _nothing_left(hands: RangeSpec, weights: NDArray[np.float64], seen: tuple[int, ...]) -> SixmaxError:
    blockers = " ".join(CARD_NAMES[card] for card in seen if weights[COMBOS_WITH_CARD[card]].any())
    if not blockers:
        return SixmaxError(f"the range {hands.name[:40]!r} holds no hand")
    cause = f"each of its hands needs a card that is already out ({blockers})"
    return SixmaxError(f"the range {hands.name[:40]!r} cannot be dealt: {cause}")
