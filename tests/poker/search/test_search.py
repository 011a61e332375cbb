"""The search against answers that are known without it: exact equities, and opponents with one move."""

import numba
import numpy as np
import pytest
from msgspec.structs import replace
from treys import Card, Deck, Evaluator

import sixmax
from sixmax_poker.cards.deck import live_combos, parse_cards
from sixmax_poker.cards.ranges import parse_range
from sixmax_poker.model.history import betting_now
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_poker.rules.compiled import Kind
from sixmax_poker.search.pricing import price_options
from sixmax_poker.search.setup import build_game
from sixmax_poker.search.tree import value_of
from sixmax_schemas.decision import Player
from sixmax_schemas.equity import RangeSpec
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.model import BetSizes
from sixmax_schemas.reads import Reads, ReadsRequest
from sixmax_schemas.search import SearchJob, SearchSettings
from tests.actors.policy.spots import facing_all_ins, spot

OPENER = "22+,A2s+,K9s+,Q9s+,J9s+,T8s+,98s,87s,76s,ATo+,KTo+,QTo+,JTo"


def job_for(snapshot, ranges, totals=(), *, goes_on=True, **settings):
    """Opponents who never bet or raise, and always or never call."""
    coefficients = dict.fromkeys(("preflop_raises", "raises", "bets"), -20)
    coefficients |= dict.fromkeys(("preflop_plays", "continues"), 20 if goes_on else -20)
    live = live_combos(parse_cards(snapshot.hole + snapshot.board))
    strangers = OpponentModel().reads(ReadsRequest(snapshot=snapshot)).opponents
    reads = [
        replace(
            read,
            range=RangeSpec(text, (parse_range(text) * live).astype("<f4").tobytes()),
            coefficients=coefficients,
            sizes=BetSizes(1, 1, 1, 1),
            optimism=0.0,
        )
        for read, text in zip(strangers, ranges, strict=True)
    ]
    return SearchJob(
        snapshot=snapshot, reads=Reads(tuple(reads)), raise_totals=totals, settings=SearchSettings(**settings)
    )


def price(*args, **kwargs):
    return price_options(job_for(*args, **kwargs), lambda: False)


@pytest.mark.parametrize(
    ("hole", "board", "within"),
    [
        ("AhKd", "7dTs2c3s9h", 1e-4),
        ("AhKd", "7dTs2c3s", 0.005),
        ("9d8d", "7dTs2d3s", 0.005),
        ("AhKd", "7dTs2c", 0.015),
        ("9d8d", "7dTs2d", 0.015),
        ("3c3d", "AdKsQc", 0.015),
        ("AhKd", "", 0.02),
        ("7h2d", "", 0.02),
        ("5h5d", "", 0.02),
    ],
)
def test_calling_an_all_in_is_worth_the_exact_equity(hole, board, within):
    exact = sixmax.equity(hole, board, [OPENER]).equity
    result = price(spot(hole, board, pot=1400, to_call=1000, their_stack=0), [OPENER])
    assert result.equity == pytest.approx(exact, abs=within)
    assert result.options[0].value_bb == pytest.approx((result.equity * 2400 - 1000) / 20, abs=0.01)


@pytest.mark.parametrize(
    ("hole", "board"), [("AhAd", ""), ("7h6h", ""), ("AhKd", "7dTs2c"), ("Th9h", "7dTs2c3s")]
)
def test_equity_against_several_is_near_the_true_one(hole, board):
    snapshot = spot(hole, board)
    others = tuple(Player(seat, f"p{seat}", at, 2000, 0, 0, False) for seat, at in ((4, "UTG"), (5, "CO")))
    snapshot = replace(snapshot, players=(snapshot.players[0], *others, snapshot.players[1]), opponents=3)
    ranges = [OPENER, "40%", "random"]
    truth = sixmax.equity(hole, board, ranges, trials=200_000).equity
    assert price(snapshot, ranges).equity == pytest.approx(truth, abs=0.03)


def test_a_side_pot_is_played_only_against_those_who_are_in_it():
    players = (
        Player(0, "short", "SB", 0, 200, 200, False),
        Player(2, "deep", "BB", 0, 1000, 1000, False),
        Player(1, "hero", "BTN", 2000, 0, 0, False),
    )
    snapshot = spot("KhKd", "7dTs2c3s9h", pot=1300, to_call=1000, players=players, opponents=2)
    [call] = price(snapshot, ["AA", "QQ"]).options
    assert call.value_bb == pytest.approx((1600 - 1000) / 20, abs=0.01)


TIES = [
    ("3h2d", "AsKsQsJsTs", ["random"] * 2),
    ("3h2d", "AsKsQsJsTs", ["random"] * 5),
    ("Th3d", "AsKdQcJh", ["Tx,22+", "Tx,Ax"]),
    ("Ah3d", "KsKdQcQh2s", ["40%", "random", "Ax"]),
    ("4h3d", "9s8d7c6h5s", ["random"] * 4),
    ("Ah5d", "KsKdKc", ["Ax", "random"]),
    ("AhKd", "", ["AK,QQ+", "AK"]),
]


@pytest.mark.parametrize(("hole", "board", "ranges"), TIES)
def test_a_call_of_several_all_ins_is_worth_the_calculators_equity(hole, board, ranges):
    truth = sixmax.equity(hole, board, ranges, trials=400_000).equity
    result = price(facing_all_ins(hole, board, *[2000] * len(ranges)), ranges)
    assert result.equity == pytest.approx(truth, abs=0.005)
    assert result.options[0].value_bb == pytest.approx(
        result.equity * (105 + 100 * len(ranges)) - 100, abs=0.01
    )


