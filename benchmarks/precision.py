"""How narrow an interval a duel gives, in ten minutes, on a change of one bet size at 100 bb.

    python benchmarks/precision.py --minutes 10

The change is `street-sizing` betting the pot on the river for value and as a bluff, in place of 0.8 pots.
"""

import argparse
import time
from contextlib import suppress

from sixmax.lab.duel.pairing import USUAL_SITTING_HANDS, Duel
from sixmax.lab.duel.simulation import Simulation
from sixmax.lab.duel.verdict import LEAST_SITTINGS
from sixmax.lab.interval import WinRate
from sixmax.lab.parallel import LocalRunner, usable_cores
from sixmax_actors.policy.loader import resolve_policy, spec_for_built_in

TARGET_BB_PER_100 = 5.0
TARGET_MINUTES = 10.0
# Far more than one core plays.
HANDS_PER_CORE_MINUTE = 500_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--minutes", type=float, default=TARGET_MINUTES)
    parser.add_argument("--size", default="river", help="a parameter of street-sizing")
    parser.add_argument("--to", type=float, default=1.0, help="its new value")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int, default=usable_cores())
    options = parser.parse_args()
    started = time.monotonic()
    planned = round(options.minutes * options.workers * HANDS_PER_CORE_MINUTE / USUAL_SITTING_HANDS)
    duel = Duel(
        spec_for_built_in("street-sizing", {options.size: options.to}),
        resolve_policy("street-sizing"),
        field="league-100bb",
        hands=max(planned, LEAST_SITTINGS) * USUAL_SITTING_HANDS,
        seed=options.seed,
    )

    def stop_in_time(*_: object) -> None:
        if time.monotonic() - started >= 60 * options.minutes:
            raise TimeoutError

    with suppress(TimeoutError):
        duel.play(Simulation(LocalRunner(options.workers), on_progress=stop_in_time))
    minutes, verdict = (time.monotonic() - started) / 60, duel.verdict()
    print(f"{verdict.hands:,} hands each in {minutes:.1f} minutes on {options.workers} workers")
    print(f"{options.size} = {options.to:g} gains {WinRate(verdict.diff_bb_per_100, verdict.ci95)} bb/100")
    if verdict.ci95 is None or verdict.sittings < LEAST_SITTINGS:
        raise SystemExit(f"{verdict.sittings} sittings are too few to judge: give it more minutes")
    margin = (verdict.ci95[1] - verdict.ci95[0]) / 2
    met = margin <= TARGET_BB_PER_100 and options.minutes <= TARGET_MINUTES
    print(
        f"{margin:.2f} bb/100 either way "
        f"(target {TARGET_BB_PER_100:g} within {TARGET_MINUTES:g} minutes: {'met' if met else 'MISSED'})"
    )


if __name__ == "__main__":
    main()
