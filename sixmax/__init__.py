"""sixmax: a poker bot for Open Poker."""

from sixmax.calculator import equity, equity_by_hand, strength_by_hand
from sixmax.engine import Engine
from sixmax_actors.policy.api import Decision, Policy, ask_equity, ask_reads
from sixmax_actors.policy.loader import ask_policy
from sixmax_actors.policy.sizing import bet_pot, check_or_call, check_or_fold, raise_to
from sixmax_schemas.decision import DecisionIntent, DecisionRecord, DecisionSnapshot
from sixmax_schemas.equity import EquityResult
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.reads import Reads

__all__ = [
    "Decision",
    "DecisionIntent",
    "DecisionRecord",
    "DecisionSnapshot",
    "Engine",
    "EquityResult",
    "Policy",
    "Reads",
    "SixmaxError",
    "ask_equity",
    "ask_policy",
    "ask_reads",
    "bet_pot",
    "check_or_call",
    "check_or_fold",
    "equity",
    "equity_by_hand",
    "raise_to",
    "strength_by_hand",
]
