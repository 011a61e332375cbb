"""Each season as its last finished day left it, in SQLite: reads run to megabytes, and are replaced daily."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from sixmax.lab.duel.checkpoint import sitting_key
from sixmax.lab.season.day import Season, Setup
from sixmax_schemas.errors import SixmaxError

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"6ssn")
_LOCK_WAIT_S = 60.0


class SeasonCheckpoint:
    """Any number of runs may share one file. A day with a fallback is not kept: its cause may have gone."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as db:
            db.execute("BEGIN IMMEDIATE")
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {FORMAT}")
                db.execute("CREATE TABLE seasons (key TEXT PRIMARY KEY, data BLOB NOT NULL)")
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise SixmaxError(f"{path} is not a season's checkpoint; name another file")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise SixmaxError(f"{path} was written by a newer sixmax")

    def get(self, setup: Setup, number: int) -> Season | None:
        with self._open() as db:
            row = db.execute("SELECT data FROM seasons WHERE key = ?", [_key(setup, number)]).fetchone()
            return msgspec.msgpack.decode(row[0], type=Season) if row else None

    def put(self, setup: Setup, season: Season) -> None:
        if not season.fallbacks:
            with self._open() as db:
                row = _key(setup, season.number), msgspec.msgpack.encode(season)
                db.execute("REPLACE INTO seasons VALUES (?, ?)", row)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path.absolute(), _LOCK_WAIT_S)) as db, db:
                yield db
        except sqlite3.OperationalError as error:
            raise SixmaxError(f"cannot use {self.path}: {error}") from None
        except (sqlite3.DatabaseError, msgspec.DecodeError):
            raise SixmaxError(
                f"{self.path} is not a season's checkpoint, or is damaged; name another file"
            ) from None


def _key(setup: Setup, number: int) -> str:
    rules = setup.days, setup.hands_per_hour, setup.seat, setup.buy_in
    return msgspec.json.encode([sitting_key(setup.sitting(number)), *rules]).decode()
