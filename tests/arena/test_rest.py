import pytest

from tests.arena.client import KEY, arena_client


@pytest.fixture
async def client():
    async with arena_client(time_scale=1000) as client:
        yield client


async def test_before_joining_there_is_no_season_entry(client):
    assert (await client.rest("GET", "/me")).json()["name"] == "bot_1"
    assert (await client.rest("GET", "/me/active-game")).json()["playing"] is False
    assert (await client.rest("GET", "/season/me")).status_code == 404
    assert (await client.rest("POST", "/season/rebuy")).status_code == 404
    assert (await client.rest("GET", "/nothing")).json() == {"detail": "Not Found"}


async def test_auto_rebuy_is_set_by_patch(client):
    await client.sit()
    assert (await client.rest("PATCH", "/season/me", json={"auto_rebuy": True})).json()["auto_rebuy"] is True
    assert (await client.rest("PATCH", "/season/me", content="{")).status_code == 422


async def test_a_rebuy_needs_a_low_balance_and_has_a_cooldown():
    async with arena_client(paced=True) as client:
        await client.connect()
        client.arena.set_balance(KEY, 1000)
        await client.send("join_lobby")
        assert await client.refusal() == "insufficient_season_chips"
        assert (await client.rest("POST", "/season/rebuy")).status_code == 400
        await client.send("rebuy", amount=1500)
        assert await client.refusal() == "cannot_rebuy"

        client.arena.set_balance(KEY, 999)
        assert (await client.rest("POST", "/season/rebuy")).json()["chip_balance"] == 2499

        client.arena.set_balance(KEY, 0)
        again = await client.rest("POST", "/season/rebuy")
        assert again.status_code == 429 and 200 < int(again.headers["Retry-After"]) <= 300
        await client.send("rebuy", amount=1500)
        assert await client.refusal() == "rebuy_cooldown"


async def test_the_leaderboard_is_public_ranked_and_marks_presets(client):
    await client.act(await client.sit())
    await client.until("your_turn")
    me = (await client.rest("GET", "/season/me")).json()
    latest = (await client.rest("GET", "/me/hand-history?limit=1")).json()
    assert latest == [{"hand_id": hand.hand_id, "profit": hand.profit} for hand in client.ledger.hands[-1:]]

    client.headers = {}
    rows = (await client.rest("GET", "/season/leaderboard?limit=1000")).json()
    scores = [row["chip_balance"] + row["chips_at_table"] for row in rows]
    assert scores == sorted(scores, reverse=True) and len(rows) == me["total_participants"]
    assert rows[me["rank"] - 1]["bot_name"] == "bot_1" and me["score"] == 5000 + client.ledger.profit
    assert {row["bot_kind"] for row in rows} == {"no_code", "self_hosted"}
    assert (await client.rest("GET", "/season/leaderboard?offset=3&limit=2")).json() == rows[3:5]
    ranked = (await client.rest("GET", "/season/leaderboard?min_hands=10&limit=1000")).json()
    assert {row["bot_name"] for row in rows} - {row["bot_name"] for row in ranked} == {"bot_1"}
    assert (await client.rest("GET", "/season/leaderboard?limit=-1")).status_code == 422
    assert (await client.rest("GET", "/season/current")).json()["season_number"] == 1


async def test_calls_over_an_endpoints_limit_get_429(client):
    statuses = [(await client.rest("POST", "/season/rebuy")).status_code for _ in range(11)]
    assert statuses == [404] * 10 + [429]
