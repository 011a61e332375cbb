"""Writes hands as the tables of a `.phhs` file."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, time

import msgspec

from sixmax.lab.histories.phh import FORCED
from sixmax_poker.rules.betting import Betting
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import STREETS, Move, MoveKind

BOARD_SLICES = {"flop": slice(0, 3), "turn": slice(3, 4), "river": slice(4, 5)}
_BARE_KEY = re.compile(r"[\w-]+", re.ASCII)


def is_exportable(hand: FinishedHand) -> bool:
    """PHH cannot say that a stack or a move is unknown, nor that a short big blind was called in full."""
    seats = {player.seat for player in hand.players if player.start_stack}
    if not (hand.whole and len(seats) == len(hand.players) and all(m.seat in seats for m in hand.moves)):
        return False
    return all(
        seen.kind == "raise" or seen.all_in for seen, move in moves_by_chips(hand) if move.kind == "raise"
    )


def moves_by_chips(hand: FinishedHand) -> Iterator[tuple[Move, Move]]:
    """Each move as seen, and as a hand history has it: by the chips, and not by what the player called it."""
    players = {player.seat: index for index, player in enumerate(hand.players)}
    betting = Betting([player.start_stack or 0 for player in hand.players])
    for index, player in enumerate(hand.players):
        betting.post(index, player.blind)
    for move in hand.moves:
        if move.street != STREETS[betting.street]:
            betting.open_street(STREETS.index(move.street))
        index = players[move.seat]
        owed = betting.owed(index)
        # Chips that no opponent can match come straight back, so such a raise is only a call.
        raises = move.added > owed and betting.opponent_can_exceed(index, betting.current_bet)
        kind: MoveKind = "fold" if move.kind == "fold" else "raise" if raises else "call" if owed else "check"
        made = betting.record(index, kind, move.added if raises else min(move.added, owed), owed, move.forced)
        if raises or owed or not move.added:
            yield move, msgspec.structs.replace(made, seat=move.seat)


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
    if hand.ended_at:
        fields["_ended_at"] = hand.ended_at
    return format_table(fields | _when(hand), number)


def format_table(fields: Mapping[str, object], number: int) -> str:
    return "\n".join([f"[{number}]", *_pairs(fields), "", ""])


def _pairs(fields: Mapping[str, object]) -> list[str]:
    return [f"{key if _BARE_KEY.fullmatch(key) else _toml(key)} = {_toml(fields[key])}" for key in fields]


def _toml(value: object) -> str:
    """Always on one line. rtoml would spread a string over several, where one might pass for a header."""
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(_pairs(value))}}}"
    if isinstance(value, float | date | time):
        return str(value)
    # JSON's strings are TOML too, but for the one control character that JSON allows.
    return msgspec.json.encode(value).decode().replace("\x7f", "\\u007f")


def time_of(hand: FinishedHand) -> datetime | None:
    """Its start in UTC, or else its end."""
    try:
        at = datetime.fromisoformat(hand.started_at or hand.ended_at)
        return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _when(hand: FinishedHand) -> dict[str, object]:
    """PHH's `time` is the start. Where only the end is known, that still gives the date."""
    if (at := time_of(hand)) is None:
        return {}
    clock = {"time": at.time().replace(microsecond=0)} if hand.started_at else {}
    return {**clock, "time_zone": "UTC", "day": at.day, "month": at.month, "year": at.year}


def _actions(hand: FinishedHand) -> Iterator[str]:
    labels = {player.seat: f"p{index}" for index, player in enumerate(hand.players, 1)}
    for player in hand.players:
        yield f"d dh {labels[player.seat]} {_hole(hand, player) or '????'}"
    moves = [move for _, move in moves_by_chips(hand)]
    last_street = moves[-1].street if moves else "preflop"
    for street in STREETS:
        if street != "preflop" and (cards := hand.board[BOARD_SLICES[street]]):
            yield f"d db {''.join(cards)}"
        yield from (f"{labels[move.seat]} {_words(move)}" for move in moves if move.street == street)
        if street == last_street:
            # Players who are all in show before the rest of the board is dealt.
            for player in _at_showdown(hand):
                yield f"{labels[player.seat]} sm {''.join(player.shown or ())}".rstrip()


def _words(move: Move) -> str:
    words = {"fold": "f", "raise": f"cbr {move.total}"}.get(move.kind, "cc")
    return f"{words} # {FORCED}" if move.forced else words


def _hole(hand: FinishedHand, player: HandPlayer) -> str:
    own = hand.hole if player.seat == hand.hero_seat else None
    return "".join(own or player.shown or ())


def _at_showdown(hand: FinishedHand) -> list[HandPlayer]:
    """Those who showed come first, since PHH lets nobody muck a pot that no shown hand can take."""
    folded = {move.seat for move in hand.moves if move.kind == "fold"}
    live = [player for player in hand.players if player.seat not in folded]
    return sorted(live, key=lambda player: player.shown is None) if len(live) > 1 else []
