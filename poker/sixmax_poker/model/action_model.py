"""The action model: a logistic regression for each binary choice. It narrows ranges and predicts replies.

    log-odds                 = sum over terms of beta * x_i * x_j * h_k(bucket)
    P(yes | situation, hand) = FLOOR + (1 - 2 FLOOR) * sigmoid(log-odds)

Here beta is the player's coefficient, x are situation features and h hand features. The floor rules no move
out, so that one surprise cannot empty a range.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.buckets import BUCKETS
from sixmax_poker.compiled.jit import inline, jit, kernel
from sixmax_poker.model.features import SITUATION_FEATURE_COUNT, SituationFeature, fill_situation
from sixmax_poker.model.hand_features import add_feature
from sixmax_poker.model.terms import Choice, Terms
from sixmax_poker.rules.compiled import (
    DUST_BB,
    MAX_PLAYERS,
    Betting,
    Kind,
    can_raise,
    next_street,
    owed,
    play,
)

Floats = NDArray[np.float32]

FLOOR = 0.004
SIZE_KINDS = 4
"""The fields of `BetSizes`."""
# A raise's size is a chain of choices too: is it above each of these shares of the pot?
SIZE_STEPS = (0.5, 1.15, 2.3)
_MOST_CHOICES_A_MOVE = 2 + len(SIZE_STEPS)


class Observations(NamedTuple):
    """The choices that the players made in one hand, a row each."""

    player: NDArray[np.int64]
    street: NDArray[np.int64]
    choice: NDArray[np.int64]
    move: NDArray[np.int64]
    """Its place among the hand's moves."""
    yes: NDArray[np.bool_]
    situation: Floats


@inline
def continue_choice(street: int) -> int:
    return Choice.CONTINUES.value if street else Choice.PREFLOP_PLAYS.value


@inline
def raise_choice(street: int, facing_bet: bool) -> int:
    if street == 0:
        return Choice.PREFLOP_RAISES.value
    return Choice.RAISES.value if facing_bet else Choice.BETS.value


@inline
def size_kind(table: Betting) -> int:
    """The place in `BetSizes` of a raise made now."""
    return 2 * int(table.street > 0) + int(table.raises > 0)


@inline
def after_flop(choice: int) -> int:
    return int(choice > Choice.PREFLOP_SIZE.value)


@inline
def situation_factor(terms: Terms, term: int, situation: Floats) -> float:
    product: float = situation[terms.factors[term, 0]] * situation[terms.factors[term, 1]]
    return product


@kernel
def fill_probabilities(
    terms: Terms, choice: int, coefficients: Floats, situation: Floats, ranks: Floats, p_yes: Floats
) -> None:
    """By bucket, given each one's rank in the player's range."""
    for bucket in range(BUCKETS):
        p_yes[bucket] = 0
    for term in range(terms.starts[choice], terms.starts[choice + 1]):
        slope = coefficients[term] * situation_factor(terms, term, situation)
        if slope != 0:
            add_feature(after_flop(choice), terms.factors[term, 2], ranks, slope, p_yes)
    for bucket in range(BUCKETS):
        p_yes[bucket] = FLOOR + (1 - 2 * FLOOR) / (1 + math.exp(-p_yes[bucket]))


@inline
def _note(seen: Observations, row: int, table: Betting, player: int, choice: int, yes: bool) -> int:
    seen.player[row], seen.street[row] = player, table.street
    seen.choice[row], seen.yes[row] = choice, yes
    fill_situation(table, player, seen.situation[row])
    return row + 1


@kernel
def _note_size(seen: Observations, row: int, table: Betting, player: int, size: float, all_in: bool) -> int:
    choice = Choice.SIZE.value if table.street else Choice.PREFLOP_SIZE.value
    for step in range(0 if table.street else 1, len(SIZE_STEPS)):
        larger = size > SIZE_STEPS[step]
        # An all-in for less says nothing of what the player would have bet with more.
        if larger or not all_in:
            row = _note(seen, row, table, player, choice, larger)
            seen.situation[row - 1, SituationFeature.OVER_HALF_POT.value + step] = 1
        if not larger:
            break
    return row


@jit
def observe(tables: NDArray[Any], moves: NDArray[np.float64]) -> tuple[Observations, Floats]:
    """Play the moves on the table. Also gives each player's `Profile.sizes` for this hand."""
    most = _MOST_CHOICES_A_MOVE * len(moves)
    numbers, situation = np.empty((4, most), np.int64), np.empty((most, SITUATION_FEATURE_COUNT), np.float32)
    seen = Observations(numbers[0], numbers[1], numbers[2], numbers[3], np.empty(most, np.bool_), situation)
    sizes = np.zeros((MAX_PLAYERS, 2, SIZE_KINDS), np.float32)
    table, row = tables[0], 0
    for place, move in enumerate(moves):
        first = row
        player, kind, total = int(move[0]), int(move[2]), move[3]
        while table.street < move[1]:
            next_street(table)
        due, chosen = owed(table, player), move[4] == 0
        if chosen and due > 0:
            row = _note(seen, row, table, player, continue_choice(table.street), kind != Kind.FOLD)
        if chosen and kind != Kind.FOLD and can_raise(table, player):
            row = _note(seen, row, table, player, raise_choice(table.street, due > 0), kind == Kind.RAISE)
            if kind == Kind.RAISE:
                size = max((total - table.bet_to_match) / max(table.pot + due, 1.0), 0.05)
                all_in = total > table.bet[player] + table.stack[player] - DUST_BB
                row = _note_size(seen, row, table, player, size, all_in)
                sizes[player, 0, size_kind(table)] += 1
                sizes[player, 1, size_kind(table)] += math.log(max(size, 1.0) if all_in else size)
        seen.move[first:row] = place
        play(table, player, kind, total)
    made = Observations(
        numbers[0, :row],
        numbers[1, :row],
        numbers[2, :row],
        numbers[3, :row],
        seen.yes[:row],
        situation[:row],
    )
    return made, sizes
