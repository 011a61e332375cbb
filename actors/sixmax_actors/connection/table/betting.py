"""The chips of one hand: who has what, and the moves that put it there."""

from collections.abc import Iterable
from dataclasses import dataclass

from sixmax_schemas.poker import STREETS, Move, MoveKind, Street

STREET_INDEX: dict[str | None, int] = {street: index for index, street in enumerate(STREETS)}


@dataclass(slots=True)
class Dealt:
    """A player in the hand."""

    seat: int
    name: str
    stack: int
    bet: int = 0
    put_in: int = 0
    blind: int = 0
    folded: bool = False
    acted_on: Street | None = None

    def pay(self, chips: int) -> None:
        self.stack -= chips
        self.bet += chips
        self.put_in += chips


def play_order(seats: Iterable[int], dealer_seat: int) -> list[int]:
    """The order after the flop. Heads-up, the venue's dealer is the big blind and goes first."""
    order = sorted(seats, key=lambda seat: (seat <= dealer_seat, seat))
    return order[::-1] if len(order) == 2 else order


def blind_seats(order: list[Dealt]) -> tuple[Dealt, Dealt]:
    """The small and the big blind, from the order of play after the flop."""
    return (order[1], order[0]) if len(order) == 2 else (order[0], order[1])


class Betting:
    __slots__ = ("high_bet", "moves", "order", "players", "pot", "street")

    def __init__(self, order: list[Dealt]) -> None:
        self.order = order
        self.players = {player.seat: player for player in order}
        self.street: Street = "preflop"
        self.pot = 0
        self.high_bet = 0
        self.moves: list[Move] = []

    def post_blinds(self, small_blind: int, big_blind: int) -> None:
        if len(self.order) < 2:
            return
        for player, blind in zip(blind_seats(self.order), (small_blind, big_blind), strict=True):
            player.blind = min(blind, player.stack)
            player.pay(player.blind)
            self.pot += player.blind
        self.high_bet = big_blind

    def owed(self, player: Dealt) -> int:
        return max(0, min(self.high_bet - player.bet, player.stack))

    def checks_missed(self, actor: Dealt) -> bool:
        """A missed check moves no chips, so it shows only as a player who was passed over."""
        if self.street != "preflop":
            for player in self.order:
                if player is actor:
                    break
                if player.stack and not player.folded and player.acted_on != self.street:
                    return True
        return False

    def act(self, player: Dealt, action: str, added: int, forced: bool = False) -> None:
        to_call, pot_before = self.owed(player), self.pot
        kind: MoveKind
        if action == "fold":
            kind = "fold"
            player.folded = True
        elif added <= 0:
            kind = "check"
        else:
            player.pay(added)
            self.pot += added
            kind = "raise" if player.bet > self.high_bet and action != "call" else "call"
            self.high_bet = max(self.high_bet, player.bet)
        player.acted_on = self.street
        all_in = added > 0 and player.stack == 0
        self.moves.append(
            Move(player.seat, self.street, kind, added, player.bet, to_call, pot_before, all_in, forced)
        )

    def advance(self, street: str | None) -> bool:
        """Move on to a later street, if it is one. False if that skips someone's turn."""
        index = STREET_INDEX.get(street, 0)
        skipped = index - STREET_INDEX[self.street]
        if skipped <= 0:
            return True
        able = [player for player in self.order if not player.folded and player.stack]
        complete = len(able) < 2 or (skipped == 1 and all(p.acted_on == self.street for p in able))
        self.street = STREETS[index]
        self.high_bet = 0
        for player in self.order:
            player.bet = 0
        return complete

    def matched(self) -> dict[int, int]:
        """What each seat put in, less any uncalled bet."""
        amounts = sorted(player.put_in for player in self.order)
        cap = amounts[-2] if len(amounts) > 1 else 0
        return {player.seat: min(player.put_in, cap) for player in self.order}
