"""What the socket, REST, the adviser and the heartbeat share: one trust store, one proxy, one Retry-After."""

import math
import os
import ssl
import time
from calendar import timegm
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from functools import lru_cache
from urllib.request import getproxies, proxy_bypass

import httpx
import truststore

from sixmax_actors.support.urls import is_loopback, split_url
from sixmax_schemas.errors import SixmaxError

# Proxies ask for an hour as readily as for a second, and the venue's longest wait, a rebuy's, is this long.
LONGEST_RETRY_AFTER_S = 300.0

# As `getproxies` names them: `https` is `https_proxy`, and so on. The first that is set is used.
_PROXY_SETTINGS = ("https", "all", "socks", "wss")
_SOCKS_PORT = 1080


def tls_context() -> ssl.SSLContext:
    """Trusts the system's certificate authorities, and any in SSL_CERT_FILE or SSL_CERT_DIR."""
    return _tls_context(os.environ.get("SSL_CERT_FILE") or None, os.environ.get("SSL_CERT_DIR") or None)


@lru_cache(1)
def _tls_context(file: str | None, folder: str | None) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if file or folder:
        try:
            context.load_verify_locations(file, folder)
        except OSError:
            raise SixmaxError(
                f"SSL_CERT_FILE is {file}, which is no readable file of PEM certificates"
            ) from None
    return context


def proxy_for(url: str) -> str | None:
    """The proxy to go through, spelled so that httpx and websockets read it alike."""
    target, settings = split_url(url, "the address"), getproxies()
    name = next((name for name in _PROXY_SETTINGS if name in settings), None)
    # A proxy would read the key in a plain request, and its loopback is not this machine's.
    direct = target.scheme not in ("https", "wss") or is_loopback(url)
    if name is None or direct or proxy_bypass(f"{target.hostname}:{target.port or 443}"):
        return None
    # No message quotes the setting, which may hold a password.
    proxy = split_url(
        settings[name] if "://" in settings[name] else f"http://{settings[name]}", f"{name}_proxy"
    )
    # macOS reports its SOCKS proxy as http://, and GNOME as socks://. The `h` has the proxy look up the host.
    if proxy.scheme in ("socks", "socks5", "socks5h") or (name, proxy.scheme) == ("socks", "http"):
        return f"socks5h://{proxy.netloc}" + ("" if proxy.port else f":{_SOCKS_PORT}")
    if proxy.scheme not in ("http", "https"):
        raise SixmaxError(f"{name}_proxy must begin with http://, https:// or socks5://")
    return f"{proxy.scheme}://{proxy.netloc}"


def http_client(url: str) -> httpx.AsyncClient:
    """A client for the host of `url`. It follows no redirect, and leaves deadlines to its caller."""
    if not url.lower().startswith("https:"):
        return httpx.AsyncClient(verify=False, trust_env=False, timeout=None)  # No TLS, so no store to load.
    tls, proxy = tls_context(), proxy_for(url)
    through = httpx.Proxy(proxy, ssl_context=tls if proxy.startswith("https:") else None) if proxy else None
    return httpx.AsyncClient(verify=tls, proxy=through, trust_env=False, timeout=None)


def why_unreachable(error: BaseException) -> str:
    """The cause of a failed request. It never quotes a library's error, whose text may hold a secret URL."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"its certificate is not trusted: {cause.verify_message}; "
                "a company's own authority goes in the system's store, or in SSL_CERT_FILE"
            )
        cause = cause.__cause__ or cause.__context__
    return str(error) if isinstance(error, SixmaxError) else type(error).__name__


def retry_after_s(headers: Mapping[str, str]) -> float | None:
    """The wait that Retry-After asks for, in seconds or by a date (RFC 9110, 10.2.3), up to five minutes."""
    try:
        text = headers["Retry-After"]
        # The oldest form of date names no zone, and `utctimetuple` then takes it as UTC, as the RFC does.
        wait_s = (
            timegm(parsedate_to_datetime(text).utctimetuple()) - time.time() if ":" in text else float(text)
        )
    except (LookupError, ValueError, OverflowError):
        return None
    return None if math.isnan(wait_s) else min(max(wait_s, 0.0), LONGEST_RETRY_AFTER_S)
