"""Intents that are legal whatever the prompt offers, and raise-to totals from pot fractions."""

from collections.abc import Mapping

from sixmax_schemas.decision import DecisionIntent, DecisionSnapshot, Option
from sixmax_schemas.poker import Action

_MOST_CHIPS = 2**53

Features = Mapping[str, float] | None


def pot_total(snapshot: DecisionSnapshot, fraction: float) -> int:
    """The raise-to total that adds this share of the pot, as the pot stands after calling."""
    pot = snapshot.winnable_pot + snapshot.to_call
    return snapshot.bet + snapshot.to_call + round(min(fraction * pot, _MOST_CHIPS))


def pot_bb(snapshot: DecisionSnapshot) -> float:
    return snapshot.winnable_pot / max(snapshot.big_blind, 1)


def raised_bb(snapshot: DecisionSnapshot, option: Option) -> float:
    """What the option puts in beyond a call."""
    return max((option.amount or 0) - snapshot.bet - snapshot.to_call, 0) / max(snapshot.big_blind, 1)


def passive_action(snapshot: DecisionSnapshot) -> Action:
    """Check or call. A stack short of the bet may be offered only `all_in`, which is then its call."""
    legal = snapshot.legal
    if "check" in legal:
        return "check"
    if "call" in legal:
        return "call"
    return "all_in" if "all_in" in legal else "fold"


def legal_raise(snapshot: DecisionSnapshot, total: float) -> tuple[Action, int | None]:
    """The offered action nearest to a raise to `total`, and no larger than an opponent can match."""
    if (effective_stack := snapshot.effective_stack) > snapshot.to_call:
        low, high = snapshot.min_raise, snapshot.max_raise
        if "raise" in snapshot.legal and low is not None and high is not None:
            matched = snapshot.bet + effective_stack
            return "raise", min(max(round(min(total, matched)), low), high)
        if "all_in" in snapshot.legal:
            return "all_in", None
    return passive_action(snapshot), None


def as_offered(snapshot: DecisionSnapshot, option: Option) -> Option:
    """A priced check, call or raise, as the prompt names it, and with its figures rounded."""
    action, amount = (
        legal_raise(snapshot, option.amount) if option.amount else (passive_action(snapshot), None)
    )
    folds = None if option.fold_chance is None else round(option.fold_chance, 3)
    return Option(action, amount, round(option.value_bb, 3), folds)


def check_or_fold(
    snapshot: DecisionSnapshot, reason: str = "", *, code: str = "", features: Features = None
) -> DecisionIntent:
    """Put in nothing more."""
    return _intent("check" if "check" in snapshot.legal else "fold", None, reason, code, features)


def check_or_call(
    snapshot: DecisionSnapshot, reason: str = "", *, code: str = "", features: Features = None
) -> DecisionIntent:
    """Stay in as cheaply as possible."""
    return _intent(passive_action(snapshot), None, reason, code, features)


def raise_to(
    snapshot: DecisionSnapshot, total: float, reason: str = "", *, code: str = "", features: Features = None
) -> DecisionIntent:
    """Bet or raise to a street total, kept within the offered bounds. Calls when nobody can be raised."""
    return _intent(*legal_raise(snapshot, total), reason, code, features)


def bet_pot(
    snapshot: DecisionSnapshot,
    fraction: float,
    reason: str = "",
    *,
    code: str = "",
    features: Features = None,
) -> DecisionIntent:
    """Bet or raise by a share of the pot: 1.0 is a pot-sized bet."""
    return raise_to(snapshot, pot_total(snapshot, fraction), reason, code=code, features=features)


def _intent(action: Action, amount: int | None, reason: str, code: str, features: Features) -> DecisionIntent:
    return DecisionIntent(action, amount, reason, code, features=dict(features or ()))
