"""One client's table, from sitting down to leaving. All clients are one owner's, so no two share one."""

import asyncio
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sixmax.arena.account import ArenaAccount, new_id
from sixmax.arena.clock import Clock
from sixmax.arena.house import Seating
from sixmax.arena.ledger import LedgerHand
from sixmax.arena.season import ArenaSeason
from sixmax.arena.settings import ACTION_PAUSE_S, MISSED_HANDS_LIMIT, ArenaSettings
from sixmax.arena.wire import Json, Stream
from sixmax.simulator.fields import get_field
from sixmax.simulator.rules import Hand, next_button, shuffle
from sixmax.simulator.view import BETWEEN_HANDS_S, SeatView
from sixmax_schemas import frames
from sixmax_schemas.frames import ServerFrame
from sixmax_schemas.poker import Action

Departure = Literal["left", "disconnected", "busted", "closed", "unannounced"]

STALL_S = 5.0
MOST_MOVES_BEFORE_JOINING = 10
MID_HAND_ARRIVALS = 0.25


@dataclass
class OpenPrompt:
    token: str
    over: asyncio.Event = field(default_factory=asyncio.Event)
    delivered: bool = False
    cut_off: bool = False
    resynced_or_over: asyncio.Event = field(default_factory=asyncio.Event)


class LobbyFaults(NamedTuple):
    """The faults that strike at a table but reach beyond it, which the lobby carries out."""

    restart: Callable[[], None]
    second_client: Callable[[ArenaAccount], None]


