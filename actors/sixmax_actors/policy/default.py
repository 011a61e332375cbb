"""The default policy: price a handful of options against the opponent model, and take the best."""

import random

import msgspec

from sixmax_actors.policy.api import Decision, ask_reads
from sixmax_actors.policy.candidates import holds_the_best_hand, raise_totals
from sixmax_actors.policy.reasons import explain
from sixmax_actors.policy.sizing import check_or_call, legal_raise, passive_action
from sixmax_poker.cards.deck import parse_cards
from sixmax_schemas.decision import DecisionSnapshot, Option
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.search import SearchJob, SearchResult, SearchSettings

# Options within about this share of the pot are mixed, so that a size does not give the hand away.
_MIX_POTS = 0.01
_DEEPEST_STACK_BB = 15_000


class DefaultPolicy:
    """Best-responds to each opponent's habits. With `reads=False` it takes everyone for a stranger."""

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
    ) -> None:
        chosen = {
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
        totals = raise_totals(snapshot, self._largest_open_bb)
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

        chance = random.Random(snapshot.seed)
        mix_bb = _MIX_POTS * snapshot.winnable_pot / max(snapshot.big_blind, 1)
        choice = max(options, key=lambda option: option.value_bb + mix_bb * chance.random())
        return explain(snapshot, reads, priced.equity, tuple(options), choice)


def _as_offered(snapshot: DecisionSnapshot, option: Option) -> Option:
    action, amount = (
        legal_raise(snapshot, option.amount) if option.amount else (passive_action(snapshot), None)
    )
    folds = None if option.fold_chance is None else round(option.fold_chance, 3)
    return Option(action, amount, round(option.value_bb, 3), folds)
