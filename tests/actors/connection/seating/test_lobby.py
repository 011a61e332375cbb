"""Seats and money, over a real socket."""

import time

import pytest

from sixmax_schemas.events import SeatChosen, Standing
from tests.actors.connection.bot import until
from tests.actors.connection.script import Script, error, rejection
from tests.actors.connection.venue import status

SCALE = 0.005


@pytest.mark.parametrize(
    ("entry", "wanted", "buy_in"),
    [
        ({"chip_balance": 9000}, None, 5000),
        ({"chip_balance": 1500.0}, None, 1500),
        ({"chip_balance": 9000}, 2000, 2000),
        ({"chip_balance": 1200}, 2000, 1200),
        (status(404), None, 5000),
    ],
)
async def test_the_buy_in_is_what_is_wanted_or_what_the_balance_allows(venue, entry, wanted, buy_in):
    venue.rest["season/me"] = entry
    venue.start_bot(buy_in=wanted)
    assert (await venue.expect_join())["buy_in"] == buy_in


@pytest.mark.pitfall(n=10)
@pytest.mark.recovery(n=9)
async def test_already_seated_brings_a_resync_and_no_leave_or_join(venue):
    venue.start_bot()
    await venue.expect_join()
    await venue.send(error("already_seated", table_id="t1", seat=0))
    request = await venue.expect("resync_request")
    assert (request["table_id"], request["last_table_seq"]) == ("t1", 0)
    await venue.send(venue.script.resync(venue.script.state()))
    await venue.expect_nothing()


@pytest.mark.parametrize("details", [{"table_id": "t9"}, None])
@pytest.mark.recovery(n=9)
async def test_already_seated_finds_the_table_in_the_details_or_by_rest(venue, details):
    venue.start_bot()
    await venue.expect_join()
    if details is None:
        venue.rest["me/active-game"] = {"playing": True, "table_id": "t9"}
    await venue.send(error("already_seated", details=details))
    assert (await venue.expect("resync_request"))["table_id"] == "t9"


@pytest.mark.pitfall(n=10)
@pytest.mark.recovery(n=12)
async def test_a_pending_leave_sends_nothing_more_but_answers_prompts(venue):
    bot = await venue.seat_bot(time_scale=0.05)
    bot.runner.leave()
    await venue.expect("leave_table")
    script = venue.script
    await venue.send(*script.opening(), error("leave_pending"), script.prompt())
    await venue.expect("action")
    await venue.send(*script.folds())
    await venue.expect_nothing()
    await venue.send(script.left())
    assert (await bot.ended()).state == "stopped"


class Chooses:
    def __init__(self, choice):
        self.chosen, self.balances = SeatChosen(choice, "a test"), []

    def mark(self, rows):
        pass

    def after_hand(self, hand, balance):
        self.balances.append(balance)
        return self.chosen


async def start_moving(venue, choice):
    bot = await venue.seat_bot(chooser=Chooses(choice))
    await venue.send(*venue.script.opening(), *venue.script.folds())
    await venue.expect("leave_table")
    return bot


@pytest.mark.parametrize("done", ["player_left", "not_at_table"])
@pytest.mark.pitfall(n=11)
@pytest.mark.recovery(n=11)
async def test_a_move_joins_only_once_the_leave_is_done_and_with_the_new_balance(venue, done):
    bot = await start_moving(venue, "top_up")
    await venue.send(venue.script.frame("player_left", seat=1, name="p1"))
    await venue.expect_nothing()
    venue.rest["season/me"] = {"chip_balance": 4321}
    await venue.send(venue.script.left() if done == "player_left" else error(done))
    assert (await venue.expect_join())["buy_in"] == 4321
    assert bot.all(SeatChosen) == [SeatChosen("top_up", "a test")]


async def test_a_change_of_table_waits_before_joining(venue):
    await start_moving(venue, "change_table")
    left_at = time.monotonic()
    await venue.send(venue.script.left())
    assert (await venue.expect_join())["at"] - left_at >= 20 * SCALE


