"""From the server's JSON to typed frames."""

import hashlib
import json
from typing import Any, get_args

import msgspec

from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.frames import ServerFrame

MAX_FRAME_BYTES = 4 * 2**20

# The venue's documentation leaves these top-level keys out of a state's hash.
_UNHASHED = frozenset({"ts", "table_seq", "hand_seq", "state_hash"})
# Play needs none of these, so a frame is not lost when the venue changes the type of one.
_DISPENSABLE = frozenset(
    {"stream", "hand_seq", "ts", "state_hash", "agent_id", "position", "estimated_wait", "enabled", "status"}
    | {"avatar", "avatar_url", "public_profile_slug", "is_pro", "waiting_reason", "waiting_details"}
    | {"amount_mode", "to_call_before", "pot_after", "stack_after", "player_stack_before", "action_id"}
    | {"player_stack_after", "winners", "transferable_pot", "pot_kind", "outcome_kind", "shown_cards"}
    | {"message", "reason", "details", "options", "rebuy_at", "from_table_seq"}
)
_KNOWN_TYPES = frozenset(kind.__struct_config__.tag for kind in get_args(ServerFrame))


class FrameError(SixmaxError):
    """A frame that cannot be used. Play goes on without it."""


class MalformedFrame(FrameError):
    """Not JSON, or not the shape that its type calls for."""


class UnknownFrame(FrameError):
    """Well formed, but of a type that this version does not know."""


class _Typed(msgspec.Struct):
    type: str


# Lax, because older servers write whole chips as 20.0.
_decoder: msgspec.json.Decoder[ServerFrame] = msgspec.json.Decoder(ServerFrame, strict=False)
_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


def decode_frame(data: dict[str, Any] | str | bytes) -> ServerFrame:
    is_text = isinstance(data, str | bytes)
    if is_text and len(data) > MAX_FRAME_BYTES:
        raise MalformedFrame(f"a frame of over {MAX_FRAME_BYTES} bytes")
    try:
        if isinstance(data, str | bytes):
            return _decoder.decode(data)
        frame: ServerFrame = msgspec.convert(data, ServerFrame, strict=False)
    except _UNREADABLE as error:
        kind = _type_of(data)
        if kind is not None and kind not in _KNOWN_TYPES:
            raise UnknownFrame(f"unknown frame type {kind[:60]!r}") from None
        if kind is not None and (essentials := _decode_essentials(data)):
            return essentials
        raise MalformedFrame(f"malformed {kind or 'frame'}: {str(error)[:200]}") from None
    return frame


def _decode_essentials(data: dict[str, Any] | str | bytes) -> ServerFrame | None:
    try:
        parsed = msgspec.json.decode(data) if isinstance(data, str | bytes) else data
        frame: ServerFrame = msgspec.convert(_essentials(parsed), ServerFrame, strict=False)
    except _UNREADABLE:
        return None
    return frame


def _essentials(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _essentials(item) for key, item in value.items() if key not in _DISPENSABLE}
    return [_essentials(item) for item in value] if isinstance(value, list) else value


def _type_of(data: dict[str, Any] | str | bytes) -> str | None:
    try:
        if isinstance(data, str | bytes):
            return msgspec.json.decode(data, type=_Typed).type
        return msgspec.convert(data, _Typed).type
    except _UNREADABLE:
        return None


def state_hash(state: dict[str, Any]) -> str:
    """The venue's hash of a `table_state`, which must be as parsed: 5.0 and 5 hash differently."""
    hashed = {key: value for key, value in state.items() if key not in _UNHASHED}
    text = json.dumps(hashed, sort_keys=True, separators=(",", ":"))
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def hash_holds(text: str) -> bool:
    """Whether a `table_state`, or the one inside a `resync_response`, matches any hash that it carries."""
    try:
        frame = json.loads(text)
        state = frame.get("snapshot") or {} if frame["type"] == "resync_response" else frame
        return state.get("state_hash") is None or bool(state["state_hash"] == state_hash(state))
    except (ValueError, RecursionError):
        return False
