"""`sixmax duel`: is policy A better than policy B?"""

import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sixmax.cli.field import FieldOption, TrustOption
from sixmax.cli.output import err, print_json, progress_bar, say
from sixmax_schemas.errors import SixmaxError

if TYPE_CHECKING:
    from sixmax.lab.duel.checkpoint import Checkpoint
    from sixmax.lab.duel.pairing import Duel, Runner

RESCUE_FILE = Path("duel-checkpoint.jsonl")
LOG_EVERY_S = 15.0
INTERRUPTED = 130

POLICY_HELP = "a built-in name, FILE.py:Class or FILE.toml."


def duel(
    a: Annotated[str, typer.Argument(help=f"The challenger: {POLICY_HELP}")],
    b: Annotated[str, typer.Argument(help=f"The holder: {POLICY_HELP}")],
    field: FieldOption = "league",
    trust: TrustOption = None,
    hands: Annotated[int, typer.Option(help="Hands for each policy.")] = 30_000,
    seed: Annotated[
        int, typer.Option(min=0, max=2**63 - 1, metavar="<int>", help="Another seed deals other hands.")
    ] = 0,
    sittings: Annotated[
        int | None, typer.Option(help="At least 30; by default of the field's length.")
    ] = None,
    guard: Annotated[
        list[str] | None, typer.Option(help="One more field, where A must not lose much.")
    ] = None,
    max_loss: Annotated[float, typer.Option(min=0, help="The bb/100 that count as losing much.")] = 25.0,
    max_latency: Annotated[float, typer.Option(min=0, help="Seconds, for 99% of A's decisions.")] = 1.0,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Sittings at once; by default one a core.")
    ] = None,
    checkpoint: Annotated[
        Path | None, typer.Option(help="Keep sittings here, and reuse those it has.")
    ] = None,
    ray_address: Annotated[str | None, typer.Option(help="Play on the Ray cluster at HOST:PORT.")] = None,
    ray_token_file: Annotated[Path | None, typer.Option(help="The file with that cluster's token.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Play two policies on the same deals, and say whether A should replace B."""
    from sixmax.cli.duel_view import print_verdict
    from sixmax.lab.duel.checkpoint import Checkpoint
    from sixmax.lab.duel.pairing import Duel
    from sixmax.lab.duel.verdict import Limits
    from sixmax.simulator.fields import get_field
    from sixmax_actors.policy.loader import resolve_policy

    if ray_token_file and not ray_address:
        raise SixmaxError("--ray-token-file needs --ray-address")
    specs = resolve_policy(a), resolve_policy(b)
    main, *guards = (get_field(name, [a, b, *(trust or ())]) for name in (field, *(guard or ())))
    contest = Duel(*specs, field=main, hands=hands, seed=seed, sittings=sittings, guards=guards)
    saved = Checkpoint(checkpoint, say) if checkpoint else None
    if saved:
        contest.resume(saved)
    try:
        with _runner(ray_address, ray_token_file) as runner:
            _play(contest, runner, workers, saved)
    except KeyboardInterrupt:
        _rescue(contest, saved)
    except SixmaxError:
        _rescue(contest, saved)
        raise
    verdict = contest.verdict(Limits(max_latency, max_loss))
    if as_json:
        print_json(verdict)
    else:
        print_verdict(verdict)
    if not verdict.complete:
        raise typer.Exit(INTERRUPTED)


@contextmanager
def _runner(address: str | None, token_file: Path | None) -> Iterator["Runner"]:
    from sixmax.lab.duel.workers import run_sittings

    with ExitStack() as stack:
        stack.callback(
            signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
        )
        if address is None:
            yield run_sittings
            return
        from sixmax.lab.duel.cluster import run_on_cluster
        from sixmax_actors.fleet.cluster import Cluster

        stack.enter_context(Cluster(address, token_file))
        yield run_on_cluster


def _play(contest: "Duel", runner: "Runner", workers: int | None, saved: "Checkpoint | None") -> None:
    done, planned = len(contest.finished), len(contest.sittings)
    if done:
        say(f"{done} of {planned} sittings come from the checkpoint")
    logged_at = time.monotonic()
    with progress_bar() as bar, closing(contest.play(workers, runner)) as finishing:
        task = bar.add_task("Sittings", total=planned, completed=done)
        for sitting, tally in finishing:
            if saved:
                saved.add(sitting, tally)
            done += 1
            bar.advance(task)
            if not err.is_terminal and time.monotonic() - logged_at > LOG_EVERY_S:
                logged_at = time.monotonic()
                say(f"{done} of {planned} sittings played")


def _rescue(contest: "Duel", saved: "Checkpoint | None") -> None:
    """Keep what a stopped duel has played, and say how to go on."""
    from sixmax.lab.duel.checkpoint import Checkpoint

    if not contest.finished:
        return
    try:
        saved = saved or Checkpoint(RESCUE_FILE, say)
        for sitting, tally in contest.finished:
            saved.add(sitting, tally)
    except SixmaxError as error:
        say(f"Stopped, and the sittings so far are not kept: {error}")
    else:
        say(f"Stopped. To go on, run the same command with --checkpoint {saved.path}")
