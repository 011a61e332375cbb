"""Follows one player's range through a hand, and weighs what the hand says about their habits."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.buckets import BUCKETS, HAND_FEATURE_COUNT, HAND_FEATURES
from sixmax_poker.compiled.jit import jit, kernel
from sixmax_poker.model.action_model import FLOOR, Answers, Floats, after_flop, cue_product, fill_chances
from sixmax_poker.model.terms import FACTORS, FIRST_PAIR, FIRST_TERM
from sixmax_schemas.equity import COMBOS

NOT_SHOWN = -1

# A surprise counts for more than its expected information, which keeps one odd move from overshooting.
_SURPRISE_SHARE = 0.25


class Evidence(NamedTuple):
    """All that has been seen of one player, as a Gaussian likelihood of their habits.

    It is a count with its denominator, in log-odds: `tally` divided by `information` gives the habits
    that the moves alone suggest. Both add up over hands, and fade by one factor.
    """

    tally: Floats
    information: Floats
    """Per pair of terms."""


@kernel
def fill_shares(weights: Floats, buckets: NDArray[np.uint8], shares: Floats) -> None:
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
    answers: Answers, player: int, habits: Floats, buckets: NDArray[np.uint8], weights: Floats
) -> tuple[Floats, Floats]:
    """Scale `weights` by the chance of each of the player's moves.

    Returns, for each row of theirs, the range just before it and the chance of a yes, both by bucket.
    """
    shares = np.zeros((len(answers.player), BUCKETS), np.float32)
    chances = np.zeros((len(answers.player), BUCKETS), np.float32)
    factor = np.empty(BUCKETS, np.float32)
    for row in range(len(answers.player)):
        if answers.player[row] == player:
            bucket_of = buckets[answers.street[row]]
            fill_shares(weights, bucket_of, shares[row])
            fill_chances(answers.question[row], habits, answers.cues[row], chances[row])
            likelihood = np.float32(1e-6)
            for bucket in range(BUCKETS):
                factor[bucket] = chances[row, bucket] if answers.yes[row] else 1 - chances[row, bucket]
                likelihood += factor[bucket] * shares[row, bucket]
            for bucket in range(BUCKETS):
                factor[bucket] /= likelihood
            for combo in range(COMBOS):
                weights[combo] *= factor[bucket_of[combo]]
    return shares, chances


@kernel
def _slope(chance: float) -> float:
    """Of a chance against its log-odds."""
    return (chance - FLOOR) * (1 - FLOOR - chance) / (1 - 2 * FLOOR)


@kernel
def _weigh_frequency(
    question: int, yes: bool, shares: Floats, chances: Floats, pull: Floats, information: Floats
) -> float:
    """What the answer says when the hand is unknown, by trait. Returns the predicted chance of a yes."""
    traits = HAND_FEATURES[after_flop(question)]
    expected = 0.0
    for bucket in range(BUCKETS):
        expected += shares[bucket] * chances[bucket]
    expected = min(max(expected, FLOOR), 1 - FLOOR)
    per_gradient = 1 / expected if yes else -1 / (1 - expected)
    weight = (1 - _SURPRISE_SHARE) / (expected * (1 - expected)) + _SURPRISE_SHARE * per_gradient**2
    for trait in range(HAND_FEATURE_COUNT):
        pull[trait] = 0
        for bucket in range(BUCKETS):
            pull[trait] += shares[bucket] * _slope(chances[bucket]) * traits[trait, bucket]
        for other in range(trait + 1):
            information[trait, other] = information[other, trait] = weight * pull[trait] * pull[other]
    for trait in range(HAND_FEATURE_COUNT):
        pull[trait] *= per_gradient
    return expected


@jit
def _weigh_shown(
    question: int, yes: bool, shares: Floats, chances: Floats, shown: int, pull: Floats, information: Floats
) -> None:
    """Add what the shown hand says beyond the moves: how it differs from the range that they left.

    Hands that reach a showdown are a biased sample, but so is that range, in the same way.
    """
    traits = HAND_FEATURES[after_flop(question)]
    scores = np.empty((HAND_FEATURE_COUNT, BUCKETS), np.float32)
    for trait in range(HAND_FEATURE_COUNT):
        mean = 0.0
        for bucket in range(BUCKETS):
            chance = chances[bucket]
            scores[trait, bucket] = traits[trait, bucket] * _slope(chance) / (chance if yes else chance - 1)
            mean += shares[bucket] * scores[trait, bucket]
        for bucket in range(BUCKETS):
            scores[trait, bucket] -= mean
        pull[trait] += scores[trait, shown]
    for trait in range(HAND_FEATURE_COUNT):
        for other in range(HAND_FEATURE_COUNT):
            expected = 0.0
            for bucket in range(BUCKETS):
                expected += shares[bucket] * scores[trait, bucket] * scores[other, bucket]
            seen = scores[trait, shown] * scores[other, shown]
            information[trait, other] += (1 - _SURPRISE_SHARE) * expected + _SURPRISE_SHARE * seen


@kernel
def _add_evidence(
    question: int, cues: Floats, habits: Floats, pull: Floats, information: Floats, evidence: Evidence
) -> None:
    """Spread one answer's gradient and information, taken at `habits`, from the traits to the terms."""
    first, last = FIRST_TERM[question], FIRST_TERM[question + 1]
    for term in range(first, last):
        cue = cue_product(term, cues)
        if cue == 0:
            continue
        evidence.tally[term] += cue * pull[FACTORS[term, 2]]
        pairs = FIRST_PAIR[question] + (term - first) * (term - first + 1) // 2 - first
        for other in range(first, last):
            shared = cue * cue_product(other, cues) * information[FACTORS[term, 2], FACTORS[other, 2]]
            evidence.tally[term] += shared * habits[other]
            if other <= term:
                evidence.information[pairs + other] += shared


@jit
def weigh(
    answers: Answers,
    player: int,
    habits: Floats,
    buckets: NDArray[np.uint8],
    possible: Floats,
    shown: int,
    evidence: Evidence,
) -> tuple[float, float]:
    """Add a finished hand to a player's evidence. `possible` is 1 for each hand that they could hold.

    Returns how far their first answer was from its prediction, and the variance expected of that.
    """
    weights = possible.copy()
    shares, chances = narrow(answers, player, habits, buckets, weights)
    pull, information = (
        np.empty(HAND_FEATURE_COUNT, np.float32),
        np.empty((HAND_FEATURE_COUNT, HAND_FEATURE_COUNT), np.float32),
    )
    final = np.empty(BUCKETS, np.float32)
    miss = variance = 0.0
    for row in range(len(answers.player)):
        if answers.player[row] != player:
            continue
        question, yes = answers.question[row], answers.yes[row]
        expected = _weigh_frequency(question, yes, shares[row], chances[row], pull, information)
        if variance == 0:
            miss, variance = yes - expected, expected * (1 - expected)
        if shown != NOT_SHOWN:
            bucket_of = buckets[answers.street[row]]
            fill_shares(weights, bucket_of, final)
            _weigh_shown(question, yes, final, chances[row], bucket_of[shown], pull, information)
        _add_evidence(question, answers.cues[row], habits, pull, information, evidence)
    return miss, variance
