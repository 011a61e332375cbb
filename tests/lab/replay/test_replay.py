import json
import shutil
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from sixmax import Engine, SixmaxError
from sixmax.cli import app
from sixmax_actors.policy.loader import resolve_policy
from sixmax_actors.storage.recorder import Recorder
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_schemas.recording import Header
from tests.actors.policy.spots import random_frames
from tests.conftest import ROOT

FIXTURES = sorted((ROOT / "fixtures").glob("*.jsonl"))
SIDE_POT = ROOT / "fixtures" / "side_pot.jsonl"
FRAMES = random_frames(8)
NOISY = """\
import pathlib, sixmax
pathlib.Path("ran").touch()
print("loading")
class Noisy:
    def decide(self, snapshot):
        print("thinking")
        return sixmax.check_or_call(snapshot, "\\x1b[2J[red]")
"""


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def replay(*arguments):
    return CliRunner().invoke(app, ["replay", *map(str, arguments)], catch_exceptions=False)


def replayed(*arguments):
    return [json.loads(line) for line in replay(*arguments, "--json").stdout.splitlines()]


def record(name, seed=0, reads=None, frames=FRAMES, recorder=None):
    """Plays the frames, and gives the recorder with the decisions that it holds."""
    spec = resolve_policy(name)
    header = Header(bot="bot", seed=seed, policy=spec)
    recorder = recorder or Recorder(Path(), replace(header, reads=reads) if reads else header)
    engine, records = Engine(spec, seed, reads=reads), []
    for frame in frames:
        recorder.frame(msgspec.json.encode(frame).decode())
        if decided := engine.apply(frame):
            recorder.action(decided)
            records.append(decided)
    recorder.flush()
    return recorder, [(r.action, r.amount, r.intent.reason, r.intent.features) for r in records]


def choices(rows):
    return [(row["action"], row["amount"], row["reason"], row["features"]) for row in rows]


@pytest.mark.parametrize("policy", ["math", "default"])
@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_the_fixtures_decide_as_approved(fixture, policy):
    result = replay(fixture, "--policy", policy, "--check")
    assert result.exit_code == 0, (
        f"{result.stdout}If these are right: sixmax replay fixtures/*.jsonl --approve"
    )


def test_the_reconnect_fixture_has_a_turn_known_only_from_a_resync():
    path = ROOT / "fixtures" / "reconnect.jsonl"
    prompts = [line for line in path.read_text().splitlines() if json.loads(line)["type"] == "your_turn"]
    rows = replayed(path)
    assert len(rows) == len(prompts) + 1
    assert all(row["snapshot"]["whole"] and row["action"] == row["recorded"]["action"] for row in rows)
    river = next(row["snapshot"] for row in rows if row["snapshot"]["street"] == "river")
    assert [move["street"] for move in river["moves"]] == ["preflop"] * 7 + ["flop"] * 2 + ["turn"] * 2


def test_each_prompt_of_the_real_server_gets_one_legal_action(shared):
    total = 0
    for path in sorted((shared / "openpoker" / "frames").glob("real-*.jsonl")):
        if "client" not in path.name:
            prompts = [f for f in map(json.loads, path.read_text().splitlines()) if f["type"] == "your_turn"]
            for row, prompt in zip(replayed(path), prompts, strict=True):
                assert row["action"] in row["legal"] == [offer["action"] for offer in prompt["valid_actions"]]
                assert (row["snapshot"]["pot"], row["rung"], row["violations"]) == (
                    prompt["pot"],
                    "policy",
                    [],
                )
                total += 1
    assert total > 0


def test_it_takes_policy_seed_and_starting_reads_from_the_recording_and_changes_nothing():
    model, watcher = OpponentModel(), Engine("math")
    for frame in random_frames(40, seed=5):
        watcher.apply(frame)
        if watcher.last_hand and watcher.last_hand.number > model.hands_seen:
            model.learn(watcher.last_hand)
    recorder, played = record("margin", seed=7, reads=model.state())
    before = recorder.path.read_bytes()
    assert choices(replayed(recorder.path)) == played
    assert choices(replayed(recorder.path, "--seed", 8)) != played != record("margin", seed=7)[1]
    assert recorder.path.read_bytes() == before


