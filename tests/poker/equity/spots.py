"""Questions for the tests, and slow but plainly right answers from treys."""

from itertools import combinations, product
from math import prod

import treys
from msgspec.structs import replace

from sixmax_poker.cards.deck import CARD_NAMES, COMBO_CARDS, parse_cards
from sixmax_poker.cards.ranges import parse_range
from sixmax_schemas.equity import EquityJob, RangeSpec

OPENING = "22+,A2s+,K9s+,Q9s+,J9s+,T8s+,98s,87s,76s,ATo+,KTo+,QTo+,JTo"
FLOP = "7dTs2c"

_treys = treys.Evaluator()
_TREYS_CARDS = [treys.Card.new(name) for name in CARD_NAMES]


def treys_rank(cards):
    """On our scale, where higher is better."""
    return 7463 - _treys.evaluate([_TREYS_CARDS[card] for card in cards], [])


def job(hero, *opponents, board="", **limits):
    names = tuple(CARD_NAMES[card] for card in parse_cards(board))
    return EquityJob(hero=RangeSpec(hero), opponents=tuple(map(RangeSpec, opponents)), board=names, **limits)


def timeless(result):
    return replace(result, elapsed_s=0.0)


def brute_force(ranges, board, dead=""):
    """The first range's equity, over every deal and every board; None if there is no deal."""
    board, dead = parse_cards(board), parse_cards(dead)
    hands = [
        [
            (tuple(COMBO_CARDS[combo].tolist()), float(weight))
            for combo, weight in enumerate(weights)
            if weight
        ]
        for weights in map(parse_range, ranges)
    ]
    ranks, won, total = {}, 0.0, 0.0
    for deal in product(*hands):
        held = [*board, *dead, *(card for hole, _ in deal for card in hole)]
        if len(set(held)) < len(held):
            continue
        weight = prod(weight for _, weight in deal)
        for rest in combinations(set(range(52)) - set(held), 5 - len(board)):
            sevens = [hole + board + rest for hole, _ in deal]
            ranks.update((cards, treys_rank(cards)) for cards in sevens if cards not in ranks)
            shown = [ranks[cards] for cards in sevens]
            won += weight * (shown[0] == max(shown)) / shown.count(shown[0])
            total += weight
    return won / total if total else None
