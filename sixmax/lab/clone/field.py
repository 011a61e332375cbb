"""From a sample of hands to a field: who gets a clone, with what share, stacks and sizes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit, xlogy

from sixmax.lab.clone.fit import MOVE_CHOICES, Fit
from sixmax.lab.clone.player_types import player_types
from sixmax.lab.clone.prior import USUAL_SIZES
from sixmax.lab.clone.sample import UNKNOWN, Integers, Sample
from sixmax.simulator.fields.clone.situation import SizeKind
from sixmax.simulator.fields.field import Clones, Field
from sixmax_actors.support.text import counted, printable
from sixmax_poker.model.counts import Stat, rate

OWN_CLONE_HANDS = 200
MOST_OWN_CLONES = 40

_HELD_OUT_SHARE = 0.1
_QUANTILES = 40
# How many of a clone's own bets its type's sizes, the field's and the usual one count for.
_TYPE_SIZES_WORTH, _FIELD_SIZES_WORTH, _USUAL_SIZE_WORTH = 3.0, 0.3, 0.03
_USUAL_VPIP_WORTH, _CLEAR_LOG_ODDS = 30, 0.4
_SAME_SIZE = 0.03
_RATE, _FINAL_RATE = 0.15, 0.04
_LEAST_SHARE = 1e-6
_ALWAYS_THERE = 0.95


class LogLoss(msgspec.Struct, frozen=True):
    """In nats for each fold, call or raise of the held-out hands, with no opponent's cards known."""

    hands: int
    moves: int
    clones: float
    pooled_frequencies: float
    """Of everyone's frequencies by street and by the number of raises faced."""


class Cloned(NamedTuple):
    field: Field
    players: dict[str, list[str]]
    """By kind of opponent, those whom it stands for."""
    log_loss: LogLoss


