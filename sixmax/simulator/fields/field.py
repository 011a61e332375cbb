"""A field: who may sit down, how often, and with how many chips."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from sixmax.simulator.fields.bot import HouseBot
from sixmax.simulator.rules import BIG_BLIND

PLAYERS = 400
FIRST_WORDS = (
    "amber ash birch brass cedar cobalt copper coral dune ember fern flint frost hazel indigo iron jade "
    "juniper lunar maple moss ochre onyx pine quartz rust sage slate solar tidal"
)
SECOND_WORDS = (
    "anvil arch beacon bridge canyon comet compass delta engine forge harbor kettle lantern ledger marble "
    "meadow orbit parcel pebble prism quill relay ridge signal spindle summit thimble valley vector willow"
)


@dataclass(frozen=True)
class Depth:
    """Stacks in big blinds, spread log-normally within bounds."""

    median_bb: float
    spread: float
    least_bb: float
    most_bb: float

    def draw(self, rng: Random) -> int:
        depth_bb = self.median_bb * math.exp(rng.gauss(0, self.spread))
        return round(BIG_BLIND * min(max(depth_bb, self.least_bb), self.most_bb))


@dataclass(frozen=True)
class Kind:
    name: str
    share: float
    """Of the seats."""
    make: Callable[[str, int, str, Random], HouseBot]
    """From a name, a stack, this kind's name, and the chance that shapes that player."""
    depth: Depth
    at_least: int = 0
    """At a full table."""

    def player(self, name: str, rng: Random) -> HouseBot:
        return self.make(name, self.depth.draw(rng), self.name, Random(name))


@dataclass(frozen=True)
class Field:
    name: str
    summary: str
    kinds: tuple[Kind, ...]
    hero_depth: Depth
    opponents: int = 5
    """At a full table."""
    leave_chance: float = 0.0
    """For each bot, after each hand."""
    join_chance: float = 1.0
    """For each empty seat, after each hand."""
    move_chance: float = 0.0
    """That a simulated hero is moved to a new table, after each hand."""
    short_chance: float = 0.0
    """That a new table is not full."""
    family: str = ""
    """Fields of one family have the same players under the same names, so their runs pair up."""

    def table(self, rng: Random, taken: Collection[str] = ()) -> list[HouseBot]:
        """The opponents at a new table."""
        bots: list[HouseBot] = []
        for _ in range(self.opponents):
            bots.append(self.newcomer(rng, taken, bots))
        rng.shuffle(bots)
        return bots[: rng.randint(1, self.opponents - 1)] if rng.random() < self.short_chance else bots

    def newcomer(self, rng: Random, taken: Collection[str], beside: Sequence[HouseBot] = ()) -> HouseBot:
        """A bot to sit with those `beside`, under a name that is not `taken`. A name always plays alike."""
        seated = Counter(bot.kind for bot in beside)
        missing = [kind for kind in self.kinds for _ in range(kind.at_least - seated[kind.name])]
        kinds = missing if missing and len(missing) >= self.opponents - len(beside) else self.kinds
        kind = rng.choices(kinds, [kind.share for kind in kinds])[0]
        here = {bot.name for bot in beside}
        name = next(name for name in self._names_for(kind, rng) if name not in taken and name not in here)
        return kind.player(name, rng)

    def everyone(self, rng: Random) -> list[HouseBot]:
        """The whole roster."""
        return [kind.player(name, rng) for kind in self.kinds for name in self._roster[kind.name]]

    def _names_for(self, kind: Kind, rng: Random) -> Iterator[str]:
        names = self._roster[kind.name]
        first = rng.randrange(len(names))
        yield from names[first:] + names[:first]
        # A crowded arena can seat the whole roster.
        while True:
            yield f"{rng.choice(names)}_{rng.randrange(1000)}"

    @cached_property
    def _roster(self) -> Mapping[str, list[str]]:
        rng = Random(self.family or self.name)
        pairs = [f"{first}_{second}" for first in FIRST_WORDS.split() for second in SECOND_WORDS.split()]
        names = (f"{pair}{rng.randrange(10, 100)}" for pair in rng.sample(pairs, len(pairs)))
        return {
            kind.name: [next(names) for _ in range(math.ceil(PLAYERS * kind.share))] for kind in self.kinds
        }
