"""Steps a policy through one turn. It has no I/O: the caller says how each request is answered."""

from collections.abc import Awaitable, Callable, Generator
from types import GeneratorType

from msgspec.structs import replace

from sixmax_actors.policy.api import Policy
from sixmax_actors.policy.checks import Nonsense, checked_intent, checked_request
from sixmax_actors.policy.faults import describe_fault
from sixmax_schemas.advice import Advice, AdviceRequest
from sixmax_schemas.decision import DecisionIntent, DecisionSnapshot, Rung, Violation
from sixmax_schemas.equity import EquityResult
from sixmax_schemas.reads import ReadsRequest
from sixmax_schemas.requests import Answer, Decided, Request
from sixmax_schemas.search import SearchResult

MAX_REQUESTS = 2000


def decide(
    policy: Policy, version: str, snapshot: DecisionSnapshot, answer: Callable[[Request], Answer]
) -> Decided:
    """One turn. What `answer` raises is raised inside the policy, at the line that asked."""
    steps = _Turn(policy, version, snapshot).steps()
    reply: Answer | Exception
    try:
        request = next(steps)
        while True:
            try:
                reply = answer(request)
            except Exception as error:
                reply = error
            request = steps.send(reply)
    except StopIteration as end:
        decided: Decided = end.value
        return decided


async def decide_async(
    policy: Policy, version: str, snapshot: DecisionSnapshot, answer: Callable[[Request], Awaitable[Answer]]
) -> Decided:
    """`decide`, for a caller that has to wait for its answers."""
    steps = _Turn(policy, version, snapshot).steps()
    reply: Answer | Exception
    try:
        request = next(steps)
        while True:
            try:
                reply = await answer(request)
            except Exception as error:
                reply = error
            request = steps.send(reply)
    except StopIteration as end:
        decided: Decided = end.value
        return decided


class _Turn:
    """The top two rungs of the ladder, and what the record needs to know of them."""

    def __init__(self, policy: Policy, version: str, snapshot: DecisionSnapshot) -> None:
        self._policy = policy
        self._version = version
        self._snapshot = snapshot
        self._rung: Rung = "policy"
        self._violations: tuple[Violation, ...] = ()
        self._advice: tuple[Advice, ...] = ()
        self._cut_short = False
        self._error = ""
        self._requests = 0

    def steps(self) -> Generator[Request, Answer | Exception, Decided]:
        intent = yield from self._attempt()
        # A policy that failed before asking anything would only fail the same way again.
        if intent is None and 0 < self._requests <= MAX_REQUESTS:
            self._rung = "priors"
            intent = yield from self._attempt()
        return Decided(
            hand_id=self._snapshot.hand_id,
            turn_token=self._snapshot.turn_token,
            policy_version=self._version,
            intent=intent,
            rung=self._rung,
            violations=self._violations,
            error=self._error,
            cut_short=self._cut_short,
            advice=self._advice,
        )

    def _attempt(self) -> Generator[Request, Answer | Exception, DecisionIntent | None]:
        try:
            result: object = self._policy.decide(self._snapshot)
            if isinstance(result, GeneratorType | Generator):
                result = yield from self._follow(result)
            intent, rounded = checked_intent(result, self._version)
        except (KeyboardInterrupt, GeneratorExit):
            raise
        except BaseException as error:  # a policy's `sys.exit()` must cost one turn, not the process
            if isinstance(error, Nonsense):
                self._violations = ("nonsense",)
            self._error = self._error or describe_fault(error, type(self._policy))
            return None
        if rounded:
            self._violations += ("bad_amount",)
        return intent

    def _follow(
        self, asking: Generator[object, Answer | None, object]
    ) -> Generator[Request, Answer | Exception, object]:
        reply: Answer | Exception | None = None
        while True:
            try:
                asked = asking.throw(reply) if isinstance(reply, Exception) else asking.send(reply)
            except StopIteration as end:
                return end.value
            self._requests += 1
            if self._requests > MAX_REQUESTS:
                raise Nonsense(f"more than {MAX_REQUESTS} requests in one turn")
            try:
                request = checked_request(asked, self._snapshot)
            except Nonsense as error:
                reply = error
            else:
                reply = yield from self._ask(request)

    def _ask(self, request: Request) -> Generator[Request, Answer | Exception, Answer | Exception]:
        if self._rung == "priors":
            if isinstance(request, AdviceRequest):
                return Advice(outcome="skipped", prompt_version=request.prompt_version)
            if isinstance(request, ReadsRequest):
                request = replace(request, priors_only=True)
        reply = yield request
        if isinstance(reply, EquityResult):
            self._cut_short |= reply.stopped_by == "budget"
        elif isinstance(reply, SearchResult):
            self._cut_short |= reply.cut_short
        elif isinstance(reply, Advice):
            self._advice += (reply,)
        return reply
