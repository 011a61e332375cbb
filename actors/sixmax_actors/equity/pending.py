"""One job's way through the pool: what is left to hand out, and what has come back."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from sixmax_poker.equity.stopping import BLOCK_TRIALS, next_round, sampled_result
from sixmax_schemas.equity import EquityJob
from sixmax_schemas.pieces import EquityPiece, PieceAnswer, PieceRequest, TrialSums
from sixmax_schemas.requests import Job, JobResult

# Some 30 ms: long beside the cost of a call, and short for a job that waits behind it.
PIECE_TRIALS = 128 * BLOCK_TRIALS


class JobDropped(Exception):
    """The pool has no answer: the job expired, its bot's queue was full, or its workers kept dying."""


@dataclass(eq=False)
class Piece:
    pending: "PendingJob"
    trials: range
    """Empty for a search or a solve, which is never split."""
    settled: bool = False


class PendingJob:
    def __init__(
        self, job: Job, shadow: bool, now: float, deliver: Callable[[JobResult | Exception], None]
    ) -> None:
        self.job = job
        self.shadow = shadow
        self.deliver = deliver
        self.submitted = now
        self.deadline = math.inf if job.budget_s is None else now + job.budget_s
        self.started = False
        self.closed = False
        self.workers_lost = 0
        self.pieces_out = 0
        self.tally = TrialSums()
        self.waiting = deque([range(next_round(job, self.tally) if isinstance(job, EquityJob) else 0)])

    def cut_piece(self) -> Piece:
        trials = self.waiting.popleft()
        if rest := trials[PIECE_TRIALS:]:
            self.waiting.appendleft(rest)
        self.started = True
        self.pieces_out += 1
        return Piece(self, trials[:PIECE_TRIALS])

    def request(self, piece: Piece, budget_s: float) -> PieceRequest:
        job = replace(self.job, budget_s=None if budget_s == math.inf else budget_s)
        return EquityPiece(job, piece.trials.start, len(piece.trials)) if isinstance(job, EquityJob) else job

    def put_back(self, piece: Piece) -> None:
        piece.settled = True
        self.pieces_out -= 1
        self.waiting.appendleft(piece.trials)

    def take_answer(self, piece: Piece, answer: PieceAnswer, now: float) -> JobResult | None:
        """The job's result, if this answer completes it."""
        piece.settled = True
        self.pieces_out -= 1
        if not isinstance(answer, TrialSums):
            return answer
        assert isinstance(self.job, EquityJob)
        self.tally += answer
        if unfinished := piece.trials[answer.trials :]:
            self.waiting.appendleft(unfinished)
        if self.waiting or self.pieces_out:
            return None
        if more := next_round(self.job, self.tally):
            self.waiting.append(range(self.tally.trials, self.tally.trials + more))
            return None
        return sampled_result(self.job, self.tally, now - self.submitted, cut_short=False)

    def result_so_far(self, now: float) -> JobResult | None:
        if isinstance(self.job, EquityJob) and self.tally.trials:
            return sampled_result(self.job, self.tally, now - self.submitted, cut_short=True)
        return None
