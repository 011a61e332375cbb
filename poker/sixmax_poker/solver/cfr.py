"""Discounted CFR (Brown and Sandholm, 2019), with alternating updates, and the rule for when to stop.

Iteration t scales the positive regrets before it by t^1.5 / (t^1.5 + 2), and the negative ones by
t^0.5 / (t^0.5 + 4). It has the weight t^4 in the average strategy, which is the answer. On random rivers and
turns, these took about a fifth fewer iterations than the paper's t^1.5 / (t^1.5 + 1), 1/2 and t^2.

Exploitability is half of what the two players together would gain by best responses, in percent of the pot.
In a restricted Nash game (Johanson, Zinkevich and Bowling, 2007), one player follows a model with probability
p, unseen by the other. Only their free part can respond, just as a locked decision cannot.
"""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from sixmax_poker.solver.game import SolverGame
from sixmax_poker.solver.kernels import ADOPT, EVALUATE, RESPOND
from sixmax_poker.solver.simd import Floats
from sixmax_poker.solver.tree import IP, OOP

_FIRST_CHECK = 16
# A few milliseconds' work, between looks at the clock.
_CELLS_A_STEP = 2_000_000


class Progress(NamedTuple):
    iterations: int
    exploitability_percent: float
    """As last measured, and infinite before that."""


class Convergence(NamedTuple):
    iterations: int
    exploitability_percent: float
    stopped_by: Literal["exact", "target", "iterations", "budget"]


def run(
    game: SolverGame,
    target_percent: float | None,
    max_iterations: int,
    out_of_time: Callable[[], bool],
    on_progress: Callable[[Progress], object] | None = None,
) -> Convergence:
    for player in OOP, IP:
        if all(sides[1 - player].locked.all() for sides in game.sides):
            game.value(player, ADOPT, game.trust)
            return Convergence(0, exploitability_percent(game), "exact")

    step = max(1, _CELLS_A_STEP // game.layout.cells)
    done, gap = 0, math.inf
    check = _FIRST_CHECK if target_percent or on_progress else max_iterations
    while True:
        stop = min(done + step, check, max_iterations)
        game.learn(discounts(done, stop))
        done, late = stop, out_of_time()
        if late or done in (check, max_iterations):
            gap = exploitability_percent(game)
            if target_percent and gap <= target_percent:
                return Convergence(done, gap, "target")
            if late or done == max_iterations:
                return Convergence(done, gap, "iterations" if done == max_iterations else "budget")
            check = _next_check(done, gap / target_percent if target_percent else math.inf)
        if on_progress:
            on_progress(Progress(done, gap))


def discounts(start: int, stop: int) -> Floats:
    """For each iteration: the shares of positive and negative regret that it keeps, and its weight."""
    t = np.arange(start + 1, stop + 1, dtype=np.float64)
    rows = np.empty((len(t), 3), np.float32)
    # Square roots and products, unlike powers, round alike on every machine.
    root = np.sqrt(t)
    rows[:, 0], rows[:, 1], rows[:, 2] = t * root / (t * root + 2), root / (root + 4), (t * t) * (t * t)
    return rows


def exploitability_percent(game: SolverGame) -> float:
    pot, modelled, trust = game.layout.tree.rules.pot, game.layout.modelled, game.trust
    best = [game.value(player, RESPOND, trust) for player in (OOP, IP)]
    if modelled is not None and trust:
        best[modelled] = (1 - trust) * best[modelled] + trust * (pot - game.value(1 - modelled, EVALUATE, 1))
    return max(0.0, 50 * (sum(best) - pot) / pot)


def _next_check(done: int, times_target: float) -> int:
    """A check costs an iteration. Exploitability seldom falls faster than 1 / t^2, so wait that long."""
    return done + max(2, round(done * min(max(math.sqrt(times_target) - 1, 0.03), 1)))
