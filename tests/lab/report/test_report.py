import re
from random import Random
from statistics import fmean, stdev

import pytest
from msgspec.structs import replace

from sixmax.lab.histories.phh import parse_history
from sixmax.lab.report.calibration import Comparison, Prediction, predictions
from sixmax.lab.report.charts import profit_curve, rolling_rate
from sixmax.lab.report.pots import rounds
from sixmax.lab.report.splits import splits
from sixmax.lab.report.summary import summarize
from sixmax.lab.report.verdict import checks, judge
from sixmax.lab.report.winnings import Winnings
from sixmax.simulator.luck import seen_luck
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store import Entry
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_poker.equity.all_in import adjusted_profit
from sixmax_schemas.decision import DecisionIntent
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import HandOpened, IncidentSeen, ShadowDecided, Standing
from tests.lab.played import START, entries, hand_entries, run, simulate, write_store


@pytest.fixture(scope="module")
def played():
    return simulate(300)


def summarized(folder, *groups):
    with StoreReader(DataDir(write_store(folder, *groups)).store) as store:
        return summarize(store, made_at=START + 3600)


def rate_of(results_bb, luck_bb=0):
    rate = Winnings()
    for result in results_bb:
        rate.add(round(20 * (result + luck_bb)), 20 * result, 20)
    return rate


@pytest.mark.parametrize(
    ("results_bb", "headline", "words"),
    [
        ([], "Too few hands to tell", "No hand has a result yet"),
        ([100, 100, 100], "Too few hands to tell", "Up 6,000 chips after 3 hands"),
        ([1] * 999, "Too few hands to tell", "Under 1,000 hands"),
        ([11, -9] * 1000, "Winning", "between +56 and +144 bb/100"),
        ([-11, 9] * 1000, "Losing", "Down 40,000 chips"),
        ([31, -29] * 1000, "Too few hands to tell", "about 3,500 hands in all"),
        ([5, -5] * 1000, "Too few hands to tell", "close to breaking even"),
    ],
    ids=range(7),
)
def test_the_verdict(results_bb, headline, words):
    verdict = judge(rate_of(results_bb))
    assert verdict.headline == headline
    assert words in verdict.result


def test_a_lucky_loser_is_told_so():
    verdict = judge(rate_of([-11, 9] * 1000, luck_bb=3))
    assert (verdict.headline, verdict.result[:15]) == ("Losing", "Up 80,000 chips")
    assert "added 120,000 chips" in verdict.luck
    assert "\N{MINUS SIGN}40,000" in verdict.luck
    assert "75% of the profit" in judge(rate_of([11, -9] * 1000, luck_bb=3)).luck


def test_the_interval_and_the_rolling_window_match_the_textbook():
    rng = Random(0)
    results = [rng.gauss(1, 20) for _ in range(5000)]
    assert rate_of(results).margin == pytest.approx(196.04 * stdev(results) / 5000**0.5, rel=1e-4)
    rolling = rolling_rate(results)
    window = results[-rolling.window :]
    assert rolling.bb_per_100[-1] == pytest.approx(100 * fmean(window))
    assert rolling.margin[-1] == pytest.approx(196 * stdev(window) / len(window) ** 0.5)


def test_a_curve_keeps_its_ends_however_long_it_is():
    curve = profit_curve([2.0] * 260_000, [1.0] * 260_000)
    assert len(curve.hands) <= 400
    assert (curve.raw[0], curve.raw[-1], curve.adjusted[-1]) == (0, 520_000, 260_000)


def test_results_match_the_simulators_own_and_every_split_adds_up(tmp_path, played):
    results = summarized(tmp_path, entries(played[:200]), entries(played[200:], "deuce"))
    total = results.together.total
    assert (total.hands, total.chips) == (300, sum(each.raw_profit for each in played))
    assert total.adjusted_chips == pytest.approx(sum(adjusted_profit(each.seen) for each in played))
    assert total.luck_chips != 0
    assert results.bots["deuce"].total.chips == sum(each.raw_profit for each in played[200:])
    tables = {split.title: split.rows for split in splits(results.together)}
    for rows in tables.values():
        assert (sum(row.hands for row in rows), sum(row.chips for row in rows)) == (300, total.chips)
    assert sum(row.bb_per_100 for row in tables["By street"]) == pytest.approx(total.adjusted_chips / 60)
    luck = sum(seen_luck(each.seen) for each in played)
    assert total.bb_per_100 == pytest.approx((total.adjusted_chips - luck) / 60) and luck != 0
    assert [row.label for row in tables["By policy version"]] == ["Gambler"]
    opponents = results.together.opponents.most_seen(1000)
    assert sum(opponent.chips for opponent in opponents) == pytest.approx(total.chips)
    assert "hero" not in [opponent.name for opponent in opponents]


