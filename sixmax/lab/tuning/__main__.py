"""Rewrites `tuned.json` from nothing: `python -m sixmax.lab.tuning`. It takes some minutes."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Final

import msgspec
import numpy as np

from sixmax.cli.output import progress_bar, say
from sixmax.lab.tuning.outlook import fit_outlook, sample_sitting
from sixmax.lab.tuning.priors import solve_styles
from sixmax_poker.model.tuned import TUNED_FILE, Tuned

FORMAT: Final = 1
SITTINGS_BY_ROUND = (8, 12, 32)
HANDS = 600
FIELDS = ("league", "league", "league", "hostile")


def write(numbers: Tuned) -> None:
    draft = TUNED_FILE.with_suffix(".draft")
    draft.write_bytes(msgspec.json.format(msgspec.json.encode(numbers), indent=1) + b"\n")
    draft.replace(TUNED_FILE)


def tune() -> None:
    styles = solve_styles()
    method = (
        f"styles solved from frequencies; outlook fitted in rounds of {SITTINGS_BY_ROUND} x {HANDS} hands"
    )
    write(Tuned(FORMAT, method, styles, {}))
    for number, sittings in enumerate(SITTINGS_BY_ROUND, 1):
        fields = [FIELDS[index % len(FIELDS)] for index in range(sittings)]
        # A duel's seed is a number, so no duel ever plays these deals.
        seeds = [f"tuning-{number}/{index}" for index in range(sittings)]
        # New processes read the numbers that the last round wrote.
        with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool, progress_bar() as progress:
            played = pool.map(sample_sitting, fields, seeds, [HANDS] * sittings)
            samples = np.concatenate(list(progress.track(played, sittings, description=f"Round {number}")))
        write(Tuned(FORMAT, method, styles, fit_outlook(samples)))
        say(f"Round {number}: fitted to {len(samples):,} street ends")


def main() -> None:
    shipped = TUNED_FILE.read_bytes()
    try:
        tune()
    except BaseException:
        # An early round's numbers would play on unnoticed.
        TUNED_FILE.write_bytes(shipped)
        raise


if __name__ == "__main__":
    main()
