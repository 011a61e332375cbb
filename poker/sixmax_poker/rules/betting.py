"""The chips of one hand: stacks, bets, the pot and side pots. Every list is by seat.

It counts and does not judge. Whose turn it is and what they may do differ between a venue's frames, a hand
history and the arena, so each adds its own rules. `compiled.py` is the same count for the kernels.
"""

from collections.abc import Sequence

from sixmax_schemas.poker import STREETS, Move, MoveKind


class Betting:
    __slots__ = ("bets", "current_bet", "folded", "moves", "pot", "put_in", "stacks", "street")

    def __init__(self, stacks: Sequence[int]) -> None:
        """A seat that is not dealt in has a stack of 0."""
        seats = len(stacks)
        self.stacks = list(stacks)
        self.bets = [0] * seats
        """In this street."""
        self.put_in = [0] * seats
        """In the whole hand."""
        self.folded = [False] * seats
        self.pot = self.current_bet = 0
        self.street = 0
        """An index into `STREETS`."""
        self.moves: list[Move] = []

    def pay(self, seat: int, chips: int) -> None:
        self.stacks[seat] -= chips
        self.put_in[seat] += chips
        self.pot += chips
        total = self.bets[seat] = self.bets[seat] + chips
        if total > self.current_bet:
            self.current_bet = total

    def post(self, seat: int, blind: int) -> int:
        """Pay a forced bet, or as much of it as the stack holds, and give the chips paid."""
        chips = min(blind, self.stacks[seat])
        self.pay(seat, chips)
        return chips

    def owed(self, seat: int) -> int:
        """The price of a call, capped at the stack."""
        # Here and below, a comparison is several times quicker than a call of `min` or `max`.
        due, stack = self.current_bet - self.bets[seat], self.stacks[seat]
        return due if due < stack else stack

    def opponent_can_exceed(self, seat: int, total: int) -> bool:
        """Whether another live player has the chips for a street total above `total`."""
        bets, folded = self.bets, self.folded
        for other, stack in enumerate(self.stacks):
            if stack + bets[other] > total and other != seat and not folded[other]:
                return True
        return False

    def record(self, seat: int, kind: MoveKind, added: int, to_call: int, forced: bool = False) -> Move:
        """Make a move that adds these chips, by a player who owed `to_call`."""
        pot_before, all_in = self.pot, False
        if added:
            self.pay(seat, added)
            all_in = not self.stacks[seat]
        elif kind == "fold":
            self.folded[seat] = True
        street = STREETS[self.street]
        move = Move(seat, street, kind, added, self.bets[seat], to_call, pot_before, all_in, forced)
        self.moves.append(move)
        return move

    def open_street(self, street: int) -> None:
        self.street = street
        self.bets = [0] * len(self.bets)
        self.current_bet = 0


def matched(put_in: Sequence[int]) -> list[int]:
    """What each seat put in, less an uncalled bet."""
    called = sorted(put_in)[-2]
    return [chips if chips < called else called for chips in put_in]


def side_pots(staked: Sequence[int], live_seats: Sequence[int]) -> list[tuple[int, tuple[int, ...]]]:
    """Each pot's chips and the seats that can win it, the main pot first. `staked` comes from `matched`."""
    pots = []
    below = 0
    for level in sorted({staked[seat] for seat in live_seats}):
        upto = sum([chips if chips < level else level for chips in staked])
        pots.append((upto - below, tuple([seat for seat in live_seats if staked[seat] >= level])))
        below = upto
    return pots
