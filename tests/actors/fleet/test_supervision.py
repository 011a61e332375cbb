"""One fleet, kept running through all of these tests, each of which leaves it fit for any other."""

import json
import os
import shutil
import signal

import psutil
import pytest

from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store_reader import StoreReader
from tests.actors.fleet.harness import (
    KEYS,
    POLICIES,
    assert_played_cleanly,
    assert_store_is_whole,
    in_mid_turn,
    is_seated,
    open_test_arena,
    play,
    sixmax,
    stored_hands,
    wait_until,
    write_policy,
)

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def arena():
    with open_test_arena() as arena:
        yield arena


@pytest.fixture(scope="module")
def fleet(arena, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    bots = {"ann": write_policy(folder, "Holdable"), "bob": f"{POLICIES}:Folder", "stranger": "math"}
    with play(arena, folder, bots, "decision_budget_s = 40") as fleet:
        fleet.play_on("ann")
        fleet.play_on("bob")
        yield fleet


@pytest.fixture(autouse=True)
def _no_turn_is_lost(arena, fleet):
    yield
    for name in ("ann", "bob"):
        assert_played_cleanly(arena.ledger(KEYS[name]))


def test_a_refused_key_stops_its_own_bot_alone(fleet):
    wait_until(lambda: fleet.bot("stranger").state == "failed")
    assert "key" in fleet.bot("stranger").detail
    fleet.play_on("ann")


@pytest.mark.parametrize("kind", ["connection", "policy", "opponents", "pool", "worker"])
def test_killing_an_actor_in_mid_turn_costs_neither_the_turn_nor_a_hand(fleet, arena, kind):
    others = fleet.bot("bob").pids
    with in_mid_turn(fleet):
        worker = next(p for p in fleet.named("ray::") if "Worker" in p.name())
        pid = (fleet.bot("ann").pids | {"pool": fleet.status().pool_pid, "worker": worker.pid})[kind]
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not psutil.pid_exists(pid))
    fleet.play_on("ann")
    assert_store_is_whole(fleet, arena, "ann")
    assert fleet.bot("bob").pids == others
    if kind != "worker":
        assert fleet.metric("sixmax_actor_restarts_total", kind=kind) >= 1


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["connection", "policy", "opponents", "pool"])
def test_a_frozen_actor_is_replaced(fleet, arena, kind):
    with in_mid_turn(fleet):
        pid = (fleet.bot("ann").pids | {"pool": fleet.status().pool_pid})[kind]
        os.kill(pid, signal.SIGSTOP)
    wait_until(lambda: not psutil.pid_exists(pid))
    fleet.play_on("ann")
    assert_store_is_whole(fleet, arena, "ann")


@pytest.mark.parametrize(
    ("victim", "blow"),
    [
        ("raylet", signal.SIGKILL),
        pytest.param("gcs_server", signal.SIGKILL, marks=pytest.mark.slow),
        pytest.param("gcs_server", signal.SIGSTOP, marks=pytest.mark.slow),
        pytest.param("raylet", signal.SIGSTOP, marks=pytest.mark.slow),
    ],
)
def test_play_resumes_when_ray_itself_dies(fleet, arena, victim, blow):
    restarts = fleet.metric("sixmax_actor_restarts_total", kind="ray")
    with in_mid_turn(fleet):
        old = fleet.named("ray")
        fleet.named(victim)[0].send_signal(blow)
        wait_until(lambda: fleet.metric("sixmax_actor_restarts_total", kind="ray") > restarts)
    fleet.play_on("ann")
    fleet.play_on("bob")
    assert not set(old) & set(fleet.processes())
    assert_store_is_whole(fleet, arena, "ann")


