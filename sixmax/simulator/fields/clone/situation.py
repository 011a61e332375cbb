"""A turn as a clone sees it. The same code reads a real hand for the fit and a simulated one for play."""

import math
from collections.abc import Sequence
from typing import Literal

from sixmax_poker.rules.betting import Betting
from sixmax_schemas.poker import POSITIONS_BY_TABLE_SIZE, STREETS

SizeKind = Literal["open_bb", "isolate_bb", "three_bet", "four_bet", "flop", "turn", "river", "raise"]
"""The first two are big blinds, less one for each limper. The rest are pots, and 0 is a minimum raise."""

# fmt: off
PREFLOP_SITUATION = (
    "always", "utg", "hj", "co", "btn", "sb", "bb", "heads_up", "callers", "late_raiser", "in_position",
    "vs_3bet", "vs_4bet", "vs_5bet", "cold", "called", "raised", "raised_vs_4bet", "bb_vs_open",
    "small", "large", "overbet", "huge", "odds", "priced_in", "stake", "all_in", "depth", "room", "much_room",
)
POSTFLOP_SITUATION = (
    "always", "flop", "turn", "river", "multiway", "callers", "last_to_act", "leader", "flop_leader",
    "before_leader", "checked_through", "checked", "checks", "own_bets", "narrowed", "limped_pot",
    "reraised_pot", "vs_raise", "vs_reraise", "river_vs_raise", "paired_board", "flush_board", "high_board",
    "small", "large", "overbet", "huge", "river_size", "stake", "all_in", "depth", "room", "much_room",
)
# fmt: on

_USUAL_RAISE_BB = (2.7, 9.0, 22.0, 50.0)
_LATENESS = {"UTG": -1.0, "HJ": -0.5, "CO": 0.0, "BTN": 1.0, "SB": 1.0, "BB": 0.0}
_POSTFLOP_BETS: tuple[SizeKind, ...] = ("flop", "turn", "river")
_PREFLOP_RAISES: tuple[SizeKind, ...] = ("open_bb", "three_bet", "four_bet")


def _ramp(value: float, low: float, high: float) -> float:
    """The log of how far the value has gone from `low` toward `high`."""
    return math.log(min(max(value, low), high) / low)


