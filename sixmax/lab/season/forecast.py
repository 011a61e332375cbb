"""What simulated seasons say about a rank: a normal tail probability, with its generalised pivotal interval.

A final score is the sum of some 26,000 hands, so it is taken as normal. From n seasons with mean m and
standard deviation s, one bot reaches the score x with probability

    p = Phi(z)        z = (m - x) / s

The 95% interval is Phi of the middle 95% of z sqrt(V / (n - 1)) + Z / sqrt(n), where V is chi-squared on
n - 1 degrees of freedom and Z is standard normal. That is the exact noncentral t interval, found by sampling
because SciPy's inverse can take minutes far out in a tail.

An owner's bots never meet and share no reads, so the best of k reaches x with probability 1 - (1 - p)^k.
"""

from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist, fmean, quantiles, stdev

import numpy as np
from msgspec import Struct

from sixmax.arena.settings import STARTING_CHIPS
from sixmax.lab.interval import WinRate, ratio_with_margin, win_rate
from sixmax.lab.season.day import HOUR_S, Season, Setup
from sixmax_schemas.config import SeatRules

_PIVOT_SAMPLES = 20_000
_SEASON_DAYS = 14
# On day 12 of season 17 the leader had 2.07 million chips. Of the other ranks, only bb/100 were published.
_LEADER_17, _LEADER_17_BB_PER_100 = 2_070_000 * _SEASON_DAYS / 12, 575
RANK_SCORES = (
    # Season, rank, final score, and whether that is projected.
    (17, 1, _LEADER_17, True),
    (13, 1, 1_960_000, False),
    (17, 5, _LEADER_17 * 375 / _LEADER_17_BB_PER_100, True),
    (13, 5, 1_530_000, False),
    (17, 30, _LEADER_17 * 290 / _LEADER_17_BB_PER_100, True),
)


class Probability(Struct, frozen=True):
    probability: float
    ci95: tuple[float, float]

    def for_best_of(self, bots: int) -> "Probability":
        best, low, high = (1 - (1 - p) ** bots for p in (self.probability, *self.ci95))
        return Probability(best, (low, high))


class Rank(Struct, frozen=True):
    season: int
    rank: int
    score: int
    projected: bool
    seasons_reached: int
    one_bot: Probability | None
    best_bot: Probability | None
    """Both are None with fewer than two seasons."""


class Spread(Struct, frozen=True):
    mean: float
    ci95: tuple[float, float]
    """Of the mean."""
    standard_deviation: float
    lowest: int
    quartiles: list[float]
    highest: int


class MeanSeason(Struct, frozen=True):
    hands: float
    win_rate: WinRate
    busts: float
    rebuys: float
    moves: dict[str, float]
    hours_waiting: float


class Forecast(Struct, frozen=True, kw_only=True):
    policy: str
    field: str
    seed: int
    days: float
    bots: int
    buy_in: int
    seat: SeatRules
    complete: bool
    scores: list[int]
    """Of each finished season of one bot."""
    spread: Spread | None
    mean_season: MeanSeason | None
    ranks: list[Rank]
    fallbacks: int
    first_error: str


def forecast(setup: Setup, seasons: Sequence[Season], bots: int, *, complete: bool) -> Forecast:
    scores = [season.score for season in seasons]
    ranks = []
    for venue_season, rank, final_score, projected in RANK_SCORES:
        score = round(STARTING_CHIPS + (final_score - STARTING_CHIPS) * setup.days / _SEASON_DAYS)
        one_bot, reached = probability_of(score, scores), sum(each >= score for each in scores)
        best_bot = one_bot and one_bot.for_best_of(bots)
        ranks.append(Rank(venue_season, rank, score, projected, reached, one_bot, best_bot))
    return Forecast(
        policy=setup.policy.version,
        field=setup.field.name,
        seed=setup.seed,
        days=setup.days,
        bots=bots,
        buy_in=setup.buy_in,
        seat=setup.seat,
        complete=complete,
        scores=scores,
        spread=_spread(scores),
        mean_season=_mean_season(seasons) if seasons else None,
        ranks=ranks,
        fallbacks=sum(season.fallbacks for season in seasons),
        first_error=next((season.first_error for season in seasons if season.first_error), ""),
    )


def probability_of(score: float, scores: Sequence[float]) -> Probability | None:
    """That one more season reaches it, by the formula above."""
    if (n := len(scores)) < 2:
        return None
    # Scores are whole chips, and those of very short seasons can all be equal.
    z = (fmean(scores) - score) / max(stdev(scores), 1.0)
    rng, phi = np.random.default_rng(0), NormalDist().cdf
    scales = np.sqrt(rng.chisquare(n - 1, _PIVOT_SAMPLES) / (n - 1))
    low, high = np.quantile(z * scales + rng.normal(0, n**-0.5, _PIVOT_SAMPLES), [0.025, 0.975])
    return Probability(phi(z), (phi(low), phi(high)))


def _spread(scores: Sequence[int]) -> Spread | None:
    mean, margin = ratio_with_margin(scores, [1] * len(scores))
    if margin is None:
        return None
    quartiles = quantiles(scores, method="inclusive")
    return Spread(mean, (mean - margin, mean + margin), stdev(scores), min(scores), quartiles, max(scores))


def _mean_season(seasons: Sequence[Season]) -> MeanSeason:
    moves = sum((Counter(season.moves) for season in seasons), Counter[str]())
    return MeanSeason(
        hands=fmean(season.hands for season in seasons),
        win_rate=win_rate([season.profit for season in seasons], [season.hands for season in seasons]),
        busts=fmean(season.busts for season in seasons),
        rebuys=fmean(season.rebuys for season in seasons),
        moves={rule: count / len(seasons) for rule, count in sorted(moves.items())},
        hours_waiting=fmean(season.waited_s for season in seasons) / HOUR_S,
    )
