"""Bots with one idea. They catch a policy that wins only against the league's frequencies."""

from sixmax.simulator.fields.bot import CALL, FOLD, RuleBot, Turn


class _SameOnEveryStreet(RuleBot):
    def after_flop(self, turn: Turn) -> int:
        return self.before_flop(turn)


class AlwaysCall(_SameOnEveryStreet):
    def before_flop(self, turn: Turn) -> int:
        return CALL


class AlwaysRaise(_SameOnEveryStreet):
    """Raises half the pot at every turn."""

    def before_flop(self, turn: Turn) -> int:
        return turn.raise_by(0.5)


class AlwaysShove(_SameOnEveryStreet):
    def before_flop(self, turn: Turn) -> int:
        return turn.all_in


class TopFivePercent(_SameOnEveryStreet):
    """Folds all but the top 5% of starting hands. With those it bets the pot once a street, and calls."""

    def before_flop(self, turn: Turn) -> int:
        if turn.starting_place > 0.05:
            return FOLD
        return CALL if turn.times_acted else turn.raise_by(1.0)


class RandomPlay(_SameOnEveryStreet):
    """Folds, calls and raises equally often, by up to twice the pot and now and then all-in."""

    def before_flop(self, turn: Turn) -> int:
        if turn.roll < 2 / 3:
            return FOLD if turn.roll < 1 / 3 else CALL
        return turn.all_in if turn.size_roll > 0.9 else turn.raise_by(2.2 * turn.size_roll)


BOTS: dict[str, type[RuleBot]] = {
    "always-call": AlwaysCall,
    "always-raise": AlwaysRaise,
    "always-shove": AlwaysShove,
    "top-5": TopFivePercent,
    "random": RandomPlay,
}
