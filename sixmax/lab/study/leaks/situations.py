"""The dimensions along which turns are told apart, and a player's words for a span of each."""

from bisect import bisect_left
from typing import NamedTuple

from sixmax_poker.cards.classify import classify
from sixmax_poker.cards.deck import combo_index, parse_cards
from sixmax_poker.cards.starting_hands import PERCENTILE
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.poker import POSITIONS

Span = tuple[int, int]
"""A dimension's first and last level."""


class Named(NamedTuple):
    phrase: str
    levels: tuple[str, ...]
    ranked: bool = False
    """The levels go from worst to best."""

    def words(self, span: Span) -> str:
        *first, last = self.levels[span[0] : span[1] + 1]
        if self.ranked and first and span[1] == len(self.levels) - 1:
            first, last = first[:1], "better"
        elif self.ranked and len(first) > 1 and span[0] == 0:
            first, last = [last], "worse"
        return self.phrase.format(f"{', '.join(first)} or {last}" if first else last)


class Banded(NamedTuple):
    edges: tuple[float, ...]
    below: str
    between: str
    above: str

    def level(self, value: float) -> int:
        return bisect_left(self.edges, value)

    def words(self, span: Span) -> str:
        low, high = span
        if low == 0:
            return self.below.format(self.edges[high])
        if high == len(self.edges):
            return self.above.format(self.edges[low - 1])
        return self.between.format(self.edges[low - 1], self.edges[high])


_STARTING_HAND = Banded(
    (5, 15, 35, 60),
    "with the top {}% of hands",
    "with hands between the top {}% and {}%",
    "with hands outside the top {}%",
)
_MADE_HANDS = ("nothing", "a draw", "a weak pair", "second pair", "top pair", "an overpair or better")
_PRICE_BB = Banded((1, 4, 12, 40), "for up to {} bb", "for {} to {} bb", "for over {} bb")
_POT_PERCENT = Banded(
    (40, 80, 125, 250), "for up to {}% of the pot", "for {}% to {}% of the pot", "for over {}% of the pot"
)
_DEPTH_BB = Banded((40, 80, 150), "up to {} bb deep", "{} to {} bb deep", "over {} bb deep")

PREFLOP = (
    _STARTING_HAND,
    Named("facing {}", ("no limper or raise", "limpers", "a raise", "a re-raise")),
    Named("in the {}", POSITIONS),
    Named("{} raising", ("before", "after")),
    Named("{}", ("heads-up", "multiway")),
    _PRICE_BB,
    _DEPTH_BB,
)
POSTFLOP = (
    Named("with {}", _MADE_HANDS, ranked=True),
    Named("facing {}", ("no bet", "a bet", "a raise")),
    Named("{} position", ("out of", "in")),
    Named("{} the initiative", ("without", "with")),
    Named("{}", ("heads-up", "multiway")),
    _POT_PERCENT,
    _DEPTH_BB,
)
HAND_CLASS = 0
"""Its place in both of those."""

TIERS = 3
_PREFLOP_TIERS, _POSTFLOP_TIERS = (2, 2, 1, 0, 0), (0, 0, 1, 1, 2, 2)
_LEAST_OUTS = 4


def levels(turn: DecisionSnapshot, risked: int) -> tuple[int, ...]:
    """By dimension. The size is that of the hero's bet or raise, if `risked` is one, or else of the call."""
    raisers = [move.seat for move in turn.moves if move.kind == "raise"]
    raises = sum(move.kind == "raise" and move.street == turn.street for move in turn.moves)
    put_in = next(player.put_in for player in turn.players if player.seat == turn.seat)
    depth = _DEPTH_BB.level((put_in + turn.effective_stack) / turn.big_blind)
    multiway = turn.opponents > 1
    if not turn.board:
        hand = _STARTING_HAND.level(100 * PERCENTILE[combo_index(*parse_cards(turn.hole))])
        line = 1 + min(raises, 2) if raises else any(move.kind == "call" for move in turn.moves)
        size = _PRICE_BB.level(max(risked, turn.to_call) / turn.big_blind)
        return hand, line, POSITIONS.index(turn.position), turn.seat in raisers, multiway, size, depth
    if risked > turn.to_call:
        share = pot_share(risked, turn.to_call, turn.winnable_pot)
    else:
        share = turn.to_call / max(turn.winnable_pot - turn.to_call, 1)
    earlier = raisers[: len(raisers) - raises]
    initiative, size = earlier[-1:] == [turn.seat], _POT_PERCENT.level(100 * share)
    return _made_hand(turn), min(raises, 2), turn.in_position, initiative, multiway, size, depth


def pot_share(risked: int, to_call: int, pot: int) -> float:
    """What a bet or raise adds, as a share of the pot after calling."""
    return (risked - to_call) / max(pot + to_call, 1)


def tier(turn: DecisionSnapshot, hand_class: int) -> int:
    """0 for a weak hand, 1 for a middling one and 2 for a strong one."""
    return (_POSTFLOP_TIERS if turn.board else _PREFLOP_TIERS)[hand_class]


def _made_hand(turn: DecisionSnapshot) -> int:
    hand = classify(turn.hole, turn.board)
    if hand.at_least("overpair"):
        return 5
    if hand.at_least("second_pair"):
        return 4 if hand.made == "top_pair" else 3
    return 2 if hand.at_least("underpair") else hand.outs >= _LEAST_OUTS
