"""What one bot knows of its table: frames in, turns and finished hands out.

Everything that can change a snapshot is decided here from the frames alone, so that a recording,
reconnects included, gives the same snapshots as live play did.
"""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from sixmax_actors.connection.table.betting import SEATS
from sixmax_actors.connection.table.hand import TrackedHand, name_of
from sixmax_actors.connection.table.result import finish_hand
from sixmax_actors.connection.table.snapshot import take_snapshot
from sixmax_actors.connection.wire import FrameError, decode_frame
from sixmax_schemas import frames as f
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.events import HandOpened
from sixmax_schemas.hands import FinishedHand

Outcome = tuple[DecisionSnapshot | FinishedHand, ...]

_HAND_FRAMES = frozenset(
    {f.PlayerAction, f.TableState, f.CommunityCards, f.YourTurn, f.HoleCards, f.HandStart, f.HandResult}
)
# Only a seated bot gets these, so one from another table means that the bot has been moved.
_SEATED_FRAMES = frozenset({f.TableJoined, f.HandStart, f.YourTurn, f.TableState, f.ResyncResponse})
# These are about the bot and not a table, so they count whatever envelope they come in.
_ACCOUNT_FRAMES = frozenset(
    {f.Connected, f.LobbyJoined, f.Busted, f.AutoRebuyScheduled, f.RebuyConfirmed, f.SeasonEnded, f.Error}
)
_ROSTER_FRAMES = frozenset({f.PlayerJoined, f.PlayerLeft})
_REMEMBERED = 256
_MAX_OPEN_HANDS = 8


