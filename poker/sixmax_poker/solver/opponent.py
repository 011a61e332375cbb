"""The opponent model as the solver needs it: ranges as a street began, and a strategy at every node."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.buckets import BUCKETS, buckets_by_street
from sixmax_poker.cards.deck import live_combos, parse_cards
from sixmax_poker.cards.ranges import weighted_range
from sixmax_poker.model.action_model import SIZE_STEPS, Floats, fill_probabilities, observe
from sixmax_poker.model.features import SITUATION_FEATURE_COUNT, SituationFeature, fill_situation
from sixmax_poker.model.hand_features import fill_range_ranks
from sixmax_poker.model.history import betting_now, history_so_far
from sixmax_poker.model.image import IMAGE_SIZE, USUAL_WEAKNESS, fill_image, show_image
from sixmax_poker.model.likelihood import narrow
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_poker.model.terms import Choice, Terms, as_arrays
from sixmax_poker.rules.compiled import play_moves
from sixmax_poker.solver.game import SolverGame
from sixmax_poker.solver.tree import Line, Node
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.equity import RangeSpec
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.poker import STREETS
from sixmax_schemas.reads import OpponentRead


class PlayerModel(NamedTuple):
    terms: Terms
    coefficients: Floats
    image: Floats | None = None
    """The hero's, to which the player may react."""


def player_model(read: OpponentRead | None) -> PlayerModel:
    """With no read, a stranger's under the shipped model."""
    if read is None:
        model = OpponentModel()
        return PlayerModel(model.blend.terms, model.believed(model.estimate("")))
    if not read.coefficients:
        raise SixmaxError("the solver needs a read that came from `ask_reads`")
    _, terms, [coefficients] = as_arrays([read.coefficients])
    return PlayerModel(terms, coefficients)


def model_range(snapshot: DecisionSnapshot, player: int, model: PlayerModel, now: bool) -> RangeSpec:
    """As the street began, or now. Unlike a read's range, it does not know the hero's cards."""
    history, board = history_so_far(snapshot), parse_cards(snapshot.board)
    if not now:
        history = history._replace(moves=history.moves[history.moves[:, 1] < STREETS.index(snapshot.street)])
    weights = live_combos(board).astype(np.float32)
    seen, _ = observe(*history)
    show_image(seen, snapshot.hero_index, USUAL_WEAKNESS, np.zeros(IMAGE_SIZE, np.float32))
    narrow(model.terms, seen, player, model.coefficients, buckets_by_street(board), weights)
    return weighted_range(snapshot.players[player].position, weights)


def set_model(
    game: SolverGame,
    snapshot: DecisionSnapshot,
    players: list[int],
    model: PlayerModel,
    weights: Floats,
    made: Line,
    now: bool,
) -> None:
    """`players` places OOP and IP in the snapshot, and `made` is the line to its turn."""
    layout, first_street = game.layout, STREETS.index(snapshot.street)
    assert layout.modelled is not None
    combos = layout.combos[layout.modelled]
    buckets = [
        np.array([buckets_by_street(board.cards)[street, combos] for board in boards])
        for street, boards in enumerate(layout.boards, first_street)
    ]

    def visit(node: Node, tables: NDArray[Any], weights: Floats) -> None:
        """`weights` is the model's range, by combo and, once the river is dealt, by board."""
        bucket_of, reached = buckets[node.street], [weights] * len(node.children)
        if node.player == layout.modelled:
            on_the_way = made[: len(node.line)] == node.line and made[len(node.line) :]
            shares = np.bincount(
                bucket_of.ravel(), np.broadcast_to(weights, bucket_of.shape).ravel(), BUCKETS
            )
            ranks = np.empty(BUCKETS, np.float32)
            fill_range_ranks(1, shares.astype(np.float32), ranks)
            by_bucket = _play(
                node, tables[0], players[node.player], model, ranks, on_the_way[0] if on_the_way else ""
            )
            play = by_bucket.take(bucket_of, axis=1)
            game.set_model(node, slice(None), play.swapaxes(0, 1))
            reached = list(play * weights)
        for child, there in zip(node.children.values(), reached, strict=True):
            if child.children:
                after, total = tables.copy(), child.bets[node.player] / max(snapshot.big_blind, 1)
                move = players[node.player], first_street + node.street, 1 + (total > 0), total, 0
                play_moves(after, np.array([move], np.float64), first_street + child.street)
                visit(child, after, there)

    *forced, start = layout.tree.follow(layout.tree.rules.start)
    for node in forced:
        if node.player == layout.modelled:
            game.set_model(node, slice(None), np.ones((1, 1, len(combos))))
    if now:
        tables = betting_now(snapshot)
    else:
        tables, moves = history_so_far(snapshot)
        play_moves(tables, moves[moves[:, 1] < first_street], first_street)
    visit(start, tables, weights[combos])


def _play(node: Node, table: Any, player: int, model: PlayerModel, ranks: Floats, made: str) -> Floats:
    """Each action's probability by bucket."""
    situation = np.empty(SITUATION_FEATURE_COUNT, np.float32)
    fill_situation(table, player, situation)
    if node.to_call and model.image is not None:
        fill_image(model.image, USUAL_WEAKNESS[table["street"]], table["street"], situation)

    def probability(choice: Choice, *extra_features: int) -> Floats:
        asked, yes = situation.copy(), np.empty(BUCKETS, np.float32)
        asked[list(extra_features)] = 1
        fill_probabilities(model.terms, choice.value, model.coefficients, asked, ranks, yes)
        return yes

    play = np.zeros((len(node.children), BUCKETS), np.float32)
    passive = int(node.to_call > 0)
    play[passive] = probability(Choice.CONTINUES) if passive else 1
    play[0] += 1 - play[passive]
    # The model picks a band of sizes. The tree's bets in a band share it.
    bands = {
        row: int(np.searchsorted(SIZE_STEPS, (max(child.bets) - max(node.bets)) / (node.pot + node.to_call)))
        for row, child in enumerate(node.children.values())
        if row > passive
    }
    if not bands:
        return play
    left = play[passive] * probability(Choice.RAISES if passive else Choice.BETS)
    play[passive] -= left
    # A band with no bet goes to the nearest, but not to the one really made, whose range would be blurred.
    others = [row for row in bands if list(node.children)[row] != made] or list(bands)
    for band in range(len(SIZE_STEPS) + 1):
        larger = (
            left * probability(Choice.SIZE, SituationFeature.OVER_HALF_POT + band)
            if band < len(SIZE_STEPS)
            else 0
        )
        rows = [row for row in bands if bands[row] == band] or [
            min(others, key=lambda row: abs(bands[row] - band))
        ]
        play[rows] += (left - larger) / len(rows)
        left = larger
    return play
