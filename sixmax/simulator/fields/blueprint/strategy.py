"""A blueprint: the average strategy of a training run, small enough to ship.

It has a table for each breadth of situation in `BROADER`. A bucket that was trained too little in one is left
empty there, and play falls back on the next.
"""

import lzma
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sixmax.simulator.fields.blueprint.situations import BROADER

NOISE = 0.12
"""Rarer actions are dropped, since an average keeps a trace of every mistake that training made."""
LEAST_SAMPLES = (25, 10, 3)
"""The effective sample size that a strategy needs, at each breadth."""


def shipped_file(variant: int) -> Path:
    return Path(__file__).with_name(f"variant{variant}.npy.xz")


def save(
    path: Path, situations: NDArray[np.int64], averages: NDArray[np.float32], samples: NDArray[np.float32]
) -> None:
    """`situations` are sorted. `samples` go by situation and bucket, and `averages` by action too."""
    with lzma.open(path, "wb", preset=9) as file:
        for divisor, least in zip(BROADER, LEAST_SAMPLES, strict=True):
            broad, starts = np.unique(situations // divisor, return_index=True)
            trained = np.add.reduceat(samples, starts) >= least
            tenths = _tenths(np.add.reduceat(averages, starts) * trained[..., None])
            kept = tenths.any(axis=(1, 2))
            np.save(file, broad[kept].astype(np.int32))
            np.save(file, tenths[kept])


def _tenths(weights: NDArray[np.float32]) -> NDArray[np.uint8]:
    weights = np.where(weights >= NOISE * weights.sum(axis=-1, keepdims=True), weights, 0)
    running = weights.cumsum(axis=-1, dtype=np.float64)
    # Rounding the running total, and not each share, keeps the sum exact.
    rounded = np.round(10 * running / np.maximum(running[..., -1:], 1e-300))
    return np.asarray(np.diff(rounded, axis=-1, prepend=0), np.uint8)


class Blueprint:
    def __init__(self, path: Path) -> None:
        self._tables = []
        with lzma.open(path) as file:
            for divisor in BROADER:
                rows = {situation: row for row, situation in enumerate(np.load(file).tolist())}
                self._tables.append((divisor, rows, np.load(file)))

    def tenths(self, situation: int, bucket: int) -> list[int] | None:
        """Each action's probability in tenths, or None if nothing like this situation was trained."""
        for divisor, rows, table in self._tables:
            if (row := rows.get(situation // divisor)) is not None:
                tenths: list[int] = table[row, bucket].tolist()
                if any(tenths):
                    return tenths
        return None


@cache
def shipped(variant: int) -> Blueprint:
    return Blueprint(shipped_file(variant))
