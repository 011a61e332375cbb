"""How well the model has been predicting a player. Each hand is predicted before it is learned from.

Three measures are kept as a sum and a weight, and shrunk toward those of the player's style:

    measure = (sum + prior's weight * style's measure) / (weight + prior's weight)

The *edges*, before the flop and after it, are the learned model's gain in log-likelihood over the sound
style, in nats a choice. *Optimism* is the log-odds by which the hero's chance at a showdown has been
overrated. With that chance e, the result r and the stake's weight w, it is one step of Fisher scoring:

    sum += w * (e - r)        weight += w^2 * variance of r
"""

import math
from typing import NamedTuple

import numpy as np

from sixmax_poker.compiled.jit import kernel
from sixmax_poker.model.action_model import Floats
from sixmax_poker.model.posterior import Doubles


class TrackRecord(NamedTuple):
    preflop_edge_nats: float
    edge_nats: float
    optimism: float


USUAL_EDGES_NATS = 0.05, 0.08
"""Before any hand."""
TALLY_SHAPE = (2, len(TrackRecord._fields))
"""The sums, then the weights."""

_PRIOR_WEIGHTS = np.array([60, 60, 0.2**-2])
_SMALL_STAKE_BB, _LARGE_STAKE_BB, _HEAVIEST = 3.0, 50.0, 2.0
# Nobody shows enough larger pots to be measured, and players put such stacks in only with the best hands.
_SEEN_STAKE_BB, _UNSEEN_OPTIMISM = 120.0, 1.0


def shrunk(prior: Doubles | float, tally: Doubles) -> Doubles:
    measures: Doubles = (tally[0] + _PRIOR_WEIGHTS * prior) / (tally[1] + _PRIOR_WEIGHTS)
    return measures


def marginal_tally(tally: Doubles) -> Doubles:
    """As evidence about a group, in which one member counts for no more than the prior."""
    marginal: Doubles = tally * _PRIOR_WEIGHTS / (tally[1] + _PRIOR_WEIGHTS)
    return marginal


@kernel
def _stake_weight(put_in_bb: float) -> float:
    """0 in a small pot and 1 in a large one. A range's errors add up with each bet that has narrowed it."""
    return min(
        math.log(max(put_in_bb / _SMALL_STAKE_BB, 1)) / math.log(_LARGE_STAKE_BB / _SMALL_STAKE_BB), _HEAVIEST
    )


@kernel
def unseen_overrating(put_in_bb: float) -> float:
    return _UNSEEN_OPTIMISM * math.log(max(put_in_bb / _SEEN_STAKE_BB, 1))


@kernel
def overrating(optimism: float, put_in_bb: float) -> float:
    """The log-odds to take off the hero's chance at a showdown for this stake."""
    return optimism * _stake_weight(put_in_bb) + unseen_overrating(put_in_bb)


def showdown_tally(weights: Floats, shares: Floats, shown: int, put_in_bb: float) -> tuple[float, float]:
    """Of optimism. `shares` is the hero's part of the pot against each combo, and `weights` the range."""
    chance = float((weights * shares).sum() / weights.sum())
    variance, stake = (
        float((weights * (shares - chance) ** 2).sum() / weights.sum()),
        _stake_weight(put_in_bb),
    )
    return stake * (chance - float(shares[shown])), stake**2 * variance
