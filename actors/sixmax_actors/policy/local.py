"""Answers a policy's requests in this process, and loads only the parts that the policy asks for."""

from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from sixmax_schemas.advice import Advice, AdviceRequest
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.model import FittedModel
from sixmax_schemas.reads import ModelState, Reads, ReadsRequest
from sixmax_schemas.requests import Answer, Job, JobResult, Request

if TYPE_CHECKING:
    from sixmax_poker.model.opponent_model import OpponentModel

# Hands wait until a policy asks for reads. If it asks only after this many, the oldest are lost.
MAX_UNLEARNED_HANDS = 5000


class LocalAnswers:
    def __init__(
        self,
        reads: ModelState | None,
        advise: Callable[[AdviceRequest], Advice],
        model: FittedModel | None = None,
    ) -> None:
        self._fitted = model
        self._starting_reads = reads
        self._advise = advise
        self._unlearned: deque[FinishedHand] = deque(maxlen=MAX_UNLEARNED_HANDS)

    def learn(self, hand: FinishedHand) -> None:
        self._unlearned.append(hand)

    def answer(self, request: Request) -> Answer:
        if isinstance(request, ReadsRequest):
            return self._reads(request)
        if isinstance(request, AdviceRequest):
            return self._advise(request)
        return self._run_job(request, _never)

    def state(self) -> ModelState:
        self._catch_up()
        return self._model.state()

    def _reads(self, request: ReadsRequest) -> Reads:
        if not request.priors_only:
            self._catch_up()
        return self._model.reads(request)

    def _catch_up(self) -> None:
        while self._unlearned:
            self._model.learn(self._unlearned.popleft())

    @cached_property
    def _model(self) -> "OpponentModel":
        from sixmax_poker.model.opponent_model import OpponentModel

        return OpponentModel(self._starting_reads, self._fitted)

    @cached_property
    def _run_job(self) -> Callable[[Job, Callable[[], bool]], JobResult]:
        from sixmax_actors.equity.jobs import run_job

        return run_job


def _never() -> bool:
    return False
