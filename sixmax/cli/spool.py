"""Output that never blocks, so that a pager left open cannot hold up a fleet's storing or control."""

import io
import os
import select
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

MOST_WAITING_BYTES = 4_000_000
_PATIENCE_S = 2.0


class Spool(io.RawIOBase):
    """A thread writes to the file descriptor. What does not fit behind it is left out, with a note."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._waiting: deque[bytes] = deque()
        self._waiting_bytes = 0
        self._left_out_lines = 0
        self._changed = threading.Condition()
        threading.Thread(target=self._pass_on, daemon=True).start()

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """The descriptor is the process's, and two streams may share this spool."""

    def fileno(self) -> int:
        return self._descriptor

    def isatty(self) -> bool:
        return os.isatty(self._descriptor)

    def write(self, data: Any) -> int:
        chunk = bytes(data)
        with self._changed:
            if self._left_out_lines or self._waiting_bytes > MOST_WAITING_BYTES:
                self._left_out_lines += chunk.count(b"\n")
            elif chunk:
                self._put(chunk)
        return len(chunk)

    def drain(self, timeout_s: float | None) -> bool:
        """Whether the reader has taken everything, and has room for more."""
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting, timeout_s)
            return not self._waiting and bool(select.select([], [self._descriptor], [], timeout_s)[1])

    def _put(self, chunk: bytes) -> None:
        self._waiting.append(chunk)
        self._waiting_bytes += len(chunk)
        self._changed.notify_all()

    def _pass_on(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                rest = self._waiting[0]
            # Play goes on when the terminal has gone, or the file behind it is full.
            with suppress(OSError):
                while rest:
                    rest = rest[os.write(self._descriptor, rest) :]
            with self._changed:
                self._waiting_bytes -= len(self._waiting.popleft())
                if self._left_out_lines and not self._waiting:
                    self._put(f"[{self._left_out_lines:,} lines left out while nobody read]\n".encode())
                    self._left_out_lines = 0
                self._changed.notify_all()


@contextmanager
def spooled_output() -> Iterator[list[Spool]]:
    """Spool standard output and error. A stream that nobody reads stays so, or the exit would hang on it."""
    streams = {name: getattr(sys, name) for name in ("stdout", "stderr")}
    spools: dict[str, Spool] = {}
    for name, stream in streams.items():
        with suppress(AttributeError, OSError):  # closed, or not a file
            stream.flush()
            descriptor = stream.fileno()
            # One spool for one terminal keeps its lines in order.
            shared = [spool for spool in spools.values() if os.path.sameopenfile(spool.fileno(), descriptor)]
            spools[name] = shared[0] if shared else Spool(descriptor)
            buffer: Any = spools[name]
            setattr(sys, name, io.TextIOWrapper(buffer, stream.encoding, stream.errors, write_through=True))
    try:
        yield list(spools.values())
    finally:
        for name in [name for name, spool in spools.items() if spool.drain(_PATIENCE_S)]:
            setattr(sys, name, streams[name])
