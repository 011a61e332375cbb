"""`sixmax refit`: a model file whose priors and leaf values follow your own hands."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer
from typer import Option

from sixmax.cli import simulating as shared
from sixmax.cli.clone import SourcesArgument, read_real_hands
from sixmax.cli.field import TrustOption
from sixmax.cli.output import INTERRUPTED, JsonOption, out, print_json, progress_bar, say
from sixmax.cli.results import ForceOption
from sixmax_actors.support.output_file import output_file
from sixmax_actors.support.text import counted

HELD_OUT_SHARE, MOST_HELD_OUT = 0.1, 1000


def refit(
    sources: SourcesArgument,
    out_file: Annotated[Path, Option("--out", metavar="FILE.json", help="The model file to write.")],
    field: Annotated[
        str | None,
        Option(metavar="FILE.json", help="The clones, for the leaf values; by default they are fitted anew."),
    ] = None,
    trust: TrustOption = None,
    model: Annotated[
        Path | None, Option(help="The model file to start from; by default the shipped one.")
    ] = None,
    hands: Annotated[
        int, Option(min=0, max=10**6, help="To play against the clones. 0 keeps the old leaf values.")
    ] = 20_000,
    seed: shared.SeedOption = 0,
    workers: shared.WorkersOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Refit the model's priors to real hands and its leaf values to their clones, as a model file."""
    from sixmax.lab.clone.field import clone_field
    from sixmax.lab.clone.sample import sample_of
    from sixmax.lab.parallel import LocalRunner
    from sixmax.lab.tuning.refit import PASSES, refit_leaves, refit_styles, stranger_log_loss
    from sixmax.simulator.fields import get_field
    from sixmax_actors.policy.model_file import read_model_file
    from sixmax_poker.model.population import shipped_model

    old = read_model_file(model) if model else shipped_model()
    clones = get_field(field, trust or ()) if field else None
    try:
        # Even an earlier refit is left alone, since a bot that names it would play the new one untried.
        with output_file(out_file, force=force) as draft:
            real = read_real_hands(sources)
            seen = [hand for hand, _ in real.hands]
            held_out = min(round(HELD_OUT_SHARE * len(seen)), MOST_HELD_OUT)
            with progress_bar() as bar:
                task = bar.add_task("Priors", total=PASSES * (len(seen) - held_out))
                new = refit_styles(old, seen[:-held_out], lambda: bar.advance(task))
                before, after = (stranger_log_loss(each, seen[-held_out:]) for each in (old, new))
                if hands:
                    bar.reset(task, description="Leaf values", total=hands)
                    clones = clones or clone_field(sample_of(real.hands)).field
                    runner = LocalRunner(workers)
                    new = refit_leaves(new, clones, hands, seed, runner, lambda done: bar.advance(task, done))
            method = f"refitted to {len(seen) - held_out:,} real hands, and {hands:,} against their clones"
            new = msgspec.structs.replace(new, method=method)
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(new), indent=1) + b"\n")
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None

    if after > before:
        say("The new priors predict the held-out hands worse than the old ones: keep the old model.")
    shares = {name: style.share for name, style in new.styles.items()}
    if as_json:
        loss = {"hands": held_out, "before": before, "after": after}
        print_json({"file": str(out_file), "hands": len(seen), "log_loss": loss, "shares": shares})
        return
    out.print(
        f"Styles: {', '.join(f'{name} {share:.0%}' for name, share in shares.items())}.\n"
        f"Log-loss for strangers on the last {counted(held_out, 'hand')}, held out: {after:.3f} a move, "
        f"from {before:.3f}.\n"
        f"Wrote {out_file}. Name it as the `model` of a policy file, and duel that against the old policy.",
        soft_wrap=True,
    )
