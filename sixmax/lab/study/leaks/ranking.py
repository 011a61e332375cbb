"""Sums the mistakes by situation, and keeps the situations whose cost is more than luck or doubt.

Each street's folds, checks, calls and raises are narrowed by peeling (PRIM; Friedman and Fisher, 1999): spans
of a dimension in which mistakes are rare are cut away, while nearly all of the cost stays. What was cut away
is then tried once more. With c a hand's cost, d the exposure to the biases and C their covariance,

    variance = sum(c^2) - sum(c)^2 / hands + d' C d + (0.03 * sum of the scales' differences)^2

which is the luck of the deal, the doubt left in the calibration, and the way in which these plays differ from
the others of their cells. A leak must clear zero after Bonferroni's correction for all that were tried.

One opponent can make a leak costly for as long as they stay. So the interval takes the first part from
batches of consecutive hands, where that is larger.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement, product
from statistics import NormalDist

import msgspec
import numpy as np
from numpy.typing import NDArray

from sixmax.lab.interval import Z95
from sixmax.lab.study.leaks.calibration import Calibration, Doubles, calibrate
from sixmax.lab.study.leaks.pricing import OWN, Kind, Priced, Turns
from sixmax.lab.study.leaks.situations import HAND_CLASS, LINE, POSTFLOP, PREFLOP, Span
from sixmax_schemas.poker import ACTIONS, STREETS, Action, Street

Mask = NDArray[np.bool_]
Box = dict[int, Span]
"""By dimension. One that is left out may have any level."""

_FAMILIES = ((Kind.FOLD,), (Kind.CHECK,), (Kind.CALL,), (Kind.RAISE, Kind.OVERBET))
_ROWS_PER_FAMILY = 2
_MOST_DIMENSIONS = 3
_KEPT_COST = 0.85
_LEAST_CUT = 0.2
_UNLIKE_ITS_CELL = 0.03
_BATCHES = 20
_LEAST_ADVISED = 0.2
_ADVISED_COST = 0.75
_EXAMPLES = 5


class Leak(msgspec.Struct, frozen=True):
    street: Street
    action: Action
    situation: str
    hands: int
    """In which the action was taken in this situation."""
    mistakes: int
    """The times that another play was clearly better."""
    cost_bb_per_100: float
    """Per 100 of all the hands."""
    ci95: tuple[float, float]
    advice: str
    hand_ids: list[str]
    """The costliest first."""


def find_leaks(priced: Priced) -> list[Leak]:
    """The costliest first. No turn is in two of them."""
    ledger = Ledger(priced, calibrate(priced.turns))
    return [ledger.leak(chosen, box) for chosen, box in ledger.leaking()]


class Ledger:
    """The cost of every turn."""

    def __init__(self, priced: Priced, calibration: Calibration) -> None:
        self._priced, self._turns, self._covariance = priced, priced.turns, calibration.covariance
        self._best, self._cost_bb, self._exposure_bb = calibration.mistakes(priced.turns)
        self._weight: Doubles = priced.turns["weight"].astype(float)
        self._weighted_bb = self._weight * self._cost_bb

    def leaking(self) -> list[tuple[Mask, Box]]:
        tried = [(*self.cost(chosen), chosen, box) for chosen, box in self._candidates()]
        least_z = NormalDist().inv_cdf(1 - 0.05 / max(len(tried), 1))
        tried.sort(key=lambda each: -each[0])
        return [(chosen, box) for cost, error, chosen, box in tried if cost > least_z * error]

    def cost(self, chosen: Mask, *, batched: bool = False) -> tuple[float, float]:
        """In bb/100, and its standard error."""
        by_hand = np.bincount(self._turns["hand"][chosen], self._weighted_bb[chosen])
        exposure = self._weight[chosen] @ self._exposure_bb[chosen]
        at_stake = self._weight[chosen] @ abs(self._exposure_bb[chosen].sum(axis=1))
        variance = max(by_hand @ by_hand - by_hand.sum() ** 2 / self._priced.hands, 0)
        if batched:
            batch = self._turns["hand"][chosen] * _BATCHES // len(self._priced.hand_ids)
            variance = max(
                variance, _BATCHES * np.bincount(batch, self._weighted_bb[chosen], _BATCHES).var(ddof=1)
            )
        variance += exposure @ self._covariance @ exposure + (_UNLIKE_ITS_CELL * at_stake) ** 2
        return 100 * float(by_hand.sum()) / self._priced.hands, 100 * float(
            variance**0.5
        ) / self._priced.hands

    def leak(self, chosen: Mask, box: Box) -> Leak:
        turns, wrong = self._turns[chosen], chosen & (self._best != OWN)
        cost, error = self.cost(chosen, batched=True)
        costliest = self._turns["hand"][wrong][np.argsort(-self._cost_bb[wrong])]
        first_turns = np.unique(turns["hand"], return_index=True)[1]
        return Leak(
            street=STREETS[turns["street"][0]],
            action=ACTIONS[np.bincount(turns["action"], self._weighted_bb[chosen]).argmax()],
            situation=_situation(turns, box),
            hands=round(float(turns["weight"][first_turns].sum())),
            mistakes=round(float(self._weight[wrong].sum())),
            cost_bb_per_100=round(cost, 1),
            ci95=(round(max(cost - Z95 * error, 0.0), 1), round(cost + Z95 * error, 1)),
            advice=_advice(self._turns[wrong], self._best[wrong], self._weighted_bb[wrong]),
            hand_ids=[self._priced.hand_ids[hand] for hand in list(dict.fromkeys(costliest))[:_EXAMPLES]],
        )

    def _candidates(self) -> Iterator[tuple[Mask, Box]]:
        for street, kinds in product(range(len(STREETS)), _FAMILIES):
            left = (self._turns["street"] == street) & np.isin(self._turns["kind"], kinds)
            for _ in range(_ROWS_PER_FAMILY):
                if self._weighted_bb[left].any():
                    box = _peel(self._turns[left], self._weighted_bb[left])
                    yield (chosen := left & inside(self._turns, box)), box
                    left = left & ~chosen


def inside(turns: Turns, box: Box) -> Mask:
    within = np.ones(len(turns), np.bool_)
    for dimension, (low, high) in box.items():
        within &= (low <= turns["levels"][:, dimension]) & (turns["levels"][:, dimension] <= high)
    return within


def _peel(turns: Turns, cost_bb: Doubles) -> Box:
    box: Box = {}
    amounts = np.array([turns["weight"], turns["weight"] * (cost_bb > 0), cost_bb])
    while len(box) < _MOST_DIMENSIONS:
        within, cuts = inside(turns, box), []
        whole = amounts @ within
        for dimension in set(range(len(PREFLOP))).difference(box):
            for span in _spans(turns["levels"][within, dimension]):
                kept = amounts @ (within & inside(turns, {dimension: span}))
                cut_turns, cut_mistakes, cut_cost = 1 - kept / whole
                rare = cut_turns >= _LEAST_CUT and cut_mistakes < cut_turns / 3
                if rare and kept[2] >= _KEPT_COST * cost_bb.sum():
                    cuts.append((cut_turns - 3 * cut_cost, dimension, span))
        if not cuts:
            break
        _, dimension, box[dimension] = max(cuts)
    return box


def _spans(levels: NDArray[np.int8]) -> Iterator[Span]:
    return combinations_with_replacement(np.unique(levels).tolist(), 2)


def _situation(turns: Turns, box: Box) -> str:
    street, dimensions = STREETS[turns["street"][0]], POSTFLOP if turns["street"][0] else PREFLOP
    if turns["kind"][0] < Kind.RAISE:
        plays = f"{Kind(turns['kind'][0]).name.capitalize()}s"
    else:
        facing = turns["levels"][:, LINE] > 0 if turns["street"][0] else np.True_
        plays = "Raises" if facing.all() else "Bets and raises" if facing.any() else "Bets"
    where = "before the flop" if street == "preflop" else f"on the {street}"
    return ", ".join((f"{plays} {where}", *(dimensions[each].words(box[each]) for each in sorted(box))))


def _advice(mistakes: Turns, best: NDArray[np.intp], cost_bb: Doubles) -> str:
    """The better plays that save most, each with the hands that it is for."""
    postflop, risk_bb = mistakes["street"][0] > 0, mistakes["risk_bb"][np.arange(len(best)), best]
    raising, to_call_bb = best >= Kind.RAISE, mistakes["to_call_bb"]
    resized = raising & (mistakes["kind"] >= Kind.RAISE)
    verbs = np.array(["fold", "check", "call", "raise", "raise"])[best]
    verbs[raising & postflop & (to_call_bb == 0)] = "bet"
    how = np.where(
        resized, np.where(risk_bb > mistakes["risk_bb"][:, OWN], " larger", " smaller"), " more often"
    )
    plays = np.char.add(verbs, how)
    saved = {str(play): cost_bb[plays == play].sum() for play in np.unique(plays)}
    clauses: list[str] = []
    for play in sorted(saved, key=lambda play: -saved[play]):
        if clauses and saved[play] < _LEAST_ADVISED * cost_bb.sum():
            break
        these = plays == play
        clause = play + _with_which_hands(mistakes[these], cost_bb[these])
        if raising[these].all():
            share = np.median(((risk_bb - to_call_bb) / (mistakes["pot_bb"] + to_call_bb))[these])
            clause += f" (about {max(round(share, 1), 0.1):.0%} of the pot)"
        clauses.append(clause)
    sentence = ", and ".join(clauses)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _with_which_hands(mistakes: Turns, cost_bb: Doubles) -> str:
    """The narrowest span of hand classes that holds most of the cost. Nothing, if it is wide."""
    spans = [
        (high - low, -held, (low, high))
        for low, high in _spans(mistakes["levels"][:, HAND_CLASS])
        if (held := cost_bb @ inside(mistakes, {HAND_CLASS: (low, high)})) >= _ADVISED_COST * cost_bb.sum()
    ]
    width, _, span = min(spans)
    return f" {(POSTFLOP if mistakes['street'][0] else PREFLOP)[HAND_CLASS].words(span)}" if width < 4 else ""
