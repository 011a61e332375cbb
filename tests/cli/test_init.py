import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from sixmax import Engine
from sixmax.cli import app
from sixmax_actors.fleet.config import load_config
from tests import manual
from tests.actors.policy.spots import random_frames
from tests.conftest import ROOT


@pytest.fixture(autouse=True)
def initialised(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, ["init"]).exit_code == 0


def test_the_starter_files_work():
    assert load_config(Path("sixmax.toml")).bots
    engine = Engine("my_bot.py:MyPolicy")
    records = [record for frame in random_frames(30) if (record := engine.apply(frame))]
    assert {(record.rung, record.violations) for record in records} == {("policy", ())}
    assert {"fold", "call", "raise"} <= {record.action for record in records}


def test_the_starters_tests_pass_and_notice_a_broken_policy():
    def run_tests():
        for name, test in runpy.run_path("test_my_bot.py").items():
            if name.startswith("test_"):
                yield test()

    assert len(list(run_tests())) == 3
    Path("my_bot.py").write_text(
        Path("my_bot.py").read_text().replace("OPENS[snapshot.position]", "OPENS[0]")
    )
    with pytest.raises(AssertionError, match=r"(?s)OPENS\[0\].*KeyError"):
        list(run_tests())


def test_the_manual_shows_the_starter_as_it_is():
    code = Path("my_bot.py").read_text().partition("\n\n")[2]
    assert code in (ROOT / "docs" / "policies.md").read_text(encoding="utf-8")


def test_nothing_is_overwritten():
    Path("my_bot.py").write_text("mine")
    Path("sixmax.toml").unlink()
    Path("test_my_bot.py").unlink()
    result = CliRunner().invoke(app, ["init"])
    assert "kept my_bot.py" in result.stdout and "wrote sixmax.toml" in result.stdout
    assert Path("my_bot.py").read_text() == "mine"
    assert not Path("test_my_bot.py").exists()


def test_the_starter_and_the_manuals_examples_pass_strict_mypy_outside_the_project():
    for place, block in enumerate(manual.blocks(ROOT / "docs" / "policies.md")):
        if block.language == "python":
            Path(f"example{place}.py").write_text(block.text)
    Path("wrong.py").write_text(Path("my_bot.py").read_text().replace("big_blind", "big_blond", 1))
    command = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", *sorted(Path().glob("*.py"))]
    errors = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    # The planted mistake shows that sixmax's types were found.
    assert len(errors) == 1 and errors[0].startswith("wrong.py:") and '"big_blond"' in errors[0], errors


@pytest.mark.parametrize("arguments", [["--help"], ["init"]], ids=" ".join)
def test_help_and_init_load_neither_ray_nor_numba(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "sixmax", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in loaded and not loaded & {"ray", "numba"}
