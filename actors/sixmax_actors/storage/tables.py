"""The store's tables and columns: their versions, what goes in each row, and how a row is checked.

To add a column, append a step to `MIGRATIONS` and fill the column in `row_of`.
"""

import sqlite3
import zlib
from collections.abc import Iterable
from contextlib import closing
from functools import cache
from typing import Any, NamedTuple

import msgspec

from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import HandOpened, IncidentSeen, SeatChosen, ShadowDecided, Standing
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.message import Message, pack, unpack
from sixmax_schemas.reads import ModelRow, ModelState

APPLICATION_ID = int.from_bytes(b"6max")
PAGE_BYTES = 4096

# Each step takes a store from one version to the next. Append a step; never change a released one.
MIGRATIONS = (
    """
    CREATE TABLE dictionary (data BLOB NOT NULL);
    CREATE TABLE hands (
        id INTEGER PRIMARY KEY, bot TEXT NOT NULL, hand_id TEXT NOT NULL, at REAL NOT NULL,
        profit INTEGER, data BLOB NOT NULL, UNIQUE (bot, hand_id));
    CREATE INDEX hands_by_bot ON hands (bot);
    CREATE TABLE open_hands (
        id INTEGER PRIMARY KEY, bot TEXT NOT NULL, hand_id TEXT NOT NULL, at REAL NOT NULL,
        data BLOB NOT NULL, UNIQUE (bot, hand_id));
    CREATE TABLE decisions (
        id INTEGER PRIMARY KEY, bot TEXT NOT NULL, hand_id TEXT NOT NULL, turn_token TEXT NOT NULL,
        data BLOB NOT NULL, UNIQUE (bot, hand_id, turn_token));
    CREATE TABLE shadows (
        id INTEGER PRIMARY KEY, bot TEXT NOT NULL, hand_id TEXT NOT NULL, turn_token TEXT NOT NULL,
        policy_version TEXT NOT NULL, at REAL NOT NULL, data BLOB NOT NULL,
        UNIQUE (bot, hand_id, turn_token, policy_version));
    CREATE TABLE models (bot TEXT PRIMARY KEY, hands_seen INTEGER NOT NULL);
    CREATE TABLE model_rows (
        id INTEGER PRIMARY KEY, bot TEXT NOT NULL, key TEXT NOT NULL, data BLOB NOT NULL, UNIQUE (bot, key));
    CREATE TABLE events (
        id INTEGER PRIMARY KEY, bot TEXT NOT NULL, kind TEXT NOT NULL, at REAL NOT NULL, data BLOB NOT NULL);
    CREATE INDEX events_by_kind ON events (kind);
    CREATE TABLE state (key TEXT PRIMARY KEY, data BLOB NOT NULL);
    """,
    """
    ALTER TABLE hands ADD COLUMN checksum INTEGER;
    ALTER TABLE open_hands ADD COLUMN checksum INTEGER;
    ALTER TABLE decisions ADD COLUMN checksum INTEGER;
    ALTER TABLE shadows ADD COLUMN checksum INTEGER;
    ALTER TABLE models ADD COLUMN checksum INTEGER;
    ALTER TABLE model_rows ADD COLUMN checksum INTEGER;
    ALTER TABLE events ADD COLUMN checksum INTEGER;
    ALTER TABLE state ADD COLUMN checksum INTEGER;
    DROP INDEX hands_by_bot;
    CREATE INDEX hands_by_bot ON hands (bot, at);
    CREATE INDEX hands_by_time ON hands (at);
    CREATE INDEX hands_by_id ON hands (hand_id);
    CREATE TABLE opponents (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, hand INTEGER NOT NULL, UNIQUE (name, hand));
    """,
)
VERSION = len(MIGRATIONS)

# The tables whose rows have checksums. The other two, `dictionary` and `opponents`, can be made again.
TABLES = ("hands", "open_hands", "decisions", "shadows", "events", "models", "model_rows", "state")
# In these a new row takes the place of the old. In the others, a row that is written twice is kept once.
_REPLACED = ("models", "model_rows", "state")

StoredMessage = (
    FinishedHand | HandOpened | DecisionRecord | ShadowDecided | Standing | SeatChosen | IncidentSeen
)
Row = dict[str, Any]

# Field names are most of a message, and one message is too short for deflate to learn them from.
# Every stored blob needs exactly these bytes, so never edit them.
_WORDS = """
    preflop flop turn river fold check call raise all_in FinishedHand hand_id number table_id ended_at
    small_blind big_blind players moves board pot whole hero_seat hole profit season policy_version
    HandPlayer seat name position start_stack final_stack blind shown DecisionRecord snapshot intent action
    amount rung policy_version violations error cut_short advice elapsed_s DecisionIntent action amount
    reason reason_code confidence features options policy_version Option action amount value_bb fold_chance
    DecisionSnapshot hand_id turn_token street hole board pot stack bet to_call opponents seat position
    legal min_raise max_raise big_blind players moves whole hands_seen seed Player seat name position stack
    bet put_in folded Move seat street kind added total to_call pot_before all_in forced
"""
_DICTIONARY = msgspec.msgpack.encode(_WORDS.split())

_TYPES: dict[str, type | tuple[type, ...]] = {"TEXT": str, "BLOB": bytes, "INTEGER": int, "REAL": float}
_LATEST_TIME_S = 2**33


class Column(NamedTuple):
    name: str
    type: str
    not_null: int
    primary_key: int


