"""What a client sends to the Open Poker server."""

import msgspec

from sixmax_schemas.poker import Action


class Outgoing(msgspec.Struct, frozen=True, omit_defaults=True, tag_field="type"):
    pass


class JoinLobby(Outgoing, frozen=True, tag="join_lobby"):
    buy_in: int | None = None


class SetAutoRebuy(Outgoing, frozen=True, tag="set_auto_rebuy"):
    enabled: bool


class Act(Outgoing, frozen=True, tag="action"):
    hand_id: str
    turn_token: str
    client_action_id: str
    action: Action
    amount: int | None = None
    """The street total, for `raise` only."""


class Rebuy(Outgoing, frozen=True, tag="rebuy"):
    amount: int


class LeaveTable(Outgoing, frozen=True, tag="leave_table"):
    pass


class ResyncRequest(Outgoing, frozen=True, tag="resync_request"):
    table_id: str
    last_table_seq: int | None = None


ClientMessage = JoinLobby | SetAutoRebuy | Act | Rebuy | LeaveTable | ResyncRequest
