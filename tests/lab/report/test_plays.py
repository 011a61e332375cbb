import pytest
from msgspec.structs import replace

from sixmax import spot
from sixmax.lab.histories.phh import parse_history
from sixmax.lab.report.big_plays import BigPlayTotals
from sixmax.lab.report.preflop import PreflopCharts
from sixmax.lab.report.splits import splits
from sixmax_schemas.decision import DecisionIntent, DecisionRecord, Option
from tests.lab.played import hand_entries
from tests.lab.report.test_report import summarized


def button_hand(hole, actions, profit, stack=2000):
    table = {
        "variant": "NT",
        "antes": [0, 0, 0],
        "blinds_or_straddles": [10, 20, 0],
        "min_bet": 20,
        "starting_stacks": [2000, 2000, stack],
        "actions": ["d dh p1 ????", "d dh p2 ????", "d dh p3 ????", *actions.split(", ")],
    }
    hand = parse_history(table, actions).hand
    return replace(hand, hero_seat=hand.players[2].seat, hole=(hole[:2], hole[2:]), profit=profit)


@pytest.fixture(scope="module")
def hands():
    checked_down = ", ".join(f"d db {cards}, p2 cc, p3 cc" for cards in ("2c7d9h", "Js", "3s"))
    return [
        button_hand("AhKh", "p3 cbr 60, p1 cbr 400, p2 f, p3 f", -60),
        button_hand("KdAd", f"p3 cc, p1 f, p2 cc, {checked_down}, p2 sm 4c5d, p3 sm KdAd", 30, stack=500),
        button_hand("7h2d", "p3 f, p1 cbr 1000, p2 f", 0, stack=9000),
    ]


def test_a_chart_counts_each_turn_in_its_spot(hands):
    charts = PreflopCharts()
    for hand in hands:
        charts.add(hand)
    assert {all_turns.name: [c for c in cells if c.turns] for all_turns, cells in charts.charts()} == {
        "BTN, first in": [("AKs", 2, 1, 1), ("72o", 1, 0, 0)],
        "Facing a 3-bet or more": [("AKs", 1, 0, 0)],
    }


def test_results_by_showdown_depth_and_pot(hands, tmp_path):
    summary = summarized(tmp_path, *map(hand_entries, hands)).together
    tables = {
        split.title: {row.label: (row.hands, row.chips) for row in split.rows} for split in splits(summary)
    }
    assert tables["With and without a showdown"] == {"showdown": (1, 30), "no showdown": (2, -60)}
    assert tables["By stack depth"] == {"under 40 bb": (1, 30), "80 to 150 bb": (2, -60)}
    assert tables["By pot size"] == {"under 5 bb": (2, 30), "15 to 40 bb": (1, -60)}


def test_a_big_play_made_its_profit_and_what_folding_would_have_lost():
    def call(line):
        intent = DecisionIntent("call", options=(Option("fold", None, 0), Option("call", None, 12)))
        turn = spot("AhKh", "BTN", line)
        return DecisionRecord(
            snapshot=turn, intent=intent, action="call", amount=None, rung="policy", policy_version=""
        )

    big, small = call("BTN raise 60, BB raise 600"), call("BTN raise 60, BB raise 200")
    totals = BigPlayTotals()
    totals.add([big], -600, 20)
    totals.add([big], 610, 20)
    totals.add([small, replace(big, violations=("clamped",))], 5000, 20)
    rows = {label: figures for label, *figures in totals.rows()}
    assert rows == {label: [2, 12, (-540 + 670) / 2 / 20, None] for label in ("All", "Calls", "Under 100 bb")}
