"""Write the store: hands, decisions, reads and state in SQLite. Every write is safe to repeat."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from sixmax_actors.storage import disk, tables
from sixmax_actors.storage.datadir import set_aside, store_files
from sixmax_actors.storage.salvage import salvage
from sixmax_actors.storage.store_reader import Damaged, StoreReader
from sixmax_actors.storage.tables import TABLES, StoredMessage
from sixmax_schemas.atomic_write import atomic_write
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import (
    ActionSent,
    HandLearned,
    HandOpened,
    IncidentSeen,
    SeatChosen,
    ShadowDecided,
    Standing,
)
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.message import Message
from sixmax_schemas.reads import ModelUpdate

KeptEvent = HandLearned | ActionSent | ShadowDecided | HandOpened | Standing | SeatChosen | IncidentSeen

# A server can cause incidents without end, so only the latest are kept.
INCIDENTS_KEPT = 100_000
_TRIM_EVERY = 1000
# The supervisor does nothing else while it waits for another program's lock.
_LOCK_WAIT_S = 0.25
# These are small and seldom read, so they are verified at each use and not only at the start.
_ALWAYS_VERIFIED = {"open_hands", "models", "model_rows", "state"}

CHECKED_RECORDINGS_KEY = "checked_recordings"


class CheckedRecordings(Message, frozen=True):
    """The recordings that need not be searched again for hands that the store lacks."""

    names: frozenset[str]


class Entry(NamedTuple):
    bot: str
    at: float
    event: KeptEvent | FinishedHand | ModelUpdate


class Store(StoreReader):
    """Made if need be, and migrated. If it is damaged, it is set aside and its intact rows take its place."""

    salvaged_at = 0.0
    """When that last happened, in Unix seconds."""

    def write(
        self,
        entries: Iterable[Entry],
        states: Iterable[tuple[str, Message]] = (),
        earlier: StoreReader | None = None,
    ) -> None:
        """In one transaction, and after all the rows of the `earlier` store."""
        with self._transaction():
            if earlier:
                tables.merge(self._db, earlier.every_row())
            for entry in entries:
                self._add(entry)
            self._set_states(states)

    def rename_bots(self, new_names: Mapping[str, str], states: Iterable[tuple[str, Message]]) -> None:
        """In one transaction. Each goes by way of a name that no bot can have, so that two can swap."""
        steps = [(old, f"/{old}") for old in new_names] + [(f"/{old}", new) for old, new in new_names.items()]
        self._db.create_function("checksum", -1, tables.checksum)
        with self._transaction():
            for table in TABLES:
                first, *others = tables.checked_columns(table)
                if first == "bot":
                    checksum = f"checksum('{table}', ?2, {', '.join(others)})"
                    update = f"UPDATE {table} SET bot = ?2, checksum = {checksum} WHERE bot = ?1"
                    self._db.executemany(update, steps)
            self._set_states(states)

    def is_in_place(self) -> bool:
        """False once its files have been deleted or moved. They can still be used while they are open."""
        return self._file_ids() == self._opened_ids

    def put_back(self) -> None:
        """Write the open store to its path again."""
        self._replace_file(self.copy_to, "displaced")

    def _open(self) -> None:
        self._files = store_files(self.path)
        try:
            self._connect_to_write()
        except Damaged as damage:
            self._salvage(damage)

    def _connect_to_write(self) -> None:
        self._version, self._verified = 0, set()
        # SQLite gives its side files the mode of this one.
        with suppress(OSError):
            self.path.touch(0o600, exist_ok=False)
        with self._translating_errors():
            self._db = self._connect(self.path.absolute().as_uri(), _LOCK_WAIT_S)
            self._read_version()
            self._check_integrity(1)
            for table in TABLES if self._version else ():
                self._verify_rows(table)
            # In WAL mode a power cut may lose the last commits, but never leaves half of one.
            self._db.execute("PRAGMA synchronous = NORMAL")
            self._db.execute(f"PRAGMA journal_size_limit = {8 * 2**20}")
            # A freed page is wiped, so that a salvage cannot bring its rows back.
            self._db.execute("PRAGMA secure_delete = ON")
            self._require_writable_header()
            self._db.execute("PRAGMA journal_mode = WAL")
            tables.migrate(self._db, self._version)
            # The write-ahead log is made at the first read.
            self._read_version()
        self._verified, self._opened_ids = set(tables.layout(self._version)), self._file_ids()

    def _require_writable_header(self) -> None:
        """One byte of the header tells SQLite that it may only read the file."""
        try:
            self._db.execute("BEGIN")
            self._db.execute(f"PRAGMA user_version = {self._version}")
        except sqlite3.OperationalError as error:
            files = filter(Path.exists, self._files)
            if error.sqlite_errorcode == sqlite3.SQLITE_READONLY and all(
                os.access(f, os.W_OK) for f in files
            ):
                raise Damaged("its header is wrong") from None
        finally:
            self._db.rollback()

    def _salvage(self, damage: Damaged) -> None:
        def fill(new: sqlite3.Connection) -> None:
            salvage(self.path, new)
            new.execute("DELETE FROM state WHERE key = ?", (CHECKED_RECORDINGS_KEY,))

        if disk.free_bytes(self.path.parent) < disk.used_bytes([self.path]):
            raise SixmaxError(f"{self.path} is damaged ({damage}), and the disk has no room for a new one")
        kept = self._replace_file(fill, "damaged")
        self.salvaged_at = time.time()
        self._tell(
            f"{self.path} was damaged ({damage}), and is set aside as {kept}. Its intact rows are saved: "
            f"{self._saved()}. Each start looks for missing hands in the recordings"
        )

    def _replace_file(self, fill: Callable[[sqlite3.Connection], None], why: str) -> str | None:
        """Go on in a new file. Returns the name under which whatever stood at the path is kept."""
        try:
            with atomic_write(self.path, private=True) as draft:
                with closing(sqlite3.connect(draft, isolation_level=None)) as new:
                    fill(new)
                kept = set_aside(self.path, why)
                self.close()
        except (sqlite3.Error, OSError) as error:
            raise SixmaxError(f"cannot write {self.path} again: {disk.cause(error, self.path)}") from None
        self._connect_to_write()
        return kept

    def _file_ids(self) -> list[int | None]:
        return [disk.file_id(path) for path in self._files]

    def _rows(self, table: str, query: str, *values: object) -> Iterator[Any]:
        self._verified -= _ALWAYS_VERIFIED
        try:
            return iter(list(super()._rows(table, query, *values)))
        except Damaged as damage:
            self._salvage(damage)
            return super()._rows(table, query, *values)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """If it fails on damage, the store is salvaged, so that the next attempt can succeed."""
        try:
            with self._translating_errors(), self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield
        except Damaged as damage:
            self._salvage(damage)
            raise

    def _add(self, entry: Entry) -> None:
        bot, at, event = entry
        match event:
            case HandLearned(hand, update):
                self._add(Entry(bot, at, hand))
                self._update_model(bot, update)
            case FinishedHand(hand_id=hand_id):
                self._insert(bot, at, event)
                self._db.execute("DELETE FROM open_hands WHERE bot = ? AND hand_id = ?", (bot, hand_id))
            case ModelUpdate():
                self._update_model(bot, event)
            case ActionSent(record):
                self._insert(bot, at, record)
            case HandOpened(hand_id):
                query = "SELECT 1 FROM hands WHERE bot = ? AND hand_id = ?"
                if not self._db.execute(query, (bot, hand_id)).fetchone():
                    self._insert(bot, at, event)
            case ShadowDecided():
                self._insert(bot, at, event)
            case _:
                if (self._insert(bot, at, event) or 0) % _TRIM_EVERY == 0:
                    self._trim_incidents()

    def _insert(self, bot: str, at: float, message: StoredMessage) -> int | None:
        table, row = tables.row_of(bot, at, message)
        return tables.insert(self._db, table, row | {"data": tables.encode(message)})

    def _set_states(self, states: Iterable[tuple[str, Message]]) -> None:
        for key, value in states:
            tables.insert(self._db, "state", {"key": key, "data": tables.encode(value)})

    def _update_model(self, bot: str, update: ModelUpdate) -> None:
        self._verify_rows("models")
        row = self._db.execute("SELECT hands_seen FROM models WHERE bot = ?", (bot,)).fetchone()
        if row and update.hands_seen < row[0]:
            return
        tables.insert(self._db, "models", {"bot": bot, "hands_seen": update.hands_seen})
        self._db.executemany(
            "DELETE FROM model_rows WHERE bot = ? AND key = ?", [(bot, key) for key in update.dropped]
        )
        # A replaced row takes a new id, so rows load with the most recently changed last.
        for changed in update.rows:
            tables.insert(self._db, "model_rows", {"bot": bot, "key": changed.key, "data": changed.data})

    def _trim_incidents(self) -> None:
        self._db.execute(
            """DELETE FROM events WHERE kind = ?1 AND id <=
               (SELECT id FROM events WHERE kind = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)""",
            (IncidentSeen.__name__, INCIDENTS_KEPT),
        )
