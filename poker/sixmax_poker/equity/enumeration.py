"""Exact equity by enumeration, for spots that have few enough showdowns. Work is counted in hands ranked.

equity = sum over deals and boards of weight * share / sum of weight
"""

from collections.abc import Callable, Iterator
from math import prod

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.boards import Boards, count_boards, every_board
from sixmax_poker.cards.deck import COMBO_CARDS
from sixmax_poker.cards.evaluator import CardSet, combo_cards, join, overlap, rank_of
from sixmax_poker.cards.ranking import BEST_RANK
from sixmax_poker.compiled.jit import inline, jit, kernel
from sixmax_poker.equity.sampling import hero_shares
from sixmax_poker.equity.spot import EquitySpot
from sixmax_poker.equity.versus import opposing_weight, showdowns
from sixmax_schemas.pieces import WHOLE_POT

_SWEEP_WORK = 5000
"""For each board."""
_WORK_PER_BATCH = 2_000_000
_MAX_DEALS = 200_000
_CARD_MASKS = (1 << COMBO_CARDS).sum(axis=1)


class _OutOfTime(Exception):
    pass


def enumerate_equity(
    spot: EquitySpot, max_work: int, out_of_time: Callable[[], bool]
) -> tuple[float, int] | None:
    """The equity and the number of showdowns behind it; None if that takes too much work or time."""
    count = _sweep_range if len(spot.sizes) == 2 and prod(spot.sizes) > _SWEEP_WORK else _play_each_deal
    try:
        counted = count(spot, max_work // count_boards(spot.board, len(spot.out)), out_of_time)
    except _OutOfTime:
        # The boards come in order, so those done so far are no fair sample.
        return None
    if counted is None:
        return None
    equity, deals = counted
    return min(max(equity, 0.0), 1.0), deals * _boards_per_deal(spot)


def _boards_per_deal(spot: EquitySpot) -> int:
    return count_boards(spot.board, len(spot.dead) + 2 * len(spot.sizes))


def _boards(spot: EquitySpot, work_per_board: int, out_of_time: Callable[[], bool]) -> Iterator[Boards]:
    for number, boards in enumerate(
        every_board(spot.board, spot.out, _WORK_PER_BATCH // (work_per_board + 256) + 1)
    ):
        if number and out_of_time():
            raise _OutOfTime
        yield boards


def _sweep_range(
    spot: EquitySpot, work_per_board: int, out_of_time: Callable[[], bool]
) -> tuple[float, int] | None:
    """The equity and the number of deals, for two wide ranges."""
    hero, opponent = spot.weights
    # The sweep subtracts weights, and would lose the few that are left if the heavy hands all collide.
    precise = hero @ opposing_weight(opponent) > 1e-6 * hero.sum() * opponent.sum()
    if work_per_board < _SWEEP_WORK or not precise:
        return None
    won, met = showdowns(opponent, _boards(spot, _SWEEP_WORK, out_of_time), spot.dead)
    return float(hero @ won / (hero @ met)), round(opposing_weight((opponent > 0) * 1.0)[hero > 0].sum())


def _play_each_deal(
    spot: EquitySpot, work_per_board: int, out_of_time: Callable[[], bool]
) -> tuple[float, int] | None:
    """The equity and the number of deals."""
    listed = _list_deals(spot, min(_MAX_DEALS, work_per_board // len(spot.sizes)))
    if listed is None:
        return None
    deals, weights = listed
    if len(deals) == 0:
        raise spot.undealable()
    won = sum(_weight_won(boards, deals, weights) for boards in _boards(spot, deals.size, out_of_time))
    return won / (float(weights.sum()) * _boards_per_deal(spot)), len(deals)


def _list_deals(spot: EquitySpot, limit: int) -> tuple[NDArray[np.uint16], NDArray[np.float64]] | None:
    """Every deal as a row of combos, and its weight; None if there are more than `limit`."""
    deals, weights, held = np.empty((1, 0), np.uint16), np.ones(1), np.zeros(1, np.int64)
    for row in spot.weights:
        combos = np.flatnonzero(row).astype(np.uint16)
        if len(deals) * len(combos) > 8 * limit:
            return None
        deal, hand = np.nonzero(held[:, None] & _CARD_MASKS[combos] == 0)
        if len(deal) > limit:
            return None
        deals = np.column_stack((deals[deal], combos[hand]))
        weights = weights[deal] * (row[combos] / row.max())[hand]
        held = held[deal] | _CARD_MASKS[combos][hand]
    return np.ascontiguousarray(deals), weights


@jit
def _weight_won(boards: Boards, deals: NDArray[np.uint16], weights: NDArray[np.float64]) -> float:
    ranks, outcomes = np.empty((deals.shape[1], len(boards)), np.int16), np.empty(len(boards), np.uint8)
    return _play_deals(boards, deals, weights, ranks, outcomes)


@kernel
def _play_deals(
    boards: Boards,
    deals: NDArray[np.uint16],
    weights: NDArray[np.float64],
    ranks: NDArray[np.int16],
    outcomes: NDArray[np.uint8],
) -> float:
    won = 0.0
    for deal in range(len(deals)):
        for player in range(len(ranks)):
            # The deals are in order, so most players hold what they held in the one before.
            if deal == 0 or deals[deal, player] != deals[deal - 1, player]:
                # A board that holds one of the deal's cards cannot come, so it must win the hero nothing.
                blocked = BEST_RANK + 1 if player else 0
                _rank_on_each(boards, combo_cards(deals[deal, player]), blocked, ranks[player])
        won += weights[deal] * hero_shares(ranks, outcomes)[0]
    return won / WHOLE_POT


@inline
def _rank_on_each(boards: Boards, hand: CardSet, blocked: int, ranks: NDArray[np.int16]) -> None:
    for row in range(len(boards)):
        board = (boards[row, 0], boards[row, 1])
        rank = rank_of(join(board, hand))
        ranks[row] = blocked if overlap(board, hand) else rank
