"""The prior for a player, learned from the other players: empirical Bayes, by expectation-maximisation.

The E step gives each player's P(style). The M step sums the players' marginal evidence with those weights,
and takes its posterior mean under the model file's style, which so counts as one more player. The styles in
turn give evidence about one shift that they all share. Rare spots, such as huge pots, are learned that way.

How far a style's players differ is learned too, by MacKay's update: their squared distance from the style, in
the prior's standard deviations, over their degrees of freedom. Copies of one bot are so pooled almost fully.
"""

import hashlib
from collections.abc import Iterable
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from sixmax_poker.model.action_model import Floats
from sixmax_poker.model.likelihood import Evidence
from sixmax_poker.model.posterior import Doubles, marginal_evidence, posterior_mean, style_fits
from sixmax_poker.model.profile import Profile, Row
from sixmax_poker.model.terms import Terms, arrange
from sixmax_poker.model.track_record import USUAL_EDGES_NATS, TrackRecord, marginal_tally, shrunk
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.model import BetSizes, FittedModel

SHIPPED_MODEL_FILE = Path(__file__).with_name("shipped.json")

# How much data the model file's figures count for.
_SHARES_WORTH_PLAYERS = 8
_SIZES_WORTH_BETS = 2
_HALF_LIFE_HANDS = 10_000
_SPREAD_WORTH_FREEDOM = 5
_SPREAD_LIMITS = 0.1, 1.5
# For a term that is not pooled: the common shift's standard deviation, as a share of a player's.
_COMMON_SHIFT = 0.6
# The likelihood is only a local approximation, so it is raised to this power where it tells styles apart.
_TEMPERING = 0.7
# Play before the flop is learned quickly, and must not outvote the later streets, which need a style.
_P_ODD_PREFLOP = 0.05


@cache
def shipped_model() -> FittedModel:
    return msgspec.json.decode(SHIPPED_MODEL_FILE.read_bytes(), type=FittedModel)


class Prior(NamedTuple):
    """A model file's styles as arrays."""

    names: tuple[str, ...]
    terms: Terms
    precision: Doubles
    pooled_precision: Doubles
    styles: tuple[str, ...]
    means: Floats
    """By [style, term]."""
    shares: Floats
    log_sizes: Floats
    """By [style, field of `BetSizes`]."""
    records: Floats
    """By [style, field of `TrackRecord`]."""
    balanced: Floats
    """By style: 1 or 0, and a half for each if the file marks none."""
    diagonal: NDArray[np.intp]
    """Where each term meets itself in a matrix over the terms."""

    @classmethod
    def of(cls, model: FittedModel) -> "Prior":
        names, terms = arrange(tuple(model.terms))
        styles = model.styles.values()
        for name in {name for style in styles for name in style.coefficients} - set(names):
            raise SixmaxError(f"a style has a coefficient for {name!r:.60}, which is not among the terms")
        for name in model.pooled_terms.keys() - set(names):
            raise SixmaxError(f"{name!r:.60} is pooled, but is not among the terms")
        balanced = np.array([style.balanced for style in styles], np.float32)
        return cls(
            names,
            terms,
            np.array([model.terms[name] ** -2 for name in names]),
            np.array(
                [model.pooled_terms.get(name, _COMMON_SHIFT * model.terms[name]) ** -2 for name in names]
            ),
            tuple(model.styles),
            np.array([[style.coefficients.get(name, 0) for name in names] for style in styles], np.float32),
            np.array([style.share for style in styles], np.float32),
            np.log(np.array([astuple(style.sizes) for style in styles], np.float32)),
            np.array([TrackRecord(*USUAL_EDGES_NATS, style.optimism) for style in styles], np.float32),
            balanced if balanced.any() else balanced + 0.5,
            np.concatenate(
                [
                    first + np.arange(1, width + 1).cumsum() - 1
                    for first, width in zip(terms.pair_starts, np.diff(terms.starts), strict=False)
                ]
            ),
        )

    def digest(self) -> str:
        """It also changes with what a population holds."""
        return hashlib.sha256(
            msgspec.json.encode([Population._fields, self.names, self.styles, self.means.tolist()])
        ).hexdigest()[:16]


class Estimate(NamedTuple):
    coefficients: Floats
    sizes: BetSizes
    p_style: Doubles
    record: TrackRecord


