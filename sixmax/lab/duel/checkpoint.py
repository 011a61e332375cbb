"""Finished sittings in a file, one JSON object a line, so that no duel plays the same sitting twice."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import msgspec

from sixmax.simulator.fields import field_key, get_field
from sixmax.simulator.tally import Sitting, Tally
from sixmax_actors.policy.adviser.settings import EFFORT_VARIABLE, MODEL_VARIABLE
from sixmax_actors.support.textfile import read_lines
from sixmax_schemas.atomic_write import atomic_write
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.requests import PolicySpec

FORMAT = 1
_OPENING = b'{"sixmax_checkpoint"'


class _Header(msgspec.Struct):
    sixmax_checkpoint: int


class _Key(msgspec.Struct, frozen=True, omit_defaults=True):
    policy_version: str
    field: str
    seed: int
    index: int
    hands: int
    leans_on: str = ""


class _Line(msgspec.Struct):
    sitting: _Key
    tally: Tally


def sitting_key(sitting: Sitting) -> _Key:
    policy = sitting.policy
    field = get_field(sitting.field)
    leans_on = max(map(_leans_on, (policy, *field.policies)))
    return _Key(policy.version, field_key(field), sitting.seed, sitting.index, sitting.hands, leans_on)


def sitting_digest(sitting: Sitting) -> str:
    return hashlib.sha256(msgspec.json.encode(sitting_key(sitting))).hexdigest()[:8]


def _leans_on(policy: PolicySpec) -> str:
    """The language model, for a policy that can ask one. No version names it."""
    if policy.source is None and policy.name != "adviser":
        return ""
    return " ".join(filter(None, map(os.environ.get, (MODEL_VARIABLE, EFFORT_VARIABLE))))


class Checkpoint:
    """Any number of duels may share one file, at the same time too.

    A sitting with a fallback is never reused: its cause, such as a server that was down, may have gone.
    """

    def __init__(self, path: Path, on_problem: Callable[[str], None]) -> None:
        self.path = path
        self._tallies: dict[_Key, Tally] = {}
        if not path.exists() or not self._read(on_problem):
            self._append(_Header(FORMAT))

    def get(self, sitting: Sitting) -> Tally | None:
        tally = self._tallies.get(sitting_key(sitting))
        return None if tally is None or tally.fallbacks else tally

    def add(self, sitting: Sitting, tally: Tally) -> None:
        if self.get(sitting) is None and not tally.fallbacks:
            self._tallies[sitting_key(sitting)] = tally
            self._append(_Line(sitting_key(sitting), tally))

    def _read(self, on_problem: Callable[[str], None]) -> bool:
        """False if the file is empty."""
        header = None
        for number, text in enumerate(read_lines(self.path), 1):
            if not text.strip():
                continue
            try:
                if header is None or "sixmax_checkpoint" in text[:40]:
                    header = msgspec.json.decode(text, type=_Header)
                else:
                    line = msgspec.json.decode(text, type=_Line)
                    self._tallies[line.sitting] = line.tally
            except (ValueError, RecursionError):
                if header is None:
                    raise SixmaxError(f"{self.path} is not a duel's checkpoint; name another file") from None
                on_problem(f"{self.path}:{number}: skipped a damaged line")
            if header.sixmax_checkpoint > FORMAT:
                raise SixmaxError(f"{self.path} was written by a newer sixmax")
        return header is not None

    def _append(self, line: msgspec.Struct) -> None:
        try:
            if not self._is_as_written():
                lines = [msgspec.json.encode(_Header(FORMAT)).decode(), *read_lines(self.path)]
                with atomic_write(self.path) as draft:
                    draft.write_text("\n".join(lines), "utf-8", "surrogateescape")
            with self.path.open("ab") as file:
                # A line starts with its own line break, so one cut short by a crash cannot spoil the next.
                file.write((b"\n" if file.tell() else b"") + msgspec.json.encode(line))
        except OSError as error:
            raise SixmaxError(f"cannot write {self.path}: {error.strerror}") from None

    def _is_as_written(self) -> bool:
        """False once an editor has saved it in a way that added lines might not match."""
        with self.path.open("a+b") as file:
            file.seek(0)
            return file.read(len(_OPENING)) in (b"", _OPENING)
