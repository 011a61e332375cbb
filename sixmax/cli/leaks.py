"""`sixmax leaks`."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sixmax.cli.output import out, print_json, say
from sixmax.cli.results import DataDirOption, read_sources, store_in
from sixmax.cli.study_views import JsonOption, short_id, show
from sixmax_actors.support.text import counted, printable
from sixmax_schemas.errors import SixmaxError

if TYPE_CHECKING:
    from sixmax.lab.histories.sources import SourcedHand
    from sixmax.lab.study.leaks.pricing import Played
    from sixmax.lab.study.leaks.ranking import Leak

_EXAMPLES_SHOWN = 3


def leaks(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[SOURCE]...", help="Data folders, recordings, recorded duels or files of frames."),
    ] = None,
    data_dir: DataDirOption = None,
    bot: Annotated[str | None, Option(help="Only this bot's hands, from a data folder.")] = None,
    policy: Annotated[str, Option(metavar="VERSION", help="Played by a version that begins so.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Rank the situations in which the bot's play costs most, against the best alternative."""
    from sixmax.lab.histories.sources import HandReader, find_sources, one_side
    from sixmax.lab.study.leaks.pricing import price_hands, sampling_for
    from sixmax.lab.study.leaks.ranking import find_leaks

    named = [*(files or ()), *filter(None, [data_dir])]
    files = [one_side(path, say) for path in named] or [store_in(None)]
    sources = find_sources(files)
    if bot is not None and any(source.kind != "store" for source in sources):
        raise SixmaxError("--bot picks from data folders, and a recording holds one bot already")
    # The first pass only sizes the sample. The second tells of any problems.
    versions: set[str] = set()
    sizing = HandReader(lambda _: None, decisions=bool(policy)).read(sources, bot)
    sampling = sampling_for(hand for hand, _ in _played_by(policy, sizing, versions))
    priced = price_hands(_played_by(policy, read_sources(sources, bot, decisions=True), versions), sampling)
    known = ", ".join(sorted(filter(None, versions))) or "not recorded"
    if not len(priced.turns):
        raise SixmaxError(
            f"no decision was made by a version that begins {policy!r:.60}; the versions are {known}"
            if policy
            else "found no whole hand with a decision of the bot's. A PHH file does not say who the bot is."
        )
    if not policy and len(versions - {""}) > 1:
        say(f"These hands are of several policy versions, and --policy picks one: {known}")
    found = find_leaks(priced)
    print_json(found) if as_json else _show_leaks(found, priced.hands, files)


def _played_by(policy: str, hands: Iterable["SourcedHand"], versions: set[str]) -> Iterator["Played"]:
    """Adds to `versions`. A hand with no decision in it, such as a walk, goes to the one that played last."""
    version = ""
    for found in hands:
        named = (found.hand.policy_version, *(record.policy_version for record in found.decisions))
        versions.add(version := next(filter(None, named), version))
        if version.startswith(policy):
            yield found.hand, found.decisions


def _show_leaks(found: list["Leak"], hands: int, files: list[Path]) -> None:
    if not found:
        show(f"No leak stands out from luck and the model's error in {counted(hands, 'hand')}.")
        show("A large leak shows in about 1,000 hands, and a small one needs many more.", style="dim")
        return
    for place, leak in enumerate(found, 1):
        show(leak.situation, f"{place:>2}. ", "bold")
        low, high = leak.ci95
        cost = f"Costs {leak.cost_bb_per_100:,.1f} bb/100 ({low:,.1f} to {high:,.1f})"
        show(f"{cost}, by {counted(leak.mistakes, 'mistake')} in {counted(leak.hands, 'hand')}.", " " * 4)
        show(leak.advice, " " * 4, "cyan")
        show("  ".join(map(short_id, leak.hand_ids[:_EXAMPLES_SHOWN])), "    See ")
        show()
    show(
        f"Costs are per 100 of all {counted(hands, 'hand')}, with 95% intervals. To open a hand:", style="dim"
    )
    source = str(files[0]) if len(files) == 1 else "SOURCE"
    command = ["sixmax", "hands", short_id(found[0].hand_ids[0]), "--data-dir", source]
    out.print(printable(shlex.join(command)), style="dim", soft_wrap=True)
