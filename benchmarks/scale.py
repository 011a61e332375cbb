"""How the commands that read hands grow from one season to ten: time, memory and the size of the page.

    python benchmarks/scale.py [--season 26000] [--keep FOLDER] [--only NAME]...

The default policy plays a sample, which is repeated with new hand ids and new opponents and shared among
five bots. One opponent comes back in every tenth repeat. Each command then runs in a process of its own.
Exits 1 if a target is missed.
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from uuid import NAMESPACE_OID, uuid5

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
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_schemas.events import HandLearned
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.reads import ModelUpdate

SAMPLE_HANDS = 500
BOTS = 5
SECONDS_A_HAND = 14 * 24 * 3600 / 26_000
REGULAR = "regular"
NO_READS = ModelUpdate(0, ())
# Ten times, and a tenth for noise.
MOST_GROWTH = 11
MOST_LOOK_UP_TO_HELP = 1.5
LOOK_UPS = ("hands ID", "opponents NAME")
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


class Sample:
    def __init__(self) -> None:
        engine = Engine(DefaultPolicy(effort=0.1))
        played = (play_hand(engine, lineup) for lineup in lineups(get_field("league"), 0, None))
        self.played: list[Played] = list(islice((p for p in played if is_exportable(p.seen)), SAMPLE_HANDS))
        hands = [each.seen for each in self.played]
        names = Counter(p.name for hand in hands for p in hand.players if p.seat != hand.hero_seat)
        [(self._regular, _)] = names.most_common(1)
        model = OpponentModel()
        for number in range(SAMPLE_HANDS):
            model.learn(self.hand(number))
        self.reads = ModelUpdate(0, model.state().rows)

    def hand(self, number: int) -> FinishedHand:
        lap, index = divmod(number, SAMPLE_HANDS)
        hand = self.played[index].seen

        def name(player: HandPlayer) -> str:
            if player.seat == hand.hero_seat:
                return _bot(number)
            return REGULAR if player.name == self._regular and lap % 10 == 0 else f"{player.name}-{lap}"

        players = tuple(replace(player, name=name(player)) for player in hand.players)
        return replace(hand, hand_id=_hand_id(number), players=players, season=1 + number // 26_000)


class History:
    """The same hands in a store and in a PHH file."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.store, self.phh, self.page = DataDir(folder).store, folder / "hands.phhs", folder / "report.html"
        Store(self.store).close()
        with closing(sqlite3.connect(self.store)) as db:
            (self.hands,) = db.execute("SELECT count(*) FROM hands").fetchone()

    def grow_to(self, hands: int, sample: Sample) -> None:
        numbers, self.hands = range(self.hands, hands), hands
        with Store(self.store) as store, self.phh.open("a", encoding="utf-8") as phh:
            for start in range(0, len(numbers), SAMPLE_HANDS):
                batch = {n: sample.hand(n) for n in numbers[start : start + SAMPLE_HANDS]}
                phh.writelines(format_hand(hand, n + 1) for n, hand in batch.items())
                store.write(
                    Entry(
                        _bot(n),
                        1.79e9 + n * SECONDS_A_HAND,
                        HandLearned(hand, NO_READS if n else sample.reads),
                    )
                    for n, hand in batch.items()
                )
        self._add_decisions(numbers, sample)

    def _add_decisions(self, numbers: range, sample: Sample) -> None:
        """Straight into the table, so that each is compressed once and not on every lap."""
        with closing(sqlite3.connect(self.store)) as db, db:
            blobs = [[tables.encode(record) for record in played.records] for played in sample.played]
            for n in numbers:
                for turn, blob in enumerate(blobs[n % SAMPLE_HANDS]):
                    row = {"bot": _bot(n), "hand_id": _hand_id(n), "turn_token": str(turn), "data": blob}
                    tables.insert(db, "decisions", row)


def _bot(number: int) -> str:
    return f"bot{number // SAMPLE_HANDS % BOTS + 1}"


def _hand_id(number: int) -> str:
    """In no order, as at the venue: that is what makes an index slow to check."""
    return str(uuid5(NAMESPACE_OID, str(number)))