class Population(NamedTuple):
    """What has been learned of each style, starting from the prior."""

    prior: Prior
    means: Floats
    shares: Floats
    spreads: Floats
    """The variance among its players, as a multiple of the prior's."""
    records: Floats
    """By [style, field of `TrackRecord`]."""

    @classmethod
    def unseen(cls, prior: Prior) -> "Population":
        return cls(prior, prior.means, prior.shares, np.ones_like(prior.shares), prior.records)

    def estimate(self, profile: Profile) -> Estimate:
        prior, (bets, summed_logs) = self.prior, profile.sizes
        p_style = self._p_style(profile.evidence)
        centre, precision = self._player_prior(p_style)
        prior_logs = _SIZES_WORTH_BETS * (p_style[:, None] * prior.log_sizes).sum(axis=0)
        sizes = np.exp((summed_logs + prior_logs) / (bets + _SIZES_WORTH_BETS))
        return Estimate(
            posterior_mean(prior.terms, profile.evidence, precision, centre),
            BetSizes(*sizes.tolist()),
            p_style,
            TrackRecord(*shrunk((p_style[:, None] * self.records).sum(axis=0), profile.tally).tolist()),
        )

    def refitted(self, profiles: Iterable[Profile], hands_seen: int) -> "Population":
        """One E step and one M step."""
        prior, terms = self.prior, self.prior.terms
        vectors = np.zeros_like(prior.means)
        information = np.zeros((len(vectors), terms.pair_starts[-1]), np.float32)
        # By style: its players, their squared distance from it, and their degrees of freedom.
        sums, tallies = np.zeros((len(vectors), 3)), np.zeros((2, *self.records.shape))
        for profile in profiles:
            p_style = self._p_style(profile.evidence)
            centre, precision = self._player_prior(p_style)
            weights = (0.5 ** ((hands_seen - profile.last_seen) / _HALF_LIFE_HANDS) * p_style)[:, None]
            evidence = marginal_evidence(terms, profile.evidence, precision)
            vectors += weights * evidence.information_vector
            information += weights * evidence.information
            distance = posterior_mean(terms, profile.evidence, precision, centre) - centre
            freedom = (evidence.information[prior.diagonal] / precision).sum()
            sums += weights * (1, (prior.precision * distance**2).sum(), freedom)
            tallies += weights * marginal_tally(profile.tally)[:, None]
        players, squares, freedom = sums.T
        by_style = list(map(Evidence, vectors, information))
        centres = prior.means + self._common_shift(by_style)
        means = [posterior_mean(terms, *pair) for pair in zip(by_style, repeat(prior.precision), centres)]
        shares = players + _SHARES_WORTH_PLAYERS * prior.shares
        # The style's own mean has used up about one player's degrees of freedom.
        freedom *= players / (players + 1)
        spreads = (squares + _SPREAD_WORTH_FREEDOM) / (freedom + _SPREAD_WORTH_FREEDOM)
        # As with the means, what all styles have shown moves the prior of each.
        residuals = np.array([tallies[0] - tallies[1] * prior.records, tallies[1]])
        common = shrunk(0, marginal_tally(residuals).sum(axis=1))
        records = prior.records + shrunk(common, residuals)
        learned = means, shares / shares.sum(), spreads.clip(*_SPREAD_LIMITS), records
        return Population(prior, *(np.array(part, np.float32) for part in learned))

    def _player_prior(self, p_style: Doubles) -> tuple[Floats, Doubles]:
        """The mean and the precision, averaged over the styles."""
        centre = (p_style[:, None] * self.means).sum(axis=0).astype(np.float32)
        return centre, self.prior.precision / (p_style * self.spreads).sum()

    def _p_style(self, evidence: Evidence) -> Doubles:
        """It goes by the prior's means: the learned ones would follow a player into the first style tried."""
        prior = self.prior
        fits = _TEMPERING * style_fits(prior.terms, evidence, prior.precision, prior.means)
        fits -= fits.max(axis=0)
        p_style: Doubles = self.shares * (np.exp(fits[:, 0]) + _P_ODD_PREFLOP) * np.exp(fits[:, 1])
        p_style /= p_style.sum()
        return p_style

    def _common_shift(self, by_style: list[Evidence]) -> Floats:
        """At no shift, a style's score is the prior's precision times how far its evidence moves it."""
        terms, precision = self.prior.terms, self.prior.precision
        score, information = np.zeros_like(self.means[0]), np.zeros_like(by_style[0].information)
        for evidence, mean in zip(by_style, self.prior.means, strict=True):
            score += precision * (posterior_mean(terms, evidence, precision, mean) - mean)
            information += marginal_evidence(terms, evidence, precision).information
        return posterior_mean(terms, Evidence(score, information), self.prior.pooled_precision, 0 * score)

    def pack(self) -> bytes:
        numbers = np.concatenate([self.means.ravel(), self.shares, self.spreads, self.records.ravel()])
        return Row.pack(numbers, prior=self.prior.digest())

    @classmethod
    def unpack(cls, data: bytes, prior: Prior) -> "Population | None":
        """None if it was fitted under another prior. It can be fitted again from the profiles."""
        row = Row.unpack(data)
        if row.prior != prior.digest():
            return None
        styles = len(prior.styles)
        ends = np.cumsum([prior.means.size, styles, styles, prior.records.size])
        means, shares, spreads, records = np.split(row.vector(ends[-1]), ends[:-1])
        shares, spreads = np.maximum(shares, 1e-6), spreads.clip(*_SPREAD_LIMITS)
        return cls(prior, means.reshape(styles, -1), shares, spreads, records.reshape(styles, -1))
