"""The pool on a real Ray, with workers that are really killed and frozen."""

import contextlib
import os
import signal
import time

import psutil
import pytest
import ray

from sixmax_actors.equity.actor import PoolActor
from sixmax_actors.equity.jobs import run_job
from sixmax_actors.equity.pool import JobDropped
from sixmax_schemas.equity import EquityResult
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import Batch
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.solve import SolveResult
from tests.poker.equity.spots import job, timeless
from tests.poker.solver.spots import job_for, turn_after

LARGE = job("AhKd", "22+,ATo+", "random", trials=9_000_001, seed=3)


@pytest.fixture(scope="module")
def two_workers(cluster):
    pool = PoolActor.remote(2)
    yield pool
    ray.kill(pool)


@pytest.fixture
def pool(two_workers):
    ray.get(two_workers.resize.remote(2))
    ray.get(two_workers.ready.remote())
    return two_workers


def answer(pool, question):
    return unpack(ray.get(pool.run.remote(pack(question))), EquityResult)


def pids(pool):
    return set(ray.get(pool.worker_pids.remote()))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize(
    "question", [LARGE, job("AhKd", "random", board="7dTs2c"), job("AhKd", "random", target_stderr=0.0003)]
)
def test_workers_give_the_answer_of_one_process(pool, question):
    assert timeless(answer(pool, question)) == timeless(run_job(question))


def test_a_bad_job_and_an_expired_one_raise_their_own_errors(pool):
    with pytest.raises(SixmaxError, match="Ah appears twice"):
        answer(pool, job("AhKd", "AhQd"))
    with pytest.raises(JobDropped, match="time ran out"):
        answer(pool, job("AhKd", "random", budget_s=0))


def test_a_late_job_returns_what_it_has(pool):
    result = answer(pool, job("AhKd", "random", trials=10**12, budget_s=0.3))
    assert result.stopped_by == "budget"
    assert result.equity == pytest.approx(0.6532, abs=5 * result.stderr + 1e-4)


def test_load_is_reported(pool):
    answer(pool, LARGE)
    loads, after = [], 0
    while sum(load.trials for load in loads) < LARGE.trials:
        batch = unpack(ray.get(pool.drain.remote(after, 1.0)), Batch)
        loads += batch.events
        after = batch.number
    assert loads[-1].workers == 2
    assert any(load.waits_s for load in loads)


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_frozen_worker_costs_no_answer_and_is_replaced(pool, fault):
    victim = min(pids(pool))
    os.kill(victim, signal.SIGSTOP)
    call = pool.run.remote(pack(LARGE))
    # Calls keep their order, so by the end of this one the frozen worker holds a piece.
    pids(pool)
    os.kill(victim, fault)
    assert timeless(unpack(ray.get(call), EquityResult)) == timeless(run_job(LARGE))
    wait_until(lambda: len(pids(pool) - {victim}) == 2 and is_gone(victim))


def test_shrinking_during_a_job_keeps_its_answer(pool):
    before = pids(pool)
    call = pool.run.remote(pack(LARGE))
    pool.resize.remote(1)
    assert timeless(unpack(ray.get(call), EquityResult)) == timeless(run_job(LARGE))
    ray.get(pool.ready.remote())
    [let_go] = before - pids(pool)
    wait_until(lambda: is_gone(let_go))


def test_a_worker_solves_a_river_as_this_process_does(pool):
    river = job_for(turn_after(137), p=0.5, effort=0.2)
    assert unpack(ray.get(pool.run.remote(pack(river))), SolveResult) == run_job(river)