async def test_a_move_survives_a_server_that_closes_the_socket_after_a_leave(venue):
    await start_moving(venue, "bank")
    await venue.send(venue.script.left())
    await venue.socket.close()
    await until(lambda: len(venue.dialled_at) == 2 and venue.heard[-1]["at"] > venue.dialled_at[1])
    assert venue.heard[-1]["type"] in ("join_lobby", "set_auto_rebuy")


async def test_stragglers_from_the_old_table_do_not_unseat_the_bot(venue):
    await start_moving(venue, "bank")
    left = venue.script.left()
    await venue.send(left)
    await venue.expect_join()
    await venue.send(error("not_at_table"), Script("t2").joined(), left, venue.script.frame("table_closed"))
    await venue.expect_nothing()


@pytest.mark.pitfall(n=12)
async def test_a_table_that_closes_during_a_leave_gets_one_more_leave(venue):
    bot = await venue.seat_bot()
    bot.runner.leave()
    await venue.expect("leave_table")
    await venue.send(venue.script.frame("table_closed"), {"type": "lobby_joined"})
    await venue.expect("leave_table")
    await venue.send(error("not_at_table"))
    assert (await bot.ended()).state == "stopped"


@pytest.mark.recovery(n=29)
async def test_a_closed_table_waits_for_the_servers_own_requeue(venue):
    await venue.seat_bot(time_scale=0.1)
    await venue.send(venue.script.frame("table_closed"), {"type": "lobby_joined"})
    await venue.expect_nothing(0.4)


@pytest.mark.parametrize(
    "frame",
    [
        {"type": "table_closed"},
        {"type": "season_ended", "season_number": 3, "next_season_number": 4},
        error("not_at_table"),
        error("flood_kick"),
        rejection("not_at_table"),
        rejection("table_not_found"),
    ],
    ids=str,
)
@pytest.mark.recovery(n=8)
@pytest.mark.recovery(n=11)
@pytest.mark.recovery(n=29)
async def test_a_lost_seat_is_followed_by_a_join(venue, frame):
    await venue.seat_bot()
    sent_at = time.monotonic()
    await venue.send(frame)
    join = await venue.expect_join()
    assert join["at"] - sent_at >= (30 * SCALE if frame.get("code") == "flood_kick" else 0)


@pytest.mark.pitfall(n=18)
@pytest.mark.recovery(n=10)
async def test_a_bot_in_the_queue_keeps_waiting_through_the_watchdog(venue):
    venue.start_bot()
    await venue.expect_join()
    venue.expiring = {180}
    await venue.send(error("already_in_lobby"))
    await until(lambda: len(venue.called_at("me/active-game")) >= 2)
    venue.expiring = set()
    await venue.expect_nothing()


@pytest.mark.parametrize("playing", [False, True])
@pytest.mark.pitfall(n=18)
async def test_a_silent_table_has_its_seat_checked(venue, playing):
    await venue.seat_bot()
    venue.rest["me/active-game"] = {"playing": playing, "table_id": "t1"}
    venue.expiring = {180}
    await venue.settle(0)
    await venue.expect("resync_request" if playing else "join_lobby")


@pytest.mark.recovery(n=30)
async def test_a_bot_that_is_no_longer_dealt_in_sits_down_afresh(venue):
    def watched(*hand_ids):
        for script.hand_id in hand_ids:
            yield script.state({1: (1990, 10), 2: (1980, 20)}, dealer=2)
            yield script.result({1: 1990, 2: 2010})

    await venue.seat_bot()
    script = venue.script
    await venue.send(*watched(*"abc"), *script.opening(), *script.folds(), *watched(*"def"))
    await venue.expect_nothing()
    await venue.send(*watched("g"))
    await venue.expect("leave_table")
    await venue.send(error("not_at_table"))
    await venue.expect_join()


@pytest.mark.recovery(n=15)
async def test_auto_rebuy_is_set_again_once_the_bot_is_registered(venue):
    venue.start_bot()
    await venue.expect_join()
    await venue.send(error("not_registered_for_season"), {"type": "lobby_joined"})
    await venue.expect("set_auto_rebuy")


