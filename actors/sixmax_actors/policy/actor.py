"""A policy as an actor. It answers the policy's requests from the other actors, within the turn's budget."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import ray
from msgspec.structs import replace
from ray.exceptions import RayActorError, RayTaskError

from sixmax_actors.policy.adviser.client import AdviceClient
from sixmax_actors.policy.adviser.ledger import ReportingLedger
from sixmax_actors.policy.deadline import PolicyThread, decide_in_time
from sixmax_actors.policy.driver import PolicyTurn, decide_async
from sixmax_actors.policy.loader import build_policy, shared_built_in
from sixmax_actors.policy.output import PolicyOutput
from sixmax_actors.support.outbox import Outbox
from sixmax_poker.model.opponent_model import OpponentModel, warm_up
from sixmax_schemas.advice import Advice, AdviceRequest
from sixmax_schemas.equity import EquityJob
from sixmax_schemas.events import IncidentSeen, PolicyPrinted, Stage, StageTimed
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.reads import Reads, ReadsRequest
from sixmax_schemas.requests import Answer, Decide, Decided, Job, JobResult, PolicySetup, Request

# Shares of the time left in the turn. What is held back lets the next step, or the next rung, run.
_READS_SHARE = 0.6
_JOB_SHARE = 0.6
_JOB_WAIT_SHARE = 0.85
_ADVICE_SHARE = 0.75
_SHADOW_NICENESS = 10
_MOST_STUCK_THREADS = 16

_STAGES: dict[type, Stage] = {ReadsRequest: "reads", EquityJob: "equity", AdviceRequest: "advice"}


class _Peer:
    """Another actor. A call that its death cuts off is made again to the one that replaces it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._handle: Any = None
        self._replaced = asyncio.Event()

    def set(self, handle: Any) -> None:
        if handle is not None and (self._handle is None or handle != self._handle):
            self._handle = handle
            self._replaced.set()
            self._replaced = asyncio.Event()

    async def call(self, send: Callable[[Any], Any], timeout_s: float) -> bytes:
        try:
            async with asyncio.timeout(timeout_s):
                while True:
                    replaced = self._replaced
                    try:
                        if self._handle is not None:
                            answer: bytes = await send(self._handle)
                            return answer
                    except RayActorError:
                        pass
                    await replaced.wait()
        except TimeoutError:
            raise TimeoutError(f"the {self._name} did not answer in {timeout_s:.2f} s") from None
        except RayTaskError as error:
            # The policy gets the error that `Engine` would raise, without Ray's traceback in its text.
            raise error.cause from None


@ray.remote(num_cpus=0)
class PolicyActor:
    def __init__(self, setup: bytes) -> None:
        self._setup = unpack(setup, PolicySetup)
        if self._setup.shadow:
            os.nice(_SHADOW_NICENESS)
        self._output, self._hand_id = PolicyOutput(), ""
        self._output.capture()
        self._policy = build_policy(self._setup.policy)
        self._thread = PolicyThread()
        shared_built_in("default")  # loaded now, so that a fallback does not wait for it
        warm_up()
        self._priors = OpponentModel(model=self._setup.policy.model)
        self._model = _Peer("opponent model")
        self._pool = _Peer("equity pool")
        self._adviser: AdviceClient | None = None
        self._outbox = Outbox()

    async def wire(self, model: Any, pool: Any, adviser_key: str | None) -> None:
        """The key comes by a call, because Ray keeps a constructor's arguments on the cluster's head."""
        if self._setup.adviser and self._adviser is None:
            ledger = ReportingLedger(self._setup.tokens_spent_today, self._outbox.put)
            self._adviser = AdviceClient(self._setup.adviser, adviser_key, ledger)
        self._model.set(model)
        self._pool.set(pool)

    async def decide(self, packed: bytes) -> bytes:
        turn = unpack(packed, Decide)
        self._pass_on_output()
        self._hand_id = turn.snapshot.hand_id
        decided = await self._decide(turn)
        self._output.end_line()
        self._pass_on_output(*decided.traceback.splitlines())
        return pack(replace(decided, traceback=""))

    def _pass_on_output(self, *more: str) -> None:
        if lines := (*self._output.collect(), *more):
            name = self._setup.policy.name + " (shadow)" * self._setup.shadow
            # Urgent, since this may be the last turn before the actor is ended.
            self._outbox.put(PolicyPrinted(name, self._hand_id, lines), urgent=True)

    async def _decide(self, turn: Decide) -> Decided:
        answer = partial(self._answer, time.monotonic() + turn.budget_s, iter(turn.advice))
        spec = self._setup.policy
        # Built-in policies wait only for requests, which keep to the budget. Nobody waits for a shadow.
        if spec.source is None or self._setup.shadow:
            return await decide_async(PolicyTurn(self._policy, spec.version, turn.snapshot), answer)
        decided, late = await decide_in_time(self._policy, spec.version, turn, answer, self._thread)
        if late:
            self._outbox.put(IncidentSeen("deadline_miss", decided.error))
        return decided

    async def drain(self, after: int, wait_s: float) -> bytes:
        if self._thread.stuck > _MOST_STUCK_THREADS:
            # The error tells the supervisor to replace this actor, which is the only way to end them.
            raise RuntimeError("the policy hangs, turn after turn")
        self._pass_on_output()
        return await self._outbox.drain(after, wait_s)

    async def _answer(self, deadline: float, advised: Iterator[Advice], request: Request) -> Answer:
        began = time.monotonic()
        left_s = deadline - began
        if left_s <= 0:
            raise TimeoutError("the turn's budget is spent")
        try:
            if isinstance(request, ReadsRequest):
                return await self._reads(request, left_s * _READS_SHARE)
            if isinstance(request, AdviceRequest):
                return next(advised, None) or await self._advice(request, left_s * _ADVICE_SHARE)
            return await self._result(request, left_s)
        finally:
            if not self._setup.shadow:
                self._outbox.put(StageTimed(_STAGES.get(type(request), "search"), time.monotonic() - began))

    async def _reads(self, request: ReadsRequest, budget_s: float) -> Reads:
        if request.priors_only:
            return self._priors.reads(request)
        packed = pack(replace(request, budget_s=budget_s))
        return unpack(await self._model.call(lambda model: model.reads.remote(packed), budget_s), Reads)

    async def _result(self, job: Job, left_s: float) -> JobResult:
        ends = time.monotonic() + min(left_s * _JOB_SHARE, job.budget_s or left_s)

        def send(pool: Any) -> Any:
            packed = pack(replace(job, budget_s=ends - time.monotonic()))
            return pool.run.remote(packed, self._setup.shadow, self._setup.bot)

        result: JobResult = unpack(await self._pool.call(send, left_s * _JOB_WAIT_SHARE), JobResult)
        return result

    async def _advice(self, request: AdviceRequest, budget_s: float) -> Advice:
        if self._adviser is None:
            outcome = "skipped" if self._setup.shadow else "unconfigured"
            return Advice(outcome=outcome, prompt_version=request.prompt_version)
        return await self._adviser.ask(request, budget_s)
