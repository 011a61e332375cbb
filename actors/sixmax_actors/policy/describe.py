"""Moves and ranges in a few words, with no player's name. The adviser's prompt is made of them."""

from itertools import groupby

import numpy as np

from sixmax_poker.cards.deck import CLASS_NAMES, COMBO_CLASS
from sixmax_poker.cards.ranges import range_weights
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.equity import Range
from sixmax_schemas.poker import Move

_LIKELIEST_HANDS = 8


def describe_moves(snapshot: DecisionSnapshot) -> list[str]:
    """One line for each street."""
    position = {player.seat: player.position for player in snapshot.players}
    return [
        f"{street}: " + ", ".join(f"{position.get(move.seat, '?')} {_move(move)}" for move in moves)
        for street, moves in groupby(snapshot.moves, lambda move: move.street)
    ]


def describe_range(hands: Range) -> str:
    """How wide a range is and which starting hands weigh most in it, from its weights alone."""
    weights = range_weights(hands).astype(np.float64)
    if weights.min() == weights.max():
        return "any two cards"
    possible = np.bincount(COMBO_CLASS, weights > 0, len(CLASS_NAMES))
    by_class = np.bincount(COMBO_CLASS, weights, len(CLASS_NAMES)) / np.maximum(possible, 1)
    order = np.argsort(-by_class, kind="stable")[:_LIKELIEST_HANDS]
    likeliest = " ".join(CLASS_NAMES[place] for place in order if by_class[place] > 0)
    # The share of hands that an unweighted range of the same spread would hold.
    width = weights.sum() ** 2 / (weights**2).sum() / len(weights)
    return f"{width:.0%} of hands, likeliest {likeliest}"


def _move(move: Move) -> str:
    return (f"{move.kind} {move.total}" if move.added else move.kind) + (" all-in" if move.all_in else "")
