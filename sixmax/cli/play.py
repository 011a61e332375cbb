"""`sixmax demo` and `sixmax play`."""

import os
import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from sixmax.cli.field import FieldOption, TrustOption
from sixmax.cli.output import JsonOption, say
from sixmax_schemas.config import DEMO_DATA_DIR, MOST_EQUITY_WORKERS, Config, MetricsConfig, SeatRules

MOST_DEMO_BOTS = 10
_PID_VARIABLE = "SIXMAX_PLAY_PID"

_POLICY_HELP = "A built-in name, FILE.py:Class or FILE.toml."
_WORKERS = Option(metavar="N", min=1, max=MOST_EQUITY_WORKERS, help="Processes in the pool.")
_PORT = Option(metavar="P", min=0, max=65535, help="For Prometheus; 0 takes any free port.")
_DATA_DIR = Option(metavar="D", help="For hands, reads, recordings and logs.")
ShowOption = Annotated[bool, Option("--show", help="Print each hand, and the reason for each decision.")]


def demo(
    bots: Annotated[int, Option(metavar="N", min=1, max=MOST_DEMO_BOTS, help="Each at its own table.")] = 1,
    hands: Annotated[int, Option(metavar="N", min=1, max=10**9, help="For each bot.")] = 100,
    policy: Annotated[str, Option(metavar="NAME", help=_POLICY_HELP)] = "default",
    field: FieldOption = "league",
    trust: TrustOption = None,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**63 - 1, help="For deals and decisions.")] = 0,
    equity_workers: Annotated[int, _WORKERS] = 1,
    metrics_port: Annotated[int, _PORT] = 0,
    data_dir: Annotated[Path, _DATA_DIR] = Path(DEMO_DATA_DIR),
    show: ShowOption = False,
    as_json: JsonOption = False,
) -> None:
    """Play against house bots in a local arena. It needs no key and no network."""
    say("Starting a local arena and Ray.")
    from sixmax.cli.play_view import finish, watch_fleet
    from sixmax.lab.practice import practice, practice_bots
    from sixmax.simulator.fields import get_field

    config = Config(
        bots=practice_bots(bots, policy),
        seed=seed,
        equity_workers=equity_workers,
        metrics=MetricsConfig(port=metrics_port),
        data_dir=str(data_dir),
        # The arena deals with no pause, so a leave would race the next hand, and a seed would not repeat.
        seat=SeatRules(top_up=False),
    )
    opponents = get_field(field, [policy, *(trust or ())])
    # An opponent's policy runs in this process, and what it prints must not spoil the JSON.
    printed_to = sys.stderr if as_json else sys.stdout
    with redirect_stdout(printed_to), practice(config, hands, opponents) as (arena, plan):
        outcome = watch_fleet(plan, show=show, as_json=as_json, restartable=False)
    ledgers = {name: arena.ledger(key) for name, key in plan.secrets.keys.items()}
    finish(outcome, plan, as_json, field, ledgers)
    say(f"Next: sixmax report --data-dir {shlex.quote(str(data_dir))}")
    if recordings := sorted((data_dir / "recordings").glob(f"{config.bots[0].name}-*.jsonl")):
        say(f"      sixmax replay {shlex.quote(str(recordings[-1]))}")


def play(
    config: Annotated[Path | None, Option(metavar="F", help="By default ./sixmax.toml, if any.")] = None,
    url: Annotated[str | None, Option(metavar="U", help="The server's WebSocket.")] = None,
    rest_url: Annotated[str | None, Option(metavar="U", help="By default, beside the socket.")] = None,
    policy: Annotated[str | None, Option(metavar="NAME", help=_POLICY_HELP)] = None,
    hands: Annotated[int | None, Option(metavar="N", min=1, max=10**9, help="Leave after so many.")] = None,
    equity_workers: Annotated[int | None, _WORKERS] = None,
    metrics_port: Annotated[int | None, _PORT] = None,
    data_dir: Annotated[Path | None, _DATA_DIR] = None,
    check: Annotated[bool, Option("--check", help="Try the config and each key, and play nothing.")] = False,
    show: ShowOption = False,
    as_json: JsonOption = False,
) -> None:
    """Play on Open Poker, with the key in OPENPOKER_API_KEY or the bots of a config file."""
    from sixmax_actors.fleet.config import load_config
    from sixmax_actors.fleet.plan import make_plan
    from sixmax_actors.support.secrets import read_secrets

    settings = load_config(
        config,
        url=url,
        rest_url=rest_url,
        policy=policy,
        equity_workers=equity_workers,
        metrics_port=metrics_port,
        data_dir=data_dir,
    )
    # `restart` runs this command line again: to check, in a child, and then in the same process.
    # Neither is a new choice of policy.
    restarted = os.environ.get(_PID_VARIABLE) == str(os.getppid() if check else os.getpid())
    os.environ[_PID_VARIABLE] = str(os.getpid())
    plan = make_plan(
        settings, read_secrets(settings), hands, overrules_releases=bool(policy) and not restarted
    )
    if check:
        from sixmax.cli.play_check import check_plan

        if not check_plan(plan, as_json):
            raise typer.Exit(1)
        return
    from sixmax.cli.play_view import finish, watch_fleet

    finish(watch_fleet(plan, show=show, as_json=as_json, restartable=True), plan, as_json)
