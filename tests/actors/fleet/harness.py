"""Runs sixmax as its users do, in a process of its own, and looks at it from outside."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from sixmax.arena.server import arena_in_thread
from sixmax.arena.settings import ArenaSettings
from sixmax_actors.fleet import control
from sixmax_actors.fleet.releases import Releases
from sixmax_actors.policy.loader import resolve_policy
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store import Store
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_schemas.config import ReleaseLimits
from sixmax_schemas.control import GetStatus
from sixmax_schemas.errors import SixmaxError
from tests.conftest import ROOT

SIXMAX = (sys.executable, "-P", "-m", "sixmax")
# Generous, for a loaded machine. A passing test never waits it out.
PATIENCE_S = 150
TIME_SCALE = 0.05
POLICIES = Path(__file__).with_name("policies.py")
KEYS = {name: f"op_{name}_7f3a9c1e5b2d4806aa" for name in ("ann", "bob", "stranger")}


def wait_until(condition, timeout_s=PATIENCE_S):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def environment(**variables):
    own = {name: value for name, value in os.environ.items() if not name.startswith(("OPEN", "RAY_"))}
    return own | variables


def sixmax(*args, cwd, **variables):
    command = [*SIXMAX, *map(str, args)]
    return subprocess.run(command, cwd=cwd, env=environment(**variables), capture_output=True, text=True)


class Running:
    """A command and every process that it starts."""

    def __init__(self, *args, cwd, data_dir="sixmax-data", wrapper=(), **variables):
        self.cwd = cwd
        self.data = cwd / data_dir
        name = uuid.uuid4().hex
        self._out, self._err = cwd / f"{name}.out", cwd / f"{name}.err"
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                [*map(str, wrapper), *SIXMAX, *map(str, args)],
                cwd=cwd,
                env=environment(**variables),
                stdout=out,
                stderr=err,
                start_new_session=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        print(self.stderr[-5000:])

    @property
    def stdout(self):
        return self._out.read_text()

    @property
    def stderr(self):
        return self._err.read_text()

    def processes(self):
        """All in the command's session, even those that their parent has left behind."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                alive = (
                    os.getsid(process.pid) == self.process.pid and process.status() != psutil.STATUS_ZOMBIE
                )
                # A tracer ends by itself, just after the last process that it follows.
                if alive and process.name() != "strace":
                    found.append(process)
        return found

    def named(self, prefix):
        return [process for process in self.processes() if process.name().startswith(prefix)]

    def kill(self):
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.kill()
        self.process.wait()

    def workspace(self):
        return Path(self.named("raylet")[0].cwd()).parent

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def wait(self):
        return self.process.wait(PATIENCE_S)

    def wait_for(self, message):
        wait_until(lambda: self.process.poll() is not None or message in self.stderr)
        assert message in self.stderr

    def result(self):
        self.wait()
        return json.loads(self.stdout)

    def status(self):
        def answer():
            assert self.process.poll() is None, self.stderr
            with contextlib.suppress(SixmaxError):
                return control.ask(self.data, GetStatus())

        return wait_until(answer)

    def bot(self, name):
        return next(bot for bot in self.status().bots if bot.name == name)

    def play_on(self, name, hands=3):
        target = self.bot(name).hands + hands
        wait_until(lambda: self.bot(name).hands >= target)

    def scrape(self):
        return httpx.get(f"http://127.0.0.1:{self.status().metrics_port}/metrics", trust_env=False).text

    def metric(self, name, **labels):
        samples = (s for family in text_string_to_metric_families(self.scrape()) for s in family.samples)
        values = [s.value for s in samples if s.name == name and labels.items() <= s.labels.items()]
        assert values, f"there is no {name}{labels}"
        return sum(values)

    def command(self, *args):
        done = sixmax(*args, "--data-dir", self.data, cwd=self.cwd)
        assert done.returncode == 0, done.stderr
        return done.stdout


def write_policy(folder, class_name):
    """A policy file for one of the classes that take their orders from files in `folder`."""
    path = folder / f"{class_name.lower()}.toml"
    path.write_text(f'format = 1\npolicy = "{POLICIES}:{class_name}"\n[params]\nfolder = "{folder}"\n')
    return path


def play(arena, folder, bots, settings="", wrapper=(), **variables):
    """Start `sixmax play`. `bots` maps each name to its policy, and `KEYS` has a key for each name."""
    tables = (
        f'[[bots]]\nname = "{name}"\nkey_env = "VAR_{name.upper()}"\npolicy = "{policy}"\n'
        for name, policy in bots.items()
    )
    (folder / "sixmax.toml").write_text(
        f'url = "{arena.url}"\nrest_url = "{arena.rest_url}"\ntime_scale = {TIME_SCALE}\n{settings}\n'
        "[metrics]\nport = 0\n" + "".join(tables)
    )
    keys = {f"VAR_{name.upper()}": KEYS[name] for name in bots}
    return Running("play", "--json", cwd=folder, wrapper=wrapper, **keys, **variables)


def promote(data_dir, bot, configured, promoted):
    """Leave in the folder what a promotion during an earlier run would have."""
    releases = Releases({bot: resolve_policy(configured)}, {}, ReleaseLimits(), None, lambda *_: None)
    releases.start_canary(resolve_policy(promoted), bot, promote=False)
    releases.promote()
    data = DataDir(data_dir)
    with data.claim(), Store(data.store) as store:
        store.write([], [("release", releases.state)])


def open_test_arena():
    """It refuses the key of `stranger`. Its clocks leave room for a loaded machine."""
    keys = (KEYS["ann"], KEYS["bob"])
    clock_s = PATIENCE_S / TIME_SCALE
    return arena_in_thread(
        ArenaSettings(time_scale=TIME_SCALE, keys=keys, turn_s=clock_s, seat_hold_s=clock_s)
    )


def is_seated(arena, name):
    headers = {"Authorization": f"Bearer {KEYS[name]}"}
    return httpx.get(f"{arena.rest_url}/me/active-game", headers=headers, trust_env=False).json()["playing"]


def install_copy(folder):
    """The packages as an install of their own, for PYTHONPATH, that a test is free to break."""
    for package in ("sixmax", "actors/sixmax_actors", "poker/sixmax_poker", "schemas/sixmax_schemas"):
        shutil.copytree(ROOT / package, folder / Path(package).name)
    return folder


def break_install(folder):
    for path in folder.rglob("*.py"):
        path.write_text("raise SystemExit('the upgrade is broken')\n")


def assert_played_cleanly(ledger):
    assert ledger.answered > 0
    assert (ledger.missed, ledger.answered_twice, ledger.illegal) == (0, 0, 0)


@contextlib.contextmanager
def in_mid_turn(fleet):
    (fleet.cwd / "held").unlink(missing_ok=True)
    (fleet.cwd / "hold").touch()
    try:
        wait_until((fleet.cwd / "held").exists)
        yield
    finally:
        (fleet.cwd / "hold").unlink()


def stored_hands(fleet, name):
    with StoreReader(DataDir(fleet.data).store) as store:
        return list(store.hands(name))


def assert_store_is_whole(fleet, arena, name):
    hands = [stored.hand for stored in stored_hands(fleet, name)]
    assert [hand.number for hand in hands] == list(range(1, len(hands) + 1))
    # The hand that it walks in on is stored too, for the reads.
    hands = [hand for hand in hands if hand.hero_seat is not None]
    dealt = arena.ledger(KEYS[name]).hands[: len(hands)]
    assert [(hand.hand_id, hand.profit) for hand in hands] == [(hand.hand_id, hand.profit) for hand in dealt]
    return hands
