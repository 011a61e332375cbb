"""What a bot is doing now: its state, why it is not playing, and when it tries next."""

import logging
import time

from msgspec.structs import replace

from sixmax_schemas.events import StateChanged

log = logging.getLogger(__name__)

_STARTING = StateChanged("connecting", "its actors are starting")
_REPLACING = StateChanged("connecting", "its connection actor is being replaced", retry_in_s=0.0)


class Activity:
    def __init__(self, bot: str) -> None:
        self._bot = bot
        self._last = _STARTING
        self._changed_at = 0.0
        self._warned_of = ""

    def change(self, change: StateChanged) -> None:
        # A lone drop is redialled at once, and needs no warning. A wait means that something is in the way.
        held_up = change.state in ("connecting", "standby") and change.retry_in_s
        if held_up and change.detail != self._warned_of:
            log.warning("%s is not playing: %s", self._bot, change.detail)
            self._warned_of = change.detail
        elif change.state == "playing":
            self._warned_of = ""
        self._last, self._changed_at = change, time.monotonic()

    def now(self, connection_runs: bool) -> StateChanged:
        last = self._last
        if not connection_runs and last is not _STARTING and last.state not in ("stopped", "failed"):
            return _REPLACING
        if last.retry_in_s is None:
            return last
        return replace(last, retry_in_s=max(0.0, self._changed_at + last.retry_in_s - time.monotonic()))
