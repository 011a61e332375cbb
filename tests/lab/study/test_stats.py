import json
import re
import subprocess
import sys
import unicodedata

import pytest

from sixmax.lab.histories.phh import read_phh
from sixmax_schemas.errors import SixmaxError
from tests.lab.played import Gambler, TapedEngine, entries, run, simulate, write_store

HAND = """\
[{number}]
variant = 'NT'
antes = [0, 0, 0]
blinds_or_straddles = [1, 2, 0]
min_bet = 2
starting_stacks = [200, 200, 200]
actions = ['d dh p1 ????', 'd dh p2 ????', 'd dh p3 ????', 'p3 cbr 6', 'p1 cbr 18', 'p2 f', 'p3 f']
hand = {number}
players = ['Zoë', '[red]', '<script>']
finishing_stacks = [208, 198, 194]

"""
THREE_HANDS = "".join(HAND.format(number=number) for number in (1, 2, 3))

AS_SAVED = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "joined to itself": lambda text: 2 * text.encode("utf-8-sig"),
}


def stats(*paths):
    result = run("stats", "--json", *paths)
    return json.loads(result.stdout), result.stderr


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.fixture(scope="module")
def session():
    engine = TapedEngine(Gambler())
    played = simulate(40, engine=engine)
    return played, "\n".join(engine.lines).replace('"hero"', '"Zoë"') + "\n"


def test_every_count_of_the_pluribus_reference_table(shared):
    players, _ = stats(shared / "hands" / "pluribus")
    rows = [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in (shared / "hands" / "README.md").read_text().splitlines()
        if re.fullmatch(r"\| \w+ (\| [-\d.]+ ){10}\|", line)
    ]
    assert {row[0] for row in rows} == {*players, "All"}
    columns = {
        "hands": 1,
        "walks": 2,
        "vpip": 3,
        "pfr": 5,
        "three_bets": 7,
        "three_bet_chances": 8,
        "net_chips": 10,
    }
    for row in rows:
        counted = list(players.values()) if row[0] == "All" else [players[row[0]]]
        for name, column in columns.items():
            assert sum(player[name] for player in counted) == float(row[column]), (row[0], name)


def test_the_mixed_files_are_read_in_full(shared):
    players, problems = stats(shared / "hands" / "mixed")
    seats_dealt = 2 * (115 + 782) + 3 * 20 + 4 * (136 + 32) + 5 * (363 + 54) + 6 * (344 + 86)
    assert (sum(player["hands"] for player in players.values()), problems) == (seats_dealt, "")
    assert {player["net_chips"] for player in players.values()} == {None}


@pytest.mark.parametrize(
    ("name", "player", "right"),
    [
        ("preflop_all_in.phh", "bob", {"three_bet_chances": 0}),
        ("duplicate_match.phhs", "bob", {"hands": 4, "walks": 1, "vpip": 1}),
        ("lone_big_blind.phh", "ann", {"walks": 1}),
        ("card_by_card.phh", "p3", {"hands": 1, "vpip": 1, "pfr": 1}),
        ("restart_after_raise_all_in.jsonl", "hero", {"net_chips": -20}),
    ],
)
def test_hands_that_were_once_miscounted(shared, name, player, right):
    players, problems = stats(shared / "faults" / name)
    assert (problems, {count: players[player][count] for count in right}) == ("", right)


@pytest.mark.parametrize(
    "text",
    [
        THREE_HANDS.replace("hand = ", "_number = "),
        "".join(HAND.format(number=1) + f"event = 'match {number}'\nvenue = 'v'\n" for number in range(3)),
        "".join(HAND.format(number=1) + f"time = 10:0{minute}:00\n" for minute in range(3)),
    ],
    ids=["no number", "numbers start again", "times differ"],
)
def test_hands_that_look_alike_are_not_repeats(tmp_path, text):
    path = write(tmp_path / "a.phhs", text)
    run("export", path, "--out", tmp_path / "copy.phhs")
    assert stats(path)[0]["Zoë"]["hands"] == stats(tmp_path)[0]["Zoë"]["hands"] == 3


@pytest.mark.parametrize(
    ("finals", "shown"),
    [("200.35, 199.9, 199.75", "+0.35 -0.10 -0.25"), ("200.00000001, 200, 200", "+0.00000001 +0.00000000")],
)
def test_the_table_shows_fractions_of_a_chip(tmp_path, finals, shown):
    path = write(tmp_path / "a.phhs", HAND.format(number=1).replace("208, 198, 194", finals))
    assert set(shown.split()) <= set(run("stats", path).stdout.split())


def test_a_real_capture(shared):
    players, _ = stats(shared / "openpoker" / "frames" / "real-full-hand.jsonl")
    assert (players["aido"]["three_bets"], players["aido"]["net_chips"]) == (1, 2243)


