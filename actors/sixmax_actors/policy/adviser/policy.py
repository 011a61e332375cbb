"""A policy that lets a language model choose among the legal actions, and falls back on `default`."""

import re
from typing import Any

import msgspec
from msgspec.structs import replace

from sixmax_actors.policy.api import Decision, FellBack, ask_equity, ask_reads
from sixmax_actors.policy.describe import describe_moves
from sixmax_actors.policy.loader import ask_policy
from sixmax_poker.cards.deck import card_index, combo_index
from sixmax_poker.cards.range_ops import describe_range
from sixmax_poker.cards.starting_hands import PERCENTILE
from sixmax_schemas.advice import Advice, AdviceRequest
from sixmax_schemas.decision import DecisionIntent, DecisionSnapshot
from sixmax_schemas.poker import Action
from sixmax_schemas.reads import Reads

PROMPT_VERSION = "1"
"""A recorded reply answers only the prompt that it was given."""

SYSTEM = (
    "You play no-limit Texas hold'em. Choose the action that wins the most chips on average. "
    'Reply with one JSON object and nothing else: {"action": one of "legal", "amount": your total '
    'for this street if you raise, between "min_raise" and "max_raise"}. Other actions ignore the amount.'
)

_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_JUNK_PERCENTILE = 0.6


class _Reply(msgspec.Struct):
    action: Action
    amount: int | float | None = None
    """JSON Schema counts 60.0 as an integer, so a model may write one that way."""


class AdviserPolicy:
    def decide(self, snapshot: DecisionSnapshot) -> Decision:
        reads = yield from ask_reads(snapshot)
        equity = (yield from ask_equity(snapshot, reads.ranges)).equity
        if _is_obvious(snapshot, equity):
            return (yield from _leave_to_default(snapshot, "advice_not_needed", "an obvious turn"))
        advice: Advice = yield question(snapshot, reads, equity)
        if advice.outcome != "answered":
            why = ": ".join(filter(None, (advice.outcome.replace("_", " "), advice.detail)))
            return (yield from _fall_back(snapshot, "advice_missing", f"no advice ({why})"))
        advised = _legal_advice(advice.text, snapshot)
        if advised is None:
            return (yield from _fall_back(snapshot, "advice_rejected", "the advice was no legal action"))
        features = {"equity": equity, "pot_odds": snapshot.pot_odds}
        return DecisionIntent(*advised, "as advised", "advice_used", features=features)


def question(snapshot: DecisionSnapshot, reads: Reads, equity: float) -> AdviceRequest:
    """Players are known by position alone: a name is text that an opponent wrote."""
    facts = {
        "street": snapshot.street,
        "position": snapshot.position,
        "hole": snapshot.hole,
        "board": snapshot.board,
        "big_blind": snapshot.big_blind,
        "pot": snapshot.pot,
        "stack": snapshot.stack,
        "to_call": snapshot.to_call,
        "pot_odds": round(snapshot.pot_odds, 2),
        "equity": round(equity, 2),
        "moves": describe_moves(snapshot),
        "opponents": [
            {"position": player.position, "stack": player.stack, "range": describe_range(read.range)}
            for player, read in zip(snapshot.live_opponents, reads.opponents, strict=True)
        ],
        "legal": _choices(snapshot),
        "min_raise": snapshot.min_raise,
        "max_raise": snapshot.max_raise,
    }
    return AdviceRequest(
        prompt_version=PROMPT_VERSION,
        system=SYSTEM,
        prompt=msgspec.json.encode(facts).decode(),
        reply_schema=msgspec.json.encode(_reply_schema(snapshot)).decode(),
    )


def _is_obvious(snapshot: DecisionSnapshot, equity: float) -> bool:
    if len(_choices(snapshot)) == 1 or equity > 0.99 or equity < snapshot.pot_odds / 2:
        return True
    percentile = PERCENTILE[combo_index(*map(card_index, snapshot.hole))]
    return snapshot.street == "preflop" and bool(percentile > _JUNK_PERCENTILE)


def _choices(snapshot: DecisionSnapshot) -> list[Action]:
    """What is offered, less a fold when checking is free."""
    return [action for action in snapshot.legal if action != "fold" or "check" not in snapshot.legal]


def _reply_schema(snapshot: DecisionSnapshot) -> dict[str, Any]:
    """A nullable amount would let a raise through with no size.

    The bounds are only described, because Anthropic's structured output refuses `minimum` and `maximum`.
    """
    amount: dict[str, Any] = {"type": "null"}
    if "raise" in snapshot.legal:
        amount = {"type": "integer", "description": f"From {snapshot.min_raise} to {snapshot.max_raise}."}
    return {
        "type": "object",
        "properties": {"action": {"type": "string", "enum": _choices(snapshot)}, "amount": amount},
        "required": ["action", "amount"],
        "additionalProperties": False,
    }


def _legal_advice(text: str, snapshot: DecisionSnapshot) -> tuple[Action, int | None] | None:
    fenced = _FENCE.fullmatch(text.strip())
    try:
        reply = msgspec.json.decode(fenced[1] if fenced else text, type=_Reply)
    except (msgspec.DecodeError, RecursionError):
        return None
    if reply.action not in _choices(snapshot):
        return None
    if reply.action != "raise":
        return reply.action, None
    low, high = snapshot.min_raise or 0, snapshot.max_raise or 0
    if reply.amount is None or not low <= reply.amount <= high or reply.amount % 1:
        return None
    return "raise", int(reply.amount)


def _fall_back(snapshot: DecisionSnapshot, code: str, why: str) -> Decision:
    yield FellBack(why)
    return (yield from _leave_to_default(snapshot, code, why))


def _leave_to_default(snapshot: DecisionSnapshot, code: str, why: str) -> Decision:
    intent = yield from ask_policy(snapshot)
    return replace(intent, reason=f"{why}; {intent.reason}", reason_code=code)
