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
    with_hero: bool = False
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
    trust: float = 1.0
    """After the flop: 0 if they are taken for a sound player, up to 1 if they are taken as learned."""
    edge_nats: float = 0.0
    """How much better than sound play the model has predicted each of their choices after the flop."""
    preflop_edge_nats: float = 0.0
    p_balanced: float = 0.0
    """The probability that they mix their play as solvers do, and so could punish a pattern in ours."""
    optimism: float = 0.0
    """The log-odds by which their ranges have overrated our chance at the showdown of a large pot."""


class Reads(Message, frozen=True):
    opponents: tuple[OpponentRead, ...]
    """In the order of `DecisionSnapshot.live_opponents`."""
    leaf_weights: dict[str, float] = {}
    """The same model's, for a search that stops when this street ends."""
    hero: OpponentRead | None = None
    """If asked for: how the bot looks to others, and its own range, from what it has really played."""
    image: tuple[float, ...] = ()
    """For the search: which of the bot's sizes have been bluffs more often than its others, by street."""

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
