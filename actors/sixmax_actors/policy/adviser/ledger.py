"""How many tokens the adviser has spent today."""

import fcntl
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import msgspec
from platformdirs.unix import Unix

from sixmax_schemas.advice import TokensSpent
from sixmax_schemas.errors import SixmaxError

_DAY_S = 86_400
_FILE_BYTES = 128


class TokenLedger(Protocol):
    def spend(self, tokens: int) -> int:
        """Add a charge, or a refund when negative, and give today's total."""
        ...


class _Spending(msgspec.Struct, frozen=True):
    day: int
    """UTC days since 1970."""
    tokens: int
    format: int = 1

    def plus(self, tokens: int) -> "_Spending":
        # A clock set back must not open a new allowance. One that was far ahead must not close it until that
        # date, so what was spent then counts as today's.
        today = _today()
        day = self.day if self.day == today + 1 else today
        return _Spending(day, max(0, tokens + (self.tokens if self.day >= today else 0)))


def _today() -> int:
    return int(time.time() // _DAY_S)


class FileLedger:
    """Outlives its process, and is safe to share between processes."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def spend(self, tokens: int) -> int:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with os.fdopen(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                data = file.read(_FILE_BYTES)
                before = msgspec.json.decode(data, type=_Spending) if data else _Spending(_today(), 0)
                after = before.plus(tokens)
                # One write of a fixed size: a crash or a full disk cannot leave the file half made.
                file.seek(0)
                file.write(msgspec.json.encode(after).ljust(_FILE_BYTES))
        except OSError as error:
            raise SixmaxError(
                f"cannot keep the adviser's spending in {self._path}: {error.strerror}"
            ) from None
        except msgspec.DecodeError:
            raise SixmaxError(
                f"{self._path} is damaged: delete it to count today's spending from 0"
            ) from None
        return after.tokens


class ReportingLedger:
    """For an actor, which writes no files: it reports each charge to the supervisor, which does."""

    def __init__(self, spent_today: int, report: Callable[[TokensSpent], None]) -> None:
        self._spending = _Spending(_today(), spent_today)
        self._report = report

    def spend(self, tokens: int) -> int:
        self._spending = self._spending.plus(tokens)
        if tokens:
            self._report(TokensSpent(tokens))
        return self._spending.tokens


def user_ledger() -> FileLedger:
    """The one that every `Engine` of this user shares, so that a duel's many engines have one cap."""
    # On macOS too, where earlier releases kept it in the same place.
    return FileLedger(Unix("sixmax").user_state_path / "adviser-spending.json")
