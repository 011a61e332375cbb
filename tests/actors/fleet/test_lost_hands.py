"""The journal, with a store that is locked, behind its recordings, deleted or readable by others."""

import asyncio
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from sixmax.lab.report.summary import summarize
from sixmax.lab.report.verdict import checks
from sixmax_actors.fleet import control
from sixmax_actors.fleet.journal import open_journal
from sixmax_actors.storage.backlog import Backlog
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store import Entry, Store
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_actors.support.secrets import Secrets
from sixmax_schemas.config import Config, MetricsConfig
from sixmax_schemas.control import Done, Stop
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import Batch
from tests.actors.fleet import harness
from tests.actors.fleet.played import by_key, played_hands, reads_after
from tests.actors.fleet.test_journal import play, recordings, start, value  # noqa: F401
from tests.actors.storage.released import copy_of_v1
from tests.conftest import ROOT

# ruff: noqa: F811


def stored(folder):
    with StoreReader(DataDir(folder).store, pytest.fail) as store:
        return [(s.hand, s.decisions) for s in store.hands()]


def whole(hands):
    return [(hand.learned.hand, hand.records) for hand in hands]


def reported(folder):
    with StoreReader(DataDir(folder).store) as store:
        return " ".join(check.text for check in checks(summarize(store, 0).together, 0))


def test_a_long_lock_and_then_a_kill_lose_nothing(start, tmp_path, monkeypatch):
    monkeypatch.setattr(Backlog.__init__, "__defaults__", (3,))
    monkeypatch.setattr("sixmax_actors.storage.store._LOCK_WAIT_S", 0)
    journal, hands = start(), played_hands()
    play(journal, hands[:5])
    with closing(sqlite3.connect(journal.folder.store)) as other:
        other.execute("BEGIN IMMEDIATE")
        play(journal, hands[5:30])
        status = journal.storage_status()
        assert (status.hands_waiting, status.hands_in_memory, status.hands_lost) == (25, 0, 0)
        assert "database is locked" in status.problems[0]
        assert (stored(journal.folder.root), journal.why_not_restart()) == (whole(hands[:30]), None)
        killed = shutil.copytree(journal.folder.root, tmp_path / "killed")
    play(journal, hands[30:])
    assert (stored(journal.folder.root), value(journal, "store_backlog")) == (whole(hands), 0)
    assert by_key(start(data_dir=str(killed)).model_state("bot")) == reads_after(hands[:30])
    assert (stored(killed), list(killed.glob("*overflow*"))) == (whole(hands[:30]), [])


def test_a_start_recovers_the_hands_that_a_kill_left_only_in_the_recording(start):
    journal, hands, shown = start(), played_hands(), []
    play(journal, hands[:5])
    for hand in hands[5:8]:
        journal.take("bot", Batch(0, hand.seen))
    start.close_all()
    journal = start(echo=shown.append)
    assert (stored(journal.folder.root), shown) == (
        whole(hands[:8]),
        ["recovered 3 hands from the recordings"],
    )
    assert journal.unlearned_hands("bot") == [hand.learned.hand for hand in hands[5:8]]
    journal.take("bot", Batch(0, tuple(hand.learned for hand in hands[5:8])))
    assert (journal.unlearned_hands("bot"), by_key(journal.model_state("bot"))) == (
        [],
        reads_after(hands[:8]),
    )


def test_hands_that_version_1_dropped_are_recovered_or_counted(start, tmp_path):
    data, shown = copy_of_v1(tmp_path) / "data", []
    before = [hand for hand, _ in stored(data)]
    with closing(sqlite3.connect(data / "sixmax.db")) as db, db:
        # The first two are older than the recordings.
        db.execute("DELETE FROM hands WHERE id IN (3, 4) OR bot = 'ann' AND id BETWEEN 56 AND 62")
    assert "Missing from the store" in reported(data)
    journal = start(data_dir=str(data), echo=shown.append)
    # The frames give a hand's start, which version 1 did not store.
    after = [replace(hand, started_at="") for hand, _ in stored(data)]
    assert sorted(after, key=repr) == sorted(before[:2] + before[4:], key=repr)
    assert (len(shown), journal.unlearned_hands("ann"), journal.storage_status().hands_lost) == (1, [], 2)
    assert "Missing from the store: 2 hands" in reported(data)


@pytest.mark.parametrize("fate", ["garbled", "removed"])
def test_a_store_of_which_nothing_is_left(start, fate):
    journal, hands = start(), played_hands()[:6]
    play(journal, hands[:3])
    start.close_all()
    play(start(), hands[3:])
    start.close_all()
    journal.folder.store.unlink()
    if fate == "garbled":
        journal.folder.store.write_bytes(b"junk" * 9999)
    journal = start()
    expected = [hand.learned.hand for hand in hands] if fate == "garbled" else []
    assert [hand for hand, _ in stored(journal.folder.root)] == expected
    assert journal.unlearned_hands("bot") == expected[3:]
    assert bool(value(journal, "store_rescued_timestamp_seconds", cause="damaged")) == (fate == "garbled")


