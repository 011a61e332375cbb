"""What is remembered about one opponent, and its stored form.

All of it fades exponentially. A change of strategy is detected as on an EWMA control chart: the player is
forgotten when the faded sum of the model's residuals is several of its own standard deviations from zero.
"""

import zlib
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from sixmax_poker.model import counts
from sixmax_poker.model.action_model import SIZE_KINDS, Floats
from sixmax_poker.model.image import IMAGE_SIZE
from sixmax_poker.model.likelihood import Evidence
from sixmax_poker.model.terms import arrange
from sixmax_poker.model.track_record import TALLY_SHAPE
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.model import MAX_TERMS

ROW_FORMAT = 2
HALF_LIFE_HANDS = 1000

_FADE = 0.5 ** (1 / HALF_LIFE_HANDS)
_DRIFT_FADE = 0.96
_DRIFT_LIMIT = 4.0
_SETTLED_HANDS = 60
# Format 1 did not store the names of its terms.
_FORMAT_1_TERMS = Path(__file__).with_name("format_1_terms.txt")
_MAX_NAME_BYTES = 100

Names = tuple[str, ...]
"""Of the terms, as `arrange` orders them."""


class Row(msgspec.Struct, frozen=True, omit_defaults=True):
    """A profile or the population."""

    format: int
    numbers: bytes
    """Little-endian float32, deflated."""
    last_seen: int = 0
    drift: float = 0.0
    drift_variance: float = 0.0
    tally: tuple[float, ...] = ()
    bets: tuple[float, ...] = ()
    terms: bytes = b""
    """A profile's `Names`, a line each, deflated."""
    count_size: Annotated[int, msgspec.Meta(ge=0, le=10_000)] = 54
    """A profile's `counts.SIZE`. The default is format 1's."""
    prior: str = ""
    """The digest of the prior under which the population was fitted."""

    @classmethod
    def pack(cls, numbers: Floats, **fields: Any) -> bytes:
        return msgspec.msgpack.encode(
            cls(ROW_FORMAT, zlib.compress(numbers.astype("<f4").tobytes(), 1), **fields)
        )

    @classmethod
    def unpack(cls, data: bytes) -> "Row":
        try:
            row = msgspec.msgpack.decode(data, type=cls)
        except msgspec.DecodeError as error:
            raise SixmaxError(f"the stored reads are damaged: {error}") from error
        if not 1 <= row.format <= ROW_FORMAT:
            raise SixmaxError(f"the stored reads have format {row.format}: upgrade sixmax to use them")
        return row

    def vector(self, length: int) -> Floats:
        raw = _inflate(self.numbers, 4 * length + 1)
        if len(raw) != 4 * length or not np.isfinite(numbers := np.frombuffer(raw, "<f4")).all():
            raise SixmaxError("the stored reads are damaged: a row has the wrong numbers")
        return numbers.astype(np.float32)


class Profile:
    """`evidence`, `sizes` and `counts` are views of one vector."""

    __slots__ = (
        "_drift",
        "_drift_variance",
        "_names",
        "_numbers",
        "bets",
        "counts",
        "evidence",
        "last_seen",
        "sizes",
        "tally",
    )

    def __init__(self, names: Names) -> None:
        ends = np.cumsum([len(names), arrange(names)[1].pair_starts[-1], 2 * SIZE_KINDS, counts.SIZE])
        self._names, self._numbers = names, np.zeros(ends[-1], np.float32)
        vector, information, sizes, self.counts = np.split(self._numbers, ends[:-1])
        self.evidence = Evidence(vector, information)
        self.sizes = sizes.reshape(2, SIZE_KINDS)
        """By field of `BetSizes`: how many were seen, and the sum of the logs of their shares of the pot."""
        self._drift = self._drift_variance = 0.0
        self.tally = np.zeros(TALLY_SHAPE)
        """Of their track record."""
        self.bets = np.zeros((2, IMAGE_SIZE), np.float32)
        """Only the hero has any: see `image`."""
        self.last_seen = 0

    def fade(self) -> None:
        self.tally *= _FADE
        self.bets *= _FADE
        self._numbers *= _FADE

    def note_residual(self, residual: float, variance: float) -> None:
        """Forget a player who no longer plays as they did: fading alone would take thousands of hands."""
        self._drift = _DRIFT_FADE * self._drift + residual
        self._drift_variance = _DRIFT_FADE**2 * self._drift_variance + variance
        changed = self._drift**2 > _DRIFT_LIMIT**2 * (self._drift_variance + 0.5)
        if changed and counts.hands_dealt(self.counts.tolist()) > _SETTLED_HANDS:
            self._numbers[:] = self.tally[:] = 0
            self._drift = self._drift_variance = 0.0

    def pack(self) -> bytes:
        drift = {"drift": self._drift, "drift_variance": self._drift_variance}
        layout = {"terms": _pack_names(self._names), "count_size": counts.SIZE}
        return Row.pack(
            self._numbers,
            last_seen=self.last_seen,
            tally=self.tally.ravel().tolist(),
            bets=self.bets.ravel().tolist() if self.bets.any() else (),
            **drift,
            **layout,
        )

    @classmethod
    def unpack(cls, data: bytes, names: Names) -> "Profile":
        """A new term or stat starts with no evidence. A term that has gone is taken as zero from then on."""
        row, profile = Row.unpack(data), cls(names)
        places, length = _stored_places(row.terms, row.count_size, names)
        profile._numbers[:] = np.append(row.vector(length), np.float32(0))[places]
        profile.last_seen, profile._drift, profile._drift_variance = (
            row.last_seen,
            row.drift,
            row.drift_variance,
        )
        for numbers, stored in (profile.tally, row.tally), (profile.bets, row.bets):
            if len(stored) == numbers.size and np.isfinite(stored).all():
                numbers[:] = np.reshape(stored, numbers.shape)
        return profile


@lru_cache(maxsize=16)
def _pack_names(names: Names) -> bytes:
    return zlib.compress("\n".join(names).encode())


@lru_cache(maxsize=16)
def _stored_places(packed_names: bytes, count_size: int, names: Names) -> tuple[NDArray[np.intp], int]:
    """Where each number of a profile is in a row with the packed terms, or -1; and that row's length."""
    text = (
        _inflate(packed_names, MAX_TERMS * _MAX_NAME_BYTES) if packed_names else _FORMAT_1_TERMS.read_bytes()
    )
    stored = _labels(tuple(text.decode(errors="replace").splitlines()[:MAX_TERMS]), count_size)
    place = {label: index for index, label in enumerate(stored)}
    return np.array([place.get(label, -1) for label in _labels(names, counts.SIZE)]), len(stored)


def _labels(names: Names, count_size: int) -> list[object]:
    """What each number of a profile is about. No name is parsed, as a stored term's feature may be gone."""
    choices = [name.partition(" ")[0] for name in names]
    pairs = [
        frozenset((name, names[j]))
        for i, name in enumerate(names)
        for j in range(i + 1)
        if choices[i] == choices[j]
    ]
    return [*names, *pairs, *range(2 * SIZE_KINDS + count_size)]


def _inflate(data: bytes, max_bytes: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(data, max_bytes)
    except zlib.error as error:
        raise SixmaxError(f"the stored reads are damaged: {error}") from error
