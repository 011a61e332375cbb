"""A spot laid out in memory, and the walks over all of its streets and boards."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.deck import COMBO_CARDS
from sixmax_poker.solver import kernels
from sixmax_poker.solver.kernels import EVALUATE, HAND, LANE, LEARN, NODE, Scratch, Side
from sixmax_poker.solver.runouts import (
    SAME_SUITS,
    Board,
    deal,
    equivalent_combos,
    find_symmetries,
    order_hands,
)
from sixmax_poker.solver.sequences import Sequences, sequence_form
from sixmax_poker.solver.simd import LANES, TILE, Floats, aligned_zeros
from sixmax_poker.solver.spot import SolverSpot, weight_met
from sixmax_poker.solver.tree import IP, OOP, Node, Tree
from sixmax_schemas.errors import SixmaxError

# Hands of the same ranks mostly tie, so a sweep finds them together in memory.
_BY_RANKS = np.lexsort((COMBO_CARDS // 4).T)
_NO_DISCOUNT = np.zeros(3, np.float32)


def _round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


class Layout:
    """Everything about a game's shape, which is known before its tables take any memory."""

    def __init__(
        self, spot: SolverSpot, tree: Tree, *, merge_suits: bool = True, modelled: int | None = None
    ) -> None:
        self.spot, self.tree, self.modelled = spot, tree, modelled
        self.streets = sequence_form(tree)
        merging = merge_suits and len(self.streets) > 1
        self.boards = deal(spot.board, find_symmetries(spot.board, spot.weights) if merging else SAME_SUITS)
        self.combos = [_BY_RANKS[weights[_BY_RANKS] > 0] for weights in spot.weights]
        """Each player's, in the order of their places in the tables."""
        self.widths = [_round_up(len(combos), TILE) for combos in self.combos]

    @property
    def cells(self) -> int:
        """Pairs of a hand and an action, over all boards. An iteration's time is in proportion to them."""
        return self._cells(OOP) + self._cells(IP)

    def index(self, node: Node) -> int:
        return self.streets[node.street][node.player].index[node.line]

    def rows(self, node: Node) -> slice:
        """Of its actions."""
        return slice(*self.streets[node.street][node.player].nodes[self.index(node)][1:])

    def memory_bytes(self, threads: int) -> int:
        tables = 2 * self.cells + (0 if self.modelled is None else self._cells(self.modelled))
        width, orders, buffers = max(self.widths), 0, 0
        for boards, (oop, ip) in zip(self.boards, self.streets, strict=True):
            orders += len(boards) * 2 * width * (HAND.itemsize + 4)
            lanes = _round_up(max(len(oop.lanes), len(ip.lanes)), LANES)
            buffers += width * (
                3 * lanes * threads + 2 * len(oop.exits) * (min(len(self.boards[-1]), 49) + 3)
            )
        return 4 * (tables + buffers) + orders

    def require_memory(self, most_gb: float, threads: int) -> None:
        needed_gb = self.memory_bytes(threads) / 1e9
        if needed_gb > most_gb:
            raise SixmaxError(
                f"this spot needs {needed_gb:,.2f} GB, and the limit is {most_gb:g}: "
                "use fewer sizes, fewer raises or narrower ranges, or allow more memory"
            )

    def _cells(self, player: int) -> int:
        rows = (
            len(boards) * sides[player].actions
            for boards, sides in zip(self.boards, self.streets, strict=True)
        )
        return sum(rows) * self.widths[player]


class _Buffers(NamedTuple):
    """What passes between a street and the next, for one player's hands."""

    reach: Floats
    by_board: Floats
    later: Floats


class _Walk(NamedTuple):
    sides: Sequence[tuple[Side, Side]]
    player: int
    mode: int
    discount: Floats


