"""How fast the solver is, in eval7 trials of the same run, and how good its quick answers are.

    python benchmarks/solver.py SPOTS.json [--rounds 3] [--flop]

SPOTS.json lists spots with their values, and the eval7 trials that postflop-solver's iterations took to reach
0.1% of the pot. Our times are processor time on one thread, from the ranges' text to the value, and the
median of the rounds. A trial is of one hand against a range on a flop, which is eval7's faster kind.
Exits 1 if a target is missed.
"""

import argparse
import json
import resource
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import eval7
import numpy as np
from msgspec.structs import replace

import sixmax
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.sitting import play_hand
from sixmax_poker.cards.ranges import parse_range
from sixmax_poker.solver import cfr, quick
from sixmax_schemas.solve import SolveJob, SolveSettings

TRIALS = 1_000_000
OPENING = eval7.HandRange("22+,A2s+,K9s+,Q9s+,J9s+,T8s+,98s,87s,76s,ATo+,KTo+,QTo+,JTo")
QUICK_SPOTS = {"river": 24, "turn": 8}
MOST_QUICK_TRIALS = {"river": 2e6, "turn": 10e6}
LEAST_TWO_THREAD_GAIN = 1.7
FLOP = {
    "board": "Td9d6h",
    "oop": "TT-22,AJs-A2s,KJs-K2s,Q2s+,J4s+,T6s+,96s+,85s+,74s+,63s+,53s+,43s,AJo-A2o,K7o+,Q8o+,J8o+,T8o+,"
    "98o,87o,76o",
    "ip": "22+,A2s+,K2s+,Q4s+,J6s+,T6s+,96s+,85s+,75s+,64s+,54s,A2o+,K8o+,Q9o+,J9o+,T8o+,98o",
    "pot": 110,
    "stack": 1950,
}


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    began = clock()
    work()
    return clock() - began


