"""Answering turns, over a real socket."""

import asyncio

import pytest

from sixmax_schemas.events import StageTimed
from tests.actors.connection.bot import answer, calls, until
from tests.actors.connection.script import error, rejection
from tests.actors.connection.venue import payload


async def raises_to_sixty(request):
    return answer(request, "raise", 60)


async def hangs(request):
    await asyncio.Event().wait()


@pytest.mark.pitfall(n=1)
async def test_an_action_echoes_the_prompt_and_has_a_unique_string_id(venue):
    bot = await venue.prompt_bot()
    first = await venue.expect("action")
    await venue.send(venue.script.action(0, "call", 20), venue.script.prompt("U"))
    second = await venue.expect("action")
    ids = [message.pop("client_action_id") for message in (first, second)]
    assert all(isinstance(action_id, str) for action_id in ids) and ids[0] != ids[1]
    assert payload(first) == {"type": "action", "hand_id": "h1", "turn_token": "T", "action": "call"}
    assert {timed.stage for timed in bot.all(StageTimed)} == {"snapshot", "policy", "send"}


@pytest.mark.pitfall(n=2)
async def test_a_repeated_prompt_is_answered_once(venue):
    await venue.prompt_bot()
    await venue.send(venue.script.prompt())
    await venue.expect("action")
    await venue.send(venue.script.prompt())
    await venue.expect_nothing()


@pytest.mark.pitfall(n=2)
async def test_an_action_that_could_not_be_sent_goes_out_after_the_reconnect(venue):
    dropped = asyncio.Event()

    async def decides_once_cut_off(request):
        await dropped.wait()
        return await calls(request)

    bot = await venue.prompt_bot(decides_once_cut_off)
    venue.greeting, greeting = [], venue.greeting
    await venue.drop()
    await until(lambda: len(venue.dialled_at) == 2)
    dropped.set()
    await asyncio.sleep(0.02)
    await venue.send(*greeting)
    await venue.expect("resync_request")
    await venue.send(venue.script.resync(token="T"))
    assert (await venue.expect("action"))["turn_token"] == "T"
    assert len(bot.asked) == len(bot.records) == 1


async def test_the_repeated_state_after_a_prompt_does_not_cancel_the_decision(venue):
    go = asyncio.Event()

    async def waits(request):
        await go.wait()
        return await raises_to_sixty(request)

    await venue.prompt_bot(waits)
    await venue.send(venue.script.state(actor_seat=0))
    await venue.expect_nothing()
    go.set()
    assert (await venue.expect("action"))["amount"] == 60


@pytest.mark.recovery(n=27)
async def test_a_pushed_state_with_offers_is_never_acted_on_but_a_missing_prompt_is_asked_for(venue):
    await venue.seat_bot()
    script, venue.expiring = venue.script, {10}
    await venue.send(
        *script.opening(), script.state(actor_seat=0, hero={"valid_actions": [{"action": "fold"}]})
    )
    await venue.expect("resync_request")


async def test_a_hung_policy_costs_only_the_budget(venue):
    bot = await venue.prompt_bot(hangs, budget_s=0.05)
    assert (await venue.expect("action"))["action"] == "fold"
    assert bot.records[0].rung == "rule"
    assert len(bot.incidents("deadline_miss")) == 1


async def test_a_policy_that_raises_an_exception_gives_way_to_the_rule(venue):
    async def breaks(request):
        raise RuntimeError

    bot = await venue.prompt_bot(breaks)
    assert (await venue.expect("action"))["action"] == "fold"
    assert (bot.records[0].rung, "RuntimeError" in bot.records[0].error) == ("rule", True)


@pytest.mark.parametrize(
    ("intent", "sent", "violation"),
    [
        (("dance", None), ("fold", None), "nonsense"),
        (("check", None), ("fold", None), "not_offered"),
        (("raise", 10**30), ("raise", 2000), "clamped"),
        (("raise", float("nan")), ("raise", 40), "bad_amount"),
    ],
)
async def test_nonsense_becomes_a_legal_action_and_is_counted(venue, intent, sent, violation):
    async def rambles(request):
        return answer(request, *intent)

    bot = await venue.prompt_bot(rambles)
    action = await venue.expect("action")
    assert (action["action"], action.get("amount")) == sent
    assert bot.records[0].violations == (violation,)


async def test_an_answer_that_comes_after_its_turn_is_dropped(venue):
    go = asyncio.Event()

    async def dawdles(request):
        await go.wait()
        return await calls(request)

    bot = await venue.prompt_bot(dawdles)
    await venue.send(venue.script.action(0, "fold", reason="timeout"))
    await venue.settle(0)
    go.set()
    await venue.expect_nothing()
    assert len(bot.incidents("turn_timeout")) == 1


@pytest.mark.parametrize(
    "refusal", [rejection("invalid_action"), error("invalid_action"), error("invalid_message")], ids=str
)
@pytest.mark.recovery(n=2)
async def test_a_refused_action_is_tried_once_more_as_a_fold_and_then_resynced(venue, refusal):
    bot = await venue.prompt_bot(raises_to_sixty)
    first = await venue.expect("action")
    await venue.send(refusal)
    second = await venue.expect("action")
    assert (second["action"], second["turn_token"], "amount" in second) == ("fold", "T", False)
    assert second["client_action_id"] != first["client_action_id"]
    assert bot.records[-1].rung == "check_fold"
    await venue.send(refusal)
    await venue.expect("resync_request")


