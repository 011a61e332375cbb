"""As strong as a simple bot gets: tight before the flop, large bets by equity, and no bluffs."""

from dataclasses import dataclass

from msgspec.structs import replace

from sixmax_actors.policy.api import Asking, Decision, ask_equity
from sixmax_actors.policy.baselines.arithmetic import call_by_margin, equity_features
from sixmax_actors.policy.baselines.preflop import holds, raises_and_callers
from sixmax_actors.policy.sizing import bet_pot, check_or_call, check_or_fold, raise_to
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.equity import EquityResult
from sixmax_schemas.poker import Position

VERSION = "1"

_OPEN_WIDTH: dict[Position, float] = {"UTG": 1.0, "HJ": 1.15, "CO": 1.4, "BTN": 1.9, "SB": 1.7, "BB": 0.8}
# An opponent's range by the raises before the flop, counted when they last raised or called.
_RAISER_RANGES = ("random", "30%", "10%", "5%")
_CALLER_RANGES = ("60%", "3%-45%", "2%-25%", "10%")
_SMALL_RAISE_BB = 5


@dataclass(frozen=True, kw_only=True)
class ValuePolicy:
    """Ranges are the best so many percent of hands, and sizes are shares of the pot.

    Strength is equity against one opponent; several are taken as so many independent hands to beat.
    """

    open_percent: float = 18.0
    """Under the gun; later seats open wider."""
    open_bb: float = 3.5
    call_percent: float = 20.0
    three_bet_percent: float = 10.0
    reraise: float = 1.2
    reraise_above: float = 0.58
    """The strength for a four-bet or more."""
    bet_above: float = 0.58
    bet: float = 0.9
    big_bet_above: float = 0.8
    big_bet: float = 1.5
    raise_above: float = 0.72
    margin: float = 0.03
    respect: float = 0.6
    """How much each pot-sized bet or raise by an opponent after the flop is believed."""
    reads: bool = False
    """Take the ranges from the opponent model."""
    trials: int = 2000

    def decide(self, snapshot: DecisionSnapshot) -> Decision:
        if snapshot.street != "preflop":
            return (yield from self._postflop(snapshot))
        raises, callers = raises_and_callers(snapshot)
        if not raises:
            if holds(snapshot, _best(self.open_percent * _OPEN_WIDTH[snapshot.position])):
                total = (self.open_bb + callers) * snapshot.big_blind
                return raise_to(snapshot, total, "in the opening range", code="open")
        elif raises == 1 and snapshot.bet + snapshot.to_call <= _SMALL_RAISE_BB * snapshot.big_blind:
            if holds(snapshot, _best(self.three_bet_percent)):
                return bet_pot(snapshot, self.reraise, "re-raises for value", code="reraise")
            if holds(snapshot, _best(self.call_percent * (1.5 if snapshot.position == "BB" else 1))):
                return check_or_call(snapshot, "defends against a small raise", code="defend")
        elif snapshot.bet > snapshot.big_blind or holds(snapshot, _best(self.call_percent)):
            return (yield from self._big_preflop_pot(snapshot))
        return check_or_fold(snapshot, f"outside the {snapshot.position} range", code="out_of_range")

    def _big_preflop_pot(self, snapshot: DecisionSnapshot) -> Decision:
        result = yield from self._equity(snapshot)
        if _strength(snapshot, result) > self.reraise_above:
            reason = f"re-raises with equity {result.equity:.0%}"
            return bet_pot(snapshot, self.reraise, reason, code="reraise", features=equity_features(result))
        return call_by_margin(snapshot, result, self.margin)

    def _postflop(self, snapshot: DecisionSnapshot) -> Decision:
        result = yield from self._equity(snapshot)
        strength, features = _strength(snapshot, result), equity_features(result)
        if strength > (self.raise_above if snapshot.to_call else self.bet_above):
            size = self.big_bet if strength > self.big_bet_above else self.bet
            reason = f"value with equity {result.equity:.0%}"
            return bet_pot(snapshot, size, reason, code="value", features=features)
        if snapshot.to_call:
            return call_by_margin(snapshot, result, self.margin)
        reason = f"equity {result.equity:.0%} is too little to bet"
        return check_or_fold(snapshot, reason, code="check", features=features)

    def _equity(self, snapshot: DecisionSnapshot) -> Asking[EquityResult]:
        ranges = None if self.reads else [_preflop_range(snapshot, p.seat) for p in snapshot.live_opponents]
        result = yield from ask_equity(snapshot, ranges, trials=self.trials)
        # Equity to the power n is about the equity against the best of n hands from the range.
        return replace(result, equity=result.equity ** (1 + self.respect * _pressure(snapshot)))


def _best(percent: float) -> str:
    return f"{min(max(percent, 0.5), 100):.1f}%"


def _strength(snapshot: DecisionSnapshot, result: EquityResult) -> float:
    return float(result.equity ** (1 / max(snapshot.opponents, 1)))


def _preflop_range(snapshot: DecisionSnapshot, seat: int) -> str:
    hands, raises = "random", 0
    for move in snapshot.moves:
        if move.street == "preflop":
            raises += move.kind == "raise"
            if move.seat == seat and move.kind in ("raise", "call"):
                hands = (_RAISER_RANGES if move.kind == "raise" else _CALLER_RANGES)[min(raises, 3)]
    return hands


def _pressure(snapshot: DecisionSnapshot) -> float:
    """Opponents' bets and raises after the flop, each by its size, for each live opponent."""
    sizes = (
        min(move.added / max(move.pot_before, 1), 4.0) ** 0.5
        for move in snapshot.moves
        if move.kind == "raise" and move.street != "preflop" and move.seat != snapshot.seat
    )
    return float(sum(sizes)) / max(snapshot.opponents, 1)
