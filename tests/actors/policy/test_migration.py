"""What was stored with a parameter that `default` has lost still opens, and plays as if it were not there."""

import json
import tomllib
from pathlib import Path

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

import sixmax
from sixmax.cli import app
from sixmax.lab.duel.tune import policy_file_text
from sixmax.lab.replay.playback import replay
from sixmax_actors.fleet.config import load_config
from sixmax_actors.fleet.plan import make_plan
from sixmax_actors.fleet.releases import Releases
from sixmax_actors.policy.loader import build_policy, resolve_policy, spec_for_built_in, with_model
from sixmax_actors.policy.version import digest
from sixmax_actors.support.secrets import Secrets
from sixmax_poker.model.population import shipped_model
from sixmax_schemas.config import ReleaseLimits
from sixmax_schemas.control import ReleaseState
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.requests import PolicySpec
from tests.actors.storage.released import V1, copy_of_v1

KEPT = {"effort": 0.2}
OLD = KEPT | {"deep_caution": 0.1, "doubt": 0.3}
NOTICE = "default no longer takes deep_caution or doubt, and plays without"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(copy_of_v1(tmp_path))


def policy_file(params, policy="default", name="old.toml"):
    lines = (f"{key} = {value}" for key, value in params.items())
    Path(name).write_text("\n".join([f'policy = "{policy}"', "[params]", *lines]))
    return name


def as_released(params):
    """As version 1 stored it."""
    return PolicySpec(name="default", version=f"default@1.00cfaa+{digest(params)}", params=params)


def fleet(configured, saved=None, shadow=None):
    """The releases, and each state that they saved."""
    states = []
    saved = saved and unpack(pack(saved), ReleaseState)
    bots, shadows = dict.fromkeys("ab", configured), {"a": shadow} if shadow else {}
    return Releases(bots, shadows, ReleaseLimits(), saved, lambda state, _: states.append(state)), states


@pytest.mark.parametrize("policy", ["default", "blind"])
@pytest.mark.parametrize("kept", [{}, KEPT])
def test_a_policy_file_is_the_policy_without_them_and_is_not_rewritten(policy, kept, caplog):
    written = Path(policy_file(kept | {"doubt": 0.3}, policy)).read_bytes()
    spec = resolve_policy("old.toml")
    assert (spec.params, spec.version) == (kept, spec_for_built_in(policy, kept).version)
    assert caplog.messages == [f"old.toml: {policy} no longer takes doubt, and plays without"]
    assert Path("old.toml").read_bytes() == written
    assert tomllib.loads(policy_file_text("old.toml", spec.params, Path("tuned.toml")))["params"] == kept


def test_an_owners_policy_keeps_a_parameter_of_the_same_name(caplog):
    Path("my_bot.py").write_text(Path("my_bot.py").read_text().replace("bet_size", "doubt"))
    assert build_policy(resolve_policy(policy_file({"doubt": 0.3}, "my_bot.py:MyPolicy"))).doubt == 0.3
    assert not caplog.messages


def test_a_config_that_names_such_a_file_starts(caplog):
    config = Path("sixmax.toml")
    config.write_text(config.read_text().replace('"default"', f'"{policy_file(OLD)}"'))
    plan = make_plan(load_config(config), Secrets({"ann": "key-of-ann", "bob": "key-of-bob"}))
    assert plan.policies["ann"].params == KEPT
    assert NOTICE in caplog.text


def test_a_recording_replays_as_the_policy_without_them():
    [original] = V1.glob("data/recordings/ann-*.jsonl")
    stored = f'"version":"{as_released(OLD).version}","params":{json.dumps(OLD)}'
    recording, warnings = Path("old.jsonl"), []
    recording.write_text(original.read_text().replace('"version":"default@1.00cfaa","params":{}', stored, 1))

    def decisions(policy):
        records = (turn.record for turn in replay(recording, policy, None, warnings.append))
        return [(record.rung, record.policy_version, record.intent) for record in records]

    recorded = decisions(None)
    assert warnings.count(f"old.jsonl: {NOTICE}") == 1
    assert len(recorded) == 26 and {rung for rung, *_ in recorded} == {"policy"}
    assert recorded == decisions(spec_for_built_in("default", KEPT))


def test_a_release_goes_on_and_is_saved_without_them(caplog):
    math, first, second = resolve_policy("math"), as_released(OLD), as_released(OLD | {"effort": 0.3})
    old, _ = fleet(math)
    old.start_canary(first, "a", promote=False)
    old.promote()
    old.start_canary(second, "a", promote=False)
    old.set_shadow(second, ["b"])

    new, [saved] = fleet(math, replace(old.state, canary=replace(old.state.canary, hands=7)))
    specs = new.policy("a"), new.shadow("b"), new.policy("b"), new.standby("a")
    assert [spec.params for spec in specs] == [{"effort": 0.3}, {"effort": 0.3}, KEPT, KEPT]
    assert (new.state.canary.policy, new.state.canary.hands) == (new.policy("a").version, 7)
    assert all(map(build_policy, specs))
    assert f"a's release: {NOTICE}" in caplog.messages
    assert b"doubt" not in pack(saved)

    caplog.clear()
    assert fleet(math, saved)[0].state == saved
    assert not caplog.messages


@pytest.mark.parametrize("model", [None, shipped_model()], ids=["no model", "a model"])
def test_the_migration_of_the_configs_file_is_no_edit_that_ends_a_release(model):
    configured, value = with_model(as_released(OLD), model), resolve_policy("value")
    old, _ = fleet(configured, shadow=configured)
    old.start_canary(spec_for_built_in("default", {"effort": 2}), "b", promote=False)
    old.set_shadow(value, ["a"])

    def started_with(params):
        spec = with_model(resolve_policy(policy_file(params)), model)
        new, _ = fleet(spec, old.state, shadow=spec)
        return new.policy("b").params, new.shadow("a") and new.shadow("a").name

    assert started_with(OLD) == ({"effort": 2}, "value")
    assert started_with(OLD | {"effort": 0.5}) == ({"effort": 0.5}, None)


def test_a_checkpoint_opens_and_its_sittings_with_them_are_played_again():
    checkpoint = Path("checkpoint.jsonl")
    checkpoint.write_text(checkpoint.read_text().replace("math@1", as_released(OLD).version))
    options = "--hands 60 --sittings 30 --workers 1 --checkpoint checkpoint.jsonl --json"
    result = CliRunner().invoke(app, ["duel", policy_file(OLD), "value", *options.split()])
    assert result.exit_code == 0, result.output
    assert "30 of 60 sittings come from the checkpoint" in result.stderr


@pytest.mark.parametrize("name", ["deep_caution", "doubt"])
def test_asking_for_one_now_is_an_error(name):
    with pytest.raises(SixmaxError, match=f"default no longer takes {name}: leave it out"):
        next(sixmax.ask_policy(sixmax.spot("AhKd", "BTN"), **{name: 0.1}))
    result = CliRunner().invoke(app, ["tune", "default", "--param", f"{name}=0,0.1", "--out", "tuned.toml"])
    assert result.exit_code != 0
    assert f"no longer takes {name}" in f"{result.stderr}{result.exception}"
    assert not Path("tuned.toml").exists()
