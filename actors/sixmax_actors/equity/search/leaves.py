"""The worth of a line where the search stops: at a fold, a showdown, or the end of the last street searched."""

import math

import numpy as np

from sixmax_actors.equity.jit import inline, jit, kernel
from sixmax_actors.equity.search.game import TINY, Game, Walk, start_walk, total
from sixmax_actors.opponents.action_model import Floats
from sixmax_actors.opponents.betting import DUST_BB, MAX_PLAYERS, Betting, acts_last, most_matched
from sixmax_actors.opponents.buckets import BUCKETS

# Later betting adds the pot, times the log of the stack-to-pot ratio, times a weighted sum of these.
FEATURES = (
    "base",
    "equity",
    "equity_squared",
    "strong_finish",
    "in_position",
    "in_position_equity",
    "multiway",
    "multiway_equity",
    "lead",
    "deep",
    "deep_equity",
    "suited",
    "pair",
    "connected",
    "high_cards",
    "sticky",
    "sticky_equity",
)
FEATURE_COUNT = len(FEATURES)
HAND_FEATURES = 4
"""`Game.hand_features` holds the four from `suited` on, then how sticky each player is."""

_DEEPEST_STACK_TO_POT = 40.0
_CAUTION_FROM_BB = 5.0
_DEEP_FROM_BB = 150.0


@inline
def cost(game: Game, table: Betting) -> float:
    """The hero's chips since the turn began, and a margin that grows with the stake, as the model can be wrong."""
    before: float = game.tables[0].put_in[game.hero]
    after: float = table.put_in[game.hero]
    margin = game.caution * max(0.0, after - before - _CAUTION_FROM_BB)
    return after - before + margin + game.deep_caution * max(0.0, after - max(before, _DEEP_FROM_BB))


@inline
def _rival(game: Game, table: Betting, player: int) -> bool:
    return player != game.hero and not table.folded[player]


@kernel
def _fill_duels(game: Game, walk: Walk, depth: int) -> None:
    """The hero's share against each live opponent alone."""
    table, runouts = walk.tables[depth], len(game.chances)
    ahead = table.street - game.tables[0].street
    for player in range(table.players):
        if _rival(game, table, player):
            slot, share = walk.slot_of[depth, player], walk.shares[player]
            for runout in range(runouts):
                share[runout] = 0
            for bucket in range(BUCKETS):
                weights, wins = walk.ranges[slot, bucket], game.wins[game.opponent_of[player], ahead, bucket]
                for runout in range(runouts):
                    share[runout] += weights[runout] * wins[runout]
            mass = walk.mass[slot]
            for runout in range(runouts):
                share[runout] /= mass[runout] + TINY


@kernel
def _fill_share(game: Game, walk: Walk, table: Betting, above_bb: float) -> None:
    """The hero's share against all who put in more than this, in the last row of `walk.shares`."""
    share = walk.shares[MAX_PLAYERS]
    for runout in range(len(share)):
        share[runout] = 1
    for player in range(table.players):
        if _rival(game, table, player) and table.put_in[player] > above_bb:
            duel = walk.shares[player]
            for runout in range(len(share)):
                share[runout] *= duel[runout]


@kernel
def fill_flat(walk: Walk, depth: int, gain: float) -> None:
    values, reach = walk.values[depth], walk.reach[depth]
    for runout in range(len(values)):
        values[runout] = np.float32(gain) * reach[runout]


@kernel
def add_showdown(game: Game, walk: Walk, depth: int) -> None:
    """Add the hero's share of the main pot and of each side pot that it is in."""
    table, values, reach = walk.tables[depth], walk.values[depth], walk.reach[depth]
    _fill_duels(game, walk, depth)
    floor, dead = -1.0, table.pot
    for player in range(table.players):
        dead -= table.put_in[player]
    while floor < table.put_in[game.hero] - DUST_BB:
        cap = table.put_in[game.hero]
        for player in range(table.players):
            if _rival(game, table, player) and table.put_in[player] > floor + DUST_BB:
                cap = min(cap, table.put_in[player])
        chips, dead = dead, 0.0
        for player in range(table.players):
            chips += max(0.0, min(table.put_in[player], cap) - max(floor, 0.0))
        _fill_share(game, walk, table, floor + DUST_BB)
        share = walk.shares[MAX_PLAYERS]
        for runout in range(len(values)):
            values[runout] += np.float32(chips) * share[runout] * reach[runout]
        floor = cap


@inline
def stack_behind(game: Game, table: Betting) -> float:
    behind: float = most_matched(table, game.hero) - table.bet[game.hero]
    return behind


@kernel
def fill_features(game: Game, walk: Walk, depth: int, features: Floats) -> None:
    """In big blinds, for a street that has just ended. Call it after `add_showdown`."""
    table, reach = walk.tables[depth], walk.reach[depth]
    _fill_share(game, walk, table, -1.0)
    share, likelihood = walk.shares[MAX_PLAYERS], total(reach) + 1e-30
    equity = squared = strong = 0.0
    for first in range(0, len(reach), game.per_card):
        won = met = 0.0
        for runout in range(first, first + game.per_card):
            won += reach[runout] * share[runout]
            met += reach[runout]
            strong += reach[runout] * share[runout] ** 8 / likelihood
        equity += won / likelihood
        squared += won * won / ((met + 1e-30) * likelihood)
    sticky = 0.0
    for player in range(table.players):
        if _rival(game, table, player):
            sticky += game.hand_features[HAND_FEATURES + player] / (table.live - 1)
    last, crowd = 1.0 * acts_last(table, game.hero), math.log(table.live - 1)
    room = math.log1p(min(max(stack_behind(game, table), 0.0) / table.pot, _DEEPEST_STACK_TO_POT))
    hand, lead, deep = game.hand_features, 1.0 * (table.raiser == game.hero), room - 2
    found = (
        *(
            1.0,
            equity,
            squared,
            strong,
            last,
            last * equity,
            crowd,
            crowd * equity,
            lead,
            deep,
            deep * equity,
        ),
        *(1.0 * hand[0], 1.0 * hand[1], 1.0 * hand[2], 1.0 * hand[3], sticky, sticky * equity),
    )
    for feature in range(FEATURE_COUNT):
        features[feature] = table.pot * room * found[feature]


@kernel
def add_outlook(game: Game, walk: Walk, depth: int, showdown_bb: float) -> None:
    """Add what the streets that are not searched are worth. It cannot cost more than giving up would."""
    features, reach, values = walk.cues, walk.reach[depth], walk.values[depth]
    fill_features(game, walk, depth, features)
    extra = 0.0
    for feature in range(FEATURE_COUNT):
        extra += game.outlook[feature] * features[feature]
    for runout in range(len(values)):
        values[runout] += np.float32(max(extra, -showdown_bb)) * reach[runout]


@jit
def appraise(game: Game) -> tuple[float, float, Floats]:
    """With no more betting: the hero's equity, its share of the pots in big blinds, and the features."""
    walk, features = start_walk(game), np.zeros(FEATURE_COUNT, np.float32)
    fill_flat(walk, 0, 0.0)
    add_showdown(game, walk, 0)
    fill_features(game, walk, 0, features)
    equity = 0.0
    for runout in range(len(game.chances)):
        equity += walk.reach[0, runout] * walk.shares[MAX_PLAYERS, runout]
    return equity, total(walk.values[0]), features
