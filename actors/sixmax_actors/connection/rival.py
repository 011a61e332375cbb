"""Another client on the same key: noticing it, and giving way to it.

The venue lets a new socket replace the old one, so two clients that both redial would take the seat from
each other for ever. It sends no message to say so. The only sign is a healthy socket that the server closes
in good order, again and again. The client that was there first sees this most often, and stands by.
"""

from sixmax_actors.connection.effects import Agenda, Reply
from sixmax_actors.connection.limits import Calls
from sixmax_actors.connection.link import SEAT_HELD_S, Link
from sixmax_schemas.connection import ActiveGame

_SUSPECTED = "another client seems to be using this key, because the server keeps closing the socket"
_STANDING_BY = f"{_SUSPECTED}; stop that client, and this bot sits down again once the seat is free"

_REMEMBERED_S = 600.0
_CLOSES_TO_STAND_BY = 3
# A proxy that closes every socket after a minute looks the same, but stays under this. A fight does not.
_CLOSES_AFTER_A_FALSE_ALARM = 12
_FALSE_ALARM_REMEMBERED_S = 3600.0
_LOOK_EVERY_S = 60.0
# The other client has no seat while it changes tables, so one look is not enough.
_LOOKS_AT_A_FREE_SEAT = 2


class Rival:
    def __init__(self, agenda: Agenda, link: Link, calls: Calls) -> None:
        self._agenda, self._link, self._calls = agenda, link, calls
        self.standing_by = False
        self._closed_at: list[float] = []
        self._false_alarm_at = self._seat_taken_at = float("-inf")
        self._free_looks = 0

    def socket_closed(self, why: str) -> None:
        agenda = self._agenda
        self._closed_at = [*(at for at in self._closed_at if agenda.since_s(at) < _REMEMBERED_S), agenda.now]
        if len(self._closed_at) > 1:
            why = _SUSPECTED
            agenda.report("key_in_use", why)
        wary = agenda.since_s(self._false_alarm_at) < _FALSE_ALARM_REMEMBERED_S
        if len(self._closed_at) < (_CLOSES_AFTER_A_FALSE_ALARM if wary else _CLOSES_TO_STAND_BY):
            self._link.closed(why)
        else:
            self.standing_by, self._free_looks = True, 0
            self._link.down()
            self._look_later()

    def _look_later(self) -> None:
        """REST tells whether the other client is seated, and unlike a socket does not disturb it."""
        self._agenda.after("rival", _LOOK_EVERY_S, lambda: self._calls.make("active_game", self._on_seat))
        self._agenda.enter("standby", _STANDING_BY, until="rival")

    def _on_seat(self, reply: Reply) -> None:
        agenda = self._agenda
        if isinstance(reply.body, ActiveGame) and reply.body.playing:
            self._seat_taken_at, self._free_looks = agenda.now, 0
        else:
            self._free_looks += 1
        if self._free_looks < _LOOKS_AT_A_FREE_SEAT:
            self._look_later()
            return
        # A seat that went as soon as the venue stopped holding it for this bot was nobody else's.
        if self._seat_taken_at - self._closed_at[-1] < (SEAT_HELD_S + _LOOK_EVERY_S / 2) * agenda.time_scale:
            self._false_alarm_at = agenda.now
        self.standing_by, self._closed_at = False, []
        self._link.dial("no other client holds the seat now")
