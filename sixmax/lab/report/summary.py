"""One pass over the store, in memory that grows by only a few numbers a hand."""

import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from sixmax.lab.report.big_plays import BigPlayTotals
from sixmax.lab.report.calibration import Calibration, Prediction, predictions
from sixmax.lab.report.conduct import Agreement, Conduct
from sixmax.lab.report.opponents import OpponentTotals
from sixmax.lab.report.pots import BiggestPots
from sixmax.lab.report.preflop import PreflopCharts
from sixmax.lab.report.selection import EVERYTHING, SeasonCalendar, Selection
from sixmax.lab.report.winnings import Gap, StoredBooks, Stretch, Winnings
from sixmax.simulator.luck import seen_luck
from sixmax_actors.storage.store_reader import StoredHand, StoreReader
from sixmax_poker.equity.all_in import adjusted_profit
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import IncidentSeen, Standing
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import STREET_BY_BOARD_SIZE

SHOWDOWN = "showdown"
UNSEEN = "not seen"
NO_SHOWDOWN = "no showdown"
DEPTH_BANDS = {
    0: "under 40 bb",
    40: "40 to 80 bb",
    80: "80 to 150 bb",
    150: "150 to 300 bb",
    300: "300 bb or more",
}
POT_BANDS = {0: "under 5 bb", 5: "5 to 15 bb", 15: "15 to 40 bb", 40: "40 to 100 bb", 100: "100 bb or more"}
# How a hand ends depends on its cards, so luck does not average out within a row of these splits.
_BY_OUTCOME = ("street", "ending", "pot")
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
        self.undated = Winnings()
        """What only the score shows, across the start of the selection. It is in no figure."""
        self.lost = 0
        """Hands that were finished, and are not in the store."""
        self.store_problems: list[str] = []
        self.first_at: float | None = None
        self.last_at: float | None = None
        self.last_at_by_bot: dict[str, float] = {}
        """Whatever the selection."""
        self.chips = array("d")
        self.adjusted_chips = array("d")
        self.adjusted_bb = array("d")
        self.splits: defaultdict[str, defaultdict[str, Winnings]] = defaultdict(lambda: defaultdict(Winnings))
        self.opponents = OpponentTotals()
        self.pots = BiggestPots()
        self.preflop = PreflopCharts()
        self.big_plays = BigPlayTotals()
        self.conduct = Conduct()
        self.calibration = {"folds": Calibration(), "equity": Calibration()}
        self.shadows: defaultdict[str, Agreement] = defaultdict(Agreement)
        self.incidents: Counter[str] = Counter()
        self.standing: Standing | None = None
        self.standing_at = 0.0

    def add(self, played: "_Played") -> None:
        stored, hand = played.stored, played.stored.hand
        self.first_at = self.first_at or stored.at
        self.last_at = stored.at
        if hand.profit is None or played.adjusted_chips is None:
            self.unpriced += 1
        else:
            result = hand.profit, played.adjusted_chips, max(hand.big_blind, 1), 1
            self._count(*result, played.labels, played.card_luck)
            self.big_plays.add(stored.decisions, played.adjusted_chips, max(hand.big_blind, 1))
        self.opponents.add(hand)
        self.preflop.add(hand)
        self.pots.add(stored, played.adjusted_chips)
        for record in stored.decisions:
            self.conduct.add(record)
        for prediction in played.predictions:
            self.calibration[prediction.about].add(prediction)

    def add_gap(self, gap: Gap, big_blind: int, labels: dict[str, str]) -> None:
        result = gap.chips, gap.chips, big_blind, gap.unpriced + gap.missed
        self.unseen.add(*result)
        self.unpriced_counted += gap.unpriced
        self._count(*result, labels | dict.fromkeys(_BY_OUTCOME, UNSEEN))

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
            self.splits[split][label].add(
                chips, adjusted, big_blind, hands, 0.0 if split in _BY_OUTCOME else luck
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
    selection: Selection

    def counting(self, bot: str) -> list[Summary]:
        own = self.bots.get(bot, self.together)
        return [own] if own is self.together else [self.together, own]


def summarize(
    store: StoreReader,
    made_at: float,
    on_hand: Callable[[], None] = lambda: None,
    selection: Selection = EVERYTHING,
) -> Results:
    bots = {name: Summary(name) for name in store.bots() if selection.bot in (None, name)}
    if selection.bot is not None and not bots:
        raise SixmaxError(f"no bot is named {selection.bot}; the store has: {', '.join(store.bots())}")
    results = Results(next(iter(bots.values())) if len(bots) == 1 else Summary("All bots"), bots, selection)
    passes = {bot: _BotPass(bot, results, store) for bot in bots}
    for stored in store.hands(selection.bot):
        on_hand()
        passes[stored.bot].add(stored)
    for each in passes.values():
        each.finish()
    for bot, lost in store.lost_hands().items():
        for summary in results.counting(bot) if selection.bot in (None, bot) else ():
            summary.lost += lost
    for unfinished in store.unfinished_hands(selection.bot):
        own = passes.get(unfinished.bot)
        covered = own.covers(unfinished.at) if own else selection.covers(unfinished.at, None)
        if covered and made_at - unfinished.at > _MAY_BE_IN_PLAY_S:
            for summary in results.counting(unfinished.bot):
                summary.unpriced += 1
    for summary in (results.together, *bots.values()):
        summary.store_problems = store.problems
    return results


class _BotPass:
    """Reconciles every hand of one bot, and only then asks what is selected.

    Were hands left out first, their profit would pass for chips that only the score shows.
    """

    def __init__(self, bot: str, results: Results, store: StoreReader) -> None:
        self._bot, self._store, self._selection = bot, store, results.selection
        self._own, self._summaries = results.bots[bot], results.counting(bot)
        self._books = StoredBooks(store.events(Standing, bot))
        self._calendar = SeasonCalendar()
        # Who is a caller depends on all earlier hands, selected or not.
        self._known = OpponentTotals() if self._selection.cuts_time else self._own.opponents
        self._version = "unknown"
        self._stretches: list[Stretch] = []
        self._latest: tuple[StoredHand, str] | None = None

    def covers(self, at: float) -> bool:
        return self._selection.covers(at, self._calendar.season_at(at))

    def add(self, stored: StoredHand) -> None:
        hand = stored.hand
        self._stretches += self._books.count(hand)
        if hand.hero_seat is None:
            return
        # A hand with no decision in it, such as a walk, goes to the version that played last.
        named = (hand.policy_version, *(r.policy_version for r in stored.decisions), self._version)
        self._version = next(filter(None, named))
        self._add_stretches(*self._latest or (stored, self._version))
        self._latest = stored, self._version
        season = self._books.season if hand.season is None else hand.season
        self._calendar.note(stored.at, season)
        for summary in self._summaries:
            summary.last_at_by_bot[self._bot] = stored.at
        if self._selection.covers(stored.at, season):
            labels = _labels(hand, self._known.callers_in(hand)) | _when(stored.at, season, self._version)
            expected = list(predictions(hand, stored.decisions))
            played = _Played(stored, adjusted_profit(hand), seen_luck(hand), labels, expected)
            for summary in self._summaries:
                summary.add(played)
        if self._known is not self._own.opponents:
            self._known.add(hand)

    def finish(self) -> None:
        self._stretches += self._books.close()
        if self._latest:
            self._add_stretches(*self._latest)
        own = self._own
        for _, at, standing in self._store.events(Standing, self._bot):
            self._calendar.note(at, standing.season)
            # Just after a start, the season is known and the score is not yet.
            telling = standing.balance is not None or not own.standing or own.standing.balance is None
            if telling and self._selection.season in (None, standing.season):
                own.standing, own.standing_at = standing, at
        for incident in self._store.events(IncidentSeen, self._bot):
            if self.covers(incident.at):
                for summary in self._summaries:
                    summary.incidents[incident.event.incident] += 1
        for row in self._store.shadows(self._bot):
            if row.real and self.covers(row.at):
                for summary in self._summaries:
                    summary.shadows[row.shadow.policy_version].add(row.shadow, row.real)

    def _add_stretches(self, beside: StoredHand, version: str) -> None:
        """A gap takes its policy version and its blinds from a hand beside it."""
        big_blind = max(beside.hand.big_blind, 1)
        for from_at, to_at, named_season, gap in self._stretches:
            season = beside.hand.season if named_season is None else named_season
            for summary in self._summaries:
                if self._selection.covers(from_at, season):
                    summary.reconciled = True
                    if gap:
                        summary.add_gap(gap, big_blind, _when(max(from_at, beside.at), season, version))
                elif gap and self._selection.covers(to_at, season):
                    summary.undated.add(gap.chips, gap.chips, big_blind, gap.unpriced + gap.missed)
        self._stretches.clear()


def _when(at: float, season: int | None, version: str) -> dict[str, str]:
    return {
        "version": version,
        "season": "unknown" if season is None else str(season),
        "day": time.strftime("%Y-%m-%d", time.gmtime(at)),
    }


def _labels(hand: FinishedHand, callers: int) -> dict[str, str]:
    street = _last_street(hand)
    own = next((p.start_stack for p in hand.players if p.seat == hand.hero_seat), None)
    deepest = max((p.start_stack or 0 for p in hand.players if p.seat != hand.hero_seat), default=0)
    # What the others put in after the bot has folded is no pot of its own.
    pot = next((m.pot_before for m in hand.moves if m.seat == hand.hero_seat and m.kind == "fold"), hand.pot)
    return {
        "position": next((p.position for p in hand.players if p.seat == hand.hero_seat), "unknown"),
        "street": street,
        "ending": street if street in (SHOWDOWN, "unknown") else NO_SHOWDOWN,
        "depth": _band(DEPTH_BANDS, min(own or 0, deepest), hand),
        "pot": _band(POT_BANDS, pot, hand),
        "players": str(len(hand.players)),
        "callers": str(callers),
    }


def _band(bands: dict[int, str], chips: int, hand: FinishedHand) -> str:
    return bands[max(bb for bb in bands if bb * hand.big_blind <= chips)] if chips > 0 else "unknown"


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
