"""Reads text files, as Linux, macOS and Windows save them, up to a limit of size."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from sixmax_schemas.errors import SixmaxError

MB = 1024 * 1024
_SAMPLE_BYTES = 4 * MB
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


class _MixedEncodings(Exception):
    pass


def read_text(path: Path | str, *, max_bytes: int = 16 * MB) -> str:
    """The whole file, with "\\n" for every line end."""
    with _open(path, None, errors="strict") as file:
        text = _ungarbled(file.read(max_bytes + 1), file.encoding)
    if len(text) > max_bytes:
        raise SixmaxError(f"{path} is larger than the limit of {max_bytes / MB:g} MB")
    return text


def read_lines(
    path: Path | str, *, max_line_chars: int = 16 * MB, encoding: str | None = None
) -> Iterator[str]:
    """Every line in turn, blank ones too, without its line end.

    A stray byte comes as a lone surrogate, which JSON and TOML readers refuse, so it costs only its line.
    """
    with _open(path, encoding, errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(max_line_chars + 1), ""), 1):
            line = line.removesuffix("\n")
            if len(line) > max_line_chars:
                raise SixmaxError(f"{path}:{number}: the line is longer than {max_line_chars:,} characters")
            # Files joined with `cat` have a byte-order mark where each began.
            yield _ungarbled(line, file.encoding).lstrip("\ufeff")


def _ungarbled(text: str, encoding: str) -> str:
    """One damaged byte makes UTF-8 pass for the Windows code page, which garbles all its accents."""
    if encoding == "cp1252" and not text.encode(encoding, "replace").decode(errors="ignore").isascii():
        raise _MixedEncodings
    return text


@contextmanager
def _open(path: Path | str, encoding: str | None, errors: str) -> Iterator[TextIO]:
    try:
        with io.BufferedReader(io.FileIO(path), _SAMPLE_BYTES) as raw:
            sample = raw.peek()
            yield io.TextIOWrapper(raw, encoding or _encoding_of(sample), errors)
    except OSError as error:
        raise SixmaxError(f"cannot read {path}: {error.strerror or error}") from None
    except UnicodeError:
        raise SixmaxError(f"{path} is not plain text: unpack it, or save it as UTF-8") from None
    except _MixedEncodings:
        line = sample.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise SixmaxError(f"{path}:{line}: this line is not UTF-8, though others are: mend it") from None


def _encoding_of(sample: bytes) -> str:
    import chardet  # It takes 37 MB, and actors import this module but read no file.

    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=_SAMPLE_BYTES, compat_names=False)
    return found["encoding"] or "utf-8"
