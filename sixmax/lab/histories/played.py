"""`sixmax.read_hands`."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import asdict

from sixmax.lab.histories.sources import HandReader, find_sources
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.hands import FinishedHand

log = logging.getLogger(__name__)


class PlayedHand(FinishedHand, frozen=True, kw_only=True):
    decisions: tuple[DecisionRecord, ...]
    """The hero's, in order. A bot's recording lacks their reasons and options, and a PHH file has none."""
    net: dict[int, float]
    """By seat, where known, in the source's own unit."""


def read_hands(*sources: str | os.PathLike[str], bot: str | None = None) -> Iterator[PlayedHand]:
    """Each hand once, from data folders, recordings, PHH files and folders of those. Bad hands are logged.

    `bot` picks one bot's hands out of a data folder.
    """
    if not sources:
        raise SixmaxError("name a data folder, a recording or a PHH file to read")
    found = find_sources(Path(source).expanduser() for source in sources)
    return (
        PlayedHand(**asdict(each.hand), decisions=each.decisions, net=each.net)
        for each in HandReader(log.warning, decisions=True).read(found, bot)
    )
