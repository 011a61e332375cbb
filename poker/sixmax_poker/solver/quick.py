"""Quick mode: the hero's turn or river, solved with a fixed amount of work.

The street is solved from its start, with the bets really made added to the tree, so the answer to a bet does
not rest on a guess at the bettor's range. An equilibrium may never take the real line, and CFR would then
leave the hero's decision unsolved. So both players tremble into it (Selten, 1975), with any hand, now and
then.

Every river card is kept, and ranges are thinned until enough iterations fit.
"""

import math
from collections.abc import Callable

import numpy as np

from sixmax_poker.bet_sizes import SOLVED_RIVER, SOLVED_TURN
from sixmax_poker.cards.buckets import buckets_by_street
from sixmax_poker.cards.deck import combo_index, parse_cards
from sixmax_poker.cards.strength import hand_strength
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_poker.model.warm_up import warm_up_turn
from sixmax_poker.solver import cfr, opponent
from sixmax_poker.solver.game import Layout, SolverGame
from sixmax_poker.solver.simd import TILE
from sixmax_poker.solver.solution import Solution, SolvedNode
from sixmax_poker.solver.spot import SolverSpot, Weights, read_spot
from sixmax_poker.solver.tree import IP, OOP, Line, Rules, Tree
from sixmax_schemas.decision import DecisionSnapshot, Player
from sixmax_schemas.equity import COMBOS, RangeSpec
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.poker import MoveKind
from sixmax_schemas.reads import OpponentRead, ReadsRequest
from sixmax_schemas.solve import Sizes, SolvedAction, SolveJob, SolveResult, SolveSettings, require_solvable

# Cells of the tables, times iterations, at an effort of 1.
_WORK = {"turn": 115_000_000, "river": 30_000_000}
# On turns, fewer cost more in exploitability than thinner ranges do, and more cost less.
_WANTED_ITERATIONS = 60
_FEWEST_HANDS = 4 * TILE
_TREMBLE = 0.01
_MAX_ITERATIONS = 2000
_MAX_MEMORY_GB = 0.5
# Ruling out a huge all-in would take most of a turn's iterations.
_LARGEST_ALL_IN = {"turn": 3.0, "river": math.inf}
TRACE_WEIGHT = 1e-5
"""Enough for a hand to be solved for, and too little to change what the opponent does."""
_KINDS: dict[str, MoveKind] = {"x": "check", "f": "fold", "c": "call", "b": "raise"}
# Within a strength, a fixed shuffle keeps a regular sample from always missing the same suits.
_SHUFFLED = np.arange(COMBOS) * 811 % 1327


def solve_quickly(job: SolveJob, out_of_time: Callable[[], bool]) -> SolveResult:
    quick = QuickSpot(job)
    game = quick.game(quick.thinned)
    outcome = cfr.run(game, job.settings.target_percent, quick.iterations(game), out_of_time)
    return SolveResult(
        actions=_actions(Solution(game, outcome).node(" ".join(quick.line)), job.snapshot),
        iterations=outcome.iterations,
        exploitability_percent=outcome.exploitability_percent,
        cut_short=outcome.stopped_by == "budget",
    )


