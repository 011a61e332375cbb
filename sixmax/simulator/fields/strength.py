"""How house bots read their cards: their own order of the 169 starting hands, and strength after the flop."""

import numpy as np

from sixmax_poker.cards.deck import RANKS, combo_index
from sixmax_poker.cards.evaluator import NO_CARDS, add_card, combo_cards, join, one_card, overlap, rank_of
from sixmax_poker.cards.ranking import CATEGORIES, CATEGORY_FLOORS
from sixmax_poker.compiled.jit import kernel, lookup

BEST_FIRST = """
AA KK QQ AKs JJ AKo TT AQs 99 AJs AQo KQs ATs 88 KJs AJo KTs QJs 77 KQo QTs A9s JTs ATo A5s A8s 66
A4s A7s K9s KJo T9s A3s Q9s J9s A6s 55 QJo A2s KTo K8s 98s A9o 44 QTo K7s JTo T8s Q8s 87s J8s K6s 33
A8o 76s K5s 97s 22 65s A7o A5o K4s K9o Q7s T7s 86s J7s Q6s 54s T9o K3s Q9o J9o A4o A6o K2s Q5s 75s
96s A3o Q4s 64s T6s J6s K8o 98o A2o J5s Q3s T8o 85s 53s J8o Q8o K7o Q2s J4s 87o 74s 43s K6o J3s 95s
T5s 97o K5o J2s T4s 63s 76o Q7o T7o J7o 84s T3s K4o 52s Q6o 65o 86o T2s K3o 94s Q5o 42s 73s 93s K2o
54o 96o 75o 32s Q4o J6o 92s T6o 62s 83s J5o Q3o 82s 64o 85o Q2o 72s J4o 53o 95o J3o T5o 74o 43o T4o
J2o 84o 63o T3o 94o 52o T2o 93o 73o 42o 92o 83o 62o 32o 82o 72o
"""


def cards_of(name: str) -> list[tuple[int, int]]:
    high, low = 4 * RANKS.index(name[0]), 4 * RANKS.index(name[1])
    suits = [(a, b) for a in range(4) for b in range(4)]
    if high == low:
        return [(high + a, low + b) for a, b in suits if a < b]
    return [(high + a, low + b) for a, b in suits if (a == b) == name.endswith("s")]


HANDS = [cards for name in BEST_FIRST.split() for cards in cards_of(name)]
"""All 1,326, best first."""
COMBOS_BEST_FIRST = np.array([combo_index(*cards) for cards in HANDS])


def _places() -> list[list[float]]:
    places = [[0.0] * 52 for _ in range(52)]
    better = 0
    for name in BEST_FIRST.split():
        hands = cards_of(name)
        for a, b in hands:
            places[a][b] = places[b][a] = (better + len(hands) / 2) / len(HANDS)
        better += len(hands)
    return places


PLACE = _places()
"""By the two cards: 0.002 for aces, 0.1 for a hand that just makes the top tenth."""

_STRAIGHT = CATEGORY_FLOORS[CATEGORIES.index("Straight")]
_FULL_HOUSE = CATEGORY_FLOORS[CATEGORIES.index("Full house")]
_NO_CARD = -1
_PADDING = {3: (_NO_CARD, _NO_CARD), 4: (_NO_CARD,), 5: ()}

_nth_best = lookup("house_order", COMBOS_BEST_FIRST)


def made_and_draw(hole: tuple[int, int], board: tuple[int, ...], top: float = 1.0) -> tuple[float, float]:
    """The share of the `top` starting hands that it beats, and its chance to make a straight or flush."""
    flop1, flop2, flop3, turn, river = board + _PADDING[len(board)]
    return _made_and_draw(*hole, flop1, flop2, flop3, turn, river, int(min(top, 1.0) * len(HANDS)))


def warm_up() -> None:
    made_and_draw((0, 1), (2, 3, 4))


@kernel
def _made_and_draw(
    first: int, second: int, flop1: int, flop2: int, flop3: int, turn: int, river: int, rivals: int
) -> tuple[float, float]:
    board = NO_CARDS
    for card in (flop1, flop2, flop3, turn, river):
        if card != _NO_CARD:
            board = add_card(board, card)
    held = add_card(add_card(board, first), second)
    own = rank_of(held)
    points = met = 0
    for place in range(rivals):
        cards = combo_cards(_nth_best(place))
        if not overlap(held, cards):
            other = rank_of(join(board, cards))
            points += (own > other) + (own >= other)
            met += 2
    outs = 0
    if river == _NO_CARD and own < _STRAIGHT:
        for card in range(52):
            if not overlap(held, one_card(card)) and _STRAIGHT <= rank_of(add_card(held, card)) < _FULL_HOUSE:
                # A straight or flush on the board is everyone's.
                outs += turn == _NO_CARD or rank_of(add_card(board, card)) < _STRAIGHT
    misses = (47 - outs) * (46 - outs) / (47 * 46) if turn == _NO_CARD else (46 - outs) / 46
    return points / met, 1 - misses
