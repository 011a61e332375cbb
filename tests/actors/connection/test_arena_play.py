"""Play against the arena, and let its own ledger judge."""

from contextlib import suppress

import pytest

from sixmax.arena.faults import RANDOM_FAULTS
from sixmax.arena.server import open_arena
from sixmax.arena.settings import ArenaSettings
from sixmax_actors.connection.table.tracker import Table
from sixmax_actors.connection.wire import FrameError, decode_frame
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.events import HandOpened, IncidentSeen, SeatChosen, Standing, StateChanged
from tests.actors.connection.bot import KEY, Bot, until, wanders

TIME_SCALE = 0.002


def arena_of(**settings):
    # The turn clock and the seat's hold stay long in real time, for the sake of a busy machine.
    slow = {"turn_s": 20 / TIME_SCALE, "seat_hold_s": 40 / TIME_SCALE}
    return open_arena(ArenaSettings(**{"keys": (KEY,), "time_scale": TIME_SCALE, **slow, **settings}))


def replayed_snapshots(frames):
    table, snapshots = Table(), []
    for text in frames:
        with suppress(FrameError):
            snapshots += [s for s in table.apply(decode_frame(text)) if isinstance(s, DecisionSnapshot)]
    return snapshots


def assert_clean(ledger, played):
    assert (ledger.missed, ledger.answered_twice, ledger.illegal) == (0, 0, 0)
    assert ledger.peak_messages_per_s <= 20
    assert ledger.peak_connections_per_min <= 10
    profits = {hand.hand_id: hand.profit for hand in played}
    assert len(profits) == len(played)
    assert set(profits) <= {hand.hand_id for hand in ledger.hands} | set(ledger.voided)
    for hand in ledger.hands:
        if hand.seen or hand.hand_id in profits:
            assert profits[hand.hand_id] in (hand.profit, None)
    assert all(profits.get(hand_id) is None for hand_id in ledger.voided)


async def play_with_faults(seed, hands, every):
    async with arena_of(seed=seed, fault_every_hands=every) as arena:
        bot = Bot(arena, wanders, time_scale=TIME_SCALE, hands_left=hands)
        assert (await bot.ended(200)).state == "stopped"
    ledger = arena.ledger(KEY)
    assert_clean(ledger, bot.played)
    assert [hand.number for hand in bot.hands] == list(range(1, len(bot.hands) + 1))
    waits = [change for change in bot.all(StateChanged) if change.state != "playing"]
    assert all(change.detail for change in waits)
    assert all(change.retry_in_s is not None for change in waits if change.state in ("lobby", "standby"))
    unpriced = {hand.hand_id for hand in bot.played if hand.profit is None}
    assert unpriced <= {*ledger.voided, *ledger.shared, *(h.hand_id for h in ledger.hands if not h.seen)}
    assert replayed_snapshots(bot.frames) == bot.asked
    assert not [e for e in bot.incidents("malformed_frame") if "could not be applied" in e.detail]
    return bot, ledger


async def test_calm_play_has_no_incident_and_every_hand_whole_and_priced():
    async with arena_of(seed=1, hands=60) as arena:
        bot = Bot(arena, wanders, time_scale=TIME_SCALE, hands_left=60)
        assert (await bot.ended(100)).state == "stopped"
    ledger = arena.ledger(KEY)
    assert [(hand.hand_id, hand.profit) for hand in bot.played] == [hand[:2] for hand in ledger.hands]
    assert len(bot.played) == len(bot.all(HandOpened)) == 60
    assert all(hand.whole for hand in bot.played)
    assert all(snapshot.whole for snapshot in bot.asked)
    assert {event.incident for event in bot.all(IncidentSeen)} <= {"rebuy"}
    assert not ledger.rejected
    assert any(standing.rank and standing.time_left_s for standing in bot.all(Standing))


async def test_every_kind_of_fault_costs_no_turn_and_misprices_no_hand():
    _, ledger = await play_with_faults(seed=2, hands=100, every=3)
    assert set(ledger.faults) == set(RANDOM_FAULTS)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3, 7))
async def test_a_fault_in_every_hand(seed):
    await play_with_faults(seed, hands=300, every=1)


@pytest.mark.pitfall(n=17)
async def test_restarts_in_mid_hand_keep_the_seat_and_every_price():
    played, carried = [], {}
    async with arena_of(seed=3) as arena:
        for _ in range(6):
            turns = []

            async def stalls_on_the_fifth_turn(request, turns=turns):
                turns.append(request)
                await until(lambda: len(turns) != 5)
                return await wanders(request)

            bot = Bot(arena, stalls_on_the_fifth_turn, time_scale=TIME_SCALE, budget_s=30, bots=1, **carried)
            await until(lambda turns=turns: len(turns) == 5)
            await bot.kill()
            played += bot.played
            opened = bot.all(HandOpened)
            carried = {
                "hands_seen": carried.get("hands_seen", 0) + len(bot.hands),
                "opened": opened[-1] if opened else carried["opened"],
                "finished": tuple(hand.hand_id for hand in played),
            }
    ledger = arena.ledger(KEY)
    assert [(hand.hand_id, hand.profit) for hand in played] == [hand[:2] for hand in ledger.hands]
    assert (ledger.missed, ledger.answered_twice, ledger.illegal) == (0, 0, 0)


class Restless:
    def __init__(self):
        self.choices, self.rows = ["change_table", "bank", "top_up"], []

    def mark(self, rows):
        self.rows = list(rows)

    def after_hand(self, hand, balance):
        if self.choices and hand.hero_seat is not None and hand.number % 5 == 0:
            return SeatChosen(self.choices.pop(), "restless")
        return None


async def test_a_seat_policy_moves_the_bot_between_hands_and_sees_the_leaderboard():
    chooser = Restless()
    async with arena_of(seed=4) as arena:
        bot = Bot(arena, wanders, time_scale=TIME_SCALE, chooser=chooser, buy_in=1000)
        await until(
            lambda: not chooser.choices and chooser.rows and len({h.table_id for h in bot.played}) > 3
        )
        bot.runner.leave()
        assert (await bot.ended()).state == "stopped"
    assert_clean(arena.ledger(KEY), bot.played)
    assert all(hand.profit is not None for hand in bot.played)
    assert {chosen.reason for chosen in bot.all(SeatChosen)} == {"restless"}
    assert all(row.bot_name for row in chooser.rows)
