"""Exact equity, for spots that have few enough showdowns. Work is counted in hands ranked."""

from collections.abc import Callable, Iterator
from math import prod

import numpy as np
from numpy.typing import NDArray

from sixmax_actors.equity.boards import Boards, count_boards, deck_without, every_board
from sixmax_actors.equity.cards import COMBO_CARDS
from sixmax_actors.equity.evaluator import combo_cards, join, overlap, rank_of
from sixmax_actors.equity.jit import kernel
from sixmax_actors.equity.spot import Spot
from sixmax_actors.equity.versus import opposing_weight, showdowns

_SWEEP_WORK_PER_BOARD = 5000
_WORK_PER_BATCH = 500_000
_MAX_DEALS = 200_000
_CARD_MASKS = (1 << COMBO_CARDS).sum(axis=1)


def enumerate_equity(spot: Spot, max_work: int, out_of_time: Callable[[], bool]) -> tuple[float, int] | None:
    """The equity and the number of showdowns behind it; None if that takes too much work or time."""
    players = len(spot.sizes)
    boards_per_deal = count_boards(spot.board, 52 - len(spot.board) - len(spot.dead) - 2 * players)
    boards = count_boards(spot.board, 52 - len(spot.seen))
    finished = True

    def batches(gone: tuple[int, ...], work_per_board: int) -> Iterator[Boards]:
        nonlocal finished
        for batch in every_board(
            spot.board, deck_without(gone), _WORK_PER_BATCH // max(work_per_board, 64) + 1
        ):
            if out_of_time():
                finished = False
                return
            yield batch

    if players == 2 and prod(spot.sizes) > _SWEEP_WORK_PER_BOARD:
        if boards * _SWEEP_WORK_PER_BOARD > max_work:
            return None
        hero, opponent = spot.weights
        deal_count = round(opposing_weight((opponent > 0) * 1.0)[hero > 0].sum())
        won, met = (
            float(hero @ sums)
            for sums in showdowns(opponent, batches(spot.seen, _SWEEP_WORK_PER_BOARD), spot.dead)
        )
    else:
        listed = _list_deals(spot, min(_MAX_DEALS, max_work // (boards * (players - 1))))
        if listed is None:
            return None
        deals, weights = listed
        deal_count = len(deals)
        won = sum(_weight_won(batch, deals, weights) for batch in batches(spot.seen, deals.size))
        met = float(weights.sum()) * boards_per_deal
    if deal_count == 0:
        raise spot.undealable()
    return (min(won / met, 1.0), deal_count * boards_per_deal) if finished else None


def _list_deals(spot: Spot, limit: int) -> tuple[NDArray[np.uint16], NDArray[np.float64]] | None:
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


@kernel
def _weight_won(boards: Boards, deals: NDArray[np.uint16], weights: NDArray[np.float64]) -> float:
    won = 0.0
    for row in range(len(boards)):
        board = (boards[row, 0], boards[row, 1])
        hero_combo, hero = -1, 0
        for deal in range(len(deals)):
            if deals[deal, 0] != hero_combo:
                hero_combo = deals[deal, 0]
                hero = rank_of(join(board, combo_cards(hero_combo)))
            held = combo_cards(hero_combo)
            best, winners = hero, 1
            for player in range(1, deals.shape[1]):
                cards = combo_cards(deals[deal, player])
                held = join(held, cards)
                rank = rank_of(join(board, cards))
                best = max(best, rank)
                winners += rank == hero
            won += weights[deal] * ((best == hero) & (not overlap(held, board))) / winners
    return won
