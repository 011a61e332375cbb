"""One `play --show --policy default` whose output nobody reads, in a folder where `value` was promoted."""

import os
import signal
from contextlib import suppress

import pytest

from sixmax.lab.replay.playback import replay
from sixmax_actors.fleet import control
from sixmax_actors.policy.loader import resolve_policy
from sixmax_actors.storage.recording import read_recording
from sixmax_schemas.control import GetStatus
from sixmax_schemas.errors import SixmaxError
from tests.actors.fleet.harness import (
    KEYS,
    TIME_SCALE,
    Running,
    open_test_arena,
    promote,
    stored_hands,
    wait_until,
)

pytestmark = pytest.mark.timeout(600)

# Both streams go to a pipe that is already full.
UNREAD = ("sh", "-c", 'exec "$@" >unread 2>&1', "sh")


@pytest.fixture
def unread_play(tmp_path):
    os.mkfifo(tmp_path / "unread")
    pipe = os.open(tmp_path / "unread", os.O_RDWR | os.O_NONBLOCK)
    with suppress(BlockingIOError):
        while True:
            os.write(pipe, b"." * 4096)
    promote(tmp_path / "sixmax-data", "bot", "default", "value")
    (tmp_path / "same.py").write_text(
        "import sixmax\nclass Same:\n    def decide(self, s):\n        return sixmax.ask_policy(s)\n"
    )
    with open_test_arena() as arena:
        (tmp_path / "sixmax.toml").write_text(
            f'url = "{arena.url}"\nrest_url = "{arena.rest_url}"\ntime_scale = {TIME_SCALE}\n'
            'decision_budget_s = 40\n[metrics]\nport = 0\n[[bots]]\nshadow = "same.py:Same"\n'
        )
        command = ("play", "--show", "--policy", "default")
        with Running(*command, cwd=tmp_path, wrapper=UNREAD, OPENPOKER_API_KEY=KEYS["ann"]) as fleet:
            yield fleet, arena.ledger(KEYS["ann"])
    os.close(pipe)


def test_unread_play_keeps_its_policy_shadow_seed_and_hands(unread_play):
    fleet, ledger = unread_play
    wait_until(lambda: (shadow := fleet.bot("bot").shadow) and shadow.turns >= 60)
    bot = fleet.bot("bot")
    assert bot.policy == resolve_policy("default").version
    assert bot.shadow.agreed == bot.shadow.turns
    os.kill(bot.pids["connection"], signal.SIGKILL)
    wait_until(lambda: fleet.bot("bot").pids.get("connection") not in (None, bot.pids["connection"]))
    fleet.play_on("bot", 10)
    metrics = fleet.scrape()
    fleet.process.terminate()
    assert fleet.wait() == 0
    # A hand can go with the actor that was killed.
    assert len(ledger.hands) - 3 <= len(stored_hands(fleet, "bot")) <= len(ledger.hands)

    recordings = sorted((fleet.data / "recordings").iterdir())
    [seed] = {next(read_recording(path, print)).seed for path in recordings}
    assert len(recordings) == 2 and seed > 2**32
    assert str(seed) not in metrics + (fleet.data / "logs" / "sixmax.log").read_text()
    turns = [turn for turn in replay(recordings[-1], None, None, print) if turn.sent]
    assert turns and all((t.record.action, t.record.amount) == (t.sent.action, t.sent.amount) for t in turns)


@pytest.mark.slow
def test_a_restart_keeps_the_command_lines_policy_and_a_later_promotion(unread_play):
    fleet, _ = unread_play

    def policy_after_a_restart():
        fleet.play_on("bot")
        pool = fleet.status().pool_pid
        fleet.command("restart")

        def restarted():
            with suppress(SixmaxError):
                return control.ask(fleet.data, GetStatus()).pool_pid not in (None, pool)

        wait_until(restarted)
        return fleet.bot("bot").policy

    assert policy_after_a_restart() == resolve_policy("default").version
    fleet.command("release", "canary", "math")
    fleet.command("release", "promote")
    assert policy_after_a_restart() == "math@1"


@pytest.mark.slow
def test_a_replacement_that_loads_an_edited_import_plays_under_a_new_version(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "own_words.py").write_text("REASON = 'old'")
    (tmp_path / "mine.py").write_text(
        "import sixmax, own_words\nclass Mine:\n"
        "    def decide(self, s):\n        return sixmax.check_or_fold(s, own_words.REASON)\n"
    )
    command = ("demo", "--hands", 10**6, "--policy", "mine.py:Mine")
    with Running(*command, cwd=tmp_path, data_dir="sixmax-demo", PYTHONPATH=str(tmp_path / "lib")) as fleet:
        fleet.play_on("bot1")
        old = fleet.bot("bot1")
        (tmp_path / "lib" / "own_words.py").write_text("REASON = 'edited'")
        os.kill(old.pids["policy"], signal.SIGKILL)
        wait_until(lambda: fleet.bot("bot1").policy != old.policy)
        fleet.play_on("bot1", 20)
        last = [record for stored in stored_hands(fleet, "bot1") for record in stored.decisions][-1]
        assert (last.intent.reason, last.policy_version) == ("edited", fleet.bot("bot1").policy)
