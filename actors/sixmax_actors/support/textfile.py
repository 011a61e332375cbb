"""Text as people save it: byte-order marks, UTF-16, any line ends, and the Windows code page."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sixmax_schemas.errors import SixmaxError

MB = 1024 * 1024
_SNIFF_BYTES = 512
_WINDOWS_FALLBACK = "sixmax.cp1252"
# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ")


def _read_as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# Falling back byte by byte lets a file stream, though its first accent may come anywhere.
codecs.register_error(_WINDOWS_FALLBACK, _read_as_windows)


def read_text(path: Path | str, *, max_bytes: int = 16 * MB) -> str:
    """The whole file, with "\\n" for every line end."""
    with _reading(path) as raw:
        data = raw.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise SixmaxError(f"{path} is larger than the limit of {max_bytes / MB:g} MB")
    return _decoded(io.BufferedReader(io.BytesIO(data)), path).read().lstrip("\ufeff")


def read_lines(path: Path | str, *, max_line_chars: int = 16 * MB) -> Iterator[str]:
    """Every line in turn, blank ones too, without its line end."""
    with _reading(path) as raw:
        text = _decoded(raw, path)
        number = 0
        while line := text.readline(max_line_chars + 1):
            number += 1
            line = line.removesuffix("\n")
            if len(line) > max_line_chars:
                raise SixmaxError(f"{path}:{number}: the line is longer than {max_line_chars:,} characters")
            # Files joined with `cat` have a mark where each began.
            yield line.lstrip("\ufeff")


@contextmanager
def _reading(path: Path | str) -> Iterator[io.BufferedReader]:
    try:
        with Path(path).open("rb") as raw:
            yield raw
    except OSError as error:
        raise SixmaxError(f"cannot read {path}: {error.strerror or error}") from None


def _decoded(raw: io.BufferedReader, path: Path | str) -> io.TextIOWrapper:
    encoding = _encoding(raw.peek(_SNIFF_BYTES)[:_SNIFF_BYTES], path)
    return io.TextIOWrapper(raw, encoding, errors=_WINDOWS_FALLBACK if encoding == "utf-8" else "replace")


def _encoding(start: bytes, path: Path | str) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if start.startswith(_ARCHIVES):
        raise SixmaxError(f"{path} is compressed, not text: unpack it first")
    # A power cut can leave a run of zeros at the end of a text file.
    if b"\0" not in start.rstrip(b"\0"):
        return "utf-8"
    # With no mark, UTF-16 shows as a zero beside most characters.
    even_zeros, odd_zeros = start[0::2].count(0), start[1::2].count(0)
    if abs(odd_zeros - even_zeros) > len(start) // 4:
        return "utf-16-le" if odd_zeros > even_zeros else "utf-16-be"
    raise SixmaxError(f"{path} is not a text file")
