"""Prices each turn's options again with `default`, on reads learned from the hands before it.

A heads-up river that looks misplayed is solved too, for the values against an opponent who makes no mistake.

Pricing is the slow part, so a large source is sampled by whole hands. A hand is priced with a probability
in proportion to its stake, and weighs the inverse of that (Horvitz and Thompson, 1952).
"""

import math
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from sixmax.lab.study.leaks import situations
from sixmax.simulator.luck import seen_luck
from sixmax_actors.connection.ladder import playable
from sixmax_actors.policy.api import Decision
from sixmax_actors.policy.driver import decide
from sixmax_actors.policy.loader import shared_built_in
from sixmax_actors.policy.local import LocalAnswers
from sixmax_actors.policy.solving import ask_solver, play_solved
from sixmax_poker.equity.all_in import adjusted_profit
from sixmax_schemas.advice import Advice
from sixmax_schemas.decision import DecisionRecord, DecisionSnapshot, Option
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import ACTIONS, STREETS, Action
from sixmax_schemas.requests import Answer, Request
from sixmax_schemas.search import SearchJob
from sixmax_schemas.solve import can_solve

USUAL_TURNS = 7500
# Learning a hand costs more than pricing a turn. So after the first hands, a large source's are thinned.
_FULLY_LEARNED_HANDS, _USUAL_LATER_HANDS, _WIDEST_STRIDE = 1500, 2500, 10
_SEARCH_EFFORT, _SOLVER_EFFORT = 0.25, 0.1
_WORTH_SOLVING_POTS = 0.03
_HUGE_BET_POTS = 4
# A size that was priced stands for the one played if it is within this share of it.
_SAME_SIZE = 0.1


class Kind(IntEnum):
    FOLD, CHECK, CALL, RAISE, HUGE_BET = range(5)


OWN = len(Kind)
"""A turn has a slot for the best option of each kind, and then this one for the play that was made."""

TURN = np.dtype(
    [
        ("hand", "i4"),
        ("weight", "f4"),
        ("street", "i1"),
        ("action", "i1"),
        ("kind", "i1"),
        ("tier", "i1"),
        ("levels", "i1", len(situations.PREFLOP)),
        ("pot_bb", "f4"),
        ("to_call_bb", "f4"),
        ("risk_bb", "f4", OWN + 1),
        # Prices and results are gains over folding. An empty slot's price is minus infinity.
        ("price_bb", "f4", OWN + 1),
        ("solved_bb", "f4", OWN + 1),  # NaN, unless the turn was solved.
        ("made_bb", "f4"),
    ]
)
Turns = NDArray[Any]
Played = tuple[FinishedHand, Iterable[DecisionRecord]]
"""The decisions are read only if the hand is priced."""


class PricedTurn(NamedTuple):
    record: DecisionRecord
    options: Sequence[Option]
    solved: Sequence[Option]


class Priced(NamedTuple):
    turns: Turns
    """In the order played."""
    hand_ids: list[str]
    """Of the hands that were priced, by a turn's `hand`."""
    hands: int
    """That those stand for."""


class Sampling(NamedTuple):
    certain_bb: float = 1.0
    """The stake from which every hand is priced."""
    stride: int = 1
    """After the first hands, the reads learn from one in this many."""


EVERY_HAND = Sampling()


def _is_usable(hand: FinishedHand) -> bool:
    return hand.whole and hand.hole is not None and hand.profit is not None and hand.big_blind > 0


def sampling_for(hands: Iterable[FinishedHand], usual_turns: int = USUAL_TURNS) -> Sampling:
    """It prices about `usual_turns`, and one more in 30 hands."""
    sizes = [
        (_stake_bb(hand), sum(move.seat == hand.hero_seat for move in hand.moves))
        for hand in filter(_is_usable, hands)
    ]
    stakes, turns = np.array(sizes).reshape(-1, 2).T
    stake_bb = 1.0
    while np.minimum(stakes / stake_bb, 1) @ turns > usual_turns + len(turns) / 30:
        stake_bb *= 1.1
    stride = math.ceil((len(turns) - _FULLY_LEARNED_HANDS) / _USUAL_LATER_HANDS)
    return Sampling(stake_bb, min(max(stride, 1), _WIDEST_STRIDE))


def price_hands(played: Iterable[Played], sampling: Sampling = EVERY_HAND) -> Priced:
    answers = LocalAnswers(None, lambda _: Advice(outcome="unconfigured"))
    rows, hand_ids, hands = bytearray(), list[str](), 0
    for number, (hand, records) in enumerate(played):
        checksum = zlib.crc32(ascii(hand.hand_id).encode())
        if _is_usable(hand):
            hands += 1
            probability = min(_stake_bb(hand) / sampling.certain_bb, 1)
            if checksum < probability * 2**32:
                turns = [
                    price_turn(record, answers.answer)
                    for record in records
                    if record.snapshot.whole and playable(record.snapshot)
                ]
                rows += np.array(list(turn_rows(hand, turns, len(hand_ids), 1 / probability)), TURN).tobytes()
                hand_ids.append(hand.hand_id)
        # By the id, since every sixth hand would show each player in one position only.
        if number < _FULLY_LEARNED_HANDS or checksum % sampling.stride == 0:
            answers.learn(hand)
    return Priced(np.frombuffer(rows, TURN), hand_ids, hands)


