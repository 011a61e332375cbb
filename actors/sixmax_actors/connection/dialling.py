"""Opening the socket safely, and telling a passing failure from one that retrying cannot mend."""

import logging
from typing import Any

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidProxyStatus, InvalidStatus
from websockets.frames import CloseCode

from sixmax_actors.connection.effects import KEY_REFUSED, UNAUTHORIZED, Drop, patience_s
from sixmax_actors.connection.rest import bearer
from sixmax_actors.connection.wire import MAX_FRAME_BYTES
from sixmax_actors.support.network import proxy_for, retry_after_s, tls_context, why_unreachable
from sixmax_actors.support.urls import is_loopback, require_encrypted

_BAD_KEY_CLOSE_CODE = 4001
# The venue does not say how it closes a socket that a newer one replaces. These codes, and those of its own
# from 4000 up, are what is left once shutdowns, restarts and errors are ruled out (RFC 6455, 7.4).
_DELIBERATE_CLOSE_CODES = (CloseCode.NORMAL_CLOSURE, CloseCode.NO_STATUS_RCVD, CloseCode.POLICY_VIOLATION)

# At the debug level websockets logs the handshake, and so the key.
_quiet = logging.getLogger(__name__)
_quiet.setLevel(logging.WARNING)


class Dialler(connect):
    """Connects to one URL, and follows no redirect."""

    def __init__(self, url: str, key: str, time_scale: float) -> None:
        require_encrypted(url, "url")
        proxy = proxy_for(url)
        tls: dict[str, Any] = {"ssl": tls_context()} if url.lower().startswith("wss:") else {}
        if proxy and proxy.startswith("https:"):
            tls["proxy_ssl"] = tls_context()
        super().__init__(
            url,
            additional_headers=bearer(key),
            proxy=proxy,
            compression=None if is_loopback(url) else "deflate",
            # Pings find a half-open socket with more than half of a turn's clock to spare.
            ping_interval=patience_s(5, time_scale),
            ping_timeout=2 * patience_s(5, time_scale),
            close_timeout=1,
            max_size=MAX_FRAME_BYTES,
            logger=_quiet,
            **tls,
        )

    def process_redirect(self, exc: Exception) -> Exception:
        return exc


def explain(error: Exception) -> Drop:
    if isinstance(error, ConnectionClosed):
        if error.rcvd is None:
            return Drop("the connection dropped")
        code = error.rcvd.code
        if code == _BAD_KEY_CLOSE_CODE:
            return Drop(KEY_REFUSED, "key_refused")
        deliberate = code in _DELIBERATE_CLOSE_CODES or code >= 4000
        return Drop(f"the connection closed (code {code})", "closed_by_server" if deliberate else "lost")
    if isinstance(error, InvalidStatus | InvalidProxyStatus):
        status, wait_s = error.response.status_code, retry_after_s(error.response.headers) or 0.0
        if status in UNAUTHORIZED:
            # The venue refuses a key inside an open socket, so this comes from something on the way.
            return Drop(f"a proxy or firewall seems to block the socket (HTTP {status})", "blocked", wait_s)
        if 300 <= status < 400:
            return Drop(
                f"the server redirects (HTTP {status}), and a key never follows a redirect: check url"
            )
        who = "proxy" if isinstance(error, InvalidProxyStatus) else "server"
        why = f"the {who} answered HTTP {status}" + (", and asked for a wait" if wait_s else "")
        return Drop(why, "too_often" if status == 429 else "lost", wait_s)
    return Drop(f"cannot reach the server ({why_unreachable(error)})")
