"""The bot's place in the season. Play never waits for it.

The score is the balance plus the stack. The balance cannot change during a sitting, so one reading of it and
the stack that each hand ends with keep the score current.
"""

import heapq
from collections import deque

from sixmax_actors.connection.effects import Agenda, Endpoint, Reply
from sixmax_actors.connection.limits import Calls
from sixmax_actors.connection.table.tracker import Table
from sixmax_schemas.connection import Leaderboard, LeaderboardRow, Season, SeasonEntry
from sixmax_schemas.events import ExactScore, Standing
from sixmax_schemas.hands import FinishedHand

PAID_PLACES = 30
_ENTRY_EVERY_S = 60.0
_SEASON_EVERY_S = 600.0
# The pace is that of the latest hands, and until there are enough, that of a season of 26,000.
_PACE_MOST_HANDS = 500
_PACE_LEAST_HANDS = 20
_USUAL_HANDS_PER_HOUR = 77


class Standings:
    def __init__(self, agenda: Agenda, calls: Calls, table: Table, use_leaderboard: bool) -> None:
        self._agenda, self._calls, self._table, self._use_leaderboard = agenda, calls, table, use_leaderboard
        self.season: int | None = None
        self.leaderboard: dict[str, LeaderboardRow] = {}
        self._leaders: dict[str | None, int] = {}
        """The scores of the paid places, and of the next, which is paid if this bot drops out of them."""
        self._hands_ended_at: deque[float] = deque(maxlen=_PACE_MOST_HANDS)
        self._big_blind: int | None = None
        self._ends_at: float | None = None
        self._entry_name: str | None = None
        """None until the venue has named the season on this connection: one may end during an outage."""
        self._entry: SeasonEntry | None = None
        self._entry_read_at = 0.0
        self._hands_since_entry = 0
        self._latest_call: dict[Endpoint, object] = {}
        self.balance: int | None = None
        """None from a buy-in, a cash-out or an outage until it has been read again."""
        self._stack: int | None = None
        self._stack_after_hand = 0
        self._seated = False
        self._shown: tuple[int, int | None] | None = None
        """The best figures for the balance and the chips at the table."""

    @property
    def time_left_s(self) -> float | None:
        return None if self._ends_at is None else max(0.0, -self._agenda.since_s(self._ends_at))

    def link_up(self) -> None:
        self._entry_name = None
        self._read_afresh()
        if not self._agenda.is_set("season"):
            self._read_season()

    def link_down(self) -> None:
        """A held seat is dealt in, so the last stack soon no longer holds."""
        self._stack = self._entry_name = None

    def sat_down(self) -> None:
        self._seated = True
        self._read_afresh()

    def _read_afresh(self) -> None:
        self.balance = self._stack = None
        self._read_entry()

    def left_table(self) -> None:
        if self._seated:
            self._seated = False
            self._read_afresh()

    def new_season(self, number: int | None) -> None:
        self.season, self.leaderboard, self._leaders, self._latest_call = number, {}, {}, {}
        self._entry = self._entry_name = self._ends_at = self._shown = None
        self.balance = self._stack = None
        self._publish()
        self._read_season()

    def hand_opened(self, start_stack: int) -> None:
        if not self._seated and self._stack == 0:  # a seat that came unannounced
            self._read_afresh()
        self._seated = True
        if start_stack != self._stack:
            self._stack, self._stack_after_hand = start_stack, self._table.hands_seen
            self._publish()

    def hand_played(self, hand: FinishedHand, final_stack: int | None) -> None:
        self._hands_since_entry += 1
        self._hands_ended_at.append(self._agenda.now)
        self._big_blind = hand.big_blind
        self._stack, self._stack_after_hand = final_stack, hand.number
        if self.balance is None and self._shown and self._shown[1] is not None:
            self._shown = self._shown[0], self._shown[1] + (hand.profit or 0)
        if self._table.seat is None:
            self._read_afresh()
        self._publish()

    def _read_entry(self) -> None:
        self._agenda.unless_answered("entry", _ENTRY_EVERY_S, self._read_entry)
        self._call("entry")
        if self._entry_name is None and self._agenda.is_set("season"):
            self._call("season")

    def _read_season(self) -> None:
        self._agenda.unless_answered("season", _SEASON_EVERY_S, self._read_season)
        self._call("season")
        if self._use_leaderboard:
            self._call("leaderboard")

    def _call(self, endpoint: Endpoint) -> None:
        """The answer to an earlier call is dropped, since it may be from before a buy-in."""
        call = self._latest_call[endpoint] = object()

        def then(reply: Reply) -> None:
            if self._latest_call.get(endpoint) is call:
                self._on_reply(reply)

        self._calls.make(endpoint, then)

    def _on_reply(self, reply: Reply) -> None:
        match reply.body:
            case SeasonEntry() as entry:
                self._on_entry(entry)
            case Season(season_number=number, time_remaining_seconds=left_s) as season:
                if number is not None:
                    # A local arena counts its seasons from 1 each time that it starts.
                    self.season, self._entry_name = number, f"{self._table.name}/{number}/{season.start_date}"
                self._ends_at = (
                    None if left_s is None else self._agenda.now + left_s * self._agenda.time_scale
                )
            case Leaderboard(rows=rows):
                self.leaderboard = {row.bot_name: row for row in rows if row.bot_name}
                scores = ((r.score, name) for name, r in self.leaderboard.items() if r.score is not None)
                self._leaders = {name: score for score, name in heapq.nlargest(PAID_PLACES + 1, scores)}
            case _:
                return
        self._publish()

    def _on_entry(self, entry: SeasonEntry) -> None:
        self._entry, self._entry_read_at, self._hands_since_entry = entry, self._agenda.now, 0
        self._shown = entry.chip_balance, entry.chips_at_table
        if entry.chips_at_table != 0:
            self.balance = entry.chip_balance
        elif self._table.seat is None:
            self.balance, self._stack, self._stack_after_hand = entry.chip_balance, 0, self._table.hands_seen
        # Otherwise the bot is all in, or has lost its seat unawares, and then this balance holds its stack.

    def _hands_per_hour(self) -> int:
        ended_at = self._hands_ended_at
        if len(ended_at) < _PACE_LEAST_HANDS:
            return _USUAL_HANDS_PER_HOUR
        return round(3600 * (len(ended_at) - 1) / max(self._agenda.since_s(ended_at[0]), 1))

    def _leading_scores(self) -> list[int]:
        """The best first. The bot's own row may be ten minutes old, and would race against it."""
        scores = dict(self._leaders)
        if scores and self._shown and self._shown[1] is not None:
            scores[self._table.name] = self._shown[0] + self._shown[1]
        return sorted(scores.values(), reverse=True)

    def _publish(self) -> None:
        entry, exact = self._entry, None
        if entry and self.balance is not None and self._stack is not None:
            self._shown = self.balance, self._stack
            if self._entry_name:
                played = None if entry.hands_played is None else entry.hands_played + self._hands_since_entry
                exact = ExactScore(self._entry_name, self._stack_after_hand, played, entry.rebuys)
        balance, table_chips = self._shown or (None, None)
        scores = self._leading_scores()
        standing = Standing(
            season=self.season,
            balance=balance,
            table_chips=table_chips,
            rank=entry.rank if entry else None,
            first_score=scores[0] if scores else None,
            thirtieth_score=scores[PAID_PLACES - 1] if len(scores) >= PAID_PLACES else None,
            time_left_s=self.time_left_s,
            hands_per_hour=self._hands_per_hour(),
            big_blind=self._big_blind,
            rank_age_s=round(self._agenda.now - self._entry_read_at) if entry else 0,
            exact=exact,
        )
        self._agenda.put(standing)