def turn_rows(
    hand: FinishedHand, turns: Iterable[PricedTurn], number: int, weight: float
) -> Iterator[tuple[object, ...]]:
    """A `TURN` for each decision whose own play is among the options, or is a fold."""
    profit, luck = adjusted_profit(hand) or 0, seen_luck(hand)
    for record, options, solved in turns:
        turn, own_risk = record.snapshot, risked(record.snapshot, record.action, record.amount)
        own_kind = kind_of(turn, record.action, own_risk)
        risks, prices = [0] * (OWN + 1), [-np.inf] * (OWN + 1)
        prices[Kind.FOLD] = 0 if turn.to_call else -np.inf
        for option in options:
            risk = risked(turn, option.action, option.amount)
            if option.value_bb > prices[kind := kind_of(turn, option.action, risk)]:
                risks[kind], prices[kind] = risk, option.value_bb
        if not (own := _as_played(record, options)):
            continue
        risks[OWN], prices[OWN] = own_risk, own.value_bb
        sunk = next(player.put_in for player in turn.players if player.seat == turn.seat)
        later_luck = luck - seen_luck(replace(hand, board=turn.board))
        levels, big_blind = situations.levels(turn, own_risk), hand.big_blind
        yield (
            number,
            weight,
            STREETS.index(turn.street),
            ACTIONS.index(record.action),
            own_kind,
            situations.tier(turn, levels[situations.HAND_CLASS]),
            levels,
            turn.winnable_pot / big_blind,
            turn.to_call / big_blind,
            [risk / big_blind for risk in risks],
            prices,
            _by_slot(turn, solved, risks, own_kind) if solved else np.nan,
            (profit + sunk - later_luck) / big_blind,
        )


def risked(turn: DecisionSnapshot, action: Action, amount: int | None) -> int:
    """The chips that a play adds and an opponent can match."""
    added = {"call": turn.to_call, "raise": (amount or 0) - turn.bet, "all_in": turn.stack}
    return min(added.get(action, 0), max(turn.effective_stack, turn.to_call))


def kind_of(turn: DecisionSnapshot, action: Action, risk: int) -> Kind:
    if action == "fold":
        return Kind.FOLD
    if risk <= turn.to_call:
        return Kind.CALL if turn.to_call else Kind.CHECK
    large = situations.pot_share(risk, turn.to_call, turn.winnable_pot) > _HUGE_BET_POTS
    return Kind.HUGE_BET if large else Kind.RAISE


def price_turn(record: DecisionRecord, answer: Callable[[Request], Answer]) -> PricedTurn:
    """The options that `default` weighs, and the size that was played."""
    turn, judge = record.snapshot, shared_built_in("default", effort=_SEARCH_EFFORT)

    def priced(answer: Callable[[Request], Answer]) -> tuple[Option, ...]:
        intent = decide(judge, "", turn, answer).intent
        return intent.options if intent else ()

    options, risk = priced(answer), risked(turn, record.action, record.amount)
    if risk > turn.to_call and not _as_played(record, options):
        totals = (turn.bet + risk,)
        options += priced(
            lambda r: answer(replace(r, raise_totals=totals) if isinstance(r, SearchJob) else r)
        )
    return PricedTurn(record, options, second_opinion(record, options, answer))


def second_opinion(
    record: DecisionRecord, options: Sequence[Option], answer: Callable[[Request], Answer]
) -> tuple[Option, ...]:
    turn, own = record.snapshot, _as_played(record, options)
    if not (own and turn.street == "river" and can_solve(turn)):
        return ()
    regret_bb = max((option.value_bb for option in options), default=0) - own.value_bb
    if regret_bb < _WORTH_SOLVING_POTS * turn.winnable_pot / turn.big_blind:
        return ()
    decided = decide(_Equilibrium(), "", turn, answer)
    return decided.intent.options if decided.intent and decided.rung == "policy" else ()


class _Equilibrium:
    def decide(self, snapshot: DecisionSnapshot) -> Decision:
        return play_solved(snapshot, (yield from ask_solver(snapshot, effort=_SOLVER_EFFORT)))


def _by_slot(turn: DecisionSnapshot, solved: Sequence[Option], risks: list[int], own: Kind) -> list[float]:
    """The solver has its own sizes, so the nearest stands in."""
    values = {
        risked(turn, each.action, each.amount): each.value_bb for each in solved if each.action != "fold"
    }
    bets = [risk for risk in values if risk > turn.to_call] or list(values)
    return [
        0
        if kind == Kind.FOLD
        else values[min(values if kind < Kind.RAISE else bets, key=lambda r: abs(r - risk))]
        for kind, risk in zip((*Kind, own), risks, strict=True)
    ]


def _as_played(record: DecisionRecord, options: Sequence[Option]) -> Option | None:
    turn = record.snapshot
    if record.action == "fold":
        return Option("fold", None, 0.0)
    own = risked(turn, record.action, record.amount)
    for option in options:
        miss = abs(risked(turn, option.action, option.amount) - own)
        if option.action != "fold" and miss <= _SAME_SIZE * (own - turn.to_call):
            return option
    return None


def _stake_bb(hand: FinishedHand) -> float:
    """The largest pot in which the hero acted, with what it added. At least 1."""
    own = (move.pot_before + move.added for move in hand.moves if move.seat == hand.hero_seat)
    return max(hand.big_blind, *own, 0) / hand.big_blind
