"""Equity for one job. `Engine`, the workers and `sixmax.equity` all come here."""

from collections.abc import Callable
from time import perf_counter

from sixmax_poker.equity.enumeration import enumerate_equity
from sixmax_poker.equity.sampling import sampler_for
from sixmax_poker.equity.spot import EquitySpot, read_spot
from sixmax_poker.equity.stopping import (
    BLOCK_TRIALS,
    check_limits,
    most_trials,
    next_round,
    range_name,
    sampled_result,
)
from sixmax_schemas.equity import EquityJob, EquityResult, RangeSpec
from sixmax_schemas.pieces import EquityPiece, PieceAnswer, TrialSums

# A trial takes about as long as ranking this many hands in an enumeration.
_WORK_PER_TRIAL = 8
_MAX_ENUMERATION_WORK = 200_000_000
_LONGEST_PIECE_S = 0.1


def never() -> bool:
    return False


def timer(budget_s: float | None) -> Callable[[], bool]:
    """Says whether the budget has run out since this call."""
    if budget_s is None:
        return never
    deadline = perf_counter() + budget_s
    return lambda: perf_counter() >= deadline


def run_equity(
    job: EquityJob,
    out_of_time: Callable[[], bool] = never,
    on_progress: Callable[[int, int], object] | None = None,
) -> EquityResult:
    """`on_progress` hears the trials done, and the trials planned so far."""
    started = perf_counter()
    spot = _read(job)
    if exact := _exact_result(job, spot, out_of_time):
        return exact
    sums = TrialSums()
    while trials := next_round(job, sums):
        planned = sums.trials + trials
        while sums.trials < planned:
            if sums.trials and out_of_time():
                return sampled_result(job, sums, perf_counter() - started, cut_short=True)
            sums += _sample_block(job, spot, sums.trials, planned)
            if on_progress:
                on_progress(sums.trials, planned)
    return sampled_result(job, sums, perf_counter() - started, cut_short=False)


def run_equity_piece(piece: EquityPiece) -> PieceAnswer:
    """A worker's part of a job, within the budget that it carries.

    The first piece of a job that is cheap to enumerate answers all of it. Otherwise the sums cover
    at least one block, and the pool hands out again whatever is left.
    """
    job = piece.job
    out_of_time, held_long_enough = timer(job.budget_s), timer(_LONGEST_PIECE_S)
    spot = _read(job)
    if piece.first_trial == 0 and (exact := _exact_result(job, spot, out_of_time)):
        return exact
    sums = TrialSums()
    stop = piece.first_trial + piece.trials
    for first_trial in range(piece.first_trial, stop, BLOCK_TRIALS):
        sums += _sample_block(job, spot, first_trial, stop)
        if out_of_time() or held_long_enough():
            break
    return sums


def warm_up_equity() -> None:
    river = ("2c", "3c", "4d", "8h", "9s")
    run_equity(EquityJob(hero=RangeSpec("AA:1,22:0.001"), opponents=(RangeSpec("AA"),) * 2, trials=1))
    run_equity(EquityJob(hero=RangeSpec("AhKd"), opponents=(RangeSpec("QQ"),), board=river))
    run_equity(EquityJob(hero=RangeSpec("random"), opponents=(RangeSpec("random"),), board=river))


def _read(job: EquityJob) -> EquitySpot:
    check_limits(job)
    return read_spot((job.hero, *job.opponents), job.board, job.dead)


def _sample_block(job: EquityJob, spot: EquitySpot, first_trial: int, stop: int) -> TrialSums:
    return sampler_for(spot).sample(
        min(BLOCK_TRIALS, stop - first_trial), job.seed, first_trial // BLOCK_TRIALS
    )


def _exact_result(job: EquityJob, spot: EquitySpot, out_of_time: Callable[[], bool]) -> EquityResult | None:
    if job.trials is not None:
        return None
    started = perf_counter()
    counted = enumerate_equity(
        spot, min(_WORK_PER_TRIAL * most_trials(job), _MAX_ENUMERATION_WORK), out_of_time
    )
    if counted is None:
        return None
    equity, showdowns = counted
    return EquityResult(
        equity=equity,
        trials=showdowns,
        stderr=0.0,
        range_name=range_name(job),
        stopped_by="exact",
        elapsed_s=perf_counter() - started,
    )
