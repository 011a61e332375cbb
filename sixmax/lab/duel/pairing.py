"""Two policies on the same deals, seats, stacks and opponent chance."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from sixmax.lab.duel.checkpoint import Checkpoint
from sixmax.lab.duel.verdict import LEAST_SITTINGS, Limits, Match, Verdict, add_up, judge
from sixmax.lab.duel.workers import Finishing, run_sittings
from sixmax.simulator.fields import Field, get_field
from sixmax.simulator.tally import Sitting, Tally
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.requests import PolicySpec

USUAL_SITTING_HANDS = 1000
MOST_SITTINGS = 100_000

Runner = Callable[[Sequence[Sitting], int | None], Finishing]


def sitting_sizes(hands: int, sittings: int | None = None, usual: int = USUAL_SITTING_HANDS) -> list[int]:
    count = max(LEAST_SITTINGS, hands // usual) if sittings is None else sittings
    if not LEAST_SITTINGS <= count <= MOST_SITTINGS:
        raise SixmaxError(f"a duel takes {LEAST_SITTINGS} to {MOST_SITTINGS:,} sittings, not {count:,}")
    if hands < count:
        raise SixmaxError(f"{count:,} sittings need at least {count:,} hands, not {hands:,}")
    return [hands // count + (index < hands % count) for index in range(count)]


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
    ) -> None:
        self._versions = (a.version, b.version)
        self._seed = seed
        self._fields = {each.name: each for each in map(get_field, (field, *guards))}
        # Each pair stands together, so that a duel that is stopped early has whole pairs to show.
        self.sittings = [
            Sitting(policy, each, seed, index, size)
            for each in self._fields.values()
            for index, size in enumerate(sitting_sizes(hands, sittings, each.sitting_hands))
            for policy in (a, b)
        ]
        self.sittings.sort(key=lambda sitting: sitting.index)
        self._tallies: dict[int, Tally] = {}

    @property
    def finished(self) -> list[tuple[Sitting, Tally]]:
        return [(self.sittings[place], tally) for place, tally in sorted(self._tallies.items())]

    def resume(self, checkpoint: Checkpoint) -> None:
        """Take over the sittings that this or any other duel has already played."""
        for place, sitting in enumerate(self.sittings):
            if tally := checkpoint.get(sitting):
                self._tallies[place] = tally

    def play(
        self, workers: int | None = None, runner: Runner = run_sittings
    ) -> Generator[tuple[Sitting, Tally], None, None]:
        """Play what is left, giving each sitting as it finishes."""
        left = [place for place in range(len(self.sittings)) if place not in self._tallies]
        with closing(runner([self.sittings[place] for place in left], workers)) as finishing:
            for nth, tally in finishing:
                self._tallies[left[nth]] = tally
                yield self.sittings[left[nth]], tally

    def run(self, workers: int | None = None) -> Verdict:
        for _ in self.play(workers):
            pass
        return self.verdict()

    def verdict(self, limits: Limits | None = None) -> Verdict:
        match, *guards = map(self._match, self._fields)
        return judge(match, guards, self._seed, len(self._tallies) == len(self.sittings), limits or Limits())

    def _match(self, field: str) -> Match:
        pairs = [
            (self._tallies[place], self._tallies[place + 1])
            for place in range(0, len(self.sittings), 2)
            if self.sittings[place].field is self._fields[field]
            and place in self._tallies
            and place + 1 in self._tallies
        ]
        return add_up(field, self._versions, pairs)
