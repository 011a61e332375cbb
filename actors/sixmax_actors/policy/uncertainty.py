"""Charges a costly raise for how unsure its price is, by pricing it again under draws from the posterior.

    price = v - sqrt(mean over draws of min(lead in the draw - lead, 0)^2)

Here v is its value at the posterior's mean, and its lead is over the better of calling and folding. The root
is the downside deviation. The best of several uncertain prices is most often one that is too high, so a raise
that rests on a guess must win by more. The charge falls as evidence comes in, about player or population.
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
    if (
        not best.amount
        or best.value_bb <= 0
        or pot_if_called_bb < _FROM_POT_BB / min(job.settings.effort, 1) ** 0.5
    ):
        return tuple(options)
    leads = _leads_bb(options)
    totals = tuple(option.amount for option in options if option.amount and option.value_bb > 0)
    squares = dict.fromkeys(totals, 0.0)
    for draw in range(DRAWS):
        reads: Reads = yield ReadsRequest(snapshot=snapshot, priors_only=priors_only, draw=draw)
        priced: SearchResult = yield replace(job, reads=reads, raise_totals=totals, every_total=True)
        drawn = _leads_bb(priced.options)
        for total in totals:
            # A raise that time did not reach is taken to have no lead.
            squares[total] += min(drawn.get(total, 0) - leads[total], 0) ** 2
    return tuple(
        replace(option, value_bb=option.value_bb - math.sqrt(squares.get(option.amount or 0, 0) / DRAWS))
        for option in options
    )


def _leads_bb(options: Sequence[Option]) -> dict[int, float]:
    passive, *raises = options
    return {option.amount or 0: option.value_bb - max(passive.value_bb, 0) for option in raises}
