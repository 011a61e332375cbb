"""How well the default policy plays: the paired results in docs/strategy.md.

    python benchmarks/strength.py [--checkpoint FILE] [FIELD...]

The seed and the numbers of hands are fixed here before a run, and no tuning may use this seed.
Each line is what `sixmax duel default RIVAL --field F --hands N --seed SEED` gives.
Exits 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from sixmax.lab.duel.checkpoint import Checkpoint
from sixmax.lab.duel.pairing import sitting_sizes
from sixmax.lab.duel.simulation import Simulation
from sixmax.lab.interval import win_rate
from sixmax.simulator.tally import Sitting, Tally
from sixmax_actors.policy.loader import resolve_policy

SEED = 20261225
ARTICLES = ("math", "margin", "street-sizing", "min-raise", "pot-size")
SHIFTS = ("looser", "tighter", "passive", "aggressive", "folds-to-3bets", "calls-3bets")
ONE_IDEA_HANDS = {
    "always-call": 3000,
    "always-raise": 3000,
    "always-shove": 3000,
    "random": 3000,
    "top-5": 12_000,
}
RIVAL_FILES = Path(__file__).with_name("rivals")


class Claim(NamedTuple):
    """The estimate must reach the target, and its interval must exclude zero."""

    field: str
    rival: str | None
    """None is breaking even."""
    hands: int
    target_bb_per_100: float = 0


CLAIMS = (
    Claim("league", "blind", 80_000, 20),
    Claim("league", "value", 80_000, 50),
    Claim("league", None, 80_000),
    *(Claim("league", rival, 30_000, 100) for rival in ARTICLES),
    Claim("league", "loose-value.toml", 30_000),
    Claim("league", "one-step.toml", 40_000),
    Claim("hostile", None, 40_000),
    *(Claim(f"league-{shift}", "value", 9000, 50) for shift in SHIFTS),
    *(
        Claim(idea + table, None, hands)
        for idea, hands in ONE_IDEA_HANDS.items()
        for table in ("", "-heads-up")
    ),
)


def play(policy: str, claim: Claim, checkpoint: Checkpoint) -> list[Tally]:
    """One side of the duel. Claims share the sittings that they have in common."""
    spec, sizes = resolve_policy(policy, RIVAL_FILES), sitting_sizes(claim.hands)
    sittings = [[Sitting(spec, claim.field, SEED, index, hands)] for index, hands in enumerate(sizes)]
    played = dict(Simulation(checkpoint=checkpoint).play(policy, sittings))
    return [played[index][0].tally.less_luck() for index in range(len(sizes))]


def check(claim: Claim, checkpoint: Checkpoint) -> bool:
    ours = play("default", claim, checkpoint)
    chips = [tally.chips for tally in ours]
    if claim.rival:
        chips = [
            won - tally.chips for won, tally in zip(chips, play(claim.rival, claim, checkpoint), strict=True)
        ]
    rate = win_rate(chips, [tally.hands for tally in ours])
    faults = sum(t.illegal_actions + sum(t.violations.values()) + sum(t.fallbacks.values()) for t in ours)
    met = not faults and rate.bb_per_100 >= claim.target_bb_per_100 and bool(rate.ci95 and rate.ci95[0] > 0)
    print(
        f"{claim.field:22} {claim.hands:6,} hands, over {claim.rival or 'breaking even':16} {rate!s:32}",
        f"{faults} faults, target {claim.target_bb_per_100:+.0f} {'met' if met else 'MISSED'}",
        flush=True,
    )
    return met


def main() -> int:
    fields = list(dict.fromkeys(claim.field for claim in CLAIMS))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("fields", nargs="*", default=fields, metavar="FIELD")
    parser.add_argument("--checkpoint", type=Path, help="keeps finished sittings, so that a run can go on")
    options = parser.parse_args()
    if unknown := set(options.fields) - set(fields):
        parser.error(f"no claim about {', '.join(sorted(unknown))}: choose from {', '.join(fields)}")
    print(f"{resolve_policy('default').version}, seed {SEED}, bb/100 with 95% intervals", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        checkpoint = Checkpoint(options.checkpoint or Path(scratch, "sittings.jsonl"), print)
        met = [check(claim, checkpoint) for claim in CLAIMS if claim.field in options.fields]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