def in_trials(work: Callable[[], object], rounds: int) -> tuple[float, float]:
    """The work's time in eval7 trials, run just before and after it, and in seconds."""
    cards = [eval7.Card(name) for name in ("Ah", "Kd", "7d", "Ts", "2c")]
    yardstick = partial(eval7.py_hand_vs_range_monte_carlo, cards[:2], OPENING, cards[2:], TRIALS // 2)
    times_s = [(seconds(yardstick), seconds(work), seconds(yardstick)) for _ in range(rounds)]
    trials = [TRIALS * taken_s / (before_s + after_s) for before_s, taken_s, after_s in times_s]
    return statistics.median(trials), statistics.median(taken_s for _, taken_s, _ in times_s)


def solve(spot: dict, answers: list, **options: float) -> None:
    parse_range.cache_clear()
    given = spot["board"], spot["oop_range"], spot["ip_range"], spot["pot"], spot["effective_stack"]
    solution = sixmax.solve(*given, sizes=spot["sizes"], max_raises=spot["max_raises"], **options)
    answers.append((solution.value_oop, solution.iterations, solution.exploitability_percent))


def to_a_tenth(spots: list[dict], rounds: int) -> bool:
    print(
        f"{'to 0.1%':10}{'iterations':>11}{'ms':>9}{'eval7 trials':>14}{'of theirs':>11}{'value off by':>14}"
    )
    ratios, right = [], True
    for spot in spots:
        answers, theirs = [], spot["eval7_trials_to_tenth_percent"]
        times = 1 if theirs > 2e8 else rounds if theirs > 5e6 else 3 * rounds
        trials, taken_s = in_trials(partial(solve, spot, answers, target_percent=0.1, threads=1), times)
        value, iterations, _ = answers[0]
        error = (value - spot["value"]["oop"]) / spot["pot"]
        ratios.append(trials / theirs)
        right &= abs(error) <= 0.002
        print(
            f"{spot['id']:10}{iterations:11}{1000 * taken_s:9.1f}{trials:14,.0f}"
            f"{ratios[-1]:11.2f}{error:14.3%}"
        )
    mean = statistics.geometric_mean(ratios)
    print(f"geometric mean: {mean:.2f} of postflop-solver's time (target: at most 1)\n")
    return right and mean <= 1


def two_threads(spots: list[dict], rounds: int) -> bool:
    spot, answers = max(spots, key=lambda spot: spot["decision_nodes"]), []
    times_s = [
        [seconds(partial(solve, spot, answers, iterations=60, threads=n), time.perf_counter) for n in (1, 2)]
        for _ in range(rounds)
    ]
    gain, same = statistics.median(one_s / two_s for one_s, two_s in times_s), len(set(answers)) == 1
    print(
        f"two threads on {spot['id']}: {gain:.2f} times as fast by the clock "
        f"(target: at least {LEAST_TWO_THREAD_GAIN}), to {'the same' if same else 'ANOTHER'} answer\n"
    )
    return same and gain >= LEAST_TWO_THREAD_GAIN


class Collector:
    """Plays `default`, and keeps a job for each turn that the solver would take."""

    def __init__(self) -> None:
        self.jobs: dict[str, list[SolveJob]] = {street: [] for street in QUICK_SPOTS}

    def decide(self, snapshot: sixmax.DecisionSnapshot) -> sixmax.Decision:
        if sixmax.can_solve(snapshot):
            read = (yield from sixmax.ask_reads(snapshot)).opponents[0]
            self.jobs[snapshot.street].append(SolveJob(snapshot=snapshot, read=read))
        return (yield from sixmax.ask_policy(snapshot))


def live_jobs() -> dict[str, list[SolveJob]]:
    collector = Collector()
    engine = sixmax.Engine(collector)
    for lineup in islice(lineups(get_field("league"), "solver"), 400):
        play_hand(engine, lineup)
    return {street: jobs[::-2][: QUICK_SPOTS[street]] for street, jobs in collector.jobs.items()}


def exploitability_with_whole_ranges(job: SolveJob) -> float:
    """A hand that was thinned away plays as it would if the hero held it, at a trace of weight."""
    spot = quick.QuickSpot(job)
    iterations = quick.solve_quickly(job, lambda: False).iterations
    traces = quick.TRACE_WEIGHT * (spot.spot.weights > 0)
    solved, whole = spot.game(np.maximum(spot.thinned, traces)), spot.game(spot.spot.weights, tremble=0)
    solved.learn(cfr.discounts(0, iterations))
    for sides, solved_sides in zip(whole.sides, solved.sides, strict=True):
        for side, solved_side in zip(sides, solved_sides, strict=True):
            side.average[:] = solved_side.average
    return cfr.exploitability_percent(whole)


def quick_mode() -> bool:
    met = True
    for street, jobs in live_jobs().items():
        for p in 0, 0.5:
            trusting = [replace(job, settings=SolveSettings(p=p)) for job in jobs]
            costs = [in_trials(partial(quick.solve_quickly, job, lambda: False), 1)[0] for job in trusting]
            met &= max(costs) <= MOST_QUICK_TRIALS[street]
            print(
                f"quick {street}, p = {p}: median {np.median(costs):,.0f} eval7 trials, "
                f"most {max(costs):,.0f} (target: at most {MOST_QUICK_TRIALS[street]:,.0f})"
            )
        percents = [exploitability_with_whole_ranges(job) for job in jobs]
        print(
            f"  exploitability with whole ranges, over {len(jobs)} spots: "
            f"median {np.median(percents):.2f}% of the pot, most {max(percents):.2f}%"
        )
    return met


def flop() -> bool:
    began_s, processor_s = time.perf_counter(), time.process_time()
    solution = sixmax.solve(**FLOP, target_percent=0.5)
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e9 / 1024
    )
    print(
        f"flop: {solution.decision_nodes:,} decisions, {solution.iterations} iterations to "
        f"{solution.exploitability_percent:.2f}%, {time.perf_counter() - began_s:.0f} s "
        f"({time.process_time() - processor_s:.0f} s of processor), {peak_gb:.1f} GB (target: under 8)"
    )
    return peak_gb < 8


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("spots", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--flop", action="store_true", help="also solve a whole flop, which takes minutes")
    options = parser.parse_args()
    spots = json.loads(options.spots.read_text(encoding="utf-8"))
    quick.warm_up()
    met = [to_a_tenth(spots, options.rounds), two_threads(spots, options.rounds), quick_mode()]
    if options.flop:
        met.append(flop())
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
