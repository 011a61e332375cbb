"""Files that version 1 wrote. Every later release must open them, so never write them again."""

import shutil
from pathlib import Path

import pytest

from sixmax import Engine
from sixmax_actors.fleet.config import load_config
from sixmax_actors.storage.recording import read_recording
from sixmax_actors.storage.store import Store
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_schemas.control import FolderUse
from sixmax_schemas.events import IncidentSeen, SeatChosen, Standing
from sixmax_schemas.recording import RecordedFrame, SentAction

SAMPLES = Path(__file__).parent / "samples" / "v1"


def test_config():
    config = load_config(SAMPLES / "sixmax.toml")
    assert [(bot.name, bot.buy_in) for bot in config.bots] == [("bot", 2000), ("second", None)]
    assert (config.disk_limit_mb, config.release.hands, config.adviser.model) == (2000, 200, "my-model")


@pytest.mark.parametrize("opener", [StoreReader, Store])
def test_store(opener, tmp_path):
    with opener(Path(shutil.copy(SAMPLES / "sixmax.db", tmp_path))) as store:
        first, second = store.hands("bot")
        assert (first.hand.number, second.hand.number) == (1, 2)
        assert second.decisions[0].snapshot.hole == second.hand.hole
        assert [(s.shadow.policy_version, s.real) for s in store.shadows()] == [
            ("math@1", second.decisions[0])
        ]
        assert len(list(store.unfinished_hands())) == 1
        events = [s.event for kind in (Standing, SeatChosen, IncidentSeen) for s in store.events(kind)]
        standing = Standing(season=1, balance=5000, rank=7)
        assert events == [standing, SeatChosen("stay", "a good table"), IncidentSeen("reconnect")]
        assert store.state("folder_use", FolderUse) == FolderUse(local=True)
        reads = store.model_state("bot")
        assert (
            {row.key for row in OpponentModel(reads).state().rows} >= {row.key for row in reads.rows} != set()
        )


def test_recording():
    header, *lines, changed = read_recording(SAMPLES / "recording.jsonl", pytest.fail)
    assert (header.seed, header.reads.hands_seen, changed.policy.name) == (5, 1, "math")
    engine = Engine(header.policy.name, header.seed, reads=header.reads)
    records = [r for line in lines if isinstance(line, RecordedFrame) and (r := engine.apply(line.text))]
    sent = [line for line in lines if isinstance(line, SentAction)]
    assert [(r.snapshot.turn_token, r.rung) for r in records] == [(a.turn_token, "policy") for a in sent]
    assert sent[0].advice[0].outcome == "timeout"
    assert engine.last_hand.number == 2
