"""A part of an equity job, for one worker, and what the worker counted."""

from sixmax_schemas.equity import EquityJob, EquityResult
from sixmax_schemas.message import Message
from sixmax_schemas.search import SearchJob, SearchResult
from sixmax_schemas.solve import SolveJob, SolveResult

WHOLE_POT = 60
"""Up to six winners share it in whole numbers, so tallies add up exactly in any order."""


class EquityPiece(Message, frozen=True):
    job: EquityJob
    first_trial: int
    trials: int


class TrialSums(Message, frozen=True):
    trials: int = 0
    shares: int = 0
    """The sum of the hero's shares, where a pot is `WHOLE_POT`."""
    squares: int = 0

    def __add__(self, other: "TrialSums") -> "TrialSums":
        return TrialSums(self.trials + other.trials, self.shares + other.shares, self.squares + other.squares)


PieceRequest = EquityPiece | SearchJob | SolveJob
PieceAnswer = TrialSums | EquityResult | SearchResult | SolveResult
