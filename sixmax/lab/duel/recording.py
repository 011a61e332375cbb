"""A sitting's hands as a recording, which `replay`, `stats` and the other readers take like a bot's."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from sixmax.engine import Engine
from sixmax.lab.duel.checkpoint import sitting_digest
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import HERO
from sixmax.simulator.tally import Sitting
from sixmax_actors.storage.recording import read_recording
from sixmax_actors.support.output_file import output_file
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.frames import HandStart, ServerFrame
from sixmax_schemas.recording import Header, SentAction

_lines = msgspec.json.Encoder()


class Crash(msgspec.Struct, frozen=True):
    """A turn on which a policy raised an exception."""

    traceback: str
    hand_id: str
    hole: tuple[str, str]
    board: tuple[str, ...]
    file: str | None = None
    """Where the hand was saved, up to that turn and with the reads of the time."""


class RecordingEngine(Engine):
    """Keeps the hand of its policy's first crash, and every hand if asked."""

    def __init__(self, sitting: Sitting, every_hand: bool) -> None:
        super().__init__(sitting.policy, sitting.engine_seed)
        self._header = Header(bot=HERO, seed=sitting.engine_seed, policy=sitting.policy)
        self._hand: list[object] = []
        self._earlier = [_lines.encode_lines([self._header])] if every_hand else None
        self.crash: tuple[Crash, bytes] | None = None

    def apply(self, frame: dict[str, Any] | str | bytes | ServerFrame) -> DecisionRecord | None:
        if isinstance(frame, HandStart):
            if self._earlier:
                self._earlier.append(_lines.encode_lines(self._hand))
            self._hand.clear()
        self._hand.append(frame)
        if record := super().apply(frame):
            self._hand.append(replace(SentAction.of(record), intent=record.intent))
            if self.last_traceback and not self.crash:
                turn, header = record.snapshot, replace(self._header, reads=self._answers.state())
                crash = Crash(self.last_traceback, turn.hand_id, turn.hole, turn.board)
                self.crash = crash, _lines.encode_lines([header, *self._hand])
        return record

    def recording(self) -> bytes:
        return b"".join([*self._earlier, _lines.encode_lines(self._hand)]) if self._earlier else b""


def recording_paths(folder: Path, pairs: Sequence[Sequence[Sitting]]) -> list[list[Path]]:
    """A file for each sitting, under `a` or `b`. Another duel's files there would be counted with these."""
    paths = [
        [folder / side / _file_name(each) for side, each in zip("ab", pair, strict=True)] for pair in pairs
    ]
    for path in sorted(set(folder.glob("[ab]/*.jsonl")).difference(*paths)):
        raise SixmaxError(f"{path} is not of this duel: record in another folder")
    try:
        for side in "ab":
            (folder / side).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SixmaxError(f"cannot write in {folder}: {error.strerror}") from None
    return paths


def _file_name(sitting: Sitting) -> str:
    field = re.sub(r"[^\w-]", "_", Path(get_field(sitting.field).name).stem)[:40]
    return f"{field}-{sitting.index:04}-{sitting_digest(sitting)}.jsonl"


def save_recording(path: Path, recording: bytes) -> None:
    with output_file(path, "a duel's recording", _is_a_duels) as draft:
        draft.write_bytes(recording)


def _is_a_duels(path: Path) -> bool:
    try:
        header = next(read_recording(path, lambda _: None), None)
    except SixmaxError:
        return False
    return isinstance(header, Header) and header.bot == HERO and not header.started_at
