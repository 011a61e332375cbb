"""A model file is chosen by a policy file or by a bot's config, and goes wherever the policy goes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from sixmax import Engine, SixmaxError
from sixmax.cli import app
from sixmax_actors.fleet.config import load_config
from sixmax_actors.fleet.plan import make_plan
from sixmax_actors.fleet.releases import Releases
from sixmax_actors.policy.loader import resolve_policy
from sixmax_actors.policy.model_file import read_model_file
from sixmax_actors.support.secrets import Secrets
from sixmax_poker.model.population import SHIPPED_MODEL_FILE, shipped_model
from sixmax_schemas.config import ReleaseLimits
from tests.actors.fleet import harness
from tests.actors.policy.spots import random_frames
from tests.lab.replay.test_replay import record

FRAMES = random_frames(8)


def write_model(name, edit=lambda model: None):
    model = json.loads(SHIPPED_MODEL_FILE.read_text())
    edit(model)
    Path(f"{name}.json").write_text(json.dumps(model))
    Path(f"{name}.toml").write_text(f'policy = "default"\nmodel = "{name}.json"\n')


def everyone_folds(model):
    model["terms"]["continues stake strong"] = 0.5
    for style in model["styles"].values():
        style["coefficients"] |= {"preflop_plays": -6, "continues": -6}


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_model("copy")
    write_model("folders", everyone_folds)


def options(engine):
    return [decided.intent.options for frame in FRAMES if (decided := engine.apply(frame))]


def sixmax(*args):
    result = CliRunner().invoke(app, [*map(str, args), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def plan_of(*bots):
    tables = (f'[[bots]]\nname = "bot{n}"\nkey_env = "KEY_{n}"\n{bot}\n' for n, bot in enumerate(bots))
    Path("sixmax.toml").write_text("".join(tables))
    return make_plan(load_config(None), Secrets({}))


def releases_of(*bots, saved=None):
    plan = plan_of(*bots)
    return Releases(plan.policies, plan.shadows, ReleaseLimits(), saved, lambda *_: None)


def test_the_styles_and_the_leaf_values_both_decide():
    write_model("shallow", lambda model: model["leaf_weights"].clear())
    usual = options(Engine("default"))
    assert options(Engine("folders.toml")) != usual != options(Engine("shallow.toml"))
    assert options(Engine("copy.toml")) == usual == options(Engine("default"))


def test_the_version_goes_by_the_models_content():
    first = resolve_policy("copy.toml").version
    Path("copy.json").write_text(SHIPPED_MODEL_FILE.read_text().replace("\n", "\r\n"), "utf-16")
    assert resolve_policy("copy.toml").version == first
    write_model("copy", everyone_folds)
    assert first != resolve_policy("copy.toml").version == resolve_policy("folders.toml").version


def test_two_models_meet_in_one_duel():
    def gain(a):
        return sixmax("duel", a, "copy.toml", "--hands", 40, "--workers", 1)[0]["diff_bb_per_100"]

    assert gain("default") == 0 != gain("folders.toml")


def test_a_recording_replays_with_its_model_when_the_file_has_gone():
    record("folders.toml", frames=FRAMES)
    [recording] = Path().rglob("*.jsonl")
    own, usual = (
        sixmax("replay", recording, "--policy", "folders.toml"),
        sixmax("replay", recording, "--policy", "copy.toml"),
    )
    Path("folders.json").unlink()
    for chosen in (), ("--policy", "default"):
        reasons = [turn["reason"] for turn in sixmax("replay", recording, *chosen)]
        assert [turn["reason"] for turn in own] == reasons != [turn["reason"] for turn in usual]


def test_each_bot_has_its_own_model_and_its_shadow_shares_it():
    plan = plan_of('model = "folders.json"\nshadow = "blind"', 'policy = "folders.toml"', "")
    assert plan.policies["bot0"] == plan.policies["bot1"] == resolve_policy("folders.toml")
    assert plan.shadows["bot0"].model == plan.policies["bot0"].model
    assert plan.policies["bot2"] == resolve_policy("default")


@pytest.mark.parametrize(
    "bot",
    [
        'shadow = "folders.toml"',
        'model = "folders.json"\nshadow = "copy.toml"',
        'model = "copy.json"\npolicy = "folders.toml"',
    ],
)
def test_a_config_that_gives_a_bot_two_models_is_refused(bot):
    with pytest.raises(SixmaxError, match="another model than bot0's"):
        plan_of(bot)


def test_a_release_that_names_another_model_is_refused():
    releases, other = releases_of("", 'model = "folders.json"'), resolve_policy("folders.toml")
    with pytest.raises(SixmaxError, match="another model than bot0's"):
        releases.set_shadow(other, ["bot0"])
    with pytest.raises(SixmaxError, match="another model than bot0's"):
        releases.start_canary(other, "bot0", promote=False)
    assert releases.state == releases_of("", 'model = "folders.json"').state


def test_a_release_leaves_each_bot_the_model_that_the_config_gives_it():
    def playing(releases):
        return [(spec.name, spec.model) for spec in map(releases.policy, ("bot0", "bot1"))]

    releases, folders = releases_of('model = "folders.json"', ""), read_model_file(Path("folders.json"))
    releases.start_canary(resolve_policy("blind"), "bot0", promote=False)
    assert releases.state.canary.policy == releases.policy("bot0").version
    releases.promote()
    assert playing(releases) == [("blind", folders), ("blind", None)]
    restarted = releases_of("", 'model = "folders.json"', saved=releases.state)
    assert playing(restarted) == [("blind", None), ("blind", folders)]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda model: model.pop("sixmax_model"), "sixmax_model"),
        (lambda model: model.update(sixmax_model=2, more=1), "its version is 2"),
        (lambda model: model.update(style={}), "unknown field `style`"),
        (lambda model: model["terms"].update({"bets moon": 1}), "'bets moon' is not a term"),
        (lambda model: model["terms"].update({"bets flop turn river": 1}), "is not a term"),
        (lambda model: model["terms"].update(bets=0), "terms"),
        (lambda model: model["terms"].pop("bets flop"), "'bets flop', which is not among the terms"),
        (lambda model: model["styles"]["wide"]["sizes"].update(bet=-1), "positive share"),
        (lambda model: model["leaf_weights"]["flop"].update(moon=1), "no leaf feature 'moon'"),
    ],
)
def test_a_bad_model_is_refused_with_its_cause(edit, cause):
    write_model("bad", edit)
    with pytest.raises(SixmaxError, match=rf"bad\.json is not a usable model file: .*{cause}"):
        resolve_policy("bad.toml")


@pytest.mark.slow
def test_the_actors_decide_by_the_model_as_a_replay_does(tmp_path):
    done = harness.sixmax("demo", "--policy", "folders.toml", "--hands", 15, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    [recording] = Path().rglob("recordings/*.jsonl")
    sent = [line for line in map(json.loads, recording.open()) if line["type"] == "sixmax.action"]
    live = [(line["action"], line.get("amount")) for line in sent]
    own, usual = (
        [(t["action"], t["amount"]) for t in sixmax("replay", recording, *more)]
        for more in ((), ("--policy", "copy.toml"))
    )
    assert own == live != usual


@pytest.mark.slow
def test_tuning_writes_the_file_that_it_is_given_and_no_other():
    def tune(file):
        command = [sys.executable, "-m", "sixmax.lab.tuning", file, "--hands", "5", "--workers", "1"]
        return subprocess.run(command, capture_output=True, text=True)

    shipped = SHIPPED_MODEL_FILE.read_bytes()
    assert "pass --force" in tune("copy.json").stderr
    assert tune("mine.json").returncode == 0
    mine = read_model_file(Path("mine.json"))
    assert mine.leaf_weights.keys() == shipped_model().leaf_weights.keys()
    assert mine.leaf_weights != shipped_model().leaf_weights
    assert SHIPPED_MODEL_FILE.read_bytes() == shipped
