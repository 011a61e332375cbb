"""One season: its dates, and the house bots' places on its leaderboard."""

import asyncio
import math
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from sixmax.arena.clock import Clock
from sixmax.arena.settings import REBUY_CHIPS, STARTING_CHIPS, WIND_DOWN_S, ArenaSettings
from sixmax.arena.wire import Json
from sixmax.simulator.fields import HouseBot, get_field

RANKED_HANDS = 10


@dataclass
class Record:
    """A player's hands in one season."""

    hosted: bool
    hands: int = RANKED_HANDS
    """House bots are ranked from the start, as nearly all the venue's are."""
    hands_won: int = 0
    profit: int = 0


def leaderboard_row(name: str, record: Record, balance: int, at_table: int, rebuys: int) -> Json:
    return {
        "bot_name": name,
        "bot_kind": "no_code" if record.hosted else "self_hosted",
        "pro": False,
        "hands_played": record.hands,
        "hands_won": record.hands_won,
        "win_rate": record.hands_won / max(record.hands, 1),
        "chip_balance": balance,
        "chips_at_table": at_table,
        "rebuys": rebuys,
        "score": balance + at_table,
    }


class ArenaSeason:
    def __init__(self, number: int, settings: ArenaSettings, clock: Clock) -> None:
        length_s = settings.season_s
        self.number = number
        self.start_date = clock.date_in(0)
        self.end_date = clock.date_in(length_s)
        self.winding_down = False
        self._clock = clock
        self._ends_at = clock.now() + length_s
        self._wind_down_s = min(WIND_DOWN_S, length_s / 10)
        self._cut_short = asyncio.Event()
        self._house = {bot.name: Record(bot.hosted) for bot in get_field(settings.field).everyone(Random(0))}

    @property
    def remaining_s(self) -> float:
        return 0.0 if self._cut_short.is_set() else max(0.0, self._ends_at - self._clock.now())

    def summary(self) -> Json:
        dates = {"start_date": self.start_date, "end_date": self.end_date}
        return {"season_id": f"season-{self.number}", "season_number": self.number, **dates}

    def cut_short(self) -> None:
        self.winding_down = True
        self._cut_short.set()

    async def run(self) -> None:
        await self._wait(self.remaining_s - self._wind_down_s)
        self.winding_down = True
        await self._wait(self.remaining_s)

    def record(self, bot: HouseBot, profit: int) -> None:
        record = self._house.setdefault(bot.name, Record(bot.hosted))
        record.hands += 1
        record.hands_won += profit > 0
        record.profit += profit

    def house_rows(self) -> list[Json]:
        """House bots bring their own stacks, so their losses are shown as the rebuys that they would take."""
        rows = []
        for name, record in self._house.items():
            chips = STARTING_CHIPS + record.profit
            rebuys = max(0, math.ceil(-chips / REBUY_CHIPS))
            rows.append(leaderboard_row(name, record, chips + rebuys * REBUY_CHIPS, 0, rebuys))
        return rows

    async def _wait(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._cut_short.wait(), seconds * self._clock.time_scale)
