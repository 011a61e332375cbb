"""The opponent model: it learns from finished hands, and gives each live opponent's rates and range."""

from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.buckets import buckets_by_street
from sixmax_poker.cards.deck import card_index, combo_index, live_combos
from sixmax_poker.model.action_model import observe
from sixmax_poker.model.counts import Stat, count_hand, hands_dealt, rate
from sixmax_poker.model.history import History, history_of_hand, history_so_far
from sixmax_poker.model.likelihood import NOT_SHOWN, add_evidence, narrow
from sixmax_poker.model.population import Estimate, Population, Prior, shipped_model
from sixmax_poker.model.profile import Profile
from sixmax_poker.model.warm_up import warm_up_hand, warm_up_turn
from sixmax_schemas.decision import Player
from sixmax_schemas.equity import RangeSpec
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.model import FittedModel
from sixmax_schemas.reads import ModelRow, ModelState, ModelUpdate, OpponentRead, Reads, ReadsRequest

MAX_OPPONENTS = 2000
"""Beyond this many, the one not seen for longest is forgotten."""

_REFIT_EVERY_HANDS = 50
_REFIT_FROM_PLAYERS = 200
_STEPS_FOR_A_NEW_PRIOR = 3
_POPULATION_KEY = "population"
PLAYER_KEY = "player:"
_STYLE_NAMED_FROM = 0.6
# The Beta prior of each rate: its weight in opportunities, and its mean.
_RATE_PRIOR_WEIGHT = 12
_USUAL_RATES = {
    "vpip": (Stat.VPIP, 0.30),
    "pfr": (Stat.PFR, 0.19),
    "three_bet": (Stat.THREE_BET, 0.05),
    "aggression": (Stat.AGGRESSION, 0.25),
    "fold_to_bet": (Stat.FOLD_TO_BET, 0.35),
    "showdown": (Stat.SHOWDOWN, 0.45),
}


