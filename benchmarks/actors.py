"""What the actors cost: time added to each decision, and memory.

    python benchmarks/actors.py [--hands 300] [--bots 5] [--policy default]

A real fleet plays in the arena. Its recording is then decided again by `Engine` in this process, and the
difference is set against as many calls between two actors that do nothing. Exits 1 if a target is missed.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import ray
from fleet_memory import describe, fleet_memory_mb

from sixmax import Engine
from sixmax.lab.practice import practice, practice_bots
from sixmax_actors.equity import jobs
from sixmax_actors.fleet.cluster import Cluster
from sixmax_actors.fleet.run import run_fleet
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.recording import read_recording
from sixmax_poker.model import opponent_model as model
from sixmax_schemas.config import Config, MetricsConfig
from sixmax_schemas.events import ActionSent, HandLearned, StageTimed
from sixmax_schemas.recording import RecordedFrame

# A job goes to the pool, and from there to a worker.
CALLS_BY_STAGE = {"policy": 1, "reads": 1, "equity": 2, "search": 2}
BARE_CALLS = 2000


class Run(NamedTuple):
    decisions_s: list[float]
    stages_s: dict[str, list[float]]
    memory_mb: Counter[str]


def play(folder: Path, bots: int, hands: int, policy: str) -> Run:
    decisions_s, stages_s, memory_mb = [], defaultdict(list), []

    def observe(bot: str, event: object) -> None:
        if isinstance(event, ActionSent):
            decisions_s.append(event.record.elapsed_s)
        elif isinstance(event, StageTimed):
            stages_s[event.stage].append(event.elapsed_s)
        elif isinstance(event, HandLearned) and event.hand.number == hands * 9 // 10 and not memory_mb:
            memory_mb.append(fleet_memory_mb())

    config = Config(bots=practice_bots(bots, policy), metrics=MetricsConfig(port=0), data_dir=str(folder))
    with practice(config, hands, "league") as (_, plan):
        run_fleet(plan, lambda message: None, observe, restartable=False)
    return Run(decisions_s, stages_s, memory_mb[0])


def decide_in_engine(folder: Path, policy: str) -> list[float]:
    jobs.warm_up()
    model.warm_up()
    engine, times_s = Engine(policy), []
    for recording in sorted(DataDir(folder).recordings.iterdir()):
        for line in read_recording(recording, print):
            began = time.perf_counter()
            if isinstance(line, RecordedFrame) and engine.apply(line.text):
                times_s.append(time.perf_counter() - began)
    return times_s


@ray.remote(num_cpus=0)
class Bare:
    async def echo(self, data: bytes) -> bytes:
        return data

    async def time_calls(self, other, count: int) -> float:
        began = time.perf_counter()
        for _ in range(count):
            await other.echo.remote(b"")
        return (time.perf_counter() - began) / count


def bare_call_s() -> float:
    with Cluster():
        caller, callee = Bare.remote(), Bare.remote()
        ray.get(caller.time_calls.remote(callee, 200))
        return ray.get(caller.time_calls.remote(callee, BARE_CALLS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--hands", type=int, default=300)
    parser.add_argument("--policy", default="default")
    parser.add_argument("--bots", type=int, default=5, choices=range(2, 11), help="in the larger fleet")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        one = play(Path(scratch, "one"), 1, options.hands, options.policy)
        many = play(Path(scratch, "many"), options.bots, options.hands // 3, options.policy)
        call_s = bare_call_s()
        in_engine_s = decide_in_engine(Path(scratch, "one"), options.policy)
    assert len(in_engine_s) == len(one.decisions_s), "Engine did not meet the same turns"
    actors_s, engine_s = statistics.fmean(one.decisions_s), statistics.fmean(in_engine_s)
    calls = sum(count * len(one.stages_s[stage]) for stage, count in CALLS_BY_STAGE.items()) / len(
        in_engine_s
    )
    one_mb, many_mb = one.memory_mb.total(), many.memory_mb.total()
    print(f"{len(in_engine_s)} decisions: {1e3 * actors_s:.2f} ms on actors, {1e3 * engine_s:.2f} in Engine")
    stages_ms = {stage: 1e3 * sum(times_s) / len(in_engine_s) for stage, times_s in one.stages_s.items()}
    print("ms a decision, by stage:", ", ".join(f"{stage} {ms:.2f}" for stage, ms in stages_ms.items()))
    print(f"{calls:.2f} calls a decision; a bare call takes {1e3 * call_s:.2f} ms")
    print(f"{options.bots} bots and one worker: {many_mb:,.0f} MB: {describe(many.memory_mb)}")
    targets = {
        "time added, in bare calls' time": ((actors_s - engine_s) / (calls * call_s), 2),
        "one bot and one worker, MB (with the arena)": (one_mb, 1500),
        "each further bot, MB": ((many_mb - one_mb) / (options.bots - 1), 400),
    }
    for name, (value, most) in targets.items():
        print(f"{'ok  ' if value <= most else 'MISS'} {name}: {value:,.2f} (at most {most:,})")
    sys.exit(0 if all(value <= most for value, most in targets.values()) else 1)


if __name__ == "__main__":
    main()
