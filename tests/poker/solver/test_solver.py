import math
import tracemalloc

import numpy as np
import pytest

import sixmax
from sixmax import SixmaxError
from sixmax_poker.cards.deck import CARD_NAMES, combo_name, live_combos, parse_cards
from sixmax_poker.cards.ranges import parse_range
from sixmax_poker.solver.spot import weight_met
from tests.poker.solver import plain

RIVER = "Ks7d2c9h4s"
ALL_IN_ONLY = {street: {} for street in ("flop", "turn", "river")}


def nuts_or_air(stack=100, **options):
    """OOP has 6 winning hands and 12 losing ones."""
    return sixmax.solve(
        RIVER, "AA,65o", "QQ", 100, stack, **{"sizes": ALL_IN_ONLY, "target_percent": 0.005} | options
    )


def by_hand(hands):
    return {combo_name(combo): float(weight) for combo, weight in enumerate(parse_range(hands)) if weight}


@pytest.mark.parametrize("bet", [50, 100, 200])
def test_nuts_or_air_against_a_bluff_catcher(bet):
    solution, odds = nuts_or_air(bet), bet / (100 + bet)
    assert solution.value_oop == pytest.approx(100 * (1 + odds) / 3, abs=0.02)
    assert solution.strategy("", "AA")[f"b{bet}"] == pytest.approx(1, abs=0.01)
    assert solution.strategy("", "65o")[f"b{bet}"] == pytest.approx(odds / 2, abs=0.01)
    assert solution.strategy(f"b{bet}")["c"] == pytest.approx(1 - odds, abs=0.01)
    assert solution.values(f"b{bet}", "QhQd") == pytest.approx({"f": 0, "c": 0}, abs=0.2)
    assert solution.values("", "AA")[f"b{bet}"] == pytest.approx(100 + bet * (1 - odds), abs=1)


@pytest.mark.parametrize(
    ("board", "oop", "ip", "stack"),
    [
        ("Qh9h4c2sTh", "AKs,QJs:0.3,99,8h7h,A4s:0.7", "AQo:0.5,KJs,TT,AKs,5h4h", 900),
        ("Td9d6hQh", "AKs,77:0.5", "AKs:0.3,T9s", 250),
        ("Kh8h5h2h", "AKo:0.6", "QQ", 100),
    ],
    ids=["river", "two equivalent suits", "three equivalent suits"],
)
def test_a_plain_best_response_finds_the_stated_exploitability(board, oop, ip, stack):
    sizes = {street: {"bets": [0.5], "raises": [1]} for street in ("turn", "river")}
    solution = sixmax.solve(board, oop, ip, 100, stack, sizes=sizes, iterations=25)
    ranges = by_hand(oop), by_hand(ip)
    best = [plain.best_response(solution.strategy, me, board, ranges, 100, stack, 0.5, 1) for me in (0, 1)]
    assert best == pytest.approx([solution.best_response_oop, solution.best_response_ip], abs=0.002)
    assert solution.exploitability_percent == pytest.approx((sum(best) - 100) / 2, abs=0.002)
    assert solution.exploitability_percent > 0.05


@pytest.mark.parametrize("flop", ["Kh8h5h", pytest.param("Kh8d8c", marks=pytest.mark.slow)])
def test_a_flop_is_worth_the_turns_under_it(flop):
    ranges = "AKs,QQ:0.5,76s", "AQs,JJ,98s"
    options = {"pot": 100, "stack": 400, "sizes": ALL_IN_ONLY, "target_percent": 0.03, "threads": 1}
    solved = sixmax.solve(flop, *ranges, **options)
    root, behind = solved.node(""), solved.node("x")
    checks = [
        parse_range(hands) * node.in_range * node.strategy[0]
        for hands, node in zip(ranges, (root, behind), strict=True)
    ]
    value = weight = 0
    for card in (card for card in CARD_NAMES if card not in flop):
        oop, ip = (reach * live_combos(parse_cards(card)) for reach in checks)
        pairs = oop @ weight_met(ip)
        turn, under = sixmax.solve(flop + card, oop, ip, **options), solved.node(f"x x {card}")
        value, weight = value + pairs * turn.value_oop, weight + pairs
        assert np.nansum(
            under.weights * under.strategy * under.values
        ) / under.weights.sum() == pytest.approx(turn.value_oop, abs=1)
    checked = behind.weights * behind.strategy[0]
    assert 100 - np.nansum(checked * behind.values[0]) / checked.sum() == pytest.approx(
        value / weight, abs=0.1
    )


