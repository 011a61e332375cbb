"""Linear Monte Carlo counterfactual regret minimisation, with external sampling, over whole ranges.

An iteration has one board. One player, the traverser, tries each action at each of its turns, with many hands
at once. The others sample one action from their whole range, which Bayes' rule then narrows. In iteration t,

    strategy(a) = max(regret(a), 0) / sum of max(regret, 0)
    regret(a) += t * (value(a) - value of the strategy)
    average(a) += t^2 * reach * strategy(a)

Actions that the traverser seldom takes are mostly pruned. The others tremble a little, so that limps and odd
sizes get an answer, and trembles are oversampled. Importance weights keep both unbiased. Since a situation
merges several lines, a hand counts by how likely the traverser is to bring it there. Players' cards do not
block each other.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax.simulator.fields.blueprint.buckets import BUCKETS, COMBOS, STARTING_BUCKETS, ranks_and_buckets
from sixmax.simulator.fields.blueprint.situations import (
    ACTIONS,
    ALL_IN,
    BETTING,
    CALL,
    FOLD,
    LARGE,
    MEDIUM,
    SITUATIONS,
    SMALL,
    Betting,
    is_offered,
    next_street,
    play,
    post_blinds,
    situation,
    total_after,
)
from sixmax.simulator.fields.strength import COMBOS_BEST_FIRST
from sixmax_poker.compiled.jit import inline, jit, kernel

Floats = NDArray[np.float32]

TREMBLE, SAMPLED_TREMBLE = 0.004, 0.15
LEAST_TRIED = 0.12
"""How often an action that no hand takes is still tried."""
LEAST_REACH = 0.05
"""A hand counts this much after an action that it never takes."""
TABLE_SIZES = (6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 3, 3, 3, 2)
STACKS_BB = (100.0,) * 12 + (22.0, 50.0, 300.0, 300.0)
HANDS = 128
"""The sample that stands for a range. It favours the hands that get played, and weights them down again."""
ITERATIONS_A_BOARD = 4
MOST_SITUATIONS = 60_000

_INCLUSION = 1 / (300.0 + np.arange(COMBOS))
_OWN, _OTHERS = 0, 1
_DEEPEST = 40
_ZERO = np.float32(0)


class RegretTables(NamedTuple):
    slots: NDArray[np.int32]
    """By situation: its place in the others, or 0 until it is met. The last entry is the last place given."""
    regrets: Floats
    """By place, action and bucket."""
    averages: Floats
    """Likewise, with one more row after the actions': the sum of the squared weights."""


def empty_tables() -> RegretTables:
    return RegretTables(
        np.zeros(SITUATIONS + 1, np.int32),
        np.zeros((MOST_SITUATIONS, ACTIONS, BUCKETS), np.float32),
        np.zeros((MOST_SITUATIONS, ACTIONS + 1, BUCKETS), np.float32),
    )


class _Walk(NamedTuple):
    """An iteration's hands, and its working memory. The first five go by the traverser's turns so far."""

    bettings: NDArray[np.void]
    reaches: Floats
    """By player and hand. The others' add up to 1."""
    strategies: Floats
    """By action and bucket."""
    values: Floats
    """By action and hand: the traverser's expected profit in big blinds."""
    tried: Floats
    """By action: the probability that it is not pruned."""
    buckets: NDArray[np.uint8]
    """For the traverser's hands and the others', by street and hand. Hands go from worst to best."""
    beats: NDArray[np.uint8]
    """For each of the traverser's hands: how many of the others' it beats, and how many it beats or ties."""
    sums: Floats
    """Rows that are free for any use until the next call."""


