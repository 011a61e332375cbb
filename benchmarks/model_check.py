"""The opponent model's predictions on PHH hands whose hole cards are all known, such as the Pluribus hands.

python benchmarks/model_check.py FOLDER [--model FILE]
"""

import argparse
from pathlib import Path

from sixmax.lab.histories.phh import read_phh
from sixmax.lab.tuning.outside_check import score
from sixmax_actors.policy.model_file import read_model_file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", type=Path, help="a model file, in place of the shipped one")
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.phhs"))
    hands = ((read.hand, read.holes) for path in files for read in read_phh(path, print))
    result = score(hands, options.model and read_model_file(options.model))
    print(f"log-loss over {result.moves:,} moves: model {result.model_log_loss:.4f}", end=", ")
    print(f"pooled frequencies {result.pooled_log_loss:.4f}")
    print(
        f"true hands of {result.hands:,} players who saw a flop: {result.range_gain:+.3f} nats over uniform"
    )


if __name__ == "__main__":
    main()
