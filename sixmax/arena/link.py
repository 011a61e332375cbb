"""One client socket. Sending never waits, so the game runs in plain calls."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from aiohttp import WSMsgType, web

from sixmax.arena.clock import Clock, SlidingCount

MAX_UNSENT_FRAMES = 20_000

NORMAL_CLOSE = 1000
_ABORT = 0


class ClientSocket:
    def __init__(self, socket: web.WebSocketResponse, request: web.Request, clock: Clock) -> None:
        self.competition_id = request.query.get("competition_id")
        self.messages = SlidingCount(clock, 1.0)
        self.open = True
        """False once nothing more passes either way."""
        self._socket = socket
        self._transport = request.transport
        self._clock = clock
        # A text to send, or the code to close with.
        self._unsent: asyncio.Queue[str | int] = asyncio.Queue()
        self._closing = False

    def send(self, text: str) -> None:
        if self._unsent.qsize() > MAX_UNSENT_FRAMES:
            self.cut()
        elif self.open:
            self._unsent.put_nowait(text)

    def close(self, code: int) -> None:
        self.open = False
        self._unsent.put_nowait(code)

    def drop(self) -> None:
        """End the connection with no closing handshake, after what is already queued."""
        self.close(_ABORT)

    def cut(self) -> None:
        """End the connection at once."""
        self.open = False
        if self._transport is not None:
            self._transport.abort()

    def go_silent(self) -> None:
        """Stay connected, but hear and say nothing more, not even to a ping."""
        self.open = False

    async def serve(self, receive: Callable[[str | bytes], None]) -> None:
        writer = self._clock.spawn(self._write())
        try:
            with suppress(ConnectionError):
                async for message in self._socket:
                    if self.open and message.type is WSMsgType.PING:
                        await self._socket.pong(message.data)
                    elif self.open and message.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                        receive(message.data)
            if self._closing:
                await asyncio.wait([writer])
        finally:
            self.open = False
            writer.cancel()

    async def _write(self) -> None:
        with suppress(ConnectionError):
            while isinstance(item := await self._unsent.get(), str):
                await self._socket.send_str(item)
            if item == _ABORT:
                self.cut()
            else:
                self._closing = True
                await self._socket.close(code=item)
