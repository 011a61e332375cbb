"""Against eight spots that two other solvers agree on."""

import json

import numpy as np
import pytest
from treys import Card, Evaluator

import sixmax

RIVERS = ["river-1", "river-2", "river-4", "river-5", "river-7"]
SPOTS = [*RIVERS, "turn-1", "turn-2", "turn-4"]


@pytest.fixture
def spot(shared, name):
    return next(
        spot for spot in json.loads((shared / "solver" / "spots.json").read_text()) if spot["id"] == name
    )


def solve(spot, **options):
    given = spot["board"], spot["oop_range"], spot["ip_range"], spot["pot"], spot["effective_stack"]
    return sixmax.solve(*given, sizes=spot["sizes"], max_raises=spot["max_raises"], threads=1, **options)


def uniform(node):
    return dict.fromkeys(node.actions, 1 / len(node.actions))


def station_on(board):
    evaluator, classes = Evaluator(), {}

    def station(node):
        for hand in set(node.hands) - set(classes):
            rank = evaluator.evaluate(
                *([Card.new(c[i : i + 2]) for i in range(0, len(c), 2)] for c in (hand, board))
            )
            classes[hand] = min(9 - evaluator.get_rank_class(rank), 2)
        held = [classes[hand] for hand in node.hands]
        if not node.to_call:
            return {node.actions[1]: np.take([0.10, 0.15, 0.60], held)}
        calls, raises = np.take([0.50, 0.87, 0.65], held), np.take([0.05, 0.08, 0.35], held)
        return {"c": calls, node.actions[2]: raises} if node.actions[2:] else {"c": calls + raises}

    return station


@pytest.mark.parametrize("name", [*SPOTS[:-1], pytest.param("turn-4", marks=pytest.mark.slow)])
def test_the_value(spot):
    solution = solve(spot, target_percent=0.1)
    assert solution.exploitability_percent <= 0.1
    assert solution.value_oop == pytest.approx(spot["value"]["oop"], abs=0.002 * spot["pot"])
    assert solution.value_ip == pytest.approx(spot["value"]["ip"], abs=0.002 * spot["pot"])
    low, high = spot["value"]["oop_true_value_between"]
    assert solution.worst_case_oop <= high and solution.best_response_oop >= low


@pytest.mark.parametrize("name", SPOTS)
def test_the_tree_and_the_best_responses_to_the_uniform_player(spot):
    oop, ip = solve(spot, ip_model=uniform), solve(spot, oop_model=uniform)
    assert {"oop": oop.value_oop, "ip": ip.value_ip} == pytest.approx(
        spot["best_response_value_against_uniform"], abs=0.01
    )
    assert (oop.iterations, oop.stopped_by, oop.decision_nodes) == (0, "exact", spot["decision_nodes"])
    assert oop.lines == spot.get("lines", oop.lines)
    assert oop.node("").in_range.sum() == spot["combos"]["oop"]


@pytest.mark.parametrize("name", RIVERS)
def test_the_best_response_to_the_station(spot):
    station = station_on(spot["board"])
    locked = solve(spot, locks=lambda node: station(node) if node.player == "ip" else None)
    for solution in locked, solve(spot, ip_model=station):
        assert solution.value_oop == pytest.approx(spot["oop_best_response_value_against_station"], abs=0.01)
        assert solution.exploitability_percent < 0.001


@pytest.mark.parametrize("name", RIVERS)
def test_restricted_nash(spot):
    station = station_on(spot["board"])
    for row in spot["restricted_nash"]:
        p, (low, high) = row["p"], row["objective_between"]
        solution = solve(spot, ip_model=station, p=p, target_percent=0.02)
        objective = p * solution.value_against_model + (1 - p) * solution.worst_case_oop
        slack = 2 * solution.exploitability_percent / 100 * spot["pot"]
        assert solution.stopped_by == "target"
        assert low - slack - 0.01 <= objective <= high + 0.01
        assert objective + slack == pytest.approx(solution.best_response_oop, abs=0.01)
