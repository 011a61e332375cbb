"""The default policy: price a handful of options against the reads and take the best, or solve the street."""

import random
from itertools import combinations
from typing import Unpack

import msgspec
from msgspec.structs import replace

from sixmax_actors.policy.api import Asking, Decision, ask_reads
from sixmax_actors.policy.reasons import explain
from sixmax_actors.policy.restricted_nash import after_veto, open_to_veto, solved_shares, worth_solving
from sixmax_actors.policy.sizing import as_offered, check_or_call, pot_bb
from sixmax_actors.policy.stance import Stance
from sixmax_actors.policy.steering import Steering, SteeringParams
from sixmax_poker.cards.deck import parse_cards
from sixmax_poker.cards.ranking import hand_rank
from sixmax_schemas.decision import DecisionSnapshot, Option
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.poker import STREETS
from sixmax_schemas.search import SearchJob, SearchResult, SearchSettings

# Options within about this share of the pot are mixed, so that a size does not give the hand away.
_MIX_POTS = 0.01
_DEEPEST_STACK_BB = 15_000
_ACE = 12


class DefaultPolicy:
    """Exploits each opponent as far as the evidence goes. With `reads=False` everyone is a stranger."""

    def __init__(
        self,
        *,
        reads: bool = True,
        effort: float = 1.0,
        look_ahead: bool = True,
        caution: float = 0.1,
        implied_odds: float = 0.85,
        largest_open_bb: float = 10.0,
        **steering: Unpack[SteeringParams],
    ) -> None:
        chosen = {
            "effort": effort,
            "look_ahead": look_ahead,
            "caution": caution,
            "implied_odds": implied_odds,
        }
        try:
            self._settings = msgspec.convert(chosen, SearchSettings)
        except msgspec.ValidationError as error:
            raise SixmaxError(f"a parameter of the default policy is out of range: {error}") from error
        if not 2 <= largest_open_bb <= _DEEPEST_STACK_BB:
            raise SixmaxError(
                f"largest_open_bb must be from 2 to {_DEEPEST_STACK_BB:,}, not {largest_open_bb}"
            )
        self._steering = Steering(steering, largest_open_bb)
        self._priors_only = not reads

    def decide(self, snapshot: DecisionSnapshot) -> Decision:
        if not snapshot.live_opponents:
            return check_or_call(snapshot, "Nobody is left to beat.", code="unopposed")
        solvable = self._steering.may_raise and worth_solving(snapshot, self._settings.effort)
        reads = yield from ask_reads(snapshot, priors_only=self._priors_only, with_hero=solvable)
        stance = Stance.toward(reads.opponents, before_flop=not snapshot.board)
        unbeatable = holds_the_best_hand(parse_cards(snapshot.hole), parse_cards(snapshot.board))
        sizes = {street: self._steering.sizes(street, stance.menu.later) for street in STREETS}
        settings = replace(stance.eased(self._settings), sizes=sizes)
        if unbeatable and snapshot.street == "river":
            # The margin allows for a wrong model, and no error in it can lose these chips.
            settings = replace(settings, caution=0.0)
        job = SearchJob(snapshot=snapshot, reads=reads, settings=settings)

        if (
            solvable
            and stance.solves(snapshot.street)
            and (shares := (yield from solved_shares(job, stance.p, self._steering, unbeatable)))
        ):
            return (yield from self._play_solved(job, shares, unbeatable))

        job = replace(job, raise_totals=self._steering.totals(snapshot, stance.menu))
        equity, options = yield from self._price(job, unbeatable)
        rng, mix_bb = random.Random(snapshot.seed), _MIX_POTS * pot_bb(snapshot)
        choice = max(options, key=lambda option: option.value_bb + mix_bb * rng.random())
        return explain(snapshot, reads, equity, tuple(options), choice)

    def _play_solved(self, job: SearchJob, shares: dict[Option, float], unbeatable: bool) -> Decision:
        snapshot = job.snapshot
        if open_to_veto(snapshot, shares):
            job = replace(job, raise_totals=tuple(o.amount for o in shares if o.amount), every_total=True)
            equity, searched = yield from self._price(job, unbeatable)
            shares = after_veto(job, shares, searched)
        else:
            equity = (yield job).equity
        options = tuple(shares)
        if not any(shares.values()):
            return explain(snapshot, job.reads, equity, options, max(options, key=lambda each: each.value_bb))
        [choice] = random.Random(snapshot.seed).choices(options, list(shares.values()))
        return explain(snapshot, job.reads, equity, options, choice, shares[choice] / sum(shares.values()))

    def _price(self, job: SearchJob, unbeatable: bool) -> Asking[tuple[float, list[Option]]]:
        """The hero's equity, and the options that may be played."""
        priced: SearchResult = yield job
        snapshot = job.snapshot
        options = [as_offered(snapshot, option) for option in priced.options]
        if "check" not in snapshot.legal and not unbeatable:
            options.insert(0, Option("fold", None, 0.0))
        return priced.equity, self._steering.allowed(snapshot, options)


def holds_the_best_hand(hole: tuple[int, ...], board: tuple[int, ...]) -> bool:
    """Aces before the flop, or the nuts on the river: no estimate is a reason to fold those."""
    if not board:
        return all(card // 4 == _ACE for card in hole)
    if len(board) < 5:
        return False
    own = hand_rank((*hole, *board))
    deck = [card for card in range(51, -1, -1) if card not in hole and card not in board]
    return all(hand_rank((*theirs, *board)) <= own for theirs in combinations(deck, 2))
