"""`hands`, `opponents` and `spot`."""

import json
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from collections import defaultdict
from contextlib import closing
from itertools import chain
from statistics import fmean

import pytest
from msgspec.structs import replace
from scipy.stats import binomtest

import sixmax
from sixmax.cli.output import out
from sixmax.lab.study.opponents import Accounts, wilson_interval
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store import Entry, Store
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_poker.cards.deck import CLASS_NAMES, COMBO_CLASS, combo_index, parse_cards
from sixmax_schemas.events import ActionSent, HandOpened
from tests.conftest import ROOT
from tests.lab.played import START, entries, hand_entries, renamed, run, simulate, write_store

HOSTILE = "[red]\x1b[2J\nPot 9'; --" + "w" * 90
LONG_HAND = "34449cfa"


@pytest.fixture(scope="module")
def played():
    return simulate(60)


@pytest.fixture(scope="module")
def folder(played, tmp_path_factory):
    return write_store(tmp_path_factory.mktemp("data"), entries(played))


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """It has reads and recordings."""
    return shutil.copytree(ROOT / "fixtures/v1/data", tmp_path_factory.mktemp("released") / "data")


@pytest.fixture(autouse=True)
def narrow_terminal(monkeypatch):
    monkeypatch.setattr(out, "_width", 80)


