"""Keeping one socket open, within the venue's limits on attempts and messages."""

from collections import deque
from collections.abc import Callable

from sixmax_actors.connection.effects import Agenda, Dial, HangUp, Send
from sixmax_actors.connection.limits import Backoff, Window
from sixmax_schemas.client import Act, ClientMessage
from sixmax_schemas.connection import ConnectionSetup
from sixmax_schemas.events import Dialled

# The venue's figures: attempts from one address, and how long it keeps the seat of a bot that has dropped.
ATTEMPTS_A_MINUTE = 10
SEAT_HELD_S = 120.0
# The venue allows 20. Messages bunch up on the way, so some room is left.
MESSAGES_A_SECOND = 16
# Only failures in a row lengthen the backoff: clients have met ten resets an hour, each one harmless.
_HEALTHY_SPELL_S = 30.0
_GREETING_S = 5.0


class Link:
    def __init__(
        self, agenda: Agenda, setup: ConnectionSetup, on_up: Callable[[], None], on_down: Callable[[], None]
    ) -> None:
        self._agenda = agenda
        self._on_up, self._on_down = on_up, on_down
        self.up = False
        """Open, and greeted by the server."""
        self.was_up = False
        # Each bot keeps to its own share, so one that keeps dropping cannot lock the others out.
        share = max(1, ATTEMPTS_A_MINUTE // setup.bots)
        span_s = 60 * setup.time_scale * max(1, setup.bots / ATTEMPTS_A_MINUTE)
        earlier = (agenda.now - age_s for age_s in setup.dialled_ago_s)
        # The window is a little longer than the venue's, since attempts reach it after unequal delays.
        self._attempts = Window(share, span_s + max(2 * setup.time_scale, 0.1), earlier)
        # With a small share, quick retries would spend it all before the server is back.
        self._backoff = Backoff(max(1, 20 / share**2), 30, first_is_free=True)
        self._refusals = Backoff(5, 60)
        self._messages = Window(MESSAGES_A_SECOND, setup.time_scale)
        self._waiting: deque[ClientMessage] = deque()
        self._paused_until = agenda.now

    def dial(self, why: str, wait_s: float = 0.0) -> None:
        agenda = self._agenda
        agenda.at("dial", max(agenda.now + wait_s * agenda.time_scale, self._attempts.free_at()), self._dial)
        agenda.enter("connecting", why, until="dial")

    def _dial(self) -> None:
        self._attempts.use(self._agenda.now)
        self._agenda.put(Dialled())
        self._agenda.put(Dial())

    def opened(self) -> None:
        """The venue greets a socket with `connected`. Should it not, the bot goes on after a wait."""
        self._agenda.unless_answered("greeting", _GREETING_S, self.greeted)

    def greeted(self) -> None:
        if self.up:
            return
        agenda = self._agenda
        agenda.cancel("greeting")
        agenda.after("healthy", _HEALTHY_SPELL_S, self.proved_healthy)
        if self.was_up:
            agenda.report("reconnect")
        self.up = self.was_up = True
        self._on_up()

    def proved_healthy(self) -> None:
        self._backoff.reset()
        self._refusals.reset()

    def closed(self, why: str, *, too_often: bool = False, retry_after_s: float = 0.0) -> None:
        """`too_often` is the server's refusal of one more connection attempt."""
        self.down()
        self.dial(why, max(retry_after_s, (self._refusals if too_often else self._backoff).take()))

    def down(self) -> None:
        self.up = False
        self._waiting.clear()
        self._agenda.cancel("greeting", "healthy", "flush")
        self._on_down()

    def hang_up(self, why: str, *, too_often: bool = False) -> None:
        self._agenda.put(HangUp())
        self.closed(why, too_often=too_often)

    def send(self, message: ClientMessage) -> None:
        """Dropped while the link is down: each part of the core asks again when it is back."""
        if not self.up or message in self._waiting:
            return
        if isinstance(message, Act):
            # Only an action has a clock running against it.
            self._waiting.appendleft(message)
        else:
            self._waiting.append(message)
        self._flush()

    def pause(self, wait_s: float) -> None:
        self._paused_until = self._agenda.now + wait_s * self._agenda.time_scale

    def _flush(self) -> None:
        agenda = self._agenda
        while self._waiting:
            free_at = max(self._messages.free_at(), self._paused_until)
            if free_at > agenda.now:
                agenda.at("flush", free_at, self._flush)
                return
            self._messages.use(agenda.now)
            agenda.put(Send(self._waiting.popleft()))
