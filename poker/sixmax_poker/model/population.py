"""The prior for a player, learned from the other players: empirical Bayes, by expectation-maximisation.

The E step gives each player's P(style). The M step sums the players' marginal evidence with those weights,
and takes its posterior mean under the model file's style, which so counts as one more player.
"""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import astuple

from sixmax_poker.model.action_model import Floats
from sixmax_poker.model.likelihood import Evidence
from sixmax_poker.model.posterior import Doubles, marginal_evidence, posterior_mean
from sixmax_poker.model.profile import Profile, Row
from sixmax_poker.model.terms import Terms, arrange
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.model import BetSizes, FittedModel

SHIPPED_MODEL_FILE = Path(__file__).with_name("shipped.json")

# How much data the model file's figures count for.
_SHARES_WORTH_PLAYERS = 8
_SIZES_WORTH_BETS = 2
_HALF_LIFE_HANDS = 10_000
_ONE_STYLE = np.ones(1, np.float32)
# Format 1 had one prior, and did not store its digest.
_FORMAT_1_PRIOR = "709b41d24dc790f6"


@cache
def shipped_model() -> FittedModel:
    return msgspec.json.decode(SHIPPED_MODEL_FILE.read_bytes(), type=FittedModel)


class Prior(NamedTuple):
    """A model file's styles as arrays."""

    names: tuple[str, ...]
    terms: Terms
    precision: Doubles
    styles: tuple[str, ...]
    means: Floats
    """By [style, term]."""
    shares: Floats
    log_sizes: Floats
    """By [style, field of `BetSizes`]."""

    @classmethod
    def of(cls, model: FittedModel) -> "Prior":
        names, terms = arrange(tuple(model.terms))
        styles = model.styles.values()
        for name in {name for style in styles for name in style.coefficients} - set(names):
            raise SixmaxError(f"a style has a coefficient for {name!r:.60}, which is not among the terms")
        return cls(
            names,
            terms,
            np.array([model.terms[name] ** -2 for name in names]),
            tuple(model.styles),
            np.array([[style.coefficients.get(name, 0) for name in names] for style in styles], np.float32),
            np.array([style.share for style in styles], np.float32),
            np.log(np.array([astuple(style.sizes) for style in styles], np.float32)),
        )

    def digest(self) -> str:
        return hashlib.sha256(
            msgspec.json.encode([self.names, self.styles, self.means.tolist()])
        ).hexdigest()[:16]


class Estimate(NamedTuple):
    coefficients: Floats
    sizes: BetSizes
    p_style: Doubles


class Population(NamedTuple):
    """The styles' means and shares, moved from the prior's toward the players seen."""

    prior: Prior
    means: Floats
    shares: Floats

    @classmethod
    def unseen(cls, prior: Prior) -> "Population":
        return cls(prior, prior.means, prior.shares)

    def estimate(self, profile: Profile) -> Estimate:
        prior, (bets, summed_logs) = self.prior, profile.sizes
        coefficients, p_style = posterior_mean(
            prior.terms, profile.evidence, prior.precision, self.means, self.shares
        )
        prior_logs = _SIZES_WORTH_BETS * (p_style[:, None] * prior.log_sizes).sum(axis=0)
        sizes = np.exp((summed_logs + prior_logs) / (bets + _SIZES_WORTH_BETS))
        return Estimate(coefficients, BetSizes(*sizes.tolist()), p_style)

    def refitted(self, profiles: Iterable[Profile], hands_seen: int) -> "Population":
        """One E step and one M step."""
        prior = self.prior
        vectors = np.zeros_like(prior.means)
        information = np.zeros((len(vectors), prior.terms.pair_starts[-1]), np.float32)
        players = _SHARES_WORTH_PLAYERS * prior.shares
        for profile in profiles:
            freshness = 0.5 ** ((hands_seen - profile.last_seen) / _HALF_LIFE_HANDS)
            weights = (freshness * self.estimate(profile).p_style).astype(np.float32)
            evidence = marginal_evidence(prior.terms, profile.evidence, prior.precision)
            vectors += weights[:, None] * evidence.information_vector
            information += weights[:, None] * evidence.information
            players += weights
        means = [
            posterior_mean(prior.terms, Evidence(vector, matrix), prior.precision, mean[None], _ONE_STYLE)[0]
            for vector, matrix, mean in zip(vectors, information, prior.means, strict=True)
        ]
        return Population(prior, np.array(means), players / players.sum())

    def pack(self) -> bytes:
        return Row.pack(np.append(self.means, self.shares), prior=self.prior.digest())

    @classmethod
    def unpack(cls, data: bytes, prior: Prior) -> "Population | None":
        """None if it was fitted under another prior. It can be fitted again from the profiles."""
        row = Row.unpack(data)
        if (row.prior or _FORMAT_1_PRIOR) != prior.digest():
            return None
        means, shares = np.split(row.vector(prior.means.size + prior.shares.size), [prior.means.size])
        return cls(prior, means.reshape(prior.means.shape), np.maximum(shares, 1e-6))
