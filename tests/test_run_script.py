"""scripts/run, with fake interpreters that install nothing."""

import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest

from tests.conftest import ROOT

# It answers `-c` as a Python of its version would, and its environments hold a copy of itself.
FAKE_PYTHON = """#!/bin/bash
case "$1 $2" in
  "-m venv")
    venv=${{@: -1}}
    [ "$3" != --clear ] || rm -rf "$venv"
    mkdir -p "$venv/bin" && cp "$0" "$venv/bin/python" && echo "$venv" >"$venv/bin/activate" ;;
  "-m pip") printf '#!/bin/bash\\necho install >>installs\\n' >"${{0%/*}}/uv" && chmod +x "${{0%/*}}/uv" ;;
  --version*) echo 3.{minor} ;;
  *) exec {real} -Sc "import sys; sys.version_info = (3, {minor}, 0)
$2" ;;
esac
"""


class Machine:
    def __init__(self, folder):
        self.clone, self.bin = folder / "a clone", folder / "bin"
        self.bin.mkdir()
        shutil.copytree(ROOT / "scripts", self.clone / "scripts")
        for name in ("pyproject.toml", "constraints.txt"):
            (self.clone / name).touch()
        for tool in ("bash", "cat", "chmod", "cksum", "cp", "dirname", "grep", "mkdir", "rm", "uname"):
            (self.bin / tool).symlink_to(shutil.which(tool))

    def install(self, name, minor):
        (self.bin / name).write_text(FAKE_PYTHON.format(minor=minor, real=sys.executable))
        (self.bin / name).chmod(0o755)
        return self.bin / name

    def run(self, **variables):
        """The version that a command gets, or the reason for none."""
        command = [self.clone / "scripts" / "run", "python", "--version"]
        done = subprocess.run(command, env={"PATH": self.bin, **variables}, capture_output=True, text=True)
        return done.stderr if done.returncode else done.stdout.strip()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_it_passes_over_a_python_that_is_too_new_and_installs_once(machine):
    machine.install("python3", 15)
    assert "needs Python 3.11 to 3.14" in machine.run()
    machine.install("python3.12", 12)
    assert [machine.run(), machine.run()] == ["3.12", "3.12"]
    assert (machine.clone / "installs").read_text() == "install\n"


def test_it_takes_the_python_that_is_named_or_says_why_not(machine):
    machine.install("python3", 11)
    assert "is none of them" in machine.run(PYTHON=machine.install("new", 15))
    assert machine.run() == "3.11"
    assert machine.run(PYTHON=machine.install("my python", 13)) == "3.13"


@pytest.mark.parametrize("damage", ["too new", "its Python is gone", "moved"])
def test_a_wrong_or_broken_environment_is_made_again(machine, damage):
    machine.install("python3", 11)
    machine.run()
    python = machine.clone / ".venv" / "bin" / "python"
    if damage == "moved":
        machine.clone = machine.clone.rename(machine.clone.with_name("elsewhere"))
    elif damage == "too new":
        machine.install("new", 15).rename(python)
    else:
        python.unlink()
    machine.install("python3", 12)
    assert machine.run() == "3.12"


def test_the_script_and_the_package_stop_at_rays_newest_python(machine):
    newest = max(
        map(int, re.findall(r"Python :: 3\.(\d+)", metadata.distribution("ray").read_text("METADATA")))
    )
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"] == f">=3.11,<3.{newest + 1}"
    assert "is none of them" in machine.run(PYTHON=machine.install("python3", newest + 1))
    assert machine.run(PYTHON=machine.install("python3", newest)) == f"3.{newest}"
