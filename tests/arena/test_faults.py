import asyncio
import json
import random
from collections import Counter
from datetime import datetime
from itertools import pairwise

import pytest
import websockets

from sixmax.arena.faults import MALFORMED_FRAMES, RANDOM_FAULTS, FaultPlan
from sixmax_actors.connection.wire import MalformedFrame, decode_frame, state_hash
from tests.arena.client import KEY, arena_client, check_or_call, prompt_in


@pytest.fixture
async def client():
    async with arena_client(time_scale=0.001, turn_s=1e9, seat_hold_s=1e9) as client:
        yield client


async def strike(client, fault):
    """Arm the fault at an open prompt, and fold."""
    prompt = await client.sit()
    client.inject(fault)
    client.seen.clear()
    await client.act(prompt)
    return prompt


def test_random_faults_come_at_their_rate_and_in_every_kind():
    plan = FaultPlan(random.Random(1), 20, struck := Counter())
    for _ in range(10_000):
        plan.begin_hand()
        for fault in RANDOM_FAULTS:
            plan.strikes(fault)
    assert 430 < struck.total() < 570 and set(struck) == set(RANDOM_FAULTS)


@pytest.mark.parametrize("fault", ["drop_socket", "lose_action"])
async def test_after_a_drop_the_turn_can_be_played_through_a_resync(client, fault):
    prompt = await strike(client, fault)
    with pytest.raises(websockets.ConnectionClosedError):
        await client.until("your_turn")
    await client.connect()
    offered = prompt_in(await client.resync(prompt["table_id"]))
    assert (offered["turn_token"] == prompt["turn_token"]) == (fault == "lose_action")
    await client.act(offered)
    await client.until("action_ack")
    assert (client.ledger.faults, client.ledger.rejected) == ({fault: 1}, {})


@pytest.mark.parametrize(("fault", "statuses"), [("firewall", (401, 403)), ("long_retry_after", (429, 503))])
async def test_a_proxy_answers_one_redial_and_one_rest_call(client, fault, statuses):
    await strike(client, fault)
    await client.socket.wait_closed()
    with pytest.raises(websockets.InvalidStatus) as refusal:
        await client.connect()
    for answer in (refusal.value.response, await client.rest("GET", "/me")):
        assert answer.status_code in statuses and answer.headers["Content-Type"].startswith("text/html")
        assert ("Retry-After" in answer.headers) == (fault == "long_retry_after")
    assert (await client.connect())["type"] == "connected" and (await client.rest("GET", "/me")).is_success


async def test_a_second_client_takes_every_socket_and_plays_the_turns():
    async with arena_client(time_scale=0.05) as client:
        await strike(client, "second_client")
        for _ in range(2):
            await client.socket.wait_closed()
            assert client.socket.close_code == 1000
            await client.connect()
        assert client.ledger.excused >= 1 and client.ledger.missed == 0


async def test_a_snapshot_can_offer_a_turn_before_its_streets_card():
    async with arena_client(time_scale=0.01, turn_s=1e9, seat_hold_s=1e9) as client:
        client.inject("early_snapshot")
        prompt = await client.sit(5000)
        await client.act(prompt, check_or_call(prompt))
        with pytest.raises(websockets.ConnectionClosedError):
            await client.play_until("busted", choose=check_or_call)
        await client.connect()
        snapshot = (await client.resync(prompt["table_id"]))["snapshot"]
        card = await client.until("community_cards")
        assert card["street"] == snapshot["street"] and len(card["cards"]) > len(snapshot["board"])
        assert (await client.until("your_turn"))["turn_token"] == snapshot["hero"]["turn_token"]


async def test_a_half_open_socket_ignores_pings_and_its_turns_are_excused():
    async with arena_client(turn_s=0.05) as client:
        await client.connect()
        await (await client.socket.ping())
        client.inject("half_open")
        await client.send("join_lobby")
        while client.ledger.excused < 3:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(await client.socket.ping(), 0.1)
        assert client.ledger.missed == 0 and not client.ledger.hands[-1].seen


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("reject_action", "invalid_action"),
        ("stale_token", "stale_turn_token"),
        ("rate_limit", "rate_limited"),
    ],
)
async def test_a_good_action_can_be_refused_once(client, fault, code):
    prompt = await strike(client, fault)
    assert await client.refusal() == code
    offered = prompt_in(await client.resync(prompt["table_id"]))
    assert (offered["turn_token"] != prompt["turn_token"]) == (fault == "stale_token")
    await client.act(offered)
    await client.until("action_ack")
    assert (client.ledger.rejected, client.ledger.illegal) == ({}, 0)


async def test_a_prompt_can_come_twice_or_again_later(client):
    first = await strike(client, "repeat_prompt")
    second = await client.until("your_turn")
    assert await client.until("your_turn") == second != first
    client.inject("stale_prompt")
    await client.act(second)
    assert await client.until("your_turn") == second != await client.until("your_turn")


