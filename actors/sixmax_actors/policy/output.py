"""Collects what a policy prints or logs in its actor, for the supervisor to write down."""

import io
import logging
import sys
from collections import deque
from typing import Any

# Between two collections, which come after each turn and about every second.
MOST_LINES = 200
# Longer than the log keeps, so that a key is masked before the cut that could split it.
_LONGEST_LINE = 10_000


class PolicyOutput(io.RawIOBase):
    """Any thread may write, and one collects. A write never waits: past the limit, lines are only counted."""

    def __init__(self) -> None:
        self._lines: deque[bytes] = deque()
        self._unfinished = b""
        self._dropped = 0

    def capture(self) -> None:
        """Become this process's standard output, standard error and log."""
        sys.stdout = sys.stderr = io.TextIOWrapper(self, "utf-8", "backslashreplace", write_through=True)
        logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s", force=True)
        logging.getLogger("httpx").setLevel(logging.WARNING)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        """What bypasses Python, such as a child process, still goes to Ray's logs."""
        return 2

    def write(self, data: Any) -> int:
        *lines, rest = (self._unfinished + bytes(data)).split(b"\n")
        self._unfinished = rest[:_LONGEST_LINE]
        room = max(MOST_LINES - len(self._lines), 0)
        self._lines.extend(line[:_LONGEST_LINE] for line in lines[:room])
        self._dropped += len(lines[room:])
        return len(data)

    def end_line(self) -> None:
        if self._unfinished:
            self.write(b"\n")

    def collect(self) -> tuple[str, ...]:
        lines = [self._lines.popleft().decode(errors="replace") for _ in range(len(self._lines))]
        dropped, self._dropped = self._dropped, 0
        return (*lines, f"[{dropped:,} more lines were dropped]") if dropped else tuple(lines)
