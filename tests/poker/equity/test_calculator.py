import doctest
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sixmax
from sixmax import SixmaxError, calculator, equity
from sixmax_poker.cards.deck import CARD_NAMES, combo_name
from sixmax_poker.cards.ranges import parse_range
from sixmax_poker.equity.calculator import run_equity
from sixmax_poker.equity.stopping import BLOCK_TRIALS
from tests.poker.equity.spots import FLOP, OPENING, brute_force, job, timeless

# The hero and the opponents, the board, and dead cards. The ranges share cards.
SMALL_SPOTS = [
    (["AhKd", "AK,KQs:0.3,TT"], FLOP, ""),
    (["AKs,QQ:0.5", "AQs:0.25,KK", "AA:0.1,KQs"], "Qh7h2cJs", ""),
    (["AhKh", "AKs,AA:0.2", "AKs,KK:0.7", "AQs,QQ"], "Th9h2c3d", "Qs4h"),
    (["AKs", "AQs", "KQs", "AA:0.5,JJ", "KK,JTs:0.1", "QhQd,QsQc:0.3,9c9d"], "Th9h2c3d8s", ""),
    (["AcKd", "AdKc", "AhKs,AsQs:0.5"], "Ts7s2d", "3s"),
    (["JhJd", "random"], "Th9h2c3d8s", "Qs"),
    (["random", "7h7s", "AcKc,AdKd:0.4"], "Th9h2c3d8s", ""),
]


def assert_near(result, truth):
    assert abs(result.equity - truth) <= 4 * result.stderr + 1e-9


@pytest.mark.parametrize(("hands", "value"), [(OPENING, 0.465781), ("random", 0.539973)])
def test_exact_values_match_other_calculators_to_six_places(hands, value):
    result = equity("AhKd", FLOP, [hands])
    assert (round(result.equity, 6), result.stopped_by, result.stderr) == (value, "exact", 0)


@pytest.mark.parametrize(
    ("board", "opponents", "value", "rounding"),
    [
        ("", ["random"], 0.6532, 0.00005),
        (FLOP, [OPENING], 0.465781, 0),
        (FLOP, [OPENING] * 2, 0.251, 0.0005),
        ("", ["random"] * 5, 0.278, 0.001),
    ],
)
def test_sampled_values_match_other_calculators(board, opponents, value, rounding):
    result = equity("AhKd", board, opponents, trials=2_000_000)
    assert (result.trials, result.stopped_by) == (2_000_000, "trials")
    assert result.equity == pytest.approx(value, abs=4 * result.stderr + rounding)


def test_an_exact_result_counts_its_showdowns():
    assert equity("AhKd", FLOP, "random").trials == 1081 * 990
    assert equity("AhAs", "", "KdKc").trials == 1_712_304
    assert equity("random", FLOP + "3h4h", "random").trials == 1081 * 990


@pytest.mark.parametrize(("ranges", "board", "dead"), SMALL_SPOTS)
def test_enumeration_and_sampling_match_a_brute_force_count(ranges, board, dead):
    truth = brute_force(ranges, board, dead)
    exact = equity(ranges[0], board, ranges[1:], dead=dead)
    assert (exact.stopped_by, exact.equity) == ("exact", pytest.approx(truth, abs=1e-9))
    assert_near(equity(ranges[0], board, ranges[1:], dead=dead, trials=500_000), truth)


def test_two_wide_weighted_ranges_match_a_brute_force_count():
    ranges, board = ["22+:0.3,AT+,KJs+:0.8", "55+,A9+:0.6,QJ:0.1"], "Ah9h2cJd5s"
    result = equity(ranges[0], board, ranges[1], dead="3c")
    assert result.equity == pytest.approx(brute_force(ranges, board, "3c"), abs=1e-9)


@st.composite
def crowded_spots(draw):
    """Two to four ranges of a few weighted hands, all out of ten cards."""
    deck = draw(st.permutations(CARD_NAMES))
    hand = st.lists(st.sampled_from(deck[:10]), min_size=2, max_size=2, unique=True).map("".join)
    token = st.builds("{}:{}".format, hand, st.sampled_from([0.01, 0.3, 1]))
    ranges = draw(st.lists(st.lists(token, min_size=2, max_size=5).map(",".join), min_size=2, max_size=4))
    return (
        ranges,
        "".join(deck[10 : draw(st.integers(14, 15))]),
        "".join(deck[20 : draw(st.integers(20, 22))]),
    )