@pytest.mark.parametrize("code", ["insufficient_funds", "insufficient_season_chips"])
@pytest.mark.recovery(n=13)
async def test_too_large_a_buy_in_is_tried_again_with_the_true_balance(venue, code):
    venue.start_bot()
    await venue.expect_join()
    venue.rest["season/me"] = {"chip_balance": 1100}
    await venue.send(error(code))
    assert (await venue.expect_join())["buy_in"] == 1100


@pytest.mark.parametrize("order", [("busted", "left"), ("left", "busted"), ("busted",)])
@pytest.mark.pitfall(n=13)
@pytest.mark.recovery(n=24)
async def test_a_bust_with_chips_in_the_bank_joins_and_never_rebuys(venue, order):
    await venue.seat_bot()
    venue.rest["season/me"] = {"chip_balance": 3000}
    await venue.send(*(venue.script.left("busted") if kind == "left" else {"type": kind} for kind in order))
    assert (await venue.expect_join())["buy_in"] == 3000
    assert not venue.called_at("season/rebuy")


async def go_broke(venue, *frames, **setup):
    bot = await venue.seat_bot(**setup)
    venue.rest["season/me"] = {"chip_balance": 0, "auto_rebuy": True}
    await venue.send({"type": "busted"}, *frames, venue.script.left("busted"))
    return bot


def grants_rebuy(venue):
    def grant():
        venue.rest["season/me"] = {"chip_balance": 1500}
        return status(200)()

    return grant


@pytest.mark.recovery(n=25)
async def test_an_automatic_rebuy_is_awaited_and_then_joined_with(venue):
    bot = await go_broke(venue, {"type": "auto_rebuy_scheduled", "cooldown_seconds": 3000})
    await venue.expect_nothing()
    venue.rest["season/me"] = {"chip_balance": 1500}
    await venue.send({"type": "rebuy_confirmed", "new_stack": 0, "chip_balance": 1500})
    assert (await venue.expect_join())["buy_in"] == 1500
    assert (venue.called_at("season/rebuy"), len(bot.incidents("rebuy"))) == ([], 1)


@pytest.mark.parametrize("table_id", ["t1", "an earlier table"])
async def test_an_account_message_counts_whatever_its_envelope(venue, table_id):
    envelope = {"table_id": table_id, "table_seq": 1}
    await go_broke(venue, {"type": "auto_rebuy_scheduled", "cooldown_seconds": 3000, **envelope})
    await venue.expect_nothing(0.3)
    venue.rest["season/me"] = {"chip_balance": 1500}
    await venue.send({"type": "rebuy_confirmed", **envelope})
    await venue.expect_join()
    await venue.send(Script("t2").joined(), {"type": "season_ended", **envelope})
    await venue.expect_join()
    assert not venue.called_at("season/rebuy")


@pytest.mark.pitfall(n=14)
@pytest.mark.recovery(n=26)
async def test_a_manual_rebuy_comes_only_thirty_seconds_after_the_announced_one(venue):
    venue.rest["season/rebuy"] = grants_rebuy(venue)
    started = time.monotonic()
    await go_broke(venue, {"type": "auto_rebuy_scheduled", "cooldown_seconds": 60})
    assert (await venue.expect_join())["buy_in"] == 1500
    [rebought_at] = venue.called_at("season/rebuy")
    assert rebought_at - started >= 90 * SCALE


@pytest.mark.recovery(n=26)
async def test_a_manual_rebuy_honours_retry_after(venue):
    answers = [grants_rebuy(venue), status(429, Retry_After=50)]
    venue.rest["season/rebuy"] = lambda: answers.pop()()
    await go_broke(venue)
    await venue.expect_join()
    first, second = venue.called_at("season/rebuy")
    assert second - first >= 50 * SCALE


@pytest.mark.pitfall(n=13)
@pytest.mark.recovery(n=14)
async def test_a_refused_rebuy_is_followed_by_a_join(venue):
    venue.rest["season/rebuy"] = status(503)
    await go_broke(venue)
    assert (await venue.expect("rebuy"))["amount"] == 1500
    await venue.send(error("cannot_rebuy"))
    await until(lambda: any(message["type"] == "join_lobby" for message in venue.heard[2:]))