def row_of(bot: str, at: float, message: StoredMessage) -> tuple[str, Row]:
    """The table that keeps a message, and its plain columns there. The message itself goes in `data`."""
    row: Row = {"bot": bot}
    at = float(at)
    match message:
        case FinishedHand():
            return "hands", row | {"hand_id": message.hand_id, "at": at, "profit": message.profit}
        case HandOpened():
            return "open_hands", row | {"hand_id": message.hand_id, "at": at}
        case DecisionRecord(snapshot=turn):
            return "decisions", row | {"hand_id": turn.hand_id, "turn_token": turn.turn_token}
        case ShadowDecided():
            row |= {"hand_id": message.hand_id, "turn_token": message.turn_token}
            return "shadows", row | {"policy_version": message.policy_version, "at": at}
        case _:
            return "events", row | {"kind": type(message).__name__, "at": at}


def encode(message: Message) -> bytes:
    """MessagePack, deflated."""
    deflater = zlib.compressobj(zdict=_DICTIONARY)
    return deflater.compress(pack(message)) + deflater.flush()


def decode(data: bytes, expected: Any) -> Any:
    inflater = zlib.decompressobj(zdict=_DICTIONARY)
    packed = inflater.decompress(data)
    # zlib's own checksum is tried only at the end of the stream.
    if not inflater.eof:
        raise zlib.error("the data is cut short")
    return unpack(packed, expected)


def checksum(table: str, *values: object) -> int:
    """CRC-32 of the values in column order. Nulls are left out, so that a new column spoils no old row."""
    return zlib.crc32(msgspec.msgpack.encode([table, *(value for value in values if value is not None)]))


def is_intact(table: str, row: Row) -> bool:
    if row.get("checksum") is None:
        return _agrees_with_itself(table, row)
    return bool(row["checksum"] == checksum(table, *map(row.get, checked_columns(table))))


def _agrees_with_itself(table: str, row: Row) -> bool:
    """For a row of version 1, which has no checksum: its blob has zlib's, and repeats most other columns."""
    for name, kind, not_null, _ in layout(1)[table]:
        if not isinstance(row.get(name), _TYPES[kind]) and (not_null or row.get(name) is not None):
            return False
    if not 0 <= row.get("at", 0) < _LATEST_TIME_S or not (row.get("bot") or "").isprintable():
        return False
    try:
        if table == "models":
            return bool(row["bot"] and row["hands_seen"] >= 0)
        if table == "model_rows":
            # Imported here because it loads Numba, which reading hands does not need.
            from sixmax_poker.model.opponent_model import OpponentModel

            OpponentModel(ModelState(0, (ModelRow(row["key"], row["data"]),)))
            return True
        if table == "state":
            return bool(row["key"] and decode(row["data"], dict))
        home, plain = row_of(row["bot"], row.get("at", 0), decode(row["data"], StoredMessage))
    except (zlib.error, msgspec.DecodeError, UnicodeError, SixmaxError):
        return False
    return home == table and all(row[name] == value for name, value in plain.items() if name in row)


def insert(db: sqlite3.Connection, table: str, row: Row) -> int | None:
    """The new row's id, or None if it was there already. A row from another store keeps its checksum."""
    values = [row.get(name) for name in checked_columns(table)]
    values.append(row["checksum"] if "checksum" in row else checksum(table, *values))
    cursor = db.execute(
        f"INSERT OR {'REPLACE' if table in _REPLACED else 'IGNORE'} INTO {table} "
        f"({', '.join(checked_columns(table))}, checksum) VALUES ({', '.join('?' * len(values))})",
        values,
    )
    if not cursor.rowcount:
        return None
    if table == "hands":
        _index_opponents(db, cursor.lastrowid, row["data"])
    return cursor.lastrowid


def merge(db: sqlite3.Connection, rows: Iterable[tuple[str, Row]]) -> None:
    """Add another store's rows. Doing so twice changes nothing."""
    # Events have no unique key to tell a repeat by.
    events = set(db.execute("SELECT bot, at, data FROM events"))
    for table, row in rows:
        if table == "events":
            if (event := (row["bot"], row["at"], row["data"])) in events:
                continue
            events.add(event)
        insert(db, table, {"checksum": None} | row)
    db.execute(
        "DELETE FROM open_hands WHERE EXISTS "
        "(SELECT 1 FROM hands WHERE bot = open_hands.bot AND hand_id = open_hands.hand_id)"
    )


def _index_opponents(db: sqlite3.Connection, row_id: int | None, data: bytes) -> None:
    hand: FinishedHand = decode(data, FinishedHand)
    names = [(player.name, row_id) for player in hand.players if player.seat != hand.hero_seat]
    db.executemany("INSERT OR IGNORE INTO opponents (name, hand) VALUES (?, ?)", names)


def migrate(db: sqlite3.Connection, version: int, to: int | None = None) -> None:
    """Each step commits whole or not at all."""
    if version == 0:
        db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
    for number, step in enumerate(MIGRATIONS[version:to], version + 1):
        with db:
            db.executescript(
                f"BEGIN; {step}; PRAGMA user_version = {number}; PRAGMA application_id = {APPLICATION_ID};"
            )
            if number == 1:
                db.execute("INSERT INTO dictionary VALUES (?)", (_DICTIONARY,))
            if number == 2:
                for row_id, data in db.execute("SELECT id, data FROM hands"):
                    _index_opponents(db, row_id, data)


def columns_in(db: sqlite3.Connection, table: str) -> list[Column]:
    query = 'SELECT name, type, "notnull", pk FROM pragma_table_info(?)'
    return [Column(*column) for column in db.execute(query, (table,))]


@cache
def layout(version: int) -> dict[str, list[Column]]:
    """The columns of each table and index in a store of this version. An index has none."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        migrate(db, 0, version)
        return {name: columns_in(db, name) for (name,) in db.execute("SELECT name FROM sqlite_master")}


@cache
def checked_columns(table: str) -> list[str]:
    return [column.name for column in layout(VERSION)[table] if column.name not in ("id", "checksum")]
