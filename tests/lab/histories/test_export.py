"""The PokerStars and CSV exports. pokerkit's reader and real hands are the outside truth."""

import csv
import json
import re
from random import Random
from urllib.parse import unquote

import pytest
from msgspec.structs import replace
from pokerkit import HandHistory

from sixmax import SixmaxError
from sixmax.lab.histories.phh import read_phh
from sixmax.lab.histories.phh_writer import format_table
from sixmax.lab.histories.pokerstars import describe, format_hand
from sixmax_poker.rules.betting import matched
from tests.lab.played import hand_entries, renamed, run, simulate, write_store

FORGERS = [
    "x\nSeat 9: ghost ($1 in chips)",
    "ann: folds",
    "Dealt to bob [As Ks]",
    "*** FLOP *** [2c 3c 4c]",
    "PokerStars Hand #1",
]
FORMULAS = ["=1+1", "+1", " @SUM(A1)", "a;-2+3", '\t=1+1",=2']


def store_of(folder, hands):
    return write_store(folder, *(hand_entries(hand) for hand in hands))


def exported(folder, hands, form):
    run("export", store_of(folder, hands), "--format", form, "--out", folder / "out")
    return (folder / "out").read_text(encoding="utf-8-sig")


def read_by_pokerkit(text):
    return list(HandHistory.from_pokerstars(text, error_status=True))


@pytest.fixture(scope="module")
def hands():
    rng = Random(1)
    tables = [
        simulate(count, seed, stacks=lambda: rng.randrange(21, 300), opponents=opponents)
        for seed, (count, opponents) in enumerate([(70, 5), (25, 2), (25, 1)])
    ]
    return [each.seen for table in tables for each in table]


@pytest.fixture(scope="module")
def text(hands, tmp_path_factory):
    return exported(tmp_path_factory.mktemp("export"), hands, "pokerstars")


@pytest.mark.filterwarnings("ignore::UserWarning:pokerkit")
def test_pokerkit_reads_every_hand_to_the_stores_stacks_and_counts(hands, text, tmp_path):
    assert re.search(r"from (main pot|pot)\n.* from \1\n", text), "no split"
    for case in ("side pot\n", "side pot-2", "Uncalled bet", "(button) (small blind)"):
        assert case in text
    histories = read_by_pokerkit(text)
    for hand, history, own in zip(hands, histories, text.split("\n\n\n")[:-1], strict=True):
        assert history.players == [player.name for player in hand.players]
        *_, state = history
        assert not state.status
        assert state.stacks == [player.final_stack for player in hand.players], own
        # pokerkit works the winnings out again, but a tracker believes these lines.
        put_in = [p.blind + sum(m.added for m in hand.moves if m.seat == p.seat) for p in hand.players]
        for player, staked in zip(hand.players, matched(put_in), strict=True):
            collected = sum(map(int, re.findall(rf"(?m)^{player.name} collected \$(\d+)", own)))
            assert collected - staked == player.final_stack - player.start_stack
        assert sum(map(int, re.findall(r"collected \$(\d+)", own))) == hand.pot
        history.finishing_stacks = state.stacks
    (tmp_path / "read.phhs").write_text(HandHistory.dumps_all(histories))
    theirs, ours = (
        json.loads(run("stats", source, "--json").stdout)
        for source in (tmp_path / "read.phhs", store_of(tmp_path / "data", hands))
    )
    assert theirs == ours


