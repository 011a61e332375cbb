"""One disk limit, shared out among recordings, the log and Ray's logs."""

import os
import re
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.support.textfile import MB
from sixmax_schemas.config import Config

# Recording stops below this much room, which is left for the store and for Ray to start an actor.
STOP_BELOW_BYTES = 250 * MB
RESUME_ABOVE_BYTES = 500 * MB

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


def free_bytes(folder: DataDir) -> int:
    try:
        return shutil.disk_usage(folder.root).free
    except OSError:
        return 0


def used_bytes(paths: Iterable[Path]) -> int:
    return sum(file.size for file in _oldest_first(paths))


def prune_recordings(folder: DataDir, limit_bytes: int, in_use: Collection[Path | None]) -> int:
    """Remove the oldest until the rest fit, and return what is left."""
    files = _oldest_first(p for p in folder.recordings.glob("*.jsonl") if _RECORDING.fullmatch(p.name))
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