def ask(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def position(hand):
    return next(player.position for player in hand.players if player.seat == hand.hero_seat)


def test_each_filter_picks_its_hands_latest_first(played, folder):
    hands = [each.seen for each in played]
    name = next(p.name for p in hands[-1].players if p.seat != hands[-1].hero_seat)
    pot = sorted(hand.pot for hand in hands)[30]
    # START is 14:13:20, and a hand takes 45 s.
    filters = {
        ("--position", "btn"): lambda hand: position(hand) == "BTN",
        ("--cards", "A2+,AA"): lambda hand: "A" in "".join(hand.hole),
        ("--min-pot", pot): lambda hand: hand.pot >= pot,
        ("--max-pot", pot, "--result", "lost"): lambda hand: hand.pot <= pot and hand.profit < 0,
        ("--result", "won", "--opponent", name): lambda hand: (
            hand.profit > 0 and name in [p.name for p in hand.players]
        ),
        ("--since", "2026-09-21T14:20", "--until", "2026-09-21T14:30"): lambda hand: (
            400 <= 45 * hands.index(hand) < 1000
        ),
    }
    for options, passes in filters.items():
        listed = [row["hand_id"] for row in ask("hands", "--data-dir", folder, "--top", 99, *options)]
        assert listed == [hand.hand_id for hand in reversed(hands) if passes(hand)], options
        assert 0 < len(listed) < len(hands), options
    worst = ask("hands", "--data-dir", folder, "--sort", "lost", "--top", 3)
    assert [row["profit"] for row in worst] == sorted(hand.profit for hand in hands)[:3]
    assert ask("hands", "--data-dir", folder, "--opponent", "nobody") == []


@pytest.mark.parametrize(
    ("mistyped", "hint"),
    [
        (("--opponent", "hazel_summit3"), "did you mean hazel_summit31"),
        (("--policy", "math"), "are default@"),
    ],
)
def test_a_mistyped_filter_gets_a_hint(released, mistyped, hint):
    assert hint in " ".join(run("hands", "--data-dir", released, *mistyped).stderr.split())


def test_recordings_are_opened_by_id_and_not_listed(released):
    with pytest.raises(sixmax.SixmaxError, match="give an ID"):
        run("hands", "--data-dir", released / "recordings")


def test_a_hand_that_the_bot_only_watched_makes_no_case(released, tmp_path):
    with pytest.raises(sixmax.SixmaxError, match="no turn in that hand"):
        run("hands", "8eb70693", "--data-dir", released, "--case", tmp_path / "case.jsonl")


@pytest.mark.parametrize(
    ("options", "start"),
    [
        (("a.CSV",), "number,"),
        (("a.txt",), "PokerStars"),
        (("a",), "[1]"),
        (("a.txt", "--format", "phh"), "[1]"),
    ],
)
def test_the_name_of_an_export_chooses_its_format(released, tmp_path, options, start):
    run("export", "--data-dir", released, "--out", tmp_path / options[0], *options[1:])
    assert (tmp_path / options[0]).read_text("utf-8-sig").startswith(start)


def test_hands_are_picked_by_bot_and_policy_version(played, tmp_path):
    hands = [
        replace(each.seen, policy_version=v) for each, v in zip(played, ("a@1", "a@2", "b@1"), strict=False)
    ]
    write_store(tmp_path, *(hand_entries(hand) for hand in hands), hand_entries(hands[0], bot="two"))
    listed = ask("hands", "--data-dir", tmp_path, "--policy", "a@", "--bot", "ace")
    assert [row["policy_version"] for row in listed] == ["a@2", "a@1"]
    with pytest.raises(sixmax.SixmaxError, match="the bots are ace, two"):
        run("hands", "--data-dir", tmp_path, "--bot", "three")


def test_an_id_its_beginning_and_a_hand_with_no_end_all_open(played, tmp_path):
    turn = next(each for each in played if each.records).records[0]
    cut_off = replace(turn, snapshot=replace(turn.snapshot, hand_id="cut"))
    write_store(
        tmp_path,
        *(hand_entries(replace(played[0].seen, hand_id=name)) for name in ("h1", "h12", "h13%")),
        [Entry("ace", START, HandOpened("cut", 2000)), Entry("ace", START, ActionSent(cut_off))],
    )
    for given, opened in {"h1": "h1", "h13": "h13%", "c": "cut"}.items():
        assert ask("hands", given, "--data-dir", tmp_path)["hand_id"] == opened
    assert "Feeling lucky." in run("hands", "cut", "--data-dir", tmp_path).stdout
    for given, complaint in {"h": "fits several hands", "h%": "no hand in"}.items():
        with pytest.raises(sixmax.SixmaxError, match=complaint):
            run("hands", given, "--data-dir", tmp_path)


def test_a_hand_shows_the_reason_options_and_ranges_of_each_decision_and_loads_no_compiler(tmp_path):
    hand = max(simulate(6, engine=sixmax.Engine("default")), key=lambda each: len(each.records))
    write_store(tmp_path, entries([hand]))
    command = [sys.executable, "-X", "importtime", "-m", "sixmax", "hands", hand.seen.hand_id]
    done = subprocess.run([*command, "--data-dir", tmp_path], capture_output=True, text=True, check=True)
    assert not {line.split()[-1] for line in done.stderr.splitlines()} & {"numba", "ray", "scipy"}
    text = " ".join(done.stdout.split())
    decisions = ask("hands", hand.seen.hand_id, "--data-dir", tmp_path)["decisions"]
    for record, told in zip(hand.records, decisions, strict=True):
        assert record.intent.reason in text
        assert record.intent.options
        assert all(f"{option.value_bb:+.2f} bb" in text for option in record.intent.options)
        assert list(told["ranges"]) == [str(player.seat) for player in record.snapshot.live_opponents]
        assert all(each["summary"] in text for each in told["ranges"].values())


def test_the_ranges_are_those_that_the_policy_was_given_at_the_time(tmp_path):
    given = {}

    class Reader:
        def decide(self, snapshot):
            given[snapshot.turn_token] = yield from sixmax.ask_reads(snapshot)
            yield from sixmax.ask_reads(replace(snapshot, moves=()))
            return sixmax.check_or_call(snapshot)

    hand = [each for each in simulate(30, engine=sixmax.Engine(Reader())) if each.records][-1]
    told = ask("hands", hand.seen.hand_id, "--data-dir", write_store(tmp_path, entries([hand])))
    assert told["ranges_stored"]
    for record, decision in zip(hand.records, told["decisions"], strict=True):
        for read in given[record.snapshot.turn_token].opponents:
            by_kind = defaultdict(list)
            for combo, weight in read.range.hands().items():
                by_kind[CLASS_NAMES[COMBO_CLASS[combo_index(*parse_cards(combo))]]].append(weight)
            top = max(map(fmean, by_kind.values()))
            expected = {kind: fmean(by_kind.get(kind, [0])) / top for kind in CLASS_NAMES}
            assert decision["ranges"][str(read.seat)]["weights"] == pytest.approx(expected, abs=0.003)


def test_a_hand_stored_with_no_ranges_gets_todays_and_says_so(released):
    told = ask("hands", LONG_HAND, "--data-dir", released)
    assert not told["ranges_stored"]
    assert all(decision["ranges"] for decision in told["decisions"])
    assert "by today's reads" in run("hands", LONG_HAND, "--data-dir", released).stdout


def test_every_hand_that_the_report_names_opens(played, tmp_path):
    turn = next(each for each in played if each.records).records[0]
    failed = replace(turn, rung="rule", error="late", snapshot=replace(turn.snapshot, hand_id="joined-late"))
    write_store(tmp_path, entries(played[:20]), [Entry("ace", START, ActionSent(failed))])
    run("report", "--data-dir", tmp_path, "--out", tmp_path / "report.html")
    named = re.findall(r"hand <code>(.*?)</code>", (tmp_path / "report.html").read_text())
    assert len(named) >= 10
    for hand_id in (*named, "joined-late"):
        assert ask("hands", hand_id, "--data-dir", tmp_path)["hand_id"] == hand_id


def test_a_hand_opens_from_frames_a_history_or_one_side_of_a_duel(tmp_path):
    frames, history = ROOT / "fixtures/three_hands.jsonl", tmp_path / "hands.phhs"
    run("export", frames, "--out", history)
    hand = list(sixmax.read_hands(frames))[1]
    for source, decisions in {frames: len(hand.decisions), history: 0}.items():
        told = ask("hands", hand.hand_id[:8], "--source", source)
        assert (told["hand"]["pot"], len(told["decisions"])) == (hand.pot, decisions)
        assert f"Pot {hand.pot:,}" in run("hands", hand.hand_id, "--source", source).stdout

    sixmax.duel("value", "math", hands=60, workers=1, record=tmp_path / "duel")
    hand = next(hand for hand in sixmax.read_hands(tmp_path / "duel/a") if hand.decisions)
    assert re.search(
        "duel/a/.* also in .*duel/b/", run("hands", hand.hand_id, "--source", tmp_path / "duel").stderr
    )
    told = ask("hands", hand.hand_id, "--source", tmp_path / "duel/a", "--case", tmp_path / "case.jsonl")
    assert [each.hand_id for each in sixmax.read_hands(told["case"])] == [hand.hand_id]


def test_a_look_up_verifies_no_table_and_does_not_wait_for_a_writer(played, folder, monkeypatch):
    hand = played[7].seen
    name = next(p.name for p in hand.players if p.seat != hand.hero_seat)
    with Store(DataDir(folder).store), closing(sqlite3.connect(DataDir(folder).store)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        monkeypatch.setattr(StoreReader, "_verify_rows", lambda *_: pytest.fail("a table was verified"))
        assert ask("hands", hand.hand_id, "--data-dir", folder)["hand"]["pot"] == hand.pot
        assert len(ask("hands", "--data-dir", folder)) == 20
        assert ask("opponents", name, "--data-dir", folder)["read"] is None


def test_a_look_up_that_meets_damage_says_so_and_uses_the_intact_rows(played, tmp_path):
    write_store(tmp_path, entries(played[:5]))
    with closing(sqlite3.connect(DataDir(tmp_path).store)) as db, db:
        db.execute("UPDATE hands SET data = x'00' WHERE id = 3")
    result = run("hands", "--data-dir", tmp_path, "--json")
    assert len(json.loads(result.stdout)) == 4
    assert "damaged" in result.stderr


def test_a_case_replays_as_the_whole_recording_does(released, tmp_path):
    case = tmp_path / "case.jsonl"
    hand_id = ask("hands", LONG_HAND, "--data-dir", released, "--case", case)["hand_id"]

    def decisions(*arguments):
        lines = map(
            json.loads, run("replay", *arguments, "--policy", "default", "--json").stdout.splitlines()
        )
        return [(line["snapshot"], line["action"], line["options"]) for line in lines]

    assert decisions(case) == decisions(released, "--hand", hand_id)
    assert len(decisions(case)) == 6
    with pytest.raises(sixmax.SixmaxError, match="exists"):
        run("hands", LONG_HAND, "--data-dir", released, "--case", case)
    with pytest.raises(sixmax.SixmaxError, match="no recording"):
        run("hands", "3e18f194", "--data-dir", released, "--case", tmp_path / "gone.jsonl")


def test_the_printed_solve_command_reaches_each_turn_that_was_played(tmp_path):
    class Station:
        def decide(self, snapshot):
            return sixmax.check_or_call(snapshot, "Curious.")

    played = simulate(40, engine=sixmax.Engine(Station()), opponents=1)
    folder = write_store(tmp_path, entries(played))
    hand = next(
        each
        for each in played
        if len(turns := [r.snapshot for r in each.records if r.snapshot.street == "river"]) > 1
        and turns[0].opponents == 1
        and not any(move.kind == "fold" and move.street == "river" for move in turns[0].moves)
    )
    printed = run("hands", hand.seen.hand_id, "--data-dir", folder, "--solve", "river").stdout
    nodes = ask(*shlex.split(printed)[1:], "--iterations", 2, "--threads", 1)["nodes"].values()
    assert [(node["player"], node["pot"], node["to_call"]) for node in nodes] == [
        ("ip" if turn.in_position else "oop", turn.winnable_pot, turn.to_call) for turn in turns
    ]
    short = next(each.seen for each in played if not each.seen.board)
    with pytest.raises(sixmax.SixmaxError, match="no turn on a river"):
        run("hands", short.hand_id, "--data-dir", folder, "--solve", "river")


def test_the_opponents_add_up_to_the_profit_and_one_has_the_counts_of_stats(played, folder):
    listed = ask("opponents", "--data-dir", folder)
    chips = [row["chips"] for row in listed]
    assert chips == sorted(chips, reverse=True)
    assert sum(chips) == pytest.approx(sum(each.seen.profit for each in played), abs=len(chips) / 2)

    row = max(listed, key=lambda row: row["hands"])
    one, stats = ask("opponents", row["name"], "--data-dir", folder, "--top", 99), ask("stats", folder)
    assert one["account"] == pytest.approx(row | {"ci95": pytest.approx(row["ci95"])})
    vpip, theirs = one["counts"]["vpip"], stats[row["name"]]
    assert (vpip["times"], vpip["opportunities"]) == (theirs["vpip"], theirs["hands_present"])
    field = [stats[other["name"]] for other in listed if other is not row]
    assert vpip["field"] == sum(p["vpip"] for p in field) / sum(p["hands_present"] for p in field)
    shown = [list(p.shown) for each in played for p in each.seen.players if p.name == row["name"] and p.shown]
    assert [hand["cards"] for hand in one["shown"]] == shown[::-1] != []


@pytest.mark.parametrize(
    ("profits", "verdict"),
    [
        ([30, -10] * 200, "pays us"),
        ([-30, 10] * 200, "beats us"),
        ([500, -490] * 200, None),
        ([30] * 99, None),
    ],
)
def test_a_verdict_needs_many_hands_and_a_clear_interval(played, profits, verdict):
    hand, accounts = played[0].seen, Accounts()
    other = next(player for player in hand.players if player.seat != hand.hero_seat)
    hero = next(player for player in hand.players if player.seat == hand.hero_seat)
    for profit in profits:
        loser = replace(other, start_stack=2000, final_stack=2000 - profit)
        accounts.add(replace(hand, profit=profit, players=(replace(hero, final_stack=None), loser)))
    [account] = accounts.best_payer_first()
    assert account.verdict == verdict
    assert account.bb_per_100 == pytest.approx(100 * sum(profits) / 20 / len(profits))


@pytest.mark.parametrize(("times", "chances"), [(0, 5), (3, 10), (200, 200)])
def test_the_interval_of_a_count_is_wilsons(times, chances):
    expected = binomtest(times, chances).proportion_ci(method="wilson")
    assert wilson_interval(times, chances) == pytest.approx(tuple(expected), abs=1e-4)


def test_the_read_is_the_stored_one(released):
    one = ask("opponents", "hazel_summit31", "--data-dir", released, "--bot", "ann")
    read = one["read"]
    assert read["hands"] == pytest.approx(one["account"]["hands"], rel=0.05)
    assert sum(read["styles"].values()) == pytest.approx(1)
    with pytest.raises(sixmax.SixmaxError, match="did you mean hazel_summit31"):
        run("opponents", "Hazel_summit", "--data-dir", released)
    assert read["sizes"] != read["strangers_sizes"]
    assert all(each["weights"]["AQs"] > each["weights"]["72o"] for each in read["ranges"].values())


def test_names_stay_text_and_every_view_fits_80_columns(played, released, tmp_path):
    hand = next(each for each in played if each.records and any(p.shown for p in each.seen.players))
    write_store(tmp_path, hand_entries(renamed(hand.seen, chain([HOSTILE], "abcd")), hand.records, "b" * 40))
    for arguments in (
        ("hands", "--data-dir", tmp_path),
        ("hands", hand.seen.hand_id, "--data-dir", tmp_path),
        ("opponents", "--data-dir", tmp_path),
        ("opponents", HOSTILE, "--data-dir", tmp_path),
        ("opponents", "hazel_summit31", "--data-dir", released),
        ("spot", "AKs", "--against", "math"),
    ):
        text = run(*arguments).stdout
        assert "\x1b" not in text
        assert "\nPot 9'" not in text
        # A command to copy is left for the terminal to wrap.
        assert all(len(line) <= 80 for line in text.splitlines() if not line.startswith("sixmax "))
    assert "[red]\\x1b[2J\\nPot" in run("opponents", HOSTILE, "--data-dir", tmp_path).stdout


def test_a_spot_is_decided_as_the_engine_decides_it():
    line = ("BTN", "BTN raise 50, BB call / BB bet 60", "Kc7d2s")
    record = sixmax.Engine("default").decide(sixmax.spot("AhKd", *line))
    told = ask("spot", "AhKd", "--position", line[0], "--moves", line[1], "--board", line[2])
    assert (told["action"], told["amount"], told["reason"]) == (
        record.action,
        record.amount,
        record.intent.reason,
    )
    with pytest.raises(sixmax.SixmaxError, match="AKs or AKo"):
        run("spot", "ak")
    with pytest.raises(sixmax.SixmaxError, match="'CO raise 25' cannot be played"):
        run("spot", "--moves", "CO raise 25")


def test_charts_show_where_two_policies_differ(tmp_path):
    (tmp_path / "charts.py").write_text(
        "import sixmax\n"
        "class Tight:\n"
        "    opens = sixmax.Range('QQ+')\n"
        "    def decide(self, snapshot):\n"
        "        print('thinking')\n"
        "        if snapshot.hole in self.opens:\n"
        "            return sixmax.DecisionIntent('raise', 50)\n"
        "        return sixmax.DecisionIntent('fold')\n"
        "class Wider(Tight):\n"
        "    opens = sixmax.Range('QQ+,AKs,72o')\n"
    )
    options = ("--policy", f"{tmp_path}/charts.py:Tight", "--against", f"{tmp_path}/charts.py:Wider")
    told = ask("spot", *options)
    assert [kind for kind, cell in told["chart"].items() if cell["action"] == "raise"] == ["AA", "KK", "QQ"]
    assert told["differs"] == ["AKs", "72o"]
    rows = [line.split() for line in run("spot", *options).stdout.splitlines() if line.startswith("A ")]
    assert rows == [["A", "50", *"." * 12], ["A", "=", "50", *"=" * 11]]


def test_a_spot_uses_a_stored_read_in_the_seat_named(released):
    def options(*more):
        return ask("spot", "AJo", "--position", "BB", "--moves", "CO raise 60", *more)["options"]

    def with_read(opponent):
        return options("--data-dir", released, "--bot", "ann", "--opponent", opponent)

    assert with_read("CO=hazel_summit31") == with_read("hazel_summit31") != with_read("UTG=hazel_summit31")
    with pytest.raises(sixmax.SixmaxError, match="ann has no read of 'nobody'"):
        with_read("nobody")