class Situation:
    """`order` has the seats in the order of play after the flop. `features` leaves out some that are zero."""

    def __init__(
        self, betting: Betting, order: Sequence[int], seat: int, board: Sequence[int], big_blind: int
    ) -> None:
        self._betting, self._big_blind = betting, big_blind
        self.street = betting.street
        self.to_call = betting.owed(seat)
        self.all_in_total = betting.stacks[seat] + betting.bets[seat]
        self.raises = self._callers = 0
        self._raiser = seat
        street, least_raise, standing = STREETS[self.street], big_blind, 0 if self.street else big_blind
        for move in betting.moves:
            if move.kind == "raise":
                self._raiser = move.seat
                if move.street == street:
                    least_raise, standing = max(least_raise, move.total - standing), move.total
                    self.raises, self._callers = self.raises + 1, 0
            elif move.kind == "call" and move.street == street:
                self._callers += 1
        self.least_total = betting.current_bet + least_raise

        rivals = [other for other in order if other != seat and not betting.folded[other]]
        deepest = max([betting.stacks[other] + betting.bets[other] for other in rivals], default=0)
        self.can_raise = min(deepest, self.all_in_total) > betting.current_bet
        winnable = betting.pot - sum(
            [bet - self.all_in_total for bet in betting.bets if bet > self.all_in_total]
        )
        price = self.to_call / max(winnable - self.to_call, 1)
        room = (self.all_in_total - betting.current_bet) / max(betting.pot + self.to_call, 1)
        self.features: dict[str, float] = {
            "always": 1,
            "callers": min(self._callers, 2),
            "stake": _ramp((betting.put_in[seat] + self.to_call) / big_blind, 20, 400),
            "all_in": self.to_call == betting.stacks[seat],
            "depth": _ramp((betting.stacks[seat] + betting.put_in[seat]) / big_blind, 25, 400) - math.log(4),
            "room": _ramp(room, 0.4, 2.5) - math.log(2.5 / 0.4),
            "much_room": _ramp(room, 2.5, 25) - 1.5,
        }
        if self.street:
            self._add_postflop(order, seat, rivals, price)
            self._add_board(board)
        else:
            self._add_preflop(order, seat, price)

    @property
    def size_kind(self) -> SizeKind:
        if self.street:
            return "raise" if self.raises else _POSTFLOP_BETS[self.street - 1]
        return "isolate_bb" if self._callers and not self.raises else _PREFLOP_RAISES[min(self.raises, 2)]

    def size_of(self, total: int) -> float:
        """Of a raise to this total, in the unit of `size_kind`."""
        if not self.street and not self.raises:
            return max(total / self._big_blind - self._callers, 0)
        if self.raises and total <= self.least_total:
            return 0.0
        return max(total - self._betting.current_bet, 0) / max(self._betting.pot + self.to_call, 1)

    def total_for(self, size: float) -> int:
        if not self.street and not self.raises:
            total = (size + self._callers) * self._big_blind
        else:
            total = self._betting.current_bet + size * (self._betting.pot + self.to_call)
        return max(round(total), self.least_total)

    def _add_preflop(self, order: Sequence[int], seat: int, price: float) -> None:
        positions, raises = POSITIONS_BY_TABLE_SIZE[len(order)], self.raises
        position = positions[order.index(seat)]
        self.features["heads_up"] = len(order) == 2
        # Against a re-raise, what a player has shown so far says more than where they sit.
        self.features[position.lower()] = 1 if raises < 2 else 0.3
        if not raises:
            return
        own = {move.kind for move in self._betting.moves if move.seat == seat}
        total_bb = (self._betting.bets[seat] + self.to_call) / self._big_blind
        times_usual = total_bb / _USUAL_RAISE_BB[min(raises, len(_USUAL_RAISE_BB)) - 1]
        self.features |= {
            "late_raiser": _LATENESS[positions[order.index(self._raiser)]] * (raises == 1),
            "in_position": (order.index(seat) > order.index(self._raiser)) - 0.5,
            "vs_3bet": raises >= 2,
            "vs_4bet": raises >= 3,
            "vs_5bet": raises >= 4,
            "cold": raises >= 2 and not own,
            "called": own == {"call"},
            "raised": "raise" in own,
            "raised_vs_4bet": raises >= 3 and "raise" in own,
            "bb_vs_open": position == "BB" and raises == 1,
            "small": _ramp(times_usual, 0.4, 1) - math.log(1 / 0.4),
            "large": _ramp(times_usual, 1, 2),
            "overbet": _ramp(times_usual, 2, 5),
            "huge": _ramp(times_usual, 5, 40),
            "odds": _ramp(price, 0.15, 1.5) - math.log(0.6 / 0.15),
            "priced_in": _ramp(1 / max(price, 0.01), 3, 12) * ("raise" in own),
        }

    def _add_postflop(self, order: Sequence[int], seat: int, rivals: Sequence[int], price: float) -> None:
        street, last_street = STREETS[self.street], STREETS[self.street - 1]
        preflop_raises = checks = own_bets = 0
        checked, checked_through, leader, narrowed, last_bet = False, True, None, 0.0, 0.0
        for move in self._betting.moves:
            if move.kind == "raise":
                checked_through &= move.street != last_street
                leader = leader if move.street == street else move.seat
                if move.street == "preflop":
                    preflop_raises += 1
                else:
                    own_bets += move.seat == seat
                    last_bet = math.log1p(
                        (move.added - move.to_call) / max(move.pot_before + move.to_call, 1)
                    )
                    narrowed += last_bet
            elif move.kind == "check" and move.seat == seat and move.street != "preflop":
                checks, checked = checks + 1, move.street == street
        behind = [other for other in rivals if order.index(other) > order.index(seat)]
        self.features |= {
            street: 1,
            "multiway": math.log(max(len(rivals), 1)),
            "last_to_act": not behind,
            "leader": leader == seat,
            "flop_leader": leader == seat and street == "flop",
            "before_leader": leader in behind,
            "checked_through": checked_through and street != "flop",
            "checked": checked,
            "checks": checks - checked,
            "own_bets": min(own_bets, 3),
            "narrowed": min(narrowed - last_bet * bool(self.to_call), 3),
            "limped_pot": not preflop_raises,
            "reraised_pot": min(max(preflop_raises - 1, 0), 2),
        }
        if self.to_call:
            self.features |= {
                "vs_raise": self.raises >= 2,
                "vs_reraise": self.raises >= 3,
                "river_vs_raise": self.raises >= 2 and street == "river",
                "small": _ramp(price, 0.12, 0.66) - math.log(0.66 / 0.12),
                "large": _ramp(price, 0.66, 1.1),
                "overbet": _ramp(price, 1.1, 2),
                "huge": _ramp(price, 2, 20),
                "river_size": (_ramp(price, 0.25, 4) - math.log(0.66 / 0.25)) * (street == "river"),
            }

    def _add_board(self, board: Sequence[int]) -> None:
        ranks, suits = {card // 4 for card in board}, [card % 4 for card in board]
        self.features["paired_board"] = len(ranks) < len(board)
        self.features["flush_board"] = max(max(map(suits.count, range(4))) - 2, 0)
        self.features["high_board"] = (max(ranks) - 10) / 4
