"""What the working tree's policy gains over a commit's `default`, on the same deals.

    python benchmarks/across_commits.py 26f6095 --field readers --field sound --hands 30000 --seed 1

The commit plays from a git worktree, at the working tree's tables. Both sides' sittings are kept, and are
paired by field, seed and number, so the commit plays each one only once, whatever it is later set against.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from commit_engine import run_either

from sixmax.lab.duel.checkpoint import Checkpoint
from sixmax.lab.duel.verdict import Match, add_up, faults_of
from sixmax.lab.interval import WinRate
from sixmax.lab.parallel import LocalRunner
from sixmax.simulator.fields import get_field
from sixmax.simulator.tally import Sitting
from sixmax_actors.policy.loader import resolve_policy
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.requests import PolicySpec


def git(*arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=Path(__file__).parent, capture_output=True, text=True)
    if done.returncode:
        raise SixmaxError(f"git {' '.join(arguments)}: {done.stderr.strip()}")
    return done.stdout.strip()


@contextmanager
def worktree(commit: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="sixmax-commit-") as tree:
        git("worktree", "add", "--detach", tree, commit)
        try:
            yield Path(tree)
        finally:
            git("worktree", "remove", "--force", tree)


def compare(options: argparse.Namespace, hands_by_field: Mapping[str, int]) -> Iterator[Match]:
    """Prints each field's result, and yields it."""
    commit = git("rev-parse", "--verify", f"{options.commit}^{{commit}}")
    old = PolicySpec(name="commit", version=f"default@commit-{commit[:12]}")
    sides = [old] if options.commit_only else [resolve_policy(options.policy), old]
    fields = [(get_field(name, [options.policy]), hands) for name, hands in hands_by_field.items()]
    kept = Checkpoint(options.checkpoint, print)
    print(" against ".join(side.version for side in sides) + f", seed {options.seed}, 95% intervals")
    with worktree(commit) as tree:
        for field, hands in fields:
            # Sittings of one length, so that a longer run reuses all of a shorter one's.
            length = options.sitting_hands or field.sitting_hands
            pairs = [
                [Sitting(side, field, options.seed, index, length) for side in sides]
                for index in range(max(hands // length, 2))
            ]
            tallies = {id(sitting): kept.get(sitting) for pair in pairs for sitting in pair}
            left = [sitting for pair in pairs for sitting in pair if tallies[id(sitting)] is None]
            for sitting, tally in LocalRunner(options.workers)(partial(run_either, tree), left):
                kept.add(sitting, tally)
                tallies[id(sitting)] = tally
            played = [(tallies[id(pair[0])], tallies[id(pair[-1])]) for pair in pairs]
            match = add_up(field.name, (sides[0].version, old.version), played)
            gain = (
                "" if options.commit_only else f"gain {WinRate(match.diff_bb_per_100, match.ci95)} bb/100, "
            )
            print(f"{field.name}: {gain}{match.hands:,} hands in {match.sittings} sittings")
            for name, side in (("tree", match.a), ("commit", match.b))[options.commit_only :]:
                print(f"  {name:6} {WinRate(side.bb_per_100, side.ci95)} bb/100; {side.big_plays}")
                for fault in faults_of(side):
                    print(f"  {name:6} {fault}")
            sys.stdout.flush()
            yield match


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("commit")
    parser.add_argument("--policy", default="default", help="the working tree's side, such as FILE.toml")
    parser.add_argument("--field", action="append", help="league by default; give it again for more")
    parser.add_argument("--hands", type=int, default=30_000, help="for each side, in each field")
    parser.add_argument("--sitting-hands", type=int, help="by default the field's own length")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, help="by default one a core")
    parser.add_argument("--checkpoint", type=Path, default=Path("duel-checkpoint.jsonl"))
    parser.add_argument("--commit-only", action="store_true", help="play and keep only the commit's side")
    options = parser.parse_args()
    try:
        list(compare(options, dict.fromkeys(options.field or ["league"], options.hands)))
    except SixmaxError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
