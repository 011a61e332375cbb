"""Hands that `default` once misplayed, mostly for very deep stacks. Betting that was not kept is filled in.

Most came of stretching a read from small pots to a huge one. So each is played against a stranger, and
against a careful player and a loose preset who have been watched for some time.
"""

from unittest.mock import patch

import pytest
from msgspec.structs import replace

from sixmax import Engine, spot
from sixmax.simulator.rules import BIG_BLIND, SEATS, Hand
from sixmax.simulator.sitting import run_sitting
from sixmax.simulator.tally import Sitting
from sixmax_actors.policy.loader import resolve_policy
from sixmax_schemas.poker import POSITIONS_BY_TABLE_SIZE

# `default` mixes options that are close, so one seed could pass by luck.
SEEDS = range(3)


@pytest.fixture(scope="module")
def deep_sitting():
    """The engine after it, and an opponent's name for each kind. Nobody leaves that table."""
    engine, hands = Engine("default"), []
    run_sitting(Sitting(resolve_policy("default"), "deep", 1, 0, 600), hands.append, engine=engine)
    return engine, {bot.kind: bot.name for bot in hands[-1].lineup.bots if bot}


@pytest.fixture(params=["stranger", "careful", "preset"])
def play(request, deep_sitting):
    """What `default` does when the last opponent to have moved is of this kind."""
    engine, names = (Engine("default"), {"stranger": "new"}) if request.param == "stranger" else deep_sitting

    def intents(turn):
        seat = next(move.seat for move in reversed(turn.moves) if move.kind != "fold")
        players = tuple(replace(p, name=names[request.param]) if p.seat == seat else p for p in turn.players)
        records = [engine.decide(replace(turn, players=players, seed=seed)) for seed in SEEDS]
        assert {(record.rung, record.error) for record in records} == {("policy", "")}
        return [record.intent for record in records]

    return intents


def uneven_spot(*situation, stack_bb, **stacks_bb):
    """`spot`, with other stacks for the positions that are named."""
    stacks = [round(stacks_bb.get(at, stack_bb) * BIG_BLIND) for at in POSITIONS_BY_TABLE_SIZE[SEATS]]
    with patch("sixmax.spots.Hand", lambda _, button, deal: Hand(stacks, button, deal)):
        return spot(*situation)


def test_top_pair_does_not_raise_a_squeezer_who_bets_twice(play):
    moves = "CO raise 3bb, BTN call, BB raise 16bb, CO fold, BTN call / BB bet 24bb, BTN call / BB bet 75bb"
    for intent in play(spot("TcQd", "BTN", moves, "Td4h3c4s", stack_bb=886)):
        assert intent.action in ("call", "fold"), intent.reason


FOURTH_BEST_FLUSH = (
    "BTN raise 3bb, BB call / BB bet 4bb, BTN raise 12bb, BB raise 34bb, BTN call"
    " / BB bet 20bb, BTN raise 55bb, BB raise 131bb, BTN call / BB check"
)


def test_a_jack_high_flush_does_not_overbet_a_player_who_reraised_on_two_streets(play):
    """With four clubs out, only a better flush calls a large bet."""
    turn = spot("Jc7c", "BTN", FOURTH_BEST_FLUSH, "TcQs3c8c2c", stack_bb=1862)
    for intent in play(turn):
        bets_small = intent.action == "raise" and intent.amount <= turn.pot / 2
        assert intent.action == "check" or bets_small, intent.reason
        assert intent.features["equity"] < 0.8, intent.reason


def test_a_jack_high_flush_folds_when_that_player_check_raises_the_river_too(play):
    moves = f"{FOURTH_BEST_FLUSH}, BTN bet 672bb, BB all in"
    for intent in play(spot("Jc7c", "BTN", moves, "TcQs3c8c2c", stack_bb=1862)):
        assert intent.action == "fold", intent.reason


def test_a_river_bluff_does_not_shove_over_a_raise_on_a_board_with_four_to_a_straight(play):
    """The raiser has 627 big blinds in, and mostly a straight."""
    moves = (
        "BTN raise 6bb, BB call / BTN bet 25bb, BB call / BTN bet 196bb, BB call"
        " / BTN bet 150bb, BB raise 400bb"
    )
    for intent in play(spot("TsQc", "BTN", moves, "Tc7s9d5h8s", stack_bb=1500)):
        assert intent.action in ("call", "fold"), intent.reason
        assert all((option.fold_chance or 0) < 0.5 for option in intent.options), intent.options


def test_a_straight_does_not_shove_over_a_raise_on_three_spades_beside_an_all_in(play):
    """Nobody bluffs into an empty side pot, so the raiser has a flush and will not fold it."""
    moves = "BTN raise 4bb, SB call, BB call / SB all in, BB call, BTN call / BTN bet 120bb, BB raise 400bb"
    for intent in play(uneven_spot("7sTc", "BTN", moves, "5h9s8s6s", stack_bb=1209, SB=40)):
        assert intent.action in ("call", "fold"), intent.reason


def test_king_high_with_no_draw_leaves_a_raising_war(play):
    moves = (
        "BTN raise 3bb, BB raise 20bb, BTN call"
        " / BB bet 20bb, BTN raise 55bb, BB raise 110bb, BTN raise 180bb, BB raise 696bb"
    )
    for intent in play(spot("KsQh", "BTN", moves, "3c9s5c", stack_bb=1500)):
        assert intent.action == "fold", intent.reason
        assert "implied odds" not in intent.reason


def facing_a_short_three_bettor(later=""):
    return uneven_spot("Ad8d", "CO", f"CO raise 120, BB raise 371{later}", stack_bb=250, BB=944 / BIG_BLIND)


def test_a_three_bettor_with_two_fifths_of_the_stack_in_is_not_expected_to_fold(play):
    for intent in play(facing_a_short_three_bettor()):
        assert all((option.fold_chance or 0) < 0.4 for option in intent.options), intent.options


def test_a_four_bet_against_that_player_does_not_fold_to_the_rest(play):
    """The smallest 4-bet leaves 322 to call into 1,576, and a suited ace has that against all but aces."""
    for intent in play(facing_a_short_three_bettor(", CO raise 622, BB all in")):
        assert intent.action == "call", intent.reason


def test_ace_king_calls_a_shove_on_its_equity_against_the_shover_alone(play):
    for intent in play(uneven_spot("AhKd", "CO", "HJ all in", stack_bb=100, HJ=144, CO=250)):
        assert intent.action == "call", intent.reason
        assert "implied odds" not in intent.reason
        assert "equity against HJ" in intent.reason
        assert intent.features["equity"] > 0.4, intent.reason


def test_queens_under_an_ace_do_not_shove_into_an_empty_side_pot(play):
    """Only an ace or better calls, and the main pot cannot be won by a fold."""
    moves = "BTN raise 3bb, SB all in, BB call, BTN call"
    for intent in play(uneven_spot("QhQd", "BTN", moves, "2s9dAcJh2c", stack_bb=100, SB=22)):
        assert intent.action != "all_in", intent.reason
        assert all(option.fold_chance > 0.05 for option in intent.options if option.action != "check")
