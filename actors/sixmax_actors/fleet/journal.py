"""Where the actors' events go: the store, the recordings, the metrics and the log."""

import logging
import math
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from sixmax_actors.fleet import recovery
from sixmax_actors.fleet.telemetry import heartbeat
from sixmax_actors.fleet.telemetry.logs import open_logs, policy_log
from sixmax_actors.fleet.telemetry.metrics import Metrics
from sixmax_actors.fleet.telemetry.metrics_server import serve_metrics
from sixmax_actors.storage import disk
from sixmax_actors.storage.backlog import Backlog
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.recorder import Recorder, Recorders
from sixmax_actors.storage.store import KeptEvent, Store
from sixmax_actors.support.secrets import Secrets
from sixmax_actors.support.textfile import MB
from sixmax_schemas.config import Config
from sixmax_schemas.control import StorageStatus
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import (
    ActionSent,
    Batch,
    Event,
    FrameSeen,
    HandLearned,
    HandOpened,
    IncidentSeen,
    PolicyPrinted,
    SeatChosen,
    ShadowDecided,
    StateChanged,
)
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.message import Message
from sixmax_schemas.reads import ModelState
from sixmax_schemas.recording import Header
from sixmax_schemas.requests import PolicySpec

M = TypeVar("M", bound=Message)

log = logging.getLogger(__name__)

UPKEEP_INTERVAL_S = 10.0
_SHORTEST_INTERVAL_S = 0.5
_LONGEST_DETAIL = 500
_HANDS_RETOLD = 20


@contextmanager
def open_journal(
    config: Config, secrets: Secrets, echo: Callable[[str], None] | None = None
) -> Iterator["Journal"]:
    """Claim the data folder and the metrics port. `echo` is shown the log's warnings."""
    folder = DataDir(config.data_dir)
    metrics = Metrics([bot.name for bot in config.bots])
    store_is_new = not os.path.lexists(folder.store)
    with (
        folder.claim(),
        serve_metrics(metrics.registry, config.metrics) as port,
        open_logs(folder.logs, disk.log_bytes(config), secrets, echo),
        Store(folder.store) as store,
        closing(Backlog(store)) as backlog,
    ):
        log.info("starting with %s", msgspec.json.encode(replace(config, seed=None)).decode())
        backlog.take_back_rescued()
        recovery.recover_hands(backlog, folder.recordings, store_is_new=store_is_new)
        journal = Journal(config, secrets, folder, backlog, metrics, port)
        try:
            journal.upkeep()
            yield journal
        finally:
            journal.close()


