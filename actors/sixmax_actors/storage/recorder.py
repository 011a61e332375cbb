"""Write the bots' recordings, each of which replays on its own, within the disk limit."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from sixmax_actors.storage import disk
from sixmax_actors.storage.datadir import private_opener
from sixmax_actors.storage.recording import label_of
from sixmax_actors.support.textfile import MB
from sixmax_schemas.config import Config
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.recording import OWN_PREFIX, Header, OwnLine, PolicyChanged, SentAction, Unreadable
from sixmax_schemas.requests import PolicySpec

log = logging.getLogger(__name__)

# How far apart, in hands, the frames and the opponent model's updates may arrive.
_MOST_HANDS_APART = 50
_MOST_BYTES_BETWEEN_FILES = 4 * MB
_LINE_ENDS = re.compile("[\r\n]")


class Recorder:
    """One bot's. A new file starts right after a hand's result, with the reads as they stood then.

    Frames and reads come from different actors, in either order. So the recorder remembers where
    recent hands ended, and moves what followed into the new file; or it holds the reads until
    their hand's result arrives. Between files, it writes to memory.
    """

    def __init__(
        self, folder: Path, header: Header, *, rotate_bytes: int = 32 * MB, paused: bool = False
    ) -> None:
        self._folder = folder
        self._rotate_bytes = rotate_bytes
        self._header = header
        self._policies = [header.policy]
        self._shadow: PolicySpec | None = None
        self._file: BinaryIO = BytesIO()
        self._header_bytes = 0
        self._hand_ends: dict[str, int] = {}
        self._awaited: tuple[FinishedHand, Header] | None = None
        self._paused = paused
        self.path: Path | None = None
        """The file being written; None between files."""
        if not paused:
            self.begin()

    def begin(self) -> None:
        """Open the first file, before any frame."""
        self._paused = False
        self._open(self._header)

    def frame(self, text: str) -> None:
        if self.path is None and self._file.tell() > _MOST_BYTES_BETWEEN_FILES:
            self.close()
        label = label_of(text)
        if label is None or label.type.startswith(OWN_PREFIX):
            self._write_own(Unreadable(text))
            return
        # In valid JSON a raw line end can only be spacing.
        self._write(_LINE_ENDS.sub(" ", text).encode())
        if label.type == "hand_result" and isinstance(label.hand_id, str) and not self._paused:
            self._hand_ended(label.hand_id)

    def action(self, record: DecisionRecord) -> None:
        self._write_own(SentAction.of(record))

    def policy(self, spec: PolicySpec) -> None:
        self._policies = [self._policies[-1], spec]
        self._write_own(PolicyChanged(spec))

    def shadow(self, spec: PolicySpec) -> None:
        self._shadow = spec
        self._write_own(PolicyChanged(spec, shadow=True))

    def hand_learned(self, hand: FinishedHand, refresh: Callable[[Header], Header]) -> None:
        """Start a new file after this hand if one is due. `refresh` puts the present reads in a header."""
        if self._paused or (self.path and self._file.tell() - self._header_bytes < self._rotate_bytes):
            return
        position = self._hand_ends.get(hand.hand_id)
        if position is None and self._awaited and hand.number - self._awaited[0].number < _MOST_HANDS_APART:
            return
        # A release is announced while the old policy finishes its hand.
        policy = next((p for p in self._policies if p.version == hand.policy_version), self._policies[-1])
        header = refresh(replace(self._header, policy=policy))
        if position is None:
            self._awaited = hand, header
        else:
            self._rotate(header, position)

    def pause(self) -> None:
        self._paused = True
        self.close()

    def resume(self) -> None:
        """Recording goes on in a new file, from the end of a coming hand."""
        self._paused = False

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        file, self._file, self.path, self._awaited = self._file, BytesIO(), None, None
        self._hand_ends.clear()
        file.close()

    def _hand_ended(self, hand_id: str) -> None:
        position = self._hand_ends.setdefault(hand_id, self._file.tell())
        if len(self._hand_ends) > _MOST_HANDS_APART:
            del self._hand_ends[next(iter(self._hand_ends))]
        if self._awaited and self._awaited[0].hand_id == hand_id:
            self._rotate(self._awaited[1], position)

    def _rotate(self, header: Header, position: int) -> None:
        self._file.seek(position)
        tail = self._file.read()
        self._file.truncate(position)
        self.close()
        self._open(header)
        if header.policy != self._policies[-1]:
            self._write_own(PolicyChanged(self._policies[-1]))
        self._file.write(tail)

    def _open(self, header: Header) -> None:
        now = datetime.now(UTC)
        names = (self._folder / f"{header.bot}-{now:%Y%m%d-%H%M%S}-{n:03}.jsonl" for n in count())
        path = next(path for path in names if not path.exists())
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self._file, self.path = open(path, "xb+", opener=private_opener), path  # noqa: SIM115
        self._write_own(replace(header, started_at=now.isoformat(timespec="seconds")))
        if self._shadow:
            self.shadow(self._shadow)
        self._header_bytes = self._file.tell()

    def _write_own(self, line: OwnLine) -> None:
        self._write(msgspec.json.encode(line))

    def _write(self, line: bytes) -> None:
        if not self._paused:
            self._file.write(line + b"\n")


class Recorders:
    """Every bot's. No method raises when the disk fails: recording stops, and play goes on."""

    def __init__(self, folder: Path, config: Config) -> None:
        self._folder = folder
        self._limit_bytes = disk.recording_bytes(config)
        self._rotate_bytes = disk.rotation_bytes(config)
        self._recorders: dict[str, Recorder] = {}
        self.stopped = False

    def start(self, header: Header) -> None:
        self.write(header.bot, Recorder.close)
        self._recorders[header.bot] = Recorder(
            self._folder, header, rotate_bytes=self._rotate_bytes, paused=True
        )
        if not self.stopped:
            self.write(header.bot, Recorder.begin)

    def write(self, bot: str, step: Callable[[Recorder], None]) -> None:
        try:
            if bot in self._recorders:
                step(self._recorders[bot])
        except OSError as error:
            self._stop(f"a recording could not be written ({error.strerror})")

    def keep_within_limits(self, free_bytes: int) -> int:
        """Returns the bytes in use."""
        for bot, recorder in self._recorders.items():
            if recorder.path and disk.file_id(recorder.path) is None:
                log.warning("%s was deleted, so recording goes on in a new file", recorder.path)
                self.write(bot, Recorder.close)
        if free_bytes < disk.STOP_BELOW_BYTES:
            self._stop(f"the disk has only {free_bytes // MB} MB free")
        elif self.stopped and free_bytes > disk.RESUME_ABOVE_BYTES:
            log.warning("recording starts again after the next hand")
            self.stopped = False
            for recorder in self._recorders.values():
                recorder.resume()
        # The spare part takes what is written before the next look.
        room = self._limit_bytes - self._rotate_bytes * max(len(self._recorders), 1)
        used = disk.prune_recordings(self._folder, room, {r.path for r in self._recorders.values()})
        if used > self._limit_bytes:
            # Frames came with no hand's end to rotate at. A closed file can be removed.
            for bot in self._recorders:
                self.write(bot, Recorder.close)
            used = disk.prune_recordings(self._folder, room, ())
        return used

    def close(self) -> None:
        for bot in self._recorders:
            self.write(bot, Recorder.close)

    def _stop(self, why: str) -> None:
        if not self.stopped:
            log.error("%s, so recording has stopped; play goes on", why)
        self.stopped = True
        for recorder in self._recorders.values():
            with suppress(OSError):
                recorder.pause()
