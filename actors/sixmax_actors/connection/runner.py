"""Runs a Session over a real socket, REST client and clock."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import msgspec
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed, WebSocketException

from sixmax_actors.connection.dialling import Dialler, explain
from sixmax_actors.connection.effects import Call, Dial, Effect, HangUp, Send
from sixmax_actors.connection.rest import RestClient
from sixmax_actors.connection.seating.seat import SeatChooser
from sixmax_actors.connection.session import Session
from sixmax_schemas.client import Act, ClientMessage
from sixmax_schemas.connection import ConnectionSetup
from sixmax_schemas.events import ActionSent, Event, StageTimed, StateChanged
from sixmax_schemas.requests import Decide, Decided

log = logging.getLogger(__name__)


class Runner:
    """Make it inside the event loop. A key or URL that must not be used raises SixmaxError here."""

    def __init__(
        self,
        setup: ConnectionSetup,
        key: str,
        decide: Callable[[Decide], Awaitable[Decided]],
        emit: Callable[[Event], None],
        chooser: SeatChooser | None = None,
        between_hands: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self._rest = RestClient(setup.rest_url, key)
        self._dial = partial(Dialler, setup.url, key, setup.time_scale)
        self._dial()  # Opens nothing until it is awaited, but checks the URL and the proxy setting.
        self._decide, self._emit = decide, emit
        self._between_hands = between_hands
        self._session = Session(setup, time.monotonic(), chooser)
        self._wake = asyncio.Event()
        self._wake_at: float | None = None
        self._outgoing: asyncio.Queue[tuple[ClientMessage, float]] = asyncio.Queue()
        self._socket_task: asyncio.Task[None] | None = None
        self._policy_task: asyncio.Task[None] | None = None
        self._call_tasks: set[asyncio.Task[None]] = set()
        self._tasks: asyncio.TaskGroup | None = None

    def leave(self) -> None:
        """Finish the hand, give up the seat and stop."""
        self._step(self._session.leave)

    def detach(self) -> None:
        """Answer any open turn, then stop and keep the seat."""
        self._step(self._session.detach)

    async def run(self) -> StateChanged:
        """Play until a stop or a fatal error. That last state is emitted once the socket is closed."""
        agenda = self._session.agenda
        async with self._rest, asyncio.TaskGroup() as self._tasks:
            self._step()
            while not agenda.ended:
                self._wake.clear()
                self._wake_at = agenda.next_due()
                with suppress(TimeoutError):
                    async with asyncio.timeout(self._wake_at and self._wake_at - time.monotonic()):
                        await self._wake.wait()
                self._step()
            for task in (self._socket_task, self._policy_task, *self._call_tasks):
                if task:
                    task.cancel()
        assert agenda.state is not None
        self._emit(agenda.state)
        return agenda.state

    def _step(self, happening: Callable[[], None] | None = None) -> None:
        session, started = self._session, time.monotonic()
        session.advance(started)
        if happening:
            happening()
        if self._tasks is None:
            return
        for effect in session.take_effects():
            self._carry_out(effect, self._tasks, started)
        due = session.agenda.next_due()
        if session.agenda.ended or (due is not None and (self._wake_at is None or due < self._wake_at)):
            self._wake.set()

    def _carry_out(self, effect: Effect, tasks: asyncio.TaskGroup, started: float) -> None:
        match effect:
            case Send():
                self._outgoing.put_nowait((effect.message, started))
            case Decide():
                self._emit(StageTimed("snapshot", time.monotonic() - started))
                self._stop_asking()
                self._policy_task = tasks.create_task(self._ask(effect))
            case Call():
                task = tasks.create_task(self._call(effect))
                self._call_tasks.add(task)
                task.add_done_callback(self._call_tasks.discard)
            case Dial():
                self._outgoing = asyncio.Queue()
                self._socket_task = tasks.create_task(self._hold_socket())
            case HangUp():
                if self._socket_task:
                    self._socket_task.cancel()
                self._socket_task = None
            case StateChanged(state="stopped" | "failed"):
                pass
            case _:
                if isinstance(effect, ActionSent):
                    self._stop_asking()
                self._emit(effect)

    def _stop_asking(self) -> None:
        if self._policy_task and self._policy_task is not asyncio.current_task():
            self._policy_task.cancel()

    async def _ask(self, request: Decide) -> None:
        started, decided, why = time.monotonic(), None, ""
        try:
            decided = await self._decide(request)
        except Exception as error:
            why = f"the policy could not be asked: {type(error).__name__}"
        self._emit(StageTimed("policy", time.monotonic() - started))
        self._step(lambda: self._session.turns.decided(request.snapshot, decided, why))

    async def _call(self, call: Call) -> None:
        reply = await self._rest.call(call.endpoint)
        self._step(lambda: self._session.calls.answer(call, reply))

    async def _hold_socket(self) -> None:
        try:
            await self._converse(await self._dial())
        except (OSError, WebSocketException, EOFError) as error:
            drop = explain(error)
            if self._socket_task is asyncio.current_task():
                self._step(lambda: self._session.dropped(drop))

    async def _converse(self, socket: ClientConnection) -> None:
        writer = asyncio.create_task(self._write(socket, self._outgoing))
        try:
            self._step(self._session.link.opened)
            while self._socket_task is asyncio.current_task():
                hands_seen = self._session.table.hands_seen
                self._receive((await socket.recv(decode=False)).decode(errors="replace"))
                table = self._session.table
                if self._between_hands and table.hands_seen > hands_seen and not table.in_hand:
                    await self._between_hands()
        finally:
            writer.cancel()
            try:
                if self._session.agenda.ended:
                    await socket.close()
            finally:
                socket.transport.abort()

    def _receive(self, text: str) -> None:
        try:
            self._step(lambda: self._session.receive(text))
        except Exception as error:
            # A fault in reading one frame must not cost the season.
            log.exception("a frame could not be applied")
            why = f"a frame could not be applied: {type(error).__name__}"
            self._step(lambda: self._session.unreadable(why))

    async def _write(
        self, socket: ClientConnection, queue: asyncio.Queue[tuple[ClientMessage, float]]
    ) -> None:
        # The reader sees the same closure, and reports it.
        with suppress(ConnectionClosed):
            while True:
                message, queued_at = await queue.get()
                await socket.send(msgspec.json.encode(message), text=True)
                if isinstance(message, Act):
                    self._emit(StageTimed("send", time.monotonic() - queued_at))