@pytest.mark.parametrize("victim", ["", "sixmax.db", "sixmax.db-wal", "sixmax.db-shm", "moved"])
def test_what_is_deleted_during_play_is_put_back(start, tmp_path, victim):
    shown, hands = [], played_hands()[:12]
    journal = start(echo=shown.append)
    root = journal.folder.root
    play(journal, hands[:5])
    if victim == "moved":
        root.rename(tmp_path / "moved")
    elif victim:
        (root / victim).unlink()
    else:
        shutil.rmtree(root)
    play(journal, hands[5:])
    assert stored(root) == whole(hands)
    assert "was deleted or moved; it is back" in shown[0]
    assert shown[0] in (root / "logs" / "sixmax.log").read_text()
    assert not any("MB free" in line for line in shown)
    assert value(journal, "store_rescued_timestamp_seconds", cause="deleted") > 0
    assert "was deleted during play" in journal.storage_status().problems[0]
    assert hands[-1].learned.hand.hand_id in str(recordings(journal)[-1])
    with pytest.raises(SixmaxError, match="another sixmax"):
        start()


def test_a_deleted_folder_that_another_fleet_takes_is_left_to_it(start):
    journal, hands = start(), played_hands()[:4]
    play(journal, hands[:2])
    shutil.rmtree(journal.folder.root)
    with DataDir(journal.folder.root).claim():
        play(journal, hands[2:])
        assert "lives only in this process" in journal.why_not_restart()
        assert not journal.folder.store.exists()
    assert (journal.why_not_restart(), stored(journal.folder.root)) == (None, whole(hands))


@pytest.mark.parametrize("others_played", [False, True])
def test_hands_saved_at_an_exit_are_found_by_the_next_start(start, tmp_path, monkeypatch, others_played):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    journal, hands, shown = start(), played_hands()[:6], []
    play(journal, hands[:2])
    shutil.rmtree(journal.folder.root)
    with DataDir(journal.folder.root).claim():
        play(journal, hands[2:4])
        start.close_all()
        if others_played:
            with Store(journal.folder.store) as store:
                store.write([Entry("bot", time.time(), hands[5].learned)])
    [rescued] = tmp_path.glob("*/rescued.db")
    start(echo=shown.append)
    assert str(rescued) in shown[0]
    assert rescued.exists() == others_played
    assert len(stored(journal.folder.root)) == (1 if others_played else 4)


def test_a_damaged_byte_in_a_recording_with_accents_does_not_stop_recovery(start):
    journal, hands = start(), played_hands()[:3]
    play(journal, hands[:1])
    for hand in hands[1:]:
        journal.take("bot", Batch(0, hand.seen))
    start.close_all()
    [recording] = journal.folder.recordings.iterdir()
    header, frames = recording.read_bytes().split(b"\n", 1)
    recording.write_bytes(header + '\n{"type": "chat", "name": "Zoé"}\n'.encode() + b"b\xe1d\n" + frames)
    assert stored(start().folder.root) == whole(hands)


async def test_the_control_socket_comes_back(tmp_path):
    async def obey(_):
        return Done("heard")

    async with control.serve(tmp_path, obey), asyncio.timeout(60):
        (path := tmp_path / control.SOCKET_NAME).unlink()
        while not path.exists():  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        assert await asyncio.to_thread(control.ask, tmp_path, Stop()) == Done("heard")
        assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("left_by_version_1", [False, True])
def test_every_file_is_private_whatever_the_umask(start, tmp_path, left_by_version_1):
    umask, data = os.umask(0), tmp_path / "v1" / "data"
    try:
        if left_by_version_1:
            copy_of_v1(tmp_path)
            (data / "logs").mkdir()
            for name in ("logs/sixmax.log", "logs/sixmax.log.1", "sixmax.db-wal", "sixmax.db-shm"):
                (data / name).touch()
            for path in data.rglob("*"):
                path.chmod(0o777)
        data.mkdir(parents=True, exist_ok=True)
        (data / "notes.txt").touch()
        play(start(data_dir=str(data)), played_hands()[:2])
    finally:
        os.umask(umask)
    assert {"sixmax.db-wal", "sixmax.log"} <= {path.name for path in data.rglob("*")}
    assert [path.name for path in data.rglob("*") if path.stat().st_mode & 0o077] == ["notes.txt"]


def fill(disk):
    with pytest.raises(OSError, match="No space"):
        (disk / "filler").write_bytes(bytes(2**23))


