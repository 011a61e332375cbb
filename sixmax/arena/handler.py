"""The message handler. What a client sends is checked, counted against its limits, and carried out."""

from typing import Any, cast

import msgspec

from sixmax.arena.account import ArenaAccount
from sixmax.arena.clock import SlidingCount
from sixmax.arena.link import ClientSocket
from sixmax.arena.lobby import ArenaLobby
from sixmax.arena.settings import FLOOD_KICK, FLOOD_WARNING, FLOOD_WINDOW_S, MESSAGES_PER_S
from sixmax.arena.table import ArenaTable
from sixmax_schemas import frames
from sixmax_schemas.poker import Action

REMEMBERED_ACTIONS = 500


class Sent(msgspec.Struct, frozen=True, tag_field="type"):
    """Looser than what a good client sends, since each kind of mistake has its own answer."""


class SentJoin(Sent, frozen=True, tag="join_lobby"):
    buy_in: float | None = None


class SentAutoRebuy(Sent, frozen=True, tag="set_auto_rebuy"):
    enabled: bool


class SentAct(Sent, frozen=True, tag="action"):
    action: str
    amount: float | None = None
    hand_id: str | None = None
    turn_token: str | None = None
    client_action_id: str | None = None


class SentRebuy(Sent, frozen=True, tag="rebuy"):
    amount: float


class SentLeave(Sent, frozen=True, tag="leave_table"):
    pass


class SentResync(Sent, frozen=True, tag="resync_request"):
    table_id: str
    last_table_seq: int | None = None


class BadMessage(msgspec.Struct, frozen=True):
    code: str
    problem: str
    is_action: bool = False


Message = SentJoin | SentAutoRebuy | SentAct | SentRebuy | SentLeave | SentResync
_TYPES: dict[Any, type[Message]] = {kind.__struct_config__.tag: kind for kind in Message.__args__}


def read_message(text: str | bytes) -> Message | BadMessage:
    try:
        fields = msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return BadMessage("invalid_message", "Not a JSON object")
    kind = fields.get("type")
    if not isinstance(kind, str):
        return BadMessage("invalid_message", "The message has no type")
    if kind not in _TYPES:
        return BadMessage("unknown_message", "Unknown message type")
    try:
        return msgspec.convert(fields, _TYPES[kind])
    except msgspec.ValidationError as error:
        return BadMessage("invalid_message", str(error), kind == "action")


