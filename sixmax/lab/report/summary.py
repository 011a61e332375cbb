"""One pass over the store, in memory that grows by only a few numbers a hand."""

import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from sixmax.lab.report.calibration import Calibration, Prediction, predictions
from sixmax.lab.report.conduct import Agreement, Conduct
from sixmax.lab.report.opponents import Opponents
from sixmax.lab.report.pots import BiggestPots
from sixmax.lab.report.winrate import WinRate
from sixmax.simulator.luck import adjusted_profit
from sixmax_actors.storage.store_reader import StoredHand, StoreReader
from sixmax_schemas.events import IncidentSeen, Standing
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import STREET_BY_BOARD_SIZE

SHOWDOWN = "showdown"
_MAY_BE_IN_PLAY_S = 10 * 60


class Summary:
    """Everything that the page says about one bot, or about all of them together."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.total = WinRate()
        self.unpriced = 0
        self.first_at: float | None = None
        self.last_at: float | None = None
        self.last_at_by_bot: dict[str, float] = {}
        self.chips = array("d")
        self.adjusted_chips = array("d")
        self.adjusted_bb = array("d")
        self.splits: defaultdict[str, defaultdict[str, WinRate]] = defaultdict(lambda: defaultdict(WinRate))
        self.opponents = Opponents()
        self.pots = BiggestPots()
        self.conduct = Conduct()
        self.calibration = {"folds": Calibration(), "equity": Calibration()}
        self.shadows: defaultdict[str, Agreement] = defaultdict(Agreement)
        self.incidents: Counter[str] = Counter()
        self.standing: Standing | None = None

    def add(self, played: "_Played") -> None:
        stored, hand = played.stored, played.stored.hand
        self.first_at = self.first_at or stored.at
        self.last_at = self.last_at_by_bot[stored.bot] = stored.at
        if hand.profit is None or played.adjusted_chips is None:
            self.unpriced += 1
        else:
            result = hand.profit, played.adjusted_chips, max(hand.big_blind, 1)
            self.total.add(*result)
            self.chips.append(hand.profit)
            self.adjusted_chips.append(played.adjusted_chips)
            self.adjusted_bb.append(played.adjusted_chips / result[2])
            for split, label in played.labels.items():
                self.splits[split][label].add(*result)
        self.opponents.add(hand)
        self.pots.add(stored, played.adjusted_chips)
        for record in stored.decisions:
            self.conduct.add(record)
        for prediction in played.predictions:
            self.calibration[prediction.about].add(prediction)


class _Played(NamedTuple):
    """What is worked out once for a hand, however many summaries count it."""

    stored: StoredHand
    adjusted_chips: float | None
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
    for stored in store.hands():
        on_hand()
        hand = stored.hand
        if hand.hero_seat is None:
            continue
        # A hand with no decision in it, such as a walk, goes to the version that played last.
        named = (hand.policy_version, *(r.policy_version for r in stored.decisions), versions[stored.bot])
        versions[stored.bot] = next(filter(None, named))
        labels = _labels(stored, versions[stored.bot], bots[stored.bot].opponents.callers_in(hand))
        played = _Played(stored, adjusted_profit(hand), labels, list(predictions(hand, stored.decisions)))
        for summary in results.counting(stored.bot):
            summary.add(played)
    for unfinished in store.unfinished_hands():
        if made_at - unfinished.at > _MAY_BE_IN_PLAY_S:
            for summary in results.counting(unfinished.bot):
                summary.unpriced += 1
    _add_events(results, store)
    return results


def _add_events(results: Results, store: StoreReader) -> None:
    for bot, own in results.bots.items():
        summaries = results.counting(bot)
        for standing in store.events(Standing, bot):
            own.standing = standing.event
        for incident in store.events(IncidentSeen, bot):
            for summary in summaries:
                summary.incidents[incident.event.incident] += 1
        for row in store.shadows(bot):
            if row.real:
                for summary in summaries:
                    summary.shadows[row.shadow.policy_version].add(row.shadow.intent, row.real)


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
