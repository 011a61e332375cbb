"""A question for a language model, and its answer."""

from sixmax_schemas.message import Message


class AdviceRequest(Message, frozen=True, kw_only=True):
    prompt_version: str
    system: str
    prompt: str
    reply_schema: str
    """A JSON Schema, as text."""
    budget_s: float | None = None


class Advice(Message, frozen=True, kw_only=True):
    outcome: str
    """`answered`, or why there is no text."""
    text: str = ""
    prompt_version: str = ""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    elapsed_s: float = 0.0