class ArenaTable:
    def __init__(
        self,
        account: ArenaAccount,
        buy_in: int,
        season: ArenaSeason,
        settings: ArenaSettings,
        clock: Clock,
        lobby_faults: LobbyFaults,
    ) -> None:
        self._account = account
        self._season = season
        self._settings = settings
        self._clock = clock
        self._lobby_faults = lobby_faults
        # The cards have numbers of their own, so that how the client plays changes no later deal.
        self._cards, self._ids, self._rng = (random.Random(account.rng.getrandbits(64)) for _ in range(3))
        self._seating = Seating(get_field(settings.field), self._rng)
        self.seat = self._seating.client_seat
        self.table_id = new_id(self._ids)
        self._stream = Stream(self.table_id, self._ids.randrange(1_000_000))
        self._button = self._rng.choice(sorted(self._seating.bots))
        self.view: SeatView | None = None
        self.turn: OpenPrompt | None = None
        self.in_hand = False
        """Whether the client was dealt into a hand that has no result yet."""
        self.leaving: Departure | None = None
        self._evicted = False
        self._missed_hands = 0
        self._hand_seed = 0
        self._last_prompt: Json | None = None
        self._sit_down(buy_in)

    @property
    def stack(self) -> int:
        return self._seating.stacks[self.seat]

    async def play(self) -> Departure | None:
        """Deal until the client's seat is due to be given up, or with None, until no more hands are due."""
        if self.view is not None:
            await self._play_out(self.view)
        while not (departure := self._departure()):
            await self._clock.pause(BETWEEN_HANDS_S)
            await asyncio.sleep(0)
            if self._season.winding_down or self._account.hands_seen == self._settings.hands:
                return None
            await self._play_hand()
        return departure

    def show(self, *seen: ServerFrame) -> None:
        for frame in seen:
            self._account.send(self._stream.stamp(frame))

    def show_state(self) -> None:
        if self.view is not None:
            self.show(self.view.state())

    def resync(self, last_table_seq: int) -> None:
        state = frames.TableState("idle", hero=frames.Hero(self.seat))
        if self.view is not None:
            state = self.view.state(self.turn.token if self.turn else None)
        if self.turn is not None:
            self.turn.delivered = True
            self.turn.resynced_or_over.set()
        self._account.send(self._stream.resync(state, last_table_seq))

    def answer(self, action: Action, amount: int | None, action_id: str) -> None:
        """Play the open turn with an action that is known to be legal."""
        self._account.ledger.answered += 1
        self._missed_hands = 0
        self.show(frames.ActionAck(action_id, "accepted"))
        self._end_turn(action, amount, action_id, None)

    def replace_token(self) -> None:
        if self.turn is not None:
            self.turn.token = new_id(self._ids)

    def fold_for_second_client(self) -> None:
        if self.view is not None:
            self._account.ledger.shared.add(self.view.hand_id)
        if self.turn is not None:
            self._account.ledger.excused += 1
            self._end_turn("fold", None, new_id(self._ids), None)

    def evict(self, departure: Departure) -> None:
        """Fold for the client from now on, and give up its seat after the hand."""
        self.leaving, self._evicted = departure, True
        self._time_out()

    def abandon(self) -> None:
        """A hand still in play is void: `stack` is what the client had before it."""
        if self.in_hand and self.view is not None:
            self._account.ledger.voided.append(self.view.hand_id)
        self._account.ledger.excused += self.turn is not None
        self.turn = None

    def _sit_down(self, buy_in: int) -> None:
        """As at the venue, the client arrives during a hand that it is not in, or just after one."""
        seating = self._seating
        if len(seating.bots) > 1:
            hand = self._deal()
            for _ in range(self._rng.randrange(MOST_MOVES_BEFORE_JOINING)):
                if hand.actor is not None:
                    self._move_house_bot(hand, hand.actor)
            self._watch(hand).dealt()
        seating.seat_client(self._account.name, buy_in)
        if self.view is not None:
            self.view.sit(seating.listed(self.seat))
            if self.view.hand.actor is None:
                self._settle(self.view.hand)
        self.show(frames.TableJoined(self.seat, seating.players()))
        if self.view is not None:
            self.show(self.view.state(next_hand_in_s=BETWEEN_HANDS_S))

    def _deal(self) -> Hand:
        self._button = next_button(self._seating.stacks, self._button)
        self._hand_seed = self._cards.getrandbits(63)
        return Hand(self._seating.stacks, self._button, shuffle(self._cards))

    def _watch(self, hand: Hand) -> SeatView:
        self.view = SeatView(hand, self.seat, self._seating.players(), self.table_id, new_id(self._cards))
        self._stream.begin_hand(self.view.hand_id)
        return self.view

    async def _play_hand(self) -> None:
        account, seen = self._account, self._account.reachable
        account.faults.begin_hand()
        view = self._watch(self._deal())
        if account.faults.strikes("absent_player"):
            view.disconnected = (min(self._seating.bots),)
        self.in_hand = True
        self.show(*view.opening())
        self._welcome(MID_HAND_ARRIVALS)
        await self._bet(view)
        self.in_hand = False
        account.entry.hands_played += 1
        account.hands_seen += seen
        profit = view.hand.settle().final_stacks[self.seat] - self.stack
        account.entry.hands_won += profit > 0
        account.ledger.hands.append(LedgerHand(view.hand_id, profit, seen))
        self._finish(view)

    async def _play_out(self, view: SeatView) -> None:
        """The hand that the client walked in on."""
        if view.hand.actor is None:
            self._change_seats(view)
        else:
            await self._bet(view)
            self._finish(view)

    async def _bet(self, view: SeatView) -> None:
        hand = view.hand
        while hand.actor is not None:
            await self._clock.pause(ACTION_PAUSE_S)
            if hand.actor == self.seat:
                await self._ask_client(view)
            else:
                self.show(*view.dealt())
                self._move_house_bot(hand, hand.actor)
                self.show(*view.acted(new_id(self._ids)))
        self.show(*view.dealt())

    def _move_house_bot(self, hand: Hand, seat: int) -> None:
        action, amount = self._seating.bots[seat].act(hand, self._hand_seed, self._seating.names)
        # The venue's players mostly go all in by raising their whole stack. The same chips move, and
        # choosing by the hand's seed draws no random number, so only the frames differ.
        if action == "all_in" and hand.can_raise and self._hand_seed % 2:
            action, amount = "raise", hand.max_raise_to
        hand.act(action, amount)

    def _finish(self, view: SeatView) -> None:
        self._settle(view.hand)
        self.show(view.result())
        self._change_seats(view)

    def _settle(self, hand: Hand) -> None:
        seating, final = self._seating, hand.settle().final_stacks
        for seat in hand.order:
            seating.stacks[seat] = final[seat]
            if bot := seating.bots.get(seat):
                bot.observe(hand, seating.names)
                self._season.record(bot, final[seat] - hand.start_stacks[seat])

    def _change_seats(self, view: SeatView) -> None:
        for left in self._seating.departures():
            view.players = {seat: player for seat, player in view.players.items() if seat != left.seat}
            self.show(left)
        self._welcome(1 - MID_HAND_ARRIVALS)

    def _welcome(self, share: float) -> None:
        for joined in self._seating.arrivals(share):
            if self.view is not None:
                self.view.sit(self._seating.listed(joined.seat))
            self.show(joined)

    def _departure(self) -> Departure | None:
        faults = self._account.faults
        if faults.strikes("season_change"):
            self._season.cut_short()
        if faults.strikes("broke"):
            self._account.entry.balance = self._seating.stacks[self.seat] = 0
        if not self.stack or faults.strikes("bust"):
            self._seating.stacks[self.seat] = 0
            return "busted"
        if self.leaving:
            return self.leaving
        if self._missed_hands >= MISSED_HANDS_LIMIT:
            return "disconnected"
        if not self._seating.bots or faults.strikes("close_table"):
            return "closed"
        return "unannounced" if faults.strikes("silent_removal") else None

    async def _ask_client(self, view: SeatView) -> None:
        turn = self.turn = OpenPrompt(new_id(self._ids))
        if self._evicted:
            self._end_turn("fold", None, None, "timeout")
            return
        self._account.ledger.offered += 1
        timer = self._clock.later(self._settings.turn_s, self._time_out)
        try:
            await self._prompt(view, turn)
            await turn.over.wait()
        finally:
            timer.cancel()

    async def _prompt(self, view: SeatView, turn: OpenPrompt) -> None:
        account, faults = self._account, self._account.faults
        if account.link and account.reachable and view.board_lags and faults.strikes("early_snapshot"):
            account.link.drop()
            await turn.resynced_or_over.wait()
            await self._clock.sleep(ACTION_PAUSE_S)
            if self.turn is not turn:
                return
        self.show(*view.dealt())
        if account.link is not None and account.reachable:
            if faults.strikes("restart"):
                self._lobby_faults.restart()
            elif faults.strikes("second_client"):
                self._lobby_faults.second_client(account)
            elif faults.proxy_strikes():
                account.link.drop()
                account.cut_off = True
            elif faults.strikes("drop_socket"):
                account.link.drop()
            elif faults.strikes("half_open"):
                account.link.go_silent()
                account.cut_off = True
            elif faults.strikes("stall"):
                await self._clock.sleep(STALL_S)
        if self.turn is not turn:
            return
        if self._last_prompt is not None and faults.strikes("stale_prompt"):
            account.send(self._last_prompt)
        prompt, state = (self._stream.stamp(frame) for frame in view.prompt(turn.token))
        turn.delivered, turn.cut_off = turn.delivered or account.reachable, account.cut_off
        self._last_prompt = prompt
        sent = (prompt, state, prompt) if faults.strikes("repeat_prompt") else (prompt, state)
        for frame in sent:
            account.send(frame)

    def _time_out(self) -> None:
        if (turn := self.turn) is None:
            return
        if turn.cut_off and not turn.delivered:
            self._account.ledger.excused += 1
        else:
            self._account.ledger.missed += 1
        self._missed_hands += 1
        self._end_turn("fold", None, None, "timeout")

    def _end_turn(
        self, action: Action, amount: int | None, action_id: str | None, reason: str | None
    ) -> None:
        assert self.view is not None and self.turn is not None
        self.show(*self.view.dealt())
        self.view.hand.act(action, amount)
        self.show(*self.view.acted(action_id, reason))
        self.turn.over.set()
        self.turn.resynced_or_over.set()
        self.turn = None
