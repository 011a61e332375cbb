"""`sixmax season`: where would a policy finish?"""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table
from rich.text import Text
from typer import Argument, Option

from sixmax.cli import simulating as shared
from sixmax.cli.field import FieldOption, TrustOption
from sixmax.cli.output import INTERRUPTED, JsonOption, out, print_json
from sixmax_actors.support.text import printable
from sixmax_schemas.errors import SixmaxError

if TYPE_CHECKING:
    from sixmax.lab.season.forecast import Forecast, Probability
    from sixmax_schemas.config import SeatRules

RESCUE_FILE = Path("season-checkpoint.db")
MOST_SEASONS = 10_000


def season(
    policy: Annotated[str, Argument(help=f"The policy: {shared.POLICY_HELP}")],
    field: FieldOption = "league",
    trust: TrustOption = None,
    seasons: Annotated[int, Option(min=1, max=MOST_SEASONS, help="Seasons to play, each of one bot.")] = 10,
    bots: Annotated[
        int | None, Option(min=1, max=50, help="How many you would enter; by default the config's.")
    ] = None,
    config: Annotated[
        Path | None, Option(metavar="F", help="For its seat rules. By default ./sixmax.toml, if any.")
    ] = None,
    buy_in: Annotated[
        int | None, Option(min=1000, max=5000, help="By default that of the config's first bot.")
    ] = None,
    days: Annotated[float, Option(help="Up to 14. With fewer, the ranks' scores shrink to match.")] = 14,
    hands_per_hour: Annotated[int, Option(min=1, max=1000, help="The pace while seated.")] = 78,
    seed: shared.SeedOption = 0,
    workers: shared.WorkersOption = None,
    checkpoint: Annotated[Path | None, Option(help="Keep each day here, and go on from there.")] = None,
    ray_address: shared.RayAddressOption = None,
    ray_token_file: shared.RayTokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Play whole seasons, and give the spread of final scores and the chance of reaching each rank."""
    from sixmax.lab.season.checkpoint import SeasonCheckpoint
    from sixmax.lab.season.day import Setup
    from sixmax.lab.season.forecast import forecast
    from sixmax.lab.season.run import Seasons
    from sixmax.simulator.fields import get_field
    from sixmax_actors.connection.seating.bankroll import MOST_BUY_IN
    from sixmax_actors.fleet.config import load_config
    from sixmax_actors.policy.loader import resolve_policy

    if not 0 < days <= 14:
        raise SixmaxError(f"--days must be more than 0 and at most 14, not {days:g}")
    settings = load_config(config)
    setup = Setup(
        policy=resolve_policy(policy),
        field=get_field(field, [policy, *(trust or ())]),
        seed=seed,
        days=float(days),
        hands_per_hour=hands_per_hour,
        seat=settings.seat,
        buy_in=buy_in or settings.bots[0].buy_in or MOST_BUY_IN,
    )
    kept = SeasonCheckpoint(checkpoint) if checkpoint else None
    run = Seasons(setup, seasons, kept)

    def rescue() -> Path:
        file = kept or SeasonCheckpoint(RESCUE_FILE)
        run.keep(file)
        return file.path

    with (
        suppress(KeyboardInterrupt),
        shared.running("days", rescue, workers, ray_address, ray_token_file) as (runner, on_progress),
    ):
        run.play(runner, on_progress)
    result = forecast(setup, run.finished, bots or len(settings.bots), complete=len(run.finished) == seasons)
    if as_json:
        print_json(result)
    else:
        _print_forecast(result)
    if not result.complete:
        raise typer.Exit(INTERRUPTED)


def _print_forecast(result: "Forecast") -> None:
    played = len(result.scores)
    title = f"{result.policy} in {result.field}: {_count(played, 'season')} of {_count(result.days, 'day')}"
    out.print(Text(f"{printable(title)}, seed {result.seed}", "bold"), soft_wrap=True)
    out.print(f"It buys in for {result.buy_in:,}, and {_seat_rules(result.seat)}.", soft_wrap=True)
    if not (mean := result.mean_season):
        return
    moves = _count(round(sum(mean.moves.values()), 1), "move")
    out.print(
        f"A season has {mean.hands:,.0f} hands at {mean.win_rate} bb/100, with\n"
        f"{_count(round(mean.busts, 1), 'bust')}, {_count(round(mean.rebuys, 1), 'rebuy')}, {moves} "
        f"and {mean.hours_waiting:.1f} hours of waiting.\n",
        soft_wrap=True,
    )
    if spread := result.spread:
        table = _table("", "Lowest", "25%", "Median", "75%", "Highest")
        table.add_row(
            "Final score", *(f"{x:,.0f}" for x in (spread.lowest, *spread.quartiles, spread.highest))
        )
        low, high = spread.ci95
        out.print(table)
        out.print(f" Mean {spread.mean:,.0f} ({low:,.0f} to {high:,.0f})", end=", ")
        out.print(f"standard deviation {spread.standard_deviation:,.0f}\n", soft_wrap=True)
    else:
        out.print(f"Final score {result.scores[0]:,}. A spread and chances need two seasons or more.\n")
    several = [f"Best of {result.bots}, %"] if result.bots > 1 else []
    table = _table("Season", "Rank", "Score", "Reached", "One bot, %", *several)
    for rank in result.ranks:
        score = f"{'~' * rank.projected}{rank.score:,}"
        chances = map(_percent, (rank.one_bot, rank.best_bot)[: 1 + len(several)])
        table.add_row(
            str(rank.season), str(rank.rank), score, f"{rank.seasons_reached} of {played}", *chances
        )
    out.print(table)
    out.print("\nIntervals are 95%, and ~ marks a projection.")
    out.print("The chances hold only if the venue plays like this field.")
    if result.fallbacks:
        warning = f"A fallback played {_count(result.fallbacks, 'turn')}: {printable(result.first_error)}"
        out.print(Text("note", "bold yellow"), warning, soft_wrap=True)


def _seat_rules(seat: "SeatRules") -> str:
    rules = {
        f"tops up under {seat.top_up_below_bb:g} bb": seat.top_up,
        f"banks over {seat.bank_above_bb:g} bb": seat.bank,
        f"leaves a table with under {_count(seat.min_weak_seats, 'weak seat')}": seat.change_table,
    }
    return ", ".join(rule for rule, is_on in rules.items() if is_on) or "keeps its seat"


def _count(number: float, thing: str) -> str:
    return f"{number:,g} {thing}{'s' * (number != 1)}"


def _percent(chance: "Probability | None") -> str:
    if chance is None:
        return "-"
    return "{:.0f} ({:.0f} to {:.0f})".format(*(100 * p for p in (chance.probability, *chance.ci95)))


def _table(*headings: str) -> Table:
    return Table(*(Column(heading, justify="right") for heading in headings), box=None)
