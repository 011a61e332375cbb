"""A policy of your own. Wherever sixmax takes a policy's name, this one is my_bot.py:MyPolicy."""

import sixmax


class MyPolicy:
    """Leaves the play before the flop to `default`, then bets good hands and calls at a fair price."""

    def __init__(self, bet_size: float = 0.75) -> None:
        self.bet_size = bet_size

    def decide(self, snapshot: sixmax.DecisionSnapshot) -> sixmax.Decision:
        if snapshot.street == "preflop":
            return (yield from sixmax.ask_policy(snapshot, "default"))
        equity = (yield from sixmax.ask_equity(snapshot)).equity
        reason = f"equity {equity:.0%}"
        if equity > (0.8 if snapshot.to_call else 0.6):
            return sixmax.bet_pot(snapshot, self.bet_size, reason)
        if equity > snapshot.pot_odds + 0.03:
            return sixmax.check_or_call(snapshot, reason)
        return sixmax.check_or_fold(snapshot, reason)
