"""What `sixmax.toml` holds. It names the variables that hold secrets, and holds none but a seed."""

from typing import Annotated

import msgspec
from msgspec import Meta

CONFIG_VERSION = 1
VENUE_URL = "wss://openpoker.ai/ws"
VENUE_REST_URL = "https://api.openpoker.ai/api"
DEFAULT_DATA_DIR = "sixmax-data"
DEMO_DATA_DIR = "sixmax-demo"
MOST_EQUITY_WORKERS = 256

Share = Annotated[float, Meta(ge=0, le=1)]
# The upper bound keeps out TOML's `inf`.
Amount = Annotated[float, Meta(ge=0, le=1e9)]
Count = Annotated[int, Meta(ge=0, le=10**12)]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of the file."""


class BotConfig(Section, frozen=True, kw_only=True):
    name: str = "bot"
    """For logs, metrics, file names and the store. The venue knows the bot by its key."""
    key_env: str = "OPENPOKER_API_KEY"
    policy: str = "default"
    shadow: str | None = None
    """A second policy, which sees the same turns and never acts."""
    model: str | None = None
    """A model file. None is the one that the policy's file names, or else the shipped one."""
    buy_in: Annotated[int, Meta(ge=1000, le=5000)] | None = None
    """None is as much as the balance allows."""


class MetricsConfig(Section, frozen=True, kw_only=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 9464
    """0 takes any free port."""


class ReleaseLimits(Section, frozen=True, kw_only=True):
    """A canary that passes any of these limits is rolled back."""

    hands: Annotated[int, Meta(ge=1)] = 200
    """The trial is passed after this many. The limits hold until the canary is promoted."""
    max_violations: Count = 0
    max_fallback_share: Share = 0.02
    max_p95_s: Amount = 2.0


class SeatRules(Section, frozen=True, kw_only=True):
    """When to give up a seat between hands."""

    top_up: bool = True
    top_up_below_bb: Amount = 75.0
    bank: bool = False
    bank_above_bb: Amount = 500.0
    change_table: bool = False
    min_weak_seats: Annotated[int, Meta(ge=0, le=5)] = 1
    leaderboard: bool = True
    """Read the public leaderboard, to mark presets and winners, and for the gaps in the race."""


class AdviserConfig(Section, frozen=True, kw_only=True):
    """An OpenAI-compatible endpoint. There is no default host."""

    base_url: str | None = None
    """None reads OPENAI_BASE_URL."""
    model: str | None = None
    """None reads SIXMAX_ADVISER_MODEL."""
    key_env: str | None = None
    """None is OPENAI_API_KEY for OpenAI and for the address in OPENAI_BASE_URL, and no key for any other."""
    reasoning_effort: Annotated[str, Meta(pattern="^[a-z]{1,16}$")] | None = None
    """Passed on as it is, since each model has its own levels. None reads SIXMAX_ADVISER_EFFORT."""
    timeout_s: Annotated[float, Meta(gt=0, le=40)] = 20.0
    """For one call. The decision budget ends it sooner."""
    max_reply_tokens: Annotated[int, Meta(ge=16, le=32_000)] = 200
    max_tokens_per_day: Count = 1_000_000
    """The spending cap of each bot, prompts and replies together. Days are UTC."""


class Config(Section, frozen=True, kw_only=True):
    version: int = CONFIG_VERSION
    url: str = VENUE_URL
    rest_url: str = ""
    """Empty follows `url`, so that a key for one server never reaches another. Loading fills it in."""
    data_dir: str = DEFAULT_DATA_DIR
    equity_workers: Annotated[int, Meta(ge=1, le=MOST_EQUITY_WORKERS)] = 1
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] | None = None
    """None draws a secret one at each start."""
    time_scale: Annotated[float, Meta(gt=0, le=1000)] = 1.0
    """Multiplies every wait and rate-limit window: 0.01 runs a hundred times as fast. For local arenas."""
    decision_budget_s: Annotated[float, Meta(gt=0, le=40)] = 5.0
    """The venue folds a hand after 45 s."""
    disk_limit_mb: Annotated[int, Meta(ge=10, le=10**9)] = 2000
    """For logs and recordings together."""
    heartbeat_url_env: str = "SIXMAX_HEARTBEAT_URL"
    ray_address: str | None = None
    """None starts a Ray of its own, on loopback."""
    ray_token_file: str | None = None
    """The file that holds the token of the cluster at `ray_address`."""
    metrics: MetricsConfig = MetricsConfig()
    release: ReleaseLimits = ReleaseLimits()
    seat: SeatRules = SeatRules()
    adviser: AdviserConfig = AdviserConfig()
    bots: tuple[BotConfig, ...] = (BotConfig(),)
