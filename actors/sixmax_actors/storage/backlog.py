"""What waits to be stored, so that play never waits for the store.

While the store cannot be written, rows go to an overflow store beside it, which outlives a kill. They stay in
memory only while that fails too, as on a full disk.
"""

import logging
import math
import shutil
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from sixmax_actors.storage.datadir import new_rescue_of, overflow_of, remove_store, rescues_of
from sixmax_actors.storage.store import Entry, KeptEvent, Store
from sixmax_actors.storage.store_reader import NoStore, StoredHand, StoreReader
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import HandLearned, HandOpened
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.message import Message
from sixmax_schemas.reads import ModelRow, ModelState, ModelUpdate

M = TypeVar("M", bound=Message)

log = logging.getLogger(__name__)

MOST_WAITING = 20_000
"""In memory: so many hands, and as many decisions and events."""

_NO_UPDATE = ModelUpdate(0, ())


class Backlog:
    """Its answers cover the store and what is still waiting.

    Past its limit the oldest entries are lost, but never their model updates: each update holds only
    the rows that changed, so a missing one would leave the stored reads wrong for good.
    """

    def __init__(self, store: Store, limit: int = MOST_WAITING) -> None:
        self.store = store
        self.failure: str | None = None
        """Why the last commit failed, if it did."""
        self._limit = limit
        self._overflow_path = overflow_of(store.path)
        self._overflow = Store(self._overflow_path) if self._overflow_path.exists() else None
        self._hands: dict[tuple[str, str], StoredHand] = {}
        self._others: deque[Entry] = deque()
        self._updates: dict[str, ModelUpdate] = {}
        self._states: dict[str, Message] = {}
        self._hands_dropped = 0
        self._overflow_failed = False

    def __len__(self) -> int:
        """The entries in memory, and the hands in the overflow."""
        return len(self._others) + self.hands_waiting

    @property
    def hands_in_memory(self) -> int:
        return len(self._hands)

    @property
    def hands_waiting(self) -> int:
        with suppress(SixmaxError):
            if self._overflow:
                return len(self._hands) + self._overflow.count_hands()
        return len(self._hands)

    @property
    def hands_lost(self) -> int:
        with suppress(SixmaxError):
            return self._hands_dropped + sum(self.store.lost_hands().values())
        return self._hands_dropped

    @property
    def stores(self) -> list[Store]:
        return [self.store, self._overflow] if self._overflow else [self.store]

    def add(self, bot: str, event: KeptEvent) -> bool:
        """Whether an older entry was lost to make room."""
        if isinstance(event, HandLearned):
            self.update_model(bot, event.update)
            return self.add_hand(bot, time.time(), event.hand)
        self._others.append(Entry(bot, time.time(), event))
        return self._make_room()

    def add_hand(self, bot: str, at: float, hand: FinishedHand) -> bool:
        if not self.has_hand(bot, hand.hand_id):
            self._hands[bot, hand.hand_id] = StoredHand(bot, at, hand, ())
        return self._make_room()

    def update_model(self, bot: str, update: ModelUpdate) -> None:
        self._updates[bot] = _merged(self._updates.get(bot, _NO_UPDATE), update)

    def set_state(self, key: str, value: Message) -> None:
        self._states[key] = value

    def flush(self) -> None:
        """Write what is in memory, without waiting again for a store that has failed."""
        if not self.failure:
            self.commit()
        elif not self._overflow_failed:
            self._write_overflow()

    def commit(self) -> None:
        """Try the store itself."""
        if not (self._hands or self._others or self._updates or self._states or self._overflow):
            return
        try:
            self.store.write(self._entries(), self._states.items(), self._overflow)
        except SixmaxError as error:
            if not self.failure:
                log.error("%s; play goes on, and hands wait until it can be written", error)
            self.failure = str(error)
            self._write_overflow()
            return
        if self.failure:
            log.warning("the store can be written again")
        if self.failure or self._overflow:
            self.close()
            with suppress(OSError):
                remove_store(self._overflow_path)
        self.failure, self._overflow, self._hands_dropped = None, None, 0
        self._forget_written()
        self._updates.clear()

    def rescue(self) -> Path | None:
        """A last resort before an exit: what the data folder lacks, in the system's temporary folder."""
        with suppress(OSError, SixmaxError):
            path = new_rescue_of(self.store.path)
            with Store(path) as rescued:
                for store in self.stores:
                    if not store.is_in_place():
                        rescued.write((), (), store)
                rescued.write(self._entries(), self._states.items())
            return path
        return None

    def take_back_rescued(self) -> None:
        """At a start. Hands that were played since would leave the rescued reads and numbers out of date."""
        self.commit()
        for path in rescues_of(self.store.path):
            with suppress(NoStore), StoreReader(path) as rescued:
                first_at = next((stored.at for stored in rescued.hands(decisions=False)), math.inf)
                since = self.store.hands(since=first_at, decisions=False)
                if not all(rescued.has_hand(stored.bot, stored.hand.hand_id) for stored in since):
                    log.warning("%s holds hands that the store went on without: `export` can read it", path)
                    continue
                try:
                    if self.failure:
                        raise SixmaxError(self.failure)
                    self.store.write((), (), rescued)
                except SixmaxError as error:
                    raise SixmaxError(f"the hands saved in {path} must be moved in first: {error}") from None
                log.warning("moved in the %d hands that were saved in %s", rescued.count_hands(), path)
            shutil.rmtree(path.parent, ignore_errors=True)

    def close(self) -> None:
        if self._overflow:
            self._overflow.close()

    def state(self, key: str, expected: type[M]) -> M | None:
        if isinstance(waiting := self._states.get(key), expected):
            return waiting
        return next(filter(None, (store.state(key, expected) for store in reversed(self.stores))), None)

    def model_state(self, bot: str) -> ModelState:
        states = [store.model_state(bot) for store in self.stores]
        stored = (ModelUpdate(state.hands_seen, state.rows) for state in states)
        whole = _merged(*stored, self._updates.get(bot, _NO_UPDATE))
        return ModelState(whole.hands_seen, whole.rows)

    def has_hand(self, bot: str, hand_id: str) -> bool:
        # A store that cannot be read must not stop play, and a hand that is written twice is kept once.
        with suppress(SixmaxError):
            if any(store.has_hand(bot, hand_id) for store in self.stores):
                return True
        return (bot, hand_id) in self._hands

    def hands_with_id(self, hand_id: str) -> Iterator[StoredHand]:
        for store in self.stores:
            yield from store.hands(hand_id=hand_id, decisions=False)
        yield from (waiting for (_, its_id), waiting in self._hands.items() if its_id == hand_id)

    def latest_hand_ids(self, bot: str, count: int) -> tuple[str, ...]:
        stored = [hand_id for store in self.stores for hand_id in store.latest_hand_ids(bot, count)]
        return (*stored, *(hand_id for owner, hand_id in self._hands if owner == bot))[-count:]

    def opened(self, bot: str) -> HandOpened | None:
        opened = [stored.event for store in self.stores for stored in store.unfinished_hands(bot)]
        opened += [
            event for owner, _, event in self._others if owner == bot and isinstance(event, HandOpened)
        ]
        return next((hand for hand in reversed(opened) if not self.has_hand(bot, hand.hand_id)), None)

    def _entries(self) -> Iterator[Entry]:
        yield from (Entry(bot, at, hand) for bot, at, hand, _ in self._hands.values())
        yield from (Entry(bot, 0, update) for bot, update in self._updates.items())
        yield from self._others

    def _write_overflow(self) -> None:
        try:
            self._overflow = self._overflow or Store(self._overflow_path)
            self._overflow.write(self._entries(), self._states.items())
        except SixmaxError:
            self._overflow_failed = True
            return
        self._forget_written()
        # The store still holds the opponents that the model has dropped meanwhile.
        self._updates = {bot: ModelUpdate(u.hands_seen, (), u.dropped) for bot, u in self._updates.items()}

    def _forget_written(self) -> None:
        self._hands.clear()
        self._others.clear()
        self._states.clear()
        self._overflow_failed = False

    def _make_room(self) -> bool:
        if max(len(self._hands), len(self._others)) > self._limit:
            self.flush()
        if len(self._hands) > self._limit:
            del self._hands[next(iter(self._hands))]
            self._hands_dropped += 1
        elif len(self._others) > self._limit:
            self._others.popleft()
        else:
            return False
        return True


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
