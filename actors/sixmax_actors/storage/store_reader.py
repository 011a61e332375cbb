"""Read a store of any version one row at a time, also while a fleet writes to it and when it is damaged."""

import logging
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar

import msgspec

from sixmax_actors.storage import disk, tables
from sixmax_actors.storage.datadir import overflow_of
from sixmax_actors.storage.salvage import salvage
from sixmax_actors.storage.tables import TABLES, VERSION, Row
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import HandOpened, IncidentSeen, SeatChosen, ShadowDecided, Standing
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.message import Message
from sixmax_schemas.reads import ModelRow, ModelState

T = TypeVar("T")
M = TypeVar("M", bound=Message)
E = TypeVar("E", Standing, SeatChosen, IncidentSeen)

log = logging.getLogger(__name__)

# A version from here up is no release's, but a damaged header.
_NO_VERSION = 2**16
_CLOCKS_AGREE_S = 3600
# SQLITE_ERROR is a query that no longer fits the schema.
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_TOOBIG, sqlite3.SQLITE_ERROR)


class StoredHand(NamedTuple):
    bot: str
    at: float
    """When it was stored, in Unix seconds."""
    hand: FinishedHand
    decisions: tuple[DecisionRecord, ...]


class StoredShadow(NamedTuple):
    bot: str
    at: float
    shadow: ShadowDecided
    real: DecisionRecord | None


class StoredEvent(NamedTuple, Generic[M]):
    bot: str
    at: float
    event: M


class NoStore(SixmaxError):
    """The file is missing, or was never filled."""


class Damaged(SixmaxError):
    """Its text is the first fault found."""


