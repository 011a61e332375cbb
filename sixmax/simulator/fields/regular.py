"""Bots that reason about ranges and prices. One set of rules, bent by a `RegularStyle`, covers them all.

The rules come from the toy games of poker theory. Against a bet of x pots, the best 1 / (1 + x) of a
range must go on, or any two cards can bluff. A hand bets for value when it beats half of what goes on.
"""

from random import Random
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from sixmax.simulator.fields.bot import CALL, FOLD, Multiple, Probability, RuleBot, Turn

USUAL_SIZE = 0.66
USUAL_RAISE_BB = (2.7, 9.0, 22.0, 50.0)

# By position, UTG to BB.
SOUND_OPENS = (0.18, 0.22, 0.29, 0.45, 0.42, 0.16)
DEFENDS_OF_OPENERS_RANGE = (0.45, 0.45, 0.50, 0.62, 0.48, 1.45)

# The share of starting hands that sees a flop, by the number of raises before it.
RANGE_BY_RAISES = (0.85, 0.42, 0.20, 0.09)


_RaiseBb = Annotated[float, Meta(ge=2, le=1000)]
_Sizes = Annotated[tuple[Annotated[float, Meta(ge=0.01, le=100)], ...], Meta(min_length=1, max_length=100)]


class RegularStyle(Struct, frozen=True, forbid_unknown_fields=True):
    """The defaults are sound, aggressive play. A `Multiple` of 1 is what theory would do."""

    opens: tuple[Probability, Probability, Probability, Probability, Probability, Probability] = SOUND_OPENS
    """The share of starting hands, from UTG to the big blind, who raises limpers."""
    open_bb: _RaiseBb = 2.5
    strong_open_bb: _RaiseBb | None = None
    """A size kept for its better hands: a tell."""
    limps: Probability = 0.0
    """The share of starting hands, next after those it opens."""
    defends: Multiple = 1.0
    three_bets: Multiple = 1.0
    three_bet_bluffs: Probability = 0.04
    """The share of starting hands, around the weakest that it would call with."""
    stays_to_reraise: Probability = 0.52
    reraises: Probability = 0.13
    shoves: bool = False
    """Every raise before the flop is all-in."""
    calls: Multiple = 1.0
    calls_raises: Multiple = 1.0
    size_sense: Annotated[float, Meta(ge=0, le=5)] = 0.85
    """0 is blind to the size of a bet. Theory's 1 folds a little too much, because early bluffs have outs."""
    value_bets: Multiple = 1.0
    bluffs: Multiple = 1.0
    continuation_bets: Probability = 0.45
    """With hands that would otherwise check, heads-up on the flop after raising last."""
    slow_plays: Probability = 0.15
    sizes: tuple[_Sizes, _Sizes, _Sizes] = ((0.4, 0.7), (0.66, 0.9), (0.66, 0.9, 1.3))
    """In pots, flop to river. Value bets and bluffs draw from them alike."""


def jittered(style: RegularStyle, rng: Random) -> RegularStyle:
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


