"""Between hands: ask the seat policy whether to stay, and carry out its choice."""

from collections.abc import Iterable
from typing import Protocol

from sixmax_actors.connection.effects import Agenda
from sixmax_actors.connection.seating.lobby import Lobby
from sixmax_actors.connection.seating.standing import Standings
from sixmax_schemas.connection import LeaderboardRow
from sixmax_schemas.events import SeatChosen
from sixmax_schemas.hands import FinishedHand

# Long enough, as a rule, for someone else to be given the seat that was left.
CHANGE_TABLE_WAIT_S = 20.0


class SeatChooser(Protocol):
    def mark(self, rows: Iterable[LeaderboardRow]) -> None:
        """Take in a fresh leaderboard."""

    def after_hand(self, hand: FinishedHand, balance: int | None) -> SeatChosen | None:
        """Told of every hand. `balance` is off the table, or None if unknown. None stays, unrecorded."""


class Reseating:
    """The venue has no top-up, so every move is the same: leave, wait, and buy in afresh."""

    def __init__(self, agenda: Agenda, lobby: Lobby, standings: Standings, chooser: SeatChooser) -> None:
        self._agenda, self._lobby, self._standings, self._chooser = agenda, lobby, standings, chooser
        self._marked = standings.leaderboard

    def after_hand(self, hand: FinishedHand) -> None:
        lobby, standings = self._lobby, self._standings
        if standings.leaderboard is not self._marked:
            self._marked = standings.leaderboard
            self._chooser.mark(self._marked.values())
        chosen = self._chooser.after_hand(hand, standings.balance)
        if chosen is None or not lobby.settled:
            return
        self._agenda.put(chosen)
        if chosen.choice != "stay":
            away_s = CHANGE_TABLE_WAIT_S if chosen.choice == "change_table" else 0.0
            lobby.leave(chosen.reason, stay_away_s=away_s)
