from random import Random

import pytest
from scipy.special import stdtrit

from sixmax.lab.interval import student_t, win_rate
from sixmax.simulator.tally import Tally, latency_s


@pytest.mark.parametrize(
    ("quantile", "degrees", "printed"),
    [(0.975, 1, 12.706), (0.975, 5, 2.571), (0.975, 29, 2.045), (0.999, 3, 10.215), (0.999, 29, 3.396)],
)
def test_students_t_against_printed_tables(quantile, degrees, printed):
    assert student_t(quantile, degrees) == pytest.approx(printed, abs=0.002)


def test_a_worked_interval():
    # Sittings of 10, 20 and 60 bb/100: a mean of 30, and a standard error of 15.275.
    rate = win_rate([200, 400, 1200], [100] * 3)
    assert rate.bb_per_100 == pytest.approx(30)
    assert rate.ci95 == pytest.approx((30 - 65.72, 30 + 65.72), abs=0.01)
    assert str(rate) == "+30.0 (-35.7 to +95.7)"


def test_one_sitting_has_no_interval():
    assert win_rate([200], [100]).ci95 is None and win_rate([], []).ci95 is None


def test_the_interval_covers_the_truth_when_sittings_differ_in_size():
    rng, covered = Random(1), 0
    for _ in range(1000):
        hands = [rng.randint(50, 150) for _ in range(30)]
        low, high = win_rate([rng.gauss(2 * n, 300 * n**0.5) for n in hands], hands).ci95
        covered += low < 10 < high
    assert 930 <= covered <= 970


def test_latency_quantiles_span_sittings():
    tallies = [Tally(decisions=98, latencies={-80: 98}), Tally(decisions=2, latencies={8: 2})]
    assert [latency_s(tallies, quantile) for quantile in (0.5, 0.98, 0.99)] == [2**-10, 2**-10, 2]


@pytest.mark.parametrize("degrees", [199, 200, 26_000])
@pytest.mark.parametrize("quantile", [0.975, 1 - 0.025 / 2000])
def test_students_t_is_scipys(quantile, degrees):
    assert student_t(quantile, degrees) == pytest.approx(stdtrit(degrees, quantile), rel=1e-6)
