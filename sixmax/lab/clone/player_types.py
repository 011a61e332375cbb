"""Sorts players into types by a Dirichlet-process mixture of multinomials, so that rare ones can be pooled.

A player is a set of histograms: yes and no for each choice, their sizes, and their stacks. Each in turn joins
the type, old or new, with the highest Dirichlet-multinomial predictive probability times its number of
players. Players of one type still differ, so n observations count as n w / (n + w), which is at most w.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from sixmax.lab.clone.sample import Integers, Sample

MOST_TYPES = 12

_CHOICES_WORTH, _SIZES_WORTH, _STACKS_WORTH = 60, 4, 3
_PRIOR_WORTH = 10
_SWEEPS = 4
# In logs: sizes within 15% are alike, and stacks within 60%.
_SIZE_STEP, _STACK_STEP = 0.14, 0.47


def player_types(sample: Sample, used: NDArray[np.bool_]) -> Integers:
    """By player, from 0. `used` says which hands to go by."""
    histograms = list(_histograms(sample, used[sample.seats["hand"]]))
    cells = np.hstack(histograms)
    totals = np.column_stack([each.sum(axis=1) for each in histograms])
    prior = np.hstack(
        [_PRIOR_WORTH * (h.sum(axis=0) + 0.5) / (h.sum(axis=0) + 0.5).sum() for h in histograms]
    )
    type_cells = np.tile(prior, (MOST_TYPES, 1))
    type_totals = np.full((MOST_TYPES, len(histograms)), float(_PRIOR_WORTH))
    members, types = np.zeros(MOST_TYPES), np.full(len(cells), -1)

    def count(player: int, sign: int) -> None:
        type_cells[types[player]] += sign * cells[player]
        type_totals[types[player]] += sign * totals[player]
        members[types[player]] += sign

    for player in np.tile(np.argsort(-totals.sum(axis=1), kind="stable"), _SWEEPS):
        if types[player] >= 0:
            count(player, -1)
        seen = np.flatnonzero(cells[player])
        fit = (gammaln(type_cells[:, seen] + cells[player, seen]) - gammaln(type_cells[:, seen])).sum(axis=1)
        fit -= (gammaln(type_totals + totals[player]) - gammaln(type_totals)).sum(axis=1)
        types[player] = np.argmax(fit + np.log(np.maximum(members, 0.5)))
        count(player, 1)
    return np.unique(types, return_inverse=True)[1]


def _histograms(sample: Sample, used: NDArray[np.bool_]) -> Iterator[NDArray[np.float64]]:
    """Each is by [player, bin]. `used` is by seat."""

    def histogram(seats: Integers, bins: NDArray[np.floating], worth: float) -> NDArray[np.float64]:
        values, column = np.unique(bins.round(), return_inverse=True)
        cells = np.zeros((len(sample.names), len(values)))
        np.add.at(cells, (sample.seats["player"][seats], column), used[seats])
        cells *= worth / (cells.sum(axis=1, keepdims=True) + worth)
        return cells

    stacks = np.log(sample.seats["stack_bb"].clip(10, 1000) / 100) / _STACK_STEP
    yield histogram(np.arange(len(stacks)), stacks, _STACKS_WORTH)
    for rows in sample.rows.values():
        table = rows.table
        if rows.size_kinds:
            kinds = np.array(rows.size_kinds)
            for part in (table[kinds == kind] for kind in np.unique(kinds)):
                yield histogram(part["seat"], np.log(part["size"].clip(0.1, 10)) / _SIZE_STEP, _SIZES_WORTH)
        else:
            spots = 3 * table["street"] + np.minimum(table["raises"], 2)
            for part in (table[spots == spot] for spot in np.unique(spots)):
                yield histogram(part["seat"], part["yes"], _CHOICES_WORTH)