def on_a_disk_that_fills(disk, elsewhere):
    """Runs in a mount namespace of its own, where `disk` is a small tmpfs."""
    config = Config(url="ws://127.0.0.1:9/ws", data_dir=str(disk / "data"), metrics=MetricsConfig(port=0))
    hands = played_hands(12)
    with open_journal(config, Secrets({})) as journal:
        play(journal, hands[:2])
        fill(disk)
        play(journal, hands[2:6])
        status = journal.storage_status()
        assert (status.hands_in_memory, status.problems[0]) == (4, f"the disk that holds {disk}/data is full")
        assert "4 hands wait in memory" in journal.why_not_restart()
        (disk / "filler").unlink()
        assert journal.why_not_restart() is None
    fill(disk)
    assert stored(disk / "data") == whole(hands[:6])
    for folder in ("data", "new"):
        with (
            pytest.raises(SixmaxError, match="the disk is full"),
            open_journal(replace(config, data_dir=str(disk / folder)), Secrets({})),
        ):
            pass
    (disk / "filler").unlink()
    with open_journal(config, Secrets({})) as journal:
        fill(disk)
        play(journal, hands[6:])
    [rescued] = elsewhere.glob("*/rescued.db")
    assert [path.stat().st_mode & 0o077 for path in (rescued, rescued.parent)] == [0, 0]
    with pytest.raises(SixmaxError, match="the disk is full"), open_journal(config, Secrets({})):
        pass
    (disk / "filler").unlink()
    with open_journal(config, Secrets({})) as journal:
        assert by_key(journal.model_state("bot")) == reads_after(hands)
    assert (stored(disk / "data"), rescued.parent.exists()) == (whole(hands), False)


def a_fleet_on_a_disk_that_fills(disk, elsewhere):
    with (
        harness.open_test_arena() as arena,
        harness.play(arena, elsewhere, {"ann": "math"}, f'data_dir = "{disk}"') as fleet,
    ):
        fleet.data = disk
        fleet.play_on("ann", 1)
        fill(disk)
        harness.wait_until(lambda: fleet.status().storage.hands_in_memory)
        assert "is full" in fleet.command("status")
        check = harness.sixmax("play", "--check", cwd=elsewhere, VAR_ANN=harness.KEYS["ann"])
        assert (check.returncode, "is full" in check.stderr) == (1, True)
        restart = harness.sixmax("restart", cwd=elsewhere)
        assert (restart.returncode, "hands wait in memory" in restart.stderr) == (1, True)
        assert "restarting" in fleet.command("restart", "--force")
        fleet.wait_for("the next start will move it in")


@pytest.mark.parametrize(
    "trial", ["on_a_disk_that_fills", pytest.param("a_fleet_on_a_disk_that_fills", marks=pytest.mark.slow)]
)
def test_a_full_disk_is_named_and_holds_a_restart_back(tmp_path, trial):
    (disk := tmp_path / "disk").mkdir()
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=4m none "$0" && exec "$@"', disk]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("a small disk needs a mount namespace")
    command = [*mounted, sys.executable, "-m", "tests.actors.fleet.test_lost_hands", trial, disk, tmp_path]
    variables = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    print(done.stdout)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_a_fleet_outlives_its_folder_and_a_renamed_bot_a_kill(tmp_path, monkeypatch):
    with harness.open_test_arena() as arena:
        with harness.play(arena, tmp_path, {"ann": "math"}) as fleet:
            fleet.play_on("ann")
            shutil.rmtree(fleet.data, ignore_errors=True)
            fleet.wait_for("it is back")
            fleet.play_on("ann")
            assert "was deleted during play" in fleet.command("status")
            assert "Backed up" in fleet.command("backup", "early.db")
            fleet.play_on("ann", 5)
        # Without its last commits, the store is behind the recording.
        DataDir(fleet.data).store.unlink()
        fleet.command("restore", "early.db")
        monkeypatch.setitem(harness.KEYS, "eve", harness.KEYS["ann"])
        with harness.play(arena, tmp_path, {"eve": "math"}) as fleet:
            fleet.wait_for("eve has the account that was called ann")
            fleet.wait_for("hands from the recordings")
            fleet.play_on("eve")
            fleet.command("stop")
            assert (fleet.result()["fallbacks"], fleet.wait()) == (0, 0)
        with StoreReader(DataDir(fleet.data).store) as store:
            hands = [stored.hand for stored in store.hands("eve")]
            assert [hand.number for hand in hands] == list(range(1, store.hands_seen("eve") + 1))
        dealt = {hand.hand_id: hand.profit for hand in arena.ledger(harness.KEYS["ann"]).hands}
        assert {hand.hand_id: hand.profit for hand in hands if hand.hero_seat is not None} == dealt


if __name__ == "__main__":
    globals()[sys.argv[1]](*map(Path, sys.argv[2:]))
