"""A local Open Poker: its WebSocket and its REST API, on one loopback port."""

import asyncio
import dataclasses
import logging
import os
import socket
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from functools import partial

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from sixmax.arena.account import ArenaAccount
from sixmax.arena.clock import Clock, SlidingCount
from sixmax.arena.faults import FAULTS, Fault
from sixmax.arena.handler import MessageHandler
from sixmax.arena.ledger import Ledger
from sixmax.arena.link import NORMAL_CLOSE, ClientSocket
from sixmax.arena.lobby import ArenaLobby
from sixmax.arena.rest import Api, bearer_key
from sixmax.arena.settings import CONNECTIONS_PER_MIN, ArenaSettings
from sixmax.arena.wire import bare
from sixmax.simulator.fields import get_field, warm_up
from sixmax_schemas import frames
from sixmax_schemas.errors import SixmaxError

HOST = "127.0.0.1"
MAX_MESSAGE_BYTES = 64 * 1024
POLICY_VIOLATION, AUTH_FAILED = 1008, 4001

# aiohttp quotes a malformed request in its log, and a request holds a key.
_http_log = logging.Logger("sixmax.arena.http", logging.CRITICAL)


class Arena:
    """A running arena. Its methods may be called from any thread."""

    def __init__(self, lobby: ArenaLobby, port: int) -> None:
        self.url = f"ws://{HOST}:{port}/ws"
        self.rest_url = f"http://{HOST}:{port}/api"
        self._lobby = lobby

    def ledger(self, key: str) -> Ledger:
        return self._account(key).ledger

    def ledgers(self) -> list[Ledger]:
        return [account.ledger for account in list(self._lobby.accounts.values())]

    def inject(self, key: str, fault: Fault) -> None:
        """Arm one fault for this client. It strikes at its next opportunity."""
        if fault not in FAULTS:
            raise SixmaxError(f"there is no fault called {fault!r}; choose from {', '.join(FAULTS)}")
        self._account(key).faults.arm(fault)

    def set_balance(self, key: str, chips: int) -> None:
        self._account(key).entry.balance = chips

    def _account(self, key: str) -> ArenaAccount:
        account = self._lobby.account(key)
        if account is None:
            raise SixmaxError("the arena does not accept that key")
        return account


class SocketEndpoint:
    """Lets sockets in, one for each account."""

    def __init__(self, lobby: ArenaLobby) -> None:
        self._lobby = lobby
        self._attempts = SlidingCount(lobby.clock, 60)
        self._handlers: dict[ArenaAccount, MessageHandler] = {}
        self._links: set[ClientSocket] = set()

    async def serve(self, request: web.Request) -> web.StreamResponse:
        lobby = self._lobby
        key = bearer_key(request) or (
            "" if "competition_id" in request.query else request.query.get("token", "")
        )
        account = lobby.account(key)
        if account is not None:
            ledger = account.ledger
            ledger.peak_connections_per_min = max(ledger.peak_connections_per_min, len(self._attempts) + 1)
        admitted = self._attempts.admit(CONNECTIONS_PER_MIN)
        if lobby.is_down:
            return web.Response(status=503, text="Service unavailable")
        # Pings are answered by the link, so that a half-open one can ignore them.
        upgraded = web.WebSocketResponse(autoping=False, compress=False, max_msg_size=MAX_MESSAGE_BYTES)
        await upgraded.prepare(request)
        link = ClientSocket(upgraded, request, lobby.clock)
        if not admitted:
            await _turn_away(upgraded, "rate_limited", "Too many connection attempts", POLICY_VIOLATION)
        elif account is None:
            await _turn_away(upgraded, "auth_failed", "Invalid or missing API key", AUTH_FAILED)
        elif self._in_competition(link, account):
            problem = "Another of your bots is in this competition"
            await _turn_away(upgraded, "scope_connection_already_active", problem, POLICY_VIOLATION)
        else:
            await self._attend(account, link)
        return upgraded

    async def shut(self, app: web.Application) -> None:
        for link in self._links:
            link.cut()

    def _in_competition(self, link: ClientSocket, account: ArenaAccount) -> bool:
        others = (other for other in self._links if other.open and other is not account.link)
        return bool(link.competition_id) and any(
            other.competition_id == link.competition_id for other in others
        )

    async def _attend(self, account: ArenaAccount, link: ClientSocket) -> None:
        lobby = self._lobby
        handler = self._handlers.setdefault(account, MessageHandler(account, lobby))
        if account.link is not None:
            account.link.close(NORMAL_CLOSE)
        account.link, account.cut_off = link, False
        self._links.add(link)
        account.tell(frames.Connected(account.agent_id, account.name))
        lobby.connected(account)
        try:
            await link.serve(partial(handler.receive, link))
        finally:
            self._links.remove(link)
            if account.link is link:
                account.link = None
                lobby.disconnected(account)


