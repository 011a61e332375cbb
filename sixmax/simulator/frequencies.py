"""What a field's presets really do, counted from play, beside what was published about the real ones."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import msgspec

from sixmax.simulator.fields import Field, HouseBot
from sixmax.simulator.fields.bot import position_index
from sixmax.simulator.fields.catalog import SOUND
from sixmax.simulator.fields.preset import STRENGTH_CUTS, Preset
from sixmax.simulator.fields.regular import Regular
from sixmax.simulator.fields.strength import made_and_draw
from sixmax.simulator.lineup import HERO, Lineup, lineups
from sixmax.simulator.rules import BIG_BLIND, Hand
from sixmax_schemas.poker import POSITIONS, STREETS, Move

TOLERANCE = 5.0
STRENGTHS = ("under 30", "30-50", "50-70", "70-85", "85-95", "over 95")
_AFTER_FLOP = STREETS[1:]


def _rows(label: str, names: tuple[str, ...], *figures: float) -> dict[str, tuple[float, float]]:
    return {label.format(name): (figure, figure) for name, figure in zip(names, figures, strict=True)}


# In percent, from Triplo's count of 88,671 decisions in November 2026. Typed in apart from the presets' own
# numbers, so that a slip in either shows.
PUBLISHED: dict[str, tuple[float, float]] = {
    "VPIP": (30, 30),
    "limp": (2, 3),
    **_rows("open from {}", POSITIONS[:5], 22, 30.5, 32, 46, 37),
    "BB raises limpers": (21, 21),
    **_rows("opens that are {} bb", ("2", "2.5", "3"), 15, 55, 28),
    **_rows("{} facing an open", ("fold", "call", "raise"), 70, 25, 3),
    "opener folds to a 3-bet, first reading": (28, 45),
    "opener folds to a 3-bet, second reading": (1, 2),
    "opener 4-bets": (4, 7),
    **_rows("{} facing a 4-bet or more", ("fold", "call", "raise"), 3, 21, 75),
    **_rows("{} bet", _AFTER_FLOP, 24, 29, 22),
    **_rows("{} fold to a bet", _AFTER_FLOP, 42, 20, 13),
    **_rows("{} fold to a raise", _AFTER_FLOP, 18, 6.5, 12.6),
    **_rows("{} raise, of hands that go on", _AFTER_FLOP[:2], 35, 27),
    **_rows("flop bet, strength {}", STRENGTHS, 10, 11, 18, 39, 37, 38),
    **_rows("turn bet, strength {}", STRENGTHS, 16, 17, 38, 39, 39, 38),
    **_rows("river bet, strength {}", STRENGTHS, 11, 7, 12, 16, 40, 90),
    **_rows("river raise, strength {}", STRENGTHS, 13, 9, 8, 14, 30, 49),
}


class MeasuredFrequency(msgspec.Struct, frozen=True):
    """In percent."""

    name: str
    measured: float
    opportunities: int
    published: tuple[float, float]
    off_by: float
    """Points outside the published span."""


class Census:
    """Plays a field's hands, with a sound regular in the hero's seat, and counts what the presets do."""

    def __init__(self, field: Field, seed: int) -> None:
        self._lineups = lineups(field, seed)
        self._stand_in = Regular(HERO, 0, "sound regular", SOUND)
        self._times: Counter[str] = Counter()
        self._opportunities: Counter[str] = Counter()
        self.hands = 0
        self.seats: Counter[str] = Counter()
        """Hands dealt to each kind of bot."""
        self._chips: Counter[str] = Counter()

    def play(self, hands: int) -> None:
        for lineup in islice(self._lineups, hands):
            self._play_hand(lineup)
            self.hands += 1

    def frequencies(self) -> list[MeasuredFrequency]:
        rows = []
        for name, (low, high) in PUBLISHED.items():
            if opportunities := self._opportunities[name]:
                measured = 100 * self._times[name] / opportunities
                rows.append(
                    MeasuredFrequency(
                        name, measured, opportunities, (low, high), max(low - measured, measured - high, 0)
                    )
                )
        return rows

    def bb_per_100(self, kind: str) -> float:
        return 100 * self._chips[kind] / BIG_BLIND / self.seats[kind]

    def _play_hand(self, lineup: Lineup) -> None:
        hand, names = Hand(lineup.stacks, lineup.button, lineup.deal), lineup.names
        entered: dict[int, bool] = {}
        while (seat := hand.actor) is not None:
            bot = lineup.bots[seat] or self._stand_in
            before = hand.street, hand.raises, hand.can_raise, hand.board
            move = hand.act(*bot.act(hand, lineup.seed, names))
            if bot.hosted:
                street, raises, can_raise, board = before
                if street:
                    self._count(_after_flop(hand, move, raises, can_raise, board))
                else:
                    self._count(_before_flop(hand, move, raises, can_raise, bot))
                    entered[seat] = entered.get(seat, False) or move.added > 0
        self._count(("VPIP", did) for did in entered.values())
        for seat, seated in enumerate(lineup.bots):
            if seated:
                seated.observe(hand, names)
                self.seats[seated.kind] += 1
                self._chips[seated.kind] += hand.settle().final_stacks[seat] - lineup.stacks[seat]

    def _count(self, opportunities: Iterator[tuple[str, bool]]) -> None:
        for name, did in opportunities:
            self._opportunities[name] += 1
            self._times[name] += did


def _before_flop(
    hand: Hand, move: Move, raises: int, can_raise: bool, bot: HouseBot
) -> Iterator[tuple[str, bool]]:
    earlier = hand.moves[:-1]
    raised = move.kind == "raise"
    has_raised = any(other.kind == "raise" and other.seat == move.seat for other in earlier)
    if raises == 0 and not move.to_call:
        yield "BB raises limpers", raised
    elif raises == 0 and all(other.kind == "fold" for other in earlier):
        yield "limp", move.kind == "call"
        yield f"open from {POSITIONS[position_index(hand, move.seat)]}", raised
        if raised:
            yield from ((f"opens that are {bb} bb", move.total == bb * BIG_BLIND) for bb in (2, 2.5, 3))
    elif raises == 1:
        yield from ((f"{kind} facing an open", move.kind == kind) for kind in ("fold", "call", "raise"))
    elif raises == 2 and has_raised:
        reading = (
            "first" if isinstance(bot, Preset) and bot.frequencies.folds_to_three_bet > 0.15 else "second"
        )
        yield f"opener folds to a 3-bet, {reading} reading", move.kind == "fold"
        yield "opener 4-bets", raised
    elif raises > 2 and has_raised and can_raise:
        yield from (
            (f"{kind} facing a 4-bet or more", move.kind == kind) for kind in ("fold", "call", "raise")
        )


def _after_flop(
    hand: Hand, move: Move, raises: int, can_raise: bool, board: tuple[int, ...]
) -> Iterator[tuple[str, bool]]:
    raised = move.kind == "raise"
    strength = STRENGTHS[bisect(STRENGTH_CUTS, made_and_draw(hand.deal.holes[move.seat], board)[0])]
    if raises == 0:
        yield f"{move.street} bet", raised
        yield f"{move.street} bet, strength {strength}", raised
        return
    yield f"{move.street} fold to a {'bet' if raises == 1 else 'raise'}", move.kind == "fold"
    if raises == 1 and can_raise and move.kind != "fold":
        yield f"{move.street} raise, of hands that go on", raised
        yield f"{move.street} raise, strength {strength}", raised
