"""The policies that the manual shows, now and in the last release, play without a fault."""

import re

import pytest

from sixmax import Engine
from sixmax_actors.policy.sizing import legal_raise, pot_total
from tests import manual
from tests.actors.policy.spots import random_frames
from tests.actors.storage.released import V1
from tests.conftest import ROOT

SHOWN = {
    block.file_name: block.text
    for block in manual.blocks(ROOT / "docs" / "policies.md")
    if block.language == "python" and block.file_name
}
SOURCES = SHOWN | {"released.py": (V1 / "my_bot.py").read_text()}


def played(folder, file, hands):
    (folder / file).write_text(SOURCES[file])
    engine = Engine(f"{folder / file}:{re.search(r'class ([A-Za-z]+)', SOURCES[file])[1]}")
    records = [record for frame in random_frames(hands) if (record := engine.apply(frame))]
    assert {(record.rung, record.violations) for record in records} == {("policy", ())}
    return records


@pytest.mark.parametrize("file", SOURCES)
def test_it_plays(tmp_path, file):
    played(tmp_path, file, 15)


def test_the_chart_policy_is_short_and_keeps_to_its_rules(tmp_path):
    assert len(SHOWN["chart.py"].splitlines()) < 30
    opens, river_bets = set(), 0
    for record in played(tmp_path, "chart.py", 150):
        turn = record.snapshot
        if not turn.board and turn.pot == 30 and turn.bet + turn.stack > 60 and "raise" in turn.legal:
            opens.add(record.action)
        if not turn.board and turn.bet + turn.to_call == 20 and "raise" in turn.legal:
            assert record.action != "call"
        if turn.street == "river" and not turn.to_call and record.action != "check":
            river_bets += 1
            sizes = [legal_raise(turn, pot_total(turn, size)) for size in (0.5, 1.25)]
            assert (record.action, record.amount) in sizes
    assert opens == {"fold", "raise"} and river_bets > 5
