"""One decision laid open: facts, ranges, equity, options and choice."""

import msgspec

from sixmax.lab.replay.playback import Replayed
from sixmax_actors.connection.ladder import playable
from sixmax_actors.policy.api import Asking, FellBack, ask_equity, ask_reads
from sixmax_poker.cards.range_ops import describe_range
from sixmax_schemas.decision import DecisionSnapshot

_TRIALS = 20_000


class OpponentEstimate(msgspec.Struct, frozen=True):
    position: str
    name: str
    hands: float
    vpip: float
    pfr: float
    fold_to_bet: float
    range: str


class Estimates(msgspec.Struct, frozen=True):
    """The opponent model's view of the turn, whether or not the policy asked for it."""

    opponents: tuple[OpponentEstimate, ...]
    equity: float
    stderr: float


def estimates(decision: Replayed) -> Estimates | None:
    """None when the cards are not known."""
    if not playable(decision.record.snapshot):
        return None
    asking = _estimate(decision.record.snapshot)
    request = next(asking)
    try:
        while True:
            request = asking.send(None if isinstance(request, FellBack) else decision.answer(request))
    except StopIteration as end:
        found: Estimates = end.value
        return found


def _estimate(snapshot: DecisionSnapshot) -> Asking[Estimates]:
    reads = yield from ask_reads(snapshot)
    result = yield from ask_equity(snapshot, reads.ranges, trials=_TRIALS)
    opponents = tuple(
        OpponentEstimate(
            player.position,
            player.name,
            read.hands,
            read.vpip,
            read.pfr,
            read.fold_to_bet,
            describe_range(read.range),
        )
        for player, read in zip(snapshot.live_opponents, reads.opponents, strict=True)
    )
    return Estimates(opponents, result.equity, result.stderr)
