"""Streams the hands of a `.phh` or `.phhs` file, one TOML table at a time."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sixmax.lab.histories.phh.betting import BadHand
from sixmax.lab.histories.phh.history import PhhHand, parse_history
from sixmax_actors.support.textfile import read_lines
from sixmax_actors.support.toml import parse_toml

MAX_HAND_CHARS = 1_000_000
# A name with a leading underscore is a user's own field, not the next hand.
_HEADER = re.compile(r"""\s*\[\s*([^\W_][\w-]*|"[^"]*"|'[^']*')\s*\]\s*(#.*)?""")


@dataclass
class _Table:
    name: str
    line_number: int
    """Of its header; 0 for the text before any header."""
    lines: list[str] = field(default_factory=list)
    chars: int = 0


def read_phh(path: Path, on_problem: Callable[[str], None]) -> Iterator[PhhHand]:
    """Every good hand in the file. Each other one is told to `on_problem`, with its place."""
    for table in _tables(path):
        try:
            if table.chars > MAX_HAND_CHARS:
                raise BadHand(f"it is longer than {MAX_HAND_CHARS:,} characters")
            fields = parse_toml("\n".join(table.lines), table.line_number + 1)
            if fields or table.name:
                yield parse_history(fields)
        except (BadHand, ValueError) as error:
            which = f"hand [{table.name}]" if table.name else "the hand"
            on_problem(f"{path}:{table.line_number or 1}: skipped {which}: {str(error)[:300]}")


def _tables(path: Path) -> Iterator[_Table]:
    table = _Table("", 0)
    for number, line in enumerate(read_lines(path), 1):
        if header := _HEADER.fullmatch(line):
            yield table
            table = _Table(header[1], number)
            continue
        table.chars += len(line) + 1
        if table.chars <= MAX_HAND_CHARS:
            table.lines.append(line)
    yield table
