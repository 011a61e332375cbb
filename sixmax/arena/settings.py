"""What an arena can be told, and the venue's figures that it keeps to."""

import dataclasses
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sixmax.simulator.fields import Field

STARTING_CHIPS = 5000
MIN_BUY_IN, DEFAULT_BUY_IN, MAX_BUY_IN = 1000, 2000, 5000
REBUY_CHIPS = 1500
REBUY_COOLDOWN_S = 300.0
ACTION_PAUSE_S = 3.0
QUEUE_S = (5.0, 30.0)
WIND_DOWN_S = 300.0
MISSED_HANDS_LIMIT = 3
MESSAGES_PER_S = 20
CONNECTIONS_PER_MIN = 10
FLOOD_WINDOW_S, FLOOD_WARNING, FLOOD_KICK = 5.0, 10, 20


@dataclasses.dataclass(frozen=True, kw_only=True)
class ArenaSettings:
    """Times are the venue's seconds, before `time_scale`."""

    port: int = 0
    """0 picks a free one."""
    field: "str | Field" = "league"
    seed: int = 0
    time_scale: float = 1.0
    """Multiplies every wait and rate window: 0.01 runs a hundred times faster."""
    paced: bool = False
    """Keep the venue's pauses. Otherwise play runs as fast as the clients answer."""
    keys: tuple[str, ...] | None = dataclasses.field(default=None, repr=False)
    """The accepted keys; None accepts any. A listed key gets the same deals whoever connects first."""
    fault_every_hands: int | None = None
    """The mean number of hands between two random faults, for each client."""
    hands: int | None = None
    """Deal no more to a client that has seen this many."""
    turn_s: float = 45.0
    seat_hold_s: float = 120.0
    season_s: float = 14 * 24 * 3600.0
