"""Every outgoing connection trusts one store and takes one proxy. All servers here are on loopback."""

import asyncio
import os
import ssl
import time
from contextlib import asynccontextmanager, suppress
from email.utils import formatdate

import pytest

from sixmax_actors.connection.rest import check_account
from sixmax_actors.fleet.telemetry.heartbeat import Heartbeat
from sixmax_actors.policy.adviser.client import AdviceClient
from sixmax_actors.support.network import proxy_for, retry_after_s, tls_context
from sixmax_schemas.advice import AdviceRequest
from sixmax_schemas.config import AdviserConfig
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import StateChanged
from tests.actors.connection.bot import KEY, until
from tests.actors.connection.venue import Venue
from tests.deploy.tools import run

# Only the test's proxy knows this name, and it takes every name to be this machine.
HOST = "venue.invalid"


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    """A private authority's certificate file, and the TLS context of a server that it vouches for."""
    folder = tmp_path_factory.mktemp("authority")
    new = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"]
    run("openssl", *new, "-subj", "/CN=Company", "-keyout", "ca.key", "-out", "ca.pem", cwd=folder)
    signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", f"subjectAltName=DNS:{HOST},IP:127.0.0.1"]
    run("openssl", *new, *signed, "-subj", "/CN=Venue", "-keyout", "key", "-out", "cert", cwd=folder)
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(folder / "cert", folder / "key")
    return str(folder / "ca.pem"), server


async def socks_handshake(reader, writer):
    """RFC 1928, for a host given by name."""
    await reader.readexactly((await reader.readexactly(2))[1])
    writer.write(b"\5\0")
    host = await reader.readexactly((await reader.readexactly(5))[4])
    port = int.from_bytes(await reader.readexactly(2))
    writer.write(b"\5\0\0\1" + bytes(6))
    return host.decode(), port


async def connect_handshake(reader, writer):
    host, port = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode().split(":")
    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
    return host, int(port)


@asynccontextmanager
async def proxy(handshake, tls=None):
    """Yields its address, and the hosts that it was asked for."""
    hosts = []

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(data)
        writer.close()

    async def serve(reader, writer):
        if target := await handshake(reader, writer):
            hosts.append(target[0])
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", target[1])
            with suppress(asyncio.CancelledError):
                await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))
        writer.close()

    server = await asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls)
    try:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", hosts
    finally:
        server.close()


class NoCap:
    def spend(self, tokens):
        return 0


async def reached(venue):
    """What each kind of connection met: `ok`, or the cause of its failure."""
    venue.rest |= {"me": {"name": "ann"}, "beat": {}}
    venue.rest["chat/completions"] = {"choices": [{"message": {"content": "{}"}}]}
    bot, beats = venue.start_bot(), []
    await until(lambda: len(bot.all(StateChanged)) > 1)
    met = {"socket": "ok" if venue.socket else bot.all(StateChanged)[1].detail}
    try:
        met["rest"] = await check_account(venue.rest_url, KEY) and "ok"
    except SixmaxError as error:
        met["rest"] = str(error)
    adviser = AdviceClient(AdviserConfig(base_url=venue.rest_url, model="m", timeout_s=20), "key", NoCap())
    advice = await adviser.ask(AdviceRequest(system="", prompt="", reply_schema="{}", prompt_version="1"))
    met["adviser"] = "ok" if advice.outcome == "answered" else advice.detail
    heartbeat = Heartbeat(f"{venue.rest_url}/beat", 0, beats.append)
    heartbeat.hand_completed()
    heartbeat.tick(0)
    await until(lambda: beats)
    return met | {"heartbeat": beats[0]}


ALL_OK = dict.fromkeys(("socket", "rest", "adviser", "heartbeat"), "ok")


async def test_a_companys_authority_is_trusted_by_all_or_by_none(company, monkeypatch, caplog):
    async with Venue(company[1]) as venue:
        met = await reached(venue) | {"heartbeat": caplog.text}
        assert all("not trusted" in why and "SSL_CERT_FILE" in why for why in met.values()), met
        assert not venue.headers
    monkeypatch.setenv("SSL_CERT_FILE", company[0])
    async with Venue(company[1]) as venue:
        assert await reached(venue) == ALL_OK


