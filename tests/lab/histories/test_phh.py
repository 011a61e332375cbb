import datetime
import tomllib
import warnings
from contextlib import suppress
from decimal import Decimal
from random import Random

import pokerkit
import pytest
import rtoml
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sixmax.lab.histories.phh import BadHand, parse_history, read_phh
from sixmax.lab.histories.phh_writer import format_hand, format_table, is_exportable
from tests.actors.connection.script import Script, feed
from tests.lab.played import renamed, run, simulate

HAND = {
    "variant": "NT",
    "antes": [0, 0, 0],
    "blinds_or_straddles": [1, 2, 0],
    "min_bet": 2,
    "starting_stacks": [200, 200, 200],
    "actions": ["d dh p1 AhKh", "d dh p2 ????", "d dh p3 7c2d", "p3 cbr 6", "p1 f", "p2 f"],
}


def parse(**changes):
    return parse_history(HAND | changes)


def replayed(history):
    with warnings.catch_warnings(action="ignore"):
        *_, state = history
    assert not state.status
    return state


def pokerkit_hands(text):
    with warnings.catch_warnings(action="ignore"):
        return list(pokerkit.HandHistory.loads_all(text))


def paid_in_pokerkit(state):
    """Each action as (player, chips that it added)."""
    bets = [0] * state.player_count
    for operation in state.operations:
        match operation:
            case pokerkit.BetCollection():
                bets = [0] * state.player_count
            case pokerkit.BlindOrStraddlePosting():
                bets[operation.player_index] += operation.amount
            case pokerkit.Folding():
                yield operation.player_index, 0
            case pokerkit.CheckingOrCalling():
                bets[operation.player_index] += operation.amount
                yield operation.player_index, operation.amount
            case pokerkit.CompletionBettingOrRaisingTo():
                yield operation.player_index, operation.amount - bets[operation.player_index]
                bets[operation.player_index] = operation.amount


