"""A request to price the hero's options, and the prices."""

from sixmax_schemas.decision import DecisionSnapshot, Option
from sixmax_schemas.message import Message
from sixmax_schemas.reads import Reads


class SearchJob(Message, frozen=True, kw_only=True):
    snapshot: DecisionSnapshot
    reads: Reads
    budget_s: float | None = None


class SearchResult(Message, frozen=True, kw_only=True):
    options: tuple[Option, ...]
    equity: float
    cut_short: bool = False
