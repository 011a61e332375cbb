"""What a policy is, and typed ways for it to ask its driver for things."""

from collections.abc import Generator, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import msgspec

from sixmax_poker.cards.range_ops import Range
from sixmax_schemas import reads as wire
from sixmax_schemas.decision import DecisionIntent, DecisionSnapshot
from sixmax_schemas.equity import EquityJob, EquityResult, RangeSpec
from sixmax_schemas.requests import Request

T = TypeVar("T")


class FellBack(NamedTuple):
    """Yielded by a policy that leaves a turn to `default` for lack of an answer of its own."""

    why: str


Asking = Generator[Request | FellBack, Any, T]
Decision = Asking[DecisionIntent]


class Policy(Protocol):
    """Chooses an action. It does no I/O, and takes all its randomness from `snapshot.seed`."""

    def decide(self, snapshot: DecisionSnapshot) -> Decision | DecisionIntent: ...


class OpponentRead(wire.OpponentRead, frozen=True, kw_only=True):
    """One live opponent, whose range has `Range`'s methods."""

    range: Range


class Reads(wire.Reads, frozen=True):
    """The opponent model's answer, as a policy sees it."""

    opponents: tuple[OpponentRead, ...]
    hero: OpponentRead | None = None

    @property
    def ranges(self) -> tuple[Range, ...]:
        return tuple(read.range for read in self.opponents)


def ask_reads(
    snapshot: DecisionSnapshot, *, priors_only: bool = False, with_hero: bool = False
) -> Asking[Reads]:
    """Each live opponent's rates and range, and `with_hero` the bot's own."""
    reads: wire.Reads = yield wire.ReadsRequest(
        snapshot=snapshot, priors_only=priors_only, with_hero=with_hero
    )
    return msgspec.convert(reads, Reads, from_attributes=True)


def ask_equity(
    snapshot: DecisionSnapshot,
    ranges: Range | str | Sequence[Range | str] | None = None,
    *,
    trials: int = 3000,
) -> Asking[EquityResult]:
    """The hero's equity against a range for each opponent, or one for all; by default, the model's."""
    if ranges is None:
        ranges = (yield from ask_reads(snapshot)).ranges
    elif isinstance(ranges, Range | str):
        ranges = [ranges] * snapshot.opponents
    result: EquityResult = yield EquityJob(
        hero=RangeSpec("".join(snapshot.hole)),
        opponents=tuple(Range(r) if isinstance(r, str) else r for r in ranges),
        board=snapshot.board,
        trials=trials,
        seed=snapshot.seed,
    )
    return result
