"""What a verdict costs: processor time for an interval of 20 bb/100 either way, and memory.

    python benchmarks/duel_cost.py --hands 15000

It duels two settings of a policy in this process. The cost is variance times processor time a hand.
"""

import argparse
import resource
import statistics
import sys
import time

from sixmax.lab.duel.pairing import Duel
from sixmax.lab.interval import Z95
from sixmax.simulator.rules import BIG_BLIND
from sixmax_actors.policy.loader import spec_for_built_in

MARGIN_BB_PER_HAND = 0.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--policy", default="default")
    parser.add_argument("--param", default="caution")
    parser.add_argument("--to", type=float, default=0.15)
    parser.add_argument("--field", default="league")
    parser.add_argument("--hands", type=int, default=15_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    sides = [spec_for_built_in(options.policy, params) for params in ({}, {options.param: options.to})]
    Duel(*sides, field=options.field, hands=30).run(workers=1)
    duel, started = (
        Duel(*sides, field=options.field, hands=options.hands, seed=options.seed),
        time.process_time(),
    )
    duel.run(workers=1)
    hand_s = (time.process_time() - started) / options.hands
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    print(f"{options.hands:,} paired hands at {1000 * hand_s:.2f} ms each; peak memory {peak_mb:.0f} MB")
    for name, count in (
        ("all-ins adjusted", lambda t: t.chips),
        ("less all luck", lambda t: t.less_luck().chips),
    ):
        gains = [(count(a) - count(b)) / BIG_BLIND / a.hands**0.5 for _, a, b in duel.played()]
        deviation = statistics.stdev(gains)
        hands = (Z95 * deviation / MARGIN_BB_PER_HAND) ** 2
        print(f"{name:17} {deviation:5.1f} bb a hand: {hands:,.0f} hands, {hands * hand_s:,.0f} s")


if __name__ == "__main__":
    main()
