"""Reading hands: the venue's traps through Engine, and generated hands against the rules that dealt them."""

import copy
import random

import pytest
from msgspec.structs import replace

import sixmax
from sixmax.arena.wire import Stream
from sixmax.simulator.view import SeatView
from sixmax_actors.connection.ladder import settle
from sixmax_actors.connection.table.tracker import Table
from sixmax_actors.connection.wire import FrameError, decode_frame
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.frames import ListedPlayer
from sixmax_schemas.message import pack
from tests.actors.connection.script import FOLD_CALL_RAISE, Script, feed
from tests.simulator.test_rules import random_action, random_hand

CHECK = [{"action": "fold"}, {"action": "check"}]
FLOP = ["2c", "9d", "Ks"]


def play(frames):
    """The snapshots that an Engine decided from, and its last hand."""
    engine = sixmax.Engine("min-raise")
    snapshots = [record.snapshot for frame in frames if (record := engine.apply(frame))]
    assert engine.malformed_frames == 0
    return snapshots, engine.last_hand


@pytest.mark.pitfall(n=3)
def test_the_prompts_list_neither_removes_nor_revives_nor_adds_a_player():
    script = Script()
    chips = {0: (2000, 0), 1: (1990, 10), 2: (1980, 20), 3: (2000, 0)}
    listed = [{"seat": seat, "stack": stack} for seat, stack in {0: 2000, 1: 1990, 3: 2000, 5: 900}.items()]
    [turn], _ = play([*script.opening(chips=chips), script.action(3, "fold"), script.prompt(players=listed)])
    assert [(p.seat, p.stack, p.bet) for p in turn.live_opponents] == [(1, 1990, 10), (2, 1980, 20)]
    assert (turn.pot, turn.whole) == (30, True)


@pytest.mark.parametrize("figures", [{"stack_before": 1162, "stack": 1162}, {"amount": 0, "stack": 0}, {}])
@pytest.mark.pitfall(n=4)
def test_an_all_in_that_shows_no_chips_adds_the_whole_stack(figures):
    script = Script()
    opening = script.opening(chips={0: (1980, 20), 1: (1162, 0), 2: (1990, 10)}, dealer=1)
    moves = [script.action(1, "all_in", **figures), script.action(2, "fold")]
    [turn], _ = play([*opening, *moves, script.prompt(offers=[{"action": "fold"}, {"action": "call"}])])
    shove = turn.moves[0]
    assert (shove.kind, shove.added, shove.all_in, turn.live_opponents[0].stack) == ("raise", 1162, True, 0)
    assert (turn.pot, turn.to_call, turn.whole) == (1192, 1142, True)


@pytest.mark.parametrize(
    ("dealer", "with_state"), [(1, True), (1, False), (0, True)], ids=["seen", "assumed", "textbook button"]
)
@pytest.mark.pitfall(n=5)
def test_heads_up_the_blinds_posted_fix_the_positions_and_else_the_dealer_is_the_big_blind(
    dealer, with_state
):
    script = Script()
    joined, left = script.joined(), script.frame("player_left", seat=2, name="p2")
    opening = script.opening(chips={0: (1990, 10), 1: (1980, 20)}, dealer=dealer)
    offers = [{"action": "fold"}, {"action": "call", "amount": 10}]
    [turn], _ = play([joined, left, *opening[: 3 if with_state else 2], script.prompt(offers=offers)])
    assert [(p.seat, p.position, p.bet) for p in turn.players] == [(1, "BB", 20), (0, "SB", 10)]
    assert turn.in_position


@pytest.mark.parametrize("with_state", [True, False])
@pytest.mark.pitfall(n=6)
def test_the_blinds_skip_empty_seats(with_state):
    script = Script()
    joined = script.frame(
        "table_joined", seat=0, players=[{"seat": s, "name": f"p{s}", "stack": 2000} for s in (0, 1, 3, 4)]
    )
    opening = script.opening(chips={0: (1980, 20), 1: (2000, 0), 3: (2000, 0), 4: (1990, 10)}, dealer=3)
    moves = [script.action(1, "fold"), script.action(3, "fold"), script.action(4, "call", 10)]
    [turn], _ = play([joined, *opening[: 3 if with_state else 2], *moves, script.prompt(offers=CHECK)])
    expected = [(4, "SB", 20), (0, "BB", 20), (1, "CO", 0), (3, "BTN", 0)]
    assert [(p.seat, p.position, p.put_in) for p in turn.players] == expected


