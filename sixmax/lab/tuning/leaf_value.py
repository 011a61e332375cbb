"""Fits the leaf value's weights by ridge regression, w = (X'X + strength * I)^-1 X'y, on simulated play.

Real results are too noisy to fit every weight. So y is first the value that the search gave on the next
street. A second regression, with a much stronger penalty, then fits how real results differ from that.
"""

import random
from collections.abc import Iterator
from itertools import islice
from typing import get_args

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from sixmax.engine import Engine
from sixmax.simulator.fields import Field, get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.luck import deal_luck
from sixmax.simulator.sitting import Played, play_hand
from sixmax_actors.policy.api import Decision
from sixmax_actors.policy.default import DefaultPolicy
from sixmax_actors.policy.sizing import bet_pot, check_or_call
from sixmax_poker.model.history import history_so_far
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_poker.rules.compiled import play_moves
from sixmax_poker.search.leaf_value import LEAF_FEATURES, appraise
from sixmax_poker.search.setup import build_game
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.model import Coefficients, FittedModel, LeafStreet
from sixmax_schemas.poker import STREETS
from sixmax_schemas.reads import ReadsRequest
from sixmax_schemas.search import SearchJob, SearchSettings

Samples = NDArray[np.float64]
"""A row per street's end: the street, the pot, the next search's value, the real result, the features."""

_BOARD_CARDS = (0, 3, 4)
_EXPLORED_SHARE = 0.35
_ONE_STEP = SearchSettings(look_ahead=False, effort=0.5)
# In samples' worth of belief that a weight, or the correction to it, is zero.
_SEARCH_RIDGE = 1.0
_REAL_RIDGE = 3000.0
_USUAL_STAKE_BB = 25


class _Explorer:
    """The default policy, but now and then it enters a pot with any hand, to learn what that is worth."""

    def __init__(self) -> None:
        self._policy = DefaultPolicy(effort=0.35)

    def decide(self, snapshot: DecisionSnapshot) -> Decision:
        rng = random.Random(snapshot.seed + 1)
        cheap = snapshot.street == "preflop" and snapshot.to_call <= 4 * snapshot.big_blind
        if cheap and rng.random() < _EXPLORED_SHARE:
            return check_or_call(snapshot) if rng.random() < 0.5 else bet_pot(snapshot, 0.8)
        return (yield from self._policy.decide(snapshot))


def sample_sitting(field: str | Field, seed: str, hands: int, fitted: FittedModel) -> Samples:
    engine, model = Engine(_Explorer(), model=fitted), OpponentModel(model=fitted)
    rows: list[list[float]] = []
    for lineup in islice(lineups(get_field(field), seed), hands):
        played = play_hand(engine, lineup)
        rows.extend(_street_ends(played, model))
        if played.seen:
            model.learn(played.seen)
    return np.array(rows).reshape(-1, 4 + len(LEAF_FEATURES))


def _street_ends(played: Played, model: OpponentModel) -> Iterator[list[float]]:
    firsts = {record.snapshot.street: record for record in reversed(played.records)}
    luck = [card.chips for card in deal_luck(played.hand, played.lineup.hero_seat, played.lineup.seed)]
    for street, next_street in enumerate(STREETS[1:]):
        if (record := firsts.get(next_street)) is None:
            continue
        snapshot = _as_the_last_street_ended(record.snapshot, street)
        tables, moves = history_so_far(snapshot)
        play_moves(tables, moves, street)
        hero = snapshot.hero_index
        job = SearchJob(
            snapshot=snapshot, reads=model.reads(ReadsRequest(snapshot=snapshot)), settings=_ONE_STEP
        )
        _, share_bb, features = appraise(build_game(job, tables))
        # The search had seen the next street's cards, so only the luck of later ones is noise.
        real_bb = (
            played.profit + snapshot.players[hero].put_in - sum(luck[street + 2 :])
        ) / snapshot.big_blind
        searched_bb, pot_bb = record.intent.features["value_bb"], float(tables["pot"][0])
        yield [street, pot_bb, searched_bb - share_bb, real_bb - share_bb, *features.tolist()]


def _as_the_last_street_ended(snapshot: DecisionSnapshot, street: int) -> DecisionSnapshot:
    since = [move for move in snapshot.moves if move.street == snapshot.street]
    folded_since = {move.seat for move in since if move.kind == "fold"}
    players = tuple(
        replace(
            p, stack=p.stack + p.bet, put_in=p.put_in - p.bet, folded=p.folded and p.seat not in folded_since
        )
        for p in snapshot.players
    )
    moves = snapshot.moves[: len(snapshot.moves) - len(since)]
    return replace(snapshot, players=players, moves=moves, board=snapshot.board[: _BOARD_CARDS[street]])


def fit_leaf_weights(samples: Samples) -> dict[LeafStreet, Coefficients]:
    by_street = {}
    for index, street in enumerate(get_args(LeafStreet)):
        rows = samples[samples[:, 0] == index]
        # Variance grows with the pot, and with the first feature: the room to bet.
        scaled = rows[:, 2:] / np.sqrt(_USUAL_STAKE_BB * (rows[:, 1] + rows[:, 4]))[:, None]
        searched, real, features = scaled[:, 0], scaled[:, 1], scaled[:, 2:]
        weights = _ridge(features, searched, _SEARCH_RIDGE) + _ridge(features, real - searched, _REAL_RIDGE)
        by_street[street] = {name: round(float(w), 3) for name, w in zip(LEAF_FEATURES, weights, strict=True)}
    return by_street


def fit_zero_sum_weights(samples: Samples) -> dict[LeafStreet, Coefficients]:
    """From the search's values alone, for the sound style.

    A best response gains on any fixed model, but between sound players later betting is worth nothing on
    average. So the gain of hands with their fair share of equity is taken off.
    """
    by_street, (room, equity, crowd) = (
        {},
        map(LEAF_FEATURES.index, ("always any", "always equity", "multiway any")),
    )
    for index, street in enumerate(get_args(LeafStreet)):
        rows = samples[(samples[:, 0] == index) & (samples[:, 4] > 0)]
        scaled = rows[:, 2:] / (rows[:, 1] + rows[:, 4])[:, None]
        searched, features = scaled[:, 0], scaled[:, 2:]
        fair = features[:, room] / (1 + np.exp(features[:, crowd] / features[:, room]))
        weights = _ridge(features, searched, _SEARCH_RIDGE)
        weights[room] -= _ridge(
            np.c_[features[:, room], features[:, equity] - fair], searched, _SEARCH_RIDGE
        )[0]
        by_street[street] = {name: round(float(w), 3) for name, w in zip(LEAF_FEATURES, weights, strict=True)}
    return by_street


def _ridge(features: Samples, targets: Samples, strength: float) -> Samples:
    gram = features.T @ features + strength * np.eye(features.shape[1])
    return np.linalg.solve(gram, features.T @ targets).astype(np.float64)
