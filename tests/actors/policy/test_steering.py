import pytest
from msgspec.structs import replace

import sixmax
from sixmax_actors.connection.ladder import settle
from sixmax_actors.policy.driver import decide
from sixmax_actors.policy.loader import build_policy, resolve_policy
from sixmax_actors.policy.local import LocalAnswers
from sixmax_actors.policy.steering import Steering
from sixmax_schemas.decision import Option
from sixmax_schemas.solve import Sizes
from tests.actors.policy.spots import random_spots, spot

ANSWERS = LocalAnswers(None, None)
RIVER = spot("TcTd", "7dTs2c3sKh", pot=200, stack=1000, their_stack=1000)


class Steered:
    def __init__(self, **params):
        self.params = params

    def decide(self, snapshot):
        return sixmax.ask_policy(snapshot, **self.params)


def played(snapshot, policy=None, **params):
    record = settle(snapshot, decide(policy or Steered(**params), "v", snapshot, ANSWERS.answer))
    assert (record.rung, record.error, record.violations) == ("policy", "", ())
    return record


def priced(snapshot, **params):
    return [option.amount for option in played(snapshot, **params).intent.options if option.amount]


@pytest.mark.parametrize(
    ("params", "totals"),
    [
        ({"river_bets": [1.25, 0.5]}, [100, 250]),
        ({"river_bets": "0.5 all_in", "bets": 0.1}, [100, 1000]),
        ({"bets": 0.75, "turn_bets": 0.1, "river_raises": 2}, [150]),
        ({"river_bets": []}, []),
        ({"bets": "none"}, []),
        ({"actions": ["check", "all_in"]}, [1000]),
    ],
)
def test_only_the_named_sizes_are_priced(params, totals):
    assert priced(RIVER, **params) == totals


def test_raises_and_opens_have_their_own_sizes():
    assert priced(spot("TcTd", "7dTs2c3sKh", pot=200, to_call=100), bets=2, raises=1) == [400]
    assert priced(spot("AcAd", pot=30, to_call=20), opens_bb=[2.5], raises=1) == [50]
    assert priced(spot("AcAd", pot=90, to_call=60), opens_bb=[2.5], preflop_raises=1) == [210]


def test_later_streets_are_planned_with_the_named_sizes():
    turn = spot("TcTd", "7dTs2c3s", pot=200)
    checks = [
        played(turn, river_bets=bets, river_raises=[]).intent.options[0] for bets in ([], [0.1], [0.1, 1])
    ]
    assert [option.action for option in checks] == ["check"] * 3
    assert checks[0].value_bb < checks[1].value_bb < checks[2].value_bb


def test_it_never_limps_and_still_calls_raises():
    spots = [replace(s, hole=("5s", "5d")) for s in random_spots() if not s.board and "call" in s.legal][:150]
    unopened = [s for s in spots if s.bet + s.to_call <= s.big_blind and s.effective_stack > s.to_call]
    assert any(played(s).action == "call" for s in unopened)
    for snapshot in spots:
        record = played(snapshot, limp=False)
        assert record.action != "call" if snapshot in unopened else record.action == played(snapshot).action


@pytest.mark.parametrize("actions", ["fold", "call", "raise", "all_in", "check", "fold raise", "fold call"])
def test_whatever_is_allowed_the_answer_is_legal_and_keeps_to_it(actions):
    for snapshot in random_spots()[:60]:
        record = played(snapshot, actions=actions, effort=0.05)
        can_raise = "raise" in snapshot.legal
        raised = record.action in ("raise", "all_in") and can_raise
        if actions in ("raise", "all_in"):
            assert (raised, record.action == "fold") == (can_raise, False)
        elif "raise" not in actions:
            assert not raised
        if "call" not in actions and actions not in ("raise", "all_in"):
            assert record.action != "call"
        assert record.action != "fold" or (snapshot.to_call and actions != "call")


def test_the_solver_gets_the_same_sizes_and_loses_its_shove():
    steering, usual = Steering({"river_bets": "1.25 0.5"}, 10), Sizes((0.7,), (1.0,))
    assert (steering.sizes("river", usual), steering.sizes("turn", usual)) == (
        Sizes((0.5, 1.25), (1.0,)),
        usual,
    )
    options = [Option("check", None, 1), Option("raise", 100, 2), Option("raise", 1000, 3)]
    assert steering.allowed(RIVER, options) == options[:2]


def policy_file(tmp_path, line):
    (tmp_path / "p.toml").write_text(f'policy = "default"\n[params]\n{line}\n')
    return resolve_policy("p.toml", tmp_path)


def test_a_policy_file_steers_alike(tmp_path):
    spec = policy_file(tmp_path, "river_bets = [0.5, 1.25]\nlimp = false")
    assert spec == policy_file(tmp_path, 'river_bets = "0.5 1.25"\nlimp = false')
    assert priced(RIVER, policy=build_policy(spec)) == [100, 250]


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("river_bet = 0.5", "Did you mean 'river_bets'"),
        ('river_bets = "1,5"', "river_bets must be .* spaces between"),
        ("bets = [0.5, [1]]", "bets must be"),
        ("bets = 0", "from 0.01"),
        ("bets = true", "bets must be"),
        ("bets = [1, 2, 3, 4, 5, 6, 7]", "up to 6"),
        ("opens_bb = 0.5", "big blinds"),
        ('actions = "check bet"', "a bet is a raise"),
        ('limp = "no"', "true or false"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, line, why):
    with pytest.raises(sixmax.SixmaxError, match=why):
        policy_file(tmp_path, line)
