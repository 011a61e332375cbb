"""One bot's side of the protocol, with no socket or clock in it.

Set the time with `advance`, tell it what happened, then carry out what `take_effects` returns.
"""

from msgspec.structs import replace

from sixmax_actors.connection.effects import KEY_REFUSED, Agenda, Drop, Effect, Reply
from sixmax_actors.connection.limits import Calls
from sixmax_actors.connection.link import SEAT_HELD_S, Link
from sixmax_actors.connection.resync import Resync
from sixmax_actors.connection.rival import Rival
from sixmax_actors.connection.seating.bankroll import MOST_BUY_IN
from sixmax_actors.connection.seating.lobby import Lobby
from sixmax_actors.connection.seating.seat import Reseating, SeatChooser
from sixmax_actors.connection.seating.standing import Standings
from sixmax_actors.connection.table.tracker import Outcome, Table
from sixmax_actors.connection.turns import REJECTIONS, TURN_CLOCK_S, Turns
from sixmax_actors.connection.wire import MalformedFrame, UnknownFrame, decode_frame, hash_holds
from sixmax_schemas import frames as f
from sixmax_schemas.connection import ConnectionSetup
from sixmax_schemas.events import FrameSeen, HandFinished, HandOpened
from sixmax_schemas.hands import FinishedHand

_FATAL = {
    "auth_failed": KEY_REFUSED,
    "portfolio_pro_required": "an extra bot needs a Pro account: renew Pro, or take it out of the config",
    "scope_connection_already_active": "another connection of this owner's is already in the competition",
}
# The venue prompts about 3 s after the `table_state` that names the bot as the actor.
_PROMPT_DUE_S = 10.0
# The venue deals a street's card 3 s after it opens the street.
_CARD_DUE_S = 4.0
_CARD_RESYNC_S = 6.0
_KICKED_PAUSE_S = 30.0
_DETACH_S = 10.0


