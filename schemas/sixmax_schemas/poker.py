"""The game's words, shared by snapshots and finished hands. Amounts are whole chips."""

from typing import Literal

import msgspec

Street = Literal["preflop", "flop", "turn", "river"]
Action = Literal["fold", "check", "call", "raise", "all_in"]
MoveKind = Literal["fold", "check", "call", "raise"]
Position = Literal["UTG", "HJ", "CO", "BTN", "SB", "BB"]

STREETS: tuple[Street, ...] = ("preflop", "flop", "turn", "river")
ACTIONS: tuple[Action, ...] = ("fold", "check", "call", "raise", "all_in")
POSITIONS: tuple[Position, ...] = ("UTG", "HJ", "CO", "BTN", "SB", "BB")
STREET_BY_BOARD_SIZE: dict[int, Street] = {0: "preflop", 3: "flop", 4: "turn", 5: "river"}

# By players dealt in, in the order of play after the flop. Short tables lose their earliest seats,
# so a position always says how many players are behind it.
POSITIONS_BY_TABLE_SIZE: dict[int, tuple[Position, ...]] = {
    2: ("BB", "SB"),
    3: ("SB", "BB", "BTN"),
    4: ("SB", "BB", "CO", "BTN"),
    5: ("SB", "BB", "HJ", "CO", "BTN"),
    6: ("SB", "BB", "UTG", "HJ", "CO", "BTN"),
}


class Move(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """One action, on the street where it was made. Blinds are not moves.

    An opening bet is a raise, and an all-in is filed as the call or raise that it amounts to.
    """

    seat: int
    street: Street
    kind: MoveKind
    added: int
    total: int
    """The player's chips in this street after the move, blinds included."""
    to_call: int
    """Owed before the move, capped at the player's stack."""
    pot_before: int
    all_in: bool = False
    forced: bool = False
    """Made by the server for an absent player, so it says nothing about how they play."""
