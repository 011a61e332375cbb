"""Each seat rule against always staying, in final chips over paired simulated seasons.

    python benchmarks/seat.py                               # a cheap policy and short seasons
    python benchmarks/seat.py --policy default --days 14    # hours: narrow it with --rule

Stacks carry over, buy-ins are limited by the balance, and the season is a span of time at the venue's pace,
so the queue and the wait for a rebuy cost hands. The runs of a pair give the bot the same cards and position
in every hand, and meet the same players again whenever the venue moves the bot.
"""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from random import Random
from typing import NamedTuple

import msgspec
from rich.console import Console
from rich.table import Table

from sixmax.arena import settings as venue
from sixmax.arena.clock import Clock
from sixmax.arena.house import Seating
from sixmax.arena.season import ArenaSeason
from sixmax.cli.output import print_json, progress_bar
from sixmax.engine import Engine
from sixmax.lab.interval import ratio_with_margin
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import HERO, Lineup
from sixmax.simulator.rules import SEATS, Deal, next_button, shuffle
from sixmax.simulator.sitting import play_hand
from sixmax.simulator.view import BETWEEN_HANDS_S
from sixmax_actors.connection.seating.seat import CHANGE_TABLE_WAIT_S, SeatPolicy
from sixmax_actors.policy.loader import resolve_policy
from sixmax_schemas.config import SeatRules
from sixmax_schemas.connection import LeaderboardRow
from sixmax_schemas.errors import SixmaxError

STAY = "stay"
_only = partial(SeatRules, top_up=False, bank=False, change_table=False)
RULES = {
    STAY: _only(),
    "top-up-50": _only(top_up=True, top_up_below_bb=50),
    "top-up-120": _only(top_up=True, top_up_below_bb=120),
    "bank-500": _only(bank=True, bank_above_bb=500),
    "weak-2": _only(change_table=True, min_weak_seats=2),
    "weak-3": _only(change_table=True, min_weak_seats=3),
    "weak-4": _only(change_table=True, min_weak_seats=4),
}
# A newcomer waits out the hand in progress.
HALF_A_HAND_S = 20.0
HANDS_BETWEEN_LEADERBOARDS = 500


class Outcome(NamedTuple):
    chips: int
    adjusted_chips: float
    """With all-ins at their expected value."""
    hands: int
    moves: int
    waited_s: float


class SimulatedSeason:
    def __init__(self, options: argparse.Namespace, rules: SeatRules, number: int) -> None:
        self._seed = f"{options.seed}/{number}"
        self._field = get_field(options.field)
        self._engine = Engine(options.policy, Random(self._seed).getrandbits(62))
        self._policy = SeatPolicy(rules)
        self._board = ArenaSeason(1, venue.ArenaSettings(field=options.field), Clock(1.0, paced=False))
        self._length_s = options.days * 24 * 3600
        self._balance = venue.STARTING_CHIPS
        self._now_s = self._waited_s = self._next_rebuy_s = self._luck = 0.0
        self._hands = 0
        self._choices: Counter[str] = Counter()

    def play(self) -> Outcome:
        while self._now_s < self._length_s:
            self._play_a_table()
        moves = self._choices.total() - self._choices[STAY]
        return Outcome(self._balance, self._balance - self._luck, self._hands, moves, self._waited_s)

    def _wait(self, seconds: float) -> None:
        self._now_s += seconds
        self._waited_s += seconds

    def _play_a_table(self) -> None:
        table_id = f"{self._seed}/table/{self._hands}"
        rng = Random(table_id)
        if self._balance < venue.MIN_BUY_IN:
            self._wait(max(0.0, self._next_rebuy_s - self._now_s))
            self._balance += venue.REBUY_CHIPS
            self._next_rebuy_s = self._now_s + venue.REBUY_COOLDOWN_S
        self._wait(rng.uniform(*venue.QUEUE_S) + HALF_A_HAND_S)
        seating = Seating(self._field, rng)
        buy_in = min(self._balance, venue.MAX_BUY_IN)
        self._balance -= buy_in
        seating.seat_client(HERO, buy_in)
        while self._now_s < self._length_s and self._play_a_hand(seating, table_id):
            pass
        self._balance += seating.stacks[seating.client_seat]

    def _play_a_hand(self, seating: Seating, table_id: str) -> bool:
        """Whether the bot keeps its seat."""
        if self._hands % HANDS_BETWEEN_LEADERBOARDS == 0:
            self._policy.mark(msgspec.convert(self._board.house_rows(), list[LeaderboardRow]))
        hand_id, hero, stacks = f"{self._seed}/{self._hands}", seating.client_seat, seating.stacks
        rng = Random(hand_id)
        holes, board = shuffle(rng)
        deal = Deal(tuple(holes[(seat - hero) % SEATS] for seat in range(SEATS)), board)
        button = next_button(stacks, (hero + self._hands) % SEATS)
        bots = [seating.bots.get(seat) for seat in range(SEATS)]
        lineup = Lineup(table_id, hand_id, hero, bots, tuple(stacks), button, deal, rng.getrandbits(63))
        played = play_hand(self._engine, lineup)

        self._hands += 1
        self._now_s += venue.ACTION_PAUSE_S * len(played.hand.moves) + BETWEEN_HANDS_S
        self._luck += played.raw_profit - played.profit
        stacks[:] = played.hand.settle().final_stacks
        for seat, bot in seating.bots.items():
            self._board.record(bot, stacks[seat] - lineup.stacks[seat])
        seating.departures()
        seating.arrivals(1.0)

        chosen = played.seen and self._policy.after_hand(played.seen, self._balance)
        choice = chosen.choice if chosen else STAY
        self._choices[choice] += 1
        if choice == "change_table":
            self._wait(CHANGE_TABLE_WAIT_S)
        moved_by_venue = rng.random() < self._field.move_probability or not seating.bots
        return choice == STAY and stacks[hero] > 0 and not moved_by_venue


