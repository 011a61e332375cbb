"""Every bot's recorder, kept within the disk limit and stopped while the disk is nearly full."""

import logging
from collections.abc import Callable
from contextlib import suppress

from sixmax_actors.storage import disk
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.recorder import Recorder
from sixmax_actors.support.textfile import MB
from sixmax_schemas.config import Config
from sixmax_schemas.recording import Header

log = logging.getLogger(__name__)


class Recorders:
    """No method raises when the disk fails: recording stops, and play goes on."""

    def __init__(self, folder: DataDir, config: Config) -> None:
        self._folder = folder
        self._limit_bytes = disk.recording_bytes(config)
        self._rotate_bytes = disk.rotation_bytes(config)
        self._recorders: dict[str, Recorder] = {}
        self.stopped = False

    def start(self, header: Header) -> None:
        self.write(header.bot, Recorder.close)
        folder = self._folder.recordings
        self._recorders[header.bot] = Recorder(folder, header, rotate_bytes=self._rotate_bytes, paused=True)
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
