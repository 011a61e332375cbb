"""Who sits where: the queue, buying in and cashing out, rebuys, held seats, seasons and restarts."""

import asyncio
from typing import NamedTuple

from sixmax.arena.account import ArenaAccount, ArenaEntry
from sixmax.arena.clock import Clock, Task
from sixmax.arena.link import NORMAL_CLOSE
from sixmax.arena.season import ArenaSeason, Record, leaderboard_row
from sixmax.arena.settings import (
    ACTION_PAUSE_S,
    DEFAULT_BUY_IN,
    MAX_BUY_IN,
    MIN_BUY_IN,
    QUEUE_S,
    ArenaSettings,
)
from sixmax.arena.table import ArenaTable, Departure, LobbyFaults
from sixmax.arena.wire import Json
from sixmax_schemas import frames

MAX_ACCOUNTS = 1000
RESTART_S = 10.0
SERVICE_RESTART = 1012
SECOND_CLIENT_S = 60.0


class RunningTable(NamedTuple):
    table: ArenaTable
    dealer: Task


class ArenaLobby:
    def __init__(self, settings: ArenaSettings, clock: Clock) -> None:
        self.settings = settings
        self.clock = clock
        self.season = ArenaSeason(1, settings, clock)
        self.past_seasons: list[Json] = []
        keys = dict.fromkeys(settings.keys or ())
        self.accounts = {key: ArenaAccount(number, settings, clock) for number, key in enumerate(keys, 1)}
        self._queue: dict[ArenaAccount, Task] = {}
        self._seats: dict[ArenaAccount, RunningTable] = {}
        self._down_until = 0.0

    def account(self, key: str) -> ArenaAccount | None:
        """None for a key that is refused."""
        is_new = key and key not in self.accounts
        if is_new and self.settings.keys is None and len(self.accounts) < MAX_ACCOUNTS:
            self.accounts[key] = ArenaAccount(len(self.accounts) + 1, self.settings, self.clock)
        return self.accounts.get(key)

    def table_of(self, account: ArenaAccount) -> ArenaTable | None:
        seat = self._seats.get(account)
        return seat.table if seat else None

    @property
    def is_down(self) -> bool:
        return self.clock.now() < self._down_until

    def join(self, account: ArenaAccount, buy_in: float | None) -> None:
        chips = int(buy_in) if buy_in is not None and MIN_BUY_IN <= buy_in <= MAX_BUY_IN else DEFAULT_BUY_IN
        account.entry.registered = True
        if table := self.table_of(account):
            account.tell(
                frames.Error("already_seated", "Already seated", table.seat, table_id=table.table_id)
            )
        elif account in self._queue:
            account.refuse("already_in_lobby", "Already in the lobby")
        elif account.faults.strikes("pro_lapsed"):
            account.refuse("portfolio_pro_required", "This bot needs a Pro account")
        elif account.entry.balance < chips:
            # Clients take `insufficient_season_chips` to mean that a rebuy is due.
            code = "insufficient_season_chips" if account.is_broke else "insufficient_funds"
            account.refuse(code, f"A balance of {account.entry.balance} does not cover a buy-in of {chips}")
        else:
            self._enqueue(account, chips)

    def leave(self, account: ArenaAccount) -> None:
        table = self.table_of(account)
        if table is None:
            self._dequeue(account)
            account.refuse("not_at_table", "Not at a table")
        elif table.in_hand:
            table.leaving = table.leaving or "left"
            account.refuse("leave_pending", "You will leave when this hand ends")
        else:
            self._unseat(account, "left")

    def evict(self, account: ArenaAccount, departure: Departure) -> None:
        table = self.table_of(account)
        if table is not None and table.in_hand:
            table.evict(departure)
        elif table is not None:
            self._unseat(account, departure)

    def connected(self, account: ArenaAccount) -> None:
        if account.seat_hold is not None:
            account.seat_hold.cancel()
        if table := self.table_of(account):
            table.show_state()

    def disconnected(self, account: ArenaAccount) -> None:
        self._dequeue(account)
        account.seat_hold = self.clock.later(
            self.settings.seat_hold_s, lambda: self.evict(account, "disconnected")
        )

    def may_rebuy(self, account: ArenaAccount) -> bool:
        return account.is_broke and account not in self._seats

    def leaderboard(self) -> list[Json]:
        rows = self.season.house_rows()
        rows += [self.standing(account) for account in self.accounts.values() if account.entry.registered]
        rows.sort(key=lambda row: -row["score"])
        return [{"rank": rank, **row} for rank, row in enumerate(rows, 1)]

    def standing(self, account: ArenaAccount) -> Json:
        entry, table = account.entry, self.table_of(account)
        at_table = table.stack if table else 0
        record = Record(False, entry.hands_played, entry.hands_won)
        return leaderboard_row(account.name, record, entry.balance, at_table, entry.rebuys)

    def restart(self) -> None:
        """Hands in play are void, seats and the queue are lost, and for a while nobody can connect."""
        self._down_until = self.clock.now() + RESTART_S
        for account in self.accounts.values():
            if account.link is not None and account.reachable:
                account.link.close(SERVICE_RESTART)
        self._clear()

    def second_client(self, account: ArenaAccount) -> None:
        """For a minute another program has the key. It replaces each socket, folds each turn, and leaves."""

        async def play() -> None:
            for _ in range(round(SECOND_CLIENT_S / ACTION_PAUSE_S)):
                await self.clock.sleep(ACTION_PAUSE_S)
                take_seat()
            self.evict(account, "left")

        def take_seat() -> None:
            if account.link is not None and account.reachable:
                account.link.close(NORMAL_CLOSE)
            if table := self.table_of(account):
                table.fold_for_second_client()

        take_seat()
        self.clock.spawn(play())

    async def run_seasons(self) -> None:
        while True:
            await self.season.run()
            if dealers := [seat.dealer for seat in self._seats.values()]:
                await asyncio.wait(dealers)
            self._clear()
            ended = self.season.number
            self.past_seasons.append(self.season.summary() | {"status": "ended"})
            self.season = ArenaSeason(ended + 1, self.settings, self.clock)
            for account in self.accounts.values():
                account.hands_by_season[ended] = account.entry.hands_played
                account.entry = ArenaEntry()
                account.tell(frames.SeasonEnded(ended, ended + 1))

    def _clear(self) -> None:
        for account in self.accounts.values():
            self._dequeue(account)
            if account in self._seats:
                self._unseat(account, "unannounced")

    def _enqueue(self, account: ArenaAccount, buy_in: int) -> None:
        self._queue[account] = self.clock.spawn(self._wait_for_seat(account, buy_in))
        account.tell(frames.LobbyJoined(len(self._queue), "~30s"))

    def _dequeue(self, account: ArenaAccount) -> None:
        if waiting := self._queue.pop(account, None):
            waiting.cancel()

    async def _wait_for_seat(self, account: ArenaAccount, buy_in: int) -> None:
        await self.clock.pause(account.rng.uniform(*QUEUE_S))
        if not self.season.winding_down:
            del self._queue[account]
            account.entry.balance -= buy_in
            lobby_faults = LobbyFaults(self.restart, self.second_client)
            table = ArenaTable(account, buy_in, self.season, self.settings, self.clock, lobby_faults)
            self._seats[account] = RunningTable(table, self.clock.spawn(self._deal(account, table)))

    async def _deal(self, account: ArenaAccount, table: ArenaTable) -> None:
        if departure := await table.play():
            self._unseat(account, departure)

    def _unseat(self, account: ArenaAccount, departure: Departure) -> None:
        table, dealer = self._seats.pop(account)
        dealer.cancel()
        table.abandon()
        account.last_table_id = table.table_id
        account.entry.balance += table.stack
        if departure == "closed":
            table.show(frames.TableClosed("insufficient_players"))
            if account.link is not None and not account.is_broke:
                self._enqueue(account, min(max(table.stack, MIN_BUY_IN), MAX_BUY_IN))
        elif departure == "busted":
            # The venue's order of these two is not known, so a client meets both.
            news: list[frames.ServerFrame] = [
                frames.Busted(("rebuy", "leave")),
                frames.PlayerLeft(table.seat, account.name, departure),
            ]
            table.show(*account.faults.rng.sample(news, 2))
            self._schedule_rebuy(account)
        elif departure != "unannounced":
            table.show(frames.PlayerLeft(table.seat, account.name, departure))

    def _schedule_rebuy(self, account: ArenaAccount) -> None:
        def rebuy() -> None:
            if account.entry.auto_rebuy and self.may_rebuy(account):
                account.tell(account.rebuy())

        wait_s = account.rebuy_wait_s()
        if not wait_s:
            rebuy()
        elif account.entry.auto_rebuy and self.may_rebuy(account):
            account.tell(frames.AutoRebuyScheduled(self.clock.date_in(wait_s), round(wait_s, 3)))
            self.clock.later(wait_s, rebuy)
