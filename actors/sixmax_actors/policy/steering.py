"""What an owner tells `default`: which sizes to price, which actions it may take, and whether it may limp.

Each setting is one value of a policy file. A list is text with spaces, since commas part the values that
`tune` tries.
"""

import math
from collections.abc import Iterable
from typing import TypedDict

from sixmax_actors.policy.sizing import legal_raise, pot_total
from sixmax_poker.bet_sizes import LARGEST_SHOVE_BB, LARGEST_SHOVE_POTS, USUAL, Menu
from sixmax_schemas.decision import DecisionSnapshot, Option
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.poker import ACTIONS, Action, Street
from sixmax_schemas.solve import Sizes

# Each size multiplies the search's tree, on every street that is still to come.
MOST_SIZES = 6
# The largest size that `Sizes` holds stands for all-in.
_ALL_IN = 1000.0

SizeList = str | float


class SteeringParams(TypedDict, total=False):
    opens_bb: SizeList
    preflop_raises: SizeList
    bets: SizeList
    raises: SizeList
    flop_bets: SizeList
    flop_raises: SizeList
    turn_bets: SizeList
    turn_raises: SizeList
    river_bets: SizeList
    river_raises: SizeList
    actions: str
    limp: bool


class Steering:
    """With no settings, the sizes are a menu's, and every option is allowed."""

    def __init__(self, params: SteeringParams, largest_open_bb: float) -> None:
        self._largest_open_bb = largest_open_bb
        self._limp = params.get("limp", True)
        self._actions = _read_actions(params["actions"]) if "actions" in params else set(ACTIONS)
        self.may_raise = "raise" in self._actions
        self._named = {
            name: _read_sizes(name, value)
            for name, value in params.items()
            if name not in ("limp", "actions")
        }

    def sizes(self, street: Street, usual: Sizes) -> Sizes:
        """The street's sizes for a search or the solver: those that were named, and otherwise the usual."""
        bets, raises = self._named_for(street, "bets"), self._named_for(street, "raises")
        return Sizes(usual.bets if bets is None else bets, usual.raises if raises is None else raises)

    def totals(self, snapshot: DecisionSnapshot, menu: Menu) -> tuple[int, ...]:
        """The legal street totals to price in this turn, smallest first. Empty when nobody can be raised."""
        may_raise = "raise" in snapshot.legal or "all_in" in snapshot.legal
        if not may_raise or snapshot.effective_stack <= snapshot.to_call:
            return ()
        if "raise" not in self._actions:
            return (_legal_total(snapshot, math.inf),) * ("all_in" in self._actions)
        named = self._named_totals(snapshot)
        return tuple(sorted(self._menu_totals(snapshot, menu) if named is None else named))

    def allowed(self, snapshot: DecisionSnapshot, options: Iterable[Option]) -> list[Option]:
        """The options that may be played, as the prompt offers them. If none may, the nearest ones."""
        options = list(options)
        named = self._named_totals(snapshot)
        if named is not None and "raise" in self._actions and _legal_total(snapshot, math.inf) not in named:
            # The solver offers all-in whatever the sizes.
            options = [option for option in options if _kind(snapshot, option) != "all_in"]
        kinds: set[str] = set(self._actions)
        if kinds & {"fold", "call"}:
            kinds.add("check")
        if not self._limp and _is_unopened(snapshot) and snapshot.effective_stack > snapshot.to_call:
            kinds.discard("call")
        # Told only to raise, it shoves when too short for less, and stays in when nobody can be raised.
        nearest = ("all_in", "call", "check") if self._actions <= {"raise", "all_in"} else ("check",)
        for wanted in (kinds, *({kind} for kind in nearest)):
            if found := [option for option in options if _kind(snapshot, option) in wanted]:
                return found
        return [Option("fold", None, 0.0)]

    def _named_for(self, street: Street, kind: str) -> tuple[float, ...] | None:
        return self._named.get(f"{street}_{kind}", None if street == "preflop" else self._named.get(kind))

    def _named_totals(self, snapshot: DecisionSnapshot) -> set[int] | None:
        kind = "raises" if snapshot.to_call else "bets"
        sizes = (
            self._named.get("opens_bb") if _is_unopened(snapshot) else self._named_for(snapshot.street, kind)
        )
        return None if sizes is None else {_legal_total(snapshot, _total(snapshot, size)) for size in sizes}

    def _menu_totals(self, snapshot: DecisionSnapshot, menu: Menu) -> set[int]:
        if _is_unopened(snapshot):
            sizes = tuple(min(size, self._largest_open_bb) for size in menu.opens_bb)
            sizes += (self._largest_open_bb,) * (menu.opens_bb == USUAL.opens_bb)
        elif snapshot.street == "preflop":
            sizes = menu.reraises
        else:
            sizes = menu.raises if snapshot.to_call else menu.bets
        wanted, shove = [_total(snapshot, size) for size in sizes], snapshot.bet + snapshot.effective_stack
        if shove <= max(pot_total(snapshot, LARGEST_SHOVE_POTS), LARGEST_SHOVE_BB * snapshot.big_blind):
            wanted = [total for total in wanted if total < 0.8 * shove] + [shove]
        return {_legal_total(snapshot, total) for total in wanted}


def _total(snapshot: DecisionSnapshot, size: float) -> float:
    """An open is in big blinds, with one more for each limper. Any other size is in pots."""
    if size == _ALL_IN:
        return math.inf
    if _is_unopened(snapshot):
        return (size + sum(move.kind == "call" for move in snapshot.moves)) * snapshot.big_blind
    return pot_total(snapshot, size)


def _is_unopened(snapshot: DecisionSnapshot) -> bool:
    return snapshot.street == "preflop" and snapshot.bet + snapshot.to_call <= snapshot.big_blind


def _legal_total(snapshot: DecisionSnapshot, total: float) -> int:
    return legal_raise(snapshot, total)[1] or snapshot.bet + snapshot.stack


def _kind(snapshot: DecisionSnapshot, option: Option) -> Action:
    """`all_in` is a raise of the effective stack, and `call` any call, however the prompt names them."""
    if option.action == "all_in" and snapshot.effective_stack <= snapshot.to_call:
        return "call"
    if option.amount is not None and option.amount >= snapshot.bet + snapshot.effective_stack:
        return "all_in"
    return option.action


def _read_actions(value: str) -> set[Action]:
    words = value.replace(",", " ").split()
    if not words or not set(words).issubset(ACTIONS):
        raise SixmaxError(
            f"actions must be some of {' '.join(ACTIONS)} (a bet is a raise), not {value!r:.60}"
        )
    return {action for action in ACTIONS if action in words}


def _read_sizes(name: str, value: object) -> tuple[float, ...]:
    least, unit, example = (2, "big blinds", "2.5 3") if name == "opens_bb" else (0.01, "pots", "0.5 1.25")
    # No comma is taken for a space here: "1,5" may be one and a half.
    words = [] if value == "none" else str(value).split()
    try:
        sizes = {_ALL_IN if word == "all_in" else float(word) for word in words}
    except ValueError:
        sizes = {math.nan}
    if len(sizes) > MOST_SIZES or not all(least <= size <= _ALL_IN for size in sizes):
        raise SixmaxError(
            f'{name} must be "none", or up to {MOST_SIZES} sizes from {least} to {_ALL_IN:,.0f} {unit} '
            f'with spaces between, as in "{example} all_in", not {value!r:.60}'
        )
    return tuple(sorted(sizes))
