"""What a policy actor is started with."""

from sixmax_schemas.config import AdviserConfig
from sixmax_schemas.message import Message
from sixmax_schemas.requests import PolicySpec


class PolicySetup(Message, frozen=True, kw_only=True):
    bot: str
    policy: PolicySpec
    shadow: bool = False
    adviser: AdviserConfig | None = None
    tokens_spent_today: int = 0
