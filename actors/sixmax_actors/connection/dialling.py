"""Opening the socket safely, and telling a passing failure from one that retrying cannot mend."""

import logging
import ssl
from typing import NamedTuple

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from sixmax_actors.connection.effects import patience_s
from sixmax_actors.connection.rest import bearer, retry_after_s
from sixmax_actors.connection.session import KEY_REFUSED
from sixmax_actors.connection.wire import MAX_FRAME_BYTES
from sixmax_actors.support.urls import is_loopback, require_encrypted

_BAD_KEY_CLOSE_CODE = 4001
_LONGEST_RETRY_AFTER_S = 3600.0

# At the debug level websockets logs the handshake, and so the key.
_quiet = logging.getLogger(__name__)
_quiet.setLevel(logging.WARNING)


class Dialler(connect):
    """Connects to one URL, and follows no redirect."""

    def __init__(self, url: str, key: str, time_scale: float) -> None:
        require_encrypted(url, "url")
        super().__init__(
            url,
            additional_headers=bearer(key),
            proxy=None if is_loopback(url) else True,
            compression=None if is_loopback(url) else "deflate",
            # Pings find a half-open socket with more than half of a turn's clock to spare.
            ping_interval=patience_s(5, time_scale),
            ping_timeout=2 * patience_s(5, time_scale),
            close_timeout=1,
            max_size=MAX_FRAME_BYTES,
            logger=_quiet,
        )

    def process_redirect(self, exc: Exception) -> Exception:
        return exc


class Drop(NamedTuple):
    why: str
    fatal: bool = False
    too_often: bool = False
    retry_after_s: float = 0.0


def explain(error: Exception) -> Drop:
    if isinstance(error, ConnectionClosed):
        if error.rcvd and error.rcvd.code == _BAD_KEY_CLOSE_CODE:
            return Drop(KEY_REFUSED, fatal=True)
        return Drop(
            f"the connection closed (code {error.rcvd.code})" if error.rcvd else "the connection dropped"
        )
    if isinstance(error, InvalidStatus):
        status = error.response.status_code
        if status in (401, 403):
            return Drop(KEY_REFUSED, fatal=True)
        if 300 <= status < 400:
            return Drop(
                f"the server redirects (HTTP {status}), and a key never follows a redirect: check url"
            )
        wait_s = min(retry_after_s(error.response.headers) or 0.0, _LONGEST_RETRY_AFTER_S)
        return Drop(f"the server answered HTTP {status}", too_often=status == 429, retry_after_s=wait_s)
    if isinstance(error, ssl.SSLCertVerificationError):
        return Drop(f"the server's certificate is not trusted: {error.verify_message}")
    return Drop(f"cannot reach the server ({type(error).__name__})")
