"""One walk over the betting on one board, in sequence form, for all hands at once.

A *row* is one of a player's sequences: an action of theirs, or a way into the street. A walk finds one
player's counterfactual values in three passes:

    descend   the opponent's reach of each row:  reach[action] = reach[parent] * strategy[action]
    _sweep    what each of the player's rows earns at once:
              value[hand] = sum, over opposing hands that share no card, of  flat + shown * (1 + sign) / 2
    ascend    value[parent] += strategy . value[actions],  and  regret[action] += value[action] - that sum

Chips count as they move, so a fold is worth 0. `flat` is the pot times the reach that folds, less the
action's cost times the reach that faces it. `shown` is the final pot times the reach that goes to a showdown,
and `sign` says which hand wins it.

The first and last passes are vectorised over hands, a tile at a time, and fetch the next tile as they go.
Card removal scatters by card, which defeats that. So the sweep works on the transpose: a vector holds one
hand in eight rows, its *lanes*, and eight showdowns cost what one would.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.compiled.jit import inline, kernel
from sixmax_poker.solver.simd import (
    LANES,
    TILE,
    Floats,
    Vectors,
    as_lanes,
    as_tiles,
    maximum,
    minimum,
    prefetch,
    transpose,
    zero_lanes,
    zero_tile,
)

NO_WEIGHT = 1e-30
"""A hand whose actions weigh less than this together takes each equally often."""
# Regrets that only decay would become subnormal numbers, which some processors handle very slowly.
_LEAST_REGRET = 1e-20
_QUARTERS = TILE // LANES

LEARN, EVALUATE, RESPOND, ADOPT = range(4)
"""Update regrets and averages; value the averages; value a best response; and keep that response too."""

NODE = np.dtype([("parent", "u4"), ("first", "u4"), ("stop", "u4"), ("slip", "u4"), ("tremble", "f4")])
"""The row that leads to a decision, and the rows of its actions. With the probability `tremble`, the player
takes the action `slip` whatever they meant to. An average strategy has its trembles in it."""
LANE = np.dtype(
    [(name, "u4") for name in ("row", "faced", "folded", "shown")]
    + [(name, "f4") for name in ("cost", "pot_if_folded", "pot_if_shown")]
)
"""A row of the player's, the opponent's three rows that pay it, and the amounts, in starting pots."""
HAND = np.dtype(
    [("place", "u2"), ("twin", "u2"), *((name, "u1") for name in ("low", "high", "as_low", "as_high"))]
)
"""`twin` is the opponent's place for the same cards. Hands that differ only in equivalent suits are all
valued as one of them, so that rounding cannot part them: `twin`, `as_low` and `as_high` are that one's."""


class Side(NamedTuple):
    """One player on one street. Action rows come first, and then a row for each way in."""

    nodes: NDArray[np.void]
    """Parents before children."""
    lanes: NDArray[np.void]
    exits: NDArray[np.uint32]
    """The row that leads to each way into the next street."""
    hands: NDArray[np.void]
    """By board: those that it leaves, weakest first."""
    ties: NDArray[np.uint16]
    """By board: the number of strengths that either player has, then where each ends in `hands`."""
    locked: NDArray[np.bool_]
    """By board and node."""
    regrets: Floats
    """By board, tile of hands, action row and hand, as are the next two. A strategy is in proportion to a
    table's positive part."""
    average: Floats
    model: Floats


class Scratch(NamedTuple):
    """One thread's memory for one street."""

    reach: Floats
    """A tile for each row, in free play and under the model."""
    values: Floats
    """A tile for each row: once, or for every tile of hands if they are to be read afterwards."""
    staged: Floats
    """Tiles on their way to or from being transposed."""
    flat: Floats
    """By batch of lanes, hand and lane, as are the next two. The last hand, the missing twin, stays 0."""
    shown: Floats
    earned: Floats
    by_card: Floats