@pytest.mark.parametrize(
    "code", ["stale_turn_token", "stale_hand_action", "not_your_turn", "no_hand_in_progress"]
)
@pytest.mark.recovery(n=3)
async def test_a_stale_action_waits_for_the_token_that_a_resync_gives(venue, code):
    bot = await venue.prompt_bot()
    await venue.expect("action")
    await venue.send(rejection(code))
    await venue.expect("resync_request")
    await venue.send(venue.script.resync(token="U"))
    assert (await venue.expect("action"))["turn_token"] == "U"
    assert len(bot.incidents("rejected_action")) == 1


@pytest.mark.recovery(n=3)
async def test_stale_actions_bring_at_most_three_resyncs_a_hand(venue):
    await venue.prompt_bot()
    for token in "UVW":
        await venue.expect("action")
        await venue.send(rejection("stale_turn_token"))
        await venue.expect("resync_request")
        await venue.send(venue.script.resync(token=token))
    await venue.expect("action")
    await venue.send(rejection("stale_turn_token"))
    await venue.expect_nothing()


@pytest.mark.parametrize("code", ["missing_action_id", "legacy_action_protocol", "action_id_conflict"])
@pytest.mark.recovery(n=4)
async def test_a_refused_envelope_gets_one_new_id_and_no_resync(venue, code):
    await venue.prompt_bot()
    first = await venue.expect("action")
    await venue.send(rejection(code))
    second = await venue.expect("action")
    assert (second["action"], second["client_action_id"] != first["client_action_id"]) == ("call", True)
    await venue.send(rejection(code))
    await venue.expect_nothing()


@pytest.mark.recovery(n=5)
async def test_a_rate_limited_action_is_sent_again_unchanged_after_a_second(venue):
    await venue.prompt_bot(time_scale=0.05)
    first = await venue.expect("action")
    await venue.send(error("rate_limited", "More than 20 messages a second per connection"))
    second = await venue.expect("action")
    assert payload(second) == payload(first)
    assert second["at"] - first["at"] >= 0.05


@pytest.mark.recovery(n=2)
async def test_a_refused_bet_becomes_a_check_when_that_is_free(venue):
    await venue.seat_bot(raises_to_sixty)
    offers = [{"action": "fold"}, {"action": "check"}, {"action": "raise", "min": 20, "max": 2000}]
    await venue.send(*venue.script.opening(), venue.script.prompt(offers=offers))
    await venue.expect("action")
    await venue.send(rejection("invalid_action"))
    assert (await venue.expect("action"))["action"] == "check"


@pytest.mark.recovery(n=7)
async def test_a_flood_warning_ends_the_retries(venue):
    await venue.prompt_bot(raises_to_sixty)
    await venue.expect("action")
    await venue.send(error("flood_warning"), rejection("invalid_action"))
    await venue.expect_nothing()


@pytest.mark.recovery(n=27)
async def test_an_action_with_no_ack_is_asked_after_and_sent_again(venue):
    await venue.seat_bot()
    venue.expiring = {5}
    await venue.send(*venue.script.opening(), venue.script.prompt())
    first = await venue.expect("action")
    await venue.expect("resync_request")
    await venue.send(venue.script.resync(token="T"))
    assert payload(await venue.expect("action")) == payload(first)


@pytest.mark.recovery(n=16)
async def test_unknown_frames_and_codes_are_counted_and_play_goes_on(venue):
    bot = await venue.seat_bot()
    before = len(bot.incidents("unknown_frame"))
    await venue.send({"type": "news"}, error("unknown_message"), error("brand_new"), rejection("brand_new"))
    await venue.send(*venue.script.opening(), venue.script.prompt())
    await venue.expect("action")
    assert len(bot.incidents("unknown_frame")) == before + 1
    assert (len(bot.incidents("server_error")), len(bot.incidents("rejected_action"))) == (2, 1)


@pytest.mark.recovery(n=27)
async def test_a_garbled_prompt_is_counted_and_recovered_by_resync(venue):
    bot = await venue.seat_bot()
    await venue.send(*venue.script.opening(), '{"type":"your_turn","turn_tok')
    await venue.expect("resync_request")
    await venue.send(venue.script.resync(token="T"))
    await venue.expect("action")
    assert len(bot.incidents("malformed_frame")) == 1


def ahead_of_its_board(script, board=()):
    """A resync that offers a turn on the flop."""
    hero = {"turn_token": "T", "valid_actions": [{"action": "fold"}, {"action": "check"}]}
    chips = {0: (1980, 0), 1: (1980, 0)}
    return script.resync(script.state(chips, street="flop", board=board, pot=40, hero=hero, actor_seat=0))


@pytest.mark.parametrize("comes_by", ["community_cards", "your_turn", "resync", None])
@pytest.mark.recovery(n=22)
async def test_a_snapshot_ahead_of_its_board_waits_for_the_card(venue, comes_by):
    venue.rest["me/active-game"] = {"playing": True, "table_id": "t1", "seat": 0}
    bot, script, flop = venue.start_bot(), venue.script, ("2c", "3c", "9d")
    await venue.expect("resync_request")
    script.hand_id = "h1"
    first = ahead_of_its_board(script)
    if comes_by == "community_cards":
        await venue.send(first, script.frame(comes_by, cards=flop, street="flop"))
    elif comes_by == "your_turn":
        await venue.send(first, script.prompt(offers=[{"action": "check"}], community_cards=flop))
    else:
        venue.expiring = {4} if comes_by else {4, 6}
        await venue.send(first)
        await venue.expect("resync_request")
        if comes_by:
            await venue.send(ahead_of_its_board(script, flop))
    assert (await venue.expect("action"))["action"] == "check"
    await venue.send(script.frame("community_cards", cards=flop), script.prompt(community_cards=flop))
    await venue.expect_nothing()
    [record] = bot.records
    assert (record.rung, record.snapshot.board) == (("policy", flop) if comes_by else ("check_fold", ()))
    assert not bot.incidents("turn_timeout")
