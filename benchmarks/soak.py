"""A season's hands with a fault about every 20, held against the arena's own count.

    python benchmarks/soak.py [--hands 26000] [--bots 5] [--kill-every 0]

Exits 1 if any check fails. The memory includes the arena, which runs in this process.
"""

import argparse
import os
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from itertools import cycle
from pathlib import Path

from fleet_memory import describe, fleet_memory_mb

from sixmax.arena.ledger import Ledger
from sixmax.arena.settings import CONNECTIONS_PER_MIN, MESSAGES_PER_S
from sixmax.cli.output import say
from sixmax.lab.practice import practice, practice_bots
from sixmax_actors.fleet import control
from sixmax_actors.fleet.run import run_fleet
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_schemas.config import Config, MetricsConfig
from sixmax_schemas.control import GetStatus, Stop
from sixmax_schemas.events import HandLearned

FAULT_EVERY_HANDS = 20
MEMORY_SAMPLES = 100
# A restart of the arena voids the hands in play, so each bot is asked for a few more than its share.
SPARE_SHARE, SPARE_HANDS = 0.03, 3
STALLED_AFTER_S = 300.0
# Below this, the first tenth is still warming up, and the growth says nothing about a leak.
FEWEST_HANDS_FOR_MEMORY = 10_000


class Watch:
    """Samples memory while every bot is in play, and kills actors if asked to."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.memory_mb: dict[int, Counter[str]] = {}
        self.kills = 0
        self._options = options
        self._folder = folder
        self._hands: Counter[str] = Counter()
        self._last_hand_at = time.monotonic()
        threading.Thread(target=self._end_a_stall, daemon=True).start()
        self._victims = cycle(("connection", "policy", "opponents", "pool"))

    def observe(self, bot: str, event: object) -> None:
        if not isinstance(event, HandLearned) or event.hand.hero_seat is None:
            return
        self._hands[bot] += 1
        self._last_hand_at = time.monotonic()
        hands, options = self._hands.total(), self._options
        if hands % max(options.hands // MEMORY_SAMPLES, 50) == 0:
            # Reading PSS takes a while, and must not hold up the supervisor.
            threading.Thread(target=self._sample, args=(hands,)).start()
        if options.kill_every and hands % options.kill_every == 0 and hands < 0.95 * options.hands:
            threading.Thread(target=self._kill, args=(bot, next(self._victims))).start()

    def _sample(self, hands: int) -> None:
        memory_mb = fleet_memory_mb()
        if max(self._hands.values()) < self._options.hands // self._options.bots:
            self.memory_mb[hands] = memory_mb
        say(f"{hands:,} hands, {memory_mb.total():,.0f} MB")

    def _end_a_stall(self) -> None:
        while time.monotonic() - self._last_hand_at < STALLED_AFTER_S:
            time.sleep(1)
        say(f"no hand for {STALLED_AFTER_S:g} s: {control.ask(self._folder, GetStatus())}")
        control.ask(self._folder, Stop(keep_seats=True))

    def _kill(self, bot: str, kind: str) -> None:
        status = control.ask(self._folder, GetStatus())
        pids = next(each.pids for each in status.bots if each.name == bot) | {"pool": status.pool_pid}
        if pid := pids.get(kind):
            os.kill(pid, signal.SIGKILL)
            self.kills += 1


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
    dealt = {hand.hand_id for hand in ledger.hands}
    found["invented"] += sum(1 for hand_id, hand in stored.items() if hand.profit and hand_id not in dealt)
    return found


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
    watch, began = Watch(options, folder), time.monotonic()
    share = int(options.hands / options.bots * (1 + SPARE_SHARE)) + SPARE_HANDS
    with practice(config, share, "league", FAULT_EVERY_HANDS) as (arena, plan):
        outcome = run_fleet(plan, say, watch.observe, restartable=False)
    ledgers = {name: arena.ledger(key) for name, key in plan.secrets.keys.items()}
    with StoreReader(DataDir(folder).store) as store:
        hands = sum((compare_hands(store, name, ledger) for name, ledger in ledgers.items()), Counter())

    def total(count: str) -> int:
        return sum(getattr(ledger, count) for ledger in ledgers.values())

    def peak(rate: str) -> int:
        return max(getattr(ledger, rate) for ledger in ledgers.values())

    faults = sum((ledger.faults for ledger in ledgers.values()), Counter())
    fallbacks = sum(bot.tally.fallbacks for bot in outcome.bots)
    early, late = early_and_late(watch.memory_mb, options.hands)
    print(
        f"{hands.total():,} hands by {options.bots} bots in {time.monotonic() - began:,.0f} s: {dict(hands)}"
    )
    print(f"{faults.total():,} faults of {len(faults)} kinds, and {watch.kills} actors killed")
    print(f"{total('offered'):,} turns: {total('excused')} could not be answered, {fallbacks} fell back")
    print(f"{early.total():,.0f} MB after the first tenth: {describe(early)}")
    print(f"{late.total():,.0f} MB at the end: {describe(late)}")
    limits = {
        "bots that failed": (sum(bot.status().state != "stopped" for bot in outcome.bots), 0),
        "hands short of the number asked": (max(0, options.hands - hands.total()), 0),
        "bots that stalled": (sum(bot.tally.hands < share for bot in outcome.bots), 0),
        "turns missed": (total("missed"), 0),
        "turns answered twice": (total("answered_twice"), 0),
        "illegal actions": (total("illegal"), 0),
        "hands lost, mispriced or invented": (hands["lost"] + hands["mispriced"] + hands["invented"], 0),
        "messages a second": (peak("peak_messages_per_s"), MESSAGES_PER_S),
        "connections a minute": (peak("peak_connections_per_min"), CONNECTIONS_PER_MIN),
    }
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
    parser.add_argument("--kill-every", type=int, default=0, help="also kill an actor every so many hands")
    parser.add_argument("--data-dir", type=Path, help="an empty folder, to keep the run's data")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if soak(options, options.data_dir or Path(scratch)) else 1)


if __name__ == "__main__":
    main()
