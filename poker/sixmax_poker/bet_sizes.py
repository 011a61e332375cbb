"""The hero's bet sizes. All but the opens are shares of the pot as it stands after calling."""

from typing import NamedTuple

from sixmax_schemas.solve import Sizes, SolvedStreet


class Menu(NamedTuple):
    """The sizes that a turn prices. Smallest first."""

    opens_bb: tuple[float, ...]
    reraises: tuple[float, ...]
    """Before the flop."""
    bets: tuple[float, ...]
    raises: tuple[float, ...]
    later: Sizes
    """The hero's later moves inside the search have fewer, since each one multiplies the tree."""


USUAL = Menu(
    opens_bb=(2.25, 3, 4, 6, 10),
    reraises=(0.7, 1.1, 1.8),
    bets=(0.33, 0.66, 1.0, 1.5, 2.0, 3.2),
    raises=(0.55, 1.0, 2.0),
    later=Sizes((0.75, 1.8), (1.0,)),
)
LOOSE = USUAL._replace(
    reraises=(0.4, *USUAL.reraises), bets=(0.2, *USUAL.bets), later=Sizes((0.33, 2.0), (1.5,))
)
"""Against players who barely notice the price, a token bet induces as many raises as a real one."""
GUARDED = Menu(
    opens_bb=(2.5,), reraises=(1.0,), bets=(0.33, 0.75), raises=(0.8,), later=Sizes((0.75,), (0.8,))
)
"""So few that a size says little about the hand."""

# The solver's trees in play, by the street on which they start.
SOLVED_TURN: dict[SolvedStreet, Sizes] = {"turn": Sizes((0.75,), (1,)), "river": Sizes((0.75,))}
SOLVED_RIVER: dict[SolvedStreet, Sizes] = {"river": Sizes((0.33, 0.75, 1.5), (1,))}

# An all-in is priced if it is within either limit. Little is known of how anyone answers a larger one.
LARGEST_SHOVE_POTS = 8
LARGEST_SHOVE_BB = 25
