"""The sound style against theory, and the track record against players whose kind is known."""

import random
from itertools import islice

import numpy as np
import pytest
from msgspec.structs import replace

from sixmax import Engine, classify, spot
from sixmax.lab.tuning.priors import ChoiceInLine, solve_sound_style
from sixmax.simulator.sitting import play_hand, run_sitting
from sixmax.simulator.tally import Sitting
from sixmax_actors.policy.loader import resolve_policy
from sixmax_actors.policy.sizing import bet_pot, check_or_call
from sixmax_poker.cards.buckets import BUCKETS
from sixmax_poker.model.hand_features import fill_range_ranks
from sixmax_poker.model.image import IMAGE_SHAPE
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_poker.model.population import shipped_model
from sixmax_poker.model.track_record import TrackRecord, overrating, showdown_tally
from sixmax_poker.model.trust import sound_model, trust_by_stage
from sixmax_poker.search.pricing import price_options
from sixmax_schemas.reads import ReadsRequest
from sixmax_schemas.search import SearchJob
from tests.poker.model.watching import deals, watch

RIVERS = ("f f .7 f f c c c c c", "f f .7 f f c c .5 c c .5 c")
FACING_A_BET = "CO raise 50, BB call / CO bet 70"


def test_the_shipped_sound_style_is_the_one_that_its_source_solves():
    assert sound_model().styles["sound"].coefficients == pytest.approx(
        solve_sound_style().coefficients, abs=0.02
    )


@pytest.mark.parametrize("line", RIVERS)
@pytest.mark.parametrize("size", [0.33, 0.7, 1, 2])
def test_the_sound_style_defends_about_the_minimum_defence_frequency_whatever_its_range(line, size):
    choice = ChoiceInLine(f"{line} c {size} c", "continues river")
    beta = choice.vector(sound_model().styles["sound"].coefficients)
    assert choice.frequency(beta, choice.shares(beta)) == pytest.approx(1 / (1 + size), abs=0.05)


@pytest.mark.parametrize("after_flop", [0, 1])
def test_ranks_are_uniform_over_any_range(after_flop):
    rng = random.Random(after_flop)
    for _ in range(20):
        shares, ranks = (
            np.array([rng.random() ** 6 for _ in range(BUCKETS)], np.float32),
            np.empty(BUCKETS, np.float32),
        )
        fill_range_ranks(after_flop, shares, ranks)
        assert np.average(ranks, weights=shares) == pytest.approx(0.5, abs=1e-4)
        assert ranks.min() >= 0 and ranks.max() <= 1


@pytest.mark.parametrize(("field", "least", "most"), [("sound", 0, 0.4), ("always-call", 1, 1)])
def test_trust_follows_the_evidence_and_carries_over_to_a_stranger(field, least, most):
    model = OpponentModel()
    run_sitting(Sitting(resolve_policy("value"), field, 1, 0, 200), lambda played: model.learn(played.seen))
    [stranger] = model.reads(ReadsRequest(snapshot=spot("AhKd", "BB", FACING_A_BET, "Kc7d2s"))).opponents
    assert stranger.hands == 0
    assert least <= stranger.trust <= most


def test_trust_fades_at_stakes_beyond_the_evidence_and_later_for_a_larger_edge():
    regular, station = TrackRecord(0.05, 0.06, 0), TrackRecord(0.05, 0.5, 0)
    assert trust_by_stage(regular, 50) == trust_by_stage(station, 400) == (1, 1)
    assert trust_by_stage(regular, 400)[1] < 0.05


def test_showdowns_measure_the_log_odds_by_which_a_range_overrates_the_hero():
    rng, shares = np.random.default_rng(1), np.array([0, 1], np.float32)
    believed, true_chance = np.array([0.4, 0.6], np.float32), 0.5
    tallies = [showdown_tally(believed, shares, int(rng.random() < true_chance), 50) for _ in range(5000)]
    gap, weight = np.sum(tallies, axis=0)
    assert overrating(gap / weight, 50) == pytest.approx(np.log(0.6 / 0.4), abs=0.08)
    assert overrating(gap / weight, 2) == 0


@pytest.fixture(scope="module")
def watched():
    """The hero has played every hand, and bet 0.66 of the pot whenever it could."""
    return watch(OpponentModel(), deals("image"), 300)


class Telling:
    """Bets small with nothing, and large with a pair."""

    def decide(self, snapshot):
        if snapshot.board and not snapshot.to_call:
            return bet_pot(
                snapshot, 2 if classify(snapshot.hole, snapshot.board).at_least("top_pair") else 0.33
            )
        return check_or_call(snapshot)


def test_the_image_shows_which_size_the_hero_bluffs_with(watched):
    engine, model = Engine(Telling()), OpponentModel()
    for lineup in islice(deals("telling"), 300):
        model.learn(play_hand(engine, lineup).seen)
    request = ReadsRequest(snapshot=spot("AhKd", "BTN"))
    told, untold = (np.reshape(each.reads(request).image, IMAGE_SHAPE)[0, 0] for each in (model, watched))
    assert told[0] > 0.05 and told[4] < -0.3
    assert untold == pytest.approx(0, abs=0.1)


