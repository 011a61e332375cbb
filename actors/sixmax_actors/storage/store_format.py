"""The store's tables, their versions, and how a message becomes a blob."""

import sqlite3
import zlib
from pathlib import Path
from typing import TypeVar

import msgspec

from sixmax_schemas.decision import DecisionIntent, DecisionRecord, DecisionSnapshot, Option, Player
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.message import Message, pack, unpack
from sixmax_schemas.poker import ACTIONS, STREETS, Move

M = TypeVar("M", bound=Message)

APPLICATION_ID = int.from_bytes(b"6max")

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
)


def store_version(db: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file. Another program's database and a newer store are refused."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    (application,) = db.execute("PRAGMA application_id").fetchone()
    if application != APPLICATION_ID and db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise SixmaxError(f"{path} is not a sixmax store")
    if version > len(MIGRATIONS):
        raise SixmaxError(
            f"{path} is a version {version} store, and this sixmax reads up to {len(MIGRATIONS)}: upgrade it"
        )
    return int(version)


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Each step commits whole or not at all."""
    for number, step in enumerate(MIGRATIONS[version:], version + 1):
        with db:
            db.executescript(
                f"BEGIN; {step}; PRAGMA user_version = {number}; PRAGMA application_id = {APPLICATION_ID};"
            )
            if number == 1:
                db.execute("INSERT INTO dictionary VALUES (?)", (_field_names(),))


class Codec:
    """MessagePack, deflated against the store's own dictionary.

    Field names are most of a message, and one message is too short for deflate to learn them from.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        (self._dictionary,) = db.execute("SELECT data FROM dictionary").fetchone()

    def encode(self, message: Message) -> bytes:
        deflater = zlib.compressobj(zdict=self._dictionary)
        return deflater.compress(pack(message)) + deflater.flush()

    def decode(self, data: bytes, expected: type[M]) -> M:
        return unpack(zlib.decompressobj(zdict=self._dictionary).decompress(data), expected)


def _field_names() -> bytes:
    kinds = (FinishedHand, HandPlayer, DecisionRecord, DecisionIntent, Option, DecisionSnapshot, Player, Move)
    names = [name for kind in kinds for name in (kind.__name__, *kind.__struct_fields__)]
    return msgspec.msgpack.encode([*STREETS, *ACTIONS, *names])