def test_the_biggest_pots_come_first_with_every_action_and_reason(tmp_path, played):
    pots = summarized(tmp_path, entries(played)).together.pots.biggest_first()
    sizes = [pot.stored.hand.pot for pot in pots]
    assert len(sizes) == 10
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] == max(each.seen.pot for each in played if abs(each.raw_profit) > 200)
    for pot in pots:
        hand = pot.stored.hand
        steps = [step for betting in rounds(pot.stored.hand, pot.stored.decisions) for step in betting.steps]
        assert [step.player.seat for step in steps] == [move.seat for move in hand.moves]
        assert tuple(step.decision for step in steps if step.player.name == "hero") == pot.stored.decisions


def test_unpriced_hands_are_counted_apart_and_watched_ones_not_at_all(tmp_path, played):
    first, second, third = (each.seen for each in played[:3])
    summary = summarized(
        tmp_path,
        hand_entries(first),
        hand_entries(replace(second, profit=None, whole=False)),
        hand_entries(replace(third, profit=None, hero_seat=None)),
        [Entry("ace", START, HandOpened(hand_id="never-ended", seat=0, start_stack=2000))],
        [Entry("ace", START + 3590, HandOpened(hand_id="in-play", seat=0, start_stack=2000))],
    ).together
    assert (summary.total.hands, summary.total.chips, summary.unpriced) == (1, first.profit, 2)


def test_latency_violations_fallbacks_shadow_and_standing(tmp_path, played):
    each = next(each for each in played if len(each.records) == 3 and each.records[0].action == "raise")
    first, second, third = each.records
    records = [
        replace(first, elapsed_s=0.01),
        replace(second, elapsed_s=0.02, violations=("clamped",)),
        replace(third, elapsed_s=3.0, rung="rule", error="too slow"),
    ]
    intents = [DecisionIntent("raise", first.amount + 1), second.intent, None]
    shadows = [
        Entry(
            "ace",
            START,
            ShadowDecided(
                each.seen.hand_id,
                record.snapshot.turn_token,
                "next@2",
                intent,
                "" if intent else "a.py:3: KeyError",
            ),
        )
        for record, intent in zip(records, intents, strict=True)
    ]
    standings = [Entry("ace", START + rank, Standing(rank=rank)) for rank in (3, 7)]
    summary = summarized(tmp_path, hand_entries(each.seen, records), shadows, standings).together
    conduct, shadow = summary.conduct, summary.shadows["next@2"]
    latency = conduct.latencies()["all"]
    assert (latency.median_s, latency.slowest_s) == pytest.approx((0.02, 3.0))
    assert (conduct.violations, conduct.fallbacks) == ({"clamped": 1}, 1)
    assert (shadow.turns, shadow.same_action, shadow.same_size_too, shadow.unanswered) == (3, 2, 1, 1)
    assert shadow.latest_errors == {"a.py:3: KeyError": each.seen.hand_id}
    assert summary.standing.rank == 7


def test_the_checks_name_a_bot_that_has_gone_quiet(tmp_path, played):
    hours_later = START + 3 * 3600
    results = summarized(tmp_path, entries(played[:2]), hand_entries(played[2].seen, (), "bob", hours_later))
    quiet, clean = checks(results.together, hours_later + 60)
    assert (quiet.fine, quiet.text) == (
        False,
        "ace had finished no hand for 3 hours when this page was made.",
    )
    assert (clean.fine, "no lost turn" in clean.text) == (True, True)
    assert [check.fine for check in checks(results.bots["bob"], hours_later + 60)] == [True]
    (stopped,) = checks(results.bots["bob"], hours_later + 3 * 86_400)
    assert stopped.text == "The last hand ended 3 days before this page was made."


def test_the_checks_name_lost_turns_and_a_model_that_is_off(tmp_path, played):
    incidents = [
        Entry("ace", START, IncidentSeen(kind)) for kind in ("turn_timeout", "rejected_action", "rebuy")
    ]
    summary = summarized(tmp_path, entries(played), incidents).together
    trouble = {check.section: check.text for check in checks(summary, summary.last_at) if not check.fine}
    assert trouble["conduct"].startswith("1 turn timed out and 1 action rejected in ")
    assert trouble["model"].startswith("The opponent model predicted 90% folds and got ")


