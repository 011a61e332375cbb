"""An equity question and its answer."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec

from sixmax_schemas.message import Message

COMBOS = 1326

# Little-endian float32, one per two-card hand. A card is `4 * rank + suit` over 23456789TJQKA and
# cdhs, and the hand of cards low < high has the index `high * (high - 1) // 2 + low`.
RangeWeights = Annotated[bytes, msgspec.Meta(min_length=4 * COMBOS, max_length=4 * COMBOS)]


Hand = str | Sequence[str]
"""Two cards in either order, as "AhKd" or ("Ah", "Kd"); or a kind of hand, as "AKs"."""


class Range(msgspec.Struct, frozen=True):
    """A weight for each of the 1,326 hands, as in `Range("77+,AJo+,KQs:0.5")`.

    `name` is the range as players write it, unless there are `weights`: then it is only a label.
    """

    name: str
    weights: RangeWeights | None = None

    # Reads carry this very type to a policy, so it has the methods. Their work is poker, which is a layer
    # above this one, and so is imported late.

    def __post_init__(self) -> None:
        """Reads the text at once, so that a slip in a policy's chart is found as its file loads."""
        if self.weights is None:
            from sixmax_poker.cards.range_ops import weights_of

            weights_of(self)

    def weight(self, hand: Hand) -> float:
        """For a kind of hand, the mean over its suits."""
        from sixmax_poker.cards.range_ops import hand_weight

        return hand_weight(self, hand)

    def __contains__(self, hand: Hand) -> bool:
        return self.weight(hand) > 0

    def hands(self) -> dict[str, float]:
        """Each hand that is in, with its weight."""
        from sixmax_poker.cards.range_ops import hand_weights

        return hand_weights(self)

    @property
    def combos(self) -> float:
        """The sum of the weights."""
        return sum(self.hands().values())

    def __or__(self, other: "Range | str") -> "Range":
        """Each hand at the greater of its two weights."""
        return self._combined("|", other)

    def __and__(self, other: "Range | str") -> "Range":
        """Each hand at the lesser."""
        return self._combined("&", other)

    def __sub__(self, other: "Range | str") -> "Range":
        """Each hand less its weight in the other, down to 0."""
        return self._combined("-", other)

    def _combined(self, sign: Literal["|", "&", "-"], other: "Range | str") -> "Range":
        from sixmax_poker.cards.range_ops import combined

        return combined(self, sign, other)

    def __mul__(self, factor: float) -> "Range":
        from sixmax_poker.cards.range_ops import scaled

        return scaled(self, factor)

    __rmul__ = __mul__

    def chart(self) -> str:
        """The 13 by 13 grid, with suited hands above the diagonal."""
        from sixmax_poker.cards.range_ops import range_chart

        return range_chart(self)

    def __str__(self) -> str:
        """Text that `Range` reads back."""
        from sixmax_poker.cards.range_ops import range_text

        return range_text(self)

    def __repr__(self) -> str:
        from sixmax_poker.cards.range_ops import describe_range

        if self.weights is None:
            return f"Range({self.name!r})"
        return f"<Range {self.name!r}: {describe_range(self)}>"


class EquityJob(Message, frozen=True, kw_only=True):
    hero: Range
    opponents: tuple[Range, ...]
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
