"""Strategies that are given rather than solved: locks, and the models of restricted Nash."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sixmax_poker.cards.deck import CARD_NAMES, combo_name, live_combos
from sixmax_poker.cards.ranges import parse_range
from sixmax_poker.solver.game import SolverGame
from sixmax_poker.solver.spot import find_decision
from sixmax_poker.solver.tree import PLAYERS, Node, Tree
from sixmax_schemas.errors import SixmaxError

_ROUNDING = 1e-4


class SolverNode(NamedTuple):
    """A decision, as a given strategy sees it."""

    line: str
    """Without the cards."""
    board: tuple[str, ...]
    player: str
    """"oop" or "ip"."""
    actions: tuple[str, ...]
    """Check, or fold and call, and then the bets from the smallest."""
    pot: int
    to_call: int
    combos: NDArray[np.intp]
    """Those of the player's range that the board leaves."""

    @property
    def hands(self) -> list[str]:
        return [combo_name(combo) for combo in self.combos.tolist()]


Play = Mapping[str, ArrayLike]
"""Each action's probability: a number, a range as text, or a number for each of the node's hands. What is
left over checks or folds."""
Strategy = Callable[[SolverNode], Play | None] | Mapping[str, Play]
"""A function, or a play by line. A line that names no card holds for every card."""


def lock(game: SolverGame, strategy: Strategy, player: int | None = None) -> None:
    """Hold whoever is to act wherever the strategy gives a play, or one player everywhere."""
    _follow(game, strategy, player, game.lock)


def set_model(game: SolverGame, strategy: Strategy) -> None:
    _follow(game, strategy, game.layout.modelled, game.set_model)


def _follow(
    game: SolverGame,
    strategy: Strategy,
    only: int | None,
    write: Callable[[Node, slice, NDArray[np.float64]], None],
) -> None:
    layout = game.layout
    play_at = strategy if callable(strategy) else _by_line(strategy, layout.tree, layout.spot.board)
    for street, boards in enumerate(layout.boards):
        nodes = [n for n in layout.tree.decisions.values() if n.street == street and only in (None, n.player)]
        for index, board in enumerate(boards):
            names, live = tuple(CARD_NAMES[card] for card in board.cards), live_combos(board.cards)
            held = [live[combos] for combos in layout.combos]
            combos = [combos[kept] for combos, kept in zip(layout.combos, held, strict=True)]
            for node in nodes:
                line, actions, player = " ".join(node.line), tuple(node.children), node.player
                asked = SolverNode(
                    line, names, PLAYERS[player], actions, node.pot, node.to_call, combos[player]
                )
                # On the way to a start in the middle of the street, there is no choice.
                play = play_at(asked) if len(actions) > 1 else {}
                if play is not None:
                    probabilities = np.zeros((1, len(actions), len(held[player])))
                    probabilities[0][:, held[player]] = _probabilities(asked, play)
                    write(node, slice(index, index + 1), probabilities)
                elif only is not None:
                    raise SixmaxError(
                        f"a model must give a play at each of its decisions, and has none at {line!r}"
                    )


def _by_line(
    plays: Mapping[str, Play], tree: Tree, board: tuple[int, ...]
) -> Callable[[SolverNode], Play | None]:
    if not isinstance(plays, Mapping):
        raise SixmaxError(f"a strategy is a function of a node, or a dict by line, not {plays!r:.40}")
    known = {}
    for text, play in plays.items():
        node, dealt = find_decision(text, tree, board, any_cards=True)
        known[" ".join(node.line), tuple(CARD_NAMES[card] for card in dealt)] = play
    return lambda node: known.get((node.line, node.board[len(board) :]), known.get((node.line, ())))


def _probabilities(node: SolverNode, play: Play) -> NDArray[np.float64]:
    where = f"the play given at {node.line!r}"
    if not isinstance(play, Mapping):
        raise SixmaxError(f"{where} must be a dict such as {{{node.actions[-1]!r}: 0.5}}, not {play!r:.40}")
    probabilities = np.zeros((len(node.actions), len(node.combos)))
    for action, given in play.items():
        if action not in node.actions:
            raise SixmaxError(
                f"{where} has {action!r:.20}, but the actions there are {', '.join(node.actions)}"
            )
        weights = parse_range(given)[node.combos] if isinstance(given, str) else given
        try:
            probabilities[node.actions.index(action)] = weights
        except (TypeError, ValueError):
            raise SixmaxError(
                f"{where} needs a number, a range, or {len(node.combos)} numbers for {action}, "
                f"not {given!r:.40}"
            ) from None
    left = 1 - probabilities.sum(axis=0)
    if not ((probabilities >= 0).all() and (left > -_ROUNDING).all()):
        raise SixmaxError(f"{where} has probabilities that are negative, or add up to more than 1 for a hand")
    probabilities[0] += np.where(left > _ROUNDING, left, 0)
    return probabilities
