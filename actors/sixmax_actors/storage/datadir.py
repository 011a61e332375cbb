"""The data folder: where each thing lives, who may read it, and the lock that keeps a second fleet out."""

import fcntl
import hashlib
import logging
import os
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from sixmax_actors.storage import disk
from sixmax_schemas.errors import SixmaxError

log = logging.getLogger(__name__)

# The owner may have chosen a folder that holds other things too, and those are left as they are.
_OWN_FILES = (
    "sixmax.db*",
    "sixmax.*.db*",
    "lock",
    "adviser-*.json",
    "recordings",
    "recordings/*",
    "logs",
    "logs/*",
)


class DataDir:
    def __init__(self, root: Path | str) -> None:
        self.root = Path(root).expanduser().absolute()
        self.store = self.root / "sixmax.db"
        self.recordings = self.root / "recordings"
        self.logs = self.root / "logs"
        self._lock_file = self.root / "lock"
        self._lock: int | None = None

    def adviser_spending(self, bot: str) -> Path:
        return self.root / f"adviser-{bot}.json"

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Make the folder and hold it. The system lets go when the process ends, however it ends."""
        self.take()
        try:
            yield
        finally:
            self._let_go()

    def is_held(self) -> bool:
        """False once the folder or its lock has been deleted or moved."""
        return self._lock is not None and disk.file_id(self._lock_file) == os.fstat(self._lock).st_ino

    def take(self) -> None:
        """Make whatever is missing, lock the folder, and make its files private."""
        self._let_go()
        try:
            for folder in (self.root, self.recordings, self.logs):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=folder).close()
            lock = os.open(self._lock_file, os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            why = (
                "a file is in the way" if isinstance(error, FileExistsError) else disk.cause(error, self.root)
            )
            raise SixmaxError(f"cannot write to the data folder {self.root}: {why}") from None
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            pid = os.read(lock, 20).decode(errors="replace").strip()
            os.close(lock)
            holder = f" (process {pid})" if pid.isdigit() else ""
            raise SixmaxError(
                f"another sixmax{holder} is using the data folder {self.root}: stop it, or pass --data-dir"
            ) from None
        self._lock = lock
        # The number only improves the message above, so a full disk may go without it.
        with suppress(OSError):
            os.write(lock, f"{os.getpid():<20}".encode())
        self._make_private()

    def _make_private(self) -> None:
        """For what an earlier release or a copy has left here. A new file is private from the start."""
        for path in {path for pattern in _OWN_FILES for path in self.root.glob(pattern)}:
            try:
                with suppress(FileNotFoundError):
                    is_own = path.parent == self.root or not path.is_symlink()
                    if is_own and (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
                        path.chmod(mode & ~0o077)
            except OSError as error:
                log.warning("other users can read %s, and that cannot be changed: %s", path, error.strerror)

    def _let_go(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None


def private_opener(path: str, flags: int) -> int:
    """For `open`: a new file is its owner's alone."""
    return os.open(path, flags, 0o600)


def overflow_of(store: Path) -> Path:
    """The second store, where rows wait while the first cannot be written."""
    return store.with_name(f"{store.stem}.overflow{store.suffix}")


def new_rescue_of(store: Path) -> Path:
    """Where an exit saves what the data folder cannot take: in a private folder, named for the store."""
    return Path(tempfile.mkdtemp(prefix=_rescue_prefix(store)), "rescued.db")


def rescues_of(store: Path) -> list[Path]:
    """Any user can make a folder of that name, so only this user's own are believed."""
    found = Path(tempfile.gettempdir()).glob(f"{_rescue_prefix(store)}*")
    return [path / "rescued.db" for path in found if path.lstat().st_uid == os.getuid()]


def _rescue_prefix(store: Path) -> str:
    return f"rescued-sixmax-{hashlib.sha256(bytes(store.resolve())).hexdigest()[:12]}-"


def store_files(store: Path) -> list[Path]:
    """With SQLite's side files, which must never meet another database."""
    return [Path(f"{store.resolve()}{suffix}") for suffix in ("", "-wal", "-shm")]


def remove_store(store: Path) -> None:
    for path in store_files(store):
        path.unlink(missing_ok=True)


def set_aside(store: Path, why: str) -> str | None:
    """Rename a store and its side files. Returns the new name, or None if there was no store."""
    if not store.exists():
        remove_store(store)
        return None
    files, stem = store_files(store), f"{store.stem}.{why}-{time.strftime('%Y%m%d', time.gmtime())}"
    names = (files[0].with_name(f"{stem}-{n}.db") for n in count(1))
    aside = next(name for name in names if not name.exists())
    for old, new in zip(files, store_files(aside), strict=True):
        with suppress(FileNotFoundError):
            old.rename(new)
    return aside.name
