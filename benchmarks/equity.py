"""How fast `sixmax.equity` is on one thread, against eval7 and a treys loop, and what it costs to start.

    python benchmarks/equity.py [--rounds 9]

The contenders take turns in each round, and each figure is the median of the rounds. Rates are per second of
processor time. Exits 1 if a target is missed.
"""

import argparse
import compileall
import itertools
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import eval7
import numpy as np
import treys

import sixmax
import sixmax_actors
import sixmax_schemas

HERO = "AhKd"
FLOP = "7dTs2c"
OPENING = "22+,A2s+,K9s+,Q9s+,J9s+,T8s+,98s,87s,76s,ATo+,KTo+,QTo+,JTo"
TRIALS = 2_000_000
SHORT_TRIALS = 2000
SHORT_CALLS = 200
# The board, the opponents, and the target as a multiple of eval7's rate.
SPOTS = {
    "preflop, one random hand": ("", ["random"], 2),
    "flop, one range": (FLOP, [OPENING], 3),
    "flop, two ranges": (FLOP, [OPENING] * 2, 2),
    "preflop, five random hands": ("", ["random"] * 5, 0.75),
}
COMMAND = ["-c", "from sixmax.cli import main; main()", "equity", HERO, "--board", FLOP, "--vs", OPENING]
WARM_UP = "from sixmax_actors.equity import jobs; jobs.warm_up()"
# Everything that Python and NumPy allocate for a worker counts as its tables.
MEMORY_PROBE = f"""
import numba, psutil, tracemalloc
tracemalloc.start()
{WARM_UP}
print(tracemalloc.get_traced_memory()[0])
tracemalloc.stop()
import sixmax
for trials in (10**5, 10**8):
    sixmax.equity("AhKd", "", ["22+,AK", "random"], trials=trials)
    print(psutil.Process().memory_info().rss)
"""

# The name, the figure, and the lowest and highest that meet the target.
Target = tuple[str, float, float, float]


def medians_s(
    contenders: dict[str, Callable[[], object]], rounds: int, clock: Callable[[], float]
) -> dict[str, float]:
    """The first round is not counted: it fills the caches."""
    times_s: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(1 + rounds):
        for name, run in contenders.items():
            began = clock()
            run()
            times_s[name].append(clock() - began)
    return {name: statistics.median(taken[1:]) for name, taken in times_s.items()}


def eval7_run(board: str, hands: str) -> Callable[[], float]:
    hero, cards = ([eval7.Card(text[i : i + 2]) for i in range(0, len(text), 2)] for text in (HERO, board))
    return partial(eval7.py_hand_vs_range_monte_carlo, hero, eval7.HandRange(hands), cards, TRIALS)


def treys_loop(evaluator: treys.Evaluator) -> float:
    """Heads-up equity before the flop, in plain Python, as Open Poker's articles work it out."""
    hero = [treys.Card.new(HERO[:2]), treys.Card.new(HERO[2:])]
    deck = [card for card in treys.Deck.GetFullDeck() if card not in hero]
    won = 0.0
    for _ in range(SHORT_TRIALS):
        cards = random.sample(deck, 7)
        ours, theirs = evaluator.evaluate(hero, cards[2:]), evaluator.evaluate(cards[:2], cards[2:])
        won += (ours < theirs) + (ours == theirs) / 2
    return won / SHORT_TRIALS


def short_calls(boards: list[str]) -> None:
    for seed, board in zip(range(SHORT_CALLS), itertools.cycle(boards)):
        sixmax.equity(HERO, board, [OPENING], trials=SHORT_TRIALS, seed=seed)


