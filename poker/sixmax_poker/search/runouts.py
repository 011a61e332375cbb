"""Picks a few weighted run-outs that stand for them all, by Ward's hierarchical clustering.

Random ones would miss a two-outer or count it tenfold. Here the cards are sorted by the hero's equity after
them, and the neighbouring clusters with the least (mean_a - mean_b)**2 / (1 / size_a + 1 / size_b) are merged
until few are left. The card nearest to its cluster's mean then stands for it, with the cluster's weight.
"""

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.evaluator import CardSet, add_card, combo_cards, join, one_card, overlap, rank_of
from sixmax_poker.compiled.jit import jit, kernel
from sixmax_poker.model.action_model import Floats
from sixmax_schemas.equity import COMBOS

Cards = NDArray[np.int64]
Doubles = NDArray[np.float64]

_SAMPLED_HANDS = 96
# Of two equally close pairs of clusters, the lighter merges, so that cards of equal equity spread evenly.
_EVEN_SPREAD = 1e-4


@jit
def sample_hands(ranges: Floats) -> Cards:
    """Combos at even steps through the ranges' weight, each range counting the same."""
    pooled = np.zeros(COMBOS)
    for weights in ranges:
        total = 1e-30
        for combo in range(COMBOS):
            total += weights[combo]
        for combo in range(COMBOS):
            pooled[combo] += weights[combo] / (total * len(ranges))
    hands = np.zeros(_SAMPLED_HANDS, np.int64)
    taken, passed = 0, 0.0
    for combo in range(COMBOS):
        passed += pooled[combo] * _SAMPLED_HANDS
        while taken < _SAMPLED_HANDS and taken + 0.5 < passed:
            hands[taken] = combo
            taken += 1
    return hands


@kernel
def _equity(board: CardSet, hole: CardSet, hands: Cards) -> float:
    hero = rank_of(join(board, hole))
    won = met = 0
    for combo in hands:
        theirs = combo_cards(combo)
        rank = rank_of(join(board, theirs))
        counted = not overlap(board, theirs)
        won += counted * ((hero > rank) + (hero >= rank))
        met += counted
    return won / (2 * max(met, 1))


@jit
def _cluster(equities: Doubles, cards: Cards, weights: Floats) -> None:
    """Fill in a card and a weight per cluster, by Ward's method. A card that is gone has equity -1."""
    order, count = np.empty(52, np.int64), 0
    for card in range(52):
        if equities[card] >= 0:
            place = count
            while place and equities[order[place - 1]] > equities[card]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = card
            count += 1
    sizes, means = np.ones(count), np.empty(count)
    for place in range(count):
        means[place] = equities[order[place]]
    for clusters in range(count, len(cards), -1):
        cheapest, at = np.inf, 0
        for i in range(clusters - 1):
            cost = ((means[i + 1] - means[i]) ** 2 + _EVEN_SPREAD) / (1 / sizes[i] + 1 / sizes[i + 1])
            if cost < cheapest:
                cheapest, at = cost, i
        means[at] = (means[at] * sizes[at] + means[at + 1] * sizes[at + 1]) / (sizes[at] + sizes[at + 1])
        sizes[at] += sizes[at + 1]
        for i in range(at + 1, clusters - 1):
            means[i], sizes[i] = means[i + 1], sizes[i + 1]
    first = 0
    for cluster in range(len(cards)):
        cards[cluster], weights[cluster] = order[first], sizes[cluster] / count
        for card in order[first : first + int(sizes[cluster])]:
            if abs(equities[card] - means[cluster]) < abs(equities[cards[cluster]] - means[cluster]):
                cards[cluster] = card
        first += int(sizes[cluster])


@jit
def pick_rivers(board: CardSet, hole: CardSet, hands: Cards, rivers: Cards, weights: Floats) -> None:
    equities = np.full(52, -1.0)
    for card in range(52):
        if not overlap(join(board, hole), one_card(card)):
            equities[card] = _equity(add_card(board, card), hole, hands)
    _cluster(equities, rivers, weights)


@jit
def pick_turns(flop: CardSet, hole: CardSet, hands: Cards, turns: Cards, weights: Floats) -> None:
    equities, gone = np.zeros(52), join(flop, hole)
    for turn in range(52):
        if overlap(gone, one_card(turn)):
            equities[turn] = -1
            continue
        for river in range(turn):
            if not overlap(gone, one_card(river)):
                share = _equity(add_card(add_card(flop, turn), river), hole, hands) / 46
                equities[turn] += share
                equities[river] += share
    _cluster(equities, turns, weights)
