"""How a house bot reads its cards after the flop."""

import numpy as np

from sixmax.simulator.fields.starting_hands import HANDS
from sixmax_poker.cards.deck import combo_index
from sixmax_poker.cards.evaluator import NO_CARDS, add_card, combo_cards, join, one_card, overlap, rank_of
from sixmax_poker.cards.ranking import CATEGORIES, CATEGORY_FLOORS
from sixmax_poker.compiled.jit import kernel, lookup

_STRAIGHT = CATEGORY_FLOORS[CATEGORIES.index("Straight")]
_FULL_HOUSE = CATEGORY_FLOORS[CATEGORIES.index("Full house")]
_NO_CARD = -1
_PADDING = {3: (_NO_CARD, _NO_CARD), 4: (_NO_CARD,), 5: ()}

_nth_best = lookup("house_order", np.array([combo_index(*cards) for cards in HANDS]))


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
