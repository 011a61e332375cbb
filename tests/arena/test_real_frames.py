"""Real hands, played again in the arena, must give the frames that the venue sent."""

import json
import re

import pytest

from sixmax.arena.wire import Stream, bare
from sixmax.simulator.rules import Deal, Hand
from sixmax.simulator.view import SeatView
from sixmax_poker.cards.deck import parse_cards
from sixmax_schemas import frames

NUMBERING = ("ts", "table_seq", "hand_seq")
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}\+00:00")


@pytest.fixture
def capture(shared):
    def read(name):
        lines = (shared / "openpoker" / "frames" / f"real-{name}.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    return read


def first(real, kind):
    return next(frame for frame in real if frame["type"] == kind)


def deal_with(holes, board):
    """The cards that were seen, and any others for the rest."""
    known = {int(seat): parse_cards(cards) for seat, cards in holes.items()}
    board = parse_cards(board)
    spare = iter(sorted(set(range(52)).difference(board, *known.values())))
    filled = tuple(known.get(seat) or (next(spare), next(spare)) for seat in range(6))
    return Deal(filled, board + tuple(next(spare) for _ in range(5 - len(board))))


def players_in(state):
    return [
        frames.ListedPlayer(
            s["seat"], s["name"], s["stack"], s.get("avatar_url"), s.get("public_profile_slug"), s["is_pro"]
        )
        for s in state["seats"]
        if "name" in s
    ]


def watch(hand, state):
    return SeatView(hand, state["hero"]["seat"], players_in(state), state["table_id"], state["hand_id"])


def play_along(view, real):
    """Make the real players' moves, with their action ids and tokens."""
    tokens = (frame["turn_token"] for frame in real if frame["type"] == "your_turn")
    seen = []
    for action in (frame for frame in real if frame["type"] == "player_action"):
        seen += view.dealt()
        if view.hand.actor == view.seat:
            seen += [*view.prompt(next(tokens)), frames.ActionAck(action["action_id"], "accepted")]
        view.hand.act(action["action"], action["amount"])
        seen += view.acted(action["action_id"])
    return seen if view.hand.actor is not None else [*seen, *view.dealt(), view.result()]


def assert_same(seen, real, hashes):
    """Only the time and the sequence numbers may differ, and then not in their form."""
    stream = Stream(real[0]["table_id"], 0)
    stream.begin_hand(real[0]["hand_id"])
    assert [type(frame).__struct_config__.tag for frame in seen] == [frame["type"] for frame in real]
    for frame, theirs in zip(seen, real, strict=True):
        ours = stream.stamp(frame)
        assert TIME.fullmatch(ours["ts"]) and TIME.fullmatch(theirs["ts"])
        loose = NUMBERING if hashes or ours["type"] != "table_state" else (*NUMBERING, "state_hash")
        # As text, so that 5 is not 5.0 and false is not 0.
        texts = [
            json.dumps(each | {key: type(each[key]).__name__ for key in loose}, sort_keys=True, indent=1)
            for each in (ours, theirs)
        ]
        assert texts[0] == texts[1]


def test_a_whole_hand_matches_to_the_hash(capture):
    real = capture("full-hand")[5:]
    state, result = real[2], real[-1]
    deal = deal_with({0: real[1]["cards"], **result["shown_cards"]}, real[-2]["board"])
    view = watch(Hand([s["stack"] + s["bet"] for s in state["seats"]], 0, deal), state)
    assert_same(view.opening() + play_along(view, real), real, hashes=True)


def test_the_account_frames_have_no_envelope(capture):
    real = capture("full-hand")[:3]
    ours = [
        frames.Connected(real[0]["agent_id"], real[0]["name"]),
        frames.LobbyJoined(1, "~30s"),
        frames.AutoRebuySet(True),
    ]
    assert [bare(frame) for frame in ours] == real


def test_sitting_down_between_hands_matches_to_the_hash(capture):
    real = capture("full-hand")[3:5]
    state = real[1]
    # The hand before was not captured, so this one checks down to a board that everyone shares.
    stacks = [0, *(seat["stack"] for seat in state["seats"][1:])]
    holes = dict(zip(range(1, 6), ("2c3c", "2d3d", "2h3h", "2s4s", "3s4c"), strict=True))
    hand = Hand(stacks, 5, deal_with(holes, "AsKsQsJsTs"))
    while hand.actor is not None:
        hand.act(hand.legal[1])
    hand.board = parse_cards(state["board"])
    seen = [frames.TableJoined(0, tuple(players_in(state))), watch(hand, state).state(next_hand_in_s=4.008)]
    assert_same(seen, real, hashes=True)


def test_joining_during_a_hand_matches(capture):
    real = [frame for frame in capture("join-mid-hand") if "table_id" in frame]
    joined, state = real[:2]
    players = tuple(frames.ListedPlayer(**player) for player in joined["players"])
    hand = Hand([0 if p.seat == 3 else p.stack for p in players], 0, deal_with({}, real[2]["cards"]))
    view = watch(hand, state)
    for action in ("fold", "fold", "call", "call", "check"):
        hand.act(action)
    assert_same([frames.TableJoined(3, players), view.state(), *play_along(view, real)], real, hashes=False)


def test_an_all_in_and_its_run_out_match(capture):
    real = capture("allin-runout-seat-changes")
    result = first(real, "hand_result")
    real = real[: real.index(result) + 1]
    state = real[1]
    deal = deal_with({3: state["hero"]["hole_cards"], **result["shown_cards"]}, real[-2]["board"])
    before_flop = (50, 180, 50, 0, 180, 0)
    view = watch(Hand([s["stack"] + before_flop[s["seat"]] for s in state["seats"]], 5, deal), state)
    for action in result["actions"]:
        if action["street"] == "preflop":
            view.hand.act(action["action"], action["amount"])
    assert_same(play_along(view, real), real, hashes=False)


def test_seat_changes_and_a_five_handed_hand_match(capture):
    real = capture("allin-runout-seat-changes")
    start = real.index(first(real, "hand_start"))
    changes = [
        frames.PlayerLeft(1, "player_5", "busted"),
        frames.PlayerLeft(4, "player_4", "left"),
        frames.PlayerJoined(1, "player_6", 2986, None, None, "player_6", False),
    ]
    assert_same(changes, real[start - 3 : start], hashes=False)

    real = real[start:]
    state = real[2]
    view = watch(
        Hand([s["stack"] + s["bet"] for s in state["seats"]], 0, deal_with({3: real[1]["cards"]}, "")), state
    )
    assert_same(view.opening() + play_along(view, real), real, hashes=False)


def test_a_raise_that_takes_the_blinds_has_the_venues_three_pot_figures():
    hand = Hand([500, 500, 500, 0, 0, 0], 0, deal_with({}, ""))
    view = SeatView(hand, 0, [frames.ListedPlayer(seat, f"p{seat}") for seat in range(3)], "t", "h")
    for action, amount in (("raise", 45), ("fold", None), ("fold", None)):
        hand.act(action, amount)
    result = Stream("t", 0).stamp(view.result())
    assert (view.acted()[0].pot, view.acted()[0].street) == (75, "showdown")
    assert (result["total_pot"], result["payouts"][0]["amount"], result["pot"]) == (50, 50, 30)
    assert (result["winners"][0]["amount"], result["winners"][0]["hand_description"]) == (30, None)
    assert "shown_cards" not in result


@pytest.mark.parametrize(("short_stacks_hand", "kind"), [(["2c", "3d"], "split"), (["Kc", "Kd"], "win")])
def test_a_shared_pot_is_a_split_and_a_side_pot_is_not(short_stacks_hand, kind):
    holes = {0: short_stacks_hand, 1: ["2d", "3c"], 2: ["2h", "4h"]}
    hand = Hand([100, 500, 500, 0, 0, 0], 0, deal_with(holes, ["3s", "9h", "Js", "Qd", "7c"]))
    view = SeatView(hand, 0, [frames.ListedPlayer(seat, f"p{seat}") for seat in range(3)], "t", "h")
    for _ in range(3):
        hand.act("all_in")
    assert (len(view.result().winners), view.result().outcome_kind) == (2, kind)
