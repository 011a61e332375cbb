"""Two machines, as network namespaces joined by one cable and to nothing else."""

import json
import os
import shutil
import signal
import subprocess
import uuid

import pytest

from tests.fleet.harness import KEYS, TIME_SCALE, Running, wait_until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(900),
    pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("ip"), reason="namespaces need root and `ip`"),
]

HEAD = "10.77.0.1:6379"
BUSY_POLICY = """
from sixmax import ask_equity, check_or_fold

class Busy:
    def decide(self, snapshot):
        yield from ask_equity(snapshot, trials=500_000)
        return check_or_fold(snapshot, "done")
"""


def ip(words):
    subprocess.run(["ip", *words.split()], check=True)


@pytest.fixture
def machines():
    """Yields the prefix that runs a command on each."""
    names = [f"sixmax-{uuid.uuid4().hex[:8]}" for _ in range(2)]
    for name in names:
        ip(f"netns add {name}")
    try:
        ip(f"link add cable netns {names[0]} type veth peer name cable netns {names[1]}")
        for number, name in enumerate(names, 1):
            ip(f"-n {name} address add 10.77.0.{number}/24 dev cable")
            ip(f"-n {name} link set cable up")
            ip(f"-n {name} link set lo up")
        yield [("ip", "netns", "exec", name) for name in names]
    finally:
        for name in names:
            ip(f"netns delete {name}")


def workers(*commands):
    return [
        process for command in commands for process in command.named("ray::") if "Worker" in process.name()
    ]


def wait_for_work(worker):
    before = worker.cpu_times().user
    wait_until(lambda: worker.cpu_times().user > before + 1.5)


def test_both_nodes_work_and_losing_the_second_costs_no_turn(machines, tmp_path):
    first, second = machines
    (tmp_path / "busy.py").write_text(BUSY_POLICY)
    bots = "".join(f'[[bots]]\nname = "{n}"\nkey_env = "{n.upper()}"\n' for n in ("ann", "bob"))
    (tmp_path / "sixmax.toml").write_text(
        f'url = "ws://127.0.0.1:8765/ws"\nray_address = "{HEAD}"\nray_token_file = "token"\n'
        f"time_scale = {TIME_SCALE}\ndecision_budget_s = 30\n{bots}"
    )
    (tmp_path / "wrong").touch(0o600)
    (tmp_path / "wrong").write_text("x" * 64)

    def run(machine, *args):
        return Running(*args, cwd=tmp_path, wrapper=machine, ANN=KEYS["ann"], BOB=KEYS["bob"])

    with (
        run(first, "arena", "--port", 8765),
        run(first, "node", "--head", HEAD, "--token-file", "token") as head,
    ):
        wait_until(lambda: "is the head" in head.stderr)
        with run(second, "node", "--join", HEAD, "--token-file", "wrong") as stranger:
            assert stranger.wait() == 1
            assert "refused the token" in stranger.stderr
        with run(second, "node", "--join", HEAD, "--token-file", "token") as node:
            wait_until(lambda: "has joined" in node.stderr)
            with run(first, "play", "--policy", "busy.py:Busy", "--equity-workers", 3, "--json") as fleet:
                wait_until(lambda: fleet.status().equity_workers == 3)
                fleet.play_on("ann")
                assert set(fleet.bot("ann").pids.values()) <= {p.pid for p in fleet.processes()}
                wait_for_work(workers(node)[0])
                wait_for_work(workers(head, fleet)[0])

                # A pulled cable is the harder loss, since nothing says that the node has gone.
                ip(f"-n {second[-1]} link set cable down")
                fleet.play_on("ann", 20)
                wait_until(lambda: len(workers(head, fleet)) == 3)
                fleet.play_on("bob", 20)
                assert [bot.fallbacks for bot in fleet.status().bots] == [0, 0]

                head.kill()
                wait_until(lambda: fleet.status().ray_address is None)
                fleet.play_on("ann")
                fleet.process.send_signal(signal.SIGTERM)
                assert fleet.wait() == 0
                assert json.loads(fleet.stdout)["timeouts"] == 0
