"""An owner's policy against the turn's budget. If it is late, `default` has an answer ready."""

import asyncio
import ctypes
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from sixmax_actors.policy.api import Policy
from sixmax_actors.policy.driver import PolicyTurn, Reply, decide_async
from sixmax_schemas.requests import STAND_BY_AFTER, Answer, Decide, Decided, Request


class PolicyThread:
    """Runs an owner's policy off the event loop, which can then play `default` while the policy hangs."""

    def __init__(self) -> None:
        self._executor: ThreadPoolExecutor | None = None
        self._thread = threading.current_thread()
        self._abandoned: list[threading.Thread] = []

    @property
    def stuck(self) -> int:
        """How many threads a late policy still holds."""
        self._abandoned = [thread for thread in self._abandoned if thread.is_alive()]
        return len(self._abandoned)

    async def step(self, turn: PolicyTurn, reply: Reply) -> Request | Decided:
        if self._executor is None:
            self._executor = ThreadPoolExecutor(1)
            self._thread = self._executor.submit(threading.current_thread).result()
        executor, thread = self._executor, self._thread
        running = executor.submit(turn.step, reply)
        try:
            return await asyncio.wrap_future(running)
        finally:
            if running.running():
                # This ends a busy loop at once, and a blocking call when it returns.
                ident = ctypes.c_ulong(thread.ident or 0)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(SystemExit))
                executor.shutdown(wait=False)
                self._executor = None
                self._abandoned.append(thread)


async def decide_in_time(
    policy: Policy,
    version: str,
    request: Decide,
    answer: Callable[[Request], Awaitable[Answer]],
    thread: PolicyThread,
) -> tuple[Decided, bool]:
    """The turn, and whether the policy was late. `default` starts early, so that the policy loses no time."""
    own = asyncio.create_task(
        decide_async(PolicyTurn(policy, version, request.snapshot), answer, thread.step)
    )

    async def stand_by() -> Decided:
        await asyncio.sleep(STAND_BY_AFTER * request.budget_s)
        return await decide_async(PolicyTurn(None, version, request.snapshot), answer)

    standby = asyncio.create_task(stand_by())
    began = time.monotonic()
    try:
        await asyncio.wait([own], timeout=request.budget_s)
        if not own.done():
            return replace(
                await standby, error=f"the policy gave no answer in {request.budget_s:.2g} s"
            ), True
        decided = own.result()
        if decided.intent is None and time.monotonic() - began > STAND_BY_AFTER * request.budget_s:
            decided = replace(decided, intent=(await standby).intent, rung="default")
        return decided, False
    finally:
        own.cancel()
        standby.cancel()
