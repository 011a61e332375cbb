"""A reason has to hold for the hand that it is given for."""

import pytest
from msgspec.structs import replace

from sixmax import classify
from sixmax_actors.policy.reasons import explain
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_schemas.decision import Option, Player
from sixmax_schemas.poker import Move
from sixmax_schemas.reads import ReadsRequest
from tests.actors.policy.spots import facing_all_ins, random_spots, spot
from tests.actors.policy.test_default import record_of

FOLD, CALL, BET = Option("fold", None, 0.0), Option("call", None, -1.0), Option("raise", 66, 2.0, 0.4)


def said(snapshot, equity, choice, hands=0):
    reads = OpponentModel().reads(ReadsRequest(snapshot=snapshot))
    reads = replace(reads, opponents=tuple(replace(read, hands=hands) for read in reads.opponents))
    return explain(snapshot, reads, equity, (FOLD, CALL, BET), choice)


@pytest.mark.parametrize(
    ("hole", "board", "equity", "code"),
    [
        ("Kc6d", "Js9h5c", 0.3, "bluff"),
        ("Qc8c", "Js9c5c", 0.4, "semi_bluff"),
        ("5c3d", "2s2h4c", 0.55, "semi_bluff"),
        ("AcKd", "8s8h3c", 0.6, "protection_bet"),
        ("AcJd", "Js9h5c", 0.8, "value_bet"),
        ("Qc8c", "Js9c5c2d2h", 0.1, "bluff"),
    ],
)
def test_a_bet_is_named_by_what_the_hand_holds(hole, board, equity, code):
    assert said(spot(hole, board), equity, BET).reason_code == code


def test_every_semi_bluff_has_a_draw():
    records = [record_of(snapshot) for snapshot in random_spots()[:400] if snapshot.board]
    drawing = [record.snapshot for record in records if record.intent.reason_code == "semi_bluff"]
    assert drawing and all(classify(turn.hole, turn.board).outs for turn in drawing)


def test_a_fold_with_the_odds_says_why():
    assert "later bets" in said(spot("Jc8d", "JsTh9c", pot=300, to_call=160), 0.44, FOLD).reason


def test_implied_odds_need_chips_behind():
    assert "implied" in said(spot("7c6c", "Kc9c2d", pot=300, to_call=200), 0.3, CALL).reason
    assert "implied" not in said(facing_all_ins("AhKd", "", 2000, 2000), 0.3, CALL).reason


def test_a_reason_says_how_much_it_has_seen():
    assert said(spot(), 0.6, BET).reason.endswith("Exploits the usual field, with little or no read.")
    assert said(spot("AhKd", "Kc9c2d"), 0.6, BET, hands=1240).reason.endswith(
        "Exploits a read of 1,240 hands."
    )


def test_equity_before_the_flop_leaves_out_those_yet_to_act():
    players = (
        Player(0, "a", "SB", 1990, 10, 10, False),
        Player(2, "b", "BB", 1980, 20, 20, False),
        Player(3, "c", "CO", 1950, 50, 50, False),
        Player(1, "hero", "BTN", 2000, 0, 0, False),
    )
    opened = Move(seat=3, street="preflop", kind="raise", total=50, added=50, to_call=20, pot_before=30)
    intent = record_of(spot("AhJd", pot=80, to_call=50, players=players, opponents=3, moves=(opened,))).intent
    assert "equity against CO;" in intent.reason
    assert 0.48 < intent.features["equity"] < 0.62


def test_a_bet_beside_an_all_in_expects_the_other_player_to_fold_at_times():
    players = (
        Player(0, "a", "SB", 0, 0, 400, False),
        Player(2, "b", "BB", 1600, 0, 400, False),
        Player(1, "hero", "BTN", 1600, 0, 400, False),
    )
    turn = spot("AhAd", "2s9dAcJh2c", pot=1200, stack=1600, players=players, opponents=2, whole=False)
    intent = record_of(turn).intent
    assert all(0.05 < option.fold_chance < 0.95 for option in intent.options[1:])
    assert "that those with chips fold" in intent.reason and "fold_chance" not in intent.features
