"""The venue's REST API. It has no way to reach the endpoints that spend money or replace the key."""

import asyncio
import math
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Self

import httpx
import msgspec

from sixmax_actors.connection.effects import Endpoint, Reply
from sixmax_actors.connection.session import KEY_REFUSED
from sixmax_actors.support.urls import is_loopback, require_encrypted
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
_ROUTES: dict[Endpoint, tuple[str, str]] = {
    "active_game": ("GET", "me/active-game"),
    "entry": ("GET", "season/me"),
    "rebuy": ("POST", "season/rebuy"),
    "me": ("GET", "me"),
    "season": ("GET", "season/current"),
    "leaderboard": ("GET", "season/leaderboard?sort_by=score&limit=1000&min_hands=10"),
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
        self._http = httpx.AsyncClient(
            base_url=url,
            timeout=None,
            follow_redirects=False,
            # A proxy named in the environment would be handed the key in the clear.
            trust_env=not is_loopback(url),
            # Loading certificates takes a tenth of a second, and plain HTTP uses none.
            verify=not url.startswith("http://"),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def call(self, endpoint: Endpoint) -> Reply:
        """Never raises: a failure is a reply with no body."""
        headers = {} if endpoint in _PUBLIC else self._authorization
        content = bytearray()
        try:
            async with (
                asyncio.timeout(_TIMEOUT_S),
                self._http.stream(*_ROUTES[endpoint], headers=headers) as response,
            ):
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > MAX_BODY_BYTES:
                        return Reply(0, code="too large")
        except (httpx.HTTPError, TimeoutError) as error:
            return Reply(0, code=type(error).__name__)
        return _read_reply(endpoint, response, bytes(content))


def _read_reply(endpoint: Endpoint, response: httpx.Response, content: bytes) -> Reply:
    try:
        value = msgspec.json.decode(content)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        value = None
    if not response.is_success:
        return Reply(response.status_code, None, _error_code(value), retry_after_s(response.headers))
    try:
        return Reply(response.status_code, None if endpoint == "rebuy" else _read_body(endpoint, value))
    except msgspec.ValidationError:
        return Reply(0, code="unreadable")


def _read_body(endpoint: Endpoint, value: Any) -> Body:
    if endpoint != "leaderboard":
        return msgspec.convert(value, _BODIES[endpoint], strict=False)
    # Whether the list comes bare or wrapped is not documented.
    if isinstance(value, dict):
        value = next((inner for inner in value.values() if isinstance(inner, list)), None)
    return Leaderboard(msgspec.convert(value, tuple[LeaderboardRow, ...], strict=False))


def _error_code(value: Any) -> str:
    detail = value.get("detail") if isinstance(value, dict) else None
    code = detail.get("code") if isinstance(detail, dict) else detail
    return code[:100] if isinstance(code, str) else ""


def retry_after_s(headers: Any) -> float | None:
    """The Retry-After header, which is a number of seconds or a date."""
    try:
        text = headers["Retry-After"]
        if ":" in text:
            return max(0.0, (parsedate_to_datetime(text) - datetime.now(UTC)).total_seconds())
        return max(0.0, float(text)) if math.isfinite(float(text)) else None
    except (LookupError, ValueError, TypeError):
        return None


async def check_account(rest_url: str, key: str) -> Account:
    """Try a key and read its balance, without sitting down."""
    async with RestClient(rest_url, key) as client:
        me, entry = await client.call("me"), await client.call("entry")
    if me.status in (401, 403):
        raise SixmaxError(KEY_REFUSED)
    if isinstance(me.body, Me) and isinstance(entry.body, SeasonEntry):
        return Account(me.body.name, entry.body.chip_balance, entry.body.chips_at_table)
    if isinstance(me.body, Me) and entry.status == 404:
        return Account(me.body.name)
    failed = entry if me.body else me
    why = f"HTTP {failed.status}" if failed.status else failed.code
    raise SixmaxError(f"{rest_url} gave no balance ({why}): check rest_url and the network")