class Session:
    def __init__(self, setup: ConnectionSetup, now: float, chooser: SeatChooser | None = None) -> None:
        agenda = self.agenda = Agenda(setup.time_scale, now)
        table = self.table = Table(setup.seed, setup.hands_seen, setup.opened, setup.finished)
        self.calls = Calls(agenda)
        self.link = Link(agenda, setup, self._on_link_up, self._on_link_down)
        self._rival = Rival(agenda, self.link, self.calls)
        self._resync = Resync(agenda, self.link, table, lambda: self.turns.doubt())
        self.turns: Turns = Turns(agenda, self.link, self._resync, setup.budget_s)
        self._lobby = Lobby(agenda, self.link, self.calls, table, self._resync, setup.buy_in, self._on_gone)
        self._standings = Standings(agenda, self.calls, table, setup.seat.leaderboard)
        self._reseating = chooser and Reseating(agenda, self._lobby, self._standings, chooser)
        self._hands_left = setup.hands_left
        self._budget_s = setup.budget_s
        self._opened_id: str | None = None
        self._detaching = False
        self._in_step_at: float | None = None
        """When the bot last knew that it was missing no prompt."""
        self._key_has_worked = setup.key_has_worked
        """Before this connection began."""
        self.link.dial("opening the socket")
        if setup.hands_left is not None and setup.hands_left <= 0:
            self._lobby.leave("the last hand is played", for_good=True)

    def advance(self, now: float) -> None:
        self.agenda.now = now

    def take_effects(self) -> list[Effect]:
        agenda = self.agenda
        agenda.fire_due()
        if not self._detaching:
            self._lobby.leave_if_due()
        elif not self.turns.is_open or not self.link.up:
            agenda.enter("stopped", "the seat is kept")
        effects, agenda.effects = agenda.effects, []
        return effects

    def leave(self) -> None:
        """Finish the hand, give up the seat and stop."""
        self._lobby.leave("asked to stop", for_good=True)
        if not self.link.up:
            self._stop_unless_in_hand()
            if self.agenda.is_set("dial"):
                self.agenda.enter("leaving", "reconnecting to finish the hand", until="dial")

    def detach(self) -> None:
        """Answer any open turn, then stop and keep the seat."""
        self._detaching = True
        self.agenda.at("detach", self.agenda.now + self._budget_s + _DETACH_S, self.turns.close)

    def dropped(self, drop: Drop) -> None:
        """The socket has ended, or did not open."""
        link = self.link
        if drop.kind == "key_refused":
            self.agenda.enter("failed", drop.why)
        elif drop.kind == "closed_by_server" and link.up and self._lobby.phase != "leaving":
            # After a leave it means nothing: older servers close the socket then.
            self._rival.socket_closed(drop.why)
        else:
            link.closed(drop.why, too_often=drop.kind == "too_often", retry_after_s=drop.retry_after_s)
        if drop.kind == "blocked":
            self.agenda.report("blocked", drop.why)
            if not (link.was_up or self._key_has_worked):
                # Whether the venue itself ever refuses a key this way is not known, so ask it.
                self.calls.make("me", self._on_key_checked)

    def _on_key_checked(self, reply: Reply) -> None:
        if reply.refuses_key and not self.link.was_up:
            self.agenda.enter("failed", KEY_REFUSED)

    def _on_link_up(self) -> None:
        self._lobby.heard()
        self._lobby.link_up()
        self._standings.link_up()

    def _on_link_down(self) -> None:
        self.turns.doubt()
        self._resync.link_down()
        self._lobby.link_down()
        self._standings.link_down()
        self.agenda.cancel("prompt", "card")
        if self._lobby.for_good:
            self._stop_unless_in_hand()

    def _stop_unless_in_hand(self) -> None:
        """A hand in play is worth a reconnect. An idle seat is given back by the server anyway."""
        if not self.table.in_hand or self._rival.standing_by:
            self._stop()
        elif not self.agenda.is_set("give up"):
            self.agenda.unless_answered("give up", SEAT_HELD_S, self._stop)

    def _on_gone(self) -> None:
        self.turns.close()
        self._standings.left_table()
        self.agenda.cancel("prompt")
        if self._lobby.for_good:
            self._stop()

    def _stop(self) -> None:
        self._take(self.table.abandon())
        self.agenda.enter("stopped", self._lobby.leaving_why)

    def receive(self, text: str) -> None:
        agenda = self.agenda
        agenda.put(FrameSeen(text))
        self._lobby.heard()
        try:
            frame = decode_frame(text)
        except UnknownFrame as error:
            agenda.report("unknown_frame", str(error))
            return
        except MalformedFrame as error:
            self.unreadable(str(error))
            return
        self._apply(frame)
        if isinstance(frame, f.TableState | f.ResyncResponse) and not hash_holds(text):
            agenda.report("hash_mismatch")
            if self._lobby.phase == "seated":
                self._resync.hash_mismatched()

    def unreadable(self, why: str) -> None:
        """It may have been a prompt, so ask for the table."""
        self.agenda.report("malformed_frame", why)
        if self._lobby.phase in ("seated", "leaving"):
            self._resync.note_gap()
            self._resync.ask("a frame was unreadable")

    def _apply(self, frame: f.ServerFrame) -> None:
        table, lobby = self.table, self._lobby
        # A frame is news unless it repeats one that was applied already.
        news, had_seat = table.is_news(frame), table.seat is not None
        outcome = table.apply(frame)
        if isinstance(frame, f.ResyncResponse):
            self._on_resync(frame, outcome)
        elif isinstance(frame, f.Error | f.ActionRejected):
            self._on_error(frame)
        else:
            self._take(outcome)
            self._on_turn_frame(frame, news)
            if news or had_seat != (table.seat is not None):
                self._on_seat_frame(frame, had_seat)
        if not self._resync.waiting and self.link.up and lobby.phase == "seated":
            self._in_step_at = self.agenda.now
        self._note_opening()
        if not table.awaits_card:
            self.agenda.cancel("card")
        elif not self.agenda.is_set("card"):
            self.agenda.unless_answered("card", _CARD_DUE_S, self._ask_for_card)

    def _ask_for_card(self) -> None:
        """If a resync does not bring it either, the turn is played without it."""
        self._resync.ask("a board card did not come")
        self.agenda.unless_answered("card", _CARD_RESYNC_S, lambda: self._take(self.table.release_prompt()))

    def _on_turn_frame(self, frame: f.ServerFrame, news: bool) -> None:
        agenda = self.agenda
        if isinstance(frame, f.YourTurn):
            self.turns.offered(frame.turn_token)
        elif isinstance(frame, f.ActionAck):
            self.turns.acknowledged(frame.client_action_id)
        elif isinstance(frame, f.PlayerAction) and news:
            self.turns.saw_action(frame)
        elif isinstance(frame, f.TableState) and news:
            if frame.actor_seat is None or frame.actor_seat != self.table.seat or self.turns.is_open:
                agenda.cancel("prompt")
            elif not agenda.is_set("prompt"):
                agenda.unless_answered("prompt", _PROMPT_DUE_S, lambda: self._resync.ask("no prompt came"))

    def _on_seat_frame(self, frame: f.ServerFrame, had_seat: bool) -> None:
        lobby, has_seat = self._lobby, self.table.seat is not None
        match frame:
            case f.Connected():
                self.link.greeted()
            case f.LobbyJoined():
                lobby.queued()
            case f.TableJoined():
                self.link.greeted()
                self._sit_down()
            case f.TableClosed() if had_seat or lobby.phase == "leaving":
                lobby.table_closed()
            case f.SeasonEnded() if not has_seat:
                self._standings.new_season(frame.next_season_number)
                lobby.bankroll.expect(MOST_BUY_IN)
                lobby.unseated("the season has ended")
            case f.Busted():
                lobby.busted()
            case f.AutoRebuyScheduled():
                lobby.bankroll.rebuy_scheduled(frame.cooldown_seconds)
            case f.RebuyConfirmed():
                lobby.bankroll.rebuy_confirmed(frame.chip_balance)
            case f.PlayerLeft() if not has_seat and (had_seat or self.table.is_own(frame)):
                lobby.no_seat()
            case _ if has_seat and not had_seat and self.link.up and lobby.phase != "leaving":
                lobby.found_seat(self.table.table_id, "the table came unannounced")

    def _sit_down(self) -> None:
        self._resync.cancel()
        self._resync.note_joined()
        self._standings.sat_down()
        if self._lobby.phase != "leaving":
            self._lobby.seated()

    def _on_resync(self, response: f.ResyncResponse, outcome: Outcome) -> None:
        table, lobby, state = self.table, self._lobby, response.snapshot
        if response.table_id not in (None, table.table_id):
            return
        self._resync.answered()
        # Not scaled, because it comes off the decision budget, which is in real seconds.
        unheard_s = TURN_CLOCK_S / 2 if self._in_step_at is None else self.agenda.now - self._in_step_at
        self._take(outcome, unheard_s)
        if table.seat is None or state is None:
            lobby.no_seat()
            return
        self.agenda.cancel("give up")
        if lobby.phase not in ("seated", "leaving"):
            lobby.seated()
        if state.hero and state.hero.turn_token:
            self.turns.offered(state.hero.turn_token)
        elif state.actor_seat != table.seat and (state.table_seq or table.mark) + 1 >= table.mark:
            self.turns.close()

    def _take(self, outcome: Outcome, unheard_s: float = 0.0) -> None:
        for item in outcome:
            if isinstance(item, FinishedHand):
                self._on_hand(replace(item, season=self._standings.season))
            else:
                self.agenda.cancel("prompt")
                self.turns.open(item, unheard_s)

    def _on_hand(self, hand: FinishedHand) -> None:
        self.turns.hand_ended(hand.hand_id)
        self.agenda.put(HandFinished(hand))
        if hand.hero_seat is not None:
            self._count_played(hand)
        else:
            self._lobby.hand_watched()
        if self._reseating:
            self._reseating.after_hand(hand)

    def _count_played(self, hand: FinishedHand) -> None:
        stack = next((p.final_stack for p in hand.players if p.seat == hand.hero_seat), None)
        self._standings.hand_played(hand, stack)
        if stack is not None:
            balance = self._standings.balance
            self._lobby.bankroll.expect(MOST_BUY_IN if balance is None else balance + stack)
            self.link.proved_healthy()
            self._lobby.hand_played()
        if self._hands_left is not None:
            self._hands_left -= 1
            if self._hands_left == 0:
                self._lobby.leave("the last hand is played", for_good=True)

    def _note_opening(self) -> None:
        hand = self.table.hand
        if hand and hand.hand_id != self._opened_id and hand.hero_seat in hand.start_stacks:
            self._opened_id, seat = hand.hand_id, hand.hero_seat or 0
            self._lobby.dealt_in()
            self.agenda.put(HandOpened(hand.hand_id, hand.start_stacks[seat], seat))
            self._standings.hand_opened(hand.start_stacks[seat])

    def _on_error(self, frame: f.Error | f.ActionRejected) -> None:
        agenda, lobby, details = self.agenda, self._lobby, frame.details or {}
        code = frame.code or str(details.get("code", ""))
        text = (frame.message if isinstance(frame, f.Error) else frame.reason) or ""
        expected = code in ("leave_pending", "already_in_lobby") or (
            code == "not_at_table" and lobby.phase != "seated"
        )
        if not expected:
            agenda.report(
                "server_error" if isinstance(frame, f.Error) else "rejected_action", f"{code}: {text}"
            )
        match code:
            case _ if code in _FATAL:
                agenda.enter("failed", _FATAL[code])
            case _ if code in REJECTIONS:
                self.turns.rejected(code)
            # One code covers two limits, and only its text tells them apart.
            case "rate_limited" if "connect" in text.lower() and "message" not in text.lower():
                self.link.hang_up("the server refused one more connection attempt", too_often=True)
            case "rate_limited":
                self.link.pause(1)
                self.turns.resend()
                self._resync.resend()
                lobby.resend()
            case "already_seated" if lobby.phase != "leaving":
                table_id = frame.table_id or details.get("table_id")
                lobby.found_seat(table_id if isinstance(table_id, str) else None, code)
            case "already_in_lobby":
                lobby.queued()
            case "not_at_table" | "table_not_found":
                lobby.no_seat()
            case "leave_pending":
                lobby.leave_pending()
            case "insufficient_funds" | "insufficient_season_chips":
                lobby.buy_in_refused()
            case "cannot_rebuy":
                lobby.bankroll.rebuy_refused()
            case "not_registered_for_season":
                lobby.not_registered()
            case "flood_warning":
                self.turns.stop_retrying()
            case "flood_kick":
                lobby.unseated("removed for too many invalid actions", _KICKED_PAUSE_S)
