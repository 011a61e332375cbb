"""One day of one bot's season. A day is the unit of work, so a season can stop and go on, on any machine.

Between days the bot is as if restarted: it keeps its seat, its chips and its reads, and nothing else.
"""

from collections.abc import Iterator
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from sixmax.arena.house import KeptSeating, Seating
from sixmax.arena.settings import QUEUE_S, REBUY_CHIPS, REBUY_COOLDOWN_S, STARTING_CHIPS
from sixmax.engine import Engine
from sixmax.simulator.fields import Field
from sixmax.simulator.lineup import HERO, Lineup
from sixmax.simulator.rules import SEATS, next_button, shuffle
from sixmax.simulator.sitting import Played, play_hand
from sixmax.simulator.tally import Sitting
from sixmax_actors.connection.seating.bankroll import MOST_BUY_IN, affordable_buy_in
from sixmax_actors.connection.seating.seat import SeatPolicy, stay_away_s
from sixmax_schemas.config import SeatRules
from sixmax_schemas.connection import LeaderboardRow
from sixmax_schemas.events import SeatChosen
from sixmax_schemas.reads import ModelState
from sixmax_schemas.requests import PolicySpec

HOUR_S = 3600.0
DAY_S = 24 * HOUR_S


class Setup(Struct, frozen=True, kw_only=True):
    """A season's result depends on this and on its number, and on nothing else."""

    policy: PolicySpec
    field: Field
    seed: int = 0
    days: float = 14.0
    hands_per_hour: int = 78
    seat: SeatRules = SeatRules()
    buy_in: int = MOST_BUY_IN

    def sitting(self, number: int) -> Sitting:
        """What a season has in common with a duel's sitting, whose seed and identity it borrows."""
        return Sitting(
            self.policy, self.field, self.seed, number, round(24 * self.days * self.hands_per_hour)
        )


class Season(Struct, kw_only=True):
    """As it stands at the end of a day. Checkpoints store it, so add fields only with defaults."""

    number: int
    days_played: int = 0
    now_s: float = 0.0
    balance: int = STARTING_CHIPS
    table: KeptSeating | None = None
    table_id: str = ""
    button: int = 0
    reads: ModelState | None = None
    next_rebuy_s: float = 0.0
    hands: int = 0
    busts: int = 0
    rebuys: int = 0
    moves: dict[str, int] = {}
    """By the seat rule that asked for them."""
    waited_s: float = 0.0
    fallbacks: int = 0
    first_error: str = ""

    @property
    def score(self) -> int:
        return self.balance + (self.table.client_stack if self.table else 0)

    @property
    def profit(self) -> int:
        return self.score - STARTING_CHIPS - REBUY_CHIPS * self.rebuys


class DayJob(Struct):
    setup: Setup
    season: Season


def play_day(job: DayJob) -> Season:
    day = Day(job.setup, job.season)
    for _ in day.hands():
        pass
    return day.season


class _Engine(Engine):
    def reads_in_use(self) -> ModelState | None:
        """None if the policy has asked for none, which spares it the learning."""
        return self._answers.state() if "_model" in vars(self._answers) else None


class Day:
    """`season` is that of the day's end once the `hands` run out."""

    def __init__(self, setup: Setup, season: Season) -> None:
        self._setup = setup
        self.season = replace(season, moves=dict(season.moves))
        self._hand_s = HOUR_S / setup.hands_per_hour
        self._rng = Random(f"season/{setup.seed}/{season.number}/{season.days_played}")
        self._engine = _Engine(setup.policy, setup.sitting(season.number).engine_seed, reads=season.reads)
        self._seat_policy = SeatPolicy(setup.seat, setup.buy_in)
        self._seating = Seating(setup.field, self._rng, season.table) if season.table else None

    def hands(self) -> Iterator[Played]:
        season, days = self.season, self._setup.days
        season.days_played += 1
        while season.now_s < min(season.days_played, days) * DAY_S:
            if self._seating:
                yield self._play_hand(self._seating)
            else:
                self._sit_down()
        season.table = self._seating.kept() if self._seating else None
        season.reads = (self._engine.reads_in_use() or season.reads) if season.days_played < days else None

    def _wait(self, seconds: float) -> None:
        self.season.now_s += seconds
        self.season.waited_s += seconds

    def _sit_down(self) -> None:
        """Or, with too few chips for that, take one step towards a rebuy."""
        season, rng = self.season, self._rng
        if buy_in := affordable_buy_in(self._setup.buy_in, season.balance):
            # A newcomer also waits out the hand in progress.
            self._wait(rng.uniform(*QUEUE_S) + self._hand_s / 2)
            season.balance -= buy_in
            season.table_id, season.button = f"{rng.getrandbits(64):016x}", rng.randrange(SEATS)
            self._seating = Seating(self._setup.field, rng)
            self._seating.seat_client(HERO, buy_in)
        elif season.now_s < season.next_rebuy_s:
            self._wait(season.next_rebuy_s - season.now_s)
        else:
            season.balance += REBUY_CHIPS
            season.rebuys += 1
            season.next_rebuy_s = season.now_s + REBUY_COOLDOWN_S

    def _play_hand(self, seating: Seating) -> Played:
        season, rng = self.season, self._rng
        season.button = next_button(seating.stacks, season.button)
        lineup = Lineup(
            season.table_id,
            f"{rng.getrandbits(64):016x}",
            seating.client_seat,
            [seating.bots.get(seat) for seat in range(SEATS)],
            tuple(seating.stacks),
            season.button,
            shuffle(rng),
            rng.getrandbits(63),
        )
        played = play_hand(self._engine, lineup)
        season.hands += 1
        season.now_s += self._hand_s
        for record in played.records:
            if record.rung != "policy":
                season.fallbacks += 1
                season.first_error = season.first_error or record.error
        seating.stacks[:] = played.hand.settle().final_stacks
        seating.departures()
        seating.arrivals(1.0)

        stack = seating.stacks[seating.client_seat]
        if move := self._chosen_move(played):
            season.moves[move.choice] = season.moves.get(move.choice, 0) + 1
            self._wait(stay_away_s(move))
        season.busts += not stack
        table_closes = rng.random() < self._setup.field.move_probability or not seating.bots
        if move or table_closes or not stack:
            season.balance += stack
            self._seating = None
        return played

    def _chosen_move(self, played: Played) -> SeatChosen | None:
        if self._setup.seat.leaderboard:
            # The opponents' other tables are not played, so their rows have a kind and no results.
            self._seat_policy.mark(
                LeaderboardRow(bot.name, "no_code" if bot.hosted else "self_hosted")
                for bot in played.lineup.bots
                if bot
            )
        chosen = self._seat_policy.after_hand(played.seen, self.season.balance) if played.seen else None
        return chosen if chosen and chosen.choice != "stay" else None
