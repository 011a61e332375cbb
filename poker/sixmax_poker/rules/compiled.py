"""The betting in one hand as a fixed-size record, for compiled code. Amounts are big blinds.

Players are numbered in the order of play after the flop.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.compiled.jit import inline, kernel
from sixmax_schemas.poker import POSITIONS, STREETS, Move, Position

MAX_PLAYERS = 6
NOBODY = -1
DUST_BB = 1e-6

Betting = Any
"""One `BETTING` record."""

BETTING = np.dtype(
    [
        ("players", "i8"),
        ("live", "i8"),
        ("street", "i8"),
        ("raises", "i8"),
        ("callers", "i8"),  # Of the current bet.
        ("last_actor", "i8"),
        ("raiser", "i8"),  # The last in this street.
        ("opener", "i8"),  # The first raiser before the flop.
        ("leader", "i8"),  # The last raiser in the street before.
        ("limped", "i8"),  # Nobody raised before the flop.
        ("earlier_raises", "i8"),  # Over a bet, on the streets after the flop that are finished.
        ("pot", "f8"),
        ("bet_to_match", "f8"),
        ("least_raise", "f8"),
        ("raise_size", "f8"),  # The last raise, as a share of the pot after calling.
        ("stack", "f8", MAX_PLAYERS),
        ("bet", "f8", MAX_PLAYERS),
        ("put_in", "f8", MAX_PLAYERS),
        ("position", "i1", MAX_PLAYERS),
        ("folded", "i1", MAX_PLAYERS),
        ("acted", "i1", MAX_PLAYERS),  # Since the last raise.
        ("entered", "i1", MAX_PLAYERS),  # Put chips in by choice.
    ],
    align=True,
)


class Kind(IntEnum):
    FOLD = 0
    CALL = 1
    """Or a check."""
    RAISE = 2


_KINDS = {"fold": 0, "check": 1, "call": 1, "raise": 2}
_STREET_INDEX = {street: index for index, street in enumerate(STREETS)}
_POSITION_INDEX = {position: index for index, position in enumerate(POSITIONS)}


def opening(players: Sequence[tuple[Position, int, int]], big_blind: int) -> NDArray[Any]:
    """One record, after the blinds, from each player's position, starting stack and blind in chips."""
    rows = [(_POSITION_INDEX[at], stack / big_blind, blind / big_blind) for at, stack, blind in players]
    tables = np.zeros(1, BETTING)
    _post_blinds(tables, np.array(rows, np.float64))
    return tables


def encode_moves(moves: Sequence[Move], seats: Sequence[int], big_blind: int) -> NDArray[np.float64]:
    """A row per move: player, street, kind, street total, and whether it was forced."""
    rows = [
        (seats.index(m.seat), _STREET_INDEX[m.street], _KINDS[m.kind], m.total / big_blind, m.forced)
        for m in moves
        if m.seat in seats
    ]
    return np.array(rows, np.float64).reshape(-1, 5)


@kernel
def _post_blinds(tables: NDArray[Any], rows: NDArray[np.float64]) -> None:
    table = tables[0]
    table.players = table.live = len(rows)
    table.raiser = table.opener = table.leader = NOBODY
    table.last_actor = 0 if len(rows) == 2 else 1
    table.bet_to_match = table.least_raise = 1.0
    for player in range(len(rows)):
        table.position[player] = rows[player, 0]
        table.stack[player] = rows[player, 1]
        _put(table, player, rows[player, 2])


@inline
def _put(table: Betting, player: int, total: float) -> None:
    added = max(0.0, min(total - table.bet[player], table.stack[player]))
    table.stack[player] -= added
    table.bet[player] += added
    table.put_in[player] += added
    table.pot += added


@inline
def owed(table: Betting, player: int) -> float:
    due: float = min(table.bet_to_match - table.bet[player], table.stack[player])
    return due if due > DUST_BB else 0.0


@kernel
def most_matched(table: Betting, player: int) -> float:
    """The largest street total that the player can make and someone else can call."""
    deepest = 0.0
    for other in range(table.players):
        if other != player and not table.folded[other]:
            deepest = max(deepest, table.bet[other] + table.stack[other])
    own: float = table.bet[player] + table.stack[player]
    return min(deepest, own)


@inline
def can_raise(table: Betting, player: int) -> bool:
    return bool(most_matched(table, player) > table.bet_to_match + DUST_BB)


@kernel
def raise_total(table: Betting, player: int, size: float) -> float:
    """The street total of a raise by this share of the pot. One that would leave little behind is all-in."""
    pot_after_call = table.pot + owed(table, player)
    total: float = table.bet_to_match + max(size * pot_after_call, table.least_raise)
    most = most_matched(table, player)
    return most if total > 0.75 * most else total


@kernel
def play(table: Betting, player: int, kind: int, total: float) -> None:
    """Make a move. `total` is the street total, and matters only to a raise."""
    if kind == Kind.FOLD:
        table.live -= 1 - table.folded[player]
        table.folded[player] = 1
    elif kind == Kind.RAISE and total > table.bet_to_match:
        raised_by = total - table.bet_to_match
        table.raise_size = raised_by / max(table.pot + owed(table, player), 1.0)
        table.least_raise = max(table.least_raise, raised_by)
        table.bet_to_match = total
        table.raises += 1
        table.callers = 0
        table.raiser = player
        if table.street == 0 and table.raises == 1:
            table.opener = player
        table.entered[player] = 1
        _put(table, player, total)
        for other in range(table.players):
            table.acted[other] = 0
    elif owed(table, player) > 0:
        table.callers += 1
        table.entered[player] = 1
        _put(table, player, table.bet_to_match)
    table.acted[player] = 1
    table.last_actor = player


@kernel
def next_actor(table: Betting) -> int:
    """NOBODY when the street's betting is over."""
    for step in range(1, table.players + 1):
        player: int = (table.last_actor + step) % table.players
        waiting = not table.folded[player] and not table.acted[player] and table.stack[player] > DUST_BB
        if waiting and (owed(table, player) > 0 or can_raise(table, player)):
            return player
    return NOBODY


@kernel
def next_street(table: Betting) -> None:
    if table.street == 0:
        table.limped = table.raises == 0
    elif table.raiser != NOBODY:
        table.earlier_raises += table.raises - 1
    table.street += 1
    table.leader = table.raiser
    table.raiser = NOBODY
    table.raises = table.callers = 0
    table.last_actor = table.players - 1
    table.bet_to_match = table.raise_size = 0.0
    table.least_raise = 1.0
    for player in range(table.players):
        table.bet[player] = 0.0
        table.acted[player] = 0


@kernel
def play_moves(tables: NDArray[Any], moves: NDArray[np.float64], street: int) -> None:
    """Make the moves, and go on to `street`."""
    table = tables[0]
    for row in range(len(moves)):
        while table.street < moves[row, 1]:
            next_street(table)
        play(table, int(moves[row, 0]), int(moves[row, 2]), moves[row, 3])
    while table.street < street:
        next_street(table)


@inline
def acts_last(table: Betting, player: int) -> bool:
    """After the flop, among those who can still bet."""
    behind = 0
    for other in range(player + 1, table.players):
        behind += not table.folded[other] and table.stack[other] > DUST_BB
    return behind == 0
