"""The solver. Numba loads at the first call, not at import."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

from sixmax.calculator import Cards, Hands, as_range, card_names
from sixmax_poker.cards.deck import parse_cards
from sixmax_poker.solver.spot import read_line, read_spot
from sixmax_poker.solver.tree import IP, OOP, Rules, Tree
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.solve import Sizes

if TYPE_CHECKING:
    from sixmax_poker.solver.cfr import Progress
    from sixmax_poker.solver.given import Strategy
    from sixmax_poker.solver.solution import Solution

DEFAULT_SIZES = {"flop": Sizes((0.5,), (1,)), "turn": Sizes((0.75,), (1,)), "river": Sizes((0.75,), (1,))}
DEFAULT_TARGET_PERCENT = 0.5
MAX_ITERATIONS = 100_000
MAX_STACK_TO_POT = 10_000
"""Deeper than this, the pot is lost in the rounding of 32-bit sums."""

T = TypeVar("T")
SizesByStreet = Mapping[str, Mapping[str, Sequence[float]]]
_Chips = Annotated[int, Meta(ge=1, le=10**12)]


class _Betting(msgspec.Struct):
    pot: _Chips
    stack: _Chips
    sizes: dict[Literal["flop", "turn", "river"], Sizes]
    max_raises: Annotated[int, Meta(ge=0, le=20)]
    add_lines: Annotated[list[str], Meta(max_length=1000)]


class _Options(msgspec.Struct):
    p: Annotated[float, Meta(ge=0, le=1)]
    target_percent: Annotated[float, Meta(ge=0.001, le=1000)] | None
    iterations: Annotated[int, Meta(ge=1, le=MAX_ITERATIONS)] | None
    budget_s: Annotated[float, Meta(gt=0)] | None
    threads: Annotated[int, Meta(ge=1, le=48)]
    max_memory_gb: Annotated[float, Meta(gt=0)]


def solve(
    board: Cards,
    oop: Hands,
    ip: Hands,
    pot: int,
    stack: int,
    *,
    sizes: SizesByStreet | None = None,
    max_raises: int = 1,
    start: str = "",
    add_lines: Sequence[str] = (),
    locks: "Strategy | None" = None,
    oop_model: "Strategy | None" = None,
    ip_model: "Strategy | None" = None,
    p: float = 1.0,
    target_percent: float | None = None,
    iterations: int | None = None,
    budget_s: float | None = None,
    threads: int | None = None,
    max_memory_gb: float = 8.0,
    on_progress: "Callable[[Progress], object] | None" = None,
    stop: Callable[[], bool] | None = None,
) -> "Solution":
    """Solve a heads-up flop, turn or river. `pot` and the effective `stack` are as the street began.

    `start` is the actions already made on it, for ranges that allow for them. `add_lines` offers bets of any
    size. `locks` holds decisions to a given play, and a player with a model follows it with probability `p`.
    Solving ends at `target_percent` of the pot, `iterations` or `budget_s`, whichever comes first, or at 0.5%
    if none is given. It also ends, as if the budget had, once `stop()` is true.

    >>> solution = solve("Ks7d2c9h4s", oop="AA,65s", ip="QQ", pot=100, stack=100, target_percent=0.01)
    >>> round(solution.strategy("b100", "QhQd")["c"], 1)
    0.5
    """
    began = perf_counter()
    options = _checked(
        _Options,
        p=p,
        target_percent=target_percent,
        iterations=iterations,
        budget_s=budget_s,
        threads=min(os.cpu_count() or 1, 16) if threads is None else threads,
        max_memory_gb=max_memory_gb,
    )
    if oop_model is not None and ip_model is not None:
        raise SixmaxError("only one player can have a model: hold the other with `locks`")
    if oop_model is None and ip_model is None and 0 < options.p < 1:
        raise SixmaxError("`p` is the probability of following a model: give `oop_model` or `ip_model` too")
    spot = read_spot(parse_cards(card_names(board)), as_range(oop), as_range(ip))
    tree = betting_tree(len(spot.board), pot, stack, sizes, max_raises, start, add_lines)

    from sixmax_poker.solver import cfr, given
    from sixmax_poker.solver.game import Layout, SolverGame
    from sixmax_poker.solver.solution import Solution

    model, modelled = (ip_model, IP) if oop_model is None else (oop_model, OOP)
    # A given strategy need not treat equivalent suits alike.
    layout = Layout(
        spot, tree, merge_suits=locks is None and model is None, modelled=None if model is None else modelled
    )
    layout.require_memory(options.max_memory_gb, options.threads)
    game = SolverGame(layout, options.threads, 0.0 if model is None else options.p)
    if locks is not None:
        given.lock(game, locks)
    if model is not None:
        given.set_model(game, model)

    def out_of_time() -> bool:
        return bool(stop and stop()) or perf_counter() - began >= (options.budget_s or math.inf)

    target = options.target_percent
    if target is None and iterations is None and budget_s is None:
        target = DEFAULT_TARGET_PERCENT
    return Solution(
        game, cfr.run(game, target, options.iterations or MAX_ITERATIONS, out_of_time, on_progress)
    )


def betting_tree(
    board_size: int,
    pot: int,
    stack: int,
    sizes: SizesByStreet | None,
    max_raises: int,
    start: str,
    add_lines: Sequence[str],
) -> Tree:
    given = _checked(
        _Betting, pot=pot, stack=stack, sizes=sizes or {}, max_raises=max_raises, add_lines=add_lines
    )
    if given.stack > MAX_STACK_TO_POT * given.pot:
        raise SixmaxError(f"the stack can be at most {MAX_STACK_TO_POT:,} times the pot")
    by_street = list((DEFAULT_SIZES | given.sizes).values())[board_size - 3 :]
    made, *added = (read_line(line)[0] for line in (start, *given.add_lines))
    return Tree(Rules(given.pot, given.stack, by_street, given.max_raises, start=made, added=added))


def _checked(kind: type[T], **options: Any) -> T:
    try:
        # NumPy's numbers and arrays become plain ones.
        plain = msgspec.to_builtins(options, enc_hook=lambda value: value.tolist())
        return msgspec.convert(plain, kind, strict=False)
    except (msgspec.ValidationError, AttributeError, TypeError) as error:
        cause, _, place = str(error).partition(" - at ")
        raise SixmaxError(f"cannot solve with this {place.replace('$.', '') or 'option'}: {cause}") from None
