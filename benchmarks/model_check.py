"""The opponent model's predictions on PHH hands whose hole cards are all known, such as the Pluribus hands.

python benchmarks/model_check.py FOLDER
"""

import argparse
from pathlib import Path

from sixmax.lab.histories.phh import read_phh
from sixmax.lab.tuning.outside_check import score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.glob("*.phhs"))
    result = score((read.hand, read.holes) for path in files for read in read_phh(path, print))
    print(f"log-loss over {result.moves:,} moves: model {result.model_log_loss:.4f}", end=", ")
    print(f"pooled frequencies {result.pooled_log_loss:.4f}")
    print(
        f"true hands of {result.hands:,} players who saw a flop: {result.range_gain:+.3f} nats over uniform"
    )


if __name__ == "__main__":
    main()
