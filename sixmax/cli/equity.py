"""`sixmax equity`."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import msgspec
import typer

from sixmax.calculator import equity_job
from sixmax.cli.equity_views import equity_grid, equity_table
from sixmax.cli.output import out, print_json, progress_bar
from sixmax_poker.equity.spot import read_spot


def equity(
    hole: Annotated[str, typer.Argument(help="Your hand, such as AhKd, or a range, such as 22+,AJs+.")],
    board: Annotated[str, typer.Option(metavar="CARDS", help="Up to five cards, such as 7dTs2c.")] = "",
    vs: Annotated[
        list[str] | None,
        typer.Option(metavar="RANGE", help="An opponent's range; once per opponent.", show_default="random"),
    ] = None,
    dead: Annotated[str, typer.Option(metavar="CARDS", help="Cards that cannot be dealt.")] = "",
    trials: Annotated[int | None, typer.Option(help="Sample this many trials, and never enumerate.")] = None,
    stderr: Annotated[float | None, typer.Option(help="Stop at this standard error, such as 0.001.")] = None,
    budget: Annotated[float | None, typer.Option(metavar="SECONDS", help="Stop after this long.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same answer.")] = 0,
    grid: Annotated[bool, typer.Option(help="For a range, give each starting hand's equity too.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Work out a hand's or a range's share of the pot against one to five opponents."""
    job = equity_job(
        hole, board, vs or "random", dead=dead, trials=trials, stderr=stderr, budget_s=budget, seed=seed
    )
    # A mistake is reported before Numba loads.
    spot = read_spot((job.hero, *job.opponents), job.board, job.dead)

    with _kept_for_good():
        from sixmax_poker.equity.calculator import run_equity, timer
        from sixmax_poker.equity.grid import CELL_STDERR, grid_cells, grid_is_exact

    cells: dict[str, float] = {}
    with progress_bar() as bar:
        task = bar.add_task("Working", total=None)
        result = run_equity(
            job, timer(budget), lambda done, total: bar.update(task, completed=done, total=total)
        )
        if grid and 0 not in spot.known:
            cells = dict(bar.track(grid_cells(job, spot), description="Starting hands"))

    if as_json:
        fields = msgspec.structs.asdict(result)
        print_json(fields | {"by_starting_hand": cells} if cells else fields)
        return
    out.print(equity_table(job, spot, result))
    if cells:
        out.print()
        out.print(equity_grid(cells, None if grid_is_exact(spot) else CELL_STDERR))


@contextmanager
def _kept_for_good() -> Iterator[None]:
    """Searching Numba's modules for garbage, as they load and again at exit, would add a third to a run."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
