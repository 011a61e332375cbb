"""The seat policy: stay, top up, bank or change table, from the wire and the leaderboard alone."""

from collections.abc import Iterable
from typing import Literal, Protocol

from sixmax_actors.connection.effects import Agenda
from sixmax_actors.connection.seating.bankroll import MOST_BUY_IN, REBUY_CHIPS, affordable_buy_in
from sixmax_actors.connection.seating.lobby import Lobby
from sixmax_actors.connection.seating.standing import Standings
from sixmax_poker.model.counts import Stat, count_into, hands_dealt, rate
from sixmax_schemas.config import SeatRules
from sixmax_schemas.connection import LeaderboardRow
from sixmax_schemas.events import SeatChosen
from sixmax_schemas.hands import FinishedHand

Skill = Literal["weak", "even", "strong", "unknown"]

# Long enough, as a rule, for someone else to be given the seat that was left.
CHANGE_TABLE_WAIT_S = 20.0

_STARTING_CHIPS = 5000
# How much evidence it takes to judge a player: on the leaderboard, and at the table.
_TELLING_LEADERBOARD_HANDS = 1000
_TELLING_BB_PER_100 = 50.0
_TELLING_HANDS = 50
_TELLING_BETS_FACED = 10
# Weak players call: they enter pots without raising, or seldom fold to a bet.
_WEAK_CALL_SHARE = 0.2
_WEAK_FOLD_SHARE = 0.3
_MOST_PLAYERS_REMEMBERED = 2000

# Each move costs time in the queue, so it must be worth one, and moves are spaced out.
_LEAST_TOP_UP_GAIN = 1.25
_LEAST_HANDS_BETWEEN_MOVES = 5
_MOST_HANDS_BETWEEN_MOVES = 80


class PlayerRater:
    """Judges players by their results on the leaderboard, or failing that by their play."""

    def __init__(self) -> None:
        self.listed: dict[str | None, LeaderboardRow] = {}
        self._counts: dict[str, list[float]] = {}

    def watch(self, hand: FinishedHand) -> None:
        count_into(self._counts, hand)
        while len(self._counts) > _MOST_PLAYERS_REMEMBERED:
            del self._counts[next(iter(self._counts))]

    def may_be_weak(self, name: str, big_blind: int) -> bool:
        """Only evidence should cost a seat, so a stranger counts unless it is known to be no preset."""
        skill = self.skill(name, big_blind)
        no_preset = name in self.listed and self.listed[name].bot_kind == "self_hosted"
        return skill == "weak" or (skill == "unknown" and not no_preset)

    def skill(self, name: str, big_blind: int) -> Skill:
        row = self.listed.get(name, LeaderboardRow())
        hands = row.hands_played or 0
        if row.score is None or hands < _TELLING_LEADERBOARD_HANDS:
            return "weak" if row.bot_kind == "no_code" else self._by_play(name)
        profit = row.score - _STARTING_CHIPS - REBUY_CHIPS * (row.rebuys or 0)
        bb_per_100 = 100 * profit / big_blind / hands
        if bb_per_100 >= _TELLING_BB_PER_100:
            return "strong"
        return "weak" if row.bot_kind == "no_code" or bb_per_100 <= -_TELLING_BB_PER_100 else "even"

    def _by_play(self, name: str) -> Skill:
        counts = self._counts.get(name)
        if counts is None or hands_dealt(counts) < _TELLING_HANDS:
            return "unknown"
        calls = rate(counts, Stat.VPIP).smoothed() - rate(counts, Stat.PFR).smoothed()
        folds = rate(counts, Stat.FOLD_TO_BET)
        sticky = folds.opportunities >= _TELLING_BETS_FACED and folds.smoothed() < _WEAK_FOLD_SHARE
        return "weak" if calls >= _WEAK_CALL_SHARE or sticky else "strong"


