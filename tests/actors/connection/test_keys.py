"""Where a key goes, and where it does not."""

import logging

import pytest

from sixmax_actors.connection.rest import RestClient, check_account
from sixmax_actors.connection.runner import Runner
from sixmax_schemas.connection import Account, ConnectionSetup
from sixmax_schemas.errors import SixmaxError
from tests.actors.connection.bot import KEY, calls, until
from tests.actors.connection.venue import Venue, status


@pytest.mark.parametrize(
    ("url", "rest_url"),
    [("ws://poker.invalid/ws", "https://poker.invalid"), ("wss://poker.invalid/ws", "http://poker.invalid")],
)
def test_an_unencrypted_url_beyond_loopback_is_refused_before_anything_connects(url, rest_url):
    with pytest.raises(SixmaxError, match="unencrypted"):
        Runner(ConnectionSetup(url=url, rest_url=rest_url), KEY, calls, print)


@pytest.mark.parametrize("key", ["", "secret\n", "secret key", "secreté"])
def test_a_key_that_fits_no_header_is_refused_without_being_quoted(key):
    with pytest.raises(SixmaxError, match="API key") as refusal:
        RestClient("http://127.0.0.1", key)
    assert "secret" not in str(refusal.value)


async def test_the_key_travels_in_the_header_and_shows_in_no_event_or_log(venue, caplog):
    caplog.set_level(logging.DEBUG)
    bot = await venue.prompt_bot()
    await venue.expect("action")
    assert venue.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in repr(bot.events) + caplog.text


async def test_a_proxy_in_the_environment_is_not_used_for_loopback(venue, monkeypatch):
    async with Venue() as proxy:
        for variable in ("http_proxy", "https_proxy", "all_proxy", "ws_proxy"):
            monkeypatch.setenv(variable, f"http://127.0.0.1:{proxy.port}")
        for variable in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(variable, raising=False)
        await venue.seat_bot()
    assert venue.called_at("season/me") and not proxy.headers


async def test_no_redirect_is_followed(venue):
    async with Venue() as other:
        venue.upgrade = status(307, Location=other.url)
        venue.rest["me"] = status(307, Location=f"{other.rest_url}/me")
        venue.start_bot()
        await until(lambda: len(venue.dialled_at) == 2)
        with pytest.raises(SixmaxError, match="HTTP 307"):
            await check_account(venue.rest_url, KEY)
    assert not other.headers


async def test_a_check_reads_the_name_and_the_balance_without_a_socket(venue):
    venue.rest["me"] = {"name": "ann", "api_key": KEY, "balance": 9.5}
    assert await check_account(venue.rest_url, KEY) == Account("ann", 5000)
    venue.rest["season/me"] = status(404)
    assert await check_account(venue.rest_url, KEY) == Account("ann")
    assert not venue.dialled_at


@pytest.mark.parametrize(
    ("code", "message"), [(401, "refused the API key"), (500, "HTTP 500"), (404, "rest_url")]
)
async def test_a_failed_check_names_the_cause(venue, code, message):
    venue.rest["me"] = status(code)
    with pytest.raises(SixmaxError, match=message):
        await check_account(venue.rest_url, KEY)
