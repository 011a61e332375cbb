import asyncio
import hashlib
import json
import logging
import signal
import socket
import subprocess
import sys
from datetime import datetime
from itertools import pairwise
from types import SimpleNamespace

import pytest

from sixmax.arena.server import arena_in_thread
from sixmax.arena.settings import ArenaSettings
from sixmax_schemas.errors import SixmaxError
from tests.arena.client import KEY, Client, arena_client, check_or_call, prompt_in

# With this scale a one-second window is long enough for any machine to fill.
SLOW_CLOCK = {"time_scale": 1000}
NEVER = 1e9


@pytest.fixture
async def client():
    async with arena_client() as client:
        yield client


def venue_hash(state):
    hashed = {k: v for k, v in state.items() if k not in ("ts", "table_seq", "hand_seq", "state_hash")}
    text = json.dumps(hashed, sort_keys=True, separators=(",", ":"))
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


async def play_hands(client, hands):
    await client.act(await client.sit(5000))
    while len(client.of_type("hand_start")) <= hands:
        await client.play_until("hand_start", choose=lambda p: "fold" if p["pot"] > 200 else check_or_call(p))


async def test_a_client_that_answers_at_once_loses_no_turn(client):
    await play_hands(client, 60)
    ledger = client.ledger
    assert ledger.answered > 100
    assert (ledger.missed, ledger.rejected, client.of_type("error")) == (0, {}, [])

    states = client.of_type("table_state")
    assert all(state["state_hash"] == venue_hash(state) for state in states)
    steps = [b - a for a, b in pairwise(frame["table_seq"] for frame in client.seen if "table_seq" in frame)]
    assert min(steps) == 1 and max(steps) > 4
    assert client.of_type("player_left") and client.of_type("player_joined")

    seat = client.of_type("table_joined")[0]["seat"]
    results = [result for result in client.of_type("hand_result") if str(seat) in result["final_stacks"]]
    stacks = [5000] + [result["final_stacks"][str(seat)] for result in results]
    profits = [
        (r["hand_id"], after - before) for r, (before, after) in zip(results, pairwise(stacks), strict=True)
    ]
    assert profits == [hand[:2] for hand in ledger.hands[:60]]


async def test_a_seed_repeats_its_game():
    async def game(seed):
        async with arena_client(seed=seed) as client:
            await play_hands(client, 5)
        varying = ("ts", "action_id", "client_action_id")
        return [{k: v for k, v in frame.items() if k not in varying} for frame in client.seen]

    assert await game(1) == await game(1) != await game(2)


async def test_a_newcomer_arrives_during_a_hand_or_just_after_one(client):
    arrivals = set()
    for number in range(10):
        newcomer = Client(client.arena, f"key-{number}")
        await newcomer.sit()
        kinds, state = [frame["type"] for frame in newcomer.seen], newcomer.seen[3]
        assert kinds[:4] == ["connected", "lobby_joined", "table_joined", "table_state"]
        assert not state["seats"][state["hero"]["seat"]]["in_hand"] and "hole_cards" not in state["hero"]
        arrivals.add((state.get("waiting_reason"), "hand_result" in kinds[: kinds.index("hand_start")]))
    assert arrivals == {(None, True), ("between_hands_delay", False)}


async def test_each_key_has_a_table_of_its_own_and_never_shows(client, caplog):
    caplog.set_level(logging.INFO)
    other = Client(client.arena, "another-key")
    assert (await client.sit())["table_id"] != (await other.sit())["table_id"]
    board = await other.rest("GET", "/season/leaderboard?limit=1000")
    assert KEY not in repr([client.seen, other.seen, board.text, client.ledger, caplog.text])


@pytest.mark.parametrize(("keys", "key"), [(None, ""), ((KEY,), "unlisted")])
async def test_a_bad_key_is_refused(keys, key):
    async with arena_client(keys=keys) as client:
        stranger = Client(client.arena, key)
        stranger.headers = stranger.headers if key else {}
        assert (await stranger.connect())["code"] == "auth_failed"
        await stranger.socket.wait_closed()
        assert stranger.socket.close_code == 4001
        assert (await stranger.rest("GET", "/me")).status_code == 401


async def test_a_second_socket_replaces_the_first(client):
    prompt = await client.sit()
    first = client.socket
    await client.connect()
    await first.wait_closed()
    pushed = await client.receive()
    assert pushed["hero"]["valid_actions"] and "turn_token" not in pushed["hero"]
    await client.act(prompt)
    await client.until("action_ack")


async def test_a_competition_takes_one_connection_from_an_owner(client):
    await client.connect("?competition_id=c")
    refused = await Client(client.arena, "another-key").connect("?competition_id=c")
    assert refused["code"] == "scope_connection_already_active"


