"""One pass over the store, in memory that grows by only a few numbers a hand."""

import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from sixmax.lab.report.calibration import Calibration, Prediction, predictions
from sixmax.lab.report.conduct import Agreement, Conduct
from sixmax.lab.report.opponents import OpponentTotals
from sixmax.lab.report.pots import BiggestPots
from sixmax.lab.report.winnings import Gap, Reconciliation, Winnings
from sixmax.simulator.luck import seen_luck
from sixmax_actors.storage.store_reader import StoredHand, StoreReader
from sixmax_poker.equity.all_in import adjusted_profit
from sixmax_schemas.events import IncidentSeen, Standing
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import STREET_BY_BOARD_SIZE

SHOWDOWN = "showdown"
UNSEEN = "not seen"
_MAY_BE_IN_PLAY_S = 10 * 60


class Summary:
    """Everything that the page says about one bot, or about all of them together."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.total = Winnings()
        self.unpriced = 0
        self.unseen = Winnings()
        """The part of `total` that only the score shows."""
        self.unpriced_counted = 0
        self.reconciled = False
        self.lost = 0
        """Hands that were finished, and are not in the store."""
        self.store_problems: list[str] = []
        self.first_at: float | None = None
        self.last_at: float | None = None
        self.last_at_by_bot: dict[str, float] = {}
        self.chips = array("d")
        self.adjusted_chips = array("d")
        self.adjusted_bb = array("d")
        self.splits: defaultdict[str, defaultdict[str, Winnings]] = defaultdict(lambda: defaultdict(Winnings))
        self.opponents = OpponentTotals()
        self.pots = BiggestPots()
        self.conduct = Conduct()
        self.calibration = {"folds": Calibration(), "equity": Calibration()}
        self.shadows: defaultdict[str, Agreement] = defaultdict(Agreement)
        self.incidents: Counter[str] = Counter()
        self.standing: Standing | None = None
        self.standing_at = 0.0

    def add(self, played: "_Played") -> None:
        stored, hand = played.stored, played.stored.hand
        self.first_at = self.first_at or stored.at
        self.last_at = self.last_at_by_bot[stored.bot] = stored.at
        if hand.profit is None or played.adjusted_chips is None:
            self.unpriced += 1
        else:
            result = hand.profit, played.adjusted_chips, max(hand.big_blind, 1), 1
            self._count(*result, played.labels, played.card_luck)
        self.opponents.add(hand)
        self.pots.add(stored, played.adjusted_chips)
        for record in stored.decisions:
            self.conduct.add(record)
        for prediction in played.predictions:
            self.calibration[prediction.about].add(prediction)

    def add_gap(self, gap: Gap, beside: "_Played") -> None:
        """It goes to the version, season and day of a hand beside it."""
        labels = {split: beside.labels[split] for split in ("version", "season", "day")} | {"street": UNSEEN}
        result = gap.chips, gap.chips, max(beside.stored.hand.big_blind, 1), gap.unpriced + gap.missed
        self.unseen.add(*result)
        self.unpriced_counted += gap.unpriced
        self._count(*result, labels)

    def _count(
        self,
        chips: int,
        adjusted: float,
        big_blind: int,
        hands: int,
        labels: dict[str, str],
        luck: float = 0.0,
    ) -> None:
        self.total.add(chips, adjusted, big_blind, hands, luck)
        for split, label in labels.items():
            # Where a hand ends depends on its cards, so luck does not average out within a street's row.
            self.splits[split][label].add(
                chips, adjusted, big_blind, hands, 0.0 if split == "street" else luck
            )
        # The curves take one point for each result.
        self.chips.append(chips)
        self.adjusted_chips.append(adjusted)
        self.adjusted_bb.append((adjusted - luck) / big_blind)


class _Played(NamedTuple):
    """What is worked out once for a hand, however many summaries count it."""

    stored: StoredHand
    adjusted_chips: float | None
    card_luck: float
    labels: dict[str, str]
    predictions: list[Prediction]


@dataclass(frozen=True)
class Results:
    together: Summary
    """With one bot, this is that bot's summary."""
    bots: dict[str, Summary]

    def counting(self, bot: str) -> list[Summary]:
        own = self.bots.get(bot, self.together)
        return [own] if own is self.together else [self.together, own]


