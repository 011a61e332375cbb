"""Real hands as the rows that a fit reads: a row for each binary choice that an opponent made."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sixmax.simulator.fields.clone.curve import CHOICES, Choice, chain_for, layout_of
from sixmax.simulator.fields.clone.holdings import HOLDINGS, Floats, holdings_on
from sixmax.simulator.fields.clone.situation import Situation, SizeKind
from sixmax.simulator.rules import BOARD_SIZES, SEATS
from sixmax_poker.cards.deck import CARD_NAMES, COMBOS_WITH_CARD, card_index, combo_index
from sixmax_poker.model import counts
from sixmax_poker.rules.betting import Betting
from sixmax_schemas.equity import COMBOS
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import STREETS, Move

Integers = NDArray[np.int64]

UNKNOWN = -1
RULED_OUT = HOLDINGS
"""In place of a starting hand, for a combo that holds one of the board's cards or the hero's."""

SEAT = np.dtype(
    [("hand", "i8"), ("player", "i8"), ("combo", "i8"), ("shown", "?"), ("stack_bb", "f8"), ("moves", "i8")]
)
"""One opponent in one hand."""
ROW = np.dtype([("seat", "i8"), ("street", "i8"), ("raises", "i8"), ("yes", "f4"), ("size", "f4")])


def can_be_followed(hand: FinishedHand) -> bool:
    seats = {player.seat for player in hand.players if player.start_stack and player.seat >= 0}
    cards = [*hand.board, *(card for player in hand.players for card in player.shown or ())]
    return (
        hand.whole
        and len(set(CARD_NAMES).intersection(cards)) == len(cards)
        and hand.big_blind > 0
        and 2 <= len(seats) == len(hand.players) <= SEATS
        and all(
            m.seat in seats and BOARD_SIZES[STREETS.index(m.street)] <= len(hand.board) for m in hand.moves
        )
    )


def turns(hand: FinishedHand) -> Iterator[tuple[Situation, Move]]:
    """The moves that opponents chose, each with the turn on which it was made."""
    order = [player.seat for player in hand.players]
    places = {seat: place for place, seat in enumerate(order)}
    board = [card_index(card) for card in hand.board]
    betting = Betting([player.start_stack or 0 for player in hand.players])
    for place, player in enumerate(hand.players):
        betting.post(place, player.blind)
    for move in hand.moves:
        if (street := STREETS.index(move.street)) != betting.street:
            betting.open_street(street)
        # It has any antes.
        betting.pot = move.pot_before
        if move.seat != hand.hero_seat and not move.forced:
            seen = board[: BOARD_SIZES[street]]
            yield Situation(betting, range(len(order)), places[move.seat], seen, hand.big_blind), move
        betting.record(places[move.seat], move.kind, move.added, move.to_call)


def choices_in(situation: Situation, move: Move) -> Iterator[tuple[Choice, bool]]:
    """Whether a size is among the larger is settled later, once all of the player's are known."""
    chain = chain_for(situation)
    if situation.to_call:
        yield chain.stays, move.kind != "fold"
    if move.kind != "fold" and situation.can_raise:
        yield chain.raises, move.kind == "raise"
        if move.kind == "raise" and situation.least_total < situation.all_in_total:
            yield chain.all_in, move.all_in
            if not move.all_in:
                yield chain.larger, False


@dataclass
class Rows:
    """Of one choice."""

    table: NDArray[np.void]
    """Of `ROW`."""
    features: Floats
    size_kinds: list[SizeKind]
    """For the two choices of a larger size."""


@dataclass
class Sample:
    names: list[str]
    """By player."""
    seats: NDArray[np.void]
    rows: dict[Choice, Rows]
    holdings: NDArray[np.uint8]
    """By [hand, street, combo]."""
    hero_stacks_bb: list[float] = field(default_factory=list)
    table_sizes: Counter[int] = field(default_factory=Counter)
    """Hands, by the number of opponents."""
    counts: dict[str, list[float]] = field(default_factory=dict)
    """Of `model.counts`, by name."""


def sample_of(hands: list[tuple[FinishedHand, Mapping[int, tuple[str, str]]]]) -> Sample:
    """Each hand `can_be_followed`, and comes with the opponents' hole cards that are known, by seat."""
    holdings = np.zeros((len(hands), len(STREETS), COMBOS), np.uint8)
    sample = Sample([], np.empty(0, SEAT), {}, holdings)
    players: dict[str, int] = {}
    seats: list[tuple[int, int, int, bool, float, int]] = []
    rows: dict[Choice, list[tuple[int, int, int, bool, float]]] = defaultdict(list)
    features: dict[Choice, array[float]] = defaultdict(lambda: array("f"))
    size_kinds: dict[Choice, list[SizeKind]] = defaultdict(list)
    for number, (hand, holes) in enumerate(hands):
        _fill_holdings(holdings[number], hand)
        counts.count_into(sample.counts, hand)
        sample.table_sizes[len(hand.players) - 1] += 1
        row_of = {}
        for player in hand.players:
            stack_bb = (player.start_stack or 0) / hand.big_blind
            if player.seat == hand.hero_seat:
                sample.hero_stacks_bb.append(stack_bb)
                continue
            row_of[player.seat] = len(seats)
            hole = holes.get(player.seat)
            combo = combo_index(*map(card_index, hole)) if hole else UNKNOWN
            moves = sum(move.seat == player.seat and not move.forced for move in hand.moves)
            who = players.setdefault(player.name, len(players))
            seats.append((number, who, combo, bool(player.shown), stack_bb, moves))
        for situation, move in turns(hand):
            vector = layout_of(chain_for(situation).stays).vector(situation).tobytes()
            for choice, yes in choices_in(situation, move):
                size = situation.size_of(move.total)
                rows[choice].append((row_of[move.seat], situation.street, situation.raises, yes, size))
                features[choice].frombytes(vector)
                if choice.endswith("larger"):
                    size_kinds[choice].append(situation.size_kind)
    sample.names, sample.seats = list(players), np.array(seats, SEAT)
    for choice in CHOICES:
        matrix = np.frombuffer(features[choice], np.float32).reshape(-1, len(layout_of(choice).situation))
        sample.rows[choice] = Rows(np.array(rows.pop(choice, []), ROW), matrix, size_kinds[choice])
    return sample


def _fill_holdings(holdings: NDArray[np.uint8], hand: FinishedHand) -> None:
    board = tuple(map(card_index, hand.board))
    for street in {0, *(STREETS.index(move.street) for move in hand.moves)}:
        holdings[street] = holdings_on(board[: BOARD_SIZES[street]])
    holdings[0, COMBOS_WITH_CARD[[*board, *map(card_index, hand.hole or ())]]] = RULED_OUT
