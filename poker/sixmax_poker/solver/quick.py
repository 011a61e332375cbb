"""Quick mode: the hero's turn or river, solved with a fixed amount of work.

The street is solved from its start, with the bets really made added to the tree, and the hero's own hand held
to what it really did, as in Pluribus (Brown and Sandholm, 2019). So the answer to a bet does not rest on a
guess at the bettor's range.
"""

from collections.abc import Callable

import numpy as np

from sixmax_poker.cards.deck import combo_index, parse_cards
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_poker.model.warm_up import warm_up_turn
from sixmax_poker.solver import cfr, opponent
from sixmax_poker.solver.game import Game, Layout
from sixmax_poker.solver.solution import Solution, SolvedNode
from sixmax_poker.solver.spot import read_spot
from sixmax_poker.solver.tree import IP, OOP, Line, Rules, Tree
from sixmax_schemas.decision import DecisionSnapshot, Player
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.poker import MoveKind
from sixmax_schemas.reads import ReadsRequest
from sixmax_schemas.solve import Sizes, SolvedAction, SolveJob, SolveResult, SolveSettings, can_solve

# Cells of the tables, times iterations, at an effort of 1.
_WORK = {"turn": 120_000_000, "river": 25_000_000}
_MAX_ITERATIONS = 2000
_MAX_MEMORY_GB = 0.5
_THIS_STREET = Sizes((0.5, 1), (1,))
_NEXT_STREET = Sizes((0.75,))
# Enough for the hero's hand to be solved for, and too little to change what the opponent does.
_LEAST_OWN_WEIGHT = 1e-5
_KINDS: dict[str, MoveKind] = {"x": "check", "f": "fold", "c": "call", "b": "raise"}


def solve_quickly(job: SolveJob, out_of_time: Callable[[], bool]) -> SolveResult:
    game, line = build_game(job)
    work = job.settings.effort * _WORK[job.snapshot.street]
    iterations = min(max(round(work / game.layout.cells), 2), _MAX_ITERATIONS)
    outcome = cfr.run(game, job.settings.target_percent, iterations, out_of_time)
    return SolveResult(
        actions=_actions(Solution(game, outcome).node(" ".join(line)), job.snapshot),
        iterations=outcome.iterations,
        exploitability_percent=outcome.exploitability_percent,
        cut_short=outcome.stopped_by == "budget",
    )


def build_game(job: SolveJob) -> tuple[Game, Line]:
    """The game, and the line to the hero's decision."""
    snapshot, settings = job.snapshot, job.settings
    if not can_solve(snapshot):
        raise SixmaxError("the solver answers a policy only on the turn and the river, against one opponent")
    if job.read is None and (settings.p or job.opponent is None):
        raise SixmaxError("the solver needs the opponent's read, unless p is 0 and their range is given")
    first, second = (index for index, player in enumerate(snapshot.players) if not player.folded)
    players = snapshot.players[first], snapshot.players[second]
    hero = IP if snapshot.in_position else OOP
    stack = min(player.stack + player.bet for player in players)
    line = _line_made(snapshot, players, stack)
    now = settings.ranges_now or line is None
    line = _shortest_line(players, hero, stack) if line is None else line

    theirs = opponent.player_model(job.read)
    own_place, their_place = (first, second) if hero == OOP else (second, first)
    own = job.hero or opponent.model_range(snapshot, own_place, opponent.player_model(job.stranger), now)
    other = job.opponent or opponent.model_range(snapshot, their_place, theirs, now)
    spot = read_spot(parse_cards(snapshot.board), *((own, other) if hero == OOP else (other, own)))
    hole = combo_index(*parse_cards(snapshot.hole))
    spot.weights[hero, hole] = max(spot.weights[hero, hole], _LEAST_OWN_WEIGHT)

    if snapshot.street == "turn":
        sizes = [settings.sizes.get("turn", _THIS_STREET), settings.sizes.get("river", _NEXT_STREET)]
    else:
        sizes = [settings.sizes.get("river", _THIS_STREET)]
    pot = max(snapshot.pot - sum(player.bet for player in players), 1)
    all_in = (f"b{stack}",) * (players[1 - hero].bet < stack)
    tree = Tree(
        Rules(
            pot, stack, sizes, settings.max_raises, snapshot.big_blind, line if now else (), [line + all_in]
        )
    )
    layout = Layout(spot, tree, merge_suits=False, modelled=1 - hero if settings.p else None)
    layout.require_memory(_MAX_MEMORY_GB, 1)
    game = Game(layout, trust=settings.p)
    if settings.p:
        opponent.set_model(game, snapshot, (first, second), theirs, line, now)
    for node, action in zip(tree.follow(line), line, strict=False):
        if node.player == hero:
            game.pin(node, hole, action)
    return game, line


def _line_made(snapshot: DecisionSnapshot, players: tuple[Player, Player], stack: int) -> Line | None:
    """None if moves were missed, or if someone else took part in this street."""
    moves = [move for move in snapshot.moves if move.street == snapshot.street]
    seats = [move.seat for move in moves] + [snapshot.seat]
    if not snapshot.whole or any(seat != players[place % 2].seat for place, seat in enumerate(seats)):
        return None
    return tuple(f"b{min(move.total, stack)}" if move.kind == "raise" else "x" for move in moves)


def _shortest_line(players: tuple[Player, Player], hero: int, stack: int) -> Line:
    """One that leaves the same chips in front of both players."""
    bets = tuple(f"b{min(players[side].bet, stack)}" for side in (hero, 1 - hero) if players[side].bet)
    return bets if len(bets) % 2 == hero else ("x", *bets)


def _actions(node: SolvedNode, snapshot: DecisionSnapshot) -> tuple[SolvedAction, ...]:
    hole = combo_index(*parse_cards(snapshot.hole))
    values_bb = np.nan_to_num(node.values[:, hole]) / max(snapshot.big_blind, 1)
    return tuple(
        SolvedAction(_KINDS[action[0]], int(action[1:]) if action[1:] else None, probability, value_bb)
        for action, probability, value_bb in zip(
            node.actions, node.strategy[:, hole].tolist(), values_bb.tolist(), strict=True
        )
    )


def warm_up() -> None:
    """Compile or load every kernel, so that no turn waits for one."""
    for board in ("7d", "Ts", "2c", "9h"), ("7d", "Ts", "2c", "9h", "3s"):
        snapshot = warm_up_turn(board)
        read = OpponentModel().reads(ReadsRequest(snapshot=snapshot)).opponents[0]
        settings = SolveSettings(p=0.5, effort=0.01, sizes={"turn": Sizes(), "river": Sizes()})
        solve_quickly(SolveJob(snapshot=snapshot, read=read, settings=settings), lambda: False)
