"""Who was at the table, how they play, and what they paid."""

import heapq
from collections import defaultdict
from typing import NamedTuple

from sixmax.lab.study.opponents import chips_won_from
from sixmax_poker.model.counts import Rate, Stat, count_into, hands_dealt, rate
from sixmax_schemas.hands import FinishedHand

STICKY_FOLD_RATE = 0.35
"""An opponent who folds to fewer postflop bets than this is a caller."""
_MIN_HANDS_FOR_STYLE = 30


class Opponent(NamedTuple):
    name: str
    hands: int
    chips: float
    """Won from them."""
    style: str
    rates: tuple[Rate, ...]
    """In the order of `SHOWN_STATS`."""


SHOWN_STATS = {
    Stat.VPIP: "VPIP",
    Stat.PFR: "PFR",
    Stat.THREE_BET: "3-bet",
    Stat.AGGRESSION: "Aggression",
    Stat.FOLD_TO_BET: "Fold to bet",
    Stat.SHOWDOWN: "Showdown",
}


class OpponentTotals:
    def __init__(self) -> None:
        self._counts: dict[str, list[float]] = {}
        self._chips: defaultdict[str, float] = defaultdict(float)
        self._heroes: set[str] = set()

    def __len__(self) -> int:
        return len(self._counts.keys() - self._heroes)

    def add(self, hand: FinishedHand) -> None:
        count_into(self._counts, hand)
        self._heroes.update(player.name for player in hand.players if player.seat == hand.hero_seat)
        for name, chips in chips_won_from(hand).items():
            self._chips[name] += chips

    def callers_in(self, hand: FinishedHand) -> int:
        """By the hands added so far. Ask before adding this one, or its result would colour the answer."""
        known = (self._counts.get(player.name) for player in hand.players if player.seat != hand.hero_seat)
        return sum(_is_caller(counts) for counts in known if counts)

    def most_seen(self, limit: int) -> list[Opponent]:
        names = sorted(self._counts.keys() - self._heroes)
        most = heapq.nlargest(limit, names, key=lambda name: hands_dealt(self._counts[name]))
        return [self._describe(name) for name in most]

    def _describe(self, name: str) -> Opponent:
        counts = self._counts[name]
        rates = tuple(rate(counts, stat) for stat in SHOWN_STATS)
        return Opponent(name, int(hands_dealt(counts)), self._chips[name], _style(counts), rates)


def _is_caller(counts: list[float]) -> bool:
    return rate(counts, Stat.FOLD_TO_BET).smoothed() < STICKY_FOLD_RATE


def _style(counts: list[float]) -> str:
    if hands_dealt(counts) < _MIN_HANDS_FOR_STYLE:
        return "new"
    vpip = rate(counts, Stat.VPIP).smoothed(0.3)
    words = ["loose"] if vpip > 0.4 else ["tight"] if vpip < 0.2 else []
    if rate(counts, Stat.AGGRESSION).smoothed(0.3, 10) > 0.45:
        words.append("aggressive")
    if _is_caller(counts):
        words.append("caller")
    return " ".join(words) or "regular"
