"""The opponent model: it learns from finished hands, and gives each live opponent's rates and range."""

from functools import cached_property
from itertools import islice

import numpy as np

from sixmax_poker.cards.buckets import buckets_by_street
from sixmax_poker.cards.deck import combo_index, live_combos, parse_cards
from sixmax_poker.model.action_model import Floats, observe
from sixmax_poker.model.counts import Stat, hands_dealt, rate
from sixmax_poker.model.history import History, history_of_hand, history_so_far
from sixmax_poker.model.image import image_of, show_image, weakness_by_street
from sixmax_poker.model.lesson import Lesson
from sixmax_poker.model.likelihood import narrow
from sixmax_poker.model.population import Estimate, Population, Prior, shipped_model
from sixmax_poker.model.profile import Profile
from sixmax_poker.model.trust import Blend, trust_by_stage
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
_HERO_KEY = "hero"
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
        self.blend = Blend.over(prior.names)
        self._leaf_weights = {str(street): weights for street, weights in model.leaf_weights.items()}
        self._population = self._unseen = Population.unseen(prior)
        self._stranger = Profile(prior.names)
        self._estimates: dict[str, Estimate] = {}
        self._changed: dict[str, None] = {}
        self._refitted = False
        rows = {row.key: row.data for row in state.rows}
        population = rows.pop(_POPULATION_KEY, None)
        profiles = {key: Profile.unpack(data, prior.names) for key, data in rows.items()}
        self._profiles = dict(sorted(profiles.items(), key=lambda item: (item[1].last_seen, item[0])))
        """By the key of their row, the hero's too. The one seen last is last."""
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
        while len(self._profiles) - (_HERO_KEY in self._profiles) > MAX_OPPONENTS:
            key = next(key for key in self._profiles if key != _HERO_KEY)
            del self._profiles[key]
            self._changed[key] = None
        if self.hands_seen % _REFIT_EVERY_HANDS == 0:
            self._refit()

    def reads(self, request: ReadsRequest) -> Reads:
        snapshot = request.snapshot
        board, hole = parse_cards(snapshot.board), parse_cards(snapshot.hole)
        seen, _ = observe(*history_so_far(snapshot))
        hero, buckets = snapshot.hero_index, buckets_by_street(board)
        image = image_of(self._profile(_HERO_KEY, request.priors_only).bets)
        show_image(seen, hero, weakness_by_street(buckets[:, combo_index(*hole)]), image)
        unseen = live_combos((*board, *hole))
        stake_bb = (snapshot.players[hero].put_in + snapshot.to_call) / max(snapshot.big_blind, 1)

        def read(place: int) -> OpponentRead:
            player = snapshot.players[place]
            key = _HERO_KEY if place == hero else PLAYER_KEY + player.name
            profile = self._profile(key, request.priors_only)
            estimate = self._prior_estimate if request.priors_only else self._estimate(key)
            trust = trust_by_stage(estimate.record, stake_bb)
            beta = self.blend.coefficients(estimate.coefficients, trust)
            weights = (live_combos(board) if place == hero else unseen).astype(np.float32)
            narrow(self.blend.terms, seen, place, beta, buckets, weights)
            return self._read(player, profile, estimate, trust[1], beta, weights / weights.max())

        return Reads(
            tuple(read(place) for place, p in enumerate(snapshot.players) if not p.folded and place != hero),
            dict(self._leaf_weights.get(snapshot.street, {})),
            read(hero) if request.with_hero else None,
            tuple(image.tolist()),
        )

    def believed(self, estimate: Estimate) -> Floats:
        """Over `blend.terms`: the coefficients, moved from the sound style's as far as they are trusted."""
        return self.blend.coefficients(estimate.coefficients, trust_by_stage(estimate.record))

    def _profile(self, key: str, priors_only: bool = False) -> Profile:
        return self._stranger if priors_only else self._profiles.get(key, self._stranger)

    def estimate(self, name: str | None) -> Estimate:
        """None is the hero."""
        return self._estimate(_HERO_KEY if name is None else PLAYER_KEY + name)

    def _estimate(self, key: str) -> Estimate:
        key = key if key in self._profiles else ""
        if key not in self._estimates:
            self._estimates[key] = self._population.estimate(self._profile(key))
        return self._estimates[key]

    def state(self) -> ModelState:
        rows = [ModelRow(key, profile.pack()) for key, profile in self._profiles.items()]
        if self._population is not self._unseen:
            rows.append(ModelRow(_POPULATION_KEY, self._population.pack()))
        return ModelState(self.hands_seen, tuple(rows))

    def take_update(self) -> ModelUpdate:
        """The rows that changed since the last call."""
        kept = [key for key in self._changed if key in self._profiles]
        rows = [ModelRow(key, self._profiles[key].pack()) for key in kept]
        if self._refitted:
            rows.append(ModelRow(_POPULATION_KEY, self._population.pack()))
        dropped = tuple(key for key in self._changed if key not in self._profiles)
        self._changed, self._refitted = {}, False
        return ModelUpdate(self.hands_seen, tuple(rows), dropped)

    @cached_property
    def _prior_estimate(self) -> Estimate:
        return self._unseen.estimate(self._stranger)

    def _refit(self) -> None:
        others = (profile for key, profile in reversed(self._profiles.items()) if key != _HERO_KEY)
        recent = islice(others, _REFIT_FROM_PLAYERS)
        self._population = self._population.refitted(recent, self.hands_seen)
        self._refitted = True
        self._estimates.clear()

    def _learn_players(self, hand: FinishedHand, history: History) -> None:
        lesson = Lesson(hand, history, image_of(self._profile(_HERO_KEY).bets))
        keys = {
            place: _HERO_KEY if player.seat == hand.hero_seat else PLAYER_KEY + player.name
            for place, player in enumerate(hand.players)
            if (hand.hole if player.seat == hand.hero_seat else player.name)
        }
        for place, key in sorted(keys.items(), key=lambda item: item[1]):
            estimate = self._estimate(key)
            profile = self._profiles.pop(key, None) or Profile(self.prior.names)
            self._profiles[key] = profile
            profile.last_seen = self.hands_seen
            lesson.teach(place, profile, estimate, self.prior.terms, self.blend)
            self._estimates.pop(key, None)
            self._changed[key] = None

    def _read(
        self,
        player: Player,
        profile: Profile,
        estimate: Estimate,
        trust: float,
        beta: Floats,
        weights: Floats,
    ) -> OpponentRead:
        counts, label = profile.counts.tolist(), str(player.position)
        if profile is not self._stranger and estimate.p_style.max() > _STYLE_NAMED_FROM:
            label += f" ({self.prior.styles[estimate.p_style.argmax()]})"
        rates = {
            field: rate(counts, stat).smoothed(usual, _RATE_PRIOR_WEIGHT)
            for field, (stat, usual) in _USUAL_RATES.items()
        }
        return OpponentRead(
            seat=player.seat,
            hands=hands_dealt(counts),
            range=RangeSpec(label, weights.astype("<f4").tobytes()),
            coefficients=dict(zip(self.blend.names, beta.tolist(), strict=True)),
            sizes=estimate.sizes,
            trust=trust,
            edge_nats=estimate.record.edge_nats,
            preflop_edge_nats=estimate.record.preflop_edge_nats,
            p_balanced=float((estimate.p_style * self.prior.balanced).sum()),
            optimism=estimate.record.optimism,
            **rates,
        )


def warm_up() -> None:
    """Compile or load every kernel, so that no turn waits for one."""
    model = OpponentModel(ModelState(_REFIT_EVERY_HANDS - 1))
    model.learn(warm_up_hand())
    model.reads(ReadsRequest(snapshot=warm_up_turn()))
