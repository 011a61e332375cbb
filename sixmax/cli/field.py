"""`sixmax field`: who plays in a field, and how near its presets are to the real ones."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from sixmax.cli.output import out, print_json, progress_bar, say
from sixmax.cli.results import ForceOption
from sixmax_schemas.errors import SixmaxError

if TYPE_CHECKING:
    from sixmax.simulator.frequencies import Census

HANDS_PER_STEP = 1000

FieldOption = Annotated[
    str, typer.Option(metavar="NAME", help="The opponents: a field file, or a name from `field --list`.")
]
TrustOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE.py", help="Let a field file run this policy's code. Repeat it."),
]


def field(
    name: Annotated[str, typer.Argument(help="A built-in field or a field file.")] = "league",
    hands: Annotated[int, typer.Option(min=1, help="Hands to play.")] = 100_000,
    seed: Annotated[int, typer.Option(help="Another seed deals other hands.")] = 0,
    list_fields: Annotated[bool, typer.Option("--list", help="Name every field, and play nothing.")] = False,
    out_file: Annotated[
        Path | None,
        typer.Option(
            "--out", metavar="FILE.json", help="Write a built-in field as a file to edit, and play nothing."
        ),
    ] = None,
    force: ForceOption = False,
    trust: TrustOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Measure a field's bots, with its presets' frequencies beside the published ones, or write its file."""
    from sixmax.simulator.fields import FIELDS, get_field
    from sixmax.simulator.fields.file import field_text
    from sixmax.simulator.frequencies import Census
    from sixmax_actors.support.output_file import output_file

    if list_fields:
        summaries = {each.name: each.summary for each in FIELDS.values()}
        if as_json:
            print_json(summaries)
        else:
            out.print(
                "\n".join(f"{each:22} {summary}" for each, summary in summaries.items()), soft_wrap=True
            )
        return
    chosen = get_field(name, trust or ())
    if out_file:
        if name not in FIELDS:
            raise SixmaxError(f"{name} is a file already: copy it")
        with output_file(out_file, force=force) as draft:
            draft.write_text(field_text(chosen), "utf-8")
        if as_json:
            print_json({"field": name, "file": str(out_file)})
        say(f"Wrote {out_file}. Edit it, and give it to any --field")
        return
    census = Census(chosen, seed)
    # An opponent's policy may print.
    with redirect_stdout(sys.stderr), progress_bar() as bar:
        for done in bar.track(range(0, hands, HANDS_PER_STEP), description="Thousands of hands"):
            census.play(min(HANDS_PER_STEP, hands - done))
    kinds = {
        kind: {"seats": dealt / hands, "bb_per_100": census.bb_per_100(kind)}
        for kind, dealt in census.seats.most_common()
    }
    if as_json:
        print_json({"field": name, "hands": hands, "kinds": kinds, "presets": census.frequencies()})
        return
    table = Table("Kind", "Seats a table", "bb/100, raw", box=None)
    for kind, figures in kinds.items():
        table.add_row(kind, f"{figures['seats']:.2f}", f"{figures['bb_per_100']:+.0f}")
    out.print(f"{name}: {hands:,} hands, with a sound regular in the hero's seat\n", table)
    _print_frequencies(census)


def _print_frequencies(census: "Census") -> None:
    from sixmax.simulator.frequencies import TOLERANCE

    rows = census.frequencies()
    if not rows:
        return
    table = Table("Presets, %", "Measured", "Published", "Off by", "Out of", box=None)
    for row in rows:
        low, high = row.published
        published = f"{low:g}" if low == high else f"{low:g} to {high:g}"
        table.add_row(
            row.name, f"{row.measured:.1f}", published, f"{row.off_by:.1f}", f"{row.opportunities:,}"
        )
    near = sum(row.off_by <= TOLERANCE for row in rows)
    out.print("", table, f"\n{near} of {len(rows)} are within {TOLERANCE:g} points of the published figure.")
