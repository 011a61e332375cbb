"""What may happen to the machine, the install or the config under a fleet. Each takes a fleet of its own."""

import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from sixmax_poker.compiled.cache import cache_folder
from tests.actors.fleet.harness import (
    KEYS,
    POLICIES,
    Running,
    assert_played_cleanly,
    assert_store_is_whole,
    break_install,
    install_copy,
    is_seated,
    open_test_arena,
    play,
    stored_hands,
    wait_until,
)

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

FOLDER = f"{POLICIES}:Folder"


@pytest.fixture
def arena():
    with open_test_arena() as arena:
        yield arena


def test_after_an_upgrade_and_a_cleaner_every_replacement_runs_the_code_of_the_start(arena, tmp_path):
    install, temporary = install_copy(tmp_path / "install"), tmp_path / "tmp"
    temporary.mkdir()
    # A cache of its own, which nothing else writes to, and too deep for a socket's address.
    cache = tmp_path / ("the cache " * 12)
    cache.mkdir()
    for entry in cache_folder().glob("*-cache"):
        (cache / entry.name).symlink_to(entry)
    compiled = set(cache.iterdir())
    variables = {"PYTHONPATH": str(install), "TMPDIR": str(temporary), "SIXMAX_CACHE_DIR": str(cache)}
    with play(arena, tmp_path, {"ann": "value"}, **variables) as fleet:
        fleet.play_on("ann")
        break_install(install)
        shutil.rmtree(temporary)
        old = fleet.bot("ann").pids
        for pid in (*old.values(), fleet.status().pool_pid):
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: len(set(fleet.bot("ann").pids.values()) - set(old.values())) == len(old))
        fleet.play_on("ann", 10)
        assert fleet.metric("sixmax_actor_restarts_total", kind="ray") == 0
        fleet.named("raylet")[0].kill()
        fleet.wait_for("starting Ray again")
        fleet.play_on("ann", 10)
        fleet.command("stop")
        assert fleet.wait() == 0
    assert len({stored.hand.policy_version for stored in stored_hands(fleet, "ann")}) == 1
    assert set(cache.iterdir()) == compiled


@pytest.mark.parametrize("victim", ["raylet", "gcs_server"])
@pytest.mark.parametrize("order", ["stop", "restart", "SIGTERM", "stop, with an actor dead"])
def test_with_ray_frozen_an_order_is_done_within_a_minute(arena, tmp_path, victim, order):
    with play(arena, tmp_path, {"ann": FOLDER}) as fleet:
        fleet.play_on("ann")
        [frozen], began = fleet.named(victim), time.monotonic()
        frozen.suspend()
        if "dead" in order:
            os.kill(fleet.bot("ann").pids["connection"], signal.SIGKILL)
            time.sleep(2)
        fleet.process.terminate() if order == "SIGTERM" else fleet.command(order.partition(",")[0])
        if order == "restart":
            wait_until(lambda: not frozen.is_running())
            fleet.play_on("ann")
        else:
            assert (fleet.wait(), fleet.processes(), is_seated(arena, "ann")) == (0, [], False)
        assert time.monotonic() - began < 60
        assert "Traceback" not in fleet.stderr


def assert_nothing_outlives_sigkill(running):
    workspace = running.workspace()
    running.named("raylet")[0].suspend()
    running.process.kill()
    wait_until(lambda: not running.processes() and not workspace.exists(), 30)


def test_nothing_outlives_a_killed_supervisor(arena, tmp_path):
    with play(arena, tmp_path, {"ann": FOLDER}) as fleet:
        fleet.play_on("ann")
        assert_nothing_outlives_sigkill(fleet)


def test_an_actor_that_outlives_its_supervisor_plays_no_further_hand(arena, tmp_path):
    with play(arena, tmp_path, {"ann": FOLDER}) as fleet:
        fleet.play_on("ann")
        connection = psutil.Process(fleet.bot("ann").pids["connection"])
        supervisor = psutil.Process(fleet.process.pid)
        # Either would end the actor before it had the time to misbehave.
        [reaper] = (child for child in supervisor.children() if "reaper" in " ".join(child.cmdline()))
        for process in (reaper, *fleet.named(("raylet", "gcs_server"))):
            process.suspend()
        try:
            supervisor.kill()
            fleet.process.wait()
            hands = len(arena.ledger(KEYS["ann"]).hands)
            wait_until(lambda: connection not in fleet.processes(), 10)
        finally:
            reaper.resume()
        # The one that it was in, and a walk.
        assert len(arena.ledger(KEYS["ann"]).hands) <= hands + 2


def test_nothing_outlives_a_killed_duel_or_node(tmp_path, unused_tcp_port):
    address = f"127.0.0.1:{unused_tcp_port}"
    with Running("node", "--head", address, "--token-file", "token", cwd=tmp_path) as node:
        node.wait_for("is the head")
        options = ("--hands", 10**6, "--ray-address", address, "--ray-token-file", "token")
        with Running("duel", "math", "margin", *options, cwd=tmp_path) as duel:
            wait_until(lambda: duel.named("ray::"))
            assert_nothing_outlives_sigkill(duel)
        assert_nothing_outlives_sigkill(node)


def test_at_a_restart_a_removed_bot_leaves_and_a_stopped_one_stays_away(arena, tmp_path):
    with play(arena, tmp_path, {"ann": FOLDER, "bob": FOLDER}) as fleet:
        fleet.play_on("ann")
        fleet.play_on("bob")
        config = tmp_path / "sixmax.toml"
        config.write_text(config.read_text().rpartition("[[bots]]")[0])
        assert "once bob has" in fleet.command("restart")
        wait_until(lambda: len(fleet.status().bots) == 1)
        fleet.play_on("ann")
        assert not is_seated(arena, "bob")
        assert len({stored.hand.table_id for stored in stored_hands(fleet, "ann")}) == 1

        fleet.command("stop", "--bot", "ann")
        fleet.command("restart")
        fleet.wait_for("ann was stopped by its owner")
        assert (fleet.bot("ann").state, is_seated(arena, "ann")) == ("stopped", False)
        fleet.command("start", "--bot", "ann")
        fleet.play_on("ann")

        fleet.command("restart")
        assert "leaving" in fleet.command("stop")
        assert (fleet.wait(), is_seated(arena, "ann")) == (0, False)
    for name in ("ann", "bob"):
        assert_played_cleanly(arena.ledger(KEYS[name]))
        assert len(assert_store_is_whole(fleet, arena, name)) == len(arena.ledger(KEYS[name]).hands)


def test_rays_processes_get_the_raised_limit_on_open_files(arena, tmp_path):
    wrapper = ("sh", "-c", 'ulimit -Sn 64 && ulimit -Hn 900 && exec "$@"', "sh")
    with play(arena, tmp_path, {"ann": FOLDER}, wrapper=wrapper) as fleet:
        fleet.play_on("ann")
        if hasattr(psutil, "RLIMIT_NOFILE"):
            assert {process.rlimit(psutil.RLIMIT_NOFILE) for process in fleet.processes()} == {(900, 900)}


def test_a_large_answer_that_is_read_as_the_raylet_dies_does_not_end_the_reader():
    script = """
import psutil, ray
from sixmax_actors.fleet.cluster import Cluster
with Cluster():
    answer = ray.remote(lambda: bytes(10**6)).remote()
    ray.wait([answer])
    [raylet] = (child for child in psutil.Process().children() if child.name() == "raylet")
    raylet.kill()
    raylet.wait()
    print(len(ray.get(answer)))
"""
    done = subprocess.run([sys.executable, "-Pc", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "1000000\n"), done.stderr