@pytest.mark.parametrize("saved", AS_SAVED)
def test_phh_as_people_save_it(tmp_path, saved):
    players, _ = stats(write(tmp_path / "odd" / "HANDS.PHHS", AS_SAVED[saved](THREE_HANDS)).parent)
    assert players == stats(write(tmp_path / "clean.phhs", THREE_HANDS))[0]
    assert (players["Zoë"]["three_bets"], players["Zoë"]["net_chips"]) == (3, 24)


@pytest.mark.parametrize("saved", AS_SAVED)
def test_recordings_as_people_save_them(tmp_path, session, saved):
    players, _ = stats(write(tmp_path / "odd" / "PLAY.JSONL", AS_SAVED[saved](session[1])).parent)
    assert players == stats(write(tmp_path / "clean.jsonl", session[1]))[0]
    assert players["Zoë"]["hands"] == 40
    assert players["Zoë"]["net_chips"] == sum(each.raw_profit for each in session[0])


def test_an_accent_spelt_either_way_is_one_player(tmp_path, session):
    assert (
        stats(write(tmp_path / "a.jsonl", unicodedata.normalize("NFD", session[1])))[0]["Zoë"]["hands"] == 40
    )
    text = HAND.format(number=1) + unicodedata.normalize("NFD", HAND.format(number=2))
    assert stats(write(tmp_path / "a.phhs", text))[0]["Zoë"]["hands"] == 2


def test_a_single_hand_and_files_with_any_name(tmp_path, session):
    single = HAND.format(number=9).partition("\n")[2]
    assert stats(write(tmp_path / "one.phh", single))[0]["Zoë"]["hands"] == 1
    assert stats(write(tmp_path / "hands.txt", THREE_HANDS))[0]["Zoë"]["hands"] == 3
    assert stats(write(tmp_path / "frames.txt", session[1]))[0]["Zoë"]["hands"] == 40


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (THREE_HANDS[:-8], "a.phhs:23: skipped hand [3]: it is cut off"),
        (
            THREE_HANDS.replace("p3 f']\nhand = 2", "p9 f']\nhand = 2"),
            "a.phhs:12: skipped hand [2]: action 'p9 f'",
        ),
        (
            THREE_HANDS.replace("'NT'", "'FT'", 1),
            "a.phhs:1: skipped hand [1]: it is another poker variant, fixed-limit",
        ),
        (THREE_HANDS.replace("min_bet = 2", "min_bet = " + "[" * 50_000, 1), "a.phhs:1: skipped hand [1]"),
        (THREE_HANDS.replace("hand = 1", "#" * 2_000_000), "a.phhs:1: skipped hand [1]: it is longer than"),
        (THREE_HANDS.replace("hand = 2", "a." * 30_000 + "a = 1"), "hand [2]: it is nested too deeply"),
        (THREE_HANDS.replace("hand = 2", "hand = two"), "at line 19"),
    ],
    ids=["cut off", "bad action", "variant", "nesting", "size", "dotted", "typo"],
)
def test_one_bad_hand_is_reported_with_its_place_and_the_rest_is_used(tmp_path, text, problem):
    players, problems = stats(write(tmp_path / "a.phhs", text))
    assert players["Zoë"]["hands"] == 2
    assert problem in problems


def test_a_cut_off_recording(tmp_path, session):
    players, problems = stats(write(tmp_path / "a.jsonl", session[1][:-30]))
    assert players["Zoë"]["hands"] == 39
    assert f"a.jsonl:{session[1].count(chr(10))}: the last line is cut off" in problems


def test_a_bad_file_costs_only_itself(tmp_path):
    write(tmp_path / "a.phhs", b"\x1f\x8b\x08")
    write(tmp_path / "._b.phhs", b"\0\5\x16\7")
    write(tmp_path / "deeper" / "b.phhs", THREE_HANDS)
    players, problems = stats(tmp_path)
    assert players["Zoë"]["hands"] == 3
    assert all("a.phhs" in line for line in problems.splitlines())
    assert "a.phhs:1: skipped the hand: it is not plain text: unpack" in problems


def test_no_input_is_passed_over_in_silence(tmp_path):
    write(tmp_path / "elsewhere" / "a.phhs", THREE_HANDS)
    folder = write(tmp_path / "hands" / "empty.phhs", "").parent
    (folder / "link").symlink_to(tmp_path / "elsewhere")
    (folder / "loop").symlink_to(folder)
    players, problems = stats(folder)
    assert (players["Zoë"]["hands"], problems) == (3, f"{folder}/empty.phhs holds no finished hand\n")


