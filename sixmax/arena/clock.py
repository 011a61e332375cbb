"""The arena's time, in the venue's seconds, and the tasks that wait on it."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Coroutine
from datetime import UTC, datetime, timedelta
from typing import Any

log = logging.getLogger(__name__)

Task = asyncio.Task[None]


class Clock:
    def __init__(self, time_scale: float, paced: bool) -> None:
        self.time_scale = time_scale
        self.paced = paced
        self._tasks: set[Task] = set()
        self._failure: BaseException | None = None

    def now(self) -> float:
        return time.monotonic() / self.time_scale

    def date_in(self, seconds: float) -> str:
        return (datetime.now(UTC) + timedelta(seconds=seconds * self.time_scale)).isoformat()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds * self.time_scale)

    async def pause(self, seconds: float) -> None:
        """A wait that only sets the venue's pace."""
        if self.paced:
            await self.sleep(seconds)

    def spawn(self, work: Coroutine[Any, Any, None]) -> Task:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def later(self, seconds: float, call: Callable[[], object]) -> Task:
        async def wait_and_call() -> None:
            await self.sleep(seconds)
            call()

        return self.spawn(wait_and_call())

    def note_failure(self, error: BaseException) -> None:
        log.error("the arena failed", exc_info=error)
        self._failure = self._failure or error

    async def stop(self) -> None:
        """End every task. If anything failed, the run proves nothing, so its error is raised here."""
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks)
        if self._failure is not None:
            raise self._failure

    def _finished(self, task: Task) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) is not None:
            self.note_failure(error)


class SlidingCount:
    """Counts events in a sliding window."""

    def __init__(self, clock: Clock, seconds: float) -> None:
        self._clock = clock
        self._seconds = seconds
        self._times: deque[float] = deque()

    def __len__(self) -> int:
        start = self._clock.now() - self._seconds
        while self._times and self._times[0] <= start:
            self._times.popleft()
        return len(self._times)

    def count(self) -> int:
        """Add an event, and say how many the window now holds."""
        self._times.append(self._clock.now())
        return len(self)

    def admit(self, limit: int) -> bool:
        """Add an event only if there is room for it."""
        return len(self) < limit and self.count() > 0

    def free_in_s(self) -> float:
        return self._times[0] + self._seconds - self._clock.now() if len(self) else 0.0
