"""A hand's moves in a few words, with no player's name."""

from itertools import groupby

from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.poker import Move


def describe_moves(snapshot: DecisionSnapshot) -> list[str]:
    """One line for each street."""
    position = {player.seat: player.position for player in snapshot.players}
    return [
        f"{street}: " + ", ".join(f"{position.get(move.seat, '?')} {_move(move)}" for move in moves)
        for street, moves in groupby(snapshot.moves, lambda move: move.street)
    ]


def _move(move: Move) -> str:
    return (f"{move.kind} {move.total}" if move.added else move.kind) + (" all-in" if move.all_in else "")
