"""The two simplest policies: a starting-hand score with pot odds, and equity against pot odds."""

from dataclasses import dataclass

from sixmax_actors.policy.api import Decision, ask_equity
from sixmax_actors.policy.sizing import check_or_call, check_or_fold, raise_to
from sixmax_poker.cards.deck import RANKS
from sixmax_schemas.decision import DecisionIntent, DecisionSnapshot
from sixmax_schemas.equity import EquityResult

VERSION = "1"


def hand_score(hole: tuple[str, str]) -> float:
    """Open Poker's published score, fault included: it gives 72o 0.46, so almost any hand passes."""
    low, high = sorted(RANKS.index(card[0]) for card in hole)
    if low == high:
        return 0.5 + high / 24
    suited = 0.06 if hole[0][1] == hole[1][1] else 0.0
    connected = {1: 0.04, 2: 0.02}.get(high - low, 0.0)
    return min(1.0, (high + 1) / 13 + low / 26 + suited + connected)


class MathPolicy:
    """Plays its score before the flop and its pot odds after, and never looks at the board."""

    def decide(self, snapshot: DecisionSnapshot) -> DecisionIntent:
        if snapshot.street == "preflop":
            score = hand_score(snapshot.hole)
            reason, features = f"hand score {score:.2f}", {"score": score}
            if score > 0.7:
                return raise_to(snapshot, 0, reason, code="score_raise", features=features)
            if score > (0.45 if snapshot.position in ("UTG", "HJ", "SB") else 0.35):
                return check_or_call(snapshot, reason, code="score_call", features=features)
            return check_or_fold(snapshot, reason, code="score_low", features=features)
        if not snapshot.to_call:
            return check_or_fold(snapshot, "checking is free", code="free_check")
        odds = snapshot.pot_odds
        intent, code = (check_or_call, "odds_call") if odds < 0.35 else (check_or_fold, "odds_fold")
        return intent(snapshot, f"pot odds {odds:.0%}", code=code, features={"pot_odds": odds})


@dataclass(frozen=True, kw_only=True)
class MarginPolicy:
    """Calls when its equity against the opponents' ranges clears the pot odds, and never raises."""

    margin: float = 0.03
    trials: int = 2000

    def decide(self, snapshot: DecisionSnapshot) -> Decision:
        if not snapshot.to_call:
            return check_or_fold(snapshot, "checking is free", code="free_check")
        result = yield from ask_equity(snapshot, trials=self.trials)
        return call_by_margin(snapshot, result, self.margin)


def equity_features(result: EquityResult) -> dict[str, float]:
    return {"equity": result.equity, "trials": result.trials}


def call_by_margin(snapshot: DecisionSnapshot, result: EquityResult, margin: float) -> DecisionIntent:
    odds = snapshot.pot_odds
    features = equity_features(result) | {"pot_odds": odds, "margin": margin}
    reason = f"equity {result.equity:.0%}, and a call needs {odds + margin:.0%}"
    if result.equity >= odds + margin:
        return check_or_call(snapshot, reason, code="margin_call", features=features)
    return check_or_fold(snapshot, reason, code="margin_fold", features=features)
