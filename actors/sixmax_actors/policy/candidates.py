"""Which options the default policy considers."""

from itertools import combinations

from sixmax_actors.policy.sizing import legal_raise, pot_total
from sixmax_poker.cards.ranking import hand_rank
from sixmax_schemas.decision import DecisionSnapshot

_OPENS_BB = (2.25, 3, 4, 6, 10)
_RERAISES = (0.7, 1.1, 1.8)
_BETS = (0.33, 0.66, 1.0, 1.5, 2.0, 3.2)
_RAISES = (0.55, 1.0, 2.0)
# Little is known of how anyone answers a larger all-in.
_LARGEST_SHOVE_POTS = 8
_SHORT_STACK_BB = 25
_ACE = 12


def raise_totals(snapshot: DecisionSnapshot, largest_open_bb: float) -> tuple[int, ...]:
    """A handful of legal street totals, smallest first. Empty when nobody can be raised."""
    shove = snapshot.bet + snapshot.effective_stack
    may_raise = "raise" in snapshot.legal or "all_in" in snapshot.legal
    if not may_raise or snapshot.effective_stack <= snapshot.to_call:
        return ()
    big_blind, to_match = snapshot.big_blind, snapshot.bet + snapshot.to_call
    if snapshot.street != "preflop":
        wanted = [pot_total(snapshot, size) for size in (_RAISES if snapshot.to_call else _BETS)]
    elif to_match > big_blind:
        wanted = [pot_total(snapshot, size) for size in _RERAISES]
    else:
        limps = sum(move.kind == "call" for move in snapshot.moves)
        opens_bb = [size for size in _OPENS_BB if size < largest_open_bb] + [largest_open_bb]
        wanted = [round((size + limps) * big_blind) for size in opens_bb]
    if shove <= max(pot_total(snapshot, _LARGEST_SHOVE_POTS), _SHORT_STACK_BB * big_blind):
        wanted = [total for total in wanted if total < 0.8 * shove] + [shove]
    everything = snapshot.bet + snapshot.stack
    return tuple(sorted({legal_raise(snapshot, total)[1] or everything for total in wanted}))


def holds_the_best_hand(hole: tuple[int, ...], board: tuple[int, ...]) -> bool:
    """Aces before the flop, or the nuts on the river: no estimate is a reason to fold those."""
    if not board:
        return all(card // 4 == _ACE for card in hole)
    if len(board) < 5:
        return False
    own = hand_rank((*hole, *board))
    deck = [card for card in range(51, -1, -1) if card not in hole and card not in board]
    return all(hand_rank((*theirs, *board)) <= own for theirs in combinations(deck, 2))