@pytest.mark.parametrize(
    ("asked", "given"), [(1000, 1000), (5000.0, 5000), (None, 2000), (999, 2000), (5001, 2000)]
)
async def test_the_buy_in_comes_out_of_the_balance(client, asked, given):
    await client.sit(asked)
    joined = client.of_type("table_joined")[0]
    assert {player["seat"]: player["stack"] for player in joined["players"]}[joined["seat"]] == given
    assert (await client.rest("GET", "/season/me")).json()["chip_balance"] == 5000 - given


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("{", "invalid_message"),
        ("[]", "invalid_message"),
        (b"\xff", "invalid_message"),
        ('{"a":' + "[" * 50_000, "invalid_message"),
        ('{"type":"join_lobby","buy_in":"all"}', "invalid_message"),
        ('{"type":"join_lobby","buy_in":' + "9" * 400 + "}", "invalid_message"),
        ('{"type":"dance"}', "unknown_message"),
        ('{"type":"leave_table"}', "not_at_table"),
        ('{"type":"set_auto_rebuy","enabled":true}', "not_registered_for_season"),
        ('{"type":"resync_request","table_id":"t"}', "table_not_found"),
        (
            '{"type":"action","action":"fold","hand_id":"h","turn_token":"t","client_action_id":"a"}',
            "not_at_table",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_a_mistake_before_sitting_gets_its_code(client, text, code):
    await client.connect()
    await client.socket.send(text)
    assert await client.refusal() == code


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"action": "bet", "amount": 100}, "invalid_action"),
        ({"action": "raise"}, "invalid_action"),
        ({"action": "raise", "amount": 21}, "invalid_action"),
        ({"action": "raise", "amount": 999.5}, "invalid_action"),
        ({"action": "raise", "amount": 1e300}, "invalid_action"),
        ({"turn_token": "old"}, "stale_turn_token"),
        ({"hand_id": "old"}, "stale_hand_action"),
        ({"hand_id": None}, "legacy_action_protocol"),
        ({"client_action_id": None}, "missing_action_id"),
        ({"client_action_id": 1}, "invalid_message"),
    ],
)
async def test_a_bad_action_gets_its_code_and_the_turn_stays_open(client, fields, code):
    prompt = await client.sit()
    await client.act(prompt, **fields)
    assert await client.refusal() == code
    await client.act(prompt)
    await client.until("action_ack")
    assert (client.ledger.rejected, client.ledger.illegal) == ({code: 1}, "stale" not in code)


async def test_an_action_may_be_resent_but_not_changed_or_made_again(client):
    prompt = await client.sit()
    for _ in range(2):
        await client.act(prompt, client_action_id="a")
        await client.until("action_ack")
    assert (client.ledger.answered, client.ledger.answered_twice) == (1, 0)
    await client.act(prompt, "call", client_action_id="a")
    assert await client.refusal() == "action_id_conflict"
    await client.act(prompt)
    assert await client.refusal() == "stale_hand_action"
    assert (client.ledger.answered, client.ledger.answered_twice) == (1, 2)


async def test_joining_twice_names_the_seat(client):
    prompt = await client.sit()
    await client.send("join_lobby")
    error = await client.until("error")
    assert (error["code"], error["table_id"], error["seat"]) == (
        "already_seated",
        prompt["table_id"],
        prompt["seat"],
    )


async def test_the_queue_can_be_joined_once_and_left():
    async with arena_client(paced=True, **SLOW_CLOCK) as client:
        await client.connect()
        for kind in ("join_lobby", "join_lobby", "leave_table"):
            await client.send(kind)
        assert [await client.refusal(), await client.refusal()] == ["already_in_lobby", "not_at_table"]
        await client.send("join_lobby")
        assert (await client.receive())["type"] == "lobby_joined"


async def test_a_leave_waits_for_the_hand_and_returns_the_stack(client):
    prompt = await client.sit()
    await client.send("leave_table")
    assert await client.refusal() == "leave_pending"
    await client.act(prompt)
    while (await client.until("player_left"))["name"] != "bot_1":
        pass
    standing = (await client.rest("GET", "/season/me")).json()
    assert (standing["chip_balance"], standing["chips_at_table"]) == (5000 + client.ledger.profit, 0)
    assert (await client.resync(prompt["table_id"]))["role"] == "spectator"


async def test_dealing_stops_at_the_hand_limit_and_a_leave_is_then_instant():
    async with arena_client(hands=3) as client:
        prompt = await client.sit()
        await client.act(prompt)
        while len(client.of_type("hand_start")) < 3 or client.seen[-1]["type"] != "hand_result":
            await client.play_until("hand_result")
        await client.act(prompt, turn_token="late")
        assert await client.refusal() == "no_hand_in_progress"
        await client.send("leave_table")
        assert (await client.until("player_left", "error"))["name"] == "bot_1"
        assert len(client.ledger.hands) == 3


