import asyncio
import math
import sys
import threading
from functools import partial

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixmax import DecisionIntent, ask_equity, ask_reads
from sixmax_actors.connection.ladder import settle
from sixmax_actors.policy.deadline import PolicyThread, decide_in_time
from sixmax_actors.policy.driver import MAX_REQUESTS, PolicyTurn, decide, decide_async
from sixmax_actors.policy.loader import build_policy, resolve_policy
from sixmax_actors.policy.local import LocalAnswers
from sixmax_actors.support.tasks import poll
from sixmax_schemas.advice import Advice, AdviceRequest
from sixmax_schemas.decision import DecisionRecord, Option
from sixmax_schemas.equity import EquityJob, EquityResult, RangeSpec
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.reads import ReadsRequest
from sixmax_schemas.requests import Decide, Decided
from tests.actors.policy.spots import answers, spot, without_search

CHECK = DecisionIntent("check")

TRIPS = spot("KcJc", "KhKdAc", pot=1165, to_call=333)
REAL_ANSWER = LocalAnswers(None, None).answer


def policy_of(function):
    return type("Own", (), {"decide": staticmethod(function), "__module__": __name__})()


@pytest.fixture(params=["sync", "async"])
def run(request):
    def run(function, answer=None):
        """No search is answered, so `default` fails too, and a broken policy leaves no intent."""
        answer = partial(without_search, answer or answers(0.5))
        answer_later = partial(asyncio.to_thread, answer)
        if request.param == "sync":
            decided = decide(policy_of(function), "own@1", spot(), answer)
        else:
            decided = asyncio.run(
                decide_async(
                    PolicyTurn(policy_of(function), "own@1", spot()), answer_later, PolicyThread().step
                )
            )
        assert unpack(pack(decided), Decided) == decided
        return decided

    return run


def place(function, lines_down):
    return f"test_driver.py:{function.__code__.co_firstlineno + lines_down}: "


def test_a_plain_return_is_stamped_with_the_version(run):
    decided = run(lambda snapshot: CHECK)
    assert decided.intent == DecisionIntent("check", policy_version="own@1")
    assert (decided.rung, decided.hand_id, decided.turn_token) == ("policy", "hand", "token")


def test_a_generator_gets_its_answers(run):
    def policy(snapshot):
        result = yield from ask_equity(snapshot)
        return DecisionIntent("check", features={"equity": result.equity})

    assert run(policy, answers(0.625)).intent.features == {"equity": 0.625}


def test_with_no_reads_the_policy_plays_on_priors(run):
    def answer(request):
        if not request.priors_only:
            raise TimeoutError("the model is down")
        return answers()(request)

    def policy(snapshot):
        yield from ask_reads(snapshot)
        return CHECK

    decided = run(policy, answer)
    assert (decided.rung, decided.intent.action) == ("priors", "check")
    assert decided.error.endswith("TimeoutError: the model is down")


def test_a_request_that_cannot_be_answered_names_the_line_that_asked(run):
    def policy(snapshot):
        yield from ask_equity(snapshot, ["AKx"])

    decided = run(policy, answers())
    assert decided.intent is None
    assert decided.error.startswith(place(policy, 1) + "SixmaxError: cannot read 'AKx'")


def test_a_forgotten_yield_from_is_named(run):
    def reads_a_question(snapshot):
        return ask_equity(snapshot).equity

    def returns_a_question(snapshot):
        yield from ask_equity(snapshot)
        return ask_equity(snapshot)

    for policy in (reads_a_question, returns_a_question):
        assert "yield from" in run(policy).error


def test_one_range_stands_for_every_opponent():
    job = next(ask_equity(spot(opponents=3), "22+"))
    assert [hands.name for hands in job.opponents] == ["22+"] * 3


