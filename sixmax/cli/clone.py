"""`sixmax clone`: a field of opponents who play as those in your hands did."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table
from typer import Argument, Option

from sixmax.cli import simulating as shared
from sixmax.cli.output import INTERRUPTED, JsonOption, out, print_json, progress_bar, say
from sixmax.cli.results import ForceOption, read_sources
from sixmax_actors.support.output_file import output_file
from sixmax_actors.support.text import counted

if TYPE_CHECKING:
    from sixmax.lab.clone.check import Frequencies
    from sixmax.lab.clone.hands import RealHands

KINDS_SHOWN = 15
HANDS_WITH_POLICY, HANDS_WITHOUT = 6000, 40_000

SourcesArgument = Annotated[
    list[Path], Argument(metavar="SOURCE...", help="Data folders, recordings, files of frames or PHH files.")
]


def clone(
    sources: SourcesArgument,
    out_file: Annotated[Path, Option("--out", metavar="FILE.json", help="The field file to write.")],
    policy: Annotated[
        str | None, Option(help=f"What played the hands, if they do not say: {shared.POLICY_HELP}")
    ] = None,
    hands: Annotated[
        int | None,
        Option(
            min=0, max=10**8, help=f"To play against the clones, as a check; by default {HANDS_WITH_POLICY}."
        ),
    ] = None,
    seed: shared.SeedOption = 0,
    workers: shared.WorkersOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Fit opponents to real hands, write them as a field file, and show how alike they are."""
    from sixmax.lab.clone import check
    from sixmax.lab.clone.field import clone_field, steps_for
    from sixmax.lab.clone.hands import ENOUGH_HANDS, recorded_version
    from sixmax.lab.clone.sample import sample_of
    from sixmax.lab.histories.sources import find_sources
    from sixmax.lab.parallel import LocalRunner
    from sixmax.simulator.fields.file import field_text
    from sixmax_actors.policy.loader import BUILT_IN, resolve_policy

    spec = resolve_policy(policy) if policy else None
    try:
        with output_file(out_file, "a field of clones", _is_cloned, force=force) as draft:
            real = read_real_hands(sources)
            with progress_bar() as bar:
                task = bar.add_task("Fitting", total=None)
                sample = sample_of(real.hands)
                bar.update(task, total=steps_for(sample))
                cloned = clone_field(sample, lambda: bar.advance(task))
            draft.write_text(field_text(cloned.field), "utf-8")

        recorded = check.recorded_rate(hand for hand, _ in real.hands)
        version = recorded_version(real, find_sources(sources))
        if spec is None and sample.hero_stacks_bb and hands != 0:
            name = version.partition("@")[0]
            # A file's policy is code, and `adviser` spends money: either runs only if it is asked for.
            spec = resolve_policy(name if name in BUILT_IN and name != "adviser" else "default")
            if spec.version != version:
                played = f"were played by {version}" if version else "do not say what played them"
                say(f"The hands {played}, so {spec.version} meets the clones. --policy names another.")
        if hands is None:
            hands = HANDS_WITH_POLICY if spec else HANDS_WITHOUT
        with progress_bar() as bar:
            task = bar.add_task("Playing the clones", total=hands)
            counts, forecast = check.play_clones(
                cloned.field, spec, hands, seed, LocalRunner(workers), lambda done: bar.advance(task, done)
            )
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None

    rows, loss = check.frequencies(cloned, sample.counts, counts), cloned.log_loss
    if as_json:
        print_json(
            {
                "file": str(out_file),
                "hands": len(real.hands),
                "enough_hands": len(real.hands) >= ENOUGH_HANDS,
                "players": len(sample.names),
                "frequencies": rows,
                "log_loss": loss,
                "recorded_policy": version or None,
                "recorded": recorded,
                "policy": spec and spec.version,
                "hands_against_clones": hands,
                "against_clones": forecast,
            }
        )
        return
    lines = [
        f"\nLog-loss on {counted(loss.hands, 'held-out hand')}: {loss.clones:.3f} a move, "
        f"against {loss.pooled_frequencies:.3f} for pooled frequencies."
    ]
    if recorded:
        lines.append(
            f"The recorded policy made {recorded} bb/100 in {counted(len(real.hands), 'real hand')}."
        )
    if spec and forecast:
        lines.append(f"{spec.name} makes {forecast} bb/100 in {counted(hands, 'hand')} against the clones.")
    kinds = counted(len(cloned.players), "clone")
    lines.append(
        f"Wrote {kinds} of {counted(len(sample.names), 'player')} to {out_file}. Give it to any --field"
    )
    out.print(_table(rows[: 1 + KINDS_SHOWN]), crop=False)
    out.print("\n".join(lines), soft_wrap=True)


def read_real_hands(sources: list[Path]) -> "RealHands":
    from sixmax.lab.clone.hands import ENOUGH_HANDS, MOST_HANDS, real_hands
    from sixmax.lab.histories.sources import find_sources, one_side

    real = real_hands(read_sources(find_sources(one_side(path, say) for path in sources)))
    if real.partial:
        say(f"Left out {counted(real.partial, 'hand')} with missed actions or stacks, or over six players.")
    if real.surplus:
        say(f"Left out the first {counted(real.surplus, 'hand')}: the last {MOST_HANDS:,} are used.")
    if len(real.hands) < ENOUGH_HANDS:
        say(
            f"Too few hands to trust: from {len(real.hands):,}, the result is largely a guess. "
            f"Do this again with {ENOUGH_HANDS:,} or more."
        )
    return real


def _is_cloned(path: Path) -> bool:
    from sixmax.simulator.fields import get_field
    from sixmax.simulator.fields.field import Clones
    from sixmax_schemas.errors import SixmaxError

    try:
        return all(isinstance(kind, Clones) for kind in get_field(str(path.resolve())).opponents)
    except SixmaxError:
        return False


def _table(rows: list["Frequencies"]) -> Table:
    def percent(value: float | None) -> str:
        return "-" if value is None else f"{value:.1f}"

    headings = ("Hands", "VPIP", "PFR", "3-bet", "Aggr.", "Fold to bet")
    table = Table(
        Column("Real, cloned %", max_width=24, overflow="fold"),
        *(Column(heading, justify="right", no_wrap=True) for heading in headings),
        box=None,
        pad_edge=False,
    )
    for row in rows:
        pairs = (f"{percent(real)} {percent(row.cloned[key]):>4}" for key, real in row.real.items())
        table.add_row(row.name, f"{row.hands:,}", *pairs)
    return table
