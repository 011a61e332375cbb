"""What the protocol core asks of the world, and the clock and timers that its parts share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sixmax_schemas.client import ClientMessage
from sixmax_schemas.connection import Body
from sixmax_schemas.events import BotState, Event, Incident, IncidentSeen, StateChanged
from sixmax_schemas.requests import Decide

Endpoint = Literal["active_game", "entry", "rebuy", "me", "season", "leaderboard"]

KEY_REFUSED = "the server refused the API key: check it, or make a new one under Self Host in the dashboard"
# The venue's REST API, a firewall and a proxy all say no with these. 407 is a proxy that wants a password.
UNAUTHORIZED = (401, 403, 407)

# The network is no faster when time is scaled, so a wait for an answer keeps at least this long.
_LEAST_PATIENCE_S = 1.0


@dataclass(frozen=True, slots=True)
class Dial:
    """Open the socket."""


@dataclass(frozen=True, slots=True)
class HangUp:
    """Drop the socket. Nothing more is heard from it."""


@dataclass(frozen=True, slots=True)
class Send:
    message: ClientMessage


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    """The HTTP status, or 0 when no usable answer came."""
    body: Body | None = None
    code: str = ""
    retry_after_s: float | None = None
    from_venue: bool = False
    """Whether an error is in the venue's own format. A proxy's or a firewall's is not."""

    @property
    def refuses_key(self) -> bool:
        return self.status in UNAUTHORIZED and self.from_venue


@dataclass(frozen=True, slots=True)
class Drop:
    """Why a socket ended, or never opened."""

    why: str
    kind: Literal["lost", "closed_by_server", "too_often", "blocked", "key_refused"] = "lost"
    retry_after_s: float = 0.0


@dataclass(frozen=True, slots=True)
class Call:
    """Make a REST call, and hand it back with its reply."""

    endpoint: Endpoint
    then: Callable[[Reply], None]


Effect = Dial | HangUp | Send | Call | Decide | Event


class Agenda:
    """The time, the named timers, and the effects not yet carried out. Waits are in the venue's seconds."""

    def __init__(self, time_scale: float, now: float) -> None:
        self.time_scale = time_scale
        self.now = now
        self.effects: list[Effect] = []
        self.state: StateChanged | None = None
        self._timers: dict[str, tuple[float, Callable[[], None]]] = {}

    @property
    def ended(self) -> bool:
        return self.state is not None and self.state.state in ("stopped", "failed")

    def put(self, effect: Effect) -> None:
        if not self.ended:
            self.effects.append(effect)

    def report(self, incident: Incident, detail: str = "") -> None:
        self.put(IncidentSeen(incident, detail[:300]))

    def enter(self, state: BotState, detail: str = "", *, until: str | None = None) -> None:
        """`detail` says why the bot is not playing, and `until` names the timer of its next try."""
        change = StateChanged(state, detail, max(0.0, self._timers[until][0] - self.now) if until else None)
        if (until or change != self.state) and not self.ended:
            self.put(change)
            self.state = change

    def at(self, name: str, due: float, then: Callable[[], None]) -> None:
        self._timers[name] = (due, then)

    def after(self, name: str, wait_s: float, then: Callable[[], None]) -> None:
        self.at(name, self.now + wait_s * self.time_scale, then)

    def unless_answered(self, name: str, wait_s: float, then: Callable[[], None]) -> None:
        self.at(name, self.now + patience_s(wait_s, self.time_scale), then)

    def cancel(self, *names: str) -> None:
        for name in names:
            self._timers.pop(name, None)

    def is_set(self, name: str) -> bool:
        return name in self._timers

    def since_s(self, moment: float) -> float:
        return (self.now - moment) / self.time_scale

    def next_due(self) -> float | None:
        return min((due for due, _ in self._timers.values()), default=None)

    def fire_due(self) -> None:
        while self._timers and not self.ended:
            name = min(self._timers, key=lambda name: self._timers[name][0])
            if self._timers[name][0] > self.now:
                return
            self._timers.pop(name)[1]()


def patience_s(wait_s: float, time_scale: float) -> float:
    """How long to wait, by the real clock, for an answer that the venue should give within `wait_s`."""
    return max(wait_s * time_scale, _LEAST_PATIENCE_S)
