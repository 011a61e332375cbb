"""Finding stored hands: by their facts, or one by its id."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from sixmax_actors.storage.store_reader import StoredHand, StoreReader
from sixmax_actors.support.text import printable
from sixmax_poker.cards.deck import CARD_NAMES
from sixmax_poker.cards.range_ops import Range
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import Move

Result = Literal["won", "lost", "even", "unpriced"]
Order = Literal["latest", "pot", "won", "lost"]

_CANDIDATES_NAMED = 5
_SIZE: dict[Order, Callable[[StoredHand], int]] = {
    "pot": lambda stored: stored.hand.pot,
    "won": lambda stored: stored.hand.profit or 0,
    "lost": lambda stored: -(stored.hand.profit or 0),
}


@dataclass(frozen=True, kw_only=True)
class HandFilter:
    """None lets every hand through. Times are Unix seconds, and pots are chips."""

    bot: str | None = None
    since: float | None = None
    until: float | None = None
    opponent: str | None = None
    position: str | None = None
    cards: Range | None = None
    min_pot: int = 0
    max_pot: int | None = None
    result: Result | None = None
    policy: str = ""
    """The beginning of a policy version."""

    def find(self, store: StoreReader, order: Order, most: int) -> list[StoredHand]:
        """For the latest hands, it reads no further back than it must."""
        stored = store.hands(
            self.bot,
            decisions=False,
            since=self.since,
            until=self.until,
            opponent=self.opponent,
            latest_first=True,
        )
        passing = (each for each in stored if self._passes(each.hand))
        found = (
            list(islice(passing, most)) if order == "latest" else heapq.nlargest(most, passing, _SIZE[order])
        )
        if not found:
            require_bot(store, self.bot)
        return found

    def _passes(self, hand: FinishedHand) -> bool:
        hero = hero_of(hand)
        return (
            hero is not None
            and self.position in (None, hero.position)
            and hand.pot >= self.min_pot
            and (self.max_pot is None or hand.pot <= self.max_pot)
            and self.result in (None, _result(hand.profit))
            and hand.policy_version.startswith(self.policy)
            and (self.cards is None or _holds(hand, self.cards))
        )


class OpenedHand(NamedTuple):
    hand_id: str
    bot: str
    stored: StoredHand | None
    """None if its end was never seen, or is still to come."""
    decisions: tuple[DecisionRecord, ...]


def open_hand(store: StoreReader, prefix: str, bot: str | None) -> OpenedHand:
    """By its id, or by as much of the id's beginning as tells it from the rest."""
    found = store.hands_beginning(prefix, bot, _CANDIDATES_NAMED)
    found = [each for each in found if each[0] == prefix] or found
    if not found:
        require_bot(store, bot)
        raise SixmaxError(f"no hand in {store.path} has an id that begins {prefix!r:.60}")
    if len(found) > 1:
        listed = "".join(f"\n  {printable(hand_id)} ({name})" for hand_id, name in found)
        raise SixmaxError(f"{prefix!r:.60} fits several hands: give more of the id, or --bot{listed}")
    [(hand_id, bot)] = found
    stored = next(store.hands(bot, decisions=False, hand_id=hand_id), None)
    return OpenedHand(hand_id, bot, stored, store.decisions(bot, hand_id))


def require_bot(store: StoreReader, bot: str | None) -> None:
    if bot is not None and not store.latest_hand_ids(bot, 1):
        raise SixmaxError(f"{bot!r:.60} has no hands here; the bots are {', '.join(store.bots()) or 'none'}")


def hero_of(hand: FinishedHand) -> HandPlayer | None:
    return next((player for player in hand.players if player.seat == hand.hero_seat), None)


def move_letter(move: Move, stack: int | None = None) -> str:
    """In the solver's notation, where no bet is more than the effective `stack`."""
    letters = {"fold": "f", "check": "x", "call": "c"}
    return letters.get(move.kind) or f"b{min(move.total, stack or move.total)}"


def _result(profit: int | None) -> Result:
    return "unpriced" if profit is None else "won" if profit > 0 else "lost" if profit < 0 else "even"


def _holds(hand: FinishedHand, cards: Range) -> bool:
    return hand.hole is not None and len(set(hand.hole).intersection(CARD_NAMES)) == 2 and hand.hole in cards
