import json

import pytest

from sixmax_actors.storage.recorder import Recorder
from sixmax_actors.storage.recording import read_recording
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.recording import Header, RecordedFrame
from sixmax_schemas.requests import PolicySpec

FRAMES = [json.dumps({"type": "connected", "name": name}, ensure_ascii=False) for name in ("Zoé", "b", "c")]
CLEAN = "\n".join(FRAMES) + "\n"
HEADER = Header(bot="a", seed=1, policy=PolicySpec(name="math", version="math@1"))


def read(tmp_path, content):
    path = tmp_path / "r.jsonl"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    problems = []
    texts = [line.text for line in read_recording(path, problems.append)]
    return texts, [problem.removeprefix(f"{tmp_path}/") for problem in problems]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("cp1252"),
        "\n \n" + CLEAN.replace("\n", " \n\n"),
        CLEAN.rstrip(),
        CLEAN + "\0" * 64,
        "[\n" + ",\n".join(FRAMES) + "\n]",
    ],
    ids=range(7),
)
def test_a_file_as_saved_reads_like_a_clean_one(tmp_path, content):
    assert read(tmp_path, content) == (FRAMES, [])


def test_damage_is_reported_with_its_place_and_the_rest_is_used(tmp_path):
    lines = [
        "title",
        FRAMES[0],
        "",
        "[1]",
        '{"type":"sixmax.action"}',
        "[" * 10**5,
        FRAMES[1],
        FRAMES[2][:-4],
    ]
    texts, problems = read(tmp_path, "\n".join(lines))
    assert texts == FRAMES[:2]
    assert [problem.split(":")[1] for problem in problems] == ["1", "4", "5", "6", "8"]
    assert problems[-1] == "r.jsonl:8: the last line is cut off; skipped"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is not a recording: it is empty"),
        ("name,stack\n" * 1000, "is not a recording: each line"),
        ('{"name": "a"}', "is not a recording"),
        ('{"type":"sixmax.header","version":2}', "version 2 recording.*upgrade"),
    ],
    ids=["empty", "csv", "other-json", "newer"],
)
def test_a_file_that_is_no_recording_gets_one_message(tmp_path, content, message):
    path = tmp_path / "r.jsonl"
    path.write_text(content)
    with pytest.raises(SixmaxError, match=message):
        list(read_recording(path, pytest.fail))


def test_the_server_cannot_break_a_line_or_forge_a_header(tmp_path):
    recorder = Recorder(tmp_path, HEADER)
    recorder.flush()
    path = recorder.path
    forged = path.read_text().strip()
    for text in (
        forged,
        f"oops\n{forged}",
        forged.replace("sixmax.", "\\u0073ixmax."),
        "",
        '{\r\n"type":"x"}',
    ):
        recorder.frame(text)
    recorder.close()
    header, *rest = read_recording(path, pytest.fail)
    assert (header.bot, header.seed, header.policy) == ("a", 1, HEADER.policy)
    assert rest == [RecordedFrame(6, '{  "type":"x"}')]


def test_real_captures_are_read_as_they_stand(shared):
    for path in (shared / "openpoker" / "frames").glob("real-*.jsonl"):
        assert [line.text for line in read_recording(path, pytest.fail)] == path.read_text().splitlines()
