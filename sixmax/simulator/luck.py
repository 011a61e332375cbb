"""The luck of the cards, as control variates: AIVAT's corrections at chance nodes, with a cheap value.

When a street is dealt, the hole cards being the first, a finished board is given a worth to the hero:

    U = a * pot * share + b * sum over opponents of (stake * sign * stubborn)

`share` is the hero's part of the pot at a showdown among those still in, and `sign` is 1, 0 or -1 against
one of them. `stubborn` is 1 if the loser of the two still beats four random hands, since big pots need two
good hands, and `stake` is what they can still lose to each other, up to 8 pots. The street's luck is

    luck = E[U | the cards after it] - E[U | the cards before it]

It has mean zero for any policy, opponents and weights. Proof: condition on every hole card, the board so
far and the players' random numbers. These fix the betting so far, and so U's weights and whether the street
is dealt at all, and they leave the new cards uniform over the rest of the deck. By the tower rule the first
term then has the second as its mean. Both are estimated from samples that depend on nothing else, which
adds noise and no bias. Before the hole cards the seats are alike, so the second term is a * pot / players.

`seen_luck` knows only the hero's cards. The others' betting hints at what the deck has left, so for the
board's cards its mean is only close to zero; docs/measuring.md has the measurement.

The sampling is seeded by the hand, so two policies that play a hand alike get exactly the same luck.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixmax.simulator.rules import BIG_BLIND, BOARD_SIZES, RIVER, SMALL_BLIND, Hand
from sixmax_poker.cards.boards import Deck, as_card_set, deck_without
from sixmax_poker.cards.deck import parse_cards
from sixmax_poker.cards.evaluator import CardSet, add_card, rank_with
from sixmax_poker.compiled.jit import jit
from sixmax_poker.compiled.rng import next_word, roll, stream_seed
from sixmax_poker.equity.all_in import MAX_BOARDS, expected_winnings
from sixmax_poker.rules.betting import matched, side_pots
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import STREETS, Move

LUCK_METHOD = 1
"""Stored with each sitting. Raise it with any change to the numbers that `deal_luck` gives."""

# (a, b) by street: least squares on `default` in `league`, shrunk by a quarter for tighter games.
_WEIGHTS = ((12.0, 1.5), (1.7, 0.9), (1.3, 0.85), (1.1, 0.7))
_STAKE_POTS = 8
_RANDOM_HANDS = 4
_SAMPLES_PER_BB, _LEAST_SAMPLES, _MOST_SAMPLES = 20, 150, 4000


class StreetLuck(NamedTuple):
    chips: float
    opponents: Sequence[int]
    """The seats that were still in."""


def adjusted_profits(hand: Hand) -> Sequence[float]:
    """Every seat's profit in a hand whose betting is over, with an all-in at its expected value."""
    if hand.live == 1 or hand.street == RIVER:
        return [
            final - start for final, start in zip(hand.settle().final_stacks, hand.start_stacks, strict=True)
        ]
    # Folded cards cannot come. Players fold low ones, so to count on them would favour low draws.
    holes = {seat: hand.deal.holes[seat] for seat in hand.order}
    staked = matched(hand.put_in)
    pots = side_pots(staked, [seat for seat in hand.order if not hand.folded[seat]])
    seed = stream_seed("all-in", holes)
    winnings = expected_winnings(holes, hand.board, pots, max_boards=MAX_BOARDS, seed=seed)
    return [winnings.get(seat, 0.0) - chips for seat, chips in enumerate(staked)]


def deal_luck(hand: Hand, hero: int, seed: int) -> list[StreetLuck]:
    """For each street that the hero saw with betting to come. `adjusted_profits` deals with the others."""
    stacks = {seat: hand.start_stacks[seat] for seat in hand.order}
    small, big = hand.order[:2] if len(hand.order) > 2 else hand.order[::-1]
    blinds = {small: min(SMALL_BLIND, stacks[small]), big: min(BIG_BLIND, stacks[big])}
    holes = hand.deal.holes
    gone = tuple([card for seat in hand.order for card in holes[seat]])
    luck = []
    for street, pot, stakes in _streets(hero, stacks, blinds, hand.moves):
        held, board = tuple([holes[seat] for seat in (hero, *stakes)]), hand.board[: BOARD_SIZES[street]]
        chips = _street_luck(street, pot, tuple(stakes.values()), held, gone, board, seed)
        luck.append(StreetLuck(chips, list(stakes)))
    return luck


