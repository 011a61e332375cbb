"""Drops, resyncs, limits and stopping, over a real socket."""

import asyncio
from itertools import pairwise

import pytest

from sixmax_actors.connection.wire import state_hash
from sixmax_schemas.events import HandOpened
from tests.actors.connection.bot import calls, until
from tests.actors.connection.script import FOLD_CALL_RAISE, Script, error
from tests.actors.connection.venue import payload, status

SCALE = 0.005


@pytest.mark.recovery(n=17)
async def test_a_warm_resync_starts_from_before_the_drop_whatever_the_server_pushes(venue):
    bot = await venue.seat_bot()
    script = venue.script
    await venue.send(*script.opening(chips={0: (1980, 20), 1: (2000, 0), 2: (1990, 10)}, dealer=1))
    before = script.seq
    missed = [script.action(1, "call", 20), script.action(2, "call", 10)]
    limped = {0: (1980, 20), 1: (1980, 20), 2: (1980, 20)}
    venue.greeting.insert(0, script.state(limped, dealer=1))
    await venue.drop()
    assert (await venue.expect("resync_request"))["last_table_seq"] == before
    hero = {"turn_token": "T", "valid_actions": [{"action": "fold"}, {"action": "check"}]}
    await venue.send(script.resync(script.state(limped, dealer=1, hero=hero), replayed=missed[::-1]))
    assert (await venue.expect("action"))["action"] == "check"
    assert ([move.seat for move in bot.asked[0].moves], bot.asked[0].whole) == ([1, 2], True)


@pytest.mark.recovery(n=22)
async def test_a_token_still_on_offer_after_a_drop_gets_the_same_action_again(venue):
    bot = await venue.prompt_bot()
    first = await venue.expect("action")
    await venue.drop()
    await venue.expect("resync_request")
    await venue.send(venue.script.resync(token="T"))
    assert payload(await venue.expect("action")) == payload(first)
    assert len(bot.asked) == len(bot.records) == len(bot.incidents("reconnect")) == 1


@pytest.mark.recovery(n=23)
async def test_a_live_prompt_during_a_resync_is_answered_once(venue):
    await venue.seat_bot()
    await venue.send(*venue.script.opening())
    await venue.drop()
    await venue.expect("resync_request")
    await venue.send(venue.script.prompt())
    await venue.expect("action")
    await venue.send(venue.script.resync(token="T"))
    await venue.expect_nothing()


@pytest.mark.pitfall(n=17)
@pytest.mark.recovery(n=18)
async def test_a_cold_start_resyncs_a_held_seat_and_prices_the_hand_that_was_cut(venue):
    venue.rest["me/active-game"] = {"playing": True, "table_id": "t1", "seat": 0}
    bot = venue.start_bot(opened=HandOpened("h1", 2100, 0), hands_seen=41)
    assert (await venue.expect("resync_request"))["last_table_seq"] == 0
    script = venue.script
    script.hand_id = "h1"
    hero = {"turn_token": "T", "valid_actions": [{"action": "fold"}, {"action": "check"}]}
    chips = {0: (2000, 0), 1: (1900, 0)}
    await venue.send(
        script.resync(script.state(chips, street="flop", board=["2c", "3c", "9d"], pot=200, hero=hero))
    )
    await venue.expect("action")
    await venue.send(script.result({0: 2200, 1: 1900}))
    await until(lambda: bot.hands)
    assert (bot.hands[0].profit, bot.hands[0].number, bot.hands[0].whole) == (100, 42, False)


@pytest.mark.parametrize("answer", ["spectator", "no snapshot", "not_at_table", "table_not_found"])
@pytest.mark.recovery(n=19)
async def test_a_resync_that_finds_no_seat_is_followed_by_a_join(venue, answer):
    await venue.seat_bot()
    await venue.drop()
    await venue.expect("resync_request")
    script = venue.script
    answers = {"spectator": script.resync(script.state(), role="spectator"), "no snapshot": script.resync()}
    await venue.send(answers.get(answer) or error(answer))
    await venue.expect_join()


