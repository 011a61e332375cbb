import asyncio

import pytest

from sixmax.arena.server import open_arena
from sixmax.arena.settings import ArenaSettings
from sixmax_actors.connection.runner import Runner
from sixmax_actors.connection.seating.seat import SeatPolicy
from sixmax_schemas.config import SeatRules
from sixmax_schemas.connection import ConnectionSetup, LeaderboardRow
from sixmax_schemas.decision import DecisionIntent
from sixmax_schemas.events import HandFinished, SeatChosen
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import Move
from sixmax_schemas.requests import Decided

PRESET = LeaderboardRow("villain", "no_code", 20, 5000, 0, 0)
NEW_BOT = LeaderboardRow("villain", "self_hosted", 20, 90_000, 0, 0)
WINNER = LeaderboardRow("villain", "self_hosted", 5000, 100_000, 5000, 0)
EVEN = LeaderboardRow("villain", "self_hosted", 5000, 5000, 0, 0)
LOSER = LeaderboardRow("villain", "self_hosted", 5000, 0, 1500, 60)


def hand(stack, villain_stack=2000, villain_does="fold", hero_seat=0):
    players = (HandPlayer(0, "hero", "BB", stack, stack), HandPlayer(1, "villain", "SB", 2000, villain_stack))
    move = Move(1, "preflop", villain_does, 0 if villain_does == "fold" else 10, 20, 10, 30)
    return FinishedHand(
        hand_id="h",
        small_blind=10,
        big_blind=20,
        players=players,
        moves=(move,),
        board=(),
        pot=40,
        hero_seat=hero_seat,
    )


def choice(policy, finished, balance=10_000):
    chosen = policy.after_hand(finished, balance)
    return chosen and chosen.choice


def policy_with(row, **rules):
    policy = SeatPolicy(SeatRules(**rules))
    policy.mark([row] if row else [])
    return policy


def test_with_every_rule_off_the_bot_stays():
    policy = policy_with(WINNER, top_up=False, bank=False, change_table=False)
    assert [choice(policy, hand(stack, 90_000)) for stack in (100, 50_000)] == [None, None]


def test_by_default_only_a_stack_under_75_big_blinds_moves():
    choices = [choice(policy_with(WINNER), hand(stack, 90_000)) for stack in (1499, 1500, 50_000)]
    assert choices == ["top_up", None, None]


@pytest.mark.parametrize(
    ("stack", "balance", "expected"),
    [
        (1999, 10_000, "top_up"),
        (2000, 10_000, None),
        (1500, 100, None),
        (1500, None, None),
        (600, 399, None),
        (600, 400, "top_up"),
        (0, 10_000, None),
    ],
    ids=["short", "not short", "little to add", "balance unknown", "needs a rebuy", "just enough", "bust"],
)
def test_a_short_stack_is_topped_up_when_there_are_chips_for_it(stack, balance, expected):
    policy = policy_with(None, top_up=True, top_up_below_bb=100, change_table=False)
    assert choice(policy, hand(stack), balance) == expected


@pytest.mark.parametrize(
    ("row", "stack", "theirs", "expected"),
    [
        (WINNER, 12_000, 12_000, "bank"),
        (None, 12_000, 12_000, "bank"),
        (WINNER, 12_000, 11_999, None),
        (WINNER, 10_000, 12_000, None),
        (PRESET, 12_000, 12_000, None),
        (EVEN, 12_000, 12_000, None),
    ],
)
def test_a_deep_stack_is_banked_when_a_strong_player_covers_it(row, stack, theirs, expected):
    policy = policy_with(row, bank=True, bank_above_bb=500, change_table=False)
    assert choice(policy, hand(stack, theirs)) == expected


@pytest.mark.parametrize(
    ("row", "expected"),
    [(PRESET, None), (LOSER, None), (None, None), (NEW_BOT, "change_table"), (WINNER, "change_table")],
)
def test_the_leaderboard_tells_which_tables_to_leave(row, expected):
    assert choice(policy_with(row, change_table=True, min_weak_seats=1), hand(5000)) == expected


@pytest.mark.parametrize(("villain_does", "expected"), [("call", None), ("raise", "change_table")])
def test_without_a_leaderboard_fifty_hands_tell(villain_does, expected):
    policy = policy_with(None, change_table=True, min_weak_seats=1)
    choices = [choice(policy, hand(5000, villain_does=villain_does)) for _ in range(50)]
    assert choices == [None] * 49 + [expected]


def test_a_watched_hand_moves_nobody():
    assert (
        choice(policy_with(WINNER, change_table=True, min_weak_seats=1), hand(5000, hero_seat=None)) is None
    )


def test_moves_back_off_and_a_long_stay_forgives_them():
    policy = policy_with(WINNER, change_table=True, min_weak_seats=1)
    choices = [choice(policy, hand(5000)) for _ in range(240)]
    assert [at for at, chosen in enumerate(choices) if chosen == "change_table"] == [
        0,
        5,
        15,
        35,
        75,
        155,
        235,
    ]
    assert choices[:6] == ["change_table", "stay", None, None, None, "change_table"]

    policy.mark([PRESET])
    assert {choice(policy, hand(5000)) for _ in range(160)} == {None}
    policy.mark([WINNER])
    assert [choice(policy, hand(5000)) for _ in range(6)] == choices[:6]


@pytest.mark.parametrize(
    ("rules", "move", "reason"),
    [
        (SeatRules(top_up=False, change_table=True, min_weak_seats=1), "change_table", "0 weak"),
        (SeatRules(), "top_up", "can be refilled to"),
    ],
)
async def test_a_bot_in_the_arena_moves_and_says_why(rules, move, reason):
    async def fold(request):
        turn = {"hand_id": request.snapshot.hand_id, "turn_token": request.snapshot.turn_token}
        return Decided(**turn, policy_version="fold", intent=DecisionIntent("fold"))

    def note(event):
        if isinstance(event, SeatChosen):
            choices.append(event)
        elif isinstance(event, HandFinished):
            tables.add(event.hand.table_id)
            if len(tables) == 2:
                asyncio.get_running_loop().call_soon(runner.leave)

    choices, tables = [], set()
    async with open_arena(
        ArenaSettings(field="hostile", time_scale=0.01, turn_s=1e9, seat_hold_s=1e9)
    ) as arena:
        # It sits down short, with chips in its balance.
        setup = ConnectionSetup(url=arena.url, rest_url=arena.rest_url, buy_in=1000, time_scale=0.01)
        runner = Runner(setup, "key", fold, note, SeatPolicy(rules))
        await runner.run()
    assert choices[0].choice == move and reason in choices[0].reason
