"""An actor's events, held until the supervisor has them. Putting one never waits for the supervisor."""

import asyncio
import contextlib

from sixmax_schemas.events import Batch, Event, HandFinished, HandLearned, HandOpened, StateChanged
from sixmax_schemas.message import pack

# Losing one of these would lose a hand or hide a bot's end, so they have room of their own.
_ESSENTIAL = (HandOpened, HandFinished, HandLearned, StateChanged)
# Each call costs both ends about a millisecond, so the others wait until a decision is likely to be over.
_GATHER_S = 0.2


class Outbox:
    """Holds `limit` events, then drops all but the essential ones, and those at twice the limit."""

    def __init__(self, limit: int = 20_000) -> None:
        self._limit = limit
        self._waiting: list[Event] = []
        self._dropped = 0
        self._sent = Batch(number=0, events=())
        self._filled = asyncio.Event()
        self._urgent = asyncio.Event()
        self._hands_are_taken = asyncio.Event()
        self._hands_are_taken.set()

    def put(self, event: Event, *, urgent: bool = False) -> None:
        essential = isinstance(event, _ESSENTIAL)
        if len(self._waiting) >= self._limit * (2 if essential else 1):
            self._dropped += 1
            return
        self._waiting.append(event)
        self._filled.set()
        if essential or urgent:
            self._urgent.set()
        if isinstance(event, HandFinished):
            self._hands_are_taken.clear()

    async def until_hands_are_taken(self, wait_s: float) -> None:
        """Until the supervisor has every finished hand and has asked for more, or for `wait_s`."""
        await _wait(self._hands_are_taken, asyncio.get_running_loop().time() + wait_s)

    async def drain(self, after: int, wait_s: float) -> bytes:
        """The packed batch that follows number `after`; an empty one if nothing happens in `wait_s`.

        A batch is repeated until a call names it as `after`.
        """
        if after >= self._sent.number:
            if not any(isinstance(event, HandFinished) for event in self._waiting):
                self._hands_are_taken.set()
            now = asyncio.get_running_loop().time
            deadline = now() + wait_s
            await _wait(self._filled, deadline)
            await _wait(self._urgent, min(deadline, now() + _GATHER_S))
        # Asked again: another call may have made the next batch during the wait.
        if after >= self._sent.number:
            self._sent = Batch(self._sent.number + 1, tuple(self._waiting), self._dropped)
            self._waiting, self._dropped = [], 0
            self._filled.clear()
            self._urgent.clear()
        return pack(self._sent)


async def _wait(event: asyncio.Event, deadline: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout_at(deadline):
            await event.wait()
