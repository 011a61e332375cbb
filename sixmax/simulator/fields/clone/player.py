"""A clone at the table."""

from collections.abc import Mapping, Sequence

from sixmax.simulator.fields.bot import CALL, FOLD, RuleBot, Turn
from sixmax.simulator.fields.clone.curve import POSTFLOP, PREFLOP, Choice, Curve, chain_for
from sixmax.simulator.fields.clone.holdings import Floats, holdings_on
from sixmax.simulator.fields.clone.situation import Situation, SizeKind
from sixmax.simulator.rules import Hand
from sixmax_poker.cards.deck import combo_index
from sixmax_poker.rules.betting import Betting
from sixmax_schemas.poker import Action


class Clone(RuleBot):
    """Each of `sizes` is a sorted list, whose entries are equally likely before the hand is known."""

    def __init__(
        self,
        name: str,
        stack: int,
        kind: str,
        matrices: Mapping[Choice, Floats],
        sizes: Mapping[SizeKind, Sequence[float]],
    ) -> None:
        super().__init__(name, stack, kind)
        self._matrices = matrices
        self._sizes = sizes

    def act(self, hand: Hand, seed: int, names: Sequence[str]) -> tuple[Action, int | None]:
        # The chips alone: its cards come from the `Turn`, which hides the others'.
        self._betting: Betting = hand
        return super().act(hand, seed, names)

    def before_flop(self, turn: Turn) -> int:
        return self.after_flop(turn)

    def after_flop(self, turn: Turn) -> int:
        situation = Situation(self._betting, turn.order, turn.seat, turn.board, turn.big_blind)
        layout, chain = POSTFLOP if turn.street else PREFLOP, chain_for(situation)
        features = layout.vector(situation)[None]
        hand = layout.hand[:, holdings_on(turn.board)[combo_index(*turn.hole)], None]

        def p_yes(choice: Choice) -> float:
            return float(Curve(features @ self._matrices[choice], hand).p_yes[0, 0])

        stays = p_yes(chain.stays) if turn.to_call else 1.0
        if turn.roll >= stays:
            return FOLD
        if not turn.can_raise or turn.roll >= stays * p_yes(chain.raises):
            return CALL
        all_in = p_yes(chain.all_in)
        if turn.size_roll < all_in:
            return turn.all_in
        # What is left of the roll picks a half of the sizes, and then a place in that half.
        roll, smaller = (turn.size_roll - all_in) / (1 - all_in), 1 - p_yes(chain.larger)
        place = roll / smaller if roll < smaller else 1 + (roll - smaller) / (1 - smaller)
        sizes = self._sizes[situation.size_kind]
        return situation.total_for(sizes[min(int(place / 2 * len(sizes)), len(sizes) - 1)])
