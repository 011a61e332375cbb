"""The worth of a line that ends in a fold or a showdown."""

import numpy as np

from sixmax_poker.cards.buckets import BUCKETS
from sixmax_poker.compiled.jit import inline, kernel
from sixmax_poker.rules.compiled import DUST_BB, MAX_PLAYERS, Betting, most_matched
from sixmax_poker.search.game import TINY, Game, Walk

_CAUTION_FROM_BB = 5.0
_DEEP_FROM_BB = 150.0


@inline
def cost(game: Game, table: Betting) -> float:
    """The hero's chips since the turn began, and a margin on large stakes, since the model can be wrong."""
    before: float = game.tables[0].put_in[game.hero]
    after: float = table.put_in[game.hero]
    margin = game.caution * max(0.0, after - before - _CAUTION_FROM_BB)
    return after - before + margin + game.deep_caution * max(0.0, after - max(before, _DEEP_FROM_BB))


@inline
def is_rival(game: Game, table: Betting, player: int) -> bool:
    return player != game.hero and not table.folded[player]


@kernel
def _fill_duels(game: Game, walk: Walk, depth: int) -> None:
    """The hero's share against each live opponent alone."""
    table, runouts = walk.tables[depth], len(game.chances)
    ahead = table.street - game.tables[0].street
    for player in range(table.players):
        if is_rival(game, table, player):
            slot, share = walk.slot_of[depth, player], walk.shares[player]
            for runout in range(runouts):
                share[runout] = 0
            for bucket in range(BUCKETS):
                weights, wins = walk.ranges[slot, bucket], game.wins[game.opponent_of[player], ahead, bucket]
                for runout in range(runouts):
                    share[runout] += weights[runout] * wins[runout]
            mass = walk.mass[slot]
            for runout in range(runouts):
                share[runout] /= mass[runout] + TINY


@kernel
def fill_share(game: Game, walk: Walk, table: Betting, put_in_over_bb: float, stack_over_bb: float) -> None:
    """The hero's share against all rivals above both amounts, in the last row of `walk.shares`."""
    share = walk.shares[MAX_PLAYERS]
    for runout in range(len(share)):
        share[runout] = 1
    for player in range(table.players):
        above = table.put_in[player] > put_in_over_bb and table.stack[player] > stack_over_bb
        if above and is_rival(game, table, player):
            duel = walk.shares[player]
            for runout in range(len(share)):
                share[runout] *= duel[runout]


@kernel
def fill_flat(walk: Walk, depth: int, gain: float) -> None:
    values, reach = walk.values[depth], walk.reach[depth]
    for runout in range(len(values)):
        values[runout] = np.float32(gain) * reach[runout]


@kernel
def add_showdown(game: Game, walk: Walk, depth: int) -> None:
    """Add the hero's share of the main pot and of each side pot that it is in."""
    table, values, reach = walk.tables[depth], walk.values[depth], walk.reach[depth]
    _fill_duels(game, walk, depth)
    floor, dead = -1.0, table.pot
    for player in range(table.players):
        dead -= table.put_in[player]
    while floor < table.put_in[game.hero] - DUST_BB:
        cap = table.put_in[game.hero]
        for player in range(table.players):
            if is_rival(game, table, player) and table.put_in[player] > floor + DUST_BB:
                cap = min(cap, table.put_in[player])
        chips, dead = dead, 0.0
        for player in range(table.players):
            chips += max(0.0, min(table.put_in[player], cap) - max(floor, 0.0))
        fill_share(game, walk, table, floor + DUST_BB, -1.0)
        share = walk.shares[MAX_PLAYERS]
        for runout in range(len(values)):
            values[runout] += np.float32(chips) * share[runout] * reach[runout]
        floor = cap


@inline
def stack_behind(game: Game, table: Betting) -> float:
    behind: float = most_matched(table, game.hero) - table.bet[game.hero]
    return behind