@jit
def iterate(tables: RegretTables, variant: int, done: int, iterations: int, seed: int) -> None:
    np.random.seed(seed)
    walk = _Walk(
        np.zeros(_DEEPEST, BETTING),
        np.zeros((_DEEPEST, 6, HANDS), np.float32),
        np.zeros((_DEEPEST, ACTIONS, BUCKETS), np.float32),
        np.zeros((_DEEPEST, ACTIONS, HANDS), np.float32),
        np.zeros((_DEEPEST, ACTIONS), np.float32),
        np.zeros((2, 4, HANDS), np.uint8),
        np.zeros((2, HANDS), np.uint8),
        np.zeros((3, HANDS + 1), np.float32),
    )
    deck, ranges, result = np.arange(52), np.zeros((2, HANDS), np.float32), np.zeros(HANDS, np.float32)
    for iteration in range(done, done + iterations):
        if (iteration - done) % ITERATIONS_A_BOARD == 0:
            np.random.shuffle(deck)
            _deal(walk, deck, ranges, variant)
        players = TABLE_SIZES[np.random.randint(len(TABLE_SIZES))]
        traverser = iteration % players
        for player in range(players):
            _copy(walk.reaches[0, player], ranges[_OWN if player == traverser else _OTHERS])
        last = post_blinds(walk.bettings[0], players, STACKS_BB[np.random.randint(len(STACKS_BB))])
        # A literal 0 would be a type of its own to Numba, and compile the recursion twice.
        time, depth = (iteration + 1) / 1e5, int(np.int64(0))
        _traverse(tables, walk, variant, traverser, time, depth, last, np.float64(1), result)


@jit
def _deal(walk: _Walk, deck: NDArray[np.int64], ranges: Floats, variant: int) -> None:
    """Draw the traverser's hands and the others' by systematic sampling, down the order of starting hands."""
    _, flop = ranks_and_buckets(deck[:3], variant)
    _, turn = ranks_and_buckets(deck[:4], variant)
    ranks, river = ranks_and_buckets(deck[:5], variant)
    running, total = np.empty(COMBOS), 0.0
    for place in range(COMBOS):
        total += _INCLUSION[place] * (ranks[COMBOS_BEST_FIRST[place]] > 0)
        running[place] = total
    ranked = np.empty((2, HANDS), np.int64)
    for side in (_OWN, _OTHERS):
        places = np.searchsorted(running, (np.arange(HANDS) + np.random.random()) * (total / HANDS))
        places = places[np.argsort(ranks[COMBOS_BEST_FIRST[places]])]
        weights = 1 / _INCLUSION[places]
        scale = 1 / weights.sum()
        for hand in range(HANDS):
            combo = COMBOS_BEST_FIRST[places[hand]]
            ranked[side, hand] = ranks[combo]
            walk.buckets[side, 0, hand] = STARTING_BUCKETS[variant, combo]
            for street, buckets in enumerate((flop, turn, river)):
                walk.buckets[side, street + 1, hand] = buckets[combo]
            ranges[side, hand] = weights[hand] * scale
    for hand in range(HANDS):
        walk.beats[0, hand] = np.searchsorted(ranked[_OTHERS], ranked[_OWN, hand])
        walk.beats[1, hand] = np.searchsorted(ranked[_OTHERS], ranked[_OWN, hand] + 1)


