"""What the baselines make of a turn, by fixed rules of thumb that no change to the opponent model can move.

With equity e against fixed ranges from before the flop, and s for the strength shown since, the estimate is
e ^ (1 + s): about the equity against the best of 1 + s hands from each range.
"""

from msgspec.structs import replace

from sixmax_actors.policy.api import Asking, ask_equity
from sixmax_poker.cards.deck import card_index, combo_index
from sixmax_poker.cards.ranges import parse_range
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.equity import EquityResult

# An opponent's range by the raises before the flop, counted when they last raised or called.
_RAISER_RANGES = ("random", "30%", "10%", "5%")
_CALLER_RANGES = ("60%", "3%-45%", "2%-25%", "10%")
# How much a pot-sized bet after the flop, and a call there, say about a hand.
_BET_RESPECT, _CALL_RESPECT = 0.3, 0.1
_LARGEST_POTS = 4.0


def ask_rough_equity(snapshot: DecisionSnapshot, trials: int, caution: float = 0.0) -> Asking[EquityResult]:
    """Equity against ranges from before the flop, lowered for the betting since and by `caution`."""
    ranges = [_preflop_range(snapshot, player.seat) for player in snapshot.live_opponents]
    result = yield from ask_equity(snapshot, ranges, trials=trials)
    return replace(result, equity=result.equity ** (1 + _shown_strength(snapshot) + caution))


def strength_of(snapshot: DecisionSnapshot, result: EquityResult) -> float:
    """Equity against one opponent. Several are taken as so many independent hands to beat."""
    return float(result.equity ** (1 / max(snapshot.opponents, 1)))


def _preflop_range(snapshot: DecisionSnapshot, seat: int) -> str:
    hands, raises = "random", 0
    for move in snapshot.moves:
        if move.street == "preflop":
            raises += move.kind == "raise"
            if move.seat == seat and move.kind in ("raise", "call"):
                hands = (_RAISER_RANGES if move.kind == "raise" else _CALLER_RANGES)[min(raises, 3)]
    return hands


def _shown_strength(snapshot: DecisionSnapshot) -> float:
    """The live opponents' bets and calls since the flop, for each of them."""
    live = {player.seat for player in snapshot.live_opponents}
    shown = 0.0
    for move in snapshot.moves:
        if move.street != "preflop" and move.seat in live:
            if move.kind == "raise":
                shown += _BET_RESPECT * min(move.added / max(move.pot_before, 1), _LARGEST_POTS) ** 0.5
            elif move.kind == "call":
                shown += _CALL_RESPECT
    return shown / max(len(live), 1)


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