def test_merging_suits_changes_nothing():
    spot = "Kh8h5h", "AKs,QQ:0.5,76s", "AQo,JJ", 100, 150
    merged, whole = (
        sixmax.solve(*spot, sizes=ALL_IN_ONLY, iterations=3, locks=locks) for locks in (None, {})
    )
    assert merged.value_oop == pytest.approx(whole.value_oop, abs=0.005)
    assert merged.exploitability_percent == pytest.approx(whole.exploitability_percent, abs=0.005)
    for line in "x x 2s x x 9d", "x x Qd x x 3d x", "x x Ah":
        np.testing.assert_allclose(merged.node(line).values, whole.node(line).values, atol=0.01)


def test_any_number_of_threads_gives_the_same_bits():
    solutions = [
        sixmax.solve("Td9d6hQh", "15%", "20%", 100, 400, iterations=10, threads=n) for n in (1, 2, 5)
    ]
    assert (
        len({(s.value_oop, s.exploitability_percent, s.node("x x 2c").strategy.tobytes()) for s in solutions})
        == 1
    )


def test_a_locked_decision_is_held_and_exploited():
    solution = nuts_or_air(locks={"b100": {"c": 0.25}})
    assert solution.strategy("b100", "QhQd") == pytest.approx({"f": 0.75, "c": 0.25})
    assert solution.strategy("", "65o")["b100"] == pytest.approx(1, abs=0.01)
    assert solution.value_oop == pytest.approx((125 + 2 * 50) / 3, abs=0.02)
    assert solution.worst_case_oop == pytest.approx(0, abs=0.5)


def test_a_lock_takes_a_range_and_a_card():
    locks = {"x x": {"b100": "AA"}, "x x 2d": {"b100": "65o:0.5"}}
    solution = sixmax.solve(
        "Ks7d2c9h", "AA,65o", "QQ", 100, 100, sizes=ALL_IN_ONLY, locks=locks, iterations=20
    )
    bets = [solution.strategy(f"x x {card}", hand)["b100"] for card in ("3d", "2d") for hand in ("AA", "65o")]
    assert bets == pytest.approx([1, 0, 0, 0.5])


@pytest.mark.parametrize(("p", "against_model"), [(0, 50), (0.4, 50), (0.8, 100), (1, 100)])
def test_restricted_nash_bluffs_more_only_when_the_free_part_cannot_make_up_for_the_model(p, against_model):
    solution = nuts_or_air(ip_model=lambda node: {}, p=p)
    assert solution.value_against_model == pytest.approx(against_model, abs=0.5)
    assert solution.strategy("b100")["c"] == pytest.approx(min(0.5, 1 - p), abs=0.01)


def test_a_start_in_the_middle_of_a_street_keeps_the_size_that_was_bet():
    solution = sixmax.solve(RIVER, "QQ", "AA,65o", 100, 500, start="x b137", target_percent=0.005)
    assert [list(solution.strategy(line)) for line in ("", "x")] == [["x"], ["b137"]]
    assert solution.values("x b137")["c"] == pytest.approx(2 / 3 * 237 - 137 / 3, abs=0.5)
    assert solution.value_oop == pytest.approx(2 / 3 * 237 - 137 / 3, abs=0.02)


def test_an_added_line_is_offered_beside_the_sizes():
    solution = sixmax.solve(
        RIVER, "QQ", "AA,65o", 100, 500, max_raises=0, add_lines=["x b76 b200"], iterations=1
    )
    assert list(solution.strategy("x")) == ["x", "b75", "b76", "b500"]
    assert list(solution.strategy("x b76")) == ["f", "c", "b200"]
    assert list(solution.strategy("")) == ["x", "b75", "b500"]


