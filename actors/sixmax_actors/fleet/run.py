"""A fleet's whole life in this process, and the ways in which its owner can end it."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

import msgspec

from sixmax_actors.fleet import control
from sixmax_actors.fleet.accounts import follow_accounts
from sixmax_actors.fleet.bot import Bot, Observer
from sixmax_actors.fleet.cluster import Cluster
from sixmax_actors.fleet.cluster.lifecycle import require_open_files
from sixmax_actors.fleet.journal import Journal, open_journal
from sixmax_actors.fleet.plan import Plan
from sixmax_actors.fleet.signals import Signals
from sixmax_actors.fleet.supervisor import Fleet
from sixmax_actors.fleet.warm_up import try_policies, warming_up
from sixmax_actors.fleet.workspace import Workspace
from sixmax_actors.policy.loader import as_installed
from sixmax_actors.support.tasks import first_of
from sixmax_actors.support.urls import is_loopback
from sixmax_schemas.config import Config
from sixmax_schemas.control import (
    Checked,
    Command,
    Done,
    FolderUse,
    GetStatus,
    KeyCheck,
    Reply,
    Restart,
    Scale,
    SetShadow,
    StartBot,
    StartCanary,
    Stop,
    StopBot,
)
from sixmax_schemas.errors import SixmaxError

log = logging.getLogger(__name__)

_FOLDER_USE_KEY = "folder_use"
_CHECK_S = 300.0
# Its connection, policy and opponent model, and during a release a second policy and a shadow.
_ACTORS_PER_BOT = 5


class RunOutcome(NamedTuple):
    bots: Sequence[Bot]
    forced: bool
    """Ended by a second signal, with hands unfinished."""


def run_fleet(plan: Plan, say: Callable[[str], None], observe: Observer, *, restartable: bool) -> RunOutcome:
    """Play until every bot has stopped. A restart replaces this process, and so never returns."""
    config = plan.config
    signals = Signals()
    with signals.caught():
        with (
            open_journal(config, plan.secrets, say) as journal,
            workspace_for(plan) as workspace,
            workspace.serving_imports(),
        ):
            restarted = control.is_starting(plan.folder)
            control.announce_start(plan.folder)
            keep_practice_apart(journal, config.url, mark=True)
            if not plan.made_up_keys:
                follow_accounts(journal, plan.secrets.keys, config.rest_url)
            cluster = cluster_for(config, workspace)
            try:
                with warming_up(workspace, say):
                    cluster.start()
                owner = _Owner(Fleet(plan, cluster, journal, observe), journal, workspace, say, restartable)
                if restarted:
                    owner.fleet.note_kept_seats()
                say(f"Metrics are at http://{config.metrics.host}:{journal.metrics_port}/metrics")
                asyncio.run(owner.attend(signals))
            except BaseException:
                signals.ignore()
                raise
            finally:
                cluster.stop()
        if owner.restarting and not owner.forced.is_set():
            _start_again()
    return RunOutcome(list(owner.fleet.bots.values()), owner.forced.is_set())


def workspace_for(plan: Plan) -> Workspace:
    return Workspace(fallback=plan.folder / "cache")


def cluster_for(config: Config, workspace: Workspace) -> Cluster:
    # The workers of a shared cluster may all be on other machines.
    require_open_files(
        _ACTORS_PER_BOT * len(config.bots) + (0 if config.ray_address else config.equity_workers)
    )
    token_file = Path(config.ray_token_file) if config.ray_token_file else None
    return Cluster(config.ray_address, token_file, workspace)


class _Owner:
    """Turns signals and commands into orders for the fleet."""

    def __init__(
        self,
        fleet: Fleet,
        journal: Journal,
        workspace: Workspace,
        say: Callable[[str], None],
        restartable: bool,
    ) -> None:
        self.fleet = fleet
        self.forced = asyncio.Event()
        self.restarting = False
        self._journal = journal
        self._folder = journal.folder.root
        self._workspace = workspace
        self._say = say
        self._restartable = restartable
        self._signalled = False
        self._stopping = False
        self._restart_signalled = asyncio.Event()
        self._handover: asyncio.Task[None] | None = None

    async def attend(self, signals: Signals) -> None:
        loop = asyncio.get_running_loop()
        signals.on_stop = lambda: loop.call_soon_threadsafe(self._on_stop_signal)
        signals.on_restart = lambda: loop.call_soon_threadsafe(self._restart_signalled.set)
        try:
            async with control.serve(self._folder, self._obey, self._journal.folder.is_held):
                await first_of(self.fleet.run(), self.forced.wait(), self._restart_on_signal())
        finally:
            signals.ignore()
        if self.restarting:
            control.announce_start(self._folder)
            signals.on_stop = self._call_off_restart

    async def _obey(self, command: Command) -> Reply:
        match command:
            case GetStatus():
                return self.fleet.status()
            case Scale(workers):
                return self.fleet.scale(workers)
            case Stop(keep_seats):
                self._stop(keep_seats)
                return Done("stopping, with the seats kept" if keep_seats else "leaving after this hand")
            case StopBot(bot):
                return self.fleet.stop_bot(bot)
            case StartBot(bot):
                return self.fleet.start_bot(bot)
            case Restart(force):
                return Done(await self._restart(force))
            case SetShadow(policy) | StartCanary(policy) if policy:
                await asyncio.to_thread(try_policies, self._workspace, [policy])
                # The command may come from a newer sixmax than the one that will play the policy.
                policy = await asyncio.to_thread(as_installed, policy)
                return self.fleet.release(msgspec.structs.replace(command, policy=policy))
            case _:
                return self.fleet.release(command)

    def _on_stop_signal(self) -> None:
        if self._signalled:
            self.forced.set()
            return
        self._signalled = True
        self._stop(keep_seats=False)
        self._say("Finishing the hand, then leaving. Press Ctrl-C again to exit at once.")

    def _stop(self, keep_seats: bool) -> None:
        self._stopping = True
        self._call_off_restart()
        self.fleet.stop(keep_seats)

    def _call_off_restart(self) -> None:
        self.restarting = False

    async def _restart_on_signal(self) -> NoReturn:
        while True:
            await self._restart_signalled.wait()
            self._restart_signalled.clear()
            try:
                await self._restart()
            except SixmaxError as error:
                log.warning("%s", error)

    async def _restart(self, force: bool = False) -> str:
        if not self._restartable:
            raise SixmaxError("a demo cannot restart, because its arena would end with it")
        bots = self.fleet.bots.values()
        coming = await _check_what_is_installed({bot.name for bot in bots if bot.has_ended})
        if not force and (risk := self._journal.why_not_restart()):
            raise SixmaxError(f"not restarting: {risk}. Mend that, or pass --force")
        if self._stopping or self.restarting:
            raise SixmaxError(f"the fleet is already {'restarting' if self.restarting else 'stopping'}")
        # A seat is kept only for a bot that will come back under the same name, with the same key.
        removed = [
            bot.name
            for bot in bots
            if not any(new.name == bot.name and new.key_env in (None, bot.key_env) for new in coming)
        ]
        self.restarting = True
        self._handover = asyncio.create_task(self._hand_over(removed))
        wait = f" once {', '.join(removed)} has finished the hand and left" if removed else ""
        return f"restarting{wait}, with the seats kept"

    async def _hand_over(self, removed: Collection[str]) -> None:
        """The others play on meanwhile: a hand can outlast the time for which their seats would be held."""
        await self.fleet.see_off(removed)
        if self.restarting:
            control.announce_start(self._folder)
            self.fleet.stop(keep_seats=True)


def _own_command() -> list[str]:
    return [sys.executable, *sys.orig_argv[1:]]


async def _check_what_is_installed(failed_bots: Collection[str]) -> list[KeyCheck]:
    """Find a broken upgrade, and compile a good one's kernels, while the old code is still playing."""
    check = await asyncio.create_subprocess_exec(
        *_own_command(), "--check", "--json", stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.PIPE
    )
    try:
        async with asyncio.timeout(_CHECK_S):
            output, errors = await check.communicate()
    except TimeoutError:
        raise SixmaxError(f"not restarting: `play --check` took over {_CHECK_S:g} s") from None
    finally:
        if check.returncode is None:
            check.kill()
    try:
        bots = msgspec.json.decode(output, type=Checked).bots
    except msgspec.DecodeError:
        cause = errors.decode(errors="replace").strip().rpartition("\n")[2].removeprefix("sixmax: ")
    else:
        # A bot that has already failed must not keep the others from their upgrade.
        cause = next((f"{b.name}: {b.error}" for b in bots if b.error and b.name not in failed_bots), "")
        if not cause:
            return bots
    raise SixmaxError(f"not restarting, because `play --check` failed: {cause}")


def _start_again() -> NoReturn:
    sys.stdout.flush()
    # Until the new code has set its handlers, a second request to restart would kill it.
    signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    os.execv(sys.executable, _own_command())


def keep_practice_apart(journal: Journal, url: str, *, mark: bool) -> None:
    """House bots must not shape the reads, nor their chips the results, of real play."""
    use = FolderUse(local=is_loopback(url))
    earlier = journal.load_state(_FOLDER_USE_KEY, FolderUse)
    if earlier is None and mark:
        journal.save_state(_FOLDER_USE_KEY, use)
    elif earlier not in (None, use):
        kind = "live play" if use.local else "practice against a local arena"
        raise SixmaxError(f"{journal.folder.root} holds the hands of {kind}: choose another --data-dir")