@given(crowded_spots())
def test_any_crowded_spot_matches_a_brute_force_count_or_is_refused(spot):
    ranges, board, dead = spot
    truth = brute_force(ranges, board, dead)
    for trials in (None, 20_000):
        if truth is None:
            with pytest.raises(SixmaxError, match=r"dealt|twice"):
                equity(ranges[0], board, ranges[1:], dead=dead, trials=trials)
        else:
            result = equity(ranges[0], board, ranges[1:], dead=dead, trials=trials)
            assert result.equity == pytest.approx(truth, abs=4.5 * result.stderr + (3e-4 if trials else 1e-9))


@settings(max_examples=20)
@given(st.permutations(CARD_NAMES), st.integers(2, 6), st.integers(3, 5))
def test_the_players_shares_add_up_to_the_pot(deck, players, board_size):
    hands = [deck[2 * player] + deck[2 * player + 1] for player in range(players)]
    board = deck[-board_size:]
    shares = [equity(hand, board, [other for other in hands if other != hand]).equity for hand in hands]
    assert sum(shares) == pytest.approx(1)


@pytest.mark.parametrize("opponents", range(1, 6))
def test_a_tie_counts_its_share(opponents):
    result = equity("2c3d", "AsKsQsJsTs", ["random"] * opponents, trials=1000)
    assert (result.equity, result.stderr) == (pytest.approx(1 / (opponents + 1)), 0)


@pytest.mark.parametrize(("ranges", "board", "dead"), SMALL_SPOTS[:3])
def test_two_standard_errors_cover_the_truth_95_times_in_100(ranges, board, dead):
    truth = brute_force(ranges, board, dead)
    results = [equity(ranges[0], board, ranges[1:], dead=dead, trials=2000, seed=n) for n in range(2000)]
    covered = np.mean([abs(result.equity - truth) <= 2 * result.stderr for result in results])
    assert 0.94 <= covered <= 0.97


def test_the_error_holds_when_it_decides_where_to_stop():
    results = [equity("AhKd", "", "random", stderr=0.002, seed=seed) for seed in range(600)]
    assert all(result.stopped_by == "stderr" and 0.0015 < result.stderr <= 0.002 for result in results)
    assert 0.93 <= np.mean([abs(result.equity - 0.6532) <= 2 * result.stderr for result in results]) <= 0.98


def test_five_opponents_who_can_only_just_be_dealt():
    opponents = ["AA,KK,QQ"] * 5
    turn = "Jh9h2c3d"
    # Every deal is two pairs of two ranks and one of the third, and the three kinds are equally likely.
    kinds = ["AA AA KK KK QQ", "AA AA KK QQ QQ", "AA KK KK QQ QQ"]
    truth = np.mean([brute_force(["5h4h", *kind.split()], turn) for kind in kinds])
    assert equity("5h4h", turn, opponents).equity == pytest.approx(truth)
    assert_near(equity("5h4h", turn, opponents, trials=200_000), truth)
    # Six players use up all twelve cards, and each has the same chance.
    assert_near(equity("AA,KK,QQ", "", opponents, trials=200_000), 1 / 6)


def test_a_deal_that_only_very_light_hands_allow_is_found():
    ranges = ["AA,22:0.000001"] * 3 + ["AA,KK:0.000001"]
    board = "Kh9h2c3d"
    assert_near(equity(ranges[0], board, ranges[1:], trials=100_000), brute_force(ranges, board))


def test_the_first_limit_that_is_reached_stops_the_sampling():
    assert equity("AhKd", trials=1000, stderr=0.0001).stopped_by == "trials"
    assert equity("AhKd", trials=10**9, stderr=0.01).stopped_by == "stderr"
    late = equity("AhKd", budget_s=1e-9)
    assert (late.stopped_by, late.trials) == ("budget", BLOCK_TRIALS)
    assert late.elapsed_s > 0
    assert equity("AhKd").trials == 1_000_000


def test_an_enumeration_that_runs_out_of_time_gives_a_fair_sample_instead():
    result = run_equity(job("AhAs", "KdKc"), out_of_time=lambda: True)
    assert result.stopped_by == "budget"
    assert_near(result, equity("AhAs", "", "KdKc").equity)


