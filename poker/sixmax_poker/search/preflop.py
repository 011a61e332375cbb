"""Showdowns from before the flop, from a Monte Carlo table that is built once.

A "run-out" here is a class of boards on which the hero's hand ends about equally strong. Keeping the
classes apart keeps what multiway equity depends on: a hand that beats one opponent tends to beat the next.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.buckets import BUCKETS, PREFLOP_BUCKETS
from sixmax_poker.cards.deck import COMBO_CLASS, combo_index
from sixmax_poker.cards.evaluator import card_set, combo_cards, join, overlap, rank_of
from sixmax_poker.compiled.cache import built_once
from sixmax_poker.compiled.jit import jit
from sixmax_poker.model.action_model import Floats
from sixmax_poker.search.showdowns import Showdowns
from sixmax_schemas.equity import COMBOS

_CLASSES = 169
_RUNOUTS = 16
_BOARDS = 16_000


@jit
def _count(
    boards: NDArray[np.int64],
    heroes: NDArray[np.int64],
    buckets: NDArray[np.uint8],
    by_bucket: NDArray[np.int64],
) -> Floats:
    """Half-pots won, met and tied, by [class, which, bucket, run-out]. A board deals one combo a class."""
    counts = np.zeros((_CLASSES, 3, BUCKETS, _RUNOUTS), np.float32)
    ranks, bits = np.empty(COMBOS, np.int64), np.empty(COMBOS, np.int64)
    ends = np.zeros(BUCKETS + 1, np.int64)
    for place in range(COMBOS):
        bits[place] = combo_cards(by_bucket[place])[1]
        ends[buckets[by_bucket[place]] + 1] = place + 1
    on_board = np.empty((3, BUCKETS), np.int64)
    for deal in range(len(boards)):
        board = card_set(boards[deal])
        for place in range(COMBOS):
            ranks[place] = rank_of(join(board, combo_cards(by_bucket[place])))
        for hand in range(_CLASSES):
            hole = combo_cards(heroes[hand, deal % heroes.shape[1]])
            if overlap(board, hole):
                continue
            hero, gone, strength = rank_of(join(board, hole)), join(board, hole)[1], 0.0
            for bucket in range(BUCKETS):
                beaten = tied = met = 0
                for place in range(np.uint64(ends[bucket]), np.uint64(ends[bucket + 1])):
                    free = bits[place] & gone == 0
                    beaten += free & (hero > ranks[place])
                    tied += free & (hero == ranks[place])
                    met += free
                won = 2 * beaten + tied
                on_board[0, bucket], on_board[1, bucket], on_board[2, bucket] = won, 2 * met, 2 * tied
                strength += won / (2 * met * BUCKETS) if met else 1 / BUCKETS
            runout = min(int(strength * _RUNOUTS), _RUNOUTS - 1)
            for kind in range(3):
                for bucket in range(BUCKETS):
                    counts[hand, kind, bucket, runout] += on_board[kind, bucket]
    return counts


def _build_counts(buckets: NDArray[np.uint8]) -> Floats:
    # The legacy generator's stream is frozen, so every machine and NumPy release builds the same table.
    boards = np.random.RandomState(1).random_sample((_BOARDS, 52)).argsort(axis=1)[:, :5].copy()
    heroes = np.array([np.resize(np.flatnonzero(hand == COMBO_CLASS), 12) for hand in range(_CLASSES)])
    return _count(boards, heroes, buckets, np.argsort(buckets, kind="stable"))


@cache
def _table() -> tuple[Floats, Floats, Floats, Floats]:
    """By class: P(run-out), how much likelier each bucket makes it, the hero's share, and P(tie)."""
    counts = built_once(_build_counts, PREFLOP_BUCKETS)
    won, met, tied = counts[:, 0], counts[:, 1], counts[:, 2]
    p_runout = met.sum(axis=1) / met.sum(axis=(1, 2))[:, None]
    given_bucket = met / np.maximum(met.sum(axis=2, keepdims=True), 1)
    lift = given_bucket / np.maximum(p_runout[:, None], 1e-9)
    per_meeting = np.maximum(met, np.float32(1))
    return p_runout, lift, (won / per_meeting).astype(np.float32), (tied / per_meeting).astype(np.float32)


def preflop_showdowns(hole: tuple[int, ...], ranges: Floats) -> Showdowns:
    p_runout, lift, wins, ties = (part[COMBO_CLASS[combo_index(*hole)]] for part in _table())
    by_bucket = np.array([np.bincount(PREFLOP_BUCKETS, weights, BUCKETS) for weights in ranges], np.float32)
    no_steps = np.zeros((0, BUCKETS, BUCKETS, _RUNOUTS), np.float32)
    wins, ties = np.tile(wins, (len(ranges), 1, 1, 1)), np.tile(ties, (len(ranges), 1, 1))
    return Showdowns(p_runout, _RUNOUTS, by_bucket[:, :, None] * lift, wins, ties, no_steps)
