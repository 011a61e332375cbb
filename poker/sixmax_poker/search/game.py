"""What a search is given, and the scratch space in which it walks the tree."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.buckets import BUCKETS
from sixmax_poker.compiled.jit import inline, jit, kernel
from sixmax_poker.model.action_model import Floats
from sixmax_poker.model.features import SITUATION_FEATURE_COUNT
from sixmax_poker.model.terms import Terms
from sixmax_poker.model.track_record import unseen_overrating
from sixmax_poker.rules.compiled import BETTING, MAX_PLAYERS, Betting, Kind
from sixmax_poker.search.showdowns import Showdowns

Integers = NDArray[np.int64]

# Nobody may raise within two rounds of this depth, so no line is longer.
MAX_DEPTH = 48
TINY = np.float32(1e-30)
_KINDS = len(Kind)


class Game(NamedTuple):
    showdowns: Showdowns
    tables: NDArray[Any]
    """One betting record: the turn to decide."""
    hero: int
    opponent_of: Integers
    """Each live player's row in the arrays that go by opponent."""
    terms: Terms
    coefficients: Floats
    """By [opponent, term]."""
    sizes: Floats
    """By [opponent, field of `BetSizes`]."""
    later_sizes: NDArray[np.float64]
    """The hero's, by [street, bet or raise, place]. Smallest first, and then zeros."""
    tendencies: Floats
    """By opponent: how much likelier than usual they are to pay off a large bet, and to bet."""
    starting_hand: Floats
    """The leaf features that describe the hero's two cards. They are zero after the flop."""
    image: Floats
    weakness: float
    """The hero's now, which stands for that on later streets too."""
    trust: Floats
    optimism: Floats
    """Both by opponent."""
    leaf_weights: Floats
    """A row for opponents with no trust, who are taken to be sound, and one for those with full trust."""
    caution: float
    caution_from_bb: float
    rarest_line: float
    """Lines less likely than this are not followed through their raises."""


class Walk(NamedTuple):
    """The state of a depth-first search. Down to `slot_of`, each array has a row per depth of the line."""

    tables: NDArray[Any]
    reach: Floats
    """The probability of the line and of each run-out."""
    values: Floats
    """The hero's gain on each run-out, times its reach."""
    actor: Integers
    branches: Integers
    branch: Integers
    """The one being visited."""
    kinds: Integers
    totals: NDArray[np.float64]
    """Each branch's move and street total."""
    p_move: Floats
    """By [kind of move, bucket], where an opponent acts."""
    slot_of: Integers
    """Which row of `ranges` and `mass` holds each player's range. A move writes only the mover's."""
    ranges: Floats
    mass: Floats
    """A range's total weight on each run-out."""
    situation: Floats
    ranks: Floats
    leaf_features: Floats
    duels: Floats
    ties: Floats
    """By [player, run-out]: the hero's share against that player alone, and the probability of a tie."""
    shares: Floats
    """By [point of the quadrature, run-out]. `fill_share` leaves its result in the first row."""


@jit
def start_walk(game: Game) -> Walk:
    runouts, slots = len(game.showdowns.p_runout), MAX_DEPTH + MAX_PLAYERS
    most_branches = 2 + game.later_sizes.shape[2]
    walk = Walk(
        tables=np.empty(MAX_DEPTH, BETTING),
        reach=np.empty((MAX_DEPTH, runouts), np.float32),
        values=np.empty((MAX_DEPTH, runouts), np.float32),
        actor=np.zeros(MAX_DEPTH, np.int64),
        branches=np.zeros(MAX_DEPTH, np.int64),
        branch=np.zeros(MAX_DEPTH, np.int64),
        kinds=np.zeros((MAX_DEPTH, most_branches), np.int64),
        totals=np.zeros((MAX_DEPTH, most_branches), np.float64),
        p_move=np.empty((MAX_DEPTH, _KINDS, BUCKETS), np.float32),
        slot_of=np.zeros((MAX_DEPTH, MAX_PLAYERS), np.int64),
        ranges=np.empty((slots, BUCKETS, runouts), np.float32),
        mass=np.zeros((slots, runouts), np.float32),
        situation=np.empty(SITUATION_FEATURE_COUNT, np.float32),
        ranks=np.empty(BUCKETS, np.float32),
        leaf_features=np.empty(game.leaf_weights.shape[1], np.float32),
        duels=np.empty((MAX_PLAYERS, runouts), np.float32),
        ties=np.zeros((MAX_PLAYERS, runouts), np.float32),
        shares=np.empty((3, runouts), np.float32),
    )
    table = walk.tables[0] = game.tables[0]
    reach = walk.reach[0]
    for runout in range(runouts):
        reach[runout] = game.showdowns.p_runout[runout]
    for player in range(table.players):
        if table.folded[player] or player == game.hero:
            continue
        slot = walk.slot_of[0, player] = MAX_DEPTH + player
        for bucket in range(BUCKETS):
            for runout in range(runouts):
                weight = game.showdowns.ranges[game.opponent_of[player], bucket, runout]
                walk.ranges[slot, bucket, runout] = weight
                walk.mass[slot, runout] += weight
        _favour_better_hands(game, walk, player)
        # A card that an opponent is likely to hold is that much less likely to come.
        for runout in range(runouts):
            reach[runout] *= walk.mass[slot, runout]
        scale = 1 / (total(reach) + TINY)
        for runout in range(runouts):
            reach[runout] *= scale
    return walk


@kernel
def _favour_better_hands(game: Game, walk: Walk, player: int) -> None:
    """In a pot that is huge already. Left to the showdown, it would make a bet seem to get more folds.

    Whole buckets are tilted, so before the river the odds move somewhat less than they would there.
    """
    tilt = math.expm1(unseen_overrating(matched_bb(game, game.tables[0], player)))
    if tilt == 0:
        return
    slot, wins = walk.slot_of[0, player], game.showdowns.wins[game.opponent_of[player], 0]
    for runout in range(walk.mass.shape[1]):
        tilted = 0.0
        for bucket in range(BUCKETS):
            walk.ranges[slot, bucket, runout] *= 1 + tilt * (1 - wins[bucket, runout])
            tilted += walk.ranges[slot, bucket, runout]
        for bucket in range(BUCKETS):
            walk.ranges[slot, bucket, runout] *= walk.mass[slot, runout] / (tilted + TINY)


@inline
def matched_bb(game: Game, table: Betting, player: int) -> float:
    """What both the hero and this player have put in."""
    matched: float = min(table.put_in[game.hero], table.put_in[player])
    return matched


@inline
def total(values: Floats) -> float:
    summed = 0.0
    for place in range(len(values)):
        summed += values[place]
    return summed
