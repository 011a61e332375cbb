"""The hero's table image: how often its bets of each size, on each street, have been made with weak hands.

    excess = weak bets - bets * size / (1 + 2 size),  which is zero for a balanced player
    image  = (excess - bets * the street's excess per bet) / (bets + PRIOR_BETS)

It is a situation feature of whoever faces such a bet, so a player who reads our sizes is seen to call more as
it rises. The street's mean is taken off, or anyone who calls a lot would seem to be reading us.

The real weakness of the hero's hand is another. Nobody can see that, so its coefficient measures how much the
model errs just where a bluff leans on it.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.bet_sizes import USUAL
from sixmax_poker.cards.buckets import PREFLOP_PERCENTILE, STRENGTH
from sixmax_poker.compiled.jit import inline, kernel
from sixmax_poker.model.action_model import Floats, Observations
from sixmax_poker.model.features import USUAL_SIZE, SituationFeature
from sixmax_poker.model.terms import Choice

IMAGE_SHAPE = (3, 2, len(USUAL.bets))
"""By [street after the flop, bet or raise, nearest size]."""
IMAGE_SIZE = math.prod(IMAGE_SHAPE)
USUAL_WEAKNESS = np.array([0.7, 0.35, 0.35, 0.35], np.float32)
"""By street."""

_PREFLOP_WEAKNESS = np.interp(PREFLOP_PERCENTILE, (0.05, 0.15), (0, 1))
_WEAKNESS = np.interp(STRENGTH, (0.5, 0.7), (1, 0))
_PRIOR_BETS = 6
_ANSWERS = (
    Choice.PREFLOP_PLAYS.value,
    Choice.PREFLOP_RAISES.value,
    Choice.CONTINUES.value,
    Choice.RAISES.value,
)
_RAISE_CHOICES = Choice.PREFLOP_RAISES.value, Choice.BETS.value, Choice.RAISES.value
_SIZES = np.array(USUAL.bets)
_LOG_CUTS = np.log(_SIZES[1:] * _SIZES[:-1]) / 2
_BALANCED = np.resize(_SIZES / (1 + 2 * _SIZES), IMAGE_SIZE)


def weakness_by_street(buckets: NDArray[np.uint8]) -> Floats:
    """Of a hand with these buckets by street."""
    return np.append(_PREFLOP_WEAKNESS[buckets[0]], _WEAKNESS[buckets[1:]]).astype(np.float32)


def image_of(bets: Floats) -> Floats:
    """`bets` has the number of bets by cell, and then their summed weakness."""
    made, excess = (part.reshape(IMAGE_SHAPE[0], -1) for part in (bets[0], bets[1] - bets[0] * _BALANCED))
    per_bet = excess.sum(axis=1, keepdims=True) / (made.sum(axis=1, keepdims=True) + 1e-9)
    image: Floats = ((excess - made * per_bet) / (made + _PRIOR_BETS)).astype(np.float32).ravel()
    return image


@inline
def _cell(street: int, x: Floats) -> int:
    log_size = (
        x[SituationFeature.SIZE.value] + x[SituationFeature.OVERBET.value] + x[SituationFeature.HUGE.value]
    )
    nearest = 0
    for cut in _LOG_CUTS:
        nearest += log_size + math.log(USUAL_SIZE) > cut
    return (2 * (street - 1) + int(x[SituationFeature.RERAISED.value])) * len(_SIZES) + nearest


@kernel
def fill_image(image: Floats, weakness: float, street: int, situation: Floats) -> None:
    """For a player who faces the hero's bet or raise."""
    # Before the flop the hero raises with weaker hands than others do, so zero is a strong hand there.
    situation[SituationFeature.BLUFFED.value] = weakness - (USUAL_WEAKNESS[street] if street else 0)
    if street:
        situation[SituationFeature.IMAGE.value] = image[_cell(street, situation)]


def show_image(seen: Observations, hero: int, weakness: Floats, image: Floats) -> Floats:
    """Fill in each answer to a bet of the hero's. Returns those bets, as `image_of` takes them."""
    bets = np.zeros((2, IMAGE_SIZE), np.float32)
    _add_image(seen, hero, weakness, image, bets)
    return bets


@kernel
def _add_image(seen: Observations, hero: int, weakness: Floats, image: Floats, bets: Floats) -> None:
    faces_hero = counted = False
    for row in range(len(seen.player)):
        choice, street = seen.choice[row], seen.street[row]
        if faces_hero and choice in _ANSWERS:
            fill_image(image, weakness[street], street, seen.situation[row])
            if street and not counted:
                cell, counted = _cell(street, seen.situation[row]), True
                bets[0, cell] += 1
                bets[1, cell] += weakness[street]
        if seen.yes[row] and choice in _RAISE_CHOICES:
            faces_hero, counted = seen.player[row] == hero, False
