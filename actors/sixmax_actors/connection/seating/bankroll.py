"""The one owner of buy-ins and rebuys, so that they never race."""

from collections.abc import Callable

from sixmax_actors.connection.effects import Agenda, Endpoint, Reply
from sixmax_actors.connection.limits import Backoff, Calls
from sixmax_actors.connection.link import Link
from sixmax_schemas.client import Rebuy
from sixmax_schemas.connection import SeasonEntry

# The venue's figures.
LEAST_BUY_IN = 1000
MOST_BUY_IN = 5000
REBUY_CHIPS = 1500
# Automatic and manual rebuys share one cooldown, so a manual one waits until the other is clearly late.
_AUTO_REBUY_GRACE_S = 30.0
_LONGEST_COOLDOWN_S = 3600.0
_READS_BEFORE_GUESSING = 3
# With REST down, the lobby's refusals are the only measure of the balance. These are tried in turn.
_GUESSES = (MOST_BUY_IN, 3000, 2000, REBUY_CHIPS, LEAST_BUY_IN, 0)


def affordable_buy_in(wanted: int, balance: int) -> int | None:
    """None if it takes a rebuy first."""
    return min(wanted, balance) if balance >= LEAST_BUY_IN else None


class Bankroll:
    """Works out a buy-in afresh for every join, and rebuys first if that is what it takes."""

    def __init__(
        self, agenda: Agenda, link: Link, calls: Calls, wanted: int | None, join: Callable[[int], None]
    ) -> None:
        self._agenda, self._link, self._calls, self._join = agenda, link, calls, join
        self.wanted = min(max(wanted or MOST_BUY_IN, LEAST_BUY_IN), MOST_BUY_IN)
        self._guess = MOST_BUY_IN
        """What to try if the balance cannot be read: the last good figure, less after each refusal."""
        self._search: object | None = None
        self._failed_reads = 0
        self._rebuy_at: float | None = None
        self._rebought = False
        self._retries = Backoff(1, 300)

    def find_buy_in(self) -> None:
        self._search, self._failed_reads = object(), 0
        self._read_balance()

    def cancel(self) -> None:
        self._search = None
        self._agenda.cancel("bankroll")

    def seated(self) -> None:
        self._rebuy_at, self._rebought = None, False
        self._retries.reset()

    def expect(self, chips: int) -> None:
        self._guess = chips

    def refused(self, buy_in: int) -> None:
        self._guess = next(guess for guess in _GUESSES if guess < buy_in)

    def rebuy_scheduled(self, cooldown_s: float | None) -> None:
        wait_s = min(max(cooldown_s or 300, 0), _LONGEST_COOLDOWN_S) + _AUTO_REBUY_GRACE_S
        self._rebuy_at = self._agenda.now + wait_s * self._agenda.time_scale

    def rebuy_confirmed(self, balance: int | None) -> None:
        if not self._rebought:
            self._agenda.report("rebuy")
        self._rebuy_at, self._rebought = None, True
        self._guess = balance or REBUY_CHIPS
        if self._search:
            self.cancel()
            self.find_buy_in()

    def rebuy_refused(self) -> None:
        """The server says that there are still chips."""
        if self._search:
            self._buy_in(self._guess)

    def _call(self, endpoint: Endpoint, then: Callable[[Reply], None]) -> None:
        search = self._search
        self._calls.make(endpoint, lambda reply: then(reply) if search is self._search else None)

    def _read_balance(self) -> None:
        self._call("entry", self._on_balance)

    def _on_balance(self, reply: Reply) -> None:
        entry = reply.body
        if reply.status == 404:
            # New to this season: joining registers the bot.
            self._buy_in(MOST_BUY_IN)
        elif isinstance(entry, SeasonEntry):
            self._guess = entry.chip_balance
            if affordable_buy_in(self.wanted, entry.chip_balance) or entry.chips_at_table:
                # Chips still at a table rule out a rebuy. The answer to a join tells where they are.
                self._buy_in(entry.chip_balance)
            else:
                self._rebuy_when_due(automatic=entry.auto_rebuy is not False)
        elif self._failed_reads < _READS_BEFORE_GUESSING - 1 and (reply.retry_after_s or 0) <= 60:
            self._failed_reads += 1
            self._agenda.after("bankroll", reply.retry_after_s or self._failed_reads, self._read_balance)
            self._agenda.enter("lobby", "the balance could not be read", until="bankroll")
        elif self._guess >= LEAST_BUY_IN:
            self._buy_in(self._guess)
        else:
            self._rebuy_when_due(automatic=True)

    def _buy_in(self, balance: int) -> None:
        self.cancel()
        self._join(affordable_buy_in(self.wanted, balance) or LEAST_BUY_IN)

    def _rebuy_when_due(self, *, automatic: bool) -> None:
        agenda = self._agenda
        why = f"the balance is under {LEAST_BUY_IN:,}"
        if self._rebuy_at is None:
            self._rebuy_at = agenda.now + automatic * _AUTO_REBUY_GRACE_S * agenda.time_scale
        if agenda.now < self._rebuy_at:
            agenda.at("bankroll", self._rebuy_at, self._read_balance)
            agenda.enter("rebuying", f"{why}, and an automatic rebuy is due", until="bankroll")
        else:
            agenda.enter("rebuying", why)
            self._call("rebuy", self._on_rebuy)

    def _on_rebuy(self, reply: Reply) -> None:
        if 200 <= reply.status < 300:
            self.rebuy_confirmed(None)
        elif reply.code == "email_not_verified":
            why = "the bot is out of chips, and a rebuy needs a verified e-mail address: see the dashboard"
            self._agenda.enter("failed", why)
        elif reply.status in (400, 404, 409):
            # Not due or not registered, whatever the last reading said.
            self._agenda.after("bankroll", self._retries.take(), self.rebuy_refused)
            self._agenda.enter("rebuying", "the venue says that no rebuy is due", until="bankroll")
        else:
            if reply.status != 429:
                self._link.send(Rebuy(REBUY_CHIPS))
            self._agenda.after("bankroll", reply.retry_after_s or self._retries.take(), self._read_balance)
            why = "too soon after the last rebuy" if reply.status == 429 else "the request for a rebuy failed"
            self._agenda.enter("rebuying", why, until="bankroll")
