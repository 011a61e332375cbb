"""`stats`, `export` and `report`: what the hands that were played have to say."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.table import Column, Table

from sixmax.cli.output import JsonOption, out, print_json, progress_bar, say
from sixmax_actors.support.output_file import output_file
from sixmax_actors.support.text import counted, printable
from sixmax_schemas.errors import SixmaxError

if TYPE_CHECKING:
    from sixmax.lab.histories.sources import Source, SourcedHand
    from sixmax.lab.study.stats import PlayerStats

PROBLEMS_SHOWN = 50
TIME_FORMATS = ["%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M"]
_NAME_WIDTH = 24

DataDirOption = Annotated[
    Path | None, typer.Option(help="The data folder. By default the one that `play` uses, or else `demo`'s.")
]
SinceOption = Annotated[
    datetime | None,
    typer.Option(
        formats=TIME_FORMATS,
        metavar="DATE",
        help="From this UTC time: 2026-12-29 or 2026-12-29T18:30.",
    ),
]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace the file, whatever it holds.")]


def stats(
    files: Annotated[
        list[Path], typer.Argument(help="PHH files, recordings, data folders or folders of them.")
    ],
    top: Annotated[int, typer.Option(min=1, help="Players in the table. JSON always has them all.")] = 50,
    as_json: Annotated[bool, typer.Option("--json", help="Print each player's counts as JSON.")] = False,
) -> None:
    """Count how each player plays, in hand histories or the bot's own recordings."""
    from sixmax.lab.histories.sources import find_sources
    from sixmax.lab.study.stats import StatsTally

    tally = StatsTally()
    for found in read_sources(find_sources(files)):
        tally.add(found)
    if tally.partial_hands:
        say(f"Left out {counted(tally.partial_hands, 'hand')} in which some actions were missed.")
    players = tally.players()
    if as_json:
        print_json(players)
        return
    out.print(_stats_table(dict(list(players.items())[:top])), crop=False)
    more = f"; these are the {top} most seen (see --top)" if len(players) > top else ""
    out.print(f"\n{counted(tally.hands, 'hand')}, {counted(len(players), 'player')}{more}.")


def export(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Recordings, data folders or PHH files, in place of --data-dir."),
    ] = None,
    data_dir: DataDirOption = None,
    bot: Annotated[str | None, typer.Option(help="Only this bot's hands, from a data folder.")] = None,
    format_name: Annotated[
        Literal["phh", "pokerstars", "csv"] | None,
        typer.Option(
            "--format",
            help="`phh` for pokerkit, `pokerstars` for trackers, or `csv`. By default as --out's name ends.",
        ),
    ] = None,
    out_file: Annotated[
        Path | None,
        typer.Option("--out", help="The file to write. By default hands.phhs, hands.txt or hands.csv."),
    ] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write the hands that were played, for pokerkit, a tracker or a spreadsheet."""
    from sixmax.lab.histories.export import FORMATS, export_hands

    named = (form for form in FORMATS.values() if out_file and out_file.suffix.lower() == form.suffix)
    form = FORMATS[format_name] if format_name else next(named, FORMATS["phh"])
    path = out_file or Path(f"hands{form.suffix}")
    hands = read_sources(_export_sources(files or [], data_dir, bot), bot)
    written, left_out = export_hands(hands, path, form, force=force)
    if left_out:
        omitted = counted(left_out, "hand")
        say(f"Left out {omitted} that {form.name} cannot hold, as when an action was missed.")
    if as_json:
        print_json({"file": str(path), "hands": written, "left_out": left_out})
    else:
        out.print(f"Wrote {counted(written, 'hand')} to {path}", soft_wrap=True)


def report(
    data_dir: DataDirOption = None,
    out_file: Annotated[Path, typer.Option("--out", help="The file to write.")] = Path("report.html"),
    bot: Annotated[str | None, typer.Option(help="Only this bot.")] = None,
    since: SinceOption = None,
    season: Annotated[int | None, typer.Option(help="Only this season.")] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write one HTML page on how the bots are doing. It opens offline."""
    from sixmax.lab.report.leaks import latest_leaks
    from sixmax.lab.report.page import is_report, render_page
    from sixmax.lab.report.selection import Selection
    from sixmax.lab.report.summary import summarize
    from sixmax.lab.report.verdict import judge
    from sixmax_actors.storage.store_reader import StoreReader

    made_at = time.time()
    selection = Selection(bot, since.replace(tzinfo=UTC).timestamp() if since else None, season)
    with (
        StoreReader(store_in(data_dir), say) as store,
        output_file(out_file, "a sixmax report", is_report, force=force) as draft,
        progress_bar() as bar,
    ):
        # Counting verifies the table, which takes a while too.
        task = bar.add_task("Hands", total=None)
        bar.update(task, total=store.count_hands(bot))
        results = summarize(store, made_at, lambda: bar.advance(task), selection)
        total = results.together.total
        if selection.cuts_time and results.together.first_at is None and not (total.hands or total.chips):
            raise SixmaxError("no stored hand is in that period: check --since and --season")
        bar.add_task("Leaks", total=None)
        leaks = latest_leaks(store, selection)
        draft.write_text(render_page(results, made_at, leaks), "utf-8")
    if lost := results.together.lost:
        say(f"Hands that were played and are missing from the store: {lost:,}.")
    undated = results.together.undated
    if undated.chips:
        say(f"Left out {undated.chips:+,} chips, from an outage that began before --since.")
    verdict = judge(total)
    if as_json:
        figures = {"hands": total.hands, "chips": total.chips, "bb_per_100": total.bb_per_100}
        ci95 = (
            None
            if total.margin is None
            else (total.bb_per_100 - total.margin, total.bb_per_100 + total.margin)
        )
        print_json({"file": str(out_file), "verdict": verdict.outcome, **figures, "ci95": ci95})
        return
    out.print(f"{verdict.headline}. {verdict.result} {verdict.luck}".rstrip())
    out.print(f"Wrote {out_file}", soft_wrap=True)


