"""Write a result file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from sixmax_schemas.errors import SixmaxError


@contextmanager
def saving(path: Path, suffix: str) -> Iterator[TextIO]:
    """An older file is replaced only at the end, and only if its name says that it is of the same kind."""
    draft = path.parent / f".sixmax-{os.getpid()}.part"
    try:
        if path.is_dir():
            raise SixmaxError(f"cannot write {path}: it is a folder; give a file name ending in {suffix}")
        if (
            path.exists()
            and path.suffix.lower() != suffix
            and not (path.is_file() and not path.stat().st_size)
        ):
            raise SixmaxError(f"{path} exists and is not a {suffix} file, so it is left alone")
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            yield file
        draft.replace(path)
    except OSError as error:
        raise SixmaxError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