def speed(rounds: int) -> list[Target]:
    every_hand = ",".join(f"{high}{low}" for high, low in itertools.combinations("AKQJT98765432", 2))
    weights = np.random.default_rng(1).uniform(0.05, 1, 1326)
    flops = ["".join(cards) for cards in itertools.combinations([rank + "s" for rank in "23456789TJQ"], 3)]
    contenders = {
        "eval7, preflop": eval7_run("", f"22+,{every_hand}"),
        "eval7, flop": eval7_run(FLOP, OPENING),
        "treys": partial(treys_loop, treys.Evaluator()),
        "every hand": partial(sixmax.equity_by_hand, "random", FLOP, weights),
        "same spot": partial(short_calls, [FLOP]),
        "new board": partial(short_calls, flops),
        "exact, one range": partial(sixmax.equity, HERO, FLOP, [OPENING]),
        "exact, one random hand": partial(sixmax.equity, HERO, FLOP, ["random"]),
    }
    for name, (board, opponents, _) in SPOTS.items():
        contenders[name] = partial(sixmax.equity, HERO, board, opponents, trials=TRIALS)
    taken_s = medians_s(contenders, rounds, time.process_time)

    for name in ("eval7, preflop", "eval7, flop", *SPOTS):
        print(f"{name}: {TRIALS / taken_s[name] / 1e6:.1f} million trials a second")
    print(f"treys loop: {SHORT_TRIALS / taken_s['treys'] / 1e6:.3f} million trials a second")
    for name in ("exact, one range", "exact, one random hand", "every hand"):
        print(f"flop, {name}: {1e3 * taken_s[name]:.2f} ms")
    call_s = {name: taken_s[name] / SHORT_CALLS for name in ("same spot", "new board")}
    for name, seconds in call_s.items():
        print(f"{SHORT_TRIALS:,} trials, {name}: {1e3 * seconds:.3f} ms")

    # The yardstick is eval7 at its best.
    trial_s = min(taken_s["eval7, preflop"], taken_s["eval7, flop"]) / TRIALS
    treys_s = taken_s["treys"] / SHORT_TRIALS
    return [
        *(
            (f"{name}, times eval7", trial_s * TRIALS / taken_s[name], least, np.inf)
            for name, (_, _, least) in SPOTS.items()
        ),
        ("every hand against a weighted range, in eval7 trials", taken_s["every hand"] / trial_s, 0, 2e6),
        *((f"2,000 trials, {name}, in eval7 trials", s / trial_s, 0, 5000) for name, s in call_s.items()),
        ("times the treys loop", treys_s * TRIALS / taken_s["preflop, one random hand"], 100, np.inf),
        ("times the treys loop, in 2,000-trial calls", taken_s["treys"] / call_s["new board"], 100, np.inf),
    ]


def read_only_install(folder: Path) -> None:
    """The packages as pip leaves them, with their bytecode, where nothing can be written."""
    for package in (sixmax, sixmax_actors, sixmax_schemas):
        shutil.copytree(package.__path__[0], folder / package.__name__)
    compileall.compile_dir(folder, quiet=1)
    for path in [*folder.rglob("*"), folder]:
        path.chmod(path.stat().st_mode & 0o555)


def start_up(rounds: int) -> list[Target]:
    # A user's first run leaves bytecode behind, as Numba's installation did.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        install = Path(scratch, "install")
        read_only_install(install)
        files = set(install.rglob("*"))
        python = partial(subprocess.run, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
        elsewhere = os.environ | {"PYTHONPATH": str(install), "SIXMAX_CACHE_DIR": f"{scratch}/cache"}
        from_read_only = partial(python, [sys.executable, *COMMAND], env=elsewhere)
        began = time.perf_counter()
        from_read_only()
        print(f"first run of `sixmax equity`: {time.perf_counter() - began:.1f} s")
        contenders = {
            "import numba": partial(python, [sys.executable, "-c", "import numba"]),
            "sixmax equity": partial(python, [sys.executable, *COMMAND]),
            "sixmax equity, read-only install": from_read_only,
        }
        taken_s = medians_s(contenders, rounds, time.perf_counter)
        assert set(install.rglob("*")) == files, "the run wrote into its install"
    for name, seconds in taken_s.items():
        print(f"{name}: {seconds:.2f} s by the clock")
    numba_s = taken_s.pop("import numba")
    return [(f"{name}, times `import numba`", seconds / numba_s, 0, 2) for name, seconds in taken_s.items()]


def memory() -> list[Target]:
    subprocess.run([sys.executable, "-c", WARM_UP], check=True)
    probe = subprocess.run([sys.executable, "-c", MEMORY_PROBE], check=True, stdout=subprocess.PIPE)
    tables, after_few, after_many = (int(line) / 1e6 for line in probe.stdout.split())
    return [
        ("a warm worker's tables, MB", tables, 0, 50),
        ("growth of resident memory from 100,000 trials to 100 million, MB", after_many - after_few, 0, 1),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    targets = speed(rounds) + start_up(rounds) + memory()
    for name, value, least, most in targets:
        bound = f"at least {least:,}" if least else f"at most {most:,.0f}"
        print(f"{'ok  ' if least <= value <= most else 'MISS'} {name}: {value:,.2f} ({bound})")
    sys.exit(0 if all(least <= value <= most for _, value, least, most in targets) else 1)


if __name__ == "__main__":
    main()
