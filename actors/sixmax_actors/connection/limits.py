"""Backoff, and the venue's limits on how often it may be asked."""

import random
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace

from sixmax_actors.connection.effects import UNAUTHORIZED, Agenda, Call, Endpoint, Reply

# Half of the venue's limit for each endpoint, or less. Where it states none, half of its usual 60.
_CALLS_A_MINUTE: dict[Endpoint, int] = {
    "active_game": 30,
    "entry": 30,
    "rebuy": 5,
    "me": 30,
    # These two are public, so they may be counted by address: five bots' worth must fit, with every page.
    "season": 6,
    "leaderboard": 2,
}
_DEFAULT_HOLD_S = 60.0


class Window:
    """At most `most` uses in any `span_s` seconds."""

    def __init__(self, most: int, span_s: float, used_at: Iterable[float] = ()) -> None:
        self._span_s = span_s
        self._used_at = deque(sorted(used_at), maxlen=most)

    def free_at(self) -> float:
        full = len(self._used_at) == self._used_at.maxlen
        return self._used_at[0] + self._span_s if full else float("-inf")

    def use(self, now: float) -> None:
        self._used_at.append(now)


class Backoff:
    """Waits that double up to a cap, with a little jitter so that bots do not retry in step."""

    def __init__(self, first_s: float, cap_s: float, *, first_is_free: bool = False) -> None:
        self._first_s, self._cap_s = first_s, cap_s
        self._start_s = self._next_s = 0.0 if first_is_free else first_s

    def take(self) -> float:
        wait_s = self._next_s
        self._next_s = min(self._cap_s, max(self._first_s, 2 * wait_s))
        return wait_s * random.uniform(1, 1.2)

    def reset(self) -> None:
        self._next_s = self._start_s


class Calls:
    """REST calls. One that would break a limit or a Retry-After is answered 429 here, unsent."""

    def __init__(self, agenda: Agenda) -> None:
        self._agenda = agenda
        self._windows = {name: Window(most, 60 * agenda.time_scale) for name, most in _CALLS_A_MINUTE.items()}
        self._held_until: dict[Endpoint, float] = {}

    def make(self, endpoint: Endpoint, then: Callable[[Reply], None]) -> None:
        agenda, window = self._agenda, self._windows[endpoint]
        free_at = max(window.free_at(), self._held_until.get(endpoint, agenda.now))
        if free_at > agenda.now:
            then(Reply(429, retry_after_s=-agenda.since_s(free_at)))
            return
        window.use(agenda.now)
        agenda.put(Call(endpoint, then))

    def answer(self, call: Call, reply: Reply) -> None:
        agenda = self._agenda
        if reply.status == 429 or reply.retry_after_s:
            hold_s = reply.retry_after_s or _DEFAULT_HOLD_S
            self._held_until[call.endpoint] = agenda.now + hold_s * agenda.time_scale
            reply = replace(reply, retry_after_s=hold_s)
        if reply.status in UNAUTHORIZED and not reply.from_venue:
            agenda.report("blocked", f"{call.endpoint}: a proxy or firewall answered HTTP {reply.status}")
        elif not 200 <= reply.status < 300 and reply.status != 404:
            agenda.report(
                "rest_error", f"{call.endpoint}: {reply.status or 'no answer'} {reply.code}".strip()
            )
        call.then(reply)
