"""Fits the clones' curves by maximum a posteriori, with unseen hole cards summed out.

    likelihood of a player's hand = mean over the combos c that they could hold of prod over rows P(row | c)
    a clone's coefficients        = prior mean + spread * (field's + 0.7 type's + 0.2 own), each N(0, 1)

A shown hand leaves one combo. Every hand counts, shown or not, so the bias in which hands are shown is part
of the model. The gradient is that of each holding's log-likelihood, weighted by its posterior probability
(Fisher's identity), and Adam follows it on batches of hands.
"""

import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax.lab.clone.prior import prior_of
from sixmax.lab.clone.sample import RULED_OUT, UNKNOWN, Integers, Sample
from sixmax.simulator.fields.clone.curve import CHOICES, Choice, Curve, layout_of
from sixmax.simulator.fields.clone.holdings import HOLDINGS, Floats
from sixmax_poker.compiled.jit import jit

MOVE_CHOICES: tuple[Choice, ...] = ("enters", "opens", "defends", "reraises", "bets", "continues", "raises")
"""Those that tell a fold from a call from a raise."""

_TYPE_SPREAD, _OWN_SPREAD = 0.7, 0.2
_BATCH_HANDS = 250
_LEAST_LIKELIHOOD = 1e-4
_MOMENTUM, _SCALE_MEMORY = 0.9, 0.99


class _Curves:
    """One choice's coefficients for every clone, and Adam's state."""

    def __init__(self, choice: Choice, levels: Floats) -> None:
        self.layout, self.prior, self._levels = layout_of(choice), prior_of(choice), levels
        self._feature, self._parameter = np.array([self.layout.places[name] for name in self.prior.names]).T
        self._to_parameters = np.eye(len(self.layout.parameters), dtype=np.float32)[self._parameter]
        self._effects, self._momentum, self._scale = np.zeros(
            (3, levels.shape[1], len(self._feature)), np.float32
        )

    def coefficients(self) -> Floats:
        """By [clone, coefficient]."""
        return self.prior.means + self.prior.spreads * (self._levels @ self._effects)

    def curve(self, clones: Integers, features: Floats) -> Curve:
        terms = self.coefficients()[clones] * features[:, self._feature]
        return Curve(terms @ self._to_parameters, self.layout.hand)

    def climb(self, clones: Integers, features: Floats, by_parameter: Floats, rate: float, step: int) -> None:
        by_term = by_parameter[:, self._parameter] * features[:, self._feature]
        gradient = self.prior.spreads * (self._levels[clones].T @ by_term) - self._effects
        self._momentum += (1 - _MOMENTUM) * (gradient - self._momentum)
        self._scale += (1 - _SCALE_MEMORY) * (gradient**2 - self._scale)
        # The prior's curvature is 1, so a smaller scale would overshoot it.
        self._effects += rate * self._momentum / (np.sqrt(self._scale / (1 - _SCALE_MEMORY**step)) + 1)


class _Batch(NamedTuple):
    rows: dict[Choice, Integers]
    """Places in the sample's rows."""
    by_seat: Integers
    """The order that sorts all of those rows, end to end, by seat."""
    seat: Integers
    street: Integers


