"""`sixmax hands`."""

import os
import shlex
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer
from msgspec.structs import asdict
from typer import Option

from sixmax.cli.output import out, print_json, say, working
from sixmax.cli.results import TIME_FORMATS, ForceOption, SinceOption, store_in
from sixmax.cli.study_views import (
    JsonOption,
    as_position,
    short_id,
    show,
    show_decision,
    show_section,
    show_table,
)
from sixmax.lab.study.hands import (
    EstimatedRange,
    HandFilter,
    OpenedHand,
    Order,
    Result,
    hero_of,
    open_hand,
    solvable_streets,
)
from sixmax_actors.storage.store_reader import StoredHand, look_up
from sixmax_actors.support.output_file import output_file
from sixmax_actors.support.text import printable
from sixmax_poker.cards.range_ops import Range
from sixmax_schemas.errors import SixmaxError


def hands(
    hand_id: Annotated[
        str | None, typer.Argument(metavar="ID", help="Open this hand. Its beginning is enough.")
    ] = None,
    data_dir: Annotated[
        Path | None,
        Option(
            "--data-dir",
            "--source",
            help="By default `play`'s folder, or else `demo`'s. With an ID, whatever `stats` reads.",
        ),
    ] = None,
    bot: Annotated[str | None, Option(help="Only this bot's.")] = None,
    since: SinceOption = None,
    until: Annotated[
        datetime | None, Option(formats=TIME_FORMATS, metavar="DATE", help="Before this one.")
    ] = None,
    opponent: Annotated[str | None, Option(metavar="NAME", help="With this player dealt in.")] = None,
    position: Annotated[str | None, Option(help="The bot's, such as BTN.")] = None,
    cards: Annotated[str | None, Option(metavar="RANGE", help="The bot's, such as AhKd or QQ+,AK.")] = None,
    min_pot: Annotated[int, Option(min=0, metavar="CHIPS", help="At least this pot.")] = 0,
    max_pot: Annotated[int | None, Option(min=0, metavar="CHIPS", help="At most this pot.")] = None,
    result: Annotated[
        Result | None, Option(metavar="KIND", help="One of won, lost, even and unpriced.")
    ] = None,
    policy: Annotated[str, Option(metavar="VERSION", help="Played by a version that begins so.")] = "",
    sort: Annotated[Order, Option(metavar="BY", help="One of latest, pot, won and lost.")] = "latest",
    top: Annotated[int, Option(min=1, metavar="N", help="How many to list.")] = 20,
    case: Annotated[
        Path | None, Option(metavar="FILE", help="With an ID: write the hand as a recording for `replay`.")
    ] = None,
    solve: Annotated[
        Literal["flop", "turn", "river"] | None,
        Option(metavar="STREET", help="With an ID: print the `solve` command for a heads-up street."),
    ] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """List the hands that were played, or open one with the reasons for each decision."""
    wanted = HandFilter(
        bot=bot,
        since=since.replace(tzinfo=UTC).timestamp() if since else None,
        until=until.replace(tzinfo=UTC).timestamp() if until else None,
        opponent=opponent,
        position=None if position is None else as_position(position),
        cards=None if cards is None else Range(cards),
        min_pot=min_pot,
        max_pot=max_pot,
        result=result,
        policy=policy,
    )
    if bool(case) + bool(solve) > (hand_id is not None):
        raise SixmaxError("--case and --solve each take a hand's ID, and go one at a time")
    if hand_id is not None and wanted != HandFilter(bot=bot):
        raise SixmaxError("an ID opens one hand: leave out the ID, or every filter but --bot")
    if hand_id is None:
        if data_dir is not None and data_dir.exists() and not store_in(data_dir).exists():
            raise SixmaxError(
                f"there is no store to list in {data_dir}: play there, or give an ID to open a recorded hand"
            )
        with working("Reading hands"):
            found = look_up(
                store_in(data_dir), lambda store: wanted.find(store, sort, min(top, sys.maxsize), say), say
            )
        _list(found, as_json)
        return

    store = store_in(data_dir)
    with working("Looking for the hand"):
        opened = open_hand(data_dir if data_dir and not store.exists() else store, hand_id.strip(), bot, say)
    if case:
        _write_case(opened, case, force, as_json)
    elif solve:
        from sixmax.lab.study.reads import model_for, solve_arguments

        command = ["sixmax", "solve", *solve_arguments(model_for(opened, say), opened, solve)]
        print_json({"command": command}) if as_json else print(shlex.join(command))
    else:
        _open(opened, as_json)


def _open(opened: OpenedHand, as_json: bool) -> None:
    estimated = bool(opened.decisions) and not any(record.ranges for record in opened.decisions)
    if estimated:
        from sixmax.lab.study.reads import model_for, with_ranges

        model = model_for(opened, say)
        opened = opened._replace(decisions=tuple(with_ranges(record, model) for record in opened.decisions))
    streets = list(solvable_streets(opened))
    if as_json:
        print_json(_hand_json(opened) | {"ranges_stored": not estimated, "solvable_streets": streets})
        return
    _show_hand(opened)
    show()
    if estimated:
        stored = opened.source.kind == "store"
        whose = "by today's reads, which have seen this hand" if stored else "a stranger's"
        show(f"No ranges were kept, so these are {whose}. For those of the time:", style="dim")
        command = ["sixmax", "replay", os.path.relpath(opened.recordings), "--hand", opened.hand_id]
        out.print(
            printable(shlex.join(command + ["--bot", opened.bot] * stored)), style="dim", soft_wrap=True
        )
    if streets:
        show(f"--solve {' or '.join(streets)} prints the command that solves that street.", style="dim")


def _list(found: list[StoredHand], as_json: bool) -> None:
    rows = [
        {
            "hand_id": hand.hand_id,
            "bot": bot,
            "at": at,
            "position": hero.position if (hero := hero_of(hand)) else None,
            "hole": hand.hole,
            "board": hand.board,
            "pot": hand.pot,
            "profit": hand.profit,
            "policy_version": hand.policy_version,
        }
        for bot, at, hand, _ in found
    ]
    if as_json:
        print_json(rows)
    elif not found:
        show("No hand matches.")
    else:
        headings = ("Hand", ">Time (UTC)", "Bot", ">Seat", ">Cards", ">Board", ">Pot", ">Won")
        show_table(
            headings,
            (
                (
                    short_id(hand.hand_id),
                    time.strftime("%m-%d %H:%M", time.gmtime(at)),
                    bot,
                    str(row["position"]),
                    "".join(hand.hole or "?"),
                    "".join(hand.board),
                    f"{hand.pot:,}",
                    "?" if hand.profit is None else f"{hand.profit:+,}",
                )
                for (bot, at, hand, _), row in zip(found, rows, strict=True)
            ),
        )


def _write_case(opened: OpenedHand, file: Path, force: bool, as_json: bool) -> None:
    from sixmax.lab.study.case import replay_case

    with output_file(file, force=force, private=True) as draft, working("Replaying up to the hand"):
        draft.write_bytes(replay_case(opened, say))
    if as_json:
        print_json({"hand_id": opened.hand_id, "case": printable(str(file))})
    else:
        out.print(f"Wrote {printable(str(file))}, for `sixmax replay`", soft_wrap=True)


def _hand_json(opened: OpenedHand) -> dict[str, object]:
    return {
        "hand_id": opened.hand_id,
        "bot": opened.bot,
        "at": opened.at,
        "hand": opened.hand and asdict(opened.hand),
        "decisions": [
            asdict(record)
            | {"ranges": {seat: EstimatedRange.of(each) for seat, each in record.ranges.items()}}
            for record in opened.decisions
        ],
    }


def _show_hand(opened: OpenedHand) -> None:
    from sixmax.lab.replay.show import fact_lines
    from sixmax.lab.report.pots import rounds, shown_hand

    untold = {record.snapshot.turn_token: record for record in opened.decisions}
    show(f"Hand {opened.hand_id}", style="bold")
    if (hand := opened.hand) is None:
        show(f"{opened.bot} has not seen its end. It may be in play.")
    else:
        when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(opened.at)) if opened.at else ""
        blinds = f"blinds {hand.small_blind}/{hand.big_blind}"
        show(", ".join(filter(None, (opened.bot, when, blinds, hand.policy_version))))
        for player in hand.players:
            stack = "" if player.start_stack is None else f", {player.start_stack:,} chips"
            hole = f", holds {' '.join(hand.hole or '??')}" if player.seat == hand.hero_seat else ""
            show(f"{player.name}{stack}{hole}", f"  {player.position:<4}")
        for street, board, pot, steps in rounds(hand, opened.decisions):
            show(" ".join((street.capitalize(), *board)) + (f", pot {pot:,}" if pot else ""), style="cyan")
            for player, _, words, record in steps:
                show(words, f"  {player.position:<4}", "bold" if player.seat == hand.hero_seat else "")
                if record:
                    show_decision(untold.pop(record.snapshot.turn_token), 6)
        for player in (player for player in hand.players if player.shown):
            cards = f"{' '.join(player.shown or ())}  {shown_hand(player, hand.board)}"
            show(f"shows {cards}", f"  {player.position:<4}")
        won = "the bot's result is not known" if hand.profit is None else f"{opened.bot} {hand.profit:+,}"
        show(f"Pot {hand.pot:,}; {won}" + ("" if hand.whole else "; some moves were missed"), style="bold")
    for record in untold.values():
        show(f"On the {record.snapshot.street}, it sent {record.action} {record.amount or ''}", style="cyan")
        show_section("Facts", fact_lines(record.snapshot), 6)
        show_decision(record, 6)
