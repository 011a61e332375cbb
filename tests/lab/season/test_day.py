from itertools import pairwise

import msgspec
import pytest
from msgspec.structs import replace

from sixmax.arena.settings import REBUY_COOLDOWN_S
from sixmax.lab.season.day import DAY_S, Day, DayJob, Season, Setup, play_day
from sixmax.simulator.fields import get_field
from sixmax_actors.policy.loader import resolve_policy
from sixmax_schemas.config import SeatRules

STAY = SeatRules(top_up=False, bank=False, change_table=False)
SHOVES = """
from sixmax import DecisionIntent

class Shoves:
    def decide(self, snapshot):
        return DecisionIntent(next(each for each in ("all_in", "call", "check") if each in snapshot.legal))
"""


def setup_of(policy="math", field="league", **options):
    options = {"days": 1.0, "hands_per_hour": 8, "seat": STAY} | options
    return Setup(policy=resolve_policy(policy), field=get_field(field), **options)


def played_out(setup, season=None):
    day = Day(setup, season or Season(number=0))
    return list(day.hands()), day.season


def stacks(played):
    start = played.lineup.stacks[played.lineup.hero_seat]
    return start, start + played.raw_profit


def moved(before, after):
    return before.lineup.table_id != after.lineup.table_id


@pytest.fixture
def shoves(tmp_path):
    (tmp_path / "shoves.py").write_text(SHOVES)
    return f"{tmp_path}/shoves.py:Shoves"


def test_every_chip_and_second_is_accounted_for(shoves):
    hands, season = played_out(setup_of(shoves, "top-5", hands_per_hour=100, days=0.1))
    assert season.rebuys > 1 and season.busts == sum(not stacks(each)[1] for each in hands)
    assert season.score == 5000 + 1500 * season.rebuys + sum(each.raw_profit for each in hands)
    assert season.now_s == pytest.approx(36 * len(hands) + season.waited_s)
    assert 0 <= season.now_s - 0.1 * DAY_S < REBUY_COOLDOWN_S


def test_a_broke_bot_waits_for_its_rebuy_and_sits_down_with_it():
    broke = Season(number=0, balance=999, next_rebuy_s=200.0)
    setup = setup_of(hands_per_hour=78, days=300 / DAY_S)
    hands, season = played_out(setup, broke)
    assert stacks(hands[0])[0] == 2499 and season.waited_s > 200
    assert (season.rebuys, season.next_rebuy_s) == (1, 200 + REBUY_COOLDOWN_S)
    assert played_out(replace(setup, days=150 / DAY_S), broke)[1].score == 999


def test_the_table_is_carried_from_hand_to_hand_and_from_day_to_day():
    setup = setup_of("value", "hostile", days=2.0, hands_per_hour=2)
    first, season = played_out(setup)
    second, season = played_out(setup, msgspec.msgpack.decode(msgspec.msgpack.encode(season), type=Season))
    last, then = first[-1], second[0]
    assert (then.lineup.names, list(then.lineup.stacks)) == (
        last.lineup.names,
        last.hand.settle().final_stacks,
    )
    assert [bot and bot.stack for bot in then.lineup.bots] == [bot and bot.stack for bot in last.lineup.bots]
    assert then.lineup.deal != first[0].lineup.deal
    for before, after in pairwise(first + second):
        assert moved(before, after) or stacks(before)[1] == stacks(after)[0]
    assert season.hands == len(first + second)


def test_a_field_of_table_sizes_keeps_them_from_day_to_day():
    field = replace(get_field("hostile"), table_sizes=(0.0, 1.0, 0.0, 0.0, 0.0), join_probability=1.0)
    setup = setup_of(field=field, days=2.0, hands_per_hour=1)
    first, season = played_out(setup)
    assert {len(each.hand.order) for each in first + played_out(setup, season)[0]} == {3}


def test_reads_are_carried_but_not_past_the_last_day():
    setup = setup_of("margin", days=3.0, hands_per_hour=1)
    season = play_day(DayJob(setup, play_day(DayJob(setup, Season(number=0)))))
    assert season.reads.hands_seen == season.hands > 40 and season.reads.rows
    assert play_day(DayJob(setup, season)).reads is None
    assert play_day(DayJob(setup_of(days=2.0, hands_per_hour=1), Season(number=0))).reads is None


def test_a_top_up_leaves_a_short_stack_and_buys_in_afresh():
    rich = Season(number=0, balance=10**6)
    setup = setup_of(buy_in=3000, seat=replace(STAY, top_up=True, top_up_below_bb=100.0))
    hands, season = played_out(setup, rich)
    moves = [(stacks(a)[1], stacks(b)[0]) for a, b in pairwise(hands) if moved(a, b)]
    assert {new for _, new in moves} == {3000}
    assert sum(0 < left < 2000 for left, _ in moves) >= season.moves["top_up"] - 1 > 0
    assert rich == Season(number=0, balance=10**6)
    assert played_out(replace(setup, seat=STAY), rich)[1].moves == {}


@pytest.mark.parametrize(
    ("field", "leaderboard", "moves"), [("hostile", True, 4), ("hostile", False, 0), ("deep", True, 0)]
)
def test_table_choice_reads_the_leaderboard_and_backs_off(field, leaderboard, moves):
    rules = replace(STAY, change_table=True, min_weak_seats=1, leaderboard=leaderboard)
    season = played_out(setup_of("value", field, seat=rules, hands_per_hour=2))[1]
    assert season.moves.get("change_table", 0) == moves
