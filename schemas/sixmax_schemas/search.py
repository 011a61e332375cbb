"""A request to price the hero's options, and the prices."""

from typing import Annotated

import msgspec

from sixmax_schemas.decision import DecisionSnapshot, Option
from sixmax_schemas.message import Message
from sixmax_schemas.poker import Street
from sixmax_schemas.reads import Reads
from sixmax_schemas.solve import Sizes

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class SearchSettings(msgspec.Struct, frozen=True, kw_only=True):
    effort: Annotated[float, msgspec.Meta(ge=0.05, le=20)] = 1.0
    """Scales the number of run-outs, and how rare a line is still followed."""
    look_ahead: bool = True
    """Against one opponent after the flop, search to the showdown and not just to the street's end."""
    sizes: dict[Street, Sizes] = {}
    """Of the hero's later moves. A street that is left out has the usual few. No all-in is added."""
    caution: Share = 0.0
    """A margin charged on each chip risked."""
    implied_odds: Share = 1.0
    """How much of the leaf value is believed against trusted reads: the worth of the streets not searched."""


class SearchJob(Message, frozen=True, kw_only=True):
    snapshot: DecisionSnapshot
    reads: Reads
    raise_totals: tuple[int, ...] = ()
    every_total: bool = False
    """Price each of them, even where the larger ones look hopeless."""
    settings: SearchSettings = SearchSettings()
    budget_s: float | None = None


class SearchResult(Message, frozen=True, kw_only=True):
    options: tuple[Option, ...]
    """Checking or calling, then the raises that were priced. Folding is worth zero."""
    equity: float
    """With no more betting. Facing a raise before the flop, it is against those who are in for one."""
    cut_short: bool = False