@pytest.mark.parametrize(
    ("variable", "scheme"),
    [
        ("ALL_PROXY", "socks5://"),
        ("https_proxy", "socks5h://"),
        ("HTTPS_PROXY", ""),
        ("wss_proxy", "https://"),
    ],
)
async def test_all_go_through_the_same_proxy(company, monkeypatch, variable, scheme):
    monkeypatch.setenv("SSL_CERT_FILE", company[0])
    handshake = socks_handshake if "socks" in scheme else connect_handshake
    async with proxy(handshake, company[1] if scheme == "https://" else None) as (address, hosts):
        monkeypatch.setenv(variable, scheme + address)
        async with Venue(company[1], HOST) as venue:
            assert await reached(venue) == ALL_OK
    assert len(hosts) >= 4 and set(hosts) == {HOST}


@pytest.mark.parametrize(("scheme", "cause"), [("http", "HTTP 407"), ("socks5", "ProxyError")])
async def test_a_proxy_that_refuses_is_named_and_tried_again(company, monkeypatch, scheme, cause):
    async def refuse(reader, writer):
        await reader.read(1000)
        writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")

    async with proxy(refuse) as (address, _), Venue(company[1], HOST) as venue:
        monkeypatch.setenv("https_proxy", f"{scheme}://ann:secret@{address}")
        met = await reached(venue)
        assert cause in met["socket"] and "ok" not in met.values() and "secret" not in repr(met)
        await until(lambda: len(venue.bots[0].all(StateChanged)) > 3)
        assert not venue.bots[0].task.done()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"all_proxy": "socks://p:9/"}, "socks5h://p:9"),
        ({"all_proxy": "socks5://ann:x@p"}, "socks5h://ann:x@p:1080"),
        ({"socks_proxy": "p:9"}, "socks5h://p:9"),
        ({"all_proxy": "socks5://p:9", "https_proxy": "http://q:8"}, "http://q:8"),
        ({"https_proxy": "http://q:8", "no_proxy": f"other,{HOST}"}, None),
        ({"http_proxy": "http://q:8"}, None),
    ],
)
def test_proxy_settings_mean_the_same_for_a_socket_and_for_https(monkeypatch, settings, expected):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    assert proxy_for(f"wss://{HOST}/ws") == proxy_for(f"https://{HOST}/api") == expected
    assert proxy_for("https://localhost/api") is proxy_for(f"http://{HOST}") is None


@pytest.mark.parametrize("value", ["socks4://ann:secret@p:9", "http://ann:secret@p:port"])
def test_a_proxy_setting_that_cannot_be_used_is_named_but_not_quoted(monkeypatch, value):
    monkeypatch.setenv("ALL_PROXY", value)
    with pytest.raises(SixmaxError, match="all_proxy") as refusal:
        proxy_for(f"wss://{HOST}")
    assert "secret" not in str(refusal.value)


def test_a_certificate_file_that_cannot_be_used_is_named(monkeypatch, tmp_path):
    (tmp_path / "text").write_text("not a certificate")
    for name in ("text", "missing"):
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / name))
        with pytest.raises(SixmaxError, match=f"SSL_CERT_FILE is .*{name}"):
            tls_context()


@pytest.mark.parametrize(
    ("text", "wait_s"),
    [
        *[("7", 7), ("-1", 0), ("3600", 300), ("9" * 400, 300), ("nan", None), ("soon", None), ("1:2", None)],
        ("Wed, 21 Oct 2015 07:28:00 GMT", 0),
        ("Fri, 31 Dec 9999 23:59:59 GMT", 300),
        ("Sun Nov  6 08:49:37 2994", 300),
    ],
    ids=lambda value: str(value)[:20],
)
def test_retry_after_is_seconds_or_a_date_and_five_minutes_at_most(text, wait_s):
    assert retry_after_s({"Retry-After": text}) == wait_s


def test_a_date_in_retry_after_is_counted_from_now(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert retry_after_s({"Retry-After": formatdate(2e9 + 90, usegmt=True)}) == 90
