"""`sixmax replay`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from sixmax_schemas.errors import SixmaxError


def replay(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Recordings, or files of frames.")],
    policy: Annotated[str | None, Option(metavar="NAME", help="In place of the recorded policy.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="In place of the recorded seed.")] = None,
    against: Annotated[str | None, Option(metavar="NAME", help="Show where this policy differs.")] = None,
    explain: Annotated[int | None, Option(metavar="N", min=1, help="Lay decision N open.")] = None,
    check: Annotated[
        bool, Option("--check", help="Fail unless the decisions are the approved ones.")
    ] = False,
    approve: Annotated[bool, Option("--approve", help="Keep the decisions as the approved ones.")] = False,
    force: Annotated[bool, Option("--force", help="With --approve: replace any file of that name.")] = False,
    trust: Annotated[
        list[str] | None, Option(metavar="FILE.py:Class", help="Run the recorded source of this policy.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """Decide every recorded turn again."""
    from sixmax.cli.replay_views import Replays

    if (against is not None) + (explain is not None) + check + approve > 1:
        raise SixmaxError("choose one of --against, --explain, --check and --approve")
    passed = True
    for file in files:
        replays = Replays(file, seed, trust or [], as_json)
        if check:
            passed &= replays.check(policy)
        elif approve:
            replays.approve(policy, force)
        elif against is not None:
            replays.compare(policy, against)
        elif explain is not None:
            replays.explain(policy, explain)
        else:
            replays.show(policy)
    if not passed:
        raise typer.Exit(1)
