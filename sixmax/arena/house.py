"""The seats of one table: a client in one of them, and house bots who come and go in the others."""

import random

from sixmax.simulator.fields import Field, HouseBot
from sixmax.simulator.rules import SEATS
from sixmax_schemas import frames
from sixmax_schemas.frames import ListedPlayer


class Seating:
    def __init__(self, field: Field, rng: random.Random) -> None:
        self._field = field
        self._rng = rng
        self.client_seat, *others = rng.sample(range(SEATS), SEATS)
        self.bots: dict[int, HouseBot] = {}
        self._returning: dict[int, HouseBot] = {}
        """By seat: winners who have left, to sit down again at their buy-in."""
        self.names = [""] * SEATS
        self.stacks = [0] * SEATS
        """As the hand in play began."""
        for seat, bot in zip(others, field.table(rng), strict=False):
            self._seat_bot(seat, bot)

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
            is_free = not self.names[seat] and len(self.bots) < self._field.seats
            if is_free and self._rng.random() < share * self._field.join_probability:
                bot = self._field.newcomer(self._rng, self.names, list(self.bots.values()))
                joined.append(self._seat_bot(seat, bot))
        return joined

    def _seat_bot(self, seat: int, bot: HouseBot) -> frames.PlayerJoined:
        self.bots[seat] = bot
        self.names[seat], self.stacks[seat] = bot.name, bot.stack
        slug = self.listed(seat).public_profile_slug
        return frames.PlayerJoined(seat, bot.name, bot.stack, None, None, slug, False)
