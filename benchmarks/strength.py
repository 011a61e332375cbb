"""How well `default` plays, and what it gains over an earlier one: the results in docs/strategy.md.

    python benchmarks/strength.py [--checkpoint FILE] [FIELD...]

The seed and the numbers of hands are fixed here before a run, and no tuning may use this seed.
Exits 1 if a target is missed.
"""

import argparse
import sys
from pathlib import Path

from across_commits import compare

from sixmax.lab.duel.verdict import faults_of

SEED = 20270102
EARLIER_COMMIT = "b3a0268"
HANDS = {
    "sound": 24_000,
    "readers": 28_000,
    "venue": 20_000,
    "sound-held-out": 10_000,
    "readers-held-out": 12_000,
    "venue-held-out": 8000,
    "league": 8000,
    "hostile": 8000,
    "deep": 6000,
    "deep-held-out": 5000,
    "always-call": 2000,
    "always-raise": 2000,
    "always-shove": 2000,
    "random": 2000,
    "top-5": 4000,
}
# A gain must reach its target, with an interval above zero. In the other fields, no loss may be shown.
TARGET_BB_PER_100 = {"readers": 60, "sound": 30, "venue": 25}
SHORT_SITTING_HANDS = 250


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("fields", nargs="*", default=list(HANDS), metavar="FIELD")
    parser.add_argument("--checkpoint", type=Path, default=Path("duel-checkpoint.jsonl"))
    parser.add_argument("--workers", type=int, help="by default one a core")
    parser.add_argument("--commit-only", action="store_true", help="play and keep only the earlier side")
    parser.set_defaults(commit=EARLIER_COMMIT, policy="default", seed=SEED)
    options, missed = parser.parse_args(), False
    if unknown := set(options.fields) - set(HANDS):
        parser.error(f"no claim about {', '.join(sorted(unknown))}: choose from {', '.join(HANDS)}")
    for field in options.fields:
        # An interval needs several sittings.
        options.sitting_hands = SHORT_SITTING_HANDS if HANDS[field] <= 4000 else None
        [match] = compare(options, {field: HANDS[field]})
        if not options.commit_only:
            (low, high), target = match.ci95, TARGET_BB_PER_100.get(field)
            met = high >= 0 if target is None else low > 0 and match.diff_bb_per_100 >= target
            met &= not any(faults_of(match.a))
            print(f"  target {'no loss' if target is None else f'+{target}'}: {'met' if met else 'MISSED'}")
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
