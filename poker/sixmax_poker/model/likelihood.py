"""What moves say about a player's hand, by Bayes' rule, and about their coefficients, by Fisher scoring.

    range:     weight(hand) *= P(move | hand's bucket), for each move
    evidence:  information += I,  and  information_vector += score + I @ beta

The score is the gradient of the move's log-likelihood at the present coefficients beta, with the unseen hand
summed out, and I is its Fisher information. Together they are a second-order expansion of the log-likelihood,
so hands add up, and no hand has to be kept.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.buckets import BUCKETS
from sixmax_poker.compiled.jit import jit, kernel
from sixmax_poker.model.action_model import (
    FLOOR,
    Floats,
    Observations,
    after_flop,
    fill_probabilities,
    situation_factor,
)
from sixmax_poker.model.hand_features import HAND_FEATURE_COUNT, fill_hand_features, fill_range_ranks
from sixmax_poker.model.terms import Terms
from sixmax_schemas.equity import COMBOS

Buckets = NDArray[np.uint8]

NOT_SHOWN = -1

# This share of I is the squared score, and the rest its expectation. It keeps one odd move from overshooting.
_EMPIRICAL_SHARE = 0.25
# So that one freak showing cannot decide between two models.
_UNLIKELIEST_HAND = 1e-5


class Evidence(NamedTuple):
    """A Gaussian likelihood of one player's coefficients, in information form."""

    information_vector: Floats
    """The information matrix times the coefficients that the moves alone suggest."""
    information: Floats
    """By pair of terms: see `Terms.pair_starts`."""


@kernel
def _fill_shares(weights: Floats, buckets: Buckets, shares: Floats) -> None:
    """Each bucket's share of a range."""
    for bucket in range(BUCKETS):
        shares[bucket] = 0
    for combo in range(COMBOS):
        shares[buckets[combo]] += weights[combo]
    total = np.float32(1e-30)
    for bucket in range(BUCKETS):
        total += shares[bucket]
    for bucket in range(BUCKETS):
        shares[bucket] /= total


@jit
def narrow(
    terms: Terms, seen: Observations, player: int, coefficients: Floats, buckets: Buckets, weights: Floats
) -> tuple[Floats, Floats, Floats]:
    """Scale `weights` by the probability of each of the player's moves.

    Returns, for each row of theirs, by bucket: the range just before it, the ranks, and P(yes).
    """
    shares = np.zeros((len(seen.player), BUCKETS), np.float32)
    p_yes = np.zeros((len(seen.player), BUCKETS), np.float32)
    ranks = np.zeros((len(seen.player), BUCKETS), np.float32)
    factor, first = np.empty(BUCKETS, np.float32), 0
    for row in range(len(seen.player)):
        if seen.player[row] == player:
            bucket_of = buckets[seen.street[row]]
            _fill_shares(weights, bucket_of, shares[row])
            choice = seen.choice[row]
            # The choices of one move all go by the range that came to it.
            first = first if seen.move[row] == seen.move[first] else row
            fill_range_ranks(after_flop(choice), shares[first], ranks[row])
            fill_probabilities(terms, choice, coefficients, seen.situation[row], ranks[row], p_yes[row])
            likelihood = np.float32(1e-6)
            for bucket in range(BUCKETS):
                factor[bucket] = p_yes[row, bucket] if seen.yes[row] else 1 - p_yes[row, bucket]
                likelihood += factor[bucket] * shares[row, bucket]
            for bucket in range(BUCKETS):
                factor[bucket] /= likelihood
            for combo in range(COMBOS):
                weights[combo] *= factor[bucket_of[combo]]
    return shares, ranks, p_yes


@jit
def log_likelihoods(
    terms: Terms,
    seen: Observations,
    player: int,
    tried: Floats,
    buckets: Buckets,
    possible: Floats,
    shown: int,
) -> NDArray[np.float64]:
    """Of a player's hand, by [row of coefficients, after the flop], and in a last row the number of choices.

    A shown hand counts with their last move.
    """
    logs = np.zeros((len(tried) + 1, 2))
    for each in range(len(tried)):
        weights, stage = possible.copy(), 0
        shares, _, p_yes = narrow(terms, seen, player, tried[each], buckets, weights)
        for row in range(len(seen.player)):
            if seen.player[row] == player:
                expected, stage = 0.0, after_flop(seen.choice[row])
                for bucket in range(BUCKETS):
                    expected += shares[row, bucket] * p_yes[row, bucket]
                logs[each, stage] += math.log(expected if seen.yes[row] else 1 - expected)
                logs[-1, stage] += each == 0
        if shown != NOT_SHOWN:
            logs[each, stage] += math.log(weights[shown] / weights.sum() + _UNLIKELIEST_HAND)
    return logs


@kernel
def _slope(probability: float) -> float:
    """The derivative of a floored probability with respect to its log-odds."""
    return (probability - FLOOR) * (1 - FLOOR - probability) / (1 - 2 * FLOOR)


