"""The fleet: Ray, the pool and the bots, kept running until every bot has stopped."""

import asyncio
import logging
import os
from collections.abc import Collection
from typing import NoReturn

from ray.exceptions import RayTaskError

from sixmax_actors.equity.actor import PoolActor
from sixmax_actors.fleet.bot import Bot, Observer, SharedPool
from sixmax_actors.fleet.cluster import Cluster
from sixmax_actors.fleet.cluster.health import RayFailed, watch_ray
from sixmax_actors.fleet.journal import Journal
from sixmax_actors.fleet.plan import Plan
from sixmax_actors.fleet.releases import Releases, Step
from sixmax_actors.fleet.supervised import Context, SupervisedActor, launch
from sixmax_actors.policy.adviser.settings import adviser_settings
from sixmax_actors.support.tasks import first_of, poll
from sixmax_actors.support.watchdog import Handle
from sixmax_schemas import control
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import Batch, PoolLoad

log = logging.getLogger(__name__)

_STOPPED_KEY = "stopped_bots"
_CHECK_S = 0.25
_RAY_RETRY_S = 5.0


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
        self._context = context = Context(cluster, journal, plan.config.time_scale)
        self._pool = SupervisedActor(
            context, None, "pool", self._start_pool, self._take_from_pool, self._rewire
        )
        pool = SharedPool(self._pool, self._pool_is_warm)
        self.bots = {
            bot.name: Bot(context, plan, bot, self._releases, pool, observe) for bot in plan.config.bots
        }
        self._stopping = self._keeping_seats = False
        stopped = journal.load_state(_STOPPED_KEY, control.StoppedBots) or control.StoppedBots()
        self._sent_away = self.bots.keys() & stopped.names
        for name in sorted(self._sent_away):
            log.warning("%s was stopped by its owner: `sixmax start --bot %s` sits it down", name, name)
            self.bots[name].stop(keep_seat=False)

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
            ray = watch_ray(self._cluster, self._actors_awaited)
            try:
                await first_of(self._play(), self._pool.keep(), ray, self._keep_up())
                return
            except RayFailed as cause:
                if self._keeping_seats:
                    log.warning("%s, and the fleet was ending anyway", cause)
                    return
                log.warning("%s; starting Ray again", cause)
                self._journal.metrics.actor_restarted(None, "ray")
                if not await self._restart_ray():
                    return

    def note_kept_seats(self) -> None:
        for bot in self.bots.values():
            bot.seat_was_kept = not bot.has_ended

    def stop(self, keep_seats: bool) -> None:
        self._stopping, self._keeping_seats = True, keep_seats
        if not keep_seats:
            self._set_sent_away(set())
        for bot in self.bots.values():
            bot.stop(keep_seats)

    def stop_bot(self, name: str) -> control.Done:
        bot = self._bot(name)
        self._set_sent_away(self._sent_away | {name})
        bot.stop(keep_seat=False)
        return control.Done(f"{name} has stopped" if bot.has_ended else f"{name} is leaving after this hand")

    def start_bot(self, name: str) -> control.Done:
        if self._stopping:
            raise SixmaxError(f"not starting {name}: the fleet is stopping")
        self._bot(name).start()
        self._set_sent_away(self._sent_away - {name})
        return control.Done(f"{name} is sitting down again")

    async def see_off(self, names: Collection[str]) -> None:
        """Have these bots finish the hand and leave, and wait until no bot is leaving."""
        for name in names:
            self.bots[name].stop(keep_seat=False)
        await poll(lambda: not any(bot.is_leaving for bot in self.bots.values()), _CHECK_S)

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
            case control.PromoteBot(bot):
                self._releases.promote(self._bot(bot).name)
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

    def _bot(self, name: str) -> Bot:
        if name not in self.bots:
            raise SixmaxError(f"the fleet has no such bot; it has {', '.join(self.bots)}")
        return self.bots[name]

    def _set_sent_away(self, names: set[str]) -> None:
        if names != self._sent_away:
            self._sent_away = names
            self._journal.save_state(_STOPPED_KEY, control.StoppedBots(tuple(sorted(names))))

    def _in_play(self, named: str | None) -> list[str]:
        names = [name for name, bot in self.bots.items() if not bot.has_ended]
        if not names or named not in (None, *names):
            raise SixmaxError(f"no such bot is in play; these are: {', '.join(names) or 'none'}")
        return [named] if named else names

    async def _play(self) -> None:
        bots = (bot.run() for bot in self.bots.values())
        await first_of(*bots, self._warm_pool(), poll(self._is_over, _CHECK_S))

    def _is_over(self) -> bool:
        """A bot that its owner sent away may be called back, so the fleet waits for it."""
        return all(bot.is_idle for bot in self.bots.values()) and (self._stopping or not self._sent_away)

    def _actors_awaited(self) -> int:
        return len(self._context.starting) + (not self._workers)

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

    async def _restart_ray(self) -> bool:
        """False if it would not start, and the fleet is stopping anyway."""
        while True:
            self._cluster.stop()
            try:
                self._cluster.start()
                return True
            except Exception as error:
                if self._cluster.address:
                    log.warning("%s; playing on with this machine's workers alone", error)
                    self._cluster.address = None
                else:
                    log.error("cannot start Ray: %s", error)
                    if self._stopping:
                        return False
                    await asyncio.sleep(_RAY_RETRY_S)

    def _release_changed(self, state: control.ReleaseState, step: Step | None) -> None:
        self._journal.save_state(control.RELEASE_KEY, state)
        self._show_canary(state)
        if step:
            log.log(logging.WARNING if step == "rolled_back" else logging.INFO, "release: %s", state.last)
            self._journal.metrics.release_step(step)

    def _show_canary(self, state: control.ReleaseState) -> None:
        self._journal.metrics.set_canary(state.canary.bot if state.canary else None)
