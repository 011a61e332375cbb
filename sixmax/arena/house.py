"""The seats of one table: a client in one of them, and house bots who come and go in the others."""

import random

from msgspec import Struct

from sixmax.simulator.fields import Field, HouseBot
from sixmax.simulator.rules import SEATS
from sixmax_schemas import frames
from sixmax_schemas.frames import ListedPlayer


class KeptBot(Struct, frozen=True):
    seat: int
    name: str
    kind: str
    buy_in: int
    stack: int


class KeptSeating(Struct, frozen=True):
    """A table between hands, less what its bots have learned."""

    client_seat: int
    client_name: str
    client_stack: int
    bots: list[KeptBot]
    most_bots: int


class Seating:
    def __init__(self, field: Field, rng: random.Random, kept: KeptSeating | None = None) -> None:
        self._field = field
        self._rng = rng
        self.client_seat, *others = rng.sample(range(SEATS), SEATS)
        self.bots: dict[int, HouseBot] = {}
        self._returning: dict[int, HouseBot] = {}
        """By seat: winners who have left, to sit down again at their buy-in."""
        self.names = [""] * SEATS
        self.stacks = [0] * SEATS
        """As the hand in play began."""
        if kept:
            self._restore(kept)
        else:
            for seat, bot in zip(others, field.table(rng), strict=False):
                self._seat_bot(seat, bot)
            self._most_bots = len(self.bots) if field.table_sizes else field.seats

    def kept(self) -> KeptSeating:
        bots = [KeptBot(seat, b.name, b.kind, b.stack, self.stacks[seat]) for seat, b in self.bots.items()]
        seat = self.client_seat
        return KeptSeating(seat, self.names[seat], self.stacks[seat], bots, self._most_bots)

    def _restore(self, kept: KeptSeating) -> None:
        self.client_seat, self._most_bots = kept.client_seat, kept.most_bots
        self.seat_client(kept.client_name, kept.client_stack)
        kinds = {kind.name: kind for kind in self._field.opponents}
        for bot in kept.bots:
            self._seat_bot(bot.seat, kinds[bot.kind].make(bot.name, bot.buy_in, random.Random(bot.name)))
            self.stacks[bot.seat] = bot.stack

    def seat_client(self, name: str, stack: int) -> None:
        self.names[self.client_seat] = name
        self.stacks[self.client_seat] = stack

    def listed(self, seat: int) -> ListedPlayer:
        name = self.names[seat]
        return ListedPlayer(seat, name, self.stacks[seat], None, name.replace("_", "-"), False)

    def players(self) -> tuple[ListedPlayer, ...]:
        return tuple(self.listed(seat) for seat in range(SEATS) if self.names[seat])

    def departures(self) -> list[frames.PlayerLeft]:
        gone = []
        for seat in sorted(self.bots):
            if self._field.banks(self.bots[seat], self.stacks[seat]):
                self._returning[seat] = self.bots[seat]
            leaves = self._rng.random() < self._field.leave_probability or seat in self._returning
            if leaves or not self.stacks[seat]:
                reason = "left" if self.stacks[seat] else "busted"
                gone.append(frames.PlayerLeft(seat, self.bots.pop(seat).name, reason))
                self.names[seat], self.stacks[seat] = "", 0
        return gone

    def arrivals(self, share: float) -> list[frames.PlayerJoined]:
        """Fill empty seats, with this share of the field's probability for a whole hand."""
        joined = [self._seat_bot(*self._returning.popitem()) for _ in range(len(self._returning))]
        for seat in range(SEATS):
            is_free = not self.names[seat] and len(self.bots) < self._most_bots
            if is_free and self._rng.random() < share * self._field.join_probability:
                bot = self._field.newcomer(self._rng, self.names, list(self.bots.values()))
                joined.append(self._seat_bot(seat, bot))
        return joined

    def _seat_bot(self, seat: int, bot: HouseBot) -> frames.PlayerJoined:
        self.bots[seat] = bot
        self.names[seat], self.stacks[seat] = bot.name, bot.stack
        slug = self.listed(seat).public_profile_slug
        return frames.PlayerJoined(seat, bot.name, bot.stack, None, None, slug, False)
