"""The bet-sizing claims of Open Poker's articles, measured again on paired deals.

    python benchmarks/articles.py

`street-sizing` plays against itself with one fixed size on every street, on the flop alone, and before the
flop alone. The flop's share is what it gains over the second, divided by what it gains over the first.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from sixmax.cli.output import say
from sixmax.lab.duel.checkpoint import Checkpoint
from sixmax.lab.duel.pairing import Duel
from sixmax.lab.duel.simulation import Simulation
from sixmax.lab.interval import WinRate, ratio_with_margin
from sixmax.lab.parallel import LocalRunner
from sixmax_actors.policy.loader import resolve_policy, spec_for_built_in
from sixmax_schemas.requests import PolicySpec


def gain_over(
    rival: PolicySpec, options: argparse.Namespace, kept: Checkpoint
) -> tuple[WinRate, list[float]]:
    """What `street-sizing` gains, and its chips from each sitting."""
    duel = Duel(
        resolve_policy("street-sizing"), rival, field=options.field, hands=options.hands, seed=options.seed
    )
    duel.play(Simulation(LocalRunner(options.workers), kept))
    verdict = duel.verdict()
    gains = [ours.less_luck().chips - theirs.less_luck().chips for _, ours, theirs in duel.played()]
    return WinRate(verdict.diff_bb_per_100, verdict.ci95), gains


def share_of(part: list[float], whole: list[float], gain: WinRate) -> str:
    share, margin = ratio_with_margin(part, whole)
    if margin is None or gain.ci95 is None or gain.ci95[0] <= 0 <= gain.ci95[1]:
        return "unknown, as the gain may be zero"
    return f"{share:.0%} ({share - margin:.0%} to {share + margin:.0%})"


def measure(name: str, options: argparse.Namespace, kept: Checkpoint) -> None:
    gain, whole = gain_over(resolve_policy(name), options, kept)
    flop_gain, flop = gain_over(spec_for_built_in(name, {"fixed_streets": "flop"}), options, kept)
    preflop_gain, _ = gain_over(spec_for_built_in(name, {"fixed_streets": "preflop"}), options, kept)
    rows = (
        ("on every street", gain, "+2 to +4"),
        ("before the flop alone", preflop_gain, "+1.8"),
        ("on the flop alone", flop_gain, "-"),
        ("the flop's share", share_of(flop, whole, gain), "about 60%"),
    )
    print(f"\nstreet-sizing against {name}")
    for label, measured, claimed in rows:
        print(f"  {label:22} {measured!s:34} claimed: {claimed}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--field", default="league-100bb")
    parser.add_argument("--hands", type=int, default=60_000, help="for each of seven policies")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--checkpoint", type=Path, help="keep sittings here, and reuse those it has")
    options = parser.parse_args()
    print(f"{options.hands:,} hands each in {options.field}, seed {options.seed}; bb/100 with 95% intervals")
    with TemporaryDirectory() as scratch:
        kept = Checkpoint(options.checkpoint or Path(scratch, "sittings.jsonl"), say)
        for name in ("min-raise", "pot-size"):
            measure(name, options, kept)


if __name__ == "__main__":
    main()
