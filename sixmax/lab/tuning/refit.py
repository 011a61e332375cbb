"""Refits a model file: its styles to real hands by empirical Bayes, and its leaf values to play with clones.

The opponent model learns the hands as a bot would, and `Population.refitted` then moves each style toward
its players. The evidence is an expansion around the reads of its time, so a second pass starts from the
first one's styles. Only sums over players reach the model, and so no name does. The old styles stay beside
the new with a tenth of the share, for players unlike any in the hands.

    leaf weight = old + (fitted - old) * hands / (hands + 4,000)
"""

import math
from collections.abc import Callable, Sequence
from itertools import islice

import msgspec
import numpy as np
from msgspec.structs import replace

from sixmax.lab.parallel import JobRunner
from sixmax.lab.tuning.leaf_value import fit_leaf_weights, sample_sitting
from sixmax.lab.tuning.outside_check import score
from sixmax.simulator.fields import Field
from sixmax_poker.model.opponent_model import PLAYER_KEY, OpponentModel
from sixmax_poker.model.population import Population
from sixmax_poker.model.profile import Profile
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.model import BetSizes, FittedModel, Style

PASSES = 2

_EM_STEPS = 4
# How many players a style's old sizes count for, and how many bets make a player count as one.
_SIZES_WORTH_PLAYERS, _BETS_OF_A_PLAYER = 1.0, 5.0
_NEW_NAME = "type "
_WORTH_A_STYLE, _OLD_STYLES_SHARE = 0.02, 0.1
# The bounds of a model file.
_LEAST_SHARE, _MOST_STYLES = 0.001, 64
_OLD_LEAVES_WORTH_HANDS = 4000
_SITTING_HANDS = 500
_STRANGER_HANDS = 50


class _Sitting(msgspec.Struct):
    field: Field
    seed: str
    hands: int
    model: FittedModel


def refit_styles(
    model: FittedModel, hands: Sequence[FinishedHand], on_hand: Callable[[], None] = lambda: None
) -> FittedModel:
    refitted = model
    for _ in range(PASSES):
        learner = OpponentModel(model=refitted)
        for hand in hands:
            learner.learn(hand)
            on_hand()
        rows = (row for row in learner.state().rows if row.key.startswith(PLAYER_KEY))
        profiles = [Profile.unpack(row.data, learner.prior.names) for row in rows]
        population = Population.unseen(learner.prior)
        for _ in range(_EM_STEPS):
            population = population.refitted(profiles, learner.hands_seen)
        refitted = replace(model, styles=_styles(refitted, population, profiles))
    found = sorted(refitted.styles.values(), key=lambda style: -style.share)
    # A style may have moved far from what its name says.
    new = {
        f"{_NEW_NAME}{n}": style
        for n, style in enumerate(found, 1)
        if n == 1 or style.share >= _WORTH_A_STYLE
    }
    old = {name: style for name, style in model.styles.items() if not name.startswith(_NEW_NAME)}
    styles = _with_total(new, 1 - _OLD_STYLES_SHARE) | _with_total(old, _OLD_STYLES_SHARE)
    return replace(model, styles=dict(islice(styles.items(), _MOST_STYLES)))


def _with_total(styles: dict[str, Style], share: float) -> dict[str, Style]:
    total = sum(style.share for style in styles.values())
    return {
        name: replace(style, share=max(round(share * style.share / total, 4), _LEAST_SHARE))
        for name, style in styles.items()
    }


def _styles(model: FittedModel, population: Population, profiles: Sequence[Profile]) -> dict[str, Style]:
    prior = population.prior
    log_sizes, players = (
        _SIZES_WORTH_PLAYERS * prior.log_sizes,
        np.full_like(prior.log_sizes, _SIZES_WORTH_PLAYERS),
    )
    for profile in profiles:
        weights = population.estimate(profile).p_style[:, None] / (profile.sizes[0] + _BETS_OF_A_PLAYER)
        players, log_sizes = players + weights * profile.sizes[0], log_sizes + weights * profile.sizes[1]
    return {
        name: replace(
            model.styles[name],
            share=share,
            sizes=BetSizes(*sizes),
            coefficients={term: round(mean, 2) for term, mean in zip(prior.names, means, strict=True)},
        )
        for name, share, sizes, means in zip(
            prior.styles,
            population.shares.tolist(),
            np.exp(log_sizes / players).round(3).tolist(),
            population.means.clip(-100, 100).tolist(),
            strict=True,
        )
    }


def stranger_log_loss(model: FittedModel, hands: Sequence[FinishedHand]) -> float:
    """In nats for each opponent's move. The reads are emptied often, so that the priors do the work."""
    starts = range(0, len(hands), _STRANGER_HANDS)
    scores = [score([(hand, {}) for hand in hands[at : at + _STRANGER_HANDS]], model) for at in starts]
    return sum(each.model_log_loss * each.moves for each in scores) / sum(each.moves for each in scores)


def refit_leaves(
    model: FittedModel,
    field: Field,
    hands: int,
    seed: int,
    runner: JobRunner,
    on_hands: Callable[[int], None],
) -> FittedModel:
    count = math.ceil(hands / _SITTING_HANDS)
    # A duel's seed is a number, so no duel ever plays these deals.
    sittings = [
        _Sitting(field, f"refit-{seed}/{n}", len(range(n, hands, count)), model) for n in range(count)
    ]
    samples = {}
    for sitting, rows in runner(_sample, sittings):
        samples[sitting.seed] = rows
        on_hands(sitting.hands)
    if not any(samples.values()):
        return model
    fitted = fit_leaf_weights(np.array([row for key in sorted(samples) for row in samples[key]]))
    share, leaves = hands / (hands + _OLD_LEAVES_WORTH_HANDS), {}
    for street, weights in fitted.items():
        old = model.leaf_weights.get(street, {})
        leaves[street] = {
            name: round((1 - share) * old.get(name, 0) + share * weight, 3)
            for name, weight in weights.items()
        }
    return replace(model, leaf_weights=leaves)


def _sample(sitting: _Sitting) -> list[list[float]]:
    return list(sample_sitting(sitting.field, sitting.seed, sitting.hands, sitting.model).tolist())
