"""The prior for a player: the styles' mean habits, moved from the published figures toward what was seen."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from sixmax_poker.model.action_model import Floats
from sixmax_poker.model.narrowing import Evidence
from sixmax_poker.model.posterior import Doubles, about_the_style, estimate
from sixmax_poker.model.profile import Profile, pack_row, unpack_row
from sixmax_poker.model.terms import HABITS, PAIRS, TERMS, Sizing
from sixmax_poker.model.tuned import tuned

_PUBLISHED_SHARES_WORTH_PLAYERS = 8
_USUAL_SIZES_WORTH_BETS = 2
_HALF_LIFE_HANDS = 10_000
_SURE = np.ones(1, np.float32)


class Population(NamedTuple):
    means: Floats
    """By [style, habit]."""
    shares: Floats
    log_sizes: Floats
    """By [style, kind of bet]."""

    def read(self, profile: Profile) -> tuple[Floats, Doubles]:
        """A player's habits followed by their usual bet sizes, and the chance of each style."""
        habits = np.empty(HABITS + len(Sizing), np.float32)
        styles = estimate(profile.evidence, self.means, self.shares, habits)
        prior = _USUAL_SIZES_WORTH_BETS * (styles[:, None] * self.log_sizes).sum(axis=0)
        habits[HABITS:] = np.exp((profile.sizes[1] + prior) / (profile.sizes[0] + _USUAL_SIZES_WORTH_BETS))
        return habits, styles

    def refitted(self, profiles: Iterable[Profile], hands_seen: int) -> "Population":
        """One step of expectation-maximisation. The published figures count as one player a style."""
        prior = published()
        tally, information = np.zeros_like(prior.means), np.zeros((len(prior.means), PAIRS), np.float32)
        players = _PUBLISHED_SHARES_WORTH_PLAYERS * prior.shares
        for profile in profiles:
            freshness = 0.5 ** ((hands_seen - profile.last_seen) / _HALF_LIFE_HANDS)
            weights = (freshness * self.read(profile)[1]).astype(np.float32)
            evidence = about_the_style(profile.evidence)
            tally += weights[:, None] * evidence.tally
            information += weights[:, None] * evidence.information
            players += weights
        means = np.empty_like(prior.means)
        for style, mean in enumerate(means):
            estimate(Evidence(tally[style], information[style]), prior.means[style : style + 1], _SURE, mean)
        return Population(means, players / players.sum(), prior.log_sizes)

    def pack(self) -> bytes:
        return pack_row(np.append(self.means, self.shares))

    @classmethod
    def unpack(cls, data: bytes) -> "Population":
        prior = published()
        _, numbers = unpack_row(data, prior.means.size + prior.shares.size)
        means, shares = np.split(numbers, [prior.means.size])
        return cls(means.reshape(prior.means.shape), np.maximum(shares, 1e-6), prior.log_sizes)


@cache
def published() -> Population:
    """The population before any hand is seen."""
    styles = tuned().styles.values()
    return Population(
        np.array([[style.habits[term.name] for term in TERMS] for style in styles], np.float32),
        np.array([style.share for style in styles], np.float32),
        np.log(np.array([style.sizes for style in styles], np.float32)),
    )