def to_the_flop(script):
    preflop = [
        script.action(0, "call", 20),
        script.action(1, "fold"),
        script.action(2, "check", street="flop"),
    ]
    flop = [
        script.frame("community_cards", cards=FLOP, street="flop"),
        script.action(2, "check", street="flop"),
    ]
    return preflop + flop


@pytest.mark.pitfall(n=7)
def test_the_action_that_closes_a_street_is_filed_on_that_street():
    script = Script()
    [turn], _ = play([*script.opening(), *to_the_flop(script), script.prompt(offers=CHECK)])
    assert [move.street for move in turn.moves] == ["preflop"] * 3 + ["flop"]
    assert (turn.street, turn.pot, turn.bet, turn.whole) == ("flop", 50, 0, True)


@pytest.mark.parametrize("cards", [[*FLOP, "Ah"], ["Ah"]])
def test_the_turn_card_may_come_with_the_board_or_alone(cards):
    script = Script()
    frames = [*script.opening(), *to_the_flop(script), script.frame("community_cards", cards=cards)]
    [turn], _ = play([*frames, script.prompt(offers=CHECK)])
    assert turn.board == (*FLOP, "Ah")


@pytest.mark.parametrize("null", [True, False], ids=["null", "absent"])
@pytest.mark.pitfall(n=8)
def test_a_hand_is_played_with_no_envelope(null):
    envelope = ("stream", "table_id", "hand_id", "table_seq", "hand_seq", "ts", "state_hash")
    script = Script()
    frames = [script.joined(), *script.opening(), script.prompt(), *script.folds()]
    frames = [{key: value for key, value in frame.items() if key not in envelope} for frame in frames]
    [turn], hand = play([frame | dict.fromkeys(envelope if null else ()) for frame in frames])
    assert (turn.pot, turn.to_call, turn.position, turn.opponents) == (30, 20, "BTN", 2)
    assert (hand.profit, hand.whole) == (0, True)


@pytest.mark.pitfall(n=17)
def test_a_hand_met_after_the_flop_is_priced_from_its_result_or_left_openly_unpriced():
    def last_hand(*result):
        script = Script()
        script.hand_id = "h1"
        chips = {0: (1980, 0), 1: (1990, 0), 2: (1980, 0)}
        resync = script.resync(script.state(chips, street="flop", board=FLOP, pot=50, folded=[1]))
        return play([resync, script.result({0: 2030, 1: 1990, 2: 1980}, *result)])[1]

    actions = [(0, "call"), (1, "fold"), (2, "check"), (2, "fold", "flop")]
    assert (last_hand({0: 50}, actions).profit, last_hand({0: 50}, actions).whole) == (30, True)
    assert (last_hand().hero_seat, last_hand().profit, last_hand().whole) == (0, None, False)


@pytest.mark.recovery(n=20)
def test_a_replay_is_history_in_order_once_and_never_a_prompt():
    script = Script()
    frames = script.opening()
    missed = [script.prompt("old"), *to_the_flop(script)]
    hero = {"turn_token": "T", "valid_actions": CHECK}
    chips = {0: (1980, 0), 1: (1990, 0), 2: (1980, 0)}
    state = script.state(chips, street="flop", board=FLOP, pot=50, folded=[1], hero=hero)
    [turn], _ = play([*frames, missed[1], script.resync(state, replayed=[{"type": "new"}, 7, *missed[::-1]])])
    assert (turn.turn_token, [move.seat for move in turn.moves], turn.whole) == ("T", [0, 1, 2, 2], True)


@pytest.mark.recovery(n=21)
def test_a_snapshot_of_a_new_hand_replaces_the_old_one_whose_result_is_replayed():
    script = Script()
    frames, missed = script.opening(), script.folds()
    script.hand_id = "h2"
    [turn], hand = play([*frames, script.resync(token="T", replayed=missed)])
    assert (turn.hand_id, turn.moves, turn.pot, turn.hands_seen) == ("h2", (), 30, 1)
    assert (hand.hand_id, hand.profit, hand.whole) == ("h1", 0, True)


