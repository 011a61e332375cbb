"""`sixmax tune`: which values of a policy's parameters win most?"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from sixmax.cli import simulating as shared
from sixmax.cli.field import FieldOption, TrustOption
from sixmax.cli.output import INTERRUPTED, JsonOption, print_json
from sixmax.cli.results import ForceOption
from sixmax_schemas.errors import SixmaxError

SEARCH_TIMES = 4


def tune(
    policy: Annotated[str, Argument(help=f"The policy to start from: {shared.POLICY_HELP}")],
    param: Annotated[list[str], Option(metavar="NAME=A,B,C", help="Values to try. Repeat it for each name.")],
    out: Annotated[Path, Option(metavar="FILE.toml", help="The policy file to write.")],
    field: FieldOption = "league",
    trust: TrustOption = None,
    guard: Annotated[
        list[str] | None, Option(help="A field where the winner must not lose much; by default hostile.")
    ] = None,
    hands: Annotated[int, Option(help="For each side of the confirming duel, in each field.")] = 30_000,
    search_hands: Annotated[
        int | None,
        Option(min=1, max=10**9, help=f"For all candidates; by default {SEARCH_TIMES} times --hands."),
    ] = None,
    seed: shared.SeedOption = 0,
    max_loss: shared.MaxLossOption = 25.0,
    max_latency: shared.MaxLatencyOption = 1.0,
    workers: shared.WorkersOption = None,
    checkpoint: shared.CheckpointOption = None,
    ray_address: shared.RayAddressOption = None,
    ray_token_file: shared.RayTokenOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Search a policy's parameters, confirm the winner on fresh deals, and write it as a policy file."""
    from sixmax.cli.duel_view import print_tuning
    from sixmax.lab.duel import tune as search
    from sixmax.lab.duel.verdict import Limits
    from sixmax.simulator.fields import get_field
    from sixmax_actors.policy.loader import resolve_policy
    from sixmax_actors.support.output_file import output_file

    if out.suffix.lower() != ".toml":
        raise SixmaxError(f"a policy file's name ends in .toml, and {out} does not")
    spec = resolve_policy(policy)
    grid = search.parse_grid(spec, param)
    guard = guard or ["league" if field == "hostile" else "hostile"]
    main, *guards = (get_field(name, [policy, *(trust or ())]) for name in (field, *guard))
    try:
        with (
            output_file(out, "a policy file", search.is_policy_file, force=force) as draft,
            shared.simulating(workers, checkpoint, ray_address, ray_token_file) as simulation,
        ):
            found = search.tune(
                spec,
                grid,
                simulation,
                field=main,
                guards=guards,
                hands=hands,
                search_hands=search_hands or SEARCH_TIMES * hands,
                seed=seed,
                limits=Limits(max_latency, max_loss),
            )
            draft.write_text(search.policy_file_text(policy, found.params, out), "utf-8")
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None
    if as_json:
        print_json(found)
    else:
        print_tuning(found, out)
