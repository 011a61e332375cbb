"""A request to solve the hero's turn or river quickly, and the strategy that it found."""

from typing import Annotated, Literal

import msgspec

from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.equity import RangeSpec
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.message import Message
from sixmax_schemas.poker import MoveKind
from sixmax_schemas.reads import OpponentRead

SolvedStreet = Literal["turn", "river"]
_Shares = Annotated[tuple[Annotated[float, msgspec.Meta(gt=0, le=1000)], ...], msgspec.Meta(max_length=20)]


class Sizes(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One street's sizes, as shares of the pot. All-in is always offered too."""

    bets: _Shares = ()
    raises: _Shares = ()
    """A raise adds this share of the pot as it would be after calling."""


class SolveSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    p: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.0
    """The probability that the opponent follows the model: 0 is the equilibrium, and 1 the best response."""
    effort: Annotated[float, msgspec.Meta(ge=0.01, le=20)] = 1.0
    """Scales the work, which is counted in iterations, each by the size of the game."""
    target_percent: Annotated[float, msgspec.Meta(ge=0.001, le=100)] = 0.25
    """Stop early at this exploitability."""
    sizes: dict[SolvedStreet, Sizes] = {}
    """Without them, a turn has one bet on each street and a raise, and a river three bets and a raise."""
    max_raises: Annotated[int, msgspec.Meta(ge=0, le=5)] = 1
    """On each street. Raises that were really made are offered anyway, and so is an all-in over them."""
    largest_all_in: Annotated[float, msgspec.Meta(gt=0)] | None = None
    """In pots. By default 3 on a turn, and no limit on a river."""
    ranges_now: bool = False
    """The ranges already allow for this street's moves, so play starts here and not where the street did."""


class SolveJob(Message, frozen=True, kw_only=True):
    snapshot: DecisionSnapshot
    read: OpponentRead | None = None
    """The model, for `p` and for a missing range."""
    hero: RangeSpec | None = None
    """By default, the range that `hero_read` gives to the hero's line."""
    hero_read: OpponentRead | None = None
    """`Reads.hero`. Without it, the hero is taken for a stranger under the shipped model."""
    image: tuple[float, ...] = ()
    """`Reads.image`."""
    opponent: RangeSpec | None = None
    settings: SolveSettings = SolveSettings()
    budget_s: float | None = None


class SolvedAction(msgspec.Struct, frozen=True):
    kind: MoveKind
    total: int | None
    """For a bet or raise: the street total."""
    probability: float
    value_bb: float
    """Expected gain over folding now."""


class SolveResult(Message, frozen=True, kw_only=True):
    actions: tuple[SolvedAction, ...]
    """For the hero's hand: checking, or folding and calling, and then the bets from the smallest."""
    iterations: int
    exploitability_percent: float
    """Of the pot as the street began, in the game that was solved."""
    cut_short: bool = False


def can_solve(snapshot: DecisionSnapshot) -> bool:
    """Whether this is a turn or a river against one opponent, with chips left to bet or to call."""
    heads_up = len(snapshot.live_opponents) == 1 and snapshot.effective_stack > 0
    return heads_up and snapshot.street in ("turn", "river")


def require_solvable(snapshot: DecisionSnapshot) -> None:
    if not can_solve(snapshot):
        raise SixmaxError("the solver answers a policy only on a turn or a river against one opponent")
