"""What actors tell the supervisor, which alone writes files and keeps the metrics."""

from typing import Literal

import msgspec

from sixmax_schemas.advice import TokensSpent
from sixmax_schemas.decision import DecisionIntent, DecisionRecord
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.message import Message
from sixmax_schemas.reads import ModelUpdate

BotState = Literal["connecting", "standby", "lobby", "playing", "rebuying", "leaving", "stopped", "failed"]
Stage = Literal["snapshot", "policy", "reads", "equity", "search", "advice", "send"]
Incident = Literal[
    "reconnect",
    "resync",
    "rejected_action",
    "turn_timeout",
    "deadline_miss",
    "malformed_frame",
    "unknown_frame",
    "hash_mismatch",
    "server_error",
    "rest_error",
    "blocked",
    "key_in_use",
    "rebuy",
    "unlearned_hand",
]


class FrameSeen(Message, frozen=True):
    """A server frame, as received."""

    text: str


class ActionSent(Message, frozen=True):
    record: DecisionRecord


class ShadowDecided(Message, frozen=True):
    hand_id: str
    turn_token: str
    policy_version: str
    intent: DecisionIntent | None
    error: str = ""
    """Why it has no intent."""


class PolicyPrinted(Message, frozen=True):
    """What a policy printed or logged."""

    policy: str
    hand_id: str
    """Of its latest turn."""
    lines: tuple[str, ...]


class HandOpened(Message, frozen=True):
    """Kept so that a hand cut by a restart can still be priced."""

    hand_id: str
    start_stack: int
    seat: int = 0


class HandFinished(Message, frozen=True):
    """The supervisor's copy of a hand sent to the opponent model, kept until the model has learned it."""

    hand: FinishedHand


class HandLearned(Message, frozen=True):
    """A hand and what it taught, to be committed together."""

    hand: FinishedHand
    update: ModelUpdate
    adjusted_profit: float | None = None
    """With an all-in at its expected value, for the metrics. The supervisor runs no kernel to work it out."""


class StageTimed(Message, frozen=True):
    stage: Stage
    elapsed_s: float


class IncidentSeen(Message, frozen=True):
    incident: Incident
    detail: str = ""


class Dialled(Message, frozen=True):
    """A connection attempt. The venue's limit on them outlasts an actor."""


class StateChanged(Message, frozen=True):
    state: BotState
    detail: str = ""
    """Why the bot is not playing."""
    retry_in_s: float | None = None
    """Real seconds until its next try, if it is waiting for one."""


class SeatChosen(Message, frozen=True):
    choice: Literal["stay", "top_up", "bank", "change_table"]
    reason: str


class ExactScore(msgspec.Struct, frozen=True, omit_defaults=True):
    """Marks a score taken between two hands, against which the hands' profits can be checked."""

    entry: str
    """Names the account and the season. Only scores of one entry can be compared."""
    after_hand: int
    """The number of the last hand that it includes."""
    hands_played: int | None = None
    rebuys: int | None = None
    """Both by the venue's count for the season, if it gives one."""


class Standing(Message, frozen=True, kw_only=True):
    """The bot's place in the season. None is unknown, never zero."""

    season: int | None = None
    balance: int | None = None
    table_chips: int | None = None
    rank: int | None = None
    first_score: int | None = None
    thirtieth_score: int | None = None
    """Of the last paid place."""
    time_left_s: float | None = None
    hands_per_hour: int | None = None
    big_blind: int | None = None
    rank_age_s: float = 0.0
    """The score follows every hand, but the rank is as the venue last gave it."""
    exact: ExactScore | None = None

    @property
    def score(self) -> int | None:
        return None if self.balance is None or self.table_chips is None else self.balance + self.table_chips

    @property
    def hands_left(self) -> int | None:
        if self.time_left_s is None or self.hands_per_hour is None:
            return None
        return int(self.time_left_s / 3600 * self.hands_per_hour)

    def gap_to(self, score: int | None) -> int | None:
        """Below zero when the bot is behind."""
        return None if self.score is None or score is None else self.score - score

    def bb_per_100_to_reach(self, score: int | None) -> float | None:
        """The win rate that closes the gap by the season's end, if that score stands still. 0 with no gap."""
        gap = self.gap_to(score)
        if gap is None or not self.hands_left or not self.big_blind:
            return None
        return 100 * max(-gap, 0) / self.big_blind / self.hands_left


class PoolLoad(Message, frozen=True, kw_only=True):
    """Workers and queue as they are now; the rest since the last report."""

    workers: int
    queue_depth: int
    waits_s: tuple[float, ...] = ()
    busy_s: float = 0.0
    jobs: int = 0
    trials: int = 0
    expired: int = 0
    refused: int = 0
    redone: int = 0


Event = (
    FrameSeen
    | ActionSent
    | ShadowDecided
    | PolicyPrinted
    | HandOpened
    | HandFinished
    | HandLearned
    | StageTimed
    | IncidentSeen
    | Dialled
    | StateChanged
    | SeatChosen
    | Standing
    | PoolLoad
    | TokensSpent
)


class Batch(Message, frozen=True):
    number: int
    events: tuple[Event, ...]
    dropped: int = 0
    """Events that did not fit the actor's buffer."""