def test_the_second_rung_pays_for_no_more_advice(run):
    asked = []

    def answer(request):
        if isinstance(request, ReadsRequest):
            raise TimeoutError
        asked.append(request)
        return Advice(outcome="answered")

    def policy(snapshot):
        advice = yield AdviceRequest(prompt_version="1", system="", prompt="", reply_schema="{}")
        if advice.outcome != "skipped":
            yield from ask_reads(snapshot)
        return CHECK

    decided = run(policy, answer)
    assert (decided.rung, len(asked), decided.advice) == ("priors", 1, (Advice(outcome="answered"),))


def test_work_that_the_clock_ended_is_marked(run):
    def policy(snapshot):
        yield from ask_equity(snapshot, ["random"])
        return CHECK

    late = EquityResult(equity=0.5, trials=1, stderr=1, range_name="", stopped_by="budget", elapsed_s=1)
    assert run(policy, lambda request: late).cut_short
    assert not run(policy).cut_short


class Unprintable(Exception):
    def __str__(self):
        raise ValueError


@pytest.mark.parametrize(
    "error",
    [
        ZeroDivisionError("x"),
        SystemExit(3),
        asyncio.CancelledError(),
        Unprintable(),
        ValueError("\ud800\x1b[2J" * 999),
    ],
    ids=lambda error: type(error).__name__,
)
def test_an_exception_costs_one_turn_and_names_its_line(run, error):
    def policy(snapshot):
        raise error

    decided = run(policy)
    assert decided.intent is None
    assert decided.error.startswith(place(policy, 1) + type(error).__name__)
    assert decided.error.isprintable() and len(decided.error) < 2000


def test_ctrl_c_is_not_swallowed():
    def policy(snapshot):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        decide(policy_of(policy), "v", spot(), answers())


async def test_a_cancelled_turn_stays_cancelled():
    def policy(snapshot):
        yield from ask_reads(snapshot)
        sys.exit()

    turn = decide_async(PolicyTurn(policy_of(policy), "v", spot()), lambda request: asyncio.Event().wait())
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(turn, 0.01)


@pytest.mark.parametrize(
    "answer",
    [
        None,
        "call",
        {"action": "call"},
        DecisionIntent("bet", 40),
        DecisionIntent(None),
        DecisionIntent("raise", math.nan),
        DecisionIntent("raise", math.inf),
        DecisionIntent("raise", "40"),
        DecisionIntent("raise", True),
        DecisionIntent("raise", np.array([40, 50])),
        DecisionIntent("check", reason=object()),
        DecisionIntent("check", reason="\ud800"),
        DecisionIntent("check", reason="x" * 100_000),
        DecisionIntent("check", features={"hand": "AK"}),
    ],
    ids=lambda answer: ascii(answer)[:60].partition(" at 0x")[0],
)
def test_a_nonsense_answer_is_a_violation(run, answer):
    def policy(snapshot):
        return answer

    decided = run(policy)
    assert (decided.intent, decided.violations) == (None, ("nonsense",))
    assert decided.error.startswith(place(policy, 0))


def test_numpy_numbers_are_as_good_as_plain_ones(run):
    def policy(snapshot):
        result = yield from ask_equity(snapshot, ["random"], trials=np.int64(7))
        features = {"trials": result.trials, "half": np.float32(0.5), "gap": np.float64("nan")}
        return DecisionIntent(np.str_("raise"), np.int32(60), confidence=np.float64(0.25), features=features)

    decided = run(policy)
    assert decided.violations == ()
    assert decided.intent == DecisionIntent(
        "raise", 60, "", "", 0.25, {"trials": 7, "half": 0.5}, (), "own@1"
    )


@pytest.mark.parametrize(("amount", "chips", "violations"), [(60.0, 60, ()), (60.7, 61, ("bad_amount",))])
def test_a_fraction_of_a_chip_is_rounded_and_counted(run, amount, chips, violations):
    decided = run(lambda snapshot: DecisionIntent("raise", amount))
    assert (decided.intent.amount, decided.violations) == (chips, violations)


