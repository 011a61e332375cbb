"""What waits to be stored. While the store cannot be written, play goes on from here."""

import logging
import sqlite3
import time
from collections import deque
from typing import TypeVar

from sixmax_actors.storage.store import Entry, KeptEvent, Store
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import HandLearned, HandOpened
from sixmax_schemas.message import Message
from sixmax_schemas.reads import ModelRow, ModelState, ModelUpdate

M = TypeVar("M", bound=Message)

log = logging.getLogger(__name__)

MOST_WAITING = 5000


class Backlog:
    """Its answers cover the store and what is still waiting.

    Past its limit the oldest entries are lost, but never their model updates: each update holds only
    the rows that changed, so a missing one would leave the stored reads wrong for good.
    """

    def __init__(self, store: Store, limit: int = MOST_WAITING) -> None:
        self._store = store
        self._limit = limit
        self._entries: deque[Entry] = deque()
        self._rescued: dict[str, ModelUpdate] = {}
        self._states: dict[str, Message] = {}
        self.failing = False

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, bot: str, event: KeptEvent) -> bool:
        """Whether an older entry was lost to make room."""
        self._entries.append(Entry(bot, time.time(), event))
        if len(self._entries) > self._limit and not self.failing:
            self.commit()
        if len(self._entries) <= self._limit:
            return False
        owner, _, lost = self._entries.popleft()
        if isinstance(lost, HandLearned):
            self._rescued[owner] = _merged(self._rescued.get(owner, ModelUpdate(0, ())), lost.update)
        return True

    def set_state(self, key: str, value: Message) -> None:
        self._states[key] = value

    def commit(self) -> None:
        if not (self._entries or self._states):
            return
        rescued = [Entry(bot, 0, update) for bot, update in self._rescued.items()]
        try:
            self._store.write([*rescued, *self._entries], self._states.items())
        except (sqlite3.Error, SixmaxError) as error:
            if not self.failing:
                log.error("cannot write to the store (%s); play goes on, and hands wait in memory", error)
            self.failing = True
            return
        if self.failing:
            log.warning("the store can be written again")
        self.failing = False
        self._entries.clear()
        self._rescued.clear()
        self._states.clear()

    def state(self, key: str, expected: type[M]) -> M | None:
        waiting = self._states.get(key)
        return waiting if isinstance(waiting, expected) else self._store.state(key, expected)

    def model_state(self, bot: str) -> ModelState:
        stored = self._store.model_state(bot)
        updates = [self._rescued.get(bot), *(learned.update for learned in self._waiting(bot, HandLearned))]
        whole = _merged(ModelUpdate(stored.hands_seen, stored.rows), *filter(None, updates))
        return ModelState(whole.hands_seen, whole.rows)

    def has_hand(self, bot: str, hand_id: str) -> bool:
        return hand_id in self._waiting_hand_ids(bot) or self._store.has_hand(bot, hand_id)

    def latest_hand_ids(self, bot: str, count: int) -> tuple[str, ...]:
        return (*self._store.latest_hand_ids(bot, count), *self._waiting_hand_ids(bot))[-count:]

    def opened(self, bot: str) -> HandOpened | None:
        opened = [stored.event for stored in self._store.unfinished_hands(bot)]
        opened += self._waiting(bot, HandOpened)
        return next((hand for hand in reversed(opened) if not self.has_hand(bot, hand.hand_id)), None)

    def _waiting(self, bot: str, kind: type[M]) -> list[M]:
        return [event for owner, _, event in self._entries if owner == bot and isinstance(event, kind)]

    def _waiting_hand_ids(self, bot: str) -> list[str]:
        return [learned.hand.hand_id for learned in self._waiting(bot, HandLearned)]


def _merged(*updates: ModelUpdate) -> ModelUpdate:
    """One update with the effect of these, in turn. As in the store, a stale one has none."""
    hands_seen = 0
    rows: dict[str, ModelRow] = {}
    dropped: set[str] = set()
    for update in updates:
        if update.hands_seen >= hands_seen:
            hands_seen = update.hands_seen
            dropped.update(update.dropped)
            for key in (*update.dropped, *(row.key for row in update.rows)):
                rows.pop(key, None)
            rows.update({row.key: row for row in update.rows})
    return ModelUpdate(hands_seen, tuple(rows.values()), tuple(sorted(dropped - rows.keys())))
