import math
import tracemalloc

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from sixmax.lab.tuning.outside_check import score
from sixmax.simulator.fields.catalog import STATION, TIGHT
from sixmax.simulator.fields.preset import Frequencies, Preset, shifted
from sixmax.simulator.fields.regular import Regular
from sixmax_poker.cards.buckets import buckets_by_street
from sixmax_poker.cards.deck import combo_index, live_combos, parse_cards
from sixmax_poker.model import opponent_model as model_module
from sixmax_poker.model.action_model import observe
from sixmax_poker.model.history import history_of_hand
from sixmax_poker.model.likelihood import narrow
from sixmax_poker.model.opponent_model import MAX_OPPONENTS, OpponentModel
from sixmax_poker.model.profile import Row
from sixmax_poker.model.terms import Choice
from sixmax_poker.model.warm_up import warm_up_hand
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.reads import ModelRow, ModelState, ReadsRequest
from tests.poker.model.watching import deals, played_hands, watch

PREFLOP, POSTFLOP = Choice.PREFLOP_PLAYS, Choice.CONTINUES


def fold_rates(model, hands, choice, names, read_as=None):
    """Predicted and real, over every time that these players could fold in these hands."""
    predicted, real = [], []
    for hand in hands:
        made, board = observe(*history_of_hand(hand))[0], parse_cards(hand.board)
        for index, player in enumerate(hand.players):
            if player.name in names:
                beta, weights = (
                    model.estimate(read_as or player.name).coefficients,
                    live_combos(board).astype("f4"),
                )
                shares, _, p_yes = narrow(
                    model.prior.terms, made, index, beta, buckets_by_street(board), weights
                )
                rows = (made.player == index) & (made.choice == choice)
                predicted += list(1 - (shares * p_yes).sum(axis=1)[rows])
                real += list(~made.yes[rows])
    return np.mean(predicted), np.mean(real)


def seen(dealt, count):
    return [played.seen for played in played_hands(dealt, count)]


@pytest.fixture(scope="module")
def league():
    return list(played_hands(deals("league"), 260))


@pytest.mark.parametrize("seed", range(3))
def test_a_station_that_turns_tight_is_noticed_within_200_hands(seed):
    ann = Regular("ann", 2000, "station", STATION)
    dealt = deals(seed, [ann, Preset("bo", 1600), Preset("cy", 1600), Preset("di", 1600)])
    model = watch(OpponentModel(), dealt, 1000)
    before = OpponentModel(model.state())
    ann.style = TIGHT
    watch(model, dealt, 200)
    later = seen(dealt, 1200)
    for choice in PREFLOP, POSTFLOP:
        then, truth = fold_rates(before, later, choice, {"ann"})
        now, _ = fold_rates(model, later, choice, {"ann"})
        assert truth - then > 0.1
        assert abs(truth - now) < (truth - then) / 2


def test_the_prior_for_a_newcomer_follows_shifted_presets():
    rates = []
    for looser in -0.1, 0.1:
        frequencies, model = shifted(Frequencies(), looser=looser, bolder=0), OpponentModel()
        for table in range(4):
            presets = [Preset(f"preset{table}{seat}", 1600, frequencies) for seat in range(5)]
            watch(model, deals(table, presets), 150)
        later, names = seen(deals("later", presets), 500), {preset.name for preset in presets}
        rates.append([fold_rates(model, later, choice, names, "newcomer") for choice in (PREFLOP, POSTFLOP)])
    tighter, looser = np.array(rates)
    for predicted_shift, true_shift in tighter - looser:
        assert true_shift > 0.1
        assert predicted_shift > 0.7 * true_shift


def test_a_few_hands_move_the_read_little():
    station = [Regular("ann", 2000, "station", STATION)]
    later = seen(deals("later", station), 300)
    (stranger, truth), (glimpsed, _), (known, _) = (
        fold_rates(watch(OpponentModel(), deals(1, station), hands), later, POSTFLOP, {"ann"})
        for hands in (0, 2, 300)
    )
    assert abs(glimpsed - stranger) < abs(truth - stranger) / 2
    assert known == pytest.approx(truth, abs=0.05)


