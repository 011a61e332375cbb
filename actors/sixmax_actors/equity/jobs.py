"""Does any job that a policy can ask for, in this process. `Engine` and the workers both come here."""

from collections.abc import Callable

from sixmax_poker.equity.calculator import never, run_equity, run_equity_piece, timer, warm_up_equity
from sixmax_schemas.equity import EquityJob
from sixmax_schemas.pieces import EquityPiece, PieceAnswer, PieceRequest
from sixmax_schemas.requests import Job, JobResult
from sixmax_schemas.solve import SolveJob


def run_job(job: Job, out_of_time: Callable[[], bool] = never) -> JobResult:
    """The caller keeps the clock: `job.budget_s` counts only through `out_of_time`."""
    if isinstance(job, EquityJob):
        return run_equity(job, out_of_time)
    # Imported late, so that a policy neither loads nor compiles what it does not ask for.
    if isinstance(job, SolveJob):
        from sixmax_poker.solver.quick import solve_quickly

        return solve_quickly(job, out_of_time)
    from sixmax_poker.search.pricing import price_options

    return price_options(job, out_of_time)


def run_piece(piece: PieceRequest) -> PieceAnswer:
    """A worker's part of a job, within the budget that it carries."""
    if isinstance(piece, EquityPiece):
        return run_equity_piece(piece)
    return run_job(piece, timer(piece.budget_s))


def warm_up() -> None:
    """Compile or load everything that a job can need, so that no turn waits for it."""
    from sixmax_poker.search import pricing
    from sixmax_poker.solver import quick

    warm_up_equity()
    pricing.warm_up()
    quick.warm_up()
