"""A request to solve the hero's turn or river quickly, and the strategy that it found."""

from typing import Annotated

import msgspec

from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.equity import Range
from sixmax_schemas.message import Message
from sixmax_schemas.poker import Action
from sixmax_schemas.reads import OpponentRead

_Shares = Annotated[tuple[Annotated[float, msgspec.Meta(gt=0, le=1000)], ...], msgspec.Meta(max_length=20)]


class Sizes(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One street's sizes, as shares of the pot. All-in is always offered too."""

    bets: _Shares = ()
    raises: _Shares = ()
    """A raise adds this share of the pot as it would be after calling."""
