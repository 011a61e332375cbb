"""Sums the mistakes by situation, and keeps the situations whose cost is more than luck or doubt.

Each street's folds, checks, calls and raises are narrowed by peeling (PRIM; Friedman and Fisher, 1999): spans
of a dimension in which mistakes are rare are cut away, while nearly all of the cost stays. With c a hand's
cost, d the situation's exposure to the biases and C their covariance, the variance of its cost is

    luck  = sum(c^2) - sum(c)^2 / hands
    doubt = d' C d + (0.03 * sum of the differences in scale)^2 + (0.004 * sum of pots and risks)^2

The last two terms are for mistakes that are unlike the other plays of their cells, and for the cost that the
best of several imprecise prices finds in any play. A leak must clear zero after Bonferroni's correction.

One opponent can make a leak costly for as long as they stay. So the interval takes its luck from batches of
consecutive hands, where that is larger. It also allows for an error in proportion to the cost, of about the
size seen beside duels, which cannot make a leak out of nothing.
"""

import math
from collections.abc import Iterator
from itertools import combinations_with_replacement, product
from statistics import NormalDist
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from sixmax.lab.interval import Z95
from sixmax.lab.study.leaks.calibration import Doubles, calibrate
from sixmax.lab.study.leaks.pricing import OWN, Kind, Priced, Turns
from sixmax.lab.study.leaks.situations import HAND_CLASS, POSTFLOP, PREFLOP, Span
from sixmax_schemas.poker import ACTIONS, STREETS, Action, Street

Mask = NDArray[np.bool_]
Box = dict[int, Span]
"""By dimension. One that is left out may have any level."""

_FAMILIES = ((Kind.FOLD,), (Kind.CHECK,), (Kind.CALL,), (Kind.RAISE, Kind.HUGE_BET))
_MOST_DIMENSIONS = 3
_KEPT_COST = 0.85
_LEAST_CUT = 0.2
_UNLIKE_ITS_CELL = 0.03
_PHANTOM_COST = 0.004
_RELATIVE_ERROR = 0.15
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


class Situation(NamedTuple):
    street: int
    kinds: tuple[Kind, ...]
    box: Box

    def holds(self, turns: Turns) -> Mask:
        family: Mask = (turns["street"] == self.street) & np.isin(turns["kind"], self.kinds)
        return family & _inside(turns, self.box)


class Cost(NamedTuple):
    """In bb/100. The last three are standard errors."""

    value: float
    by_hand: float
    by_batch: float
    doubt: float

    @property
    def z(self) -> float:
        return self.value / math.hypot(self.by_hand, self.doubt)

    @property
    def margin(self) -> float:
        return Z95 * math.hypot(max(self.by_hand, self.by_batch), self.doubt, _RELATIVE_ERROR * self.value)


def find_leaks(priced: Priced) -> list[Leak]:
    """The costliest first. No turn is in two of them."""
    ledger = Ledger(priced)
    return [ledger.leak(situation) for situation in ledger.leaking()]


