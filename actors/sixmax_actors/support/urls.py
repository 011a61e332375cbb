"""Where a key may be sent."""

import ipaddress
import re
from urllib.parse import SplitResult, urlsplit

from sixmax_schemas.errors import SixmaxError


def split_url(url: str, what: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        if parts.scheme and parts.hostname and parts.port != 0 and not re.search(r"[\s\\]", url):
            return parts
    except ValueError:
        pass
    raise SixmaxError(f"{what} is not a whole URL, with a scheme, a host and a valid port")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def require_encrypted(url: str, what: str) -> None:
    """Refuse an address that would carry a key in the clear beyond this machine."""
    parts = split_url(url, what)
    if parts.scheme not in ("wss", "https") and not is_loopback(url):
        raise SixmaxError(
            f"{what} would send a key unencrypted to {parts.hostname}: use {parts.scheme}s://, or loopback"
        )
