"""The chance of each move, by bucket. The same function narrows ranges and predicts replies."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.buckets import BUCKETS, HAND_FEATURES
from sixmax_poker.compiled.jit import inline, jit, kernel
from sixmax_poker.model.situation import CUE_COUNT, Cue, fill_cues
from sixmax_poker.model.terms import FACTORS, FIRST_TERM, Question, Sizing
from sixmax_poker.rules.compiled import DUST_BB, Betting, Kind, can_raise, next_street, owed, play

Floats = NDArray[np.float32]

# No move is ever ruled out, so that one surprise cannot empty a range.
FLOOR = 0.004
_SIZE_STEPS = (0.5, 1.15, 2.3)
_MOST_QUESTIONS_A_MOVE = 2 + len(_SIZE_STEPS)


class Answers(NamedTuple):
    """The questions that a hand's moves answered, a row each."""

    player: NDArray[np.int64]
    street: NDArray[np.int64]
    question: NDArray[np.int64]
    yes: NDArray[np.bool_]
    cues: Floats


@inline
def going_on(street: int) -> int:
    return Question.CONTINUES.value if street else Question.PREFLOP_PLAYS.value


@inline
def raising(street: int, facing_bet: bool) -> int:
    if street == 0:
        return Question.PREFLOP_RAISES.value
    return Question.RAISES.value if facing_bet else Question.BETS.value


@inline
def sizing(table: Betting) -> int:
    first: int = Sizing.BET.value if table.street else Sizing.OPEN.value
    return first + int(table.raises > 0)


@inline
def after_flop(question: int) -> int:
    return int(question > Question.PREFLOP_SIZE.value)


@inline
def cue_product(term: int, cues: Floats) -> float:
    product: float = cues[FACTORS[term, 0]] * cues[FACTORS[term, 1]]
    return product


@kernel
def fill_chances(question: int, habits: Floats, cues: Floats, chances: Floats) -> None:
    """The chance of a yes from each bucket."""
    traits = HAND_FEATURES[after_flop(question)]
    for bucket in range(BUCKETS):
        chances[bucket] = 0
    for term in range(FIRST_TERM[question], FIRST_TERM[question + 1]):
        slope = habits[term] * cue_product(term, cues)
        if slope != 0:
            trait = traits[FACTORS[term, 2]]
            for bucket in range(BUCKETS):
                chances[bucket] += slope * trait[bucket]
    for bucket in range(BUCKETS):
        chances[bucket] = FLOOR + (1 - 2 * FLOOR) / (1 + math.exp(-chances[bucket]))


@inline
def _note(answers: Answers, row: int, table: Betting, player: int, question: int, yes: bool) -> int:
    answers.player[row], answers.street[row] = player, table.street
    answers.question[row], answers.yes[row] = question, yes
    fill_cues(table, player, answers.cues[row])
    return row + 1


@kernel
def _note_size(answers: Answers, row: int, table: Betting, player: int, size: float, all_in: bool) -> int:
    question = Question.SIZE.value if table.street else Question.PREFLOP_SIZE.value
    for step in range(0 if table.street else 1, len(_SIZE_STEPS)):
        larger = size > _SIZE_STEPS[step]
        # An all-in for less says nothing of what the player would have bet with more.
        if larger or not all_in:
            row = _note(answers, row, table, player, question, larger)
            answers.cues[row - 1, Cue.OVER_HALF_POT.value + step] = 1
        if not larger:
            break
    return row


@jit
def question_moves(tables: NDArray[Any], moves: NDArray[np.float64], sizes: Floats) -> Answers:
    """Play the moves on the table. `sizes` gains the count and summed logs of each player's bet sizes."""
    most = _MOST_QUESTIONS_A_MOVE * len(moves)
    numbers = np.empty((3, most), np.int64)
    cues = np.empty((most, CUE_COUNT), np.float32)
    answers = Answers(numbers[0], numbers[1], numbers[2], np.empty(most, np.bool_), cues)
    table, row = tables[0], 0
    for move in moves:
        player, kind, total = int(move[0]), int(move[2]), move[3]
        while table.street < move[1]:
            next_street(table)
        due, chosen = owed(table, player), move[4] == 0
        if chosen and due > 0:
            row = _note(answers, row, table, player, going_on(table.street), kind != Kind.FOLD)
        if chosen and kind != Kind.FOLD and can_raise(table, player):
            row = _note(answers, row, table, player, raising(table.street, due > 0), kind == Kind.RAISE)
            if kind == Kind.RAISE:
                size = max((total - table.bet_to_match) / max(table.pot + due, 1.0), 0.05)
                all_in = total > table.bet[player] + table.stack[player] - DUST_BB
                row = _note_size(answers, row, table, player, size, all_in)
                sizes[player, 0, sizing(table)] += 1
                sizes[player, 1, sizing(table)] += math.log(max(size, 1.0) if all_in else size)
        play(table, player, kind, total)
    return Answers(numbers[0, :row], numbers[1, :row], numbers[2, :row], answers.yes[:row], cues[:row])
