"""Where the model is wrong: calibration of its predictions, by a z-test on each group of cases.

With n outcomes r and their predictions p, if the model is right on average:

    gap = mean(r) - mean(p)        SE = sqrt(sum((r - p)^2)) / n
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sixmax.lab.interval import Z95
from sixmax.lab.report.pots import move_index
from sixmax_poker.cards.deck import parse_cards
from sixmax_poker.equity.all_in import expected_winnings
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import STREETS

BIG_CALL_BB = 10
MIN_CASES_TO_JUDGE = 20
# A dozen rows are judged at once, so at the usual two standard errors one would often be flagged by chance.
_Z_TO_FLAG = 2.8
_SMALLEST_GAP_TO_FLAG = 0.03
_BINS = 10
_PREFLOP_BOARDS = 4_000
_SIZES = {0.5: "up to half the pot", 1.0: "up to the pot", math.inf: "more than the pot"}
_SPOTS = (*STREETS, *_SIZES.values(), "one opponent", "several opponents")


class Prediction(NamedTuple):
    about: Literal["folds", "equity"]
    predicted: float
    real: float
    spots: tuple[str, ...]


@dataclass(slots=True)
class Comparison:
    cases: int = 0
    predicted_sum: float = 0.0
    real_sum: float = 0.0
    variance: float = 0.0

    def add(self, prediction: Prediction) -> None:
        self.cases += 1
        self.predicted_sum += prediction.predicted
        self.real_sum += prediction.real
        self.variance += (prediction.real - prediction.predicted) ** 2

    @property
    def predicted(self) -> float:
        return self.predicted_sum / self.cases

    @property
    def real(self) -> float:
        return self.real_sum / self.cases

    @property
    def gap(self) -> float:
        return self.real - self.predicted

    @property
    def stderr(self) -> float:
        """Of the gap, if the model were right on average."""
        return math.sqrt(self.variance) / self.cases

    @property
    def margin(self) -> float:
        """Half the width of the gap's 95% interval."""
        spread = max(self.variance / self.cases - self.gap**2, 0.0)
        return Z95 * math.sqrt(spread / max(self.cases - 1, 1))

    @property
    def is_off(self) -> bool:
        if self.cases < MIN_CASES_TO_JUDGE:
            return False
        return abs(self.gap) > max(_Z_TO_FLAG * self.stderr, _SMALLEST_GAP_TO_FLAG)


class Calibration:
    def __init__(self) -> None:
        self.overall = Comparison()
        self.bins: defaultdict[int, Comparison] = defaultdict(Comparison)
        self._spots: defaultdict[str, Comparison] = defaultdict(Comparison)

    def add(self, prediction: Prediction) -> None:
        self.overall.add(prediction)
        self.bins[min(int(prediction.predicted * _BINS), _BINS - 1)].add(prediction)
        for spot in prediction.spots:
            self._spots[spot].add(prediction)

    def spots(self) -> list[tuple[str, Comparison]]:
        return [(spot, self._spots[spot]) for spot in _SPOTS if spot in self._spots]


def predictions(hand: FinishedHand, records: tuple[DecisionRecord, ...]) -> Iterator[Prediction]:
    for record in records:
        # A corrected action is not the one that the prediction was about.
        if record.violations or (index := move_index(hand, record)) is None:
            continue
        if prediction := _of_folds(hand, index, record) or _of_equity(hand, index, record):
            yield prediction


def _of_folds(hand: FinishedHand, index: int, record: DecisionRecord) -> Prediction | None:
    bet, replies = hand.moves[index], hand.moves[index + 1 :]
    predicted = record.intent.features.get("fold_chance", math.nan)
    if bet.kind != "raise" or not 0 <= predicted <= 1:
        return None
    if any(reply.forced and reply.street == bet.street for reply in replies):
        return None
    all_folded = sum(reply.kind == "fold" for reply in replies) == len(replies) == record.snapshot.opponents
    matched = min(bet.added, record.snapshot.effective_stack)
    size = (matched - bet.to_call) / max(bet.pot_before + bet.to_call, 1)
    return Prediction("folds", predicted, all_folded, _spots(record, size))


def _of_equity(hand: FinishedHand, index: int, record: DecisionRecord) -> Prediction | None:
    call = hand.moves[index]
    predicted = record.intent.features.get("equity", math.nan)
    if call.kind != "call" or call.added < BIG_CALL_BB * hand.big_blind or not 0 <= predicted <= 1:
        return None
    # After an earlier call, cards are seen only if nobody folds later, which would bias the check.
    if index < len(hand.moves) - 1 or (real := _real_equity(hand, record)) is None:
        return None
    size = call.added / max(record.snapshot.winnable_pot - call.added, 1)
    return Prediction("equity", predicted, real, _spots(record, size))


def _spots(record: DecisionRecord, share_of_pot: float) -> tuple[str, ...]:
    """Sizes are compared after the flop only, where a share of the pot means the same on every street."""
    snapshot = record.snapshot
    field = "one opponent" if snapshot.opponents == 1 else "several opponents"
    if snapshot.street == "preflop":
        return snapshot.street, field
    return snapshot.street, field, next(name for most, name in _SIZES.items() if share_of_pot <= most + 0.02)


def _real_equity(hand: FinishedHand, record: DecisionRecord) -> float | None:
    """Against the cards that the opponents went on to show."""
    snapshot = record.snapshot
    shown = {player.seat: player.shown for player in hand.players}
    holes = {snapshot.seat: parse_cards(snapshot.hole)}
    for opponent in snapshot.live_opponents:
        if not (cards := shown.get(opponent.seat)):
            return None
        holes[opponent.seat] = parse_cards(cards)
    pairs = {seat: (cards[0], cards[1]) for seat, cards in holes.items()}
    pot = [(1, tuple(holes))]
    return expected_winnings(pairs, parse_cards(snapshot.board), pot, max_boards=_PREFLOP_BOARDS)[
        snapshot.seat
    ]
