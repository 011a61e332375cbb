"""Write a result file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from sixmax_schemas.errors import SixmaxError


@contextmanager
def saving(path: Path, suffix: str) -> Iterator[TextIO]:
    """An older file is replaced only at the end, and only if its name says that it is of the same kind."""
    # The file that a link points to is replaced, and never the link.
    target = Path(os.path.realpath(path))
    draft = target.parent / f".sixmax-{os.getpid()}.part"
    try:
        if target.is_dir():
            raise SixmaxError(f"cannot write {path}: it is a folder; give a file name ending in {suffix}")
        if path.exists() and not _replaceable(target, suffix):
            raise SixmaxError(f"{path} exists and is not a {suffix} file, so it is left alone")
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    except OSError as error:
        raise SixmaxError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _replaceable(path: Path, suffix: str) -> bool:
    return path.is_file() and (path.suffix.lower() == suffix or not path.stat().st_size)