class Journal:
    """Use it from one thread. Trouble with the disk raises an alert, never an exception."""

    def __init__(
        self, config: Config, secrets: Secrets, folder: DataDir, backlog: Backlog, metrics: Metrics, port: int
    ) -> None:
        self.folder = folder
        self.metrics = metrics
        self.metrics_port = port
        self._config = config
        self._secrets = secrets
        self._backlog = backlog
        self._recorders = Recorders(folder.recordings, config)
        self._deleted_at = 0.0
        self._cannot_put_back: str | None = None
        self._ray_logs: Path | None = None
        self._upkeep_interval_s = max(UPKEEP_INTERVAL_S * config.time_scale, _SHORTEST_INTERVAL_S)
        self._kept_up_at = -math.inf
        self._unchecked_bytes = 0
        self._heartbeat = None
        if secrets.heartbeat_url:
            self._heartbeat = heartbeat.Heartbeat(
                secrets.heartbeat_url,
                heartbeat.INTERVAL_S * config.time_scale,
                lambda outcome: metrics.heartbeats.labels(outcome).inc(),
            )
        metrics.disk_limit.set(config.disk_limit_mb * MB)

    def take(self, bot: str | None, batch: Batch) -> None:
        """The pool's batches have no bot."""
        name = bot or ""
        if batch.dropped:
            log.warning("%s: %d events did not fit an actor's buffer", bot or "pool", batch.dropped)
            self.metrics.events_lost.labels("actor").inc(batch.dropped)
        for event in self._secrets.scrub_message(batch).events:
            self._file(name, event)
        self._recorders.write(name, Recorder.flush)
        self._backlog.flush()
        self.upkeep()

    def start_recording(self, bot: str, spec: PolicySpec) -> None:
        """Begin a file for a connection actor that starts from what the journal holds now."""
        spec = self._secrets.scrub_message(spec)
        header = Header(bot=bot, seed=self._secrets.seed(self._config), policy=spec)
        self._recorders.start(replace(self._brought_up_to_date(header), opened=self.opened(bot)))
        self.metrics.set_policy(bot, spec.version)

    def policy_changed(self, bot: str, spec: PolicySpec) -> None:
        spec = self._secrets.scrub_message(spec)
        log.info("%s: policy %s", bot, spec.version)
        self._recorders.write(bot, lambda recorder: recorder.policy(spec))
        self.metrics.set_policy(bot, spec.version)

    def shadow_changed(self, bot: str, spec: PolicySpec) -> None:
        """Recorded, so that a turn on which it fails can be replayed."""
        spec = self._secrets.scrub_message(spec)
        self._recorders.write(bot, lambda recorder: recorder.shadow(spec))

    def model_state(self, bot: str) -> ModelState:
        return self._backlog.model_state(bot)

    def unlearned_hands(self, bot: str) -> list[FinishedHand]:
        return recovery.unlearned_hands(self._backlog, bot, self.model_state(bot).hands_seen)

    def opened(self, bot: str) -> HandOpened | None:
        """The latest hand that was dealt and has not finished."""
        return self._backlog.opened(bot)

    def finished(self, bot: str) -> tuple[str, ...]:
        """The ids of the latest hands, which a resync may tell again."""
        return self._backlog.latest_hand_ids(bot, _HANDS_RETOLD)

    def save_state(self, key: str, value: Message) -> None:
        self._backlog.set_state(key, self._secrets.scrub_message(value))
        self._backlog.flush()

    def load_state(self, key: str, expected: type[M]) -> M | None:
        return self._backlog.state(key, expected)

    def player_names(self) -> dict[str, str]:
        """For each bot with stored hands, its name at the venue when it last played, or else ""."""
        store, names = self._backlog.store, {}
        for bot in store.bots():
            hands = [s.hand for h in self.finished(bot) for s in store.hands(bot, decisions=False, hand_id=h)]
            seated = [p.name for hand in hands for p in hand.players if p.seat == hand.hero_seat]
            names[bot] = seated[-1] if seated else ""
        return names

    def rename_bots(self, new_names: Mapping[str, str], states: Mapping[str, Message]) -> None:
        """Before play. The states are saved with the new names, or not at all."""
        if not new_names:
            for key, value in states.items():
                self.save_state(key, value)
            return
        self._backlog.commit()
        if self._backlog.failure:
            raise SixmaxError(f"cannot rename {', '.join(new_names)}: {self._backlog.failure}")
        self._backlog.store.rename_bots(new_names, states.items())

    def storage_status(self) -> StorageStatus:
        backlog, root = self._backlog, self.folder.root
        deleted = time.strftime("%d %b, %H:%M UTC", time.gmtime(self._deleted_at))
        problems = (
            disk.is_full(root) and f"the disk that holds {root} is full",
            self._cannot_put_back,
            self._deleted_at and f"the data folder or its store was deleted during play, on {deleted}",
            backlog.failure,
            self._recorders.stopped and "recording has stopped",
            *backlog.store.problems[-1:],
        )
        return StorageStatus(
            disk_free_bytes=disk.free_bytes(root),
            hands_waiting=backlog.hands_waiting,
            hands_in_memory=backlog.hands_in_memory,
            hands_lost=backlog.hands_lost,
            problems=tuple(problem for problem in problems if isinstance(problem, str)),
        )

    def why_not_restart(self) -> str | None:
        is_full = disk.is_full(self.folder.root)
        return self._what_an_exit_would_lose() or (
            "the disk is full, so a start may fail" if is_full else None
        )

    def _what_an_exit_would_lose(self) -> str | None:
        """After one more try at storing everything."""
        self._kept_up_at = -math.inf
        self._put_back_if_deleted()
        self._backlog.commit()
        if self._cannot_put_back:
            return f"the store was deleted, and lives only in this process ({self._cannot_put_back})"
        if waiting := self._backlog.hands_in_memory:
            return f"{waiting:,} hands wait in memory ({self._backlog.failure})"
        return None

    def watch_ray_logs(self, folder: Path | None) -> None:
        self._ray_logs = folder

    def upkeep(self) -> None:
        """Cheap to call often."""
        self._put_back_if_deleted()
        now = time.monotonic()
        is_due = now - self._kept_up_at >= self._upkeep_interval_s
        if is_due or self._unchecked_bytes > disk.rotation_bytes(self._config):
            self._kept_up_at, self._unchecked_bytes = now, 0
            self._backlog.commit()
            self._check_disk()
        self.metrics.recording_stopped.set(self._recorders.stopped)
        self.metrics.store_backlog.set(len(self._backlog))
        self.metrics.store_rescued.labels("deleted").set(self._deleted_at)
        self.metrics.store_rescued.labels("damaged").set(self._backlog.store.salvaged_at)
        if self._heartbeat:
            self._heartbeat.tick(now)

    def close(self) -> None:
        self._recorders.close()
        if loss := self._what_an_exit_would_lose():
            if rescued := self._backlog.rescue():
                log.error("%s. All is saved in %s, and the next start will move it in", loss, rescued)
            else:
                log.error("%s, and no disk has room: what the recordings do not hold is lost", loss)
        elif waiting := self._backlog.hands_waiting:
            log.warning("%d hands wait beside the store, and the next start will move them in", waiting)

    def _put_back_if_deleted(self) -> None:
        """A deleted file lives on while it is open, so the whole store can still be written out again."""
        displaced = [store for store in self._backlog.stores if not store.is_in_place()]
        is_held = self.folder.is_held()
        if is_held and not displaced:
            return
        if not self._cannot_put_back:
            self._deleted_at = time.time()
        elif time.monotonic() - self._kept_up_at < self._upkeep_interval_s:
            return
        what = f"the {'store in' if is_held else 'data folder'} {self.folder.root} was deleted or moved"
        try:
            if not is_held:
                self.folder.take()
            for store in displaced:
                store.put_back()
        except SixmaxError as error:
            if not self._cannot_put_back:
                log.error("%s, and cannot be put back yet: %s; play goes on", what, error)
            self._cannot_put_back = str(error)
        else:
            log.error("%s; it is back, with every stored hand and read", what)
            self._cannot_put_back, self._kept_up_at = None, -math.inf

    def _file(self, bot: str, event: Event) -> None:
        match event:
            case FrameSeen(text):
                self._unchecked_bytes += len(text)
                self._recorders.write(bot, lambda recorder: recorder.frame(text))
                return
            case HandLearned():
                self._file_hand(bot, event)
                return
            case PolicyPrinted(policy, hand_id, lines):
                for line in lines:
                    policy_log.info("%s %s %s: %s", bot, policy, hand_id or "starting", line)
                return
            case ShadowDecided(hand_id, _, version, None, error):
                log.warning("%s: the shadow %s failed in hand %s: %s", bot, version, hand_id, error)
            case ActionSent(record):
                self._recorders.write(bot, lambda recorder: recorder.action(record))
                _log_decision(bot, record)
            case IncidentSeen(incident, detail):
                event = replace(event, detail=detail[:_LONGEST_DETAIL])
                log.info("%s: %s %s", bot, incident, event.detail)
            case StateChanged(state, detail):
                log.info("%s: %s %s", bot, state, detail)
            case SeatChosen(choice, reason):
                log.info("%s: %s, %s", bot, choice, reason)
        self.metrics.observe(bot, event)
        if isinstance(event, KeptEvent):
            self._keep(bot, event)

    def _file_hand(self, bot: str, learned: HandLearned) -> None:
        repeated = self._backlog.has_hand(bot, learned.hand.hand_id)
        self._keep(bot, learned)
        if repeated:
            return
        self.metrics.observe(bot, learned)
        self._recorders.write(bot, lambda r: r.hand_learned(learned.hand, self._brought_up_to_date))
        if self._heartbeat and learned.hand.hero_seat is not None:
            self._heartbeat.hand_completed()

    def _brought_up_to_date(self, header: Header) -> Header:
        bot = header.bot
        return replace(header, reads=self.model_state(bot), finished=self.finished(bot), opened=None)

    def _keep(self, bot: str, event: KeptEvent) -> None:
        if self._backlog.add(bot, event):
            self.metrics.events_lost.labels("store").inc()

    def _check_disk(self) -> None:
        free = disk.free_bytes(self.folder.root)
        used = {
            "recordings": self._recorders.keep_within_limits(free),
            "logs": disk.used_bytes(self.folder.logs.glob("*")),
            "store": disk.used_bytes(self.folder.root.glob("sixmax*.db*")),
        }
        if self._ray_logs:
            used["ray"] = disk.prune_ray_logs(self._ray_logs, disk.ray_log_bytes(self._config))
        self.metrics.disk_free.set(free)
        for kind, size in used.items():
            self.metrics.disk_used.labels(kind).set(size)


def _log_decision(bot: str, record: DecisionRecord) -> None:
    hand_id = record.snapshot.hand_id
    if record.rung != "policy":
        log.warning("%s: fell back to %s in hand %s: %s", bot, record.rung, hand_id, record.error)
    if record.violations:
        log.warning("%s: the guard corrected hand %s: %s", bot, hand_id, ", ".join(record.violations))
