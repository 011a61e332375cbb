import ipaddress
import json
import shutil
import subprocess

import psutil
import pytest

from sixmax_actors.policy.loader import resolve_policy
from tests.actors.fleet.confinement import LOOPBACK_ONLY, addresses_tried, audit_refusal, skip_for, traced
from tests.actors.fleet.harness import Running, promote, sixmax, stored_hands, wait_until

pytestmark = pytest.mark.timeout(600)

OWN_POLICY = "my_bot.py:MyPolicy"


@pytest.fixture(scope="module", params=[30, pytest.param(200, marks=pytest.mark.slow)])
def finished(request, tmp_path_factory):
    """A demo run to its end, from a folder whose files would break it if they were imported."""
    folder = tmp_path_factory.mktemp("demo")
    (folder / "actors").mkdir()
    for name in ("schemas.py", "actors/__init__.py", "numpy.py"):
        (folder / name).write_text("raise SystemExit('the wrong module was imported')")
    promote(folder / "sixmax-demo", "bot1", "default", "value")
    options = ("--bots", 2, "--hands", request.param, "--equity-workers", 2, "--json")
    wrapper = () if audit_refusal() else (*LOOPBACK_ONLY, *traced(folder / "trace"))
    with Running("demo", *options, cwd=folder, data_dir="sixmax-demo", wrapper=wrapper) as demo:
        demo.hands = request.param
        demo.process.wait(500)
        demo.left_behind = demo.processes()
        yield demo


@pytest.fixture(scope="module")
def interrupted(tmp_path_factory):
    """An endless demo of an own policy on three workers, watched from outside, then ended with Ctrl-C."""
    options = ("--hands", 10**6, "--equity-workers", 3, "--show", "--seed", 5, "--policy", OWN_POLICY)
    folder = tmp_path_factory.mktemp("demo")
    assert sixmax("init", cwd=folder).returncode == 0
    with Running("demo", *options, cwd=folder, data_dir="sixmax-demo") as demo:
        wait_until(lambda: demo.status().equity_workers == 3)
        demo.play_on("bot1", 30)
        demo.metrics = demo.scrape()
        demo.shown_status = sixmax("status", cwd=demo.cwd)
        sockets = (socket for process in demo.processes() for socket in process.net_connections())
        demo.listening = [s.laddr.ip for s in sockets if s.status in (psutil.CONN_LISTEN, psutil.CONN_NONE)]
        demo.priorities = {process.nice() for process in demo.named("ray::")}
        demo.press_ctrl_c()
        demo.wait()
        demo.left_behind = demo.processes()
        yield demo


def assert_engine_agrees(demo):
    recordings = sorted((demo.data / "recordings").iterdir())
    replayed = sixmax("replay", *recordings, "--trust", OWN_POLICY, "--json", cwd=demo.data)
    decisions = [json.loads(line) for line in replayed.stdout.splitlines()]
    assert len(decisions) > 20, replayed.stderr
    for decision in decisions:
        assert decision["recorded"] == {key: decision[key] for key in ("action", "amount", "rung")}
    return decisions


def assert_ended_cleanly(demo):
    assert (demo.wait(), demo.left_behind) == (0, [])
    assert "Traceback" not in demo.stderr
    assert not (demo.cwd / "sixmax-data").exists()


def test_a_demo_plays_its_hands_without_a_fault(finished):
    result = finished.result()
    assert [bot["hands"] for bot in result["bots"]] == [finished.hands] * 2
    assert [result[count] for count in ("violations", "rejected_actions", "timeouts", "fallbacks")] == [0] * 4
    assert all(bot["ci95"][0] < bot["bb_per_100"] < bot["ci95"][1] for bot in result["bots"])


def test_a_demo_ends_a_release_in_its_folder(finished):
    versions = {stored.hand.policy_version for stored in stored_hands(finished, "bot1")}
    assert versions == {resolve_policy("default").version}


def test_a_demo_tries_no_address_but_loopback(finished):
    skip_for(audit_refusal())
    assert {address.is_loopback for address in addresses_tried(finished.cwd / "trace")} == {True}


def test_it_listens_on_loopback_alone(interrupted):
    addresses = [ipaddress.ip_address(ip.removeprefix("::ffff:")) for ip in interrupted.listening]
    assert len(addresses) > 8
    assert all(address.is_loopback for address in addresses)


def test_actors_keep_the_priority_of_their_owner(interrupted):
    assert interrupted.priorities == {psutil.Process().nice()}


def test_it_leaves_no_process(finished):
    assert_ended_cleanly(finished)


def test_it_leaves_no_process_after_ctrl_c(interrupted):
    assert_ended_cleanly(interrupted)


def test_engine_repeats_a_run_on_two_workers(finished):
    assert len(assert_engine_agrees(finished)) == finished.result()["decisions"]


def test_engine_repeats_a_run_on_three_workers(interrupted):
    assert_engine_agrees(interrupted)


@pytest.mark.slow
def test_one_worker_and_three_play_the_same_run(tmp_path):
    runs = []
    for workers in (1, 3):
        options = ("--hands", 150, "--equity-workers", workers, "--data-dir", workers)
        with Running("demo", *options, cwd=tmp_path, data_dir=str(workers)) as demo:
            assert demo.wait() == 0
            runs.append([(d["hand_id"], d["action"], d["amount"]) for d in assert_engine_agrees(demo)])
    assert runs[0] == runs[1]


def test_show_prints_hands_with_reasons_and_then_the_result(interrupted):
    for text in (": bot1 holds", "  <- ", "bb/100", "95% interval", "latency"):
        assert text in interrupted.stdout


def test_status_finds_a_running_demo(interrupted):
    assert f"bot1 plays {OWN_POLICY}@" in interrupted.shown_status.stdout


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")
def test_promtool_accepts_a_live_scrape(interrupted):
    assert "sixmax_equity_workers 3" in interrupted.metrics
    subprocess.run(["promtool", "check", "metrics"], input=interrupted.metrics, text=True, check=True)


def test_the_report_that_it_suggests_can_be_made(interrupted):
    assert "sixmax report --data-dir sixmax-demo" in interrupted.stderr
    assert sixmax("report", "--data-dir", "sixmax-demo", cwd=interrupted.cwd).returncode == 0
