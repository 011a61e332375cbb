"""The opponent model: it learns from finished hands, and gives each live opponent's rates and range."""

from functools import cache
from itertools import islice

import numpy as np

from sixmax_poker.cards.buckets import buckets_by_street
from sixmax_poker.cards.deck import card_index, combo_index, live_combos
from sixmax_poker.model.action_model import Answers, Floats, question_moves
from sixmax_poker.model.counts import Stat, count_hand, hands_dealt, rate
from sixmax_poker.model.history import History, history_of_hand, history_so_far
from sixmax_poker.model.narrowing import NOT_SHOWN, narrow, weigh
from sixmax_poker.model.population import Population, published
from sixmax_poker.model.profile import Profile
from sixmax_poker.model.terms import Sizing
from sixmax_poker.model.tuned import tuned
from sixmax_poker.model.warm_up import rehearsal_hand, rehearsal_turn
from sixmax_poker.rules.compiled import MAX_PLAYERS
from sixmax_schemas.equity import Range
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.reads import ModelRow, ModelState, ModelUpdate, OpponentRead, Reads, ReadsRequest

MAX_OPPONENTS = 2000
"""Beyond this many, the one not seen for longest is forgotten."""

_REFIT_EVERY_HANDS = 50
_REFIT_FROM_PLAYERS = 200
_POPULATION_KEY = "population"
_PLAYER_KEY = "player:"
_RATES_WORTH_CHANCES = 12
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

    def __init__(self, state: ModelState | None = None) -> None:
        state = state or ModelState()
        self.hands_seen = state.hands_seen
        self._population = published()
        profiles = {}
        for row in state.rows:
            if row.key == _POPULATION_KEY:
                self._population = Population.unpack(row.data)
            else:
                profiles[row.key.removeprefix(_PLAYER_KEY)] = Profile.unpack(row.data)
        self._profiles = dict(sorted(profiles.items(), key=lambda item: (item[1].last_seen, item[0])))
        """The one seen last is last."""
        self._known: dict[str, tuple[Floats, str]] = {}
        self._changed: dict[str, None] = {}
        self._refitted = False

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
            recent = islice(reversed(self._profiles.values()), _REFIT_FROM_PLAYERS)
            self._population = self._population.refitted(recent, self.hands_seen)
            self._refitted = True
            self._known.clear()

    def reads(self, request: ReadsRequest) -> Reads:
        if request.priors_only and (self._profiles or self.hands_seen):
            return _blank_model().reads(request)
        snapshot = request.snapshot
        board = tuple(map(card_index, snapshot.board))
        answers, _ = questions(history_so_far(snapshot))
        possible = live_combos((*board, *map(card_index, snapshot.hole))).astype(np.float32)
        reads = []
        for index, player in enumerate(snapshot.players):
            if player.folded or player.seat == snapshot.seat:
                continue
            habits, style = self.habits_of(player.name)
            weights = possible.copy()
            narrow(answers, index, habits, buckets_by_street(board), weights)
            weights /= weights.max()
            name = f"{player.position} ({style})" if style else player.position
            hands = Range(name, weights.astype("<f4").tobytes())
            reads.append(self._read(player.seat, player.name, hands, habits))
        return Reads(tuple(reads))

    def habits_of(self, name: str) -> tuple[Floats, str]:
        """A player's vector for the action model, and their style if it is clear."""
        key = name if name in self._profiles else ""
        if key not in self._known:
            habits, chances = self._population.read(self._profiles.get(key, _STRANGER))
            style = list(tuned().styles)[chances.argmax()] if key and chances.max() > 0.6 else ""
            self._known[key] = habits, style
        return self._known[key]

    def state(self) -> ModelState:
        rows = [ModelRow(_PLAYER_KEY + name, profile.pack()) for name, profile in self._profiles.items()]
        if self._population is not published():
            rows.append(ModelRow(_POPULATION_KEY, self._population.pack()))
        return ModelState(self.hands_seen, tuple(rows))

    def take_update(self) -> ModelUpdate:
        """The rows that changed since the last call."""
        kept = [name for name in self._changed if name in self._profiles]
        rows = [ModelRow(_PLAYER_KEY + name, self._profiles[name].pack()) for name in kept]
        if self._refitted:
            rows.append(ModelRow(_POPULATION_KEY, self._population.pack()))
        dropped = tuple(_PLAYER_KEY + name for name in self._changed if name not in self._profiles)
        self._changed, self._refitted = {}, False
        return ModelUpdate(self.hands_seen, tuple(rows), dropped)

    def _learn_players(self, hand: FinishedHand, history: History) -> None:
        board = tuple(map(card_index, hand.board))
        answers, sizes = questions(history)
        possible = live_combos((*board, *map(card_index, hand.hole or ()))).astype(np.float32)
        counts = count_hand(hand)
        for index, player in sorted(enumerate(hand.players), key=lambda item: item[1].name):
            if player.seat == hand.hero_seat or not player.name:
                continue
            habits, _ = self.habits_of(player.name)
            profile = self._profiles[player.name] = self._profiles.pop(player.name, Profile())
            shown = combo_index(*map(card_index, player.shown)) if player.shown else NOT_SHOWN
            if shown >= len(possible) or not possible[shown]:
                shown = NOT_SHOWN
            profile.fade()
            profile.counts += counts[player.name]
            profile.sizes += sizes[index]
            profile.last_seen = self.hands_seen
            buckets = buckets_by_street(board)
            profile.note_surprise(*weigh(answers, index, habits, buckets, possible, shown, profile.evidence))
            self._known.pop(player.name, None)
            self._changed[player.name] = None

    def _read(self, seat: int, name: str, hands: Range, habits: Floats) -> OpponentRead:
        counts = self._profiles.get(name, _STRANGER).counts.tolist()
        rates = {
            field: rate(counts, stat).smoothed(usual, _RATES_WORTH_CHANCES)
            for field, (stat, usual) in _USUAL_RATES.items()
        }
        packed = habits.astype("<f4").tobytes()
        return OpponentRead(seat=seat, hands=hands_dealt(counts), range=hands, habits=packed, **rates)


_STRANGER = Profile()


@cache
def _blank_model() -> OpponentModel:
    return OpponentModel()


def questions(history: History) -> tuple[Answers, Floats]:
    """The answers in a history, and each player's bet sizes. It leaves the table after the last move."""
    sizes = np.zeros((MAX_PLAYERS, 2, len(Sizing)), np.float32)
    return question_moves(history.tables, history.moves, sizes), sizes


def warm_up() -> None:
    """Compile or load every kernel, so that no turn waits for one."""
    model = OpponentModel(ModelState(_REFIT_EVERY_HANDS - 1))
    model.learn(rehearsal_hand())
    model.reads(ReadsRequest(snapshot=rehearsal_turn()))
