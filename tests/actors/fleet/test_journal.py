import errno
import gc
import logging
import os
import shutil
import socket
import sqlite3
import subprocess
import threading
import time
import tracemalloc
import zlib
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
from msgspec.structs import replace

from sixmax import Engine
from sixmax_actors.fleet import journal as journal_module
from sixmax_actors.fleet.journal import open_journal
from sixmax_actors.policy.loader import resolve_policy
from sixmax_actors.storage import disk
from sixmax_actors.storage.recorder import Recorder
from sixmax_actors.storage.recording import read_recording
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_actors.support.secrets import Secrets
from sixmax_actors.support.textfile import MB
from sixmax_schemas.config import Config, MetricsConfig
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import (
    ActionSent,
    Batch,
    FrameSeen,
    IncidentSeen,
    PolicyPrinted,
    Standing,
    StateChanged,
)
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.recording import PolicyChanged, RecordedFrame
from tests.actors.fleet.played import POLICY, SEED, by_key, played_hands, reads_after
from tests.actors.fleet.telemetry.test_metrics import RACE

KEY = "k3y/Zk2vN8sLw0TgHbY4mRc6"
PLENTY = 10**10


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Opens a journal whose upkeep is always due, on a disk with plenty of room."""
    monkeypatch.setattr(disk, "free_bytes", lambda folder: PLENTY)
    monkeypatch.setattr(journal_module, "_SHORTEST_INTERVAL_S", 0)
    with ExitStack() as stack:

        def start(heartbeat_url=None, echo=None, **settings):
            local = {"data_dir": str(tmp_path / "data"), "metrics": MetricsConfig(port=0), "time_scale": 1e-9}
            config = Config(url="ws://127.0.0.1:9/ws", seed=SEED, **local | settings)
            journal = stack.enter_context(open_journal(config, Secrets({"bot": KEY}, heartbeat_url), echo))
            journal.start_recording("bot", resolve_policy(POLICY))
            return journal

        start.close_all = stack.close
        yield start


def play(journal, hands, model_lag=0):
    """A negative lag brings the model's batches before the frames."""
    batches = [(n, 0, hand.seen) for n, hand in enumerate(hands)]
    batches += [(n + model_lag, 1, (hand.learned,)) for n, hand in enumerate(hands)]
    for *_, events in sorted(batches):
        journal.take("bot", Batch(0, events))


def value(journal, name, **labels):
    return journal.metrics.registry.get_sample_value(f"sixmax_{name}", labels)


def recordings(journal):
    return [list(read_recording(path, pytest.fail)) for path in sorted(journal.folder.recordings.iterdir())]


def replayed(lines):
    engine = Engine(lines[0].policy, lines[0].seed, reads=lines[0].reads)
    records = (engine.apply(line.text) for line in lines if isinstance(line, RecordedFrame))
    return [(record.snapshot, record.intent) for record in records if record]


def decided(hands):
    return [(record.snapshot, record.intent) for hand in hands for record in hand.records]


@pytest.mark.parametrize("model_lag", [0, 3, -3])
def test_each_rotated_file_replays_on_its_own(start, monkeypatch, model_lag):
    monkeypatch.setattr(disk, "rotation_bytes", lambda config: 100_000)
    journal, hands = start(), played_hands()
    play(journal, hands, model_lag)
    files = recordings(journal)
    assert len(files) >= 3
    assert [decision for lines in files for decision in replayed(lines)] == decided(hands)
    for header, *_ in files:
        assert by_key(header.reads) == reads_after(hands[: header.reads.hands_seen])


def test_a_rotated_file_knows_both_policies_of_a_release(start, monkeypatch):
    monkeypatch.setattr(disk, "rotation_bytes", lambda config: 1)
    journal, math = start(), resolve_policy("math")
    journal.policy_changed("bot", math)
    play(journal, played_hands()[:1])
    assert recordings(journal)[-1][0].policy == resolve_policy(POLICY)
    assert recordings(journal)[-1][1] == PolicyChanged(math)


def test_a_restart_finds_everything_and_a_repeated_hand_counts_once(start):
    hands = played_hands()[:6]
    journal = start()
    play(journal, hands[:5] + hands[4:5])
    journal.take("bot", Batch(0, hands[5].seen[:3]))
    journal.save_state("standing", Standing(rank=4))
    assert value(journal, "hands_total", bot="bot") == 5
    start.close_all()
    journal = start()
    assert by_key(journal.model_state("bot")) == reads_after(hands[:5])
    assert journal.load_state("standing", Standing) == Standing(rank=4)
    header = recordings(journal)[-1][0]
    assert header.opened == journal.opened("bot") == hands[5].seen[0]
    assert header.finished == journal.finished("bot") == tuple(h.learned.hand.hand_id for h in hands[:5])


