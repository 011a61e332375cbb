from itertools import combinations, islice
from random import Random
from statistics import mean

import numpy as np
import pytest
from msgspec.structs import replace
from treys import Card, Evaluator

from sixmax.simulator.fields import get_field
from sixmax.simulator.fields.blueprint import buckets, strategy
from sixmax.simulator.fields.blueprint.__main__ import export, train
from sixmax.simulator.fields.blueprint.reader import Reader
from sixmax.simulator.fields.blueprint.situations import FOLD as FOLDS
from sixmax.simulator.fields.blueprint.situations import read_turn
from sixmax.simulator.fields.blueprint.sound import Sound
from sixmax.simulator.fields.bot import CALL, FOLD
from sixmax.simulator.fields.field import LogNormal
from sixmax.simulator.lineup import lineups
from sixmax.simulator.rules import Deal, Hand, shuffle
from sixmax_poker.cards.deck import CARD_NAMES, combo_index, parse_cards
from tests.simulator.fields.test_fields import Hero, hands, play

each_variant = pytest.mark.parametrize("variant", [0, 1])


@pytest.mark.parametrize(
    ("hole", "board", "kind"),
    [
        ("Ah2h", "Kh8h5c", buckets.STRONG_DRAW),
        ("9c7d", "Jh8s2c", buckets.WEAK_DRAW),
        ("KsQd", "Kh8c3s2d", buckets.DRY),
        ("AdAc", "Kh8h5h2h9c", buckets.ONE_CARD_SHORT),
    ],
)
def test_a_bucket_is_the_strength_that_treys_finds_and_the_kind_of_draw(hole, board, kind):
    hole, board, judge = parse_cards(hole), parse_cards(board), Evaluator()

    def rank(cards):
        return -judge.evaluate([Card.new(CARD_NAMES[card]) for card in (*cards, *board)], [])

    rivals = list(combinations(set(range(52)) - {*hole, *board}, 2))
    points = (1 + np.sign(rank(hole) - np.array([rank(rival) for rival in rivals]))) / 2
    strength = np.average(points, weights=[buckets._WEIGHTS[0, combo_index(*rival)] for rival in rivals])
    band = np.searchsorted(buckets.STRENGTH_CUTS[0], strength, "right")
    assert buckets.read_board(board, 0)[1][combo_index(*hole)] == buckets.KINDS * band + kind


@each_variant
def test_it_plays_legally_at_any_size_depth_and_table(variant):
    field = get_field("readers")
    stacks = LogNormal(100, 2, 1, 5000)
    opponents = (replace(field.opponents[0], variant=variant, stack_bb=stacks),)
    field = replace(
        field,
        opponents=opponents,
        seats=5,
        hero_stack_bb=stacks,
        short_probability=0.7,
        move_probability=0.005,
    )
    hero = Hero(lambda turn: CALL if turn.roll < 0.6 else turn.raise_by(20 * turn.size_roll**6))
    assert sum(hand.street == 3 for _, hand in hands(field, 1000, hero)) > 50


def answers(variant, steps, stack_bb=100, hole=None):
    """Heads-up, by the big blind."""
    rng, bot, found = Random(0), Sound("bot", 0, "", variant), []
    for seed in range(300):
        deal = shuffle(rng)
        hand = Hand([20 * stack_bb] * 2 + [0] * 4, 1, Deal((hole,) * 6, deal.board) if hole else deal)
        for step in steps:
            hand.act(*step)
        found.append(bot.act(hand, seed, ["hero", "bot"])[0])
    return found


def folds(*arguments, **options):
    return mean(action == "fold" for action in answers(*arguments, **options))


@each_variant
def test_it_folds_more_to_larger_opens_but_never_aces(variant):
    small, odd, large, huge = (folds(variant, [("raise", total)]) for total in (40, 77, 330, 1100))
    assert small < odd < large <= huge < 0.99 and odd < 0.8
    # Training went no shorter than 22 bb, and play is rougher below that.
    for stack_bb in (8, 100, 1500):
        assert folds(variant, [("all_in",)], stack_bb, parse_cards("AsAh")) == 0
        assert folds(variant, [("all_in",)], stack_bb, parse_cards("7s2h")) > (0.9 if stack_bb > 22 else 0.8)


@each_variant
def test_it_raises_limpers_and_defends_by_the_size_of_a_bet(variant):
    assert 0.1 < mean(action == "raise" for action in answers(variant, [("call",)])) < 0.7
    flop = [("raise", 200), ("call",), ("check",)]
    token, half, triple, shove = (
        folds(variant, [*flop, ("raise", bet)], 300) for bet in (20, 200, 1200, 5800)
    )
    assert token < 0.2 and token < half < triple < shove < 1


def test_a_reader_learns_what_each_size_means():
    """The hero bets the river small with nothing and large with a good hand."""

    def telling(turn):
        if turn.street < 3:
            return CALL
        made, _ = turn.strength()
        if turn.to_call:
            return CALL if made > 0.85 else FOLD
        return turn.raise_by(1.0 if made > 0.85 else 0.6) if not 0.4 < made <= 0.85 else CALL

    def folds_by_size(bot):
        folded = {True: [], False: []}
        for lineup in islice(lineups(get_field("random-heads-up"), 0, [bot]), 1200):
            moves = play(lineup, Hero(telling)).moves
            for move in moves:
                if move.street == "river" and move.to_call and move.seat != lineup.hero_seat:
                    folded[move.to_call > 0.8 * (move.pot_before - move.to_call)].append(move.kind == "fold")
        return mean(folded[False][40:]), mean(folded[True][10:])

    small, large = folds_by_size(Reader("bot", 2000, ""))
    sound_small, sound_large = folds_by_size(Sound("bot", 2000, ""))
    assert small < sound_small - 0.2 and large > sound_large


@pytest.mark.slow
def test_training_resumes_exactly_and_learns_to_fold_trash(tmp_path):
    train(0, tmp_path / "stopped.npz", 1, 5000)
    resumed, whole = (train(0, tmp_path / name, 2, 5000) for name in ("stopped.npz", "whole.npz"))
    assert np.array_equal(resumed.regrets[:30_000], whole.regrets[:30_000])
    export(whole, tmp_path / "blueprint")
    blueprint = strategy.Blueprint(tmp_path / "blueprint")
    under_the_gun, _ = read_turn(np.zeros((0, 3)), 6, 100.0, 0, 2, 0, 0.5)
    aces, trash = (buckets.STARTING_BUCKETS[0, combo_index(*parse_cards(hole))] for hole in ("AsAh", "7s2h"))
    assert blueprint.tenths(under_the_gun, aces)[FOLDS] == 0
    assert blueprint.tenths(under_the_gun, trash)[FOLDS] > 5
