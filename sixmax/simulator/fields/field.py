"""A field: who may sit down, how often, and with how many chips. A field file is these structs as JSON."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Annotated, Literal, get_args

from msgspec import UNSET, Meta, Struct, UnsetType

from sixmax.simulator.fields import preset, regular, simple
from sixmax.simulator.fields.bot import HouseBot, Probability
from sixmax.simulator.fields.clone.curve import CHOICES, Choice, layout_of
from sixmax.simulator.fields.clone.holdings import Floats
from sixmax.simulator.fields.clone.player import Clone
from sixmax.simulator.fields.clone.situation import SizeKind
from sixmax.simulator.fields.exploiter import Exploiter
from sixmax.simulator.rules import BIG_BLIND, SEATS
from sixmax_schemas.requests import PolicySpec

FORMAT = 1
PLAYERS = 400
FIRST_WORDS = (
    "amber ash birch brass cedar cobalt copper coral dune ember fern flint frost hazel indigo iron jade "
    "juniper lunar maple moss ochre onyx pine quartz rust sage slate solar tidal"
)
SECOND_WORDS = (
    "anvil arch beacon bridge canyon comet compass delta engine forge harbor kettle lantern ledger marble "
    "meadow orbit parcel pebble prism quill relay ridge signal spindle summit thimble valley vector willow"
)

_BigBlinds = Annotated[float, Meta(ge=1, le=100_000)]
_Variant = Annotated[int, Meta(ge=0, le=1)]
_Sizes = Annotated[tuple[Annotated[float, Meta(ge=0, le=100_000)], ...], Meta(min_length=1, max_length=1000)]
_Shift = Annotated[float, Meta(ge=-1, le=1)]


class LogNormal(Struct, frozen=True, forbid_unknown_fields=True):
    """Stacks whose logarithm has the standard deviation `spread`, clipped to the bounds."""

    median: _BigBlinds
    spread: Annotated[float, Meta(ge=0, le=5)]
    least: _BigBlinds
    most: _BigBlinds

    def __post_init__(self) -> None:
        if not self.least <= self.median <= self.most:
            raise ValueError("`median` must lie from `least` to `most`")


StacksBb = _BigBlinds | LogNormal | Annotated[tuple[_BigBlinds, ...], Meta(min_length=1, max_length=1000)]
"""One stack, a distribution, or a list of stacks that are equally likely."""


def draw_stack(stacks: StacksBb, rng: Random) -> int:
    """In chips."""
    if isinstance(stacks, LogNormal):
        drawn = stacks.median * math.exp(rng.gauss(0, stacks.spread))
        return round(BIG_BLIND * min(max(drawn, stacks.least), stacks.most))
    return round(BIG_BLIND * (rng.choice(stacks) if isinstance(stacks, tuple) else stacks))


class OpponentKind(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="bot"):
    """A kind of opponent. A new one is a subclass here, and a member of `AnyKind`."""

    name: Annotated[str, Meta(min_length=1, max_length=40)]
    share: Annotated[float, Meta(ge=1e-6, le=1e9)] = 1.0
    """Of the seats, in proportion to the other kinds' shares."""
    stack_bb: StacksBb = 100.0
    at_least: Annotated[int, Meta(ge=0, lt=SEATS)] = 0
    """At a full table."""
    banks_at: Annotated[float, Meta(gt=1, le=1000)] | None = None
    """With this many times its buy-in, it leaves and sits down again. Only the arena carries stacks over."""

    def __post_init__(self) -> None:
        if not self.name.isprintable():
            raise ValueError("`name` must be printable text on one line")

    def player(self, name: str, rng: Random) -> HouseBot:
        return self.make(name, draw_stack(self.stack_bb, rng), Random(name))

    def make(self, player: str, stack: int, rng: Random) -> HouseBot:
        """`rng` shapes this player, and is the same whenever the name is."""
        raise NotImplementedError


class Presets(OpponentKind, frozen=True, kw_only=True, tag="preset"):
    frequencies: Annotated[tuple[preset.Frequencies, ...], Meta(min_length=1, max_length=100)] = (
        preset.FOLDS_TO_THREE_BETS,
        preset.CALLS_THREE_BETS,
    )
    """Each player varies one of these."""
    looser: _Shift = 0.0
    bolder: _Shift = 0.0

    def make(self, player: str, stack: int, rng: Random) -> HouseBot:
        own = preset.jittered(self.frequencies[int(rng.random() * len(self.frequencies))], rng)
        return preset.Preset(
            player, stack, preset.shifted(own, looser=self.looser, bolder=self.bolder), self.name
        )