def test_a_hand_played_unreported_as_the_last_process_died_is_found_in_the_replay():
    script, replayed = Script(), []
    for hand_id in ("before its time", "reported", "unreported"):
        script.opening(hand_id)
        replayed += script.folds()
    script.hand_id = "now"
    table = Table(finished=["reported"])
    _, hands = feed([script.state(), script.resync(token="T", replayed=replayed)], table)
    assert [(hand.hand_id, hand.hero_seat is not None) for hand in hands] == [("unreported", True)]


@pytest.mark.recovery(n=21)
def test_a_resync_never_lowers_the_mark_and_a_new_table_resets_it():
    script, table = Script(), Table()
    frames, old = script.opening(), script.resync(script.state())
    script.seq += 50
    feed([*frames, script.action(0, "call", 20), old], table)
    assert (table.mark, table.hand.betting.pot) == (script.seq, 50)
    other = Script("t2", seq=0)
    assert len(feed([other.joined(), *other.opening("h2"), other.prompt()], table)[0]) == 1


@pytest.mark.recovery(n=22)
def test_a_snapshot_alone_is_enough_to_decide():
    script = Script()
    script.hand_id = "h1"
    hero = {"turn_token": "T", "valid_actions": [*FOLD_CALL_RAISE[:1], {"action": "call", "amount": 90}]}
    chips = {0: (1900, 0), 1: (1990, 0), 2: (1810, 90)}
    [turn], _ = play(
        [script.resync(script.state(chips, street="flop", board=FLOP, pot=300, folded=[1], hero=hero))]
    )
    assert (turn.hand_id, turn.hole, turn.board, turn.position) == ("h1", ("7h", "2d"), tuple(FLOP), "BTN")
    assert (turn.pot, turn.to_call, turn.stack, turn.opponents, turn.whole) == (300, 90, 1900, 1, False)


@pytest.mark.parametrize("overtaken", [False, True])
def test_a_snapshot_ahead_of_its_board_is_decided_when_the_card_comes(overtaken):
    script = Script()
    script.hand_id = "h1"
    hero = {"turn_token": "T", "valid_actions": CHECK}
    state = script.state({0: (1980, 0), 1: (1980, 0)}, street="turn", board=FLOP, pot=40, hero=hero)
    frames = [script.resync(state), *[script.action(0, "fold", street="turn", reason="timeout")] * overtaken]
    turns, _ = play([*frames, script.frame("community_cards", cards=[*FLOP, "Ah"], street="turn")])
    assert [turn.board for turn in turns] == ([] if overtaken else [(*FLOP, "Ah")])


def generated(seed, terse=False):
    """A random hand's frames for one seat, the true facts at each of its prompts, and the hand itself."""
    rng = random.Random(seed)
    hand = random_hand(rng)
    seat = rng.choice(hand.order)
    view = SeatView(hand, seat, [ListedPlayer(s, f"p{s}") for s in hand.order], "t", "h", terse)
    seen, truths = view.opening() + view.dealt(), []
    while hand.actor is not None:
        if hand.actor == seat:
            seen += view.prompt(f"T{len(truths)}")
            live = [s for s in hand.order if not hand.folded[s] and s != seat]
            truths.append((hand.pot, hand.to_call, hand.stacks[seat], live, hand.legal, len(hand.board)))
        hand.act(*random_action(hand, rng))
        seen += view.acted() + view.dealt()
    stream = Stream("t", 0)
    stream.begin_hand("h")
    return [stream.stamp(frame) for frame in (*seen, view.result())], truths, hand, seat


def facts(turn):
    return (
        turn.pot,
        turn.to_call,
        turn.stack,
        [p.seat for p in turn.live_opponents],
        turn.legal,
        len(turn.board),
    )


def open_with(hand, moves):
    """Whether the hand began with these moves. The price after a short big blind is the arena's guess."""
    guessed = {"to_call": 0, "kind": ""} if hand.start_stacks[hand.order[len(hand.order) > 2]] < 20 else {}
    return [replace(m, **guessed) for m in moves] == [replace(m, **guessed) for m in hand.moves[: len(moves)]]


def assert_read_right(frames, truths, hand, seat):
    turns, [finished] = feed(frames)
    assert [facts(turn) for turn in turns] == truths
    assert finished.profit == hand.settle().final_stacks[seat] - hand.start_stacks[seat]
    return turns, finished


