"""The hero's share of the pot over many showdowns at once, in loops that use SIMD."""

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.compiled.jit import kernel
from sixmax_schemas.pieces import WHOLE_POT

# A showdown's outcome counts 1 for each player who ties with the hero, and _BEATEN for each who beats them.
_BEATEN = 8


@kernel
def hero_shares(ranks: NDArray[np.int16], outcomes: NDArray[np.uint8]) -> tuple[int, int]:
    """The sum of the hero's shares, and the sum of their squares.

    `ranks` has a row for each player, the hero first, and a column for each showdown. `outcomes` is scratch
    space as long as a row.
    """
    for column in range(len(outcomes)):
        outcomes[column] = 0
    for player in range(1, len(ranks)):
        hero, other = ranks[0], ranks[player]
        for column in range(len(outcomes)):
            outcomes[column] += (other[column] == hero[column]) + _BEATEN * (other[column] > hero[column])

    shares = squares = 0
    for ties in range(len(ranks)):
        count = np.int32(0)
        for column in range(len(outcomes)):
            count = np.int32(count + (outcomes[column] == np.uint8(ties)))
        share = WHOLE_POT // (1 + ties)
        shares += int(count) * share
        squares += int(count) * share * share
    return shares, squares
