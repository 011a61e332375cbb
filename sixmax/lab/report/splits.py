"""The tables that split a result by position, street, stack depth, pot size, table mix and time."""

from dataclasses import replace
from typing import NamedTuple

from sixmax.lab.report.opponents import STICKY_FOLD_RATE
from sixmax.lab.report.summary import DEPTH_BANDS, NO_SHOWDOWN, POT_BANDS, SHOWDOWN, UNSEEN, Summary
from sixmax.lab.report.winnings import Winnings
from sixmax_schemas.poker import POSITIONS, STREETS

_LATEST_ROWS = 14
_MIN_HANDS_TO_COLOUR = 200


class SplitRow(NamedTuple):
    label: str
    hands: int
    chips: int
    bb_per_100: float
    margin: float | None

    @property
    def sure(self) -> bool:
        return self.hands >= _MIN_HANDS_TO_COLOUR and abs(self.bb_per_100) > (self.margin or 0)


class Split(NamedTuple):
    title: str
    note: str
    rows: list[SplitRow]

    @property
    def reach(self) -> float:
        """The bb/100 at the end of the bars. A row with few hands may run past it."""
        most_hands = max(row.hands for row in self.rows)
        solid = (row for row in self.rows if 10 * row.hands >= most_hands)
        return max(abs(row.bb_per_100) + (row.margin or 0) for row in solid) or 1.0


def splits(summary: Summary) -> list[Split]:
    if not summary.total.hands:
        return []
    by = summary.splits

    def rates(split: str, *labels: str) -> list[SplitRow]:
        return [_row(label, by[split][label]) for label in (*labels, "unknown") if label in by[split]]

    def shares(split: str, *labels: str) -> list[SplitRow]:
        present = (label for label in (*labels, "unknown", UNSEEN) if label in by[split])
        return [_share(label, by[split][label], summary.total) for label in present]

    callers = f"Callers had folded to under {STICKY_FOLD_RATE:.0%} of postflop bets when the hand began."
    found = [
        Split("By position", "The blinds lose for almost every player.", rates("position", *POSITIONS)),
        Split(
            "By street",
            "Where the hand ended for the bot. The rows keep all luck but that of all-ins.",
            shares("street", *STREETS, SHOWDOWN),
        ),
        Split(
            "With and without a showdown",
            "Every fold counts as no showdown. The rows add up to the all-in adjusted win rate.",
            shares("ending", SHOWDOWN, NO_SHOWDOWN),
        ),
        Split(
            "By pot size",
            "The pot when the hand ended for the bot. The rows add up to the all-in adjusted win rate.",
            shares("pot", *POT_BANDS.values()),
        ),
        Split(
            "By stack depth",
            "The bot's stack at the deal, or the deepest opponent's if that was less.",
            rates("depth", *DEPTH_BANDS.values()),
        ),
        Split("By table mix", callers, _counted_rows(by["callers"], "caller")),
        Split("By table size", "Players dealt in, the bot included.", _counted_rows(by["players"], "player")),
        _latest(
            "By policy version", "These met different cards and tables: compare with a duel.", by["version"]
        ),
    ]
    if by["season"].keys() != {"unknown"}:
        found.append(_latest("By season", "", by["season"]))
    if len(by["day"]) > 1:
        found.append(_latest("By day", "Days are in UTC.", by["day"]))
    return [split for split in found if split.rows]


def _row(label: str, rate: Winnings) -> SplitRow:
    return SplitRow(label, rate.hands, rate.chips, rate.bb_per_100, rate.margin)


def _share(label: str, rate: Winnings, total: Winnings) -> SplitRow:
    """The same winnings spread over every hand, as if the others had each made nothing."""
    own = rate.bb_per_hand
    spread = Winnings(total.hands, bb_per_hand=replace(total.bb_per_hand, y=own.y, yy=own.yy, xy=own.xy))
    return SplitRow(label, rate.hands, rate.chips, spread.bb_per_100, spread.margin)


def _counted_rows(rates: dict[str, Winnings], noun: str) -> list[SplitRow]:
    return [_row(f"{count} {noun}{'s' * (count != '1')}", rates[count]) for count in sorted(rates)]


def _latest(title: str, note: str, rates: dict[str, Winnings]) -> Split:
    rows = [_row(label, rate) for label, rate in rates.items()]
    if len(rows) > _LATEST_ROWS:
        note = f"The latest {_LATEST_ROWS} of {len(rows):,}. {note}"
    return Split(title, note, rows[-_LATEST_ROWS:])
