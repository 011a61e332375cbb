"""A slow best response, by pairs of hands. It shares no code with the solver: it has its own betting rules,
ranks hands with treys, and asks a solution only for the probabilities of actions.
"""

from functools import cache

import numpy as np
from treys import Card, Evaluator

DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
_evaluator = Evaluator()


def cards(text):
    return [text[at : at + 2] for at in range(0, len(text), 2)]


@cache
def strength(hand, board):
    return -_evaluator.evaluate([Card.new(card) for card in cards(hand)], [Card.new(card) for card in board])


def best_response(play, me, board, ranges, pot, stack, bet, raise_):
    """`ranges` has a dict of weights by hand for each player, and `play(line, hand)` the other's strategy.

    Each street has one bet size and one raise, beside all-in.
    """
    mine, theirs = list(ranges[me]), list(ranges[1 - me])

    def street(line, board, pairs, spent):
        """`pairs` is the weight of each pair of hands that gets here. Returns a value for each of mine."""
        if spent < stack:
            return act(line, board, pairs, spent, [0, 0], 0, 0)
        return deal(line, board, pairs, spent)

    def deal(line, board, pairs, spent):
        if len(board) == 5:
            wins = np.zeros_like(pairs)
            for row, column in np.argwhere(pairs):
                wins[row, column] = (
                    np.sign(strength(mine[row], board) - strength(theirs[column], board)) + 1
                ) / 2
            return (pairs * (wins * (pot + 2 * spent) - spent)).sum(axis=1)
        total = 0
        for card in (card for card in DECK if card not in board):
            missed = np.outer(*([card not in cards(hand) for hand in hands] for hands in (mine, theirs)))
            total += street([*line, card], (*board, card), pairs * missed / (48 - len(board)), spent)
        return total

    def act(line, board, pairs, spent, bets, player, made):
        faced, behind, after = max(bets), stack - spent, pot + 2 * spent + 2 * max(bets)
        totals = {min(faced + round((raise_ if faced else bet) * after), behind), behind}
        actions = ["f", "c"] if faced else ["x"]
        actions += [f"b{total}" for total in sorted(totals) if total > faced and made < 2]
        if player != me:
            plays = [
                play(" ".join(line), hand) if pairs[:, at].any() else {} for at, hand in enumerate(theirs)
            ]
            assert all(list(given) == actions for given in plays if given)
        values = []
        for action in actions:
            here = pairs if player == me else pairs * [given.get(action, 0) for given in plays]
            if action == "f":
                values.append(
                    here.sum(axis=1) * (-spent - bets[me] if player == me else pot + spent + min(bets))
                )
            elif action == "c" or (action == "x" and player == 1):
                values.append(deal([*line, action], board, here, spent + faced))
            else:
                raised = [int(action[1:] or 0) if side == player else bets[side] for side in (0, 1)]
                values.append(
                    act([*line, action], board, here, spent, raised, 1 - player, made + (action != "x"))
                )
        return np.max(values, axis=0) if player == me else np.sum(values, axis=0)

    pairs = np.array(
        [
            [
                ranges[me][a] * ranges[1 - me][b] * (len(set(cards(a + b + board))) * 2 == len(a + b + board))
                for b in theirs
            ]
            for a in mine
        ],
        float,
    )
    return street([], tuple(cards(board)), pairs, 0).sum() / pairs.sum()
