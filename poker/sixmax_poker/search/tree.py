"""Expectimax over the rest of the hand: opponents move by the action model, and the hero best-responds.

    value(opponent's node) = sum over moves of P(move | range) * value(child, range narrowed by the move)
    value(hero's node)     = max over moves of value(child)

A range is carried as weights by bucket and run-out. The hero makes one choice for all the run-outs that it
cannot yet tell apart, so the search never sees a card early. Compiled code cannot recurse cheaply, so the
line being visited is kept in a `Walk`.
"""

import numpy as np

from sixmax_poker.cards.buckets import BUCKETS, MADE_BUCKETS
from sixmax_poker.compiled.jit import inline, jit, kernel
from sixmax_poker.model.action_model import continue_choice, fill_probabilities, raise_choice, size_kind
from sixmax_poker.model.features import fill_situation
from sixmax_poker.model.hand_features import fill_range_ranks
from sixmax_poker.model.image import fill_image
from sixmax_poker.rules.compiled import (
    DUST_BB,
    MAX_PLAYERS,
    NOBODY,
    Kind,
    can_raise,
    next_actor,
    next_street,
    owed,
    play,
    raise_total,
)
from sixmax_poker.search.game import MAX_DEPTH, TINY, Game, Walk, start_walk, total
from sixmax_poker.search.leaf_value import add_leaf_value
from sixmax_poker.search.leaves import RIVER, add_showdown, bets_to_come, cost, fill_flat, is_rival

_DEALER = NOBODY
_MOST_RAISES = 4


@inline
def _add_branch(walk: Walk, depth: int, kind: int, street_total: float) -> None:
    branch = walk.branches[depth]
    walk.kinds[depth, branch], walk.totals[depth, branch] = kind, street_total
    walk.branches[depth] += 1


@inline
def _may_raise(game: Game, walk: Walk, depth: int, player: int) -> bool:
    table, root = walk.tables[depth], game.tables[0]
    raises = table.raises - (root.raises if table.street == root.street else 0)
    return bool(raises < _MOST_RAISES and depth < MAX_DEPTH - 2 * MAX_PLAYERS and can_raise(table, player))


@kernel
def _plan_hero(game: Game, walk: Walk, depth: int) -> None:
    table, hero = walk.tables[depth], game.hero
    _add_branch(walk, depth, Kind.CALL.value, 0.0)
    if owed(table, hero) > 0:
        _add_branch(walk, depth, Kind.FOLD.value, 0.0)
    if not _may_raise(game, walk, depth, hero):
        return
    raising = 1 if table.raises or table.street == 0 else 0
    for size in game.later_sizes[table.street, raising]:
        street_total = raise_total(table, hero, size)
        if size > 0 and street_total > walk.totals[depth, walk.branches[depth] - 1]:
            _add_branch(walk, depth, Kind.RAISE.value, street_total)


@kernel
def _rank_the_range(walk: Walk, depth: int, player: int) -> None:
    """In the player's range on all the run-outs that can reach this node, taken together."""
    slot, per_weight = walk.slot_of[depth, player], walk.shares[0]
    for runout in range(len(per_weight)):
        per_weight[runout] = walk.reach[depth, runout] / (walk.mass[slot, runout] + TINY)
    for bucket in range(BUCKETS):
        weights, share = walk.ranges[slot, bucket], np.float32(0)
        for runout in range(len(per_weight)):
            share += weights[runout] * per_weight[runout]
        walk.ranks[bucket] = share
    fill_range_ranks(min(walk.tables[depth].street, 1), walk.ranks, walk.ranks)


@kernel
def _plan_opponent(game: Game, walk: Walk, depth: int, player: int) -> None:
    table, opponent = walk.tables[depth], game.opponent_of[player]
    beta = game.coefficients[opponent]
    folds, calls, raises = walk.p_move[depth, 0], walk.p_move[depth, 1], walk.p_move[depth, 2]
    facing, reach = owed(table, player) > 0, total(walk.reach[depth])
    contested = table.live > 2 and (table.callers > 0 or table.raiser != game.hero)
    # In a line this rare, a third player is taken to fold, which spares the rest of the tree.
    if facing and contested and reach < game.rarest_line:
        for bucket in range(BUCKETS):
            folds[bucket] = 1
        _add_branch(walk, depth, Kind.FOLD.value, 0.0)
        return
    fill_situation(table, player, walk.situation)
    if table.raiser == game.hero:
        fill_image(game.image, game.weakness, table.street, walk.situation)
    _rank_the_range(walk, depth, player)
    for bucket in range(BUCKETS):
        calls[bucket] = 1
    _add_branch(walk, depth, Kind.CALL.value, 0.0)
    if facing:
        fill_probabilities(game.terms, continue_choice(table.street), beta, walk.situation, walk.ranks, calls)
        for bucket in range(BUCKETS):
            folds[bucket] = 1 - calls[bucket]
        _add_branch(walk, depth, Kind.FOLD.value, 0.0)
    if not _may_raise(game, walk, depth, player):
        return
    fill_probabilities(
        game.terms, raise_choice(table.street, facing), beta, walk.situation, walk.ranks, raises
    )
    slot, raised = walk.slot_of[depth, player], 0.0
    # One run-out is enough to judge whether the raise is worth following. If not, it counts as a call.
    sample = walk.reach.shape[1] // 2
    for bucket in range(BUCKETS):
        raises[bucket] *= calls[bucket]
        raised += raises[bucket] * walk.ranges[slot, bucket, sample]
    if not facing or reach * raised >= game.rarest_line * walk.mass[slot, sample]:
        for bucket in range(BUCKETS):
            calls[bucket] -= raises[bucket]
        _add_branch(
            walk, depth, Kind.RAISE.value, raise_total(table, player, game.sizes[opponent, size_kind(table)])
        )


