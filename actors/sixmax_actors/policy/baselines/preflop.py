"""What the baselines look at before the flop."""

from sixmax_poker.cards.deck import card_index, combo_index
from sixmax_poker.cards.ranges import parse_range
from sixmax_schemas.decision import DecisionSnapshot


def holds(snapshot: DecisionSnapshot, hands: str) -> bool:
    """Whether the hero's cards are in a range."""
    return bool(parse_range(hands)[combo_index(*map(card_index, snapshot.hole))])


def raises_and_callers(snapshot: DecisionSnapshot) -> tuple[int, int]:
    """The raises before the flop, and the calls since the last of them."""
    raises = callers = 0
    for move in snapshot.moves:
        if move.street == "preflop" and move.kind == "raise":
            raises, callers = raises + 1, 0
        elif move.street == "preflop" and move.kind == "call":
            callers += 1
    # After a restart the moves may be missing, but the price still shows a raise.
    return max(raises, snapshot.bet + snapshot.to_call > snapshot.big_blind), callers