def store_in(data_dir: Path | None) -> Path:
    from sixmax_actors.fleet.config import load_config
    from sixmax_actors.storage.datadir import DataDir
    from sixmax_schemas.config import DEMO_DATA_DIR

    if data_dir is not None:
        return DataDir(data_dir).store
    live, demo = DataDir(load_config(None).data_dir), DataDir(DEMO_DATA_DIR)
    if live.store.exists() or not demo.store.exists():
        return live.store
    say(f"There is no live play yet, so these are the demo's hands, from {DEMO_DATA_DIR}.")
    return demo.store


def _export_sources(files: list[Path], data_dir: Path | None, bot: str | None) -> list["Source"]:
    from sixmax.lab.histories.sources import Source, find_sources

    sources = find_sources(files)
    if data_dir is not None or not files:
        sources.append(Source(store_in(data_dir), "store"))
    if bot is not None and any(source.kind == "recording" for source in sources):
        raise SixmaxError("--bot picks from a data folder; a recording holds one bot already")
    if bot is not None and not any(source.kind == "store" for source in sources):
        raise SixmaxError("--bot picks from a data folder, and none is given")
    # PHH inputs were named to be kept, whoever played them, but one that only lies in a folder was not.
    for source in [s for s in sources if bot is not None and s.kind == "phh" and s.path not in files]:
        say(f"Left out {source.path}: --bot cannot pick from a PHH file.")
        sources.remove(source)
    return sources


def read_sources(
    sources: list["Source"], bot: str | None = None, *, decisions: bool = False
) -> Iterator["SourcedHand"]:
    """The hands, with progress and problems on standard error."""
    from sixmax.lab.histories.sources import HandReader

    problems = hands = 0

    def tell(problem: str) -> None:
        nonlocal problems
        problems += 1
        if problems <= PROBLEMS_SHOWN:
            say(printable(problem))

    reader = HandReader(tell, decisions=decisions)
    with progress_bar() as bar:
        task = bar.add_task("Hands", total=None)
        for found in reader.read(sources, bot):
            hands += 1
            bar.advance(task)
            yield found
    if problems > PROBLEMS_SHOWN:
        say(f"There were {problems:,} such problems in all.")
    if reader.repeats:
        say(f"Left out {counted(reader.repeats, 'repeat')}: a hand counts once.")
    if not hands:
        where = sources[0].path if len(sources) == 1 else "those files"
        raise SixmaxError(f"found no finished hand of no-limit hold'em in {where}")


def _stats_table(players: dict[str, "PlayerStats"]) -> Table:
    def share(times: int, opportunities: int) -> str:
        return f"{100 * times / opportunities:.1f}" if opportunities else "-"

    nets = [player.net_chips or 0 for player in players.values()]
    # Whole chips, cents, or a cryptocurrency's smallest unit.
    decimals = next((places for places in (0, 2) if all(round(net, places) == net for net in nets)), 8)
    headings = ("Hands", "VPIP\n%", "PFR\n%", "3-bet\n%", "Aggr.\n%", "Fold to\nbet %", "Net\nchips")
    table = Table(
        Column("Player", max_width=_NAME_WIDTH, overflow="fold"),
        *(Column(heading, justify="right", no_wrap=True) for heading in headings),
        box=None,
        pad_edge=False,
    )
    for name, player in players.items():
        table.add_row(
            printable(name),
            f"{player.hands:,}",
            share(player.vpip, player.hands_present),
            share(player.pfr, player.hands_present),
            share(player.three_bets, player.three_bet_chances),
            share(player.postflop_raises, player.postflop_moves),
            share(player.folds_to_bet, player.bets_faced),
            "-" if player.net_chips is None else f"{player.net_chips:+z,.{decimals}f}",
        )
    return table
