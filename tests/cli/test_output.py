import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT

NAME = "Zoë 刘"
FULL_DISK = Path("/dev/full")


@pytest.fixture
def stats(tmp_path):
    path = tmp_path / "hands.jsonl"
    frames = (ROOT / "fixtures" / "three_hands.jsonl").read_text(encoding="utf-8")
    path.write_text(frames.replace("birch_beacon75", NAME), encoding="utf-8")

    def run(*options, stdout=subprocess.PIPE):
        command = [sys.executable, "-m", "sixmax", "stats", path, *options]
        env = os.environ | {"PYTHONIOENCODING": "latin-1", "PYTHONUNBUFFERED": ""}
        return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=env)

    return run


def test_a_terminal_that_lacks_a_letter_gets_it_spelt_out_and_json_stays_utf_8(stats):
    assert "Zoë \\u5218" in stats().stdout.decode("latin-1")
    assert NAME in json.loads(stats("--json").stdout.decode("utf-8"))


@pytest.mark.skipif(not FULL_DISK.exists(), reason="needs Linux's /dev/full")
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_full_disk_gets_one_line(stats, options):
    with FULL_DISK.open("w") as full:
        result = stats(*options, stdout=full)
    assert result.returncode == 1
    assert result.stderr == b"sixmax: cannot write the output: No space left on device\n"


@pytest.mark.parametrize("utf8_mode", ["", "0"])
def test_paths_with_accents_in_the_c_locale(tmp_path, utf8_mode):
    (tmp_path / "sixmax.toml").write_text('data_dir = "données"', "utf-8")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": utf8_mode}
    result = subprocess.run(
        [sys.executable, "-m", "sixmax", "status"], capture_output=True, cwd=tmp_path, env=env
    )
    assert result.stderr.decode() == f"sixmax: no fleet is running in {tmp_path / 'données'}\n"