def test_ranges_give_the_true_hands_more_weight_than_chance(league):
    model, gains = OpponentModel(), []
    for played in league:
        for snapshot in (record.snapshot for record in played.records if record.snapshot.board):
            blocked = ~live_combos(parse_cards(snapshot.hole + snapshot.board))
            for read in model.reads(ReadsRequest(snapshot=snapshot)).opponents:
                weights = np.frombuffer(read.range.weights, "<f4")
                assert not weights[blocked].any() and (weights[~blocked] > 0).all()
                true_hand = combo_index(*played.hand.deal.holes[read.seat])
                gains.append(math.log(weights[true_hand] / weights[~blocked].mean()))
        model.learn(played.seen)
    assert np.mean(gains) > 0.3


def test_a_restart_changes_no_read(league):
    running, restarted, stored = OpponentModel(), OpponentModel(), {}
    for number, played in enumerate(league):
        for request in (ReadsRequest(snapshot=record.snapshot) for record in played.records[:1]):
            assert restarted.reads(request) == running.reads(request)
        running.learn(played.seen)
        restarted.learn(played.seen)
        update = restarted.take_update()
        stored.update({row.key: row for row in update.rows})
        if number % 37 == 0:
            restarted = OpponentModel(ModelState(update.hands_seen, tuple(stored[k] for k in sorted(stored))))


def test_priors_only_ignores_what_was_learned(league):
    model = OpponentModel()
    for played in league:
        model.learn(played.seen)
    snapshot = next(played.records[0].snapshot for played in reversed(league) if played.records)
    blank = OpponentModel().reads(ReadsRequest(snapshot=snapshot))
    assert model.reads(ReadsRequest(snapshot=snapshot, priors_only=True)) == blank
    assert model.reads(ReadsRequest(snapshot=snapshot)) != blank


def test_a_hand_with_missed_moves_teaches_nothing():
    model = OpponentModel()
    model.learn(replace(warm_up_hand(), whole=False))
    assert model.state() == ModelState(hands_seen=1)


def test_no_name_is_taken_for_another_row():
    model, hand = OpponentModel(ModelState(49)), warm_up_hand()
    for names in ("population", "player:population"), ("", "player:"):
        players = tuple(replace(p, name=name) for p, name in zip(hand.players, names, strict=True))
        model.learn(replace(hand, players=players))
    restarted = OpponentModel(model.state())
    assert len({row.key for row in model.state().rows}) == 4
    for name in "population", "player:population", "player:", "":
        assert (restarted.estimate(name).coefficients == model.estimate(name).coefficients).all()


@pytest.mark.parametrize(("shown", "counts"), [(("As", "Ac"), True), (("As", "7d"), False)])
def test_a_shown_hand_counts_unless_it_repeats_the_board(shown, counts):
    hand, told, untold = warm_up_hand(), OpponentModel(), OpponentModel()
    told.learn(replace(hand, players=(hand.players[0], replace(hand.players[1], shown=shown))))
    untold.learn(replace(hand, players=(hand.players[0], replace(hand.players[1], shown=None))))
    assert (told.state() != untold.state()) == counts


def test_memory_is_bounded_with_5000_opponents(monkeypatch):
    monkeypatch.setattr(model_module, "_REFIT_EVERY_HANDS", 500)
    model, hand, used = OpponentModel(), replace(warm_up_hand(), hero_seat=None, hole=None), {}
    model.learn(hand)
    tracemalloc.start()
    for met in range(2, 5001, 2):
        players = tuple(replace(player, name=f"{player.name}{met}") for player in hand.players)
        model.learn(replace(hand, players=players))
        used[met] = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(model.state().rows) == MAX_OPPONENTS + 1
    assert len(model.take_update().dropped) == 5002 - MAX_OPPONENTS
    assert used[5000] < 1.1 * used[MAX_OPPONENTS] < 30e6


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\x00junk", "damaged"),
        (msgspec.msgpack.encode(Row(1, b"not deflated")), "damaged"),
        (msgspec.msgpack.encode(Row(99, b"")), "format 99: upgrade"),
    ],
)
def test_a_row_that_cannot_be_read_is_named(data, message):
    with pytest.raises(SixmaxError, match=message):
        OpponentModel(ModelState(1, (ModelRow("player:ann", data),)))


def test_it_predicts_real_hands_better_than_pooled_frequencies(shared):
    from sixmax.lab.histories.phh import read_phh

    hands = read_phh(shared / "hands/pluribus/games-030-053.phhs", pytest.fail)
    result = score((read.hand, read.holes) for read, _ in zip(hands, range(800), strict=False))
    assert result.model_log_loss < result.pooled_log_loss - 0.03
    assert result.range_gain > 0.3