@pytest.mark.parametrize("step", [12, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("name", "count"), [("pokerstars", 958), ("fulltilt", 974)])
def test_real_hands_have_the_amounts_that_pokerkit_finds(shared, name, count, step):
    path = shared / "hands" / "mixed" / f"{name}-1000nl.phhs"
    ours, theirs = list(read_phh(path, pytest.fail)), pokerkit_hands(path.read_text())
    assert len(ours) == len(theirs) == count
    for index, (read, history) in enumerate(zip(ours, theirs, strict=True)):
        odd_blinds = min(history.blinds_or_straddles) < 0 or not history.blinds_or_straddles[1]
        if index % step == 0 or odd_blinds:
            scale = read.hand.big_blind // 10
            paid = [(move.seat, Decimal(move.added) / scale) for move in read.hand.moves]
            assert paid == list(paid_in_pokerkit(replayed(history)))


def test_dealt_cards_are_known_but_not_shown():
    read = parse()
    assert read.holes == {0: ("Ah", "Kh"), 2: ("7c", "2d")}
    assert [player.shown for player in read.hand.players] == [None] * 3
    assert read.hand.pot == 5


def test_shown_mucked_and_unknown_cards():
    all_in = [
        "p3 cbr 200",
        "p1 cc",
        "p2 cc",
        "p1 sm -",
        "p2 sm ????",
        "p3 sm",
        "d db 2c3c4c",
        "d db 5c",
        "d db 9d",
    ]
    hand = parse(actions=[*HAND["actions"][:3], *all_in, "p2 sm QsQd"]).hand
    assert [player.shown for player in hand.players] == [("Ah", "Kh"), ("Qs", "Qd"), None]
    assert all(move.all_in for move in hand.moves)


def test_cents_antes_and_a_straddle():
    hand = parse(
        antes=[0.05] * 3,
        blinds_or_straddles=[0.1, 0.25, 0.5],
        starting_stacks=[19.99, 25, 25],
        actions=["p1 cbr 1.15", "p2 f", "p3 f"],
    ).hand
    first = hand.moves[0]
    assert (hand.big_blind, hand.players[0].start_stack) == (25, 1999)
    assert (first.seat, first.to_call, first.added, first.pot_before) == (0, 40, 105, 100)


def test_heads_up_the_first_player_is_the_big_blind():
    hand = parse(antes=[0, 0], blinds_or_straddles=[1, 2], starting_stacks=[9, 9], actions=["p2 f"]).hand
    assert [(player.position, player.blind) for player in hand.players] == [("BB", 2), ("SB", 1)]


@pytest.mark.parametrize(
    ("blinds", "folders", "positions"),
    [
        ([2, 0, 0], "23", "BB CO BTN"),
        ([2, 0, 0, 0, 0, 0], "23456", "BB UTG UTG HJ CO BTN"),
        ([2, -2, 0], "23", "BB CO BTN"),
        ([0, 2, 0], "31", "SB BB BTN"),
        ([2, 0], "1", "SB BB"),
        ([0, 2], "2", "BB SB"),
    ],
)
def test_a_lone_blind_is_the_big_blind(blinds, folders, positions):
    size, actions = len(blinds), [f"p{number} f" for number in folders]
    hand = parse(
        antes=[0] * size, blinds_or_straddles=blinds, starting_stacks=[9] * size, actions=actions
    ).hand
    assert ([p.position for p in hand.players], hand.small_blind, hand.big_blind) == (positions.split(), 0, 2)


def test_cards_may_be_dealt_one_by_one():
    before, after = ["p3 cc", "p1 f", "p2 cc"], ["p2 cbr 4", "p3 f"]
    whole = parse(actions=["d dh p1 AhKh", "d dh p2 Qs??", *before, "d db 2c3c4c", *after])
    dealt = ["d dh p1 Ah", "d dh p2 Qs", "d dh p1 Kh", "d dh p2 ??"]
    single = parse(actions=[*dealt, *before, "d db 2c", "d db 3c", "d db 4c", *after])
    assert (replace(single.hand, hand_id=""), single.holes) == (replace(whole.hand, hand_id=""), whole.holes)


def test_nine_players_and_hidden_stacks():
    hand = parse(
        antes=[0] * 9,
        blinds_or_straddles=[1, 2] + [0] * 7,
        starting_stacks=[float("inf")] * 9,
        actions=[f"p{number} f" for number in (3, 4, 5, 6, 7, 8, 9, 1)],
    ).hand
    assert [player.position for player in hand.players] == ["SB", "BB", *["UTG"] * 4, "HJ", "CO", "BTN"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"variant": "PO"}, "another poker variant, pot-limit Omaha"),
        ({"players": ["a"]}, "`players` has 1 entries for 3 players"),
        ({"starting_stacks": [1, "x", 3]}, r"starting_stacks\[1\]"),
        ({"starting_stacks": [200, 0, 200]}, r"starting_stacks\[1\]"),
        ({"actions": ["p1 f"]}, "'p1 f': it is not that player's turn"),
        ({"actions": ["p4 f"]}, "no player p4"),
        ({"actions": ["p3 cbr 201"]}, "more than the player has"),
        ({"actions": ["p3 cbr 2"]}, "does not top the bet"),
        ({"actions": ["p3 cbr nan"]}, "not an amount"),
        ({"actions": ["p3 cbr 4,5"]}, "not an amount"),
        ({"actions": ["p3 cbr 6"]}, "stop before the hand is over"),
        ({"actions": ["p3 cc", "d db 2c3c4c"]}, "p1 has yet to act"),
        ({"actions": ["p3 cc", "p1 f", "p2 cc", "d db 2c", "p2 cc"]}, "not that player's turn"),
        ({"actions": ["d dh p1 Ah", "p3 f", "p1 f"]}, "p1 is dealt only one hole card"),
        ({"actions": ["d dh p1 Ah", "d dh p1 KdKc"]}, "two hole cards"),
        ({"actions": ["d dh p1 AhXx"]}, "not cards"),
        ({"actions": ["d dh p1 AhAd", "d dh p2 AhKd", "p3 f", "p1 f"]}, "Ah is dealt twice"),
    ],
)
def test_a_bad_hand_says_why(changes, cause):
    with pytest.raises(BadHand, match=cause):
        parse(**changes)


WORDS = st.sampled_from(
    ["d", "dh", "db", "p1", "p2", "p3", "p0", "f", "cc", "cbr", "sm", "-", "6", "1e400", "AhKd"]
)
NUMBERS = st.lists(st.floats() | st.integers(-5, 300), min_size=3, max_size=3)


@given(
    st.dictionaries(
        st.sampled_from(["antes", "blinds_or_straddles", "starting_stacks", "finishing_stacks"]), NUMBERS
    ),
    st.lists(st.lists(WORDS, max_size=4).map(" ".join), max_size=2),
)
def test_nonsense_is_a_bad_hand_and_never_a_crash(changes, more_actions):
    with suppress(BadHand):
        assert parse(**changes, actions=HAND["actions"] + more_actions).hand.pot >= 0


@pytest.mark.timeout(1200)
@pytest.mark.parametrize("hands", [250, pytest.param(10_000, marks=pytest.mark.slow)])
def test_exported_hands_replay_in_pokerkit_to_the_same_stacks(hands):
    """Stacks are short and odd, for side pots, odd chips and blinds that are all in."""
    rng = Random(1)
    played = simulate(hands, stacks=lambda: rng.randint(1, rng.choice([30, 200, 200, 2000])))
    assert {len(each.hand.order) for each in played} >= {5, 6}
    for each in played:
        assert_replays(each)


def test_heads_up_hands_replay_with_the_venues_blinds():
    rng = Random(2)
    for each in simulate(80, stacks=lambda: rng.randint(1, rng.choice([30, 500])), opponents=1):
        assert len(each.seen.players) == 2
        assert_replays(each)


