"""The adviser at a table of the arena, on a real model that llama.cpp serves on loopback.

    python benchmarks/adviser.py smollm.gguf [--llama-server PATH] [--hands 50]

`smollm_gguf.py` makes the model file. The fleet plays over real sockets, and its recording is then replayed
with the model gone. This tests the plumbing and says nothing about strength. Exits 1 if a target is missed.
"""

import argparse
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from sixmax.cli.output import say
from sixmax.lab.practice import practice, practice_bots
from sixmax.lab.replay.playback import replay
from sixmax.lab.replay.show import differs_from_recorded
from sixmax_actors.fleet.run import run_fleet
from sixmax_actors.storage.datadir import DataDir
from sixmax_schemas.config import AdviserConfig, Config, MetricsConfig
from sixmax_schemas.events import ActionSent, HandLearned

START_S = 120
BUDGET_S = 30.0


@contextmanager
def serving(program, model):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --offline --threads 1 --parallel 1 --ctx-size 2048 --seed 0"
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen([program, "--model", model, *options.split()], stdout=log, stderr=log) as server,
    ):
        try:
            if not comes_up(server, f"http://127.0.0.1:{port}/health"):
                log.seek(0)
                sys.exit(f"{log.read()[-2000:]}\nllama-server did not start")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def comes_up(server, health_url):
    deadline = time.monotonic() + START_S
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(health_url, trust_env=False).is_success:
                return True
        time.sleep(0.2)
    return False


def play(url, hands, folder):
    """The bot's decisions, and the arena's own account of them."""
    records = []

    def observe(bot, event):
        if isinstance(event, ActionSent):
            records.append(event.record)
        elif isinstance(event, HandLearned) and event.hand.number % 10 == 0:
            say(f"{event.hand.number} hands")

    config = Config(
        bots=practice_bots(1, "adviser"),
        # A variable that nobody sets, so that the owner's real key is not read.
        adviser=AdviserConfig(base_url=url, model="local", key_env="SIXMAX_NO_KEY"),
        decision_budget_s=BUDGET_S,
        metrics=MetricsConfig(port=0),
        data_dir=folder,
    )
    with practice(config, hands, "league") as (arena, plan):
        run_fleet(plan, say, observe, restartable=False)
    [key] = plan.secrets.keys.values()
    return records, arena.ledger(key)


def replayed_alike(folder):
    recordings = sorted(DataDir(folder).recordings.glob("*.jsonl"))
    return sum(not differs_from_recorded(d) for path in recordings for d in replay(path, None, None, say))


def listed(counts):
    return ", ".join(f"{name} {count}" for name, count in Counter(counts).most_common())


def print_advice(records):
    calls = [advice for record in records for advice in record.advice]
    used = [record for record in records if record.intent.reason_code == "advice_used"]
    print(f"decisions: {len(records)} ({listed(record.intent.reason_code for record in records)})")
    print(f"calls: {len(calls)} ({listed(advice.outcome for advice in calls)})")
    print(f"answers used: {len(used)} ({listed(record.action for record in used)})")
    if answered := [advice for advice in calls if advice.outcome == "answered"]:
        seconds = [advice.elapsed_s for advice in answered]
        tokens = statistics.mean(advice.prompt_tokens + advice.reply_tokens for advice in answered)
        print(f"an answer: median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s, ", end="")
        print(f"{tokens:.0f} tokens on average")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("model", type=Path, help="a GGUF file")
    parser.add_argument("--llama-server", default="llama-server", metavar="PATH")
    parser.add_argument("--hands", type=int, default=50)
    options = parser.parse_args()
    if not shutil.which(options.llama_server):
        parser.error(f"there is no {options.llama_server}: install llama.cpp, or give --llama-server")

    with tempfile.TemporaryDirectory() as folder:
        with serving(options.llama_server, options.model) as url:
            records, ledger = play(url, options.hands, folder)
        alike = replayed_alike(folder)

    print_advice(records)
    targets = [
        ("hands", len(ledger.hands), options.hands),
        ("illegal or rejected actions", ledger.illegal + ledger.rejected.total(), 0),
        ("missed turns", ledger.missed, 0),
        ("corrections by the guard", sum(len(record.violations) for record in records), 0),
        ("decisions replayed alike with no model", alike, len(records)),
        ("some answer used", any(record.intent.reason_code == "advice_used" for record in records), True),
    ]
    for name, found, target in targets:
        print(f"{name}: {found} (target {target}){'' if found == target else '  MISSED'}")
    return 0 if all(found == target for _, found, target in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
