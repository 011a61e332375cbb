"""Runs of `play` that have to end, or to begin badly."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sixmax_actors.fleet.journal import open_journal
from sixmax_actors.policy.loader import resolve_policy
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.disk import STOP_BELOW_BYTES
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_actors.support.secrets import Secrets
from sixmax_schemas.config import Config, MetricsConfig
from sixmax_schemas.control import RELEASE_KEY, Pin, ReleaseState
from tests.actors.fleet.confinement import refusal, skip_for
from tests.actors.fleet.harness import (
    KEYS,
    POLICIES,
    assert_played_cleanly,
    assert_store_is_whole,
    in_mid_turn,
    open_test_arena,
    play,
    promote,
    sixmax,
    stored_hands,
    wait_until,
    write_policy,
)
from tests.conftest import ROOT

pytestmark = pytest.mark.timeout(600)


@pytest.fixture
def arena():
    with open_test_arena() as arena:
        yield arena


def play_once(arena, folder, *options, key=KEYS["ann"]):
    urls = ("--url", arena.url, "--rest-url", arena.rest_url)
    return sixmax("play", *urls, "--metrics-port", 0, *options, cwd=folder, OPENPOKER_API_KEY=key)


def assert_one_message(done, text):
    messages = [line for line in done.stderr.splitlines() if line.startswith("sixmax: ")]
    assert (done.returncode, done.stdout, len(messages)) == (1, "", 1), done.stderr
    assert text in messages[0]
    assert "Traceback" not in done.stderr
    assert not any(key in done.stderr for key in KEYS.values())


def test_a_missing_key_is_named(arena, tmp_path):
    assert_one_message(play_once(arena, tmp_path, key=""), "OPENPOKER_API_KEY is not set")


@pytest.mark.parametrize("options", [pytest.param((), marks=pytest.mark.slow), ("--check",)])
def test_a_refused_key_is_named(arena, tmp_path, options):
    assert_one_message(play_once(arena, tmp_path, *options, key=KEYS["stranger"]), "refused")


def test_a_busy_port_is_named(arena, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_one_message(play_once(arena, tmp_path, "--metrics-port", port), str(port))


def test_an_unwritable_folder_is_named(arena, tmp_path):
    (tmp_path / "file").touch()
    assert_one_message(
        play_once(arena, tmp_path, "--data-dir", "file/data"), "cannot write to the data folder"
    )


def test_a_low_limit_on_open_files_is_named(arena, tmp_path):
    wrapper = ("sh", "-c", 'ulimit -n 64 && exec "$@"', "sh")
    with play(arena, tmp_path, {"ann": "math"}, wrapper=wrapper) as fleet:
        assert fleet.wait() == 1
        assert "sixmax: the limit on open files is 64" in fleet.stderr


def test_a_command_for_no_fleet_says_so(tmp_path):
    assert_one_message(sixmax("scale", 2, cwd=tmp_path), "no fleet is running")


@pytest.mark.parametrize(
    ("options", "plays"),
    [((), "value"), pytest.param(("--policy", "default"), "default", marks=pytest.mark.slow)],
)
def test_check_names_the_policy_that_will_play_without_sitting_down(arena, tmp_path, options, plays):
    promote(tmp_path / "sixmax-data", "bot", "default", "value")
    checked = json.loads(play_once(arena, tmp_path, "--check", "--json", *options).stdout)
    assert (checked["ok"], checked["bots"][0]["policy"].partition("@")[0]) == (True, plays)
    assert arena.ledger(KEYS["ann"]).peak_connections_per_min == 0


def test_check_builds_the_policy_that_a_release_chose(arena, tmp_path):
    with contextlib.chdir(tmp_path):
        Path("w.txt").write_text("1")
        chosen = resolve_policy(f"{POLICIES}:Weighted")
    config = Config(url=arena.url, data_dir=str(tmp_path / "sixmax-data"), metrics=MetricsConfig(port=0))
    bot = config.bots[0]
    with open_journal(config, Secrets({})) as journal:
        journal.save_state(RELEASE_KEY, ReleaseState(pins={bot.name: Pin(chosen, bot.policy, ())}))
    assert_one_message(play_once(arena, tmp_path, "--check"), "w.txt")


def test_a_bad_policy_costs_only_fallbacks_and_the_first_signal_finishes_the_hand(arena, tmp_path):
    order = tmp_path / "misdeed"
    with play(
        arena, tmp_path, {"ann": write_policy(tmp_path, "Misbehaving")}, "decision_budget_s = 2"
    ) as fleet:
        for misdeed in ("raise", "exit", "nonsense", "hang", "die"):
            wait_until(lambda: "policy" in fleet.bot("ann").pids)
            fleet.play_on("ann")
            before = fleet.bot("ann")
            (tmp_path / "draft").write_text(misdeed)
            (tmp_path / "draft").rename(order)
            wait_until(lambda before=before: fleet.bot("ann").fallbacks > before.fallbacks)
            if misdeed == "die":
                # The first such turn may be over before `default` has a process.
                wait_until(lambda: fleet.metric("sixmax_fallbacks_total", rung="default") >= 6)
            order.unlink(missing_ok=True)
            if misdeed == "die":
                wait_until(lambda before=before: fleet.bot("ann").pids.get("policy") != before.pids["policy"])
        assert fleet.metric("sixmax_policy_violations_total", kind="nonsense") == 1
        assert fleet.metric("sixmax_incidents_total", kind="deadline_miss") >= 1
        assert fleet.metric("sixmax_actor_restarts_total", kind="policy") >= 1
        os.killpg(fleet.process.pid, signal.SIGTERM)
        assert fleet.wait() == 0
        assert fleet.result()["hands"] == len(arena.ledger(KEYS["ann"]).hands)
    records = [record for stored in stored_hands(fleet, "ann") for record in stored.decisions]
    assert "default" in {record.rung for record in records if "policy's process" in record.error}
    assert all("Misbehaving" in record.policy_version for record in records)
    assert_played_cleanly(arena.ledger(KEYS["ann"]))


def test_after_sigkill_a_restart_takes_its_seat_and_a_second_signal_exits_at_once(arena, tmp_path):
    start = (arena, tmp_path, {"ann": write_policy(tmp_path, "Holdable")}, "decision_budget_s = 40")
    with play(*start) as fleet:
        fleet.play_on("ann", 10)
        with in_mid_turn(fleet):
            wait_until(lambda: fleet.bot("ann").hands == len(arena.ledger(KEYS["ann"]).hands))
            fleet.kill()
    with play(*start) as fleet:
        fleet.play_on("ann", 5)
        with in_mid_turn(fleet):
            fleet.press_ctrl_c()
            wait_until(lambda: "again to exit at once" in fleet.stderr)
            time.sleep(0.3)  # A second signal that comes at once is taken for the first one's echo.
            fleet.press_ctrl_c()
            fleet.wait()
        assert (fleet.wait(), fleet.processes()) == (130, [])
    assert_played_cleanly(arena.ledger(KEYS["ann"]))
    hands = assert_store_is_whole(fleet, arena, "ann")
    assert len({hand.table_id for hand in hands}) == 1
    with StoreReader(DataDir(fleet.data).store) as store:
        assert store.model_state("ann").hands_seen == len(hands) >= 15


@pytest.mark.slow
def test_on_a_nearly_full_disk_recording_stops_and_play_goes_on(arena, tmp_path):
    skip_for(refusal("unshare", "--mount", "mount", "-t", "tmpfs", "none", tmp_path))
    # The disk exists only for the fleet, so the test reaches it through /proc.
    mount = (
        f'mkdir sixmax-data && mount -t tmpfs -o size={2 * STOP_BELOW_BYTES} none sixmax-data && exec "$@"'
    )
    wrapper = ("unshare", "--mount", "sh", "-c", mount, "sh")
    with play(arena, tmp_path, {"ann": f"{POLICIES}:Folder"}, wrapper=wrapper) as fleet:
        fleet.data = Path(f"/proc/{fleet.process.pid}/root{fleet.data}")
        fleet.play_on("ann")
        assert fleet.metric("sixmax_recording_stopped") == 0
        with (fleet.data / "filler").open("wb") as filler:
            os.posix_fallocate(filler.fileno(), 0, STOP_BELOW_BYTES * 3 // 2)
        wait_until(lambda: fleet.metric("sixmax_recording_stopped") == 1)
        [recording] = (fleet.data / "recordings").iterdir()
        fleet.play_on("ann")
        size = recording.stat().st_size
        fleet.play_on("ann", 10)
        assert recording.stat().st_size == size
        assert "recording has stopped" in fleet.stderr
    assert_played_cleanly(arena.ledger(KEYS["ann"]))


@pytest.mark.parametrize("supervisor_kills", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_a_short_soak_passes(supervisor_kills):
    soak = [sys.executable, ROOT / "benchmarks" / "soak.py", "--hands=200", "--bots=2", "--equity-workers=1"]
    kills = ["--kill-every=80", f"--supervisor-kills={supervisor_kills}"]
    done = subprocess.run([*soak, *kills], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
