"""Results go to standard output; progress and messages go to standard error."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated

import msgspec
import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

from sixmax_actors.support.text import printable

INTERRUPTED = 130
"""The exit status after a signal."""

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]

# Markup is off so that a name such as "[red]" shows as that text. Style with `rich.text.Text`.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def example(words: str) -> str:
    """The last line of a command's help."""
    return f"Example: sixmax {words}"


def say(message: str) -> None:
    err.print("\n".join(printable(line) for line in message.split("\n")), soft_wrap=True)


def print_json(value: object) -> None:
    """In UTF-8, whatever the terminal's encoding."""
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.flush()


def working(doing: str) -> AbstractContextManager[object]:
    """A spinner, for work whose length is not known."""
    return err.status(doing) if err.is_terminal else nullcontext()


def progress_bar() -> Progress:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn())
    return Progress(*columns, console=err, transient=True, disable=not err.is_terminal)
