"""Read a store one row at a time, also while a fleet writes to it."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar

import msgspec

from sixmax_actors.storage.store_format import Codec, store_version
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import HandOpened, IncidentSeen, SeatChosen, ShadowDecided, Standing
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.message import Message
from sixmax_schemas.reads import ModelRow, ModelState

M = TypeVar("M", bound=Message)
E = TypeVar("E", Standing, SeatChosen, IncidentSeen)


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


class StoreReader:
    """Sees the store as it was when opened. A `bot` of None means all of them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._reading():
            self._db = self._connect()
            try:
                self._prepare(store_version(self._db, path))
                self._codec = Codec(self._db)
            except BaseException:
                self._db.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def bots(self) -> list[str]:
        return [bot for (bot,) in self._rows("SELECT DISTINCT bot FROM hands ORDER BY bot")]

    def count_hands(self, bot: str | None = None) -> int:
        return int(next(self._rows(f"SELECT count(*) FROM hands WHERE {_of(bot)}", bot))[0])

    def has_hand(self, bot: str, hand_id: str) -> bool:
        return any(self._rows("SELECT 1 FROM hands WHERE bot = ? AND hand_id = ?", bot, hand_id))

    def latest_hand_ids(self, bot: str, count: int) -> list[str]:
        """The latest last."""
        rows = self._rows("SELECT hand_id FROM hands WHERE bot = ? ORDER BY id DESC LIMIT ?", bot, count)
        return [hand_id for (hand_id,) in rows][::-1]

    def hands(self, bot: str | None = None, *, decisions: bool = True) -> Iterator[StoredHand]:
        """In the order played."""
        query = f"SELECT bot, hand_id, at, data FROM hands WHERE {_of(bot)} ORDER BY id"
        for name, hand_id, at, data in self._rows(query, bot):
            records = self.decisions(name, hand_id) if decisions else ()
            yield StoredHand(name, at, self._decode(data, FinishedHand), records)

    def unfinished_hands(self, bot: str | None = None) -> Iterator[StoredEvent[HandOpened]]:
        """Hands that were dealt and whose end was never seen, so they are unpriced. One may be in play."""
        query = f"SELECT bot, at, data FROM open_hands WHERE {_of(bot)} ORDER BY id"
        for name, at, data in self._rows(query, bot):
            yield StoredEvent(name, at, self._decode(data, HandOpened))

    def decisions(self, bot: str, hand_id: str) -> tuple[DecisionRecord, ...]:
        rows = self._rows("SELECT id, data FROM decisions WHERE bot = ? AND hand_id = ?", bot, hand_id)
        return tuple(self._decode(data, DecisionRecord) for _, data in sorted(rows))

    def shadows(self, bot: str | None = None) -> Iterator[StoredShadow]:
        query = f"""
            SELECT bot, at, shadows.data, decisions.data
            FROM shadows LEFT JOIN decisions USING (bot, hand_id, turn_token)
            WHERE {_of(bot)} ORDER BY shadows.id"""
        for name, at, shadow, real in self._rows(query, bot):
            record = self._decode(real, DecisionRecord) if real else None
            yield StoredShadow(name, at, self._decode(shadow, ShadowDecided), record)

    def events(self, kind: type[E], bot: str | None = None) -> Iterator[StoredEvent[E]]:
        query = f"SELECT bot, at, data FROM events WHERE {_of(bot)} AND kind = ?2 ORDER BY id"
        for name, at, data in self._rows(query, bot, kind.__name__):
            yield StoredEvent(name, at, self._decode(data, kind))

    def hands_seen(self, bot: str) -> int:
        return next((n for (n,) in self._rows("SELECT hands_seen FROM models WHERE bot = ?", bot)), 0)

    def model_state(self, bot: str) -> ModelState:
        rows = self._rows("SELECT key, data FROM model_rows WHERE bot = ? ORDER BY id", bot)
        return ModelState(self.hands_seen(bot), tuple(ModelRow(key, data) for key, data in rows))

    def state(self, key: str, expected: type[M]) -> M | None:
        rows = self._rows("SELECT data FROM state WHERE key = ?", key)
        return next((self._decode(data, expected) for (data,) in rows), None)

    def _connect(self) -> sqlite3.Connection:
        if not self.path.is_file():
            raise SixmaxError(f"there is no store at {self.path}: play some hands, or pass --data-dir")
        # SQLite makes a side file even to read, unless it is told that nobody can be writing.
        at_rest = not os.access(self.path.parent, os.W_OK) and not Path(f"{self.path}-wal").exists()
        uri = f"{self.path.absolute().as_uri()}?mode=ro{'&immutable=1' if at_rest else ''}"
        return sqlite3.connect(uri, uri=True, isolation_level=None)

    def _prepare(self, version: int) -> None:
        if version == 0:
            raise SixmaxError(f"{self.path} holds no hands yet")
        self._db.execute("BEGIN")

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        with self._reading():
            # Not `yield from`, which would close the cursor late, when the store may be closed.
            cursor = self._db.execute(query, values)
            while row := cursor.fetchone():
                yield row

    def _decode(self, data: bytes, expected: type[M]) -> M:
        try:
            return self._codec.decode(data, expected)
        except (zlib.error, msgspec.DecodeError) as error:
            raise SixmaxError(f"the store {self.path} is damaged: {error}") from None

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise SixmaxError(f"cannot open the store {self.path}: {error}") from None


def _of(bot: str | None) -> str:
    """A condition on the first parameter, in a form that lets SQLite use its index."""
    return "?1 IS NULL" if bot is None else "bot = ?1"
