"""Follows the betting of a hand history, to turn its bare actions into moves with amounts."""

from collections import deque

from sixmax_schemas.poker import STREET_BY_BOARD_SIZE, Move, MoveKind, Street


class BadHand(Exception):
    """A hand history that cannot be used. The message says why."""


class Betting:
    """Seats count from 0 in PHH's order, which is the order of play after the flop.

    It checks turns and stacks but not the minimum raise, on which venues differ.
    """

    def __init__(self, stacks: list[int], antes: list[int], blinds: list[int]) -> None:
        """A negative blind is a newcomer's post, which does not move the first turn."""
        seats = range(len(stacks))
        antes = [min(antes[seat], stacks[seat]) for seat in seats]
        self.bets = [min(abs(blinds[seat]), stacks[seat] - antes[seat]) for seat in seats]
        self.stacks = [stacks[seat] - antes[seat] - self.bets[seat] for seat in seats]
        self.blinds = tuple(self.bets)
        self.pot = sum(antes) + sum(self.bets)
        self.live = set(seats)
        self.street: Street = "preflop"
        self.board: list[str] = []
        self.moves: list[Move] = []
        last_blind = max(seats, key=lambda seat: (blinds[seat], seat))
        self._waiting = self._seats_after(last_blind)

    def fold(self, seat: int, forced: bool) -> None:
        self._move(seat, "fold", 0, forced)
        self.live.remove(seat)

    def check_or_call(self, seat: int, forced: bool) -> None:
        owed = self._owed(seat)
        self._move(seat, "call" if owed else "check", owed, forced)

    def raise_to(self, seat: int, total: int, forced: bool) -> None:
        if total <= max(self.bets):
            raise BadHand("it does not top the bet")
        if total > self.bets[seat] + self.stacks[seat]:
            raise BadHand("it is more than the player has")
        self._move(seat, "raise", total - self.bets[seat], forced)
        self._waiting = self._seats_after(seat)
        self._waiting.pop()

    def deal(self, cards: list[str]) -> None:
        self._close_street()
        self.board += cards
        if len(self.board) not in STREET_BY_BOARD_SIZE:
            raise BadHand(f"it makes a board of {len(self.board)} cards")
        self.street = STREET_BY_BOARD_SIZE[len(self.board)]
        self._waiting = self._seats_after(-1)

    def finish(self) -> None:
        if len(self.live) > 1 and (self.street != "river" or self._next_to_act() is not None):
            raise BadHand("its actions stop before the hand is over")
        self._close_street()

    def _seats_after(self, seat: int) -> deque[int]:
        seats = deque(range(len(self.stacks)))
        seats.rotate(-seat - 1)
        return seats

    def _owed(self, seat: int) -> int:
        return min(max(self.bets) - self.bets[seat], self.stacks[seat])

    def _can_act(self, seat: int) -> bool:
        return seat in self.live and self.stacks[seat] > 0 and len(self.live) > 1

    def _must_act(self, seat: int) -> bool:
        """Venues differ on whether to ask a player whom nobody can bet against."""
        bet = self.bets[seat]
        return self._can_act(seat) and any(
            self.bets[other] + self.stacks[other] > bet for other in self.live if other != seat
        )

    def _next_to_act(self, volunteer: int | None = None) -> int | None:
        while self._waiting:
            seat = self._waiting.popleft()
            if self._can_act(seat) if seat == volunteer else self._must_act(seat):
                return seat
        return None

    def _move(self, seat: int, kind: MoveKind, added: int, forced: bool) -> None:
        if self._next_to_act(seat) != seat:
            raise BadHand("it is not that player's turn")
        total, all_in = self.bets[seat] + added, added == self.stacks[seat]
        self.moves.append(
            Move(seat, self.street, kind, added, total, self._owed(seat), self.pot, all_in, forced)
        )
        self.bets[seat] = total
        self.stacks[seat] -= added
        self.pot += added

    def _close_street(self) -> None:
        if (seat := self._next_to_act()) is not None:
            raise BadHand(f"p{seat + 1} has yet to act")
        second, top = sorted(self.bets)[-2:]
        self.stacks[self.bets.index(top)] += top - second
        self.pot -= top - second
        self.bets = [0] * len(self.bets)
