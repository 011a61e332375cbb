import json
import subprocess
import sys

import msgspec
import pytest
from msgspec.structs import replace

import sixmax
from sixmax import Engine, SixmaxError
from sixmax_actors.policy import local
from sixmax_poker.model.opponent_model import OpponentModel
from tests.actors.policy.spots import random_frames

FRAMES = random_frames(12)


def decisions(engine, frames=FRAMES):
    return [replace(record, elapsed_s=0) for frame in frames if (record := engine.apply(frame))]


class Reader:
    """Asks for reads only from its `first_hand` on."""

    def __init__(self, first_hand=0):
        self.first_hand = first_hand
        self.reads = None

    def decide(self, snapshot):
        if snapshot.hands_seen >= self.first_hand:
            self.reads = yield from sixmax.ask_reads(snapshot)
        return sixmax.check_or_fold(snapshot)


@pytest.mark.parametrize("form", [msgspec.json.encode, lambda f: msgspec.json.encode(f).decode()])
def test_a_frame_may_be_bytes_text_or_a_dict(form):
    expected = decisions(Engine("math"))
    assert len(expected) > 12
    assert decisions(Engine("math"), map(form, FRAMES)) == expected
    assert decisions(Engine("math"), [json.loads(form(frame)) for frame in FRAMES]) == expected


def test_the_same_seed_gives_the_same_decisions():
    first = decisions(Engine(seed=1))
    assert {record.rung for record in first} == {"policy"}
    assert decisions(Engine("default", 1)) == first != decisions(Engine(seed=2))


def test_a_snapshot_is_decided_as_its_frames_were():
    engine = Engine()
    for frame in FRAMES:
        if record := engine.apply(frame):
            assert replace(engine.decide(record.snapshot), elapsed_s=0) == replace(record, elapsed_s=0)
    with pytest.raises(SixmaxError, match="DecisionSnapshot"):
        engine.decide({"hole": "AhKd"})


def test_unusable_frames_are_counted_and_change_nothing():
    junk = ["{", b"\xff", "[]", None, 7, {"type": "your_turn"}, {"type": "fireworks"}]
    engine = Engine("math")
    assert decisions(engine, [*FRAMES[:9], *junk, *FRAMES[9:]]) == decisions(Engine("math"))
    assert (engine.malformed_frames, engine.unknown_frames) == (6, 1)


def test_learning_put_off_gives_the_same_reads():
    eager, late = Reader(), Reader(first_hand=9)
    decisions(Engine(eager)), decisions(Engine(late))
    assert late.reads == eager.reads
    assert max(read.hands for read in late.reads.opponents) > 1


def test_a_policy_that_asks_for_no_reads_pays_for_no_learning_and_holds_few_hands(monkeypatch):
    learned = []
    monkeypatch.setattr(local, "MAX_UNLEARNED_HANDS", 4)
    monkeypatch.setattr(OpponentModel, "learn", lambda model, hand: learned.append(hand.number))
    engine = Engine(reader := Reader(first_hand=99))
    decisions(engine)
    assert learned == []
    reader.first_hand = 0
    decisions(engine, random_frames(16)[len(FRAMES) :])
    assert learned[:4] == [9, 10, 11, 12]


def test_a_broken_policy_costs_only_a_fallback():
    class Broken:
        def decide(self, snapshot):
            return snapshot.cards

    for record in decisions(Engine(Broken())):
        assert (record.rung, record.policy_version) == ("default", "Broken")
        assert record.action in record.legal and record.error.startswith("test_engine.py:")


@pytest.mark.parametrize("name", ["default", "math"])
def test_a_wrapper_of_one_line_plays_as_what_it_wraps(name):
    class Wrapper:
        def decide(self, snapshot):
            return sixmax.ask_policy(snapshot, name)

    wrapped, plain = ([(r.action, r.amount) for r in decisions(Engine(p))] for p in (Wrapper(), name))
    assert wrapped == plain


@pytest.mark.parametrize(("policy", "message"), [(Reader, r"Reader\(\)"), (7, "needs a method")])
def test_what_is_no_policy_is_refused(policy, message):
    with pytest.raises(SixmaxError, match=message):
        Engine(policy)


def test_math_loads_no_compiler_and_no_ray():
    code = "import sys, sixmax; sixmax.Engine('math'); print({'numba', 'ray'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
