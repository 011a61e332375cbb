"""How each opponent's buckets fare against the hero's hand on each run-out.

Every array ends in the run-outs, so that the search's inner loops run along them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.buckets import BUCKETS, SCRATCH_SIZE, fill_buckets, fill_ranks
from sixmax_poker.cards.evaluator import add_card, card_set, join, rank_of
from sixmax_poker.compiled.jit import jit, kernel
from sixmax_poker.model.action_model import Floats
from sixmax_poker.search.runouts import Cards, pick_rivers, pick_turns, sample_hands
from sixmax_schemas.equity import COMBOS

Buckets = NDArray[np.uint8]
_TINY = np.float32(1e-20)


class Showdowns(NamedTuple):
    p_runout: Floats
    """Of each run-out, before card removal. Those that share the next card are neighbours."""
    per_card: int
    """How many run-outs share the next card."""
    ranges: Floats
    """By [opponent, bucket, run-out]: the weight that the run-out leaves possible."""
    wins: Floats
    """By [opponent, streets ahead, bucket, run-out]: the hero's share at showdown."""
    ties: Floats
    """By [opponent, bucket, run-out]: the probability of a tie, which `wins` counts at half."""
    steps: Floats
    """By [streets ahead, bucket, next bucket, run-out]: where the only opponent's hands go, or empty."""


@kernel
def _fill_wins(
    weights: Floats, ranks: NDArray[np.int16], hero: int, buckets: Buckets, met: Floats, wins: Floats
) -> None:
    """One run-out's weight and the hero's share, by bucket."""
    for bucket in range(BUCKETS):
        met[bucket] = wins[bucket] = 0
    for combo in range(COMBOS):
        rank = ranks[combo]
        weight = weights[combo] if rank else np.float32(0)
        met[buckets[combo]] += weight
        wins[buckets[combo]] += weight * np.float32((hero > rank) + (hero >= rank))
    for bucket in range(BUCKETS):
        wins[bucket] /= 2 * met[bucket] + _TINY


@kernel
def _add_ties(
    weights: Floats, ranks: NDArray[np.int16], hero: int, buckets: Buckets, met: Floats, ties: Floats
) -> None:
    for combo in range(COMBOS):
        if ranks[combo] == hero:
            ties[buckets[combo]] += weights[combo] / (met[buckets[combo]] + _TINY)


@kernel
def _add_step(
    weights: Floats, ranks: NDArray[np.int16], before: Buckets, after: Buckets, met: Floats, step: Floats
) -> None:
    for combo in range(COMBOS):
        if ranks[combo]:
            step[before[combo], after[combo]] += weights[combo] / (met[before[combo]] + _TINY)


@jit
def _runouts(board: Cards, hole: Cards, ranges: Floats, turns: int, rivers: int) -> tuple[Cards, Floats]:
    """A row of cards to come, and a probability, for each run-out."""
    to_come = 5 - len(board)
    cards, p_runout = np.zeros((turns * rivers, to_come), np.int64), np.ones(turns * rivers, np.float32)
    if to_come == 0:
        return cards, p_runout
    hands, known, held = sample_hands(ranges), card_set(board), card_set(hole)
    turn_cards, p_turn = np.empty(turns, np.int64), np.ones(turns, np.float32)
    river_cards, p_river = np.empty(rivers, np.int64), np.ones(rivers, np.float32)
    if to_come == 2:
        pick_turns(known, held, hands, turn_cards, p_turn)
    for turn in range(turns):
        four = add_card(known, turn_cards[turn]) if to_come == 2 else known
        pick_rivers(four, held, hands, river_cards, p_river)
        for river in range(rivers):
            runout = turn * rivers + river
            cards[runout, 0] = turn_cards[turn]
            cards[runout, -1] = river_cards[river]
            p_runout[runout] = p_turn[turn] * p_river[river]
    return cards, p_runout


@jit
def postflop_showdowns(
    board: Cards, hole: Cards, ranges: Floats, turns: int, rivers: int, look_ahead: bool
) -> Showdowns:
    """`turns` and `rivers` say how many of each to pick, and are 1 for a card that is out already."""
    cards, p_runout = _runouts(board, hole, ranges, turns, rivers)
    runouts, to_come = cards.shape
    streets = to_come + 1 if look_ahead else 1
    weights = np.empty((len(ranges), BUCKETS, runouts), np.float32)
    wins = np.empty((len(ranges), streets, BUCKETS, runouts), np.float32)
    ties = np.zeros((len(ranges), BUCKETS, runouts), np.float32)
    steps = np.zeros((streets - 1, BUCKETS, BUCKETS, runouts), np.float32)

    ranks, scratch = np.empty(COMBOS, np.int16), np.zeros(SCRATCH_SIZE, np.int64)
    buckets = np.empty((3, COMBOS), np.uint8)
    met, won = np.empty(BUCKETS, np.float32), np.empty(BUCKETS, np.float32)
    known = card_set(board)
    fill_buckets(known, to_come > 0, ranks, buckets[0], scratch)
    for runout in range(runouts):
        if streets == 3 and runout % rivers == 0:
            fill_buckets(add_card(known, cards[runout, 0]), True, ranks, buckets[1], scratch)
        five = join(known, card_set(cards[runout]))
        if streets > 1:
            fill_buckets(five, False, ranks, buckets[to_come], scratch)
        elif to_come:
            fill_ranks(five, ranks)
        hero = rank_of(join(five, card_set(hole)))
        for opponent in range(len(ranges)):
            for ahead in range(streets):
                _fill_wins(ranges[opponent], ranks, hero, buckets[ahead], met, won)
                for bucket in range(BUCKETS):
                    wins[opponent, ahead, bucket, runout] = won[bucket]
                    if ahead == 0:
                        weights[opponent, bucket, runout] = met[bucket]
                if len(ranges) > 1:
                    _add_ties(ranges[opponent], ranks, hero, buckets[0], met, ties[opponent, :, runout])
                if ahead < streets - 1:
                    step = steps[ahead, :, :, runout]
                    _add_step(ranges[opponent], ranks, buckets[ahead], buckets[ahead + 1], met, step)
    return Showdowns(p_runout, rivers if to_come == 2 else 1, weights, wins, ties, steps)
