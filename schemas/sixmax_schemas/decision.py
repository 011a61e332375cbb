"""One decision: the facts, the choice, and what was sent."""

from typing import Literal

import msgspec

from sixmax_schemas.advice import Advice
from sixmax_schemas.message import Message
from sixmax_schemas.poker import Action, Move, Position, Street

# Who played a turn, best first: the policy, the policy with no reads, `default` in its place, a cheap rule,
# check else fold. All but the first are fallbacks.
Rung = Literal["policy", "priors", "default", "rule", "check_fold"]
RUNGS: tuple[Rung, ...] = ("policy", "priors", "default", "rule", "check_fold")

Violation = Literal["not_offered", "bad_amount", "clamped", "stale", "nonsense"]
VIOLATIONS: tuple[Violation, ...] = ("not_offered", "bad_amount", "clamped", "stale", "nonsense")


class Player(msgspec.Struct, frozen=True, gc=False):
    """Someone dealt into the hand."""

    seat: int
    name: str
    position: Position
    stack: int
    """Behind."""
    bet: int
    """In this street."""
    put_in: int
    """In the whole hand, `bet` included. A best estimate when the snapshot is not `whole`."""
    folded: bool


class DecisionSnapshot(Message, frozen=True, kw_only=True):
    """The facts of one turn. Amounts are chips, and raises are street totals."""

    hand_id: str
    turn_token: str
    street: Street
    hole: tuple[str, str]
    board: tuple[str, ...]
    pot: int
    """Everything put in so far, this street's bets included."""
    stack: int
    """Behind."""
    bet: int
    """Already in this street."""
    to_call: int
    """Capped at the stack."""
    opponents: int
    """How many are live."""
    seat: int
    position: Position
    legal: tuple[Action, ...]
    min_raise: int | None
    max_raise: int | None
    """Both None when no raise is offered."""
    big_blind: int
    players: tuple[Player, ...]
    """Everyone dealt in, the hero too, in the order of play after the flop."""
    moves: tuple[Move, ...]
    whole: bool = True
    """False when some of this hand's moves were missed, as after a restart."""
    hands_seen: int = 0
    """The number of finished hands that the reads must include."""
    seed: int = 0
    """Below 2**63, from the run's seed, the hand and the turn. A policy's only source of chance."""

    @property
    def hero_index(self) -> int:
        """In `players`."""
        return [p.seat for p in self.players].index(self.seat)

    @property
    def live_opponents(self) -> tuple[Player, ...]:
        return tuple(p for p in self.players if not p.folded and p.seat != self.seat)

    @property
    def winnable_pot(self) -> int:
        """The pot without the part of any bet that the hero is too short to win."""
        most = self.bet + self.stack
        return self.pot - sum(p.bet - most for p in self.players if p.bet > most)

    @property
    def pot_odds(self) -> float:
        """The equity at which a call breaks even."""
        return self.to_call / (self.winnable_pot + self.to_call) if self.to_call else 0.0

    @property
    def effective_stack(self) -> int:
        """The most that the hero can still put in and have matched."""
        deepest = max((p.stack + p.bet for p in self.live_opponents), default=self.stack + self.bet)
        return max(0, min(self.stack, deepest - self.bet))

    @property
    def stack_to_pot(self) -> float:
        return self.effective_stack / max(self.pot, 1)

    @property
    def in_position(self) -> bool:
        """Whether the hero acts last after the flop."""
        return next((p.seat for p in reversed(self.players) if not p.folded), self.seat) == self.seat


class Option(msgspec.Struct, frozen=True, omit_defaults=True):
    """An action that a policy priced."""

    action: Action
    amount: int | None
    value_bb: float
    """Expected gain over folding now."""
    fold_chance: float | None = None
    """For a bet or raise: that every opponent with chips folds to it."""


class DecisionIntent(Message, frozen=True, omit_defaults=True):
    """What a policy wants to do, and why."""

    action: Action
    amount: int | None = None
    """The raise-to total, for `raise` only."""
    reason: str = ""
    """For a player to read."""
    reason_code: str = ""
    confidence: float = 1.0
    features: dict[str, float] = {}
    """Figures behind the choice. The report checks `equity` and `fold_chance` against what happened."""
    options: tuple[Option, ...] = ()
    policy_version: str = ""
    """Filled in by the driver."""


class RangeChart(msgspec.Struct, frozen=True, array_like=True):
    """A range by starting hand, which is small enough to store with every decision."""

    width: float
    """The share of hands that an unweighted range of the same spread would hold."""
    weights: bytes
    """One for each cell of the 13 by 13 chart, row by row. The likeliest is 255."""


class DecisionRecord(Message, frozen=True, kw_only=True, omit_defaults=True):
    """The action that the guard let through."""

    snapshot: DecisionSnapshot
    intent: DecisionIntent
    """From the rung that answered, before any correction."""
    action: Action
    amount: int | None
    rung: Rung
    policy_version: str
    violations: tuple[Violation, ...] = ()
    error: str = ""
    """Why a higher rung gave no answer."""
    cut_short: bool = False
    """The clock ended some of the work, so a replay may differ."""
    advice: tuple[Advice, ...] = ()
    """Outside answers, kept so that a replay needs no model."""
    elapsed_s: float = 0.0
    ranges: dict[int, RangeChart] = {}
    """By seat, as the opponent model gave them to the policy. Empty if it asked for none."""

    @property
    def legal(self) -> tuple[Action, ...]:
        """The actions that the prompt offered."""
        return self.snapshot.legal