@pytest.mark.parametrize("terse", [False, True], ids=["with states", "events alone"])
def test_generated_hands_are_read_move_for_move(terse):
    for seed in range(200):
        _, _, hand, _ = dealt = generated(seed, terse)
        turns, finished = assert_read_right(*dealt)
        assert all(turn.whole and open_with(hand, turn.moves) for turn in turns)
        assert finished.whole and open_with(hand, finished.moves) and len(finished.moves) == len(hand.moves)
        assert [(p.seat, p.start_stack) for p in finished.players] == [
            (s, hand.start_stacks[s]) for s in hand.order
        ]


def test_lost_and_repeated_events_change_no_fact_and_no_profit():
    for seed in range(200):
        rng = random.Random(seed)
        frames, *truth = generated(seed)
        copies = {"player_action": (0, 1, 1, 2), "community_cards": (0, 1, 2)}
        frames = [frame for frame in frames for _ in range(rng.choice(copies.get(frame["type"], (1, 2))))]
        turns, _ = assert_read_right(frames, *truth)
        counts = [len(turn.moves) for turn in feed(generated(seed)[0])[0]]
        for turn, count in zip(turns, counts, strict=True):
            assert not turn.whole or (open_with(truth[1], turn.moves) and len(turn.moves) == count)


def met_midway(seed):
    """The hand as a new process sees it, and as it was dealt."""
    frames, _, hand, seat = generated(seed)
    states = [at for at, f in enumerate(frames) if f["type"] == "table_state" and f["street"] != "idle"]
    rng = random.Random(seed)
    # The venue's clients go all in with a `raise` or a `call` of the whole stack as often as with `all_in`.
    frames[-1]["actions"] = [
        listed | {"action": move.kind, "amount": move.total if move.kind == "raise" else None}
        if rng.random() < 0.5
        else listed
        for listed, move in zip(frames[-1]["actions"], hand.moves, strict=True)
    ]
    _, [finished] = feed(frames[rng.choice(states) :])
    return finished, hand, seat


def test_a_hand_met_midway_is_rebuilt_truly_unless_two_unseen_all_ins_leave_it_open():
    after_all_ins = 0
    for seed in range(400):
        finished, hand, seat = met_midway(seed)
        # What a call of a short big blind costs at the venue is not known.
        if hand.start_stacks[hand.order[len(hand.order) > 2]] < 20 or not hand.moves:
            continue
        final, _, staked, _ = hand.settle()
        all_ins = sum(staked[s] == hand.start_stacks[s] for s in hand.order)
        assert finished.whole or all_ins > 1, seed
        assert finished.profit in (None, final[seat] - hand.start_stacks[seat]), seed
        if finished.whole:
            assert [p.start_stack for p in finished.players] == [hand.start_stacks[s] for s in hand.order]
            assert list(finished.moves) == hand.moves, seed
            after_all_ins += all_ins > 0
    assert after_all_ins > 100


def test_a_start_after_an_all_in_by_raise_prices_the_hand(shared):
    _, hand = play((shared / "faults" / "restart_after_raise_all_in.jsonl").read_text().splitlines())
    assert (hand.whole, hand.profit) == (True, -20)


def garble(frame, rng):
    """Replace one value, at any depth."""
    holder = frame
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if isinstance(holder[key], tuple):
            holder[key] = list(holder[key])
        if not (holder[key] and isinstance(holder[key], dict | list) and rng.random() < 0.8):
            break
        holder = holder[key]
    odd = [
        None,
        None,
        0,
        -1,
        3,
        6,
        10**6,
        2**48,
        10**30,
        0.5,
        "",
        "As",
        "river",
        "all_in",
        "idle",
        [],
        {},
        True,
    ]
    holder[key] = rng.choice(odd)


@pytest.mark.parametrize("hands", [150, pytest.param(10_000, marks=pytest.mark.slow)])
def test_garbled_frames_never_stop_the_tracker_or_give_what_cannot_be_sent(hands):
    turns = 0
    for seed in range(hands):
        rng, table = random.Random(seed), Table()
        for frame in copy.deepcopy(generated(seed)[0]):
            while rng.random() < 0.4:
                garble(frame, rng)
            try:
                outcome = table.apply(decode_frame(frame))
            except FrameError:
                continue
            for item in outcome:
                if isinstance(item, DecisionSnapshot):
                    item, turns = settle(item, None), turns + 1
                    assert item.action in item.legal
                pack(item)
    assert turns > hands / 2
