"""One answer for each turn: in time, and sent again only if it was lost or refused."""

from dataclasses import dataclass
from uuid import uuid4

from msgspec.structs import replace

from sixmax_actors.connection.effects import Agenda
from sixmax_actors.connection.ladder import check_or_fold, playable, settle
from sixmax_actors.connection.link import Link
from sixmax_actors.connection.resync import Resync
from sixmax_schemas.client import Act
from sixmax_schemas.decision import DecisionRecord, DecisionSnapshot
from sixmax_schemas.events import ActionSent
from sixmax_schemas.frames import PlayerAction
from sixmax_schemas.requests import Decide, Decided

TURN_CLOCK_S = 45.0
_SEND_MARGIN_S = 3.0
_LEAST_BUDGET_S = 1.0
_ACK_S = 5.0
_MOST_SENDS = 6
_MOST_RESYNCS_A_HAND = 3

_BAD_ACTION = frozenset({"invalid_action", "invalid_message"})
_BAD_ENVELOPE = frozenset({"missing_action_id", "legacy_action_protocol", "action_id_conflict"})
_OUT_OF_DATE = frozenset({"stale_turn_token", "stale_hand_action", "not_your_turn", "no_hand_in_progress"})
REJECTIONS = _BAD_ACTION | _BAD_ENVELOPE | _OUT_OF_DATE


@dataclass(slots=True)
class _Turn:
    snapshot: DecisionSnapshot
    opened_at: float
    record: DecisionRecord
    """The ladder's own answer, until the policy gives a better one."""
    act: Act | None = None
    sends: int = 0
    in_flight: bool = False
    """Sent, with no reason yet to think it lost."""
    reported: bool = False
    retried: bool = False


class Turns:
    def __init__(self, agenda: Agenda, link: Link, resync: Resync, budget_s: float) -> None:
        self._agenda, self._link, self._resync = agenda, link, resync
        self._budget_s = budget_s
        self._turn: _Turn | None = None
        self._resynced: list[str] = []

    @property
    def is_open(self) -> bool:
        return self._turn is not None

    def open(self, snapshot: DecisionSnapshot, running_for_s: float = 0.0) -> None:
        """`running_for_s` is the most that the venue's clock can have run before the bot heard of it."""
        agenda = self._agenda
        self.close()
        turn = self._turn = _Turn(snapshot, agenda.now, settle(snapshot, None))
        if not playable(snapshot):
            self._answer(turn, turn.record)
            return
        budget_s = min(self._budget_s, max(_LEAST_BUDGET_S, TURN_CLOCK_S - _SEND_MARGIN_S - running_for_s))
        agenda.at("budget", agenda.now + budget_s, lambda: self._run_out(turn, budget_s))
        agenda.put(Decide(snapshot, budget_s - min(0.25, budget_s / 10)))

    def decided(self, snapshot: DecisionSnapshot, decided: Decided | None, error: str = "") -> None:
        turn = self._turn
        if turn and turn.snapshot is snapshot and turn.act is None:
            self._answer(turn, settle(snapshot, decided, error=error))

    def _run_out(self, turn: _Turn, budget_s: float) -> None:
        error = f"the policy gave no answer in {budget_s:g} s"
        self._agenda.report("deadline_miss", error)
        self._answer(turn, replace(turn.record, error=error))

    def _answer(self, turn: _Turn, record: DecisionRecord) -> None:
        self._agenda.cancel("budget")
        turn.record, turn.reported = replace(record, elapsed_s=self._agenda.now - turn.opened_at), False
        snapshot = turn.snapshot
        turn.act = Act(snapshot.hand_id, snapshot.turn_token, str(uuid4()), record.action, record.amount)
        self._send(turn)

    def _send(self, turn: _Turn) -> None:
        if turn.act is None or not self._link.up or turn.sends >= _MOST_SENDS:
            return
        turn.sends += 1
        turn.in_flight = True
        self._link.send(turn.act)
        self._agenda.unless_answered("ack", _ACK_S, lambda: self._resync.ask("an action went unanswered"))
        if not turn.reported:
            turn.reported = True
            self._agenda.put(ActionSent(turn.record))

    def doubt(self) -> None:
        """From now on, the same token on offer means that the answer was lost."""
        self._agenda.cancel("ack")
        if self._turn:
            self._turn.in_flight = False

    def offered(self, token: str) -> None:
        turn = self._turn
        if turn and turn.snapshot.turn_token == token and not turn.in_flight:
            self._send(turn)

    def resend(self) -> None:
        if self._turn and self._turn.in_flight:
            self._send(self._turn)

    def acknowledged(self, action_id: str | None) -> None:
        turn = self._turn
        if turn and turn.act and action_id == turn.act.client_action_id:
            self.close()

    def saw_action(self, frame: PlayerAction) -> None:
        turn = self._turn
        if turn and frame.seat == turn.snapshot.seat:
            ours = turn.act is not None and frame.action_id == turn.act.client_action_id
            self.close(timed_out=bool(frame.reason) and not ours)

    def hand_ended(self, hand_id: str) -> None:
        if self._turn and self._turn.snapshot.hand_id == hand_id:
            self.close()

    def close(self, *, timed_out: bool = False) -> None:
        turn, self._turn = self._turn, None
        self._agenda.cancel("budget", "ack")
        if turn and (timed_out or not turn.sends):
            self._agenda.report("turn_timeout", "the turn passed with no action from the bot")

    def rejected(self, code: str) -> None:
        turn = self._turn
        if turn is None or turn.act is None or not turn.in_flight:
            return
        if code in _OUT_OF_DATE or turn.retried:
            self._wait_for_offer(turn, turn.act, code)
            return
        turn.retried = True
        if code in _BAD_ENVELOPE:
            turn.act = replace(turn.act, client_action_id=str(uuid4()))
            self._send(turn)
            return
        intent = check_or_fold(turn.snapshot)
        error = f"the server refused {turn.act.action}: {code}"
        record = replace(turn.record, intent=intent, action=intent.action, amount=None)
        self._answer(turn, replace(record, rung="check_fold", error=error))

    def _wait_for_offer(self, turn: _Turn, act: Act, code: str) -> None:
        self.doubt()
        turn.act = replace(act, client_action_id=str(uuid4()))
        self._resynced = [hand_id for hand_id in self._resynced if hand_id == act.hand_id]
        if len(self._resynced) < _MOST_RESYNCS_A_HAND and code not in _BAD_ENVELOPE:
            self._resynced.append(act.hand_id)
            self._resync.ask(code)

    def stop_retrying(self) -> None:
        self.doubt()
        if self._turn and self._turn.sends:
            self._turn.sends = _MOST_SENDS
