"""The statistics of `leaks`, on made-up turns whose true values are known."""

import numpy as np
import pytest

import sixmax
from sixmax.lab.study.leaks.pricing import OWN, TURN, Kind, Priced
from sixmax.lab.study.leaks.ranking import find_leaks
from sixmax.lab.study.leaks.situations import POSTFLOP, PREFLOP, levels
from sixmax_schemas.poker import ACTIONS

HANDS = 4000
RIVER = 3


def facing_bets(rng, true_bb, price_bb, calls, streets=RIVER):
    """One turn a hand, which calls 10 bb into a pot of 20 or else folds. A call wins 20 bb or loses 10."""
    turns = np.zeros(HANDS, TURN)
    turns["hand"], turns["weight"], turns["street"] = range(HANDS), 1, streets
    turns["kind"] = np.where(calls, Kind.CALL, Kind.FOLD)
    turns["action"] = np.where(calls, ACTIONS.index("call"), ACTIONS.index("fold"))
    turns["levels"] = rng.integers(0, 2, turns["levels"].shape)
    turns["pot_bb"], turns["to_call_bb"] = 20, 10
    turns["price_bb"], turns["solved_bb"] = -np.inf, np.nan
    turns["price_bb"][:, Kind.FOLD] = 0
    turns["price_bb"][:, Kind.CALL], turns["risk_bb"][:, Kind.CALL] = price_bb, 10
    turns["price_bb"][:, OWN], turns["risk_bb"][:, OWN] = calls * price_bb, calls * 10
    turns["made_bb"] = calls * np.where(rng.random(HANDS) < (true_bb + 10) / 30, 20, -10)
    return turns


def leaks_of(turns):
    return find_leaks(Priced(turns, [f"h{number}" for number in range(HANDS)], HANDS))


def test_luck_is_not_a_leak():
    """Every call is barely right, so about half of all situations lose chips."""
    false_alarms = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        true_bb = rng.uniform(-1, 1, HANDS)
        turns = facing_bets(rng, true_bb, true_bb, true_bb > 0, rng.integers(0, 4, HANDS))
        turns["tier"] = rng.integers(0, 3, HANDS)
        false_alarms += bool(leaks_of(turns))
    assert false_alarms <= 2


def test_a_leak_is_narrowed_to_where_it_is_and_costed_against_the_alternative():
    rng = np.random.default_rng(1)
    true_bb, in_position = rng.uniform(-9, 15, HANDS), rng.random(HANDS) < 0.5
    calls = (true_bb > 0) | in_position
    turns = facing_bets(rng, true_bb, true_bb, calls)
    turns["levels"][:, 2] = in_position
    assert turns["made_bb"][in_position].sum() > 0

    [leak] = leaks_of(turns)
    assert (leak.street, leak.action, leak.situation) == ("river", "call", "Calls on the river, in position")
    assert leak.hands == in_position.sum()
    assert leak.ci95[0] < -100 * (calls * true_bb.clip(max=0)).mean() < leak.ci95[1] < 2.5 * leak.ci95[0]
    assert leak.advice.startswith("Fold more often")
    assert leak.hand_ids[0] == f"h{np.where(calls, true_bb, 0).argmin()}"


def test_results_overrule_a_model_that_blames_good_folds():
    rng = np.random.default_rng(2)
    true_bb = rng.uniform(-9, 9, HANDS)
    assert leaks_of(facing_bets(rng, true_bb, (true_bb + 10) * 1.4 - 10, true_bb > 0)) == []


def test_results_show_a_leak_that_the_model_shares():
    rng = np.random.default_rng(3)
    true_bb = rng.uniform(-7, 3, HANDS)
    price_bb = (true_bb + 10) * 1.8 - 10
    [leak] = leaks_of(facing_bets(rng, true_bb, price_bb, price_bb > 0))
    assert leak.action == "call"
    assert leak.cost_bb_per_100 == pytest.approx(
        -100 * ((price_bb > 0) * true_bb.clip(max=0)).mean(), rel=0.35
    )


def test_a_play_is_not_blamed_for_a_later_mistake():
    rng = np.random.default_rng(4)
    always = np.ones(HANDS, bool)
    river = facing_bets(rng, np.full(HANDS, -8), np.full(HANDS, -8), always)
    turn = facing_bets(rng, np.full(HANDS, 2), np.full(HANDS, 2), always, RIVER - 1)
    turn["made_bb"] = 2 + river["made_bb"]
    assert [leak.street for leak in leaks_of(np.column_stack([turn, river]).ravel())] == ["river"]


def test_one_huge_mistake_is_not_a_habit():
    rng = np.random.default_rng(5)
    true_bb = rng.uniform(5, 15, HANDS)
    turns = facing_bets(rng, true_bb, true_bb, np.ones(HANDS, bool))
    turns["price_bb"][0, [Kind.CALL, OWN]] = turns["made_bb"][0] = -900
    turns["risk_bb"][0, [Kind.CALL, OWN]] = 1000
    assert leaks_of(turns) == []


@pytest.mark.parametrize(
    ("turn", "risked", "words"),
    [
        (
            sixmax.spot("AhKd", "BTN", "BTN raise 50, BB call / BB bet 60", "Kc7d2s"),
            60,
            "with top pair, facing a bet, in position, with the initiative, heads-up, "
            "for 40% to 80% of the pot, 80 to 150 bb deep",
        ),
        (
            sixmax.spot("7h2d", "BB", "CO raise 60, BTN call"),
            400,
            "with hands outside the top 60%, facing a raise, in the BB, before raising, multiway, "
            "for 12 to 40 bb, 80 to 150 bb deep",
        ),
    ],
)
def test_a_turn_in_words(turn, risked, words):
    placed = zip(POSTFLOP if turn.board else PREFLOP, levels(turn, risked), strict=True)
    assert ", ".join(dimension.words((level, level)) for dimension, level in placed) == words


@pytest.mark.parametrize(("made_of_price", "least", "most"), [(1, 0.8, 1.2), (0.6, 0.05, 0.45)])
def test_the_solver_counts_only_where_results_fall_short_of_prices(made_of_price, least, most):
    """A tenth of the hands fold a call that the search prices at 15 bb, and the solver at 0."""
    rng = np.random.default_rng(6)
    price_bb, calls = np.full(HANDS, 15), np.arange(HANDS) % 10 > 0
    turns = facing_bets(rng, (price_bb + 10) * made_of_price - 10, price_bb, calls)
    turns["solved_bb"][~calls] = 0
    alone = turns.copy()
    alone["solved_bb"] = np.nan
    [with_solver], [without] = leaks_of(turns), leaks_of(alone)
    assert least < with_solver.cost_bb_per_100 / without.cost_bb_per_100 < most
