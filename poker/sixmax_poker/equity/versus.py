"""Every hand against a range, over the boards still to come."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.boards import Boards, as_card_set, up_to_boards
from sixmax_poker.cards.deck import COMBO_CARDS, COMBOS_WITH_CARD, live_combos
from sixmax_poker.cards.evaluator import CardSet
from sixmax_poker.cards.showdown import add_showdowns, sort_hands
from sixmax_poker.compiled.jit import jit

ByCombo = NDArray[np.float64]


def equity_by_hand(
    weights: NDArray[np.floating[Any]],
    board: Sequence[int],
    dead: Sequence[int] = (),
    *,
    max_boards: int = 20_000,
    seed: int = 0,
) -> ByCombo:
    """Each combo's equity against the weighted range; NaN for one that cannot be dealt against it.

    Exact when there are at most `max_boards` run-outs, as there are from the flop on.
    """
    live = live_combos((*board, *dead))
    opposing = np.where(live, weights, 0).astype(np.float64)
    won, met = showdowns(opposing, up_to_boards(board, dead, max_boards, seed), dead)
    dealable = live & (opposing_weight((opposing > 0).astype(np.float64)) > 0) & (met > 0)
    equities: ByCombo = np.divide(won, met, out=np.full(len(won), np.nan), where=dealable)
    return equities.clip(0, 1)


def opposing_weight(weights: ByCombo) -> ByCombo:
    """For each combo, the weight of the hands that share no card with it."""
    holding = weights[COMBOS_WITH_CARD].sum(axis=1)
    opposing: ByCombo = weights.sum() - holding[COMBO_CARDS].sum(axis=1) + weights
    return opposing


def showdowns(weights: ByCombo, batches: Iterable[Boards], dead: Sequence[int]) -> tuple[ByCombo, ByCombo]:
    """The weight that each combo beats and meets, summed over the boards."""
    won, met = np.zeros((2, len(weights)))
    for boards in batches:
        _sweep_boards(boards, as_card_set(dead), weights, won, met)
    return won, met


@jit
def _sweep_boards(boards: Boards, dead: CardSet, weights: ByCombo, won: ByCombo, met: ByCombo) -> None:
    order = np.empty((2, len(weights)), np.int32)
    for row in range(len(boards)):
        count = sort_hands((boards[row, 0], boards[row, 1]), dead, order)
        add_showdowns(order[0, :count], weights, won, met)