def test_the_heros_own_range_is_what_it_really_played(watched):
    request = ReadsRequest(snapshot=spot("AhKd", "BB", "CO raise 50, BB call", "Kc7d2s"), with_hero=True)
    widths = [
        np.frombuffer(model.reads(request).hero.range.weights, "<f4").mean()
        for model in (OpponentModel(), watched)
    ]
    assert widths[0] < 0.5 < widths[1]


def test_the_track_record_and_the_image_outlive_a_restart(watched):
    request = ReadsRequest(snapshot=spot("AhKd", "BB", FACING_A_BET, "Kc7d2s"), with_hero=True)
    assert OpponentModel(watched.state()).reads(request) == watched.reads(request)


def test_against_sound_players_default_says_so_and_folds_the_hands_that_it_plays_against_strangers():
    engine, junk = Engine("default"), spot("9c4d", "UTG")
    assert engine.decide(junk).action != "fold"
    run_sitting(Sitting(resolve_policy("default"), "sound", 1, 0, 200), engine=engine)
    assert engine.decide(junk).action == "fold"
    assert "Sound play" in engine.decide(junk).intent.reason
    river = engine.decide(
        spot("AhKd", "CO", "CO raise 50, BB call / CO bet 70, BB call", "Kc7d2s9h3c")
    ).intent
    assert "solved, and played" in river.reason
    assert 0.33 <= river.features["p"] < 0.55


def test_a_policy_gets_the_heros_read_only_if_it_asks():
    got = []

    class Asks:
        def decide(self, snapshot):
            for wanted in True, False:
                got.append((yield ReadsRequest(snapshot=snapshot, with_hero=wanted)))
            return check_or_call(snapshot)

    Engine(Asks()).decide(spot("AhKd", "BB", FACING_A_BET, "Kc7d2s"))
    assert [reads.hero is not None for reads in got] == [True, False]


def fold_chance(turn):
    """To the smallest raise."""
    options = Engine("default").decide(turn).intent.options
    return next(option.fold_chance for option in options if option.action == "raise")


def test_a_regular_is_expected_to_defend_wider_against_a_later_opener():
    beta = ChoiceInLine.vector(shipped_model().styles["regular"].coefficients)
    lines = ".7 f f f f c", "f f .7 f f c", "f f f .7 f c"
    choices = [ChoiceInLine(line, "preflop_plays vs_open in_bb") for line in lines]
    early, cutoff, button = (choice.frequency(beta, choice.shares(beta)) for choice in choices)
    assert early + 0.05 < cutoff < button - 0.05


def test_a_light_reraise_is_expected_to_get_fewer_folds_than_a_strong_one():
    moves = "CO raise 3bb, BTN raise 10bb, CO raise 24bb"
    light, strong = (fold_chance(spot(hole, "BTN", moves, stack_bb=300)) for hole in ("7h2d", "QhQd"))
    assert light < strong - 0.05


def test_a_shove_before_the_flop_is_called_on_the_range_as_it_is():
    turn = spot("AhKd", "BB", "BTN all in", stack_bb=100)
    reads = OpponentModel().reads(ReadsRequest(snapshot=turn))
    jobs = [
        SearchJob(snapshot=turn, reads=replace(reads, opponents=(replace(*reads.opponents, optimism=each),)))
        for each in (0, 1)
    ]
    plain, wary = (price_options(job, lambda: False).options for job in jobs)
    assert plain == wary


@pytest.mark.parametrize("moves", ["BTN all in", "BB bet 20bb, CO all in, BTN all in"])
def test_optimism_lowers_the_price_of_a_last_call_heads_up_and_multiway(moves):
    before = "CO raise 50, BTN call, BB call" if "CO" in moves else "BTN raise 50, BB call"
    turn = spot("KhQd", "BB", f"{before} / {moves}", "Kc7d2s", stack_bb=100)
    reads = OpponentModel().reads(ReadsRequest(snapshot=turn))

    def call_bb(optimism):
        opponents = tuple(replace(read, optimism=optimism) for read in reads.opponents)
        job = SearchJob(snapshot=turn, reads=replace(reads, opponents=opponents))
        return price_options(job, lambda: False).options[0].value_bb

    assert call_bb(0.5) < call_bb(0) - 5


def test_players_who_always_shove_are_called_with_little_margin_once_they_are_known():
    engine, turn = Engine("default"), spot("Kh9d", "BB", "SB all in", stack_bb=100)
    run_sitting(Sitting(resolve_policy("default"), "always-shove", 1, 0, 100), engine=engine)
    intent = engine.decide(turn).intent
    assert intent.action == "call"
    assert intent.features["value_bb"] == pytest.approx(200 * intent.features["equity"] - 99, abs=3)
