"""The hands of a sitting, drawn from its seed alone, so that every policy meets the same ones."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from sixmax.simulator.fields import Field, HouseBot
from sixmax.simulator.fields.field import draw_stack
from sixmax.simulator.rules import SEATS, Deal, next_button, shuffle

HERO = "hero"


class Lineup(NamedTuple):
    """Everything about a hand that is settled before the first action."""

    table_id: str
    hand_id: str
    hero_seat: int
    bots: Sequence[HouseBot | None]
    """By seat."""
    stacks: Sequence[int]
    """By seat; 0 for an empty one."""
    button: int
    deal: Deal
    seed: int
    """For the bots' random numbers."""

    @property
    def names(self) -> list[str]:
        return [
            bot.name if bot else HERO if seat == self.hero_seat else "" for seat, bot in enumerate(self.bots)
        ]


def lineups(field: Field, seed: int | str, opponents: Sequence[HouseBot] | None = None) -> Iterator[Lineup]:
    """Endless hands. Stacks are drawn afresh for each, since carried ones would let two runs drift apart.

    Given `opponents`, those sit for good with their own stacks, and only the hero's depth is the field's.
    """
    rng = Random(seed)
    stacks_bb = {kind.name: kind.stack_bb for kind in field.opponents}
    while True:
        table_id = _new_id(rng)
        seated = field.table(rng) if opponents is None else opponents
        hero_seat, *seats = rng.sample(range(SEATS), SEATS)
        by_seat = dict(zip(seats, seated, strict=False))
        button = rng.randrange(SEATS)
        while True:
            bots = [by_seat.get(seat) for seat in range(SEATS)]
            if opponents is None:
                stacks = [draw_stack(stacks_bb[bot.kind], rng) if bot else 0 for bot in bots]
            else:
                stacks = [bot.stack if bot else 0 for bot in bots]
            stacks[hero_seat] = draw_stack(field.hero_stack_bb, rng)
            button = next_button(stacks, button)
            yield Lineup(
                table_id, _new_id(rng), hero_seat, bots, stacks, button, shuffle(rng), rng.getrandbits(63)
            )
            if opponents is None:
                if rng.random() < field.move_probability:
                    break
                _come_and_go(field, rng, by_seat, seats[: len(seated) if field.table_sizes else field.seats])


def _new_id(rng: Random) -> str:
    return f"{rng.getrandbits(64):016x}"


def _come_and_go(field: Field, rng: Random, by_seat: dict[int, HouseBot], seats: Sequence[int]) -> None:
    for seat in seats:
        if seat not in by_seat:
            if rng.random() < field.join_probability:
                by_seat[seat] = field.newcomer(rng, (), list(by_seat.values()))
        elif rng.random() < field.leave_probability and len(by_seat) > 1:
            del by_seat[seat]
