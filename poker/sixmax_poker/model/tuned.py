"""The fitted numbers, which all live in `tuned.json`. `python -m sixmax.lab.tuning` makes that file again."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

TUNED_FILE = Path(__file__).with_name("tuned.json")


class Style(msgspec.Struct, frozen=True):
    share: float
    sizes: tuple[float, float, float, float]
    """The usual open, re-raise, bet and raise, as shares of the pot."""
    habits: dict[str, float]


class Tuned(msgspec.Struct, frozen=True):
    format: Literal[1]
    method: str
    styles: dict[str, Style]
    outlook: dict[str, dict[str, float]]
    """By the street that has just ended: what later betting adds to the pot share, per feature."""


@cache
def tuned() -> Tuned:
    return msgspec.json.decode(TUNED_FILE.read_bytes(), type=Tuned)


def tuned_digest() -> str:
    """Of the numbers, whatever the file's line ends."""
    return hashlib.sha256(msgspec.json.encode(tuned())).hexdigest()[:6]
