"""The manual's tables say what the code does."""

import inspect
import pkgutil
import re
import sqlite3
import tomllib
from contextlib import closing
from functools import reduce

import msgspec
import yaml

import sixmax
from docs import reference_tables
from sixmax.lab.study.stats import PlayerStats
from sixmax_actors.fleet.config import setting_names
from sixmax_actors.storage.tables import MIGRATIONS, migrate
from sixmax_actors.support.textfile import MB
from sixmax_schemas.config import Config
from sixmax_schemas.recording import OwnLine
from tests.conftest import ROOT

VERSIONS = {
    "Model file": "sixmax_schemas.model:MODEL_VERSION",
    "Config": "sixmax_schemas.config:CONFIG_VERSION",
    "Policy file": "sixmax_actors.policy.params:FORMAT",
    "Reads": "sixmax_poker.model.profile:ROW_FORMAT",
    "Recording": "sixmax_schemas.recording:RECORDING_VERSION",
    "Approved decisions": "sixmax.lab.replay.approval:FORMAT",
    "Duel checkpoint": "sixmax.lab.duel.checkpoint:FORMAT",
    "Season checkpoint": "sixmax.lab.season.checkpoint:FORMAT",
}
LIMITS = {
    "Bots in a config": "sixmax_actors.fleet.config:MOST_BOTS",
    "Bots in a demo": "sixmax.cli.play:MOST_DEMO_BOTS",
    "Equity workers": "sixmax_schemas.config:MOST_EQUITY_WORKERS",
    "Opponents in an equity question": "sixmax_poker.equity.spot:MAX_OPPONENTS",
    "Characters in a range": "sixmax_poker.cards.ranges:MAX_RANGE_TEXT",
    "Decisions in a solver's betting tree, not counting cards": "sixmax_poker.solver.tree:MAX_NODES",
    "A solver's stack, in pots": "sixmax.solver:MAX_STACK_TO_POT",
    "A solver's iterations": "sixmax.solver:MAX_ITERATIONS",
    "Trials in a policy's equity request": "sixmax_actors.policy.checks:MAX_TRIALS",
    "A policy's requests in one turn": "sixmax_actors.policy.driver:MAX_REQUESTS",
    "Sizes in one of `default`'s lists": "sixmax_actors.policy.steering:MOST_SIZES",
    "Lines that a policy prints in one turn": "sixmax_actors.policy.output:MOST_LINES",
    "Bytes in a policy's intent": "sixmax_actors.policy.checks:MAX_INTENT_BYTES",
    "Sittings in a duel": "sixmax.lab.duel.pairing:MOST_SITTINGS",
    "Seasons in one run": "sixmax.cli.season:MOST_SEASONS",
    "Hands that `clone` and `refit` learn from": "sixmax.lab.clone.hands:MOST_HANDS",
    "Candidates in a tune": "sixmax.lab.duel.tune:MOST_CANDIDATES",
    "A config file": "sixmax_actors.fleet.config:MAX_CONFIG_BYTES",
    "Dotted parts in a TOML key": "sixmax_actors.support.toml:MAX_KEY_PARTS",
    "A frame from the server": "sixmax_actors.connection.wire:MAX_FRAME_BYTES",
    "A line of a recording": "sixmax_actors.storage.recording:_LONGEST_LINE",
    "Characters in one PHH hand": "sixmax.lab.histories.phh:MAX_HAND_CHARS",
    "Opponents that a bot remembers": "sixmax_poker.model.opponent_model:MAX_OPPONENTS",
    "Incidents in the store": "sixmax_actors.storage.store:INCIDENTS_KEPT",
    "Hands in memory while the disk takes none": "sixmax_actors.storage.backlog:MOST_WAITING",
    "Bots with a tab in the report": "sixmax.lab.report.page:MAX_BOT_TABS",
}


def table(heading, page="reference"):
    """The rows of the table whose first column has this heading, by their first cell."""
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    (body,) = re.findall(rf"(?m)^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", text)
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in body.splitlines())
    return {first.strip("`"): rest for first, *rest in rows}


def quoted(cell):
    return re.findall("`(.*?)`", cell)


def test_commands_and_metrics():
    page = reference_tables.PAGE.read_text(encoding="utf-8")
    assert page == reference_tables.refreshed(page), "run `python -m docs.reference_tables`"


def test_settings_and_their_defaults():
    def default(name):
        section = Config().bots[0] if name.startswith("bots.") else Config()
        return reduce(getattr, name.removeprefix("bots.").split("."), section)

    shown = {
        name: tomllib.loads(f"value = {cell.strip('`')}")["value"] if cell else None
        for name, (cell, _) in table("Setting").items()
    }
    assert shown == {name: default(name) for name in setting_names()}


def test_environment_variables():
    sources = (
        path for folder in ("sixmax", "actors", "poker", "schemas") for path in (ROOT / folder).rglob("*.py")
    )
    pattern = r'"((?:SIXMAX|OPENPOKER|OPENAI)_[A-Z_]+)"'
    read = {name for path in sources for name in re.findall(pattern, path.read_text(encoding="utf-8"))}
    by_platformdirs = {"XDG_CACHE_HOME", "XDG_STATE_HOME"}
    assert {name for names in table("Variable") for name in names.split("`, `")} == read | by_platformdirs


def test_versions_of_stored_formats():
    versions = {name: pkgutil.resolve_name(constant) for name, constant in VERSIONS.items()}
    assert {name: int(row[0]) for name, row in table("Format").items()} == versions | {
        "Store": len(MIGRATIONS)
    }


def test_tables_of_the_store_and_lines_of_a_recording():
    with closing(sqlite3.connect(":memory:")) as db:
        migrate(db, 0)
        columns = {
            name: [column[1] for column in db.execute(f"PRAGMA table_info({name})")]
            for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        }
    assert {name: quoted(row[0]) for name, row in table("Table").items()} == columns
    assert table("`type`").keys() == {line.__struct_config__.tag for line in OwnLine.__subclasses__()}


def test_public_names_signatures_and_attributes():
    calls, types = {call.partition("(")[0]: call for call in table("Function or class")}, table("Type")
    assert sorted([*calls, *types]) == sorted(sixmax.__all__)
    for name, call in calls.items():
        parameters = inspect.signature(getattr(sixmax, name)).parameters.values()
        assert call == f"{name}{inspect.Signature([p.replace(annotation=p.empty) for p in parameters])}"
    for name, (_, attributes) in types.items():
        if isinstance(kind := getattr(sixmax, name), type(msgspec.Struct)):
            properties = [key for key, value in vars(kind).items() if isinstance(value, property)]
            assert quoted(attributes) == [*kind.__struct_fields__, *properties]


def test_limits():
    shown = {
        name: int(limit.removesuffix(" MB").replace(",", "")) * (MB if limit.endswith("MB") else 1)
        for name, (limit, _) in table("What").items()
    }
    assert shown == {name: pkgutil.resolve_name(constant) for name, constant in LIMITS.items()}


def test_alerts():
    groups = yaml.safe_load((ROOT / "deploy" / "prometheus" / "alerts.yml").read_text())["groups"]
    severities = {
        rule["alert"]: rule["labels"]["severity"]
        for group in groups
        for rule in group["rules"]
        if "alert" in rule
    }
    assert {name: row[0] for name, row in table("Alert", "monitoring").items()} == severities


def test_the_counts_of_stats():
    counts = table("Count", "results")
    chances = {name for _, out_of in counts.values() for name in quoted(out_of)}
    assert {*counts, *chances} == set(PlayerStats.__struct_fields__)
