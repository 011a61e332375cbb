"""Files that version 1 wrote open with all their values, and play goes on from them."""

import json
import tomllib

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from sixmax import Engine
from sixmax.cli import app
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.sitting import play_hand
from sixmax_actors.fleet.config import load_config
from sixmax_actors.fleet.journal import open_journal
from sixmax_actors.fleet.releases import Releases
from sixmax_actors.policy.loader import build_policy, resolve_policy
from sixmax_actors.storage.recording import read_recording
from sixmax_actors.storage.store import Store
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_actors.support.secrets import Secrets
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_schemas.control import FolderUse, ReleaseState
from sixmax_schemas.events import Batch, HandLearned, IncidentSeen, SeatChosen, Standing
from sixmax_schemas.reads import ReadsRequest
from sixmax_schemas.recording import RecordedFrame, SentAction
from tests.actors.storage.released import V1, assert_holds, copy_of_v1, stored_values

KEYS = Secrets({"ann": "key-of-ann", "bob": "key-of-bob"})


@pytest.fixture
def v1(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := copy_of_v1(tmp_path))
    return folder


def sixmax(*args):
    result = CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.mark.parametrize("name", ["sixmax.toml", "rare/sixmax.toml"])
def test_config(name):
    written = tomllib.loads((V1 / name).read_text())
    # Loading fills in an empty URL, and makes each path absolute.
    for key in written.keys() & {"data_dir", "ray_token_file"}:
        written[key] = str((V1 / name).with_name(written[key]))
    written["rest_url"] = written["rest_url"] or "https://api.openpoker.ai/api"
    config = load_config(V1 / name)
    assert config.bots[0].shadow.endswith(written["bots"][0].pop("shadow"))
    assert_holds(config, written)


def test_policy_file(v1):
    spec = resolve_policy("small_bets.toml")
    assert build_policy(spec).bet_size == 0.4
    assert play_hand(Engine(spec), next(lineups(get_field("league"), "v1"))).seen.profit is not None


@pytest.mark.parametrize("opener", [StoreReader, Store])
@pytest.mark.parametrize(("folder", "hand_count"), [("data", 69), ("rare", 2)])
def test_every_row_of_a_store(v1, opener, folder, hand_count):
    def stored(table, columns="bot, at"):
        return stored_values(table, columns, V1 / folder / "sixmax.db")

    with opener(v1 / folder / "sixmax.db") as store:
        hands = list(store.hands())
        assert len(hands) == hand_count
        assert_holds([(s.bot, s.at, s.hand) for s in hands], stored("hands"))
        decisions = stored("decisions", "bot, hand_id")
        assert sum(len(s.decisions) for s in hands) == len(decisions)
        for s in hands:
            assert_holds(s.decisions, [row[2] for row in decisions if row[:2] == (s.bot, s.hand.hand_id)])
        assert_holds([(s.bot, s.at, s.shadow) for s in store.shadows() if s.real], stored("shadows"))
        assert_holds(list(store.unfinished_hands()), stored("open_hands"))
        for kind in (Standing, SeatChosen, IncidentSeen):
            events = [row for row in stored("events") if row[2]["type"] == kind.__name__]
            assert_holds(list(store.events(kind)), events)
        for key, value in stored("state", "key"):
            assert_holds(store.state(key, {"folder_use": FolderUse, "release": ReleaseState}[key]), value)


@pytest.mark.parametrize("opener", [StoreReader, Store])
def test_every_read(v1, opener):
    with opener(v1 / "data" / "sixmax.db") as store:
        turn = [r.snapshot for s in store.hands("ann") for r in s.decisions if r.snapshot.street == "river"][
            -1
        ]
        states = {bot: store.model_state(bot) for bot in store.bots()}
    assert {bot: state.hands_seen for bot, state in states.items()} == {"ann": 61, "bob": 8}
    seat = turn.live_opponents[0].seat
    for bot, reads in json.loads((V1 / "reads.json").read_text()).items():
        model = OpponentModel(states[bot])
        for name, expected in reads.items():
            players = tuple(replace(p, name=name) if p.seat == seat else p for p in turn.players)
            read = model.reads(ReadsRequest(snapshot=replace(turn, players=players))).opponents[0]
            # The range itself moves with the model. tests/poker/model checks each stored number.
            del expected["combos"]
            learned = model.estimate(name).coefficients != model.estimate("a stranger").coefficients
            assert learned.any() == (expected["hands"] > 0)
            assert {rate: getattr(read, rate) for rate in expected} == pytest.approx(expected, abs=1e-5)


def test_play_goes_on_in_the_data_folder_with_its_canary(v1):
    config = load_config(v1 / "sixmax.toml")
    with open_journal(config, KEYS) as journal:
        policies = {bot.name: resolve_policy(bot.policy) for bot in config.bots}
        saved = journal.load_state("release", ReleaseState)
        releases = Releases(policies, {}, config.release, saved, lambda *_: None)
        assert (releases.state.canary.bot, releases.state.canary.hands) == ("bob", 8)
        assert build_policy(releases.policy("bob")).bet_size == 0.4
        reads = journal.model_state("bob")
        engine, model = Engine(releases.policy("bob"), reads=reads), OpponentModel(reads)
        model.learn(hand := play_hand(engine, next(lineups(get_field("league"), "v1"))).seen)
        journal.take("bob", Batch(0, (HandLearned(hand, model.take_update()),)))
    with StoreReader(v1 / "data" / "sixmax.db") as store:
        assert [stored.hand.number for stored in store.hands("bob")] == list(range(1, 10))
        assert OpponentModel(store.model_state("bob")).state() == model.state()


def test_a_recording_replays_as_approved(v1):
    [recording] = v1.glob("data/recordings/ann-*.jsonl")
    own = [line for line in map(json.loads, recording.open()) if line["type"] == "sixmax.action"]
    header, *lines = read_recording(recording, pytest.fail)
    assert (header.bot, header.seed, header.reads.hands_seen) == ("ann", 5, 53)
    assert_holds([line for line in lines if isinstance(line, SentAction)], own)
    assert "26 decisions" in sixmax("replay", recording, "--policy", "math", "--check").output


def test_a_recording_with_advice_and_a_release():
    header, *lines, changed = read_recording(V1 / "rare" / "recording.jsonl", pytest.fail)
    assert (header.seed, header.reads.hands_seen, changed.policy.name) == (5, 1, "math")
    engine = Engine(header.policy.name, header.seed, reads=header.reads)
    records = [r for line in lines if isinstance(line, RecordedFrame) and (r := engine.apply(line.text))]
    sent = [line for line in lines if isinstance(line, SentAction)]
    assert [(r.snapshot.turn_token, r.rung) for r in records] == [(a.turn_token, "policy") for a in sent]
    assert sent[0].advice[0].outcome == "timeout"
    assert engine.last_hand.number == 2


def test_a_duel_is_resumed_from_its_checkpoint(v1):
    options = ("--hands", 60, "--sittings", 30, "--workers", 1, "--checkpoint", "checkpoint.jsonl", "--json")
    result = sixmax("duel", "math", "value", *options)
    assert "60 of 60 sittings come from the checkpoint" in result.stderr
    assert json.loads(result.stdout)["diff_bb_per_100"] == pytest.approx(-558.9, abs=0.05)