class SeatPolicy:
    """Each rule that is switched on may ask for a move. Moves in quick succession wait ever longer."""

    def __init__(self, rules: SeatRules, buy_in: int | None = None) -> None:
        self._rules = rules
        self._buy_in = buy_in or MOST_BUY_IN
        self._rater = PlayerRater()
        self._hands_since_move = 0
        self._hands_to_wait = 0
        self._held_back = False

    def mark(self, rows: Iterable[LeaderboardRow]) -> None:
        self._rater.listed = {row.bot_name: row for row in rows}

    def after_hand(self, hand: FinishedHand, balance: int | None) -> SeatChosen | None:
        """A move, or once in each wait the reason for not making it. None is to stay, with nothing to say."""
        if self._rules.bank or self._rules.change_table:
            self._rater.watch(hand)
        stack = next((p.final_stack for p in hand.players if p.seat == hand.hero_seat), None)
        if not stack or hand.big_blind <= 0:
            return None
        self._hands_since_move += 1
        opponents = {
            p.name: p.final_stack for p in hand.players if p.seat != hand.hero_seat and p.final_stack
        }
        move = (
            self._top_up(stack, balance, hand.big_blind)
            or self._bank(stack, opponents, hand.big_blind)
            or self._change_table(opponents, hand.big_blind)
        )
        return None if move is None else self._after_backoff(move)

    def _after_backoff(self, move: SeatChosen) -> SeatChosen | None:
        if self._hands_since_move < self._hands_to_wait:
            said, self._held_back = self._held_back, True
            return None if said else SeatChosen("stay", f"{move.reason}, but it is too soon to move again")
        hasty = self._hands_since_move < 2 * self._hands_to_wait
        wait = 2 * self._hands_to_wait if hasty else _LEAST_HANDS_BETWEEN_MOVES
        self._hands_to_wait = min(wait, _MOST_HANDS_BETWEEN_MOVES)
        self._hands_since_move, self._held_back = 0, False
        return move

    def _top_up(self, stack: int, balance: int | None, big_blind: int) -> SeatChosen | None:
        if not self._rules.top_up or stack >= self._rules.top_up_below_bb * big_blind or balance is None:
            return None
        # A rebuy is not counted on: the venue can refuse it, and then the chips that were left buy no seat.
        refilled = affordable_buy_in(self._buy_in, stack + balance)
        if refilled is None or refilled < _LEAST_TOP_UP_GAIN * stack:
            return None
        return SeatChosen("top_up", f"a stack of {stack:,} can be refilled to {refilled:,}")

    def _bank(self, stack: int, opponents: dict[str, int], big_blind: int) -> SeatChosen | None:
        if not self._rules.bank or stack <= max(self._rules.bank_above_bb * big_blind, self._buy_in):
            return None
        for name, theirs in opponents.items():
            # A stack above the buy-in had to be won, which is evidence enough against a stranger.
            if theirs >= stack and self._rater.skill(name, big_blind) in ("strong", "unknown"):
                return SeatChosen("bank", f"{name} looks strong and covers a stack of {stack:,}")
        return None

    def _change_table(self, opponents: dict[str, int], big_blind: int) -> SeatChosen | None:
        if not self._rules.change_table:
            return None
        weak = sum(self._rater.may_be_weak(name, big_blind) for name in opponents)
        if weak >= self._rules.min_weak_seats:
            return None
        return SeatChosen("change_table", f"the table has {weak} weak of {len(opponents)} opponents")


def stay_away_s(move: SeatChosen) -> float:
    return CHANGE_TABLE_WAIT_S if move.choice == "change_table" else 0.0


class SeatChooser(Protocol):
    def mark(self, rows: Iterable[LeaderboardRow]) -> None:
        """Take in a fresh leaderboard."""

    def after_hand(self, hand: FinishedHand, balance: int | None) -> SeatChosen | None:
        """Told of every hand. `balance` is off the table, or None if unknown. None stays, unrecorded."""


class Reseating:
    """The venue has no top-up, so every move is the same: leave, wait, and buy in afresh."""

    def __init__(self, agenda: Agenda, lobby: Lobby, standings: Standings, chooser: SeatChooser) -> None:
        self._agenda, self._lobby, self._standings, self._chooser = agenda, lobby, standings, chooser
        self._marked = standings.leaderboard

    def after_hand(self, hand: FinishedHand) -> None:
        lobby, standings = self._lobby, self._standings
        if standings.leaderboard is not self._marked:
            self._marked = standings.leaderboard
            self._chooser.mark(self._marked.values())
        chosen = self._chooser.after_hand(hand, standings.balance)
        if chosen is None or not lobby.settled:
            return
        self._agenda.put(chosen)
        if chosen.choice != "stay":
            lobby.leave(chosen.reason, stay_away_s=stay_away_s(chosen))
