"""`sixmax play --check`: everything that a start would try, short of taking a seat."""

import asyncio
import contextlib
from functools import partial

from sixmax.cli.output import out, print_json, say
from sixmax_actors.connection.rest import check_account
from sixmax_actors.fleet import control
from sixmax_actors.fleet.journal import open_journal
from sixmax_actors.fleet.plan import Plan
from sixmax_actors.fleet.releases import Releases
from sixmax_actors.fleet.run import cluster_for, keep_practice_apart, workspace_for
from sixmax_actors.fleet.warm_up import try_policies, warming_up
from sixmax_actors.storage import disk
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store_reader import NoStore, StoreReader
from sixmax_actors.support.text import printable
from sixmax_schemas.config import BotConfig
from sixmax_schemas.control import RELEASE_KEY, Checked, GetStatus, KeyCheck, ReleaseState
from sixmax_schemas.errors import SixmaxError


def check_plan(plan: Plan, as_json: bool) -> bool:
    """Whether every key was accepted, and the disk has room. Any other fault raises."""
    _check_folder_and_port(plan)
    releases = _releases(plan)
    with workspace_for(plan) as workspace:
        cluster = cluster_for(plan.config, workspace)
        playing = {bot: releases.policy(bot) for bot in plan.policies}
        released = [policy for bot, policy in playing.items() if policy != plan.policies[bot]]
        try_policies(workspace, [*plan.policies.values(), *released, *plan.shadows.values()])
        if plan.config.ray_address:
            with cluster:
                pass
        checks = [asyncio.run(_check_key(plan, bot, playing[bot.name].version)) for bot in plan.config.bots]
        if not all(check.error for check in checks):
            with warming_up(workspace, say):
                pass
    # Not raised, so that a forced restart can tell it from a broken upgrade.
    if is_full := disk.is_full(plan.folder):
        say(f"sixmax: the disk that holds {plan.folder} is full")
    passed = not is_full and not any(check.error for check in checks)
    if as_json:
        print_json(Checked(passed, checks))
    for check in checks:
        if check.error:
            say(f"sixmax: {check.name}: {check.error}")
        elif not as_json:
            balance = "no balance yet" if check.balance is None else f"a balance of {check.balance:,}"
            line = f"{check.name}: the key is {check.account}'s, with {balance}; it will play {check.policy}"
            out.print(printable(line), soft_wrap=True)
    return passed


def _check_folder_and_port(plan: Plan) -> None:
    with contextlib.suppress(SixmaxError):
        control.ask(plan.folder, GetStatus())
        say("A fleet is running on this data folder, so the folder and the metrics port were not tried.")
        return
    with open_journal(plan.config, plan.secrets, say) as journal:
        keep_practice_apart(journal, plan.config.url, mark=False)


def _releases(plan: Plan) -> Releases:
    """As a start would find them. A fleet may be running, so the store is only read."""
    saved = None
    if not plan.overrules_releases:
        with contextlib.suppress(NoStore), StoreReader(DataDir(plan.folder).store, say) as store:
            saved = store.state(RELEASE_KEY, ReleaseState)
    return Releases(plan.policies, plan.shadows, plan.config.release, saved, lambda *_: None)


async def _check_key(plan: Plan, bot: BotConfig, policy: str) -> KeyCheck:
    check = partial(KeyCheck, bot.name, policy, key_env=bot.key_env)
    try:
        account = await check_account(plan.config.rest_url, plan.secrets.keys[bot.name])
    except SixmaxError as error:
        return check(error=plan.secrets.scrub(str(error)))
    return check(plan.secrets.scrub(account.name), account.balance, account.table_chips)
