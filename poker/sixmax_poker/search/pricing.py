"""Prices checking or calling, and each size that the job offers."""

from collections.abc import Callable

from sixmax_poker.model.history import betting_now
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_poker.model.warm_up import rehearsal_turn
from sixmax_poker.rules.compiled import Kind
from sixmax_poker.search.last_call import price_last_call
from sixmax_poker.search.outlook import appraise
from sixmax_poker.search.setup import build_game
from sixmax_poker.search.tree import value_of
from sixmax_schemas.decision import Option
from sixmax_schemas.reads import ReadsRequest
from sixmax_schemas.search import SearchJob, SearchResult

# Once a raise is this many pots worse than the best option and falling, larger ones are not priced.
_HOPELESS_POTS = 0.25
_HALF_DOUBT_BB = 40.0


def price_options(job: SearchJob, out_of_time: Callable[[], bool]) -> SearchResult:
    """The passive option is always priced; then the raises, smallest first, while time remains."""
    snapshot, big_blind = job.snapshot, max(job.snapshot.big_blind, 1)
    hero = next(index for index, player in enumerate(snapshot.players) if player.seat == snapshot.seat)
    tables = betting_now(snapshot)
    game = build_game(tables, hero, snapshot.hole, snapshot.board, job.reads.opponents, job.settings)
    passive, equity = price_last_call(job, game) or (
        value_of(game, Kind.CALL.value, 0.0)[0],
        appraise(game)[0],
    )
    options = [Option("call" if snapshot.to_call else "check", None, passive)]
    best, slack = max(passive, 0.0), _HOPELESS_POTS * snapshot.pot / big_blind
    for total in sorted(job.raise_totals):
        if out_of_time():
            return SearchResult(options=tuple(options), equity=equity, cut_short=True)
        value, fold_chance = value_of(game, Kind.RAISE.value, total / big_blind)
        value -= _doubted_bb(job, total, value, fold_chance)
        falling = len(options) > 1 and value < options[-1].value_bb
        options.append(Option("raise", total, value, min(fold_chance, 1.0)))
        best = max(best, value)
        if falling and value < best - slack:
            break
    return SearchResult(options=tuple(options), equity=equity)


def _doubted_bb(job: SearchJob, total: int, value_bb: float, fold_chance: float) -> float:
    """What a raise loses if some folds do not come. Large raises are rare, so least is known of them."""
    snapshot, big_blind = job.snapshot, max(job.snapshot.big_blind, 1)
    pot_bb, risk_bb = snapshot.pot / big_blind, (total - snapshot.bet) / big_blind
    when_called_bb = max((value_bb - fold_chance * pot_bb) / max(1 - fold_chance, 1e-3), -2 * risk_bb)
    missing_folds = job.settings.doubt * fold_chance * risk_bb / (risk_bb + _HALF_DOUBT_BB)
    return missing_folds * max(pot_bb - when_called_bb, 0.0)


def warm_up() -> None:
    """Compile or load every kernel and table, so that no turn waits for one."""
    for snapshot in rehearsal_turn(), rehearsal_turn(board=()):
        reads = OpponentModel().reads(ReadsRequest(snapshot=snapshot))
        price_options(SearchJob(snapshot=snapshot, reads=reads, raise_totals=(60,)), lambda: False)
