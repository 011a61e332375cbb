"""The lines that a recording holds besides the server's frames."""

import msgspec

from sixmax_schemas.advice import Advice
from sixmax_schemas.decision import DecisionIntent, DecisionRecord, Rung
from sixmax_schemas.events import HandOpened
from sixmax_schemas.poker import Action
from sixmax_schemas.reads import ModelState
from sixmax_schemas.requests import PolicySpec

RECORDING_VERSION = 1
OWN_PREFIX = "sixmax."


class OwnLine(msgspec.Struct, frozen=True, omit_defaults=True, tag_field="type"):
    """Shaped like a frame of an unknown type, so that any reader of frames passes over it."""


class Header(OwnLine, frozen=True, kw_only=True, omit_defaults=False, tag="sixmax.header"):
    """All that a replay needs to start here. Its version covers the lines that follow."""

    version: int = RECORDING_VERSION
    bot: str
    started_at: str = ""
    seed: int
    policy: PolicySpec
    reads: ModelState = ModelState()
    opened: HandOpened | None = None
    """A hand that a restart cut in two."""
    finished: tuple[str, ...] = ()
    """The ids of the hands just before, which a resync may tell again."""


class PolicyChanged(OwnLine, frozen=True, tag="sixmax.policy"):
    """Announces a policy. Each action names the version that played it."""

    policy: PolicySpec
    shadow: bool = False
    """It plays nothing, and is shown the turns whose actions follow."""


class SentAction(OwnLine, frozen=True, kw_only=True, tag="sixmax.action"):
    """Follows the prompt that it answers."""

    hand_id: str
    turn_token: str
    action: Action
    amount: int | None = None
    rung: Rung
    policy_version: str
    cut_short: bool = False
    advice: tuple[Advice, ...] = ()
    intent: DecisionIntent | None = None
    """The reason and the prices. A duel's recording has them; a bot keeps its own in the store."""

    @classmethod
    def of(cls, record: DecisionRecord) -> "SentAction":
        return cls(
            hand_id=record.snapshot.hand_id,
            turn_token=record.snapshot.turn_token,
            action=record.action,
            amount=record.amount,
            rung=record.rung,
            policy_version=record.policy_version,
            cut_short=record.cut_short,
            advice=record.advice,
        )


class Unreadable(OwnLine, frozen=True, tag="sixmax.unreadable"):
    """Something from the server that is not a frame, or that poses as one of these lines."""

    text: str


class RecordedFrame(msgspec.Struct, frozen=True, gc=False):
    line: int
    text: str
