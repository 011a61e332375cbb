"""What the default policy must always do. How well it plays is measured by duels, not here."""

import math
from random import Random

import pytest
from msgspec.structs import replace
from treys import Card, Evaluator

from sixmax import Engine, equity
from sixmax.simulator.sitting import run_sitting
from sixmax.simulator.tally import Sitting
from sixmax_actors.connection.ladder import settle
from sixmax_actors.policy.default import DefaultPolicy
from sixmax_actors.policy.driver import decide
from sixmax_actors.policy.loader import resolve_policy
from sixmax_actors.policy.local import LocalAnswers
from sixmax_schemas.decision import Player
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.poker import Move
from sixmax_schemas.reads import ReadsRequest
from tests.actors.policy.spots import random_frames, random_spots, spot

DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]


def record_of(snapshot, **params):
    record = settle(snapshot, decide(DefaultPolicy(**params), "v", snapshot, LocalAnswers(None, None).answer))
    assert (record.rung, record.error, record.violations) == ("policy", "", ())
    return record


def nuts_on(board):
    evaluator, cards = Evaluator(), [Card.new(card) for card in board]
    free = [card for card in DECK if card not in board]
    holes = ((first, second) for place, first in enumerate(free) for second in free[:place])
    return min(holes, key=lambda hole: evaluator.evaluate(cards, [Card.new(card) for card in hole]))


@pytest.mark.parametrize("policy", ["default", "blind"])
def test_random_play_never_needs_the_guard_and_never_folds_for_free(policy):
    engine = Engine(policy)
    records = [record for frame in random_frames(300, seed=5) if (record := engine.apply(frame))]
    assert len(records) > 400
    for record in records:
        assert (record.rung, record.error, record.violations) == ("policy", "", ())
        assert not (record.action == "fold" and "check" in record.legal)
        assert all(math.isfinite(option.value_bb) for option in record.intent.options)
        assert (record.action, record.amount) in [(o.action, o.amount) for o in record.intent.options]
        assert "equity against" in record.intent.reason or "nobody has raised" in record.intent.reason


def test_it_never_folds_aces_before_the_flop():
    spots = [snapshot for snapshot in random_spots() if not snapshot.board and snapshot.to_call]
    assert len(spots) > 200
    for snapshot in spots:
        assert record_of(replace(snapshot, hole=("As", "Ad")), caution=1.0).action != "fold"


def test_it_never_folds_the_nuts_on_the_river():
    spots = [snapshot for snapshot in random_spots() if snapshot.street == "river" and snapshot.to_call][:20]
    assert len(spots) == 20
    for snapshot in spots:
        assert record_of(replace(snapshot, hole=nuts_on(snapshot.board)), caution=1.0).action != "fold"


def test_it_never_folds_a_board_that_nobody_can_beat():
    assert record_of(spot("3h2d", "AsKsQsJsTs", pot=2020, to_call=2000, their_stack=0)).action != "fold"


def two_shoves(hole, board, street):
    """Three limp, check to this street, and two go all in for 99 big blinds."""
    players = (
        Player(0, "a", "SB", 0, 1980, 2000, False),
        Player(2, "b", "BB", 0, 1980, 2000, False),
        Player(1, "hero", "BTN", 1980, 0, 20, False),
    )
    moves = (
        Move(1, "preflop", "call", added=20, total=20, to_call=20, pot_before=30),
        Move(0, "preflop", "call", added=10, total=20, to_call=10, pot_before=50),
        Move(0, street, "raise", added=1980, total=1980, to_call=0, pot_before=60, all_in=True),
        Move(2, street, "call", added=1980, total=1980, to_call=1980, pot_before=2040, all_in=True),
    )
    return spot(hole, board, pot=4020, to_call=1980, stack=1980, players=players, moves=moves, opponents=2)


def test_it_calls_two_all_ins_with_the_nut_straight():
    snapshot = two_shoves("Th3d", "AsKdQcJh", "turn")
    ranges = LocalAnswers(None, None).answer(ReadsRequest(snapshot=snapshot)).ranges
    record = record_of(snapshot)
    assert record.action == "call"
    assert record.intent.features["equity"] == pytest.approx(
        equity("Th3d", "AsKdQcJh", ranges).equity, abs=0.005
    )


def test_a_call_on_a_royal_flush_is_worth_its_share_of_the_pot():
    record = record_of(two_shoves("Th3d", "AsKsQsJsTs", "river"))
    assert (record.action, record.intent.features["value_bb"]) == ("call", pytest.approx(300 / 3 - 99))


def test_it_plays_on_when_moves_were_missed():
    rng = Random(1)
    for snapshot in random_spots()[:200]:
        record_of(replace(snapshot, moves=snapshot.moves[rng.randint(0, 6) :], whole=False))


@pytest.mark.parametrize("stack_bb", [10, 100, 15_000])
def test_plain_spots_get_the_plain_answer_at_any_depth(stack_bb):
    depth = {"stack": 20 * stack_bb, "their_stack": 20 * stack_bb}
    assert record_of(spot("TcTd", "7dTs2c3sKh", **depth)).action in ("raise", "all_in")
    assert record_of(spot("5h4h", "AdTs9cQsKh", pot=170, to_call=70, **depth)).action != "call"


def test_it_takes_a_table_of_callers_for_all_they_have():
    tally = run_sitting(Sitting(resolve_policy("default"), "always-call", 1, 0, 300))
    assert tally.chips / 20 / tally.hands > 1


def test_a_check_that_was_seen_counts_when_other_moves_were_missed():
    check = Move(0, "river", "check", added=0, total=0, to_call=0, pot_before=100)
    record = record_of(spot("9c9d", "AdTs2c3sKh", moves=(check,), whole=False), effort=0.3)
    assert record.intent.options[0].value_bb == pytest.approx(5 * record.intent.features["equity"], abs=0.002)


@pytest.mark.parametrize(("name", "value"), [("effort", 0), ("caution", 2), ("largest_open_bb", math.nan)])
def test_a_parameter_out_of_range_is_named(name, value):
    with pytest.raises(SixmaxError, match=name):
        DefaultPolicy(**{name: value})
