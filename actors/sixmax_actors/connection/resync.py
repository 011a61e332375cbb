"""When to ask the server for the table again, and from where.

The mark is the highest `table_seq` applied. A warm resync sends the mark from before frames were missed,
and gets those frames replayed. A cold one, at a table that this process has not followed, sends 0.
"""

from collections.abc import Callable

from sixmax_actors.connection.effects import Agenda
from sixmax_actors.connection.link import Link
from sixmax_actors.connection.table.tracker import Table
from sixmax_schemas.client import ResyncRequest

_ANSWER_S = 8.0
_APART_S = 1.0
# A wrong hash may be this client's own misreading, which a resync would repeat at once.
_MISMATCHES_APART_S = 60.0


class Resync:
    def __init__(self, agenda: Agenda, link: Link, table: Table, on_ask: Callable[[], None]) -> None:
        self._agenda, self._link, self._table = agenda, link, table
        self._on_ask = on_ask
        self._asked: ResyncRequest | None = None
        self._again: str | None = None
        self._asked_at = self._mismatch_at = float("-inf")
        self._safe_marks: dict[str | None, int] = {}
        """Where frames may first have been missed. What the server pushes later must not move it."""
        self._warm_table: str | None = None
        self._mark_at_time_out = -1
        self.unanswered = 0

    def note_gap(self) -> None:
        self._safe_marks.setdefault(self._table.table_id, self._table.mark)

    def note_joined(self) -> None:
        self._warm_table = self._table.table_id
        self._safe_marks.clear()

    def link_down(self) -> None:
        self.note_gap()
        self.cancel()
        self._asked_at = float("-inf")

    def ask(self, why: str, table_id: str | None = None) -> None:
        """One request at a time. A reason that comes up meanwhile gets another, after it."""
        agenda, table = self._agenda, self._table
        table_id = table_id or table.table_id
        if table_id is None or not self._link.up:
            return
        if self._asked is not None and self._asked.table_id == table_id:
            self._again = why
        elif (wait_s := _APART_S - agenda.since_s(self._asked_at)) > 1e-3:
            agenda.after("next resync", wait_s, lambda: self.ask(why, table_id))
        else:
            warm = table_id == self._warm_table == table.table_id
            mark = max(0, self._safe_marks.get(table_id, table.mark)) if warm else 0
            self._asked, self._asked_at = ResyncRequest(table_id, mark), agenda.now
            agenda.cancel("next resync")
            agenda.report("resync", why)
            self._on_ask()
            self.resend()

    @property
    def waiting(self) -> bool:
        return self._asked is not None or self._agenda.is_set("next resync")

    def resend(self) -> None:
        if self._asked is not None:
            self._link.send(self._asked)
            self._agenda.unless_answered("resync", _ANSWER_S, self._time_out)

    def hash_mismatched(self) -> None:
        if self._agenda.since_s(self._mismatch_at) >= _MISMATCHES_APART_S:
            self._mismatch_at = self._agenda.now
            self.ask("a state's hash did not match")

    def answered(self) -> None:
        again = self._again
        self.cancel()
        self.unanswered = 0
        self.note_joined()
        if again and self._table.seat is not None:
            self.ask(again)

    def cancel(self) -> None:
        self._asked = self._again = None
        self._agenda.cancel("resync", "next resync")

    def _time_out(self) -> None:
        self.unanswered += 1
        table_spoke, self._mark_at_time_out = self._table.mark != self._mark_at_time_out, self._table.mark
        if self.unanswered > 1 and table_spoke:
            # A new socket did not help and this one is alive, so hanging up again would only cost turns.
            self.cancel()
            self._agenda.report("server_error", "no usable answer to a resync; playing on without one")
        else:
            self._link.hang_up("the server did not answer a resync")
