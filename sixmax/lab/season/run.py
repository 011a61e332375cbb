"""Many seasons on a runner, each a chain of days."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing

from sixmax.lab.parallel import JobRunner
from sixmax.lab.season.checkpoint import SeasonCheckpoint
from sixmax.lab.season.day import DayJob, Season, Setup, play_day


class _Due(Iterator[DayJob]):
    """Unlike a generator, it can have more to give after it has run out."""

    def __init__(self, setup: Setup, seasons: deque[Season]) -> None:
        self._setup, self._seasons = setup, seasons

    def __next__(self) -> DayJob:
        if not self._seasons:
            raise StopIteration
        return DayJob(self._setup, self._seasons.popleft())


class Seasons:
    """`play` them, and ask for the `finished` ones at any time."""

    def __init__(self, setup: Setup, count: int, checkpoint: SeasonCheckpoint | None = None) -> None:
        self._setup, self._checkpoint = setup, checkpoint
        self._seasons = [
            (checkpoint and checkpoint.get(setup, number)) or Season(number=number) for number in range(count)
        ]

    @property
    def finished(self) -> list[Season]:
        return [season for season in self._seasons if not self._has_days_left(season)]

    @property
    def days_played(self) -> int:
        return sum(season.days_played for season in self._seasons)

    def play(self, runner: JobRunner, on_progress: Callable[[str, int, int], None] = lambda *_: None) -> None:
        """`on_progress` is given a name, the finished days and the planned ones."""
        planned = len(self._seasons) * math.ceil(self._setup.days)
        on_progress("Days", self.days_played, planned)
        due = deque(filter(self._has_days_left, self._seasons))
        with closing(runner(play_day, _Due(self._setup, due))) as finishing:
            for _, season in finishing:
                self._seasons[season.number] = season
                if self._checkpoint:
                    self._checkpoint.put(self._setup, season)
                if self._has_days_left(season):
                    # First in line, so that few seasons hold reads at once, and a stopped run has whole ones.
                    due.appendleft(season)
                on_progress("Days", self.days_played, planned)

    def keep(self, checkpoint: SeasonCheckpoint) -> None:
        """Add whatever has gone further here than in the file."""
        for season in self._seasons:
            kept = checkpoint.get(self._setup, season.number)
            if season.days_played > (kept.days_played if kept else 0):
                checkpoint.put(self._setup, season)

    def _has_days_left(self, season: Season) -> bool:
        return season.days_played < self._setup.days
