"""Writes hands as CSV, one row each, from the bot's side of the table."""

import csv
import io
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby
from pathlib import Path

from sixmax_actors.support.text import printable
from sixmax_actors.support.textfile import read_lines
from sixmax_schemas.hands import FinishedHand

COLUMNS = (
    *("number", "hand_id", "started_at", "ended_at", "season", "table", "player", "policy_version"),
    *("position", "hole", "board", "players", "big_blind", "stack", "pot", "profit", "profit_bb"),
    *("showdown", "opponents", "actions"),
)
# Excel reads a file as UTF-8 only if it starts with a byte-order mark.
HEADER = "\ufeff" + ",".join(COLUMNS) + "\r\n"
# Where the locale's separator is a semicolon, a spreadsheet starts a new cell there, quoted or not.
_FORMULA_START = re.compile(r'(?:^|(?<=[;,]))(?=[ "]*[=+@-])')


def format_hand(hand: FinishedHand, number: int, scale: int = 1) -> str:
    """Amounts are divided by `scale`. Only a hand with no hero, from a PHH file, has one."""
    hero = next((player for player in hand.players if player.seat == hand.hero_seat), None)
    live = {player.seat for player in hand.players} - {m.seat for m in hand.moves if m.kind == "fold"}
    row: dict[str, object] = {
        "number": number,
        "hand_id": hand.hand_id,
        "started_at": hand.started_at,
        "ended_at": hand.ended_at,
        "season": hand.season,
        "table": hand.table_id,
        "policy_version": hand.policy_version,
        "hole": "".join(hand.hole or ()),
        "board": "".join(hand.board),
        "players": len(hand.players),
        "big_blind": Decimal(hand.big_blind) / scale,
        "pot": Decimal(hand.pot) / scale,
        "opponents": ", ".join(player.name for player in hand.players if player is not hero),
    }
    if hero:
        row |= {"player": hero.name, "position": hero.position, "stack": hero.start_stack}
    if hand.profit is not None:
        row |= {"profit": hand.profit, "profit_bb": round(hand.profit / max(hand.big_blind, 1), 4)}
    if hand.whole:
        row |= {
            "actions": _actions(hand, scale),
            "showdown": hero and int(hero.seat in live and len(live) > 1),
        }
    text = io.StringIO()
    csv.DictWriter(text, COLUMNS).writerow({column: _cell(value) for column, value in row.items()})
    return text.getvalue()


def hand_numbers(path: Path) -> Iterator[int | None]:
    """Of each row, and None for one that is not a hand. A file with other columns gives nothing."""
    lines = filter(None, read_lines(path))
    if next(lines, "") == ",".join(COLUMNS):
        for line in lines:
            found = re.match(r"(\d{1,20}),", line)
            yield int(found[1]) if found else None


def _cell(value: object) -> object:
    """A leading apostrophe tells a spreadsheet that what follows is text."""
    return _FORMULA_START.sub("'", printable(value)) if isinstance(value, str) else value


def _actions(hand: FinishedHand, scale: int) -> str:
    positions = {player.seat: player.position for player in hand.players}
    return " / ".join(
        ", ".join(
            f"{positions.get(m.seat, '?')} {m.kind}" + f" {Decimal(m.total) / scale:f}" * (m.kind == "raise")
            for m in moves
        )
        for _, moves in groupby(hand.moves, lambda move: move.street)
    )