@kernel
def _traverse(
    tables: RegretTables,
    walk: _Walk,
    variant: int,
    traverser: int,
    time: float,
    depth: int,
    player: int,
    weight: float,
    result: Floats,
) -> None:
    """Fill `result` with the value of each of the traverser's hands, now that `player` has acted."""
    betting: Betting = walk.bettings[depth]
    strategy, values, reaches = walk.strategies[depth], walk.values[depth], walk.reaches[depth]
    # The value is `known` + `importance` * (the sampled value - `if_folded`). Leaving the chips that are
    # already in the pot out of the sampled part keeps its variance down.
    known = if_folded = -float(betting.put_in[traverser])
    importance = 1.0
    while True:
        if not betting.waiting:
            if betting.street == 3 or betting.level >= betting.stack:
                _showdown(walk, betting, reaches, traverser, result)
                break
            next_street(betting)
            player = -1
        player += 1
        while not betting.waiting >> player & 1:
            player = player + 1 if player < betting.players else 0
        slot = _slot(tables.slots, situation(betting, player, variant, np.random.random()))
        offered = _match_regrets(betting, player, tables.regrets[slot], strategy, walk.sums[0])
        buckets = walk.buckets[_OWN if player == traverser else _OTHERS, betting.street]
        mass, shares = walk.sums[0], walk.sums[1]
        _range_shares(reaches[player], buckets, strategy, mass, shares)
        if player != traverser:
            if betting.live == 1 << player | 1 << traverser and offered >> FOLD & 1:
                # A fold would end the hand, so it is counted exactly and never sampled.
                known += importance * (1 - TREMBLE) * shares[FOLD] * betting.pot
                offered &= ~(1 << FOLD)
            action, ratio = _sample(shares, offered, strategy, buckets, reaches[player])
            importance *= ratio
            play(betting, player, total_after(betting, player, action, variant))
            continue

        _add_to_average(tables.averages[slot], strategy, mass, weight * importance * time * time)
        usual, valued, tries = CALL, 0, walk.tried[depth]
        for action in range(CALL, ALL_IN):
            usual = action if shares[action] > shares[usual] else usual
            tries[action] = min(1.0, LEAST_TRIED + 2 * shares[action] / (1.001 - shares[FOLD]))
        tries[usual] = tries[ALL_IN] = 1
        for hand in range(HANDS):
            values[FOLD, hand] = -betting.put_in[player]
        # The all-in and the usual action come first, since the others may borrow their values.
        for action in (ALL_IN, usual, CALL, SMALL, MEDIUM, LARGE):
            if not (offered & ~valued) >> action & 1:
                continue
            valued |= 1 << action
            total, own, tried = total_after(betting, player, action, variant), values[action], tries[action]
            is_all_in = CALL < action < ALL_IN and total >= betting.stack
            if is_all_in or np.random.random() > tried:
                _copy(own, values[ALL_IN if is_all_in else usual])
                continue
            walk.bettings[depth + 1] = betting
            play(walk.bettings[depth + 1], player, total)
            for other in range(betting.players):
                if other != player and betting.live >> other & 1:
                    _copy(walk.reaches[depth + 1, other], reaches[other])
            _narrow(
                walk.reaches[depth + 1, player],
                reaches[player],
                strategy[action],
                buckets,
                1 - LEAST_REACH,
                LEAST_REACH,
            )
            _traverse(
                tables, walk, variant, traverser, time, depth + 1, player, weight * importance / tried, own
            )
            if tried < 1:
                # A pruned action is given the usual one's value, so one that is tried makes up for it.
                base, scale = values[usual], np.float32(1 / tried)
                for hand in range(HANDS):
                    own[hand] = base[hand] + scale * (own[hand] - base[hand])
        _add_regrets(
            tables.regrets[slot],
            strategy,
            offered,
            values,
            buckets,
            reaches[player],
            weight * importance * time,
            result,
        )
        break
    scale, shift = np.float32(importance), np.float32(known - importance * if_folded)
    for hand in range(HANDS):
        result[hand] = shift + scale * result[hand]


@inline
def _copy(target: Floats, source: Floats) -> None:
    for hand in range(HANDS):
        target[hand] = source[hand]


@inline
def _narrow(
    target: Floats, reach: Floats, plays: Floats, buckets: NDArray[np.uint8], scale: float, floor: float
) -> None:
    times, plus = np.float32(scale), np.float32(floor)
    for hand in range(HANDS):
        target[hand] = reach[hand] * (times * plays[buckets[hand]] + plus)


@inline
def _slot(slots: NDArray[np.int32], number: int) -> int:
    if not slots[number] and slots[-1] < MOST_SITUATIONS - 1:
        slots[-1] += 1
        slots[number] = slots[-1]
    return int(slots[number])


@inline
def _match_regrets(betting: Betting, player: int, regrets: Floats, strategy: Floats, totals: Floats) -> int:
    """Fill in the strategy, and return the actions on offer as bits. With no regret, a hand calls."""
    offered = 0
    for bucket in range(BUCKETS):
        totals[bucket] = 0
    for action in range(ACTIONS):
        on_offer = is_offered(betting, player, action)
        offered |= on_offer << action
        mask, least = np.float32(on_offer), np.float32(1e-20 if action == CALL else 0)
        row, regret = strategy[action], regrets[action]
        for bucket in range(BUCKETS):
            row[bucket] = mask * regret[bucket] if regret[bucket] > least else least
            totals[bucket] += row[bucket]
    for action in range(ACTIONS):
        row = strategy[action]
        for bucket in range(BUCKETS):
            row[bucket] /= totals[bucket]
    return offered


