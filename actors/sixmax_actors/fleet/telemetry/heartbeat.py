"""Call a URL while hands complete, so that the service behind it can report a silent machine."""

import logging
import math
import threading
from collections.abc import Callable

import httpx

log = logging.getLogger(__name__)

INTERVAL_S = 60.0
_TIMEOUT_S = 10.0


class Heartbeat:
    def __init__(self, url: str, interval_s: float, on_outcome: Callable[[str], None]) -> None:
        self._url = url
        self._interval_s = interval_s
        self._on_outcome = on_outcome
        self._due = False
        self._called_at = -math.inf
        self._caller: threading.Thread | None = None
        self._failing = False

    def hand_completed(self) -> None:
        self._due = True

    def tick(self, now: float) -> None:
        """Never waits: the call runs on a thread of its own, and only one at a time."""
        calling = self._caller is not None and self._caller.is_alive()
        if self._due and not calling and now - self._called_at >= self._interval_s:
            self._due, self._called_at = False, now
            self._caller = threading.Thread(target=self._call, name="heartbeat", daemon=True)
            self._caller.start()

    def _call(self) -> None:
        # A proxy would see a plain URL, and an error's text may hold it.
        encrypted = self._url.lower().startswith("https:")
        try:
            with httpx.stream("GET", self._url, timeout=_TIMEOUT_S, trust_env=encrypted) as reply:
                problem = "" if reply.is_success else f"HTTP {reply.status_code}"
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            problem = type(error).__name__
        if problem and not self._failing:
            log.warning("the heartbeat failed: %s", problem)
        self._failing = bool(problem)
        self._on_outcome("failed" if problem else "ok")