def steps_for(sample: Sample) -> int:
    return min(max(len(sample.holdings) // 10, 100), 400) + len(sample.holdings) // 40


def clone_field(sample: Sample, on_step: Callable[[], None] = lambda: None) -> Cloned:
    """Some hands are held out and scored. The last fifth of the steps then learns from those too."""
    hands = len(sample.holdings)
    used = np.random.default_rng(0).permutation(hands) >= _HELD_OUT_SHARE * hands
    clone_of, type_of = _clones(sample, player_types(sample, used))
    sizes = _sizes(sample, clone_of, type_of)
    fit, steps = Fit(sample, clone_of, type_of), steps_for(sample)
    fit.train(np.flatnonzero(used), sample.seats["combo"].copy(), steps - steps // 5, _RATE, on_step)
    log_loss = _log_loss(sample, fit, used)
    # Where a file gives every card, a fit to them would play as a player would have with average cards.
    # Ending on the shown ones alone brings its frequencies to those that were seen.
    shown = np.where(sample.seats["shown"], sample.seats["combo"], UNKNOWN)
    fit.train(np.arange(hands), shown, steps // 5, _FINAL_RATE, on_step)

    clone_in, kinds, players = clone_of[sample.seats["player"]], [], dict[str, list[str]]()
    for clone, seats in enumerate(np.bincount(clone_in).tolist()):
        members = [sample.names[player] for player in np.flatnonzero(clone_of == clone)]
        name = printable(members[0])[:34] if len(members) == 1 else f"pool of {len(members):,}"
        while not name or name in players:
            name = f"{name[:34]} #{clone + 1}"
        players[name] = members
        # One who sat beside the hero throughout has one seat at every table, and never two.
        stays = len(members) == 1 and min(seats, len(sample.hero_stacks_bb)) >= _ALWAYS_THERE * hands
        kinds.append(
            Clones(
                name=name,
                share=_LEAST_SHARE if stays else max(round(seats / hands, 6), _LEAST_SHARE),
                at_least=int(stays),
                stack_bb=_stacks(sample.seats["stack_bb"][clone_in == clone]),
                sizes=sizes[clone],
                choices=fit.coefficients(clone),
            )
        )
    most = max(sample.table_sizes)
    field = Field(
        summary=f"Clones of {counted(len(sample.names), 'player')}, from {counted(hands, 'hand')}",
        seats=most,
        table_sizes=tuple(round(sample.table_sizes[size + 1] / hands, 5) for size in range(most)),
        hero_stack_bb=_stacks(sample.hero_stacks_bb or sample.seats["stack_bb"]),
        # So the hero has as many hands with an opponent as it really had.
        move_probability=round(len(sample.names) / len(sample.seats), 6),
        opponents=tuple(kinds),
    )
    return Cloned(field, players, log_loss)


def _clones(sample: Sample, types: Integers) -> tuple[Integers, Integers]:
    """Each player's clone, the commonest first, and each clone's type. Rare players are pooled."""
    dealt = np.bincount(sample.seats["player"])
    most_seen = np.argsort(-dealt, kind="stable")[:MOST_OWN_CLONES]
    own = most_seen[dealt[most_seen] >= OWN_CLONE_HANDS]
    groups = -1 - (3 * types + _looseness(sample, types))
    groups[own] = own
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    order = np.argsort(-np.bincount(group_of, dealt), kind="stable")
    return np.argsort(order)[group_of], types[first[order]]


def _looseness(sample: Sample, types: Integers) -> Integers:
    """By player: 0 if clearly tighter than their type, 2 if clearly looser, and otherwise 1."""
    played, dealt = np.array([rate(sample.counts[name], Stat.VPIP) for name in sample.names]).T
    usual = ((np.bincount(types, played) + 0.5) / (np.bincount(types, dealt) + 1))[types]
    own = (played + _USUAL_VPIP_WORTH * usual) / (dealt + _USUAL_VPIP_WORTH)
    return np.asarray(np.digitize(logit(own) - logit(usual), (-_CLEAR_LOG_ODDS, _CLEAR_LOG_ODDS)))


def _quantiles(values: ArrayLike, weights: ArrayLike | None = None) -> tuple[float, ...]:
    places = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    found = np.quantile(np.asarray(values), places, method="inverted_cdf", weights=weights)  # type: ignore[call-overload]
    rounded = tuple(round(value, 2) for value in found.tolist())
    return rounded[:1] if rounded[0] == rounded[-1] else rounded


def _stacks(stacks_bb: Sequence[float] | NDArray[np.float64]) -> tuple[float, ...]:
    return _quantiles(np.clip(stacks_bb, 1, 100_000))


def _sizes(sample: Sample, clone_of: Integers, type_of: Integers) -> list[dict[SizeKind, tuple[float, ...]]]:
    """By clone. It also sets the `yes` of each size's row: the share of its equals in the larger half."""
    sizes: list[dict[SizeKind, tuple[float, ...]]] = [{} for _ in type_of]
    for kind, usual in USUAL_SIZES.items():
        rows = sample.rows["larger" if kind in ("flop", "turn", "river", "raise") else "preflop_larger"]
        places = np.flatnonzero([each == kind for each in rows.size_kinds])
        seen = rows.table["size"][places].clip(max=100_000)
        clones = clone_of[sample.seats["player"][rows.table["seat"][places]]]
        for clone, its_type in enumerate(type_of):
            own, alike = clones == clone, type_of[clones] == its_type
            weights = (
                own + _TYPE_SIZES_WORTH * alike / max(alike.sum(), 1) + _FIELD_SIZES_WORTH / max(len(own), 1)
            )
            sizes[clone][kind] = _quantiles(np.append(seen, usual), np.append(weights, _USUAL_SIZE_WORTH))
            gaps = np.abs(seen[own, None] - np.resize(sizes[clone][kind], _QUANTILES))
            equals = gaps <= gaps.min(axis=1, keepdims=True) + _SAME_SIZE * seen[own, None]
            rows.table["yes"][places[own]] = equals[:, _QUANTILES // 2 :].sum(axis=1) / equals.sum(axis=1)
    return sizes


def _log_loss(sample: Sample, fit: Fit, used: NDArray[np.bool_]) -> LogLoss:
    pooled, held_out = 0.0, np.flatnonzero(~used)
    for choice in MOVE_CHOICES:
        table = sample.rows[choice].table
        spots = 4 * table["street"] + np.minimum(table["raises"], 3)
        known = used[sample.seats["hand"][table["seat"]]]
        p_yes = (np.bincount(spots, known * table["yes"]) + 0.5) / (np.bincount(spots, known) + 1)
        yes, p = table["yes"][~known], p_yes[spots[~known]]
        pooled += float((xlogy(yes, p) + xlogy(1 - yes, 1 - p)).sum())
    moves = max(int(sample.seats["moves"][~used[sample.seats["hand"]]].sum()), 1)
    return LogLoss(len(held_out), moves, -fit.log_likelihood(held_out) / moves, -pooled / moves)