@pytest.mark.recovery(n=28)
async def test_a_resync_with_no_answer_means_a_dead_socket(venue):
    await venue.seat_bot()
    venue.expiring = {8}
    await venue.send("garbage")
    await venue.expect("resync_request")
    await venue.expect("resync_request")
    assert len(venue.dialled_at) >= 2


@pytest.mark.recovery(n=31)
async def test_a_table_that_speaks_is_played_although_no_resync_is_ever_answered(venue):
    bot = await venue.seat_bot()
    venue.rest["me/active-game"] = {"playing": True, "table_id": "t1", "seat": 0}
    venue.greeting += venue.script.opening()
    venue.expiring = {8}
    await venue.send("garbage")
    await until(lambda: bot.incidents("server_error"))
    await venue.send(venue.script.prompt())
    await until(lambda: bot.records)
    assert len(venue.dialled_at) == 2


@pytest.mark.parametrize("same_hand", [False, True])
@pytest.mark.recovery(n=32)
async def test_a_table_that_counts_afresh_after_a_drop_is_followed(venue, same_hand):
    bot = await venue.seat_bot()
    script = venue.script
    limped = {0: (2000, 0), 1: (1990, 10), 2: (1980, 20), 3: (1980, 20)}
    await venue.send(*script.opening(chips=limped | {3: (2000, 0)}), script.action(3, "call", 20))
    await venue.drop()
    await venue.expect("resync_request")
    script.seq, script.hand_id = 0, "h1" if same_hand else "h2"
    hero = {"turn_token": "T", "valid_actions": FOLD_CALL_RAISE}
    await venue.send(script.resync(script.state(limped, hero=hero, actor_seat=0)))
    assert (await venue.expect("action"))["hand_id"] == script.hand_id
    await venue.send(script.action(0, "call", 20), script.action(1, "raise", 90), script.prompt("U"))
    assert (await venue.expect("action"))["turn_token"] == "U"
    assert [turn.pot for turn in bot.asked] == [50, 160]


@pytest.mark.parametrize("tables_between", [(), ("t2",)])
@pytest.mark.recovery(n=32)
async def test_a_table_that_counts_afresh_is_followed_from_its_next_hand(venue, tables_between):
    bot = await venue.seat_bot()
    script = venue.script
    first = [*script.opening(), script.prompt(), *script.folds()]
    await venue.send(*first, *(Script(table_id).joined() for table_id in tables_between))
    script.seq = 0
    await venue.send(*first[:4], *script.opening("h2"), script.prompt("U"))
    await until(lambda: any(message.get("turn_token") == "U" for message in venue.heard))
    await venue.send(*script.folds())
    await until(lambda: len(bot.played) == 2)
    assert [(hand.hand_id, hand.profit, hand.whole) for hand in bot.played] == [
        ("h1", 0, True),
        ("h2", 0, True),
    ]


@pytest.mark.recovery(n=28)
async def test_a_half_open_socket_is_found_by_its_missing_pongs(venue):
    venue.expiring = {5}
    venue.start_bot()
    await venue.expect("join_lobby")
    venue.transport.pause_reading()
    await until(lambda: len(venue.dialled_at) >= 2)


async def test_gaps_in_the_sequence_bring_no_resync(venue):
    await venue.seat_bot()
    venue.script.seq += 1000
    await venue.send(*venue.script.opening())
    await venue.expect_nothing()


@pytest.mark.pitfall(n=9)
async def test_a_hash_is_taken_as_received_and_a_mismatch_resyncs_once_a_minute(venue):
    bot = await venue.seat_bot(time_scale=1)
    script = venue.script
    good = script.state(street="idle", waiting_details={"configured_delay_seconds": 5.0})
    good["state_hash"] = state_hash(good)
    await venue.send(good)
    await venue.expect_nothing()
    bad = {**good, "waiting_details": {"configured_delay_seconds": 5}}
    await venue.send(bad)
    await venue.expect("resync_request")
    await venue.send(script.resync(bad), *script.opening(), script.prompt())
    await venue.expect("action")
    await venue.expect_nothing()
    assert len(bot.incidents("hash_mismatch")) == 2


