"""A policy in an opponent's seat. Like the hero, it has an `Engine`, and sees only its own seat's frames."""

import logging
from collections.abc import Iterable, Sequence
from functools import cached_property

from sixmax.engine import Engine
from sixmax.simulator.fields.bot import HouseBot
from sixmax.simulator.rules import Hand
from sixmax.simulator.view import SeatView
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.frames import ListedPlayer, ServerFrame
from sixmax_schemas.poker import Action
from sixmax_schemas.requests import PolicySpec

log = logging.getLogger(__name__)
_have_failed: set[str] = set()


def show(engine: Engine, frames: Iterable[ServerFrame]) -> DecisionRecord | None:
    """The decision that the frames called for, if any."""
    record = None
    for frame in frames:
        record = engine.apply(frame) or record
    return record


class PolicyBot(HouseBot):
    """It replays each hand on a copy, from where it last looked, so a table treats it as any other bot."""

    def __init__(self, name: str, stack: int, kind: str, policy: PolicySpec, seed: int) -> None:
        super().__init__(name, stack, kind)
        self._policy = policy
        self._seed = seed
        self._hands = 0
        self._view: SeatView | None = None

    @cached_property
    def engine(self) -> Engine:
        return Engine(self._policy, self._seed)

    def act(self, hand: Hand, seed: int, names: Sequence[str]) -> tuple[Action, int | None]:
        view = self._catch_up(hand, names)
        # The token seeds the decision. So few bits of the hand's seed tell nothing of the other bots' rolls.
        record = show(self.engine, view.prompt(f"{len(hand.moves)}-{seed % 10**6}"))
        assert record is not None
        if record.rung != "policy" and self.kind not in _have_failed:
            _have_failed.add(self.kind)
            log.warning("the opponent %r failed, and a fallback played for it: %s", self.kind, record.error)
        return record.action, record.amount

    def observe(self, hand: Hand, names: Sequence[str]) -> None:
        self.engine.apply(self._catch_up(hand, names).result())
        self._view = None

    def _catch_up(self, hand: Hand, names: Sequence[str]) -> SeatView:
        if self._view is None:
            self._hands += 1
            copy = Hand(hand.start_stacks, hand.button, hand.deal)
            players = [ListedPlayer(seat, names[seat]) for seat in hand.order]
            self._view = SeatView(
                copy, names.index(self.name), players, "table", str(self._hands), terse=True
            )
            show(self.engine, self._view.opening() + self._view.dealt())
        view, seen = self._view, len(self._view.hand.moves)
        for action, move in zip(hand.actions[seen:], hand.moves[seen:], strict=True):
            view.hand.act(action, move.total)
            show(self.engine, view.acted() + view.dealt())
        return view
