import pytest

from sixmax import SixmaxError
from sixmax_actors.policy.driver import decide
from sixmax_actors.policy.loader import BUILT_IN, build_policy, resolve_policy
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.requests import PolicySpec
from tests.actors.policy.spots import answers, intent_of, spot

SOURCE = """\
from __future__ import annotations
from dataclasses import dataclass
import sixmax

TURNS = []

@dataclass
class Mine:
    size: float = 0.5

    def decide(self, snapshot):
        TURNS.append(snapshot)
        return sixmax.bet_pot(snapshot, 1 / (1 / self.size), f"café {len(TURNS)}")

if __name__ == "__main__":
    raise SystemExit
"""
SIZES = 'format = 1\npolicy = "street-sizing"  # café\n\n[params]\nflop_dry = 0.5\nturn = 1\n'


@pytest.fixture
def resolve(tmp_path):
    def resolve(name, text, encoding="utf-8", newline="\n"):
        (tmp_path / name.partition(":")[0]).write_text(text, encoding, newline=newline)
        return resolve_policy(name, tmp_path)

    return resolve


def test_each_built_in_has_a_version_of_its_own():
    assert len({resolve_policy(name).version for name in BUILT_IN}) == len(BUILT_IN)


def test_a_users_policy_travels_without_its_file_and_shares_no_state(resolve, tmp_path):
    spec = unpack(pack(resolve("mine.py:Mine", SOURCE)), PolicySpec)
    (tmp_path / "mine.py").unlink()
    intents = [intent_of(build_policy(spec), spot()) for _ in range(2)]
    assert [(intent.amount, intent.reason) for intent in intents] == [(50, "café 1")] * 2
    assert str(tmp_path) not in repr(spec)


def test_the_version_follows_source_and_parameters(resolve):
    specs = [
        resolve("mine.py:Mine", SOURCE + "\n"),
        resolve("mine.py:Mine", SOURCE),
        resolve("a.toml", 'policy = "mine.py:Mine"\nparams.size = 0.7'),
        resolve("a.toml", 'policy = "mine.py:Mine"\nparams.size = 0.8'),
    ]
    assert len({spec.version for spec in specs}) == 4
    assert intent_of(build_policy(specs[-1]), spot()).amount == 80


def test_an_error_in_play_names_the_users_line(resolve):
    resolve("mine.py:Mine", SOURCE)
    policy = build_policy(resolve("zero.toml", 'policy = "mine.py:Mine"\nparams.size = 0'))
    assert decide(policy, "v", spot(), answers()).error.startswith("mine.py:13: ZeroDivisionError")


def test_a_policy_file_sets_a_built_ins_parameters(resolve):
    policy = build_policy(resolve("sizes.toml", SIZES))
    assert (policy.flop_dry, policy.turn, policy.river) == (0.5, 1.0, 0.8)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"), [("mine.py:Mine", SOURCE), ("SIZES.TOML", SIZES)], ids=["py", "toml"]
)
def test_a_file_saved_on_windows_is_the_same_policy(resolve, name, text, encoding):
    assert resolve(name, text, encoding, "\r\n") == resolve(name, text)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.py", SOURCE, "m.py:MyPolicy"),
        ("m.py:Mien", SOURCE, "Did you mean 'Mine'"),
        ("m.py:Other", SOURCE, "It has Mine"),
        ("m.py:A", "\ndef f(:\n", "m.py:2: SyntaxError"),
        ("m.py:A", "x = 1\nx.y\n", "m.py:2: AttributeError"),
        ("m.py:A", "import sys\nsys.exit(0)\n", "m.py:2: SystemExit"),
        ("m.py:A", "import my_helpers\n", "m.py:1: .* one file"),
        ("m.py:A", "class A: pass\n", "needs a method `decide"),
        ("m.py:A", "class A:\n  async def decide(self, s): pass\n", "must not be async"),
        ("m.py:A", "class A:\n  def decide(self): pass\n", r"decide\(self, snapshot\)"),
        ("m.py:A", "class A:\n  decide = print\n  def __init__(self): 1 / 0\n", "m.py:3: ZeroDivision"),
        ("p.toml", SIZES.replace("flop_dry", "flopdry"), "p.toml: .* Did you mean 'flop_dry'"),
        ("p.toml", SIZES.replace("0.5", '"half"'), "flop_dry must be a number"),
        ("p.toml", SIZES.replace("0.5", "nan"), "finite"),
        ("p.toml", SIZES.replace("0.5", "0,5"), "not valid TOML.*line 5"),
        ("p.toml", SIZES.replace("[params]", "[parms]"), "Did you mean 'params'"),
        ("p.toml", SIZES.replace("[params]", ""), r"go under \[params\]"),
        ("p.toml", SIZES.replace("format = 1", "format = 2"), "format 2"),
        ("p.toml", SIZES.replace("street-sizing", "street_sizing"), "Did you mean 'street-sizing'"),
        ("p.toml", SIZES + 'fixed_streets = "flip"', "not 'flip'"),
        ("p.toml", 'policy = "p.toml"', "must name a built-in"),
        ("p.toml", 'policy = "math"\nparams.size = 1', "It takes none"),
        ("p.toml", "a = " + "[" * 50_000, "nested too deeply"),
        ("p.toml", "", "must name"),
        ("p.toml", "policy = \u201cmath\u201d", "p.toml: .*straight quotes"),
    ],
    ids=lambda value: value[:12],
)
def test_a_mistake_is_named(resolve, name, text, message):
    with pytest.raises(SixmaxError, match=message):
        resolve(name, text)


@pytest.mark.parametrize(
    ("name", "message"),
    [("gone.py:A", "cannot read"), ("Default", "Did you mean 'default'"), ("", "no policy")],
)
def test_a_name_that_leads_nowhere(tmp_path, name, message):
    with pytest.raises(SixmaxError, match=message):
        resolve_policy(name, tmp_path)
