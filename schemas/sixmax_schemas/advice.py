"""A question for a language model, and its answer."""

from sixmax_schemas.message import Message

OUTCOMES = (
    "answered",
    "refused",
    "cut_off",
    "oversized",
    "malformed",
    "timeout",
    "rate_limited",
    "http_error",
    "unreachable",
    "over_budget",
    "paused",
    "skipped",
    "unconfigured",
)


class TokensSpent(Message, frozen=True):
    """A charge against the adviser's daily cap; negative when a call cost less than was set aside."""

    tokens: int


class AdviceRequest(Message, frozen=True, kw_only=True):
    prompt_version: str
    system: str
    prompt: str
    reply_schema: str
    """A JSON Schema, as text."""
    budget_s: float | None = None


class Advice(Message, frozen=True, kw_only=True):
    outcome: str
    """One of `OUTCOMES`: `answered`, or why there is no text."""
    text: str = ""
    detail: str = ""
    """More on a failure, such as the HTTP status. Never the server's own words."""
    prompt_version: str = ""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    elapsed_s: float = 0.0