def assert_replays(played):
    assert is_exportable(played.seen)
    text = format_hand(played.seen, 1)
    (history,) = pokerkit_hands(text)
    final_stacks = [played.hand.settle().final_stacks[seat] for seat in played.hand.order]
    assert list(replayed(history).stacks) == history.finishing_stacks == final_stacks, text
    again = parse_history(rtoml.loads(text)["1"]).hand
    assert [replace(move, seat=0) for move in again.moves] == [replace(m, seat=0) for m in played.hand.moves]
    assert (again.pot, again.hand_id) == (played.seen.pot, played.seen.hand_id)


def test_an_export_keeps_any_name_and_shows_only_the_cards_that_were_seen():
    names = ['"]\n[2]', "it's", "back\\slash\x7f", "Zoë 🂡", "<script>"]
    hand = next(each.seen for each in simulate(30) if len(each.seen.players) == 6 and each.hand.live == 1)
    (history,) = pokerkit_hands(format_hand(renamed(hand, names), 1))
    assert set(history.players) == {*names, "hero"}
    dealt = sorted(action.split()[-1] for action in history.actions if action.startswith("d dh"))
    assert sorted(["????"] * 5 + ["".join(hand.hole)]) == dealt


def test_a_forced_move_stays_forced():
    hand = parse(actions=["p3 f # forced", "p1 f"]).hand
    text = format_hand(hand, 1)
    assert parse_history(rtoml.loads(text)["1"]).hand.moves == hand.moves
    assert [move.forced for move in hand.moves] == [True, False]
    assert replayed(pokerkit_hands(text)[0]).stacks == [199, 201, 200]


@pytest.mark.parametrize(
    ("actions", "finals"),
    [
        (["p3 cbr 60", "p1 f", "p2 cbr 200"], [199, 140, 121]),
        (["p3 cbr 60", "p1 f", "p2 cbr 130"], [199, 140, 121]),
        (["p3 cbr 60", "p1 f", "p2 cc", "d db 2c3d7h", "p2 cbr 50"], [199, 140, 121]),
    ],
)
def test_a_raise_that_nobody_can_call_is_exported_as_a_call(actions, finals):
    board = ["d db 2c3d7h", "d db 8s", "d db Jc"]["d db 2c3d7h" in actions :]
    hand = parse(starting_stacks=[200, 200, 60], actions=[*actions, *board, "p2 sm KsKd", "p3 sm AsAd"]).hand
    assert is_exportable(hand)
    assert replayed(pokerkit_hands(format_hand(hand, 1))[0]).stacks == finals


def test_an_all_in_over_a_lone_shove_replays_and_counts_once(shared, tmp_path):
    recording, out = shared / "faults" / "raise_over_lone_shove.jsonl", tmp_path / "out.phhs"
    run("export", recording, "--out", out)
    assert replayed(pokerkit_hands(out.read_text())[0]).stacks == [1990, 1400, 1210]
    assert "1 repeat" in run("stats", recording, out).stderr


def test_the_time_is_the_start_of_the_hand():
    script = Script()
    frames = [script.joined(), *script.opening(), *script.folds()]
    frames[1]["ts"], frames[-1]["ts"] = "2026-12-01T00:59:50.5+01:00", "2026-12-01T00:00:20+00:00"
    _, [hand] = feed(frames)
    (history,) = pokerkit_hands(format_hand(hand, 1))
    assert (history.time, history.day, history.month) == (datetime.time(23, 59, 50), 30, 11)
    (old,) = pokerkit_hands(format_hand(replace(hand, started_at=""), 1))
    assert (old.time, old.day, old.month, old.year) == (None, 1, 12, 2026)


def test_a_table_is_copied_with_every_kind_of_value():
    text = (
        'a = [inf, 0.1, 1e-8, true]\n"b c" = 1979-05-27T07:32:00Z\nt = 07:32:00\n[_own]\nx = {y = "\\n[2]"}'
    )
    copy = format_table(rtoml.loads(text), 1)
    assert tomllib.loads(copy) == {"1": tomllib.loads(text)} and "\n[2]" not in copy


def test_a_hand_with_gaps_is_not_exported():
    hand = parse().hand
    unknown_stack = (replace(hand.players[0], start_stack=None), *hand.players[1:])
    assert is_exportable(hand)
    assert not is_exportable(replace(hand, whole=False))
    assert not is_exportable(replace(hand, players=unknown_stack))


def test_a_full_call_of_a_short_big_blind_is_not_exported():
    actions = ["p3 cc", "p1 f", "d db 2c3c4c", "d db 5c", "d db 9d"]
    hand = parse(blinds_or_straddles=[10, 20, 0], starting_stacks=[200, 15, 200], actions=actions).hand
    assert is_exportable(hand)
    assert not is_exportable(replace(hand, moves=(replace(hand.moves[0], added=20, total=20), hand.moves[1])))
