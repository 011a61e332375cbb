"""How a policy asks the solver, and plays its answer."""

import random
from collections.abc import Mapping, Sequence

import msgspec

from sixmax_actors.policy.api import Asking, ask_reads
from sixmax_actors.policy.sizing import as_offered
from sixmax_poker.cards.range_ops import Range
from sixmax_schemas.decision import DecisionIntent, DecisionSnapshot, Option
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.solve import SolvedAction, SolveJob, SolveResult, SolveSettings, require_solvable


def ask_solver(
    snapshot: DecisionSnapshot,
    hero: Range | str | None = None,
    opponent: Range | str | None = None,
    *,
    p: float = 0.0,
    effort: float = 1.0,
    sizes: Mapping[str, Mapping[str, Sequence[float]]] | None = None,
    max_raises: int = 1,
    ranges_now: bool = False,
) -> Asking[SolveResult]:
    """The hero's strategy where `can_solve`, against an opponent who follows the model with probability `p`.

    The ranges are as the street began, unless `ranges_now`. By default they are the model's.
    """
    require_solvable(snapshot)
    chosen = {
        "p": p,
        "effort": effort,
        "sizes": sizes or {},
        "max_raises": max_raises,
        "ranges_now": ranges_now,
    }
    try:
        settings = msgspec.convert(chosen, SolveSettings)
    except msgspec.ValidationError as error:
        raise SixmaxError(f"an option of `ask_solver` is wrong: {error}") from None
    modelled = p or opponent is None or hero is None
    reads = (yield from ask_reads(snapshot, with_hero=hero is None)) if modelled else None
    read, hero_read, image = (reads.opponents[0], reads.hero, reads.image) if reads else (None, None, ())
    hero, opponent = (Range(hands) if isinstance(hands, str) else hands for hands in (hero, opponent))
    solved: SolveResult = yield SolveJob(
        snapshot=snapshot,
        read=read,
        hero=hero,
        hero_read=hero_read,
        image=image,
        opponent=opponent,
        settings=settings,
    )
    return solved


def play_solved(snapshot: DecisionSnapshot, solved: SolveResult, reason: str = "") -> DecisionIntent:
    """Draw one of the solver's actions, by its probabilities and the turn's seed."""
    options = tuple(as_option(snapshot, action) for action in solved.actions)
    probabilities = [action.probability for action in solved.actions]
    drawn = random.Random(snapshot.seed).choices(range(len(options)), probabilities)[0]
    reason = reason or f"The solver plays this {probabilities[drawn]:.0%} of the time here."
    features = {"probability": probabilities[drawn], "exploitability_percent": solved.exploitability_percent}
    choice = options[drawn]
    return DecisionIntent(choice.action, choice.amount, reason, "solver", features=features, options=options)


def as_option(snapshot: DecisionSnapshot, solved: SolvedAction) -> Option:
    if solved.kind == "fold":
        return Option("fold", None, round(solved.value_bb, 3))
    return as_offered(snapshot, Option(solved.kind, solved.total, solved.value_bb))
