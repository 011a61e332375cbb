"""Cheap policies with a known flaw, as files that a duel can load."""

from sixmax_actors.policy.loader import resolve_policy

SOURCE = '''
import os

from sixmax import DecisionIntent, check_or_call, check_or_fold, raise_to


class HighCards:
    """Shoves with two cards of nine or better, which beats a bot that always calls."""

    def __init__(self, lowest: str = "9"):
        self.ranks = "23456789TJQKA"["23456789TJQKA".index(lowest) :]

    def decide(self, snapshot):
        if all(card[0] in self.ranks for card in snapshot.hole):
            return raise_to(snapshot, 10**6)
        return check_or_fold(snapshot)


class Folds:
    def decide(self, snapshot):
        return check_or_fold(snapshot)


class Leaks(HighCards):
    """Throws half of its stack away from the big blind."""

    def decide(self, snapshot):
        if snapshot.position != "BB":
            return super().decide(snapshot)
        return DecisionIntent("fold") if snapshot.board else raise_to(snapshot, snapshot.stack / 2)


class LeaksALittle(HighCards):
    """Gives two big blinds away from the small blind."""

    def decide(self, snapshot):
        if snapshot.position == "BB":
            return super().decide(snapshot)
        return DecisionIntent("fold") if snapshot.board else raise_to(snapshot, 40)


class Illegal(HighCards):
    """Now and then checks when it owes chips, where it would have folded."""

    def decide(self, snapshot):
        intent = super().decide(snapshot)
        return DecisionIntent("check") if intent.action == "fold" and snapshot.seed % 100 == 0 else intent


class Crashes(HighCards):
    def decide(self, snapshot):
        if snapshot.seed % 100 == 0:
            raise ValueError("planted")
        return super().decide(snapshot)


class Chatty(Folds):
    def decide(self, snapshot):
        print("thinking")
        return super().decide(snapshot)


class Dies:
    def decide(self, snapshot):
        os._exit(3)
'''


def planted(folder, name):
    (folder / "planted.py").write_text(SOURCE)
    return resolve_policy(f"planted.py:{name}", folder)
