"""sixmax: a poker bot for Open Poker."""

from sixmax.calculator import equity, equity_by_hand, strength_by_hand
from sixmax.duels import duel
from sixmax.engine import Engine
from sixmax.lab.histories.sources import PlayedHand, read_hands
from sixmax.solver import solve
from sixmax.spots import spot
from sixmax_actors.policy.api import Decision, Policy, Reads, ask_equity, ask_reads
from sixmax_actors.policy.loader import ask_policy
from sixmax_actors.policy.sizing import bet_pot, check_or_call, check_or_fold, raise_to
from sixmax_actors.policy.solving import ask_solver, play_solved
from sixmax_poker.cards.classify import HandClass, classify
from sixmax_poker.cards.range_ops import Range
from sixmax_schemas.decision import DecisionIntent, DecisionRecord, DecisionSnapshot
from sixmax_schemas.equity import EquityResult
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.solve import SolveResult, can_solve

__all__ = [
    "Decision",
    "DecisionIntent",
    "DecisionRecord",
    "DecisionSnapshot",
    "Engine",
    "EquityResult",
    "HandClass",
    "PlayedHand",
    "Policy",
    "Range",
    "Reads",
    "SixmaxError",
    "SolveResult",
    "ask_equity",
    "ask_policy",
    "ask_reads",
    "ask_solver",
    "bet_pot",
    "can_solve",
    "check_or_call",
    "check_or_fold",
    "classify",
    "duel",
    "equity",
    "equity_by_hand",
    "play_solved",
    "raise_to",
    "read_hands",
    "solve",
    "spot",
    "strength_by_hand",
]
