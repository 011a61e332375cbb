import pytest

from sixmax_actors.support.toml import MAX_KEY_PARTS, parse_toml
from sixmax_schemas.errors import SixmaxError


def nested(key, depth):
    return f"{key} = " + f"{{{key} = " * depth + "1" + "}" * depth


@pytest.mark.parametrize(
    "text",
    [
        "a." * 30_000 + "a = 1",
        "[" + "a." * 30_000 + "a]",
        "a." * 30_000,
        nested(".".join("a" * 79), 79),
        nested(" . ".join(['"\\"."', "'.'"] * 39), 79),
    ],
    ids=["key", "header", "no value", "keys in tables", "quoted"],
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(SixmaxError, match=r"nested too deeply|not valid TOML"):
        parse_toml(text)


def test_the_deepest_that_is_allowed_can_be_printed():
    assert repr(parse_toml(nested(".".join("a" * MAX_KEY_PARTS), 79))).count("{") == 80 * MAX_KEY_PARTS


def test_dots_in_a_value_are_no_key():
    assert parse_toml('host = "a.b.c.d.e.f.g.h.i.j"\nblinds = [' + "0.5, " * 20 + "]")["host"][-1] == "j"


@pytest.mark.parametrize(
    "text", ["key = sk-secret", "sk-secret", "sk-secret = 1\nsk-secret = 2", "[sk-secret"]
)
def test_an_error_repeats_nothing_from_the_file(text):
    with pytest.raises(SixmaxError, match="at line") as error:
        parse_toml(text)
    assert "secret" not in str(error.value)
