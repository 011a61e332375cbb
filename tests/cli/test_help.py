import json
import os
import shlex
import subprocess
import sys
import tomllib

import httpx
import typer

from sixmax.cli import app
from sixmax_schemas.control import Done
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


def test_no_flag_is_shown_as_taking_a_value():
    for path in [], ["hands"], ["release"], ["release", "promote"]:
        shown = run(*path, "--help").stdout
        assert "--help" in shown
        assert "bool" not in shown.lower(), path


def test_every_command_takes_json():
    leaves = [each for each in commands(typer.main.get_command(app)) if not hasattr(each[1], "commands")]
    assert len(leaves) > 25
    assert [path for path, leaf in leaves if not any("--json" in p.opts for p in leaf.params)] == []


def test_an_order_to_the_fleet_and_init_print_only_json(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sixmax_actors.fleet.control.ask", lambda *_: Done("done"))
    releases = ("shadow math", "canary math", "promote", "rollback")
    for order in ("scale 2", "restart", "stop", "start --bot a", *(f"release {r}" for r in releases)):
        assert json.loads(run(*order.split(), "--json").stdout) == {"message": "done"}
    assert json.loads(run("init", "--json").stdout)["wrote"] == ["sixmax.toml", "my_bot.py", "test_my_bot.py"]
    assert json.loads(run("init", "--json").stdout) == {"wrote": [], "kept": ["sixmax.toml", "my_bot.py"]}


def test_the_arena_prints_its_urls_and_then_its_counts_as_json():
    command = [sys.executable, "-m", "sixmax", "arena", "--port=0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as arena:
        try:
            urls = json.loads(arena.stdout.readline())
            board = httpx.get(f"{urls['rest_url']}/season/leaderboard", trust_env=False, timeout=60).json()
        finally:
            arena.terminate()
        assert json.loads(arena.stdout.read()) == {"bots": {}}
    assert [row["rank"] for row in board[:30]] == list(range(1, 31))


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
