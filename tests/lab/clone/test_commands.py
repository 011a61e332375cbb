"""`clone` and `refit` as a user runs them, and the manual's walk of the loop."""

import json
import shlex
from collections import Counter
from itertools import islice
from pathlib import Path

import pytest
from msgspec.structs import replace

from sixmax.engine import Engine
from sixmax.lab.clone import hands as real
from sixmax.lab.histories.sources import SourcedHand
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.sitting import play_hand
from sixmax_actors.policy.loader import resolve_policy
from sixmax_actors.policy.model_file import read_model_file, require_model
from sixmax_poker.model.population import shipped_model
from sixmax_schemas.errors import SixmaxError
from tests import manual
from tests.actors.fleet import harness
from tests.conftest import ROOT
from tests.lab.played import TapedEngine, entries, run, simulate, write_store

HANDS = 150
SMALL = {
    "clone": "--hands 20",
    "refit": "--hands 30",
    "tune": "--hands 30 --search-hands 30",
    "duel": "--hands 30",
}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """The same hands as bare frames, a data folder and PHH, and the clones of the first."""
    folder, engine = tmp_path_factory.mktemp("sources"), TapedEngine("math")
    write_store(folder / "data", entries(simulate(HANDS, engine=engine)))
    (folder / "frames.jsonl").write_text("\n".join(engine.lines))
    run("export", folder / "data", "--out", folder / "hands.phhs")
    run("clone", folder / "frames.jsonl", "--out", folder / "clones.json", "--hands", 0)
    return folder


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("source", ["data", "hands.phhs"])
def test_every_kind_of_source_gives_the_same_clones_and_leaves_out_the_hero(sources, source):
    words = ("--policy", "math", "--hands", 200, "--workers", 1, "--json")
    done = run("clone", sources / source, "--out", "clones.json", *words)
    printed = json.loads(done.stdout)
    assert Path("clones.json").read_text() == (sources / "clones.json").read_text()
    assert "hero" not in [kind.name for kind in get_field("clones.json").opponents]
    assert "Too few hands" in done.stderr
    assert (printed["hands"], printed["enough_hands"], printed["log_loss"]["hands"]) == (HANDS, False, 15)
    everyone = printed["frequencies"][0]
    assert everyone["cloned"]["vpip"] == pytest.approx(everyone["real"]["vpip"], abs=7)
    assert printed["recorded"]["ci95"][0] < 0 > printed["against_clones"]["ci95"][0]


def test_too_few_hands_are_refused_and_no_file_is_lost(sources):
    for command in ("clone", "refit"):
        with pytest.raises(SixmaxError, match=r"too few hands.*there are 3$"):
            run(command, ROOT / "fixtures/three_hands.jsonl", "--out", "new.json")
        run("field", "league", "--out", "mine.json", "--force")
        with pytest.raises(SixmaxError, match="left alone"):
            run(command, sources / "data", "--out", "mine.json")
    assert [path.name for path in Path().iterdir()] == ["mine.json"]


def test_partial_hands_and_those_past_the_limit_are_left_out_and_counted(monkeypatch):
    monkeypatch.setattr(real, "MOST_HANDS", 100)
    hands = [played.seen for played in simulate(110)]
    found = real.real_hands(SourcedHand(hand, {}) for hand in [*hands, replace(hands[0], whole=False)])
    assert ([hand for hand, _ in found.hands], found.partial, found.surplus) == (hands[10:], 1, 10)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"threshold always"', '"threshold never"', "has no coefficient 'threshold never'"),
        ('"open_bb"', '"open_pots"', "open_pots"),
        ('"seats": 5', '"seats": 4', "`table_sizes` needs a share for each"),
    ],
)
def test_a_damaged_file_of_clones_is_refused_with_the_cause(sources, old, new, complaint):
    Path("bad.json").write_text((sources / "clones.json").read_text().replace(old, new, 1))
    with pytest.raises(SixmaxError, match=complaint):
        get_field("bad.json")


