"""An equity question and its answer."""

from typing import Annotated, Literal

import msgspec

from sixmax_schemas.message import Message

COMBOS = 1326

# Little-endian float32, one per two-card hand. A card is `4 * rank + suit` over 23456789TJQKA and
# cdhs, and the hand of cards low < high has the index `high * (high - 1) // 2 + low`.
RangeWeights = Annotated[bytes, msgspec.Meta(min_length=4 * COMBOS, max_length=4 * COMBOS)]


class RangeSpec(msgspec.Struct, frozen=True):
    """A range as it travels. `sixmax.Range` is one with methods.

    `name` is the range as players write it, unless there are `weights`: then it is only a label.
    """

    name: str
    weights: RangeWeights | None = None


class EquityJob(Message, frozen=True, kw_only=True):
    hero: RangeSpec
    opponents: tuple[RangeSpec, ...]
    board: tuple[str, ...] = ()
    dead: tuple[str, ...] = ()
    trials: int | None = None
    """Sampled in full when given. None may enumerate."""
    target_stderr: float | None = None
    seed: int = 0
    budget_s: float | None = None
    """Time remaining. A policy leaves it to its driver."""


class EquityResult(Message, frozen=True, kw_only=True):
    equity: float
    trials: int
    stderr: float
    range_name: str
    stopped_by: Literal["exact", "trials", "stderr", "budget"]
    elapsed_s: float
