"""How often a duel's 95% interval covers the truth, over many short duels on different seeds.

    python benchmarks/interval_coverage.py

The truth is taken to be the mean of all the duels. Short duels are the hard case, since a few big pots
decide each one.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import fmean

from sixmax.lab.duel.pairing import Duel
from sixmax.lab.parallel import usable_cores
from sixmax_actors.policy.loader import resolve_policy

LEAST, MOST = 0.92, 0.98


def short_duel(a: str, b: str, field: str, hands: int, seed: int) -> tuple[float, float, float]:
    verdict = Duel(resolve_policy(a), resolve_policy(b), field=field, hands=hands, seed=seed).run(workers=1)
    assert verdict.ci95 is not None
    return verdict.diff_bb_per_100, *verdict.ci95


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--policies", nargs=2, default=["value", "math"], metavar=("A", "B"))
    parser.add_argument("--field", default="league")
    parser.add_argument("--duels", type=int, default=1000)
    parser.add_argument("--hands", type=int, default=150, help="for each policy in each duel")
    parser.add_argument("--workers", type=int, default=usable_cores())
    options = parser.parse_args()
    a, b = options.policies
    play = partial(short_duel, a, b, options.field, options.hands)
    with ProcessPoolExecutor(options.workers, multiprocessing.get_context("spawn")) as pool:
        duels = list(pool.map(play, range(options.duels), chunksize=10))
    truth = fmean(diff for diff, _, _ in duels)
    below = fmean(high < truth for _, _, high in duels)
    above = fmean(low > truth for _, low, _ in duels)
    covered = round(1 - below - above, 6)
    outcome = "met" if LEAST <= covered <= MOST else "MISSED"
    print(f"{len(duels):,} duels of {options.hands:,} hands, {a} against {b} in {options.field}")
    print(f"pooled mean {truth:+.1f} bb/100; {below:.1%} of the intervals lie below it and {above:.1%} above")
    print(f"covered {covered:.1%} (target {LEAST:.0%} to {MOST:.0%}: {outcome})")


if __name__ == "__main__":
    main()
