"""What one finished hand adds to each player's profile. The hero is a player whose every hand is shown."""

import numpy as np

from sixmax_poker.cards.boards import as_card_set
from sixmax_poker.cards.buckets import buckets_by_street, fill_ranks
from sixmax_poker.cards.deck import combo_index, live_combos, parse_cards
from sixmax_poker.model.action_model import Floats, observe
from sixmax_poker.model.counts import count_hand
from sixmax_poker.model.history import History
from sixmax_poker.model.image import show_image, weakness_by_street
from sixmax_poker.model.likelihood import NOT_SHOWN, add_evidence, log_likelihoods, narrow
from sixmax_poker.model.population import Estimate
from sixmax_poker.model.profile import Profile
from sixmax_poker.model.terms import Terms
from sixmax_poker.model.track_record import showdown_tally
from sixmax_poker.model.trust import Blend, trust_by_stage
from sixmax_schemas.hands import FinishedHand


class Lesson:
    def __init__(self, hand: FinishedHand, history: History, image: Floats) -> None:
        """`image` is the hero's as the hand began."""
        self._hand, self._board, hole = hand, parse_cards(hand.board), parse_cards(hand.hole or ())
        self._seen, self._sizes = observe(*history)
        self._counts, self._buckets = count_hand(hand), buckets_by_street(self._board)
        self._unseen = live_combos((*self._board, *hole)).astype(np.float32)
        seats = [player.seat for player in hand.players]
        self._hero = seats.index(hand.hero_seat) if hole and hand.hero_seat in seats else None
        if self._hero is not None:
            self._hole = combo_index(*hole)
            weakness = weakness_by_street(self._buckets[:, self._hole])
            self._bets = show_image(self._seen, self._hero, weakness, image)

    def teach(self, place: int, profile: Profile, estimate: Estimate, terms: Terms, blend: Blend) -> None:
        """Add to the profile of the player in this place. `estimate` is from before the hand."""
        player, possible, shown = self._hand.players[place], self._unseen, NOT_SHOWN
        profile.fade()
        profile.counts += self._counts[player.name]
        profile.sizes += self._sizes[place]
        if place == self._hero:
            possible, shown = live_combos(self._board).astype(np.float32), self._hole
            profile.bets += self._bets
        elif player.shown:
            shown = combo_index(*parse_cards(player.shown))
        if shown >= len(possible) or not possible[shown]:
            shown = NOT_SHOWN

        both = np.array([blend.sound, blend.coefficients(estimate.coefficients)])
        sound, learned, choices = log_likelihoods(
            blend.terms, self._seen, place, both, self._buckets, possible, shown
        )
        profile.tally[:, :2] += learned - sound, choices
        chose_after_flop = choices[1] > 0
        if shown != NOT_SHOWN and chose_after_flop and self._met_the_hero(place):
            profile.tally[:, 2] += self._showdown(place, shown, estimate, blend)
        beta = estimate.coefficients
        profile.note_residual(
            *add_evidence(terms, self._seen, place, beta, self._buckets, possible, shown, profile.evidence)
        )

    def _met_the_hero(self, place: int) -> bool:
        both = self._hand.hero_seat, self._hand.players[place].seat
        folded = any(move.kind == "fold" and move.seat in both for move in self._hand.moves)
        return self._hero not in (None, place) and len(self._board) == 5 and not folded

    def _showdown(self, place: int, shown: int, estimate: Estimate, blend: Blend) -> tuple[float, float]:
        hand, weights, ranks = self._hand, self._unseen.copy(), np.empty(len(self._unseen), np.int16)
        fill_ranks(as_card_set(self._board), ranks)
        beta = blend.coefficients(estimate.coefficients, trust_by_stage(estimate.record))
        narrow(blend.terms, self._seen, place, beta, self._buckets, weights)
        put_in = min(
            sum(m.added for m in hand.moves if m.seat == seat)
            for seat in (hand.hero_seat, hand.players[place].seat)
        )
        shares = (1 + np.sign(ranks[self._hole] - ranks)) / 2
        return showdown_tally(weights, shares, shown, put_in / hand.big_blind)