class Regulars(OpponentKind, frozen=True, kw_only=True, tag="regular"):
    style: regular.RegularStyle = regular.RegularStyle()

    def make(self, player: str, stack: int, rng: Random) -> HouseBot:
        return regular.Regular(player, stack, self.name, regular.jittered(self.style, rng))


class Exploiters(Regulars, frozen=True, kw_only=True, tag="exploiter"):
    def make(self, player: str, stack: int, rng: Random) -> HouseBot:
        return Exploiter(player, stack, self.name, regular.jittered(self.style, rng))


class Winners(Regulars, frozen=True, kw_only=True, tag="winner"):
    def make(self, player: str, stack: int, rng: Random) -> HouseBot:
        return regular.LooseWinner(player, stack, self.name, regular.jittered(self.style, rng))


class CarefulRegulars(Regulars, frozen=True, kw_only=True, tag="careful"):
    care_bb: _BigBlinds = 7.0

    def make(self, player: str, stack: int, rng: Random) -> HouseBot:
        return regular.Careful(player, stack, self.name, regular.jittered(self.style, rng), self.care_bb)


class SoundPlayers(OpponentKind, frozen=True, kw_only=True, tag="sound"):
    variant: _Variant = 0

    def make(self, player: str, stack: int, rng: Random) -> HouseBot:
        from sixmax.simulator.fields.blueprint.sound import Sound

        return Sound(player, stack, self.name, self.variant)


class Readers(SoundPlayers, frozen=True, kw_only=True, tag="reader"):
    def make(self, player: str, stack: int, rng: Random) -> HouseBot:
        from sixmax.simulator.fields.blueprint.reader import Reader

        return Reader(player, stack, self.name, self.variant)


class SimpleBots(OpponentKind, frozen=True, kw_only=True, tag="simple"):
    plays: Literal["always-call", "always-raise", "always-shove", "top-5", "random"]

    def make(self, player: str, stack: int, rng: Random) -> HouseBot:
        return simple.BOTS[self.plays](player, stack, self.name)


class Policies(OpponentKind, frozen=True, kw_only=True, tag="policy"):
    policy: Annotated[str, Meta(max_length=1000)] | PolicySpec
    """A file names it. Loading the file puts the spec in its place, which can travel to another machine."""

    def make(self, player: str, stack: int, rng: Random) -> HouseBot:
        from sixmax.simulator.fields.policy_bot import PolicyBot

        assert isinstance(self.policy, PolicySpec)
        return PolicyBot(player, stack, self.name, self.policy, rng.getrandbits(62))


