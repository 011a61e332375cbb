"""How the decisions went out: latency, violations, fallbacks, and the shadow policy's second opinion."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sixmax_schemas.decision import DecisionRecord, Rung, Violation
from sixmax_schemas.events import ShadowDecided
from sixmax_schemas.poker import STREETS, Street

_ERRORS_KEPT = 5


class Latency(NamedTuple):
    decisions: int
    median_s: float
    p95_s: float
    p99_s: float
    slowest_s: float


def _keep_latest(errors: dict[str, str], error: str, hand_id: str) -> None:
    if error:
        errors.pop(error, None)
        errors[error] = hand_id
        if len(errors) > _ERRORS_KEPT:
            del errors[next(iter(errors))]


class Conduct:
    def __init__(self) -> None:
        self.rungs: Counter[Rung] = Counter()
        self.violations: Counter[Violation] = Counter()
        self.cut_short = 0
        self.latest_errors: dict[str, str] = {}
        """From each of the last few different errors to the hand that it happened in."""
        self._elapsed_s: defaultdict[Street, array[float]] = defaultdict(lambda: array("f"))

    def add(self, record: DecisionRecord) -> None:
        # Stores of version 1 give the adviser's unanswered turns as the policy's own.
        unadvised = record.rung == "policy" and record.intent.reason_code in (
            "advice_missing",
            "advice_rejected",
        )
        self.rungs["default" if unadvised else record.rung] += 1
        for violation in record.violations:
            self.violations[violation] += 1
        self.cut_short += record.cut_short
        self._elapsed_s[record.snapshot.street].append(record.elapsed_s)
        _keep_latest(self.latest_errors, record.error, record.snapshot.hand_id)

    @property
    def decisions(self) -> int:
        return self.rungs.total()

    @property
    def fallbacks(self) -> int:
        return self.decisions - self.rungs["policy"]

    def latencies(self) -> dict[str, Latency]:
        """By street, and then for `all`."""
        times = {str(s): np.asarray(self._elapsed_s[s]) for s in STREETS if s in self._elapsed_s}
        if times:
            times["all"] = np.concatenate(list(times.values()))
        return {
            name: Latency(len(elapsed_s), *np.percentile(elapsed_s, (50, 95, 99, 100)).tolist())
            for name, elapsed_s in times.items()
        }


@dataclass(slots=True)
class Agreement:
    """One shadow policy beside the policy that really played."""

    turns: int = 0
    unanswered: int = 0
    same_action: int = 0
    same_size_too: int = 0
    differences: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    """By street, the real action and the shadow's."""
    latest_errors: dict[str, str] = field(default_factory=dict)

    def add(self, shadow: ShadowDecided, real: DecisionRecord) -> None:
        intent = shadow.intent
        _keep_latest(self.latest_errors, shadow.error, shadow.hand_id)
        self.turns += 1
        if intent is None:
            self.unanswered += 1
        elif intent.action == real.action:
            self.same_action += 1
            self.same_size_too += intent.action != "raise" or intent.amount == real.amount
        else:
            self.differences[real.snapshot.street, real.action, intent.action] += 1
