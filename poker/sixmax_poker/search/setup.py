"""Builds the game that a search plays from a snapshot and the reads."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.deck import card_index
from sixmax_poker.model.action_model import Floats
from sixmax_poker.model.terms import HABITS, TERM_INDEX, Sizing
from sixmax_poker.model.tuned import tuned
from sixmax_poker.rules.compiled import MAX_PLAYERS
from sixmax_poker.search.game import Game
from sixmax_poker.search.outlook import FEATURES
from sixmax_poker.search.preflop import preflop_showdowns
from sixmax_poker.search.showdowns import Showdowns, postflop_showdowns
from sixmax_schemas.equity import COMBOS
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.poker import STREET_BY_BOARD_SIZE, Street
from sixmax_schemas.reads import OpponentRead
from sixmax_schemas.search import SearchSettings

# The log-odds that a middling hand calls a late overbet, and that it bets a late street.
_TEMPERS = (
    {"continues": 1, "continues turn": 0.5, "continues river": 0.5}
    | {"continues size": 0.36, "continues overbet": 0.5, "continues stake": 0.7},
    {"bets": 1, "bets turn": 0.5, "bets river": 0.5},
)
_TEMPER_TERMS = np.array([[temper.get(term, 0) for temper in _TEMPERS] for term in TERM_INDEX], np.float32)
_USUAL_TEMPERS = np.array([0.5, 0.25], np.float32)


def build_game(
    tables: NDArray[Any],
    hero: int,
    hole: Sequence[str],
    board: Sequence[str],
    reads: Sequence[OpponentRead],
    settings: SearchSettings,
) -> Game:
    """`reads` has one entry for each live opponent, in the table's order."""
    folded = tables["folded"][0, : tables["players"][0]].tolist()
    rivals = [player for player, out in enumerate(folded) if not out and player != hero]
    if len(rivals) != len(reads) or any(len(read.habits) != 4 * (HABITS + len(Sizing)) for read in reads):
        raise SixmaxError("a search needs the opponent model's read of each live opponent")
    ranges = np.array([_weights(read) for read in reads], np.float32)
    habits = np.array([np.frombuffer(read.habits, "<f4") for read in reads], np.float32)
    opponent_of = np.zeros(MAX_PLAYERS, np.int64)
    opponent_of[rivals] = range(len(rivals))

    cards = tuple(map(card_index, hole))
    log_odds = (habits[:, :HABITS, None] * _TEMPER_TERMS).sum(axis=1)
    return Game(
        *_showdowns(cards, tuple(map(card_index, board)), ranges, settings),
        tables,
        hero,
        opponent_of,
        habits,
        (1 + np.tanh(log_odds / 2)) / 2 - _USUAL_TEMPERS,
        np.array((0, 0, 0, 0) if board else _starting_hand_features(*cards), np.float32),
        np.float32(settings.implied_odds) * _outlook(STREET_BY_BOARD_SIZE[len(board)]),
        float(settings.caution),
        float(settings.deep_caution),
        0.004 / settings.effort,
    )


def _weights(read: OpponentRead) -> Floats:
    if read.range.weights is None:
        raise SixmaxError("a search needs ranges as weights")
    return np.frombuffer(read.range.weights, "<f4", COMBOS)


def _showdowns(
    hole: tuple[int, ...], board: tuple[int, ...], ranges: Floats, settings: SearchSettings
) -> Showdowns:
    if not board:
        return preflop_showdowns(hole, ranges)
    turns = rivers = 1
    if len(board) == 3:
        turns = min(47, max(4, round(12 * math.sqrt(settings.effort))))
        rivers = min(46, max(3, round(6 * math.sqrt(settings.effort))))
    elif len(board) == 4:
        rivers = min(46, max(8, round(32 * settings.effort)))
    look_ahead = settings.look_ahead and len(ranges) == 1
    return postflop_showdowns(np.array(board), np.array(hole), ranges, turns, rivers, look_ahead)


def _starting_hand_features(first: int, second: int) -> tuple[float, ...]:
    high, low = max(first, second) // 4, min(first, second) // 4
    connected = max(0, 4 - (high - low)) / 3 if high != low else 0
    return first % 4 == second % 4, high == low, connected, low / 12 - 0.5


@cache
def _outlook(street: Street) -> Floats:
    weights = tuned().outlook.get(street, {})
    return np.array([weights.get(feature, 0) for feature in FEATURES], np.float32)