class StoreReader:
    """Sees the store as it was when opened. A `bot` of None means all of them.

    Each table is verified whole before its first use, as damage can also hide a row from a query. At any
    damage `on_problem` is told, and reading goes on in a temporary copy of the rows that can be saved.
    """

    def __init__(self, path: Path, on_problem: Callable[[str], None] = log.warning) -> None:
        self.path = path
        self.problems: list[str] = []
        self._on_problem = on_problem
        self._connections = ExitStack()
        self._verified: set[str] = set()
        self._version = 0
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connections.close()

    def bots(self) -> list[str]:
        return [bot for (bot,) in self._rows("hands", "SELECT DISTINCT bot FROM hands ORDER BY bot")]

    def count_hands(self, bot: str | None = None) -> int:
        return int(next(self._rows("hands", f"SELECT count(*) FROM hands WHERE {_of(bot)}", bot))[0])

    def lost_hands(self) -> dict[str, int]:
        """By bot, how many of the hands that it has finished are not here."""
        self.verify("hands", "models")
        counts = self._rows("models", "SELECT bot, hands_seen FROM models")
        return {bot: lost for bot, seen in counts if (lost := seen - self.count_hands(bot)) > 0}

    def has_hand(self, bot: str, hand_id: str) -> bool:
        return any(self._rows("hands", "SELECT 1 FROM hands WHERE bot = ? AND hand_id = ?", bot, hand_id))

    def hands_beginning(self, prefix: str, bot: str | None, most: int) -> list[tuple[str, str]]:
        """The id and bot of hands whose ids begin so, finished or not. One with just that id is first."""
        where = f"WHERE {_of(bot)} AND hand_id >= ?2 AND hand_id < ?2 || char(0x10FFFF)"
        found: set[tuple[str, str]] = set()
        for table in ("hands", "open_hands", "decisions"):
            # Only a hand whose start and end were both missed needs the last, which has no index for this.
            if found and table == "decisions":
                break
            query = f"SELECT DISTINCT hand_id, bot FROM {table} {where} ORDER BY hand_id LIMIT ?3"
            found.update(self._rows(table, query, bot, prefix, most))
        return sorted(found)[:most]

    def hand_ids(self) -> Iterator[str]:
        return (hand_id for (hand_id,) in self._rows("hands", "SELECT hand_id FROM hands"))

    def latest_hand_ids(self, bot: str, count: int) -> list[str]:
        """The latest last."""
        query = "SELECT hand_id FROM hands WHERE bot = ? ORDER BY at DESC, id DESC LIMIT ?"
        return [hand_id for (hand_id,) in self._rows("hands", query, bot, count)][::-1]

    def hands(
        self,
        bot: str | None = None,
        *,
        decisions: bool = True,
        hand_id: str | None = None,
        since: float | None = None,
        until: float | None = None,
        opponent: str | None = None,
        latest_first: bool = False,
    ) -> Iterator[StoredHand]:
        """In the order played. `since` and `until` are in Unix seconds."""
        self.verify("hands", *["decisions"] * decisions, *["opponents"] * (opponent is not None))
        conditions: dict[str, object] = {"bot = ?": bot, "hand_id = ?": hand_id, "at >= ?": since}
        conditions["at < ?"] = until
        checksum, order = "NULL", "id DESC" if latest_first else "id"
        if self._version > 1:
            conditions["id IN (SELECT hand FROM opponents WHERE name = ?)"] = opponent
            # A hand that is recovered from a recording is stored after later ones.
            checksum, order = "checksum", "at DESC, id DESC" if latest_first else "at, id"
        given = {condition: value for condition, value in conditions.items() if value is not None}
        query = (
            f"SELECT bot, at, data, {checksum} FROM hands WHERE {' AND '.join(given) or 1} ORDER BY {order}"
        )
        for name, at, data, checked in self._rows("hands", query, *given.values()):
            hand: FinishedHand = self._decode(data, FinishedHand)
            if opponent is None or any(p.name == opponent and p.seat != hand.hero_seat for p in hand.players):
                records = self.decisions(name, hand.hand_id) if decisions else ()
                yield StoredHand(name, self._likely_time(at, hand) if checked is None else at, hand, records)

    def unfinished_hands(self, bot: str | None = None) -> Iterator[StoredEvent[HandOpened]]:
        """Hands that were dealt and whose end was never seen, so they are unpriced. One may be in play."""
        query = f"SELECT bot, at, data FROM open_hands WHERE {_of(bot)} ORDER BY id"
        for name, at, data in self._rows("open_hands", query, bot):
            yield StoredEvent(name, at, self._decode(data, HandOpened))

    def decisions(self, bot: str, hand_id: str) -> tuple[DecisionRecord, ...]:
        query = "SELECT id, data FROM decisions WHERE bot = ? AND hand_id = ?"
        rows = sorted(self._rows("decisions", query, bot, hand_id))
        return tuple(self._decode(data, DecisionRecord) for _, data in rows)

    def shadows(self, bot: str | None = None) -> Iterator[StoredShadow]:
        self.verify("decisions")
        query = f"""
            SELECT bot, at, shadows.data, decisions.data
            FROM shadows LEFT JOIN decisions USING (bot, hand_id, turn_token)
            WHERE {_of(bot)} ORDER BY shadows.id"""
        for name, at, shadow, real in self._rows("shadows", query, bot):
            record = self._decode(real, DecisionRecord) if real else None
            yield StoredShadow(name, at, self._decode(shadow, ShadowDecided), record)

    def events(self, kind: type[E], bot: str | None = None) -> Iterator[StoredEvent[E]]:
        query = f"SELECT bot, at, data FROM events WHERE {_of(bot)} AND kind = ?2 ORDER BY id"
        for name, at, data in self._rows("events", query, bot, kind.__name__):
            yield StoredEvent(name, at, self._decode(data, kind))

    def hands_seen(self, bot: str) -> int:
        return next(
            (n for (n,) in self._rows("models", "SELECT hands_seen FROM models WHERE bot = ?", bot)), 0
        )

    def model_state(self, bot: str) -> ModelState:
        rows = self._rows("model_rows", "SELECT key, data FROM model_rows WHERE bot = ? ORDER BY id", bot)
        return ModelState(self.hands_seen(bot), tuple(ModelRow(key, data) for key, data in rows))

    def state(self, key: str, expected: type[M]) -> M | None:
        rows = self._rows("state", "SELECT data FROM state WHERE key = ?", key)
        return next((self._decode(data, expected) for (data,) in rows), None)

    def every_row(self) -> Iterator[tuple[str, Row]]:
        """With its table's name, for `tables.merge`."""
        self.verify(*TABLES)
        with self._translating_errors():
            yield from ((table, row) for table in TABLES for row in self._named_rows(table))

    def copy_to(self, target: sqlite3.Connection) -> None:
        self.verify(*tables.layout(VERSION))
        self._db.backup(target)

    def verify(self, *names: str) -> None:
        try:
            for name in names:
                if name not in self._verified and tables.layout(self._version).get(name):
                    with self._translating_errors():
                        self._check_integrity(name)
                        self._verify_rows(name)
                    self._verified.add(name)
        except Damaged as damage:
            self._salvage(damage)

    def skip_verification(self) -> None:
        """For `look_up`. Each message that is read still has zlib's checksum."""
        self._verified.update(tables.layout(VERSION))

    def _open(self) -> None:
        if not self.path.is_file():
            raise NoStore(f"there is no store at {self.path}: play some hands, or pass --data-dir")
        with ExitStack() as stack:
            # Opened first, so that its hands are in one or the other if a fleet moves them just now.
            overflow = None
            with suppress(NoStore):
                overflow = stack.enter_context(StoreReader(overflow_of(self.path), self._tell))
            try:
                self._connect_to_read()
            except Damaged as damage:
                self._salvage(damage)
            if self._version == 0:
                raise NoStore(f"{self.path} holds no hands yet")
            if overflow:
                with self._temporary_copy() as copy:
                    self.copy_to(copy)
                    tables.migrate(copy, self._version)
                    with copy:
                        copy.execute("BEGIN")
                        tables.merge(copy, overflow.every_row())

    def _connect_to_read(self) -> None:
        # SQLite makes a side file even to read, unless it is told that nobody can be writing.
        no_room = not os.access(self.path.parent, os.W_OK) or disk.is_full(self.path.parent)
        at_rest = no_room and not Path(f"{self.path.resolve()}-wal").exists()
        with self._translating_errors():
            self._db = self._connect(f"{self.path.absolute().as_uri()}?mode=ro&immutable={at_rest:d}")
            self._db.execute("BEGIN")
            self._read_version()

    def _connect(self, uri: str, timeout_s: float = 5.0) -> sqlite3.Connection:
        db = sqlite3.connect(uri, timeout_s, uri=True, isolation_level=None, check_same_thread=False)
        return self._connections.enter_context(closing(db))

    def _read_version(self) -> None:
        """It is 0 for an empty file. Another program's database and a newer store are refused."""
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        (application,) = self._db.execute("PRAGMA application_id").fetchone()
        roots = dict(self._db.execute("SELECT name, rootpage FROM sqlite_master WHERE rootpage"))
        if not roots and not application:
            return
        if application != tables.APPLICATION_ID and not roots.keys() & {"hands_by_bot", "model_rows"}:
            raise SixmaxError(f"{self.path} is not a sixmax store")
        if application == tables.APPLICATION_ID and VERSION < version < _NO_VERSION:
            raise SixmaxError(
                f"{self.path} is a version {version} store, and this sixmax reads up to {VERSION}: "
                "upgrade it. If no newer sixmax has opened it, its header is damaged: see docs/data.md"
            )
        if application != tables.APPLICATION_ID or not 0 < version <= VERSION:
            raise Damaged("its header is wrong")
        for name, columns in tables.layout(version).items():
            if name not in roots or tables.columns_in(self._db, name) != columns:
                raise Damaged(f"the schema of {name} is wrong")
        if len(set(roots.values())) < len(roots):
            raise Damaged("two tables begin at one page")
        self._version = version

    def _verify_rows(self, table: str) -> None:
        for number, row in enumerate(self._named_rows(table) if table in TABLES else (), 1):
            if not tables.is_intact(table, row):
                raise Damaged(f"row {number} of {table} fails its checksum")

    def _check_integrity(self, scope: str | int) -> None:
        """SQLite's check of pages and indexes: of one table by name, or of the file up to so many faults."""
        (fault,) = self._db.execute(f"PRAGMA integrity_check({scope})").fetchone()
        if fault != "ok":
            raise Damaged(fault.removeprefix("*** in database main ***\n").partition("\n")[0])

    def _named_rows(self, table: str) -> Iterator[Row]:
        cursor = self._db.execute(f"SELECT * FROM {table} ORDER BY rowid")
        names = [column[0] for column in cursor.description]
        return (dict(zip(names, row, strict=True)) for row in cursor)

    def _salvage(self, damage: Damaged) -> None:
        with self._temporary_copy() as copy:
            salvage(self.path, copy)
        if not any(self.every_row()):
            raise SixmaxError(f"{self.path} is not a store, or nothing is left of it: {damage}")
        self._tell(f"{self.path} is damaged ({damage}), so only its intact rows are used: {self._saved()}")

    def _saved(self) -> str:
        lost = sum(self.lost_hands().values())
        return f"{self.count_hands():,} hands" + (f", with {lost:,} missing" if lost else "")

    @contextmanager
    def _temporary_copy(self) -> Iterator[sqlite3.Connection]:
        """An empty database to fill, which is read from then on. SQLite keeps it private, and removes it."""
        try:
            yield (copy := self._connect(""))
        except (sqlite3.Error, OSError) as error:
            raise SixmaxError(f"cannot make a temporary copy of {self.path}: {error}") from None
        self._db, self._version, self._verified = copy, VERSION, set(tables.layout(VERSION))

    def _likely_time(self, at: float, hand: FinishedHand) -> float:
        """No checksum covers a time that version 1 stored, so it is checked against the server's."""
        if (ended_at := server_time(hand)) is None or abs(at - ended_at) <= _CLOCKS_AGREE_S:
            return at
        self._tell(f"{self.path}: where a hand's time is far from the server's, the server's is used")
        return ended_at

    def _tell(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)
            self._on_problem(problem)

    def _rows(self, table: str, query: str, *values: object) -> Iterator[Any]:
        self.verify(table)
        with self._translating_errors():
            # Not `yield from`, which would close the cursor late, when the store may be closed.
            cursor = self._db.execute(query, values)
            while row := cursor.fetchone():
                yield row

    def _decode(self, data: bytes, expected: type[M]) -> M:
        try:
            message: M = tables.decode(data, expected)
        except (zlib.error, msgspec.DecodeError) as error:
            raise SixmaxError(f"a row of {self.path} cannot be read: {error}") from None
        return message

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError:
            raise Damaged("its schema is garbled") from None
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", None)
            garbled_text = code is None and isinstance(error, sqlite3.OperationalError)
            if garbled_text or code == sqlite3.SQLITE_IOERR_READ or (code or 0) & 0xFF in _DAMAGE_CODES:
                raise Damaged(str(error)[:100]) from None
            raise SixmaxError(f"cannot use the store {self.path}: {disk.cause(error, self.path)}") from None


def look_up(path: Path, question: Callable[[StoreReader], T], on_problem: Callable[[str], None]) -> T:
    """Answers from a few rows, with no table verified. If that fails, which damage may cause, it verifies."""
    with StoreReader(path, on_problem) as store, suppress(SixmaxError):
        store.skip_verification()
        return question(store)
    with StoreReader(path, on_problem) as store:
        return question(store)


def server_time(hand: FinishedHand) -> float | None:
    """When the server says that the hand ended, in Unix seconds."""
    try:
        ended = datetime.fromisoformat(hand.ended_at)
    except ValueError:
        return None
    return ended.timestamp() if ended.tzinfo else None


def _of(bot: str | None) -> str:
    """A condition on the first parameter, in a form that lets SQLite use its index."""
    return "?1 IS NULL" if bot is None else "bot = ?1"
