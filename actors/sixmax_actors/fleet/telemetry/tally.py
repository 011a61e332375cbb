"""One bot's figures since this start, in memory that does not grow."""

import time
from collections import Counter, deque

from sixmax_schemas.events import ActionSent, Event, HandLearned, Incident, IncidentSeen, Standing

_LATENCIES_KEPT = 5000


class BotTotals:
    def __init__(self) -> None:
        self.hands = 0
        self.chips = 0
        self.decisions = 0
        self.violations = 0
        self.fallbacks = 0
        self.incidents: Counter[Incident] = Counter()
        self.standing = Standing()
        self._standing_at = 0.0
        self._latencies_s: deque[float] = deque(maxlen=_LATENCIES_KEPT)

    def count(self, event: Event) -> None:
        match event:
            case HandLearned(hand) if hand.hero_seat is not None:
                self.hands += 1
                self.chips += hand.profit or 0
            case ActionSent(record):
                self.decisions += 1
                self.violations += len(record.violations)
                self.fallbacks += record.rung != "policy"
                self._latencies_s.append(record.elapsed_s)
            case IncidentSeen(incident):
                self.incidents[incident] += 1
            case Standing():
                self.standing, self._standing_at = event, time.monotonic()

    @property
    def score(self) -> int | None:
        return self.standing.score

    @property
    def rank_age_s(self) -> float | None:
        if self.standing.rank is None:
            return None
        return self.standing.rank_age_s + time.monotonic() - self._standing_at

    @property
    def gap_to_30th(self) -> int | None:
        thirtieth = self.standing.thirtieth_score
        return None if self.score is None or thirtieth is None else self.score - thirtieth

    def time_left_s(self, time_scale: float) -> float | None:
        if self.standing.time_left_s is None:
            return None
        return max(0.0, self.standing.time_left_s - (time.monotonic() - self._standing_at) / time_scale)

    def latency_s(self, quantile: float) -> float | None:
        """Of the latest few thousand decisions."""
        ordered = sorted(self._latencies_s)
        return ordered[min(int(quantile * len(ordered)), len(ordered) - 1)] if ordered else None
