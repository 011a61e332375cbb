import statistics
from itertools import islice
from operator import sub
from random import Random

import pytest
from msgspec.structs import replace

from sixmax.lab.duel.verdict import add_up
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.luck import adjusted_profits, deal_luck, seen_luck
from sixmax.simulator.rules import Deal, Hand
from sixmax.simulator.sitting import run_sitting
from sixmax.simulator.tally import Luck, Sitting, Tally
from sixmax_actors.policy.loader import resolve_policy
from sixmax_poker.cards.deck import parse_cards

HOLES = tuple(parse_cards(hole) for hole in ("AhKh", "QsQd", "Th9h"))
REST = [card for card in range(52) if not any(card in hole for hole in HOLES)]
CHECKED_DOWN = "fold call check" + " check check" * 3


def hand_of(board, actions=CHECKED_DOWN):
    """The button folds two of the hero's hearts, which a careless correction would still count on."""
    hand = Hand([2000] * 3 + [0] * 3, 2, Deal((*HOLES, (), (), ()), tuple(board)))
    for action in actions.split():
        hand.act(action)
    return hand


def z_score(values):
    return statistics.fmean(values) / statistics.stdev(values) * len(values) ** 0.5


@pytest.mark.parametrize(("street", "known"), [(1, ""), (2, "Qh7h2c"), (3, "Qh7h2c3d")])
def test_a_streets_luck_has_mean_zero_whatever_came_before(street, known):
    rng, known = Random(street), parse_cards(known)
    rest = [card for card in REST if card not in known]
    hands = (hand_of([*known, *rng.sample(rest, 5 - len(known))]) for _ in range(3000))
    assert abs(z_score([deal_luck(hand, 0, seed)[street].chips for seed, hand in enumerate(hands)])) < 3


def test_an_all_in_counts_its_mean_over_the_cards_that_can_really_come():
    turn = parse_cards("Qh7h2c3d")
    actions = "fold call check check check all_in call"
    hands = [hand_of([*turn, river], actions) for river in REST if river not in turn]
    mean = statistics.fmean(hand.settle().final_stacks[0] - 2000 for hand in hands)
    assert adjusted_profits(hands[0])[0] == pytest.approx(mean)


def test_luck_has_mean_zero_when_the_betting_depends_on_everyones_cards():
    by_street = [[], [], [], []]
    for lineup in islice(lineups(get_field("league"), 1), 6000):
        hand, hero = Hand(lineup.stacks, lineup.button, lineup.deal), lineup.hero_seat
        while (seat := hand.actor) is not None:
            bot = lineup.bots[seat]
            hand.act(*bot.act(hand, lineup.seed, lineup.names) if bot else (hand.legal[1],))
        for street, luck in zip(by_street, deal_luck(hand, hero, lineup.seed), strict=False):
            street.append(luck.chips)
    assert max(abs(z_score(street)) for street in by_street) < 3


def test_taking_the_luck_out_narrows_the_spread():
    policy = resolve_policy("street-sizing")
    tallies = [run_sitting(Sitting(policy, "league", 1, index, 10)) for index in range(200)]
    before, after = [tally.chips for tally in tallies], [tally.less_luck().chips for tally in tallies]
    assert statistics.variance(after) < 0.8 * statistics.variance(before)


@pytest.mark.parametrize("luck", [None, Luck(method=0, chips=7.0)])
def test_luck_stays_in_a_pair_that_did_not_count_it_alike(luck):
    new = Tally(hands=1, chips=40.0, luck=Luck(method=1, chips=30.0))
    match = add_up("league", ("a", "b"), [(new, replace(new, luck=luck))])
    assert (match.diff_bb_per_100, match.a.bb_per_100) == (0, 200)


def test_the_luck_that_the_wire_shows_narrows_the_spread_and_centres_on_zero():
    played = []
    run_sitting(Sitting(resolve_policy("street-sizing"), "league", 2, 0, 1500), played.append)
    chips, luck = [each.profit for each in played], [seen_luck(each.seen) for each in played]
    assert abs(z_score(luck)) < 3
    assert statistics.variance(map(sub, chips, luck)) < statistics.variance(chips)
    assert seen_luck(replace(played[0].seen, whole=False)) == 0 != luck[0]
