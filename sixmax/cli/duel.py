"""`sixmax duel`: is policy A better than policy B?"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from sixmax.cli import simulating as shared
from sixmax.cli.field import FieldOption, TrustOption
from sixmax.cli.output import INTERRUPTED, JsonOption, print_json, say
from sixmax_schemas.errors import SixmaxError


def duel(
    a: Annotated[str, Argument(help=f"The challenger: {shared.POLICY_HELP}")],
    b: Annotated[str, Argument(help=f"The holder: {shared.POLICY_HELP}")],
    field: FieldOption = "league",
    trust: TrustOption = None,
    hands: Annotated[int, Option(help="Hands for each policy.")] = 30_000,
    seed: shared.SeedOption = 0,
    sittings: Annotated[int | None, Option(help="At least 30; by default of the field's length.")] = None,
    guard: Annotated[list[str] | None, Option(help="One more field, where A must not lose much.")] = None,
    max_loss: shared.MaxLossOption = 25.0,
    max_latency: shared.MaxLatencyOption = 1.0,
    workers: shared.WorkersOption = None,
    checkpoint: shared.CheckpointOption = None,
    record: Annotated[
        Path | None, Option(metavar="DIR", help="Keep every hand in DIR/a and DIR/b, for replay and stats.")
    ] = None,
    ray_address: shared.RayAddressOption = None,
    ray_token_file: shared.RayTokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Play two policies on the same deals, and say whether A should replace B."""
    from sixmax.cli.duel_view import print_verdict
    from sixmax.lab.duel.pairing import Duel
    from sixmax.lab.duel.verdict import Limits
    from sixmax.simulator.fields import get_field
    from sixmax_actors.policy.loader import resolve_policy

    specs = resolve_policy(a), resolve_policy(b)
    main, *guards = (get_field(name, [a, b, *(trust or ())]) for name in (field, *(guard or ())))
    contest = Duel(
        *specs, field=main, hands=hands, seed=seed, sittings=sittings, guards=guards, record=record
    )
    with (
        suppress(KeyboardInterrupt),
        shared.simulating(workers, checkpoint, ray_address, ray_token_file) as run,
    ):
        contest.play(run)
    try:
        contest.save_crashes(Path())
    except SixmaxError as error:
        say(f"The hand of a crash is not kept: {error}")
    verdict = contest.verdict(Limits(max_latency, max_loss))
    if as_json:
        print_json(verdict)
    else:
        print_verdict(verdict, {"a": a, "b": b})
    if not verdict.complete:
        raise typer.Exit(INTERRUPTED)
