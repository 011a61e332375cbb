"""`sixmax backup` and `sixmax restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sixmax.cli.output import JsonOption, out, print_json, say, working
from sixmax.cli.results import DataDirOption, ForceOption, store_in
from sixmax_actors.support.text import counted, printable

if TYPE_CHECKING:
    from sixmax_actors.storage.backup import Copied


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write.")],
    data_dir: DataDirOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Copy the hands, decisions, reads and releases to one private file, also during play."""
    from sixmax_actors.storage.backup import back_up
    from sixmax_actors.storage.datadir import DataDir

    with working("Checking and copying the store"):
        copied = back_up(DataDir(store_in(data_dir).parent), file, say, force=force)
    _show(copied, f"Backed up {_hands(copied)} to {file}", as_json)


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file that `backup` wrote.")],
    data_dir: Annotated[
        Path | None, typer.Option(help="The data folder. By default the one that `play` uses.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Set the store aside even if it has hands that FILE lacks.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a backup the store of a data folder in which no fleet is running."""
    from sixmax_actors.fleet.config import load_config
    from sixmax_actors.storage import backup
    from sixmax_actors.storage.datadir import DataDir

    with working("Checking and copying the backup"):
        copied = backup.restore(DataDir(data_dir or load_config(None).data_dir), file, say, force=force)
    kept = f". The store that was there is kept as {copied.set_aside}" if copied.set_aside else ""
    _show(copied, f"Restored {_hands(copied)} to {copied.data_dir}{kept}", as_json)


def _hands(copied: "Copied") -> str:
    return f"{counted(copied.hands, 'hand')} of {', '.join(copied.bots) or 'no bot'}"


def _show(copied: "Copied", text: str, as_json: bool) -> None:
    if as_json:
        print_json(copied)
    else:
        out.print(printable(text), soft_wrap=True)