async def test_a_resync_replays_public_events_and_gives_the_token(client):
    await client.act(await client.sit())
    prompt = await client.until("your_turn")
    mark = client.of_type("table_joined")[0]["table_seq"]
    await client.socket.close()
    game = (await client.rest("GET", "/me/active-game")).json()
    assert (game["playing"], game["table_id"], game["seat"]) == (True, prompt["table_id"], prompt["seat"])
    public = ("player_action", "community_cards", "hand_result", "player_joined", "player_left")
    missed = [frame for frame in client.seen if frame["type"] in public]
    await client.connect()
    response = await client.resync(game["table_id"], mark)
    snapshot = response["snapshot"]
    assert response["replayed_events"] == missed != []
    assert response["to_table_seq"] == response["table_seq"] == snapshot["table_seq"] + 1
    assert response["state_hash"] == snapshot["state_hash"] == venue_hash(snapshot)
    assert prompt_in(response)["turn_token"] == prompt["turn_token"]
    assert (await client.resync(game["table_id"], prompt["table_seq"]))["replayed_events"] == []


async def test_the_clock_folds_and_three_missed_hands_cost_the_seat():
    async with arena_client(turn_s=0.01) as client:
        await client.sit()
        while (left := await client.until("player_left"))["name"] != "bot_1":
            pass
        own = [(a["action"], a["reason"]) for a in client.of_type("player_action") if a["name"] == "bot_1"]
        assert (left["reason"], own, client.ledger.missed) == ("disconnected", [("fold", "timeout")] * 3, 3)


async def test_a_seat_is_held_only_for_a_while():
    async with arena_client(seat_hold_s=0.01, turn_s=NEVER) as client:
        await client.sit()
        await client.socket.close()
        while (await client.rest("GET", "/me/active-game")).json()["playing"]:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        assert (await client.rest("GET", "/season/me")).json()["chip_balance"] == 5000 + client.ledger.profit


async def test_the_venues_pace_puts_three_seconds_between_actions():
    async with arena_client(paced=True, time_scale=0.002, turn_s=NEVER) as client:
        await play_hands(client, 1)
    times = [datetime.fromisoformat(a["ts"]).timestamp() for a in client.of_type("player_action")]
    assert min(b - a for a, b in pairwise(times)) > 2.5 * 0.002


async def test_messages_over_the_limit_are_dropped():
    async with arena_client(**SLOW_CLOCK) as client:
        await client.connect()
        for _ in range(21):
            await client.send("leave_table")
        assert [await client.refusal() for _ in range(21)] == ["not_at_table"] * 20 + ["rate_limited"]
        assert client.ledger.peak_messages_per_s == 21


async def test_connections_over_the_limit_are_refused():
    async with arena_client(**SLOW_CLOCK) as client:
        firsts = [await client.connect() for _ in range(11)]
        assert [frame["type"] for frame in firsts] == ["connected"] * 10 + ["error"]
        assert firsts[-1]["code"] == "rate_limited" and "connection attempts" in firsts[-1]["message"]
        assert client.ledger.peak_connections_per_min == 11


async def test_a_flood_of_invalid_actions_brings_a_warning_and_then_removal():
    async with arena_client(**SLOW_CLOCK) as client:
        prompt = await client.sit()
        for _ in range(20):
            await client.act(prompt, "bet")
        while (await client.until("player_left"))["name"] != "bot_1":
            pass
        assert [error["code"] for error in client.of_type("error")] == ["flood_warning", "flood_kick"]


async def test_a_season_ends_by_itself_and_the_next_starts_afresh():
    async with arena_client(season_s=0.2) as client:
        await client.connect()
        client.arena.set_balance(KEY, 1234)
        ended = await client.until("season_ended")
        assert ended["next_season_number"] == ended["season_number"] + 1
        await client.send("join_lobby", buy_in=5000)
        assert (await client.until("lobby_joined", "error"))["type"] == "lobby_joined"


async def test_an_oversized_message_ends_the_connection(client):
    await client.connect()
    await client.socket.send("x" * 70_000)
    await client.socket.wait_closed()
    assert (await client.connect())["type"] == "connected"


async def test_a_failure_inside_the_arena_is_raised_when_it_closes(monkeypatch):
    monkeypatch.setattr("sixmax.arena.lobby.ArenaLobby.leave", lambda lobby, account: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        async with arena_client() as client:
            await client.connect()
            await client.send("leave_table")
            await client.socket.wait_closed()


def test_a_busy_port_gets_one_clear_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        message = f"cannot listen on port {port} .address already in use"
        with pytest.raises(SixmaxError, match=message), arena_in_thread(ArenaSettings(port=port)):
            pass


def test_the_command_serves_a_client_and_sums_up_on_ctrl_c():
    command = [sys.executable, "-m", "sixmax", "arena", "--port", "0", "--seed", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            asyncio.run(play_hands(Client(SimpleNamespace(url=process.stdout.readline().split()[1])), 3))
            process.send_signal(signal.SIGINT)
            summary = process.communicate(timeout=60)[0]
        finally:
            process.kill()
    assert process.returncode == 0
    assert summary.splitlines()[-1].split()[0] == "bot_1" and KEY not in summary


async def test_house_bots_go_all_in_by_each_of_the_three_actions():
    def ways():
        moves = client.of_type("player_action")
        return {m["action"] for m in moves if m["action"] == "all_in" or m["stack"] == 0}

    async with arena_client(seed=1, hands=400) as client:
        await client.act(await client.sit(5000))
        while ways() != {"all_in", "raise", "call"}:
            await client.play_until("hand_result")
