"""Steps a policy through one turn. It has no I/O: the caller says how each request is answered."""

from collections.abc import Awaitable, Callable, Generator
from types import GeneratorType

from msgspec.structs import replace

from sixmax_actors.policy.api import FellBack, Policy
from sixmax_actors.policy.checks import (
    Nonsense,
    checked_intent,
    checked_request,
    describe_fault,
    full_traceback,
)
from sixmax_actors.policy.loader import shared_built_in
from sixmax_poker.cards.range_ops import range_chart
from sixmax_schemas.advice import Advice, AdviceRequest
from sixmax_schemas.decision import DecisionIntent, DecisionSnapshot, Rung, Violation
from sixmax_schemas.equity import EquityResult
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.reads import Reads, ReadsRequest
from sixmax_schemas.requests import Answer, Decided, Request
from sixmax_schemas.search import SearchResult
from sixmax_schemas.solve import SolveJob, SolveResult

MAX_REQUESTS = 2000


Reply = Answer | Exception | None


def decide(
    policy: Policy, version: str, snapshot: DecisionSnapshot, answer: Callable[[Request], Answer]
) -> Decided:
    """One turn. What `answer` raises is raised inside the policy, at the line that asked."""
    turn = PolicyTurn(policy, version, snapshot)
    reply: Reply = None
    while not isinstance(step := turn.step(reply), Decided):
        try:
            reply = answer(step)
        except Exception as error:
            reply = error
    return step


async def decide_async(
    turn: "PolicyTurn",
    answer: Callable[[Request], Awaitable[Answer]],
    run_step: Callable[["PolicyTurn", Reply], Awaitable[Request | Decided]] | None = None,
) -> Decided:
    """`decide`, for a caller that has to wait for its answers. `run_step` can take the policy elsewhere."""
    reply: Reply = None
    while not isinstance(step := await run_step(turn, reply) if run_step else turn.step(reply), Decided):
        try:
            reply = await answer(step)
        except Exception as error:
            reply = error
    return step


class PolicyTurn:
    """The policy, then `default` if it fails, and what the record needs to know of them.

    Each gets a second try without reads if it failed for want of an answer. With no policy, `default` plays.
    """

    def __init__(self, policy: Policy | None, version: str, snapshot: DecisionSnapshot) -> None:
        self._version = version
        self._snapshot = snapshot
        self._rung: Rung = "policy"
        self._violations: tuple[Violation, ...] = ()
        self._advice: tuple[Advice, ...] = ()
        self._reads = Reads(())
        self._cut_short = False
        self._error = self._traceback = ""
        self._priors_only = False
        self._unanswered = False
        self._steps = self._ladder(policy)

    def step(self, reply: Reply) -> Request | Decided:
        """Give the reply to the last request, and get the next request or the end."""
        try:
            return self._steps.send(reply)
        except StopIteration as end:
            decided: Decided = end.value
            return decided

    def _ladder(self, policy: Policy | None) -> Generator[Request, Reply, Decided]:
        intent = None if policy is None else (yield from self._play(policy))
        if intent is None:
            self._rung = "default"
            intent = yield from self._play(shared_built_in("default"))
        return Decided(
            hand_id=self._snapshot.hand_id,
            turn_token=self._snapshot.turn_token,
            policy_version=self._version,
            intent=intent,
            rung=self._rung,
            violations=self._violations,
            error=self._error,
            traceback=self._traceback,
            cut_short=self._cut_short,
            advice=self._advice,
            ranges={read.seat: range_chart(read.range) for read in self._reads.opponents},
        )

    def _play(self, policy: Policy) -> Generator[Request, Reply, DecisionIntent | None]:
        self._priors_only = self._unanswered = False
        intent = yield from self._attempt(policy)
        if intent is None and self._unanswered:
            self._priors_only = True
            if self._rung == "policy":
                self._rung = "priors"
            intent = yield from self._attempt(policy)
        return intent

    def _attempt(self, policy: Policy) -> Generator[Request, Reply, DecisionIntent | None]:
        try:
            result: object = policy.decide(self._snapshot)
            if isinstance(result, GeneratorType | Generator):
                result = yield from self._follow(result)
            intent, rounded = checked_intent(result, self._version)
        except (KeyboardInterrupt, GeneratorExit):
            raise
        except BaseException as error:  # a policy's `sys.exit()` must cost one turn, not the process
            if isinstance(error, Nonsense):
                self._violations = ("nonsense",)
            self._error = self._error or describe_fault(error, type(policy))
            self._traceback = self._traceback or full_traceback(error)
            return None
        if rounded:
            self._violations += ("bad_amount",)
        return intent

    def _follow(self, asking: Generator[object, Answer | None, object]) -> Generator[Request, Reply, object]:
        reply: Reply = None
        for _ in range(MAX_REQUESTS + 1):
            try:
                asked = asking.throw(reply) if isinstance(reply, Exception) else asking.send(reply)
            except StopIteration as end:
                return end.value
            if isinstance(asked, FellBack):
                self._rung, self._error, reply = "default", self._error or asked.why, None
                continue
            try:
                request = checked_request(asked, self._snapshot)
            except Nonsense as error:
                reply = error
            else:
                reply = yield from self._ask(request)
        raise Nonsense(f"more than {MAX_REQUESTS} requests in one turn")

    def _ask(self, request: Request) -> Generator[Request, Reply, Reply]:
        if self._priors_only:
            if isinstance(request, AdviceRequest):
                return Advice(outcome="skipped", prompt_version=request.prompt_version)
            if isinstance(request, ReadsRequest):
                request = replace(request, priors_only=True)
        reply = yield request
        self._unanswered |= isinstance(reply, Exception)
        # A policy may go on without a late answer, and a replay must know.
        self._cut_short |= (
            isinstance(request, SolveJob)
            and isinstance(reply, Exception)
            and not isinstance(reply, SixmaxError)
        )
        if isinstance(reply, EquityResult):
            self._cut_short |= reply.stopped_by == "budget"
        elif isinstance(reply, SearchResult | SolveResult):
            self._cut_short |= reply.cut_short
        elif isinstance(reply, Advice):
            self._advice += (reply,)
        elif (
            isinstance(reply, Reads)
            and isinstance(request, ReadsRequest)
            and request.snapshot == self._snapshot
        ):
            self._reads = reply
        return reply