def test_a_seed_repeats_and_no_seed_does_not():
    first, again, other = (timeless(equity("AhKd", trials=50_000, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert len({equity("AhKd", trials=50_000, seed=None).equity for _ in range(5)}) > 1


def test_lists_and_weights_mean_what_the_text_does():
    expected = equity("AhKd", FLOP, ["22+,AK:0.5"], trials=5000)
    weights = parse_range("22+,AK:0.5")
    for hands in (weights, weights.tolist(), 4 * weights.astype(float), ["22+", "AK:0.5"]):
        assert equity(["Ah", "Kd"], ["7d", "Ts", "2c"], [hands], trials=5000).equity == expected.equity
    assert equity("AhKd", FLOP, weights, trials=5000).equity == expected.equity
    assert equity("AhKd", FLOP, ["QQ", "random"], trials=1).range_name == "QQ | random"


def test_memory_does_not_grow_with_trials():
    def peak_bytes(trials):
        tracemalloc.start()
        equity("AhKd", FLOP, [OPENING, "random"], trials=trials)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    equity("AhKd", FLOP, [OPENING, "random"], trials=1)
    assert peak_bytes(5_000_000) < 1.5 * peak_bytes(50_000)


@pytest.mark.parametrize("trials", [None, 1000])
@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"hero": "AhAh"}, "Ah appears twice"),
        ({"board": "Ah7d2c"}, "Ah appears twice"),
        ({"board": "7d7d2c"}, "7d appears twice"),
        ({"board": FLOP, "dead": "2c"}, "2c appears twice"),
        ({"opponents": ["KdQd"]}, "Kd appears twice"),
        ({"board": "7dXs2c"}, "'Xs' is not a card"),
        ({"board": 7}, "cards are text"),
        ({"board": "2c3c4c5c6c7c"}, "at most five cards, and this one has 6"),
        ({"opponents": ["QQ+,banana"]}, "cannot read 'banana'"),
        ({"opponents": []}, "one to five opponents, not 0"),
        ({"opponents": ["random"] * 6}, "one to five opponents, not 6"),
        ({"opponents": 2}, "a list of ranges"),
        ({"opponents": ["AA"], "board": "AsAd2c"}, r"'AA' cannot be dealt.*\(As Ad Ah\)"),
        ({"opponents": ["AA", "AA"]}, "cannot all be dealt"),
        ({"opponents": ["AA,KK,QQ"] * 5}, "cannot all be dealt"),
        ({"opponents": ["A2+"] * 4}, "cannot all be dealt"),
        ({"hero": "A2+", "opponents": ["A2+", "K2+", "A2+", "A2+", "A2+"]}, "cannot all be dealt"),
        ({"dead": CARD_NAMES[:44]}, "44 dead cards leave too few"),
        ({"opponents": [[1.0] * 169]}, "needs 1,326 weights"),
        ({"opponents": [[-1.0] * 1326]}, "negative or not a number"),
        ({"opponents": [[np.nan] * 1326]}, "negative or not a number"),
        ({"opponents": [np.zeros(1326)]}, "holds no hand"),
        ({"opponents": [None]}, "a range is text"),
        ({"opponents": [{"AA": 0.01, "72o": 1}]}, "cannot be a dict"),
        ({"opponents": {"AA": 0.01, "72o": 1}}, "cannot be a dict"),
        ({"stderr": "0.01"}, "standard error must be a number"),
        ({"budget_s": "1"}, "positive number of seconds"),
        ({"trials": 0}, "trials must be between 1 and"),
        ({"trials": 2.5}, "trials must be a whole number"),
        ({"stderr": 0}, "standard error must be between"),
        ({"budget_s": -1}, "positive number of seconds"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(question, cause, trials):
    with pytest.raises(SixmaxError, match=cause):
        equity(**{"hero": "AhKd", "trials": trials} | question)


def test_every_hand_against_a_range_is_each_hands_own_equity():
    weights = np.random.default_rng(1).random(1326) ** 3
    by_hand = sixmax.equity_by_hand("random", FLOP, weights, dead="9c")
    assert len(by_hand) == 48 * 47 // 2
    for hand in list(by_hand)[::37]:
        assert by_hand[hand] == pytest.approx(equity(hand, FLOP, [weights], dead="9c", stderr=1e-6).equity)


def test_every_hand_matches_a_brute_force_count_and_leaves_out_hands_that_cannot_be_dealt():
    hero, opponent, board = "AK,QQ", "AhKh,AhQd:0.25", "Qh7h2cJs"
    truths = {
        combo_name(combo): brute_force([combo_name(combo), opponent], board)
        for combo in np.flatnonzero(parse_range(hero))
    }
    expected = {hand: truth for hand, truth in truths.items() if truth is not None}
    assert len(expected) < len(truths)
    assert sixmax.equity_by_hand(hero, board, opponent) == pytest.approx(expected)


def test_every_hand_before_the_flop_is_sampled():
    by_hand = sixmax.equity_by_hand("AA,72o", max_boards=10_000)
    assert (by_hand["AsAh"], by_hand["7s2h"]) == pytest.approx((0.852, 0.346), abs=0.012)


def test_the_docstrings_examples_hold():
    assert doctest.testmod(calculator) == (0, 3)
