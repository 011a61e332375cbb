"""A solver's question, checked and turned into numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.deck import COMBO_CARDS, live_combos, parse_cards, require_distinct
from sixmax_poker.cards.ranges import range_weights
from sixmax_poker.solver.tree import IP, OOP, PLAYERS, Line, Node, Tree
from sixmax_schemas.equity import RangeSpec
from sixmax_schemas.errors import SixmaxError

Weights = NDArray[np.float64]

# Beyond this ratio to a range's heaviest hand, a weight would be lost in 32-bit sums.
_LEAST_WEIGHT = 1e-6
_LOW, _HIGH = np.ascontiguousarray(COMBO_CARDS.T)


class SolverSpot(NamedTuple):
    board: tuple[int, ...]
    weights: Weights
    """A row of 1,326 for each player, whose heaviest is 1."""


def read_spot(board: Sequence[int], oop: RangeSpec, ip: RangeSpec) -> SolverSpot:
    if not 3 <= len(board) <= 5:
        raise SixmaxError(f"the solver needs a board of three to five cards, not {len(board)}")
    weights = np.array([range_weights(oop), range_weights(ip)], np.float64) * live_combos(board)
    for player, hands in enumerate((oop, ip)):
        if not weights[player].any():
            raise SixmaxError(
                f"the {PLAYERS[player]} range {hands.name[:40]!r} has no hand on this board: widen it"
            )
    weights /= weights.max(axis=1, keepdims=True)
    weights[weights < _LEAST_WEIGHT] = 0
    if not (weights[OOP] @ weight_met(weights[IP] > 0)):
        raise SixmaxError(
            f"the ranges {oop.name[:40]!r} and {ip.name[:40]!r} cannot meet, "
            "as every pair of their hands shares a card: widen one"
        )
    return SolverSpot(tuple(board), weights)


def weight_met(weights: NDArray[np.floating | np.bool_]) -> Weights:
    """For each combo, the weight of the combos that share no card with it."""
    by_card = np.bincount(_LOW, weights, 52) + np.bincount(_HIGH, weights, 52)
    met: Weights = weights.sum() - by_card[_LOW] - by_card[_HIGH] + weights
    return met


def read_line(text: str) -> tuple[Line, tuple[int, ...]]:
    """The actions of a line such as "x b200 c 7h x", and the cards that it deals."""
    if not isinstance(text, str):
        raise SixmaxError(f"a line is text such as 'x b200', not {text!r:.40}")
    actions, cards = [], []
    for word in text.lower().replace(",", " ").split():
        if word in ("x", "f", "c") or (word[0] == "b" and word[1:].isdecimal() and len(word) < 16):
            actions.append(word if len(word) == 1 else f"b{int(word[1:])}")
        else:
            cards.append(word)
    try:
        return tuple(actions), parse_cards(" ".join(cards))
    except SixmaxError as error:
        raise SixmaxError(
            f"cannot read the line {text!r:.60}, which may hold x, f, c, b200 and cards: {error}"
        ) from None


def find_decision(
    text: str, tree: Tree, board: tuple[int, ...], *, any_cards: bool = False
) -> tuple[Node, tuple[int, ...]]:
    """The decision that a line leads to, and the cards dealt. With `any_cards` it may name none."""
    line, dealt = read_line(text)
    node = tree.follow(line)[-1]
    if not node.children:
        raise SixmaxError(f"nobody is left to act after {text!r:.60}: leave out its last action")
    if len(dealt) != node.street and (dealt or not any_cards):
        count = ("no card", "one card", "two cards")[node.street]
        raise SixmaxError(
            f"the line {text!r:.60} deals {count}: name each after its street, as in 'x x 7h x'"
        )
    require_distinct((*board, *dealt))
    return node, dealt
