"""Bots with one idea. They catch a policy that wins only against the league's habits."""

from sixmax.simulator.fields.bot import CALL, FOLD, HouseBot, Spot


class _SameOnEveryStreet(HouseBot):
    def after_flop(self, spot: Spot) -> int:
        return self.before_flop(spot)


class AlwaysCall(_SameOnEveryStreet):
    def before_flop(self, spot: Spot) -> int:
        return CALL


class AlwaysRaise(_SameOnEveryStreet):
    """Raises half the pot at every turn."""

    def before_flop(self, spot: Spot) -> int:
        return spot.raise_by(0.5)


class AlwaysShove(_SameOnEveryStreet):
    def before_flop(self, spot: Spot) -> int:
        return spot.all_in


class TopFivePercent(_SameOnEveryStreet):
    """Folds all but the top 5% of starting hands. With those it bets the pot once a street, and calls."""

    def before_flop(self, spot: Spot) -> int:
        if spot.starting_place > 0.05:
            return FOLD
        return CALL if spot.turn else spot.raise_by(1.0)


class RandomPlay(_SameOnEveryStreet):
    """Folds, calls and raises equally often, by up to twice the pot and now and then all-in."""

    def before_flop(self, spot: Spot) -> int:
        if spot.chance < 2 / 3:
            return FOLD if spot.chance < 1 / 3 else CALL
        return spot.all_in if spot.size_chance > 0.9 else spot.raise_by(2.2 * spot.size_chance)
