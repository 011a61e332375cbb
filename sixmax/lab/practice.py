"""A local arena, with a plan for a fleet to play in it: the set-up of `demo` and of the soak."""

import dataclasses
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

from msgspec.structs import replace

from sixmax.arena.server import Arena, arena_in_thread
from sixmax.arena.settings import ArenaSettings
from sixmax.simulator.fields import Field
from sixmax_actors.fleet.config import check_config
from sixmax_actors.fleet.plan import Plan, make_plan
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_actors.support.secrets import Secrets
from sixmax_schemas.config import BotConfig, Config
from sixmax_schemas.errors import SixmaxError

TIME_SCALE = 0.02


def practice_bots(count: int, policy: str) -> tuple[BotConfig, ...]:
    return tuple(
        BotConfig(name=f"bot{n}", key_env=f"PRACTICE_KEY_{n}", policy=policy) for n in range(1, count + 1)
    )


@contextmanager
def practice(
    config: Config,
    hands: int,
    field: str | Field,
    fault_every_hands: int | None = None,
    time_scale: float = TIME_SCALE,
) -> Iterator[tuple[Arena, Plan]]:
    """The keys are made up here, so the owner's real ones are never read."""
    config = replace(config, seed=config.seed or 0)
    keys = {bot.name: secrets.token_urlsafe(24) for bot in config.bots}
    # Checked first, so that a mistake does not wait for the arena to start.
    plan = make_plan(check_config(config), Secrets(keys), hands, overrules_releases=True)
    venue = ArenaSettings()
    settings = ArenaSettings(
        field=field,
        seed=_unused_seed(config),
        time_scale=time_scale,
        keys=tuple(keys.values()),
        # Faults can make the arena and a bot count hands differently, and the bot would wait for ever.
        hands=None if fault_every_hands else hands,
        fault_every_hands=fault_every_hands,
        # At the usual scale these two stay real: thinking and starting an actor are no quicker here.
        turn_s=venue.turn_s / TIME_SCALE,
        seat_hold_s=venue.seat_hold_s / TIME_SCALE,
    )
    with arena_in_thread(settings) as arena:
        local = replace(plan.config, url=arena.url, rest_url=arena.rest_url, time_scale=time_scale)
        yield arena, dataclasses.replace(plan, config=local, made_up_keys=True)


def _unused_seed(config: Config) -> int:
    """A second run into one folder must not be dealt the first run's hands again."""
    seed, path = config.seed or 0, DataDir(config.data_dir).store
    if not path.exists():
        return seed
    try:
        with StoreReader(path) as store:
            played = store.count_hands()
    except SixmaxError:
        # The fleet will mend it or say why not, and may find any number of hands in the recordings.
        played = path.stat().st_mtime_ns
    return Random(f"{seed}/{played}").getrandbits(62) if played else seed
