"""The bot on frames that the real server sent."""

import json

import pytest
from typer.testing import CliRunner

import sixmax
from sixmax.cli import app
from sixmax_actors.connection.table.tracker import Table
from sixmax_actors.connection.wire import decode_frame, hash_holds
from sixmax_schemas.events import IncidentSeen
from sixmax_schemas.poker import STREETS
from tests.actors.connection.bot import answer, until
from tests.actors.connection.script import feed
from tests.actors.connection.venue import payload

FULL, JOIN, ALL_IN = "real-full-hand", "real-join-mid-hand", "real-allin-runout-seat-changes"
# Read off the captures: hole cards, pot, price, stack, position, raise limits and live opponents' seats.
PROMPTS = {
    FULL: [(("6c", "Ac"), 286, 192, 1000, "BTN", (320, 1000), [1, 2, 3, 5])],
    JOIN: [],
    ALL_IN: [(("Kh", "Td"), 30, 20, 1259, "HJ", (40, 1259), [1, 2, 5, 0])],
}


@pytest.fixture
def folder(shared):
    return shared / "openpoker" / "frames"


@pytest.fixture
def capture(folder):
    return lambda name: [json.loads(line) for line in (folder / f"{name}.jsonl").read_text().splitlines()]


def facts(snapshot):
    limits, live = (snapshot.min_raise, snapshot.max_raise), [p.seat for p in snapshot.live_opponents]
    assert snapshot.opponents == len(live)
    return snapshot.hole, snapshot.pot, snapshot.to_call, snapshot.stack, snapshot.position, limits, live


def test_no_capture_is_left_out(folder):
    assert {path.stem for path in folder.glob("real-*.jsonl")} == {*PROMPTS, "real-client-sent"}


@pytest.mark.parametrize("name", PROMPTS)
def test_each_prompt_gets_one_legal_action_from_the_right_facts(capture, name):
    engine, decided = sixmax.Engine(), []
    for frame in capture(name):
        record = engine.apply(frame)
        assert (record is not None) == (frame["type"] == "your_turn")
        if record:
            offer = {offer["action"]: offer for offer in frame["valid_actions"]}[record.action]
            assert offer["min"] <= record.amount <= offer["max"] if offer["min"] else record.amount is None
            assert (record.rung, record.violations, record.snapshot.whole) == ("policy", (), True)
            decided.append(facts(record.snapshot))
    assert decided == PROMPTS[name]
    assert (engine.malformed_frames, engine.unknown_frames) == (0, 0)


@pytest.mark.parametrize("name", PROMPTS)
def test_replay_prints_one_legal_action_for_each_prompt(folder, name):
    result = CliRunner().invoke(app, ["replay", str(folder / f"{name}.jsonl"), "--policy", "math", "--json"])
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert (result.exit_code, len(records)) == (0, len(PROMPTS[name]))
    assert all(record["action"] in record["legal"] for record in records)


@pytest.mark.parametrize(("name", "states"), [(FULL, 18), (JOIN, 2), (ALL_IN, 6)])
@pytest.mark.pitfall(n=4)
def test_the_events_alone_give_each_following_state(capture, name, states):
    """Only a hand's first state is applied, so that no later one can correct a mistake."""
    table, compared = Table(), 0
    for frame in capture(name):
        in_hand = frame["type"] == "table_state" and frame["street"] != "idle"
        if not (in_hand and table.hand and table.hand.seen_state):
            table.apply(decode_frame(frame))
            continue
        betting = table.hand.betting
        seats = {s["seat"]: (s["stack"], s["bet"], s["folded"]) for s in frame["seats"] if s.get("in_hand")}
        assert {s: (betting.stacks[s], betting.bets[s], betting.folded[s]) for s in betting.order} == seats
        assert (betting.pot, STREETS[betting.street]) == (frame["pot"], frame["street"])
        assert list(table.hand.board) == frame["board"]
        compared += 1
    assert compared == states


@pytest.mark.parametrize("name", [FULL, ALL_IN])
@pytest.mark.pitfall(n=7)
def test_a_finished_hand_has_the_results_own_streets_stacks_and_cards(capture, name):
    frames = capture(name)
    [result] = [frame for frame in frames if frame["type"] == "hand_result"]
    _, [hand] = feed(frames)
    kinds = {"all_in": "raise"}
    listed = [(a["seat"], a["street"], kinds.get(a["action"], a["action"])) for a in result["actions"]]
    assert [(move.seat, move.street, move.kind) for move in hand.moves] == listed
    assert {str(p.seat): p.final_stack for p in hand.players} == result["final_stacks"]
    assert sum(p.start_stack for p in hand.players) == sum(result["final_stacks"].values())
    assert {str(p.seat): list(p.shown) for p in hand.players if p.shown} == result["shown_cards"]
    assert (hand.pot, len(hand.board), hand.profit, hand.whole) == (result["total_pot"], 5, 0, True)


def test_any_one_frame_but_the_prompt_may_be_lost(capture):
    frames = capture(FULL)
    for lost in (frame for frame in frames if frame["type"] != "your_turn"):
        snapshots, _ = feed(frame for frame in frames if frame is not lost)
        assert [facts(snapshot) for snapshot in snapshots] == PROMPTS[FULL]


def test_the_servers_hashes_hold_unless_the_names_were_changed(capture):
    def verdicts(name):
        return [hash_holds(json.dumps(frame)) for frame in capture(name) if frame["type"] == "table_state"]

    assert verdicts(FULL) == [True] * 21
    assert verdicts(JOIN) + verdicts(ALL_IN) == [False] * 13


def test_the_documentations_examples_are_read_and_its_bare_prompt_answered(capture):
    engine = sixmax.Engine("math")
    [record] = [record for frame in capture("doc-examples-server") if (record := engine.apply(frame))]
    assert (engine.malformed_frames, engine.unknown_frames) == (0, 0)
    assert (record.snapshot.pot, record.snapshot.to_call, record.snapshot.hole) == (30, 20, ("Ah", "Kd"))


async def test_over_a_socket_the_bot_sends_what_the_real_client_sent_and_nothing_else(venue, capture):
    async def folds(request):
        return answer(request, "fold")

    frames, (join, auto_rebuy, fold, *_, leave) = capture(FULL), capture("real-client-sent")
    prompted = 1 + next(at for at, frame in enumerate(frames) if frame["type"] == "your_turn")
    venue.greeting = frames[:1]
    bot = venue.start_bot(folds, buy_in=1000, hands_left=1)
    assert [payload(await venue.expect(sent["type"])) for sent in (join, auto_rebuy)] == [join, auto_rebuy]
    await venue.send(*frames[1:prompted])
    assert payload(await venue.expect("action")) | {"client_action_id": fold["client_action_id"]} == fold
    await venue.send(*frames[prompted:])
    assert payload(await venue.expect("leave_table")) == leave
    await until(lambda: bot.played)
    assert not bot.all(IncidentSeen)
