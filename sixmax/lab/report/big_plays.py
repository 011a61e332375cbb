"""What big plays were priced at, beside what they made. Both are gains over folding, in big blinds:

    made = the hand's all-in adjusted profit + the chips already put in

The interval is the ratio estimator's of `lab.interval`, in which the plays of one hand are one cluster.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sixmax.lab.interval import Ratio
from sixmax.lab.report.winnings import MIN_HANDS_FOR_INTERVAL
from sixmax.simulator.tally import BIG_PLAY_BB, PricedPlay, priced_play
from sixmax_schemas.decision import DecisionRecord

LEAST_RISK_BB = 20
_ROWS = (
    "All",
    "Calls",
    "Bets and raises",
    f"Under {BIG_PLAY_BB} bb",
    f"{BIG_PLAY_BB} bb or more",
)


class BigPlayRow(NamedTuple):
    label: str
    plays: int
    priced_bb: float
    made_bb: float
    margin_bb: float | None


class BigPlayTotals:
    def __init__(self) -> None:
        self._priced_bb: defaultdict[str, float] = defaultdict(float)
        self._made_bb: defaultdict[str, Ratio] = defaultdict(Ratio)

    def add(self, decisions: Iterable[DecisionRecord], adjusted_chips: float, big_blind: int) -> None:
        """One hand's decisions."""
        rows: defaultdict[str, list[PricedPlay]] = defaultdict(list)
        for record in decisions:
            # Where the guard corrected the intent, the price is that of another action.
            if not record.violations and (play := priced_play(record, LEAST_RISK_BB * big_blind)):
                kind = _ROWS[1] if play.risked <= record.snapshot.to_call else _ROWS[2]
                size = _ROWS[3] if play.risked < BIG_PLAY_BB * big_blind else _ROWS[4]
                for label in (_ROWS[0], kind, size):
                    rows[label].append(play)
        for label, plays in rows.items():
            self._priced_bb[label] += sum(play.value_bb for play in plays)
            self._made_bb[label].add(sum(adjusted_chips + p.sunk for p in plays) / big_blind, len(plays))

    def rows(self) -> Iterator[BigPlayRow]:
        for label in filter(self._made_bb.__contains__, _ROWS):
            made = self._made_bb[label]
            margin = made.margin() if made.n >= MIN_HANDS_FOR_INTERVAL else None
            yield BigPlayRow(label, int(made.x), self._priced_bb[label] / made.x, made.value, margin)
