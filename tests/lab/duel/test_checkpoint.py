import pytest
from msgspec.structs import replace

from sixmax.lab.duel.checkpoint import Checkpoint
from sixmax.simulator.tally import Sitting, Tally
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.requests import PolicySpec

SITTING = Sitting(PolicySpec(name="math", version="math@1"), "league", 0, 0, 2)
NEXT = replace(SITTING, index=1)
TALLY = Tally(hands=2, chips=0.1 + 0.2, first_error="café", latencies={-90: 3})
FORMAT_1 = (
    '{"sixmax_checkpoint":1}\n'
    '{"sitting":{"policy_version":"math@1","field":"league","seed":0,"index":0,"hands":2},'
    '"tally":{"hands":2,"chips":0.30000000000000004,"first_error":"café","latencies":{"-90":3}}}'
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "duel.jsonl"


def opened(path):
    return Checkpoint(path, pytest.fail)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n\r\n"])
def test_the_first_format_is_read_and_added_to_however_it_was_saved(path, encoding, line_end):
    path.write_bytes(FORMAT_1.replace("\n", line_end).encode(encoding))
    opened(path).add(NEXT, TALLY)
    assert opened(path).get(SITTING) == opened(path).get(NEXT) == TALLY


@pytest.mark.parametrize(
    "change",
    [
        {"policy": PolicySpec(name="math", version="math@2")},
        {"field": "hostile"},
        {"seed": 1},
        {"index": 1},
        {"hands": 3},
    ],
)
def test_another_sitting_is_never_taken_for_a_kept_one(path, change):
    opened(path).add(SITTING, TALLY)
    assert opened(path).get(replace(SITTING, **change)) is None


def test_a_line_cut_short_is_named_and_spoils_no_other(path):
    opened(path).add(SITTING, TALLY)
    path.write_bytes(path.read_bytes()[:-9])
    problems = []
    Checkpoint(path, problems.append).add(NEXT, TALLY)
    again = Checkpoint(path, problems.append)
    assert (again.get(SITTING), again.get(NEXT)) == (None, TALLY)
    assert set(problems) == {f"{path}:2: skipped a damaged line"}


def test_two_duels_share_a_file(path):
    one, other = opened(path), opened(path)
    one.add(SITTING, TALLY)
    other.add(NEXT, TALLY)
    assert opened(path).get(SITTING) == opened(path).get(NEXT) == TALLY


@pytest.mark.parametrize(
    ("text", "message"), [("my notes\n", "not a duel's checkpoint"), ('{"sixmax_checkpoint":2}', "newer")]
)
def test_another_file_is_refused_and_left_alone(path, text, message):
    path.write_text(text)
    with pytest.raises(SixmaxError, match=message):
        opened(path)
    assert path.read_text() == text


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(SixmaxError, match="cannot write"):
        opened(tmp_path / "missing" / "duel.jsonl")


def test_a_sitting_with_a_fallback_is_played_again(path):
    path.write_text(
        FORMAT_1.replace('"hands":2,"chips"', '"fallbacks":{"rule":1},"hands":2,"chips"'), "utf-8"
    )
    opened(path).add(NEXT, replace(TALLY, fallbacks={"default": 1}))
    assert opened(path).get(SITTING) is opened(path).get(NEXT) is None
    opened(path).add(SITTING, TALLY)
    assert opened(path).get(SITTING) == TALLY


def test_one_models_advice_is_not_taken_for_anothers(path, monkeypatch):
    sitting = replace(SITTING, policy=PolicySpec(name="adviser", version="adviser@1"))
    monkeypatch.setenv("SIXMAX_ADVISER_MODEL", "small")
    opened(path).add(sitting, TALLY)
    monkeypatch.setenv("SIXMAX_ADVISER_MODEL", "large")
    assert opened(path).get(sitting) is None
