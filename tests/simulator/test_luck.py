from itertools import combinations, islice

import pytest
from treys import Card, Evaluator

from sixmax import Engine
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.luck import adjusted_profits
from sixmax.simulator.rules import Deal, Hand
from sixmax.simulator.sitting import play_hand
from sixmax_poker.cards.deck import CARD_NAMES, parse_cards
from sixmax_poker.equity.all_in import adjusted_profit


def hand_of(holes, board, stacks, actions):
    """Seat 0 is the small blind, and the last seat has the button."""
    cards = [parse_cards(hole) for hole in holes.split()]
    empty = 6 - len(stacks)
    hand = Hand(stacks + [0] * empty, len(stacks) - 1, Deal((*cards, *[()] * empty), parse_cards(board)))
    for action in actions.split():
        hand.act(action)
    assert hand.actor is None
    return hand


def test_aces_against_kings_before_the_flop():
    # Of 1,712,304 boards, the aces win 1,388,072 and tie 6,538, however this one falls.
    hand = hand_of("AsAh KdKc", "Ks2h7d8c3s", [2000, 2000], "all_in call")
    gain = 4000 * (1_388_072 + 6_538 / 2) / 1_712_304 - 2000
    assert hand.settle().final_stacks[0] == 0
    # Five cards to come are sampled, with a standard error of 0.6% of the pot.
    assert adjusted_profits(hand)[:2] == pytest.approx([gain, -gain], abs=60)


def test_a_flush_draw_on_the_turn_with_an_uncalled_bet():
    # Nine hearts, less the two that fill the set.
    hand = hand_of("AhQh 7s7d", "7h2hKs9c3d", [5000, 1100], "call check check check all_in call")
    assert adjusted_profits(hand)[0] == pytest.approx(2200 * 7 / 44 - 1100)


def test_side_pots_and_dead_money_against_every_run_out_in_treys():
    holes = "AhQh 7s7d KdQd 4c4d"
    hand = hand_of(
        holes, "7hTh9d2c3s", [300, 900, 2000, 2000], "call call call check all_in all_in call fold"
    )
    rank = Evaluator().evaluate
    cards = [[Card.new(hole[:2]), Card.new(hole[2:])] for hole in holes.split()[:3]]
    flop = [Card.new(name) for name in ("7h", "Th", "9d")]
    rest = {Card.new(name) for name in CARD_NAMES} - {*flop, *(card for hole in cards for card in hole)}
    rest -= {Card.new("4c"), Card.new("4d")}
    run_outs = list(combinations(rest, 2))
    expected = [-300, -900, -900, -20]
    for run_out in run_outs:
        ranks = [rank(hole, [*flop, *run_out]) for hole in cards]
        for chips, seats in ((920, (0, 1, 2)), (1200, (1, 2))):
            winners = [seat for seat in seats if ranks[seat] == min(ranks[s] for s in seats)]
            for seat in winners:
                expected[seat] += chips / len(winners) / len(run_outs)
    assert adjusted_profits(hand)[:4] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("actions", "profit"), [("all_in fold", 20), ("call check check check check check all_in call", -2000)]
)
def test_with_no_card_to_come_the_result_stands(actions, profit):
    assert adjusted_profits(hand_of("AsAh KdKc", "Ks2h7d8c3s", [2000, 2000], actions))[0] == profit


def test_what_the_bot_saw_gives_the_simulators_value():
    engine, adjusted = Engine("math"), 0
    for lineup in islice(lineups(get_field("league"), 2), 400):
        played = play_hand(engine, lineup)
        # It did not see the folded cards, so the two agree closely only when there are none.
        slack = played.hand.pot * (0.03 if played.hand.live == len(played.hand.order) else 0.2)
        assert adjusted_profit(played.seen) == pytest.approx(played.profit, abs=slack)
        adjusted += played.profit != played.raw_profit
    assert adjusted > 10