@kernel
def _score_unseen(
    features: Floats, yes: bool, shares: Floats, p_yes: Floats, score: Floats, information: Floats
) -> float:
    """One choice's score and information by hand feature, with the hand unknown. Returns P(yes)."""
    expected = 0.0
    for bucket in range(BUCKETS):
        expected += shares[bucket] * p_yes[bucket]
    expected = min(max(expected, FLOOR), 1 - FLOOR)
    per_gradient = 1 / expected if yes else -1 / (1 - expected)
    weight = (1 - _EMPIRICAL_SHARE) / (expected * (1 - expected)) + _EMPIRICAL_SHARE * per_gradient**2
    for k in range(HAND_FEATURE_COUNT):
        score[k] = 0
        for bucket in range(BUCKETS):
            score[k] += shares[bucket] * _slope(p_yes[bucket]) * features[k, bucket]
        for other in range(k + 1):
            information[k, other] = information[other, k] = weight * score[k] * score[other]
    for k in range(HAND_FEATURE_COUNT):
        score[k] *= per_gradient
    return expected


@jit
def _score_hindsight(
    features: Floats,
    yes: bool,
    before: Floats,
    final: Floats,
    p_yes: Floats,
    shown: int,
    score: Floats,
    information: Floats,
) -> None:
    """Add what came to light later about the hand that made this choice: the later moves, then its showing.

    So a player who bets and then folds to a raise is seen to bet weak hands. Hands that reach a showdown are
    a biased sample, but so is the `final` range that they are compared with, in the same way.
    """
    scores, later = np.empty((HAND_FEATURE_COUNT, BUCKETS), np.float32), np.empty(HAND_FEATURE_COUNT)
    for k in range(HAND_FEATURE_COUNT):
        at_the_end = at_the_time = likelihood = 0.0
        for bucket in range(BUCKETS):
            p = p_yes[bucket]
            scores[k, bucket] = features[k, bucket] * _slope(p) / (p if yes else p - 1)
            weight = before[bucket] * (p if yes else 1 - p)
            at_the_end += final[bucket] * scores[k, bucket]
            at_the_time += weight * scores[k, bucket]
            likelihood += weight
        later[k] = at_the_end - at_the_time / (likelihood + 1e-30)
        for bucket in range(BUCKETS):
            scores[k, bucket] -= at_the_end
        score[k] += later[k] + (0 if shown == NOT_SHOWN else scores[k, shown])
    for k in range(HAND_FEATURE_COUNT):
        for other in range(HAND_FEATURE_COUNT):
            information[k, other] += later[k] * later[other]
            if shown != NOT_SHOWN:
                expected = 0.0
                for bucket in range(BUCKETS):
                    expected += final[bucket] * scores[k, bucket] * scores[other, bucket]
                empirical = scores[k, shown] * scores[other, shown]
                information[k, other] += (1 - _EMPIRICAL_SHARE) * expected + _EMPIRICAL_SHARE * empirical


@kernel
def _add_to_terms(
    terms: Terms,
    choice: int,
    situation: Floats,
    beta: Floats,
    by_feature: tuple[Floats, Floats],
    evidence: Evidence,
) -> None:
    """The chain rule, from a score and information by hand feature to the same by term."""
    (score, information), first, last = by_feature, terms.starts[choice], terms.starts[choice + 1]
    for term in range(first, last):
        factor, k = situation_factor(terms, term, situation), terms.factors[term, 2]
        if factor == 0:
            continue
        evidence.information_vector[term] += factor * score[k]
        pairs = terms.pair_starts[choice] + (term - first) * (term - first + 1) // 2 - first
        for other in range(first, last):
            shared = (
                factor * situation_factor(terms, other, situation) * information[k, terms.factors[other, 2]]
            )
            evidence.information_vector[term] += shared * beta[other]
            if other <= term:
                evidence.information[pairs + other] += shared


@jit
def add_evidence(
    terms: Terms,
    seen: Observations,
    player: int,
    coefficients: Floats,
    buckets: Buckets,
    possible: Floats,
    shown: int,
    evidence: Evidence,
) -> tuple[float, float]:
    """Add a finished hand to a player's evidence. `possible` is 1 for each hand that they could hold.

    Returns the residual of their first choice, and its variance under the model.
    """
    weights = possible.copy()
    shares, ranks, p_yes = narrow(terms, seen, player, coefficients, buckets, weights)
    score, final = np.empty(HAND_FEATURE_COUNT, np.float32), np.empty(BUCKETS, np.float32)
    information = np.empty((HAND_FEATURE_COUNT, HAND_FEATURE_COUNT), np.float32)
    features = np.empty((HAND_FEATURE_COUNT, BUCKETS), np.float32)
    residual = variance = 0.0
    for row in range(len(seen.player)):
        if seen.player[row] != player:
            continue
        choice, yes = seen.choice[row], seen.yes[row]
        fill_hand_features(after_flop(choice), ranks[row], features)
        expected = _score_unseen(features, yes, shares[row], p_yes[row], score, information)
        if variance == 0:
            residual, variance = yes - expected, expected * (1 - expected)
        bucket_of = buckets[seen.street[row]]
        _fill_shares(weights, bucket_of, final)
        shown_bucket = NOT_SHOWN if shown == NOT_SHOWN else int(bucket_of[shown])
        _score_hindsight(features, yes, shares[row], final, p_yes[row], shown_bucket, score, information)
        _add_to_terms(terms, choice, seen.situation[row], coefficients, (score, information), evidence)
    return residual, variance
