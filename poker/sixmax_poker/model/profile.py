"""What is remembered about one opponent, and its stored form."""

import zlib

import msgspec
import numpy as np

from sixmax_poker.model import counts
from sixmax_poker.model.action_model import Floats
from sixmax_poker.model.narrowing import Evidence
from sixmax_poker.model.terms import HABITS, PAIRS, Sizing
from sixmax_schemas.errors import SixmaxError

ROW_FORMAT = 1
HALF_LIFE_HANDS = 1000

_FADE = 0.5 ** (1 / HALF_LIFE_HANDS)
_SIZES_AT = HABITS + PAIRS
_COUNTS_AT = _SIZES_AT + 2 * len(Sizing)
_LENGTH = _COUNTS_AT + counts.SIZE

# A player whose last few dozen entries are this many deviations off has been given a new strategy.
_DRIFT_FADE = 0.96
_DRIFT_LIMIT = 4.0
_SETTLED_HANDS = 60


class Row(msgspec.Struct, frozen=True):
    format: int
    numbers: bytes
    """Little-endian float32, deflated."""
    last_seen: int = 0
    drift: float = 0.0
    drift_variance: float = 0.0


def pack_row(numbers: Floats, last_seen: int = 0, drift: float = 0.0, drift_variance: float = 0.0) -> bytes:
    deflated = zlib.compress(numbers.astype("<f4").tobytes(), 1)
    return msgspec.msgpack.encode(Row(ROW_FORMAT, deflated, last_seen, drift, drift_variance))


def unpack_row(data: bytes, length: int) -> tuple[Row, Floats]:
    try:
        row = msgspec.msgpack.decode(data, type=Row)
        if row.format != ROW_FORMAT:
            raise SixmaxError(f"the stored reads have format {row.format}: upgrade sixmax to use them")
        raw = zlib.decompressobj().decompress(row.numbers, 4 * length + 1)
    except (msgspec.DecodeError, zlib.error) as error:
        raise SixmaxError(f"the stored reads are damaged: {error}") from error
    if len(raw) != 4 * length or not np.isfinite(numbers := np.frombuffer(raw, "<f4")).all():
        raise SixmaxError("the stored reads are damaged: a row has the wrong numbers")
    return row, numbers.astype(np.float32)


class Profile:
    """Everything that fades is one vector, and `evidence`, `sizes` and `counts` are views of it."""

    __slots__ = ("_drift", "_drift_variance", "_numbers", "counts", "evidence", "last_seen", "sizes")

    def __init__(self) -> None:
        self._numbers = np.zeros(_LENGTH, np.float32)
        self._drift = self._drift_variance = 0.0
        self.evidence = Evidence(self._numbers[:HABITS], self._numbers[HABITS:_SIZES_AT])
        self.sizes = self._numbers[_SIZES_AT:_COUNTS_AT].reshape(2, -1)
        """By kind of bet: how many were seen, and the sum of the logs of their shares of the pot."""
        self.counts = self._numbers[_COUNTS_AT:]
        self.last_seen = 0

    def fade(self) -> None:
        self._numbers *= _FADE

    def note_surprise(self, miss: float, variance: float) -> None:
        """Forget a player who no longer plays as they did: fading alone would take thousands of hands."""
        self._drift = _DRIFT_FADE * self._drift + miss
        self._drift_variance = _DRIFT_FADE**2 * self._drift_variance + variance
        changed = self._drift**2 > _DRIFT_LIMIT**2 * (self._drift_variance + 0.5)
        if changed and counts.hands_dealt(self.counts.tolist()) > _SETTLED_HANDS:
            self._numbers[:] = 0
            self._drift = self._drift_variance = 0.0

    def pack(self) -> bytes:
        return pack_row(self._numbers, self.last_seen, self._drift, self._drift_variance)

    @classmethod
    def unpack(cls, data: bytes) -> "Profile":
        profile = cls()
        row, profile._numbers[:] = unpack_row(data, _LENGTH)
        profile.last_seen = row.last_seen
        profile._drift, profile._drift_variance = row.drift, row.drift_variance
        return profile