async def _turn_away(upgraded: web.WebSocketResponse, code: str, problem: str, close_code: int) -> None:
    await upgraded.send_str(msgspec.json.encode(bare(frames.Error(code, problem))).decode())
    await upgraded.close(code=close_code)


def _behind_proxy(lobby: ArenaLobby) -> Middleware:
    """A request that a fault's proxy answers never reaches the venue, and counts against no limit."""

    @web.middleware
    async def handle(request: web.Request, handler: Handler) -> web.StreamResponse:
        account = lobby.accounts.get(bearer_key(request))
        is_rest = request.path.startswith("/api/")
        if account and (answer := account.faults.proxy_answers.pop("rest" if is_rest else "socket", None)):
            page = "<html>Stopped by a proxy</html>"
            return web.Response(
                status=answer.status, headers=answer.headers, text=page, content_type="text/html"
            )
        return await handler(request)

    return handle


def _noting_failures(clock: Clock) -> Middleware:
    @web.middleware
    async def handle(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except (web.HTTPException, web.RequestPayloadError, ConnectionError):
            raise
        except Exception as error:
            clock.note_failure(error)
            raise

    return handle


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise SixmaxError(
            f"the arena cannot listen on port {port} ({cause}); choose another with --port"
        ) from None


@asynccontextmanager
async def open_arena(settings: ArenaSettings) -> AsyncIterator[Arena]:
    # A field file is read once, so that editing it changes no table of this arena.
    settings = dataclasses.replace(settings, field=get_field(settings.field))
    with _listen(settings.port) as listener:
        warm_up()
        clock = Clock(settings.time_scale, settings.paced)
        lobby = ArenaLobby(settings, clock)
        sockets = SocketEndpoint(lobby)
        middlewares = [_noting_failures(clock), _behind_proxy(lobby)]
        app = web.Application(client_max_size=MAX_MESSAGE_BYTES, middlewares=middlewares)
        app.add_routes([web.get("/ws", sockets.serve), web.get("/", sockets.serve), *Api(lobby).routes()])
        app.on_shutdown.append(sockets.shut)
        runner = web.AppRunner(app, access_log=None, logger=_http_log, shutdown_timeout=1.0)
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            clock.spawn(lobby.run_seasons())
            yield Arena(lobby, listener.getsockname()[1])
        finally:
            await runner.cleanup()
            await clock.stop()


@contextmanager
def arena_in_thread(settings: ArenaSettings) -> Iterator[Arena]:
    """The same, for a caller that has no event loop, or that blocks its own."""
    started: Future[Arena] = Future()
    stop: Future[None] = Future()

    async def serve() -> None:
        try:
            async with open_arena(settings) as arena:
                started.set_result(arena)
                await asyncio.wrap_future(stop)
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    with ThreadPoolExecutor(1, thread_name_prefix="arena") as thread:
        served = thread.submit(asyncio.run, serve())
        try:
            yield started.result()
        finally:
            stop.set_result(None)
        served.result()