@inline
def _range_shares(
    reach: Floats, buckets: NDArray[np.uint8], strategy: Floats, mass: Floats, shares: Floats
) -> None:
    """Fill in the range's `mass` in each bucket, and the share of it that takes each action."""
    for bucket in range(BUCKETS):
        mass[bucket] = 0
    for hand in range(HANDS):
        mass[buckets[hand]] += reach[hand]
    # Six sums side by side, since each addition must wait for the last one of its own sum.
    a = b = c = d = e = f = _ZERO
    for bucket in range(BUCKETS):
        held = mass[bucket]
        a, b, c = (
            a + held * strategy[0, bucket],
            b + held * strategy[1, bucket],
            c + held * strategy[2, bucket],
        )
        d, e, f = (
            d + held * strategy[3, bucket],
            e + held * strategy[4, bucket],
            f + held * strategy[5, bucket],
        )
    for action, share in enumerate((a, b, c, d, e, f)):
        shares[action] = share / (a + b + c + d + e + f)


@inline
def _sample(
    shares: Floats, offered: int, strategy: Floats, buckets: NDArray[np.uint8], reach: Floats
) -> tuple[int, float]:
    """Draw an action and narrow the range to it. Also gives its probability over that of drawing it."""
    choices, total = 0, 0.0
    for action in range(ACTIONS):
        if offered >> action & 1:
            choices += action >= CALL
            total += shares[action]
    # With several players to act, too many trembles would leave few samples for the usual lines.
    oversampled = SAMPLED_TREMBLE * (total if total > 0.05 else 0.05) * (0.3 if offered >> FOLD & 1 else 1.0)
    left, drawn = np.random.random() * (total + oversampled), CALL
    for action in range(ACTIONS):
        if offered >> action & 1:
            drawn = action
            left -= shares[action] + (action >= CALL) * oversampled / choices
            if left < 0:
                break
    trembled = (drawn >= CALL) / choices
    true = (1 - TREMBLE) * shares[drawn] + TREMBLE * trembled
    _narrow(reach, reach, strategy[drawn], buckets, (1 - TREMBLE) / true, TREMBLE * trembled / true)
    return drawn, true * (total + oversampled) / (shares[drawn] + oversampled * trembled)


@inline
def _add_to_average(averages: Floats, strategy: Floats, mass: Floats, weight: float) -> None:
    scale = np.float32(weight)
    for action in range(ACTIONS):
        average, row = averages[action], strategy[action]
        for bucket in range(BUCKETS):
            average[bucket] += scale * mass[bucket] * row[bucket]
    squares = averages[ACTIONS]
    for bucket in range(BUCKETS):
        squares[bucket] += (scale * mass[bucket]) * (scale * mass[bucket])


@inline
def _add_regrets(
    regrets: Floats,
    strategy: Floats,
    offered: int,
    values: Floats,
    buckets: NDArray[np.uint8],
    reach: Floats,
    weight: float,
    result: Floats,
) -> None:
    """Also fill `result` with the value of the strategy."""
    scale = np.float32(weight)
    for hand in range(HANDS):
        result[hand] = 0
    for action in range(ACTIONS):
        if offered >> action & 1:
            row, value = strategy[action], values[action]
            for hand in range(HANDS):
                result[hand] += row[buckets[hand]] * value[hand]
    for hand in range(HANDS):
        bucket, counts = buckets[hand], scale * reach[hand]
        for action in range(ACTIONS):
            if offered >> action & 1:
                regrets[action, bucket] += counts * (values[action, hand] - result[hand])


@inline
def _showdown(walk: _Walk, betting: Betting, reaches: Floats, traverser: int, result: Floats) -> None:
    """Stacks are equal, so there is one pot."""
    below, beaten, tied = walk.sums[2], walk.beats[0], walk.beats[1]
    for hand in range(HANDS):
        result[hand] = betting.pot
    for player in range(betting.players):
        if player != traverser and betting.live >> player & 1:
            reach, running = reaches[player], _ZERO
            for hand in range(HANDS):
                running += reach[hand]
                below[hand + 1] = running
            for hand in range(HANDS):
                result[hand] *= np.float32(0.5) * (below[beaten[hand]] + below[tied[hand]])
    put_in = betting.put_in[traverser]
    for hand in range(HANDS):
        result[hand] -= put_in
