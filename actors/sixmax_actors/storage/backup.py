"""A backup is a store in one file: hands, decisions, reads and releases as they stood at one moment."""

import sqlite3
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import msgspec

from sixmax_actors.storage import disk
from sixmax_actors.storage.datadir import DataDir, overflow_of, remove_store, set_aside, store_files
from sixmax_actors.storage.store import CHECKED_RECORDINGS_KEY, CheckedRecordings, Store
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_actors.support.output_file import output_file
from sixmax_schemas.atomic_write import atomic_write
from sixmax_schemas.errors import SixmaxError

# Bytes 18 and 19 of SQLite's header. They are 2 in a store that is played into, which has a write-ahead log.
_WHOLE_IN_ONE_FILE = b"\1\1"


class Copied(msgspec.Struct, frozen=True):
    file: str
    data_dir: str
    hands: int
    bots: list[str]
    set_aside: str | None = None
    """After a restore: the new name of the store that was there, if it had other hands or was damaged."""


def back_up(folder: DataDir, file: Path, on_problem: Callable[[str], None], *, force: bool = False) -> Copied:
    if file.resolve() in (*store_files(folder.store), *store_files(overflow_of(folder.store))):
        raise SixmaxError(f"{file} is the store itself: name another file")
    with StoreReader(folder.store, on_problem) as store:

        def is_older_backup(path: Path) -> bool:
            with path.open("rb") as older:
                return (
                    older.read(20)[18:] == _WHOLE_IN_ONE_FILE and _hands_only_in(path, store, on_problem) == 0
                )

        kind = "a backup whose hands are all in this store"
        with output_file(file, kind, is_older_backup, force=force, private=True) as draft:
            _copy(store, draft, file)
        return Copied(str(file), str(folder.root), store.count_hands(), store.bots())


def restore(folder: DataDir, file: Path, on_problem: Callable[[str], None], *, force: bool = False) -> Copied:
    if not file.is_file():
        raise SixmaxError(
            f"cannot read {file}: {'it is a folder' if file.is_dir() else 'there is no such file'}"
        )
    if file.resolve() == folder.store.resolve():
        raise SixmaxError(f"{file} is the store itself: name a file that `sixmax backup` wrote")
    with StoreReader(file, on_problem) as backup, folder.claim():
        damage: list[str] = []
        present = [
            path for path in (folder.store, overflow_of(folder.store)) if disk.used_bytes([path.resolve()])
        ]
        at_risk = _hands_only_in(present[0], backup, damage.append) if present else 0
        if at_risk != 0 and not force:
            holds = "cannot be read, and may hold hands" if at_risk is None else f"holds {at_risk:,} hands"
            raise SixmaxError(
                f"{folder.store} {holds} that {file} lacks: restore to another --data-dir, "
                "or pass --force to set it aside"
            )
        try:
            with atomic_write(folder.store, private=True) as draft:
                _copy(backup, draft, folder.store)
                if at_risk:
                    _leave_recordings_out(folder, draft)
                kept = None
                if at_risk != 0 or damage:
                    set_aside(overflow_of(folder.store), "replaced")
                    kept = set_aside(folder.store, "replaced")
                remove_store(folder.store)
                remove_store(overflow_of(folder.store))
        except OSError as error:
            raise SixmaxError(f"cannot write {folder.store}: {disk.cause(error, folder.root)}") from None
        return Copied(str(file), str(folder.root), backup.count_hands(), backup.bots(), kept)


def _leave_recordings_out(folder: DataDir, successor: Path) -> None:
    """The next start would otherwise bring the old store's hands back from the recordings."""
    names = frozenset(path.name for path in disk.recordings_in(folder.recordings))
    with Store(successor) as store:
        store.write((), [(CHECKED_RECORDINGS_KEY, CheckedRecordings(names))])


def _hands_only_in(path: Path, other: StoreReader, on_problem: Callable[[str], None]) -> int | None:
    """By id alone, as a bot may have been renamed since. None if the file cannot be read as a store."""
    try:
        with StoreReader(path, on_problem) as store:
            hand_ids = Counter(store.hand_ids())
    except SixmaxError:
        return None
    return (hand_ids - Counter(other.hand_ids())).total()


def _copy(store: StoreReader, draft: Path, destination: Path) -> None:
    try:
        with closing(sqlite3.connect(draft, isolation_level=None)) as copy:
            store.copy_to(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.Error as error:
        raise SixmaxError(f"cannot write {destination}: {disk.cause(error, destination)}") from None