class MessageHandler:
    """Serves one account, across its connections."""

    def __init__(self, account: ArenaAccount, lobby: ArenaLobby) -> None:
        self._account = account
        self._lobby = lobby
        self._invalid = SlidingCount(lobby.clock, FLOOD_WINDOW_S)
        self._accepted: dict[str, SentAct] = {}

    def receive(self, link: ClientSocket, text: str | bytes) -> None:
        account, lobby = self._account, self._lobby
        message = read_message(text)
        if not self._within_limit(link, message):
            self._error("rate_limited", f"More than {MESSAGES_PER_S} messages a second")
            return
        match message:
            case BadMessage():
                account.ledger.illegal += message.is_action
                self._error(message.code, message.problem)
            case SentAct():
                self._act(link, message)
            case SentJoin():
                lobby.join(account, message.buy_in)
            case SentLeave():
                lobby.leave(account)
            case SentResync():
                self._resync(message)
            case _ if not account.entry.registered:
                account.refuse("not_registered_for_season", "Join the lobby first")
            case SentAutoRebuy():
                account.entry.auto_rebuy = message.enabled
                account.tell(frames.AutoRebuySet(message.enabled))
            case SentRebuy():
                self._rebuy()

    def _within_limit(self, link: ClientSocket, message: Message | BadMessage) -> bool:
        # Unpaced, the arena itself asks for more than the limit, so answering it is free.
        if not self._lobby.clock.paced and isinstance(message, SentAct):
            table = self._lobby.table_of(self._account)
            if table and table.turn and table.turn.token == message.turn_token:
                return True
        ledger = self._account.ledger
        ledger.peak_messages_per_s = max(ledger.peak_messages_per_s, len(link.messages) + 1)
        return link.messages.admit(MESSAGES_PER_S)

    def _error(self, code: str, problem: str) -> None:
        self._account.ledger.rejected[code] += 1
        self._account.refuse(code, problem)

    def _rebuy(self) -> None:
        account = self._account
        if not self._lobby.may_rebuy(account):
            account.refuse("cannot_rebuy", "You still have chips")
        elif wait_s := account.rebuy_wait_s():
            account.refuse("rebuy_cooldown", f"The next rebuy is in {wait_s:.0f} seconds")
        else:
            account.tell(account.rebuy())

    def _resync(self, request: SentResync) -> None:
        account = self._account
        table = self._lobby.table_of(account)
        if table is not None and table.table_id == request.table_id:
            table.resync(request.last_table_seq or 0)
        elif request.table_id == account.last_table_id:
            account.tell(frames.ResyncResponse("spectator", replayed_events=(), table_id=request.table_id))
        else:
            account.refuse("table_not_found", "No such table")

    def _act(self, link: ClientSocket, act: SentAct) -> None:
        account, action_id = self._account, act.client_action_id or ""
        if self._accepted.get(action_id) == act:
            account.tell(frames.ActionAck(action_id, "accepted"))
            return
        table = self._lobby.table_of(account)
        if code := self._mistake_in(act, table):
            self._reject(act, code)
        elif table is not None and not self._fault_swallows(link, table):
            self._accepted[action_id] = act
            if len(self._accepted) > REMEMBERED_ACTIONS:
                del self._accepted[next(iter(self._accepted))]
            table.answer(
                cast(Action, act.action), int(act.amount or 0) if act.action == "raise" else None, action_id
            )

    def _mistake_in(self, act: SentAct, table: ArenaTable | None) -> str | None:
        if not act.hand_id or not act.turn_token:
            return "legacy_action_protocol"
        if not act.client_action_id:
            return "missing_action_id"
        if act.client_action_id in self._accepted:
            return "action_id_conflict"
        if table is None:
            return "not_at_table"
        if table.view is None or table.view.hand.actor is None:
            return "no_hand_in_progress"
        if act.hand_id != table.view.hand_id:
            return "stale_hand_action"
        if table.turn is None:
            return "not_your_turn"
        if act.turn_token != table.turn.token:
            return "stale_turn_token"
        hand, total = table.view.hand, act.amount or 0.0
        in_range = total.is_integer() and hand.min_raise_to <= total <= hand.max_raise_to
        return None if act.action in hand.legal and (act.action != "raise" or in_range) else "invalid_action"

    def _reject(self, act: SentAct, code: str) -> None:
        account, ledger = self._account, self._account.ledger
        ledger.rejected[code] += 1
        ledger.illegal += code in ("invalid_action", "legacy_action_protocol", "missing_action_id")
        ledger.answered_twice += any(done.turn_token == act.turn_token for done in self._accepted.values())
        self._tell_rejected(code)
        invalid = self._invalid.count()
        if invalid == FLOOD_WARNING:
            account.refuse("flood_warning", "Too many invalid actions")
        elif invalid == FLOOD_KICK:
            account.refuse("flood_kick", "Removed for too many invalid actions")
            self._lobby.evict(account, "left")

    def _tell_rejected(self, code: str) -> None:
        self._account.tell(frames.ActionRejected(code, code.replace("_", " ").capitalize(), {"code": code}))

    def _fault_swallows(self, link: ClientSocket, table: ArenaTable) -> bool:
        """Whether a fault swallowed a good action. The turn stays open."""
        faults = self._account.faults
        if faults.strikes("lose_action"):
            link.drop()
        elif faults.strikes("reject_action"):
            self._tell_rejected("invalid_action")
        elif faults.strikes("stale_token"):
            table.replace_token()
            self._tell_rejected("stale_turn_token")
        elif faults.strikes("rate_limit"):
            self._account.refuse("rate_limited", f"More than {MESSAGES_PER_S} messages a second")
        else:
            return False
        return True