class Ledger:
    """The cost of every turn."""

    def __init__(self, priced: Priced) -> None:
        calibration = calibrate(priced.turns)
        self._priced, self._turns, self._covariance = priced, priced.turns, calibration.covariance
        self._best, self._cost_bb, self._exposure_bb = calibration.mistakes(priced.turns)
        self._weight: Doubles = priced.turns["weight"].astype(float)
        self._weighted_bb = self._weight * self._cost_bb

    def leaking(self) -> list[Situation]:
        tried = []
        for street, kinds in product(range(len(STREETS)), _FAMILIES):
            family = Situation(street, kinds, {}).holds(self._turns)
            if self._weighted_bb[family].any():
                situation = Situation(street, kinds, _peel(self._turns[family], self._weighted_bb[family]))
                tried.append((situation, self.cost(situation)))
        least_z = NormalDist().inv_cdf(1 - 0.05 / max(len(tried), 1))
        tried.sort(key=lambda each: -each[1].value)
        return [situation for situation, cost in tried if cost.z > least_z]

    def cost(self, situation: Situation) -> Cost:
        chosen, hands = situation.holds(self._turns), self._priced.hands
        hand, weight, cost_bb = self._turns["hand"][chosen], self._weight[chosen], self._weighted_bb[chosen]
        by_hand = np.bincount(hand, cost_bb)
        by_batch = np.bincount(hand * _BATCHES // len(self._priced.hand_ids), cost_bb, _BATCHES)
        exposure = weight @ self._exposure_bb[chosen]
        unlike = _UNLIKE_ITS_CELL * weight @ abs(self._exposure_bb[chosen].sum(axis=1))
        phantom = _PHANTOM_COST * weight @ (self._turns["pot_bb"] + self._turns["risk_bb"][:, OWN])[chosen]
        variances = (
            max(by_hand @ by_hand - cost_bb.sum() ** 2 / hands, 0),
            _BATCHES * by_batch.var(ddof=1),
            exposure @ self._covariance @ exposure + unlike**2 + phantom**2,
        )
        return Cost(*(100 * float(bb) / hands for bb in (cost_bb.sum(), *np.sqrt(variances))))

    def leak(self, situation: Situation) -> Leak:
        chosen, cost = situation.holds(self._turns), self.cost(situation)
        turns, wrong = self._turns[chosen], chosen & (self._best != OWN)
        advice, advised = _advice(self._turns[wrong], self._best[wrong], self._weighted_bb[wrong])
        costliest = self._turns["hand"][wrong][advised][np.argsort(-self._cost_bb[wrong][advised])]
        first_turns = np.unique(turns["hand"], return_index=True)[1]
        return Leak(
            street=STREETS[situation.street],
            action=ACTIONS[np.bincount(turns["action"], self._weighted_bb[chosen]).argmax()],
            situation=_in_words(situation, turns),
            hands=round(float(turns["weight"][first_turns].sum())),
            mistakes=round(float(self._weight[wrong].sum())),
            cost_bb_per_100=round(cost.value, 1),
            ci95=(round(max(cost.value - cost.margin, 0.0), 1), round(cost.value + cost.margin, 1)),
            advice=advice,
            hand_ids=[self._priced.hand_ids[hand] for hand in list(dict.fromkeys(costliest))[:_EXAMPLES]],
        )


def _inside(turns: Turns, box: Box) -> Mask:
    within = np.ones(len(turns), np.bool_)
    for dimension, (low, high) in box.items():
        within &= (low <= turns["levels"][:, dimension]) & (turns["levels"][:, dimension] <= high)
    return within


def _peel(turns: Turns, cost_bb: Doubles) -> Box:
    box: Box = {}
    amounts = np.array([turns["weight"], turns["weight"] * (cost_bb > 0), cost_bb])
    while len(box) < _MOST_DIMENSIONS:
        within, cuts = _inside(turns, box), []
        whole = amounts @ within
        for dimension in set(range(len(PREFLOP))).difference(box):
            for span in _spans(turns["levels"][within, dimension]):
                kept = amounts @ (within & _inside(turns, {dimension: span}))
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


def _in_words(situation: Situation, turns: Turns) -> str:
    street, kinds, box = situation
    plays = f"{kinds[0].name.capitalize()}s"
    if street and Kind.RAISE in kinds and not (facing := turns["to_call_bb"] > 0).all():
        plays = "Bets and raises" if facing.any() else "Bets"
    where, dimensions = (f"on the {STREETS[street]}", POSTFLOP) if street else ("before the flop", PREFLOP)
    return ", ".join((f"{plays} {where}", *(dimensions[each].words(box[each]) for each in sorted(box))))


def _advice(mistakes: Turns, best: NDArray[np.intp], cost_bb: Doubles) -> tuple[str, Mask]:
    """The better plays that save most, each with the hands that it is for, and the mistakes so covered."""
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
    advised = np.zeros(len(mistakes), np.bool_)
    for play in sorted(saved, key=lambda play: -saved[play]):
        if clauses and saved[play] < _LEAST_ADVISED * cost_bb.sum():
            break
        these = plays == play
        box = _which_hands(mistakes[these], cost_bb[these])
        advised |= these & _inside(mistakes, box)
        classes = (POSTFLOP if postflop else PREFLOP)[HAND_CLASS]
        clause = " ".join((play, *map(classes.words, box.values())))
        if raising[these].all():
            share = np.median(((risk_bb - to_call_bb) / (mistakes["pot_bb"] + to_call_bb))[these])
            clause += f" (about {max(round(share, 1), 0.1):.0%} of the pot)"
        clauses.append(clause)
    sentence = ", and ".join(clauses)
    return f"{sentence[0].upper()}{sentence[1:]}.", advised


def _which_hands(mistakes: Turns, cost_bb: Doubles) -> Box:
    """The narrowest span of hand classes that holds most of the cost. Nothing, if it is wide."""
    spans = [
        (high - low, -held, (low, high))
        for low, high in _spans(mistakes["levels"][:, HAND_CLASS])
        if (held := cost_bb @ _inside(mistakes, {HAND_CLASS: (low, high)})) >= _ADVISED_COST * cost_bb.sum()
    ]
    width, _, span = min(spans)
    return {HAND_CLASS: span} if width < 4 else {}
