import pytest

from sixmax_actors.connection.rest import RestClient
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
        assert await client.refusal() == "insufficient_funds"
        assert (await client.rest("POST", "/season/rebuy")).status_code == 400
        await client.send("rebuy", amount=1500)
        assert await client.refusal() == "cannot_rebuy"

        client.arena.set_balance(KEY, 999)
        await client.send("join_lobby", buy_in=1000)
        assert await client.refusal() == "insufficient_season_chips"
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


async def test_a_leaderboard_of_over_a_thousand_is_paged_and_the_bot_reads_it_whole():
    keys = tuple(f"key{number}" for number in range(1100))
    async with arena_client(keys=keys, time_scale=1000) as client:
        for account in client.arena._lobby.accounts.values():
            account.entry.registered, account.entry.hands_played = True, 10
        pages = [await client.rest("GET", f"/season/leaderboard{query}") for query in ("", "?limit=1001")]
        assert (len(pages[0].json()), pages[1].status_code) == (50, 422)
        assert {"hands_won", "win_rate", "pro", "rank", "score"} <= pages[0].json()[0].keys()
        async with RestClient(client.arena.rest_url, keys[0]) as rest:
            names = [row.bot_name for row in (await rest.call("leaderboard")).body.rows]
        assert names == [row["bot_name"] for row in client.arena._lobby.leaderboard()] and len(names) > 1100


async def test_past_seasons_are_listed_with_the_hands_played_in_them():
    async with arena_client() as client:
        prompt = await client.sit()
        client.inject("season_change")
        await client.act(prompt)
        await client.until("season_ended")
        paths = ("/season/list", "/season/stats", "/me/hand-history/export")
        seasons, stats, hands = [(await client.rest("GET", path)).json() for path in paths]
    assert [(season["season_number"], season["status"]) for season in seasons] == [
        (1, "ended"),
        (2, "active"),
    ]
    assert ([season["hands_played"] for season in stats], hands) == ([len(client.ledger.hands), 0], [])


async def test_calls_over_an_endpoints_limit_get_429(client):
    statuses = [(await client.rest("POST", "/season/rebuy")).status_code for _ in range(11)]
    assert statuses == [404] * 10 + [429]