def test_each_turn_is_replayed_by_the_version_that_played_it():
    first_hands = random_frames(4)
    recorder, _ = record("math", frames=first_hands)
    recorder.policy(resolve_policy("value"))
    record("value", frames=FRAMES[len(first_hands) :], recorder=recorder)
    rows = replayed(recorder.path)
    assert {row["policy_version"].partition("@")[0] for row in rows} == {"math", "value"}
    assert all(row["action"] == row["recorded"]["action"] for row in rows)


def test_advice_comes_from_the_recording_and_never_from_a_model(server):
    recorder, played = record("adviser")
    calls = len(server.requests)
    rows = replayed(recorder.path)
    assert choices(rows) == played and "advice_used" in {row["reason_code"] for row in rows}
    assert "advice_missing" in {row["reason_code"] for row in replayed(SIDE_POT, "--policy", "adviser")}
    assert len(server.requests) == calls


@pytest.mark.parametrize("naming", ["--policy", "--trust"])
def test_code_in_a_recording_runs_only_when_named(naming):
    Path("noisy.py").write_text(NOISY)
    recorder, played = record("noisy.py:Noisy")
    Path("ran").unlink()
    replayed(recorder.path, "--policy", "math")
    for others in ([], ["--trust", "other.py:Noisy"], ["--against", "math"], ["--explain", 1]):
        with pytest.raises(SixmaxError, match=r"noisy\.py:Noisy.*--trust"):
            replay(recorder.path, *others)
    assert not Path("ran").exists()
    assert choices(replayed(recorder.path, naming, "noisy.py:Noisy")) == played
    assert r"\x1b[2J[red]" in replay(recorder.path, naming, "noisy.py:Noisy").stdout


FAILING = """\
import sixmax
def size(street):
    return {"preflop": 1}[street]
class Failing:
    def decide(self, snapshot):
        return sixmax.bet_pot(snapshot, size(snapshot.street))
"""


@pytest.mark.parametrize("role", ["playing", "shadow"])
def test_a_hand_is_found_in_a_folder_and_its_failure_replayed_from_the_recorded_source(role):
    Path("failing.py").write_text(FAILING)
    if role == "shadow":
        recorder = Recorder(Path(), Header(bot="bot", seed=0, policy=resolve_policy("math")))
        recorder.shadow(resolve_policy("failing.py:Failing"))
        record("math", recorder=recorder)
    else:
        recorder, _ = record("failing.py:Failing")
    options = ["--trust", "failing.py:Failing", *["--shadow"] * (role == "shadow")]
    rows = replayed(recorder.path, *options)
    hand_id = [row["hand_id"] for row in rows if row["error"]][-1]
    Path("failing.py").write_text("# edited since\n" * 9)

    printed = replay(".", "--bot", "bot", "--hand", hand_id, *options).stdout
    assert 'File "failing.py", line 3, in size\n    return {"preflop": 1}[street]' in printed
    assert printed.splitlines()[-1].startswith("KeyError: '")
    alone = replayed(".", "--hand", hand_id, *options)
    assert all(row.pop("estimates") for row in alone)
    assert alone == [row for row in rows if row["hand_id"] == hand_id]
    assert {row["error"] for row in replayed(".", "--hand", hand_id, "--policy", "math")} == {""}
    with pytest.raises(SixmaxError, match="not run unasked"):
        replay(".", "--hand", hand_id, *options[2:])
    for wrong in (["--hand", "lost"], ["--hand", hand_id, "--bot", "other"]):
        with pytest.raises(SixmaxError, match="no recording there"):
            replay(".", *wrong, *options)


def test_a_recording_cannot_point_at_a_file_to_run():
    Path("noisy.py").write_text(NOISY)
    Path("hands.jsonl").write_text(
        SIDE_POT.read_text().replace('"name":"math"', '"name":"noisy.py:Noisy"', 1)
    )
    with pytest.raises(SixmaxError, match="unknown policy"):
        replay("hands.jsonl")
    assert not Path("ran").exists()


def test_two_policies_are_compared_on_the_same_turns():
    math, value = (replayed(SIDE_POT, "--policy", name) for name in ("math", "value"))
    differing = [
        a["number"] for a, b in zip(math, value, strict=True) if choices([a])[0][:2] != choices([b])[0][:2]
    ]
    assert [row["number"] for row in replayed(SIDE_POT, "--against", "value")] == differing != []
    assert replayed(SIDE_POT, "--against", "math") == []


