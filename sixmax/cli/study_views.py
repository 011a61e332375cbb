"""What `hands`, `opponents` and `spot` share: tables, wrapped lines and the 13 by 13 chart."""

import textwrap
from collections.abc import Iterable, Mapping
from typing import Annotated

import typer
from rich.table import Column, Table

from sixmax.cli.output import out
from sixmax_actors.support.text import printable
from sixmax_poker.cards.deck import CLASS_NAMES, RANKS
from sixmax_poker.cards.range_ops import describe_chart
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.poker import POSITIONS

JsonOption = Annotated[bool, typer.Option("--json", help="Print it as JSON.")]

_UUID_CHARS = 36
_SHORT_ID_CHARS = 8


def show(text: str = "", lead: str = "", style: str = "") -> None:
    """Wrapped to the terminal, and indented under `lead`."""
    lines = textwrap.wrap(printable(text), max(out.width - len(lead), 20), break_on_hyphens=False)
    out.print(lead + f"\n{' ' * len(lead)}".join(lines), style=style, soft_wrap=True)


def show_section(title: str, lines: Iterable[str], indent: int = 0) -> None:
    for place, line in enumerate(filter(None, lines)):
        show(line, f"{' ' * indent}{'' if place else title:<9}")


def show_table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    """A heading that begins with > is of numbers, which are never cut. Other cells fold."""
    columns = (
        Column(heading[1:], justify="right", no_wrap=True)
        if heading.startswith(">")
        else Column(heading, overflow="fold")
        for heading in headings
    )
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    out.print(table)


def show_chart(cells: Mapping[str, str]) -> None:
    """By starting hand, with the suited ones above the diagonal."""
    width = max(3, *map(len, cells.values())) + 1
    out.print(" " + "".join(rank.rjust(width) for rank in RANKS[::-1]), style="bold", soft_wrap=True)
    for row, rank in enumerate(RANKS[::-1]):
        line = "".join(cells.get(name, "").rjust(width) for name in CLASS_NAMES[13 * row : 13 * row + 13])
        out.print((rank + line).rstrip(), soft_wrap=True)


def short_id(hand_id: str) -> str:
    """Only a UUID's beginning is likely to tell it from the rest."""
    return hand_id[:_SHORT_ID_CHARS] if len(hand_id) == _UUID_CHARS and hand_id.count("-") == 4 else hand_id


def as_position(text: str) -> str:
    if text.upper() not in POSITIONS:
        raise SixmaxError(f"{text!r:.20} is not a position: name one of {', '.join(POSITIONS)}")
    return text.upper()


def show_decision(record: DecisionRecord, indent: int = 0) -> None:
    from sixmax.lab.replay.show import option_line

    fell_back = f"fell back to {record.rung}: {record.error}" if record.rung != "policy" else ""
    corrected = f"corrected: {', '.join(record.violations)}" if record.violations else ""
    show_section("Reason", (record.intent.reason or "none was given", fell_back, corrected), indent)
    show_section("Options", map(option_line, record.intent.options), indent)
    opponents = (player for player in record.snapshot.live_opponents if player.seat in record.ranges)
    show_section(
        "Ranges", (f"{p.position} {describe_chart(record.ranges[p.seat])}" for p in opponents), indent
    )
