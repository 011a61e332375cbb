"""The command line. A command imports its heavy parts when it runs, so that `--help` stays quick."""

import sys

import typer

from sixmax.cli.arena import arena
from sixmax.cli.duel import duel
from sixmax.cli.equity import equity
from sixmax.cli.field import field
from sixmax.cli.init import init
from sixmax.cli.node import node
from sixmax.cli.operate import release, restart, scale, status, stop
from sixmax.cli.output import say
from sixmax.cli.play import demo, play
from sixmax.cli.replay import replay
from sixmax.cli.results import export, report, stats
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
app.command()(stats)
app.command()(export)
app.command()(report)
app.command()(duel)
app.command()(field)
app.command()(arena)
app.command()(status)
app.command()(scale)
app.add_typer(release, name="release")
app.command()(restart)
app.command()(stop)
app.command()(node)


def main() -> None:
    try:
        app(prog_name="sixmax")
    except SixmaxError as error:
        say(f"sixmax: {error}")
        sys.exit(1)
