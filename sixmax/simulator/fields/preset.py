"""The venue's hosted `no_code` bots, from frequencies that the Triplo project measured and published."""

import math
from bisect import bisect
from collections.abc import Callable
from random import Random
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from sixmax.simulator.fields.bot import CALL, FOLD, RuleBot, Turn

STRENGTH_CUTS = (0.30, 0.50, 0.70, 0.85, 0.95)
BET_SIZES = (0.66, 0.72, 0.76)
LARGEST_IGNORED_SIZE = 2.0
LARGEST_IGNORED_RAISE_BB = (6.0, 22.0)

# A preset's hands are better than random ones, the more so once it has bet. These are the strengths found
# at each of `PLACES` among the hands that presets hold in the league, flop to river.
PLACES = (0.0, 0.05, 0.1, 0.2, 0.4, 0.6, 1.0)
HELD_FACING_BET = (
    (0.0, 0.26, 0.36, 0.46, 0.57, 0.71, 1.0),
    (0.0, 0.30, 0.38, 0.47, 0.60, 0.76, 1.0),
    (0.0, 0.21, 0.29, 0.37, 0.53, 0.72, 1.0),
)
HELD_FACING_RAISE = (
    (0.0, 0.38, 0.49, 0.58, 0.72, 0.84, 1.0),
    (0.0, 0.38, 0.46, 0.53, 0.67, 0.80, 1.0),
    (0.0, 0.30, 0.39, 0.56, 0.79, 0.88, 1.0),
)


_P = Annotated[float, Meta(ge=0, le=0.99)]
_Three = tuple[_P, _P, _P]
_Six = tuple[_P, _P, _P, _P, _P, _P]


class Frequencies(Struct, frozen=True, forbid_unknown_fields=True):
    """Triples run flop to river, and sixes by `STRENGTH_CUTS`, weakest first."""

    opens: _Six = (0.22, 0.305, 0.32, 0.46, 0.37, 0.21)
    """UTG to BB; the big blind's is how often it raises limpers."""
    limps: _P = 0.025
    folds_to_open: _P = 0.70
    three_bets: _P = 0.03
    folds_to_three_bet: _P = 0.365
    four_bets: _P = 0.055
    folds_to_four_bet: _P = 0.03
    five_bets: _P = 0.75
    bets: tuple[_Six, _Six, _Six] = (
        (0.10, 0.11, 0.18, 0.39, 0.37, 0.38),
        (0.16, 0.17, 0.38, 0.39, 0.39, 0.38),
        (0.11, 0.07, 0.12, 0.16, 0.40, 0.90),
    )
    folds_to_bet: _Three = (0.42, 0.20, 0.13)
    folds_to_raise: _Three = (0.18, 0.065, 0.126)
    raises: tuple[_Six, _Six, _Six] = ((0.35,) * 6, (0.27,) * 6, (0.13, 0.09, 0.08, 0.14, 0.30, 0.49))
    """As a share of the hands that continue."""
    blur: Annotated[float, Meta(ge=0.31, le=1)] = 0.65
    """Near 0 it folds exactly its worst hands; at 1 folds grow evenly rarer as hands improve."""
    min_raises: bool = False
    """After the flop it raises to, not by, its usual share of the pot. That is mostly the minimum."""
    huge_opens: bool = False
    """Its rare big opens are all huge, and not only those with its best hands."""


# The source gives two readings of the opener's fold to a 3-bet, 28 to 45% and 1 to 2%.
FOLDS_TO_THREE_BETS = Frequencies()
CALLS_THREE_BETS = Frequencies(folds_to_three_bet=0.015)


def shifted(base: Frequencies, *, looser: float, bolder: float) -> Frequencies:
    """Add `looser` to how often it enters and stays in pots, and `bolder` to how often it bets and raises."""
    return _mapped(
        base, lambda frequency, by: min(max(frequency + by, 0.005), 0.98), looser, looser, bolder, 0
    )


def jittered(base: Frequencies, rng: Random) -> Frequencies:
    """One owner's bot. The published figures pool six templates, so its frequencies lean together."""
    loose, sticky, bold = (rng.gauss(0, 0.22) for _ in range(3))

    def varied(frequency: float, lean: float) -> float:
        odds = frequency / (1 - frequency) * math.exp(lean + rng.gauss(0, 0.12))
        return odds / (1 + odds)

    moved = _mapped(base, varied, loose, sticky, bold, loose)
    return replace(moved, blur=rng.uniform(base.blur - 0.3, base.blur + 0.3))


def _mapped(
    base: Frequencies,
    move: Callable[[float, float], float],
    loose: float,
    sticky: float,
    bold: float,
    limps: float,
) -> Frequencies:
    """Each frequency moved by its lean. The order is that of the random draws, and so is frozen."""

    def moved(value: Any, lean: float) -> Any:
        return tuple(moved(each, lean) for each in value) if isinstance(value, tuple) else move(value, lean)

    leans = {
        "opens": loose,
        "limps": limps,
        "folds_to_open": -loose,
        "three_bets": bold,
        "folds_to_three_bet": -sticky,
        "four_bets": bold,
        "folds_to_four_bet": -sticky,
        "five_bets": bold,
        "bets": bold,
        "folds_to_bet": -sticky,
        "folds_to_raise": -sticky,
        "raises": bold,
    }
    return replace(base, **{name: moved(getattr(base, name), lean) for name, lean in leans.items()})