def measure(arguments: tuple[object, ...]) -> Cost:
    done = subprocess.run([sys.executable, "-c", METER, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    output, _, last_line = done.stdout.rstrip().rpartition("\n")
    cpu_s, peak_bytes = map(float, last_line.split())
    return Cost(cpu_s, peak_bytes / 1e6, output)


def commands(history: History) -> dict[str, tuple[object, ...]]:
    data = ("--data-dir", history.store.parent)
    return {
        "--help": ("--help",),
        "hands ID": ("hands", _hand_id(100)[:8], *data),
        "opponents NAME": ("opponents", REGULAR, *data),
        "hands --sort": ("hands", "--sort", "lost", *data),
        "opponents": ("opponents", *data),
        "stats, store": ("stats", history.store, "--json"),
        "stats, PHH": ("stats", history.phh, "--json"),
        "leaks": ("leaks", history.store, "--json"),
        "report": ("report", *data, "--out", history.page),
    }


def least_cost(name: str, history: History) -> Cost:
    """A short run is repeated, since noise only adds to it."""
    costs = [measure(commands(history)[name])]
    while len(costs) < 3 and sum(cost.cpu_s for cost in costs) < 10:
        costs.append(measure(commands(history)[name]))
    if name == "report":
        assert f"after {history.hands:,} hands" in history.page.read_text(encoding="utf-8")
    elif name.startswith("stats"):
        players = json.loads(costs[0].output)
        counted = sum(players.get(f"bot{n + 1}", {}).get("hands", 0) for n in range(BOTS))
        assert counted == history.hands, f"{name} counted {counted} hands"
    return min(costs)


def compare(histories: list[History], only: list[str]) -> list[str]:
    """Prints the table, and gives the targets that were missed."""
    missed = []
    help_s = least_cost("--help", histories[0]).cpu_s
    print(
        f"{'':16}{'start-up':>10}" + "".join(f"{each.hands:14,} hands" for each in histories[1:]) + "  growth"
    )
    print(f"{'--help':16}{help_s:8.2f} s")
    for name in only or list(commands(histories[0]))[1:]:
        start, one, ten = (least_cost(name, each) for each in histories)
        # A look-up is mostly start-up, and what is left of it is too short to measure.
        base_s = 0 if name in LOOK_UPS else start.cpu_s
        growth = (ten.cpu_s - base_s) / (one.cpu_s - base_s)
        cells = "".join(f"{cost.cpu_s:10.2f} s{cost.memory_mb:5.0f} MB" for cost in (one, ten))
        print(f"{name:16}{start.cpu_s:8.2f} s{cells}{growth:7.1f}x", flush=True)
        if growth > MOST_GROWTH or ten.memory_mb > MOST_MEMORY_MB:
            missed.append(f"{name} should grow {MOST_GROWTH}x at most, and stay under {MOST_MEMORY_MB} MB")
        if name in LOOK_UPS and one.cpu_s > MOST_LOOK_UP_TO_HELP * help_s:
            missed.append(
                f"{name} should take {MOST_LOOK_UP_TO_HELP}x as long as --help at most, on one season"
            )
    for what, path in {"page": histories[-1].page, "store": histories[-1].store}.items():
        if path.exists():
            print(f"{what:46}{path.stat().st_size / 1e6:17.1f} MB")
    if histories[-1].page.exists() and histories[-1].page.stat().st_size > MOST_PAGE_MB * 1e6:
        missed.append(f"the page should stay under {MOST_PAGE_MB} MB")
    return missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--season", type=int, default=26_000, help="hands in one season")
    parser.add_argument("--keep", type=Path, help="a folder for the hands, which a later run uses again")
    parser.add_argument("--only", action="append", default=[], help="a row of the table, such as report")
    options = parser.parse_args()
    # The first size stands for start-up, which would otherwise flatter the growth.
    sizes = (options.season // 100, options.season, 10 * options.season)
    with tempfile.TemporaryDirectory() as scratch:
        histories, sample = (
            [History(Path(options.keep or scratch, str(size))) for size in sizes],
            cache(Sample),
        )
        for history, size in zip(histories, sizes, strict=True):
            if history.hands < size:
                history.grow_to(size, sample())
        missed = compare(histories, options.only)
    print("Times are CPU time, and the growth of a scan leaves out start-up.")
    print("\n".join(f"MISSED: {target}." for target in missed) or "Every target is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
