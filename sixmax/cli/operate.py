"""Commands for a fleet that is running: status, scale, release, restart, stop and start."""

import shlex
import time
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.table import Column, Table

from sixmax.cli.bare_flags import Command, Group
from sixmax.cli.output import JsonOption, example, out, print_json, say, working
from sixmax_actors.support.text import printable
from sixmax_schemas import control
from sixmax_schemas.config import DEMO_DATA_DIR, MOST_EQUITY_WORKERS
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.requests import PolicySpec

_ANSWER_S = 30.0
# A restart or a release first tries the new code, and may have to compile it.
_CHECKED_ANSWER_S = 330.0
_START_S = 180.0

DataDirOption = Annotated[
    Path | None, typer.Option(help="The fleet's data folder. By default, the one that `play` would use.")
]
PolicyArgument = Annotated[str, typer.Argument(help="A built-in name, FILE.py:Class or FILE.toml.")]

release = typer.Typer(
    cls=Group,
    help="Try a new policy on the running fleet, and keep it or take it back.",
    no_args_is_help=True,
)


def status(
    data_dir: DataDirOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how each bot of the running fleet is doing."""
    from sixmax_actors.fleet.control import ask

    folder = _fleet_folder(data_dir)
    fleet = ask(folder, control.GetStatus())
    assert isinstance(fleet, control.FleetStatus)
    if as_json:
        print_json(fleet)
        return
    out.print(_bots_table(fleet.bots))
    if any(bot.gap_to_first is not None for bot in fleet.bots):
        out.print("", _race_table(fleet.bots))
        out.print("A win rate that is needed comes on top of what that place wins meanwhile.", style="dim")
    for line in _notes(fleet, folder):
        out.print(printable(line), soft_wrap=True)


def scale(
    workers: Annotated[int, typer.Argument(min=1, max=MOST_EQUITY_WORKERS, metavar="N")],
    data_dir: DataDirOption = None,
    as_json: JsonOption = False,
) -> None:
    """Resize the running fleet's pool to N equity workers."""
    _order(data_dir, as_json, control.Scale(workers))


def restart(
    data_dir: DataDirOption = None,
    force: Annotated[
        bool, typer.Option("--force", help="Even if hands that wait in memory are lost.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Restart `play` on the code and config now installed, keeping the seats."""
    _order(data_dir, as_json, control.Restart(force), _CHECKED_ANSWER_S)


def stop(
    data_dir: DataDirOption = None,
    keep_seats: Annotated[
        bool, typer.Option("--keep-seats", help="Exit now without leaving. Seats are held for 120 s.")
    ] = False,
    bot: Annotated[str | None, typer.Option(help="Only this one, while the others play on.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Have every bot, or one, finish its hand and leave."""
    if bot is not None and keep_seats:
        raise SixmaxError("--keep-seats is for the whole fleet: one bot that kept its seat would time out")
    _order(data_dir, as_json, control.Stop(keep_seats) if bot is None else control.StopBot(bot))


def start(
    bot: Annotated[str, typer.Option(help="One that `stop --bot` sent away, or that has failed.")],
    data_dir: DataDirOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have a bot of the running fleet sit down again."""
    _order(data_dir, as_json, control.StartBot(bot))


@release.command(cls=Command, epilog=example("release shadow my_bot.py:MyPolicy"))
def shadow(
    policy: Annotated[str, typer.Argument(help="A policy, or `off`.")],
    bot: Annotated[str | None, typer.Option(help="By default, every bot.")] = None,
    data_dir: DataDirOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a policy the real turns, and record what it would have done."""
    _order(
        data_dir,
        as_json,
        control.SetShadow(None if policy == "off" else _resolve(policy), bot),
        _CHECKED_ANSWER_S,
    )


@release.command(cls=Command, epilog=example("release canary my_bot.py:MyPolicy --bot ann"))
def canary(
    policy: PolicyArgument,
    bot: Annotated[str | None, typer.Option(help="By default, the first.")] = None,
    promote: Annotated[
        bool, typer.Option("--promote", help="Promote it by itself once it has passed its trial.")
    ] = False,
    data_dir: DataDirOption = None,
    as_json: JsonOption = False,
) -> None:
    """Move one bot to a policy. Violations, fallbacks or slowness roll it back."""
    _order(data_dir, as_json, control.StartCanary(_resolve(policy), bot, promote), _CHECKED_ANSWER_S)


@release.command(cls=Command, epilog=example("release promote"))
def promote(
    bot: Annotated[str | None, typer.Option(help="By default, every bot.")] = None,
    data_dir: DataDirOption = None,
    as_json: JsonOption = False,
) -> None:
    """Move every bot, or one, to the canary's policy."""
    _order(data_dir, as_json, control.Promote() if bot is None else control.PromoteBot(bot))


@release.command(cls=Command, epilog=example("release rollback"))
def rollback(
    data_dir: DataDirOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back the canary or, if there is none, the last promotion."""
    _order(data_dir, as_json, control.RollBack())


def _resolve(policy: str) -> PolicySpec:
    from sixmax_actors.policy.loader import resolve_policy

    return resolve_policy(policy)


def _order(
    data_dir: Path | None, as_json: bool, command: control.Command, timeout_s: float = _ANSWER_S
) -> None:
    """An order for a fleet that is starting waits until it can be taken."""
    from sixmax_actors.fleet.control import Starting, ask

    folder, waited_s = _fleet_folder(data_dir), 0
    while True:
        try:
            with working("Waiting for the fleet"):
                done = ask(folder, command, timeout_s)
            break
        except Starting as starting:
            if waited_s >= _START_S:
                raise
            if not waited_s:
                say(f"Waiting, because {starting}.")
            time.sleep(1)
            waited_s += 1
    assert isinstance(done, control.Done)
    print_json({"message": done.text}) if as_json else out.print(printable(done.text), soft_wrap=True)


def _fleet_folder(data_dir: Path | None) -> Path:
    from sixmax_actors.fleet.config import likely_data_dirs, load_config
    from sixmax_actors.fleet.control import has_fleet

    if data_dir is not None:
        return data_dir.expanduser()
    try:
        folders = [Path(load_config(None).data_dir), Path(DEMO_DATA_DIR)]
    except SixmaxError as error:
        # A mistake in the file must not cut the owner off from a fleet that read it when it was sound.
        if folder := next(filter(has_fleet, likely_data_dirs()), None):
            say(f"sixmax: {error}. Going on with the fleet in {folder}.")
            return folder
        raise SixmaxError(f"{error}. To reach a running fleet meanwhile, pass --data-dir") from None
    return next(filter(has_fleet, folders), folders[0])


def _bots_table(bots: tuple[control.BotStatus, ...]) -> Table:
    table = _table("state", "score", "rank", "time left", "hands", "chips")
    for bot in bots:
        season = (_known(bot.score, ","), _known(bot.rank, "d"), _duration(bot.time_left_s))
        table.add_row(bot.name, bot.state, *season, f"{bot.hands:,}", f"{bot.chips:+,}")
    return table


def _race_table(bots: tuple[control.BotStatus, ...]) -> Table:
    def gap(chips: int | None, bb_per_100: float | None) -> tuple[str, str]:
        return _known(chips, "+," if chips else ","), "-" if chips is not None and chips >= 0 else _known(
            bb_per_100, ",.1f"
        )

    table = _table("to first", "needs bb/100", "to 30th", "needs bb/100", "hands left")
    for bot in bots:
        first = gap(bot.gap_to_first, bot.bb_per_100_to_first)
        paid = gap(bot.gap_to_30th, bot.bb_per_100_to_30th)
        table.add_row(bot.name, *first, *paid, _known(bot.hands_left, ","))
    return table


def _table(*headings: str) -> Table:
    columns = (Column(heading, justify="right", no_wrap=True) for heading in headings)
    return Table(
        Column("bot", overflow="fold"), *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
    )


def _notes(fleet: control.FleetStatus, folder: Path) -> list[str]:
    notes = [""]
    for bot in fleet.bots:
        notes.append(f"{bot.name} plays {bot.policy}: {bot.violations} violations, {bot.fallbacks} fallbacks")
        if bot.detail:
            notes.append(f"  {bot.state}: {bot.detail}{_next_try(bot.retry_in_s)}")
        if bot.rank_age_s is not None:
            notes.append(f"  its rank was read {bot.rank_age_s:,.0f} s ago")
        if seen := bot.shadow:
            notes.append(
                f"  shadow {seen.policy} agreed on {seen.agreed} of {seen.turns} turns, "
                f"failed on {seen.failed} and skipped {seen.skipped}"
            )
        for failure in bot.failures:
            notes += _failure_notes(failure, bot.name, folder)
    if any(bot.gap_to_first is not None for bot in fleet.bots):
        notes.append("gaps are to the leaderboard, which is read every ten minutes")
    notes.append(f"equity workers: {fleet.equity_workers} of {fleet.equity_workers_wanted}")
    if trial := fleet.canary:
        notes.append(
            f"canary: {trial.bot} on {trial.policy} for {trial.hands} hands, with {trial.violations} "
            f"violations, {trial.fallbacks} fallbacks and {trial.slow} slow in {trial.decisions} decisions"
        )
    elif fleet.last_release:
        notes.append(f"last release: {fleet.last_release}")
    return notes + _storage_notes(fleet.storage)


def _failure_notes(failure: control.Failure, bot: str, folder: Path) -> list[str]:
    name = failure.policy.rpartition("@")[0]
    replay = ["sixmax", "replay", str(folder), "--bot", bot, "--hand", failure.hand_id]
    replay += ["--shadow"] * failure.shadow + ["--trust", name] * (":" in name)
    who = "shadow " * failure.shadow + (failure.policy or "the policy")
    turns = "1 turn, in" if failure.turns == 1 else f"{failure.turns:,} turns, last in"
    return [
        f"  {who} failed on {turns} hand {failure.hand_id}",
        f"    {failure.error}",
        f"    {shlex.join(replay)}",
    ]


def _storage_notes(storage: control.StorageStatus) -> list[str]:
    notes = list(storage.problems)
    if storage.hands_waiting:
        notes.append(
            f"{storage.hands_waiting:,} hands wait for the store, {storage.hands_in_memory:,} in memory"
        )
    if storage.hands_lost:
        notes.append(f"{storage.hands_lost:,} hands that were played are missing from the store")
    return [f"storage: {note}" for note in notes]


def _next_try(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"; next try in {seconds:.0f} s" if seconds >= 1 else "; trying now"


def _known(value: float | None, style: str) -> str:
    return "?" if value is None else format(value, style)


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "?"
    hours, minutes = divmod(int(seconds // 60), 60)
    return f"{hours // 24}d {hours % 24}h" if hours >= 24 else f"{hours}h {minutes}m"
