"""Positional ranges, value bets by equity and some bluffs, with a bet size for each street and board."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from sixmax_actors.policy.api import Asking, Decision, ask_equity
from sixmax_actors.policy.baselines.arithmetic import call_by_margin, equity_features
from sixmax_actors.policy.baselines.estimate import ask_rough_equity, holds, raises_and_callers, strength_of
from sixmax_actors.policy.sizing import check_or_call, check_or_fold, pot_total, raise_to
from sixmax_poker.cards.deck import RANKS
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.equity import EquityResult
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.poker import STREETS, Position

VERSION = "2"

Purpose = Literal["value", "thin_value", "bluff"]

OPENS: dict[Position, str] = {
    "UTG": "55+, A2s+, K9s+, QTs+, JTs, T9s, 98s, ATo+, KJo+",
    "HJ": "33+, A2s+, K8s+, Q9s+, J9s+, T9s-76s, ATo+, KTo+, QJo",
    "CO": "22+, A2s+, K5s+, Q8s+, J8s+, T8s+, 97s+, 87s-54s, A8o+, KTo+, QTo+, JTo",
    "BTN": "22+, A2s+, K2s+, Q4s+, J6s+, T6s+, 96s+, 85s+, 75s+, 64s+, A2o+, K8o+, Q9o+, J9o+, T8o+, 98o",
    "SB": "22+, A2s+, K2s+, Q6s+, J7s+, T7s+, 97s+, 86s+, 76s-54s, A4o+, K9o+, Q9o+, J9o+, T9o",
    "BB": "77+, A8s+, KTs+, QTs+, JTs, ATo+, KJo+",
}
THREE_BETS = "TT+, AJs+, KQs, AQo+"
FOUR_BETS = "QQ+, AKs, AKo"
FIVE_BETS = "KK+"
DEFENDS = "22+, A2s+, KTs+, QTs+, JTs-76s, AJo+, KQo"
BIG_BLIND_DEFENDS = OPENS["BTN"]
_SMALL_RAISE_BB = 4

_VALUE, _RIVER_VALUE, _SET_UP, _RAISE = 0.58, 0.68, 0.75, 0.82
# A turn bluff takes the set-up size, which deeper than this is more than one and a half pots.
_DEEPEST_TURN_BLUFF = 5.5
Texture = Literal["monotone", "paired", "broadway", "wet", "dry", "medium"]

_TEN, _ACE, _LOW_ACE = RANKS.index("T"), RANKS.index("A"), -1


@dataclass(frozen=True, kw_only=True)
class StreetSizingPolicy:
    """Sizes are shares of the pot after calling, unless they end in `_bb`."""

    early_open_bb: float = 3.0
    late_open_bb: float = 2.5
    limper_bb: float = 1.0
    reraise: float = 0.9
    flop_dry: float = 0.40
    flop_medium: float = 0.55
    flop_wet: float = 0.70
    flop_paired: float = 0.33
    flop_monotone: float = 0.40
    flop_broadway: float = 0.55
    turn: float = 0.60
    turn_set_up: bool = True
    """Size strong hands and bluffs on the turn to leave a pot-sized all-in on the river."""
    river: float = 0.80
    river_thin: float = 0.30
    fixed_size: float | None = None
    """One size in place of all others on `fixed_streets`; 0 is the least allowed."""
    fixed_streets: str = "preflop,flop,turn,river"
    bluff_rate: float = 0.25
    margin: float = 0.03
    reads: bool = False
    """Take the ranges from the opponent model, which may change from one release to the next."""
    trials: int = 2000

    def __post_init__(self) -> None:
        for street in self.fixed_streets.replace(",", " ").split():
            if street not in STREETS:
                raise SixmaxError(f"fixed_streets takes {', '.join(STREETS)}, not {street!r}")

    def decide(self, snapshot: DecisionSnapshot) -> Decision:
        return self._preflop(snapshot) if snapshot.street == "preflop" else self._postflop(snapshot)

    def _preflop(self, snapshot: DecisionSnapshot) -> Decision:
        raises, _ = raises_and_callers(snapshot)
        raising = (OPENS[snapshot.position], THREE_BETS, FOUR_BETS, FIVE_BETS)[min(raises, 3)]
        # Nobody can be raised when the call is all that is left, and then only the price matters.
        if holds(snapshot, raising) and (snapshot.effective_stack > snapshot.to_call or not raises):
            reason, code = ("re-raises for value", "reraise") if raises else ("in the opening range", "open")
            return raise_to(snapshot, self.size(snapshot), reason, code=code)
        if not raises or not holds(snapshot, BIG_BLIND_DEFENDS if snapshot.position == "BB" else DEFENDS):
            return check_or_fold(snapshot, f"outside the {snapshot.position} range", code="out_of_range")
        if raises == 1 and snapshot.bet + snapshot.to_call <= _SMALL_RAISE_BB * snapshot.big_blind:
            return check_or_call(snapshot, "defends against a small raise", code="defend")
        return call_by_margin(snapshot, (yield from self._equity(snapshot)), self.margin)

    def _postflop(self, snapshot: DecisionSnapshot) -> Decision:
        result = yield from self._equity(snapshot)
        strength, features = strength_of(snapshot, result), equity_features(result)
        purpose = self._purpose(snapshot, strength)
        if purpose is not None:
            reason = f"{purpose.replace('_', ' ')} with equity {result.equity:.0%}"
            total = self.size(snapshot, purpose, strength)
            return raise_to(snapshot, total, reason, code=purpose, features=features)
        if snapshot.to_call:
            return call_by_margin(snapshot, result, self.margin)
        reason = f"equity {result.equity:.0%} is too little to bet"
        return check_or_fold(snapshot, reason, code="check", features=features)

    def _equity(self, snapshot: DecisionSnapshot) -> Asking[EquityResult]:
        if self.reads:
            return ask_equity(snapshot, trials=self.trials)
        return ask_rough_equity(snapshot, self.trials)

    def _purpose(self, snapshot: DecisionSnapshot, strength: float) -> Purpose | None:
        if snapshot.to_call:
            return "value" if strength > _RAISE else None
        river = snapshot.street == "river"
        if strength > _VALUE:
            return "thin_value" if river and strength <= _RIVER_VALUE else "value"
        if snapshot.opponents > 1 or (
            snapshot.street == "turn" and snapshot.stack_to_pot > _DEEPEST_TURN_BLUFF
        ):
            return None
        # Before the river a bluff should have outs; on it, no hope at a showdown.
        suitable = strength < 0.2 if river else 0.25 < strength < 0.45
        return "bluff" if suitable and Random(snapshot.seed).random() < self.bluff_rate else None

    def size(self, snapshot: DecisionSnapshot, purpose: Purpose = "value", strength: float = 0.0) -> float:
        """The raise-to total, before it is kept within the offered bounds."""
        if self.fixed_size is not None and snapshot.street in self.fixed_streets:
            return pot_total(snapshot, self.fixed_size)
        match snapshot.street:
            case "preflop":
                return self._preflop_size(snapshot)
            case "flop":
                return pot_total(snapshot, getattr(self, f"flop_{flop_texture(snapshot.board)}"))
            case "turn":
                return self._turn_size(snapshot, polar=purpose == "bluff" or strength > _SET_UP)
            case "river":
                return pot_total(snapshot, self.river_thin if purpose == "thin_value" else self.river)

    def _preflop_size(self, snapshot: DecisionSnapshot) -> float:
        raises, limpers = raises_and_callers(snapshot)
        if raises:
            return pot_total(snapshot, self.reraise)
        open_bb = self.early_open_bb if snapshot.position in ("UTG", "HJ") else self.late_open_bb
        return (open_bb + limpers * self.limper_bb) * snapshot.big_blind

    def _turn_size(self, snapshot: DecisionSnapshot, *, polar: bool) -> float:
        pot = snapshot.winnable_pot + snapshot.to_call
        stack = snapshot.effective_stack - snapshot.to_call
        if self.turn_set_up and polar and stack > pot:
            return snapshot.bet + snapshot.to_call + (stack - pot) / 3
        return pot_total(snapshot, self.turn)


def flop_texture(board: Sequence[str]) -> Texture:
    """The first texture that fits the first three cards, in the order of `Texture`."""
    ranks = {RANKS.index(card[0]) for card in board[:3]}
    suits = {card[1] for card in board[:3]}
    if len(suits) == 1:
        return "monotone"
    if len(ranks) < 3:
        return "paired"
    if min(ranks) >= _TEN:
        return "broadway"
    ace_low = {_LOW_ACE if rank == _ACE else rank for rank in ranks}
    span = min(max(ranks) - min(ranks), max(ace_low) - min(ace_low))
    if len(suits) == 2 or span <= 4:
        return "wet"
    return "dry" if span > 6 else "medium"
