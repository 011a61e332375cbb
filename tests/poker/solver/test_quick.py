import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
from msgspec.structs import replace

import sixmax
from sixmax import SixmaxError
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.sitting import play_hand
from sixmax_actors.equity.jobs import run_job, run_piece
from sixmax_poker.cards.buckets import buckets_by_street
from sixmax_poker.cards.deck import live_combos, parse_cards
from sixmax_poker.cards.ranges import range_weights
from sixmax_poker.solver import cfr, quick
from sixmax_poker.solver.solution import Solution
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.pieces import PieceAnswer, PieceRequest
from tests.conftest import ROOT
from tests.poker.solver.spots import RIVER, job_for, turn_after


def test_a_bluff_catcher_calls_an_odd_all_in_as_often_as_theory_says():
    result = run_job(job_for(turn_after(137, stacks=(137, 900)), "QQ", "AA,65o", target_percent=0.005))
    fold, call = result.actions
    assert (fold.kind, call.kind, fold.value_bb) == ("fold", "call", 0)
    assert call.probability == pytest.approx(100 / 237, abs=0.02)


def test_with_ranges_as_they_are_now_it_starts_at_the_bet():
    result = run_job(job_for(turn_after(137), "QQ", "AA,65o", ranges_now=True, target_percent=0.005))
    assert result.actions[1].value_bb == pytest.approx((2 / 3 * 237 - 137 / 3) / 20, abs=0.05)


def test_a_hand_outside_the_range_that_made_a_bad_bet_is_still_played_well():
    result = run_job(job_for(turn_after(90, 400, hole=("3h", "3d")), "KK,65o", "99,88"))
    assert result.actions[1].kind == "call" and result.actions[1].probability < 0.01


@pytest.mark.parametrize("totals", [(700,), (0, 600), (400, 900)])
def test_a_line_that_no_equilibrium_takes_is_solved_too(totals):
    spot = quick.QuickSpot(job_for(turn_after(*totals)))
    game = spot.game(spot.thinned)
    node = Solution(game, cfr.run(game, 0.25, spot.iterations(game), lambda: False)).node(" ".join(spot.line))
    losses = node.values.max(axis=0) - (node.values * node.strategy).sum(axis=0)
    assert np.nansum(node.weights * losses) / node.weights.sum() < 0.004 * node.pot


def test_a_bet_beyond_the_heros_stack_is_an_all_in():
    result = run_job(job_for(turn_after(0, 900, hole=("Kh", "Kd"), stacks=(300, 1000)), p=0.5))
    assert [action.kind for action in result.actions] == ["fold", "call"]
    assert result.actions[1].value_bb == pytest.approx(400 / 20, abs=0.01)


@pytest.mark.parametrize("totals", [(), (0,), (60,), (0, 60), (60, 200), (0, 60, 200)])
def test_missed_moves_leave_the_same_choices(totals):
    seen = turn_after(*totals)
    missed = replace(seen, moves=(), whole=False)
    choices = [
        [(a.kind, a.total) for a in run_job(job_for(s, p=0.5, effort=0.01)).actions] for s in (seen, missed)
    ]
    assert choices[0] == choices[1]


@pytest.mark.parametrize("board", [RIVER, RIVER[:4]])
@pytest.mark.parametrize("totals", [(70,), (0, 40), (60, 250)])
def test_the_model_in_the_tree_arrives_with_the_range_that_its_read_has(board, totals):
    job = job_for(turn_after(*totals, board=board), p=1, max_raises=2)
    spot = quick.QuickSpot(job)
    game, line = spot.game(spot.spot.weights), spot.line
    before = Solution(game, cfr.Convergence(0, 0, "exact")).node(" ".join(line[:-1]))
    arrives = game.layout.spot.weights[game.layout.modelled] * before.strategy[before.actions.index(line[-1])]
    arrives *= live_combos(parse_cards(job.snapshot.hole))
    read = range_weights(job.read.range)
    assert np.abs(arrives / arrives.sum() - read / read.sum()).sum() < 0.02


def test_trusting_the_model_gains_against_it_and_loses_in_the_worst_case():
    results = []
    for p in 0.01, 0.5, 1:
        spot = quick.QuickSpot(job_for(turn_after(), p=p))
        game = spot.game(spot.thinned)
        solution = Solution(game, cfr.run(game, 0.1, 1000, lambda: False))
        results.append((solution.value_against_model, -solution.worst_case_oop))
    assert (np.diff(results, axis=0) > 0).all()


@pytest.mark.parametrize("board", [RIVER, RIVER[:4]])
def test_a_worker_repeats_the_answer_and_a_spent_budget_gives_the_average_so_far(board):
    job = job_for(turn_after(0, board=board), p=0.3, effort=0.2, target_percent=0.001)
    whole, hurried = run_job(job), run_job(job, lambda: True)
    assert unpack(pack(run_piece(unpack(pack(job), PieceRequest))), PieceAnswer) == whole
    assert (whole.cut_short, hurried.cut_short) == (False, True)
    assert 0 < hurried.iterations < whole.iterations
    assert sum(action.probability for action in hurried.actions) == pytest.approx(1)


def test_it_refuses_a_flop_and_a_model_that_it_was_not_given():
    with pytest.raises(SixmaxError, match="a turn or a river"):
        run_job(job_for(turn_after(board=RIVER[:3])))
    with pytest.raises(SixmaxError, match="read"):
        run_job(replace(job_for(turn_after()), read=None))


def test_warming_up_leaves_a_live_turn_nothing_to_compile():
    script = """
import gc, numba
from sixmax_poker.solver import quick
from tests.poker.solver.spots import RIVER, job_for, turn_after

def loaded():
    return sum(len(f.signatures) for f in gc.get_objects() if type(f) is numba.core.registry.CPUDispatcher)

quick.warm_up()
before = loaded()
for board in RIVER, RIVER[:4]:
    for now in False, True:
        quick.solve_quickly(job_for(turn_after(70, board=board), p=0.5, effort=0.05, ranges_now=now), bool)
assert loaded() == before > 0
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)


class Solves:
    def decide(self, snapshot):
        if not sixmax.can_solve(snapshot):
            return sixmax.check_or_call(snapshot)
        return sixmax.play_solved(snapshot, (yield from sixmax.ask_solver(snapshot, p=0.5, effort=0.03)))


def test_a_policy_plays_whole_hands_by_it():
    engine = sixmax.Engine(Solves())
    played = [play_hand(engine, lineup) for lineup in islice(lineups(get_field("league"), "solver"), 30)]
    records = [record for hand in played for record in hand.records]
    assert [(r.rung, r.error, r.violations) for r in records] == [("policy", "", ())] * len(records)
    assert sum(record.intent.reason_code == "solver" for record in records) > 10


@pytest.mark.parametrize("seed", range(5))
def test_a_thinned_range_keeps_its_heavy_hands_and_its_weight_at_every_strength(seed):
    board = parse_cards("Td9d6hQh")
    weights = np.random.default_rng(seed).random(1326) ** (1 + 3 * seed) * live_combos(board)
    thinned, buckets = quick.thin(weights, board, 300), buckets_by_street(board)[2]
    threshold = thinned[thinned > 0].min()
    assert np.count_nonzero(thinned) == 300
    assert (thinned[weights > threshold] == weights[weights > threshold]).all()
    assert np.abs(np.bincount(buckets, thinned - weights).cumsum()).max() <= threshold / 2 + 1e-9
