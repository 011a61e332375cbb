"""How `stats` and `report` grow from one season of hands to ten: time, memory and the size of the page.

    python benchmarks/scale.py [--season 26000]

The default policy plays a sample, which is repeated with new hand ids and new opponents and shared among
five bots. Each command then runs in a process of its own, two at a time. Exits 1 if a target is missed.
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sixmax import Engine
from sixmax.lab.histories.phh_writer import format_hand, is_exportable
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.sitting import Played, play_hand
from sixmax_actors.policy.default import DefaultPolicy
from sixmax_actors.storage import tables
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store import Entry, Store
from sixmax_schemas.events import HandLearned
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.reads import ModelUpdate

SAMPLE_HANDS = 500
BOTS = 5
SECONDS_A_HAND = 14 * 24 * 3600 / 26_000
MOST_GROWTH = 12.5
MOST_MEMORY_MB = 1000
MOST_PAGE_MB = 10

# A process starts with its parent's peak memory, so each command gets a small parent.
METER = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-P", "-m", "sixmax", *sys.argv[1:]], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


class Cost(NamedTuple):
    cpu_s: float
    memory_mb: float
    output: str


class History:
    """The same hands in a store and in a PHH file, which both grow."""

    def __init__(self, folder: Path) -> None:
        self.store, self.phh = DataDir(folder).store, folder / "hands.phhs"
        self.hands = 0
        engine = Engine(DefaultPolicy(effort=0.1))
        played = (play_hand(engine, lineup) for lineup in lineups(get_field("league"), 0, None))
        self._sample: list[Played] = list(islice((p for p in played if is_exportable(p.seen)), SAMPLE_HANDS))

    def grow_to(self, hands: int) -> None:
        numbers, self.hands = range(self.hands, hands), hands
        with Store(self.store) as store, self.phh.open("a", encoding="utf-8") as phh:
            for start in range(0, len(numbers), SAMPLE_HANDS):
                batch = {n: self._hand(n) for n in numbers[start : start + SAMPLE_HANDS]}
                phh.writelines(format_hand(hand, n + 1) for n, hand in batch.items())
                store.write(
                    Entry(_bot(n), 1.79e9 + n * SECONDS_A_HAND, HandLearned(hand, ModelUpdate(0, ())))
                    for n, hand in batch.items()
                )
        self._add_decisions(numbers)

    def _hand(self, number: int) -> FinishedHand:
        lap, index = divmod(number, SAMPLE_HANDS)
        hand = self._sample[index].seen
        players = tuple(
            replace(p, name=_bot(number) if p.seat == hand.hero_seat else f"{p.name}-{lap}")
            for p in hand.players
        )
        return replace(hand, hand_id=f"hand-{number}", players=players, season=1 + number // 26_000)

    def _add_decisions(self, numbers: range) -> None:
        """Straight into the table, so that each is compressed once and not on every lap."""
        with closing(sqlite3.connect(self.store)) as db, db:
            blobs = [[tables.encode(record) for record in played.records] for played in self._sample]
            for n in numbers:
                for turn, blob in enumerate(blobs[n % SAMPLE_HANDS]):
                    row = {"bot": _bot(n), "hand_id": f"hand-{n}", "turn_token": str(turn), "data": blob}
                    tables.insert(db, "decisions", row)


def _bot(number: int) -> str:
    return f"bot{number // SAMPLE_HANDS % BOTS + 1}"


def measure(arguments: tuple[object, ...]) -> Cost:
    done = subprocess.run([sys.executable, "-c", METER, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    output, _, last_line = done.stdout.rstrip().rpartition("\n")
    cpu_s, peak_bytes = map(float, last_line.split())
    return Cost(cpu_s, peak_bytes / 1e6, output)


def measure_all(history: History, page: Path) -> dict[str, Cost]:
    commands = {
        "report": ("report", "--data-dir", history.store.parent, "--out", page),
        "stats, store": ("stats", history.store, "--json"),
        "stats, PHH": ("stats", history.phh, "--json"),
    }
    with ThreadPoolExecutor(2) as pool:
        costs = dict(zip(commands, pool.map(measure, commands.values()), strict=True))
    assert f"after {history.hands:,} hands" in page.read_text(encoding="utf-8")
    for name in ("stats, store", "stats, PHH"):
        players = json.loads(costs[name].output)
        counted = sum(players.get(f"bot{n + 1}", {}).get("hands", 0) for n in range(BOTS))
        assert counted == history.hands, f"{name} counted {counted} hands"
    print(f"{history.hands:,} hands, {len(players):,} players", file=sys.stderr)
    return costs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--season", type=int, default=26_000, help="hands in one season")
    season = parser.parse_args().season
    # The first size stands for start-up, which would otherwise flatter the growth.
    sizes = (season // 100, season, 10 * season)
    costs, pages_mb = [], []
    with tempfile.TemporaryDirectory() as folder:
        history, page = History(Path(folder)), Path(folder, "report.html")
        for hands in sizes:
            history.grow_to(hands)
            if not costs:
                measure_all(history, page)  # Fills the caches of compiled code and fonts.
            costs.append(measure_all(history, page))
            pages_mb.append(page.stat().st_size / 1e6)
        store_mb = history.store.stat().st_size / 1e6

    met = pages_mb[-1] < MOST_PAGE_MB
    print(f"{'':14}{'start-up':>10}{f'{sizes[1]:,} hands':>20}{f'{sizes[2]:,} hands':>20}{'growth':>8}")
    for name in costs[0]:
        start, one, ten = (each[name] for each in costs)
        growth = (ten.cpu_s - start.cpu_s) / (one.cpu_s - start.cpu_s)
        met &= growth <= MOST_GROWTH and ten.memory_mb < MOST_MEMORY_MB
        cells = "".join(f"{cost.cpu_s:10.1f} s{cost.memory_mb:5.0f} MB" for cost in (one, ten))
        print(f"{name:14}{start.cpu_s:8.1f} s{cells}{growth:7.1f}x")
    print(f"{'page':24}{pages_mb[1]:17.2f} MB{pages_mb[2]:17.2f} MB\n{'store':44}{store_mb:17.0f} MB")
    print(
        f"Times are CPU time, and growth leaves out start-up. Targets: growth of at most {MOST_GROWTH}x, "
        f"under {MOST_MEMORY_MB} MB, a page under {MOST_PAGE_MB} MB: {'met' if met else 'MISSED'}."
    )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
