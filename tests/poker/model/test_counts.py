import pytest
from msgspec.structs import replace

from sixmax.lab.histories.phh import parse_history
from sixmax_poker.model.counts import (
    POSITION_BUCKETS,
    SIZE,
    STREET_BUCKETS,
    Rate,
    Stat,
    count_hand,
    count_into,
    hands_dealt,
    rate,
)


def hand(actions, **changes):
    table = {
        "variant": "NT",
        "antes": [0] * 4,
        "blinds_or_straddles": [10, 20, 0, 0],
        "min_bet": 20,
        "starting_stacks": [2000] * 4,
        "players": ["sb", "bb", "co", "btn"],
        "actions": actions.split(", "),
    }
    return parse_history(table | changes).hand


def rates(actions, stat, bucket=None):
    return {name: tuple(rate(counts, stat, bucket)) for name, counts in count_hand(hand(actions)).items()}


SQUEEZED = (
    "p3 cbr 60, p4 cc, p1 cbr 240, p2 f, p3 f, p4 cc, d db 2c7dJh, p1 cbr 300, p4 cc, "
    "d db 3s, p1 cc, p4 cbr 500, p1 f"
)
LIMPED = "p3 f, p4 f, p1 cc, p2 cc, d db 2c7dJh, p1 cc, p2 cc, d db 3s, p1 cc, p2 cc, d db 4s, p1 cc, p2 cc"


@pytest.mark.parametrize(
    ("stat", "sb", "bb", "co", "btn"),
    [
        (Stat.VPIP, (1, 1), (0, 1), (1, 1), (1, 1)),
        (Stat.PFR, (1, 1), (0, 1), (1, 1), (0, 1)),
        (Stat.THREE_BET, (1, 1), (0, 0), (0, 0), (0, 1)),
        (Stat.FOLD_TO_THREE_BET, (0, 0), (0, 0), (1, 1), (0, 0)),
        (Stat.SAW_FLOP, (1, 1), (0, 1), (0, 1), (1, 1)),
        (Stat.SHOWDOWN, (0, 1), (0, 0), (0, 0), (0, 1)),
        (Stat.AGGRESSION, (1, 3), (0, 0), (0, 0), (1, 2)),
        (Stat.FOLD_TO_BET, (1, 1), (0, 0), (0, 0), (0, 1)),
    ],
)
def test_a_squeezed_pot(stat, sb, bb, co, btn):
    assert rates(SQUEEZED, stat) == {"sb": sb, "bb": bb, "co": co, "btn": btn}


@pytest.mark.parametrize(
    ("stacks", "ante", "actions", "opportunities"),
    [
        ([500, 500, 900, 900], 0, "p3 cbr 900, p4 f, p1 f, p2 f", set()),
        ([500, 60, 900, 900], 0, "p3 cbr 60, p4 f, p1 f, p2 f", {"btn", "sb"}),
        ([900, 900, 100, 900], 0, "p3 cbr 100, p4 f, p1 f, p2 f", {"btn", "sb"}),
        ([900, 900, 900, 900], 5, "p3 cbr 895, p4 f, p1 f, p2 f", set()),
        ([900, 900, 900, 30], 0, "p3 cc, p4 cbr 30, p1 f, p2 cc, p3 f, d db 2c3c4c5c9d", {"sb", "bb"}),
    ],
    ids=["covered", "exactly covered", "nobody left to raise", "antes", "not reopened"],
)
def test_only_a_player_who_can_raise_has_a_three_bet_chance(stacks, ante, actions, opportunities):
    counts = count_hand(hand(actions, starting_stacks=stacks, antes=[ante] * 4))
    assert {name for name in counts if rate(counts[name], Stat.THREE_BET).opportunities} == opportunities


def test_buckets_are_by_street_after_the_flop_and_by_position_before_it():
    assert rates(SQUEEZED, Stat.AGGRESSION, STREET_BUCKETS["flop"])["sb"] == (1, 1)
    assert rates(SQUEEZED, Stat.AGGRESSION, STREET_BUCKETS["turn"])["sb"] == (0, 2)
    late = rates(SQUEEZED, Stat.VPIP, POSITION_BUCKETS["BTN"])
    assert (late["btn"], late["sb"]) == ((1, 1), (0, 0))


def test_completing_the_small_blind_is_voluntary_and_checking_the_big_is_not():
    assert rates(LIMPED, Stat.VPIP) == {"sb": (1, 1), "bb": (0, 1), "co": (0, 1), "btn": (0, 1)}
    assert rates(LIMPED, Stat.SHOWDOWN) == {"sb": (1, 1), "bb": (1, 1), "co": (0, 0), "btn": (0, 0)}
    assert rates(LIMPED, Stat.WALK)["bb"] == (0, 1)


def test_a_walk():
    assert rates("p3 f, p4 f, p1 f", Stat.WALK) == {"sb": (0, 1), "bb": (1, 1), "co": (0, 1), "btn": (0, 1)}


def test_a_forced_move_is_no_chance_at_anything():
    counts = count_hand(hand("p3 cbr 60, p4 f # forced, p1 f, p2 cc, d db 2c7dJh, p2 cbr 80, p3 f # forced"))
    assert hands_dealt(counts["btn"]) == sum(counts["btn"]) == 1
    assert rate(counts["co"], Stat.PFR) == (1, 1)
    assert rate(counts["co"], Stat.FOLD_TO_BET) == rate(counts["co"], Stat.SHOWDOWN) == (0, 0)


def test_a_hand_with_missed_moves_counts_for_nothing():
    assert count_hand(replace(hand(SQUEEZED), whole=False)) == {}


def test_counts_add_up():
    totals = count_hand(hand(SQUEEZED))
    count_into(totals, hand(SQUEEZED))
    assert len(totals["sb"]) == SIZE
    assert rate(totals["sb"], Stat.AGGRESSION) == (2, 6)


def test_beta_smoothing():
    assert Rate(2, 4).smoothed() == 0.5
    assert Rate(0, 1).smoothed() == 0.4
    assert Rate(0, 0).smoothed(0.3, 10) == 0.3
    assert Rate(10, 10).smoothed(0.3, 10) == 0.65
    assert (Rate(0, 0).raw, Rate(1, 4).raw) == (None, 0.25)
