"""What the opponent model answers, and what it keeps."""

import msgspec

from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.equity import RangeSpec
from sixmax_schemas.message import Message
from sixmax_schemas.model import BetSizes


class ReadsRequest(Message, frozen=True, kw_only=True):
    snapshot: DecisionSnapshot
    priors_only: bool = False
    """Answer as a model that has seen no hand would."""
    budget_s: float | None = None


class OpponentRead(msgspec.Struct, frozen=True, kw_only=True):
    """One live opponent. Rates are smoothed, and old hands count for less."""

    seat: int
    hands: float
    vpip: float
    pfr: float
    three_bet: float
    aggression: float
    """Bets and raises as a share of bets, raises and calls after the flop."""
    fold_to_bet: float
    showdown: float
    """Of the flops seen, the share that reached a showdown."""
    range: RangeSpec
    coefficients: dict[str, float] = {}
    """Of the action model, by the name of the term. The search predicts replies from them."""
    sizes: BetSizes | None = None


class Reads(Message, frozen=True):
    opponents: tuple[OpponentRead, ...]
    """In the order of `DecisionSnapshot.live_opponents`."""
    leaf_weights: dict[str, float] = {}
    """The same model's, for a search that stops when this street ends."""

    @property
    def ranges(self) -> tuple[RangeSpec, ...]:
        return tuple(read.range for read in self.opponents)


class ModelRow(msgspec.Struct, frozen=True):
    """One opponent, or the population. Only the model reads `data`, which carries its own version."""

    key: str
    data: bytes


class ModelState(Message, frozen=True):
    hands_seen: int = 0
    rows: tuple[ModelRow, ...] = ()


class ModelUpdate(Message, frozen=True):
    """The rows that changed. Applying it twice does no harm."""

    hands_seen: int
    rows: tuple[ModelRow, ...]
    dropped: tuple[str, ...] = ()
