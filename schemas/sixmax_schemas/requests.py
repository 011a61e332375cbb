"""What a policy may ask of its driver, and how a turn is asked of the policy actor."""

from sixmax_schemas.advice import Advice, AdviceRequest
from sixmax_schemas.config import AdviserConfig
from sixmax_schemas.decision import DecisionIntent, DecisionSnapshot, RangeChart, Rung, Violation
from sixmax_schemas.equity import EquityJob, EquityResult
from sixmax_schemas.message import Message
from sixmax_schemas.model import FittedModel
from sixmax_schemas.reads import Reads, ReadsRequest
from sixmax_schemas.search import SearchJob, SearchResult
from sixmax_schemas.solve import SolveJob, SolveResult

Job = EquityJob | SearchJob | SolveJob
JobResult = EquityResult | SearchResult | SolveResult
Request = ReadsRequest | Job | AdviceRequest
Answer = Reads | JobResult | Advice

STAND_BY_AFTER = 0.5
"""The share of a turn's budget after which `default` starts on the turn too."""


class PolicySpec(Message, frozen=True, kw_only=True):
    """A policy in a form that travels: enough to build it on any machine."""

    name: str
    """A built-in name, or `file.py:Class`."""
    version: str
    """Changes with the parameters, and with any code that decides."""
    params: dict[str, bool | int | float | str] = {}
    source: str | None = None
    """The text of a user's file."""
    model: FittedModel | None = None
    """Behind its reads and searches. None is the shipped one, or in a fleet, the bot's own."""
    former_params: str = ""
    """The digest of its parameters as they were stored, if a migration has taken some out."""


class PolicySetup(Message, frozen=True, kw_only=True):
    """What a policy actor is started with."""

    bot: str
    policy: PolicySpec
    shadow: bool = False
    adviser: AdviserConfig | None = None
    tokens_spent_today: int = 0


class Decide(Message, frozen=True):
    snapshot: DecisionSnapshot
    budget_s: float
    advice: tuple[Advice, ...] = ()
    """For a shadow, which calls no model: what the real turn was told."""


class Decided(Message, frozen=True, kw_only=True):
    hand_id: str
    turn_token: str
    policy_version: str
    intent: DecisionIntent | None
    """None when the policy failed, and `default` too."""
    rung: Rung = "policy"
    violations: tuple[Violation, ...] = ()
    error: str = ""
    traceback: str = ""
    """Of the first exception, if there was one. It is not stored."""
    cut_short: bool = False
    advice: tuple[Advice, ...] = ()
    ranges: dict[int, RangeChart] = {}
