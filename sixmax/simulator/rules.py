"""One hand of no-limit hold'em by Open Poker's rules. Every list has six entries, by seat."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from sixmax_poker.cards.ranking import hand_rank
from sixmax_poker.rules.betting import Betting, matched, side_pots
from sixmax_schemas.poker import Action, Move, MoveKind

SEATS = 6
SMALL_BLIND = 10
BIG_BLIND = 20
BOARD_SIZES = (0, 3, 4, 5)
RIVER = 3

_DECK = tuple(range(52))
_CLOCKWISE = tuple(tuple((seat + step) % SEATS for step in range(1, SEATS + 1)) for seat in range(SEATS))
_NOT_ACTED = -1


class IllegalAction(ValueError):
    """The action is not on offer, or its amount is out of range. The hand is unchanged."""


class Deal(NamedTuple):
    """Cards belong to seats, so two runs get the same deal whoever sits there and however they play."""

    holes: tuple[tuple[int, int], ...]
    board: tuple[int, ...]


class Settlement(NamedTuple):
    final_stacks: list[int]
    payouts: list[int]
    """Gross, without an uncalled bet."""
    staked: list[int]
    """Put in, less an uncalled bet."""
    showdown: bool


def shuffle(rng: random.Random) -> Deal:
    cards = rng.sample(_DECK, 2 * SEATS + 5)
    return Deal(tuple(zip(cards[:SEATS], cards[SEATS:-5], strict=True)), tuple(cards[-5:]))


def next_button(stacks: Sequence[int], button: int) -> int:
    return next(seat for seat in _CLOCKWISE[button] if stacks[seat])


class Hand(Betting):
    """Judges the betting, from the blinds to the payout. A seat with no chips is not dealt in."""

    __slots__ = (
        "_acted_at",
        "_raise_size",
        "_settlement",
        "_with_chips",
        "actions",
        "actor",
        "board",
        "button",
        "deal",
        "live",
        "order",
        "raises",
        "start_stacks",
        "to_call",
    )

    def __init__(self, stacks: Sequence[int], button: int, deal: Deal) -> None:
        dealt = tuple([seat for seat in _CLOCKWISE[button] if stacks[seat]])
        if len(dealt) < 2 or dealt[-1] != button:
            raise ValueError("a hand needs two stacks or more, one of them on the button")
        Betting.__init__(self, stacks)
        # Heads-up, the venue's button posts the big blind and is first after the flop.
        self.order = dealt[::-1] if len(dealt) == 2 else dealt
        self.button = button
        self.deal = deal
        self.start_stacks = tuple(stacks)
        self.live = self._with_chips = len(dealt)
        self.raises = self.to_call = 0
        self.board: tuple[int, ...] = ()
        self.actions: list[Action] = []
        """Each move in the word that its player used."""
        self.actor: int | None = None
        self._acted_at = [_NOT_ACTED] * SEATS
        """By seat, the bet that stood after its last action in this street."""
        self._raise_size = BIG_BLIND
        self._settlement: Settlement | None = None
        for seat, blind in ((dealt[0], SMALL_BLIND), (dealt[1], BIG_BLIND)):
            self._with_chips -= self.post(seat, blind) == stacks[seat]
        self._pass_turn(dealt[1])

    @property
    def can_raise(self) -> bool:
        seat = self.actor
        if seat is None or self.stacks[seat] <= self.to_call:
            return False
        # All-ins that add up to less than a full raise do not reopen the betting.
        acted_at = self._acted_at[seat]
        if acted_at != _NOT_ACTED and self.current_bet - acted_at < self._raise_size:
            return False
        return self.opponent_can_exceed(seat, self.current_bet)

    @property
    def max_raise_to(self) -> int:
        seat = self.actor
        return 0 if seat is None else self.stacks[seat] + self.bets[seat]

    @property
    def min_raise_to(self) -> int:
        """A full raise, or all of a stack that is too short for one."""
        return min(self.current_bet + self._raise_size, self.max_raise_to)

    @property
    def legal(self) -> tuple[Action, ...]:
        if self.actor is None:
            return ()
        stay: Action = "call" if self.to_call else "check"
        if self.can_raise:
            return ("fold", stay, "raise", "all_in")
        return ("fold", stay, "all_in") if self.stacks[self.actor] == self.to_call else ("fold", stay)

    def act(self, action: Action, amount: int | None = None) -> Move:
        """Play the actor's turn. `amount` is the street total, for `raise` only."""
        seat = self.actor
        if seat is None:
            raise IllegalAction("the betting is over")
        to_call = self.to_call
        kind: MoveKind
        if action == "fold":
            kind, added = "fold", 0
            self.live -= 1
            self._with_chips -= 1
        elif action == "check" and not to_call:
            kind, added = "check", 0
        elif (action == "call" and to_call) or (action == "all_in" and self.stacks[seat] == to_call):
            kind, added = "call", to_call
        elif action in ("raise", "all_in") and self.can_raise:
            kind = "raise"
            added = self._raise_to(self.max_raise_to if action == "all_in" else amount) - self.bets[seat]
        else:
            raise IllegalAction(f"{action} is not offered")
        move = self.record(seat, kind, added, to_call)
        if move.all_in:
            self._with_chips -= 1
        self.actions.append(action)
        self._acted_at[seat] = self.current_bet
        self._pass_turn(seat)
        return move

    def settle(self) -> Settlement:
        if self.actor is not None:
            raise ValueError("the betting is not over")
        if self._settlement is None:
            staked = matched(self.put_in)
            payouts = self._payouts(staked)
            final = [self.start_stacks[seat] - staked[seat] + payouts[seat] for seat in range(SEATS)]
            self._settlement = Settlement(final, payouts, staked, self.live > 1)
        return self._settlement

    def _payouts(self, staked: list[int]) -> list[int]:
        payouts = [0] * SEATS
        live = [seat for seat in self.order if not self.folded[seat]]
        if len(live) == 1:
            payouts[live[0]] = sum(staked)
            return payouts
        strength = {seat: hand_rank(self.deal.holes[seat] + self.deal.board) for seat in live}
        # Pots with the same winners are shared as one, so that they leave odd chips only once.
        prizes: dict[tuple[int, ...], int] = {}
        for chips, seats in side_pots(staked, live):
            best = max([strength[seat] for seat in seats])
            winners = tuple([seat for seat in seats if strength[seat] == best])
            prizes[winners] = prizes.get(winners, 0) + chips
        for winners, chips in prizes.items():
            share, odd_chips = divmod(chips, len(winners))
            for seat in winners:
                payouts[seat] += share
            payouts[winners[0]] += odd_chips
        return payouts

    def _raise_to(self, total: int | None) -> int:
        if total is None or not self.min_raise_to <= total <= self.max_raise_to:
            raise IllegalAction(f"a raise must be from {self.min_raise_to} to {self.max_raise_to}")
        self._raise_size = max(self._raise_size, total - self.current_bet)
        self.raises += 1
        return total

    def _pass_turn(self, last: int) -> None:
        """Find the next actor, on the next street if this one is closed."""
        if self.live > 1:
            stacks, folded, contested = self.stacks, self.folded, self._with_chips > 1
            for seat in _CLOCKWISE[last]:
                if stacks[seat] and not folded[seat]:
                    owed = self.current_bet - self.bets[seat]
                    if owed or (contested and self._acted_at[seat] == _NOT_ACTED):
                        self.actor = seat
                        self.to_call = owed if owed < stacks[seat] else stacks[seat]
                        return
            if contested and self.street < RIVER:
                self._deal_street()
                return
        self.actor = None
        self.to_call = 0

    def _deal_street(self) -> None:
        self.open_street(self.street + 1)
        self.board = self.deal.board[: BOARD_SIZES[self.street]]
        self._acted_at = [_NOT_ACTED] * SEATS
        self._raise_size = BIG_BLIND
        self.raises = 0
        self._pass_turn(self.order[-1])