def test_a_change_fails_the_check_until_it_is_approved():
    path = shutil.copy(SIDE_POT, "hands.jsonl")
    with pytest.raises(SixmaxError, match="--approve"):
        replay(path, "--policy", "math", "--check")
    replay(path, "--policy", "math", "--approve")
    approved = Path("hands.math.approved.json")
    approved.write_text(approved.read_text().replace('"pot":', '"pot":9', 1))
    result = replay(path, "--check")
    assert result.exit_code == 1 and "pot 9" in result.stdout
    replay(path, "--approve")
    assert replay(path, "--check").exit_code == 0


@pytest.mark.parametrize("text", ['{"mine": 1}', '{"format":2,"decisions":[]}'], ids=["foreign", "newer"])
def test_approving_replaces_no_other_file_unless_forced(text):
    path, approved = shutil.copy(SIDE_POT, "hands.jsonl"), Path("hands.math.approved.json")
    approved.write_text(text)
    with pytest.raises(SixmaxError, match="left alone"):
        replay(path, "--approve")
    assert approved.read_text() == text
    replay(path, "--approve", "--force")
    assert approved.read_text() == SIDE_POT.with_suffix(".math.approved.json").read_text()


def test_a_policy_that_fails_is_not_approved():
    Path("broken.py").write_text("class A:\n    def decide(self, snapshot): 1 / 0")
    assert "8 by a fallback" in replay(SIDE_POT, "--policy", "broken.py:A").stderr
    with pytest.raises(SixmaxError, match="fell back"):
        replay(shutil.copy(SIDE_POT, "hands.jsonl"), "--policy", "broken.py:A", "--approve")


def test_a_recording_that_has_lost_its_turns_does_not_wipe_what_was_approved():
    path = shutil.copy(SIDE_POT, "hands.jsonl")
    replay(path, "--policy", "math", "--approve")
    Path(path).write_text(SIDE_POT.read_text().partition("\n")[0])
    with pytest.raises(SixmaxError, match="nothing to approve"):
        replay(path, "--approve")
    assert (
        Path("hands.math.approved.json").read_text()
        == SIDE_POT.with_suffix(".math.approved.json").read_text()
    )


def test_one_decision_is_explained():
    rows = replayed(SIDE_POT, "--policy", "default")
    row = next(row for row in rows if row["options"] and row["snapshot"]["board"])
    text = replay(SIDE_POT, "--policy", "default", "--explain", row["number"]).stdout
    titles = [line.split()[0] for line in text.splitlines()[1:] if not line.startswith(" ")]
    assert titles == ["Facts", "Ranges", "Equity", "Options", "Choice"]
    assert row["reason"] in text and f"pot {row['snapshot']['pot']}" in text
    [explained] = replayed(SIDE_POT, "--policy", "default", "--explain", row["number"])
    assert len(explained.pop("estimates")["opponents"]) == row["snapshot"]["opponents"]
    assert explained == row
    with pytest.raises(SixmaxError, match=f"has {len(rows)} decisions"):
        replay(SIDE_POT, "--explain", 99)


def test_a_file_saved_on_windows_twice_over_replays_like_a_clean_one():
    Path("HANDS.JSONL").write_text(2 * (SIDE_POT.read_text() + "\n"), "utf-16", newline="\r\n")
    assert replayed("HANDS.JSONL") == replayed(SIDE_POT)


def test_damage_is_reported_with_its_place_and_the_rest_is_used():
    lines = SIDE_POT.read_text().splitlines()
    Path("hands.jsonl").write_text("\n".join([*lines[:3], '{"type":"your_turn"}', *lines[3:], lines[5][:30]]))
    result = replay("hands.jsonl", "--json")
    assert result.stdout == replay(SIDE_POT, "--json").stdout
    assert (
        "hands.jsonl:4: malformed" in result.stderr and f":{len(lines) + 2}: the last line" in result.stderr
    )


@pytest.mark.parametrize("text", ["", "hello", '{"type": "Feature"}'])
def test_what_is_no_recording_is_refused(text):
    Path("hands.jsonl").write_text(text)
    with pytest.raises(SixmaxError, match="not a recording"):
        replay("hands.jsonl")
