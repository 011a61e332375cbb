"""`sixmax play --check`: everything that a start would try, short of taking a seat."""

import asyncio
import contextlib

from sixmax.cli.output import out, print_json, say
from sixmax_actors.connection.rest import check_account
from sixmax_actors.fleet import control
from sixmax_actors.fleet.journal import open_journal
from sixmax_actors.fleet.plan import Plan
from sixmax_actors.fleet.run import cluster_for, keep_practice_apart
from sixmax_actors.fleet.warm_up import warming_up
from sixmax_actors.storage import disk
from sixmax_actors.support.text import printable
from sixmax_schemas.control import Checked, GetStatus, KeyCheck
from sixmax_schemas.errors import SixmaxError


def check_plan(plan: Plan, as_json: bool) -> bool:
    """Whether every key was accepted, and the disk has room. Any other fault raises."""
    _check_folder_and_port(plan)
    if plan.config.ray_address:
        with cluster_for(plan.config):
            pass
    checks = [asyncio.run(_check_key(plan, name)) for name in plan.policies]
    # Not raised, so that a forced restart can tell it from a broken upgrade.
    if is_full := disk.is_full(plan.folder):
        say(f"sixmax: the disk that holds {plan.folder} is full")
    passed = not is_full and not any(check.error for check in checks)
    if not all(check.error for check in checks):
        with warming_up(say):
            pass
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


async def _check_key(plan: Plan, name: str) -> KeyCheck:
    policy = plan.policies[name].version
    try:
        account = await check_account(plan.config.rest_url, plan.secrets.keys[name])
    except SixmaxError as error:
        return KeyCheck(name, policy, error=plan.secrets.scrub(str(error)))
    return KeyCheck(name, policy, plan.secrets.scrub(account.name), account.balance, account.table_chips)