def test_a_hand_counts_once_across_a_store_a_recording_and_an_export(tmp_path, session):
    played, text = session
    data = write_store(tmp_path / "data", entries(played))
    recording = write(tmp_path / "a.jsonl", text.replace("Zoë", "hero"))
    exported = tmp_path / "out.phhs"
    assert "Wrote 40 hands" in run("export", "--data-dir", data, "--out", exported).stdout
    players, problems = stats(data, recording, exported)
    assert players == stats(data)[0] == stats(recording)[0] == stats(exported)[0]
    assert "80 repeats" in problems


def test_export_picks_one_bot(tmp_path, session):
    played = session[0]
    data = write_store(tmp_path / "data", entries(played[:30]), entries(played[30:], "deuce"))
    run("export", data, "--bot", "deuce", "--out", tmp_path / "out.phhs")
    exported = [read.hand.hand_id for read in read_phh(tmp_path / "out.phhs", pytest.fail)]
    assert exported == [each.seen.hand_id for each in played[30:]]
    with pytest.raises(SixmaxError, match="no bot is named trey; the store has: ace, deuce"):
        run("export", data, "--bot", "trey", "--out", tmp_path / "out.phhs")
    assert len(list(read_phh(tmp_path / "out.phhs", pytest.fail))) == 10


def test_export_does_not_give_many_hands_the_extension_of_one(tmp_path):
    with pytest.raises(SixmaxError, match=r"name it .*out\.phhs"):
        run("export", "--out", tmp_path / "out.phh")


def test_export_never_writes_over_its_recording(tmp_path, session):
    recording = write(tmp_path / "a.jsonl", session[1])
    with pytest.raises(SixmaxError, match="left alone"):
        run("export", recording, "--out", recording)
    assert recording.read_text(encoding="utf-8") == session[1]


def test_export_replaces_only_a_file_whose_hands_it_holds_too(tmp_path, session):
    played, out = session[0], tmp_path / "out.phhs"
    few, more = (write_store(tmp_path / f"data{n}", entries(played[:n])) for n in (3, 30))
    run("export", few, "--out", out)
    run("export", more, "--out", out)
    before = out.read_bytes()
    with pytest.raises(SixmaxError, match="lacks 27 of its hands"):
        run("export", few, "--out", out)
    assert out.read_bytes() == before
    assert "Wrote 3 hands" in run("export", few, "--out", out, "--force").stdout


def test_export_adds_to_a_phh_input_and_keeps_its_fields(tmp_path, session):
    out = write(tmp_path / "all.phhs", THREE_HANDS.replace("hand = 2", "hand = 2\n_note = 'a bluff'"))
    recording = write(tmp_path / "x.jsonl", session[1])
    both = stats(out, recording)[0]
    for _ in range(2):
        assert "Wrote 43 hands" in run("export", out, recording, "--out", out).stdout
    assert stats(out)[0] == both and '_note = "a bluff"' in out.read_text("utf-8")


@pytest.mark.parametrize("text", [THREE_HANDS.replace("'NT'", "'PO'", 1), "my notes"], ids=["omaha", "notes"])
def test_export_keeps_a_file_that_it_cannot_copy(tmp_path, session, text):
    out = write(tmp_path / "all.phhs", text)
    with pytest.raises(SixmaxError, match="left alone"):
        run("export", out, write(tmp_path / "x.jsonl", session[1]), "--out", out)
    assert out.read_text("utf-8") == text


def test_names_show_as_text_in_the_terminal(tmp_path):
    text = THREE_HANDS.replace("'Zoë'", r'"\u001b[2J:smile:"')
    table = run("stats", write(tmp_path / "a.phhs", text)).stdout
    assert all(name in table for name in ("[red]", "<script>", r"\x1b[2J:smile:"))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("missing.phhs", None, "no such file"),
        ("empty.phhs", "", "found no finished hand"),
        ("omaha.phhs", THREE_HANDS.replace("'NT'", "'PO'"), "found no finished hand of no-limit hold'em"),
        ("junk.jsonl", "hello\n", "is not a recording"),
        (".", None, "holds no .phh"),
    ],
)
def test_nothing_to_count_is_an_error(tmp_path, name, text, cause):
    path = tmp_path / name if text is None else write(tmp_path / name, text)
    with pytest.raises(SixmaxError, match=cause):
        stats(path)


def test_stats_loads_neither_ray_nor_numba(tmp_path):
    path = write(tmp_path / "a.phhs", THREE_HANDS)
    command = [sys.executable, "-X", "importtime", "-m", "sixmax", "stats", path]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "rtoml" in imports
    assert not re.search(r"\| +(ray|numba|matplotlib)$", imports, re.MULTILINE)
