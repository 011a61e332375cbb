"""Everything that can be checked before Ray starts or a socket opens."""

from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from sixmax_actors.policy.adviser.settings import adviser_key, adviser_settings
from sixmax_actors.policy.loader import resolve_policy, with_model
from sixmax_actors.policy.model_file import read_model_file, require_model
from sixmax_actors.support.secrets import Secrets
from sixmax_schemas.config import AdviserConfig, Config
from sixmax_schemas.requests import PolicySpec


@dataclass(frozen=True)
class Plan:
    config: Config
    secrets: Secrets
    policies: dict[str, PolicySpec]
    shadows: dict[str, PolicySpec]
    """Both by the bot's name."""
    adviser: AdviserConfig | None
    adviser_key: str | None = field(repr=False)
    hands: int | None
    """For each bot. None plays until stopped."""
    _: KW_ONLY
    made_up_keys: bool = False
    """As in a demo, where a new key at each run does not mean a new account."""
    overrules_releases: bool = False
    """The command line named the policy, so no earlier release may replace it."""

    @property
    def folder(self) -> Path:
        return Path(self.config.data_dir)


def make_plan(
    config: Config, secrets: Secrets, hands: int | None = None, *, overrules_releases: bool = False
) -> Plan:
    names = dict.fromkeys(name for bot in config.bots for name in (bot.policy, bot.shadow) if name)
    specs = {name: resolve_policy(name) for name in names}
    policies, shadows = {}, {}
    for bot in config.bots:
        model = read_model_file(Path(bot.model)) if bot.model else specs[bot.policy].model
        for name in filter(None, (bot.policy, bot.shadow)):
            require_model(specs[name], model, bot.name)
        policies[bot.name] = with_model(specs[bot.policy], model)
        if bot.shadow:
            shadows[bot.name] = with_model(specs[bot.shadow], model)
    adviser = adviser_settings(config.adviser, policies.values())
    key = adviser_key(adviser)
    return Plan(
        config, secrets, policies, shadows, adviser, key, hands, overrules_releases=overrules_releases
    )