@pytest.mark.parametrize(
    "asked",
    [
        CHECK,
        ask_reads(spot()),
        ReadsRequest(snapshot=None),
        EquityJob(hero="AhKd", opponents=("random",)),
        EquityJob(hero=RangeSpec("AhKd"), opponents=(RangeSpec("random"),), trials=10**12),
    ],
    ids=["intent", "no from", "no snapshot", "text for ranges", "endless trials"],
)
def test_a_bad_request_is_not_passed_on_and_names_its_line(run, asked):
    def policy(snapshot):
        yield asked

    def answer(request):
        assert request.snapshot == spot()  # `default`'s own
        raise TimeoutError

    decided = run(policy, answer)
    assert (decided.intent, decided.violations) == (None, ("nonsense",))
    assert decided.error.startswith(place(policy, 1))


def test_endless_requests_end(run):
    def policy(snapshot):
        while True:
            try:
                yield from ask_reads(snapshot)
            except Exception:
                continue

    decided = run(policy)
    assert decided.intent is None
    assert f"more than {MAX_REQUESTS} requests" in decided.error


junk = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.just([10**30])


@given(
    st.builds(
        DecisionIntent,
        action=st.sampled_from(["raise", "call", "check"]),
        amount=junk | st.just(10**400),
        confidence=st.floats(),
        features=st.dictionaries(st.text(max_size=3), st.floats() | junk, max_size=2),
        options=st.lists(st.builds(Option, st.just("call"), st.none(), st.floats(), st.floats()), max_size=2),
    )
)
def test_any_answer_ends_in_a_legal_record_that_can_be_read_back(intent):
    record = settle(spot(), decide(policy_of(lambda snapshot: intent), "v", spot(), REAL_ANSWER))
    assert record.action in record.legal
    assert msgspec.json.decode(msgspec.json.encode(record), type=DecisionRecord) == record


def default_on_trips():
    return decide(build_policy(resolve_policy("default")), "v", TRIPS, REAL_ANSWER).intent


def raises_after_asking(snapshot):
    yield from ask_reads(snapshot)
    raise KeyError("seat")


@pytest.mark.parametrize("broken", [lambda snapshot: 1 / 0, lambda snapshot: "fold", raises_after_asking])
def test_default_plays_the_turn_of_a_broken_policy(broken):
    record = settle(TRIPS, decide(policy_of(broken), "v", TRIPS, REAL_ANSWER))
    assert (record.rung, record.intent) == ("default", default_on_trips())
    assert record.action != "fold" and record.error.startswith("test_driver.py:")


def test_default_stands_in_on_priors_when_the_model_is_down_too():
    def answer(request):
        if isinstance(request, ReadsRequest) and not request.priors_only:
            raise TimeoutError
        return REAL_ANSWER(request)

    decided = decide(policy_of(lambda snapshot: 1 / 0), "v", TRIPS, answer)
    assert (decided.rung, decided.intent) == ("default", default_on_trips())


@pytest.mark.parametrize("blocks", [False, True], ids=["busy", "blocked"])
async def test_default_plays_the_turn_of_a_late_policy_which_then_plays_on(blocks):
    expected, thread, release = default_on_trips(), PolicyThread(), threading.Event()

    def hangs(snapshot):
        while not (blocks and release.wait()):
            pass

    async def play(function, budget_s):
        answer = partial(asyncio.to_thread, REAL_ANSWER)
        return await decide_in_time(policy_of(function), "v", Decide(TRIPS, budget_s), answer, thread)

    decided, late = await play(hangs, 0.2)
    assert (late, decided.rung, decided.intent) == (True, "default", expected)
    assert "no answer in 0.2 s" in decided.error
    await asyncio.sleep(0.01)
    decided, late = await play(lambda snapshot: CHECK, 60)
    assert (late, decided.rung) == (False, "policy")
    assert thread.stuck or not blocks
    release.set()
    await asyncio.wait_for(poll(lambda: not thread.stuck, 0.01), 60)
