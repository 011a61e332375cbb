"""Prices checking or calling, and each size that the job offers, in big blinds gained over folding."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.equity.sampling import Sampler, hero_shares
from sixmax_poker.equity.spot import read_spot
from sixmax_poker.equity.stopping import BLOCK_TRIALS
from sixmax_poker.model.history import betting_now
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_poker.model.warm_up import warm_up_turn
from sixmax_poker.rules.compiled import Kind
from sixmax_poker.search.game import Game
from sixmax_poker.search.leaf_value import appraise
from sixmax_poker.search.leaves import pots_after_last_call
from sixmax_poker.search.setup import build_game
from sixmax_poker.search.tree import value_of
from sixmax_schemas.decision import Option
from sixmax_schemas.equity import RangeSpec
from sixmax_schemas.pieces import WHOLE_POT
from sixmax_schemas.reads import ReadsRequest
from sixmax_schemas.search import SearchJob, SearchResult

# Once a raise is this many pots worse than the best option and falling, larger ones are not priced.
_HOPELESS_POTS = 0.25
# Against one opponent: under the first, a bet is wholly a bluff, and over the second not at all.
_BLUFF_EQUITIES = 0.3, 0.5
# For a standard error of at most 0.2% of the pot.
_LAST_CALL_BLOCKS = 4


def price_options(job: SearchJob, out_of_time: Callable[[], bool]) -> SearchResult:
    """The passive option is always priced; then the raises, smallest first, while time remains."""
    snapshot, big_blind = job.snapshot, max(job.snapshot.big_blind, 1)
    game = build_game(job, betting_now(snapshot))
    equity = appraise(game)[0]
    if snapshot.board:
        # A margin: a good hand that is behind this range leans on the model's folds as a bluff does.
        behind = np.interp(equity, np.power(_BLUFF_EQUITIES, len(job.reads.opponents)), (1, 0))
        game = game._replace(weakness=max(game.weakness, float(behind)))
    passive, equity = _price_last_call(job, game) or (value_of(game, Kind.CALL.value, 0.0)[0], equity)
    options = [Option("call" if snapshot.to_call else "check", None, passive)]
    best, slack = max(passive, 0.0), _HOPELESS_POTS * snapshot.pot / big_blind
    for total in sorted(job.raise_totals):
        if out_of_time():
            return SearchResult(options=tuple(options), equity=equity, cut_short=True)
        value, p_fold = value_of(game, Kind.RAISE.value, total / big_blind)
        falling = len(options) > 1 and value < options[-1].value_bb
        options.append(Option("raise", total, value, min(p_fold, 1.0)))
        best = max(best, value)
        if falling and value < best - slack and not job.every_total:
            break
    return SearchResult(options=tuple(options), equity=equity)


def _price_last_call(job: SearchJob, game: Game) -> tuple[float, float] | None:
    """The value of a call that ends multiway betting, and the hero's equity. None for any other turn.

    The tree takes opponents' hands as independent. That is furthest from true where narrow ranges need the
    same cards, so such a call is priced on the equity calculator's deals instead.
    """
    snapshot = job.snapshot
    if len(job.reads.opponents) < 2 or not snapshot.to_call:
        return None
    pots, contenders, overrated, cost_bb = pots_after_last_call(game)
    if not len(pots):
        return None
    sampler = Sampler(read_spot((RangeSpec("".join(snapshot.hole)), *job.reads.ranges), snapshot.board, ()))
    ranks = np.hstack([sampler.ranks(BLOCK_TRIALS, snapshot.seed, n) for n in range(_LAST_CALL_BLOCKS)])
    shares = [_mean_share(ranks[np.append(True, rivals)], overrated[rivals]) for rivals in contenders]
    return float(sum(pots * shares) - cost_bb), _mean_share(ranks, 0 * overrated)


def _mean_share(ranks: NDArray[np.int16], overrated: NDArray[np.float64]) -> float:
    """A deal weighs more by the log-odds `overrated` of each opponent who beats the hero in it."""
    weight = float(np.exp((overrated[:, None] * (ranks[1:] > ranks[0])).sum(axis=0)).sum())
    return hero_shares(ranks, np.empty(ranks.shape[1], np.uint8))[0] / (WHOLE_POT * weight)


def warm_up() -> None:
    """Compile or load every kernel and table, so that no turn waits for one."""
    for snapshot in warm_up_turn(), warm_up_turn(board=()):
        reads = OpponentModel().reads(ReadsRequest(snapshot=snapshot))
        job = SearchJob(snapshot=snapshot, reads=reads, raise_totals=(60,))
        price_options(job, lambda: False)
        pots_after_last_call(build_game(job, betting_now(snapshot)))