@pytest.mark.filterwarnings("ignore::UserWarning:pokerkit")
def test_real_hands_keep_their_cents_their_newcomers_posts_and_their_counts(shared, tmp_path):
    online = list(read_phh(shared / "hands/mixed/pokerstars-1000nl.phhs", pytest.fail))
    split = [h for h in read_phh(shared / "hands/pluribus/games-060-078.phhs", pytest.fail) if h.scale > 1]
    assert all(format_hand(each.hand, 1, each.scale) for each in online)
    chosen = [*online[:10], *(h for h in online if any(p.blind for p in h.hand.players[2:])), *split]
    assert len(chosen) == 16
    (tmp_path / "in.phhs").write_text("".join(format_table(h.table, n) for n, h in enumerate(chosen, 1)))
    run("export", tmp_path / "in.phhs", "--format", "pokerstars", "--out", tmp_path / "out")
    text = (tmp_path / "out").read_text()
    assert set(re.findall(r"\((\S+) USD\)", text)) == {"$5/$10", "$50/$100"}
    histories = read_by_pokerkit(text)
    for given, history in zip(chosen, histories, strict=True):
        assert list(map(float, history.starting_stacks)) == given.table["starting_stacks"]
        assert history.blinds_or_straddles == given.table["blinds_or_straddles"]
    assert len(re.findall(r"collected \$\d+\.50 from pot", text.split("\n\n\n")[-2])) == 2
    (tmp_path / "read.phhs").write_text(HandHistory.dumps_all(histories))
    theirs, ours = (json.loads(run("stats", tmp_path / f, "--json").stdout) for f in ("read.phhs", "in.phhs"))
    for counts in (*theirs.values(), *ours.values()):
        del counts["net_chips"], counts["priced_hands"]
    assert theirs == ours
    run("export", tmp_path / "in.phhs", "--format", "csv", "--out", tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert {row["big_blind"] for row in rows} == {"10", "100"}


def test_lines_and_hand_names_are_worded_as_in_real_hands(text, shared):
    def shapes(history):
        for name in sorted(set(re.findall(r"Seat \d+: (.+) \(.* in chips", history)), key=len, reverse=True):
            history = history.replace(name, "NAME")
        history = re.sub(r"(?<=\] \().*|(?<= with ).*|(?<=Table ').*'|\[.*?\]", "_", history)
        history = re.sub(r" \((button|small blind|big blind)\)", "", history)
        history = re.sub(r"[$€][\d.]*\d|\d+", "N", history).replace("EUR", "USD").replace("CET", "UTC")
        return {re.sub(r"( Side pot-N N.)+", " SIDES", line.strip()) for line in history.splitlines()}

    samples = [p.read_text("utf-8-sig", "replace") for p in (shared / "pokerstars").rglob("*.txt")]
    assert shapes(text) - set().union(*map(shapes, samples)) == set()
    named = [
        (f"{hole} {board}".split(), words)
        for sample in samples
        if "Omaha" not in sample and sample.count("*** SUMMARY") == 1
        for board in re.findall(r"(?m)^Board \[(.{14})\]", sample)
        for hole, words in re.findall(r"showed \[(.. ..)\] and .* with (.*\S)", sample)
    ]
    assert len(named) > 10
    assert [describe(cards) for cards, _ in named] == [words for _, words in named]
    assert describe(["As", "2d", "3c", "4h", "5s", "Kd", "Kc"]) == "a straight, Ace to Five"


def test_no_name_forges_a_line(hands, tmp_path):
    forged = [
        replace(renamed(hand, FORGERS), table_id="t' 2-max Seat #9 is the button") for hand in hands[:6]
    ]
    plain, text = (
        exported(tmp_path / "a", hands[:6], "pokerstars"),
        exported(tmp_path / "b", forged, "pokerstars"),
    )
    assert len(text.splitlines()) == len(plain.splitlines())
    assert text.count("PokerStars") == text.count("Dealt to") == 6
    for hand, history, honest in zip(forged, read_by_pokerkit(text), read_by_pokerkit(plain), strict=True):
        assert [unquote(name) for name in history.players] == [player.name for player in hand.players]
        assert (history.actions, history.seats) == (honest.actions, honest.seats)


def test_a_hand_whose_pots_do_not_explain_its_stacks_is_left_out(hands):
    first, *others = hands[0].players
    raked = replace(hands[0], players=(replace(first, final_stack=first.final_stack - 1), *others))
    assert format_hand(raked, 1) is None
    assert format_hand(replace(hands[0], whole=False), 1) is None


def test_csv_has_one_row_a_hand_and_no_formula(hands, tmp_path):
    named = [replace(renamed(hand, FORMULAS), table_id="=1+1") for hand in hands[:20]]
    named[0] = replace(named[0], whole=False, profit=None)
    lines = exported(tmp_path, named, "csv").splitlines()
    rows = list(csv.DictReader(lines))
    assert len(lines) == 21
    assert [row["profit"] for row in rows] == ["", *(str(hand.profit) for hand in named[1:])]
    assert {row["table"] for row in rows} == {"'=1+1"}
    for separator in ",;":
        for cell in (cell for row in csv.reader(lines, delimiter=separator) for cell in row):
            assert re.fullmatch(r"-[\d.]+", cell) or not cell.strip().startswith(tuple("=+-@"))


@pytest.mark.parametrize(("form", "name"), [("pokerstars", "hands.txt"), ("csv", "hands.csv")])
def test_only_a_file_whose_hands_are_all_kept_is_replaced(hands, tmp_path, monkeypatch, form, name):
    monkeypatch.chdir(tmp_path)
    few, more = store_of(tmp_path / "few", hands[:2]), store_of(tmp_path / "more", hands[:5])
    out = tmp_path / name
    run("export", few, "--format", form)
    done = json.loads(run("export", more, "--format", form, "--json").stdout)
    assert done == {"file": name, "hands": 5, "left_out": 0}
    kept = out.read_bytes()
    for content, source, refusal in [
        (kept, few, "lacks 3 of its hands"),
        (kept.decode("utf-8-sig").encode("utf-16"), few, "lacks 3 of its hands"),
        (kept + b"my notes\n", more, "not a hand"),
        (b"my notes\n", more, "is not a"),
    ]:
        out.write_bytes(content)
        with pytest.raises(SixmaxError, match=refusal):
            run("export", source, "--format", form)
        assert out.read_bytes() == content
    assert "Wrote 2 hands" in run("export", few, "--format", form, "--force").stdout
