"""The fleet's rotating log, and that of its policies' output, with no secret and no control character."""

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
_POLICY_LOG_FILES = 2
_LONGEST_ENTRY = 8000

# In files of its own, so that a talkative policy cannot push the fleet's entries out.
policy_log = logging.getLogger("sixmax_actors.policy_output")
policy_log.propagate = False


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

    def file(name: str, files: int, layout: str) -> logging.Handler:
        size = limit_bytes // (LOG_FILES + _POLICY_LOG_FILES)
        handler = _LogFile(folder / name, maxBytes=size, backupCount=files - 1, delay=True)
        handler.setFormatter(_SafeFormatter(layout, secrets))
        return handler

    handlers: list[tuple[logging.Logger, logging.Handler]] = [
        (logging.root, file("sixmax.log", LOG_FILES, "%(asctime)s %(levelname)s %(message)s")),
        (policy_log, file("policy.log", _POLICY_LOG_FILES, "%(asctime)s %(message)s")),
    ]
    if echo:
        handlers.append((logging.root, shown := _Echo(echo)))
        shown.setFormatter(_SafeFormatter("%(message)s", secrets))
    for package in ("sixmax", "sixmax_actors"):
        logging.getLogger(package).setLevel(logging.INFO)
    for logger, handler in handlers:
        logger.addHandler(handler)
    try:
        yield
    finally:
        for logger, handler in handlers:
            logger.removeHandler(handler)
            with suppress(OSError):
                handler.close()
