"""A played hand as one table of a `.phhs` file."""

from collections.abc import Iterator
from datetime import UTC, datetime

import msgspec

from sixmax.lab.histories.phh.history import FORCED
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import STREETS, Move

_BOARD_SLICES = {"flop": slice(0, 3), "turn": slice(3, 4), "river": slice(4, 5)}


def is_exportable(hand: FinishedHand) -> bool:
    """PHH cannot say that a stack or a move is unknown, nor that a short big blind was called in full."""
    if not (hand.whole and all(player.start_stack for player in hand.players)):
        return False
    return all(move.kind == "raise" or move.all_in for move, tops in _with_tops(hand) if tops)


def _with_tops(hand: FinishedHand) -> Iterator[tuple[Move, bool]]:
    """Each move, and whether it tops every bet. A call can, when the big blind was all in for less."""
    top = {"preflop": max(player.blind for player in hand.players)}
    for move in hand.moves:
        yield move, move.total > top.get(move.street, 0)
        top[move.street] = max(top.get(move.street, 0), move.total)


def format_hand(hand: FinishedHand, number: int) -> str:
    """The hand's players are already in PHH's order: heads-up, both start with the big blind."""
    players = hand.players
    others = [0] * (len(players) - 2)
    fields: dict[str, object] = {
        "variant": "NT",
        "ante_trimming_status": True,
        "antes": [0, 0, *others],
        "blinds_or_straddles": [hand.small_blind, hand.big_blind, *others],
        "min_bet": hand.big_blind,
        "starting_stacks": [player.start_stack for player in players],
        "actions": list(_actions(hand)),
        "hand": number,
        "table": hand.table_id,
        "seats": [player.seat + 1 for player in players],
        "players": [player.name for player in players],
        "_hand_id": hand.hand_id,
    }
    if all(player.final_stack is not None for player in players):
        fields["finishing_stacks"] = [player.final_stack for player in players]
    lines = [f"[{number}]", *(f"{name} = {_toml(value)}" for name, value in fields.items())]
    return "\n".join([*lines, *_time_lines(hand.ended_at), "", ""])


def _toml(value: object) -> str:
    """JSON's strings, numbers and arrays are TOML too, but for the one control character that JSON allows."""
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode().replace("\x7f", "\\u007f")


def _time_lines(ended_at: str) -> list[str]:
    try:
        at = datetime.fromisoformat(ended_at)
        at = at.astimezone(UTC) if at.tzinfo else at
    except (ValueError, OverflowError):
        return []
    return [
        f"time = {at:%H:%M:%S}",
        'time_zone = "UTC"',
        f"day = {at.day}",
        f"month = {at.month}",
        f"year = {at.year}",
    ]


def _actions(hand: FinishedHand) -> Iterator[str]:
    labels = {player.seat: f"p{index}" for index, player in enumerate(hand.players, 1)}
    for player in hand.players:
        yield f"d dh {labels[player.seat]} {_hole(hand, player) or '????'}"
    moves = list(_with_tops(hand))
    last_street = hand.moves[-1].street if hand.moves else "preflop"
    for street in STREETS:
        if street != "preflop" and (cards := hand.board[_BOARD_SLICES[street]]):
            yield f"d db {''.join(cards)}"
        yield from (
            f"{labels[move.seat]} {_words(move, tops)}" for move, tops in moves if move.street == street
        )
        if street == last_street:
            # Players who are all in show before the rest of the board is dealt.
            for player in _at_showdown(hand):
                yield f"{labels[player.seat]} sm {''.join(player.shown or ())}".rstrip()


def _hole(hand: FinishedHand, player: HandPlayer) -> str:
    own = hand.hole if player.seat == hand.hero_seat else None
    return "".join(own or player.shown or ())


def _words(move: Move, tops: bool) -> str:
    words = "f" if move.kind == "fold" else f"cbr {move.total}" if tops else "cc"
    return f"{words} # {FORCED}" if move.forced else words


def _at_showdown(hand: FinishedHand) -> list[HandPlayer]:
    """Those who showed come first, since PHH lets nobody muck a pot that no shown hand can take."""
    folded = {move.seat for move in hand.moves if move.kind == "fold"}
    live = [player for player in hand.players if player.seat not in folded]
    return sorted(live, key=lambda player: player.shown is None) if len(live) > 1 else []
