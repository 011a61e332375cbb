"""What later betting is worth where the search does not look ahead: before the flop, and multiway.

It is the pot, times the log of the stack-to-pot ratio, times a weighted sum of `FEATURES`.
"""

import math

import numpy as np

from sixmax_poker.compiled.jit import jit, kernel
from sixmax_poker.model.action_model import Floats
from sixmax_poker.rules.compiled import DUST_BB, MAX_PLAYERS, acts_last
from sixmax_poker.search.game import Game, Walk, start_walk, total
from sixmax_poker.search.leaves import add_showdown, fill_flat, fill_share, is_rival, stack_behind

# Equity is against those who still have chips. Its square is taken after the next card, which rewards draws.
_STRENGTHS = ("any", "equity", "equity_squared", "strong_finish")
_SETTINGS = ("always", "multiway", "deep", "in_position", "paying", "betting")
_STARTING_HAND = ("suited", "pair", "connected", "high_cards")
FEATURES = (*(f"{setting} {strength}" for setting in _SETTINGS for strength in _STRENGTHS), *_STARTING_HAND)
FEATURE_COUNT = len(FEATURES)
_PRODUCTS = len(_SETTINGS) * len(_STRENGTHS)

_DEEPEST_STACK_TO_POT = 40.0
_USUAL_ROOM = 2.0


@kernel
def _strengths(game: Game, walk: Walk, depth: int) -> tuple[float, float, float, float]:
    reach = walk.reach[depth]
    fill_share(game, walk, walk.tables[depth], -1.0, DUST_BB)
    share, likelihood = walk.shares[MAX_PLAYERS], total(reach) + 1e-30
    equity = squared = strong = 0.0
    for first in range(0, len(reach), game.per_card):
        won = met = 0.0
        for runout in range(first, first + game.per_card):
            won += reach[runout] * share[runout]
            met += reach[runout]
            strong += reach[runout] * share[runout] ** 8
        equity += won
        squared += won * won / (met + 1e-30)
    return 1.0, equity / likelihood, squared / likelihood, strong / likelihood


@kernel
def _fill_features(game: Game, walk: Walk, depth: int, features: Floats) -> None:
    """In big blinds, for a street that has just ended. Call it after `add_showdown`."""
    table, behind = walk.tables[depth], stack_behind(game, walk.tables[depth])
    rivals, room, rooms, paying, betting = 0, 0.0, 1e-9, 0.0, 0.0
    for player in range(table.players):
        if is_rival(game, table, player) and table.stack[player] > DUST_BB:
            stack = max(min(behind, table.stack[player]), 0.0)
            theirs = math.log1p(min(stack / table.pot, _DEEPEST_STACK_TO_POT))
            rivals, room, rooms = rivals + 1, max(room, theirs), rooms + theirs
            paying += theirs * game.tempers[game.opponent_of[player], 0]
            betting += theirs * game.tempers[game.opponent_of[player], 1]
    crowd, last = math.log(max(rivals, 1)), 1.0 * acts_last(table, game.hero)
    settings = (1.0, crowd, room - _USUAL_ROOM, last, paying / rooms, betting / rooms)
    strengths, feature = _strengths(game, walk, depth), 0
    for setting in settings:
        for strength in strengths:
            features[feature] = table.pot * room * setting * strength
            feature += 1
    for trait in range(FEATURE_COUNT - _PRODUCTS):
        features[_PRODUCTS + trait] = table.pot * room * game.starting_hand[trait]


@kernel
def add_outlook(game: Game, walk: Walk, depth: int, showdown_bb: float) -> None:
    """Add what the streets that are not searched are worth. It cannot cost more than giving up would."""
    features, reach, values = walk.cues, walk.reach[depth], walk.values[depth]
    _fill_features(game, walk, depth, features)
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
    _fill_features(game, walk, 0, features)
    fill_share(game, walk, walk.tables[0], -1.0, -1.0)
    equity = 0.0
    for runout in range(len(game.chances)):
        equity += walk.reach[0, runout] * walk.shares[MAX_PLAYERS, runout]
    return equity, total(walk.values[0]), features