@kernel
def _plan(game: Game, walk: Walk, depth: int) -> None:
    """List the node's branches. A node with none gets its values."""
    table = walk.tables[depth]
    walk.branches[depth] = walk.branch[depth] = 0
    if table.folded[game.hero] or table.live == 1:
        fill_flat(walk, depth, (0.0 if table.folded[game.hero] else table.pot) - cost(game, table))
        return
    actor = walk.actor[depth] = next_actor(table)
    if actor == game.hero:
        _plan_hero(game, walk, depth)
    elif actor != _DEALER:
        _plan_opponent(game, walk, depth, actor)
    elif len(game.showdowns.steps) and bets_to_come(game, table):
        _add_branch(walk, depth, Kind.CALL.value, 0.0)
    else:
        spent = cost(game, table)
        fill_flat(walk, depth, -spent)
        add_showdown(game, walk, depth)
        if bets_to_come(game, table):
            gain_bb = total(walk.values[depth]) / (total(walk.reach[depth]) + 1e-30)
            add_leaf_value(game, walk, depth, gain_bb + spent)


@kernel
def _narrow(walk: Walk, depth: int, player: int, kind: int) -> None:
    old, new = walk.slot_of[depth, player], depth + 1
    mass, reach, runouts = walk.mass[new], walk.reach[new], walk.reach.shape[1]
    for runout in range(runouts):
        mass[runout] = 0
    for bucket in range(BUCKETS):
        probability = walk.p_move[depth, kind, bucket]
        before, after = walk.ranges[old, bucket], walk.ranges[new, bucket]
        for runout in range(runouts):
            weight = after[runout] = before[runout] * probability
            mass[runout] += weight
    whole = walk.mass[old]
    for runout in range(runouts):
        reach[runout] *= mass[runout] / (whole[runout] + TINY)
    walk.slot_of[new, player] = new


@kernel
def _deal(game: Game, walk: Walk, depth: int) -> None:
    """Move the only opponent's weights to the next street's buckets."""
    table, player = walk.tables[depth], 0
    while player == game.hero or table.folded[player]:
        player += 1
    old, new, runouts = walk.slot_of[depth, player], depth + 1, walk.reach.shape[1]
    step = game.showdowns.steps[table.street - game.tables[0].street]
    for later in range(BUCKETS):
        after = walk.ranges[new, later]
        for runout in range(runouts):
            after[runout] = 0
        if later >= MADE_BUCKETS and table.street + 1 == RIVER:
            continue
        for bucket in range(BUCKETS):
            before, moved = walk.ranges[old, bucket], step[bucket, later]
            for runout in range(runouts):
                after[runout] += before[runout] * moved[runout]
    for runout in range(runouts):
        walk.mass[new, runout] = walk.mass[old, runout]
    walk.slot_of[new, player] = new


@kernel
def _descend(game: Game, walk: Walk, depth: int) -> None:
    """Set up the row below for the current branch."""
    below, actor, branch = depth + 1, walk.actor[depth], walk.branch[depth]
    walk.tables[below] = walk.tables[depth]
    for player in range(MAX_PLAYERS):
        walk.slot_of[below, player] = walk.slot_of[depth, player]
    reach, above = walk.reach[below], walk.reach[depth]
    for runout in range(len(reach)):
        reach[runout] = above[runout]
    if actor == _DEALER:
        _deal(game, walk, depth)
        next_street(walk.tables[below])
        return
    play(walk.tables[below], actor, walk.kinds[depth, branch], walk.totals[depth, branch])
    if actor != game.hero:
        _narrow(walk, depth, actor, walk.kinds[depth, branch])


@kernel
def _collect(game: Game, walk: Walk, depth: int) -> None:
    """Take in a finished branch. An opponent's add up; the hero keeps the best for each board it can see."""
    values, below, first = walk.values[depth], walk.values[depth + 1], walk.branch[depth] == 0
    if first or walk.actor[depth] != game.hero:
        for runout in range(len(values)):
            values[runout] = below[runout] + (np.float32(0) if first else values[runout])
        return
    ahead = walk.tables[depth].street - game.tables[0].street
    alike = len(values) if ahead == 0 else game.showdowns.per_card if ahead == 1 else 1
    for start in range(0, len(values), alike):
        gain = np.float32(0)
        for runout in range(start, start + alike):
            gain += below[runout] - values[runout]
        if gain > 0:
            for runout in range(start, start + alike):
                values[runout] = below[runout]


@kernel
def _walk(game: Game, walk: Walk) -> float:
    """Visit the tree below the root's one branch. Returns the probability that all with chips fold."""
    root, depth, all_fold, all_in = game.tables[0], 0, 0.0, 0
    for player in range(root.players):
        all_in += is_rival(game, root, player) and root.stack[player] <= DUST_BB
    while True:
        if walk.branch[depth] < walk.branches[depth]:
            _descend(game, walk, depth)
            depth += 1
            _plan(game, walk, depth)
            table = walk.tables[depth]
            at_once = table.street == root.street and table.raises == root.raises + 1
            if table.live == 1 + all_in and at_once and not table.folded[game.hero]:
                all_fold += total(walk.reach[depth])
        elif depth:
            depth -= 1
            _collect(game, walk, depth)
            walk.branch[depth] += 1
        else:
            return all_fold


@jit
def value_of(game: Game, kind: int, street_total: float) -> tuple[float, float]:
    """A move's gain over folding in big blinds, and the probability that all with chips fold to it."""
    walk = start_walk(game)
    walk.actor[0] = game.hero
    _add_branch(walk, 0, kind, street_total)
    all_fold = _walk(game, walk)
    return total(walk.values[0]), all_fold
