"""The pool and its workers as Ray actors. The pool's process never loads Numba."""

import asyncio
import itertools
import math
from collections import Counter
from functools import partial
from time import monotonic
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from sixmax_actors.equity.pool import Pool
from sixmax_actors.support.outbox import Outbox
from sixmax_actors.support.watchdog import TICK_S, Handle, Watchdog
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.pieces import PieceAnswer, PieceRequest
from sixmax_schemas.requests import Job, JobResult

# Real seconds, whatever the time scale: they measure the machines, not the venue.
_REPORT_S = 1.0
_IDLE_PING_S = 1.0
_SILENT_AFTER_S = 0.3
_FROZEN_AFTER_S = 4.0


# The second thread answers pings, so a long job is not taken for a frozen worker.
@ray.remote(num_cpus=0, max_concurrency=2)  # type: ignore
class WorkerActor:
    def __init__(self) -> None:
        from sixmax_actors.equity import jobs

        jobs.warm_up()
        self._run_piece = jobs.run_piece

    def ping(self) -> None:
        pass

    def work(self, packed: bytes) -> bytes:
        return pack(self._run_piece(unpack(packed, PieceRequest)))


@ray.remote(num_cpus=0)
class PoolActor:
    """Its workers are its own actors, so they end when it does."""

    async def __init__(self, workers: int) -> None:  # type: ignore[misc]
        self._pool = Pool()
        self._outbox = Outbox()
        self._numbers = itertools.count()
        self._wanted: set[int] = set()
        self._handles: dict[int, Handle] = {}
        self._pids: dict[int, int] = {}
        self._machines: dict[int, str] = {}
        self._cannot_start = ""
        self._tasks: set[asyncio.Task[None]] = set()
        self._spawn(self._keep_time())
        await self.resize(workers)

    async def run(self, job: bytes, shadow: bool = False, bot: str = "") -> bytes:
        done: asyncio.Future[JobResult | Exception] = asyncio.get_running_loop().create_future()
        self._pool.submit(unpack(job, Job), bot, shadow, monotonic(), done.set_result)
        self._dispatch()
        outcome = await asyncio.shield(done)
        if isinstance(outcome, Exception):
            raise outcome
        return pack(outcome)

    async def resize(self, workers: int) -> None:
        """A worker that is let go first finishes its piece. Those still starting go first."""
        for number in sorted(self._wanted, key=lambda number: (number not in self._pids, number))[workers:]:
            self._wanted.remove(number)
            if number in self._pids:
                self._pool.retire(number)
        for number in itertools.islice(self._numbers, workers - len(self._wanted)):
            self._wanted.add(number)
            self._spawn(self._keep_worker(number))

    async def ready(self) -> None:
        """Wait until the workers are as many as wanted, and all warm."""
        while self._pids.keys() != self._wanted:
            if self._cannot_start and not self._pids:
                raise SixmaxError(f"an equity worker cannot start: {self._cannot_start}")
            await asyncio.sleep(TICK_S / 2)

    async def worker_pids(self) -> list[int]:
        return list(self._pids.values())

    async def drain(self, after: int, wait_s: float) -> bytes:
        return await self._outbox.drain(after, wait_s)

    def _spawn(self, coroutine: Any) -> None:
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _dispatch(self) -> None:
        for number, request in self._pool.assign(monotonic()):
            handle = self._handles[number]
            self._spawn(self._collect(number, handle, handle.work.remote(pack(request))))

    async def _collect(self, number: int, handle: Handle, call: Any) -> None:
        answer: PieceAnswer | Exception
        try:
            answer = unpack(await call, PieceAnswer)
        except RayTaskError as error:
            answer = error.cause if isinstance(error.cause, Exception) else error
        except RayError:
            self._lose(number, handle)
            return
        if self._handles.get(number) is handle:
            self._pool.answered(number, answer, monotonic())
            self._dispatch()

    def _lose(self, number: int, handle: Handle) -> None:
        if self._handles.get(number) is handle:
            del self._handles[number], self._pids[number]
            self._pool.remove_worker(number)
            self._dispatch()

    async def _keep_time(self) -> None:
        while True:
            for _ in range(round(_REPORT_S / TICK_S)):
                await asyncio.sleep(TICK_S)
                self._dispatch()
            self._outbox.put(self._pool.take_load())

    async def _keep_worker(self, number: int) -> None:
        async def report(cause: str) -> None:
            if watchdog.cannot_start:
                self._cannot_start = cause

        launch, attend = partial(self._launch, number), partial(self._attend, number)
        watchdog = Watchdog(launch, attend, report, ray.kill, RayError)
        await watchdog.keep(lambda: number in self._wanted)
        self._machines.pop(number, None)

    async def _launch(self, number: int) -> Handle:
        """On the emptiest machine. Ray would put an actor that reserves no CPU on a random one."""
        self._machines.pop(number, None)
        nodes = [node for node in await asyncio.to_thread(ray.nodes) if node["Alive"]]
        taken = Counter(self._machines.values())
        node = min(nodes, key=lambda n: taken[n["NodeManagerAddress"]] / max(n["Resources"].get("CPU", 1), 1))
        self._machines[number] = node["NodeManagerAddress"]
        there = NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
        return WorkerActor.options(scheduling_strategy=there).remote()  # type: ignore[attr-defined]

    async def _attend(self, number: int, watchdog: Watchdog) -> None:
        """Give the worker pieces until it is lost, frozen, stuck far past its budget, or retired and idle."""
        self._cannot_start = ""
        if number not in self._wanted:
            return
        assert watchdog.pid is not None
        self._handles[number], self._pids[number] = watchdog.handle, watchdog.pid
        self._pool.add_worker(number)
        self._dispatch()
        pinged = -math.inf
        try:
            while number in self._handles and self._pool.overdue_s(number, monotonic()) < _FROZEN_AFTER_S:
                busy_since = self._pool.busy_since(number)
                if busy_since is None and number not in self._wanted:
                    return
                slow = busy_since is not None and monotonic() - busy_since > TICK_S
                if slow or monotonic() - pinged > _IDLE_PING_S:
                    pinged, note = monotonic(), partial(self._note_silence, number)
                    await watchdog.answer(watchdog.handle.ping.remote(), _FROZEN_AFTER_S, note)
                    note(0.0)
                await asyncio.sleep(TICK_S)
        finally:
            self._lose(number, watchdog.handle)

    def _note_silence(self, number: int, silent_s: float) -> None:
        if number in self._handles:
            self._pool.mark_silent(number, silent_s >= _SILENT_AFTER_S)
            self._dispatch()
