"""HUD statistics: how often each player did a thing, out of how many opportunities.

    smoothed rate = (times + mean * weight) / (opportunities + weight), the posterior mean under a Beta prior

A player's counts are one flat list of `SIZE` numbers: for each stat, three buckets of (times, opportunities).
So counts are added and faded number by number, and stored as they are. New stats go at the end.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import Move, Position, Street


class Stat(IntEnum):
    """Each value is the stat's offset in the flat list."""

    # In buckets by position.
    WALK = 0
    """Won the big blind without acting, of hands dealt."""
    VPIP = 6
    """Called or raised before the flop, of hands."""
    PFR = 12
    """Raised before the flop, of hands."""
    THREE_BET = 18
    """Raised, of turns that faced exactly one preflop raise and could raise it."""
    FOLD_TO_THREE_BET = 24
    """Folded, of turns on which the first raiser faced the second raise."""
    SAW_FLOP = 30
    """Of hands."""
    SHOWDOWN = 36
    """Reached one, of flops seen."""
    # In buckets by street.
    AGGRESSION = 42
    """Bet or raised, of all postflop moves."""
    FOLD_TO_BET = 48
    """Folded, of postflop moves that faced a bet or raise."""


SIZE = 6 * len(Stat)
POSITION_BUCKETS: dict[Position, int] = {"UTG": 0, "HJ": 0, "CO": 1, "BTN": 1, "SB": 2, "BB": 2}
STREET_BUCKETS: dict[Street, int] = {"flop": 0, "turn": 1, "river": 2}


class Rate(NamedTuple):
    times: float
    opportunities: float

    @property
    def raw(self) -> float | None:
        return self.times / self.opportunities if self.opportunities else None

    def smoothed(self, prior_mean: float = 0.5, prior_weight: float = 4.0) -> float:
        """The default prior is Beta(2, 2)."""
        return (self.times + prior_mean * prior_weight) / (self.opportunities + prior_weight)


def rate(counts: Sequence[float], stat: Stat, bucket: int | None = None) -> Rate:
    """One bucket of a stat, or all three together."""
    if bucket is None:
        return Rate(sum(counts[stat : stat + 6 : 2]), sum(counts[stat + 1 : stat + 6 : 2]))
    return Rate(counts[stat + 2 * bucket], counts[stat + 2 * bucket + 1])


def hands_dealt(counts: Sequence[float]) -> float:
    return rate(counts, Stat.WALK).opportunities


def count_hand(hand: FinishedHand) -> dict[str, list[float]]:
    """What one hand says about each player in it, by name."""
    totals: dict[str, list[float]] = {}
    count_into(totals, hand)
    return totals


def count_into(totals: dict[str, list[float]], hand: FinishedHand) -> None:
    """Adds a hand to running totals by name. A hand with missed moves adds nothing."""
    if not hand.whole:
        return
    seats: dict[int, _Seat] = {}
    for player in hand.players:
        if player.name not in totals:
            totals[player.name] = [0] * SIZE
        seats[player.seat] = _Seat(player, totals[player.name])

    raises: list[Move] = []
    for move in hand.moves:
        seat = seats.get(move.seat)
        if seat is None:
            continue
        if move.forced:
            seat.absent = True
        elif move.street == "preflop":
            seat.count_preflop(
                move, raises, len(raises) == 1 and _can_three_bet(hand, seats, move, raises[0])
            )
        else:
            seat.count_postflop(move)
        if move.kind == "fold":
            seat.folded_on = move.street
        elif move.kind == "raise" and move.street == "preflop":
            raises.append(move)

    live = sum(seat.folded_on is None for seat in seats.values())
    for seat in seats.values():
        seat.count_outcome(flop_dealt=len(hand.board) >= 3, showdown=live > 1)


def _can_three_bet(hand: FinishedHand, seats: dict[int, "_Seat"], move: Move, opening: Move) -> bool:
    """It takes more chips than a call, and an opponent with more too."""
    # An all-in for less than a full raise does not reopen the betting to a limper.
    if seats[move.seat].acted and opening.total < 2 * hand.big_blind and move.kind != "raise":
        return False
    stacks = {p.seat: p.start_stack for p in hand.players if seats[p.seat].folded_on is None}
    # Starting stacks include any ante, which an all-in's total does not.
    covered = (stacks.get(opening.seat) or opening.total) if opening.all_in else opening.total
    deeper = [seat for seat, stack in stacks.items() if stack is None or stack > covered]
    return move.seat in deeper and len(deeper) > 1


class _Seat:
    """One player's way through one hand."""

    __slots__ = ("absent", "acted", "big_blind", "bucket", "counts", "folded_on", "played", "raised")

    def __init__(self, player: HandPlayer, counts: list[float]) -> None:
        self.counts = counts
        self.bucket = POSITION_BUCKETS[player.position]
        self.big_blind = player.position == "BB"
        self.absent = self.acted = self.played = self.raised = False
        self.folded_on: Street | None = None

    def count(self, stat: Stat, bucket: int, happened: bool) -> None:
        index = stat + 2 * bucket
        self.counts[index] += happened
        self.counts[index + 1] += 1

    def count_preflop(self, move: Move, raises: list[Move], can_three_bet: bool) -> None:
        self.acted = True
        self.played |= move.added > 0
        self.raised |= move.kind == "raise"
        if can_three_bet:
            self.count(Stat.THREE_BET, self.bucket, move.kind == "raise")
        elif len(raises) == 2 and raises[0].seat == move.seat:
            self.count(Stat.FOLD_TO_THREE_BET, self.bucket, move.kind == "fold")

    def count_postflop(self, move: Move) -> None:
        street = STREET_BUCKETS[move.street]
        self.count(Stat.AGGRESSION, street, move.kind == "raise")
        if move.to_call:
            self.count(Stat.FOLD_TO_BET, street, move.kind == "fold")

    def count_outcome(self, flop_dealt: bool, showdown: bool) -> None:
        walked = self.big_blind and not (self.acted or self.absent or showdown or flop_dealt)
        self.count(Stat.WALK, self.bucket, walked)
        if self.absent and not self.acted:
            return
        saw_flop = flop_dealt and self.folded_on != "preflop"
        self.count(Stat.VPIP, self.bucket, self.played)
        self.count(Stat.PFR, self.bucket, self.raised)
        self.count(Stat.SAW_FLOP, self.bucket, saw_flop)
        if saw_flop and not self.absent:
            self.count(Stat.SHOWDOWN, self.bucket, showdown and self.folded_on is None)
