"""The value of a line that ends in a fold or a showdown, with side pots and ties.

A tie with k others pays 1 / (k + 1), the integral of x**k from 0 to 1. Given the run-out, opponents' hands
are taken as independent. So from the heads-up share s and the probability of a tie t against each of them,

    share of a pot = integral over u from -1/2 to 1/2 of prod(s + t * u)

Three-point Gauss-Legendre quadrature is exact for it, as its degree is at most five.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.buckets import BUCKETS
from sixmax_poker.compiled.jit import inline, jit, kernel
from sixmax_poker.model.action_model import Floats
from sixmax_poker.model.posterior import Doubles
from sixmax_poker.model.track_record import overrating, unseen_overrating
from sixmax_poker.rules.compiled import (
    DUST_BB,
    MAX_PLAYERS,
    NOBODY,
    Betting,
    Kind,
    most_matched,
    next_actor,
    play,
)
from sixmax_poker.search.game import TINY, Game, Walk, matched_bb

RIVER = 3
_NODE, _MIDDLE_WEIGHT, _END_WEIGHT = np.float32(0.15**0.5), np.float32(4 / 9), np.float32(5 / 18)


@inline
def cost(game: Game, table: Betting) -> float:
    """The hero's chips since the turn began, and a margin on large stakes, since the model can be wrong."""
    before: float = game.tables[0].put_in[game.hero]
    after: float = table.put_in[game.hero]
    return after - before + game.caution * max(0.0, after - before - game.caution_from_bb)


@inline
def is_rival(game: Game, table: Betting, player: int) -> bool:
    return player != game.hero and not table.folded[player]


@kernel
def _fill_mean(
    walk: Walk, slot: int, wins: Floats, tilt: np.float32, by_bucket: Floats, mean: Floats
) -> None:
    """On each run-out, a quantity's mean over a range, whose hands that beat the hero weigh `tilt` more."""
    mass = walk.shares[0]
    for runout in range(len(mean)):
        mean[runout] = mass[runout] = 0
    for bucket in range(BUCKETS):
        weights, won, quantity = walk.ranges[slot, bucket], wins[bucket], by_bucket[bucket]
        for runout in range(len(mean)):
            weight = weights[runout] * (np.float32(1) + tilt * (np.float32(1) - won[runout]))
            mean[runout] += weight * quantity[runout]
            mass[runout] += weight
    for runout in range(len(mean)):
        mean[runout] /= mass[runout] + TINY


@kernel
def _fill_duels(game: Game, walk: Walk, depth: int) -> None:
    """Against each live opponent alone: the hero's share, and the probability of a tie."""
    table = walk.tables[depth]
    ahead = table.street - game.tables[0].street
    for player in range(table.players):
        if is_rival(game, table, player):
            slot, opponent = walk.slot_of[depth, player], game.opponent_of[player]
            # The model's optimism about this player is taken back out, less what the root's range has lost.
            overrated = overrating(game.optimism[opponent], matched_bb(game, table, player))
            overrated -= unseen_overrating(matched_bb(game, game.tables[0], player))
            wins, tilt = game.showdowns.wins[opponent, ahead], np.float32(math.expm1(overrated))
            _fill_mean(walk, slot, wins, tilt, wins, walk.duels[player])
            # Against one opponent the share is all that counts.
            if table.live > 2:
                _fill_mean(walk, slot, wins, tilt, game.showdowns.ties[opponent], walk.ties[player])


@kernel
def fill_share(game: Game, walk: Walk, table: Betting, put_in_over_bb: float, stack_over_bb: float) -> None:
    """The hero's share against all rivals above both amounts, in `walk.shares[0]`."""
    share, below, above, rivals = walk.shares[0], walk.shares[1], walk.shares[2], 0
    for runout in range(len(share)):
        share[runout] = below[runout] = above[runout] = 1
    for player in range(table.players):
        counted = table.put_in[player] > put_in_over_bb and table.stack[player] > stack_over_bb
        if counted and is_rival(game, table, player):
            duel, tie, rivals = walk.duels[player], walk.ties[player], rivals + 1
            for runout in range(len(share)):
                share[runout] *= duel[runout]
                below[runout] *= duel[runout] - _NODE * tie[runout]
                above[runout] *= duel[runout] + _NODE * tie[runout]
    if rivals > 1:
        for runout in range(len(share)):
            share[runout] = _MIDDLE_WEIGHT * share[runout] + _END_WEIGHT * (below[runout] + above[runout])


@kernel
def fill_flat(walk: Walk, depth: int, gain: float) -> None:
    values, reach = walk.values[depth], walk.reach[depth]
    for runout in range(len(values)):
        values[runout] = np.float32(gain) * reach[runout]


@inline
def _pot_above(game: Game, table: Betting, floor: float) -> tuple[float, float]:
    """The next pot that the hero is in: its chips, and the stake at which it is capped."""
    cap = table.put_in[game.hero]
    for player in range(table.players):
        if is_rival(game, table, player) and table.put_in[player] > floor + DUST_BB:
            cap = min(cap, table.put_in[player])
    # Chips that nobody is known to have put in belong to the main pot.
    chips = table.pot if floor < 0 else 0.0
    for player in range(table.players):
        if floor < 0:
            chips -= max(0.0, table.put_in[player] - cap)
        else:
            chips += max(0.0, min(table.put_in[player], cap) - floor)
    return chips, cap


@kernel
def add_showdown(game: Game, walk: Walk, depth: int) -> None:
    """Add the hero's share of the main pot and of each side pot that it is in."""
    table, values, reach = walk.tables[depth], walk.values[depth], walk.reach[depth]
    _fill_duels(game, walk, depth)
    floor = -1.0
    while floor < table.put_in[game.hero] - DUST_BB:
        fill_share(game, walk, table, floor + DUST_BB, -1.0)
        chips, floor = _pot_above(game, table, floor)
        share = walk.shares[0]
        for runout in range(len(values)):
            values[runout] += np.float32(chips) * share[runout] * reach[runout]


@jit
def pots_after_last_call(game: Game) -> tuple[Doubles, NDArray[np.bool_], Doubles, float]:
    """The chips and opponents of each pot that a call would enter, each one's `overrating`, and the cost.

    There are no pots if any betting would follow the call.
    """
    tables = game.tables.copy()
    table = tables[0]
    play(table, game.hero, Kind.CALL.value, 0.0)
    chips, contenders = np.zeros(MAX_PLAYERS), np.zeros((MAX_PLAYERS, len(game.showdowns.ranges)), np.bool_)
    overrated, pots, floor = np.zeros(len(game.optimism)), 0, -1.0
    if next_actor(table) == NOBODY and not bets_to_come(game, table):
        while floor < table.put_in[game.hero] - DUST_BB:
            for player in range(table.players):
                if is_rival(game, table, player):
                    opponent = game.opponent_of[player]
                    contenders[pots, opponent] = table.put_in[player] > floor + DUST_BB
                    overrated[opponent] = overrating(game.optimism[opponent], matched_bb(game, table, player))
            chips[pots], floor = _pot_above(game, table, floor)
            pots += 1
    return chips[:pots], contenders[:pots], overrated, cost(game, table)


@inline
def bets_to_come(game: Game, table: Betting) -> bool:
    return bool(table.street < RIVER and stack_behind(game, table) > DUST_BB)


@inline
def stack_behind(game: Game, table: Betting) -> float:
    behind: float = most_matched(table, game.hero) - table.bet[game.hero]
    return behind