@pytest.mark.parametrize(
    ("hole", "board", "ranges", "within"),
    [
        ("3h2d", "AsKsQsJsTs", ["random"] * 5, 1e-5),
        ("Th3d", "AsKdQcJh2s", ["Td9d,99", "Tc8c,88", "Ts7s,77"], 1e-5),
        ("Th3d", "AsKdQcJh", ["Td9d,99", "Tc8c,88"], 0.01),
        ("4h3d", "9s8d7c6h5s", ["random"] * 4, 0.01),
        ("AhKd", "", ["AKo", "AKo"], 0.03),
    ],
)
def test_the_tree_splits_a_pot_among_all_who_tie(hole, board, ranges, within):
    """Nobody has bet, so the showdown is a leaf of the tree."""
    truth = sixmax.equity(hole, board, ranges).equity
    result = price(facing_all_ins(hole, board, *[0] * len(ranges)), ranges)
    assert result.equity == pytest.approx(truth, abs=within)


def test_each_side_pot_is_split_among_those_who_tie_in_it():
    ranges = ["Td9d,99", "Tc8c,88", "Ts7s,77"]
    stakes_bb = {0: 5 + 4 * 10, 1: 3 * 40, 2: 2 * 50}
    truth = sum(
        bb * sixmax.equity("Th3d", "AsKdQcJh2s", ranges[first:]).equity for first, bb in stakes_bb.items()
    )
    job = job_for(facing_all_ins("Th3d", "AsKdQcJh2s", 200, 1000, 3000), ranges)
    assert price_options(job, lambda: False).options[0].value_bb == pytest.approx(truth - 100, abs=0.5)
    game = build_game(job, betting_now(job.snapshot))
    assert value_of(game, Kind.CALL.value, 0.0)[0] == pytest.approx(truth - 100, abs=0.001)


def test_a_bet_wins_the_pot_from_a_folder_and_is_paid_by_a_caller():
    nuts, air = spot("Jh8h", "7dTs2c3s9h", pot=200), spot("5h4h", "7dTs2c3sKh", pot=200)
    _, bluff = price(air, ["QQ"], (100,), goes_on=False).options
    _, value_bet = price(nuts, ["QQ"], (100,)).options
    assert (bluff.value_bb, bluff.fold_chance) == pytest.approx((10, 1), abs=0.1)
    assert (value_bet.value_bb, value_bet.fold_chance) == pytest.approx((15, 0), abs=0.1)


def test_looking_ahead_finds_the_bets_that_a_draw_wins_later():
    draw = spot("Ah5h", "Kh9h2c3s", pot=200)
    result = price(draw, ["QQ"])
    [check] = result.options
    # It checks behind, then bets 1.8 pots on each river that wins, and on no other.
    assert check.value_bb == pytest.approx(result.equity * 10 * 2.8, rel=0.03)


def test_the_search_cannot_see_the_next_card():
    evaluator = Evaluator()
    hole, kings, flop = (
        [Card.new(card) for card in cards.split()] for cards in ("Ah 5h", "Ks Kd", "Kh 9h 2c")
    )
    deck = [card for card in Deck.GetFullDeck() if card not in hole + kings + flop]

    def wins(*cards):
        return evaluator.evaluate(hole, [*flop, *cards]) < evaluator.evaluate(kings, [*flop, *cards])

    def worth_bb(chance):
        """Of the best turn bet into 10 bb, with 1.8 pots more on each river that wins."""
        return max(chance * (10 + bet + 1.8 * (10 + 2 * bet)) - (1 - chance) * bet for bet in (0, 7.5, 18))

    by_turn = [np.mean([wins(turn, river) for river in deck if river != turn]) for turn in deck]
    fair, peeking = np.mean([worth_bb(chance) for chance in by_turn]), np.mean(by_turn) * worth_bb(1)
    # Just enough for both large bets, so that the rare raises that no read rules out add little.
    draw = spot("Ah5h", "Kh9h2c", pot=200, stack=2016, their_stack=2016)
    [check] = price(draw, ["KsKd"], effort=20).options
    assert peeking > 1.3 * fair
    assert check.value_bb == pytest.approx(fair, rel=0.05)


def test_a_spent_budget_still_prices_the_passive_option():
    job = job_for(spot("AhKd", "7dTs2c"), [OPENER], (50, 100))
    hurried, whole = price_options(job, lambda: True), price_options(job, lambda: False)
    assert (hurried.cut_short, whole.cut_short) == (True, False)
    assert hurried.options == whole.options[:1]


def test_reads_of_the_wrong_players_are_refused():
    with pytest.raises(SixmaxError, match="each live opponent"):
        price_options(replace(job_for(spot(), [OPENER]), reads=Reads(())), lambda: False)


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="needs NUMBA_BOUNDSCHECK=1, as in .ci/run")
def test_the_bounds_check_catches_a_leaf_feature_that_has_no_room():
    job = job_for(spot("AhKd"), [OPENER])
    game = build_game(job, betting_now(job.snapshot))
    value_of(game, Kind.CALL.value, 0.0)
    with pytest.raises(IndexError):
        value_of(game._replace(leaf_weights=game.leaf_weights[:-1]), Kind.CALL.value, 0.0)
