"""Keeps one Ray actor alive: whenever it dies or falls silent, it is killed and another is launched.

Ray's own restarts will not do. They take seconds, and Ray never notices an actor that is frozen.
"""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

Handle = Any  # Ray's handles make up their methods as they are called.

# Real seconds, whatever the time scale: they measure this machine, not the venue.
TICK_S = 0.1
START_S = 180.0

_FAILED_STARTS = 3
_LONGEST_PAUSE_S = 30.0


@dataclass(eq=False)
class Watchdog:
    launch: Callable[[], Awaitable[Handle]]
    attend: Callable[["Watchdog"], Awaitable[None]]
    """Uses an actor that has started, through `answer`. Its return ends that actor."""
    report: Callable[[str], Awaitable[None]]
    """Is told the cause of each actor's end, before the next is launched."""
    kill: Callable[[Handle], object]
    lost: type[Exception]
    """What a call raises when the actor is gone. The caller passes this and `kill`, so no Ray loads here."""
    ray_is_alive: Callable[[], bool] = lambda: True
    settled_s: float = 0.0
    """Each life in a row that is shorter than this doubles the pause before the next."""
    time_scale: float = 1.0
    """Of `settled_s` and the pauses."""

    handle: Handle = field(default=None, init=False)
    pid: int | None = field(default=None, init=False)
    """None until the actor has started."""
    patience_s: float = field(default=START_S, init=False)
    """For the call under way. It may be cut while `answer` waits."""
    _failed_starts: int = field(default=0, init=False)

    @property
    def cannot_start(self) -> bool:
        return self._failed_starts >= _FAILED_STARTS

    async def keep(self, is_wanted: Callable[[], bool] = lambda: True) -> None:
        short_lives = 0
        while is_wanted():
            began = time.monotonic()
            cause = await self._live()
            settled = not self._failed_starts and time.monotonic() - began > self.settled_s * self.time_scale
            short_lives = 0 if settled else short_lives + 1
            await self.report(cause)
            await asyncio.sleep(min(2 ** min(short_lives, 10) // 4, _LONGEST_PAUSE_S) * self.time_scale)

    async def answer(
        self, call: Awaitable[Any], patience_s: float, on_silence: Callable[[float], None] = lambda _: None
    ) -> Any:
        """Silence is counted in ticks, so that a pause of this process is not blamed on the actor."""
        self.patience_s, silent_s = patience_s, 0.0
        answer = asyncio.ensure_future(call)
        try:
            while silent_s < self.patience_s:
                if (await asyncio.wait([answer], timeout=TICK_S))[0]:
                    return answer.result()
                silent_s += TICK_S
                on_silence(silent_s)
            raise TimeoutError(f"no answer for {silent_s:.0f} s")
        finally:
            answer.cancel()

    async def _live(self) -> str:
        """One actor's life. Returns the cause of its end."""
        self.handle = await self.launch()
        self._failed_starts += 1
        end = self.kill
        try:
            self.pid = await self.answer(self.handle.__ray_call__.remote(_pid), START_S)
            self._failed_starts = 0
            await self.attend(self)
            return "it was let go"
        except self.lost as error:
            return cause_of(error)
        except TimeoutError as error:
            return str(error)
        except asyncio.CancelledError:
            # `ray.kill` waits until the head knows of the actor, and so for ever if the head has just frozen.
            if self.pid is None:
                end = _ask_to_end
            raise
        finally:
            handle, self.handle, self.pid = self.handle, None, None
            if self.ray_is_alive():
                end(handle)


def cause_of(error: Exception) -> str:
    """Ray's messages are pages long. Only a traceback's last line adds anything."""
    text = str(error).strip()
    return text.splitlines()[-1] if "Traceback" in text or 'File "' in text else "it died"


def _ask_to_end(handle: Handle, /) -> None:
    handle.__ray_terminate__.remote()


def _pid(actor: object) -> int:
    return os.getpid()
