"""What every house bot has: a view of its turn that hides the others' cards, and a legal way to act."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from sixmax.simulator.fields.strength import PLACE, made_and_draw
from sixmax.simulator.rules import BIG_BLIND, Hand
from sixmax_schemas.poker import POSITIONS, POSITIONS_BY_TABLE_SIZE, STREETS, Action, Move

# A bot answers with a total to raise to, or with one of these. Each checks when that is free.
FOLD = -1
CALL = 0

# The bounds of bots' parameters, which a field file can set.
Probability = Annotated[float, Meta(ge=0, le=1)]
Multiple = Annotated[float, Meta(ge=0, le=100)]

_BITS_64 = (1 << 64) - 1
_POSITION_INDEXES = {
    size: tuple(POSITIONS.index(position) for position in positions)
    for size, positions in POSITIONS_BY_TABLE_SIZE.items()
}


def position_index(hand: Hand, seat: int) -> int:
    """0 for UTG to 5 for the big blind."""
    return _POSITION_INDEXES[len(hand.order)][hand.order.index(seat)]


class Turn:
    """One turn, as the seat to act knows it. `roll` and `size_roll` are its random numbers, from 0 to 1."""

    __slots__ = (
        "_hand",
        "has_raised",
        "names",
        "raises",
        "roll",
        "seat",
        "size_roll",
        "street",
        "times_acted",
        "to_call",
    )

    big_blind = BIG_BLIND

    def __init__(self, hand: Hand, seat: int, seed: int, names: Sequence[str]) -> None:
        self._hand = hand
        self.seat = seat
        self.names = names
        self.street = hand.street
        self.raises = hand.raises
        self.to_call = hand.to_call
        street, times_acted, has_raised = STREETS[hand.street], 0, False
        for move in reversed(hand.moves):
            if move.street != street:
                break
            if move.seat == seat:
                times_acted += 1
                has_raised = has_raised or move.kind == "raise"
        self.has_raised = has_raised
        self.times_acted = times_acted
        """On this street."""
        # SplitMix64 of the turn, not a stream of draws, so that two runs stay paired when their lines part.
        bits = (seed + (1 + seat + 8 * hand.street + 32 * times_acted) * 0x9E3779B97F4A7C15) & _BITS_64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _BITS_64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _BITS_64
        self.roll = (bits >> 40) / (1 << 24)
        self.size_roll = (bits >> 16 & 0xFFFFFF) / (1 << 24)

    @property
    def moves(self) -> Sequence[Move]:
        return self._hand.moves

    @property
    def hole(self) -> tuple[int, int]:
        return self._hand.deal.holes[self.seat]

    @property
    def board(self) -> tuple[int, ...]:
        return self._hand.board

    @property
    def order(self) -> tuple[int, ...]:
        """The seats dealt in, in the order of play after the flop."""
        return self._hand.order

    @property
    def pot(self) -> int:
        return self._hand.pot

    @property
    def put_in(self) -> int:
        """By this seat, in the whole hand."""
        return self._hand.put_in[self.seat]

    @property
    def effective_stack(self) -> int:
        """The most that this seat can win from or lose to one live opponent, as the hand began."""
        stacks = self._hand.start_stacks
        return min(stacks[self.seat], max([stacks[seat] for seat in self.live_seats if seat != self.seat]))

    @property
    def raiser(self) -> int | None:
        """The last to bet or raise, on any street."""
        for move in reversed(self._hand.moves):
            if move.kind == "raise":
                return move.seat
        return None

    @property
    def callers(self) -> int:
        """On this street, since the last raise."""
        street, callers = STREETS[self.street], 0
        for move in reversed(self._hand.moves):
            if move.kind == "raise" or move.street != street:
                break
            callers += move.kind == "call"
        return callers

    @property
    def starting_place(self) -> float:
        first, second = self.hole
        return PLACE[first][second]

    def strength(self, top: float = 1.0) -> tuple[float, float]:
        return made_and_draw(self.hole, self.board, top)

    @property
    def current_bet(self) -> int:
        return self._hand.current_bet

    @property
    def min_raise_to(self) -> int:
        return self._hand.min_raise_to

    @property
    def bet(self) -> int:
        return self._hand.bets[self.seat]

    @property
    def stack(self) -> int:
        return self._hand.stacks[self.seat]

    @property
    def all_in(self) -> int:
        return self._hand.max_raise_to

    @property
    def can_raise(self) -> bool:
        return self._hand.can_raise

    @property
    def price(self) -> float:
        """The call, as a share of the pot before it was bet. Chips that this seat cannot win are left out."""
        most = self.all_in
        pot = self._hand.pot - sum([bet - most for bet in self._hand.bets if bet > most])
        return self.to_call / max(pot - self.to_call, 1)

    def raise_by(self, pots: float) -> int:
        return self._hand.current_bet + round(pots * (self._hand.pot + self.to_call))

    @property
    def dealt_in(self) -> int:
        return len(self._hand.order)

    @property
    def opponents(self) -> int:
        return self._hand.live - 1

    @property
    def live_seats(self) -> list[int]:
        """In the order of play after the flop."""
        return [seat for seat in self._hand.order if not self._hand.folded[seat]]

    @property
    def position_index(self) -> int:
        return position_index(self._hand, self.seat)

    @property
    def raiser_position_index(self) -> int:
        raiser = self.raiser
        return position_index(self._hand, self.seat if raiser is None else raiser)

    @property
    def acts_after_raiser(self) -> bool:
        """On the streets after the flop. True when nobody else has raised."""
        order, raiser = self._hand.order, self.raiser
        return raiser is None or order.index(raiser) <= order.index(self.seat)

    @property
    def raises_before_flop(self) -> int:
        return sum([move.kind == "raise" and move.street == "preflop" for move in self._hand.moves])

    @property
    def own_checks(self) -> int:
        """Since the flop."""
        moves = self._hand.moves
        return sum([m.kind == "check" and m.seat == self.seat and m.street != "preflop" for m in moves])

    @property
    def earlier_sizes(self) -> list[float]:
        """The bets and raises since the flop, in pots, without the one being faced."""
        sizes = [
            (move.added - move.to_call) / (move.pot_before + move.to_call)
            for move in self._hand.moves
            if move.kind == "raise" and move.street != "preflop"
        ]
        return sizes[:-1] if self.to_call else sizes


class HouseBot(ABC):
    """An opponent. `stack` is what it sits down with, and `kind` never reaches the wire."""

    hosted = False
    """Whether the leaderboard lists it as `no_code`."""

    def __init__(self, name: str, stack: int, kind: str) -> None:
        self.name = name
        self.stack = stack
        self.kind = kind

    @abstractmethod
    def act(self, hand: Hand, seed: int, names: Sequence[str]) -> tuple[Action, int | None]:
        """A legal action for the seat to act. `seed` is the hand's, and `names` go by seat."""

    def observe(self, hand: Hand, names: Sequence[str]) -> None:  # noqa: B027
        """See a finished hand. Most bots learn nothing."""


class RuleBot(HouseBot):
    """A bot that answers a `Turn` with `FOLD`, `CALL` or a total to raise to, which is then made legal."""

    def act(self, hand: Hand, seed: int, names: Sequence[str]) -> tuple[Action, int | None]:
        assert hand.actor is not None
        turn = Turn(hand, hand.actor, seed, names)
        total = self.after_flop(turn) if hand.street else self.before_flop(turn)
        if total > 0 and hand.can_raise:
            total = max(total, hand.min_raise_to)
            return ("raise", total) if total < hand.max_raise_to else ("all_in", None)
        if not hand.to_call:
            return "check", None
        return "fold" if total == FOLD else "call", None

    @abstractmethod
    def before_flop(self, turn: Turn) -> int: ...

    @abstractmethod
    def after_flop(self, turn: Turn) -> int: ...
