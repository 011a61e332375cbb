import json

import pytest

from sixmax_actors.connection.wire import MAX_FRAME_BYTES, MalformedFrame, UnknownFrame, decode_frame
from sixmax_schemas import frames
from tests.actors.connection.script import Script, feed

FORMS = [dict, json.dumps, lambda frame: json.dumps(frame).encode()]


@pytest.mark.parametrize("form", FORMS, ids=["dict", "str", "bytes"])
def test_whole_floats_new_keys_and_seats_as_strings_are_read(form):
    frame = {"type": "hand_result", "total_pot": 50.0, "final_stacks": {"0": 20.0}, "new": {"key": []}}
    result = decode_frame(form(frame))
    assert result == frames.HandResult(total_pot=50, final_stacks={0: 20})
    assert type(result.total_pot) is type(result.final_stacks[0]) is int


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "null",
        "<html>502 Bad Gateway</html>",
        b'{"type": "connected", "name": "\xff"}',
        '{"type": 7}',
        '{"type": "your_turn"}',
        '{"type": "table_state", "seats": [{"seat": 0, "sta',
        '{"type": "table_state", "pot": 20.5}',
        '{"type": "table_state", "pot": 1e30}',
        '{"type": "table_state", "pot": 100000000000000000000}',
        '{"type": "community_cards", "cards": "AhKd"}',
        pytest.param('{"type": "error", "details": {"a": ' + "[" * 10**5 + "]" * 10**5 + "}}", id="deep"),
        pytest.param('{"type": "connected"}' + " " * MAX_FRAME_BYTES, id="long"),
    ],
)
def test_a_malformed_frame_is_refused_in_a_short_message(text):
    with pytest.raises(MalformedFrame) as refusal:
        decode_frame(text)
    assert len(str(refusal.value)) < 300


def test_the_message_names_the_frame_and_the_field():
    with pytest.raises(MalformedFrame, match=r"table_state.*seats\[0\]\.stack"):
        decode_frame({"type": "table_state", "seats": [{"seat": 0, "stack": "many"}]})


@pytest.mark.parametrize("form", FORMS, ids=["dict", "str", "bytes"])
def test_an_unknown_type_is_told_from_a_malformed_frame(form):
    with pytest.raises(UnknownFrame, match="table_notice"):
        decode_frame(form({"type": "table_notice", "pot": []}))


@pytest.mark.parametrize("form", FORMS, ids=["dict", "str", "bytes"])
def test_a_changed_type_in_a_field_that_play_does_not_need_costs_no_frame(form):
    script = Script()
    usual = [*script.opening(), script.prompt()]
    changed = [{**frame, "ts": 1760000000.5} for frame in usual]
    changed[2]["seats"] = [{**seat, "avatar_url": {"small": "a.png"}} for seat in usual[2]["seats"]]
    assert feed(map(form, changed))[0] == feed(usual)[0] != []
    refusal = {"type": "action_rejected", "code": "not_your_turn", "details": "none", "reason": ["late"]}
    assert decode_frame(form(refusal)).code == "not_your_turn"
