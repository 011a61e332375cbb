"""A range's equity broken down by starting hand, for the 13 by 13 grid.

Heads-up from the flop on, a cell is the mean of its combos' exact equities, each weighted by how often it is
dealt. Otherwise each cell is a Monte Carlo run of its own.
"""

from collections.abc import Iterator
from contextlib import suppress

import msgspec
import numpy as np

from sixmax_poker.cards.deck import CLASS_NAMES, COMBO_CLASS
from sixmax_poker.cards.ranges import weighted_range
from sixmax_poker.equity.calculator import run_equity
from sixmax_poker.equity.spot import EquitySpot
from sixmax_poker.equity.versus import equity_by_hand, opposing_weight
from sixmax_schemas.equity import EquityJob
from sixmax_schemas.errors import SixmaxError

CELL_STDERR = 0.002


def grid_is_exact(spot: EquitySpot) -> bool:
    return len(spot.sizes) == 2 and len(spot.board) >= 3


def grid_cells(job: EquityJob, spot: EquitySpot) -> Iterator[tuple[str, float]]:
    """The name and equity of each of the hero's starting hands that can be dealt."""
    return _exact_cells(spot) if grid_is_exact(spot) else _sampled_cells(job, spot)


def _exact_cells(spot: EquitySpot) -> Iterator[tuple[str, float]]:
    hero, opponent = spot.weights
    equities = equity_by_hand(opponent, spot.board, spot.dead)
    # A combo that blocks much of the opponent's range is dealt less often.
    dealt = np.where(np.isnan(equities), 0, hero * opposing_weight(opponent))
    totals = np.bincount(COMBO_CLASS, dealt)
    won = np.bincount(COMBO_CLASS, dealt * np.nan_to_num(equities))
    return ((CLASS_NAMES[cell], float(won[cell] / totals[cell])) for cell in np.flatnonzero(totals > 0))


def _sampled_cells(job: EquityJob, spot: EquitySpot) -> Iterator[tuple[str, float]]:
    for cell in np.unique(COMBO_CLASS[spot.weights[0] > 0]):
        hero = weighted_range(CLASS_NAMES[cell], spot.weights[0] * (cell == COMBO_CLASS))
        one_cell = msgspec.structs.replace(job, hero=hero, trials=None, target_stderr=CELL_STDERR)
        # The whole range can be dealt, so an error means only that this hand cannot.
        with suppress(SixmaxError):
            yield hero.name, run_equity(one_cell).equity
