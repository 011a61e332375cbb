"""Decisions that someone has looked at and approved, kept beside their recording."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import msgspec

from sixmax_actors.policy.loader import BUILT_IN
from sixmax_actors.support.output_file import output_file
from sixmax_actors.support.textfile import MB, read_text
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.errors import SixmaxError

FORMAT = 1


class ApprovedTurn(msgspec.Struct, frozen=True):
    """A decision with its main facts, so that a misread table shows even if the action stays the same."""

    hand_id: str
    street: str
    position: str
    hole: str
    board: str
    pot: int
    to_call: int
    stack: int
    opponents: int
    action: str
    amount: int | None
    rung: str

    @classmethod
    def of(cls, record: DecisionRecord) -> "ApprovedTurn":
        facts = record.snapshot
        return cls(
            facts.hand_id,
            facts.street,
            facts.position,
            "".join(facts.hole),
            "".join(facts.board),
            facts.pot,
            facts.to_call,
            facts.stack,
            facts.opponents,
            record.action,
            record.amount,
            record.rung,
        )


class Change(msgspec.Struct, frozen=True):
    """One side is None when it has fewer decisions than the other."""

    number: int
    before: ApprovedTurn | None
    after: ApprovedTurn | None


class _Versioned(msgspec.Struct):
    format: int


class _Approved(_Versioned):
    decisions: list[ApprovedTurn]


def changes(before: Sequence[ApprovedTurn], after: Sequence[ApprovedTurn]) -> Iterator[Change]:
    for number, (old, new) in enumerate(zip_longest(before, after), 1):
        if old != new:
            yield Change(number, old, new)


def approved_path(recording: Path, policy: str) -> Path:
    """`hands.jsonl` and `math` give `hands.math.approved.json`."""
    label = re.sub(r"[^\w-]+", "-", Path(policy).name)
    return recording.with_name(f"{recording.stem}.{label}.approved.json")


def approved_policies(recording: Path) -> list[str]:
    """The built-in policies that have approved decisions for this recording."""
    return [name for name in BUILT_IN if approved_path(recording, name).exists()]


def read_approved(path: Path) -> list[ApprovedTurn]:
    if not path.exists():
        raise SixmaxError(f"there is no {path}: look at the decisions, then keep them with --approve")
    text = read_text(path, max_bytes=256 * MB)
    try:
        found = msgspec.json.decode(text, type=_Versioned).format
        if found == FORMAT:
            return msgspec.json.decode(text, type=_Approved).decisions
    except (msgspec.DecodeError, RecursionError) as error:
        raise SixmaxError(f"{path} is damaged ({error}): write it again with --approve") from None
    raise SixmaxError(f"{path} has format {found}, and this release reads format {FORMAT}")


def write_approved(path: Path, turns: Sequence[ApprovedTurn], *, force: bool = False) -> None:
    """One decision a line, so that a diff shows which ones changed."""
    lines = ",\n".join(msgspec.json.encode(turn).decode() for turn in turns)
    with output_file(path, f"approved decisions of format {FORMAT}", _is_approval, force=force) as draft:
        draft.write_text(f'{{"format":{FORMAT},"decisions":[\n{lines}\n]}}\n', "utf-8")


def _is_approval(path: Path) -> bool:
    """By its keys, so that one with a merge conflict in it can be written again."""
    text = read_text(path, max_bytes=256 * MB)
    return '"decisions"' in text and bool(re.search(rf'"format":\s*{FORMAT}\b', text))
