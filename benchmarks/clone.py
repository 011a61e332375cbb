"""How well clones forecast, whether the loop pays, and what cloning costs: the figures in docs/loop.md.

    python benchmarks/clone.py forecast FIELD FOLDER    the win rates of `value` and `math`, true and cloned
    python benchmarks/clone.py loop FIELD FOLDER        record, clone, refit, tune; duel in the true field
    python benchmarks/clone.py cost FIELD FOLDER        processor time and memory for a season's hands

Every step keeps its result in FOLDER, so a run that is stopped goes on from there. The seeds and the numbers
of hands are fixed here before a run. Exits 1 if a target is missed.
"""

import argparse
import json
import math
import os
import subprocess
import sys
from pathlib import Path

from sixmax.lab.duel.checkpoint import Checkpoint
from sixmax.lab.duel.recording import RecordingEngine
from sixmax.lab.duel.simulation import Simulation
from sixmax.lab.interval import win_rate
from sixmax.lab.parallel import LocalRunner
from sixmax.simulator.fields import get_field
from sixmax.simulator.sitting import run_sitting
from sixmax.simulator.tally import Sitting
from sixmax_actors.policy.loader import resolve_policy

RECORD_SEED, JUDGE_SEED = 20261230, 20261231
SITTING_HANDS = 1000
FORECAST_RECORDED, FORECAST_SITTINGS, FORECAST_SITTING_HANDS = 5000, 40, 250
LOOP_RECORDED, LOOP_JUDGED = 10_000, 15_000
LOOP_LEAF_HANDS, LOOP_SEARCH_HANDS, LOOP_CONFIRM_HANDS = 4000, 3000, 750
LOOP_GRID, LOOP_AIM_BB_PER_100 = "implied_odds=0.4,1", 25
SEASON_HANDS = 26_000


def record(policy: str, field: str, hands: int, folder: Path) -> Path:
    """As bare frames, which say nothing of the policy or the field."""
    (folder := folder / "hands").mkdir(parents=True, exist_ok=True)
    for index in range(hands // SITTING_HANDS):
        if not (path := folder / f"{index:02}.jsonl").exists():
            sitting = Sitting(resolve_policy(policy), get_field(field), RECORD_SEED, index, SITTING_HANDS)
            run_sitting(sitting, engine=(engine := RecordingEngine(sitting, every_hand=True)))
            lines = engine.recording().splitlines(keepends=True)
            path.write_bytes(b"".join(line for line in lines if not line.startswith(b'{"type":"sixmax.')))
    return folder


def sixmax(out: Path, *words: object) -> None:
    if not out.exists():
        subprocess.run([sys.executable, "-m", "sixmax", *map(str, words), "--out", out], check=True)


def chips(policy: str, field: str, sittings: int, hands: int, options: argparse.Namespace) -> list[float]:
    """By sitting, less luck."""
    spec, checkpoint = resolve_policy(policy), Checkpoint(options.folder / "sittings.jsonl", print)
    planned = [[Sitting(spec, get_field(field), JUDGE_SEED, index, hands)] for index in range(sittings)]
    played = dict(Simulation(LocalRunner(options.workers), checkpoint).play(policy, planned))
    return [played[index][0].tally.less_luck().chips for index in range(sittings)]


def forecast(options: argparse.Namespace) -> bool:
    """The target is 25% or 60 bb/100, whichever is larger, beyond the noise."""
    clones, met = options.folder / "clones.json", []
    sixmax(clones, "clone", record("default", options.field, FORECAST_RECORDED, options.folder), "--hands", 0)
    sizes = [FORECAST_SITTING_HANDS] * FORECAST_SITTINGS
    for policy in ("value", "math"):
        true, cloned = (
            win_rate(chips(policy, field, len(sizes), sizes[0], options), sizes)
            for field in (options.field, str(clones))
        )
        noise = math.hypot(*(rate.ci95[1] - rate.bb_per_100 for rate in (true, cloned)))
        error, allowed = abs(cloned.bb_per_100 - true.bb_per_100), max(60, 0.25 * abs(true.bb_per_100))
        met.append(error <= allowed + noise)
        print(
            f"{options.field} {policy}: true {true}, cloned {cloned}; off by {error:.0f},",
            f"with {allowed:.0f} allowed and {noise:.0f} of noise: {'met' if met[-1] else 'MISSED'}",
            flush=True,
        )
    return all(met)


def loop(options: argparse.Namespace) -> bool:
    folder, workers = options.folder, ("--workers", options.workers) if options.workers else ()
    hands = record("default", options.field, LOOP_RECORDED, folder)
    clones, model, refitted, tuned = (
        folder / n for n in ("clones.json", "model.json", "refitted.toml", "tuned.toml")
    )
    sixmax(clones, "clone", hands, "--hands", 0)
    sixmax(model, "refit", hands, "--field", clones, "--hands", LOOP_LEAF_HANDS, *workers)
    refitted.write_text('policy = "default"\nmodel = "model.json"\n')
    sizes = ("--search-hands", LOOP_SEARCH_HANDS, "--hands", LOOP_CONFIRM_HANDS)
    resume = ("--checkpoint", folder / "tuning.jsonl")
    sixmax(tuned, "tune", refitted, "--field", clones, "--param", LOOP_GRID, *sizes, *resume, *workers)
    sittings = LOOP_JUDGED // SITTING_HANDS
    new, old = (
        chips(each, options.field, sittings, SITTING_HANDS, options) for each in (str(tuned), "default")
    )
    gain, after, before = (
        win_rate(won, [SITTING_HANDS] * sittings)
        for won in ([a - b for a, b in zip(new, old, strict=True)], new, old)
    )
    print(f"{options.field}, {LOOP_JUDGED:,} hands: default {before}, the loop's {after}, a gain of {gain}")
    return gain.bb_per_100 >= LOOP_AIM_BB_PER_100


def cost(options: argparse.Namespace) -> bool:
    """`math` plays the season, since it is quick and takes the most hands to the river."""
    hands, out = record("math", options.field, SEASON_HANDS, options.folder), options.folder / "clones.json"
    words = ["clone", hands, "--out", out, "--policy", "default", "--workers", "1", "--json"]
    with subprocess.Popen([sys.executable, "-m", "sixmax", *words], stdout=subprocess.PIPE) as clone:
        printed, used = json.load(clone.stdout), os.wait4(clone.pid, 0)[2]
    time_s, peak_mb = (
        used.ru_utime + used.ru_stime,
        used.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024),
    )
    print(f"{printed['hands']:,} hands of {printed['players']:,} players: {time_s:.0f} s, {peak_mb:.0f} MB")
    return time_s < 600 and peak_mb < 2000


def main() -> int:
    trials = {trial.__name__: trial for trial in (forecast, loop, cost)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("trial", choices=trials)
    parser.add_argument("field", help="a built-in field or a field file")
    parser.add_argument("folder", type=Path, help="one for each trial and field")
    parser.add_argument("--workers", type=int, help="processes (default: one for each core)")
    options = parser.parse_args()
    return 0 if trials[options.trial](options) else 1


if __name__ == "__main__":
    sys.exit(main())
