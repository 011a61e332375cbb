"""Whether `tune` finds a gain that is there, and claims none that is not.

    python benchmarks/tune_trials.py recovery
    python benchmarks/tune_trials.py false-gains

`recovery` spoils two parameters of `value`, tunes them, and measures on fresh deals how much of the loss came
back. `false-gains` tunes a parameter that only reseeds a coin: the candidates play differently, and are all
exactly as good.
"""

import argparse

from msgspec.structs import replace

from sixmax.lab.duel.pairing import Duel
from sixmax.lab.duel.simulation import Simulation
from sixmax.lab.duel.tune import tune
from sixmax.lab.interval import WinRate, ratio_with_margin
from sixmax.lab.parallel import LocalRunner
from sixmax.simulator.fields import get_field
from sixmax_actors.policy.loader import as_installed, resolve_policy, spec_for_built_in
from sixmax_schemas.requests import PolicySpec

SPOILT = {"bet_above": 0.1, "big_bet": 0.3}
GRID = {"bet_above": [0.1, 0.4, 0.7, 0.95], "big_bet": [0.3, 1.0, 2.0]}
COIN = """
import random, sixmax

class Coin:
    def __init__(self, salt: int = 0):
        self.salt = salt

    def decide(self, snapshot):
        bet = random.Random(snapshot.seed + self.salt).choice([0.5, 2.0])
        return sixmax.ask_policy(snapshot, "value", bet=bet, big_bet=bet, trials=200)
"""


def tuned(policy: PolicySpec, grid: dict, options: argparse.Namespace, seed: int):
    return tune(
        policy,
        grid,
        Simulation(LocalRunner(options.workers)),
        field=get_field("league"),
        guards=[get_field("hostile")],
        hands=options.hands,
        search_hands=4 * options.hands,
        seed=seed,
    )


def recovery(options: argparse.Namespace) -> None:
    spoilt = spec_for_built_in("value", SPOILT)
    found = tuned(spoilt, GRID, options, options.seed)
    print(f"from {SPOILT} to {found.params}", flush=True)
    gains = []
    for name, policy in (
        ("value", resolve_policy("value")),
        ("tuned", spec_for_built_in("value", found.params)),
    ):
        duel = Duel(policy, spoilt, hands=options.check_hands, seed=options.seed)
        verdict = duel.run(options.workers)
        print(f"{name} over the spoilt one: {WinRate(verdict.diff_bb_per_100, verdict.ci95)} bb/100")
        gains.append([a.less_luck().chips - b.less_luck().chips for _, a, b in duel.played()])
    share, margin = ratio_with_margin(gains[1], gains[0])
    print(f"won back {share:.0%} ({share - margin:.0%} to {share + margin:.0%}) of the loss")


def false_gains(options: argparse.Namespace) -> None:
    coin = as_installed(replace(resolve_policy("value"), name="coin.py:Coin", source=COIN))
    runs = [tuned(coin, {"salt": [1, 2, 3, 4]}, options, options.seed + run) for run in range(options.runs)]
    covered = sum(found.confirmation.outcome == "undecided" for found in runs)
    print(f"{sum(found.improved for found in runs)} of {len(runs)} claimed a gain; {covered} were undecided")


def main() -> None:
    trials = {"recovery": recovery, "false-gains": false_gains}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("trial", choices=trials)
    parser.add_argument("--hands", type=int, default=6000, help="as for tune")
    parser.add_argument("--check-hands", type=int, default=12_000, help="for recovery's fresh deals")
    parser.add_argument("--runs", type=int, default=20, help="of false-gains")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    trials[options.trial](options)


if __name__ == "__main__":
    main()
