"""The hero's bet sizes. All but the opens are shares of the pot as it stands after calling."""

from sixmax_schemas.solve import Sizes

OPENS_BB = (2.25, 3, 4, 6, 10)
RERAISES = (0.7, 1.1, 1.8)
"""Before the flop."""
BETS = (0.33, 0.66, 1.0, 1.5, 2.0, 3.2)
RAISES = (0.55, 1.0, 2.0)

# The hero's later moves inside the search have fewer, since each one multiplies the tree. Smallest first.
LATER_BETS = (0.75, 1.8)
LATER_RAISES = (1.0,)

# The solver's trees in play, by the street on which they start.
SOLVED_TURN = {"turn": Sizes((0.75,), (1,)), "river": Sizes((0.75,))}
SOLVED_RIVER = {"river": Sizes((0.33, 0.75, 1.5), (1,))}

# An all-in is priced if it is within either limit. Little is known of how anyone answers a larger one.
LARGEST_SHOVE_POTS = 8
LARGEST_SHOVE_BB = 25
