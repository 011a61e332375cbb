"""The table at each step of a hand, for the report's replayer."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from sixmax.lab.report.pots import Round, Step, rounds
from sixmax_actors.storage.store_reader import StoredHand
from sixmax_poker.rules.betting import matched
from sixmax_schemas.hands import FinishedHand, HandPlayer


class SeatView(NamedTuple):
    player: HandPlayer
    stack: int | None
    """None where moves were missed."""
    bet: int
    folded: bool
    cards: tuple[str, ...]


class TableView(NamedTuple):
    """Just after a street is dealt, after a step of it, or with neither, after the pot is paid."""

    round: Round | None
    step: Step | None
    board: tuple[str, ...]
    pot: int
    seats: list[SeatView]


def table_views(stored: StoredHand) -> Iterator[TableView]:
    hand = stored.hand
    put_in = {player.seat: player.blind for player in hand.players}
    bets, folded = dict(put_in), set[int]()
    steps_left = sum(move.seat in put_in for move in hand.moves)

    def seats(*, face_up: bool = False, paid: bool = False) -> list[SeatView]:
        views = []
        for player in hand.players:
            seat, start = player.seat, player.start_stack
            behind = start - put_in[seat] if hand.whole and start is not None else None
            cards = hand.hole if seat == hand.hero_seat else player.shown if face_up else None
            stack = player.final_stack if paid else behind
            views.append(SeatView(player, stack, bets.get(seat, 0), seat in folded, cards or ()))
        return views

    for each in rounds(hand, stored.decisions):
        if each.board:
            # A bet that nobody could call goes back.
            put_in, bets = dict(zip(put_in, matched(list(put_in.values())), strict=True)), {}
        pot = hand.pot if each.pot is None else each.pot
        yield TableView(each, None, each.board, pot, seats(face_up=bool(each.board) and not steps_left))
        for step in each.steps:
            move, steps_left = step.move, steps_left - 1
            put_in[move.seat] += move.added
            bets[move.seat] = move.total
            if move.kind == "fold":
                folded.add(move.seat)
            yield TableView(each, step, each.board, move.pot_before + move.added, seats())
    bets = {}
    yield TableView(None, None, hand.board, hand.pot, seats(face_up=True, paid=True))


def seat_places(hand: FinishedHand) -> dict[int, str]:
    """By seat, as CSS: where it is on a circle of radius 1, clockwise from the bot at the bottom."""
    seats = [player.seat for player in hand.players]
    first = seats.index(hand.hero_seat) if hand.hero_seat in seats else 0
    angles = {seat: math.tau * (place - first) / len(seats) for place, seat in enumerate(seats)}
    return {seat: f"--x:{-math.sin(a):z.2f};--y:{math.cos(a):z.2f}" for seat, a in angles.items()}
