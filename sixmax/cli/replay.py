"""`sixmax replay`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from sixmax_schemas.errors import SixmaxError


def replay(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="Recordings, or files of frames. With --hand, a data folder too."
        ),
    ],
    policy: Annotated[str | None, Option(metavar="NAME", help="In place of the recorded policy.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="In place of the recorded seed.")] = None,
    against: Annotated[str | None, Option(metavar="NAME", help="Show where this policy differs.")] = None,
    explain: Annotated[int | None, Option(metavar="N", min=1, help="Lay decision N open.")] = None,
    hand: Annotated[
        str | None, Option(metavar="ID", help="Lay this hand's turns open, with any traceback.")
    ] = None,
    bot: Annotated[str | None, Option(help="In a data folder, only this bot's recordings.")] = None,
    shadow: Annotated[bool, Option("--shadow", help="Decide by the recorded shadow policy.")] = False,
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
    from sixmax.lab.replay.playback import recordings_of

    if (against is not None) + (explain is not None) + (hand is not None) + check + approve > 1:
        raise SixmaxError("choose one of --against, --explain, --hand, --check and --approve")
    if shadow and (policy or against or check or approve):
        raise SixmaxError("--shadow names the policy: leave out --policy, --against, --check and --approve")
    if bot is not None and hand is None:
        raise SixmaxError("--bot goes with --hand and a data folder")
    if hand is not None:
        found = False
        for file in recordings_of(files, hand, bot):
            turns = Replays(file, seed, trust or [], as_json, hand, shadow).explain_hand(policy)
            found |= bool(turns)
            if any(turn.error for turn in turns):
                break
        if not found:
            whose = "shadow" if shadow else "bot"
            raise SixmaxError(
                f"no recording there has a turn of the {whose}'s in hand {hand}. "
                "The oldest are removed to keep within disk_limit_mb."
            )
        return
    passed = True
    for file in files:
        replays = Replays(file, seed, trust or [], as_json, shadow=shadow)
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
