"""Which part of the stored play a report covers."""

from bisect import bisect_right, insort
from typing import NamedTuple


class Selection(NamedTuple):
    """None is no limit."""

    bot: str | None = None
    since: float | None = None
    """In Unix seconds."""
    season: int | None = None

    @property
    def cuts_time(self) -> bool:
        return self.since is not None or self.season is not None

    def covers(self, at: float, season: int | None) -> bool:
        return (self.since is None or at >= self.since) and self.season in (None, season)


EVERYTHING = Selection()


class SeasonCalendar:
    """One bot's season at any time, for events such as incidents, which name none."""

    def __init__(self) -> None:
        self._starts: list[tuple[float, int]] = []

    def note(self, at: float, season: int | None) -> None:
        if season is not None and season != self.season_at(at):
            insort(self._starts, (at, season))

    def season_at(self, at: float) -> int | None:
        begun = bisect_right(self._starts, at, key=lambda start: start[0])
        return self._starts[begun - 1][1] if begun else None
