"""Two machines, as network namespaces joined by one cable and to nothing else."""

import ipaddress
import signal
import subprocess
import uuid
from types import SimpleNamespace

import pytest

from tests.actors.fleet.confinement import addresses_tried, audit_refusal, refusal, skip_for, traced
from tests.actors.fleet.harness import Running, play, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

CABLE = ipaddress.ip_network("10.77.0.0/24")
HEAD = "10.77.0.1:6379"
ARENA = SimpleNamespace(url="ws://127.0.0.1:8765/ws", rest_url="http://127.0.0.1:8765/api")
# Its job is cut into a piece for each worker. A smaller one would always go to the first that is free.
BUSY_POLICY = """
from sixmax import ask_equity, check_or_fold

class Busy:
    def decide(self, snapshot):
        yield from ask_equity(snapshot, trials=6_000_000)
        return check_or_fold(snapshot, "done")
"""
MARKING_POLICY = """
import os
from pathlib import Path
from sixmax import check_or_fold

class Marking:
    def decide(self, snapshot):
        Path({folder!r}, f"{{os.getsid(0)}}.decided").touch()
        return check_or_fold(snapshot, "marked")
"""


def ip(words):
    subprocess.run(["ip", *words.split()], check=True)


def on(machine):
    return ("ip", "netns", "exec", machine)


@pytest.fixture
def machines():
    skip_for(audit_refusal() or refusal("unshare", "--net", "ip", "link", "add", "type", "veth"))
    names = [f"sixmax-{uuid.uuid4().hex[:8]}" for _ in range(2)]
    for name in names:
        skip_for(refusal("ip", "netns", "add", name))
    try:
        ip(f"link add cable netns {names[0]} type veth peer name cable netns {names[1]}")
        for number, name in enumerate(names, 1):
            ip(f"-n {name} address add {CABLE[number]}/24 dev cable")
            ip(f"-n {name} link set cable up")
            ip(f"-n {name} link set lo up")
        yield names
    finally:
        for name in names:
            ip(f"netns delete {name}")


@pytest.fixture
def pair(machines, tmp_path, audited):
    """A head on the first machine and a node on the second."""
    first, second = machines

    def run(machine, *args):
        tracer = traced(tmp_path / f"{uuid.uuid4().hex}.trace") if audited else ()
        return Running(*args, cwd=tmp_path, wrapper=(*on(machine), *tracer))

    with run(first, "node", "--head", HEAD, "--token-file", "token") as head:
        head.wait_for("is the head")
        with run(second, "node", "--join", HEAD, "--token-file", "token") as node:
            node.wait_for("has joined")
            yield SimpleNamespace(first=first, second=second, run=run, head=head, node=node)


def play_in_cluster(machine, folder, bots, settings=""):
    settings += f'\nray_address = "{HEAD}"\nray_token_file = "token"\ndecision_budget_s = 30'
    return play(ARENA, folder, bots, settings, wrapper=on(machine))


def workers(*commands):
    return [
        process for command in commands for process in command.named("ray::") if "Worker" in process.name()
    ]


def wait_for_work(worker):
    before = worker.cpu_times().user
    wait_until(lambda: worker.cpu_times().user > before + 1)


@pytest.mark.parametrize("audited", [False])
def test_both_nodes_work_and_losing_the_second_costs_no_turn(pair, tmp_path):
    (tmp_path / "busy.py").write_text(BUSY_POLICY)
    bots = {"ann": "busy.py:Busy", "bob": "busy.py:Busy"}
    with (
        pair.run(pair.first, "arena", "--port", 8765),
        play_in_cluster(pair.first, tmp_path, bots, "equity_workers = 3") as fleet,
    ):
        wait_until(lambda: fleet.status().equity_workers == 3)
        fleet.play_on("ann")
        assert set(fleet.bot("ann").pids.values()) <= {process.pid for process in fleet.processes()}
        wait_for_work(workers(pair.node)[0])
        wait_for_work(workers(pair.head, fleet)[0])

        # A pulled cable is the harder loss, since nothing says that the node has gone.
        ip(f"-n {pair.second} link set cable down")
        fleet.play_on("ann", 20)
        wait_until(lambda: len(workers(pair.head, fleet)) == 3)
        fleet.play_on("bob", 20)
        assert [bot.fallbacks for bot in fleet.status().bots] == [0, 0]
        assert "turn_timeout" not in (fleet.data / "logs" / "sixmax.log").read_text()

        pair.head.kill()
        wait_until(lambda: fleet.status().ray_address is None)
        fleet.play_on("ann")
        fleet.process.send_signal(signal.SIGTERM)
        assert fleet.wait() == 0


@pytest.mark.parametrize("audited", [False])
@pytest.mark.parametrize("head", ["unplugged", "frozen"])
def test_play_goes_on_when_the_head_falls_silent(pair, tmp_path, head):
    with (
        pair.run(pair.second, "arena", "--port", 8765),
        play_in_cluster(pair.second, tmp_path, {"ann": "default"}) as fleet,
    ):
        fleet.play_on("ann")
        if head == "unplugged":
            ip(f"-n {pair.first} link set cable down")
        else:
            pair.head.named("gcs_server")[0].suspend()
        wait_until(lambda: fleet.status().ray_address is None)
        fleet.play_on("ann")


@pytest.mark.parametrize("audited", [True])
def test_an_own_policy_duels_on_the_other_node_and_no_third_address_is_tried(pair, tmp_path):
    (tmp_path / "wrong").touch(0o600)
    (tmp_path / "wrong").write_text("x" * 64)
    with pair.run(pair.second, "node", "--join", HEAD, "--token-file", "wrong") as stranger:
        assert stranger.wait() == 1
        assert "refused the token" in stranger.stderr

    (tmp_path / "marking.py").write_text(MARKING_POLICY.format(folder=str(tmp_path)))
    options = ("--hands", 3000, "--ray-address", HEAD, "--ray-token-file", "token", "--json")
    with pair.run(pair.first, "duel", "marking.py:Marking", "math", *options) as duel:
        assert duel.result()["hands"] == 3000
    assert (tmp_path / f"{pair.node.process.pid}.decided").exists()

    pair.node.process.send_signal(signal.SIGTERM)
    assert (pair.node.wait(), pair.node.processes()) == (0, [])
    tried = set().union(*map(addresses_tried, tmp_path.glob("*.trace")))
    assert {address for address in tried if not address.is_loopback} == {CABLE[1], CABLE[2]}
