"""The leaf value: what later betting adds to the hero's share of the pot, where the search stops early.

That is before the flop, and against several opponents. It is a linear regression, fitted by `lab.tuning`:

    leaf value = pot * log(1 + stack / pot) * sum of weight * feature
"""

import math

import numpy as np

from sixmax_poker.compiled.jit import jit, kernel
from sixmax_poker.model.action_model import Floats
from sixmax_poker.rules.compiled import DUST_BB, acts_last
from sixmax_poker.search.game import Game, Walk, start_walk, total
from sixmax_poker.search.leaves import add_showdown, fill_flat, fill_share, is_rival, stack_behind

# A feature is a condition times a strength, or one fact about the starting hand.
# Equity is against those who still have chips. Its square is taken after the next card, which rewards draws.
_STRENGTHS = ("any", "equity", "equity_squared", "strong_finish")
_CONDITIONS = (
    *("always", "multiway", "deep", "in_position", "paying", "betting", "large_pot", "leader"),
    *("paying_multiway", "paying_large_pot"),
)
_STARTING_HAND = ("suited", "pair", "connected", "high_cards")
LEAF_FEATURES = (
    *(f"{condition} {strength}" for condition in _CONDITIONS for strength in _STRENGTHS),
    *_STARTING_HAND,
)
_PRODUCTS = len(_CONDITIONS) * len(_STRENGTHS)

_DEEPEST_SPR = 40.0
_USUAL_LOG_SPR = 2.0
_USUAL_POT_BB, _LARGEST_LOG_POT = 12.0, 2.0


@kernel
def _strengths(game: Game, walk: Walk, depth: int) -> tuple[float, float, float, float]:
    reach = walk.reach[depth]
    fill_share(game, walk, walk.tables[depth], -1.0, DUST_BB)
    share, likelihood = walk.shares[0], total(reach) + 1e-30
    equity = squared = strong = 0.0
    for first in range(0, len(reach), game.showdowns.per_card):
        won = met = 0.0
        for runout in range(first, first + game.showdowns.per_card):
            won += reach[runout] * share[runout]
            met += reach[runout]
            strong += reach[runout] * share[runout] ** 8
        equity += won
        squared += won * won / (met + 1e-30)
    return 1.0, equity / likelihood, squared / likelihood, strong / likelihood


@kernel
def _fill_features(game: Game, walk: Walk, depth: int, features: Floats) -> float:
    """In big blinds, as a street ends. Call it after `add_showdown`. Returns the rivals' mean trust."""
    table, behind = walk.tables[depth], stack_behind(game, walk.tables[depth])
    rivals, log_spr, weight, paying, betting, trust = 0, 0.0, 1e-9, 0.0, 0.0, 0.0
    for player in range(table.players):
        if is_rival(game, table, player) and table.stack[player] > DUST_BB:
            stack = max(min(behind, table.stack[player]), 0.0)
            theirs = math.log1p(min(stack / table.pot, _DEEPEST_SPR))
            rivals, log_spr, weight = rivals + 1, max(log_spr, theirs), weight + theirs
            paying += theirs * game.tendencies[game.opponent_of[player], 0]
            betting += theirs * game.tendencies[game.opponent_of[player], 1]
            trust += theirs * game.trust[game.opponent_of[player]]
    crowd, last = math.log(max(rivals, 1)), 1.0 * acts_last(table, game.hero)
    deep, large = log_spr - _USUAL_LOG_SPR, min(math.log(table.pot / _USUAL_POT_BB), _LARGEST_LOG_POT)
    leader, paying, betting = 1.0 * (table.raiser == game.hero), paying / weight, betting / weight
    conditions = (1.0, crowd, deep, last, paying, betting, large, leader, paying * crowd, paying * large)
    strengths, feature = _strengths(game, walk, depth), 0
    for condition in conditions:
        for strength in strengths:
            features[feature] = table.pot * log_spr * condition * strength
            feature += 1
    for place in range(len(game.starting_hand)):
        features[_PRODUCTS + place] = table.pot * log_spr * game.starting_hand[place]
    return trust / weight


@kernel
def add_leaf_value(game: Game, walk: Walk, depth: int, showdown_bb: float) -> None:
    """Add what the streets that are not searched are worth. It cannot cost more than giving up would."""
    features, reach, values = walk.leaf_features, walk.reach[depth], walk.values[depth]
    trust, extra = _fill_features(game, walk, depth, features), 0.0
    for feature in range(len(features)):
        sound, learned = game.leaf_weights[0, feature], game.leaf_weights[1, feature]
        extra += (sound + trust * (learned - sound)) * features[feature]
    for runout in range(len(values)):
        values[runout] += np.float32(max(extra, -showdown_bb)) * reach[runout]


@jit
def appraise(game: Game) -> tuple[float, float, Floats]:
    """With no more betting: the hero's equity, its share of the pots in big blinds, and the features."""
    walk = start_walk(game)
    fill_flat(walk, 0, 0.0)
    add_showdown(game, walk, 0)
    _fill_features(game, walk, 0, walk.leaf_features)
    # In a raised pot, those who have only limped, posted a blind or are yet to act will mostly fold.
    table = walk.tables[0]
    fill_share(game, walk, table, 1 + DUST_BB if table.street == 0 and table.raises else -1.0, -1.0)
    equity = 0.0
    for runout in range(walk.reach.shape[1]):
        equity += walk.reach[0, runout] * walk.shares[0, runout]
    return equity, total(walk.values[0]), walk.leaf_features
