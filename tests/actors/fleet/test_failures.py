"""From `status` to the traceback of a policy that fails, as a shadow and as a canary."""

import shlex

import pytest

from sixmax_actors.fleet.telemetry.status import BotTotals
from sixmax_schemas.events import ShadowDecided
from tests.actors.fleet.harness import KEYS, POLICIES, open_test_arena, play, sixmax, wait_until

CHART = f"""\
import logging, sixmax
class Chart:
    def decide(self, snapshot):
        print("thinking of", "{KEYS["ann"][:9]}" + "{KEYS["ann"][9:]}")
        logging.getLogger(__name__).info("in %s", snapshot.position)
        return {{}}["BB"]
"""


def test_the_last_few_errors_are_kept_and_counted():
    totals = BotTotals()
    for hand, error in enumerate("abacda"):
        totals.count(ShadowDecided(str(hand), "", "p@1", None, error))
    assert [(f.error, f.turns, f.hand_id) for f in totals.failures] == [
        ("c", 1, "3"),
        ("d", 1, "4"),
        ("a", 3, "5"),
    ]


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_a_planted_key_error_is_found_from_status_in_two_commands(tmp_path):
    (tmp_path / "chart.py").write_text(CHART)
    bots = {"ann": f"{POLICIES}:Folder"}
    with open_test_arena() as arena, play(arena, tmp_path, bots, "decision_budget_s = 40") as fleet:
        fleet.play_on("ann", 1)
        fleet.command("release", "shadow", "chart.py:Chart")
        wait_until(lambda: fleet.bot("ann").failures)
        fleet.command("release", "canary", "chart.py:Chart")
        wait_until(lambda: len(fleet.bot("ann").failures) == 2 and not fleet.status().canary)
        status = fleet.command("status")
        print(status)
        fleet.process.terminate()
        assert fleet.wait() == 0

    error = "chart.py:6: KeyError: 'BB'"
    commands = [shlex.split(line) for line in status.splitlines() if "sixmax replay" in line]
    assert status.count(error) == 2 and ["--shadow" in words for words in commands] == [True, False]
    log, printed = ((fleet.data / "logs" / name).read_text() for name in ("sixmax.log", "policy.log"))
    assert sixmax("report", "--out", "r.html", cwd=tmp_path).returncode == 0
    assert (tmp_path / "r.html").read_text().count("chart.py:6: KeyError") >= 2
    for words, who in zip(commands, ("chart.py:Chart (shadow)", "chart.py:Chart"), strict=True):
        hand_id = words[words.index("--hand") + 1]
        replayed = sixmax(*words[1:], cwd=tmp_path).stdout
        assert 'File "chart.py", line 6, in decide' in replayed and replayed.endswith("KeyError: 'BB'\n")
        assert f"in hand {hand_id}: {error}" in log
        for line in ("thinking of ****", "INFO in ", "Traceback"):
            assert f"ann {who} {hand_id}: {line}" in printed
    assert KEYS["ann"] not in printed
