"""When `default` solves a street, with how much work, and what it keeps of the answer."""

from msgspec.structs import replace

from sixmax_actors.policy.api import Asking
from sixmax_actors.policy.sizing import pot_bb, raised_bb
from sixmax_actors.policy.solving import as_option
from sixmax_actors.policy.steering import Steering
from sixmax_poker.bet_sizes import LARGEST_SHOVE_POTS, SOLVED_RIVER, SOLVED_TURN
from sixmax_schemas.decision import DecisionSnapshot, Option
from sixmax_schemas.search import SearchJob
from sixmax_schemas.solve import SolveJob, SolveResult, SolveSettings, can_solve

_FROM_POT_BB = {"turn": 60, "river": 0}
_FROM_EFFORT = 0.4
# A pot of this size gets the solver's usual work. It goes with the root of the pot, up to a limit.
_USUAL_WORK_POT_BB, _MOST_WORK = 200, 1.2
_MOST_EFFORT = 20
_TARGET_PERCENT, _MOST_EXPLOITABLE_PERCENT = 0.5, 8
# An unfinished solution still plays its mistakes now and then.
_RAREST_PLAY, _LARGEST_REGRET_POTS = 0.05, 0.1
# The solver takes the read at its word. From this pot or raise on, the search can veto a play.
_VETO_FROM_BB, _VETO_POTS = 120.0, 0.025


def worth_solving(snapshot: DecisionSnapshot, effort: float) -> bool:
    heads_up = effort >= _FROM_EFFORT and can_solve(snapshot)
    return heads_up and snapshot.winnable_pot >= _FROM_POT_BB[snapshot.street] * snapshot.big_blind


def solved_shares(
    job: SearchJob, p: float, steering: Steering, unbeatable: bool
) -> Asking[dict[Option, float]]:
    """How often to play each option of the job's turn. Empty if the solver has no good answer."""
    snapshot, reads = job.snapshot, job.reads
    work = min((pot_bb(snapshot) / _USUAL_WORK_POT_BB) ** 0.5, _MOST_WORK)
    usual = SOLVED_TURN if snapshot.street == "turn" else SOLVED_RIVER
    settings = SolveSettings(
        p=p,
        effort=min(job.settings.effort * work, _MOST_EFFORT),
        target_percent=_TARGET_PERCENT,
        largest_all_in=LARGEST_SHOVE_POTS if snapshot.street == "river" else None,
        sizes={street: steering.sizes(street, sizes) for street, sizes in usual.items()},
    )
    try:
        solved: SolveResult = yield SolveJob(
            snapshot=snapshot,
            read=reads.opponents[0],
            hero_read=reads.hero,
            image=reads.image,
            settings=settings,
        )
    except Exception:  # An owner's sizes made the tree too large, or no worker was free.
        return {}
    if solved.cut_short or solved.exploitability_percent > _MOST_EXPLOITABLE_PERCENT:
        return {}
    shares = {as_option(snapshot, action): action.probability for action in solved.actions}
    options = steering.allowed(
        snapshot, (each for each in shares if not (unbeatable and each.action == "fold"))
    )
    common = {option: shares[option] if shares.get(option, 0) >= _RAREST_PLAY else 0 for option in options}
    return _within_regret(common, _LARGEST_REGRET_POTS * pot_bb(snapshot))


def open_to_veto(snapshot: DecisionSnapshot, shares: dict[Option, float]) -> bool:
    largest_bb = max((raised_bb(snapshot, each) for each, share in shares.items() if share), default=0)
    return max(pot_bb(snapshot), largest_bb) >= _VETO_FROM_BB


def after_veto(job: SearchJob, shares: dict[Option, float], searched: list[Option]) -> dict[Option, float]:
    """Each option at the lower of the search's price and the solver's, where a raise pays the margin."""
    snapshot, prices = job.snapshot, {(option.action, option.amount): option.value_bb for option in searched}

    def repriced(option: Option) -> Option:
        solved_bb = round(option.value_bb - job.settings.caution * raised_bb(snapshot, option), 3)
        return replace(option, value_bb=min(solved_bb, prices.get((option.action, option.amount), solved_bb)))

    lower = {repriced(option): share for option, share in shares.items()}
    return _within_regret(lower, _VETO_POTS * pot_bb(snapshot))


def _within_regret(shares: dict[Option, float], regret_bb: float) -> dict[Option, float]:
    least_bb = max(option.value_bb for option in shares) - regret_bb
    return {option: share if option.value_bb >= least_bb else 0 for option, share in shares.items()}
