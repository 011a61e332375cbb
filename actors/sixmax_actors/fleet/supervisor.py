"""The fleet: Ray, the pool and the bots, kept running until every bot has stopped."""

import asyncio
import logging
import os
from typing import NoReturn

from ray.exceptions import RayTaskError

from sixmax_actors.equity.actor import PoolActor
from sixmax_actors.fleet.bot import Bot, Observer, SharedPool
from sixmax_actors.fleet.cluster import Cluster
from sixmax_actors.fleet.journal import Journal
from sixmax_actors.fleet.plan import Plan
from sixmax_actors.fleet.releases import Releases, Step
from sixmax_actors.fleet.supervised import Context, Handle, SupervisedActor, launch
from sixmax_actors.policy.adviser.settings import adviser_settings
from sixmax_actors.support.tasks import first_of, poll
from sixmax_schemas import control
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import Batch, PoolLoad

log = logging.getLogger(__name__)

_CHECK_S = 0.25
_UNANSWERED_CHECKS = 4
_RAY_RETRY_S = 5.0


class _RayDied(Exception):
    pass


class Fleet:
    def __init__(self, plan: Plan, cluster: Cluster, journal: Journal, observe: Observer) -> None:
        self._plan = plan
        self._cluster = cluster
        self._journal = journal
        self._workers = 0
        self._workers_wanted = plan.config.equity_workers
        self._pool_is_warm = asyncio.Event()
        saved = journal.load_state(control.RELEASE_KEY, control.ReleaseState)
        self._releases = Releases(
            plan.policies, plan.shadows, plan.config.release, saved, self._release_changed
        )
        if plan.overrules_releases:
            self._releases.overrule()
        self._show_canary(self._releases.state)
        context = Context(cluster, journal, plan.config.time_scale)
        self._pool = SupervisedActor(
            context, None, "pool", self._start_pool, self._take_from_pool, self._rewire
        )
        pool = SharedPool(self._pool, self._pool_is_warm)
        self.bots = {
            bot.name: Bot(context, plan, bot, self._releases, pool, observe) for bot in plan.config.bots
        }

    async def run(self) -> None:
        """Call it from the main thread, with the cluster started."""
        for name, policy in self._plan.policies.items():
            if (chosen := self._releases.policy(name)).version != policy.version:
                log.warning(
                    "%s plays %s, which a release chose, and not %s", name, chosen.version, policy.name
                )
        while True:
            if folder := self._cluster.log_folder:
                self._journal.watch_ray_logs(folder)
            try:
                await first_of(self._play(), self._pool.keep(), self._watch_ray(), self._keep_up())
                return
            except _RayDied:
                log.warning("Ray has died; starting it again")
                self._journal.metrics.actor_restarted(None, "ray")
                await self._restart_ray()

    def stop(self, keep_seats: bool) -> None:
        for bot in self.bots.values():
            bot.stop(keep_seats)

    def scale(self, workers: int) -> control.Done:
        self._workers_wanted = workers
        if self._pool.handle is not None:
            self._pool.handle.resize.remote(workers)
        return control.Done(f"the pool is going from {self._workers} to {workers} equity workers")

    def release(self, command: control.ReleaseCommand) -> control.Done:
        match command:
            case control.SetShadow(policy, bot):
                bots = self._in_play(bot)
                self._releases.set_shadow(policy, bots)
                names = ", ".join(bots)
                return control.Done(
                    f"{policy.version} shadows {names}" if policy else f"no shadow for {names}"
                )
            case control.StartCanary(policy, bot, promote):
                adviser_settings(self._plan.config.adviser, [policy])
                self._releases.start_canary(policy, self._in_play(bot)[0], promote)
            case control.Promote():
                self._releases.promote()
            case control.RollBack():
                self._releases.roll_back("the owner asked")
        return control.Done(self._releases.state.last)

    def status(self) -> control.FleetStatus:
        return control.FleetStatus(
            pid=os.getpid(),
            bots=tuple(bot.status() for bot in self.bots.values()),
            equity_workers=self._workers if self._pool.ready.is_set() else 0,
            equity_workers_wanted=self._workers_wanted,
            pool_pid=self._pool.pid,
            ray_address=self._cluster.address,
            metrics_port=self._journal.metrics_port,
            canary=self._releases.state.canary,
            last_release=self._releases.state.last,
            storage=self._journal.storage_status(),
        )

    def _in_play(self, named: str | None) -> list[str]:
        names = [name for name, bot in self.bots.items() if not bot.has_ended]
        if not names or named not in (None, *names):
            raise SixmaxError(f"no such bot is in play; these are: {', '.join(names) or 'none'}")
        return [named] if named else names

    async def _play(self) -> None:
        await first_of(asyncio.gather(*(bot.run() for bot in self.bots.values())), self._warm_pool())

    async def _warm_pool(self) -> None:
        """No bot sits down before a worker can answer. After that, a seat matters more than the pool."""
        while not self._pool_is_warm.is_set():
            pool = await self._pool.running()
            [outcome] = await asyncio.gather(pool.ready.remote(), return_exceptions=True)
            if isinstance(outcome, RayTaskError) and isinstance(outcome.cause, SixmaxError):
                raise outcome.cause
            if isinstance(outcome, Exception):
                await asyncio.sleep(_CHECK_S)
            else:
                self._pool_is_warm.set()
        await asyncio.Future()

    def _start_pool(self) -> Handle:
        return launch(PoolActor, self._workers_wanted)

    def _take_from_pool(self, batch: Batch) -> None:
        self._journal.take(None, batch)
        for event in batch.events:
            if isinstance(event, PoolLoad):
                self._workers = event.workers

    def _rewire(self) -> None:
        for bot in self.bots.values():
            bot.rewire()

    async def _keep_up(self) -> NoReturn:
        while True:
            self._journal.upkeep()
            await asyncio.sleep(1)

    async def _watch_ray(self) -> NoReturn:
        async def head() -> None:
            unanswered = 0
            while unanswered < _UNANSWERED_CHECKS:
                await asyncio.sleep(1)
                unanswered = 0 if await self._cluster.head_answers() else unanswered + 1
            self._cluster.give_up()

        await first_of(poll(lambda: not self._cluster.is_alive(), _CHECK_S), head())
        raise _RayDied

    async def _restart_ray(self) -> None:
        while True:
            self._cluster.stop()
            try:
                self._cluster.start()
                return
            except Exception as error:
                if self._cluster.address:
                    log.warning("%s; playing on with this machine's workers alone", error)
                    self._cluster.address = None
                else:
                    log.error("cannot start Ray: %s", error)
                    await asyncio.sleep(_RAY_RETRY_S)

    def _release_changed(self, state: control.ReleaseState, step: Step | None) -> None:
        self._journal.save_state(control.RELEASE_KEY, state)
        self._show_canary(state)
        if step:
            log.log(logging.WARNING if step == "rolled_back" else logging.INFO, "release: %s", state.last)
            self._journal.metrics.release_step(step)

    def _show_canary(self, state: control.ReleaseState) -> None:
        self._journal.metrics.set_canary(state.canary.bot if state.canary else None)