def test_an_echoed_key_is_written_nowhere(start):
    shown = []
    journal = start(echo=shown.append)
    record = replace(decided_record(), rung="rule", error=f"refused {KEY}")
    escaped = KEY.replace("/", "\\/")
    frames = (f'{{"type":"error","message":"{KEY}"}}', f'{{"type":"error","message":"{escaped}"}}', KEY)
    events = (IncidentSeen("server_error", "x" * 490 + KEY), StateChanged("failed", KEY), ActionSent(record))
    journal.take("bot", Batch(0, (*map(FrameSeen, frames), *events)))
    logging.getLogger("another.library").error("failed", exc_info=ValueError(f"{KEY}\x1b[2J\nforged"))
    page = httpx.get(f"http://127.0.0.1:{journal.metrics_port}/metrics", trust_env=False).text
    start.close_all()
    written = b"".join(path.read_bytes() for path in journal.folder.root.rglob("*") if path.is_file())
    with closing(sqlite3.connect(journal.folder.store)) as db:
        (words,) = db.execute("SELECT data FROM dictionary").fetchone()
        for (blob,) in db.execute("SELECT data FROM events UNION ALL SELECT data FROM decisions"):
            written += zlib.decompressobj(zdict=words).decompress(blob)
    everything = written.decode("latin-1") + page + "".join(shown)
    assert everything.count("*" * 10) >= 10
    assert KEY[4:9] not in everything
    assert "\\x1b[2J\n    forged" in (journal.folder.logs / "sixmax.log").read_text()


def decided_record():
    return next(record for hand in played_hands() for record in hand.records)


def test_a_nearly_full_disk_stops_recording_and_nothing_else(start, monkeypatch):
    shown, hands = [], played_hands()
    journal = start(echo=shown.append)
    play(journal, hands[:10])
    monkeypatch.setattr(disk, "free_bytes", lambda folder: 100 * MB)
    journal.upkeep()
    play(journal, hands[10:20])
    assert value(journal, "recording_stopped") == 1
    assert shown == ["the disk has only 100 MB free, so recording has stopped; play goes on"]
    monkeypatch.setattr(disk, "free_bytes", lambda folder: PLENTY)
    journal.upkeep()
    play(journal, hands[20:], model_lag=2)
    assert (value(journal, "recording_stopped"), value(journal, "hands_total", bot="bot")) == (0, 40)
    assert [replayed(lines) for lines in recordings(journal)] == [decided(hands[:10]), decided(hands[21:])]


def test_play_goes_on_when_nothing_can_be_written(start, monkeypatch):
    shown, hands = [], played_hands()
    journal = start(echo=shown.append)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, closing(sqlite3.connect(journal.folder.store)) as other:
        patch.setattr(Recorder, "flush", full)
        patch.setattr(disk, "free_bytes", lambda folder: disk.STOP_BELOW_BYTES)
        other.execute("BEGIN IMMEDIATE")
        play(journal, hands[:2])
        assert value(journal, "store_backlog") > 0
        assert value(journal, "recording_stopped") == 1
        assert by_key(journal.model_state("bot")) == reads_after(hands[:2])
        assert len(shown) == 2
    play(journal, hands[2:4])
    assert value(journal, "store_backlog") == 0
    with StoreReader(journal.folder.store) as store:
        assert [stored.hand for stored in store.hands()] == [hand.learned.hand for hand in hands[:4]]


@pytest.mark.parametrize("hands_end", [True, False])
def test_logs_and_recordings_stay_within_the_limit(start, tmp_path, hands_end):
    journal = start(disk_limit_mb=10)
    ray_logs = tmp_path / "ray"
    ray_logs.mkdir()
    journal.watch_ray_logs(ray_logs)
    kept = journal.folder.recordings / "best hand.jsonl"
    kept.touch()
    os.utime(kept, (0, 0))
    chatter = (
        FrameSeen(f'{{"type":"chat","text":"{"x" * 400_000}"}}'),
        *[StateChanged("lobby", "y" * 5000)] * 8,
    )
    with (ray_logs / "raylet.out").open("ab", buffering=0) as raylet:
        for hand in played_hands():
            raylet.write(b"z" * 100_000)
            journal.take("bot", Batch(0, (*chatter, *((*hand.seen, hand.learned) if hands_end else ()))))
            files = (
                *journal.folder.recordings.iterdir(),
                *journal.folder.logs.iterdir(),
                *ray_logs.iterdir(),
            )
            assert sum(path.stat().st_size for path in files) <= 10 * MB
    assert kept.exists()
    assert len(list(journal.folder.logs.iterdir())) == 5
    assert (value(journal, "disk_used_bytes", kind="recordings") > 5 * MB) == hands_end