class OpponentModel:
    """Reads are a pure function of the hands learned and the snapshot, also across a restart."""

    def __init__(self, state: ModelState | None = None, model: FittedModel | None = None) -> None:
        """`state` may have been learned under any model. With no `model`, the shipped one is used."""
        state, model = state or ModelState(), model or shipped_model()
        self.hands_seen = state.hands_seen
        self.prior = prior = Prior.of(model)
        self._leaf_weights = {str(street): weights for street, weights in model.leaf_weights.items()}
        self._population = self._unseen = Population.unseen(prior)
        self._stranger = Profile(prior.names)
        self._estimates: dict[str, Estimate] = {}
        self._changed: dict[str, None] = {}
        self._refitted = False
        rows = {row.key: row.data for row in state.rows}
        population = rows.pop(_POPULATION_KEY, None)
        profiles = {
            key.removeprefix(PLAYER_KEY): Profile.unpack(data, prior.names) for key, data in rows.items()
        }
        self._profiles = dict(sorted(profiles.items(), key=lambda item: (item[1].last_seen, item[0])))
        """The one seen last is last."""
        if population and (stored := Population.unpack(population, prior)):
            self._population = stored
        elif population:
            for _ in range(_STEPS_FOR_A_NEW_PRIOR):
                self._refit()

    def learn(self, hand: FinishedHand) -> None:
        self.hands_seen += 1
        history = history_of_hand(hand)
        if history is not None:
            self._learn_players(hand, history)
        while len(self._profiles) > MAX_OPPONENTS:
            name = next(iter(self._profiles))
            del self._profiles[name]
            self._changed[name] = None
        if self.hands_seen % _REFIT_EVERY_HANDS == 0:
            self._refit()

    def reads(self, request: ReadsRequest) -> Reads:
        snapshot = request.snapshot
        board = tuple(map(card_index, snapshot.board))
        seen, _ = observe(*history_so_far(snapshot))
        possible = live_combos((*board, *map(card_index, snapshot.hole))).astype(np.float32)
        reads = []
        for index, player in enumerate(snapshot.players):
            if player.folded or player.seat == snapshot.seat:
                continue
            profile = None if request.priors_only else self._profiles.get(player.name)
            estimate = self._prior_estimate if request.priors_only else self.estimate(player.name)
            weights = possible.copy()
            narrow(self.prior.terms, seen, index, estimate.coefficients, buckets_by_street(board), weights)
            reads.append(self._read(player, profile, estimate, weights / weights.max()))
        return Reads(tuple(reads), dict(self._leaf_weights.get(snapshot.street, {})))

    def estimate(self, name: str) -> Estimate:
        key = name if name in self._profiles else ""
        if key not in self._estimates:
            self._estimates[key] = self._population.estimate(self._profiles.get(key, self._stranger))
        return self._estimates[key]

    def state(self) -> ModelState:
        rows = [ModelRow(PLAYER_KEY + name, profile.pack()) for name, profile in self._profiles.items()]
        if self._population is not self._unseen:
            rows.append(ModelRow(_POPULATION_KEY, self._population.pack()))
        return ModelState(self.hands_seen, tuple(rows))

    def take_update(self) -> ModelUpdate:
        """The rows that changed since the last call."""
        kept = [name for name in self._changed if name in self._profiles]
        rows = [ModelRow(PLAYER_KEY + name, self._profiles[name].pack()) for name in kept]
        if self._refitted:
            rows.append(ModelRow(_POPULATION_KEY, self._population.pack()))
        dropped = tuple(PLAYER_KEY + name for name in self._changed if name not in self._profiles)
        self._changed, self._refitted = {}, False
        return ModelUpdate(self.hands_seen, tuple(rows), dropped)

    @cached_property
    def _prior_estimate(self) -> Estimate:
        return self._unseen.estimate(self._stranger)

    def _refit(self) -> None:
        recent = islice(reversed(self._profiles.values()), _REFIT_FROM_PLAYERS)
        self._population = self._population.refitted(recent, self.hands_seen)
        self._refitted = True
        self._estimates.clear()

    def _learn_players(self, hand: FinishedHand, history: History) -> None:
        board = tuple(map(card_index, hand.board))
        seen, sizes = observe(*history)
        possible = live_combos((*board, *map(card_index, hand.hole or ()))).astype(np.float32)
        counts, buckets, terms = count_hand(hand), buckets_by_street(board), self.prior.terms
        for index, player in sorted(enumerate(hand.players), key=lambda item: item[1].name):
            if player.seat == hand.hero_seat or not player.name:
                continue
            beta = self.estimate(player.name).coefficients
            profile = self._profiles.pop(player.name, None) or Profile(self.prior.names)
            self._profiles[player.name] = profile
            shown = combo_index(*map(card_index, player.shown)) if player.shown else NOT_SHOWN
            if shown >= len(possible) or not possible[shown]:
                shown = NOT_SHOWN
            profile.fade()
            profile.counts += counts[player.name]
            profile.sizes += sizes[index]
            profile.last_seen = self.hands_seen
            profile.note_residual(
                *add_evidence(terms, seen, index, beta, buckets, possible, shown, profile.evidence)
            )
            self._estimates.pop(player.name, None)
            self._changed[player.name] = None

    def _read(
        self, player: Player, profile: Profile | None, estimate: Estimate, weights: NDArray[np.float32]
    ) -> OpponentRead:
        counts, label = (profile or self._stranger).counts.tolist(), str(player.position)
        if profile and estimate.p_style.max() > _STYLE_NAMED_FROM:
            label += f" ({self.prior.styles[estimate.p_style.argmax()]})"
        rates = {
            field: rate(counts, stat).smoothed(usual, _RATE_PRIOR_WEIGHT)
            for field, (stat, usual) in _USUAL_RATES.items()
        }
        return OpponentRead(
            seat=player.seat,
            hands=hands_dealt(counts),
            range=RangeSpec(label, weights.astype("<f4").tobytes()),
            coefficients=dict(zip(self.prior.names, estimate.coefficients.tolist(), strict=True)),
            sizes=estimate.sizes,
            **rates,
        )


def warm_up() -> None:
    """Compile or load every kernel, so that no turn waits for one."""
    model = OpponentModel(ModelState(_REFIT_EVERY_HANDS - 1))
    model.learn(warm_up_hand())
    model.reads(ReadsRequest(snapshot=warm_up_turn()))
