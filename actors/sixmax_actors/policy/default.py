"""The default policy: price a handful of options against the opponent model, and take the best."""

import random
from itertools import combinations
from typing import Unpack

import msgspec

from sixmax_actors.policy.api import Decision, ask_reads
from sixmax_actors.policy.reasons import explain
from sixmax_actors.policy.sizing import check_or_call, legal_raise, passive_action, pot_total
from sixmax_actors.policy.steering import Steering, SteeringParams
from sixmax_poker import bet_sizes
from sixmax_poker.cards.deck import parse_cards
from sixmax_poker.cards.ranking import hand_rank
from sixmax_schemas.decision import DecisionSnapshot, Option
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.search import SearchJob, SearchResult, SearchSettings

# Options within about this share of the pot are mixed, so that a size does not give the hand away.
_MIX_POTS = 0.01
_DEEPEST_STACK_BB = 15_000
_ACE = 12


class DefaultPolicy:
    """Best-responds to the model of each opponent. With `reads=False` it takes everyone for a stranger."""

    def __init__(
        self,
        *,
        reads: bool = True,
        effort: float = 1.0,
        look_ahead: bool = True,
        caution: float = 0.04,
        deep_caution: float = 0.06,
        implied_odds: float = 0.7,
        doubt: float = 0.2,
        largest_open_bb: float = 10.0,
        **steering: Unpack[SteeringParams],
    ) -> None:
        self._steering = Steering(steering)
        chosen = {
            "sizes": self._steering.later_sizes,
            "effort": effort,
            "look_ahead": look_ahead,
            "caution": caution,
            "deep_caution": deep_caution,
            "implied_odds": implied_odds,
            "doubt": doubt,
        }
        try:
            self._settings = msgspec.convert(chosen, SearchSettings)
        except msgspec.ValidationError as error:
            raise SixmaxError(f"a parameter of the default policy is out of range: {error}") from error
        if not 2 <= largest_open_bb <= _DEEPEST_STACK_BB:
            raise SixmaxError(
                f"largest_open_bb must be from 2 to {_DEEPEST_STACK_BB:,}, not {largest_open_bb}"
            )
        self._reads = reads
        self._largest_open_bb = largest_open_bb

    def decide(self, snapshot: DecisionSnapshot) -> Decision:
        if not snapshot.live_opponents:
            return check_or_call(snapshot, "Nobody is left to beat.", code="unopposed")
        reads = yield from ask_reads(snapshot, priors_only=not self._reads)
        totals = self._steering.totals(snapshot, raise_totals(snapshot, self._largest_open_bb))
        unbeatable = holds_the_best_hand(parse_cards(snapshot.hole), parse_cards(snapshot.board))
        settings = self._settings
        if unbeatable and snapshot.street == "river":
            # The margins allow for a wrong model, and no error in it can lose these chips.
            settings = msgspec.structs.replace(settings, caution=0.0, deep_caution=0.0)
        priced: SearchResult = yield SearchJob(
            snapshot=snapshot, reads=reads, raise_totals=totals, settings=settings
        )
        options = [_as_offered(snapshot, option) for option in priced.options]
        if "check" not in snapshot.legal and not unbeatable:
            options.insert(0, Option("fold", None, 0.0))
        options = self._steering.allowed(snapshot, options)

        rng = random.Random(snapshot.seed)
        mix_bb = _MIX_POTS * snapshot.winnable_pot / max(snapshot.big_blind, 1)
        choice = max(options, key=lambda option: option.value_bb + mix_bb * rng.random())
        return explain(snapshot, reads, priced.equity, tuple(options), choice)


def raise_totals(snapshot: DecisionSnapshot, largest_open_bb: float) -> tuple[int, ...]:
    """A handful of legal street totals, smallest first. Empty when nobody can be raised."""
    shove = snapshot.bet + snapshot.effective_stack
    may_raise = "raise" in snapshot.legal or "all_in" in snapshot.legal
    if not may_raise or snapshot.effective_stack <= snapshot.to_call:
        return ()
    big_blind, to_match = snapshot.big_blind, snapshot.bet + snapshot.to_call
    if snapshot.street != "preflop":
        wanted = [
            pot_total(snapshot, size) for size in (bet_sizes.RAISES if snapshot.to_call else bet_sizes.BETS)
        ]
    elif to_match > big_blind:
        wanted = [pot_total(snapshot, size) for size in bet_sizes.RERAISES]
    else:
        limps = sum(move.kind == "call" for move in snapshot.moves)
        opens_bb = [size for size in bet_sizes.OPENS_BB if size < largest_open_bb] + [largest_open_bb]
        wanted = [round((size + limps) * big_blind) for size in opens_bb]
    if shove <= max(
        pot_total(snapshot, bet_sizes.LARGEST_SHOVE_POTS), bet_sizes.LARGEST_SHOVE_BB * big_blind
    ):
        wanted = [total for total in wanted if total < 0.8 * shove] + [shove]
    everything = snapshot.bet + snapshot.stack
    return tuple(sorted({legal_raise(snapshot, total)[1] or everything for total in wanted}))


def holds_the_best_hand(hole: tuple[int, ...], board: tuple[int, ...]) -> bool:
    """Aces before the flop, or the nuts on the river: no estimate is a reason to fold those."""
    if not board:
        return all(card // 4 == _ACE for card in hole)
    if len(board) < 5:
        return False
    own = hand_rank((*hole, *board))
    deck = [card for card in range(51, -1, -1) if card not in hole and card not in board]
    return all(hand_rank((*theirs, *board)) <= own for theirs in combinations(deck, 2))


def _as_offered(snapshot: DecisionSnapshot, option: Option) -> Option:
    action, amount = (
        legal_raise(snapshot, option.amount) if option.amount else (passive_action(snapshot), None)
    )
    folds = None if option.fold_chance is None else round(option.fold_chance, 3)
    return Option(action, amount, round(option.value_bb, 3), folds)
