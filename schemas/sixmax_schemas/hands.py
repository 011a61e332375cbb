"""A finished hand, as one bot saw it or as a hand history tells it."""

import msgspec

from sixmax_schemas.message import Message
from sixmax_schemas.poker import Move, Position


class HandPlayer(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    seat: int
    name: str
    position: Position
    start_stack: int | None
    """Before the blinds; None when the start of the hand was missed."""
    final_stack: int | None
    blind: int = 0
    shown: tuple[str, str] | None = None
    """Hole cards that the whole table saw."""


class FinishedHand(Message, frozen=True, kw_only=True, omit_defaults=True):
    hand_id: str
    number: int = 0
    """Counts this bot's finished hands from 1, across restarts; 0 outside a bot's own play."""
    table_id: str = ""
    started_at: str = ""
    ended_at: str = ""
    """Both are the server's time in ISO 8601, when known."""
    small_blind: int
    big_blind: int
    players: tuple[HandPlayer, ...]
    """Those dealt in, in the order of play after the flop."""
    moves: tuple[Move, ...]
    board: tuple[str, ...]
    pot: int
    """After any uncalled bet was returned."""
    whole: bool = True
    """False when some moves were missed. Such a hand teaches the opponent model nothing."""
    hero_seat: int | None = None
    """None when the bot only watched."""
    hole: tuple[str, str] | None = None
    profit: int | None = None
    """The hero's. None in a hand that it played means unpriced: its start or end was missed."""
    season: int | None = None
    policy_version: str = ""
