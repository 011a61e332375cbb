import pytest

from sixmax import Engine, spot
from sixmax_actors.policy.default import DefaultPolicy
from sixmax_actors.policy.stance import Stance

CHECKED_TO = "BTN raise 60, BB call / BTN bet 80, BB call"
LARGE_TURN = spot(
    "KhKd", "BTN", "BTN raise 200, BB raise 900, BTN call / BB bet 1800, BTN call", "Kc7s2d9h", stack_bb=4000
)


def test_a_solved_river_does_not_shove_a_deep_stack_into_a_small_pot():
    intent = Engine("default").decide(spot("Kh9d", "BTN", CHECKED_TO, "Kc7s2d9h6c", stack_bb=1500)).intent
    assert "probability" in intent.features
    assert max(option.amount or 0 for option in intent.options) < 1000


@pytest.mark.parametrize(
    "steering", [{"actions": "all_in"}, dict.fromkeys(("bets", "raises"), "0.1 0.2 0.3 0.5 0.75 1")]
)
def test_steering_that_the_solver_cannot_follow_is_left_to_the_search(steering):
    assert "probability" in Engine("default").decide(LARGE_TURN).intent.features
    record = Engine(DefaultPolicy(look_ahead=False, **steering)).decide(LARGE_TURN)
    assert (record.rung, "probability" in record.intent.features) == ("policy", False)
    assert record.action != "check" or "actions" not in steering


@pytest.mark.parametrize(("p_balanced", "p"), [(0, 0.97), (0.15, 0.752), (0.3, 0.534), (1, 0.534)])
def test_a_fair_chance_of_a_balanced_player_is_enough_to_lower_p(p_balanced, p):
    assert Stance(trust=1, edge_nats=0.08, p_balanced=p_balanced).p == pytest.approx(p, abs=0.001)