def seen_luck(hand: FinishedHand) -> float:
    """From the hero's cards alone, with the others' drawn at random. It is 0 for a hand seen only in part."""
    stacks = {player.seat: player.start_stack for player in hand.players if player.start_stack}
    if not hand.whole or hand.hole is None or hand.hero_seat not in stacks or len(stacks) < len(hand.players):
        return 0.0
    hole, board = parse_cards(hand.hole), parse_cards(hand.board)
    blinds, seed = {player.seat: player.blind for player in hand.players}, stream_seed(hand.hand_id)
    return sum(
        _street_luck(street, pot, tuple(stakes.values()), (hole,), hole, board[: BOARD_SIZES[street]], seed)
        for street, pot, stakes in _streets(hand.hero_seat, stacks, blinds, hand.moves)
        if stakes and len(board) >= BOARD_SIZES[street]
    )


def _streets(
    hero: int, stacks: Mapping[int, int], blinds: Mapping[int, int], moves: Sequence[Move]
) -> Iterator[tuple[int, int, dict[int, int]]]:
    """As each street opens: its number, the pot that the hero can win, and each live opponent's stake."""
    put_in = {seat: blinds.get(seat, 0) for seat in stacks}
    live = [seat for seat in stacks if seat != hero]

    def opening(street: int) -> tuple[int, int, dict[int, int]]:
        pot = sum([min(chips, stacks[hero]) for chips in put_in.values()])
        most = min(stacks[hero] - put_in[hero], _STAKE_POTS * pot)
        return street, pot, {seat: min(stacks[seat] - put_in[seat], most) for seat in live}

    yield opening(street := 0)
    for move in moves:
        if STREETS.index(move.street) > street:
            yield opening(street := STREETS.index(move.street))
        put_in[move.seat] += move.added
        if move.kind == "fold":
            if move.seat == hero:
                return
            live = [seat for seat in live if seat != move.seat]


# Sides that are played together reach most streets alike.
@lru_cache(maxsize=32)
def _street_luck(
    street: int,
    pot: int,
    stakes: tuple[int, ...],
    holes: tuple[tuple[int, ...], ...],
    gone: tuple[int, ...],
    board: tuple[int, ...],
    seed: int,
) -> float:
    """`holes` has the hero's cards, then the live opponents' if they are known."""
    per_pot, per_stake = _WEIGHTS[street]
    held = np.array(holes, np.uint8)
    weights = np.array([per_pot * pot, *(per_stake * stake for stake in stakes)])
    samples = min(max(_SAMPLES_PER_BB * pot // BIG_BLIND, _LEAST_SAMPLES), _MOST_SAMPLES)

    def worth(cards: Sequence[int]) -> float:
        deck, stream = deck_without((*gone, *cards)), stream_seed("luck", seed, street, len(cards))
        return _mean_worth(held, weights, as_card_set(cards), 5 - len(cards), deck, samples, stream)

    before = worth(board[: BOARD_SIZES[street - 1]]) if street else per_pot * pot / len(weights)
    return worth(board) - before


@jit
def _mean_worth(
    holes: NDArray[np.uint8],
    weights: NDArray[np.float64],
    board: CardSet,
    to_come: int,
    deck: Deck,
    samples: int,
    seed: int,
) -> float:
    """U, averaged over random ends of the board. The hero's hole cards and weight come first."""
    state, total = np.uint64(seed), 0.0
    ranks = np.empty(len(weights), np.int64)
    unknown = to_come + 2 * _RANDOM_HANDS
    drawn = unknown + 2 * (len(weights) - len(holes))
    for _ in range(samples):
        # The first steps of a Fisher-Yates shuffle.
        for place in range(drawn):
            state, word = next_word(state)
            other = place + roll(np.uint32(word), len(deck) - place)[0]
            deck[place], deck[other] = deck[other], deck[place]
        five = board
        for place in range(to_come):
            five = add_card(five, deck[place])
        bar = best = winners = 0
        for place in range(to_come, unknown, 2):
            bar = max(bar, rank_with(five, deck[place], deck[place + 1]))
        for player in range(len(ranks)):
            if player < len(holes):
                ranks[player] = rank_with(five, holes[player, 0], holes[player, 1])
            else:
                place = unknown + 2 * (player - len(holes))
                ranks[player] = rank_with(five, deck[place], deck[place + 1])
            best = max(best, ranks[player])
        for player in range(len(ranks)):
            winners += ranks[player] == best
            sign = int(ranks[0] > ranks[player]) - int(ranks[0] < ranks[player])
            total += weights[player] * sign * (min(ranks[0], ranks[player]) >= bar)
        total += weights[0] * (ranks[0] == best) / winners
    return total / samples
