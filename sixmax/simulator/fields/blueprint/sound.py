"""A bot that plays a blueprint and never adapts, with rules for where its training does not reach."""

import numpy as np

from sixmax.simulator.fields.blueprint import situations
from sixmax.simulator.fields.blueprint.buckets import KINDS, STARTING_BUCKETS, STRENGTH_CUTS, read_board
from sixmax.simulator.fields.blueprint.situations import ACTIONS, ALL_IN, read_turn
from sixmax.simulator.fields.blueprint.strategy import shipped
from sixmax.simulator.fields.bot import CALL, FOLD, RuleBot, Turn
from sixmax_poker.cards.deck import combo_index
from sixmax_schemas.poker import STREETS

DEEPEST_BB = 320
"""A little over the deepest stack that was trained."""
SMALLEST_PRICE = 0.25
"""In pots. Against less, it folds less in proportion."""
LARGEST_DEEP_RAISE = 2.0
"""In pots. It takes the place of an all-in that is deeper than training went."""


class Sound(RuleBot):
    def __init__(self, name: str, stack: int, kind: str, variant: int = 0) -> None:
        super().__init__(name, stack, kind)
        self.variant = variant

    def before_flop(self, turn: Turn) -> int:
        bucket = STARTING_BUCKETS[self.variant, combo_index(*turn.hole)]
        # A raiser holds about the best quarter of the hands, and each raise after that halves it.
        return self._play(
            turn, bucket, turn.starting_place * 2 ** (1 + turn.raises), turn.starting_place < 0.01
        )

    def after_flop(self, turn: Turn) -> int:
        bucket = read_board(turn.board, self.variant)[1][combo_index(*turn.hole)]
        band = bucket // KINDS
        beaten_by = 1 - STRENGTH_CUTS[self.variant, band - 1] if band else 1.0
        return self._play(turn, bucket, 2 * beaten_by * turn.raises, beaten_by < 0.015)

    def _play(self, turn: Turn, bucket: int, place: float, premium: bool) -> int:
        """`place` is a rough one among the hands that get this far, from 0 for the best to 1."""
        stack_bb = turn.effective_stack / turn.big_blind
        called_bb = min((turn.put_in + turn.to_call) / turn.big_blind, stack_bb)
        if called_bb > DEEPEST_BB and turn.price > 0.5 and not premium:
            return FOLD
        tenths, raises_bb = self._strategy(turn, bucket, stack_bb)
        if tenths is None and turn.to_call:
            # Training met so large a bet only as an all-in, which is nearly what it is.
            tenths, _ = self._strategy(turn, bucket, called_bb)
        if tenths is None:
            # Minimum defence: against a bet of x pots, the best 1 / (1 + x) of a range goes on.
            return CALL if premium or place < 1 / (1 + turn.price) else FOLD
        left = turn.roll * sum(tenths)
        if left < tenths[situations.FOLD] * min(1.0, turn.price / SMALLEST_PRICE):
            return FOLD
        action = next(action for action in range(ACTIONS) if left < sum(tenths[: action + 1]))
        if action <= situations.CALL:
            return CALL
        total = turn.current_bet + round(raises_bb[action] * turn.big_blind)
        too_deep = action == ALL_IN and stack_bb > DEEPEST_BB
        return min(total, turn.raise_by(LARGEST_DEEP_RAISE)) if too_deep else total

    def _strategy(self, turn: Turn, bucket: int, stack_bb: float) -> tuple[list[int] | None, list[float]]:
        order = turn.order
        moves = [
            (
                STREETS.index(m.street),
                order.index(m.seat),
                -1 if m.kind == "fold" else m.added / turn.big_blind,
            )
            for m in turn.moves
        ]
        situation, raises_bb = read_turn(
            np.array(moves, float).reshape(-1, 3),
            len(order),
            stack_bb,
            turn.street,
            order.index(turn.seat),
            self.variant,
            turn.size_roll,
        )
        return shipped(self.variant).tenths(situation, bucket), raises_bb.tolist()
