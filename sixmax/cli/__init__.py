"""The command line. A command imports its heavy parts when it runs, so that `--help` stays quick."""

import errno
import io
import os
import sys

import typer

from sixmax.cli.arena import arena
from sixmax.cli.backup import backup, restore
from sixmax.cli.duel import duel
from sixmax.cli.equity import equity
from sixmax.cli.field import field
from sixmax.cli.init import init
from sixmax.cli.node import node
from sixmax.cli.operate import release, restart, scale, start, status, stop
from sixmax.cli.output import say
from sixmax.cli.play import demo, play
from sixmax.cli.replay import replay
from sixmax.cli.results import export, report, stats
from sixmax.cli.solve import solve
from sixmax.cli.tune import tune
from sixmax_schemas.errors import SixmaxError

app = typer.Typer(
    help="A six-handed no-limit hold'em bot for Open Poker.",
    no_args_is_help=True,
    add_completion=False,
    # Typer's tracebacks print local variables, and those can hold a key.
    pretty_exceptions_enable=False,
)
app.command()(demo)
app.command()(play)
app.command()(init)
app.command()(replay)
app.command()(equity)
app.command()(solve)
app.command()(stats)
app.command()(export)
app.command()(report)
app.command()(duel)
app.command()(tune)
app.command()(field)
app.command()(arena)
app.command()(status)
app.command()(scale)
app.add_typer(release, name="release")
app.command()(restart)
app.command()(stop)
app.command()(start)
app.command()(backup)
app.command()(restore)
app.command()(node)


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