class QuickSpot:
    """A job as a heads-up tree and two ranges."""

    def __init__(self, job: SolveJob) -> None:
        snapshot, settings = job.snapshot, job.settings
        require_solvable(snapshot)
        if job.read is None and (settings.p or job.opponent is None):
            raise SixmaxError("the solver needs the opponent's read, unless p is 0 and their range is given")
        self._job, self._work = job, settings.effort * _WORK[snapshot.street]
        self._hero = hero = IP if snapshot.in_position else OOP
        self._hole = combo_index(*parse_cards(snapshot.hole))
        self._places = [place for place, player in enumerate(snapshot.players) if not player.folded]
        players = [snapshot.players[place] for place in self._places]

        stack, faced = min(player.stack + player.bet for player in players), players[1 - hero].bet
        made = _line_made(snapshot, players, stack)
        self.line = _shortest_line(players, hero, stack) if made is None else made
        self._now = settings.ranges_now or made is None
        usual = SOLVED_TURN if snapshot.street == "turn" else SOLVED_RIVER
        chosen = dict[str, Sizes](settings.sizes.items())
        rules = Rules(
            pot=max(snapshot.pot - sum(player.bet for player in players), 1),
            stack=stack,
            sizes=[chosen.get(street, sizes) for street, sizes in usual.items()],
            max_raises=settings.max_raises,
            min_bet=snapshot.big_blind,
            start=self.line if self._now else (),
            added=[(*self.line, f"b{stack}") if 0 < snapshot.bet < faced < stack else self.line],
            largest_all_in=settings.largest_all_in or _LARGEST_ALL_IN[snapshot.street],
        )
        self._tree = Tree(rules)

        own, theirs = (
            self._range(hero, job.hero, job.hero_read),
            self._range(1 - hero, job.opponent, job.read),
        )
        self.spot = read_spot(parse_cards(snapshot.board), *((own, theirs) if hero == OOP else (theirs, own)))
        rivers = 52 - len(snapshot.board)
        rows = sum(len(node.children) * rivers**node.street for node in self._tree.decisions.values())
        iterations = _WANTED_ITERATIONS * math.sqrt(settings.effort)
        hands = max(int(self._work / iterations / rows) // TILE * TILE, _FEWEST_HANDS)
        # One place is kept for the hero's hand.
        self.thinned = np.array([thin(weights, self.spot.board, hands - 1) for weights in self.spot.weights])

    def game(self, weights: Weights, tremble: float = _TREMBLE) -> SolverGame:
        snapshot, p, hero = self._job.snapshot, self._job.settings.p, self._hero
        weights = weights.copy()
        weights[hero, self._hole] = max(weights[hero, self._hole], TRACE_WEIGHT)
        layout = Layout(
            SolverSpot(self.spot.board, weights),
            self._tree,
            merge_suits=False,
            modelled=1 - hero if p else None,
        )
        layout.require_memory(_MAX_MEMORY_GB, threads=1)
        game = SolverGame(layout, trust=p)
        if p:
            image = np.array(self._job.image, np.float32) if self._job.image else None
            model = opponent.player_model(self._job.read)._replace(image=image)
            opponent.set_model(game, snapshot, self._places, model, weights[1 - hero], self.line, self._now)
        for node, action in zip(self._tree.follow(self.line), self.line, strict=False):
            game.tremble(node, action, tremble)
        return game

    def iterations(self, game: SolverGame) -> int:
        return min(max(round(self._work / game.layout.cells), 2), _MAX_ITERATIONS)

    def _range(self, player: int, given: RangeSpec | None, read: OpponentRead | None) -> RangeSpec:
        place, snapshot = self._places[player], self._job.snapshot
        return given or opponent.model_range(snapshot, place, opponent.player_model(read), self._now)


def thin(weights: Weights, board: tuple[int, ...], most: int) -> Weights:
    """Systematic resampling (Fearnhead and Clifford, 2003): at most so many hands, with no bias.

    Hands above a threshold stay as they are. The others are lined up by kind and strength, and one is kept,
    at the threshold, for each threshold's worth of their weight.
    """
    if np.count_nonzero(weights) <= most:
        return weights
    heaviest = np.sort(weights)[::-1]
    threshold = (np.cumsum(heaviest[::-1])[::-1][:most] / np.arange(most, 0, -1)).min()
    order = np.lexsort((_SHUFFLED, hand_strength(board), buckets_by_street(board)[len(board) - 2]))
    passed = np.floor(np.cumsum(np.minimum(weights[order] / threshold, 1)) + 0.5)
    kept = order[np.diff(passed, prepend=0) > 0]
    thinned = np.zeros_like(weights)
    thinned[kept] = np.maximum(weights[kept], threshold)
    return thinned


def _line_made(snapshot: DecisionSnapshot, players: list[Player], stack: int) -> Line | None:
    """None if moves were missed, or if someone else took part in this street."""
    moves = [move for move in snapshot.moves if move.street == snapshot.street]
    seats = [move.seat for move in moves] + [snapshot.seat]
    if not snapshot.whole or any(seat != players[place % 2].seat for place, seat in enumerate(seats)):
        return None
    return tuple(f"b{min(move.total, stack)}" if move.kind == "raise" else "x" for move in moves)


def _shortest_line(players: list[Player], hero: int, stack: int) -> Line:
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
        hand_strength(parse_cards(board))
        reads = OpponentModel().reads(ReadsRequest(snapshot=snapshot))
        settings = SolveSettings(p=0.5, effort=0.01, sizes={"turn": Sizes(), "river": Sizes()})
        solve_quickly(
            SolveJob(snapshot=snapshot, read=reads.opponents[0], image=reads.image, settings=settings),
            lambda: False,
        )