class Fit:
    """`clone_of` is by player, and `type_of` by clone. A row's `yes` may be a probability."""

    def __init__(self, sample: Sample, clone_of: Integers, type_of: Integers) -> None:
        self._sample, self._clone_in = sample, clone_of[sample.seats["player"]]
        self._hand_of = sample.seats["hand"].copy()
        types, own = np.eye(type_of.max() + 1)[type_of], np.eye(len(type_of))
        levels = np.column_stack((np.ones(len(type_of)), _TYPE_SPREAD * types, _OWN_SPREAD * own))
        self._curves = {choice: _Curves(choice, levels.astype(np.float32)) for choice in CHOICES}
        self._steps = 0

    def train(
        self, hands: Integers, combos: Integers, steps: int, rate: float, on_step: Callable[[], None]
    ) -> None:
        """`combos` are by seat. The rate falls to zero along a cosine."""
        rng = np.random.default_rng(self._steps)
        batches = self._batches(rng.permutation(hands), CHOICES)
        for step in range(steps):
            if step % len(batches) == 0:
                order = rng.permutation(len(batches))
            self._steps += 1
            now = rate * (1 + math.cos(math.pi * step / steps)) / 2
            batch = batches[order[step % len(batches)]]
            curves, likelihood = self._forward(batch)
            posterior = self._posterior(batch, likelihood, combos)[1]
            by_likelihood, start = posterior / likelihood, 0
            for choice, places in batch.rows.items():
                rows = self._sample.rows[choice]
                table, end = rows.table[places], start + len(places)
                weight = len(batches) * (2 * table["yes"][:, None] - 1)
                gradient = weight * curves[choice].gradient(by_likelihood[start:end])
                clones = self._clone_in[table["seat"]]
                self._curves[choice].climb(clones, rows.features[places], gradient, now, self._steps)
                start = end
            on_step()

    def log_likelihood(self, hands: Integers) -> float:
        """Of the folds, calls and raises in these hands, with no opponent's cards known."""
        combos = np.full_like(self._hand_of, UNKNOWN)
        batches = self._batches(hands, MOVE_CHOICES)
        return sum(self._posterior(batch, self._forward(batch)[1], combos)[0] for batch in batches)

    def coefficients(self, clone: int) -> dict[Choice, dict[str, float]]:
        return {
            choice: {
                name: round(value, 2)
                for name, value in zip(curves.prior.names, curves.coefficients()[clone].tolist(), strict=True)
                if round(value, 2) or name == "threshold always"
            }
            for choice, curves in self._curves.items()
        }

    def _batches(self, hands: Integers, choices: Collection[Choice]) -> Sequence[_Batch]:
        count, rows = math.ceil(len(hands) / _BATCH_HANDS), self._sample.rows
        batch_of = np.full(len(self._sample.holdings), -1)
        batch_of[hands] = np.arange(len(hands)) % max(count, 1)
        numbers = {choice: batch_of[self._hand_of[rows[choice].table["seat"]]] for choice in choices}
        batches = []
        for number in range(count):
            places = {choice: np.flatnonzero(each == number) for choice, each in numbers.items()}
            table = np.concatenate([rows[choice].table[each] for choice, each in places.items()])
            batches.append(
                _Batch(places, np.argsort(table["seat"]), table["seat"].copy(), table["street"].copy())
            )
        return batches

    def _forward(self, batch: _Batch) -> tuple[dict[Choice, Curve], Floats]:
        """The curves, and the probability of what was done by [row, holding]."""
        curves, likelihoods = {}, []
        for choice, places in batch.rows.items():
            rows = self._sample.rows[choice]
            table = rows.table[places]
            curves[choice] = self._curves[choice].curve(self._clone_in[table["seat"]], rows.features[places])
            yes = table["yes"][:, None]
            likelihoods.append((1 - yes + _LEAST_LIKELIHOOD) + (2 * yes - 1) * curves[choice].p_yes)
        return curves, np.concatenate(likelihoods)

    def _posterior(self, batch: _Batch, likelihood: Floats, combos: Integers) -> tuple[float, Floats]:
        holdings = self._sample.holdings
        return _sum_out_cards(
            likelihood, batch.by_seat, batch.seat, batch.street, self._hand_of, combos, holdings
        )


@jit
def _sum_out_cards(
    likelihood: Floats,
    by_seat: Integers,
    seat: Integers,
    street: Integers,
    hand_of: Integers,
    combo_of: Integers,
    holdings: NDArray[np.uint8],
) -> tuple[float, Floats]:
    """The log-likelihood of all the rows, and the posterior probability of each holding at each row."""
    posterior = np.empty_like(likelihood)
    factor, mass = np.empty((4, HOLDINGS + 1)), np.empty((4, HOLDINGS + 1))
    combos, counted_hand = np.empty(HOLDINGS + 1), -1
    log_likelihood, first = 0.0, 0
    while first < len(by_seat):
        who, end, last_street = seat[by_seat[first]], first, 0
        factor.fill(1.0)
        while end < len(by_seat) and seat[by_seat[end]] == who:
            row = by_seat[end]
            for holding in range(HOLDINGS):
                factor[street[row], holding] *= likelihood[row, holding]
            last_street, end = max(last_street, street[row]), end + 1
        held, known = holdings[hand_of[who]], combo_of[who]
        if hand_of[who] != counted_hand:
            counted_hand = hand_of[who]
            combos.fill(0.0)
            for start in held[0]:
                combos[start] += 1
        factor[0, RULED_OUT] = 0
        mass.fill(0.0)
        if known == UNKNOWN and last_street == 0:
            # Most hands end here, where the combos of one starting hand are all alike.
            for start in range(HOLDINGS):
                mass[0, start] = combos[start] * factor[0, start]
        else:
            for combo in range(held.shape[1]) if known == UNKNOWN else range(known, known + 1):
                weight = 1.0
                for each in range(last_street + 1):
                    weight *= factor[each, held[each, combo]]
                for each in range(last_street + 1):
                    mass[each, held[each, combo]] += weight
        total = mass[0].sum() + 1e-300
        log_likelihood += math.log(total / (held.shape[1] - combos[RULED_OUT] if known == UNKNOWN else 1))
        for row in by_seat[first:end]:
            for holding in range(HOLDINGS):
                posterior[row, holding] = mass[street[row], holding] / total
        first = end
    return log_likelihood, posterior
