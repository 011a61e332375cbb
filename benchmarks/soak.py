"""A season's hands with a fault about every 20, held against the arena's own count.

    python benchmarks/soak.py [--hands 26000] [--bots 5] [--kill-every 500] [--supervisor-kills 3]

The arena runs in this process, and the fleet is a `sixmax play` of its own. Exits 1 if any check fails.
"""

import argparse
import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import count, cycle
from pathlib import Path

import msgspec
import rtoml
from fleet_memory import describe, fleet_memory_mb

from sixmax.arena.faults import RANDOM_FAULTS
from sixmax.arena.ledger import Ledger
from sixmax.arena.server import Arena
from sixmax.arena.settings import CONNECTIONS_PER_MIN, MESSAGES_PER_S
from sixmax.cli.output import say
from sixmax.lab.practice import TIME_SCALE, practice, practice_bots
from sixmax.lab.report.winnings import StoredBooks
from sixmax_actors.fleet import control
from sixmax_actors.fleet.plan import Plan
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_schemas.config import Config, MetricsConfig
from sixmax_schemas.control import FleetStatus, GetStatus, Stop, StopBot
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import Standing

FAULT_EVERY_HANDS = 20
MEMORY_SAMPLES = 100
STALLED_AFTER_S = 300.0
# Below this, the first tenth is still warming up, and the growth says nothing about a leak.
FEWEST_HANDS_FOR_MEMORY = 10_000
# Below this, a bot may not have drawn every fault, or met the moment for each.
FEWEST_HANDS_FOR_ALL_FAULTS = 5_000


