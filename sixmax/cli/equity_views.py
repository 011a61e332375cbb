"""An equity result, drawn for a terminal."""

from rich.table import Table
from rich.text import Text

from sixmax_poker.cards.deck import CLASS_NAMES, RANKS
from sixmax_poker.equity.spot import EquitySpot
from sixmax_schemas.equity import EquityJob, EquityResult

_HOW = {
    "exact": "exact, over all {:,} showdowns",
    "trials": "{:,} trials",
    "stderr": "{:,} trials, until the error was small enough",
    "budget": "{:,} trials, until the time ran out",
}
# From red to green, each for a fifth of the scale.
_CELL_STYLES = tuple(f"black on color({color})" for color in (210, 216, 229, 157, 77))


def equity_table(job: EquityJob, spot: EquitySpot, result: EquityResult) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for player, (name, size) in enumerate(zip(spot.names, spot.sizes, strict=True)):
        combos = "" if player in spot.known else f"  ({size:,} combo{'s' * (size > 1)})"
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


def equity_grid(cells: dict[str, float], stderr: float | None) -> Table:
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
