"""Call a URL while hands complete, so that the service behind it can report a silent machine."""

import asyncio
import logging
import math
import threading
from collections.abc import Callable

from sixmax_actors.support.network import http_client, why_unreachable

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
        try:
            problem = asyncio.run(self._get())
        except Exception as error:  # A SOCKS proxy and TLS raise more kinds than `httpx.HTTPError`.
            problem = why_unreachable(error)
        if problem and not self._failing:
            log.warning("the heartbeat failed: %s", problem)
        self._failing = bool(problem)
        self._on_outcome("failed" if problem else "ok")

    async def _get(self) -> str:
        async with (
            asyncio.timeout(_TIMEOUT_S),
            http_client(self._url) as http,
            http.stream("GET", self._url) as reply,
        ):
            return "" if reply.is_success else f"HTTP {reply.status_code}"
