"""Writes a file whole or not at all. It is in the lowest package so that every other can use it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_write(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yields an empty draft to fill, which takes the place of `path` if the block ends without an error.

    A private file is its owner's alone from the start. Any other keeps the mode of the file that it replaces.
    """
    # The file that a link points to is replaced, and never the link.
    target = Path(os.path.realpath(path))
    draft = target.parent / f".sixmax-{os.urandom(8).hex()}.part"
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        if not private and target.exists():
            shutil.copymode(target, draft)
        yield draft
        # Without this, a power cut could leave the new name on an empty file.
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()
