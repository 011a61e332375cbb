"""From a policy's answer, or the lack of one, to the action that is sent."""

from collections import Counter
from enum import IntEnum

from msgspec.structs import replace

from sixmax_actors.connection.guard import guard, whole_chips
from sixmax_actors.connection.table.hand import are_cards
from sixmax_schemas.decision import DecisionIntent, DecisionRecord, DecisionSnapshot, Rung, Violation
from sixmax_schemas.poker import ACTIONS, STREET_BY_BOARD_SIZE, Action
from sixmax_schemas.requests import Decided

_RANKS = "23456789TJQKA"
_TEN, _QUEEN, _KING = (_RANKS.index(rank) for rank in "TQK")
_MOST_CHIPS = 2**53


class _Category(IntEnum):
    HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS = range(8)


def playable(snapshot: DecisionSnapshot) -> bool:
    """False when cards were missed or garbled. No policy is asked about such a turn."""
    board_known = STREET_BY_BOARD_SIZE.get(len(snapshot.board)) == snapshot.street
    return board_known and are_cards(snapshot.hole + snapshot.board)


def settle(
    snapshot: DecisionSnapshot, decided: Decided | None, *, error: str = "", elapsed_s: float = 0.0
) -> DecisionRecord:
    """Take the highest rung that has an answer, and put it through the guard."""
    violations: tuple[Violation, ...] = ()
    if decided and (decided.hand_id, decided.turn_token) != (snapshot.hand_id, snapshot.turn_token):
        decided, violations, error = None, ("stale",), "the answer was for another turn"
    intent = decided.intent if decided else None
    if decided:
        violations, error = decided.violations, error or decided.error
    if intent is not None and intent.action not in ACTIONS:
        intent, violations, error = None, (*violations, "nonsense"), "the answer named no action"
    rung: Rung
    if decided and intent is not None:
        rung = decided.rung
    elif playable(snapshot):
        rung, intent = "rule", cheap_rule(snapshot)
    else:
        rung, intent, error = "check_fold", check_or_fold(snapshot), error or "the cards are not known"
    action, amount, corrections = guard(snapshot, intent.action, intent.amount)
    return DecisionRecord(
        snapshot=snapshot,
        intent=_storable(intent),
        action=action,
        amount=amount,
        rung=rung,
        policy_version=decided.policy_version if decided else "",
        violations=violations + corrections,
        error=error,
        cut_short=decided.cut_short if decided else False,
        advice=decided.advice if decided else (),
        elapsed_s=elapsed_s,
        ranges=decided.ranges if decided else {},
    )


def _storable(intent: DecisionIntent) -> DecisionIntent:
    if intent.amount is None or (type(intent.amount) is int and abs(intent.amount) <= _MOST_CHIPS):
        return intent
    chips = whole_chips(intent.amount)
    return replace(intent, amount=None if chips is None or abs(chips) > _MOST_CHIPS else chips)


def check_or_fold(snapshot: DecisionSnapshot) -> DecisionIntent:
    action: Action = "check" if "check" in snapshot.legal else snapshot.legal[0]
    return DecisionIntent(action, reason="check if it is free, else fold", reason_code="check_fold")


def cheap_rule(snapshot: DecisionSnapshot) -> DecisionIntent:
    """For when no policy can answer. It never bets, and calls when the made hand covers the price."""
    if "check" in snapshot.legal:
        return DecisionIntent("check", reason="checking is free", reason_code="rule")
    call = guard(snapshot, "call").action
    if call in ("call", "all_in") and snapshot.pot_odds <= _worst_price(snapshot):
        return DecisionIntent(call, reason="the hand is worth the price", reason_code="rule")
    return DecisionIntent(snapshot.legal[0], reason="the hand is not worth the price", reason_code="rule")


def _worst_price(snapshot: DecisionSnapshot) -> float:
    """The highest pot odds at which to call. A bet of the pot lays 1/3, and no bet more than 1/2."""
    low, high = sorted(_RANKS.index(card[0]) for card in snapshot.hole)
    if not snapshot.board:
        if low >= _KING or low == high == _QUEEN:
            return 1.0
        if low >= _QUEEN or low == high >= _TEN:
            return 0.45 if snapshot.to_call <= 15 * snapshot.big_blind else 0.34
        cheap = snapshot.to_call <= 4 * snapshot.big_blind
        return 0.45 if cheap and (low >= _TEN or low == high) else 0.1
    own, shared = _category(snapshot.hole + snapshot.board), _category(snapshot.board)
    board = [_RANKS.index(card[0]) for card in snapshot.board]
    paired = [rank for rank in (low, high) if rank in board or low == high]
    if own > max(shared, _Category.TWO_PAIR) or {low, high} <= set(board):
        return 1.0 if own >= _Category.FULL_HOUSE else 0.45
    # Top pair, where a rank that the board holds twice does not count: few opponents have a third.
    top_pair = paired and not any(rank > paired[-1] and board.count(rank) == 1 for rank in board)
    board_plays = shared >= _Category.STRAIGHT or (shared >= _Category.TWO_PAIR and high >= _KING)
    if top_pair or board_plays:
        return 0.34
    return 0.26 if paired else 0.05


def _category(cards: tuple[str, ...]) -> _Category:
    """Of three to seven cards. The connection's process loads no compiled evaluator."""
    ranks = Counter(_RANKS.index(card[0]) for card in cards)
    most, second, *_ = *sorted(ranks.values(), reverse=True), 0
    if most == 4:
        return _Category.QUADS
    if most == 3 and second >= 2:
        return _Category.FULL_HOUSE
    if max(Counter(card[1] for card in cards).values()) >= 5:
        return _Category.FLUSH
    # A run that starts at -1 starts with the ace.
    if any(all(rank % 13 in ranks for rank in range(start, start + 5)) for start in range(-1, 9)):
        return _Category.STRAIGHT
    return _Category.TRIPS if most == 3 else _Category((most == 2) + (second == 2))
