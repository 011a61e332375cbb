"""What a signal means depends on how far the fleet has got."""

import contextlib
import signal
import time
from collections.abc import Callable, Iterator

# `timeout` and some shells signal both the process and its group. That is one request, not two.
_ECHO_S = 0.05


class Signals:
    """Until `on_stop` is replaced there is nothing to finish, so a stop interrupts at once."""

    def __init__(self) -> None:
        self.on_stop: Callable[[], object] = self._interrupt
        self.on_restart: Callable[[], object] = lambda: None
        self._stopped_at = -_ECHO_S

    @contextlib.contextmanager
    def caught(self) -> Iterator[None]:
        numbers = [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # `nohup` is to be obeyed.
            numbers.append(signal.SIGHUP)
        earlier = {number: signal.signal(number, self._handle) for number in numbers}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def ignore(self) -> None:
        """Clearing up takes a moment, and cutting it short would leave processes behind."""
        self.on_stop = self.on_restart = lambda: None

    def _interrupt(self) -> None:
        self.ignore()
        raise KeyboardInterrupt

    def _handle(self, number: int, frame: object) -> None:
        if number == signal.SIGUSR1:
            self.on_restart()
        elif time.monotonic() - self._stopped_at > _ECHO_S:
            self._stopped_at = time.monotonic()
            self.on_stop()
