"""`sixmax equity`."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import msgspec
import typer
from rich.table import Table
from rich.text import Text

from sixmax.calculator import equity_job
from sixmax.cli.output import JsonOption, out, print_json, progress_bar
from sixmax_actors.support.text import counted
from sixmax_poker.cards.deck import CLASS_NAMES, RANKS
from sixmax_poker.equity.spot import EquitySpot, read_spot
from sixmax_schemas.equity import EquityJob, EquityResult

_HOW = {
    "exact": "exact, over all {:,} showdowns",
    "trials": "{:,} trials",
    "stderr": "{:,} trials, until the error was small enough",
    "budget": "{:,} trials, until the time ran out",
}
# From red to green, each for a fifth of the scale.
_CELL_STYLES = tuple(f"black on color({color})" for color in (210, 216, 229, 157, 77))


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
    as_json: JsonOption = False,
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
    out.print(_table(job, spot, result))
    if cells:
        out.print()
        out.print(_grid(cells, None if grid_is_exact(spot) else CELL_STDERR))


@contextmanager
def _kept_for_good() -> Iterator[None]:
    """Searching Numba's modules for garbage, as they load and again at exit, would add a third to a run."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _table(job: EquityJob, spot: EquitySpot, result: EquityResult) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for player, (name, size) in enumerate(zip(spot.names, spot.sizes, strict=True)):
        combos = "" if player in spot.known else f"  ({counted(size, 'combo')})"
        table.add_row(
            f"Opponent {player}" if player else "Hero", Text.assemble(" ".join(name.split()), (combos, "dim"))
        )
    for label, cards in (("Board", job.board), ("Dead", job.dead)):
        if cards:
            table.add_row(label, " ".join(cards))
    places = 4 if 0 < result.stderr < 1e-4 else 2
    error = "" if result.stopped_by == "exact" else f" ± {result.stderr:.{places}%} (one standard error)"
    table.add_row("Equity", Text.assemble((f"{result.equity:.{places}%}", "bold"), error))
    table.add_row("Method", _HOW[result.stopped_by].format(result.trials))
    table.add_row("Time", f"{result.elapsed_s * 1000:,.0f} ms")
    return table


def _grid(cells: dict[str, float], stderr: float | None) -> Table:
    accuracy = "exact" if stderr is None else f"each ± {stderr * 100:.1f} at most"
    caption = f"Equity in %, {accuracy}. Suited hands are above the diagonal."
    grid = Table(box=None, padding=0, caption=caption, caption_justify="left", min_width=len(caption))
    grid.add_column(style="bold")
    for rank in reversed(RANKS):
        grid.add_column(rank, justify="right", width=5)
    for row, rank in enumerate(reversed(RANKS)):
        grid.add_row(rank, *(_cell(cells.get(name)) for name in CLASS_NAMES[13 * row : 13 * row + 13]))
    return grid


def _cell(equity: float | None) -> Text:
    if equity is None:
        return Text("·", style="dim")
    percent = f"{equity * 100:5.1f}".replace("100.0", "  100")
    return Text(percent, style=_CELL_STYLES[min(int(equity * 5), 4)])
