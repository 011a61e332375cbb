"""Which worker does what next. It holds no clock and no Ray: the actor tells it what happened, and when.

Bots take turns, a piece at a time, and so do one bot's jobs. Shadow work starts only when nothing else waits.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sixmax_actors.equity.pending import JobDropped, PendingJob, Piece
from sixmax_poker.equity.stopping import check_limits
from sixmax_schemas.equity import EquityJob
from sixmax_schemas.events import PoolLoad
from sixmax_schemas.pieces import PieceAnswer, PieceRequest, TrialSums
from sixmax_schemas.requests import Job, JobResult

__all__ = ["JobDropped", "Pool"]

JOBS_PER_BOT = 64
"""The bound is each bot's own, so one that floods the pool shuts out only itself."""
MAX_WORKERS_LOST = 3
LATE_GRACE_S = 0.1
"""How long a late job that already has trials waits for its other pieces."""
LONE_SHADOW_S = 0.25
"""The longest that shadow work may hold the only worker."""


@dataclass(eq=False)
class _Worker:
    piece: Piece | None = None
    since: float = 0.0
    silent: bool = False
    retiring: bool = False


class Pool:
    def __init__(self) -> None:
        self._workers: dict[int, _Worker] = {}
        # By (shadow, bot), the lane that was served longest ago first.
        self._lanes: dict[tuple[bool, str], deque[PendingJob]] = {}
        self._counts: Counter[str] = Counter()
        self._waits_s: list[float] = []
        self._busy_s = 0.0

    def submit(
        self, job: Job, bot: str, shadow: bool, now: float, deliver: Callable[[JobResult | Exception], None]
    ) -> None:
        """`deliver` is called once, with the result or the reason for none, unless this call raises."""
        if isinstance(job, EquityJob):
            check_limits(job)
        lane = self._lanes.setdefault((shadow, bot), deque())
        if len(lane) >= JOBS_PER_BOT:
            self._counts["refused"] += 1
            raise JobDropped(f"the equity pool already holds {JOBS_PER_BOT} jobs for this bot")
        lane.append(PendingJob(job, shadow, now, deliver))

    def assign(self, now: float) -> list[tuple[int, PieceRequest]]:
        """End the jobs that are out of time, and say what to send to each free worker."""
        self._end_late_jobs(now)
        orders = []
        usable = {number: w for number, w in self._workers.items() if not (w.silent or w.retiring)}
        for number, worker in usable.items():
            if worker.piece is None and (
                piece := self._stranded_piece(now) or self._next_piece(now, len(usable))
            ):
                worker.piece, worker.since = piece, now
                budget_s = piece.pending.deadline - now
                if piece.pending.shadow and len(usable) == 1:
                    budget_s = min(budget_s, LONE_SHADOW_S)
                orders.append((number, piece.pending.request(piece, budget_s)))
        return orders

    def answered(self, number: int, answer: PieceAnswer | Exception, now: float) -> None:
        worker = self._workers[number]
        piece, worker.piece = worker.piece, None
        self._busy_s += now - worker.since
        if piece is None or piece.settled or piece.pending.closed:
            return
        if isinstance(answer, Exception):
            self._close(piece.pending, answer)
            return
        if isinstance(answer, TrialSums):
            self._counts["trials"] += answer.trials
        if result := piece.pending.take_answer(piece, answer, now):
            self._close(piece.pending, result)

    def add_worker(self, number: int) -> None:
        self._workers[number] = _Worker()

    def mark_silent(self, number: int, silent: bool) -> None:
        """A silent worker gets no work, and another does its piece too. The first answer counts."""
        self._workers[number].silent = silent

    def retire(self, number: int) -> None:
        self._workers[number].retiring = True

    def remove_worker(self, number: int) -> None:
        piece = self._workers.pop(number, _Worker()).piece
        if piece is None or piece.settled or piece.pending.closed or self._holders(piece):
            return
        piece.pending.workers_lost += 1
        if piece.pending.workers_lost >= MAX_WORKERS_LOST:
            self._close(piece.pending, JobDropped(f"{MAX_WORKERS_LOST} equity workers died on this job"))
        else:
            self._counts["redone"] += 1
            piece.pending.put_back(piece)

    def busy_since(self, number: int) -> float | None:
        worker = self._workers[number]
        return worker.since if worker.piece else None

    def overdue_s(self, number: int, now: float) -> float:
        """How long ago the worker should have stopped."""
        piece = self._workers[number].piece
        return max(0.0, now - piece.pending.deadline) if piece else 0.0

    def take_load(self) -> PoolLoad:
        counts, waits_s, busy_s = self._counts, tuple(self._waits_s), self._busy_s
        self._counts, self._waits_s, self._busy_s = Counter(), [], 0.0
        workers = sum(not worker.retiring for worker in self._workers.values())
        depth = sum(bool(pending.waiting) for pending in self._pending_jobs())
        return PoolLoad(workers=workers, queue_depth=depth, waits_s=waits_s, busy_s=busy_s, **counts)

    def _pending_jobs(self) -> Iterator[PendingJob]:
        return (pending for lane in self._lanes.values() for pending in lane)

    def _holders(self, piece: Piece) -> list[_Worker]:
        return [worker for worker in self._workers.values() if worker.piece is piece]

    def _stranded_piece(self, now: float) -> Piece | None:
        for piece in (worker.piece for worker in self._workers.values() if worker.silent and worker.piece):
            pending = piece.pending
            wanted = not (piece.settled or pending.closed or pending.shadow) and now < pending.deadline
            if wanted and all(worker.silent for worker in self._holders(piece)):
                self._counts["redone"] += 1
                return piece
        return None

    def _next_piece(self, now: float, workers: int) -> Piece | None:
        on_shadows = sum(w.piece.pending.shadow for w in self._workers.values() if w.piece and not w.silent)
        # With several workers, one is always kept from shadow work.
        kinds = (False, True) if on_shadows < max(1, workers - 1) else (False,)
        for key in (key for shadow in kinds for key in self._lanes if key[0] == shadow):
            lane = self._lanes[key]
            pending = next((pending for pending in lane if pending.waiting and now < pending.deadline), None)
            if pending:
                lane.remove(pending)
                lane.append(pending)
                self._lanes[key] = self._lanes.pop(key)
                if not (pending.started or pending.shadow):
                    self._waits_s.append(now - pending.submitted)
                return pending.cut_piece()
        return None

    def _end_late_jobs(self, now: float) -> None:
        for pending in [pending for pending in self._pending_jobs() if now >= pending.deadline]:
            result = pending.result_so_far(now)
            if result and (not pending.pieces_out or now >= pending.deadline + LATE_GRACE_S):
                self._close(pending, result)
            elif not pending.pieces_out:
                self._counts["expired"] += 1
                self._close(
                    pending, JobDropped("the job's time ran out while it waited for an equity worker")
                )

    def _close(self, pending: PendingJob, outcome: JobResult | Exception) -> None:
        pending.closed = True
        next(lane for lane in self._lanes.values() if pending in lane).remove(pending)
        self._counts["jobs"] += not isinstance(outcome, Exception)
        pending.deliver(outcome)
