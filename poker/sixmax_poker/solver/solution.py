"""A solved game, read by line and hand."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.deck import CARD_NAMES, COMBO_CARDS, live_combos
from sixmax_poker.cards.ranges import range_weights
from sixmax_poker.solver.cfr import Convergence
from sixmax_poker.solver.game import SolverGame
from sixmax_poker.solver.kernels import EVALUATE, NO_WEIGHT, RESPOND
from sixmax_poker.solver.runouts import Cards, relabel, relabel_combos
from sixmax_poker.solver.spot import Weights, find_decision, weight_met
from sixmax_poker.solver.tree import IP, OOP, PLAYERS, Node
from sixmax_schemas.equity import RangeSpec
from sixmax_schemas.errors import SixmaxError

_UNREACHED = 1e-5
"""Of the opponent's weight at a decision. A hand that meets less has no value there that 32 bits can tell."""


class SolvedNode(NamedTuple):
    """One decision. The arrays have a column for each of the 1,326 combos."""

    player: str
    board: tuple[str, ...]
    pot: int
    to_call: int
    actions: tuple[str, ...]
    in_range: NDArray[np.bool_]
    weights: Weights
    """In proportion to how often the player is here with each hand."""
    strategy: Weights
    """A row for each action."""
    values: Weights
    """A row for each action: chips won from here on, less chips put in. NaN if no opponent gets here."""

    def mean(self, rows: Weights, hands: NDArray[np.floating | np.bool_]) -> dict[str, float]:
        """Over some hands, by how often each gets here, or equally if none does."""
        weights = hands * self.weights
        weights = weights if weights.any() else hands * self.in_range
        held = np.flatnonzero(weights)
        means = (rows[:, held] * (weights[held] / weights.sum())).sum(axis=1)
        return dict(zip(self.actions, means.tolist(), strict=True))


