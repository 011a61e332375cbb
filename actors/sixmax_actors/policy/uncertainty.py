"""Charges each costly option for how unsure its price is, by pricing it again under draws from the posterior.

    price = v - sqrt(mean over draws of min(v_draw - v, 0)^2)

Here v is its value at the posterior's mean, and the root is the downside deviation. The best of several
uncertain prices is most often one that is too high, so an option that rests on a guess must win by more. The
charge falls by itself as evidence comes in, about the player or about the population.
"""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from sixmax_actors.policy.api import Asking
from sixmax_schemas.decision import Option
from sixmax_schemas.reads import DRAWS, Reads, ReadsRequest
from sixmax_schemas.search import SearchJob, SearchResult

# Smaller pots are common enough to be learned, and an error in one costs less than the work is worth.
_FROM_POT_BB = 150.0


def discounted(job: SearchJob, options: Sequence[Option], priors_only: bool) -> Asking[tuple[Option, ...]]:
    """`options` are the job's result. Raises worth less than folding keep their prices."""
    snapshot, best = job.snapshot, max(options, key=lambda option: option.value_bb)
    raised_by = max(0, (best.amount or 0) - snapshot.bet - snapshot.to_call)
    pot_if_called_bb = (snapshot.winnable_pot + snapshot.to_call + 2 * raised_by) / max(snapshot.big_blind, 1)
    if best.value_bb <= 0 or pot_if_called_bb < _FROM_POT_BB / min(job.settings.effort, 1) ** 0.5:
        return tuple(options)
    values = {option.amount: option.value_bb for option in options}
    totals = tuple(total for total, value in values.items() if total and value > 0)
    squares = dict.fromkeys(values, 0.0)
    for draw in range(DRAWS):
        reads: Reads = yield ReadsRequest(snapshot=snapshot, priors_only=priors_only, draw=draw)
        priced: SearchResult = yield replace(job, reads=reads, raise_totals=totals, every_total=True)
        for option in priced.options:
            squares[option.amount] += min(option.value_bb - values[option.amount], 0) ** 2
    return tuple(
        replace(option, value_bb=option.value_bb - math.sqrt(squares[option.amount] / DRAWS))
        for option in options
    )
