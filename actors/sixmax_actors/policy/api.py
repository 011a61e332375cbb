"""What a policy is, and typed ways for it to ask its driver for things."""

from collections.abc import Generator, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from sixmax_schemas.decision import DecisionIntent, DecisionSnapshot
from sixmax_schemas.equity import EquityJob, EquityResult, Range
from sixmax_schemas.reads import Reads, ReadsRequest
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


def ask_reads(snapshot: DecisionSnapshot, *, priors_only: bool = False) -> Asking[Reads]:
    """Each live opponent's rates and range."""
    reads: Reads = yield ReadsRequest(snapshot=snapshot, priors_only=priors_only)
    return reads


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
        hero=Range("".join(snapshot.hole)),
        opponents=tuple(Range(r) if isinstance(r, str) else r for r in ranges),
        board=snapshot.board,
        trials=trials,
        seed=snapshot.seed,
    )
    return result
