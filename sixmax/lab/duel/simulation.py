"""Plays sittings on a runner, but for those that a checkpoint has. `duel` and `tune` share it."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from sixmax.lab.duel.checkpoint import Checkpoint
from sixmax.lab.duel.recording import Crash, RecordingEngine, save_recording
from sixmax.lab.parallel import JobRunner, LocalRunner
from sixmax.simulator.sitting import counted_hands
from sixmax.simulator.tally import Sitting, Tally


class Outcome(msgspec.Struct):
    tally: Tally
    crash: tuple[Crash, bytes] | None = None
    """The first, and a recording of its hand."""
    recording: bytes = b""


class _Job(msgspec.Struct):
    group: int
    places: list[int]
    sittings: list[Sitting]
    record: bool


def _play_together(job: _Job) -> list[Outcome]:
    """Hand by hand in turn, so that what is worked out from a deal's cards is still cached for the next."""
    engines = [RecordingEngine(sitting, job.record) for sitting in job.sittings]
    tallies = [Tally() for _ in engines]
    for _ in zip(*map(counted_hands, job.sittings, engines, tallies), strict=True):
        pass
    return [Outcome(t, engine.crash, engine.recording()) for t, engine in zip(tallies, engines, strict=True)]


class Simulation:
    """`on_progress` is given a stage's name, its finished sittings and its planned ones."""

    def __init__(
        self,
        runner: JobRunner | None = None,
        checkpoint: Checkpoint | None = None,
        on_progress: Callable[[str, int, int], None] = lambda *_: None,
    ) -> None:
        self._runner = runner or LocalRunner()
        self.checkpoint = checkpoint
        self._on_progress = on_progress
        self.unsaved: list[tuple[Sitting, Tally]] = []
        """What was played with no checkpoint to keep it."""

    def play(
        self, stage: str, groups: Sequence[Sequence[Sitting]], record: Sequence[Sequence[Path]] | None = None
    ) -> Generator[tuple[int, list[Outcome]], None, None]:
        """Each group's number and outcomes, as they finish. A group is sittings on the same deals.

        `record` has a file for each sitting.
        """
        known: list[dict[int, Outcome]] = [{} for _ in groups]
        jobs = []
        for number, group in enumerate(groups):
            for place, sitting in enumerate(group):
                tally = self.checkpoint and self.checkpoint.get(sitting)
                if tally and (not record or record[number][place].exists()):
                    known[number][place] = Outcome(tally)
            if left := [place for place in range(len(group)) if place not in known[number]]:
                jobs.append(_Job(number, left, [group[place] for place in left], bool(record)))
            else:
                yield number, list(known[number].values())
        done, planned = sum(map(len, known)), sum(map(len, groups))
        self._on_progress(stage, done, planned)
        with closing(self._runner(_play_together, jobs)) as finishing:
            for job, outcomes in finishing:
                for place, sitting, outcome in zip(job.places, job.sittings, outcomes, strict=True):
                    if self.checkpoint:
                        self.checkpoint.add(sitting, outcome.tally)
                    else:
                        self.unsaved.append((sitting, outcome.tally))
                    if record:
                        save_recording(record[job.group][place], outcome.recording)
                    known[job.group][place] = outcome
                done += len(outcomes)
                self._on_progress(stage, done, planned)
                yield job.group, [known[job.group].pop(place) for place in range(len(groups[job.group]))]
