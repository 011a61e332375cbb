"""Turns snapshots and finished hands into the arrays that the compiled model reads."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.rules.compiled import MAX_PLAYERS, encode_moves, opening, play_moves
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import STREETS

_USUAL_STACK_BB = 100


class History(NamedTuple):
    tables: NDArray[Any]
    """One betting record, just after the blinds."""
    moves: NDArray[np.float64]


def history_of_hand(hand: FinishedHand) -> History | None:
    """None for a hand that cannot be followed from its start."""
    if not hand.whole or not 2 <= len(hand.players) <= MAX_PLAYERS or hand.big_blind <= 0:
        return None
    unknown = _USUAL_STACK_BB * hand.big_blind
    players = [(p.position, p.start_stack or unknown, p.blind) for p in hand.players]
    moves = encode_moves(hand.moves, [p.seat for p in hand.players], hand.big_blind)
    return History(opening(players, hand.big_blind), moves)


def history_so_far(snapshot: DecisionSnapshot) -> History:
    """With moves missing, the chips that they put in count as blinds, so that the pot is right."""
    seated = snapshot.players[:MAX_PLAYERS]
    seats = [p.seat for p in seated]
    added = dict.fromkeys(seats, 0)
    for move in snapshot.moves:
        added[move.seat] = added.get(move.seat, 0) + move.added
    players = [(p.position, p.stack + p.put_in, max(0, p.put_in - added[p.seat])) for p in seated]
    big_blind = max(snapshot.big_blind, 1)
    return History(opening(players, big_blind), encode_moves(snapshot.moves, seats, big_blind))


def betting_now(snapshot: DecisionSnapshot) -> NDArray[Any]:
    """One betting record for this turn. The moves give the line, and the snapshot settles the chips."""
    tables, moves = history_so_far(snapshot)
    play_moves(tables, moves, STREETS.index(snapshot.street))
    if not snapshot.whole or abs(tables["pot"][0] * snapshot.big_blind - snapshot.pot) > 0.5:
        _adopt_chips(tables[0], snapshot)
    return tables


def _adopt_chips(table: Any, snapshot: DecisionSnapshot) -> None:
    big_blind = max(snapshot.big_blind, 1)
    seated = snapshot.players[:MAX_PLAYERS]
    highest = max(snapshot.bet + snapshot.to_call, *(p.bet for p in seated))
    raised = highest > (big_blind if snapshot.street == "preflop" else 0)
    for index, player in enumerate(seated):
        table["stack"][index] = player.stack / big_blind
        table["bet"][index] = player.bet / big_blind
        table["put_in"][index] = player.put_in / big_blind
        table["folded"][index] = player.folded
        if raised:
            table["acted"][index] = player.bet == highest
    table["live"] = sum(not p.folded for p in seated)
    table["pot"] = snapshot.pot / big_blind
    table["bet_to_match"] = highest / big_blind
    if raised and not table["raises"]:
        table["raises"] = 1
        table["raise_size"] = snapshot.to_call / max(snapshot.pot - snapshot.to_call, big_blind)
