import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from typer.testing import CliRunner

from sixmax.cli import app
from sixmax_schemas.errors import SixmaxError
from tests.lab.planted import SOURCE

# It stops answering after a few sittings, for as long as the file `stall` exists.
STALLS = """
import pathlib, time

class Stalls(HighCards):
    def decide(self, snapshot):
        if snapshot.seed % 101 == 0 and pathlib.Path("stall").exists():
            pathlib.Path(f"stalled-{os.getpid()}").touch()
            time.sleep(200)
        return super().decide(snapshot)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "bots.py").write_text(SOURCE + STALLS)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


def duel(arguments):
    return json.loads(run(f"duel {arguments} --workers 1 --json").stdout)


def test_standard_output_holds_only_json_when_a_policy_prints():
    result = run("duel bots.py:Chatty math --hands 60 --workers 1 --json")
    verdict = json.loads(result.stdout)
    low, high = verdict["ci95"]
    assert (verdict["hands"], type(verdict["promote"])) == (60, bool)
    assert low < verdict["diff_bb_per_100"] < high and "thinking" in result.stderr


def test_the_terminal_view_names_the_parts_and_the_failed_gate():
    shown = run("duel math math --hands 60 --workers 1 --guard hostile").stdout
    for words in ("+0.0 (+0.0 to +0.0)", "in hostile", "BTN", "preset", "FAIL gain", "Do not promote A"):
        assert words in shown


def test_a_holder_that_crashes_is_named_with_its_line(folder):
    (folder / "broken.py").write_text("class A:\n    def decide(self, snapshot): 1 / 0")
    shown = run("duel math broken.py:A --hands 30 --workers 1").stdout
    assert "B did not play as written" in shown and "broken.py:2: ZeroDivisionError" in shown


def test_a_policy_file_plays_with_its_parameters(folder):
    for name, lowest in (("same", "9"), ("wider", "2")):
        (folder / f"{name}.toml").write_text(f'policy = "bots.py:HighCards"\n[params]\nlowest = "{lowest}"\n')
    same, wider = (duel(f"{name}.toml bots.py:HighCards --hands 300") for name in ("same", "wider"))
    assert same["diff_bb_per_100"] == 0 != wider["diff_bb_per_100"]
    assert len({same["a"]["policy"], wider["a"]["policy"], wider["b"]["policy"]}) == 3


def test_a_checkpoint_spares_the_holder_and_not_an_edited_challenger(folder):
    line = "duel bots.py:HighCards math --hands 60 --workers 1 --checkpoint kept.jsonl"
    assert "checkpoint" not in run(line).stderr
    assert "60 of 60 sittings come from the checkpoint" in run(line).stderr
    (folder / "bots.py").write_text(SOURCE.replace('"9"', '"T"'))
    assert "30 of 60 sittings come from the checkpoint" in run(line).stderr


@pytest.mark.parametrize(("workers", "stop"), [(2, signal.SIGINT), (1, signal.SIGTERM)])
def test_a_stopped_duel_gives_what_it_has_and_goes_on_from_there(folder, workers, stop):
    arguments = "bots.py:Stalls math --hands 300"
    (folder / "stall").touch()
    line = f"duel {arguments} --workers {workers} --json".split()
    command = [sys.executable, "-c", "from sixmax.cli import main; main()", *line]
    process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)
    try:
        while len(list(folder.glob("stalled-*"))) < workers:
            assert process.poll() is None
            time.sleep(0.05)
        children = process.children()
        # A terminal signals the whole group, and `kill` one process.
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
        output, errors = process.communicate(timeout=100)
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
    stopped = json.loads(output)
    assert (process.returncode, stopped["complete"], stopped["promote"]) == (130, False, False)
    assert 0 < stopped["sittings"] < 30
    assert b"--checkpoint duel-checkpoint.jsonl" in errors and b"Traceback" not in errors
    assert not [child for child in psutil.wait_procs(children, 5)[1] if child.status() != "zombie"]

    (folder / "stall").unlink()
    resumed, whole = duel(f"{arguments} --checkpoint duel-checkpoint.jsonl"), duel(arguments)
    assert resumed["complete"] and resumed["by_position"] == whole["by_position"]
    assert resumed["ci95"] == whole["ci95"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("duel math valeu", "Did you mean 'value'"),
        ("duel math value --field leage", "no field called 'leage'"),
        ("duel math value --guard leage", "no field called 'leage'"),
        ("duel math value --hands 10", "at least 30 hands"),
        ("duel math value --checkpoint bots.py", "not a duel's checkpoint"),
        ("duel math value --ray-address 127.0.0.1:1", "needs its token file"),
        ("duel math value --ray-token-file token", "needs --ray-address"),
        ("field leage", "no field called 'leage'"),
    ],
)
def test_a_mistake_is_named(line, message):
    with pytest.raises(SixmaxError, match=message):
        run(line)


def test_field_prints_the_measured_figures_beside_the_published_ones():
    assert any(
        row.split()[:1] == ["VPIP"] and "30" in row for row in run("field --hands 200").stdout.split("\n")
    )
    measured = json.loads(run("field hostile --hands 50 --json").stdout)
    assert measured["presets"] == [] and "exploiter" in measured["kinds"]
    assert {"league", "hostile"} <= set(json.loads(run("field --list --json").stdout))