class SolverGame:
    def __init__(self, layout: Layout, threads: int = 1, trust: float = 0.0) -> None:
        self.layout = layout
        self.trust = trust
        """The probability that the modelled player follows their model."""
        weights, width = layout.spot.weights, max(layout.widths)
        self._pairs = float((weights[OOP] * weight_met(weights[IP])).sum())
        self._places = np.full(weights.shape, width)
        self._ranges = [aligned_zeros(1, 1, hands) for hands in layout.widths]
        for player, combos in enumerate(layout.combos):
            self._places[player, combos] = np.arange(len(combos))
            self._ranges[player][0, 0, : len(combos)] = weights[player, combos]

        self.sides = [self._sides(street) for street in range(len(layout.streets))]
        self._scratch = [self._new_scratch(street) for street in range(len(layout.streets))]
        self._buffers = [
            [
                _Buffers(
                    aligned_zeros(2, len(side.exits), hands),
                    aligned_zeros(max(len(board.following) for board in boards), len(side.exits), hands),
                    aligned_zeros(len(side.exits), hands),
                )
                for side, hands in zip(sides, layout.widths, strict=True)
            ]
            for sides, boards in zip(layout.streets, layout.boards, strict=True)
        ]
        self._result = aligned_zeros(1, 1, width)
        helpers = threads - 1 if len(layout.streets) > 1 else 0
        self._helpers = ThreadPoolExecutor(helpers) if helpers else None
        self._helper_scratch = [self._new_scratch(-1) for _ in range(helpers)]

    def lock(self, node: Node, boards: slice, probabilities: NDArray[np.floating]) -> None:
        """`probabilities` is by board, action and place."""
        side = self.sides[node.street][node.player]
        side.locked[boards, self.layout.index(node)] = True
        for table in side.regrets, side.average:
            self._write(table, node, boards, probabilities)

    def set_model(self, node: Node, boards: slice, probabilities: NDArray[np.floating]) -> None:
        self._write(self.sides[node.street][node.player].model, node, boards, probabilities)
        if self.trust == 1:
            self.lock(node, boards, probabilities)

    def tremble(self, node: Node, action: str, probability: float) -> None:
        """Make every hand take an action at least so often, so that the play after it is solved too."""
        record = self.sides[node.street][node.player].nodes[self.layout.index(node)]
        record["slip"], record["tremble"] = record["first"] + list(node.children).index(action), probability

    def learn(self, discounts: Floats) -> None:
        """An iteration for each row. The players take turns, each against the other's latest strategy."""
        inflows = self._inflow(OOP, self.trust), self._inflow(IP, self.trust)
        if len(self.sides) == 1:
            kernels.learn_river(self.sides[0], discounts, inflows, self._result, self._scratch[0])
            return
        for discount in discounts:
            for player in OOP, IP:
                self._walk(
                    _Walk(self.sides, player, LEARN, discount), 0, 0, inflows[1 - player], self._result[0]
                )

    def value(self, player: int, mode: int, trust: float, *, unlocked: bool = False) -> float:
        """In chips. An opponent who has a model follows it with probability `trust`."""
        sides = self.sides
        if unlocked:
            sides = [(_unlocked(oop), _unlocked(ip)) for oop, ip in sides]
        self._walk(
            _Walk(sides, player, mode, _NO_DISCOUNT), 0, 0, self._inflow(1 - player, trust), self._result[0]
        )
        weights = self._ranges[player][0, 0]
        total = (weights * self._result[0, 0, : len(weights)]).sum(dtype=np.float64)
        return float(total) * self.layout.tree.rules.pot / self._pairs

    def row_values(self, player: int, boards: Sequence[int]) -> Floats:
        """Counterfactual values in starting pots, by row and place, on the last of a run of boards."""
        walk = _Walk(self.sides, player, EVALUATE, _NO_DISCOUNT)
        inflow, last = self._inflow(1 - player, self.trust), len(boards) - 1
        for street in range(last):
            inflow = self._descend(walk, street, boards[street], inflow)
        usual, width = self._scratch[last], self.layout.widths[player]
        kept = aligned_zeros(width // TILE, usual.values.shape[1], TILE)
        self._scratch[last] = usual._replace(values=kept)
        try:
            self._walk(walk, last, boards[last], inflow, aligned_zeros(inflow.shape[1], width))
        finally:
            self._scratch[last] = usual
        return kept.swapaxes(0, 1).reshape(-1, width)

    def _write(self, table: Floats, node: Node, boards: slice, probabilities: NDArray[np.floating]) -> None:
        count, actions, hands = probabilities.shape
        padded = np.zeros((count, actions, self.layout.widths[node.player]), np.float32)
        padded[:, :, :hands] = probabilities
        table[boards, :, self.layout.rows(node)] = padded.reshape(count, actions, -1, TILE).swapaxes(1, 2)

    def _inflow(self, player: int, trust: float) -> Floats:
        """The player's reach of the root: free, and then under the model if that has a share."""
        whole = self._ranges[player]
        if not trust or player != self.layout.modelled:
            return whole
        split = aligned_zeros(2, *whole.shape[1:])
        split[:1], split[1:] = (1 - trust) * whole, trust * whole
        return split

    def _descend(self, walk: _Walk, street: int, board: int, inflow: Floats) -> Floats:
        me, them = walk.sides[street][walk.player], walk.sides[street][1 - walk.player]
        outflow = self._buffers[street][1 - walk.player].reach[: len(inflow)]
        kernels.descend(me, them, board, walk.mode, walk.discount[2], inflow, outflow, self._scratch[street])
        return outflow

    def _walk(self, walk: _Walk, street: int, index: int, inflow: Floats, result: Floats) -> None:
        board = self.layout.boards[street][index]
        _, by_board, later = self._buffers[street][walk.player]
        outflow = self._descend(walk, street, index, inflow)
        if street + 2 == len(self.sides):
            self._walk_rivers(walk, board.following, outflow, by_board)
        else:
            for place, following in enumerate(board.following):
                self._walk(walk, street + 1, following, outflow, by_board[place])
        if board.following:
            kernels.weighted_sum(by_board, board.probabilities, later)
            self._share_among_equivalents(walk.player, board, later)
        me, them = walk.sides[street][walk.player], walk.sides[street][1 - walk.player]
        kernels.ascend(me, them, index, walk.mode, walk.discount, later, result, self._scratch[street])

    def _walk_rivers(self, walk: _Walk, rivers: range, inflow: Floats, results: Floats) -> None:
        me, them = walk.sides[-1][walk.player], walk.sides[-1][1 - walk.player]
        scratch = [self._scratch[-1], *self._helper_scratch]
        cuts = (len(rivers) * thread // len(scratch) for thread in range(len(scratch) + 1))
        own, *others = (
            (me, them, rivers.start + start, walk.mode, walk.discount, inflow, results[start:stop], memory)
            for (start, stop), memory in zip(pairwise(cuts), scratch, strict=True)
        )
        running = (
            [self._helpers.submit(kernels.walk_rivers, *part) for part in others] if self._helpers else []
        )
        kernels.walk_rivers(*own)
        for part in running:
            part.result()

    def _share_among_equivalents(self, player: int, board: Board, values: Floats) -> None:
        """A card that was not walked is worth to a hand what the walked one is to an equivalent hand."""
        if len(board.symmetries) > 1:
            places = self._places[player, equivalent_combos(board.symmetries)[:, self.layout.combos[player]]]
            values[:, : places.shape[1]] = sum(values.take(row, axis=1) for row in places) / len(places)

    def _sides(self, street: int) -> tuple[Side, Side]:
        layout = self.layout
        boards = layout.boards[street]
        hands, ties = order_hands(boards, self._places, max(layout.widths))

        def side(player: int, form: Sequences) -> Side:
            shape = len(boards), layout.widths[player] // TILE, form.actions, TILE
            pot = layout.tree.rules.pot
            lanes = [
                (x.row, x.faced, x.folded, x.shown, x.cost / pot, x.pot_if_folded / pot, x.pot_if_shown / pot)
                for x in form.lanes.values()
            ]
            # Lanes that only fill the last batch pay a spare row.
            lanes += [(form.actions + form.entries, 0, 0, 0, 0, 0, 0)] * (-len(lanes) % LANES)
            regrets = aligned_zeros(*shape)
            return Side(
                nodes=np.array([(*node, 0, 0) for node in form.nodes], NODE),
                lanes=np.array(lanes, LANE),
                exits=np.array(form.exits, np.uint32),
                hands=hands[player],
                ties=ties[player],
                locked=np.zeros((len(boards), len(form.nodes)), np.bool_),
                regrets=regrets,
                average=aligned_zeros(*shape),
                model=aligned_zeros(*shape) if player == layout.modelled else regrets[:0],
            )

        return side(OOP, layout.streets[street][OOP]), side(IP, layout.streets[street][IP])

    def _new_scratch(self, street: int) -> Scratch:
        sides, width = self.sides[street], max(self.layout.widths)
        rows = max(form.actions + form.entries for form in self.layout.streets[street]) + 1
        batches = max(len(side.lanes) for side in sides) // LANES
        return Scratch(
            reach=aligned_zeros(2, rows, TILE),
            values=aligned_zeros(1, rows, TILE),
            staged=aligned_zeros(2 * LANES, TILE),
            flat=aligned_zeros(batches, width + 1, LANES),
            shown=aligned_zeros(batches, width + 1, LANES),
            earned=aligned_zeros(batches, width, LANES),
            by_card=aligned_zeros(52, LANES),
        )


def _unlocked(side: Side) -> Side:
    return side._replace(locked=np.zeros_like(side.locked))
