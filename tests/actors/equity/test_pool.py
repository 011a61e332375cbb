"""The pool's rules, on a made-up clock and with workers that run in this process."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sixmax_actors.equity import pending
from sixmax_actors.equity.jobs import run_job, run_piece
from sixmax_actors.equity.pool import (
    JOBS_PER_BOT,
    LATE_GRACE_S,
    LONE_SHADOW_S,
    MAX_WORKERS_LOST,
    JobDropped,
    Pool,
)
from sixmax_poker.equity.stopping import BLOCK_TRIALS
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.pieces import TrialSums
from tests.poker.equity.spots import FLOP, OPENING, job, timeless

PIECE = 2 * BLOCK_TRIALS


@pytest.fixture(autouse=True, scope="module")
def small_pieces():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pending, "PIECE_TRIALS", PIECE)
        yield


def pool_of(workers):
    pool = Pool()
    for number in range(workers):
        pool.add_worker(number)
    return pool


def pieces(count, **limits):
    return job("AhKd", "random", trials=count * PIECE, **limits)


def submit(pool, question, bot="a", *, shadow=False, now=0.0):
    """The list that the outcome will be put in."""
    outcomes = []
    pool.submit(question, bot, shadow, now, outcomes.append)
    return outcomes


def work(request):
    """With no budget, since the real clock has no say here."""
    return run_piece(replace(request, job=replace(request.job, budget_s=None)))


def seeds_in_order_served(pool):
    seeds = []
    while orders := pool.assign(0.0):
        for number, request in orders:
            seeds.append(request.job.seed)
            pool.answered(number, TrialSums(request.trials), 0.0)
    return seeds


QUESTIONS = [
    job("AhKd", OPENING, "random", trials=5 * PIECE + 7, seed=4),
    job("QQ+", OPENING, target_stderr=0.001, seed=5),
    job("AhKd", OPENING, board=FLOP),
    job("AhKd", "random", trials=1),
]


@settings(max_examples=30)
@given(workers=st.integers(1, 6), seed=st.integers(0, 2**32))
def test_answers_do_not_depend_on_the_workers_their_order_their_haste_or_their_deaths(workers, seed):
    chance, pool = random.Random(seed), pool_of(workers)
    outcomes = [submit(pool, question, chance.choice("ab")) for question in QUESTIONS]
    busy, deaths_left = {}, MAX_WORKERS_LOST - 1
    while busy := busy | dict(pool.assign(0.0)):
        number = chance.choice(list(busy))
        request = busy.pop(number)
        if deaths_left and chance.random() < 0.2:
            deaths_left -= 1
            pool.remove_worker(number)
            pool.add_worker(workers + deaths_left)
        else:
            hasty = replace(request, trials=min(request.trials, BLOCK_TRIALS))
            pool.answered(number, work(chance.choice([request, hasty])), 0.0)
    assert [timeless(result) for [result] in outcomes] == [timeless(run_job(each)) for each in QUESTIONS]


def test_a_large_job_is_spread_over_all_the_workers():
    pool = pool_of(3)
    submit(pool, pieces(5))
    assert [(number, piece.first_trial // PIECE) for number, piece in pool.assign(0.0)] == [
        (n, n) for n in range(3)
    ]


def test_bots_take_turns_however_many_jobs_one_has():
    pool = pool_of(1)
    for seed in (1, 2, 3):
        submit(pool, pieces(2, seed=seed), "greedy")
    submit(pool, pieces(3, seed=9), "modest")
    assert seeds_in_order_served(pool) == [1, 9, 2, 9, 3, 9, 1, 2, 3]


def test_shadow_work_goes_last():
    pool = pool_of(1)
    submit(pool, pieces(1, seed=1), shadow=True)
    submit(pool, pieces(2, seed=2), "b")
    assert seeds_in_order_served(pool) == [2, 2, 1]


def test_shadow_work_leaves_a_worker_free_or_holds_the_only_one_briefly():
    three, one = pool_of(3), pool_of(1)
    for pool in (three, one):
        submit(pool, pieces(9), shadow=True)
    assert len(three.assign(0.0)) == 2
    [(_, request)] = one.assign(0.0)
    assert request.job.budget_s == LONE_SHADOW_S


def test_a_bot_that_floods_the_pool_shuts_out_only_itself():
    pool = pool_of(1)
    for _ in range(JOBS_PER_BOT):
        submit(pool, pieces(1))
    with pytest.raises(JobDropped, match="already holds"):
        submit(pool, pieces(1))
    other = submit(pool, pieces(1), "b")
    assert len(seeds_in_order_served(pool)) == JOBS_PER_BOT + 1
    assert other[0].trials == PIECE
    assert pool.take_load().refused == 1


def test_an_expired_job_never_starts():
    pool = pool_of(1)
    outcomes = submit(pool, pieces(1, budget_s=1.0))
    assert pool.assign(1.0) == []
    assert [type(outcome) for outcome in outcomes] == [JobDropped]
    assert pool.take_load().expired == 1


def test_a_piece_carries_the_time_that_is_left():
    pool = pool_of(1)
    submit(pool, pieces(1, budget_s=2.0), now=10.0)
    [(_, request)] = pool.assign(10.5)
    assert request.job.budget_s == 1.5


def test_a_late_job_returns_what_it_has_and_waits_only_briefly_for_a_slow_piece():
    pool = pool_of(2)
    outcomes = submit(pool, pieces(9, budget_s=1.0))
    (_, first), (_, slow) = pool.assign(0.0)
    tally = work(first)
    pool.answered(0, tally, 1.0)
    assert pool.assign(1.0) == outcomes == []
    pool.assign(1.0 + LATE_GRACE_S)
    pool.answered(1, work(slow), 2.0)
    [result] = outcomes
    assert (result.stopped_by, result.trials) == ("budget", tally.trials)
    assert result.equity == run_job(job("AhKd", "random", trials=tally.trials)).equity


def test_a_worker_with_no_time_left_still_returns_one_block():
    pool = pool_of(1)
    submit(pool, pieces(1, budget_s=1e-9))
    [(_, request)] = pool.assign(0.0)
    assert run_piece(request).trials == BLOCK_TRIALS


def test_a_dead_workers_piece_is_done_again_but_not_for_ever():
    pool = pool_of(0)
    outcomes = submit(pool, pieces(2))
    for number in range(MAX_WORKERS_LOST):
        pool.add_worker(number)
        [(_, request)] = pool.assign(0.0)
        assert (request.first_trial, outcomes) == (0, [])
        pool.remove_worker(number)
    assert "workers died" in str(outcomes[0])
    assert pool.take_load().redone == MAX_WORKERS_LOST - 1


def test_a_silent_workers_piece_goes_to_another_and_counts_once():
    pool = pool_of(2)
    outcomes = submit(pool, pieces(1))
    [(first, request)] = pool.assign(0.0)
    pool.mark_silent(first, True)
    [(second, again)] = pool.assign(0.5)
    assert again == request
    for number in (second, first):
        pool.answered(number, TrialSums(PIECE), 1.0)
    assert [result.trials for result in outcomes] == [PIECE]


def test_a_retiring_worker_finishes_its_piece_and_gets_no_more():
    pool = pool_of(1)
    submit(pool, pieces(2))
    pool.assign(0.0)
    pool.retire(0)
    pool.answered(0, TrialSums(PIECE), 0.0)
    assert pool.assign(0.0) == []
    load = pool.take_load()
    assert (load.workers, load.trials) == (0, PIECE)


def test_a_failed_job_ends_once_and_harms_no_other():
    pool, error = pool_of(2), SixmaxError("bad")
    failed = submit(pool, pieces(3))
    for number, _ in pool.assign(0.0):
        pool.answered(number, error, 0.0)
    submit(pool, pieces(1, seed=7))
    assert (failed, seeds_in_order_served(pool)) == ([error], [7])


def test_load_gives_the_queue_the_waits_and_the_throughput():
    pool = pool_of(1)
    for _ in range(3):
        submit(pool, pieces(1))
    pool.assign(0.25)
    pool.answered(0, TrialSums(PIECE), 1.0)
    load = pool.take_load()
    assert (load.queue_depth, load.waits_s, load.busy_s) == (2, (0.25,), 0.75)
    assert (load.workers, load.jobs, load.trials) == (1, 1, PIECE)
    assert pool.take_load() == replace(load, waits_s=(), busy_s=0.0, jobs=0, trials=0)
