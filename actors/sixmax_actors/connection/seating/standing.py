"""The bot's place in the season, read now and then. Play never waits for it."""

from sixmax_actors.connection.effects import Agenda, Reply
from sixmax_actors.connection.limits import Calls
from sixmax_schemas.connection import Leaderboard, LeaderboardRow, Season, SeasonEntry
from sixmax_schemas.events import Standing

PAID_PLACES = 30
_ENTRY_EVERY_S = 60.0
_SEASON_EVERY_S = 600.0


class Standings:
    def __init__(self, agenda: Agenda, calls: Calls, use_leaderboard: bool) -> None:
        self._agenda, self._calls, self._use_leaderboard = agenda, calls, use_leaderboard
        self.season: int | None = None
        self._entry: SeasonEntry | None = None
        self.leaderboard: dict[str, LeaderboardRow] = {}
        self._ends_at: float | None = None

    @property
    def time_left_s(self) -> float | None:
        return None if self._ends_at is None else max(0.0, -self._agenda.since_s(self._ends_at))

    @property
    def balance(self) -> int | None:
        return self._entry.chip_balance if self._entry else None

    def sat_down(self) -> None:
        """The buy-in has made the last balance wrong."""
        self._entry = None
        self._read_entry()

    def start(self) -> None:
        if not self._agenda.is_set("season"):
            self._read_season()

    def new_season(self, number: int | None) -> None:
        self.season, self._entry, self.leaderboard, self._ends_at = number, None, {}, None
        self._publish()
        self._read_season()

    def _read_entry(self) -> None:
        self._agenda.unless_answered("entry", _ENTRY_EVERY_S, self._read_entry)
        self._calls.make("entry", self._on_reply)

    def _read_season(self) -> None:
        self._agenda.unless_answered("season", _SEASON_EVERY_S, self._read_season)
        self._calls.make("season", self._on_reply)
        if self._use_leaderboard:
            self._calls.make("leaderboard", self._on_reply)
        if not self._agenda.is_set("entry"):
            self._agenda.unless_answered("entry", _ENTRY_EVERY_S, self._read_entry)

    def _on_reply(self, reply: Reply) -> None:
        match reply.body:
            case SeasonEntry() as entry:
                self._entry = entry
            case Season(season_number=number, time_remaining_seconds=left_s):
                self.season = self.season if number is None else number
                self._ends_at = (
                    None if left_s is None else self._agenda.now + left_s * self._agenda.time_scale
                )
            case Leaderboard(rows=rows):
                self.leaderboard = {row.bot_name: row for row in rows if row.bot_name}
            case _:
                return
        self._publish()

    def _publish(self) -> None:
        scores = sorted((r.score for r in self.leaderboard.values() if r.score is not None), reverse=True)
        entry = self._entry
        standing = Standing(
            season=self.season,
            balance=self.balance,
            table_chips=entry.chips_at_table if entry else None,
            rank=entry.rank if entry else None,
            thirtieth_score=scores[PAID_PLACES - 1] if len(scores) >= PAID_PLACES else None,
            time_left_s=self.time_left_s,
        )
        self._agenda.put(standing)
