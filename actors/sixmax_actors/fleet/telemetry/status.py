"""What `status` says of one bot: its figures since this start, and what it is doing now."""

import logging
import time
from collections import Counter, deque

from msgspec.structs import replace

from sixmax_schemas.control import Failure
from sixmax_schemas.events import (
    ActionSent,
    Event,
    HandLearned,
    Incident,
    IncidentSeen,
    ShadowDecided,
    Standing,
    StateChanged,
)

log = logging.getLogger(__name__)

_LATENCIES_KEPT = 5000
_FAILURES_KEPT = 3
_STARTING = StateChanged("connecting", "its actors are starting")
_REPLACING = StateChanged("connecting", "its connection actor is being replaced", retry_in_s=0.0)


class BotTotals:
    def __init__(self) -> None:
        self.hands = 0
        self.chips = 0
        self.decisions = 0
        self.violations = 0
        self.fallbacks = 0
        self.incidents: Counter[Incident] = Counter()
        self.failures: list[Failure] = []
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
                if record.error:
                    self._note_failure(record.policy_version, record.error, record.snapshot.hand_id)
            case ShadowDecided(hand_id, _, version, None, error):
                self._note_failure(version, error, hand_id, shadow=True)
            case IncidentSeen(incident):
                self.incidents[incident] += 1
            case Standing():
                self.standing, self._standing_at = event, time.monotonic()

    def _note_failure(self, policy: str, error: str, hand_id: str, shadow: bool = False) -> None:
        same_role = [seen for seen in self.failures if seen.shadow == shadow]
        before = [seen for seen in same_role if (seen.policy, seen.error) == (policy, error)]
        for outdated in before or same_role[: 1 - _FAILURES_KEPT]:
            self.failures.remove(outdated)
        turns = 1 + sum(seen.turns for seen in before)
        self.failures.append(Failure(policy=policy, shadow=shadow, error=error, hand_id=hand_id, turns=turns))

    @property
    def score(self) -> int | None:
        return self.standing.score

    @property
    def rank_age_s(self) -> float | None:
        if self.standing.rank is None:
            return None
        return self.standing.rank_age_s + time.monotonic() - self._standing_at

    def standing_now(self, time_scale: float) -> Standing:
        if (left_s := self.standing.time_left_s) is None:
            return self.standing
        passed_s = (time.monotonic() - self._standing_at) / time_scale
        return replace(self.standing, time_left_s=max(0.0, left_s - passed_s))

    def latency_s(self, quantile: float) -> float | None:
        """Of the latest few thousand decisions."""
        ordered = sorted(self._latencies_s)
        return ordered[min(int(quantile * len(ordered)), len(ordered) - 1)] if ordered else None


class Activity:
    """A bot's state, why it is not playing, and when it tries next."""

    def __init__(self, bot: str) -> None:
        self._bot = bot
        self._last = _STARTING
        self._changed_at = 0.0
        self._warned_of = ""

    def change(self, change: StateChanged) -> None:
        # A lone drop is redialled at once, and needs no warning. A wait means that something is in the way.
        held_up = change.state in ("connecting", "standby") and change.retry_in_s
        if held_up and change.detail != self._warned_of:
            log.warning("%s is not playing: %s", self._bot, change.detail)
            self._warned_of = change.detail
        elif change.state == "playing":
            self._warned_of = ""
        self._last, self._changed_at = change, time.monotonic()

    def now(self, connection_runs: bool) -> StateChanged:
        last = self._last
        if not connection_runs and last is not _STARTING and last.state not in ("stopped", "failed"):
            return _REPLACING
        if last.retry_in_s is None:
            return last
        return replace(last, retry_in_s=max(0.0, self._changed_at + last.retry_in_s - time.monotonic()))