@pytest.mark.slow
@pytest.mark.parametrize("part", [".", "ray/token"])
def test_when_a_cleaner_takes_rays_files_the_cause_is_named_and_ray_restarts(fleet, arena, part):
    restarts, path = fleet.metric("sixmax_actor_restarts_total", kind="ray"), fleet.workspace() / part
    path.unlink() if path.is_file() else shutil.rmtree(path, ignore_errors=True)
    wait_until(lambda: fleet.metric("sixmax_actor_restarts_total", kind="ray") > restarts)
    assert "was removed, and no actor could be replaced" in fleet.stderr
    fleet.play_on("ann")
    fleet.play_on("bob")
    assert_store_is_whole(fleet, arena, "ann")


@pytest.mark.slow
def test_when_no_replacement_can_start_the_cause_is_named_and_ray_restarts(fleet):
    (fleet.workspace() / "ray" / "token").write_text("not the token")
    os.kill(fleet.bot("ann").pids["connection"], signal.SIGKILL)
    fleet.wait_for("Ray cannot start an actor: ")
    fleet.play_on("ann")


def test_one_bot_leaves_and_sits_down_again_while_the_others_play_on(fleet, arena):
    others = fleet.bot("ann").pids
    assert "already in play" in sixmax("start", "--bot", "bob", cwd=fleet.cwd).stderr
    assert "it has ann, bob" in sixmax("stop", "--bot", "bobb", cwd=fleet.cwd).stderr
    fleet.command("stop", "--bot", "bob")
    wait_until(lambda: fleet.bot("bob").state == "stopped" and not fleet.bot("bob").pids)
    assert not is_seated(arena, "bob")
    fleet.command("start", "--bot", "bob")
    fleet.play_on("bob")
    assert fleet.bot("ann").pids == others
    assert_store_is_whole(fleet, arena, "bob")


def test_status_shows_the_season(fleet):
    wait_until(lambda: fleet.bot("ann").rank and fleet.bot("ann").gap_to_30th is not None)
    ann = json.loads(fleet.command("status", "--json"))["bots"][0]
    assert ann["name"] == "ann"
    assert ann["score"] > 0
    assert 0 < ann["time_left_s"] < 14 * 24 * 3600
    assert ann["gap_to_first"] <= min(ann["gap_to_30th"], 0)
    assert ann["hands_left"] > 0
    assert "needs bb/100" in fleet.command("status")


def test_scale_resizes_the_pool_during_play(fleet):
    for workers in (2, 1):
        fleet.command("scale", workers)
        wait_until(lambda workers=workers: fleet.metric("sixmax_equity_workers") == workers)
        fleet.play_on("ann")


def test_a_second_process_on_the_folder_is_refused(fleet):
    second = sixmax("demo", "--data-dir", fleet.data, cwd=fleet.cwd)
    assert second.returncode == 1
    assert f"another sixmax (process {fleet.process.pid})" in second.stderr


def test_a_shadow_is_recorded_and_compared_but_never_acts(fleet):
    fleet.command("release", "shadow", f"{POLICIES}:Oversizer", "--bot", "ann")
    wait_until(lambda: (shadow := fleet.bot("ann").shadow) and shadow.turns >= 5)
    assert (fleet.bot("ann").shadow.agreed, fleet.bot("ann").violations) == (0, 0)
    fleet.command("release", "shadow", "off")
    with StoreReader(DataDir(fleet.data).store) as store:
        pairs = [pair for pair in store.shadows("ann") if "Oversizer" in pair.shadow.policy_version]
    assert len(pairs) >= 5
    assert all(pair.shadow.intent.action != pair.real.action != "raise" for pair in pairs)


@pytest.mark.slow
def test_a_shadow_that_hangs_delays_nothing(fleet):
    fallbacks = fleet.bot("ann").fallbacks
    fleet.command("release", "shadow", f"{POLICIES}:Sleeper", "--bot", "ann")
    wait_until(lambda: "shadow" in fleet.bot("ann").pids)
    fleet.play_on("ann", 10)
    assert fleet.bot("ann").fallbacks == fallbacks
    shadow = fleet.bot("ann").shadow
    assert shadow.failed == shadow.turns < 5
    fleet.command("release", "shadow", "off")