@pytest.mark.pitfall(n=19)
async def test_many_recovered_drops_use_up_no_budget(venue):
    bot = await venue.seat_bot()
    script = venue.script
    for number in range(12):
        await venue.send(*script.opening(f"h{number}"), *script.folds())
        await venue.drop()
        await venue.expect("resync_request")
        await venue.send(script.resync(script.state(street="idle")))
    assert len(bot.played) == len(bot.incidents("reconnect")) == 12


@pytest.mark.recovery(n=28)
async def test_failed_attempts_back_off(venue):
    venue.upgrade = status(503)
    venue.start_bot()
    await until(lambda: len(venue.dialled_at) == 7)
    waits = [later - earlier for earlier, later in pairwise(venue.dialled_at)]
    assert all(wait >= least * SCALE for wait, least in zip(waits, (0, 1, 2, 4, 8, 16), strict=False))


@pytest.mark.recovery(n=6)
async def test_a_refused_connection_backs_off_from_five_seconds(venue):
    venue.greeting = [error("rate_limited", "Too many connection attempts")]
    venue.start_bot()
    await until(lambda: len(venue.dialled_at) == 4)
    waits = [later - earlier for earlier, later in pairwise(venue.dialled_at)]
    assert all(wait >= least * SCALE for wait, least in zip(waits, (5, 10, 20), strict=False))


@pytest.mark.parametrize("how", ["frame", "close code", 401, 403, "competition"])
@pytest.mark.recovery(n=1)
async def test_a_refused_key_is_one_clear_message_and_no_retry(venue, how):
    codes = {"frame": "auth_failed", "competition": "scope_connection_already_active"}
    venue.greeting = [error(codes[how])] if how in codes else []
    venue.upgrade = venue.rest["me"] = status(how, "Invalid key") if isinstance(how, int) else None
    bot = venue.start_bot()
    if how == "close code":
        await until(lambda: venue.socket is not None)
        await venue.socket.close(code=4001)
    end = await bot.ended()
    # An HTTP refusal is redialled while REST is asked whose it is.
    assert end.state == "failed" and (len(venue.dialled_at) == 1 or isinstance(how, int))
    assert ("competition" if how == "competition" else "refused the API key") in end.detail


@pytest.mark.pitfall(n=20)
async def test_a_stop_is_not_mistaken_for_a_drop(venue):
    bot = await venue.seat_bot()
    bot.runner.leave()
    await venue.expect("leave_table")
    await venue.socket.close()
    assert ((await bot.ended()).state, len(venue.dialled_at)) == ("stopped", 1)


@pytest.mark.pitfall(n=20)
async def test_a_stop_ends_the_retries_of_a_bot_that_cannot_connect(venue):
    venue.upgrade = status(503)
    bot = venue.start_bot()
    await until(lambda: venue.dialled_at)
    bot.runner.leave()
    assert (await bot.ended()).state == "stopped"


async def test_a_stop_still_reconnects_to_finish_the_hand(venue):
    bot = await venue.prompt_bot(time_scale=0.1)
    await venue.expect("action")
    bot.runner.leave()
    await venue.drop()
    await venue.expect("resync_request")
    await venue.send(venue.script.resync(token="T"))
    await venue.expect("action")
    await venue.send(*venue.script.folds())
    await venue.expect("leave_table")


async def test_detaching_answers_the_open_turn_and_keeps_the_seat(venue):
    go = asyncio.Event()

    async def waits(request):
        await go.wait()
        return await calls(request)

    bot = await venue.prompt_bot(waits)
    await venue.settle(0)
    bot.runner.detach()
    go.set()
    action = await venue.expect("action")
    await venue.send({"type": "action_ack", "client_action_id": action["client_action_id"]})
    assert (await bot.ended()).state == "stopped"
    assert venue.heard[-1] is action and not bot.hands
