"""Typed frames as the venue's JSON: which keys are null and which absent, the numbering and the hash."""

from collections import deque
from datetime import UTC, datetime
from typing import Any

import msgspec

from sixmax_actors.connection.wire import state_hash
from sixmax_schemas import frames
from sixmax_schemas.frames import ServerFrame

Json = dict[str, Any]

REPLAY_LIMIT = 500

# These carry `state_hash: null`; the other events leave the key out.
_NULL_HASH = {"hand_start", "hole_cards", "community_cards", "your_turn", "player_action", "hand_result"}
_PUBLIC = {"community_cards", "player_action", "hand_result", "player_joined", "player_left"}
# The venue's `table_seq` also counts frames sent to other seats. These are the gaps that it leaves in real
# captures, before a frame of each type.
_GAPS = {
    "hand_start": 1,
    "hole_cards": 15,
    "your_turn": 5,
    "action_ack": 1,
    "player_action": 4,
    "player_left": 2,
}


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [_without_nulls(item) for item in value]
    return value


def bare(frame: ServerFrame) -> Json:
    """A frame that belongs to no table, and so has no envelope."""
    return {key: item for key, item in msgspec.to_builtins(frame).items() if item is not None}


class Stream:
    """Numbers one table's frames, and keeps the latest public ones for a resync."""

    def __init__(self, table_id: str, table_seq: int) -> None:
        self.table_id = table_id
        self._table_seq = table_seq
        self._hand_id: str | None = None
        self._hand_seq = 0
        self._public: deque[Json] = deque(maxlen=REPLAY_LIMIT)

    def begin_hand(self, hand_id: str) -> None:
        self._hand_id = hand_id
        self._hand_seq = 0

    def stamp(self, frame: ServerFrame) -> Json:
        sent: Json = msgspec.to_builtins(frame, str_keys=True)
        kind = sent["type"]
        self._envelop(sent, "state" if kind == "table_state" else "event", _GAPS.get(kind, 0))
        if kind == "table_state":
            sent = _without_nulls(sent)
            sent["state_hash"] = state_hash(sent)
        elif kind not in _NULL_HASH:
            del sent["state_hash"]
        if kind == "hand_result" and sent["shown_cards"] is None:
            del sent["shown_cards"]
        if kind in _PUBLIC:
            self._public.append(sent)
        return sent

    def resync(self, state: frames.TableState, last_table_seq: int) -> Json:
        snapshot = self.stamp(state)
        response: Json = {"type": "resync_response", "role": "player"}
        self._envelop(response, "state", 0)
        return response | {
            "from_table_seq": min(last_table_seq + 1, self._table_seq),
            "to_table_seq": self._table_seq,
            "replayed_events": [event for event in self._public if event["table_seq"] > last_table_seq],
            "snapshot": snapshot,
            # A copy of the snapshot's hash, not a hash of the response.
            "state_hash": snapshot["state_hash"],
        }

    def _envelop(self, sent: Json, stream: str, gap: int) -> None:
        self._table_seq += gap + 1
        self._hand_seq += gap + 1
        sent.update(
            stream=stream,
            table_id=self.table_id,
            hand_id=self._hand_id,
            table_seq=self._table_seq,
            hand_seq=self._hand_seq if self._hand_id else None,
            ts=datetime.now(UTC).isoformat(timespec="microseconds"),
        )
