"""Fits a model from nothing, and writes it to a file: `python -m sixmax.lab.tuning FILE`."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import msgspec
import numpy as np
from rich.console import Console
from rich.progress import track

from sixmax.lab.tuning.leaf_value import fit_leaf_weights, fit_zero_sum_weights, sample_sitting
from sixmax.lab.tuning.priors import solve_sound_style, solve_styles
from sixmax.lab.tuning.styles import POOLED_TERMS, TERMS
from sixmax_actors.support.output_file import output_file
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.model import MODEL_VERSION, FittedModel

SITTINGS_BY_ROUND = (5, 10, 70)
SOUND_SITTINGS_BY_ROUND = (2, 10)
FIELDS = ("league", "venue", "hostile", "venue", "hostile")
_NEVER_LEARNS = 0.001


def tune(hands: int, workers: int | None, sound: bool = False) -> FittedModel:
    """Each round plays with the leaf values that the round before it fitted."""
    rounds = SOUND_SITTINGS_BY_ROUND if sound else SITTINGS_BY_ROUND
    styles = {"sound": solve_sound_style()} if sound else solve_styles()
    model = FittedModel(
        sixmax_model=MODEL_VERSION,
        method=f"styles solved from frequencies; leaf values fitted in rounds of {rounds} x {hands} hands",
        terms=dict.fromkeys(styles["sound"].coefficients, _NEVER_LEARNS) if sound else TERMS,
        pooled_terms={} if sound else POOLED_TERMS,
        styles=styles,
        leaf_weights={},
    )
    fit = fit_zero_sum_weights if sound else fit_leaf_weights
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        for number, sittings in enumerate(rounds, 1):
            fields = [FIELDS[index % len(FIELDS)] for index in range(sittings)]
            # A duel's seed is a number, so no duel ever plays these deals.
            seeds = [f"tuning-{number}/{index}" for index in range(sittings)]
            played = pool.map(partial(sample_sitting, hands=hands, fitted=model), fields, seeds)
            shown = track(played, f"Round {number}", sittings, console=Console(stderr=True), transient=True)
            samples = np.concatenate(list(shown))
            model = msgspec.structs.replace(model, leaf_weights=fit(samples))
            print(f"Round {number}: fitted to {len(samples):,} street ends", file=sys.stderr)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m sixmax.lab.tuning", description="Fit a model file.")
    parser.add_argument("file", type=Path, help="the model file to write, such as mine.json")
    parser.add_argument("--hands", type=int, default=600, help="in each sitting (default: 600)")
    parser.add_argument("--workers", type=int, help="processes (default: one for each core)")
    parser.add_argument("--sound", action="store_true", help="fit the sound style, as in sound.json")
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    options = parser.parse_args()
    if options.hands < 1 or (options.workers is not None and options.workers < 1):
        parser.error("--hands and --workers must be at least 1")
    try:
        with output_file(options.file, force=options.force) as draft:
            model = tune(options.hands, options.workers, options.sound)
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(model), indent=1) + b"\n")
    except SixmaxError as error:
        sys.exit(f"sixmax: {error}")


if __name__ == "__main__":
    main()
