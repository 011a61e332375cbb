"""The betting as the venue reports it, which may have gaps."""

from collections.abc import Iterable, Mapping, Sequence

from sixmax_poker.rules.betting import Betting
from sixmax_schemas.poker import STREETS, MoveKind

SEATS = range(6)
STREET_INDEX: dict[str | None, int] = {street: index for index, street in enumerate(STREETS)}

# Seat to name and stack.
Roster = Mapping[int, tuple[str, int]]


def play_order(seats: Iterable[int], dealer_seat: int) -> list[int]:
    """The order after the flop. Heads-up, the venue's dealer is the big blind and goes first."""
    order = sorted(seats, key=lambda seat: (seat <= dealer_seat, seat))
    return order[::-1] if len(order) == 2 else order


def blind_seats(order: Sequence[int]) -> tuple[int, int]:
    """The small and the big blind, from the order of play after the flop."""
    return (order[1], order[0]) if len(order) == 2 else (order[0], order[1])


class ObservedBetting(Betting):
    """It takes every action as told, and says when one must have been missed."""

    __slots__ = ("acted", "blinds", "names", "order")

    def __init__(self, order: list[int], roster: Roster) -> None:
        """`order` is the seats dealt in, in the order of play after the flop."""
        Betting.__init__(self, [0] * len(SEATS))
        self.order = order
        self.names: dict[int, str] = {}
        for seat in order:
            self.names[seat], self.stacks[seat] = roster[seat]
        self.blinds: dict[int, int] = {}
        self.acted: dict[int, int] = {}
        """By seat, the street of its latest action."""

    def post_blinds(self, small_blind: int, big_blind: int) -> None:
        if len(self.order) > 1:
            small, big = blind_seats(self.order)
            self.blinds = {small: self.post(small, small_blind), big: self.post(big, big_blind)}
            self.current_bet = max(self.current_bet, big_blind)

    def checks_missed(self, actor: int) -> bool:
        """A missed check moves no chips, so it shows only as a player who was passed over."""
        if self.street:
            for seat in self.order:
                if seat == actor:
                    break
                if self.stacks[seat] and not self.folded[seat] and self.acted.get(seat) != self.street:
                    return True
        return False

    def act(self, seat: int, action: str, added: int, forced: bool = False) -> None:
        kind: MoveKind
        if not added:
            kind = "fold" if action == "fold" else "check"
        else:
            kind = "raise" if self.bets[seat] + added > self.current_bet and action != "call" else "call"
        self.record(seat, kind, added, self.owed(seat), forced)
        self.acted[seat] = self.street

    def advance(self, street: str | None) -> bool:
        """Move on to a later street, if it is one. False if that skips someone's turn."""
        steps = STREET_INDEX.get(street, 0) - self.street
        if steps <= 0:
            return True
        able = [seat for seat in self.order if self.stacks[seat] and not self.folded[seat]]
        complete = len(able) < 2 or (steps == 1 and all(self.acted.get(s) == self.street for s in able))
        self.open_street(self.street + steps)
        return complete
