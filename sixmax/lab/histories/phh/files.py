"""Streams the hands of a `.phh` or `.phhs` file, one TOML table at a time."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import rtoml

from sixmax.lab.histories.phh.betting import BadHand
from sixmax.lab.histories.phh.history import PhhHand, parse_history
from sixmax_actors.support.textfile import read_lines

MAX_HAND_CHARS = 1_000_000
# A name with a leading underscore is a user's own field, not the next hand.
_HEADER = re.compile(r"""\s*\[\s*([^\W_][\w-]*|"[^"]*"|'[^']*')\s*\]\s*(#.*)?""")
_TOML_PLACE = re.compile(r" at line (\d+) column \d+$")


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
        line_number = max(table.line_number, 1)
        try:
            if table.chars > MAX_HAND_CHARS:
                raise BadHand(f"it is longer than {MAX_HAND_CHARS:,} characters")
            fields = rtoml.loads("\n".join(table.lines))
            if fields or table.name:
                yield parse_history(fields)
            continue
        except rtoml.TomlParsingError as error:
            if place := _TOML_PLACE.search(str(error)):
                line_number = table.line_number + int(place[1])
            cause = f"it is cut off or not valid TOML ({_TOML_PLACE.sub('', str(error))})"
        except (BadHand, ValueError) as error:
            cause = str(error)
        which = f"hand [{table.name}]" if table.name else "the hand"
        on_problem(f"{path}:{line_number}: skipped {which}: {cause[:300]}")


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