class Table:
    def __init__(
        self,
        seed: int = 0,
        hands_seen: int = 0,
        opened: HandOpened | None = None,
        finished: Iterable[str] = (),
    ) -> None:
        """`opened` and `finished` (the latest hand ids) carry on from before a restart."""
        self.seed = seed
        self.hands_seen = hands_seen
        self.name: str | None = None
        self.table_id: str | None = None
        self.seat: int | None = None
        self.mark = -1
        """The highest sequence number seen at this table."""
        self.hand: TrackedHand | None = None
        self.roster: dict[int, tuple[str, int]] = {}
        self._blinds = (10, 20)
        self._finished = dict.fromkeys(finished)
        self._resumes_after = next(reversed(self._finished), None)
        """The last hand reported before a restart. Whatever a replay shows after it was missed."""
        self._former_marks: dict[str | None, int] = {}
        self._marks_before_connecting: dict[str | None, int] = {}
        self._open: dict[str, TrackedHand] = {}
        self._opened = opened
        self._joined_during: str | None = None
        self._ended_season: int | None = None
        self._reconnecting = False
        self._settled_seq: int | None = None
        """No hand that ended at or before this is still to be reported."""
        if opened and opened.hand_id not in self._finished:
            cut = self._open[opened.hand_id] = TrackedHand(opened.hand_id, {}, self._blinds)
            cut.hero_seat = opened.seat

    def apply(self, frame: f.ServerFrame) -> Outcome:
        """Usually nothing. Each prompt and each hand comes out once."""
        if type(frame) in _ACCOUNT_FRAMES:
            return self._apply_to_seats(frame)
        if self._counts_afresh(frame):
            self._forget_numbers(frame.table_id or self.table_id)
        outcome: Outcome = ()
        if frame.table_id != self.table_id and frame.table_id is not None:
            if not self.is_news(frame):
                return ()
            outcome = self._move_to(frame.table_id)
        seq = frame.table_seq
        late = seq is not None and seq <= self.mark
        if seq is not None and not late:
            self.mark = seq
            if self._settled_seq is None and type(frame) is not f.ResyncResponse:
                self._settled_seq = seq - 1
        if type(frame) in _HAND_FRAMES:
            return outcome + self._apply_to_hand(frame, late)
        if type(frame) is f.ResyncResponse:
            return outcome + self._resync(frame)
        return outcome if late and self.seat is not None else outcome + self._apply_to_seats(frame)

    @property
    def in_hand(self) -> bool:
        """Whether the bot was dealt into a hand that has not ended."""
        return self.seat is not None and self.hand is not None and self.hand.hero_seat is not None

    @property
    def awaits_card(self) -> bool:
        """Whether a resync has offered a turn on a street whose card has yet to come."""
        return self.hand is not None and self.hand.held_prompt is not None

    def release_prompt(self) -> Outcome:
        """The turn that awaits a card, if any, on the board as it is."""
        hand = self.hand
        return self._prompt(hand, hand.held_prompt) if hand and hand.held_prompt else ()

    def is_news(self, frame: f.ServerFrame) -> bool:
        """False for a repeat, and for a straggler from a table that the bot has left."""
        if type(frame) in _ACCOUNT_FRAMES or self._counts_afresh(frame):
            return True
        seq = frame.table_seq
        if frame.table_id is None or frame.table_id == self.table_id:
            return seq is None or seq > self.mark
        if self.table_id is not None and type(frame) not in _SEATED_FRAMES:
            return False
        return seq is None or seq > self._former_marks.get(frame.table_id, -1)

    def is_own(self, left: f.PlayerLeft) -> bool:
        if left.name is not None and self.name is not None:
            return left.name == self.name
        return left.seat is not None and left.seat == self.seat

    def abandon(self, *, but: TrackedHand | None = None) -> tuple[FinishedHand, ...]:
        """Give up on the results of unfinished hands. They come out unpriced."""
        hands = [self._finish(hand, None) for hand in list(self._open.values()) if hand is not but]
        return tuple(hand for hand in hands if hand is not None)

    def _counts_afresh(self, frame: f.ServerFrame) -> bool:
        """Whether a low number is no repeat, but a table that has begun counting again under its old id."""
        if type(frame) not in (f.HandStart, f.ResyncResponse) or frame.table_seq is None:
            return False
        table_id = frame.table_id or self.table_id
        if type(frame) is f.ResyncResponse:
            # An answer on this socket cannot be older than what came on the last one.
            return frame.table_seq < self._marks_before_connecting.get(table_id, -1)
        mark = self.mark if table_id == self.table_id else self._former_marks.get(table_id, -1)
        known = frame.hand_id is None or frame.hand_id in self._open or frame.hand_id in self._finished
        return frame.table_seq <= mark and not known

    def _forget_numbers(self, table_id: str | None) -> None:
        self._former_marks.pop(table_id, None)
        self._marks_before_connecting.pop(table_id, None)
        if table_id == self.table_id:
            self.mark, self._settled_seq = -1, None
            for hand in self._open.values():
                hand.renumber()

    def _move_to(self, table_id: str) -> Outcome:
        outcome: Outcome = ()
        if self.table_id is not None:
            outcome = self.abandon()
            self._former_marks[self.table_id] = self.mark
            if len(self._former_marks) > _REMEMBERED:
                del self._former_marks[next(iter(self._former_marks))]
            self.seat, self.roster = None, {}
        self.table_id, self.mark, self._settled_seq = table_id, -1, None
        return outcome

    def _apply_to_seats(self, frame: f.ServerFrame) -> Outcome:
        match frame:
            case f.Connected():
                self.name = frame.name or self.name
                self._reconnecting = True
                self._marks_before_connecting = {**self._former_marks, self.table_id: self.mark}
            case f.TableJoined():
                self.seat = frame.seat if frame.seat in SEATS else None
                self._read_roster(frame.players or ())
                self._joined_during, self._reconnecting = frame.hand_id, False
                self._resumes_after = None
                return self.abandon()
            case f.PlayerJoined() if frame.seat in SEATS:
                joined = (name_of(frame.seat, frame.name), frame.stack or 0)
                self.roster = {**self.roster, frame.seat: joined}
            case f.PlayerLeft():
                self.roster = {seat: known for seat, known in self.roster.items() if seat != frame.seat}
                if self.is_own(frame):
                    self.seat = None
            case f.ChipsSkimmed() if self.seat in self.roster and frame.new_stack is not None:
                self.roster = {**self.roster, self.seat: (self.roster[self.seat][0], frame.new_stack)}
            case f.SeasonEnded() if frame.season_number is None or frame.season_number != self._ended_season:
                self.seat, self._ended_season = None, frame.season_number
                return self.abandon()
            case f.TableClosed():
                self.seat = None
                return self.abandon()
        return ()

    def _read_roster(self, seats: Iterable[f.Seat | f.ListedPlayer]) -> None:
        # Replaced and never changed, so that a hand can keep the one that it began with.
        self.roster = {s.seat: (s.name, s.stack or 0) for s in seats if s.name and s.seat in SEATS}

    def _apply_to_hand(self, frame: f.ServerFrame, late: bool) -> Outcome:
        outcome: Outcome = ()
        hand = self.hand
        if type(frame) is not f.PlayerAction and not late:
            self._read_seat(frame)
        if hand is None or frame.hand_id != hand.hand_id:
            hand, outcome = self._find_hand(frame, late)
            if hand is None:
                return outcome
        return outcome + self._feed(hand, frame)

    def _read_seat(self, frame: f.ServerFrame) -> None:
        seat = None
        if type(frame) is f.TableState:
            seat = frame.hero.seat if frame.hero else None
            if frame.seats and (frame.street == "idle" or self.hand is None or self._reconnecting):
                self._read_roster(frame.seats)
        elif type(frame) is f.YourTurn or type(frame) is f.HandStart:
            seat = frame.seat
        if seat is not None and seat in SEATS:
            self.seat = seat

    def _find_hand(self, frame: f.ServerFrame, late: bool) -> tuple[TrackedHand | None, Outcome]:
        """The hand of a frame that does not name the current one, and any hands that it shows are over."""
        hand_id, current, starts = frame.hand_id, self.hand, type(frame) is f.HandStart
        if hand_id in self._finished:
            return None, ()
        if hand_id in self._open:
            if not late:
                self.hand = self._open[hand_id]
            return self._open[hand_id], ()
        if current and not starts and (hand_id is None or current.unnamed):
            if hand_id is not None:
                self._open[hand_id] = self._open.pop(current.hand_id)
                current.hand_id, current.unnamed = hand_id, False
            return current, ()
        if late or not _can_open_hand(frame):
            return None, ()
        # After a reconnect the replay may yet bring the result of the hand before.
        give_up = (starts and not self._reconnecting) or len(self._open) >= _MAX_OPEN_HANDS
        outcome = self.abandon() if give_up else ()
        self.hand = self._open_hand(hand_id or f"unnamed-{self.hands_seen + len(self._open) + 1}")
        self.hand.unnamed = hand_id is None
        return self.hand, outcome

    def _open_hand(self, hand_id: str) -> TrackedHand:
        hand = self._open[hand_id] = TrackedHand(hand_id, self.roster, self._blinds)
        return hand

    def _feed(self, hand: TrackedHand, frame: f.ServerFrame) -> Outcome:
        if type(frame) is f.YourTurn:
            return self._prompt(hand, frame)
        if type(frame) is f.HandResult:
            return self._read_result(hand, frame)
        hand.add(frame)
        if hand.hero_seat is None and _shows_hero_dealt(frame, hand, self.seat):
            hand.hero_seat = self.seat
        return self.release_prompt() if hand.held_prompt and hand.board_is_dealt else ()

    def _prompt(self, hand: TrackedHand, prompt: f.YourTurn) -> Outcome:
        overtaken = prompt.table_seq is not None and prompt.table_seq < hand.last_action_seq
        if prompt.turn_token in hand.tokens or overtaken or hand is not self.hand:
            if prompt is hand.held_prompt:
                hand.held_prompt = None
            return ()
        hand.held_prompt = None
        if self.seat is None:
            named = (p.seat for p in prompt.players or () if p.name == self.name and p.seat in SEATS)
            self.seat = next(named, 0)
        hand.hero_seat = self.seat
        hand.add(prompt)
        snapshot = take_snapshot(hand, prompt, self.seat, self.seed, self.hands_seen)
        if snapshot is None:
            return ()
        hand.tokens.add(prompt.turn_token)
        return (snapshot,)

    def _read_result(self, hand: TrackedHand, result: f.HandResult) -> Outcome:
        finals = result.final_stacks or {}
        if hand.hero_seat is None and not hand.seen_state:
            if hand.hand_id == self._joined_during:
                # Who held which seat in it is not known.
                self._finish(hand, None)
                return ()
            if self.seat in finals:
                hand.hero_seat = self.seat
        outcome: Outcome = ()
        if hand is self.hand and not self._reconnecting:
            outcome = self.abandon(but=hand) if len(self._open) > 1 else ()
            self._settled_seq = self.mark
        self.roster = {seat: (name, finals.get(seat, stack)) for seat, (name, stack) in self.roster.items()}
        finished = self._finish(hand, result)
        return (*outcome, finished) if finished else outcome

    def _finish(self, hand: TrackedHand, result: f.HandResult | None) -> FinishedHand | None:
        del self._open[hand.hand_id]
        self._finished[hand.hand_id] = self._resumes_after = None
        if len(self._finished) > _REMEMBERED:
            del self._finished[next(iter(self._finished))]
        if hand is self.hand:
            self.hand = None
        self._blinds = (hand.small_blind, hand.big_blind)
        if result is None and hand.hero_seat is None:
            return None
        self.hands_seen += 1
        kept = self._opened.start_stack if self._opened and self._opened.hand_id == hand.hand_id else None
        return finish_hand(
            hand, result, number=self.hands_seen, table_id=self.table_id or "", hero_start_stack=kept
        )

    def _resync(self, response: f.ResyncResponse) -> Outcome:
        state = response.snapshot if response.role in ("player", None) else None
        hand_id = state and (state.hand_id or response.hand_id)
        if self.hand:
            self.hand.held_prompt = None
        if state and state.hero and state.hero.seat in SEATS:
            self.seat = state.hero.seat
        outcome = self._move_to(state.table_id) if state and state.table_id and not self.table_id else ()
        stale = state is not None and state.table_seq is not None and state.table_seq + 1 < self.mark
        if state and not stale:
            if self.hand and hand_id not in (None, self.hand.hand_id) and not self.hand.unnamed:
                self.hand = None
            outcome += self._apply_to_hand(replace(state, hand_id=hand_id), late=False)
        current, self._reconnecting = self.hand, True
        outcome += self._replay(response.replayed_events or ())
        self.mark = max(self.mark, response.to_table_seq or -1, (state and state.table_seq) or -1)
        self._reconnecting, self._settled_seq = False, self.mark
        if state is None:
            self.seat = None
            return outcome + self.abandon()
        if not stale:
            self._read_seat(state)
        outcome += self.abandon(but=current)
        hero, hand = state.hero, self.hand
        if hero and hero.turn_token and hero.valid_actions and hand and hand_id in (None, hand.hand_id):
            hand.held_prompt = f.YourTurn(hero.turn_token, hero.valid_actions, table_seq=state.table_seq)
            # The venue opens a street some seconds before it deals the card.
            if hand.board_is_dealt or hero.turn_token in hand.tokens:
                outcome += self.release_prompt()
        return outcome

    def _replay(self, events: tuple[object, ...]) -> Outcome:
        """Use missed events for history. Hands from before this bot's time, or already told, are left out."""
        outcome: Outcome = ()
        floor = self._settled_seq
        for frame in _decode_all(events):
            seq = frame.table_seq or 0
            hand = self._open.get(frame.hand_id or "")
            known = hand is not None or (frame.hand_id is not None and frame.hand_id == self._resumes_after)
            if known and (floor is None or seq <= floor):
                floor = seq
            missed = floor is not None and seq > floor
            if type(frame) not in _HAND_FRAMES:
                outcome += self._apply_to_seats(frame) if missed and type(frame) in _ROSTER_FRAMES else ()
                continue
            if hand is None and missed and frame.hand_id and frame.hand_id not in self._finished:
                hand = self._open_hand(frame.hand_id) if _can_open_hand(frame) else None
            if hand is not None and type(frame) is not f.YourTurn:
                outcome += self._feed(hand, frame)
        return outcome


def _decode_all(events: tuple[object, ...]) -> list[f.ServerFrame]:
    frames = []
    for event in events:
        with suppress(FrameError):
            if isinstance(event, dict):
                frames.append(decode_frame(event))
    return sorted(frames, key=lambda frame: frame.table_seq or 0)


def _can_open_hand(frame: f.ServerFrame) -> bool:
    if type(frame) is f.TableState:
        return frame.street != "idle" and bool(frame.seats or frame.hero)
    return frame.hand_id is not None or type(frame) in (f.HandStart, f.HoleCards, f.YourTurn)


def _shows_hero_dealt(frame: f.ServerFrame, hand: TrackedHand, seat: int | None) -> bool:
    if type(frame) is f.TableState:
        return hand.seen_state and any(s.seat == seat and s.in_hand for s in frame.seats or ())
    return type(frame) is f.HoleCards
