"""Room on the disk, and the one limit that recordings, the log and Ray's logs share."""

import os
import re
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sixmax_actors.support.textfile import MB
from sixmax_schemas.config import Config

# Recording stops below this much room, which is left for the store and for Ray to start an actor.
STOP_BELOW_BYTES = 250 * MB
RESUME_ABOVE_BYTES = 500 * MB
_FULL_BELOW_BYTES = MB

# A recording that its owner has renamed is theirs, and is never removed.
_RECORDING = re.compile(r".+-\d{8}-\d{6}-\d{3,}\.jsonl")


def log_bytes(config: Config) -> int:
    return config.disk_limit_mb * MB // 20


def ray_log_bytes(config: Config) -> int:
    return config.disk_limit_mb * MB // 10


def recording_bytes(config: Config) -> int:
    return config.disk_limit_mb * MB - log_bytes(config) - ray_log_bytes(config)


def rotation_bytes(config: Config) -> int:
    """Small enough that the open files never take much of the recordings' share."""
    return min(32 * MB, recording_bytes(config) // (8 * len(config.bots)))


def free_bytes(path: Path) -> int:
    """On the disk that holds the path, or would if it were there."""
    for place in (path, *path.absolute().parents):
        with suppress(OSError):
            return shutil.disk_usage(place).free
    return 0


def is_full(path: Path) -> bool:
    return free_bytes(path) < _FULL_BELOW_BYTES


def cause(error: Exception, path: Path) -> str:
    """Why a write failed. SQLite calls a full disk an I/O error, among other things."""
    return "the disk is full" if is_full(path) else getattr(error, "strerror", None) or str(error)


def file_id(path: Path) -> int | None:
    """Tells a file from another that has since taken its name. None if there is no such file."""
    try:
        return path.stat().st_ino
    except OSError:
        return None


def used_bytes(paths: Iterable[Path]) -> int:
    return sum(file.size for file in _oldest_first(paths))


def recordings_in(folder: Path) -> list[Path]:
    """Those that still have the name that sixmax gave them, the oldest first."""
    named = (path for path in folder.glob("*.jsonl") if _RECORDING.fullmatch(path.name))
    return sorted(named, key=lambda path: path.name.rsplit("-", 3)[1:])


def prune_recordings(folder: Path, limit_bytes: int, in_use: Collection[Path | None]) -> int:
    """Remove the oldest until the rest fit, and return what is left."""
    files = _oldest_first(recordings_in(folder))
    total = sum(file.size for file in files)
    for file in files:
        if total > limit_bytes and file.path not in in_use:
            with suppress(OSError):
                file.path.unlink()
                total -= file.size
    return total


def prune_ray_logs(folder: Path, limit_bytes: int) -> int:
    """Empty the oldest until the rest fit. Removing one that Ray holds open would free nothing."""
    files = _oldest_first(Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    total = sum(file.size for file in files)
    for file in files:
        if total > limit_bytes:
            with suppress(OSError):
                os.truncate(file.path, 0)
                total -= file.size
    return total


class _File(NamedTuple):
    changed_ns: int
    path: Path
    size: int


def _oldest_first(paths: Iterable[Path]) -> list[_File]:
    files = []
    for path in paths:
        with suppress(OSError):
            if not path.is_symlink():
                status = path.stat()
                # An emptied log that is written again may be mostly a hole.
                files.append(_File(status.st_mtime_ns, path, min(status.st_size, status.st_blocks * 512)))
    return sorted(files)
