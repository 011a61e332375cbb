import os
import shlex
import subprocess
import sys
import tomllib

import typer

from sixmax.cli import app
from tests.conftest import ROOT
from tests.lab.played import run
from tests.test_manual import parse


def commands(group, path=()):
    for name, command in getattr(group, "commands", {}).items():
        if not command.hidden:
            yield [*path, name], command
            yield from commands(command, (*path, name))


def test_every_command_has_an_example_of_itself_that_parses():
    for path, command in commands(typer.main.get_command(app)):
        words = shlex.split(command.epilog.removeprefix("Example: sixmax "))
        assert words[: len(path)] == path
        parse(words)
    assert "Example: sixmax scale 4" in run("scale", "--help").stdout


def test_the_version_is_the_projects():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert run("--version").stdout == f"sixmax {version}\n"


def test_help_is_in_groups_and_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "sixmax", "--help"], capture_output=True, text=True
    )
    titles = [line.split()[1] for line in done.stdout.splitlines() if line.startswith(("╭─", "+-"))]
    assert [title for title in titles if title.isalpha()] == [
        "Options",
        "Play",
        "Operate",
        "Study",
        "Improve",
    ]
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numba", "ray", "scipy"}


def test_a_shell_can_complete_a_command():
    asked = {"_SIXMAX_COMPLETE": "complete_bash", "COMP_WORDS": "sixmax expo", "COMP_CWORD": "1"}
    printed = subprocess.check_output([sys.executable, "-m", "sixmax"], env=os.environ | asked, text=True)
    assert printed.split() == ["export"]
