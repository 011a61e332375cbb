"""How many trials a job gets, and its result. One process and the pool both follow these rules.

    standard error = sqrt(sample variance / trials),  so a target needs variance / target**2 trials

Trials come in blocks, each seeded from the job's seed and its own number, and how many more to run is
decided only between rounds. So it makes no difference who runs which block, or when.
"""

from math import ceil, sqrt
from typing import Literal

from sixmax_schemas.equity import EquityJob, EquityResult
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.pieces import WHOLE_POT, TrialSums

BLOCK_TRIALS = 1 << 14
DEFAULT_TRIALS = 1_000_000
MAX_TRIALS = 10**12
MIN_STDERR = 1e-6
_HIGHEST_VARIANCE = 0.25


def check_limits(job: EquityJob) -> None:
    if job.trials is not None and not 1 <= job.trials <= MAX_TRIALS:
        raise SixmaxError(f"trials must be between 1 and {MAX_TRIALS:,}, not {job.trials:,}")
    if job.target_stderr is not None and not MIN_STDERR <= job.target_stderr <= 1:
        raise SixmaxError(f"the standard error must be between {MIN_STDERR:f} and 1, not {job.target_stderr}")


def most_trials(job: EquityJob) -> int:
    """About the most that the job can need."""
    if job.target_stderr is None:
        return job.trials or DEFAULT_TRIALS
    return min(job.trials or MAX_TRIALS, _trials_for(job.target_stderr, _HIGHEST_VARIANCE))


def next_round(job: EquityJob, sums: TrialSums) -> int:
    """How many more trials to run before asking again; 0 when the job is done."""
    if job.target_stderr is None:
        return most_trials(job) - sums.trials
    wanted = _trials_for(job.target_stderr, _variance(sums)) if sums.trials else BLOCK_TRIALS
    return max(0, min(wanted, job.trials or MAX_TRIALS) - sums.trials)


def sampled_result(job: EquityJob, sums: TrialSums, elapsed_s: float, *, cut_short: bool) -> EquityResult:
    stderr = sqrt(_variance(sums) / sums.trials)
    on_target = job.target_stderr is not None and stderr <= job.target_stderr
    reached: Literal["stderr", "trials"] = "stderr" if on_target else "trials"
    return EquityResult(
        equity=sums.shares / (WHOLE_POT * sums.trials),
        trials=sums.trials,
        stderr=stderr,
        range_name=range_name(job),
        stopped_by="budget" if cut_short else reached,
        elapsed_s=elapsed_s,
    )


def range_name(job: EquityJob) -> str:
    return " | ".join(hands.name for hands in job.opponents)


def _trials_for(stderr: float, variance: float) -> int:
    # With fewer than 1 / stderr trials, an outcome that matters might not have come up at all.
    return ceil(max(variance / stderr**2, 1 / stderr) / BLOCK_TRIALS) * BLOCK_TRIALS


def _variance(sums: TrialSums) -> float:
    if sums.trials < 2:
        return _HIGHEST_VARIANCE
    spread = sums.trials * sums.squares - sums.shares**2
    return spread / (WHOLE_POT**2 * sums.trials * (sums.trials - 1))
