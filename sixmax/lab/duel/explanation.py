"""Where a duel's difference comes from.

Each hand's difference, less luck, goes to the first decision at which the two sides parted: up to there they
held the same cards in the same spot. The parts therefore add up to the whole.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec

from sixmax.lab.interval import WinRate, win_rate
from sixmax.simulator.rules import BIG_BLIND, BOARD_SIZES
from sixmax.simulator.sitting import sitting_lineups
from sixmax.simulator.tally import DecisionTrace, Sitting, Tally
from sixmax_poker.cards.deck import CARD_NAMES
from sixmax_schemas.poker import STREETS

COSTLIEST_HANDS = 5
# A code that holds a number would otherwise get a row for each hand.
_MOST_ROWS = 500
_OTHER = ("(other)", "(other)")
# Opponents who adapt can treat the two sides differently in a hand where their choices are the same.
_OPPONENTS_DIFFERED = ("(opponents)", "(opponents)")


class ReasonPart(msgspec.Struct, frozen=True):
    """The hands where A chose for one reason and B for another. With no reason code, the action stands in."""

    a: str
    b: str
    hands: int
    diff: WinRate
    """Per 100 of all the explained hands."""


class CostlyHand(msgspec.Struct, frozen=True):
    sitting: int
    hand_id: str
    hole: tuple[str, ...]
    board: tuple[str, ...]
    """As it stood when the sides parted."""
    a: DecisionTrace
    b: DecisionTrace
    diff_bb: float


class Explanation(msgspec.Struct, frozen=True):
    hands: int
    """Fewer than the duel's if some sittings come from a checkpoint of the first release."""
    alike_hands: int
    by_reason: list[ReasonPart]
    """The largest first, whichever side gained."""
    costliest_for_a: list[CostlyHand]
    costliest_for_b: list[CostlyHand]


class _Parting(NamedTuple):
    chips: float
    pair: int
    hand: int
    choices: tuple[DecisionTrace, DecisionTrace] | None


def explain(played: Sequence[tuple[Sitting, Tally, Tally]]) -> Explanation:
    """From A's sitting and both tallies, for each pair."""
    played = [(sitting, a, b) for sitting, a, b in played if a.counts_luck_as(b) and a.log and b.log]
    hands: Counter[tuple[str, str]] = Counter()
    chips: defaultdict[tuple[str, str], defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    worst: list[_Parting] = []
    best: list[_Parting] = []
    for pair, (_, a, b) in enumerate(played):
        partings = list(_partings(pair, a, b))
        for each in partings:
            reasons = (each.choices[0].label, each.choices[1].label) if each.choices else _OPPONENTS_DIFFERED
            if reasons not in hands and len(hands) >= _MOST_ROWS:
                reasons = _OTHER
            hands[reasons] += 1
            chips[reasons][pair] += each.chips
        worst = heapq.nsmallest(COSTLIEST_HANDS, worst + [p for p in partings if p.choices and p.chips < 0])
        best = heapq.nlargest(COSTLIEST_HANDS, best + [p for p in partings if p.choices and p.chips > 0])
    sizes = [a.hands for _, a, _ in played]
    parts = [
        ReasonPart(*reasons, count, win_rate([chips[reasons].get(p, 0.0) for p in range(len(sizes))], sizes))
        for reasons, count in hands.items()
    ]
    return Explanation(
        sum(sizes),
        sum(sizes) - hands.total(),
        sorted(parts, key=lambda part: -abs(part.diff.bb_per_100)),
        *([_costly(played[each.pair][0], each) for each in side] for side in (worst, best)),
    )


def _partings(pair: int, a: Tally, b: Tally) -> Iterator[_Parting]:
    for hand, (ours, theirs) in enumerate(zip(a.hand_logs(), b.hand_logs(), strict=False)):
        chips = (ours.decichips - theirs.decichips) / 10
        for one, other in zip(ours.choices, theirs.choices, strict=False):
            if (one.street, one.pot) != (other.street, other.pot):
                yield _Parting(chips, pair, hand, None)
                break
            if (one.action, one.amount) != (other.action, other.amount):
                yield _Parting(chips, pair, hand, (one, other))
                break
        else:
            if chips:
                yield _Parting(chips, pair, hand, None)


def _costly(sitting: Sitting, parting: _Parting) -> CostlyHand:
    assert parting.choices
    lineup = next(islice(sitting_lineups(sitting), parting.hand, None))
    board = lineup.deal.board[: BOARD_SIZES[STREETS.index(parting.choices[0].street)]]
    hole, shown = (
        tuple(CARD_NAMES[c] for c in cards) for cards in (lineup.deal.holes[lineup.hero_seat], board)
    )
    return CostlyHand(sitting.index, lineup.hand_id, hole, shown, *parting.choices, parting.chips / BIG_BLIND)
