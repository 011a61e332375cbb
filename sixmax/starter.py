"""A policy of your own. Wherever sixmax takes a policy's name, this one is my_bot.py:MyPolicy."""

import random

import sixmax

OPENS = {
    "UTG": sixmax.Range("55+, A9s+, A5s:0.5, KTs+, QTs+, JTs, AJo+, KQo"),
    "HJ": sixmax.Range("44+, A2s+, K9s+, Q9s+, J9s+, T9s, ATo+, KJo+"),
    "CO": sixmax.Range("22+, A2s+, K7s+, Q9s+, J9s+, T9s-65s, A9o+, KTo+, QTo+, JTo"),
    "BTN": sixmax.Range("22+, A2s+, K2s+, Q5s+, J7s+, T7s+, 98s-54s, 97s-64s, A2o+, K9o+, Q9o+, J9o+, T9o"),
    "SB": sixmax.Range("22+, A2s+, K5s+, Q8s+, J8s+, T8s+, 98s-65s, A5o+, KTo+, QTo+, JTo"),
}


class MyPolicy:
    """Opens by a chart, never limps, sizes its flop bets by the board, and leaves the rest to `default`."""

    def __init__(self, open_bb: float = 2.5, bet_size: float = 0.75) -> None:
        self.open_bb = open_bb
        self.bet_size = bet_size

    def decide(self, snapshot: sixmax.DecisionSnapshot) -> sixmax.Decision:
        folded_to_us = snapshot.street == "preflop" and snapshot.pot <= 1.5 * snapshot.big_blind
        if folded_to_us and snapshot.position in OPENS:
            if random.Random(snapshot.seed).random() < OPENS[snapshot.position].weight(snapshot.hole):
                return sixmax.raise_to(snapshot, self.open_bb * snapshot.big_blind, "in the chart")
            return sixmax.check_or_fold(snapshot, "not in the chart")
        wet = "wet" in sixmax.classify(snapshot.hole, snapshot.board).texture
        flop_bet = self.bet_size if wet else self.bet_size / 2
        return (yield from sixmax.ask_policy(snapshot, limp=False, flop_bets=[flop_bet]))