def test_set_up_mistakes_get_one_clear_message(start, tmp_path):
    journal = start()
    assert journal.folder.root.stat().st_mode & 0o077 == 0
    with pytest.raises(SixmaxError, match=rf"another sixmax \(process {os.getpid()}\) is using"):
        start()
    with pytest.raises(SixmaxError, match=f"metrics port {journal.metrics_port} is in use"):
        start(data_dir=str(tmp_path / "other"), metrics=MetricsConfig(port=journal.metrics_port))
    start(data_dir=str(tmp_path / "other"))
    for blocked in (journal.folder.store, journal.folder.store / "below"):
        with pytest.raises(SixmaxError, match="cannot write to the data folder"):
            start(data_dir=str(blocked))


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not on PATH")
def test_promtool_accepts_a_live_scrape(start):
    journal = start()
    play(journal, played_hands()[:5])
    journal.take("bot", Batch(0, (RACE,)))
    with socket.create_connection(("127.0.0.1", journal.metrics_port)):
        page = httpx.get(f"http://127.0.0.1:{journal.metrics_port}/metrics", trust_env=False).text
    check = subprocess.run(["promtool", "check", "metrics"], input=page, text=True, capture_output=True)
    assert (check.returncode, check.stderr) == (0, "")


def test_the_heartbeat_is_called_only_while_hands_complete(start):
    calls, shown = [], []

    class Service(BaseHTTPRequestHandler):
        def do_GET(self):
            calls.append(self.path)
            self.send_response_only(200 if len(calls) == 1 else 500)
            self.end_headers()

    def wait_for(outcome):
        deadline = time.monotonic() + 30
        while not value(journal, "heartbeats_total", outcome=outcome) and time.monotonic() < deadline:
            journal.upkeep()
            time.sleep(0.01)

    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        journal = start(f"http://127.0.0.1:{server.server_port}/secret-path", shown.append)
        for hand, outcome in zip(played_hands(), ("ok", "failed"), strict=False):
            before = len(calls)
            journal.take("bot", Batch(0, hand.seen))
            time.sleep(0.2)
            assert len(calls) == before
            journal.take("bot", Batch(0, (hand.learned,)))
            wait_for(outcome)
        server.shutdown()
    assert calls == ["/secret-path"] * 2
    assert shown == ["the heartbeat failed: HTTP 500"]
    assert "secret-path" not in (journal.folder.logs / "sixmax.log").read_text()


def test_the_journal_keeps_no_hand_and_no_decision_in_memory(start):
    journal = start()
    play(journal, played_hands()[:5])
    batches = [pack(Batch(0, (*hand.seen, hand.learned))) for hand in played_hands()[5:]]
    tracemalloc.start()
    try:
        for packed in batches:
            journal.take("bot", unpack(packed, Batch))
        gc.collect()
        kept = tracemalloc.take_snapshot().filter_traces(
            [tracemalloc.Filter(True, unpack.__code__.co_filename)]
        )
    finally:
        tracemalloc.stop()
    assert sum(trace.size for trace in kept.traces) < 500 * len(batches)


def test_a_policys_output_is_private_bounded_and_holds_no_key(start):
    shown = []
    journal = start(echo=shown.append, disk_limit_mb=10)
    journal.take("bot", Batch(0, (IncidentSeen("resync"),)))
    for _ in range(10):
        journal.take("bot", Batch(0, (PolicyPrinted("a.py:A", "h1", ("x" * 7940 + KEY * 50,) * 10),)))
    journal.take("bot", Batch(0, (PolicyPrinted("a.py:A", "h2", (f"{KEY}\x1b[2J",)),)))
    files = sorted(journal.folder.logs.glob("policy.log*"))
    assert [path.stat().st_mode & 0o777 for path in files] == [0o600, 0o600]
    assert sum(path.stat().st_size for path in files) < 10 * MB / 20 * 2 / 7
    assert files[0].read_text().endswith(f"bot a.py:A h2: {'*' * len(KEY)}\\x1b[2J\n")
    assert KEY[:4] not in "".join(path.read_text() for path in files)
    own_log = (journal.folder.logs / "sixmax.log").read_text()
    assert "resync" in own_log and "a.py" not in own_log + "".join(shown)
