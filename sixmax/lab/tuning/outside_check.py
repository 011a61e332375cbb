"""Prequential scoring of the opponent model: it predicts each hand, and only then learns from it.

log-loss = mean over moves of -log P(move)
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from sixmax_poker.cards.buckets import buckets_by_street
from sixmax_poker.cards.deck import combo_index, live_combos, parse_cards
from sixmax_poker.model.action_model import observe
from sixmax_poker.model.history import history_of_hand
from sixmax_poker.model.likelihood import narrow
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_poker.model.terms import Choice
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.model import FittedModel
from sixmax_schemas.poker import Move

_SIZE_CHOICES = (Choice.PREFLOP_SIZE, Choice.SIZE)
_BOARD_CARDS = (0, 3, 4, 5)


class Score(NamedTuple):
    moves: int
    model_log_loss: float
    pooled_log_loss: float
    """Nats a move, over fold, call and raise. Pooled frequencies run by street and raises faced."""
    hands: int
    range_gain: float
    """Over players who saw a flop: the mean log of the true hand's weight against a uniform range's."""


def score(
    hands: Iterable[tuple[FinishedHand, Mapping[int, tuple[str, str]]]], fitted: FittedModel | None = None
) -> Score:
    """Each hand comes with the true hole cards that are known, by seat. The model sees no opponent's."""
    model, gains = OpponentModel(model=fitted), []
    pooled: defaultdict[tuple[str, int, bool], dict[str, float]] = defaultdict(dict)
    moves, model_loss, pooled_loss = 0, 0.0, 0.0
    for hand, holes in hands:
        loss, hand_gains = _score_model(model, hand, holes)
        moves, model_loss = moves + len(_chosen(hand)), model_loss + loss
        pooled_loss += _score_pool(pooled, hand)
        gains += hand_gains
        model.learn(replace(hand, players=tuple(replace(player, shown=None) for player in hand.players)))
    return Score(
        moves,
        model_loss / max(moves, 1),
        pooled_loss / max(moves, 1),
        len(gains),
        sum(gains) / max(len(gains), 1),
    )


def _chosen(hand: FinishedHand) -> list[Move]:
    return [move for move in hand.moves if move.seat != hand.hero_seat and not move.forced]


def _score_model(
    model: OpponentModel, hand: FinishedHand, holes: Mapping[int, tuple[str, str]]
) -> tuple[float, list[float]]:
    history = history_of_hand(hand)
    if history is None:
        raise ValueError(f"hand {hand.hand_id} cannot be followed from its start")
    made, board = observe(*history)[0], parse_cards(hand.board)
    scored = ~np.isin(made.choice, _SIZE_CHOICES)
    loss, gains = 0.0, []
    for index, player in enumerate(hand.players):
        if player.seat == hand.hero_seat:
            continue
        beta, own = model.believed(model.estimate(player.name)), made.player == index
        # Street by street, so that no prediction knows a card that is still to come.
        for street in np.unique(made.street[own]):
            possible = live_combos(board[: _BOARD_CARDS[street]])
            weights = possible.astype(np.float32)
            so_far = made._replace(player=np.where(made.street <= street, made.player, -1))
            shares, _, p_yes = narrow(
                model.blend.terms, so_far, index, beta, buckets_by_street(board), weights
            )
            rows = own & scored & (made.street == street)
            yes = (shares * p_yes).sum(axis=1)[rows]
            loss -= float(np.log(np.where(made.yes[rows], yes, 1 - yes)).sum())
        if player.seat in holes and (made.street[own] > 0).any():
            true_weight = weights[combo_index(*parse_cards(holes[player.seat]))]
            gains.append(math.log(true_weight / weights.sum() * possible.sum()))
    return loss, gains


def _score_pool(pooled: defaultdict[tuple[str, int, bool], dict[str, float]], hand: FinishedHand) -> float:
    loss, raises, chosen = 0.0, defaultdict[str, int](int), _chosen(hand)
    for move in hand.moves:
        seen = pooled[move.street, min(raises[move.street], 3), move.to_call > 0]
        choices = 3 if move.to_call else 2
        if move in chosen:
            loss -= math.log((seen.get(move.kind, 0) + 0.5) / (sum(seen.values()) + 0.5 * choices))
            seen[move.kind] = seen.get(move.kind, 0) + 1
        raises[move.street] += move.kind == "raise"
    return loss
