import json
import subprocess
import sys

import msgspec
import pytest
from msgspec.structs import replace

import sixmax
from sixmax.lab.interval import WinRate, samples_to_decide
from sixmax.simulator.fields.file import field_text, get_field
from sixmax_actors.storage.recording import read_recording
from sixmax_poker.cards.deck import COMBO_CARDS
from sixmax_poker.cards.starting_hands import EQUITY_VS_ONE
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.recording import SentAction
from tests.lab.duel.test_duel_command import duel, run
from tests.lab.planted import SOURCE

MORE = """
from sixmax import ask_reads
from sixmax_schemas.decision import Option

class FoldsAces(HighCards):
    def decide(self, snapshot):
        if any(card[0] == "A" for card in snapshot.hole):
            return check_or_fold(snapshot, code="scared")
        return super().decide(snapshot)

class Boasts(HighCards):
    def decide(self, snapshot):
        intent = super().decide(snapshot)
        choice = intent.action, intent.amount
        return DecisionIntent(*choice, options=(Option(*choice, 500),))

class CrashesOnARead(Folds):
    def decide(self, snapshot):
        reads = yield from ask_reads(snapshot)
        assert reads.opponents[0].hands < 1, "planted"
        return super().decide(snapshot)
"""
CALLERS = "--field always-call-heads-up"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "bots.py").write_text(SOURCE + MORE)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_planted_leak_is_named_by_its_reason_code_and_its_hands():
    verdict = duel(f"bots.py:FoldsAces bots.py:HighCards --hands 600 {CALLERS}")
    found = verdict["explanation"]
    assert (verdict["outcome"], verdict["hands_to_decide"]) == ("worse", None)
    assert {part["a"] for part in found["by_reason"]} == {"scared"}
    assert found["alike_hands"] + sum(part["hands"] for part in found["by_reason"]) == 600
    parts = sum(part["diff"]["bb_per_100"] for part in found["by_reason"])
    assert parts == pytest.approx(verdict["diff_bb_per_100"], abs=0.05)
    costs = [hand["diff_bb"] for hand in found["costliest_for_a"]]
    assert len(costs) == 5 and costs == sorted(costs) and costs[-1] < 0
    assert all("A" in "".join(hand["hole"]) for hand in found["costliest_for_a"])


def test_a_side_from_another_duels_checkpoint_is_explained_too():
    duel("bots.py:Folds bots.py:HighCards --hands 150 --checkpoint kept.jsonl")
    line = "bots.py:FoldsAces bots.py:HighCards --hands 150"
    assert duel(f"{line} --checkpoint kept.jsonl")["explanation"] == duel(line)["explanation"]


def test_an_undecided_duel_says_how_many_hands_would_decide():
    shown = " ".join(run("duel min-raise pot-size --hands 60 --workers 1").stdout.split())
    assert "undecided" in shown and "hands on a new seed would decide" in shown and "Costliest for A" in shown
    # A standard error of 10 must fall to 10 / 2.8 before a difference of 10 shows four times in five.
    assert samples_to_decide(WinRate(10, (-9.6, 29.6)), 1000) == 7800


def test_big_plays_are_set_beside_their_price(folder):
    field = get_field("always-call-heads-up")
    deeper = replace(field, hero_stack_bb=150.0, opponents=(replace(field.opponents[0], stack_bb=150.0),))
    (folder / "deeper.json").write_text(field_text(deeper))
    verdict = duel("bots.py:Boasts bots.py:HighCards --hands 900 --field deeper.json")
    plays = verdict["a"]["big_plays"]
    # Two cards of nine or better meet a random hand for 300 bb, and 149.25 bb of that is put at risk.
    worth = 300 * EQUITY_VS_ONE[(COMBO_CARDS // 4 >= 7).all(axis=1)].mean() - 149.25
    assert plays["priced_bb"] == 500 and plays["made_bb"] == pytest.approx(worth, abs=12)
    assert plays["made_ci95"][0] < plays["made_bb"] < plays["made_ci95"][1]
    assert verdict["b"]["big_plays"]["count"] == 0 < plays["count"]


def test_recorded_hands_replay_and_count_as_they_were_played(folder):
    verdict = duel("value math --hands 90 --record hands")
    files = sorted((folder / "hands" / "a").iterdir())
    sent = [
        line for file in files for line in read_recording(file, pytest.fail) if isinstance(line, SentAction)
    ]
    assert len(sent) == verdict["a"]["decisions"] and all(line.intent.reason_code for line in sent)
    again = run(f"replay {' '.join(map(str, files))} --json").stdout.splitlines()
    assert [json.loads(line)["action"] for line in again] == [line.action for line in sent]
    assert json.loads(run("stats hands/a --json").stdout)["hero"]["hands"] == 90
    costliest = verdict["explanation"]["costliest_for_a"][0]
    assert costliest["hand_id"] in files[costliest["sitting"]].read_text()
    with pytest.raises(SixmaxError, match="not of this duel"):
        duel("value math --hands 90 --record hands --seed 1")


def test_a_kept_sitting_is_played_again_if_its_recording_is_missing(folder):
    duel("math math --hands 30 --checkpoint kept.jsonl")
    duel("math math --hands 30 --checkpoint kept.jsonl --record hands")
    assert len(list(folder.glob("hands/*/*.jsonl"))) == 60


def test_a_crash_comes_with_its_traceback_and_a_hand_that_reproduces_it():
    shown = run(f"duel bots.py:CrashesOnARead math --hands 90 --workers 1 {CALLERS}").stdout
    assert 'File "bots.py", line' in shown and "AssertionError: planted" in shown
    again = run(shown.split("To play that hand again: sixmax ")[1].splitlines()[0])
    assert "planted" in again.output


def test_a_script_with_no_main_guard_gets_the_commands_result(folder):
    script = "import sixmax\nprint(sixmax.duel('value', 'math', hands=60, workers=2).diff_bb_per_100)"
    (folder / "script.py").write_text(script)
    printed = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True).stdout
    command = duel("value math --hands 60")
    assert float(printed) == command["diff_bb_per_100"]
    assert msgspec.to_builtins(sixmax.duel("value", "math", hands=6e1, workers=1)).keys() == command.keys()


@pytest.mark.parametrize(
    "option",
    [{"hands": 60.5}, {"hands": "60"}, {"seed": None}, {"sittings": float("inf")}, {"max_loss": "1"}],
)
def test_an_option_of_the_wrong_kind_is_named(option):
    with pytest.raises(sixmax.SixmaxError, match=f"`{next(iter(option))}` takes"):
        sixmax.duel("value", "math", **option)
