"""Monte Carlo equity. Every trial is independent of the others, so the usual standard error holds."""

import sys
from functools import lru_cache
from math import comb

import numpy as np

from sixmax_actors.equity.boards import as_card_set, deck_without
from sixmax_actors.equity.chance import Deck, draw_card, stream_seed
from sixmax_actors.equity.contested import choose_dealer
from sixmax_actors.equity.dealing import Deals
from sixmax_actors.equity.evaluator import NO_CARDS, CardSet, combo_cards, join, rank_of
from sixmax_actors.equity.jit import kernel, lookup
from sixmax_actors.equity.spot import Spot
from sixmax_schemas.pieces import WHOLE_POT, Tally

_share_among = lookup("share_among", np.array([0, *(WHOLE_POT // winners for winners in range(1, 7))]))


class Sampler:
    """Sorts the players by how they are dealt: a known hand, a hand from a range, or any two cards."""

    def __init__(self, spot: Spot) -> None:
        self._board, self._missing = as_card_set(spot.board), 5 - len(spot.board)
        self._deck = deck_without(spot.seen)
        known, ranged = [], []
        for player, (row, size) in enumerate(zip(spot.weights, spot.sizes, strict=True)):
            if player in spot.known:
                known.append(player)
            # Any two cards fit beside every deal of the others equally well, so they can be drawn last.
            elif player == 0 or size < comb(len(self._deck), 2) or np.count_nonzero(row == row.max()) < size:
                ranged.append(player)
        self._known_combos = spot.weights[known].argmax(axis=1)[:, None]
        self._listed = len(known) + len(ranged)
        self._hero_row = (known + ranged).index(0)
        self._random_opponents = len(spot.weights) - self._listed
        self._dealer = choose_dealer(spot.weights[ranged]) if ranged else None
        if ranged and self._dealer is None:
            raise spot.undealable()

    def sample(self, trials: int, seed: int, block: int) -> Tally:
        deals = np.empty((self._listed, trials), np.uint16)
        deals[: len(self._known_combos)] = self._known_combos
        if self._dealer:
            self._dealer.deal(
                deals[len(self._known_combos) :], stream_seed(seed, block, "hands"), sys.maxsize
            )
        shares, squares = _play(
            deals,
            self._hero_row,
            self._random_opponents,
            self._board,
            self._missing,
            self._deck.copy(),
            stream_seed(seed, block, "cards"),
        )
        return Tally(trials, shares, squares)


sampler_for = lru_cache(maxsize=8)(Sampler)


@kernel
def _play(
    deals: Deals,
    hero_row: int,
    random_opponents: int,
    known_board: CardSet,
    missing: int,
    deck: Deck,
    seed: int,
) -> tuple[int, int]:
    """Finish each deal, and sum the hero's shares of the pot and their squares."""
    state = np.uint64(seed)
    shares = squares = 0
    for trial in range(deals.shape[1]):
        held = NO_CARDS
        for player in range(len(deals)):
            held = join(held, combo_cards(deals[player, trial]))

        board, left = known_board, len(deck)
        for _ in range(missing):
            state, card = draw_card(state, deck, left, held)
            board = join(board, card)
            left -= 1

        hero = rank_of(join(board, combo_cards(deals[hero_row, trial])))
        best, winners = hero, 1
        for player in range(len(deals)):
            if player != hero_row:
                rank = rank_of(join(board, combo_cards(deals[player, trial])))
                best = max(best, rank)
                winners += rank == hero
        for _ in range(random_opponents):
            state, first = draw_card(state, deck, left, held)
            state, second = draw_card(state, deck, left - 1, held)
            left -= 2
            rank = rank_of(join(board, join(first, second)))
            best = max(best, rank)
            winners += rank == hero

        share = _share_among(winners) * (best == hero)
        shares += share
        squares += share * share
    return shares, squares