def test_it_stops_at_whichever_limit_comes_first():
    spot, seen = (RIVER, "30%", "40%", 100, 900), []
    assert sixmax.solve(*spot).exploitability_percent <= 0.5
    counted = sixmax.solve(*spot, iterations=50, on_progress=seen.append)
    assert (counted.iterations, counted.stopped_by) == (50, "iterations")
    assert seen and counted.exploitability_percent < seen[0].exploitability_percent
    for limit in {"budget_s": 1e-9}, {"stop": lambda: True}:
        hurried = sixmax.solve(*spot, target_percent=0.001, **limit)
        assert hurried.stopped_by == "budget" and 0.001 < hurried.exploitability_percent < math.inf


def test_memory_is_known_before_it_is_taken():
    spot = "Td9d6hQh", "40%", "40%", 100, 2000
    sixmax.solve(*spot, iterations=1)
    tracemalloc.start()
    try:
        with pytest.raises(SixmaxError, match=r"needs [\d,.]+ GB.*fewer sizes"):
            sixmax.solve("Td9d6h", *spot[1:], max_memory_gb=0.5)
        assert tracemalloc.get_traced_memory()[1] < 5e6
        sixmax.solve(*spot, iterations=1, threads=1)
        taken_gb = tracemalloc.get_traced_memory()[1] / 1e9
    finally:
        tracemalloc.stop()
    sixmax.solve(*spot, iterations=1, threads=1, max_memory_gb=1.2 * taken_gb)
    with pytest.raises(SixmaxError, match="GB"):
        sixmax.solve(*spot, iterations=1, threads=1, max_memory_gb=0.9 * taken_gb)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"board": "Ks7d"}, "three to five cards"),
        ({"board": "KsKs7d"}, "Ks appears twice"),
        ({"oop": "KsQs"}, "oop range 'KsQs' has no hand on this board"),
        ({"ip": ""}, "holds no hand"),
        ({"oop": "AhAd,AhKh", "ip": "AhQh"}, "cannot meet"),
        ({"pot": 0}, "`pot`"),
        ({"stack": 10.5}, "`stack`"),
        ({"stack": 10**9}, "times the pot"),
        ({"sizes": {"rivers": {}}}, "rivers"),
        ({"sizes": {"river": {"bet": [1]}}}, "unknown field `bet`"),
        ({"sizes": {"river": {"bets": [math.nan]}}}, "bets"),
        (
            {
                "sizes": {"river": {"bets": [0.1, 0.2], "raises": [0.1, 0.6, 1]}},
                "max_raises": 20,
                "stack": 10**6,
            },
            "fewer",
        ),
        ({"start": "x c"}, "'c' cannot be played after 'x'"),
        ({"start": "b9999"}, "'b9999' cannot be played at the start"),
        ({"start": "b50 c"}, "ends the street"),
        ({"start": "check"}, "cannot read the line"),
        ({"locks": {"x b33": {}}}, "the actions there are x, b75, b500"),
        ({"locks": {"x": {"c": 1}}}, "the actions there are x, b75, b500"),
        ({"locks": {"x": {"x": 0.6, "b75": 0.6}}}, "more than 1"),
        ({"locks": {"x": {"x": [0.5, 0.5]}}}, "6 numbers"),
        ({"ip_model": {"x": {}}}, "has none at"),
        ({"ip_model": {}, "oop_model": {}}, "only one player"),
        ({"p": 2}, "`p`"),
        ({"target_percent": 0}, "`target_percent`"),
    ],
)
def test_a_mistake_is_named(change, complaint):
    with pytest.raises(SixmaxError, match=complaint):
        sixmax.solve(**{"board": RIVER, "oop": "AA,65o", "ip": "QQ", "pot": 100, "stack": 500} | change)


@pytest.mark.parametrize(
    ("line", "hand", "complaint"),
    [
        ("x x", "AA", "deals one card"),
        ("x 2d", "AA", "deals no card"),
        ("x x Ks", "AA", "Ks appears twice"),
        ("b100 f", "AA", "nobody is left"),
        ("x", "AA", "ip cannot hold"),
        ("x x Ah", "AhAd", "oop cannot hold"),
    ],
)
def test_a_line_or_hand_that_cannot_be_is_named(line, hand, complaint):
    with pytest.raises(SixmaxError, match=complaint):
        sixmax.solve("Ks7d2c9h", "AA,65o", "QQ", 100, 100, iterations=1).strategy(line, hand)
