"""How the equity pool's throughput grows with its workers, on a private Ray.

    python benchmarks/pool.py [--workers 2] [--rounds 5]

One worker and several take turns at the same work, and each figure is the median of the rounds, by the clock.
It needs a free core for each worker. Exits 1 if the target is missed.
"""

import argparse
import statistics
import sys
import time

import ray

from sixmax_actors.equity.actor import PoolActor
from sixmax_actors.fleet.cluster import Cluster
from sixmax_schemas.equity import EquityJob, EquityResult, RangeSpec
from sixmax_schemas.message import pack, unpack

OPENING = RangeSpec("22+,A2s+,K9s+,Q9s+,J9s+,T8s+,98s,87s,76s,ATo+,KTo+,QTo+,JTo")
BOTS = 4
# The number of jobs, and the trials in each.
LOADS = {"one large job": (1, 120_000_000), "60 jobs from four bots": (60, 2_000_000)}
LEAST_GAIN_PER_WORKER = 0.85


def run(pool: ray.actor.ActorHandle, jobs: int, trials: int) -> tuple[float, list[float]]:
    """Trials a second, and the equities."""
    questions = [
        EquityJob(
            hero=RangeSpec("AhKd"), opponents=(OPENING,) * 2, board=("7d", "Ts", "2c"), trials=trials, seed=n
        )
        for n in range(jobs)
    ]
    began = time.perf_counter()
    answers = ray.get([pool.run.remote(pack(job), bot=str(job.seed % BOTS)) for job in questions])
    rate = jobs * trials / (time.perf_counter() - began)
    return rate, [unpack(answer, EquityResult).equity for answer in answers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    least, met = LEAST_GAIN_PER_WORKER * options.workers, True
    with Cluster():
        pools = [PoolActor.remote(workers) for workers in (1, options.workers)]
        ray.get([pool.ready.remote() for pool in pools])
        for name, load in LOADS.items():
            rounds = [[run(pool, *load) for pool in pools] for _ in range(options.rounds)]
            assert all(one[1] == several[1] for one, several in rounds), "the workers changed an answer"
            one, several = (statistics.median(rate for rate, _ in runs) for runs in zip(*rounds, strict=True))
            gain = several / one
            met &= gain >= least
            print(
                f"{name}: {one / 1e6:.1f} million trials a second, and {several / 1e6:.1f} with more workers"
            )
            print(
                f"{'ok  ' if gain >= least else 'MISS'} times one worker: {gain:.2f} (at least {least:.1f})"
            )
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
