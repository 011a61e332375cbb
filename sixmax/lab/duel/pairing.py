"""Two policies on the same deals, seats, stacks and opponents' random numbers."""

import logging
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from sixmax.lab.duel.explanation import explain
from sixmax.lab.duel.recording import Crash, recording_paths, save_recording
from sixmax.lab.duel.simulation import Simulation
from sixmax.lab.duel.verdict import LEAST_SITTINGS, Limits, Verdict, add_up, judge
from sixmax.lab.parallel import LocalRunner
from sixmax.simulator.fields import Field, get_field
from sixmax.simulator.fields.field import Readers
from sixmax.simulator.tally import Sitting, Tally
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.requests import PolicySpec

log = logging.getLogger(__name__)

USUAL_SITTING_HANDS = 1000
MOST_SITTINGS = 100_000


def sitting_sizes(hands: int, sittings: int | None = None, usual: int = USUAL_SITTING_HANDS) -> list[int]:
    count = max(LEAST_SITTINGS, hands // usual) if sittings is None else sittings
    if not LEAST_SITTINGS <= count <= MOST_SITTINGS:
        raise SixmaxError(f"a duel takes {LEAST_SITTINGS} to {MOST_SITTINGS:,} sittings, not {count:,}")
    if hands < count:
        raise SixmaxError(f"{count:,} sittings need at least {count:,} hands, not {hands:,}")
    return [hands // count + (index < hands % count) for index in range(count)]


def _warn_if_too_short(field: Field, hands: int, sittings: int | None) -> None:
    sizes = sitting_sizes(hands, sittings, field.sitting_hands)
    if sizes[-1] < field.sitting_hands and any(isinstance(kind, Readers) for kind in field.opponents):
        log.warning(
            f"Sittings of {sizes[-1]:,} hands are too short for the readers in {field.name} to learn. "
            f"For sittings of {field.sitting_hands:,}, play {len(sizes) * field.sitting_hands:,} hands."
        )


class Duel:
    """`play` it, and ask for the `verdict` at any time. `guards` are fields where A must not lose much."""

    def __init__(
        self,
        a: PolicySpec,
        b: PolicySpec,
        *,
        field: str | Field = "league",
        hands: int = 30_000,
        seed: int = 0,
        sittings: int | None = None,
        guards: Sequence[str | Field] = (),
        record: Path | None = None,
    ) -> None:
        self._versions = (a.version, b.version)
        self._seed = seed
        self._fields = {each.name: each for each in map(get_field, (field, *guards))}
        for each in self._fields.values():
            _warn_if_too_short(each, hands, sittings)
        self._pairs = [
            (Sitting(a, each, seed, index, size), Sitting(b, each, seed, index, size))
            for each in self._fields.values()
            for index, size in enumerate(sitting_sizes(hands, sittings, each.sitting_hands))
        ]
        # A duel that is stopped early has then played some of each field.
        self._pairs.sort(key=lambda pair: pair[0].index)
        self._record = recording_paths(record, self._pairs) if record else None
        self._tallies: dict[int, tuple[Tally, Tally]] = {}
        self._crashes: dict[str, tuple[int, Crash, bytes]] = {}
        """By side: the earliest pair that had one, so that the number of workers makes no difference."""

    def play(self, simulation: Simulation, stage: str = "Sittings") -> None:
        with closing(simulation.play(stage, self._pairs, self._record)) as finishing:
            for pair, (a, b) in finishing:
                self._tallies[pair] = a.tally, b.tally
                for side, outcome in (("a", a), ("b", b)):
                    if outcome.crash and (side not in self._crashes or pair < self._crashes[side][0]):
                        self._crashes[side] = (pair, *outcome.crash)

    def run(self, workers: int | None = None) -> Verdict:
        self.play(Simulation(LocalRunner(workers)))
        return self.verdict()

    def played(self, field: str | None = None) -> list[tuple[Sitting, Tally, Tally]]:
        """A's sitting and both tallies, for each finished pair. By default, in the main field."""
        wanted = self._fields[field or next(iter(self._fields))]
        pairs = ((self._pairs[pair][0], *self._tallies[pair]) for pair in sorted(self._tallies))
        return [each for each in pairs if each[0].field is wanted]

    def save_crashes(self, folder: Path) -> None:
        for side, (pair, crash, recording) in self._crashes.items():
            save_recording(path := folder / f"duel-crash-{side}.jsonl", recording)
            self._crashes[side] = pair, replace(crash, file=str(path)), recording

    def verdict(self, limits: Limits | None = None) -> Verdict:
        match, *guards = (
            add_up(field, self._versions, [(a, b) for _, a, b in self.played(field)])
            for field in self._fields
        )
        return judge(
            match,
            guards,
            limits or Limits(),
            seed=self._seed,
            complete=len(self._tallies) == len(self._pairs),
            explanation=explain(self.played()),
            crashes={side: crash for side, (_, crash, _) in sorted(self._crashes.items())},
        )
