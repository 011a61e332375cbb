"""The data folder: where each thing lives, and the lock that keeps a second fleet out."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sixmax_schemas.errors import SixmaxError


class DataDir:
    def __init__(self, root: Path | str) -> None:
        self.root = Path(root).expanduser().absolute()
        self.store = self.root / "sixmax.db"
        self.recordings = self.root / "recordings"
        self.logs = self.root / "logs"

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Make the folder and hold it. The system lets go when the process ends, however it ends."""
        try:
            for folder in (self.root, self.recordings, self.logs):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=folder).close()
            lock = os.open(self.root / "lock", os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            why = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
            raise SixmaxError(f"cannot write to the data folder {self.root}: {why}") from None
        try:
            self._lock(lock)
            yield
        finally:
            os.close(lock)

    def _lock(self, lock: int) -> None:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            pid = os.read(lock, 20).decode(errors="replace").strip()
            holder = f" (process {pid})" if pid.isdigit() else ""
            raise SixmaxError(
                f"another sixmax{holder} is using the data folder {self.root}: stop it, or pass --data-dir"
            ) from None
        # The number only improves the message above, so a full disk may go without it.
        with suppress(OSError):
            os.write(lock, f"{os.getpid():<20}".encode())
