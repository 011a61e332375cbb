import json
import tomllib

import pytest

from sixmax_actors.policy.loader import resolve_policy
from sixmax_schemas.errors import SixmaxError
from tests.lab.duel.test_duel_command import run
from tests.lab.planted import SOURCE

MORE = """
class Knobs(HighCards):
    def __init__(self, lowest: str = "9", idle: float = 0.0, broken: bool = False):
        super().__init__(lowest)
        self.broken = broken

    def decide(self, snapshot):
        assert not self.broken, "planted"
        return super().decide(snapshot)
"""
OPTIONS = "--field always-call-heads-up --guard always-call-heads-up --workers 1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "bots.py").write_text(SOURCE + MORE)
    (tmp_path / "timid.toml").write_text('policy = "bots.py:Knobs"\n[params]\nlowest = "A"\nidle = 3.0\n')
    monkeypatch.chdir(tmp_path)
    return tmp_path


def tune(arguments):
    return json.loads(run(f"tune {arguments} {OPTIONS} --json").stdout)


def test_a_spoilt_parameter_is_won_back_and_written_where_it_still_loads():
    found = tune("timid.toml --param lowest=2,9,K,A --hands 450 --out tuned/best.toml")
    assert found["improved"] and found["confirmation"]["ci95"][0] > 0
    assert resolve_policy("tuned/best.toml").params == found["params"] == {"lowest": "9", "idle": 3.0}
    assert [each["hands"] for each in found["candidates"]] == [675, 675, 225, 225]


def test_with_nothing_better_the_file_keeps_the_old_values(folder):
    shown = run(f"tune timid.toml --param idle=1,2 --hands 30 --out best.toml {OPTIONS}").stdout
    assert "Nothing is surely better" in " ".join(shown.split())
    assert tomllib.loads((folder / "best.toml").read_text())["params"] == {"lowest": "A", "idle": 3.0}


def test_a_candidate_that_crashes_cannot_win_by_the_fallbacks_play():
    found = tune("timid.toml --param broken=true,false --hands 30 --search-hands 20 --out best.toml")
    assert found["winner"] == {"broken": False} and "planted" in found["candidates"][1]["fault"]


def test_a_second_run_plays_nothing_and_finds_the_same(folder):
    line = "timid.toml --param lowest=9,T,J --hands 60 --out best.toml --checkpoint kept.jsonl"
    first, kept = tune(line), (folder / "kept.jsonl").read_text()
    assert tune(line) == first and (folder / "kept.jsonl").read_text() == kept
    seeds = [json.loads(row)["sitting"]["seed"] for row in kept.splitlines()[1:]]
    confirming = first["confirmation"]["seed"]
    assert len(set(seeds)) == 2 and seeds.count(confirming) == 60 and confirming != 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--param bett=1,2 --out x.toml", "Did you mean 'bet'"),
        ("--param bet --out x.toml", "NAME=A,B,C"),
        ("--param bet=1,,2 --out x.toml", "NAME=A,B,C"),
        ("--param bet=big --out x.toml", "must be a number"),
        ("--param bet=nan --out x.toml", "finite"),
        ("--param bet=1 --param bet=2 --out x.toml", "twice"),
        ("--param bet=1,2 --out bots.py", "ends in .toml"),
        ("--param bet=1,2 --out config.toml", "not a policy file"),
        ("--param bet=1,2 --out x.toml --hands 5", "at least 30 hands"),
    ],
)
def test_a_mistake_is_named_before_any_play(folder, arguments, message):
    (folder / "config.toml").write_text("equity_workers = 2\n")
    with pytest.raises(SixmaxError, match=message):
        run(f"tune value {arguments}")
    assert not list(folder.glob("*x.toml*"))
