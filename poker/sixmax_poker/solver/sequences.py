"""The betting tree in sequence form: the rows, nodes and lanes that `kernels` walks, street by street."""

from dataclasses import dataclass, field

from sixmax_poker.solver.tree import IP, OOP, Line, Node, Tree

_Rows = tuple[int, int]
"""Each player's latest row."""


@dataclass(slots=True)
class Lane:
    """As `kernels.LANE`, in chips."""

    row: int
    faced: int = 0
    folded: int = 0
    shown: int = 0
    cost: int = 0
    pot_if_folded: int = 0
    pot_if_shown: int = 0


@dataclass(slots=True)
class Sequences:
    """One player's, on one street."""

    actions: int = 0
    entries: int = 0
    nodes: list[tuple[int, int, int]] = field(default_factory=list)
    """The row that leads to each decision, and where its actions' rows start and stop."""
    index: dict[Line, int] = field(default_factory=dict)
    """Each decision's place in `nodes`."""
    lanes: dict[int, Lane] = field(default_factory=dict)
    """By row."""
    exits: list[int] = field(default_factory=list)

    def lane(self, row: int) -> Lane:
        return self.lanes.setdefault(row, Lane(row))


def sequence_form(tree: Tree) -> list[tuple[Sequences, Sequences]]:
    streets = [(Sequences(), Sequences()) for _ in tree.rules.sizes]
    for node in tree.decisions.values():
        streets[node.street][node.player].actions += len(node.children)

    def enter(node: Node, street: int) -> None:
        oop, ip = streets[street]
        rows = oop.actions + oop.entries, ip.actions + ip.entries
        oop.entries = ip.entries = oop.entries + 1
        visit(node, street, rows)

    def visit(node: Node, street: int, rows: _Rows) -> None:
        sides = streets[street]
        if node.children and node.street == street:
            decide(node, rows)
        elif node.line[-1] == "f":
            lane = sides[node.player].lane(rows[node.player])
            lane.folded, lane.pot_if_folded = rows[1 - node.player], node.pot
        elif street + 1 < len(streets):
            # A called all-in goes on too, through streets on which nobody acts.
            for player in OOP, IP:
                sides[player].exits.append(rows[player])
            enter(node, street + 1)
        else:
            for player in OOP, IP:
                lane = sides[player].lane(rows[player])
                lane.shown, lane.pot_if_shown = rows[1 - player], node.pot

    def decide(node: Node, rows: _Rows) -> None:
        side, faced = streets[node.street][node.player], rows[1 - node.player]
        first = side.nodes[-1][2] if side.nodes else 0
        side.index[node.line] = len(side.nodes)
        side.nodes.append((rows[node.player], first, first + len(node.children)))
        for row, child in enumerate(node.children.values(), first):
            if child.pot > node.pot:
                lane = side.lane(row)
                lane.faced, lane.cost = faced, child.pot - node.pot
            visit(child, node.street, (row, faced) if node.player == OOP else (faced, row))

    enter(tree.root, 0)
    return streets
