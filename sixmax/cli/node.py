"""`sixmax node`: lend this machine to a cluster, without the dangers of a plain `ray start`."""

from pathlib import Path
from typing import Annotated

import typer

from sixmax.cli.output import JsonOption, print_json, say
from sixmax_schemas.errors import SixmaxError


def node(
    token_file: Annotated[Path, typer.Option(help="The cluster's secret. A head makes it if it is missing.")],
    head: Annotated[
        str | None, typer.Option(metavar="IP:PORT", help="Start a cluster on this private address.")
    ] = None,
    join: Annotated[str | None, typer.Option(metavar="IP:PORT", help="Join the head there.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Run a Ray node for equity workers, until interrupted."""
    if bool(head) == bool(join):
        raise SixmaxError("give either --head or --join")
    from sixmax_actors.fleet.cluster.node import run_node

    def on_ready() -> None:
        say(f"This node {'is the head at' if head else 'has joined'} {head or join}.")
        if as_json:
            print_json({"address": head or join, "is_head": bool(head)})

    run_node(head or join or "", token_file.expanduser(), say, on_ready, is_head=bool(head))
