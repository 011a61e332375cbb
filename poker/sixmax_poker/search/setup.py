"""Builds the game that a search plays from a snapshot and the reads."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from sixmax_poker.bet_sizes import USUAL
from sixmax_poker.cards.buckets import buckets_by_street
from sixmax_poker.cards.deck import card_index, combo_index
from sixmax_poker.cards.ranges import range_weights
from sixmax_poker.model.action_model import Floats
from sixmax_poker.model.image import IMAGE_SIZE, weakness_by_street
from sixmax_poker.model.terms import as_arrays
from sixmax_poker.model.trust import sound_model
from sixmax_poker.rules.compiled import MAX_PLAYERS
from sixmax_poker.search.game import Game
from sixmax_poker.search.leaf_value import LEAF_FEATURES
from sixmax_poker.search.preflop import preflop_showdowns
from sixmax_poker.search.showdowns import Showdowns, postflop_showdowns
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.poker import STREETS
from sixmax_schemas.search import SearchJob, SearchSettings

# The log-odds that a middling hand calls a late overbet, and that it bets a late street.
_TENDENCIES = (
    {"continues": 1, "continues turn": 0.5, "continues river": 0.5}
    | {"continues size": 0.36, "continues overbet": 0.5, "continues stake": 0.7},
    {"bets": 1, "bets turn": 0.5, "bets river": 0.5},
)
_USUAL_TENDENCIES = np.array([0.5, 0.25], np.float32)
# A trusted read holds well for small stakes. Against sound players the margin starts at the first chip.
_CAUTION_FROM_BB = 5.0


def build_game(job: SearchJob, tables: NDArray[Any]) -> Game:
    """`tables` holds the betting at the root."""
    snapshot, reads, settings = job.snapshot, job.reads.opponents, job.settings
    hero = snapshot.hero_index
    folded = tables["folded"][0, : tables["players"][0]].tolist()
    rivals = [player for player, out in enumerate(folded) if not out and player != hero]
    sizes = [astuple(read.sizes) for read in reads if read.sizes]
    if not reads or not len(rivals) == len(reads) == len(sizes):
        raise SixmaxError("a search needs the opponent model's read of each live opponent")
    opponent_of = np.zeros(MAX_PLAYERS, np.int64)
    opponent_of[rivals] = range(len(rivals))
    names, terms, coefficients = as_arrays([read.coefficients for read in reads])
    log_odds = (coefficients[:, :, None] * _tendency_terms(names)).sum(axis=1)
    ranges = np.array([range_weights(read.range) for read in reads], np.float32)
    hole, board = tuple(map(card_index, snapshot.hole)), tuple(map(card_index, snapshot.board))
    weakness = weakness_by_street(buckets_by_street(board)[:, combo_index(*hole)])
    sound = {} if snapshot.street == "river" else sound_model().leaf_weights[snapshot.street]
    both = sound, job.reads.leaf_weights
    leaf_weights = np.array(
        [[weights.get(name, 0) for name in LEAF_FEATURES] for weights in both], np.float32
    )
    leaf_weights[1] *= settings.implied_odds
    return Game(
        showdowns=_showdowns(hole, board, ranges, settings),
        tables=tables,
        hero=hero,
        opponent_of=opponent_of,
        terms=terms,
        coefficients=coefficients,
        sizes=np.array(sizes, np.float32),
        later_sizes=_later_sizes(settings),
        tendencies=(1 + np.tanh(log_odds / 2)) / 2 - _USUAL_TENDENCIES,
        starting_hand=np.array(_starting_hand_features(*hole), np.float32) * (not board),
        image=np.array(job.reads.image or np.zeros(IMAGE_SIZE), np.float32),
        weakness=float(weakness[STREETS.index(snapshot.street)]),
        trust=np.array([read.trust for read in reads], np.float32),
        # It is an error in how later moves narrow a range. Before the flop, the leaf value allows for it.
        optimism=np.array([read.optimism if board else 0 for read in reads], np.float32),
        leaf_weights=leaf_weights,
        caution=float(settings.caution),
        caution_from_bb=_CAUTION_FROM_BB * sum(read.trust for read in reads) / len(reads),
        rarest_line=0.004 / settings.effort,
    )


def _later_sizes(settings: SearchSettings) -> NDArray[np.float64]:
    rows = [sorted(row) for street in STREETS for row in astuple(settings.sizes.get(street, USUAL.later))]
    width = max(1, *map(len, rows))  # An opponent always has one size.
    return np.array([row + [0] * (width - len(row)) for row in rows], np.float64).reshape(
        len(STREETS), 2, width
    )


@lru_cache(maxsize=16)
def _tendency_terms(names: tuple[str, ...]) -> Floats:
    return np.array(
        [[tendency.get(name, 0) for name in names] for tendency in _TENDENCIES], np.float32
    ).T.copy()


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
