"""As strong as a simple bot gets: tight before the flop, large bets by equity, and no bluffs."""

from dataclasses import dataclass

from sixmax_actors.policy.api import Asking, Decision
from sixmax_actors.policy.baselines.arithmetic import call_by_margin, equity_features
from sixmax_actors.policy.baselines.estimate import ask_rough_equity, holds, raises_and_callers, strength_of
from sixmax_actors.policy.sizing import bet_pot, check_or_call, check_or_fold, raise_to
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.equity import EquityResult
from sixmax_schemas.poker import Position

VERSION = "2"

_OPEN_WIDTH: dict[Position, float] = {"UTG": 1.0, "HJ": 1.15, "CO": 1.4, "BTN": 1.9, "SB": 1.7, "BB": 0.8}
_SMALL_RAISE_BB = 6


@dataclass(frozen=True, kw_only=True)
class ValuePolicy:
    """Ranges are the best so many percent of hands, sizes are in pots, and each `_above` is a strength."""

    open_percent: float = 22.0
    """Under the gun; later seats open wider."""
    open_bb: float = 4.0
    call_percent: float = 30.0
    """Against a small raise; half as many again in the big blind."""
    cold_percent: float = 15.0
    """The hands that look at their equity against a large raise, or two, with nothing yet put in."""
    three_bet_percent: float = 3.0
    four_bet_above: float = 0.72
    bet_above: float = 0.68
    river_bet_above: float = 0.6
    bet: float = 1.0
    big_bet_above: float = 0.65
    big_bet: float = 2.0
    """Also the size of every re-raise, and of every raise after the flop."""
    raise_above: float = 0.7
    river_raise_above: float = 0.8
    preflop_margin: float = -0.12
    margin: float = -0.06
    """Both are below zero, because a call that hits is paid on later streets."""
    river_margin: float = 0.08
    caution: float = 0.5
    """How much stronger opponents are taken to be for each 100 bb that the hero has at stake."""
    trials: int = 2000

    def decide(self, snapshot: DecisionSnapshot) -> Decision:
        return self._preflop(snapshot) if snapshot.street == "preflop" else self._postflop(snapshot)

    def _preflop(self, snapshot: DecisionSnapshot) -> Decision:
        raises, callers = raises_and_callers(snapshot)
        if not raises:
            if holds(snapshot, _best(self.open_percent * _OPEN_WIDTH[snapshot.position])):
                total = (self.open_bb + callers) * snapshot.big_blind
                return raise_to(snapshot, total, "in the opening range", code="open")
        elif raises == 1 and snapshot.bet + snapshot.to_call <= _SMALL_RAISE_BB * snapshot.big_blind:
            if holds(snapshot, _best(self.three_bet_percent)):
                return bet_pot(snapshot, self.big_bet, "re-raises for value", code="reraise")
            if holds(snapshot, _best(self.call_percent * (1.5 if snapshot.position == "BB" else 1))):
                return check_or_call(snapshot, "defends against a small raise", code="defend")
        elif snapshot.bet > snapshot.big_blind or holds(snapshot, _best(self.cold_percent)):
            return (yield from self._big_preflop_pot(snapshot))
        return check_or_fold(snapshot, f"outside the {snapshot.position} range", code="out_of_range")

    def _big_preflop_pot(self, snapshot: DecisionSnapshot) -> Decision:
        # No range beats aces, so they need no caution however deep the stacks are.
        result = yield from self._equity(snapshot, careful=not holds(snapshot, "AA"))
        if strength_of(snapshot, result) > self.four_bet_above:
            reason = f"re-raises with equity {result.equity:.0%}"
            return bet_pot(snapshot, self.big_bet, reason, code="reraise", features=equity_features(result))
        return call_by_margin(snapshot, result, self.preflop_margin)

    def _postflop(self, snapshot: DecisionSnapshot) -> Decision:
        result = yield from self._equity(snapshot)
        strength, features = strength_of(snapshot, result), equity_features(result)
        river = snapshot.street == "river"
        if snapshot.to_call:
            needed = self.river_raise_above if river else self.raise_above
        else:
            needed = self.river_bet_above if river else self.bet_above
        if strength > needed:
            size = self.big_bet if snapshot.to_call or strength > self.big_bet_above else self.bet
            reason = f"value with equity {result.equity:.0%}"
            return bet_pot(snapshot, size, reason, code="value", features=features)
        if snapshot.to_call:
            return call_by_margin(snapshot, result, self.river_margin if river else self.margin)
        reason = f"equity {result.equity:.0%} is too little to bet"
        return check_or_fold(snapshot, reason, code="check", features=features)

    def _equity(self, snapshot: DecisionSnapshot, *, careful: bool = True) -> Asking[EquityResult]:
        put_in = next(player.put_in for player in snapshot.players if player.seat == snapshot.seat)
        at_stake_bb = (put_in + snapshot.to_call) / snapshot.big_blind
        return ask_rough_equity(snapshot, self.trials, self.caution * at_stake_bb / 100 if careful else 0.0)


def _best(percent: float) -> str:
    return f"{min(max(percent, 0.5), 100):.1f}%"
