"""Write hands, decisions and opponent reads to SQLite. Writing any of them twice does no harm."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from sixmax_actors.storage.store_format import migrate
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_schemas.events import (
    ActionSent,
    HandLearned,
    HandOpened,
    IncidentSeen,
    SeatChosen,
    ShadowDecided,
    Standing,
)
from sixmax_schemas.message import Message
from sixmax_schemas.reads import ModelUpdate

KeptEvent = HandLearned | ActionSent | ShadowDecided | HandOpened | Standing | SeatChosen | IncidentSeen

# A server can cause incidents without end, so only the latest are kept.
INCIDENTS_KEPT = 100_000
_TRIM_EVERY = 1000


class Entry(NamedTuple):
    bot: str
    at: float
    event: KeptEvent | ModelUpdate


class Store(StoreReader):
    def write(self, entries: Iterable[Entry], states: Iterable[tuple[str, Message]] = ()) -> None:
        """In one transaction, so that a hand and what it taught are both there or both missing."""
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            for entry in entries:
                self._add(entry)
            for key, value in states:
                self._db.execute("REPLACE INTO state VALUES (?, ?)", (key, self._codec.encode(value)))

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, isolation_level=None, timeout=0.25, check_same_thread=False)

    def _prepare(self, version: int) -> None:
        self._db.execute("PRAGMA journal_mode = WAL")
        # In WAL mode a power cut may then lose the last commits, but never leaves half of one.
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._db.execute(f"PRAGMA journal_size_limit = {8 * 2**20}")
        migrate(self._db, version)

    def _add(self, entry: Entry) -> None:
        bot, at, event = entry
        encode = self._codec.encode
        match event:
            case HandLearned(hand, update):
                self._insert("hands", bot, hand.hand_id, at, hand.profit, encode(hand))
                self._db.execute("DELETE FROM open_hands WHERE bot = ? AND hand_id = ?", (bot, hand.hand_id))
                self._update_model(bot, update)
            case ModelUpdate():
                self._update_model(bot, event)
            case ActionSent(record):
                turn = record.snapshot
                self._insert("decisions", bot, turn.hand_id, turn.turn_token, encode(record))
            case ShadowDecided(hand_id, turn_token, policy_version):
                self._insert("shadows", bot, hand_id, turn_token, policy_version, at, encode(event))
            case HandOpened(hand_id):
                if not self.has_hand(bot, hand_id):
                    self._insert("open_hands", bot, hand_id, at, encode(event))
            case _:
                if self._insert("events", bot, type(event).__name__, at, encode(event)) % _TRIM_EVERY == 0:
                    self._trim_incidents()

    def _insert(self, table: str, *values: object) -> int:
        marks = ", ".join("?" * len(values))
        cursor = self._db.execute(f"INSERT OR IGNORE INTO {table} VALUES (NULL, {marks})", values)
        return cursor.lastrowid or 0

    def _update_model(self, bot: str, update: ModelUpdate) -> None:
        row = self._db.execute("SELECT hands_seen FROM models WHERE bot = ?", (bot,)).fetchone()
        if row and update.hands_seen < row[0]:
            return
        self._db.execute("REPLACE INTO models VALUES (?, ?)", (bot, update.hands_seen))
        self._db.executemany(
            "DELETE FROM model_rows WHERE bot = ? AND key = ?", [(bot, key) for key in update.dropped]
        )
        # A replaced row takes a new id, so rows load with the most recently changed last.
        self._db.executemany(
            "REPLACE INTO model_rows VALUES (NULL, ?, ?, ?)", [(bot, r.key, r.data) for r in update.rows]
        )

    def _trim_incidents(self) -> None:
        self._db.execute(
            """DELETE FROM events WHERE kind = ?1 AND id <=
               (SELECT id FROM events WHERE kind = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)""",
            (IncidentSeen.__name__, INCIDENTS_KEPT),
        )