@pytest.mark.recovery(n=26)
async def test_an_unverified_e_mail_address_stops_a_broke_bot_with_the_cause(venue):
    venue.rest["season/rebuy"] = status(403, {"code": "email_not_verified"})
    end = await (await go_broke(venue)).ended()
    assert (end.state, "e-mail" in end.detail) == ("failed", True)


@pytest.mark.parametrize("failure", [status(500), {"chip_balance": None}, ["not", "an", "entry"]])
@pytest.mark.pitfall(n=15)
async def test_a_failed_balance_read_is_unknown_and_the_last_good_one_is_used(venue, failure):
    venue.rest["season/me"] = {"chip_balance": 3000}
    bot = await venue.seat_bot()
    venue.rest["season/me"] = failure
    await venue.send(venue.script.left())
    assert (await venue.expect_join())["buy_in"] == 3000
    await venue.send(error("insufficient_funds"))
    assert (await venue.expect_join())["buy_in"] == 2000
    assert bot.incidents("rest_error") and not venue.called_at("season/rebuy")
    assert all(standing.balance != 0 for standing in bot.all(Standing))


@pytest.mark.pitfall(n=16)
@pytest.mark.recovery(n=1)
async def test_a_lapsed_pro_account_stops_the_bot_with_no_retry_or_purchase(venue):
    bot = await venue.seat_bot()
    await venue.send({"type": "season_ended", "season_number": 1, "next_season_number": 2})
    await venue.expect_join()
    await venue.send(error("portfolio_pro_required"))
    end = await bot.ended()
    assert (end.state, "Pro" in end.detail, bot.events[-1]) == ("failed", True, end)
    assert len(venue.dialled_at) == 1
    assert not [path for path, _ in venue.calls if "pro" in path]


@pytest.mark.recovery(n=13)
async def test_too_little_for_any_buy_in_brings_a_rebuy(venue):
    venue.start_bot()
    await venue.expect_join()
    venue.rest["season/me"] = {"chip_balance": 900, "auto_rebuy": False}
    venue.rest["season/rebuy"] = grants_rebuy(venue)
    await venue.send(error("insufficient_funds"))
    assert (await venue.expect_join())["buy_in"] == 1500
    assert len(venue.called_at("season/rebuy")) == 1


async def test_a_stop_in_the_queue_leaves_the_queue(venue):
    bot = venue.start_bot()
    await venue.expect_join()
    venue.expiring = {10}
    bot.runner.leave()
    await venue.expect("leave_table")
    assert (await bot.ended()).state == "stopped"


async def test_the_last_hand_is_finished_before_the_leave(venue):
    bot = await venue.prompt_bot(hands_left=1)
    await venue.expect("action")
    await venue.expect_nothing()
    await venue.send(*venue.script.folds())
    await venue.expect("leave_table")
    await venue.send(venue.script.left())
    assert ((await bot.ended()).state, len(bot.played)) == ("stopped", 1)


@pytest.mark.parametrize("wrapped", [False, True])
async def test_the_standing_has_the_rank_the_thirtieth_score_and_the_time_left(venue, wrapped):
    rows = [{"bot_name": f"b{n}", "chip_balance": 100 * n, "chips_at_table": 1} for n in range(40)]
    rows += [rows[-1], {"bot_name": "no figures"}, {}]
    venue.rest["season/leaderboard"] = {"entries": rows} if wrapped else rows
    venue.rest["season/current"] = {"season_number": 7, "time_remaining_seconds": 10**6}
    venue.rest["season/me"] = {"chip_balance": 3000, "chips_at_table": 2000, "rank": 12}
    bot = await venue.seat_bot()
    await until(lambda: any(s.rank and s.season and s.thirtieth_score for s in bot.all(Standing)))
    last = bot.all(Standing)[-1]
    assert (last.season, last.balance, last.table_chips, last.rank) == (7, 3000, 2000, 12)
    assert (last.thirtieth_score, 0 < last.time_left_s <= 10**6 + 1) == (1101, True)
    assert last.first_score == 5000
