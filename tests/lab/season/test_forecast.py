from random import Random
from statistics import NormalDist, fmean, stdev

import pytest
from scipy.stats import nct

from sixmax.lab.season.day import Season
from sixmax.lab.season.forecast import Probability, forecast, probability_of
from tests.lab.season.test_day import setup_of


@pytest.mark.parametrize(("seasons", "truth"), [(3, 0.5), (10, 0.02), (40, 0.9)])
def test_the_interval_covers_the_true_probability(seasons, truth):
    rng, scores = Random(0), NormalDist(1e6, 1e5)
    samples = ([rng.gauss(1e6, 1e5) for _ in range(seasons)] for _ in range(400))
    intervals = [probability_of(scores.inv_cdf(1 - truth), sample).ci95 for sample in samples]
    assert 0.92 <= sum(low <= truth <= high for low, high in intervals) / 400 <= 0.98


def test_the_interval_is_the_noncentral_t_one():
    scores = [900, 1000, 1040, 1100, 1250]
    t = (fmean(scores) - 950) / stdev(scores) * 5**0.5
    ends = [nct.cdf(t, 4, NormalDist().inv_cdf(p) * 5**0.5) for p in probability_of(950, scores).ci95]
    assert ends == pytest.approx([0.975, 0.025], abs=0.004)


def test_the_best_of_several_bots_needs_only_one_to_reach_it():
    assert Probability(0.5, (0.0, 0.75)).for_best_of(2) == Probability(0.75, (0.0, 0.9375))


def test_scores_stand_beside_the_published_ranks():
    scores = [1_430_000, 1_530_000, 1_630_000]
    seasons = [Season(number=0, balance=score, hands=25_000, rebuys=10) for score in scores]
    result = forecast(setup_of(days=14.0), seasons, 5, complete=True)
    assert [(each.season, each.rank, each.score, each.seasons_reached) for each in result.ranks] == [
        (17, 1, 2_415_000, 0),
        (13, 1, 1_960_000, 0),
        (17, 5, 1_575_000, 1),
        (13, 5, 1_530_000, 2),
        (17, 30, 1_218_000, 3),
    ]
    assert (result.ranks[3].one_bot.probability, result.ranks[3].best_bot.probability) == (0.5, 31 / 32)
    assert (result.spread.quartiles[1], result.spread.standard_deviation) == (1_530_000, 100_000)
    assert result.mean_season.win_rate.bb_per_100 == pytest.approx(302)
    assert forecast(setup_of(days=7.0), seasons, 1, complete=True).ranks[1].score == 982_500


def test_too_few_or_equal_scores_do_not_break_it():
    assert probability_of(10, [20]) is None
    assert probability_of(1000, [20] * 10).probability == 0
    assert forecast(setup_of(), [], 1, complete=False).spread is None
