"""Read a recording, or any JSON Lines file of server frames."""

from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from sixmax_actors.support.textfile import MB, read_lines
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.recording import (
    OWN_PREFIX,
    RECORDING_VERSION,
    Header,
    PolicyChanged,
    RecordedFrame,
    SentAction,
    Unreadable,
)

Line = RecordedFrame | Header | PolicyChanged | SentAction

# A header holds every opponent's reads.
_LONGEST_LINE = 64 * MB
# A file with no frame in this many lines is something else.
_LINES_TO_FIRST_FRAME = 200


class Label(msgspec.Struct, gc=False):
    """As much of a line as tells what it is."""

    type: str
    hand_id: object = None
    version: object = None


_labels = msgspec.json.Decoder(Label)
_own_lines = msgspec.json.Decoder(Header | PolicyChanged | SentAction | Unreadable)


def label_of(text: str) -> Label | None:
    """None unless the text is a JSON object with a `type`."""
    try:
        return _labels.decode(text)
    except (ValueError, RecursionError):
        return None


def read_recording(
    path: Path | str, on_problem: Callable[[str], None], encoding: str | None = None
) -> Iterator[Line]:
    """Each usable line in turn. A damaged one goes to `on_problem` with its place, and the rest is used."""
    problems: list[str] = []
    found_a_line = False
    for number, text, is_last in _filled_lines(path, encoding):
        try:
            line = _parse(path, number, text)
        except _BadLine as error:
            cut_off = is_last and text.count("{") > text.count("}")
            problems.append(f"{path}:{number}: {'the last line is cut off' if cut_off else error}; skipped")
            line = None
        else:
            found_a_line = True
        # Problems wait for a good line, so that a file of another kind gets one message.
        if found_a_line:
            for problem in problems:
                on_problem(problem)
            problems.clear()
        elif len(problems) >= _LINES_TO_FIRST_FRAME:
            break
        if line is not None:
            yield line
    if not found_a_line:
        why = 'each line should be one JSON object with a "type"' if problems else "it is empty"
        raise SixmaxError(f"{path} is not a recording: {why}")


class _BadLine(Exception):
    pass


def _filled_lines(path: Path | str, encoding: str | None) -> Iterator[tuple[int, str, bool]]:
    """The lines that are not blank: number, text, and whether it is the last."""
    held: tuple[int, str] | None = None
    for number, raw in enumerate(read_lines(path, max_line_chars=_LONGEST_LINE, encoding=encoding), 1):
        # A comma ends each line of a JSON array, and Ctrl-Z a file joined by Windows' `copy`.
        text = raw.strip().strip("\0\x1a").removesuffix(",")
        if text not in ("", "[", "]"):
            if held:
                yield *held, False
            held = number, text
    if held:
        yield *held, True


def _parse(path: Path | str, number: int, text: str) -> Line | None:
    label = label_of(text)
    if label is None:
        raise _BadLine('not a JSON object with a "type"')
    if not label.type.startswith(OWN_PREFIX):
        return RecordedFrame(number, text)
    if isinstance(label.version, int) and label.version > RECORDING_VERSION:
        raise SixmaxError(
            f"{path} is a version {label.version} recording, and this sixmax reads up to "
            f"{RECORDING_VERSION}: upgrade it"
        )
    try:
        line: Line | Unreadable = _own_lines.decode(text)
    except ValueError as error:
        raise _BadLine(f"a damaged line ({error})") from None
    return None if isinstance(line, Unreadable) else line
