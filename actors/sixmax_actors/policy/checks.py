"""A policy's mistakes: nonsense is refused, and an exception becomes one line that names its place."""

import math
import traceback
from pathlib import PurePath
from types import GeneratorType
from typing import Any

import msgspec
from msgspec.structs import replace

from sixmax_actors.support.text import printable
from sixmax_schemas.decision import DecisionIntent, DecisionSnapshot
from sixmax_schemas.equity import EquityJob
from sixmax_schemas.message import unpack
from sixmax_schemas.reads import ReadsRequest
from sixmax_schemas.requests import Request

MAX_TRIALS = 50_000_000
MAX_INTENT_BYTES = 64_000
MAX_REQUEST_BYTES = 1_000_000
_MAX_CHIPS = 2**53
_MAX_CHARACTERS = 400
_TRACEBACK_END_LINES = 75
_LONGEST_TRACEBACK_LINE = 10_000


class Nonsense(Exception):
    """A policy gave something that is neither a usable request nor a usable intent."""


def _as_builtin(value: Any) -> object:
    if hasattr(value, "dtype") and getattr(value, "ndim", None) == 0:
        return value.item()
    raise TypeError(f"a {type(value).__name__} cannot be part of it")


_encoder = msgspec.msgpack.Encoder(enc_hook=_as_builtin)


def _validated(message: msgspec.Struct, expected: Any, max_bytes: int) -> Any:
    """A copy that has been through the wire's checks, with NumPy's scalars made plain."""
    try:
        data = _encoder.encode(message)
        if len(data) > max_bytes:
            raise ValueError(f"it is larger than {max_bytes:,} bytes")
        return unpack(data, expected)
    except (TypeError, ValueError, OverflowError, RecursionError, msgspec.MsgspecError) as error:
        raise Nonsense(f"bad {type(message).__name__}: {error}") from None


def checked_request(asked: object, snapshot: DecisionSnapshot) -> Request:
    if not isinstance(asked, Request):
        raise Nonsense(
            f"a policy yields requests, not {type(asked).__name__}: "
            "write `yield from ask_...(snapshot)`, and `return` the intent"
        )
    if isinstance(asked, ReadsRequest) and asked.snapshot is snapshot:
        return ReadsRequest(
            snapshot=snapshot, priors_only=bool(asked.priors_only), with_hero=bool(asked.with_hero)
        )
    request: Request = _validated(asked, Request, MAX_REQUEST_BYTES)
    if isinstance(request, EquityJob) and (request.trials or 0) > MAX_TRIALS:
        raise Nonsense(f"an equity request may have at most {MAX_TRIALS:,} trials")
    return request


def checked_intent(result: object, version: str) -> tuple[DecisionIntent, bool]:
    """The intent under its version, and whether a fraction of a chip had to be rounded away."""
    if isinstance(result, GeneratorType):
        raise Nonsense("`decide` returned a question unasked: write `return (yield from ask_...(snapshot))`")
    if not isinstance(result, DecisionIntent):
        raise Nonsense(f"`decide` must return a DecisionIntent, not {type(result).__name__}")
    amount = _whole_chips(result.amount)
    intent: DecisionIntent = _validated(
        replace(result, amount=amount, policy_version=version), DecisionIntent, MAX_INTENT_BYTES
    )
    rounded = amount is not None and amount != result.amount and abs(amount) < _MAX_CHIPS
    return _without_gaps(intent), rounded


def _whole_chips(amount: Any) -> int | None:
    if amount is None:
        return None
    try:
        if isinstance(amount, bool):
            raise TypeError
        return max(-_MAX_CHIPS, min(int(round(amount)), _MAX_CHIPS))  # noqa: RUF046 (a user's type)
    except (TypeError, ValueError, OverflowError):
        shown = amount if isinstance(amount, float) else type(amount).__name__
        raise Nonsense(f"the amount must be a number of chips, not {shown}") from None


def _without_gaps(intent: DecisionIntent) -> DecisionIntent:
    """JSON has no NaN or infinity, so a record that held one could not be read back."""
    total = intent.confidence + sum(intent.features.values())
    for option in intent.options:
        total += option.value_bb + (option.fold_chance or 0.0)
    if math.isfinite(total):
        return intent
    return replace(
        intent,
        confidence=intent.confidence if math.isfinite(intent.confidence) else 0.0,
        features={name: value for name, value in intent.features.items() if math.isfinite(value)},
        options=tuple(o for o in intent.options if math.isfinite(o.value_bb + (o.fold_chance or 0.0))),
    )


def describe_fault(error: BaseException, policy_class: type) -> str:
    """Where the policy's own module last ran; failing that, where its `decide` begins."""
    place = last_place(error, policy_class.__module__)
    code = getattr(getattr(policy_class, "decide", None), "__code__", None)
    if not place and code is not None:
        place = _place(code.co_filename, code.co_firstlineno)
    return place + summary(error)


def full_traceback(error: BaseException) -> str:
    """As Python prints it, safe for a terminal. A very long one loses lines from its middle."""
    lines = "".join(traceback.format_exception(error)).rstrip().split("\n")
    if len(lines) > 2 * _TRACEBACK_END_LINES:
        lines[_TRACEBACK_END_LINES:-_TRACEBACK_END_LINES] = ["  ..."]
    return "\n".join(printable(line[:_LONGEST_TRACEBACK_LINE]) for line in lines)


def last_place(error: BaseException, module_name: str) -> str:
    """`file.py:12: ` for the module's deepest line in the traceback, or nothing."""
    places = [
        _place(frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == module_name
    ]
    return places[-1] if places else ""


def summary(error: BaseException) -> str:
    try:
        message = printable(str(error)[:_MAX_CHARACTERS])
    except Exception:
        message = ""
    if isinstance(error, Nonsense):
        return message
    if isinstance(error, AttributeError) and isinstance(error.obj, GeneratorType):
        message += "; is a `yield from` missing?"
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def _place(file: str, line: int) -> str:
    return f"{printable(PurePath(file).name)}:{line}: "
