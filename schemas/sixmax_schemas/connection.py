"""How a connection is set up, and what the venue's REST API answers."""

import msgspec

from sixmax_schemas.config import SeatRules
from sixmax_schemas.events import HandOpened
from sixmax_schemas.message import Message


class ConnectionSetup(Message, frozen=True, kw_only=True):
    """All that a connection needs but its key."""

    url: str
    rest_url: str
    buy_in: int | None = None
    """None is as much as the balance allows."""
    seat: SeatRules = SeatRules()
    seed: int = 0
    time_scale: float = 1.0
    budget_s: float = 5.0
    """For one decision. It is computing time, so `time_scale` leaves it alone."""
    bots: int = 1
    """How many share this machine's limit on connection attempts."""
    hands_left: int | None = None
    """Leave after playing this many."""
    key_has_worked: bool = False
    """If so, an HTTP 401 or 403 is taken for a firewall's, however it is worded."""
    hands_seen: int = 0
    opened: HandOpened | None = None
    finished: tuple[str, ...] = ()
    """The ids of the latest hands reported before a restart."""
    dialled_ago_s: tuple[float, ...] = ()
    """The ages of the connection attempts made before a restart."""


class Account(msgspec.Struct, frozen=True):
    """Whose a key is. The chips are None until the bot first joins in a season."""

    name: str
    balance: int | None = None
    table_chips: int | None = None


class Body(msgspec.Struct, frozen=True):
    """A REST answer. Any field may be missing, and None is unknown, never zero."""


class Me(Body, frozen=True):
    """The answer also holds the key and the owner's e-mail address, which are left unread."""

    name: str
    agent_id: str | None = None


class ActiveGame(Body, frozen=True):
    playing: bool
    table_id: str | None = None
    seat: int | None = None
    stack_chips: int | None = None


class SeasonEntry(Body, frozen=True):
    chip_balance: int
    chips_at_table: int | None = None
    rank: int | None = None
    auto_rebuy: bool | None = None
    hands_played: int | None = None
    rebuys: int | None = None


class Season(Body, frozen=True):
    season_number: int | None = None
    start_date: object = None
    time_remaining_seconds: float | None = None
    winding_down: bool | None = None


class LeaderboardRow(Body, frozen=True):
    bot_name: str | None = None
    bot_kind: str | None = None
    """`no_code` for one of the venue's presets, `self_hosted` or `unknown`."""
    hands_played: int | None = None
    chip_balance: int | None = None
    chips_at_table: int | None = None
    rebuys: int | None = None
    listed_score: int | None = msgspec.field(default=None, name="score")

    @property
    def score(self) -> int | None:
        """The venue's own figure, which would include any penalty for rebuys, or else the chips."""
        if self.listed_score is not None or self.chip_balance is None:
            return self.listed_score
        return self.chip_balance + (self.chips_at_table or 0)


class Leaderboard(Body, frozen=True):
    rows: tuple[LeaderboardRow, ...]