class Regular(RuleBot):
    def __init__(self, name: str, stack: int, kind: str, style: RegularStyle) -> None:
        super().__init__(name, stack, kind)
        self.style = style
        self._range = 1.0
        """The share of starting hands with which it would have played this hand as it has."""

    def style_for(self, turn: Turn) -> RegularStyle:
        return self.style

    def before_flop(self, turn: Turn) -> int:
        style = self.style_for(turn)
        if not turn.raises:
            return self._open(turn, style)
        stays, raises, bluffs = self._ranges_against_raise(turn, style)
        place = turn.starting_place
        if place < max(raises, 0.007) or (abs(place - stays) < bluffs and turn.roll < 0.5):
            self._range = raises + bluffs
            size = (0.9 if turn.acts_after_raiser else 1.2) if turn.raises == 1 else 0.6
            return turn.all_in if style.shoves else _committing(turn, turn.raise_by(size))
        self._range = stays
        return CALL if place < max(stays, 0.012) else FOLD

    def _open(self, turn: Turn, style: RegularStyle) -> int:
        opens = style.opens[turn.position_index]
        if turn.dealt_in == 2:
            opens *= 1.9
        self._range = opens * 0.8**turn.callers
        if turn.starting_place >= self._range:
            limps = style.limps + (0.1 if turn.callers else 0.0)
            self._range += limps
            return CALL if turn.starting_place < self._range else FOLD
        if style.shoves:
            return turn.all_in
        strong = turn.starting_place < 0.45 * opens * (0.5 + turn.roll)
        size_bb = style.strong_open_bb if strong and style.strong_open_bb else style.open_bb
        return round((size_bb + turn.callers) * turn.big_blind)

    def _ranges_against_raise(self, turn: Turn, style: RegularStyle) -> tuple[float, float, float]:
        """The shares of all starting hands that go on, that raise for value, and that raise as a bluff."""
        price_bb = (turn.bet + turn.to_call) / turn.big_blind
        usual_bb = USUAL_RAISE_BB[min(turn.raises, len(USUAL_RAISE_BB)) - 1]
        by_size = min((usual_bb / price_bb) ** (0.65 * max(style.size_sense, 0.5)), 1.5)
        if turn.raises == 1:
            opened = SOUND_OPENS[turn.raiser_position_index] * (1.5 if turn.dealt_in == 2 else 1.0)
            stays = opened * DEFENDS_OF_OPENERS_RANGE[turn.position_index] * style.defends * by_size
            bluffs = style.three_bet_bluffs if by_size > 0.6 and turn.callers < 2 else 0.0
            return stays, 0.2 * opened * style.three_bets * min(by_size, 1.0), bluffs
        if turn.has_raised:
            raises = style.reraises * (1.0 if turn.raises == 2 else 1.6) * min(by_size, 1.0)
            return self._range * style.stays_to_reraise * by_size, self._range * raises, 0.0
        cold = (0.085 if turn.times_acted else 0.05) / (turn.raises - 1) * by_size
        return cold * style.defends, 0.3 * cold * style.three_bets, 0.0

    def after_flop(self, turn: Turn) -> int:
        style = self.style_for(turn)
        made, draw = turn.strength(RANGE_BY_RAISES[min(turn.raises_before_flop, 3)] * _widening(turn))
        sizes = style.sizes[turn.street - 1]
        size = sizes[int(turn.size_roll * len(sizes))]
        left = _range_left(turn, style)
        if turn.to_call:
            return _answer_bet(turn, style, made, draw, left, size)
        return _lead(turn, style, made, draw, left, size)


class Careful(Regular):
    """A regular who wants a better hand the more a pot costs.

    It puts c big blinds into a pot only with the best `care_bb` / c of all hands, and raises with half of
    those. While a pot is small, it bluffs as any regular does.
    """

    def __init__(self, name: str, stack: int, kind: str, style: RegularStyle, care_bb: float) -> None:
        super().__init__(name, stack, kind, style)
        self.care_bb = care_bb

    def before_flop(self, turn: Turn) -> int:
        # Most starting hands never see a flop, so the same share of them is a much wider range.
        return self._afforded(turn, super().before_flop(turn), 3 * max(turn.starting_place - 0.003, 0))

    def after_flop(self, turn: Turn) -> int:
        made, draw = turn.strength()
        return self._afforded(turn, super().after_flop(turn), (1 - made) * (1 - draw) ** 4)

    def _afforded(self, turn: Turn, wanted: int, beaten_by: float) -> int:
        def share_at(total: int) -> float:
            cost = min(turn.put_in + total - turn.bet, turn.effective_stack)
            return self.care_bb * turn.big_blind / cost

        if wanted > 0 and (share_at(wanted) > 0.5 or beaten_by <= share_at(wanted) / 2):
            return wanted
        if wanted == FOLD or not turn.to_call:
            return FOLD
        # What is already in the pot is no reason to fold to a small bet.
        return CALL if beaten_by <= share_at(turn.bet + turn.to_call) * max(1, 0.6 / turn.price) else FOLD


