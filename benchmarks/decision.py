"""What one decision of the default policy costs on one thread, in eval7 trials of the same run.

    python benchmarks/decision.py [--hands 1500] [--field readers]

A decision is timed whole, as `Engine` makes it: learning the hand before, the reads and the search.
Exits 1 if a target is missed.
"""

import argparse
import sys
import time
from itertools import islice

import eval7
import numpy as np

from sixmax import Engine
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.sitting import play_hand
from sixmax_actors.policy.default import DefaultPolicy

TRIALS = 1_000_000
WARM_UP_HANDS = 50
EFFORTS = (0.25, 1.0)
LIVE_EFFORT = 1.0
MOST_TRIALS = {"mean": 250_000, "p99": 10_000_000}


def eval7_trial_s() -> float:
    hero, anything = [eval7.Card("Ah"), eval7.Card("Kd")], eval7.HandRange("22+,32+")
    began = time.perf_counter()
    eval7.py_hand_vs_range_monte_carlo(hero, anything, [], TRIALS)
    return (time.perf_counter() - began) / TRIALS


def measure(effort: float, field: str, hands: int) -> tuple[list[float], float]:
    """Each decision's time, and the median time of an eval7 trial between them."""
    engine, decisions_s, trials_s = Engine(DefaultPolicy(effort=effort)), [], []
    for number, lineup in enumerate(islice(lineups(get_field(field), "cost"), WARM_UP_HANDS + hands)):
        records = play_hand(engine, lineup).records
        if number >= WARM_UP_HANDS:
            decisions_s += [record.elapsed_s for record in records]
        if number % 100 == 0:
            trials_s.append(eval7_trial_s())
    return decisions_s, float(np.median(trials_s))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hands", type=int, default=1500)
    parser.add_argument("--field", default="readers", help="most is solved in readers, the default")
    options, met = parser.parse_args(), True
    for effort in EFFORTS:
        decisions_s, trial_s = measure(effort, options.field, options.hands)
        print(f"effort {effort:g}: {len(decisions_s):,} decisions")
        for name, taken_s in ("mean", np.mean(decisions_s)), ("p99", np.percentile(decisions_s, 99)):
            target = f" (target: at most {MOST_TRIALS[name]:,})" if effort == LIVE_EFFORT else ""
            print(f"  {name}: {1000 * taken_s:.1f} ms, {taken_s / trial_s:,.0f} eval7 trials{target}")
            met &= effort != LIVE_EFFORT or taken_s / trial_s <= MOST_TRIALS[name]
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