async def test_a_prompt_can_stall(client):
    await strike(client, "stall")
    prompt = await client.until("your_turn")
    before, after = (datetime.fromisoformat(frame["ts"]) for frame in (client.seen[-2], prompt))
    assert (after - before).total_seconds() > 4 * 0.001 and client.ledger.faults == {"stall": 1}


@pytest.mark.parametrize(("fault", "step"), [("repeat_frame", 0), ("late_frame", -1)])
async def test_an_event_can_be_repeated_or_overtaken(client, fault, step):
    await strike(client, fault)
    await client.until("your_turn")
    assert min(b["table_seq"] - a["table_seq"] for a, b in pairwise(client.seen)) == step


async def test_a_frame_can_be_unknown_or_wrongly_hashed(client):
    await strike(client, "unknown_frame")
    client.inject("bad_hash")
    await client.until("your_turn")
    assert len(client.of_type("table_notice")) == 1
    assert sum(state["state_hash"] != state_hash(state) for state in client.of_type("table_state")) == 1


async def test_a_frame_can_be_malformed(client):
    await strike(client, "malformed_frame")
    await client.until("action_ack")
    assert await client.socket.recv() in MALFORMED_FRAMES
    assert json.loads(await client.socket.recv())["type"] == "player_action"
    for text in MALFORMED_FRAMES:
        with pytest.raises(MalformedFrame):
            decode_frame(text)


async def test_an_absent_player_is_in_the_hand_but_not_in_the_prompt(client):
    await strike(client, "absent_player")
    prompt, state = await client.until("your_turn"), await client.receive()
    (absent,) = (seat for seat in state["seats"] if seat["status"] == "disconnected")
    assert absent["in_hand"] and absent["seat"] not in [player["seat"] for player in prompt["players"]]


async def test_a_bust_with_chips_in_the_balance_earns_no_rebuy(client):
    await strike(client, "bust")
    await client.until("busted")
    await client.send("rebuy", amount=1500)
    assert await client.refusal() == "cannot_rebuy"
    assert {"name": "bot_1", "reason": "busted"}.items() <= client.of_type("player_left")[-1].items()


async def test_the_first_automatic_rebuy_is_instant_and_the_second_waits():
    async with arena_client() as client:
        await client.connect()
        for news in ("rebuy_confirmed", "auto_rebuy_scheduled"):
            await client.send("join_lobby", buy_in=1500)
            await client.send("set_auto_rebuy", enabled=True)
            await client.until("auto_rebuy_set")
            client.inject("broke")
            prompts = client.of_type("your_turn")
            if prompts and prompts[-1]["table_id"] == client.of_type("table_joined")[-1]["table_id"]:
                await client.act(prompts[-1])
            assert (await client.play_until("rebuy_confirmed", "auto_rebuy_scheduled"))["type"] == news
        assert (await client.until("rebuy_confirmed"))["chip_balance"] == 1500


async def test_after_a_table_closes_the_client_is_seated_again(client):
    prompt = await strike(client, "close_table")
    await client.until("table_closed")
    assert (await client.receive())["type"] == "lobby_joined"
    assert (await client.until("your_turn"))["table_id"] != prompt["table_id"]


async def test_a_client_can_be_removed_without_a_word(client):
    await strike(client, "silent_removal")
    await client.until("hand_result")
    assert not (await client.rest("GET", "/me/active-game")).json()["playing"]
    await client.send("leave_table")
    assert await client.refusal() == "not_at_table"
    assert "bot_1" not in [left["name"] for left in client.of_type("player_left")]


async def test_a_season_change_cashes_everyone_out_and_may_bench_a_bot(client):
    await strike(client, "season_change")
    assert (await client.until("season_ended"))["next_season_number"] == 2
    assert (await client.rest("GET", "/season/me")).status_code == 404
    client.inject("pro_lapsed")
    await client.send("join_lobby")
    assert await client.refusal() == "portfolio_pro_required"
    assert (await client.rest("GET", "/season/me")).json()["score"] == 5000


async def test_a_restart_voids_the_hand_and_refuses_connections():
    async with arena_client(time_scale=1000) as client:
        await strike(client, "restart")
        with pytest.raises(websockets.ConnectionClosedError, match="1012"):
            await client.until("your_turn")
        with pytest.raises(websockets.InvalidStatus, match="503"):
            await client.connect()
        assert (await client.rest("GET", "/me")).status_code == 503
        assert client.ledger.voided == [client.of_type("hand_start")[-1]["hand_id"]]
        assert (client.ledger.excused, client.ledger.missed) == (1, 0)


async def test_after_a_restart_the_chips_are_in_the_balance(client):
    await strike(client, "restart")
    await client.socket.wait_closed()
    while (answer := await client.rest("GET", "/season/me")).status_code == 503:
        pass
    assert answer.json()["chip_balance"] == 5000 + client.ledger.profit


async def test_a_rest_call_can_fail_once(client):
    client.arena.inject(KEY, "rest_error")
    assert [(await client.rest("GET", "/me")).is_success for _ in range(2)] == [False, True]
