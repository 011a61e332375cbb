"""Bots that reason about ranges and prices. One set of rules, bent by a `Style`, covers them all.

The rules come from the toy games of poker theory. Against a bet of x pots, the best 1 / (1 + x) of a
range must go on, or any two cards can bluff. A hand bets for value when it beats half of what goes on.
"""

from dataclasses import dataclass, replace
from random import Random

from sixmax.simulator.fields.bot import CALL, FOLD, HouseBot, Spot

USUAL_SIZE = 0.66
USUAL_RAISE_BB = (2.7, 9.0, 22.0, 50.0)

# By position, UTG to BB.
SOUND_OPENS = (0.18, 0.22, 0.29, 0.45, 0.42, 0.16)
DEFENDS_OF_OPENERS_RANGE = (0.45, 0.45, 0.50, 0.62, 0.48, 1.45)

# The share of starting hands that sees a flop, by the number of raises before it.
RANGE_BY_RAISES = (0.85, 0.42, 0.20, 0.09)


@dataclass(frozen=True, slots=True)
class Style:
    """The defaults are sound, aggressive play. A figure of 1 multiplies what theory would do."""

    opens: tuple[float, ...] = SOUND_OPENS
    open_bb: float = 2.5
    strong_open_bb: float | None = None
    """A size kept for its better hands: a tell."""
    limps: float = 0.0
    """The share of starting hands, next after those it opens."""
    defends: float = 1.0
    three_bets: float = 1.0
    three_bet_bluffs: float = 0.04
    """The share of starting hands, around the weakest that it would call with."""
    stays_to_reraise: float = 0.52
    reraises: float = 0.13
    shoves: bool = False
    """Every raise before the flop is all-in."""
    calls: float = 1.0
    calls_raises: float = 1.0
    size_sense: float = 0.85
    """0 is blind to the size of a bet. Theory's 1 folds a little too much, because early bluffs have outs."""
    value_bets: float = 1.0
    bluffs: float = 1.0
    continuation_bets: float = 0.45
    """With hands that would otherwise check, heads-up on the flop after raising last."""
    slow_plays: float = 0.15
    sizes: tuple[tuple[float, ...], ...] = ((0.4, 0.7), (0.66, 0.9), (0.66, 0.9, 1.3))
    """In pots, flop to river. Value bets and bluffs draw from them alike."""


def jittered(style: Style, rng: Random) -> Style:
    def varied(figure: float) -> float:
        return figure * rng.lognormvariate(0, 0.12)

    width, size = varied(1.0), varied(1.0)
    return replace(
        style,
        opens=tuple(share * width for share in style.opens),
        defends=varied(style.defends),
        three_bets=varied(style.three_bets),
        stays_to_reraise=varied(style.stays_to_reraise),
        calls=varied(style.calls),
        value_bets=varied(style.value_bets),
        bluffs=varied(style.bluffs),
        sizes=tuple(tuple(s * size for s in street) for street in style.sizes),
    )


class Regular(HouseBot):
    def __init__(self, name: str, stack: int, kind: str, style: Style) -> None:
        super().__init__(name, stack, kind)
        self.style = style
        self._range = 1.0
        """The share of starting hands with which it would have played this hand as it has."""

    def style_for(self, spot: Spot) -> Style:
        return self.style

    def before_flop(self, spot: Spot) -> int:
        style = self.style_for(spot)
        if not spot.raises:
            return self._open(spot, style)
        stays, raises, bluffs = self._ranges_against_raise(spot, style)
        place = spot.starting_place
        if place < max(raises, 0.007) or (abs(place - stays) < bluffs and spot.chance < 0.5):
            self._range = raises + bluffs
            size = (0.9 if spot.acts_after_raiser else 1.2) if spot.raises == 1 else 0.6
            return spot.all_in if style.shoves else _committing(spot, spot.raise_by(size))
        self._range = stays
        return CALL if place < max(stays, 0.012) else FOLD

    def _open(self, spot: Spot, style: Style) -> int:
        opens = style.opens[spot.position_index]
        if spot.dealt_in == 2:
            opens *= 1.9
        self._range = opens * 0.8**spot.callers
        if spot.starting_place >= self._range:
            limps = style.limps + (0.1 if spot.callers else 0.0)
            self._range += limps
            return CALL if spot.starting_place < self._range else FOLD
        if style.shoves:
            return spot.all_in
        strong = spot.starting_place < 0.45 * opens * (0.5 + spot.chance)
        size_bb = style.strong_open_bb if strong and style.strong_open_bb else style.open_bb
        return round((size_bb + spot.callers) * spot.big_blind)

    def _ranges_against_raise(self, spot: Spot, style: Style) -> tuple[float, float, float]:
        """The shares of all starting hands that go on, that raise for value, and that raise as a bluff."""
        price_bb = (spot.bet + spot.to_call) / spot.big_blind
        usual_bb = USUAL_RAISE_BB[min(spot.raises, len(USUAL_RAISE_BB)) - 1]
        by_size = min((usual_bb / price_bb) ** (0.65 * max(style.size_sense, 0.5)), 1.5)
        if spot.raises == 1:
            opened = SOUND_OPENS[spot.raiser_position_index] * (1.5 if spot.dealt_in == 2 else 1.0)
            stays = opened * DEFENDS_OF_OPENERS_RANGE[spot.position_index] * style.defends * by_size
            bluffs = style.three_bet_bluffs if by_size > 0.6 and spot.callers < 2 else 0.0
            return stays, 0.2 * opened * style.three_bets * min(by_size, 1.0), bluffs
        if spot.has_raised:
            raises = style.reraises * (1.0 if spot.raises == 2 else 1.6) * min(by_size, 1.0)
            return self._range * style.stays_to_reraise * by_size, self._range * raises, 0.0
        cold = (0.085 if spot.turn else 0.05) / (spot.raises - 1) * by_size
        return cold * style.defends, 0.3 * cold * style.three_bets, 0.0

    def after_flop(self, spot: Spot) -> int:
        style = self.style_for(spot)
        made, draw = spot.strength(RANGE_BY_RAISES[min(spot.raises_before_flop, 3)] * _widening(spot))
        sizes = style.sizes[spot.street - 1]
        size = sizes[int(spot.size_chance * len(sizes))]
        left = _range_left(spot, style)
        if spot.to_call:
            return _answer_bet(spot, style, made, draw, left, size)
        return _lead(spot, style, made, draw, left, size)


