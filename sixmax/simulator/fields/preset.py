"""The venue's hosted `no_code` bots, from frequencies that the Triplo project measured and published."""

import math
from bisect import bisect
from dataclasses import dataclass, replace
from random import Random

from sixmax.simulator.fields.bot import CALL, FOLD, HouseBot, Spot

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


@dataclass(frozen=True, slots=True)
class Habits:
    """Frequencies. Triples run flop to river, and sixes by `STRENGTH_CUTS`, weakest first."""

    opens: tuple[float, ...] = (0.22, 0.305, 0.32, 0.46, 0.37, 0.21)
    """UTG to BB; the big blind's is how often it raises limpers."""
    limps: float = 0.025
    folds_to_open: float = 0.70
    three_bets: float = 0.03
    folds_to_three_bet: float = 0.365
    four_bets: float = 0.055
    folds_to_four_bet: float = 0.03
    five_bets: float = 0.75
    bets: tuple[tuple[float, ...], ...] = (
        (0.10, 0.11, 0.18, 0.39, 0.37, 0.38),
        (0.16, 0.17, 0.38, 0.39, 0.39, 0.38),
        (0.11, 0.07, 0.12, 0.16, 0.40, 0.90),
    )
    folds_to_bet: tuple[float, ...] = (0.42, 0.20, 0.13)
    folds_to_raise: tuple[float, ...] = (0.18, 0.065, 0.126)
    raises: tuple[tuple[float, ...], ...] = ((0.35,) * 6, (0.27,) * 6, (0.13, 0.09, 0.08, 0.14, 0.30, 0.49))
    """As a share of the hands that continue."""
    blur: float = 0.65
    """0 folds exactly its worst hands; at 1 the chance of a fold falls evenly as hands improve."""


# The source gives two readings of the opener's fold to a 3-bet, 28 to 45% and 1 to 2%.
FOLDS_TO_THREE_BETS = Habits()
CALLS_THREE_BETS = Habits(folds_to_three_bet=0.015)


def shifted(habits: Habits, *, looser: float, bolder: float) -> Habits:
    """Add `looser` to how often it enters and stays in pots, and `bolder` to how often it bets and raises."""

    def moved(frequency: float, by: float) -> float:
        return min(max(frequency + by, 0.005), 0.98)

    return replace(
        habits,
        opens=tuple(moved(f, looser) for f in habits.opens),
        folds_to_open=moved(habits.folds_to_open, -looser),
        folds_to_three_bet=moved(habits.folds_to_three_bet, -looser),
        folds_to_four_bet=moved(habits.folds_to_four_bet, -looser),
        folds_to_bet=tuple(moved(f, -looser) for f in habits.folds_to_bet),
        folds_to_raise=tuple(moved(f, -looser) for f in habits.folds_to_raise),
        three_bets=moved(habits.three_bets, bolder),
        four_bets=moved(habits.four_bets, bolder),
        five_bets=moved(habits.five_bets, bolder),
        bets=tuple(tuple(moved(f, bolder) for f in street) for street in habits.bets),
        raises=tuple(tuple(moved(f, bolder) for f in street) for street in habits.raises),
    )


def jittered(habits: Habits, rng: Random) -> Habits:
    """One owner's bot. The published figures pool six templates, so its habits lean the same way together."""
    loose, sticky, bold = (rng.gauss(0, 0.22) for _ in range(3))

    def varied(frequency: float, lean: float) -> float:
        odds = frequency / (1 - frequency) * math.exp(lean + rng.gauss(0, 0.12))
        return odds / (1 + odds)

    return Habits(
        opens=tuple(varied(f, loose) for f in habits.opens),
        limps=varied(habits.limps, loose),
        folds_to_open=varied(habits.folds_to_open, -loose),
        three_bets=varied(habits.three_bets, bold),
        folds_to_three_bet=varied(habits.folds_to_three_bet, -sticky),
        four_bets=varied(habits.four_bets, bold),
        folds_to_four_bet=varied(habits.folds_to_four_bet, -sticky),
        five_bets=varied(habits.five_bets, bold),
        bets=tuple(tuple(varied(f, bold) for f in street) for street in habits.bets),
        folds_to_bet=tuple(varied(f, -sticky) for f in habits.folds_to_bet),
        folds_to_raise=tuple(varied(f, -sticky) for f in habits.folds_to_raise),
        raises=tuple(tuple(varied(f, bold) for f in street) for street in habits.raises),
        blur=rng.uniform(0.35, 0.95),
    )


