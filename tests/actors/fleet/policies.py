"""Policies for the tests. The fleet loads this file as it would a user's."""

import os
import time
from pathlib import Path

from sixmax import DecisionIntent, ask_equity, check_or_call, check_or_fold


class Holdable:
    """While the file `hold` exists, it stays in mid-turn and keeps the model and the pool busy."""

    def __init__(self, folder: str = ""):
        self._folder = Path(folder)

    def decide(self, snapshot):
        # Without a pause, a bot that waits for its test would take a whole core.
        time.sleep(0.03)
        equity = (yield from ask_equity(snapshot, trials=200)).equity
        while (self._folder / "hold").exists():
            (self._folder / "held").touch()
            time.sleep(0.05)
            yield from ask_equity(snapshot, trials=200)
        if snapshot.to_call <= 2 * snapshot.big_blind:
            return check_or_call(snapshot, f"cheap, with {equity:.0%}")
        return check_or_fold(snapshot, "dear")


class Folder:
    def decide(self, snapshot):
        time.sleep(0.15)
        return check_or_fold(snapshot, "never pays")


class Oversizer:
    def decide(self, snapshot):
        return DecisionIntent("raise", 10**9)


class Sleeper:
    def decide(self, snapshot):
        time.sleep(3600)


class Misbehaving:
    """Does what the file `misdeed` names, once."""

    def __init__(self, folder: str = ""):
        self._order = Path(folder) / "misdeed"

    def decide(self, snapshot):
        time.sleep(0.02)
        if not self._order.exists():
            return check_or_fold(snapshot, "behaving")
        misdeed = self._order.read_text()
        if misdeed != "die":
            self._order.unlink()
        match misdeed:
            case "hang":
                while True:
                    pass
            case "raise":
                raise ZeroDivisionError
            case "exit":
                raise SystemExit(3)
            case "die":
                os._exit(3)
        return "all of it"


class Weighted(Folder):
    """It starts only in a folder that holds its file."""

    def __init__(self):
        self._weights = Path("w.txt").read_text()
