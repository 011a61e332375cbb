"""Only what the open prompt offers gets past the guard."""

import math
from numbers import Real
from typing import NamedTuple

from sixmax_schemas.decision import DecisionSnapshot, Violation
from sixmax_schemas.poker import Action

# What stands in for an action that is not offered, nearest in meaning first.
_STAND_INS: dict[Action, tuple[Action, ...]] = {
    "fold": ("check", "call"),
    "check": ("fold", "call"),
    "call": ("check", "all_in", "fold"),
    "raise": ("call", "check", "all_in", "fold"),
    "all_in": ("raise", "call", "check", "fold"),
}


class Guarded(NamedTuple):
    action: Action
    amount: int | None
    violations: tuple[Violation, ...] = ()


def guard(snapshot: DecisionSnapshot, action: Action, amount: object = None) -> Guarded:
    if action not in snapshot.legal:
        stand_in = _stand_in(snapshot, action)
        total = snapshot.max_raise if action == "all_in" else snapshot.min_raise
        return Guarded(stand_in, total if stand_in == "raise" else None, ("not_offered",))
    if action != "raise":
        return Guarded(action, None)
    least, most = snapshot.min_raise or 0, snapshot.max_raise or 0
    chips = whole_chips(amount)
    if chips is None:
        return Guarded(action, least, ("bad_amount",))
    total = min(max(chips, least), most)
    if total != chips:
        return Guarded(action, total, ("clamped",))
    return Guarded(action, total, () if total == amount else ("bad_amount",))


def whole_chips(amount: object) -> int | None:
    """The nearest whole number, or None if it is no number."""
    if type(amount) is int:
        return amount
    if isinstance(amount, bool) or not isinstance(amount, Real) or not math.isfinite(amount):
        return None
    return round(float(amount))


def _stand_in(snapshot: DecisionSnapshot, action: Action) -> Action:
    for other in _STAND_INS[action]:
        # A call may become an all-in only when the call would take the whole stack.
        overreaches = action == "call" and other == "all_in" and snapshot.to_call < snapshot.stack
        if other in snapshot.legal and not overreaches:
            return other
    return snapshot.legal[0]
