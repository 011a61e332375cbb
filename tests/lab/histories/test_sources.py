import pytest

from sixmax import Engine, SixmaxError, read_hands
from tests.actors.storage.released import copy_of_v1, stored_values
from tests.conftest import ROOT


def turns(hands):
    return {(d.snapshot, d.action, d.amount) for hand in hands for d in hand.decisions}


def test_a_store_and_its_recordings_give_the_same_decisions(tmp_path):
    data = copy_of_v1(tmp_path) / "data"
    bots = {bot for bot, _ in stored_values("hands")}
    stored = [hand for bot in bots for hand in read_hands(str(data), bot=bot)]
    assert len(stored) == len(stored_values("hands"))
    assert any(decision.intent.reason for hand in stored for decision in hand.decisions)
    recorded = [hand for path in data.glob("recordings/*.jsonl") for hand in read_hands(path)]
    # Only the last recordings were kept.
    kept = {hand.hand_id for hand in recorded}
    assert turns(recorded) == turns(hand for hand in stored if hand.hand_id in kept) != set()


def test_bare_frames_give_the_heros_moves(tmp_path):
    recording, bare = ROOT / "fixtures" / "side_pot.jsonl", tmp_path / "bare.jsonl"
    lines = recording.read_text().splitlines(keepends=True)
    bare.write_text("".join(line for line in lines if '"sixmax.action"' not in line))
    assert len(bare.read_text()) < len(recording.read_text())
    assert turns(read_hands(bare)) == turns(read_hands(recording))
    engine = Engine("math")
    assert all(engine.decide(turn).action in turn.legal for turn, _, _ in turns(read_hands(bare)))


def test_a_missing_source_is_named_before_any_hand_is_asked_for():
    with pytest.raises(SixmaxError, match="no such file"):
        read_hands("lost")
