"""Monte Carlo equity: the mean of the hero's share of the pot over independent deals.

A block of trials goes through each stage together: hands from the ranges, the other cards, boards, ranks.
Each stage is then a short loop with no branch in it.
"""

import sys
from functools import lru_cache
from math import comb

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.cards.boards import Boards, as_card_set, gather_boards
from sixmax_poker.cards.evaluator import rank_with
from sixmax_poker.compiled.jit import kernel
from sixmax_poker.compiled.rng import Cards, draw_rest, stream_seed
from sixmax_poker.equity.dealing import choose_dealer
from sixmax_poker.equity.spot import EquitySpot
from sixmax_schemas.pieces import WHOLE_POT, TrialSums

# A showdown's outcome counts 1 for each player who ties with the hero, and _BEATEN for each who beats them.
_BEATEN = 8


class Sampler:
    """The rows of cards are: hands from ranges, dead cards, known hands, the board, random hands."""

    def __init__(self, spot: EquitySpot) -> None:
        unknown = [player for player in range(len(spot.sizes)) if player not in spot.known]
        # Any two cards fit beside every deal of the others equally well, so they can be drawn last.
        random = [player for player in unknown if _is_any_two_cards(spot, player)]
        ranged = [player for player in unknown if player not in random]
        self._dealer = choose_dealer(spot.weights[ranged]) if ranged else None
        if ranged and self._dealer is None:
            raise spot.undealable()

        self._seen = np.array([*spot.out, *spot.board], np.uint8)[:, None]
        self._board = as_card_set(spot.board)
        self._seen_row = 2 * len(ranged)
        self._board_row = self._seen_row + len(spot.out)
        self._rows = self._board_row + 5 + 2 * len(random)
        starts = ((ranged, 0), (spot.known, self._seen_row + len(spot.dead)), (random, self._board_row + 5))
        rows = {player: start + 2 * place for group, start in starts for place, player in enumerate(group)}
        self._hand_rows = np.array([rows[player] for player in sorted(rows)])

    def sample(self, trials: int, seed: int, block: int) -> TrialSums:
        return TrialSums(trials, *hero_shares(self.ranks(trials, seed, block), np.empty(trials, np.uint8)))

    def ranks(self, trials: int, seed: int, block: int) -> NDArray[np.int16]:
        """At showdown, by [player, trial]."""
        cards = np.empty((self._rows, trials), np.uint8)
        if self._dealer:
            self._dealer.deal(cards, stream_seed(seed, block, "hands"), sys.maxsize)
        rows_given = self._seen_row + len(self._seen)
        cards[self._seen_row : rows_given] = self._seen
        draw_rest(cards, rows_given, stream_seed(seed, block, "cards"))
        boards = np.empty((trials, 2), np.int64)
        gather_boards(self._board, cards[rows_given : self._board_row + 5], boards)
        ranks = np.empty((len(self._hand_rows), trials), np.int16)
        _rank_hands(cards, self._hand_rows, boards, ranks)
        return ranks


sampler_for = lru_cache(maxsize=8)(Sampler)


def _is_any_two_cards(spot: EquitySpot, player: int) -> bool:
    size, weights = spot.sizes[player], spot.weights[player]
    unseen = 52 - len(spot.board) - len(spot.out)
    return size == comb(unseen, 2) and size == int(np.count_nonzero(weights == weights.max()))


@kernel
def _rank_hands(cards: Cards, hand_rows: NDArray[np.int64], boards: Boards, ranks: NDArray[np.int16]) -> None:
    for player in range(len(ranks)):
        first, second, ranked = cards[hand_rows[player]], cards[hand_rows[player] + 1], ranks[player]
        for trial in range(len(boards)):
            ranked[trial] = rank_with((boards[trial, 0], boards[trial, 1]), first[trial], second[trial])


@kernel
def hero_shares(ranks: NDArray[np.int16], outcomes: NDArray[np.uint8]) -> tuple[int, int]:
    """The sum of the hero's shares, and the sum of their squares.

    `ranks` has a row for each player, the hero first, and a column for each showdown. `outcomes` is scratch
    space as long as a row.
    """
    for column in range(len(outcomes)):
        outcomes[column] = 0
    for player in range(1, len(ranks)):
        hero, other = ranks[0], ranks[player]
        for column in range(len(outcomes)):
            outcomes[column] += (other[column] == hero[column]) + _BEATEN * (other[column] > hero[column])

    shares = squares = 0
    for ties in range(len(ranks)):
        count = np.int32(0)
        for column in range(len(outcomes)):
            count = np.int32(count + (outcomes[column] == np.uint8(ties)))
        share = WHOLE_POT // (1 + ties)
        shares += int(count) * share
        squares += int(count) * share * share
    return shares, squares
