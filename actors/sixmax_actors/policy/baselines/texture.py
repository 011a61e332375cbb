"""How much a flop gives to draws."""

from collections.abc import Sequence
from typing import Literal

from sixmax_poker.cards.deck import RANKS

Texture = Literal["monotone", "paired", "broadway", "wet", "dry", "medium"]

_TEN, _ACE, _LOW_ACE = RANKS.index("T"), RANKS.index("A"), -1


def flop_texture(board: Sequence[str]) -> Texture:
    """The first texture that fits the first three cards, in the order of `Texture`."""
    ranks = {RANKS.index(card[0]) for card in board[:3]}
    suits = {card[1] for card in board[:3]}
    if len(suits) == 1:
        return "monotone"
    if len(ranks) < 3:
        return "paired"
    if min(ranks) >= _TEN:
        return "broadway"
    ace_low = {_LOW_ACE if rank == _ACE else rank for rank in ranks}
    span = min(max(ranks) - min(ranks), max(ace_low) - min(ace_low))
    if len(suits) == 2 or span <= 4:
        return "wet"
    return "dry" if span > 6 else "medium"
