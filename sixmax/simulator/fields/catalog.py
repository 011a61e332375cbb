"""The named fields. Results are compared across versions, so a field that changes needs a new name."""

from typing import Any

from msgspec.structs import replace

from sixmax.simulator.fields.field import (
    AnyKind,
    CarefulRegulars,
    Exploiters,
    Field,
    LogNormal,
    Presets,
    Readers,
    Regulars,
    SimpleBots,
    SoundPlayers,
    Winners,
)
from sixmax.simulator.fields.preset import CALLS_THREE_BETS, FOLDS_TO_THREE_BETS
from sixmax.simulator.fields.regular import RegularStyle

PRESET_STACKS = LogNormal(80.0, 0.35, 30.0, 113.0)
DEEP = LogNormal(200.0, 0.85, 100.0, 2000.0)
HERO_STACKS = LogNormal(255.0, 0.45, 60.0, 2000.0)
"""A buy-in of 5,000, and what play makes of it."""
EVEN = LogNormal(100.0, 0.0, 100.0, 100.0)
"""Unlike a plain 100, it uses up a random number, so that `league-100bb` is dealt the hands of `league`."""

SOUND = RegularStyle()
REGULAR = RegularStyle(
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
WIDE_OPENER = RegularStyle(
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
STATION = RegularStyle(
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
MANIAC = RegularStyle(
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
WINNER = RegularStyle(
    opens=(0.45, 0.50, 0.58, 0.70, 0.62, 0.35),
    open_bb=3.5,
    limps=0.15,
    defends=2.2,
    three_bets=1.8,
    three_bet_bluffs=0,
    stays_to_reraise=0.7,
    reraises=0.08,
)
THREE_BETTOR = replace(SOUND, defends=1.5, three_bets=3.6, three_bet_bluffs=0.08, reraises=0.15)


def _league(name: str, summary: str, **presets: Any) -> Field:
    others = 0.31
    return Field(
        name=name,
        summary=summary,
        opponents=(
            Presets(name="preset", share=1 - others, stack_bb=PRESET_STACKS, at_least=2, **presets),
            Regulars(name="regular", share=0.60 * others, stack_bb=DEEP, style=REGULAR),
            Regulars(name="tight", share=0.15 * others, stack_bb=DEEP, style=TIGHT),
            Regulars(name="wide opener", share=0.10 * others, stack_bb=DEEP, style=WIDE_OPENER),
            Regulars(name="station", share=0.08 * others, stack_bb=DEEP, style=STATION),
            Regulars(name="maniac", share=0.045 * others, stack_bb=DEEP, style=MANIAC),
            Regulars(name="shover", share=0.025 * others, stack_bb=DEEP, style=SHOVER),
        ),
        hero_stack_bb=HERO_STACKS,
        leave_probability=0.004,
        join_probability=0.15,
        move_probability=0.002,
        short_probability=0.3,
        roster="league",
    )


def _venue_opponents(regular: RegularStyle, winner: RegularStyle, **presets: Any) -> tuple[AnyKind, ...]:
    readings = tuple(
        replace(each, min_raises=True, huge_opens=True) for each in (FOLDS_TO_THREE_BETS, CALLS_THREE_BETS)
    )
    # With these, the percentiles of all stacks are near those seen at the venue.
    preset_stacks = (
        35.0,
        64.0,
        64.0,
        80.0,
        90.0,
        90.0,
        95.0,
        100.0,
        100.0,
        100.0,
        100.0,
        100.0,
        100.0,
        113.0,
    )
    stacks = (90.0, 100.0, 100.0, 100.0, 100.0, 100.0, 100.0, 320.0, 400.0, 700.0)
    return (
        Presets(
            name="preset",
            share=0.69,
            stack_bb=preset_stacks,
            at_least=2,
            banks_at=1.5,
            frequencies=readings,
            **presets,
        ),
        Regulars(name="regular", share=0.08, stack_bb=stacks, style=replace(regular, open_bb=2.2)),
        Winners(name="value bettor", share=0.085, stack_bb=stacks, style=replace(regular, open_bb=2.0)),
        Regulars(name="tight", share=0.04, stack_bb=stacks, style=replace(TIGHT, open_bb=3.0)),
        Winners(name="winner", share=0.045, stack_bb=LogNormal(600.0, 0.9, 250.0, 5000.0), style=winner),
        Regulars(name="wide opener", share=0.02, stack_bb=stacks, style=WIDE_OPENER),
        Regulars(name="station", share=0.022, stack_bb=stacks, style=STATION),
        Regulars(name="maniac", share=0.01, stack_bb=stacks, style=MANIAC),
        Regulars(name="shover", share=0.008, stack_bb=stacks, style=SHOVER),
    )


def _deep_opponents(style: RegularStyle, care_bb: float) -> tuple[AnyKind, ...]:
    return (
        CarefulRegulars(name="careful", stack_bb=1500.0, at_least=2, style=style, care_bb=care_bb),
        Presets(name="preset", stack_bb=PRESET_STACKS, at_least=3),
    )


def _one_idea(plays: Any, does: str) -> tuple[Field, Field]:
    bots = (SimpleBots(name=plays, plays=plays, stack_bb=EVEN),)
    five = Field(name=plays, summary=f"Five bots that {does}", opponents=bots, hero_stack_bb=EVEN)
    return five, replace(five, name=f"{plays}-heads-up", summary="One of them", seats=1)


def _held_out(field: Field, differs: str, **changes: Any) -> tuple[Field, Field]:
    """A field and its second variant, which is kept for judging a policy and never for tuning one."""
    return field, replace(
        field, name=f"{field.name}-held-out", summary=f"Never tune on it: {differs}", **changes
    )


_LEAGUE = _league("league", "The venue's mix: hosted presets, regulars and a few extremes")
_FIELDS = (
    _LEAGUE,
    Field(
        name="hostile",
        summary="A sound regular, an exploiter, a 3-bettor and size-sensitive folders",
        opponents=(
            Regulars(name="sound regular", share=0.3, stack_bb=DEEP, at_least=1, style=SOUND),
            Exploiters(name="exploiter", share=0.2, stack_bb=DEEP, at_least=1, style=SOUND),
            Regulars(name="3-bettor", share=0.1, stack_bb=DEEP, at_least=1, style=THREE_BETTOR),
            Regulars(name="size-sensitive", share=0.4, stack_bb=DEEP, at_least=1, style=SIZE_SENSITIVE),
        ),
        hero_stack_bb=HERO_STACKS,
        leave_probability=0.001,
        join_probability=0.15,
    ),
    *_held_out(
        Field(
            name="sound",
            summary="Five players trained by self-play, who never adapt",
            opponents=(SoundPlayers(name="sound"),),
        ),
        "another training seed and abstraction",
        opponents=(SoundPlayers(name="sound", variant=1),),
    ),
    *_held_out(
        Field(
            name="readers",
            summary="Two sound players who learn your moves and sizes, and exploit them",
            opponents=(Readers(name="reader"),),
            seats=2,
            sitting_hands=2000,
        ),
        "the other training, and another table of moves",
        opponents=(Readers(name="reader", variant=1),),
    ),
    *_held_out(
        replace(
            _LEAGUE,
            name="venue",
            summary="The league with the venue's raises, stacks and winners",
            opponents=_venue_opponents(REGULAR, WINNER),
            roster="",
        ),
        "other players, with bolder regulars and tighter presets",
        opponents=_venue_opponents(
            replace(REGULAR, defends=1.1, three_bets=1.5, bluffs=1.0, size_sense=0.9, sizes=SOUND.sizes),
            replace(WINNER, open_bb=2.5, strong_open_bb=4.0, limps=0.0),
            looser=-0.02,
            bolder=0.02,
        ),
    ),
    *_held_out(
        Field(
            name="deep",
            summary="1,500 bb deep, beside two careful players as deep and three presets",
            opponents=_deep_opponents(REGULAR, 7.0),
            hero_stack_bb=1500.0,
        ),
        "other players, bolder in small pots and more careful in big ones",
        opponents=_deep_opponents(replace(SOUND, three_bets=1.4, bluffs=1.2), 5.0),
    ),
    replace(
        _LEAGUE,
        name="league-100bb",
        summary="The league with every stack at 100 bb",
        opponents=tuple(replace(kind, stack_bb=EVEN) for kind in _LEAGUE.opponents),
        hero_stack_bb=EVEN,
    ),
    _league("league-looser", "Presets play, stay and bet 10 points more", looser=0.1, bolder=0.1),
    _league("league-tighter", "Presets play, stay and bet 10 points less", looser=-0.1, bolder=-0.1),
    _league(
        "league-passive", "Presets play and stay 10 points more, and bet 10 less", looser=0.1, bolder=-0.1
    ),
    _league(
        "league-aggressive", "Presets play and stay 10 points less, and bet 10 more", looser=-0.1, bolder=0.1
    ),
    _league(
        "league-folds-to-3bets",
        "Every preset folds 28 to 45% of its opens to a 3-bet",
        frequencies=(FOLDS_TO_THREE_BETS,),
    ),
    _league(
        "league-calls-3bets",
        "Every preset folds 1 to 2% of its opens to a 3-bet",
        frequencies=(CALLS_THREE_BETS,),
    ),
    *_one_idea("always-call", "check or call"),
    *_one_idea("always-raise", "raise half the pot at every turn"),
    *_one_idea("always-shove", "go all-in at once"),
    *_one_idea("top-5", "fold all but the top 5% of hands"),
    *_one_idea("random", "act at random"),
)
FIELDS = {field.name: replace(field, roster=field.roster or field.name) for field in _FIELDS}
