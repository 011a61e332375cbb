"""Scores the opponent model on hands that nothing was fitted to, learning as it goes."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from sixmax_poker.cards.buckets import buckets_by_street
from sixmax_poker.cards.deck import combo_index, live_combos, parse_cards
from sixmax_poker.model.history import history_of_hand
from sixmax_poker.model.narrowing import narrow
from sixmax_poker.model.opponent_model import OpponentModel, questions
from sixmax_poker.model.terms import Question
from sixmax_schemas.hands import FinishedHand

_SIZE_QUESTIONS = (Question.PREFLOP_SIZE, Question.SIZE)
_BOARD_CARDS = (0, 3, 4, 5)


class Score(NamedTuple):
    moves: int
    model_log_loss: float
    pooled_log_loss: float
    """Nats a move, over fold, call and raise. Pooled frequencies run by street and raises faced."""
    hands: int
    range_gain: float
    """Over players who saw a flop: the mean log of the true hand's weight against a uniform range's."""


def score(hands: Iterable[tuple[FinishedHand, Mapping[int, tuple[str, str]]]]) -> Score:
    """Each hand comes with the true hole cards by seat. The model never sees one, not even at a showdown."""
    model, gains = OpponentModel(), []
    pooled: defaultdict[tuple[str, int, bool], dict[str, float]] = defaultdict(dict)
    moves, model_loss, pooled_loss = 0, 0.0, 0.0
    for hand, holes in hands:
        loss, hand_gains = _score_model(model, hand, holes)
        moves, model_loss = moves + len(hand.moves), model_loss + loss
        pooled_loss += _score_pool(pooled, hand)
        gains += hand_gains
        model.learn(replace(hand, players=tuple(replace(player, shown=None) for player in hand.players)))
    return Score(moves, model_loss / moves, pooled_loss / moves, len(gains), float(np.mean(gains)))


def _score_model(
    model: OpponentModel, hand: FinishedHand, holes: Mapping[int, tuple[str, str]]
) -> tuple[float, list[float]]:
    history = history_of_hand(hand)
    if history is None:
        raise ValueError(f"hand {hand.hand_id} cannot be followed from its start")
    answers, board = questions(history)[0], parse_cards(hand.board)
    scored = ~np.isin(answers.question, _SIZE_QUESTIONS)
    loss, gains = 0.0, []
    for index, player in enumerate(hand.players):
        habits, own = model.habits_of(player.name)[0], answers.player == index
        # Street by street, so that no prediction knows a card that is still to come.
        for street in np.unique(answers.street[own]):
            possible = live_combos(board[: _BOARD_CARDS[street]])
            weights = possible.astype(np.float32)
            so_far = answers._replace(player=np.where(answers.street <= street, answers.player, -1))
            shares, chances = narrow(so_far, index, habits, buckets_by_street(board), weights)
            rows = own & scored & (answers.street == street)
            yes = (shares * chances).sum(axis=1)[rows]
            loss -= float(np.log(np.where(answers.yes[rows], yes, 1 - yes)).sum())
        if (answers.street[own] > 0).any():
            true_weight = weights[combo_index(*parse_cards(holes[player.seat]))]
            gains.append(math.log(true_weight / weights.sum() * possible.sum()))
    return loss, gains


def _score_pool(pooled: defaultdict[tuple[str, int, bool], dict[str, float]], hand: FinishedHand) -> float:
    loss, raises = 0.0, defaultdict[str, int](int)
    for move in hand.moves:
        seen = pooled[move.street, min(raises[move.street], 3), move.to_call > 0]
        choices = 3 if move.to_call else 2
        loss -= math.log((seen.get(move.kind, 0) + 0.5) / (sum(seen.values()) + 0.5 * choices))
        seen[move.kind] = seen.get(move.kind, 0) + 1
        raises[move.street] += move.kind == "raise"
    return loss
