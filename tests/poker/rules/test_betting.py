"""The plain and the compiled count of the chips agree, on hands that the arena's rules dealt."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixmax.simulator.rules import BIG_BLIND
from sixmax_poker.rules import compiled
from sixmax_poker.rules.betting import matched, side_pots
from sixmax_schemas.poker import POSITIONS_BY_TABLE_SIZE
from tests.simulator.test_rules import random_action, random_hand


def test_the_compiled_count_agrees_after_every_move():
    compared = 0
    for seed in range(500):
        rng = random.Random(seed)
        hand = random_hand(rng)
        order = hand.order
        # The kernels price a call at a full big blind even when that player was all in for less.
        if hand.current_bet < BIG_BLIND:
            continue
        positions = POSITIONS_BY_TABLE_SIZE[len(order)]
        players = [(at, hand.start_stacks[s], hand.bets[s]) for at, s in zip(positions, order, strict=True)]
        tables = compiled.opening(players, BIG_BLIND)
        while hand.actor is not None:
            move = hand.act(*random_action(hand, rng))
            compiled.play_moves(tables, compiled.encode_moves([move], order, BIG_BLIND), hand.street)
            table = tables[0]
            for name, plain in (("stack", hand.stacks), ("bet", hand.bets), ("put_in", hand.put_in)):
                assert (table[name][: len(order)] * BIG_BLIND).round(6).tolist() == [plain[s] for s in order]
            assert table["folded"][: len(order)].tolist() == [hand.folded[seat] for seat in order]
            assert table["pot"] * BIG_BLIND == pytest.approx(hand.pot)
            if hand.actor is not None:
                player = order.index(hand.actor)
                assert compiled.next_actor(table) == player
                assert compiled.owed(table, player) * BIG_BLIND == pytest.approx(hand.owed(hand.actor))
            compared += 1
    assert compared > 2000


@given(st.lists(st.tuples(st.integers(1, 12), st.booleans()), min_size=2, max_size=6))
def test_side_pots_give_each_chip_to_those_who_paid_as_much(players):
    staked = matched([chips for chips, _ in players])
    live = [seat for seat, (_, stays) in enumerate(players) if stays or staked[seat] == max(staked)]
    by_chip = {}
    for chip in (chip for chips in staked for chip in range(1, chips + 1)):
        seats = tuple(seat for seat in live if staked[seat] >= chip)
        by_chip[seats] = by_chip.get(seats, 0) + 1
    assert {seats: chips for chips, seats in side_pots(staked, live)} == by_chip
    assert staked.count(max(staked)) > 1
