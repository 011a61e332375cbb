"""What a search is given, and the scratch space in which it walks the tree."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.buckets import BUCKETS
from sixmax_poker.compiled.jit import inline, jit
from sixmax_poker.model.action_model import Floats
from sixmax_poker.model.situation import CUE_COUNT
from sixmax_poker.rules.compiled import BETTING, MAX_PLAYERS

Integers = NDArray[np.int64]

# Raises are capped per street, so no line is longer than this.
MAX_DEPTH = 48
MAX_BRANCHES = 6
TINY = np.float32(1e-30)


class Game(NamedTuple):
    """The first six are a `Showdowns`."""

    chances: Floats
    per_card: int
    ranges: Floats
    wins: Floats
    ties: Floats
    steps: Floats
    tables: NDArray[Any]
    """One betting record: the turn to decide."""
    hero: int
    opponent_of: Integers
    """Each live player's place in `ranges`, `wins` and `habits`."""
    habits: Floats
    tempers: Floats
    """By opponent: how much likelier than usual they are to pay off a large bet, and to bet."""
    starting_hand: Floats
    """The last of `outlook.FEATURES`, which are zero after the flop."""
    outlook: Floats
    """The worth of each of `outlook.FEATURES` when this street ends."""
    caution: float
    deep_caution: float
    rarest_line: float
    """Lines less likely than this are not followed through their raises."""


class Walk(NamedTuple):
    """A row per depth of the current line."""

    tables: NDArray[Any]
    reach: Floats
    """The chance of the line and of each run-out."""
    values: Floats
    """The hero's gain on each run-out, times its reach."""
    actor: Integers
    branches: Integers
    branch: Integers
    kinds: Integers
    totals: NDArray[np.float64]
    chances: Floats
    """Of each branch of an opponent, by bucket."""
    slot_of: Integers
    """Which row of `ranges` and `mass` holds each player's range. A move writes only the mover's."""
    ranges: Floats
    mass: Floats
    cues: Floats
    shares: Floats
    """Scratch: a row per player, and one more."""
    ties: Floats
    integrand: Floats


@jit
def start_walk(game: Game) -> Walk:
    runouts, slots = len(game.chances), MAX_DEPTH + MAX_PLAYERS
    walk = Walk(
        np.empty(MAX_DEPTH, BETTING),
        np.empty((MAX_DEPTH, runouts), np.float32),
        np.empty((MAX_DEPTH, runouts), np.float32),
        np.zeros(MAX_DEPTH, np.int64),
        np.zeros(MAX_DEPTH, np.int64),
        np.zeros(MAX_DEPTH, np.int64),
        np.zeros((MAX_DEPTH, MAX_BRANCHES), np.int64),
        np.zeros((MAX_DEPTH, MAX_BRANCHES), np.float64),
        np.empty((MAX_DEPTH, 3, BUCKETS), np.float32),
        np.zeros((MAX_DEPTH, MAX_PLAYERS), np.int64),
        np.empty((slots, BUCKETS, runouts), np.float32),
        np.zeros((slots, runouts), np.float32),
        np.empty(CUE_COUNT, np.float32),
        np.empty((MAX_PLAYERS + 1, runouts), np.float32),
        np.zeros((MAX_PLAYERS, runouts), np.float32),
        np.empty((2, runouts), np.float32),
    )
    table = walk.tables[0] = game.tables[0]
    reach = walk.reach[0]
    for runout in range(runouts):
        reach[runout] = game.chances[runout]
    for player in range(table.players):
        if table.folded[player] or player == game.hero:
            continue
        slot = walk.slot_of[0, player] = MAX_DEPTH + player
        for bucket in range(BUCKETS):
            for runout in range(runouts):
                weight = game.ranges[game.opponent_of[player], bucket, runout]
                walk.ranges[slot, bucket, runout] = weight
                walk.mass[slot, runout] += weight
        # A card that an opponent is likely to hold is that much less likely to come.
        for runout in range(runouts):
            reach[runout] *= walk.mass[slot, runout]
        scale = 1 / (total(reach) + TINY)
        for runout in range(runouts):
            reach[runout] *= scale
    return walk


@inline
def total(values: Floats) -> float:
    summed = 0.0
    for place in range(len(values)):
        summed += values[place]
    return summed
