"""A model file: what the opponent model believes before its first hand, and the search's leaf values."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

MODEL_VERSION = 1
MAX_TERMS = 400

Coefficients = Annotated[dict[str, Annotated[float, Meta(ge=-100, le=100)]], Meta(max_length=MAX_TERMS)]
"""By the name of a term or a feature. One that is left out is zero."""
LeafStreet = Literal["preflop", "flop", "turn"]
Positive = Annotated[float, Meta(ge=0.001, le=1000)]


class BetSizes(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename={"raise_": "raise"}):
    """What a player usually raises by, as shares of the pot: before the flop, then after it."""

    open: float
    reraise: float
    bet: float
    raise_: float

    def __post_init__(self) -> None:
        if not all(0 < size < 1e9 for size in msgspec.structs.astuple(self)):
            raise ValueError("a size must be a positive share of the pot")


class Style(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One component of the prior, which is a mixture. Defaults are left out, to keep old digests."""

    share: Positive
    sizes: BetSizes
    coefficients: Coefficients
    """The means, in log-odds."""
    optimism: Annotated[float, Meta(ge=-2, le=2)] = 0.2
    """The log-odds by which this style's ranges overrate the hero at the showdown of a large pot."""
    balanced: bool = False
    """Its players mix their play as solvers do."""


class FittedModel(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    sixmax_model: int
    """The format's version."""
    method: str = ""
    """How it was made, for a person to read."""
    terms: Annotated[dict[str, Positive], Meta(min_length=1, max_length=MAX_TERMS)]
    """The action model's terms, each with its standard deviation among players of one style."""
    pooled_terms: Annotated[dict[str, Positive], Meta(max_length=MAX_TERMS)] = {}
    """Those that one player shows too rarely. Each has the standard deviation of the styles' common shift."""
    styles: Annotated[dict[str, Style], Meta(min_length=1, max_length=64)]
    leaf_weights: dict[LeafStreet, Coefficients]
    """By the street at whose end the search stops."""
