"""The named fields. Results are compared across versions, so a field that changes needs a new name."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from sixmax.simulator.fields import preset, regular, simple
from sixmax.simulator.fields.bot import HouseBot
from sixmax.simulator.fields.exploiter import Exploiter
from sixmax.simulator.fields.field import Depth, Field, Kind
from sixmax.simulator.fields.preset import CALLS_THREE_BETS, FOLDS_TO_THREE_BETS, Habits, Preset
from sixmax.simulator.fields.regular import Regular, Style
from sixmax_schemas.errors import SixmaxError

PRESET_DEPTH = Depth(80, 0.35, 30, 113)
DEEP = Depth(200, 0.85, 100, 2000)
HERO_DEPTH = Depth(255, 0.45, 60, 2000)
"""A buy-in of 5,000, and what play makes of it."""
EVEN = Depth(100, 0, 100, 100)

SOUND = Style()
REGULAR = Style(
    opens=(0.17, 0.20, 0.26, 0.35, 0.33, 0.15),
    limps=0.02,
    defends=1.35,
    three_bet_bluffs=0.015,
    stays_to_reraise=0.55,
    calls=1.15,
    size_sense=0.6,
    value_bets=1.1,
    bluffs=0.7,
    continuation_bets=0.35,
    sizes=((0.5, 0.66), (0.6, 0.75), (0.6, 0.8)),
)
TIGHT = replace(
    REGULAR,
    opens=(0.10, 0.12, 0.15, 0.22, 0.20, 0.08),
    defends=0.8,
    three_bet_bluffs=0,
    calls=0.9,
    bluffs=0.3,
)
WIDE_OPENER = Style(
    opens=(0.58, 0.60, 0.65, 0.72, 0.70, 0.40),
    strong_open_bb=3.75,
    defends=1.5,
    stays_to_reraise=0.75,
    reraises=0.11,
    calls=1.15,
    size_sense=0.8,
    value_bets=1.3,
    bluffs=0.8,
    sizes=((0.55, 0.8), (0.55, 0.8, 1.2), (0.8, 1.2)),
)
STATION = Style(
    opens=(0.05, 0.05, 0.07, 0.09, 0.07, 0.05),
    limps=0.55,
    defends=3.2,
    three_bets=0.4,
    three_bet_bluffs=0,
    stays_to_reraise=0.95,
    calls=1.7,
    size_sense=0.3,
    value_bets=0.55,
    bluffs=0.1,
    continuation_bets=0.1,
    sizes=((0.5,),) * 3,
)
MANIAC = Style(
    opens=(0.65, 0.68, 0.72, 0.80, 0.78, 0.60),
    open_bb=3.5,
    defends=3.6,
    three_bets=4.5,
    three_bet_bluffs=0.06,
    stays_to_reraise=0.8,
    reraises=0.25,
    calls=1.45,
    size_sense=0.6,
    value_bets=1.9,
    bluffs=2.6,
    continuation_bets=0.9,
    slow_plays=0.05,
    sizes=((0.75, 1.0, 1.5),) * 3,
)
SHOVER = replace(
    REGULAR,
    opens=(0.07, 0.08, 0.10, 0.14, 0.14, 0.10),
    shoves=True,
    limps=0.15,
    three_bet_bluffs=0,
    bluffs=0.3,
    continuation_bets=0,
    sizes=((0.75, 0.75, 6.0),) * 3,
)
SIZE_SENSITIVE = replace(SOUND, size_sense=2.2, calls=0.9)
THREE_BETTOR = replace(SOUND, defends=1.5, three_bets=3.6, three_bet_bluffs=0.08, reraises=0.15)


def _styled(
    name: str,
    share: float,
    style: Style,
    depth: Depth = DEEP,
    at_least: int = 0,
    bot: type[Regular] = Regular,
) -> Kind:
    def make(player: str, stack: int, kind: str, rng: Random) -> HouseBot:
        return bot(player, stack, kind, regular.jittered(style, rng))

    return Kind(name, share, make, depth, at_least)


def _league(
    name: str, summary: str, readings: Sequence[Habits], looser: float = 0, bolder: float = 0
) -> Field:
    def make_preset(player: str, stack: int, _kind: str, rng: Random) -> HouseBot:
        habits = preset.jittered(readings[int(rng.random() * len(readings))], rng)
        return Preset(player, stack, preset.shifted(habits, looser=looser, bolder=bolder))

    others = 0.31
    kinds = (
        Kind("preset", 1 - others, make_preset, PRESET_DEPTH, at_least=2),
        _styled("regular", 0.60 * others, REGULAR),
        _styled("tight", 0.15 * others, TIGHT),
        _styled("wide opener", 0.10 * others, WIDE_OPENER),
        _styled("station", 0.08 * others, STATION),
        _styled("maniac", 0.045 * others, MANIAC),
        _styled("shover", 0.025 * others, SHOVER),
    )
    return Field(
        name,
        summary,
        kinds,
        HERO_DEPTH,
        leave_chance=0.004,
        join_chance=0.15,
        move_chance=0.002,
        short_chance=0.3,
        family="league",
    )


def _one_idea(name: str, bot: type[HouseBot], does: str) -> tuple[Field, Field]:
    kinds = (Kind(name, 1.0, lambda player, stack, kind, _rng: bot(player, stack, kind), EVEN),)
    return (
        Field(name, f"Five bots that {does}", kinds, EVEN),
        Field(f"{name}-heads-up", "One of them", kinds, EVEN, opponents=1),
    )


_BOTH = (FOLDS_TO_THREE_BETS, CALLS_THREE_BETS)
_LEAGUE = _league("league", "The venue's mix: hosted presets, regulars and a few extremes", _BOTH)
_FIELDS = (
    _LEAGUE,
    Field(
        "hostile",
        "A sound regular, an exploiter, a 3-bettor and size-sensitive folders",
        (
            _styled("sound regular", 0.3, SOUND, at_least=1),
            _styled("exploiter", 0.2, SOUND, at_least=1, bot=Exploiter),
            _styled("3-bettor", 0.1, THREE_BETTOR, at_least=1),
            _styled("size-sensitive", 0.4, SIZE_SENSITIVE, at_least=1),
        ),
        HERO_DEPTH,
        leave_chance=0.001,
        join_chance=0.15,
    ),
    replace(
        _LEAGUE,
        name="league-100bb",
        summary="The league with every stack at 100 bb",
        kinds=tuple(replace(kind, depth=EVEN) for kind in _LEAGUE.kinds),
        hero_depth=EVEN,
    ),
    _league("league-looser", "Presets play, stay and bet 10 points more", _BOTH, 0.1, 0.1),
    _league("league-tighter", "Presets play, stay and bet 10 points less", _BOTH, -0.1, -0.1),
    _league("league-passive", "Presets play and stay 10 points more, and bet 10 less", _BOTH, 0.1, -0.1),
    _league("league-aggressive", "Presets play and stay 10 points less, and bet 10 more", _BOTH, -0.1, 0.1),
    _league("league-folds-to-3bets", "Every preset folds 28 to 45% of its opens to a 3-bet", _BOTH[:1]),
    _league("league-calls-3bets", "Every preset folds 1 to 2% of its opens to a 3-bet", _BOTH[1:]),
    *_one_idea("always-call", simple.AlwaysCall, "check or call"),
    *_one_idea("always-raise", simple.AlwaysRaise, "raise half the pot at every turn"),
    *_one_idea("always-shove", simple.AlwaysShove, "go all-in at once"),
    *_one_idea("top-5", simple.TopFivePercent, "fold all but the top 5% of hands"),
    *_one_idea("random", simple.RandomPlay, "act at random"),
)
FIELDS = {field.name: field for field in _FIELDS}


def get_field(name: str) -> Field:
    if name not in FIELDS:
        raise SixmaxError(f"there is no field called {name[:40]!r}; choose from {', '.join(FIELDS)}")
    return FIELDS[name]
