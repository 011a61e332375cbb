"""Getting a seat, keeping it and giving it up, with one message for each change of state."""

from collections.abc import Callable
from typing import Literal

from sixmax_actors.connection.effects import Agenda, Reply
from sixmax_actors.connection.limits import Backoff, Calls
from sixmax_actors.connection.link import Link
from sixmax_actors.connection.resync import Resync
from sixmax_actors.connection.seating.bankroll import LEAST_BUY_IN, Bankroll
from sixmax_actors.connection.table.tracker import Table
from sixmax_schemas.client import JoinLobby, LeaveTable, SetAutoRebuy
from sixmax_schemas.connection import ActiveGame

Phase = Literal["new", "away", "joining", "queued", "seated", "leaving"]

_ANSWER_S = 10.0
# After a table closes the venue has been seen to queue its players itself, within this time.
_REQUEUE_S = 3.0
# The venue can remove a bot and leave its socket open and silent. No hand is quiet for this long.
_SILENCE_S = 180.0
_LEAVE_PENDING_S = 180.0
_SILENCES_BEFORE_REJOINING = 10
_HANDS_WATCHED_BEFORE_REJOINING = 4


class Lobby:
    def __init__(
        self,
        agenda: Agenda,
        link: Link,
        calls: Calls,
        table: Table,
        resync: Resync,
        buy_in: int | None,
        on_gone: Callable[[], None],
    ) -> None:
        self._agenda, self._link, self._calls = agenda, link, calls
        self._table, self._resync, self._on_gone = table, resync, on_gone
        self.bankroll = Bankroll(agenda, link, calls, buy_in, self._join)
        self.phase: Phase = "new"
        self.for_good = False
        """Once out of its seat, the bot stops."""
        self.leaving_why = ""
        self._stay_away_s = 0.0
        self._buy_in = LEAST_BUY_IN
        self._auto_rebuy_due = self._table_is_idle = False
        self._joins = Backoff(1, 60, first_is_free=True)
        self._changes = self._silences = self._hands_watched = 0

    @property
    def settled(self) -> bool:
        """Seated, with no plan to leave."""
        return self.phase == "seated" and not self.leaving_why

    def _enter(self, phase: Phase) -> None:
        self.phase = phase
        self._changes += 1
        self._silences = 0
        self.bankroll.cancel()
        self._agenda.cancel("lobby")

    def link_up(self) -> None:
        if self._table.seat is not None:
            self.seated()
            self._resync.ask("reconnected")
            if self._resync.unanswered:
                self.check_seat()
        elif self.phase in ("new", "seated"):
            self._agenda.enter("connecting", "asking the venue whether it holds a seat")
            self.check_seat()
        else:
            self.unseated()

    def link_down(self) -> None:
        self._enter(self.phase)
        self._agenda.cancel("silence")

    def heard(self) -> None:
        self._agenda.unless_answered("silence", _SILENCE_S, self._on_silence)

    def _on_silence(self) -> None:
        self.heard()
        self._silences += 1
        if self.phase == "queued" and self._silences >= _SILENCES_BEFORE_REJOINING:
            # Harmless if the bot is still in the queue, and the only way to find out.
            self.unseated("the queue has given no seat")
        elif self.phase in ("queued", "seated"):
            self._table_is_idle = self.phase == "seated"
            self._show_state()
            self.check_seat()

    def _show_state(self) -> None:
        """For a bot that is queued or seated."""
        if self.leaving_why:
            self._agenda.enter("leaving", self.leaving_why)
        elif self.phase == "queued":
            self._agenda.enter("lobby", "in the queue for a seat", until="silence")
        elif self._table_is_idle:
            why = "seated, but no hand is dealt: the table lacks players, or the season is ending"
            self._agenda.enter("playing", why, until="silence")
        else:
            self._agenda.enter("playing")

    def dealt_in(self) -> None:
        if self._table_is_idle and self.phase == "seated":
            self._table_is_idle = False
            self._show_state()

    def check_seat(self) -> None:
        changes = self._changes
        self._calls.make(
            "active_game", lambda reply: self._on_seat(reply) if changes == self._changes else None
        )

    def _on_seat(self, reply: Reply) -> None:
        game = reply.body
        if isinstance(game, ActiveGame) and game.playing and game.table_id:
            self.found_seat(game.table_id, "the venue holds a seat")
        elif (
            not isinstance(game, ActiveGame) and self._table.seat is not None and not self._resync.unanswered
        ):
            self.found_seat(self._table.table_id, "checking the seat")
        elif self.phase != "queued":
            self.unseated()

    def found_seat(self, table_id: str | None, why: str) -> None:
        if table_id is None:
            self.check_seat()
            return
        self.seated()
        if not self._resync.waiting or table_id != self._table.table_id:
            self._resync.ask(why, table_id)

    def seated(self) -> None:
        self._enter("seated")
        self.bankroll.seated()
        self._show_state()
        self._set_auto_rebuy()

    def unseated(self, why: str = "the bot has no seat", wait_s: float = 0.0) -> None:
        self._table.seat, self._hands_watched, self._table_is_idle = None, 0, False
        self._resync.cancel()
        self._enter("away")
        self._on_gone()
        if self.for_good or not self._link.up:
            return
        wait_s = max(wait_s, self._stay_away_s, self._joins.take())
        why, self.leaving_why, self._stay_away_s = self.leaving_why or why, "", 0.0
        self._agenda.after("lobby", wait_s, self.bankroll.find_buy_in)
        self._agenda.enter("lobby", why, until="lobby")

    def _join(self, buy_in: int) -> None:
        self._enter("joining")
        self._buy_in, self._auto_rebuy_due = buy_in, True
        self._link.send(JoinLobby(buy_in))
        self._set_auto_rebuy()
        self._agenda.unless_answered("lobby", _ANSWER_S, lambda: self.unseated("the lobby did not answer"))
        self._agenda.enter("lobby", "waiting for the lobby's answer", until="lobby")

    def _set_auto_rebuy(self) -> None:
        """Always after a join: the venue keeps the setting by season, and only a join registers a bot."""
        if self._auto_rebuy_due:
            self._auto_rebuy_due = False
            self._link.send(SetAutoRebuy(True))

    def queued(self) -> None:
        if self.phase in ("new", "away", "joining"):
            self._enter("queued")
            self._show_state()
            self._set_auto_rebuy()

    def buy_in_refused(self) -> None:
        if self.phase in ("joining", "queued"):
            self.bankroll.refused(self._buy_in)
            self.unseated(f"the balance does not cover a buy-in of {self._buy_in:,}")

    def not_registered(self) -> None:
        self._auto_rebuy_due = True
        if self.phase in ("away", "queued"):
            self.bankroll.cancel()
            self._agenda.after("lobby", self._joins.take(), lambda: self._join(self.bankroll.wanted))
            self._agenda.enter("lobby", "not yet registered for the season", until="lobby")

    def no_seat(self) -> None:
        """Out of any other phase this is a late answer to a leave, and must not undo a new join."""
        if self.phase in ("seated", "leaving"):
            self.unseated()

    def busted(self) -> None:
        if self.phase == "seated":
            self._agenda.after("lobby", _REQUEUE_S, self.check_seat)

    def table_closed(self) -> None:
        """The server queues the bot again by itself."""
        if self.phase == "leaving" or self.for_good:
            self._send_leave()
        else:
            self.unseated("the table has closed", _REQUEUE_S)

    def resend(self) -> None:
        if self.phase == "joining":
            self._join(self._buy_in)
        elif self.phase == "leaving":
            self._send_leave()

    def hand_played(self) -> None:
        self._joins.reset()
        self._hands_watched = 0

    def hand_watched(self) -> None:
        """A bot that was sat out, or removed unannounced, may still hear the table, so no silence tells."""
        self._hands_watched += 1
        if self._hands_watched >= _HANDS_WATCHED_BEFORE_REJOINING and self.settled:
            self.leave("the bot is not being dealt in")

    def leave(self, why: str, *, for_good: bool = False, stay_away_s: float = 0.0) -> None:
        """Give up the seat once the hand is over."""
        if self.for_good:
            return
        self.leaving_why, self.for_good, self._stay_away_s = why or "leaving", for_good, stay_away_s
        self._agenda.enter("leaving", why)
        if for_good and self.phase in ("joining", "queued") and self._link.up:
            self._send_leave()
        elif for_good and self.phase == "away":
            self.unseated()

    def leave_if_due(self) -> None:
        settled = self._link.up and not self._resync.waiting and not self._table.in_hand
        if self.leaving_why and self.phase == "seated" and settled:
            self._send_leave()

    def _send_leave(self) -> None:
        self._enter("leaving")
        self._link.send(LeaveTable())
        self._agenda.unless_answered("lobby", _ANSWER_S, self.check_seat)
        self._agenda.enter("leaving", self.leaving_why, until="lobby")

    def leave_pending(self) -> None:
        if self.phase in ("leaving", "joining"):
            self._enter("leaving")
            self._agenda.unless_answered("lobby", _LEAVE_PENDING_S, self.check_seat)
            self._agenda.enter(
                "leaving", self.leaving_why or "the venue is ending the last seat", until="lobby"
            )
