"""A server on loopback that says only what a test tells it to."""

import asyncio
import json
import time

from aiohttp import WSMsgType, web

from tests.actors.connection.bot import Bot, calls, until
from tests.actors.connection.script import HERO, Script

BARRIER = {"type": "a_type_that_no_client_knows"}


class Venue:
    def __init__(self, tls=None, host="127.0.0.1"):
        self._tls, self._host = tls, host
        self.script = Script()
        self.heard = []
        """Every client message, with its time under `at`."""
        self.dialled_at = []
        self.headers = []
        self.upgrade = None
        """If set, makes the HTTP answer that refuses a socket."""
        self.greeting = [{"type": "connected", "name": HERO}]
        self.rest = {"season/me": {"chip_balance": 5000}, "me/active-game": {"playing": False}}
        """Path to a JSON body, or to a function that makes a response."""
        self.calls = []
        self.bots = []
        self.socket = None
        self.expiring = set()
        """The lengths, in the venue's seconds, of the bot's waits for an answer that are to run out."""
        self._read = 0

    def patience_s(self, wait_s, time_scale):
        """No other wait ends during a test, however busy the machine."""
        return 0.1 if wait_s in self.expiring else 60

    async def __aenter__(self):
        app = web.Application()
        app.add_routes([web.get("/ws", self._serve), web.route("*", "/api/{path:.*}", self._answer)])
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._tls).start()
        self.port = self._runner.addresses[0][1]
        address = f"{'s' if self._tls else ''}://{self._host}:{self.port}"
        self.url, self.rest_url = f"ws{address}/ws", f"http{address}/api"
        return self

    async def __aexit__(self, *_):
        for bot in self.bots:
            await bot.kill()
        await self._runner.cleanup()
        assert not [e for bot in self.bots for e in bot.incidents("malformed_frame") if "applied" in e.detail]

    async def _serve(self, request):
        self.dialled_at.append(time.monotonic())
        self.headers.append(request.headers)
        if self.upgrade:
            return self.upgrade()
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.socket, self.transport = socket, request.transport
        await self.send(*self.greeting)
        async for message in socket:
            if message.type is WSMsgType.TEXT:
                self.heard.append({**json.loads(message.data), "at": time.monotonic()})
        return socket

    async def _answer(self, request):
        path = request.match_info["path"]
        self.calls.append((path, time.monotonic()))
        self.headers.append(request.headers)
        answer = self.rest.get(path, status(404))
        return answer() if callable(answer) else web.json_response(answer)

    def start_bot(self, decide=calls, **setup):
        self.bots.append(Bot(self, decide, **setup))
        return self.bots[-1]

    async def seat_bot(self, decide=calls, **setup):
        bot = self.start_bot(decide, **setup)
        await self.expect("join_lobby")
        await self.expect("set_auto_rebuy")
        await self.send({"type": "lobby_joined"}, self.script.joined())
        await self.settle()
        return bot

    async def prompt_bot(self, decide=calls, **setup):
        """A seated bot that has been asked for its first action, with token T."""
        bot = await self.seat_bot(decide, **setup)
        await self.send(*self.script.opening(), self.script.prompt())
        return bot

    async def send(self, *frames):
        for frame in frames:
            await self.socket.send_str(frame if isinstance(frame, str) else json.dumps(frame))

    async def settle(self, wait_s=0.03):
        """Wait until the bot has read all that was sent, and has had time to answer."""
        bot = self.bots[-1]
        seen = bot.frames.count(json.dumps(BARRIER))
        await self.send(BARRIER)
        await until(lambda: bot.frames.count(json.dumps(BARRIER)) > seen)
        await asyncio.sleep(wait_s)

    async def drop(self):
        await self.settle(0)
        self.transport.abort()

    async def expect(self, kind):
        """The bot's next message, which must be of this type."""
        await until(lambda: len(self.heard) > self._read)
        message = self.heard[self._read]
        self._read += 1
        assert message["type"] == kind
        return message

    async def expect_join(self):
        join = await self.expect("join_lobby")
        await self.expect("set_auto_rebuy")
        return join

    async def expect_nothing(self, wait_s=0.03):
        await self.settle(wait_s)
        assert self.heard[self._read :] == []

    def called_at(self, path):
        return [at for called, at in self.calls if called == path]


def status(code, detail="", **headers):
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return lambda: web.json_response({"detail": detail}, status=code, headers=headers)


def payload(message):
    return {key: value for key, value in message.items() if key != "at"}
