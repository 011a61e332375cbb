"""A fleet's whole life in this process, and the ways in which its owner can end it."""

import asyncio
import logging
import os
import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

import msgspec

from sixmax_actors.fleet import control
from sixmax_actors.fleet.accounts import follow_accounts
from sixmax_actors.fleet.bot import Bot, Observer
from sixmax_actors.fleet.cluster import Cluster
from sixmax_actors.fleet.journal import Journal, open_journal
from sixmax_actors.fleet.plan import Plan
from sixmax_actors.fleet.signals import Signals
from sixmax_actors.fleet.supervisor import Fleet
from sixmax_actors.fleet.warm_up import warming_up
from sixmax_actors.support.tasks import first_of
from sixmax_actors.support.urls import is_loopback
from sixmax_schemas.config import Config
from sixmax_schemas.control import Checked, Command, Done, FolderUse, GetStatus, Reply, Restart, Scale, Stop
from sixmax_schemas.errors import SixmaxError

log = logging.getLogger(__name__)

_FOLDER_USE_KEY = "folder_use"
_CHECK_S = 300.0


class Outcome(NamedTuple):
    bots: Sequence[Bot]
    forced: bool
    """Ended by a second signal, with hands unfinished."""


def run_fleet(plan: Plan, say: Callable[[str], None], observe: Observer, *, restartable: bool) -> Outcome:
    """Play until every bot has stopped. A restart replaces this process, and so never returns."""
    config = plan.config
    cluster = cluster_for(config)
    signals = Signals()
    with signals.caught():
        with open_journal(config, plan.secrets, say) as journal:
            keep_practice_apart(journal, config.url, mark=True)
            if not plan.made_up_keys:
                follow_accounts(journal, plan.secrets.keys, config.rest_url)
            try:
                with warming_up(say):
                    cluster.start()
                owner = _Owner(Fleet(plan, cluster, journal, observe), journal, say, restartable)
                say(f"Metrics are at http://{config.metrics.host}:{journal.metrics_port}/metrics")
                asyncio.run(owner.attend(signals, plan.folder))
            finally:
                signals.ignore()
                cluster.stop()
        if owner.restarting and not owner.forced.is_set():
            _start_again()
    return Outcome(list(owner.fleet.bots.values()), owner.forced.is_set())


def cluster_for(config: Config) -> Cluster:
    return Cluster(config.ray_address, Path(config.ray_token_file) if config.ray_token_file else None)


class _Owner:
    """Turns signals and commands into orders for the fleet."""

    def __init__(self, fleet: Fleet, journal: Journal, say: Callable[[str], None], restartable: bool) -> None:
        self.fleet = fleet
        self.forced = asyncio.Event()
        self.restarting = False
        self._journal = journal
        self._say = say
        self._restartable = restartable
        self._signalled = False
        self._stopping = False
        self._restart_signalled = asyncio.Event()

    async def attend(self, signals: Signals, folder: Path) -> None:
        loop = asyncio.get_running_loop()
        signals.on_stop = lambda: loop.call_soon_threadsafe(self._on_stop_signal)
        signals.on_restart = lambda: loop.call_soon_threadsafe(self._restart_signalled.set)
        try:
            async with control.serve(folder, self._obey, self._journal.folder.is_held):
                await first_of(self.fleet.run(), self.forced.wait(), self._restart_on_signal())
        finally:
            signals.ignore()

    async def _obey(self, command: Command) -> Reply:
        match command:
            case GetStatus():
                return self.fleet.status()
            case Scale(workers):
                return self.fleet.scale(workers)
            case Stop(keep_seats):
                self._stop(keep_seats)
                return Done("stopping, with the seats kept" if keep_seats else "leaving after this hand")
            case Restart(force):
                await self._restart(force)
                return Done("restarting, with the seats kept")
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
        self._stopping, self.restarting = True, False
        self.fleet.stop(keep_seats)

    async def _restart_on_signal(self) -> NoReturn:
        while True:
            await self._restart_signalled.wait()
            self._restart_signalled.clear()
            try:
                await self._restart()
            except SixmaxError as error:
                log.warning("%s", error)

    async def _restart(self, force: bool = False) -> None:
        if not self._restartable:
            raise SixmaxError("a demo cannot restart, because its arena would end with it")
        await _check_what_is_installed({name for name, bot in self.fleet.bots.items() if bot.has_ended})
        if not force and (risk := self._journal.why_not_restart()):
            raise SixmaxError(f"not restarting: {risk}. Mend that, or pass --force")
        if self._stopping:
            raise SixmaxError("not restarting: the fleet is already stopping")
        self._stop(keep_seats=True)
        self.restarting = True


def _own_command() -> list[str]:
    return [sys.executable, *sys.orig_argv[1:]]


async def _check_what_is_installed(failed_bots: Collection[str]) -> None:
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
    if not check.returncode:
        return
    try:
        bots = msgspec.json.decode(output, type=Checked).bots
        # A bot that has already failed must not keep the others from their upgrade.
        causes = [f"{bot.name}: {bot.error}" for bot in bots if bot.error and bot.name not in failed_bots]
    except msgspec.DecodeError:
        causes = [errors.decode(errors="replace").strip().rpartition("\n")[2].removeprefix("sixmax: ")]
    if causes:
        raise SixmaxError(f"not restarting, because `play --check` failed: {causes[0]}")


def _start_again() -> NoReturn:
    sys.stdout.flush()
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