def play_season(options: argparse.Namespace, run: tuple[int, str]) -> Outcome:
    with redirect_stdout(sys.stderr):
        return SimulatedSeason(options, RULES[run[1]], run[0]).play()


class Row(msgspec.Struct):
    """Means per season. A gain is over always staying, with its 95% interval."""

    rule: str
    chips: float
    hands: float
    moves: float
    hours_waiting: float
    gain: tuple[float, float, float]
    adjusted_gain: tuple[float, float, float]
    wins: bool


def compare(rule: str, outcomes: list[Outcome], staying: list[Outcome], tests: int) -> Row:
    def gain(field: str) -> tuple[float, float, float]:
        gains = [
            getattr(ours, field) - getattr(base, field) for ours, base in zip(outcomes, staying, strict=True)
        ]
        mean, margin = ratio_with_margin(gains, [1] * len(gains), tests)
        assert margin is not None
        return mean, mean - margin, mean + margin

    chips, _, hands, moves, waited_s = (sum(column) / len(outcomes) for column in zip(*outcomes, strict=True))
    adjusted = gain("adjusted_chips")
    return Row(rule, chips, hands, moves, waited_s / 3600, gain("chips"), adjusted, adjusted[1] > 0)


def show(rows: list[Row], title: str) -> None:
    table = Table("Rule", title=title, box=None)
    for heading in ("Final chips", "Hands", "Moves", "Hours waiting", "Gain", "All-in adjusted gain", "Wins"):
        table.add_column(heading, justify="right")
    for row in rows:
        counts = (f"{figure:,.0f}" for figure in (row.chips, row.hands, row.moves))
        gains = ["{:+,.0f} ({:+,.0f} to {:+,.0f})".format(*gain) for gain in (row.gain, row.adjusted_gain)]
        verdict = ("", "", "") if row.rule == STAY else (*gains, "yes" if row.wins else "no")
        table.add_row(row.rule, *counts, f"{row.hours_waiting:.1f}", *verdict)
    Console(width=150, markup=False).print(table)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--policy", default="value")
    parser.add_argument("--field", default="league")
    parser.add_argument("--seasons", type=int, default=40)
    parser.add_argument("--days", type=float, default=0.5, help="a season's length; the venue's is 14")
    parser.add_argument("--rule", action="append", choices=list(RULES)[1:], help="repeat it; all by default")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.seasons < 2:
        parser.error("an interval needs two seasons or more")
    try:
        get_field(options.field)
        options.policy = resolve_policy(options.policy)
    except SixmaxError as error:
        parser.error(str(error))
    return options


def main() -> None:
    options = read_options()
    outcomes: dict[str, list[Outcome]] = {rule: [] for rule in (STAY, *(options.rule or RULES))}
    runs = [(number, rule) for number in range(options.seasons) for rule in outcomes]
    with ProcessPoolExecutor(options.workers) as pool:
        # The workers are forked before the progress bar starts its thread.
        played = zip(runs, pool.map(partial(play_season, options), runs), strict=True)
        with progress_bar() as bar:
            for (_, rule), outcome in bar.track(played, len(runs), description="Seasons"):
                outcomes[rule].append(outcome)
    rows = [compare(rule, each, outcomes[STAY], len(outcomes) - 1) for rule, each in outcomes.items()]
    if options.json:
        print_json(rows)
    else:
        seasons = f"{options.seasons} seasons of {options.days:g} days"
        show(rows, f"{options.policy.version} in {options.field}, {seasons}; the 95% intervals hold together")


if __name__ == "__main__":
    main()
