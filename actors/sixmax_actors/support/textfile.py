"""Reads text files, as Linux, macOS and Windows save them, up to a limit of size."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from sixmax_schemas.errors import SixmaxError

MB = 1024 * 1024
_SAMPLE_BYTES = 4 * MB
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def read_text(path: Path | str, *, max_bytes: int = 16 * MB) -> str:
    """The whole file, with "\\n" for every line end."""
    with _open(path, errors="strict") as file:
        text = file.read(max_bytes + 1)
    if len(text) > max_bytes:
        raise SixmaxError(f"{path} is larger than the limit of {max_bytes / MB:g} MB")
    return text


def read_lines(path: Path | str, *, max_line_chars: int = 16 * MB) -> Iterator[str]:
    """Every line in turn, blank ones too, without its line end.

    A stray byte comes as a lone surrogate, which JSON and TOML readers refuse, so it costs only its line.
    """
    with _open(path, errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(max_line_chars + 1), ""), 1):
            line = line.removesuffix("\n")
            if len(line) > max_line_chars:
                raise SixmaxError(f"{path}:{number}: the line is longer than {max_line_chars:,} characters")
            # Files joined with `cat` have a byte-order mark where each began.
            yield line.lstrip("\ufeff")


@contextmanager
def _open(path: Path | str, errors: str) -> Iterator[TextIO]:
    import chardet  # Actors import this module, but read no file.

    try:
        with io.BufferedReader(io.FileIO(path), _SAMPLE_BYTES) as raw:
            found = chardet.detect(raw.peek(), include_encodings=_ENCODINGS, max_bytes=_SAMPLE_BYTES)
            encoding = found["encoding"]
            yield io.TextIOWrapper(raw, "utf-8" if encoding in ("ascii", None) else encoding, errors)
    except OSError as error:
        raise SixmaxError(f"cannot read {path}: {error.strerror or error}") from None
    except UnicodeError:
        raise SixmaxError(f"{path} is not plain text: unpack it, or save it as UTF-8") from None
