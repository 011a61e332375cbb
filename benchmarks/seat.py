"""What decides the seat rules: the win rate by own stack and by table, and the time that a move costs.

    python benchmarks/seat.py depth --checkpoint seat.jsonl
    python benchmarks/seat.py tables bank spells --sittings 12 --checkpoint seat.jsonl

Final scores vary too much to show a seat rule's worth, so this measures its parts. The rates have the luck of
the cards taken out, and those that differ only in the hero's stack are from the same deals.
"""

import argparse
from itertools import groupby
from pathlib import Path
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from sixmax.arena.settings import QUEUE_S
from sixmax.cli.simulating import simulating
from sixmax.lab.interval import ratio_with_margin, win_rate
from sixmax.lab.season.day import HOUR_S, Day, Season, Setup
from sixmax.simulator.fields import Field, get_field
from sixmax.simulator.fields.field import Presets
from sixmax.simulator.rules import BIG_BLIND
from sixmax.simulator.sitting import Played
from sixmax.simulator.tally import Sitting
from sixmax_actors.policy.loader import resolve_policy
from sixmax_schemas.config import SeatRules

FULL_BB = 250.0
DEEP_BB = 1000.0
RECOVERED_BB = 150.0
SPELLS_PER_SITTING = 4


def compare(arms: dict[str, Field], options: argparse.Namespace) -> list[list[float]]:
    """Prints each arm's rate and its difference from the first's. Returns bb a hand, by sitting and arm."""
    hands = [options.sitting_hands] * options.sittings
    groups = [
        [Sitting(options.policy, field, options.seed, index, size) for field in arms.values()]
        for index, size in enumerate(hands)
    ]
    with simulating(options.workers, options.checkpoint, None, None) as simulation:
        played = dict(simulation.play("Sittings", groups))
    rows = [[each.tally.less_luck().chips for each in played[index]] for index in sorted(played)]
    for place, name in enumerate(arms):
        rate = win_rate([row[place] for row in rows], hands)
        difference = win_rate([row[place] - row[0] for row in rows], hands)
        print(f"  {name:16}{rate!s:32}{difference if place else ''}")
    return [[chips / BIG_BLIND / options.sitting_hands for chips in row] for row in rows]


def by_depth(field: Field, depths_bb: list[float]) -> dict[str, Field]:
    return {f"{depth:g} bb": replace(field, hero_stack_bb=depth) for depth in (FULL_BB, *depths_bb)}


def staying(options: argparse.Namespace) -> Setup:
    rules = SeatRules(top_up=False, bank=False, change_table=False)
    return Setup(policy=options.policy, field=options.field, seed=options.seed, days=1 / 3, seat=rules)


def stack_bb(played: Played) -> float:
    return played.lineup.stacks[played.lineup.hero_seat] / BIG_BLIND


def spell(setup: Setup, number: int) -> list[float]:
    """The stack in each hand, from the buy-in until it has recovered or the seat is gone."""
    _, at_first_table = next(groupby(Day(setup, Season(number=number)).hands(), lambda p: p.lineup.table_id))
    stacks = []
    for played in at_first_table:
        if stack_bb(played) >= RECOVERED_BB:
            break
        stacks.append(stack_bb(played))
    return stacks


def depth(options: argparse.Namespace) -> None:
    """The win rate by stack, and then what one top-up gains: the losses of a short spell, less a move's cost.

    Each sitting's rates price spells of their own, so the interval allows for the error in both. A stack
    under the least measured one loses only as much as that, which understates the gain.
    """
    depths = sorted(options.depths, reverse=True)
    rates = compare(by_depth(options.field, depths), options)
    setup = staying(options)
    move_hands = fmean(QUEUE_S) * setup.hands_per_hour / HOUR_S + 0.5
    print(f"  a move takes the time of {move_hands:.2f} hands")
    for start_bb in options.top_ups:
        short, gains, lengths = replace(setup, buy_in=round(start_bb * BIG_BLIND)), [], []
        for index, row in enumerate(rates):
            spells = [spell(short, index * SPELLS_PER_SITTING + n) for n in range(SPELLS_PER_SITTING)]
            stacks = [stack for each in spells for stack in each]
            lost = (row[0] - np.interp(stacks, [*depths[::-1], FULL_BB], row[::-1])).sum()
            gains.append(lost / SPELLS_PER_SITTING - move_hands * row[0])
            lengths.append(len(stacks) / SPELLS_PER_SITTING)
        gain, margin = ratio_with_margin(gains, [1] * len(gains))
        print(f"  a top-up at {start_bb:g} bb gains {gain:+.1f} +- {margin:.1f} bb", end=", ")
        print(f"and spares a spell of {fmean(lengths):.0f} hands")


def tables(options: argparse.Namespace) -> None:
    usual = replace(options.field, hero_stack_bb=FULL_BB)
    others = tuple(kind for kind in usual.opponents if not isinstance(kind, Presets))
    compare({"the usual mix": usual, "no presets": replace(usual, opponents=others)}, options)


def bank(options: argparse.Namespace) -> None:
    """Beside one of `venue`'s winners, who covers a deep stack."""
    kinds = tuple(
        replace(kind, at_least=1, stack_bb=DEEP_BB) if kind.name == "winner" else kind
        for kind in options.field.opponents
    )
    compare(by_depth(replace(options.field, opponents=kinds, short_probability=0.0), [DEEP_BB]), options)


def spells(options: argparse.Namespace) -> None:
    """How often a bot with chips to spare, and with every rule off, gets short."""
    days = (Day(staying(options), Season(number=n, balance=10**6)) for n in range(options.sittings))
    runs = [list(map(stack_bb, day.hands())) for day in days]
    hands = sum(map(len, runs))
    for depth_bb in options.depths:
        shorts = [[stack < depth_bb for stack in run] for run in runs]
        count = sum(short for run in shorts for short, _ in groupby(run))
        print(f"  under {depth_bb:g} bb: {count} spells, {sum(map(sum, shorts))} of {hands:,} hands")


def main() -> None:
    parts = {part.__name__: part for part in (depth, tables, bank, spells)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--policy", type=resolve_policy, default="default")
    parser.add_argument("--field", type=get_field, default="venue")
    parser.add_argument("--depths", type=float, nargs="+", default=[150.0, 100.0, 75.0, 50.0], help="in bb")
    parser.add_argument("--top-ups", type=float, nargs="*", default=[75.0, 50.0], help="stacks, in bb")
    parser.add_argument("--sittings", type=int, default=30)
    parser.add_argument("--sitting-hands", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1601)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--checkpoint", type=Path)
    options = parser.parse_args()
    for name in options.parts:
        print(f"{name}: {options.policy.version} in {options.field.name}")
        parts[name](options)


if __name__ == "__main__":
    main()
