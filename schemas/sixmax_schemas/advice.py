"""A question for a language model, and its answer."""

from typing import Annotated

import msgspec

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


class AdviserConfig(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An OpenAI-compatible endpoint. There is no default host."""

    base_url: str
    model: str
    key_env: str = "OPENAI_API_KEY"
    """The variable that holds the key. A local server needs none."""
    timeout_s: Annotated[float, msgspec.Meta(gt=0, le=40)] = 20.0
    max_reply_tokens: Annotated[int, msgspec.Meta(ge=16, le=16_000)] = 120
    max_tokens_per_day: Annotated[int, msgspec.Meta(ge=0)] = 2_000_000
    """For each bot, prompts and replies together. Days are UTC."""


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
    prompt_version: str = ""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    elapsed_s: float = 0.0