class Preset(HouseBot):
    """Calls too much, ignores the size of a bet, and says little about its cards until the river."""

    hosted = True

    def __init__(self, name: str, stack: int, habits: Habits = FOLDS_TO_THREE_BETS) -> None:
        super().__init__(name, stack, "preset")
        self.habits = habits
        self._place = 0.0
        self._range = 1.0
        """The share of starting hands with which it would have played this hand as it has."""

    def before_flop(self, spot: Spot) -> int:
        habits = self.habits
        if not spot.turn:
            # The templates do not agree on the order of hands, so nobody can count on a sharp edge.
            self._place = spot.starting_place / (0.8 + 0.4 * spot.chance)
        place = self._place
        if not spot.raises:
            return self._open(spot, place)
        if spot.raises == 1:
            return self._answer(spot, place, 1.0, habits.folds_to_open, habits.three_bets)
        if not spot.has_raised:
            if spot.turn:
                return self._answer(spot, place, self._range, 1 - 0.6 / (spot.raises - 1), 0.02)
            return self._answer(spot, place, 0.2 / (spot.raises - 1), 0.5, 0.1)
        if spot.raises == 2:
            return self._answer(spot, place, self._range, habits.folds_to_three_bet, habits.four_bets)
        if spot.chance < habits.five_bets:
            return spot.raise_by(0.7)
        return FOLD if spot.chance > 1 - habits.folds_to_four_bet else CALL

    def _open(self, spot: Spot, place: float) -> int:
        self._range = self.habits.opens[spot.position_index]
        if place >= self._range:
            return CALL if place < self._range + self.habits.limps else FOLD
        if spot.size_chance > 0.98:
            return spot.all_in if place < 0.06 else 4 * spot.big_blind
        size_bb = 2.0 if spot.size_chance < 0.15 else 2.5 if spot.size_chance < 0.70 else 3.0
        return round((size_bb + spot.callers) * spot.big_blind)

    def _answer(self, spot: Spot, place: float, held: float, folds: float, raises: float) -> int:
        """Meet a raise while holding the best `held` of all starting hands."""
        ignored_bb = LARGEST_IGNORED_RAISE_BB[spot.raises > 1]
        price_bb = (spot.bet + spot.to_call) / spot.big_blind
        stays = held * (1 - folds) * min(1.0, ignored_bb / price_bb) ** 0.6
        if place >= stays and spot.starting_place > 0.012:
            return FOLD
        if place < held * raises:
            self._range = held * raises
            return spot.raise_by(0.8)
        self._range = stays
        return CALL

    def after_flop(self, spot: Spot) -> int:
        habits, street = self.habits, spot.street - 1
        made, draw = spot.strength()
        bucket = bisect(STRENGTH_CUTS, made)
        if not spot.to_call:
            return spot.raise_by(BET_SIZES[street]) if spot.chance < habits.bets[street][bucket] else CALL
        if spot.chance < self._fold_chance(spot, made + (1 - made) * draw):
            return FOLD
        raises = habits.raises[street][bucket]
        if spot.raises > 1:
            # Nothing is published on re-raises. Here they mostly mean a good hand.
            raises *= 1.2 if made > 0.9 else 0.25
        return spot.raise_by(BET_SIZES[street]) if spot.size_chance < raises else CALL

    def _fold_chance(self, spot: Spot, strength: float) -> float:
        """Falls as the hand improves, and averages the habit's frequency over the hands held."""
        street = spot.street - 1
        if spot.raises == 1:
            folds, held = self.habits.folds_to_bet[street], HELD_FACING_BET[street]
        else:
            folds, held = self.habits.folds_to_raise[street], HELD_FACING_RAISE[street]
        if spot.price > LARGEST_IGNORED_SIZE:
            # The data end at twice the pot. Beyond it, assume that they do notice.
            folds = 1 - (1 - folds) * (LARGEST_IGNORED_SIZE / spot.price) ** 0.7
        above = min(bisect(held, strength), len(held) - 1)
        between = (strength - held[above - 1]) / (held[above] - held[above - 1])
        place = PLACES[above - 1] + between * (PLACES[above] - PLACES[above - 1])
        half_width = self.habits.blur * min(folds, 1 - folds)
        return 0.5 + (folds - place) / (2 * half_width)