class Clones(OpponentKind, frozen=True, kw_only=True, tag="clone", dict=True):
    sizes: dict[SizeKind, _Sizes]
    choices: dict[Choice, dict[str, Annotated[float, Meta(ge=-100, le=100)]]]
    """The coefficients of `clone.curve`. One that is left out is zero."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in {*get_args(SizeKind), *CHOICES} - {*self.sizes, *self.choices}:
            raise ValueError(f"`{'choices' if key in CHOICES else 'sizes'}` lacks `{key}`")
        for choice, coefficients in self.choices.items():
            for name in coefficients.keys() - layout_of(choice).places.keys():
                raise ValueError(f"`{choice}` has no coefficient {name[:40]!r}")

    def make(self, player: str, stack: int, rng: Random) -> HouseBot:
        sizes = {kind: sorted(sizes) for kind, sizes in self.sizes.items()}
        return Clone(player, stack, self.name, self._matrices, sizes)

    @cached_property
    def _matrices(self) -> Mapping[Choice, Floats]:
        return {choice: layout_of(choice).matrix(each) for choice, each in self.choices.items()}


AnyKind = (
    Presets
    | Regulars
    | Exploiters
    | Winners
    | CarefulRegulars
    | SoundPlayers
    | Readers
    | SimpleBots
    | Policies
    | Clones
)


class Field(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, dict=True):
    sixmax_field: int = FORMAT
    name: str = ""
    """A built-in name, or the path that the file was read from."""
    summary: Annotated[str, Meta(max_length=1000)] = ""
    seats: Annotated[int, Meta(ge=1, lt=SEATS)] = SEATS - 1
    """For opponents, at a full table."""
    hero_stack_bb: StacksBb = 100.0
    sitting_hands: Annotated[int, Meta(ge=1, le=1_000_000)] = 1000
    """How long a duel's sittings are, when it has enough hands."""
    leave_probability: Probability = 0.0
    """For each bot, after each hand."""
    join_probability: Probability = 1.0
    """For each empty seat, after each hand."""
    move_probability: Probability = 0.0
    """That a simulated hero is moved to a new table, after each hand."""
    short_probability: Probability = 0.0
    """That a new table is not full."""
    table_sizes: Annotated[tuple[Probability, ...], Meta(min_length=1)] | UnsetType = UNSET
    """In its place: how likely a new table is to have one opponent, two, and so on. It stays that size."""
    roster: Annotated[str, Meta(max_length=100)] = ""
    """The seed of the players' names. Fields that share it have the same players, so their runs pair up."""
    opponents: Annotated[tuple[AnyKind, ...], Meta(min_length=1, max_length=PLAYERS)]

    def __post_init__(self) -> None:
        [(name, times)] = Counter(kind.name for kind in self.opponents).most_common(1)
        if times > 1:
            raise ValueError(f"two of the `opponents` have the `name` {name!r}")
        if sum(kind.at_least for kind in self.opponents) > self.seats:
            raise ValueError("the opponents' `at_least` add up to more than `seats`")
        if self.short_probability and self.seats == 1:
            raise ValueError("`short_probability` needs `seats` to be 2 or more")
        if self.table_sizes and (len(self.table_sizes) != self.seats or not any(self.table_sizes)):
            raise ValueError("`table_sizes` needs a share for each of the `seats`, and one above zero")

    @property
    def policies(self) -> list[PolicySpec]:
        named = [kind.policy for kind in self.opponents if isinstance(kind, Policies)]
        return [policy for policy in named if isinstance(policy, PolicySpec)]

    def table(self, rng: Random, taken: Collection[str] = ()) -> list[HouseBot]:
        """The opponents at a new table."""
        bots: list[HouseBot] = []
        for _ in range(self.seats):
            bots.append(self.newcomer(rng, taken, bots))
        rng.shuffle(bots)
        if self.table_sizes:
            certain = {kind.name for kind in self.opponents if kind.at_least}
            bots.sort(key=lambda bot: bot.kind not in certain)
            return bots[: rng.choices(range(1, self.seats + 1), self.table_sizes)[0]]
        return bots[: rng.randint(1, self.seats - 1)] if rng.random() < self.short_probability else bots

    def newcomer(self, rng: Random, taken: Collection[str], beside: Sequence[HouseBot] = ()) -> HouseBot:
        """A bot to sit with those `beside`, under a name that is not `taken`. A name always plays alike."""
        seated = Counter(bot.kind for bot in beside)
        missing = [kind for kind in self.opponents for _ in range(kind.at_least - seated[kind.name])]
        kinds = missing if missing and len(missing) >= self.seats - len(beside) else self.opponents
        kind = rng.choices(kinds, [kind.share for kind in kinds])[0]
        here = {bot.name for bot in beside}
        name = next(name for name in self._names_for(kind, rng) if name not in taken and name not in here)
        return kind.player(name, rng)

    def banks(self, bot: HouseBot, stack: int) -> bool:
        """Whether it now leaves with its winnings, to sit down again at its buy-in."""
        times = next(kind.banks_at for kind in self.opponents if kind.name == bot.kind)
        return times is not None and stack >= times * bot.stack

    def everyone(self, rng: Random) -> list[HouseBot]:
        """The whole roster."""
        return [kind.player(name, rng) for kind in self.opponents for name in self._names[kind.name]]

    def _names_for(self, kind: OpponentKind, rng: Random) -> Iterator[str]:
        names = self._names[kind.name]
        first = rng.randrange(len(names))
        yield from names[first:] + names[:first]
        # A crowded arena can seat the whole roster.
        while True:
            yield f"{rng.choice(names)}_{rng.randrange(1000)}"

    @cached_property
    def _names(self) -> Mapping[str, list[str]]:
        """By kind."""
        rng = Random(self.roster)
        pairs = [f"{first}_{second}" for first in FIRST_WORDS.split() for second in SECOND_WORDS.split()]
        names = (f"{pair}{rng.randrange(10, 100)}" for pair in rng.sample(pairs, len(pairs)))
        total = round(sum(kind.share for kind in self.opponents), 9)
        counts = {kind.name: math.ceil(PLAYERS * kind.share / total) for kind in self.opponents}
        return {kind: [next(names) for _ in range(count)] for kind, count in counts.items()}