def test_a_bet_counts_as_folded_to_only_when_it_ends_the_hand(played):
    outcomes = set()
    for each in played:
        moves, hero = each.hand.moves, each.lineup.hero_seat
        raises = [index for index, move in enumerate(moves) if move.seat == hero and move.kind == "raise"]
        expected = [
            all(move.kind == "fold" for move in moves[i + 1 :]) and each.hand.live == 1 for i in raises
        ]
        found = [p.real for p in predictions(each.seen, tuple(each.records)) if p.about == "folds"]
        assert found == expected
        outcomes.update(found)
    assert outcomes == {True, False}


def test_real_equity_is_against_the_shown_cards_at_the_time_of_the_call(played):
    """The nut flush draw wins on 7 of the 44 rivers against a set, whatever the river was."""
    actions = (
        "d dh p1 KdKc, d dh p2 Ah5h, p2 cc, p1 cc, d db Kh9h2c, p1 cc, p2 cc, d db 7s, p1 cbr 980, p2 cc, "
        "p1 sm -, p2 sm -, d db 3h"
    )
    table = {"variant": "NT", "antes": [0, 0], "blinds_or_straddles": [10, 20], "min_bet": 20}
    read = parse_history(table | {"starting_stacks": [1000, 1000], "actions": actions.split(", ")})
    hand = replace(read.hand, hero_seat=1)
    record = next(each.records[0] for each in played if each.records)
    players = tuple(replace(record.snapshot.players[0], seat=seat, folded=False) for seat in (0, 1))
    facts = {"hole": ("Ah", "5h"), "board": hand.board[:4], "street": "turn", "seat": 1, "opponents": 1}
    call = replace(record, snapshot=replace(record.snapshot, moves=hand.moves[:-1], players=players, **facts))
    (found,) = predictions(hand, (call,))
    assert (found.about, found.predicted, found.real) == ("equity", 0.9, pytest.approx(7 / 44))
    assert not list(predictions(replace(hand, big_blind=100), (call,)))


@pytest.mark.parametrize(
    ("truth", "cases", "is_off"), [(0.5, 2000, False), (0.4, 2000, True), (0.0, 10, False)]
)
def test_only_a_gap_beyond_chance_is_flagged(truth, cases, is_off):
    rng, comparison = Random(3), Comparison()
    for _ in range(cases):
        comparison.add(Prediction("folds", 0.5, rng.random() < truth, ()))
    assert comparison.is_off == is_off


@pytest.mark.parametrize("hands", [0, 1, 3])
def test_a_page_with_hardly_any_hands(tmp_path, played, hands):
    out = tmp_path / "new" / "page.html"
    result = run("report", "--data-dir", write_store(tmp_path, entries(played[:hands])), "--out", out)
    page = out.read_text(encoding="utf-8")
    assert result.stdout.startswith("Too few hands to tell")
    assert "<h1>Too few hands to tell</h1>" in page
    assert not re.search(r"\b(nan|inf)\b|>None<", page)


def test_the_default_folder_is_the_live_one_or_else_the_demos(tmp_path, monkeypatch, played):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SixmaxError, match=r"there is no store at .*sixmax-data"):
        run("report")
    write_store(tmp_path / "sixmax-demo", entries(played[:2]))
    result = run("report")
    assert "the demo's hands" in result.stderr
    assert "after 2 hands" in result.stdout
    write_store(tmp_path / "sixmax-data", entries(played[:3]))
    assert "after 3 hands" in run("report").stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["report.html", "sixmax-data", "sixmax-demo"]


@pytest.mark.parametrize(
    ("out", "cause"),
    [(".", "it is a folder"), ("sixmax.db", "left alone"), ("sixmax.db/a.html", "cannot write")],
)
def test_a_bad_place_for_the_page(tmp_path, played, out, cause):
    with pytest.raises(SixmaxError, match=cause):
        run("report", "--data-dir", write_store(tmp_path, entries(played[:1])), "--out", tmp_path / out)


def test_another_page_is_replaced_only_by_force(tmp_path, played):
    page = tmp_path / "index.html"
    page.write_text("<title>My blog</title>")
    command = ("report", "--data-dir", write_store(tmp_path, entries(played[:1])), "--out", page)
    with pytest.raises(SixmaxError, match="is not a sixmax report"):
        run(*command)
    assert page.read_text() == "<title>My blog</title>"
    run(*command, "--force")
    assert "sixmax report" in page.read_text("utf-8")
