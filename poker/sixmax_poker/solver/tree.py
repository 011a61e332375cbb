"""The betting tree, with the cards to come left out: every card leads to the same betting.

A line spells the actions from the start of the first street: x checks, f folds, c calls, and b200 bets or
raises to 200 chips on that street.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.solve import Sizes

OOP, IP = 0, 1
PLAYERS = ("oop", "ip")
MAX_NODES = 20_000
MAX_LINE_ACTIONS = 100

Line = tuple[str, ...]


class Rules(NamedTuple):
    pot: int
    stack: int
    """Both at the start of the first street."""
    sizes: Sequence[Sizes]
    """For each street that is left."""
    max_raises: int
    min_bet: int = 1
    start: Line = ()
    """Actions already made: the only ones offered on the way to where play starts."""
    added: Sequence[Line] = ()
    """Lines whose bets are offered too, whatever their sizes."""
    largest_all_in: float = math.inf
    """As a share of the pot. A larger one is offered only if a size reaches it."""


@dataclass(slots=True, eq=False)
class Node:
    """A point in the betting. One with no children ends its line, by a fold or at the showdown."""

    line: Line
    street: int
    """0 for the first."""
    player: int
    """To act."""
    pot: int
    """This street's bets included."""
    stack: int
    """Each player's, at the start of this street."""
    bets: tuple[int, int] = (0, 0)
    raises: int = 0
    children: dict[str, "Node"] = field(default_factory=dict)

    @property
    def to_call(self) -> int:
        return self.bets[1 - self.player] - self.bets[self.player]


class Tree:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.decisions: dict[Line, Node] = {}
        self._added: dict[Line, set[int]] = {}
        for line in (rules.start, *rules.added):
            for place, action in enumerate(line):
                if action.startswith("b"):
                    self._added.setdefault(line[:place], set()).add(int(action[1:]))
        self.root = self._grow(Node((), 0, OOP, rules.pot, rules.stack))
        for line in rules.added:
            self.follow(line)
        start = self.follow(rules.start)[-1]
        if start.street or not start.children:
            raise SixmaxError(
                f"the start {' '.join(rules.start)!r} ends the street's betting: "
                "give the board, pot and stack of the street that is being played"
            )

    def follow(self, line: Line) -> list[Node]:
        """The nodes on a line, from the root to its end."""
        path = [self.root]
        for action in line:
            if action not in path[-1].children:
                raise _not_offered(path[-1], action, list(path[-1].children))
            path.append(path[-1].children[action])
        return path

    def _grow(self, node: Node) -> Node:
        self.decisions[node.line] = node
        if len(self.decisions) > MAX_NODES or len(node.line) > MAX_LINE_ACTIONS:
            raise SixmaxError(
                f"the betting has more than {MAX_NODES:,} decisions, or a line of more than "
                f"{MAX_LINE_ACTIONS} actions: use fewer or larger sizes, or fewer raises"
            )
        actions = [*(("f", "c") if node.to_call else "x"), *(f"b{total}" for total in self._totals(node))]
        if len(node.line) < len(self.rules.start):
            made = self.rules.start[len(node.line)]
            if made not in actions:
                raise _not_offered(node, made, actions)
            actions = [made]
        node.children = {action: self._after(node, action) for action in actions}
        return node

    def _totals(self, node: Node) -> list[int]:
        """What the player may bet or raise to."""
        rules, faced = self.rules, max(node.bets)
        totals = {total for total in self._added.get(node.line, ()) if faced < total <= node.stack}
        if faced < node.stack and (not faced or node.raises < rules.max_raises):
            sizes = rules.sizes[node.street]
            least, pot = max(node.to_call, rules.min_bet), node.pot + node.to_call
            for share in sizes.raises if faced else sizes.bets:
                totals.add(min(faced + max(round(share * pot), least), node.stack))
            if node.stack - faced <= rules.largest_all_in * pot:
                totals.add(node.stack)
        return sorted(totals)

    def _after(self, node: Node, action: str) -> Node:
        line, player, faced = (*node.line, action), node.player, max(node.bets)
        if action == "f":
            return Node(line, node.street, 1 - player, node.pot, node.stack, node.bets)
        if action == "c" or (action == "x" and player == IP):
            dealt = Node(line, node.street + 1, OOP, node.pot + node.to_call, node.stack - faced)
            return self._grow(dealt) if dealt.stack and dealt.street < len(self.rules.sizes) else dealt
        total = int(action[1:] or 0)
        bets = (total, faced) if player == OOP else (faced, total)
        pot, raises = node.pot + total - node.bets[player], node.raises + (faced > 0)
        return self._grow(Node(line, node.street, 1 - player, pot, node.stack, bets, raises))


def _not_offered(node: Node, action: str, offered: list[str]) -> SixmaxError:
    where = f"after {' '.join(node.line)!r}" if node.line else "at the start"
    choice = f"the actions there are {', '.join(offered)}" if offered else "the betting is over"
    return SixmaxError(f"{action!r:.20} cannot be played {where}: {choice}")
