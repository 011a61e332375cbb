"""A hand in a player's words: what it has made, what it draws to, and the board's texture. Needs no Numba.

Only what the hole cards add counts: ace-king on a paired board is ace high, and not a pair.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from sixmax_poker.cards.deck import RANKS, parse_cards, require_distinct
from sixmax_poker.cards.ranking import category_name, hand_rank
from sixmax_schemas.errors import SixmaxError

Made = Literal[
    "board",
    "high_card",
    "ace_high",
    "underpair",
    "weak_pair",
    "second_pair",
    "top_pair",
    "overpair",
    "two_pair",
    "trips",
    "set",
    "straight",
    "flush",
    "full_house",
    "quads",
    "straight_flush",
]
Draw = Literal[
    "nut_flush_draw",
    "flush_draw",
    "open_ended",
    "double_gutshot",
    "gutshot",
    "backdoor_flush_draw",
    "overcards",
]
Texture = Literal[
    "dry",
    "wet",
    "paired",
    "rainbow",
    "two_tone",
    "monotone",
    "flush_possible",
    "four_flush",
    "straight_possible",
    "four_straight",
]

MADE_HANDS: tuple[Made, ...] = get_args(Made)
"""Weakest first."""

_ACE = 12
_FIVE_CARD_HANDS: dict[str, Made] = {
    "Straight": "straight",
    "Flush": "flush",
    "Full house": "full_house",
    "Four of a kind": "quads",
    "Straight flush": "straight_flush",
}
# From the wheel up, so that a later one is better.
_STRAIGHTS = [frozenset(rank % 13 for rank in range(low, low + 5)) for low in range(-1, 9)]
_WORDS = {
    "board": "the board's hand",
    "underpair": "an underpair",
    "overpair": "an overpair",
    "open_ended": "an open-ended straight draw",
    "overcards": "two overcards",
}
_NO_ARTICLE = ("high_card", "ace_high", "second_pair", "top_pair", "two_pair", "trips", "quads")


class HandClass(NamedTuple):
    made: Made
    kicker: str | None
    """The rank of the other hole card, where just one makes the pair or the trips."""
    draws: tuple[Draw, ...]
    """Best first. A nut flush draw is listed as a flush draw too."""
    outs: int
    """The cards that complete one of those straights or flushes."""
    texture: tuple[Texture, ...]

    def at_least(self, made: Made) -> bool:
        if made not in MADE_HANDS:
            raise SixmaxError(f"{made!r:.40} is not a made hand: name one of {', '.join(MADE_HANDS)}")
        return MADE_HANDS.index(self.made) >= MADE_HANDS.index(made)

    def __str__(self) -> str:
        """As in "top pair with a flush draw"."""
        draws = self.draws[:1] + self.draws[2:] if "nut_flush_draw" in self.draws else self.draws
        made, *drawing = (
            _WORDS.get(name) or "a " * (name not in _NO_ARTICLE) + name.replace("_", " ")
            for name in (self.made, *draws)
        )
        return f"{made} with {' and '.join(drawing)}" if drawing else made


def classify(hole: str | Iterable[str], board: str | Iterable[str] = "") -> HandClass:
    """Name a hand. Before the flop, any pocket pair is an overpair.

    >>> hand = classify("Kh9h", "Kd7h2h")
    >>> hand.made, hand.draws, hand.texture
    ('top_pair', ('flush_draw',), ('dry', 'two_tone'))
    """
    held, shared = parse_cards(hole), parse_cards(board)
    if len(held) != 2:
        raise SixmaxError(f"a hand is two cards, not {len(held)}")
    if len(shared) not in (0, 3, 4, 5):
        raise SixmaxError(f"a board is three to five cards, or none, not {len(shared)}")
    require_distinct(held + shared)
    made, kicker = _made(held, shared)
    draws, outs = _draws(held, shared, made) if len(shared) in (3, 4) else ((), 0)
    return HandClass(made, kicker, draws, outs, tuple(_texture(shared)) if shared else ())


def _made(hole: tuple[int, ...], board: tuple[int, ...]) -> tuple[Made, str | None]:
    low, high = sorted(card // 4 for card in hole)
    on_board = Counter(card // 4 for card in board)
    no_pair: Made = "ace_high" if high == _ACE else "high_card"
    if 4 in on_board.values():
        return no_pair, None
    if board and (made := _FIVE_CARD_HANDS.get(category_name(rank := hand_rank(hole + board)))):
        return "board" if len(board) == 5 and rank == hand_rank(board) else made, None

    counts = on_board + Counter((low, high))
    # A third pair does not play.
    playing = sorted((rank for rank in counts if counts[rank] > 1), reverse=True)[:2]
    own = [rank for rank in playing if rank in (low, high)]
    if len(own) != 1:
        return "two_pair" if own else no_pair, None
    [pair], pocket = own, low == high
    kicker = None if pocket else RANKS[low + high - pair]
    above = sum(rank > pair for rank in on_board)
    if counts[pair] == 3:
        return "set" if pocket else "trips", kicker
    if not above:
        return "overpair" if pocket else "top_pair", kicker
    if above == len(on_board):
        return "underpair", kicker
    return "second_pair" if above == 1 else "weak_pair", kicker


def _draws(hole: tuple[int, ...], board: tuple[int, ...], made: Made) -> tuple[tuple[Draw, ...], int]:
    if MADE_HANDS.index(made) > MADE_HANDS.index("straight"):
        return (), 0
    cards = hole + board
    draws: list[Draw] = []
    outs: set[int] = set()
    suit, suited = max(
        ((card % 4, sum(other % 4 == card % 4 for other in cards)) for card in hole), key=lambda s: s[1]
    )
    if suited == 4:
        missing = [card for card in range(suit, 52, 4) if card not in board]
        draws += ["nut_flush_draw", "flush_draw"] if missing[-1] in hole else ["flush_draw"]
        outs.update(missing)

    ranks, on_board = {card // 4 for card in cards}, {card // 4 for card in board}
    if made != "straight":
        filling = {r for r in range(13) if _best_straight(ranks | {r}) > _best_straight(on_board | {r})}
        outs.update(card for card in range(52) if card // 4 in filling)
        if len(filling) == 1:
            draws.append("gutshot")
        elif filling:
            ends = any(
                {(low - 1) % 13, low + 4} <= filling and ranks.issuperset(range(low, low + 4))
                for low in range(9)
            )
            draws.append("open_ended" if ends else "double_gutshot")
    if suited == 3 and len(board) == 3:
        draws.append("backdoor_flush_draw")
    if made in ("high_card", "ace_high") and min(hole) // 4 > max(on_board):
        draws.append("overcards")
    return tuple(draws), len(outs.difference(cards))


def _best_straight(ranks: set[int]) -> int:
    return max((place for place, straight in enumerate(_STRAIGHTS) if straight <= ranks), default=-1)


def _texture(board: tuple[int, ...]) -> Iterator[Texture]:
    ranks = {card // 4 for card in board}
    suited = max(Counter(card % 4 for card in board).values())
    connected = max(len(straight & ranks) for straight in _STRAIGHTS)
    open_ends = any(len(ranks.intersection(range(low, low + 4))) > 1 for low in range(9))
    both_draws = len(board) < 5 and suited == 2 and open_ends
    yield "wet" if suited > 2 or connected > 2 or both_draws else "dry"
    found: dict[Texture, bool] = {
        "paired": len(ranks) < len(board),
        "rainbow": suited == 1,
        "two_tone": suited == 2,
        "monotone": suited == len(board),
        "flush_possible": suited > 2,
        "four_flush": suited > 3,
        "straight_possible": connected > 2,
        "four_straight": connected > 3,
    }
    yield from (name for name, holds in found.items() if holds)
