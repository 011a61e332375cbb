import json
import logging
import subprocess
import sys
from itertools import islice
from pathlib import Path

import msgspec
import pytest
from typer.testing import CliRunner

from sixmax import Engine
from sixmax.cli import app
from sixmax.simulator.fields import FIELDS, field_key, get_field
from sixmax.simulator.fields.file import field_text
from sixmax.simulator.lineup import lineups
from sixmax.simulator.sitting import play_hand, run_sitting
from sixmax.simulator.tally import Sitting
from sixmax_actors.policy.loader import resolve_policy
from sixmax_poker.cards.deck import CARD_NAMES
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.frames import HandResult
from tests.simulator.fields.test_fields import DIGESTS, digest
from tests.simulator.test_sitting import Wired

RIVAL = """
import pathlib, sixmax
pathlib.Path("ran").touch()

class Calls:
    def decide(self, snapshot):
        print("thinking")
        return sixmax.check_or_call(snapshot)

class Crashes:
    def decide(self, snapshot):
        raise KeyError("oops")
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rivals").mkdir()
    Path("rivals/rival.py").write_text(RIVAL)
    Path("rivals/rival.toml").write_text('policy = "rival.py:Calls"')


def written(*opponents, path="mine.json", **keys):
    opponents = opponents or [{"bot": "regular", "name": "regular"}]
    Path(path).write_text(json.dumps({"sixmax_field": 1, "opponents": opponents, **keys}))
    return path


def policy(name):
    return {"bot": "policy", "name": "rival", "policy": name}


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


@pytest.mark.parametrize("name", FIELDS)
def test_a_built_in_field_comes_back_whole_from_its_file(name):
    Path("mine.json").write_text(field_text(FIELDS[name]))
    assert msgspec.structs.replace(get_field("mine.json"), name=name) == FIELDS[name]


def test_a_written_field_plays_as_the_built_in_one_and_replaces_no_file():
    run("field top-5 --out mine.json")
    assert digest("mine.json") == DIGESTS["top-5"]
    with pytest.raises(SixmaxError, match="--force"):
        run("field league --out mine.json")


def test_shares_and_stacks_are_the_files():
    path = written(
        {"bot": "simple", "plays": "random", "name": "many", "share": 30, "stack_bb": [20, 40]},
        {"bot": "preset", "name": "few", "share": 10, "stack_bb": 70},
        seats=4,
        hero_stack_bb=500,
        move_probability=1,
    )
    dealt = list(islice(lineups(get_field(path), 0), 300))
    seats = [
        (bot.kind, chips) for each in dealt for bot, chips in zip(each.bots, each.stacks, strict=True) if bot
    ]
    assert set(seats) == {("many", 400), ("many", 800), ("few", 1400)}
    assert seats.count(("few", 1400)) / 1200 == pytest.approx(0.25, abs=0.04)
    assert {each.stacks[each.hero_seat] for each in dealt} == {10_000}


REGULAR = {"bot": "regular", "name": "a"}


@pytest.mark.parametrize(
    ("opponents", "keys", "message"),
    [
        ([REGULAR], {"sixmax_field": 2}, "`sixmax_field` is 2"),
        ([REGULAR], {"seets": 3}, "unknown field `seets`"),
        ([REGULAR], {"seats": 6}, "`seats`"),
        ([REGULAR], {"seats": 1, "short_probability": 0.5}, "`short_probability`"),
        ([REGULAR], {"hero_stack_bb": float("nan")}, "hero_stack_bb"),
        ([REGULAR, REGULAR], {}, "the `name` 'a'"),
        ([REGULAR] * 401, {}, "<= 400 - at `opponents`"),
        ([{"name": "a"}], {}, "missing required field `bot`"),
        ([REGULAR | {"bot": "wizard"}], {}, "opponents[0].bot"),
        (
            [REGULAR | {"name": "\x1b[2J"}],
            {},
            "`name` must be printable",
        ),
        ([REGULAR | {"share": 0}], {}, "opponents[0].share"),
        ([REGULAR | {"at_least": 3}], {"seats": 2}, "`at_least`"),
        ([REGULAR | {"style": {"bluffs": -1}}], {}, "opponents[0].style.bluffs"),
        ([REGULAR | {"style": {"opens": [0.2]}}], {}, "opponents[0].style.opens"),
        ([REGULAR | {"stack_bb": {"median": 9, "spread": 1, "least": 20, "most": 30}}], {}, "`median`"),
        ([policy("valu")], {}, "`opponents[0].policy`: there is no policy 'valu'"),
    ],
)
def test_a_mistake_is_named_by_its_key(opponents, keys, message):
    with pytest.raises(SixmaxError, match=r"^mine\.json: ") as raised:
        get_field(written(*opponents, **keys))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"sixmax_field": 1,\n"seats": 3\n"opponents": []}', "line 3 is not JSON.*opponents"),
        ('{"sixmax_field": 1, "seats": 3, "seats": 4}', "'seats' appears twice"),
        ("[]", "not a field file"),
        ("[" * 100_000, "nested too deeply"),
        (" " * 5_000_000, "limit of 4 MB"),
    ],
    ids=["comma", "twice", "other", "deep", "large"],
)
def test_a_broken_file_is_refused(text, message):
    Path("mine.json").write_text(text)
    with pytest.raises(SixmaxError, match=message):
        get_field("mine.json")


@pytest.mark.parametrize(
    "opponents",
    [
        [{"bot": "preset", "name": "a", "frequencies": [{"folds_to_bet": [0, 0, 0], "opens": [0.99] * 6}]}],
        [
            {"bot": bot, "name": bot, "style": {"calls": 0, "opens": [0] * 6}}
            for bot in ("exploiter", "careful")
        ],
        [
            {
                "bot": "winner",
                "name": "a",
                "stack_bb": [1, 100_000],
                "style": {"defends": 100, "size_sense": 5},
            }
        ],
    ],
)
def test_bots_play_legally_at_the_limits_of_their_parameters(opponents):
    assert digest(written(*opponents))


@pytest.mark.parametrize(
    "named",
    [
        "rivals/rival.py:Calls",
        "rivals/rival.toml",
        "adviser",
        {"type": "PolicySpec", "name": "rival.py:Calls", "version": "1", "source": RIVAL},
    ],
    ids=["class", "policy file", "adviser", "source"],
)
@pytest.mark.parametrize(
    "command",
    ["duel math value --field", "duel math value --guard", "demo --field", "arena --field", "field"],
)
def test_no_command_runs_code_that_was_not_trusted(named, command):
    Path("rival.py").write_text("")
    with pytest.raises(SixmaxError, match=r"opponents\[0\]\.policy"):
        run(f"{command} {written(policy(named))} --trust rival.py")
    assert not Path("ran").exists()


@pytest.mark.parametrize("sides", ["math value --trust rivals/rival.py", "rivals/rival.toml math"])
def test_a_duel_runs_a_policy_that_is_trusted_or_one_of_its_sides(sides):
    path = written(policy("rival.py:Calls"), path="rivals/field.json", seats=1)
    verdict = json.loads(run(f"duel {sides} --field {path} --hands 30 --workers 1 --json").stdout)
    assert (verdict["field"], verdict["hands"]) == (path, 30)


@pytest.mark.parametrize(
    "command", ["field", pytest.param("demo --policy math --field", marks=pytest.mark.slow)]
)
def test_an_opponent_that_prints_leaves_the_json_alone(command):
    path = written(policy("rivals/rival.toml"), seats=1)
    line = f"{command} {path} --trust rivals/rival.py --hands 5 --json"
    done = subprocess.run([sys.executable, "-m", "sixmax", *line.split()], capture_output=True, text=True)
    assert json.loads(done.stdout)["hands"] == 5 and "thinking" in done.stderr


def test_a_policy_opponent_is_shown_what_the_hero_would_be_in_its_seat_and_no_more():
    hands = 0
    for lineup in islice(lineups(get_field(written(policy("math"), seats=3)), 0), 40):
        bots = {seat: bot for seat, bot in enumerate(lineup.bots) if bot}
        for bot in bots.values():
            bot.engine = Wired("math")
        hand = play_hand(Engine("math"), lineup).hand
        for seat, bot in bots.items():
            assert list(bot.engine.last_hand.moves) == hand.moves
            assert bot.engine.last_hand.profit == hand.settle().final_stacks[seat] - lineup.stacks[seat]
            text = msgspec.json.encode(
                [f for f in bot.engine.frames if not isinstance(f, HandResult)]
            ).decode()
            shown = {card for card in range(52) if f'"{CARD_NAMES[card]}"' in text}
            assert shown - set(lineup.deal.board) == set(lineup.deal.holes[seat])
        hands += len(hand.board) == 5
    assert hands > 2


def test_a_sitting_carries_its_field_and_policies_to_a_machine_that_has_no_files():
    field = get_field(written(policy("rivals/rival.py:Calls"), seats=1), ["rivals/rival.py"])
    sitting = Sitting(resolve_policy("math"), field, 0, 0, 20)
    chips = run_sitting(sitting).raw_chips
    Path("mine.json").unlink()
    Path("rivals/rival.py").unlink()
    assert (
        run_sitting(msgspec.msgpack.decode(msgspec.msgpack.encode(sitting), type=Sitting)).raw_chips == chips
    )


def test_an_opponent_that_crashes_is_reported_once(caplog):
    field = get_field(written(policy("rivals/rival.py:Crashes"), seats=1), ["rivals/rival.py"])
    run_sitting(Sitting(resolve_policy("math"), field, 0, 0, 3))
    [warning] = [r for r in caplog.records if r.levelno == logging.WARNING and "opponent" in r.message]
    assert "'rival'" in warning.message and "oops" in warning.message


def test_a_checkpoint_knows_a_field_by_its_content():
    def reused(path):
        line = f"duel math math --field {path} --hands 30 --workers 1 --checkpoint kept.jsonl"
        return "come from the checkpoint" in run(line).stderr

    assert not reused(written(seats=1))
    assert reused(written(path="renamed.json", seats=1, summary="The same"))
    assert not reused(written(seats=2))
    path, trusted = written(policy("rivals/rival.py:Calls")), ["rivals/rival.py"]
    before = field_key(get_field(path, trusted))
    Path("rivals/rival.py").write_text(RIVAL.replace("or_call", "or_fold"))
    assert field_key(get_field(path, trusted)) != before
    assert field_key(get_field("league")) == "league"
