"""Actors that cannot start. Ray's handles are stood in for, so no cluster runs."""

import asyncio
from types import SimpleNamespace

import pytest
from ray.exceptions import RayTaskError

from sixmax_actors.fleet import policies, supervisor
from sixmax_actors.fleet.journal import open_journal
from sixmax_actors.fleet.plan import make_plan
from sixmax_actors.policy.loader import resolve_policy
from sixmax_actors.support.secrets import Secrets
from sixmax_actors.support.tasks import first_of, poll
from sixmax_schemas import control
from sixmax_schemas.config import BotConfig, Config, MetricsConfig
from sixmax_schemas.errors import SixmaxError


@pytest.fixture
def fleet(tmp_path):
    bots = tuple(BotConfig(name=name, key_env=name.upper(), policy="math") for name in ("ann", "bob"))
    local = {"url": "ws://127.0.0.1:9/ws", "rest_url": "http://127.0.0.1:9/api"}
    config = Config(bots=bots, data_dir=str(tmp_path), metrics=MetricsConfig(port=0), **local)
    plan = make_plan(config, Secrets({}))
    with open_journal(config, plan.secrets) as journal:
        yield supervisor.Fleet(plan, SimpleNamespace(address=None), journal, lambda bot, event: None)


async def test_a_worker_that_cannot_start_ends_the_run_with_its_cause(fleet):
    async def ready():
        cause = SixmaxError("an equity worker cannot start: no room")
        raise RayTaskError("ready", "Traceback", cause).as_instanceof_cause()

    fleet._pool._watchdog.handle = SimpleNamespace(ready=SimpleNamespace(remote=ready))
    fleet._pool.ready.set()
    with pytest.raises(SixmaxError, match=r"^an equity worker cannot start: no room$"):
        await asyncio.wait_for(fleet._warm_pool(), 20)


async def test_a_promoted_policy_that_cannot_start_is_rolled_back_and_fails_no_bot(fleet, monkeypatch):
    started, failed = [], []

    async def keep(actor):
        started.append(actor)
        if actor in [bot._policies.actor(new.version) for bot in fleet.bots.values()]:
            await poll(lambda: len(started) == 4, 0)
            failed.append(actor)
            raise SixmaxError("it cannot start")
        await asyncio.Future()

    async def rolled_back():
        await poll(lambda: len(failed) == 2, 0.01)
        await poll(lambda: not any(bot._policies.actor(new.version) for bot in fleet.bots.values()), 0.01)

    monkeypatch.setattr(policies.SupervisedActor, "keep", keep)
    new = resolve_policy("margin")
    fleet.release(control.StartCanary(new, None, False))
    fleet.release(control.Promote())
    await first_of(*(bot._policies.keep() for bot in fleet.bots.values()), rolled_back())
    assert fleet.status().last_release == f"{new.version} was rolled back: it cannot start"
    assert all(bot.policy.startswith("math") for bot in fleet.status().bots)


async def test_a_stop_just_after_a_restart_waits_for_a_connection_to_give_up_the_kept_seat(fleet):
    fleet.stop_bot("bob")
    fleet.note_kept_seats()
    fleet.stop(keep_seats=False)
    assert [(bot.is_leaving, bot.has_ended) for bot in fleet.bots.values()] == [(True, False), (False, True)]


async def test_ray_is_not_started_again_only_to_be_stopped_with_the_seats_kept(fleet, monkeypatch):
    async def failing(*_):
        raise supervisor.RayFailed("Ray has died")

    monkeypatch.setattr(supervisor, "watch_ray", failing)
    monkeypatch.setattr(supervisor.SupervisedActor, "keep", lambda actor: asyncio.Future())
    fleet._cluster.log_folder = None  # It has no `stop` or `start` to call.
    fleet.stop(keep_seats=True)
    await fleet.run()