class Preset(RuleBot):
    """Calls too much, ignores the size of a bet, and says little about its cards until the river."""

    hosted = True

    def __init__(
        self, name: str, stack: int, frequencies: Frequencies = FOLDS_TO_THREE_BETS, kind: str = "preset"
    ) -> None:
        super().__init__(name, stack, kind)
        self.frequencies = frequencies
        self._place = 0.0
        self._range = 1.0
        """The share of starting hands with which it would have played this hand as it has."""

    def before_flop(self, turn: Turn) -> int:
        frequencies = self.frequencies
        if not turn.times_acted:
            # The templates do not agree on the order of hands, so nobody can count on a sharp edge.
            self._place = turn.starting_place / (0.8 + 0.4 * turn.roll)
        place = self._place
        if not turn.raises:
            return self._open(turn, place)
        if turn.raises == 1:
            return self._answer(turn, place, 1.0, frequencies.folds_to_open, frequencies.three_bets)
        if not turn.has_raised:
            if turn.times_acted:
                return self._answer(turn, place, self._range, 1 - 0.6 / (turn.raises - 1), 0.02)
            return self._answer(turn, place, 0.2 / (turn.raises - 1), 0.5, 0.1)
        if turn.raises == 2:
            return self._answer(
                turn, place, self._range, frequencies.folds_to_three_bet, frequencies.four_bets
            )
        if turn.roll < frequencies.five_bets:
            return turn.raise_by(0.7)
        return FOLD if turn.roll > 1 - frequencies.folds_to_four_bet else CALL

    def _open(self, turn: Turn, place: float) -> int:
        self._range = self.frequencies.opens[turn.position_index]
        if place >= self._range:
            return CALL if place < self._range + self.frequencies.limps else FOLD
        if turn.size_roll > 0.98:
            otherwise_bb = 12 if self.frequencies.huge_opens else 4
            return turn.all_in if place < 0.06 else otherwise_bb * turn.big_blind
        size_bb = 2.0 if turn.size_roll < 0.15 else 2.5 if turn.size_roll < 0.70 else 3.0
        return round((size_bb + turn.callers) * turn.big_blind)

    def _answer(self, turn: Turn, place: float, held: float, folds: float, raises: float) -> int:
        """Meet a raise while holding the best `held` of all starting hands."""
        ignored_bb = LARGEST_IGNORED_RAISE_BB[turn.raises > 1]
        price_bb = (turn.bet + turn.to_call) / turn.big_blind
        stays = held * (1 - folds) * min(1.0, ignored_bb / price_bb) ** 0.6
        if place >= stays and turn.starting_place > 0.012:
            return FOLD
        if place < held * raises:
            self._range = held * raises
            return turn.raise_by(0.8)
        self._range = stays
        return CALL

    def after_flop(self, turn: Turn) -> int:
        frequencies, street = self.frequencies, turn.street - 1
        made, draw = turn.strength()
        bucket = bisect(STRENGTH_CUTS, made)
        if not turn.to_call:
            return turn.raise_by(BET_SIZES[street]) if turn.roll < frequencies.bets[street][bucket] else CALL
        if turn.roll < self._fold_probability(turn, made + (1 - made) * draw):
            return FOLD
        raises = frequencies.raises[street][bucket]
        if turn.raises > 1:
            # Nothing is published on re-raises. Here they mostly mean a good hand.
            raises *= 1.2 if made > 0.9 else 0.25
        if turn.size_roll >= raises:
            return CALL
        size = BET_SIZES[street]
        return round(size * turn.pot) if frequencies.min_raises else turn.raise_by(size)

    def _fold_probability(self, turn: Turn, strength: float) -> float:
        """Falls as the hand improves, and averages the published frequency over the hands held."""
        street = turn.street - 1
        if turn.raises == 1:
            folds, held = self.frequencies.folds_to_bet[street], HELD_FACING_BET[street]
        else:
            folds, held = self.frequencies.folds_to_raise[street], HELD_FACING_RAISE[street]
        if turn.price > LARGEST_IGNORED_SIZE:
            # The data end at twice the pot. Beyond it, assume that they do notice.
            folds = 1 - (1 - folds) * (LARGEST_IGNORED_SIZE / turn.price) ** 0.7
        above = min(bisect(held, strength), len(held) - 1)
        between = (strength - held[above - 1]) / (held[above] - held[above - 1])
        place = PLACES[above - 1] + between * (PLACES[above] - PLACES[above - 1])
        half_width = self.frequencies.blur * min(folds, 1 - folds)
        return 0.5 + (folds - place) / (2 * half_width)