def _widening(spot: Spot) -> float:
    return 1.6 if spot.dealt_in == 2 else 1.0


def _goes_on(size: float, style: Style) -> float:
    """The share of a range that continues against a bet of `size` pots."""
    return min(float(((1 + USUAL_SIZE) / (1 + size)) ** style.size_sense) / (1 + USUAL_SIZE), 0.95)


def _range_left(spot: Spot, style: Style) -> float:
    """How much of the flop's range is still in, after the bets that have been called or raised."""
    # A check gives up part of the top of a range, so what is left has to defend with weaker hands.
    left = 1.16**spot.own_checks if spot.to_call else 1.06**spot.own_checks
    for size in spot.earlier_sizes:
        # Each new card reshuffles a range, so an old bet narrows it less than it did at the time.
        left *= _goes_on(size, style) ** 0.7
    return left


def _answer_bet(spot: Spot, style: Style, made: float, draw: float, left: float, size: float) -> int:
    stays = left * _goes_on(spot.price, style) * style.calls * 0.92 / spot.opponents**0.45
    if spot.raises > 1:
        stays *= 0.85 * style.calls_raises
    if spot.can_raise:
        raises = 0.3 * min(stays, left) * _goes_on(size, style) * style.value_bets
        if 1 - made < raises and (spot.street == 3 or spot.chance > style.slow_plays):
            return _committing(spot, spot.raise_by(size))
        if spot.raises == 1 and spot.opponents == 1 and spot.price < 1.1:
            bluffs = 0.25 if draw > 0.25 else 0.12 if stays < 1 - made < 1.3 * stays else 0.0
            if spot.chance < bluffs * style.bluffs:
                return spot.raise_by(size)
    odds = spot.price / (1 + 2 * spot.price)
    # A draw sees one more card for this price, and is paid something when it hits; all-in it sees both.
    drawing = draw * (1.0 if spot.street == 2 or spot.to_call == spot.stack else 0.62) * 1.3 * style.calls
    return CALL if (1 - made) * (1 - draw) < stays or drawing > odds else FOLD


def _lead(spot: Spot, style: Style, made: float, draw: float, left: float, size: float) -> int:
    bet = _committing(spot, spot.raise_by(size))
    value = 0.62 * left * _goes_on(size, style) * style.value_bets / spot.opponents**0.5
    # Out of position, the last raiser is mostly given the chance to bet.
    defers = 1.0 if spot.acts_after_raiser else 0.35
    if 1 - made < value:
        traps = 0.0 if spot.street == 3 and spot.live_seats[-1] == spot.seat else style.slow_plays
        return bet if spot.chance < (1 - traps) * defers else CALL
    if draw > 0.15:
        bluffs = 0.6 * style.bluffs
    elif 1 - made > 0.72 * left**0.4:
        # Only hands that will not win a showdown bluff, and about as often as the price makes a call even.
        bluffs = size / (1 + size) * (0.75 if spot.street < 3 else 0.55) * style.bluffs
    else:
        bluffs = 0.0
    if spot.street == 1 and spot.raiser == spot.seat:
        bluffs = max(bluffs, style.continuation_bets)
    return bet if spot.chance < bluffs * defers / spot.opponents**1.5 else CALL


def _committing(spot: Spot, total: int) -> int:
    """A raise that would leave little behind goes all-in instead."""
    return spot.all_in if total > 0.6 * spot.all_in else total
