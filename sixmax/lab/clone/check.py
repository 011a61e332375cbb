"""Plays the clones, to set their frequencies and the hero's win rate beside the real ones."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random

import msgspec
import numpy as np

from sixmax.lab.clone.field import Cloned
from sixmax.lab.duel.pairing import USUAL_SITTING_HANDS
from sixmax.lab.interval import Ratio, WinRate, win_rate
from sixmax.lab.parallel import JobRunner
from sixmax.simulator.fields import Field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.luck import seen_luck
from sixmax.simulator.rules import BIG_BLIND, SMALL_BLIND, Hand
from sixmax.simulator.sitting import Played, run_sitting
from sixmax.simulator.tally import Sitting
from sixmax_poker.compiled.rng import stream_seed
from sixmax_poker.equity.all_in import adjusted_profit
from sixmax_poker.model.counts import SIZE, Stat, count_into, hands_dealt, rate
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import POSITIONS_BY_TABLE_SIZE
from sixmax_schemas.requests import PolicySpec

STATS = {
    "vpip": Stat.VPIP,
    "pfr": Stat.PFR,
    "three_bet": Stat.THREE_BET,
    "aggression": Stat.AGGRESSION,
    "fold_to_bet": Stat.FOLD_TO_BET,
}

_LEAST_SITTINGS = 10

Counts = dict[str, list[float]]


class Frequencies(msgspec.Struct, frozen=True):
    """Of one kind of opponent, in percent by the keys of `STATS`. None is a thing that never came up."""

    name: str
    players: int
    hands: int
    real: dict[str, float | None]
    cloned: dict[str, float | None]


class _Job(msgspec.Struct):
    field: Field
    policy: PolicySpec | None
    seed: int
    index: int
    hands: int


class _Result(msgspec.Struct):
    counts: Counts
    """By kind."""
    chips: float
    """The hero's, less luck."""


def recorded_rate(hands: Iterable[FinishedHand]) -> WinRate | None:
    """The hero's, less luck, as the report counts it."""
    ratio = Ratio()
    for hand in hands:
        if (profit := adjusted_profit(hand)) is not None:
            ratio.add(100 * (profit - seen_luck(hand)) / hand.big_blind)
    margin = ratio.margin()
    return None if margin is None else WinRate(ratio.value, (ratio.value - margin, ratio.value + margin))


def play_clones(
    field: Field,
    policy: PolicySpec | None,
    hands: int,
    seed: int,
    runner: JobRunner,
    on_hands: Callable[[int], None],
) -> tuple[Counts, WinRate | None]:
    """The clones' counts by kind, and the policy's win rate. With no policy, another clone has its seat."""
    sittings = max(math.ceil(hands / USUAL_SITTING_HANDS), min(_LEAST_SITTINGS, hands))
    sizes = [len(range(index, hands, sittings)) for index in range(sittings)]
    jobs = [_Job(field, policy, stream_seed("clone", seed), index, size) for index, size in enumerate(sizes)]
    counts, chips = dict[str, list[float]](), [0.0] * sittings
    for job, result in runner(_play, jobs):
        counts = {kind: _summed([counts, result.counts], [kind]) for kind in {*counts, *result.counts}}
        chips[job.index] = result.chips
        on_hands(job.hands)
    return counts, win_rate(chips, sizes) if policy and hands else None


def _play(job: _Job) -> _Result:
    counts: Counts = {}
    if job.policy is None:
        for hand, kinds in islice(_clones_alone(job.field, f"{job.seed}/{job.index}"), job.hands):
            _count(counts, hand, kinds)
        return _Result(counts, 0.0)

    def count(played: Played) -> None:
        _count(counts, played.hand, [bot.kind if bot else "" for bot in played.lineup.bots])

    tally = run_sitting(Sitting(job.policy, job.field, job.seed, job.index, job.hands), count)
    return _Result(counts, tally.less_luck().chips)


def _clones_alone(field: Field, seed: str) -> Iterator[tuple[Hand, list[str]]]:
    rng = Random(seed)
    for lineup in lineups(field, seed):
        stand_in, hand = field.newcomer(rng, ()), Hand(lineup.stacks, lineup.button, lineup.deal)
        bots, names = [bot or stand_in for bot in lineup.bots], lineup.names
        while hand.actor is not None:
            hand.act(*bots[hand.actor].act(hand, lineup.seed, names))
        yield hand, [bot.kind for bot in bots]


def _count(counts: Counts, hand: Hand, kinds: Sequence[str]) -> None:
    positions = zip(hand.order, POSITIONS_BY_TABLE_SIZE[len(hand.order)], strict=True)
    players = tuple(
        HandPlayer(seat, kinds[seat], at, hand.start_stacks[seat], None) for seat, at in positions
    )
    seen = FinishedHand(
        hand_id="",
        small_blind=SMALL_BLIND,
        big_blind=BIG_BLIND,
        players=players,
        moves=tuple(hand.moves),
        board=(),
        pot=0,
    )
    count_into(counts, seen)


def frequencies(cloned: Cloned, real: Counts, played: Counts) -> list[Frequencies]:
    """Everyone together, and then each kind."""

    def row(name: str, kinds: Sequence[str]) -> Frequencies:
        players = [player for kind in kinds for player in cloned.players[kind]]
        theirs, clones = _summed([real], players), _summed([played], kinds)
        return Frequencies(
            name, len(players), round(hands_dealt(theirs)), _percents(theirs), _percents(clones)
        )

    return [row("everyone", list(cloned.players)), *(row(kind, [kind]) for kind in cloned.players)]


def _summed(tables: Sequence[Mapping[str, list[float]]], keys: Sequence[str]) -> list[float]:
    rows = [table[key] for table in tables for key in keys if key in table]
    return list(np.reshape(rows, (-1, SIZE)).sum(axis=0).tolist())


def _percents(counts: Sequence[float]) -> dict[str, float | None]:
    shares = {key: rate(counts, stat).raw for key, stat in STATS.items()}
    return {key: None if share is None else round(100 * share, 1) for key, share in shares.items()}
