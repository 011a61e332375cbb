"""The command line. A command imports its heavy parts when it runs, so that `--help` stays quick."""

import errno
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from sixmax.cli.arena import arena
from sixmax.cli.backup import backup, restore
from sixmax.cli.bare_flags import Command, Group
from sixmax.cli.clone import clone
from sixmax.cli.duel import duel
from sixmax.cli.equity import equity
from sixmax.cli.field import field
from sixmax.cli.hands import hands
from sixmax.cli.init import init
from sixmax.cli.leaks import leaks
from sixmax.cli.node import node
from sixmax.cli.operate import release, restart, scale, start, status, stop
from sixmax.cli.opponents import opponents
from sixmax.cli.output import example, out, say
from sixmax.cli.play import demo, play
from sixmax.cli.refit import refit
from sixmax.cli.replay import replay
from sixmax.cli.results import export, report, stats
from sixmax.cli.season import season
from sixmax.cli.solve import solve
from sixmax.cli.spot import spot
from sixmax.cli.tune import tune
from sixmax_schemas.errors import SixmaxError

PLAY, OPERATE, STUDY, IMPROVE = "Play", "Operate", "Study", "Improve"

app = typer.Typer(
    cls=Group,
    help="A six-handed no-limit hold'em bot for Open Poker.",
    no_args_is_help=True,
    epilog="Each command's --help has an example.",
    # Typer's tracebacks print local variables, and those can hold a key.
    pretty_exceptions_enable=False,
)


def _add(command: Callable[..., None], group: str, example_words: str) -> None:
    app.command(cls=Command, rich_help_panel=group, epilog=example(example_words))(command)


_add(demo, PLAY, "demo --hands 20 --show")
_add(init, PLAY, "init")
_add(play, PLAY, "play --check")
_add(arena, PLAY, "arena --field hostile")

_add(status, OPERATE, "status")
_add(stop, OPERATE, "stop --bot ann")
_add(start, OPERATE, "start --bot ann")
_add(restart, OPERATE, "restart")
_add(scale, OPERATE, "scale 4")
_add(backup, OPERATE, "backup season.backup")
_add(restore, OPERATE, "restore season.backup --data-dir restored")
_add(node, OPERATE, "node --join 10.0.0.1:6379 --token-file ray-token")
app.add_typer(release, name="release", rich_help_panel=OPERATE, epilog=example("release promote"))

_add(report, STUDY, "report --bot ann --since 2026-12-01")
_add(leaks, STUDY, "leaks sixmax-demo")
_add(hands, STUDY, "hands --sort lost --top 10")
_add(opponents, STUDY, "opponents --top 5")
_add(spot, STUDY, "spot AJo --position BB --moves 'CO raise 60'")
_add(stats, STUDY, "stats sixmax-demo --top 10")
_add(export, STUDY, "export --format pokerstars --out hands.txt")
_add(equity, STUDY, "equity AhKd --board 7dTs2c --vs 15%")
_add(solve, STUDY, "solve --board Ks7d2c9h4s --oop AA,65o --ip QQ --pot 100 --stack 100")

_add(replay, IMPROVE, "replay hands.jsonl --policy my_bot.py:MyPolicy")
_add(duel, IMPROVE, "duel my_bot.py:MyPolicy default --hands 3000")
_add(tune, IMPROVE, "tune my_bot.py:MyPolicy --param open_bb=2,3,4 --out tuned.toml")
_add(clone, IMPROVE, "clone sixmax-data --out clones.json")
_add(season, IMPROVE, "season default --field venue --bots 5")
_add(refit, IMPROVE, "refit sixmax-data --field clones.json --out model.json")
_add(field, IMPROVE, "field hostile --out mine.json")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        out.print(f"sixmax {version('sixmax')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        # In the C locale no path could have an accent, and Python takes another encoding only as it starts.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks is spelt out.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="sixmax")
    except SixmaxError as error:
        say(f"sixmax: {error}")
        sys.exit(1)
    except UnicodeEncodeError as error:
        # Only the bad characters are shown, since the text around them might be a key.
        bad = error.object[error.start : error.end]
        say(f"sixmax: a path or name holds {bad!r}, which is not {error.encoding}: rename it, or set LC_ALL")
        sys.exit(1)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        say(f"sixmax: cannot write {error.filename or 'the output'}: {error.strerror}")
        # Python would try the unwritten output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
