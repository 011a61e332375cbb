"""The value of a call that ends the betting against several opponents, from the equity calculator's deals.

The search takes the opponents' hands as independent once the board is dealt. That is furthest from true where
narrow ranges need the same cards, as they do in multiway all-ins. Here all hands come from one deck, and

    value = sum over the pots that the hero is in of (chips * mean share against that pot's players) - cost
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.equity.sampling import Sampler
from sixmax_poker.equity.shares import hero_shares
from sixmax_poker.equity.spot import read_spot
from sixmax_poker.equity.stopping import BLOCK_TRIALS
from sixmax_poker.search.game import Game
from sixmax_poker.search.leaves import pots_after_last_call
from sixmax_schemas.equity import Range
from sixmax_schemas.pieces import WHOLE_POT
from sixmax_schemas.search import SearchJob

# A standard error of 0.2% of the pot at most.
_BLOCKS = 4


def price_last_call(job: SearchJob, game: Game) -> tuple[float, float] | None:
    """The call's value in big blinds and the hero's equity, or None if the search has to price it."""
    chips, contenders, cost_bb = pots_after_last_call(game)
    if not len(chips) or len(job.reads.opponents) < 2 or not job.snapshot.to_call:
        return None
    sampler = Sampler(
        read_spot((Range("".join(job.snapshot.hole)), *job.reads.ranges), job.snapshot.board, ())
    )
    ranks = np.hstack([sampler.ranks(BLOCK_TRIALS, job.snapshot.seed, block) for block in range(_BLOCKS)])
    won_bb = sum(
        pot * _share(ranks[np.append(True, rivals)]) for pot, rivals in zip(chips, contenders, strict=True)
    )
    return float(won_bb - cost_bb), _share(ranks)


def _share(ranks: NDArray[Any]) -> float:
    trials: int = ranks.shape[1]
    return hero_shares(ranks, np.empty(trials, np.uint8))[0] / (WHOLE_POT * trials)
