"""What a bot won: the sum of its priced hands, reconciled with its score at the venue.

An outage hides hands, and those are the ones that time out and lose. Between two exact scores of one season:

    unseen chips = change in score - profit of the priced hands - 1,500 * rebuys

Buy-ins, top-ups and cash-outs only move chips within the score. The win rate is the ratio estimator of
`lab.interval`, in which the hands of one gap count as one cluster.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sixmax.lab.interval import Ratio
from sixmax_actors.connection.seating.bankroll import LEAST_BUY_IN, REBUY_CHIPS
from sixmax_actors.storage.store_reader import StoredEvent
from sixmax_schemas.events import ExactScore, Standing
from sixmax_schemas.hands import FinishedHand

MIN_HANDS_FOR_INTERVAL = 30


@dataclass(slots=True)
class Winnings:
    """Adjusted chips count all-ins at their expected value. The win rate also leaves out `card_luck`."""

    hands: int = 0
    chips: int = 0
    adjusted_chips: float = 0.0
    card_luck: float = 0.0
    """In chips, from the hole cards and the streets that were dealt with betting to come."""
    raw_bb: float = 0.0
    bb_per_hand: Ratio = field(default_factory=Ratio)

    def add(
        self, chips: int, adjusted_chips: float, big_blind: int, hands: int = 1, card_luck: float = 0.0
    ) -> None:
        self.hands += hands
        self.chips += chips
        self.adjusted_chips += adjusted_chips
        self.raw_bb += chips / big_blind
        self.bb_per_hand.add((adjusted_chips - card_luck) / big_blind, hands)
        self.card_luck += card_luck

    @property
    def luck_chips(self) -> float:
        return self.chips - self.adjusted_chips

    @property
    def raw_bb_per_100(self) -> float:
        return 100 * self.raw_bb / max(self.hands, 1)

    @property
    def bb_per_100(self) -> float:
        return 100 * self.bb_per_hand.value

    @property
    def margin(self) -> float | None:
        """Half the width of the 95% interval, in bb/100."""
        margin = self.bb_per_hand.margin() if self.hands >= MIN_HANDS_FOR_INTERVAL else None
        return None if margin is None else 100 * margin


class Gap(NamedTuple):
    """What lies between two exact scores besides priced hands."""

    chips: int
    unpriced: int
    missed: int
    """Hands that the venue counted and the store does not hold."""


class _Score(NamedTuple):
    chips: int
    balance: int
    exact: ExactScore


class Reconciliation:
    """One bot's. Give it the bot's hands in order, and between them its standings."""

    def __init__(self) -> None:
        self._last: _Score | None = None
        self._profit = self._priced = self._unpriced = self._missed = 0

    def count(self, hand: FinishedHand) -> None:
        if hand.hero_seat is not None:
            self._profit += hand.profit or 0
            self._priced += hand.profit is not None
            self._unpriced += hand.profit is None

    def gap_until(self, standing: Standing) -> Gap | None:
        if standing.exact is None or standing.score is None:
            return None
        score, gap = _Score(standing.score, standing.balance or 0, standing.exact), None
        if self._last and self._last.exact.entry == score.exact.entry:
            gap = self._gap(self._last, score)
        else:
            self._missed = 0
        self._last = score
        self._profit = self._priced = self._unpriced = 0
        return gap if gap and any(gap) else None

    def _gap(self, before: _Score, after: _Score) -> Gap:
        chips = after.chips - before.chips - self._profit
        chips -= REBUY_CHIPS * _rebuys(before, after, chips)
        if before.exact.hands_played is not None and after.exact.hands_played is not None:
            self._missed += after.exact.hands_played - before.exact.hands_played
            self._missed -= self._priced + self._unpriced
        # The venue's count can be a hand ahead of the socket, so it is believed only when chips are missing.
        missed = max(self._missed, 0) if chips else 0
        self._missed -= missed
        return Gap(chips, self._unpriced, missed)


class Stretch(NamedTuple):
    """From one exact score to the next of the same season. Times are Unix seconds."""

    from_at: float
    to_at: float
    season: int | None
    gap: Gap | None


class StoredBooks:
    """One bot's reconciliation, from standings that were stored apart from its hands."""

    def __init__(self, standings: Iterable[StoredEvent[Standing]]) -> None:
        self._books = Reconciliation()
        self._scores = (
            (at, standing, standing.exact)
            for _, at, standing in standings
            if standing.exact and standing.score is not None
        )
        self._next = next(self._scores, None)
        self._last: tuple[float, str] | None = None
        self._last_number = 0

    @property
    def season(self) -> int | None:
        """That of the stretch which the latest hand is in."""
        if self._last and self._next and self._last[1] == self._next[2].entry:
            return self._next[1].season
        return None

    def count(self, hand: FinishedHand) -> list[Stretch]:
        """Give it every hand, in order. It returns the stretches that ended before this one."""
        ended = list(self._before(hand.number))
        self._books.count(hand)
        self._last_number = hand.number
        return ended

    def close(self) -> list[Stretch]:
        """Those that ended after the last hand."""
        return list(self._before(self._last_number + 1))

    def _before(self, number: int) -> Iterator[Stretch]:
        while self._next and self._next[2].after_hand < number:
            at, standing, exact = self._next
            gap = self._books.gap_until(standing)
            if self._last and self._last[1] == exact.entry:
                yield Stretch(self._last[0], at, standing.season, gap)
            self._last, self._next = (at, exact.entry), next(self._scores, None)


def _rebuys(before: _Score, after: _Score, unexplained: int) -> int:
    """Where the venue gives no count, a rebuy is known by its exact size, with a balance that allowed one."""
    if before.exact.rebuys is not None and after.exact.rebuys is not None:
        return after.exact.rebuys - before.exact.rebuys
    if before.balance >= LEAST_BUY_IN:
        return 0
    if unexplained > 0 and unexplained % REBUY_CHIPS == 0:
        return unexplained // REBUY_CHIPS
    # The stack was lost unseen, and the bot is away from the table with its old balance and one rebuy.
    return int(after.chips == after.balance == before.balance + REBUY_CHIPS)
