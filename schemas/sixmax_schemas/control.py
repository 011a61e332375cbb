"""What the owner may ask of a running fleet, what it answers, and what it remembers of releases."""

from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace

from sixmax_schemas.config import MOST_EQUITY_WORKERS, ReleaseLimits
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.events import BotState
from sixmax_schemas.message import Message
from sixmax_schemas.requests import PolicySpec

# A canary's shares are taken of at least this many decisions, so that one early mishap is not 100%.
_FEWEST_DECISIONS = 100


class GetStatus(Message, frozen=True):
    pass


class Scale(Message, frozen=True):
    workers: Annotated[int, msgspec.Meta(ge=1, le=MOST_EQUITY_WORKERS)]


class Stop(Message, frozen=True):
    keep_seats: bool = False


# A command for one bot is a type of its own: an older fleet would ignore a new field, and obey for all.
class StopBot(Message, frozen=True):
    bot: str


class StartBot(Message, frozen=True):
    bot: str


class Restart(Message, frozen=True):
    force: bool = False
    """Even if hands would be lost."""


class SetShadow(Message, frozen=True):
    policy: PolicySpec | None
    bot: str | None = None
    """None is every bot."""


class StartCanary(Message, frozen=True):
    policy: PolicySpec
    bot: str | None = None
    """None is the first bot still in play."""
    promote: bool = False
    """Promote it unasked once it has passed its trial."""


class Promote(Message, frozen=True):
    pass


class PromoteBot(Message, frozen=True):
    bot: str


class RollBack(Message, frozen=True):
    pass


ReleaseCommand = SetShadow | StartCanary | Promote | PromoteBot | RollBack
Command = GetStatus | Scale | Stop | StopBot | StartBot | Restart | ReleaseCommand


class Done(Message, frozen=True):
    text: str


class Refused(Message, frozen=True):
    reason: str


class ShadowStatus(msgspec.Struct, frozen=True):
    policy: str
    turns: int
    agreed: int
    """The same action, and for a raise the same amount."""
    failed: int
    skipped: int
    """Turns that came while it was too far behind."""


class Failure(msgspec.Struct, frozen=True, kw_only=True):
    """An error that cost a policy turns."""

    policy: str
    shadow: bool
    error: str
    hand_id: str
    """Of the latest of those turns."""
    turns: int


class BotStatus(msgspec.Struct, frozen=True, kw_only=True):
    """The season's figures are None until the venue has given them. Counts are since this start."""

    name: str
    state: BotState
    detail: str
    """Why it is not playing."""
    retry_in_s: float | None = None
    """Until its next try: 0 while one is under way, and None when it is waiting for none."""
    policy: str
    score: int | None
    rank: int | None
    rank_age_s: float | None = None
    """Since the venue gave that rank. The score is current."""
    gap_to_30th: int | None
    """The score less that of 30th place, the last that is paid."""
    gap_to_first: int | None = None
    bb_per_100_to_30th: float | None = None
    bb_per_100_to_first: float | None = None
    """The win rates that close those gaps in `hands_left`, on top of what those places win meanwhile."""
    time_left_s: float | None
    hands_left: int | None = None
    """At the bot's recent pace."""
    hands: int
    chips: int
    violations: int
    fallbacks: int
    shadow: ShadowStatus | None
    failures: tuple[Failure, ...] = ()
    """The last few different ones of the shadow, and as many of the policies in play. The latest is last."""
    pids: dict[str, int]
    """Of the bot's actors, by kind."""


class Trial(msgspec.Struct, frozen=True, kw_only=True):
    """A canary's record so far."""

    bot: str
    policy: str
    promote: bool = False
    hands: int = 0
    decisions: int = 0
    violations: int = 0
    fallbacks: int = 0
    slow: int = 0

    def counting(self, record: DecisionRecord, limits: ReleaseLimits) -> "Trial":
        return replace(
            self,
            decisions=self.decisions + 1,
            violations=self.violations + len(record.violations),
            fallbacks=self.fallbacks + (record.rung != "policy"),
            slow=self.slow + (record.elapsed_s > limits.max_p95_s),
        )

    def fault(self, limits: ReleaseLimits) -> str | None:
        """The limit that it has passed, in words."""
        decisions = max(self.decisions, _FEWEST_DECISIONS)
        if self.violations > limits.max_violations:
            return f"{self.violations} of its {self.decisions} decisions had a violation"
        if self.fallbacks > limits.max_fallback_share * decisions:
            return f"{self.fallbacks} of its {self.decisions} decisions were fallbacks"
        if self.slow > 0.05 * decisions:
            return f"{self.slow} of its {self.decisions} decisions took over {limits.max_p95_s:g} s"
        return None


class Canary(Message, frozen=True):
    """Lets a connection judge its own canary, since the next hand may begin before the supervisor could."""

    trial: Trial
    limits: ReleaseLimits
    standby: str
    """The version that plays once a limit is passed."""


class StorageStatus(msgspec.Struct, frozen=True, kw_only=True):
    disk_free_bytes: int | None = None
    hands_waiting: int = 0
    """Not in the store yet."""
    hands_in_memory: int = 0
    """Those of them that are not on disk at all."""
    hands_lost: int = 0
    """Finished at any time in this data folder, and neither stored nor waiting."""
    problems: tuple[str, ...] = ()


class FleetStatus(Message, frozen=True, kw_only=True):
    pid: int
    bots: tuple[BotStatus, ...]
    equity_workers: int
    equity_workers_wanted: int
    pool_pid: int | None
    ray_address: str | None
    metrics_port: int
    canary: Trial | None
    last_release: str
    storage: StorageStatus = StorageStatus()


Reply = Done | Refused | FleetStatus


class KeyCheck(msgspec.Struct, frozen=True):
    name: str
    policy: str
    account: str | None = None
    balance: int | None = None
    table_chips: int | None = None
    error: str | None = None
    key_env: str | None = None


class Checked(msgspec.Struct, frozen=True):
    """What `play --check --json` prints. A running fleet reads it from the version that will replace it."""

    ok: bool
    bots: list[KeyCheck]


class Pin(msgspec.Struct, frozen=True):
    """A policy chosen by a release, which overrides the config until the owner changes that."""

    policy: PolicySpec
    configured: str
    """The name in the config at the time."""
    known_versions: tuple[str, ...]
    """Those that the release dealt with. Any other under that name is a newer edit."""


RELEASE_KEY = "release"


class ReleaseState(Message, frozen=True, kw_only=True):
    format: Literal[1] = 1
    pins: dict[str, Pin] = {}
    before: dict[str, PolicySpec] = {}
    """What a rollback returns each bot to."""
    canary: Trial | None = None
    shadows: dict[str, PolicySpec | None] = {}
    configured_shadows: dict[str, str] = {}
    """The versions in the config at the time. A change there overrules `shadows`."""
    last: str = ""


class StoppedBots(Message, frozen=True):
    """Those that `stop --bot` sent away. They stay away through a restart."""

    names: tuple[str, ...] = ()


class FolderUse(Message, frozen=True):
    """Whether a data folder's hands come from an arena on this machine or from real play."""

    local: bool
