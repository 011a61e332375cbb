"""The arena's own count of how a client behaved, to hold against the client's records."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class LedgerHand(NamedTuple):
    hand_id: str
    profit: int
    seen: bool = True
    """False when the hand's start never reached the client."""


@dataclass
class Ledger:
    """What an injected fault does to a client is counted in `faults`, and never held against it."""

    name: str
    hands: list[LedgerHand] = field(default_factory=list)
    voided: list[str] = field(default_factory=list)
    """Hands that a restart cut off, with all chips returned."""
    shared: set[str] = field(default_factory=set)
    """Hands in which a second client held the key. The first may never hear how they ended."""
    offered: int = 0
    answered: int = 0
    missed: int = 0
    """Turns that ran out although the client had the prompt, or could have reconnected for it."""
    excused: int = 0
    """Turns lost to a restart or a second client, or while a fault kept the client from connecting."""
    answered_twice: int = 0
    """New actions for a turn already played. Resending the same action is not one."""
    illegal: int = 0
    """Actions that were malformed, not offered or out of range."""
    rejected: Counter[str] = field(default_factory=Counter)
    """Refused actions, and messages that were malformed or over the limit, by code."""
    peak_messages_per_s: int = 0
    peak_connections_per_min: int = 0
    """Of all clients together, since they share an address."""
    faults: Counter[str] = field(default_factory=Counter)

    @property
    def profit(self) -> int:
        return sum(hand.profit for hand in self.hands)
