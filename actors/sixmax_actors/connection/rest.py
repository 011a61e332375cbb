"""The venue's REST API. It has no way to reach the endpoints that spend money or replace the key."""

import asyncio
from dataclasses import replace
from typing import Any, Self

import httpx
import msgspec

from sixmax_actors.connection.effects import KEY_REFUSED, UNAUTHORIZED, Endpoint, Reply
from sixmax_actors.support.network import http_client, retry_after_s, why_unreachable
from sixmax_actors.support.urls import require_encrypted
from sixmax_schemas.connection import (
    Account,
    ActiveGame,
    Body,
    Leaderboard,
    LeaderboardRow,
    Me,
    Season,
    SeasonEntry,
)
from sixmax_schemas.errors import SixmaxError

MAX_BODY_BYTES = 8 * 2**20
_TIMEOUT_S = 10.0
# The venue's largest page. The last pages hold players with little to their name, and are left unread.
LEADERBOARD_PAGE_ROWS = 1000
_MOST_LEADERBOARD_PAGES = 3
_ROUTES: dict[Endpoint, tuple[str, str]] = {
    "active_game": ("GET", "me/active-game"),
    "entry": ("GET", "season/me"),
    "rebuy": ("POST", "season/rebuy"),
    "me": ("GET", "me"),
    "season": ("GET", "season/current"),
    "leaderboard": ("GET", "season/leaderboard"),
}
_PUBLIC: tuple[Endpoint, ...] = ("season", "leaderboard")
_BODIES: dict[Endpoint, type[Body]] = {
    "active_game": ActiveGame,
    "entry": SeasonEntry,
    "me": Me,
    "season": Season,
}


def bearer(key: str) -> dict[str, str]:
    # Checked here because the libraries' own errors would quote the key.
    if not key or not all("!" <= character <= "~" for character in key):
        raise SixmaxError("the API key is empty, or holds a space or a character that no key has")
    return {"Authorization": f"Bearer {key}"}


class RestClient:
    def __init__(self, url: str, key: str) -> None:
        require_encrypted(url, "rest_url")
        self._authorization = bearer(key)
        self._http = http_client(url)
        self._http.base_url = url

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def call(self, endpoint: Endpoint) -> Reply:
        """Never raises: a failure is a reply with no body."""
        return await (self._read_leaderboard() if endpoint == "leaderboard" else self._request(endpoint))

    async def _read_leaderboard(self) -> Reply:
        """Best first. Ranks move between requests, so pages can overlap. A failure keeps the earlier ones."""
        rows: dict[str | None, LeaderboardRow] = {}
        for page in range(_MOST_LEADERBOARD_PAGES):
            size = LEADERBOARD_PAGE_ROWS
            # Ten hands put a player on the official board.
            query = f"sort_by=score&min_hands=10&limit={size}&offset={page * size}"
            reply = await self._request("leaderboard", query)
            listed = reply.body.rows if isinstance(reply.body, Leaderboard) else ()
            rows |= {row.bot_name: row for row in listed}
            if len(listed) < size:
                break
        return replace(reply, body=Leaderboard(tuple(rows.values()))) if rows else reply

    async def _request(self, endpoint: Endpoint, query: str | None = None) -> Reply:
        headers = {} if endpoint in _PUBLIC else self._authorization
        content = bytearray()
        try:
            async with (
                asyncio.timeout(_TIMEOUT_S),
                self._http.stream(*_ROUTES[endpoint], params=query, headers=headers) as response,
            ):
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > MAX_BODY_BYTES:
                        return Reply(0, code="too large")
        except Exception as error:  # A SOCKS proxy and TLS raise more kinds than `httpx.HTTPError`.
            return Reply(0, code=why_unreachable(error))
        return _read_reply(endpoint, response, bytes(content))


def _read_reply(endpoint: Endpoint, response: httpx.Response, content: bytes) -> Reply:
    try:
        value = msgspec.json.decode(content)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        value = None
    if not response.is_success:
        # The venue's errors are {"detail": ...}, which holds a text, a list, or an object with a `code`.
        detail = value.get("detail") if isinstance(value, dict) else None
        code = detail.get("code") if isinstance(detail, dict) else detail
        code = code[:100] if isinstance(code, str) else ""
        return Reply(response.status_code, None, code, retry_after_s(response.headers), detail is not None)
    try:
        return Reply(response.status_code, None if endpoint == "rebuy" else _read_body(endpoint, value))
    except msgspec.ValidationError:
        return Reply(0, code="unreadable")


def _read_body(endpoint: Endpoint, value: Any) -> Body:
    if endpoint != "leaderboard":
        return msgspec.convert(value, _BODIES[endpoint], strict=False)
    # The list has been seen bare, but no schema promises that it will not be wrapped.
    if isinstance(value, dict):
        value = next((inner for inner in value.values() if isinstance(inner, list)), None)
    return Leaderboard(msgspec.convert(value, tuple[LeaderboardRow, ...], strict=False))


async def check_account(rest_url: str, key: str) -> Account:
    """Try a key and read its balance, without sitting down."""
    async with RestClient(rest_url, key) as client:
        me, entry = await client.call("me"), await client.call("entry")
    if me.refuses_key:
        raise SixmaxError(KEY_REFUSED)
    if isinstance(me.body, Me) and isinstance(entry.body, SeasonEntry):
        return Account(me.body.name, entry.body.chip_balance, entry.body.chips_at_table)
    if isinstance(me.body, Me) and entry.status == 404:
        return Account(me.body.name)
    failed = entry if me.body else me
    why = f"HTTP {failed.status}" if failed.status else failed.code
    if failed.status in UNAUTHORIZED and not failed.from_venue:
        why += ", from a proxy or firewall"
    raise SixmaxError(f"{rest_url} gave no balance ({why}): check rest_url and the network")
