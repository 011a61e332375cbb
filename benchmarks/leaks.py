"""Whether `sixmax leaks` finds a planted leak and its cost, and whether other claims hold on fresh hands.

    python benchmarks/leaks.py FOLDER [--field F] [--hands N] [NAME...]

A name is a planted leak, which is a class below, or a built-in policy. Each plays a duel with `default`.
A planted leak must come first, with a cost within a factor of two of the duel's; one of five may miss.
A built-in policy's leaks are costed again on other deals, and each must agree within the two intervals.
FOLDER keeps the hands, so a later run plays only what is missing. Exits 1 if a target is missed.
"""

import argparse
import math
import sys
from pathlib import Path

from sixmax import (
    Decision,
    DecisionIntent,
    DecisionSnapshot,
    Range,
    ask_policy,
    bet_pot,
    check_or_call,
    check_or_fold,
    classify,
    read_hands,
)
from sixmax.lab.duel.checkpoint import Checkpoint, sitting_digest
from sixmax.lab.duel.pairing import sitting_sizes
from sixmax.lab.duel.simulation import Simulation
from sixmax.lab.duel.verdict import add_up
from sixmax.lab.interval import WinRate
from sixmax.lab.parallel import LocalRunner
from sixmax.lab.study.leaks.pricing import Priced, price_hands, sampling_for
from sixmax.lab.study.leaks.ranking import Ledger, find_leaks
from sixmax.simulator.tally import Sitting, Tally
from sixmax_actors.policy.loader import resolve_policy

SEED, FRESH_SEED = 20261230, 20261231


class Planted:
    """`default`, but for one habit on one street, which `leaks` should name by this action."""

    street: str
    action: str

    def habit(self, turn: DecisionSnapshot) -> DecisionIntent | None:
        raise NotImplementedError

    def decide(self, snapshot: DecisionSnapshot) -> Decision:
        habit = self.habit(snapshot) if snapshot.street == self.street else None
        return habit or (yield from ask_policy(snapshot))


class CallsEveryTurnBet(Planted):
    street, action = "turn", "call"

    def habit(self, turn: DecisionSnapshot) -> DecisionIntent | None:
        return check_or_call(turn) if turn.to_call else None


class NeverValueBetsRiver(Planted):
    street, action = "river", "check"

    def habit(self, turn: DecisionSnapshot) -> DecisionIntent | None:
        value = classify(turn.hole, turn.board).at_least("second_pair")
        return check_or_call(turn) if value and not turn.to_call else None


class FoldsToFlopBets(Planted):
    street, action = "flop", "fold"

    def habit(self, turn: DecisionSnapshot) -> DecisionIntent | None:
        strong = classify(turn.hole, turn.board).at_least("two_pair")
        return check_or_fold(turn) if turn.to_call and not strong else None


class BluffsEveryRiver(Planted):
    street, action = "river", "raise"

    def habit(self, turn: DecisionSnapshot) -> DecisionIntent | None:
        paired = classify(turn.hole, turn.board).at_least("underpair")
        return None if paired or turn.to_call else bet_pot(turn, 1)


class PlaysTooFewHands(Planted):
    street, action = "preflop", "fold"
    playable = Range("10%")

    def habit(self, turn: DecisionSnapshot) -> DecisionIntent | None:
        return None if turn.hole in self.playable else check_or_fold(turn)


PLANTED = {leak.__name__: leak for leak in Planted.__subclasses__()}


class Trial:
    def __init__(self, folder: Path, field: str, hands: int, workers: int | None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._field, self._sizes = folder, field, sitting_sizes(hands)
        self._simulation = Simulation(LocalRunner(workers), Checkpoint(folder / "checkpoint", print))

    def play(self, name: str, seed: int) -> tuple[list[Tally], list[Path]]:
        policy = resolve_policy(f"{__file__}:{name}" if name in PLANTED else name)
        sittings = [Sitting(policy, self._field, seed, *each) for each in enumerate(self._sizes)]
        files = [self._folder / f"{name}-{sitting_digest(sitting)}.jsonl" for sitting in sittings]
        played = self._simulation.play(name, [[each] for each in sittings], [[file] for file in files])
        return [outcome.tally for _, [outcome] in sorted(played, key=lambda pair: pair[0])], files

    def priced(self, name: str, seed: int) -> Priced:
        hands = list(read_hands(*self.play(name, seed)[1]))
        return price_hands(((hand, hand.decisions) for hand in hands), sampling_for(hands))

    def behind_default(self, name: str, seed: int) -> WinRate:
        pairs = list(zip(self.play("default", seed)[0], self.play(name, seed)[0], strict=True))
        match = add_up(self._field, ("default", name), pairs)
        return WinRate(match.diff_bb_per_100, match.ci95)

    def finds(self, name: str) -> bool:
        duel, found = self.behind_default(name, SEED), find_leaks(self.priced(name, SEED))
        print(f"{name}: a duel measures {duel}")
        for leak in found:
            print(f"    {WinRate(leak.cost_bb_per_100, leak.ci95)}  {leak.situation}. {leak.advice}")
        first = bool(found) and (found[0].street, found[0].action) == (
            PLANTED[name].street,
            PLANTED[name].action,
        )
        return first and duel.bb_per_100 / 2 <= found[0].cost_bb_per_100 <= 2 * duel.bb_per_100

    def holds_up(self, name: str) -> bool:
        ledger, fresh = Ledger(self.priced(name, SEED)), Ledger(self.priced(name, FRESH_SEED))
        costs = [(each, ledger.cost(each), fresh.cost(each)) for each in ledger.leaking()]
        claimed = sum(cost.value for _, cost, _ in costs)
        print(f"{name}: {len(costs)} leaks, of {claimed:.1f} in all")
        for situation, cost, again in costs:
            both = f"{cost.value:.1f} ±{cost.margin:.1f}, fresh {again.value:.1f} ±{again.margin:.1f}"
            print(f"    {both}  {ledger.leak(situation).situation}")
        if name != "default":
            print(f"    On the fresh deals, `default` beats it by {self.behind_default(name, FRESH_SEED)}")
        return all(abs(a.value - b.value) <= math.hypot(a.margin, b.margin) for _, a, b in costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=[*PLANTED, "default", "value"])
    parser.add_argument("--field", default="league")
    parser.add_argument("--hands", type=int, default=4000)
    parser.add_argument("--workers", type=int)
    options = parser.parse_intermixed_args()
    trial = Trial(options.folder, options.field, options.hands, options.workers)
    found = [trial.finds(name) for name in options.names if name in PLANTED]
    held = [trial.holds_up(name) for name in options.names if name not in PLANTED]
    print(f"Found {sum(found)} of {len(found)} planted leaks. Claims held for {sum(held)} of {len(held)}.")
    sys.exit(5 * sum(found) < 4 * len(found) or not all(held))


if __name__ == "__main__":
    main()