class Solution:
    """Values are chips taken from the pot, less chips put in since the first street began."""

    def __init__(self, game: SolverGame, outcome: Convergence) -> None:
        self._game = game
        self._pot = game.layout.tree.rules.pot
        self._last_read: tuple[str, SolvedNode] | None = None
        self.iterations, self.exploitability_percent, self.stopped_by = outcome

    def __repr__(self) -> str:
        return (
            f"Solution(value_oop={self.value_oop:.2f}, value_ip={self.value_ip:.2f}, "
            f"exploitability_percent={self.exploitability_percent:.3f}, iterations={self.iterations})"
        )

    @cached_property
    def value_oop(self) -> float:
        game = self._game
        if game.layout.modelled == OOP:
            return self._pot - game.value(IP, EVALUATE, game.trust)
        return game.value(OOP, EVALUATE, game.trust)

    @property
    def value_ip(self) -> float:
        return self._pot - self.value_oop

    @cached_property
    def best_response_oop(self) -> float:
        """The most that any strategy, locked nowhere, would make against IP's."""
        return self._game.value(OOP, RESPOND, self._game.trust, unlocked=True)

    @cached_property
    def best_response_ip(self) -> float:
        return self._game.value(IP, RESPOND, self._game.trust, unlocked=True)

    @property
    def worst_case_oop(self) -> float:
        """The least that OOP's strategy makes, whatever IP does."""
        return self._pot - self.best_response_ip

    @property
    def worst_case_ip(self) -> float:
        return self._pot - self.best_response_oop

    @cached_property
    def value_against_model(self) -> float | None:
        """What the other player makes when the modelled one always follows the model."""
        modelled = self._game.layout.modelled
        return None if modelled is None else self._game.value(1 - modelled, EVALUATE, 1)

    @property
    def decision_nodes(self) -> int:
        """With every card to come, and no suits merged."""
        unseen = 52 - len(self._game.layout.spot.board)
        boards = 1, unseen, unseen * (unseen - 1)
        return sum(boards[node.street] for node in self._game.layout.tree.decisions.values())

    @property
    def lines(self) -> list[str]:
        """Every way that the betting can go to its end."""
        ends = (
            child for node in self._game.layout.tree.decisions.values() for child in node.children.values()
        )
        return [" ".join(end.line) for end in ends if not end.children]

    def strategy(self, line: str = "", hands: str | RangeSpec = "random") -> dict[str, float]:
        """How often a hand, or a range, takes each action. A line names the cards dealt: "x b200 c 7h x"."""
        node = self.node(line)
        return node.mean(node.strategy, _held(node, hands))

    def values(self, line: str = "", hands: str | RangeSpec = "random") -> dict[str, float]:
        """What each action is worth to a hand, or a range, from there on. A fold is worth 0."""
        node = self.node(line)
        return node.mean(node.values, _held(node, hands))

    def node(self, line: str = "") -> SolvedNode:
        if self._last_read is None or self._last_read[0] != line:
            self._last_read = line, self._read(line)
        return self._last_read[1]

    def _read(self, text: str) -> SolvedNode:
        game, layout = self._game, self._game.layout
        node, dealt = find_decision(text, layout.tree, layout.spot.board)
        line, cards = node.line, (*layout.spot.board, *dealt)
        boards, stored_as = self._find_boards(dealt)
        player, live = node.player, live_combos(layout.boards[node.street][boards[-1]].cards)

        # Each player's reach, free and under the model.
        reach = np.stack([layout.spot.weights * live] * 2, axis=1)
        for side in OOP, IP:
            trust = game.trust if side == layout.modelled else 0
            reach[side] *= [[1 - trust], [trust]]
        for earlier, action in zip(layout.tree.follow(line), line, strict=False):
            reach[earlier.player] *= self._plays(earlier, boards)[:, list(earlier.children).index(action)]

        own, theirs = reach[player].sum(axis=0), reach[1 - player].sum(axis=0)
        free, modelled = self._plays(node, boards)
        strategy = free + (modelled - free) * np.divide(
            reach[player, 1], own, np.zeros_like(own), where=own > 0
        )
        met = weight_met(theirs)
        met[met <= _UNREACHED * theirs.sum()] = 0
        values = self._by_combo(player, game.row_values(player, boards)[layout.rows(node)]) * self._pot
        values = np.divide(values, met, np.full_like(values, np.nan), where=met > 0)
        return SolvedNode(
            player=PLAYERS[player],
            board=tuple(CARD_NAMES[card] for card in cards),
            pot=node.pot,
            to_call=node.to_call,
            actions=tuple(node.children),
            in_range=(live & (layout.spot.weights[player] > 0))[stored_as],
            weights=(own * met)[stored_as],
            strategy=strategy[:, stored_as],
            values=values[:, stored_as],
        )

    def _find_boards(self, dealt: Cards) -> tuple[list[int], NDArray[np.int16]]:
        """The board that stands for these cards on each street, and the combo that stands for each."""
        streets = self._game.layout.boards
        for suits in streets[0][0].symmetries:
            path = [0]
            for street, card in enumerate(relabel(dealt, suits)):
                following = streets[street][path[-1]].following
                path += [index for index in following if streets[street + 1][index].cards[-1] == card]
                if len(path) == street + 1:
                    break
            else:
                return path, relabel_combos(suits)
        raise AssertionError("every card is walked, or equivalent to one that is")

    def _plays(self, node: Node, boards: list[int]) -> Weights:
        """The free strategy and the model's, by action and combo."""
        side, rows = self._game.sides[node.street][node.player], self._game.layout.rows(node)
        plays = []
        for table in side.average, side.model if len(side.model) else side.average:
            by_place = table[boards[node.street], :, rows].swapaxes(0, 1).reshape(len(node.children), -1)
            weights = self._by_combo(node.player, by_place)
            weights[:, weights.sum(axis=0) < NO_WEIGHT] = 1
            plays.append(weights / weights.sum(axis=0))
        return np.array(plays)

    def _by_combo(self, player: int, by_place: NDArray[np.float32]) -> Weights:
        combos = self._game.layout.combos[player]
        rows = np.zeros((len(by_place), len(COMBO_CARDS)))
        rows[:, combos] = by_place[:, : len(combos)]
        return rows


def _held(node: SolvedNode, hands: str | RangeSpec) -> NDArray[np.float32]:
    weights = range_weights(hands if isinstance(hands, RangeSpec) else RangeSpec("".join(hands)))
    if not (weights * node.in_range).any():
        raise SixmaxError(
            f"{node.player} cannot hold {hands!r:.40} on {' '.join(node.board)} with their range"
        )
    return weights
