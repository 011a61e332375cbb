"""The hand features: ramps in a bucket's strength, and in its rank within the player's own range.

    rank = (weight of the range that is weaker + half of the bucket's own) / weight of the range

A weak player goes by strength: top pair is top pair in any pot. A good one goes by rank, and so defends, bets
and bluffs about the same shares of whatever range the line has left.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.buckets import BUCKETS, DRAW_KIND, PREFLOP_PERCENTILE, STRENGTH
from sixmax_poker.compiled.jit import inline, kernel

Floats = NDArray[np.float32]


class HandFeature(IntEnum):
    """Each is centred on a usual hand, so that a change of slope leaves the frequency about the same."""

    ANY = 0
    PAIR = 1
    """Rises from no pair to a weak pair."""
    TOP_PAIR = 2
    STRONG = 3
    """Rises from top pair to a set."""
    NUTS = 4
    DRAW = 5
    MADE = 6
    """Rises all the way."""
    PLAYABLE = 7
    """Before the flop: minus the log-odds of the hand's percentile, zero at the top 30%."""
    PREMIUM = 8
    """The same, zero at the top 6%."""
    BEATEN = 9
    """The log of the share of hands that are better, from 0 for the nuts to 1 for the worst.

    It is not centred, so a term with it changes how every other hand plays and leaves the nuts alone.
    """
    RANK = 10
    """Rises through the whole range. The next four each rise through one part of it."""
    LOW_RANK = 11
    MIDDLE_RANK = 12
    HIGH_RANK = 13
    TOP_RANK = 14


HAND_FEATURE_COUNT = len(HandFeature)
_FIRST_RANKED = HandFeature.RANK.value
_RANK_RAMPS = np.array([(0, 1), (0, 0.3), (0.3, 0.6), (0.6, 0.85), (0.85, 1)], np.float32)


def _by_strength() -> Floats:
    features = np.zeros((2, _FIRST_RANKED, BUCKETS), np.float32)
    features[:, HandFeature.ANY] = 1
    before, after = features
    for feature, centre in (HandFeature.PLAYABLE, 0.3), (HandFeature.PREMIUM, 0.06):
        before[feature] = np.log(centre / (1 - centre) * (1 - PREFLOP_PERCENTILE) / PREFLOP_PERCENTILE)
    after[HandFeature.PAIR] = pair = np.interp(STRENGTH, (0.15, 0.55), (-0.7, 0.3))
    after[HandFeature.TOP_PAIR] = top_pair = np.interp(STRENGTH, (0.55, 0.85), (-0.4, 0.6))
    after[HandFeature.STRONG] = strong = np.interp(STRENGTH, (0.85, 0.97), (-0.1, 0.9))
    after[HandFeature.NUTS] = nuts = np.interp(STRENGTH, (0.97, 1), (0, 1))
    after[HandFeature.DRAW] = np.array((0, 0.4, 1))[DRAW_KIND]
    after[HandFeature.MADE] = 0.5 * pair + top_pair + strong + 0.5 * nuts
    after[HandFeature.BEATEN] = 1 - np.log(np.maximum(1 - STRENGTH, 0.002)) / np.log(0.002)
    return features


STRENGTH_FEATURES = _by_strength()
"""By [after the flop, feature, bucket]."""

# A draw ranks with the made hands that are worth about as much: it closes this share of the gap to the nuts.
_DRAW_WORTH = np.array((0, 0.3, 0.65))[DRAW_KIND]
_WEAKEST_FIRST = np.argsort([-PREFLOP_PERCENTILE, STRENGTH + _DRAW_WORTH * (1 - STRENGTH)], kind="stable")


@kernel
def fill_range_ranks(after_flop: int, shares: Floats, ranks: Floats) -> None:
    """By bucket. `shares` need not add up to one, and may be the same array as `ranks`."""
    weaker = np.float32(0)
    for bucket in _WEAKEST_FIRST[after_flop]:
        share = shares[bucket]
        ranks[bucket] = weaker + share / 2
        weaker += share
    for bucket in range(BUCKETS):
        ranks[bucket] /= weaker + np.float32(1e-30)


@inline
def add_feature(after_flop: int, feature: int, ranks: Floats, slope: np.float32, total: Floats) -> None:
    """Add `slope` times the feature, by bucket."""
    if feature < _FIRST_RANKED:
        values = STRENGTH_FEATURES[after_flop, feature]
        for bucket in range(BUCKETS):
            total[bucket] += slope * values[bucket]
        return
    low, high = _RANK_RAMPS[feature - _FIRST_RANKED, 0], _RANK_RAMPS[feature - _FIRST_RANKED, 1]
    mean, steepness = np.float32(1 - (low + high) / 2), np.float32(1 / (high - low))
    for bucket in range(BUCKETS):
        total[bucket] += slope * ((min(max(ranks[bucket], low), high) - low) * steepness - mean)


@kernel
def fill_hand_features(after_flop: int, ranks: Floats, features: Floats) -> None:
    """By [feature, bucket]."""
    for feature in range(HAND_FEATURE_COUNT):
        for bucket in range(BUCKETS):
            features[feature, bucket] = 0
        add_feature(after_flop, feature, ranks, np.float32(1), features[feature])
