"""A narrowed report, on a small ledger whose every figure is known."""

import json

import pytest
from msgspec.structs import replace

from sixmax.lab.report.page import render_page
from sixmax.lab.report.selection import Selection
from sixmax.lab.report.summary import summarize
from sixmax.lab.report.verdict import checks
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store import Entry
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import ExactScore, IncidentSeen, Standing
from tests.lab.played import START, hand_entries, run, simulate, write_store


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Season 1 makes 100 + 20 - 300 unseen + 3. Season 2 makes -50 unseen + 7 + 1,000."""
    dealt = (each.seen for each in simulate(6))

    def hand(at, number, profit, season, bot="ace"):
        return hand_entries(
            replace(next(dealt), number=number, profit=profit, season=season), (), bot, START + at
        )

    def score(at, after_hand, chips, season, hands):
        exact = ExactScore(f"season {season}", after_hand, hands, 0)
        return [Entry("ace", START + at, Standing(season=season, balance=chips, table_chips=0, exact=exact))]

    return write_store(
        tmp_path_factory.mktemp("seasons"),
        score(0, 0, 5000, 1, 0),
        hand(10, 1, 100, 1),
        [Entry("ace", START + 15, IncidentSeen("turn_timeout", ""))],
        hand(20, 2, 20, 1),
        score(21, 2, 5120, 1, 2),
        score(100, 2, 4820, 1, 6),
        hand(110, 3, 3, 1),
        score(111, 3, 4823, 1, 7),
        score(200, 3, 5000, 2, 0),
        score(250, 3, 4950, 2, 2),
        hand(260, 4, 7, None),
        hand(270, 5, 1000, 2),
        score(271, 5, 5957, 2, 4),
        hand(280, 1, 40_000, 2, "deuce"),
    )


def results_of(folder, selection):
    with StoreReader(DataDir(folder).store) as store:
        return summarize(store, START + 300, selection=selection)


@pytest.mark.parametrize(
    ("selection", "hands", "chips", "unseen", "undated", "timeouts"),
    [
        (Selection(), 12, 40_780, -350, 0, 1),
        (Selection("deuce"), 1, 40_000, 0, 0, 0),
        (Selection("ace", season=1), 7, 4823 - 5000, -300, 0, 1),
        (Selection("ace", season=2), 4, 5957 - 5000, -50, 0, 0),
        (Selection("ace", START + 16, 1), 6, -277, -300, 0, 0),
        (Selection("ace", START + 50, 1), 1, 3, 0, -300, 0),
        (Selection("ace", START + 265), 1, 1000, 0, 0, 0),
    ],
    ids=["all", "a bot", "season 1", "season 2", "before an outage", "in an outage", "between two scores"],
)
def test_a_selection_has_its_own_part_of_the_score(
    folder, selection, hands, chips, unseen, undated, timeouts
):
    summary = results_of(folder, selection).together
    assert (summary.total.hands, summary.total.chips) == (hands, chips)
    assert (summary.unseen.chips, summary.undated.chips) == (unseen, undated)
    assert summary.incidents["turn_timeout"] == timeouts
    for split in ("season", "street", "ending", "pot"):
        assert sum(row.chips for row in summary.splits[split].values()) == chips
    said = " ".join(check.text for check in checks(summary, START + 300))
    assert ("No figure counts them" in said) == bool(undated)


def test_a_past_season_shows_its_own_score_and_no_false_alarm(folder):
    results = results_of(folder, Selection("ace", season=1))
    assert results.together.standing.score == 4823
    page = render_page(results, START + 300)
    assert "Only hands of season 1." in page and "ended under a minute before" in page


def test_the_command_narrows_and_names_a_selection_that_is_empty(folder, tmp_path):
    report = ("report", "--data-dir", folder, "--out", tmp_path / "report.html")
    # START is 14:13:20 on that day.
    done = run(*report, "--bot", "ace", "--since", "2026-09-21T14:16", "--json")
    assert json.loads(done.stdout)["chips"] == 957
    for options, cause in [(("--season", 9), "no stored hand"), (("--bot", "x"), "has: ace, deuce")]:
        with pytest.raises(SixmaxError, match=cause):
            run(*report, *options)