@kernel
def descend(
    me: Side,
    them: Side,
    board: int,
    mode: int,
    weight: float,
    inflow: Floats,
    outflow: Floats,
    scratch: Scratch,
) -> None:
    """`inflow` is the opponent's reach by kind (free, then modelled if at all), way in and hand.

    `outflow` receives the same for the next street. The reach joins their average with `weight`.
    """
    kinds, entries, _ = inflow.shape
    _, tiles, actions, _ = them.regrets.shape
    reach, modelled, staged = as_tiles(scratch.reach[0]), as_tiles(scratch.reach[1]), as_tiles(scratch.staged)
    free = them.regrets if mode == LEARN else them.average
    for tile in range(tiles):
        for kind in range(kinds):
            rows = modelled if kind else reach
            for entry in range(entries):
                rows[actions + entry] = as_tiles(inflow)[(kind * entries + entry) * tiles + tile]
            _spread(
                them.nodes,
                as_tiles((them.model if kind else free)[board, tile]),
                rows,
                actions,
                mode == LEARN and not kind,
            )
            for way in range(len(them.exits)):
                as_tiles(outflow)[(kind * len(them.exits) + way) * tiles + tile] = rows[them.exits[way]]
        if weight:
            average = as_tiles(them.average[board, tile])
            for row in range(actions):
                average[row] += reach[row] * weight
                prefetch(average, actions + row)
        if kinds > 1:
            for row in range(actions + entries):
                reach[row] += modelled[row]

        for batch in range(len(me.lanes) // LANES):
            for place in range(LANES):
                lane = me.lanes[batch * LANES + place]
                staged[place] = reach[lane.folded] * lane.pot_if_folded - reach[lane.faced] * lane.cost
                staged[LANES + place] = reach[lane.shown] * lane.pot_if_shown
            source = as_lanes(scratch.staged)
            for quarter in range(_QUARTERS):
                hand = tile * TILE + quarter * LANES
                transpose(source, quarter, _QUARTERS, as_lanes(scratch.flat[batch]), hand, 1)
                transpose(source, TILE + quarter, _QUARTERS, as_lanes(scratch.shown[batch]), hand, 1)


@inline
def _spread(nodes: NDArray[np.void], table: Vectors, reach: Vectors, actions: int, trembling: bool) -> None:
    """Regret matching, from the root down."""
    for node in nodes:
        total = zero_tile()
        for row in range(node.first, node.stop):
            total += maximum(table[row], 0)
            prefetch(table, actions + row)
        idle = total < NO_WEIGHT
        share = reach[node.parent] / (total + idle * (node.stop - node.first))
        for row in range(node.first, node.stop):
            reach[row] = maximum(table[row], idle) * share
        if node.tremble and trembling:
            for row in range(node.first, node.stop):
                reach[row] = reach[row] * (1 - node.tremble)
            reach[node.slip] += reach[node.parent] * node.tremble


@inline
def _sweep(me: Side, them: Side, board: int, batch: int, scratch: Scratch) -> None:
    """Showdowns and folds in linear time, from the weakest hands to the strongest.

    A hand meets a running total, less the parts that hold each of its cards, plus its twin, which was taken
    away twice. Reading that before and after its equals are added counts a tie as half.
    """
    flat, shown = as_lanes(scratch.flat[batch]), as_lanes(scratch.shown[batch])
    earned, by_card = as_lanes(scratch.earned[batch]), as_lanes(scratch.by_card)
    mine, theirs = me.hands[board], them.hands[board]
    my_ties, their_ties = me.ties[board], them.ties[board]
    strengths = my_ties[0]

    total = zero_lanes()
    for card in range(52):
        by_card[card] = total
    for place in range(me.regrets.shape[1] * TILE):
        earned[place] = total
    for index in range(their_ties[strengths]):
        hand = theirs[np.uint64(index)]
        low, high, amount = hand.low, hand.high, flat[hand.place]
        total += amount
        by_card[low] += amount
        by_card[high] += amount

    my_start = their_start = np.uint64(0)
    for strength in range(1, strengths + 1):
        my_stop, their_stop = np.uint64(my_ties[strength]), np.uint64(their_ties[strength])
        for at in range(my_start, my_stop):
            hand = mine[at]
            earned[hand.place] = total - by_card[hand.as_low] - by_card[hand.as_high]
        for at in range(their_start, their_stop):
            hand = theirs[at]
            low, high, amount = hand.low, hand.high, shown[hand.place]
            total += amount
            by_card[low] += amount
            by_card[high] += amount
        for at in range(my_start, my_stop):
            hand = mine[at]
            after = total - by_card[hand.as_low] - by_card[hand.as_high] + shown[hand.twin]
            earned[hand.place] = (earned[hand.place] + after) * 0.5 + flat[hand.twin]
        my_start, their_start = my_stop, their_stop


@kernel
def ascend(
    me: Side, them: Side, board: int, mode: int, keep: Floats, later: Floats, result: Floats, scratch: Scratch
) -> None:
    """After `descend`. `later` is the value of each way into the next street, by hand, and `result` receives
    the same for this one. In learning, `keep` has the shares of old positive and negative regret that stay.
    """
    batches = len(me.lanes) // LANES
    for batch in range(batches):
        _sweep(me, them, board, batch, scratch)

    _, tiles, actions, _ = me.regrets.shape
    entries, staged, locked = len(result), as_tiles(scratch.staged), me.locked[board]
    keep_gain, keep_loss = keep[0], keep[1]
    for tile in range(tiles):
        value = as_tiles(scratch.values[min(tile, len(scratch.values) - 1)])
        for row in range(actions + entries):
            value[row] = zero_tile()
        for batch in range(batches):
            for quarter in range(_QUARTERS):
                hand = tile * TILE + quarter * LANES
                transpose(
                    as_lanes(scratch.earned[batch]), hand, 1, as_lanes(scratch.staged), quarter, _QUARTERS
                )
            for place in range(LANES):
                value[me.lanes[batch * LANES + place].row] = staged[place]
        for way in range(len(me.exits)):
            value[me.exits[way]] += as_tiles(later)[way * tiles + tile]

        table = as_tiles((me.regrets if mode == LEARN else me.average)[board, tile])
        for index in range(len(me.nodes) - 1, -1, -1):
            node = me.nodes[index]
            parent, first, stop = node.parent, node.first, node.stop
            if mode >= RESPOND and not locked[index]:
                worth = value[first]
                for row in range(first, stop):
                    worth = maximum(worth, value[row])
                if mode == ADOPT:
                    for row in range(first, stop):
                        table[row] = value[row] >= worth
            else:
                total = zero_tile()
                for row in range(first, stop):
                    total += maximum(table[row], 0)
                    prefetch(table, actions + row)
                idle, worth = total < NO_WEIGHT, zero_tile()
                for row in range(first, stop):
                    worth += maximum(table[row], idle) * value[row]
                worth = worth / (total + idle * (stop - first))
                if mode == LEARN and not locked[index]:
                    for row in range(first, stop):
                        old = table[row]
                        kept = maximum(old, 0) * keep_gain + minimum(old, -_LEAST_REGRET) * keep_loss
                        table[row] = kept + (value[row] - worth)
            if node.tremble and mode != EVALUATE:
                worth += (value[node.slip] - worth) * node.tremble
            value[parent] += worth
        for entry in range(entries):
            as_tiles(result)[entry * tiles + tile] = value[actions + entry]


@kernel
def walk_rivers(
    me: Side,
    them: Side,
    first: int,
    mode: int,
    discount: Floats,
    inflow: Floats,
    results: Floats,
    scratch: Scratch,
) -> None:
    """Walk a board for each of `results`, from `first` on. `discount` is `keep`, and then `weight`."""
    for index in range(len(results)):
        # No street follows, so nothing is written to `outflow` or read from `later`.
        descend(me, them, first + index, mode, discount[2], inflow, inflow, scratch)
        ascend(me, them, first + index, mode, discount, results[index], results[index], scratch)


@kernel
def learn_river(
    sides: tuple[Side, Side],
    discounts: Floats,
    inflows: tuple[Floats, Floats],
    result: Floats,
    scratch: Scratch,
) -> None:
    """Whole iterations of a spot with no card to come, which are too short to go back to Python between."""
    # Numba would compile the walk a second time for plain constants.
    board, mode = np.int64(0).item(), np.int64(LEARN).item()
    for iteration in range(len(discounts)):
        for player in range(2):
            me, them, inflow = sides[player], sides[1 - player], inflows[1 - player]
            walk_rivers(me, them, board, mode, discounts[iteration], inflow, result, scratch)


@kernel
def weighted_sum(results: Floats, probabilities: Floats, total: Floats) -> None:
    """In a fixed order, so that the sum does not depend on which thread walked which board."""
    summed = as_tiles(total)
    for tile in range(total.size // TILE):
        summed[tile] = zero_tile()
    for index in range(len(probabilities)):
        values, probability = as_tiles(results[index]), probabilities[index]
        for tile in range(total.size // TILE):
            summed[tile] += values[tile] * probability