def test_a_canary_that_needs_correcting_is_rolled_back_by_itself(fleet):
    before = fleet.bot("bob").policy
    fleet.command("release", "canary", f"{POLICIES}:Oversizer", "--bot", "bob")
    wait_until(lambda: "violation" in fleet.status().last_release and fleet.bot("bob").policy == before)
    fleet.play_on("bob")
    hands = stored_hands(fleet, "bob")
    assert hands[-1].hand.policy_version == before
    # The arena is unpaced, so the next hand is dealt before the supervisor has heard of the last.
    [failed] = [stored for stored in hands if any(record.violations for record in stored.decisions)]
    assert {stored.hand.policy_version for stored in hands[failed.hand.number :]} == {before}


def test_a_promotion_survives_a_restart_that_keeps_the_seats(fleet, arena):
    before = fleet.bot("ann").policy
    fleet.command("release", "canary", f"{POLICIES}:Folder")
    wait_until(lambda: fleet.status().canary.hands >= 2)
    fleet.command("release", "promote")
    old_pids, log = fleet.bot("ann").pids, fleet.data / "logs" / "sixmax.log"
    leavings = log.read_text().count("leaving")
    fleet.command("restart")
    wait_until(lambda: "starting or restarting" in sixmax("status", cwd=fleet.cwd).stderr)
    assert "equity workers" in fleet.command("scale", 1)
    wait_until(lambda: fleet.bot("ann").pids.get("connection") not in (None, old_pids["connection"]))
    fleet.play_on("ann")
    fleet.play_on("bob")
    assert "Folder" in fleet.bot("ann").policy
    assert log.read_text().count("leaving") == leavings
    fleet.command("release", "rollback")
    wait_until(lambda: stored_hands(fleet, "ann")[-1].hand.policy_version == before)
    assert_store_is_whole(fleet, arena, "ann")
    for stored in stored_hands(fleet, "ann"):
        assert {record.policy_version for record in stored.decisions} <= {stored.hand.policy_version}


def test_a_restart_into_a_broken_config_is_refused(fleet):
    config = fleet.cwd / "sixmax.toml"
    sound = config.read_text()
    config.write_text("equity_wrkers = 2\n" + sound)
    refused = sixmax("restart", "--data-dir", fleet.data, cwd=fleet.cwd)
    shown = sixmax("status", cwd=fleet.cwd)
    config.write_text(sound)
    assert "ann plays" in shown.stdout
    assert refused.returncode == 1
    assert "the nearest is `equity_workers`" in refused.stderr
    fleet.play_on("ann")


def test_a_policy_that_starts_only_in_its_owners_folder_is_refused_and_the_fleet_plays_on(fleet):
    (fleet.cwd / "w.txt").write_text("1")
    config, pids = fleet.cwd / "sixmax.toml", fleet.bot("bob").pids
    sound = config.read_text()
    config.write_text(sound.replace(":Folder", ":Weighted"))
    restart = sixmax("restart", cwd=fleet.cwd)
    config.write_text(sound)
    for refused in (restart, sixmax("release", "canary", f"{POLICIES}:Weighted", cwd=fleet.cwd)):
        assert refused.returncode == 1
        assert "w.txt" in refused.stderr
        assert "in an empty folder" in refused.stderr
    fleet.play_on("bob")
    assert fleet.bot("bob").pids == pids


def test_the_keys_are_found_nowhere(fleet):
    files = [*fleet.cwd.rglob("*"), *fleet.workspace().rglob("*")]
    places = {path: path.read_bytes() for path in files if path.is_file()}
    places |= {"metrics": fleet.scrape().encode(), "status": fleet.command("status", "--json").encode()}
    for process in fleet.named(("raylet", "gcs_server")):
        places[process.name()] = repr((process.environ(), process.cmdline())).encode()
    assert any(str(place).endswith(".jsonl") for place in places)
    assert [place for place, data in places.items() for key in KEYS.values() if key.encode() in data] == []