def summarize(store: StoreReader, made_at: float, on_hand: Callable[[], None] = lambda: None) -> Results:
    bots = {name: Summary(name) for name in store.bots()}
    results = Results(next(iter(bots.values())) if len(bots) == 1 else Summary("All bots"), bots)
    versions = dict.fromkeys(bots, "unknown")
    books = {bot: Reconciliation(row.event for row in store.events(Standing, bot)) for bot in bots}
    gaps: dict[str, list[Gap]] = {bot: [] for bot in bots}
    latest: dict[str, _Played] = {}

    def add_gaps(beside: _Played) -> None:
        bot = beside.stored.bot
        for gap, summary in product(gaps[bot], results.counting(bot)):
            summary.add_gap(gap, beside)
        gaps[bot].clear()

    for stored in store.hands():
        on_hand()
        hand = stored.hand
        gaps[stored.bot] += books[stored.bot].gaps_before(hand.number)
        books[stored.bot].count(hand)
        if hand.hero_seat is None:
            continue
        # A hand with no decision in it, such as a walk, goes to the version that played last.
        named = (hand.policy_version, *(r.policy_version for r in stored.decisions), versions[stored.bot])
        versions[stored.bot] = next(filter(None, named))
        labels = _labels(stored, versions[stored.bot], bots[stored.bot].opponents.callers_in(hand))
        played = _Played(
            stored, adjusted_profit(hand), seen_luck(hand), labels, list(predictions(hand, stored.decisions))
        )
        add_gaps(latest.get(stored.bot, played))
        for summary in results.counting(stored.bot):
            summary.add(played)
        latest[stored.bot] = played
    for bot, played in latest.items():
        gaps[bot] += books[bot].gaps_before(books[bot].last_number + 1)
        add_gaps(played)
        for summary in results.counting(bot):
            summary.reconciled |= books[bot].checked
    for unfinished in store.unfinished_hands():
        if made_at - unfinished.at > _MAY_BE_IN_PLAY_S:
            for summary in results.counting(unfinished.bot):
                summary.unpriced += 1
    _add_events(results, store)
    for bot, lost in store.lost_hands().items():
        for summary in results.counting(bot):
            summary.lost += lost
    for summary in (results.together, *bots.values()):
        summary.store_problems = store.problems
    return results


def _add_events(results: Results, store: StoreReader) -> None:
    for bot, own in results.bots.items():
        summaries = results.counting(bot)
        for _, at, standing in store.events(Standing, bot):
            # Just after a start, the season is known and the score is not yet.
            if standing.balance is not None or not own.standing or own.standing.balance is None:
                own.standing, own.standing_at = standing, at
        for incident in store.events(IncidentSeen, bot):
            for summary in summaries:
                summary.incidents[incident.event.incident] += 1
        for row in store.shadows(bot):
            if row.real:
                for summary in summaries:
                    summary.shadows[row.shadow.policy_version].add(row.shadow, row.real)


def _labels(stored: StoredHand, version: str, callers: int) -> dict[str, str]:
    hand = stored.hand
    return {
        "position": next((p.position for p in hand.players if p.seat == hand.hero_seat), "unknown"),
        "street": _last_street(hand),
        "version": version,
        "season": "unknown" if hand.season is None else str(hand.season),
        "day": time.strftime("%Y-%m-%d", time.gmtime(stored.at)),
        "players": str(len(hand.players)),
        "callers": str(callers),
    }


def _last_street(hand: FinishedHand) -> str:
    """Where the hand ended for the bot."""
    folds = {move.seat: move.street for move in hand.moves if move.kind == "fold"}
    if hand.hero_seat in folds:
        return folds[hand.hero_seat]
    if not hand.whole:
        return "unknown"
    if len(hand.players) - len(folds) > 1:
        return SHOWDOWN
    return STREET_BY_BOARD_SIZE.get(len(hand.board), "unknown")
