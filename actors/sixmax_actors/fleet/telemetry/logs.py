"""The fleet's rotating log, with no secret and no control character in it."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from sixmax_actors.storage.datadir import private_opener
from sixmax_actors.storage.disk import file_id
from sixmax_actors.support.secrets import Secrets
from sixmax_actors.support.text import printable

LOG_FILES = 5
_LONGEST_ENTRY = 8000


class _SafeFormatter(logging.Formatter):
    converter = staticmethod(time.gmtime)

    def __init__(self, layout: str, secrets: Secrets) -> None:
        super().__init__(layout, "%Y-%m-%dT%H:%M:%SZ")
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        # Later lines are indented, so that text from others cannot pose as an entry.
        text = self._secrets.scrub(super().format(record))[:_LONGEST_ENTRY]
        return "\n    ".join(printable(line) for line in text.split("\n"))


class _LogFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        return open(self.baseFilename, "a", encoding="utf-8", opener=private_opener)

    def emit(self, record: logging.LogRecord) -> None:
        if self.stream and file_id(Path(self.baseFilename)) is None:
            # The file was deleted. With no stream, the handler opens a new one.
            with suppress(OSError):
                self.stream.close()
            self.stream = None  # type: ignore[assignment, unused-ignore]
        super().emit(record)

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk has its own alert, and the usual report would print the entry unscrubbed."""


class _Echo(logging.Handler):
    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        # The terminal may be gone, or be a file on the full disk.
        with suppress(OSError):
            self._show(self.format(record))


@contextmanager
def open_logs(
    folder: Path, limit_bytes: int, secrets: Secrets, echo: Callable[[str], None] | None = None
) -> Iterator[None]:
    """Send this process's logging to the folder, and its warnings to `echo` too."""
    file = _LogFile(
        folder / "sixmax.log",
        maxBytes=limit_bytes // LOG_FILES,
        backupCount=LOG_FILES - 1,
        delay=True,
    )
    file.setFormatter(_SafeFormatter("%(asctime)s %(levelname)s %(message)s", secrets))
    handlers: list[logging.Handler] = [file]
    if echo:
        handlers.append(_Echo(echo))
        handlers[-1].setFormatter(_SafeFormatter("%(message)s", secrets))
    for package in ("sixmax", "sixmax_actors"):
        logging.getLogger(package).setLevel(logging.INFO)
    for handler in handlers:
        logging.root.addHandler(handler)
    try:
        yield
    finally:
        for handler in handlers:
            logging.root.removeHandler(handler)
            with suppress(OSError):
                handler.close()