class LooseWinner(Regular):
    """Plays after the flop as the venue's leaders do: it gets stacks in with better hands, by overbetting."""

    def after_flop(self, turn: Turn) -> int:
        made, draw = turn.strength(0.5)
        theirs = [move for move in turn.moves if move.kind == "raise" and move.seat != turn.seat]
        # Its strength is raised to a power that grows with each sign of a better hand than usual.
        alarm = sum([0.9 if move.street == "river" else 0.35 for move in theirs])
        alarm += (turn.put_in + turn.to_call) / (150 * turn.big_blind)
        equity = (made + (1 - made) * draw) ** (turn.opponents**0.8 + alarm)
        if equity > (0.74 if turn.to_call else 0.62):
            return _committing(turn, turn.raise_by(1.4 + 0.55 * turn.size_roll))
        if turn.to_call:
            return CALL if equity > 1.1 * turn.price / (1 + 2 * turn.price) else FOLD
        if turn.street == 1 and turn.opponents == 1 and turn.roll < 0.7:
            return turn.raise_by(0.3 + 0.2 * turn.size_roll)
        return CALL


def _widening(turn: Turn) -> float:
    return 1.6 if turn.dealt_in == 2 else 1.0


def _goes_on(size: float, style: RegularStyle) -> float:
    """The share of a range that continues against a bet of `size` pots."""
    return min(float(((1 + USUAL_SIZE) / (1 + size)) ** style.size_sense) / (1 + USUAL_SIZE), 0.95)


def _range_left(turn: Turn, style: RegularStyle) -> float:
    """How much of the flop's range is still in, after the bets that have been called or raised."""
    # A check gives up part of the top of a range, so what is left has to defend with weaker hands.
    left = 1.16**turn.own_checks if turn.to_call else 1.06**turn.own_checks
    for size in turn.earlier_sizes:
        # Each new card reshuffles a range, so an old bet narrows it less than it did at the time.
        left *= _goes_on(size, style) ** 0.7
    return left


def _answer_bet(turn: Turn, style: RegularStyle, made: float, draw: float, left: float, size: float) -> int:
    stays = left * _goes_on(turn.price, style) * style.calls * 0.92 / turn.opponents**0.45
    if turn.raises > 1:
        stays *= 0.85 * style.calls_raises
    if turn.can_raise:
        raises = 0.3 * min(stays, left) * _goes_on(size, style) * style.value_bets
        if 1 - made < raises and (turn.street == 3 or turn.roll > style.slow_plays):
            return _committing(turn, turn.raise_by(size))
        if turn.raises == 1 and turn.opponents == 1 and turn.price < 1.1:
            bluffs = 0.25 if draw > 0.25 else 0.12 if stays < 1 - made < 1.3 * stays else 0.0
            if turn.roll < bluffs * style.bluffs:
                return turn.raise_by(size)
    odds = turn.price / (1 + 2 * turn.price)
    # A draw sees one more card for this price, and is paid something when it hits; all-in it sees both.
    drawing = draw * (1.0 if turn.street == 2 or turn.to_call == turn.stack else 0.62) * 1.3 * style.calls
    return CALL if (1 - made) * (1 - draw) < stays or drawing > odds else FOLD


def _lead(turn: Turn, style: RegularStyle, made: float, draw: float, left: float, size: float) -> int:
    bet = _committing(turn, turn.raise_by(size))
    value = 0.62 * left * _goes_on(size, style) * style.value_bets / turn.opponents**0.5
    # Out of position, the last raiser is mostly given the chance to bet.
    defers = 1.0 if turn.acts_after_raiser else 0.35
    if 1 - made < value:
        traps = 0.0 if turn.street == 3 and turn.live_seats[-1] == turn.seat else style.slow_plays
        return bet if turn.roll < (1 - traps) * defers else CALL
    if draw > 0.15:
        bluffs = 0.6 * style.bluffs
    elif 1 - made > 0.72 * left**0.4:
        # Only hands that will not win a showdown bluff, and about as often as the price makes a call even.
        bluffs = size / (1 + size) * (0.75 if turn.street < 3 else 0.55) * style.bluffs
    else:
        bluffs = 0.0
    if turn.street == 1 and turn.raiser == turn.seat:
        bluffs = max(bluffs, style.continuation_bets)
    return bet if turn.roll < bluffs * defers / turn.opponents**1.5 else CALL


def _committing(turn: Turn, total: int) -> int:
    """A raise that would leave little behind goes all-in instead."""
    return turn.all_in if total > 0.6 * turn.all_in else total