class Operator:
    """Runs the fleet until each bot has had its share of hands, and meanwhile kills and measures it."""

    def __init__(self, options: argparse.Namespace, arena: Arena, plan: Plan) -> None:
        self.share = -(-options.hands // options.bots)
        self.memory_mb: dict[int, Counter[str]] = {}
        self.kills: Counter[str] = Counter()
        self.failed_bots: set[str] = set()
        self._options, self._arena, self._plan = options, arena, plan
        self._finished: set[str] = set()
        self._victims = cycle(("connection", "policy", "opponents", "pool", "connection"))
        self._kill_times = count(options.kill_every, options.kill_every)
        self._next_kill = next(self._kill_times) or float("inf")
        # A new supervisor would hide a leak, so a run that judges memory has these kills early.
        span = options.hands // 20 if options.hands >= FEWEST_HANDS_FOR_MEMORY else options.hands
        kills = options.supervisor_kills
        self._supervisor_kills = [span * n // (kills + 1) for n in range(1, kills + 1)]
        self._next_sample = 0
        self._fleet = self._start()

    def run(self) -> int:
        """Returns the last supervisor's exit status."""
        hands, last_hand_at = 0, time.monotonic()
        try:
            while self._fleet.poll() is None and time.monotonic() - last_hand_at < STALLED_AFTER_S:
                time.sleep(0.25)
                if (dealt := sum(self._dealt().values())) > hands:
                    hands, last_hand_at = dealt, time.monotonic()
                with contextlib.suppress(SixmaxError):
                    self._tend(control.ask(self._plan.folder, GetStatus()), hands)
            if self._fleet.poll() is None:
                say(f"no hand for {STALLED_AFTER_S:g} s: {control.ask(self._plan.folder, GetStatus())}")
        finally:
            self._fleet.kill()
        return self._fleet.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        config, path = self._plan.config, self._plan.folder / "sixmax.toml"
        path.write_text(rtoml.dumps(msgspec.json.decode(msgspec.json.encode(config)), none_value=None))
        keys = {bot.key_env: self._plan.secrets.keys[bot.name] for bot in config.bots}
        # The owner's heartbeat must not hear from a test.
        variables = os.environ | keys | {config.heartbeat_url_env: ""}
        command = [sys.executable, "-P", "-m", "sixmax", "play", "--config", path]
        with (self._plan.folder / "output").open("ab") as output:
            return subprocess.Popen(command, env=variables, stdout=output, stderr=output)

    def _dealt(self) -> dict[str, int]:
        return {name: len(self._arena.ledger(key).hands) for name, key in self._plan.secrets.keys.items()}

    def _tend(self, status: FleetStatus, hands: int) -> None:
        self.failed_bots |= {bot.name for bot in status.bots if bot.state == "failed"}
        finished = {name for name, dealt in self._dealt().items() if dealt >= self.share} | self.failed_bots
        for name in finished - self._finished:
            control.ask(self._plan.folder, Stop() if len(finished) == len(status.bots) else StopBot(name))
            self._finished.add(name)
        if len(finished) == len(status.bots):
            return
        if (
            self._supervisor_kills
            and hands >= self._supervisor_kills[0]
            and any(b.hands for b in status.bots)
        ):
            del self._supervisor_kills[0]
            self._fleet.kill()
            self._fleet.wait()
            self.kills["supervisor"] += 1
            self._fleet = self._start()
        elif hands >= self._next_kill:
            self._next_kill = next(self._kill_times)
            self._kill_an_actor(status)
        elif hands >= self._next_sample and not finished:
            self._next_sample = hands + max(self._options.hands // MEMORY_SAMPLES, 50)
            self.memory_mb[hands] = fleet_memory_mb(self._fleet.pid)
            say(f"{hands:,} hands, {self.memory_mb[hands].total():,.0f} MB")

    def _kill_an_actor(self, status: FleetStatus) -> None:
        playing = [bot for bot in status.bots if bot.name not in self._finished]
        bot, kind = playing[self.kills.total() % len(playing)], next(self._victims)
        if pid := (bot.pids | {"pool": status.pool_pid}).get(kind):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
                self.kills[kind] += 1


def compare_hands(store: StoreReader, bot: str, ledger: Ledger) -> Counter[str]:
    stored = {
        s.hand.hand_id: s.hand for s in store.hands(bot, decisions=False) if s.hand.hero_seat is not None
    }
    unfinished = {stored.event.hand_id for stored in store.unfinished_hands(bot)}
    found: Counter[str] = Counter()
    for hand in ledger.hands:
        if hand.hand_id in stored and stored[hand.hand_id].profit is not None:
            found["priced" if stored[hand.hand_id].profit == hand.profit else "mispriced"] += 1
        elif hand.hand_id in stored or hand.hand_id in unfinished:
            found["unpriced"] += 1
        else:
            found["lost" if hand.seen else "never shown to the bot"] += 1
            if hand.seen:
                say(f"{bot} lost hand {hand.hand_id}")
    dealt = {hand.hand_id for hand in ledger.hands}
    found["invented"] += sum(1 for hand_id, hand in stored.items() if hand.profit and hand_id not in dealt)
    return found


def counted_by_the_score(store: StoreReader, bot: str) -> int:
    """The hands that the store lacks, and that the report counts all the same."""
    books = StoredBooks(store.events(Standing, bot))
    stretches = [each for stored in store.hands(bot, decisions=False) for each in books.count(stored.hand)]
    return sum(each.gap.missed for each in (*stretches, *books.close()) if each.gap)


def early_and_late(samples: dict[int, Counter[str]], hands: int) -> list[Counter[str]]:
    """Just after the first tenth, and at the end; each the median of three samples."""
    later = [memory_mb for at, memory_mb in sorted(samples.items()) if at >= hands / 10] or [Counter()]
    return [sorted(three, key=Counter.total)[len(three) // 2] for three in (later[:3], later[-3:])]


def soak(options: argparse.Namespace, folder: Path) -> bool:
    config = Config(
        bots=practice_bots(options.bots, options.policy),
        seed=options.seed,
        equity_workers=options.equity_workers,
        disk_limit_mb=200,
        metrics=MetricsConfig(port=0),
        data_dir=str(folder),
    )
    began = time.monotonic()
    folder.mkdir(parents=True, exist_ok=True)
    with practice(config, options.hands, "league", FAULT_EVERY_HANDS, options.time_scale) as (arena, plan):
        operator = Operator(options, arena, plan)
        exit_status = operator.run()
    if exit_status:
        say((folder / "output").read_text()[-2000:])
    ledgers = {name: arena.ledger(key) for name, key in plan.secrets.keys.items()}
    with StoreReader(DataDir(folder).store) as store:
        hands = sum((compare_hands(store, name, ledger) for name, ledger in ledgers.items()), Counter())
        counted = sum(counted_by_the_score(store, name) for name in ledgers)
        fallbacks = sum(record.rung != "policy" for stored in store.hands() for record in stored.decisions)

    def total(count: str) -> int:
        return sum(getattr(ledger, count) for ledger in ledgers.values())

    def peak(rate: str) -> int:
        return max(getattr(ledger, rate) for ledger in ledgers.values())

    faults = sum((ledger.faults for ledger in ledgers.values()), Counter())
    early, late = early_and_late(operator.memory_mb, options.hands)
    print(
        f"{hands.total():,} hands by {options.bots} bots in {time.monotonic() - began:,.0f} s: {dict(hands)}"
    )
    print(f"of those never shown, the report counts {counted} by the venue's own count")
    print(f"{faults.total():,} faults of {len(faults)} kinds, and killed: {dict(operator.kills)}")
    print(f"{total('offered'):,} turns: {total('excused')} could not be answered, {fallbacks} fell back")
    print(f"{early.total():,.0f} MB after the first tenth: {describe(early)}")
    print(f"{late.total():,.0f} MB at the end: {describe(late)}")
    limits = {
        "bots that failed": (len(operator.failed_bots), 0),
        "the fleet's exit status": (abs(exit_status), 0),
        "kills of the supervisor not made": (options.supervisor_kills - operator.kills["supervisor"], 0),
        "hands short of the number asked": (max(0, options.hands - hands.total()), 0),
        "bots that stalled": (sum(len(ledger.hands) < operator.share for ledger in ledgers.values()), 0),
        "turns missed": (total("missed"), 0),
        "turns answered twice": (total("answered_twice"), 0),
        "illegal actions": (total("illegal"), 0),
        "hands lost, mispriced or invented": (hands["lost"] + hands["mispriced"] + hands["invented"], 0),
        "messages a second": (peak("peak_messages_per_s"), MESSAGES_PER_S),
        "connections a minute": (peak("peak_connections_per_min"), CONNECTIONS_PER_MIN),
    }
    if hands.total() >= FEWEST_HANDS_FOR_ALL_FAULTS:
        limits["kinds of fault that never struck"] = (len(set(RANDOM_FAULTS) - faults.keys()), 0)
    if hands.total() >= FEWEST_HANDS_FOR_MEMORY and early:
        limits["memory growth, %"] = (round(100 * (late.total() / early.total() - 1), 1), 9.9)
    for name, (value, most) in limits.items():
        print(f"{'ok  ' if value <= most else 'FAIL'} {name}: {value} (at most {most})")
    return all(value <= most for value, most in limits.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--hands", type=int, default=26_000, help="over all the bots")
    parser.add_argument("--bots", type=int, default=5)
    parser.add_argument("--equity-workers", type=int, default=2)
    parser.add_argument("--policy", default="default")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--kill-every", type=int, default=500, help="hands between kills of an actor; 0 for none"
    )
    parser.add_argument("--supervisor-kills", type=int, default=3, help="with SIGKILL, each with a new start")
    parser.add_argument(
        "--time-scale", type=float, default=TIME_SCALE, help="raise it to slow every clock, on a busy machine"
    )
    parser.add_argument("--data-dir", type=Path, help="an empty folder, to keep the run's data")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if soak(options, options.data_dir or Path(scratch)) else 1)


if __name__ == "__main__":
    main()
