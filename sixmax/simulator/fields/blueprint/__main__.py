"""Train the blueprints again: `python -m sixmax.simulator.fields.blueprint CHECKPOINT_FOLDER`."""

import argparse
from pathlib import Path

import numpy as np

from sixmax.simulator.fields.blueprint import cfr, strategy
from sixmax_schemas.atomic_write import atomic_write

EPOCHS = (14, 11)
"""By variant, as the shipped files were trained."""
ITERATIONS_AN_EPOCH = 200_000


def train(
    variant: int, checkpoint: Path, epochs: int, iterations: int = ITERATIONS_AN_EPOCH
) -> cfr.RegretTables:
    """Go on from the checkpoint, if there is one. Stopping and resuming does not change the result."""
    tables, done = cfr.empty_tables(), 0
    if checkpoint.exists():
        with np.load(checkpoint) as stored:
            done = int(stored["epochs"])
            for name, table in tables._asdict().items():
                saved = stored[name]
                table[: len(saved)] = saved
    for epoch in range(done, epochs):
        cfr.iterate(tables, variant, epoch * iterations, iterations, 1_000_000 * variant + epoch)
        used = tables.slots[-1] + 1
        with atomic_write(checkpoint) as draft, draft.open("wb") as file:
            regrets, averages = tables.regrets[:used], tables.averages[:used]
            np.savez(file, epochs=epoch + 1, slots=tables.slots, regrets=regrets, averages=averages)
        print(f"variant {variant}: epoch {epoch + 1} of {epochs}", flush=True)
    return tables


def export(tables: cfr.RegretTables, path: Path) -> None:
    situations = np.flatnonzero(tables.slots[:-1])
    rows = tables.averages[tables.slots[situations]].transpose(0, 2, 1)
    averages, squares = rows[..., :-1], rows[..., -1]
    # Kish's effective sample size.
    strategy.save(path, situations, averages, averages.sum(axis=-1) ** 2 / np.maximum(squares, 1e-30))


def main() -> None:
    parser = argparse.ArgumentParser(description="Train both blueprints, in under 10 minutes each.")
    parser.add_argument(
        "folder", type=Path, help="for the blueprints, and checkpoints of 100 MB to resume from"
    )
    parser.add_argument("--epochs", type=int, help=f"of {ITERATIONS_AN_EPOCH:,} iterations each")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for variant, epochs in enumerate(EPOCHS):
        tables = train(variant, options.folder / f"checkpoint{variant}.npz", options.epochs or epochs)
        export(tables, options.folder / strategy.shipped_file(variant).name)


if __name__ == "__main__":
    main()
