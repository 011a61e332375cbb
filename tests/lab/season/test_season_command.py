import json
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from sixmax.lab.parallel import LocalRunner
from sixmax.lab.season import run as seasons
from sixmax.lab.season.checkpoint import SeasonCheckpoint
from sixmax.lab.season.day import Season, play_day
from sixmax.simulator.fields import get_field
from sixmax_actors.policy.loader import resolve_policy
from sixmax_schemas.config import SeatRules
from sixmax_schemas.errors import SixmaxError
from tests.lab.planted import SOURCE
from tests.lab.played import run
from tests.lab.season.test_day import setup_of

SMALL = "--seasons 3 --days 2 --hands-per-hour 1 --workers 1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bots.py").write_text(SOURCE)


def season(line):
    return run("season", *SMALL.split(), *line.split())


def finished(runner, setup):
    played = seasons.Seasons(setup, 3)
    played.play(runner)
    assert len({each.score for each in played.finished}) == 3
    return played.finished


def test_workers_do_not_change_the_result():
    setup = setup_of(days=3.0, hands_per_hour=1)
    assert finished(LocalRunner(2), setup) == finished(LocalRunner(1), setup)


def test_a_ray_cluster_gives_the_same_result(cluster):
    from sixmax.lab.cluster import ClusterRunner

    setup = setup_of("margin", days=2.0, hands_per_hour=1)
    assert finished(ClusterRunner(1), setup) == finished(LocalRunner(1), setup)


def test_standard_output_holds_only_json_and_the_config_sets_the_rules():
    bots = '[[bots]]\nbuy_in = 2000\n[[bots]]\nname = "two"\nkey_env = "TWO"\n'
    Path("sixmax.toml").write_text(f"[seat]\nchange_table = true\n{bots}")
    result = json.loads(season("bots.py:Chatty --field hostile --json").stdout)
    assert (result["bots"], result["buy_in"], result["complete"], len(result["scores"])) == (2, 2000, True, 3)
    assert result["mean_season"]["moves"]["change_table"] > 0
    shown = season("math --bots 5 --buy-in 1000").stdout
    assert all(words in shown for words in ("Best of 5", "buys in for 1,000", "1 weak seat", "0 of 3"))


def test_a_stopped_run_gives_what_it_has_and_goes_on_from_its_last_day(monkeypatch):
    def stops_on_the_fourth_day(job):
        days.append(job)
        if len(days) == 4:
            signal.raise_signal(signal.SIGTERM)
        return play_day(job)

    days, whole = [], season("margin --json").stdout
    monkeypatch.setattr(seasons, "play_day", stops_on_the_fourth_day)
    stopped = season("margin --json")
    assert stopped.exit_code == 130 and "--checkpoint season-checkpoint.db" in stopped.stderr
    assert json.loads(stopped.stdout)["scores"] == json.loads(whole)["scores"][:1]
    resumed = season("margin --json --checkpoint season-checkpoint.db")
    assert resumed.stdout == whole and "3 of 6 days come from the checkpoint" in resumed.stderr
    assert len(days) == 4 + 3
    assert "6 of 8 days" in season("margin --checkpoint season-checkpoint.db --seasons 4").stderr


def test_a_policy_that_crashes_is_named_and_its_days_are_not_kept():
    Path("broken.py").write_text("class A:\n    def decide(self, snapshot): 1 / 0\n")
    for _ in range(2):
        result = season("broken.py:A --seasons 1 --days 0.3 --checkpoint kept.db")
        assert "ZeroDivisionError" in result.stdout and "checkpoint" not in result.stderr


def test_another_season_is_never_taken_for_a_kept_one():
    kept, setup = SeasonCheckpoint(Path("kept.db")), setup_of()
    kept.put(setup, Season(number=0, hands=7))
    changes = {
        "policy": resolve_policy("value"),
        "field": get_field("venue"),
        "seed": 1,
        "days": 2.0,
        "hands_per_hour": 9,
        "seat": SeatRules(bank=True),
        "buy_in": 1000,
    }
    assert tuple(changes) == setup.__struct_fields__
    assert [kept.get(replace(setup, **{name: value}), 0) for name, value in changes.items()] == [None] * 7
    assert (kept.get(setup, 0).hands, kept.get(setup, 1)) == (7, None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA user_version = 2", "newer sixmax"),
        ("PRAGMA application_id = 0", "not a season's checkpoint"),
        ("UPDATE seasons SET data = x'00'", "damaged"),
    ],
)
def test_a_checkpoint_that_cannot_be_used_is_refused_and_left_alone(change, message):
    season("math --days 0.1 --checkpoint kept.db")
    with closing(sqlite3.connect("kept.db")) as db, db:
        db.execute(change)
    before = Path("kept.db").read_bytes()
    with pytest.raises(SixmaxError, match=message):
        season("math --days 0.1 --checkpoint kept.db")
    assert Path("kept.db").read_bytes() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("valeu", "Did you mean 'value'"),
        ("math --field leage", "no field called 'leage'"),
        ("math --days nan", "at most 14"),
        ("math --config lost.toml", "lost.toml"),
        ("math --checkpoint bots.py", "not a season's checkpoint"),
        ("math --checkpoint missing/kept.db", "cannot use"),
    ],
)
def test_a_mistake_is_named(line, message):
    with pytest.raises(SixmaxError, match=message):
        season(line)