def test_tables_have_the_sizes_that_a_field_gives():
    field = {"sixmax_field": 1, "table_sizes": [0.3, 0, 0, 0, 0.7], "move_probability": 0.3}
    kinds = [{"bot": "preset", "name": "p"}, {"bot": "preset", "name": "fixture", "at_least": 1}]
    Path("f.json").write_text(json.dumps(field | {"opponents": kinds}))
    tables = [
        [bot.kind for bot in each.bots if bot] for each in islice(lineups(get_field("f.json"), 0), 3000)
    ]
    sizes = Counter(map(len, tables))
    assert all("fixture" in table for table in tables)
    assert sizes.keys() == {1, 5}
    assert sizes[1] / 3000 == pytest.approx(0.3, abs=0.05)


def test_a_refit_predicts_strangers_better_and_names_nobody():
    engine = Engine("math")
    played = [play_hand(engine, each) for each in islice(lineups(get_field("random"), 0), 200)]
    write_store(Path("data"), entries(played))
    printed = json.loads(run("refit", "data", "--out", "model.json", "--hands", 0, "--json").stdout)
    assert printed["log_loss"]["after"] < printed["log_loss"]["before"] - 0.02
    assert not any(p.name in Path("model.json").read_text() for p in played[0].seen.players)
    model = read_model_file(Path("model.json"))
    assert model.leaf_weights == shipped_model().leaf_weights
    assert model.styles.keys() > shipped_model().styles.keys()


def walk(operate):
    """docs/loop.md from its second step on. `operate` gets the config's line and the fleet's commands."""
    done = []
    for block in manual.blocks(ROOT / "docs/loop.md"):
        if block.file_name:
            # So small a tuning keeps the old values, which would leave the release nothing to change.
            Path(block.file_name).write_text(block.text + "[params]\neffort = 0.3\n")
        elif block.language == "text":
            operate(["edit", block.text])
        for program, *words in (shlex.split(line) for line, _ in block.commands()):
            if program == "sixmax" and words[0] != "play":
                done.append(words[0])
                if words[0] in SMALL:
                    assert run(*words, *SMALL[words[0]].split(), "--workers", 1).exit_code == 0
                else:
                    operate(words)
    assert done == ["clone", "refit", "tune", "duel", "restart", "release", "release"]
    tuned, model = resolve_policy("tuned.toml"), read_model_file(Path("model.json"))
    assert tuned.model == model
    assert model.leaf_weights != shipped_model().leaf_weights
    require_model(tuned, model, "ann")
    return tuned


def test_the_manuals_loop_runs_from_a_data_folder(sources):
    Path("sixmax-data").symlink_to(sources / "data")
    walk(lambda words: None)


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_manuals_loop_runs_beside_a_fleet_and_ends_with_its_bot_on_the_result(tmp_path):
    with harness.open_test_arena() as arena, harness.play(arena, tmp_path, {"ann": "default"}) as fleet:

        def operate(words):
            if words[0] == "edit":
                with Path("sixmax.toml").open("a") as config:
                    config.write(words[1])
            else:
                fleet.command(*words)

        for _ in range(5):
            fleet.play_on("ann", 22)
        tuned = walk(operate)
        harness.wait_until(
            lambda: harness.stored_hands(fleet, "ann")[-1].hand.policy_version == tuned.version
        )


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_pluribus_players_clones_come_within_three_points(shared):
    done = run("clone", shared / "hands/pluribus", "--out", "clones.json", "--workers", 1, "--json")
    print(done.stdout)
    rows = [row for row in json.loads(done.stdout)["frequencies"][1:] if row["hands"] >= 2000]
    assert len(rows) == 8
    for row in rows:
        for stat in ("vpip", "pfr", "three_bet", "fold_to_bet"):
            assert row["cloned"][stat] == pytest.approx(row["real"][stat], abs=3), (row["name"], stat)
