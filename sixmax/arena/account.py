"""One key's bot: its chips, its socket and its record."""

import random
import uuid
from dataclasses import dataclass

import msgspec

from sixmax.arena.clock import Clock, Task
from sixmax.arena.faults import MALFORMED_FRAMES, UNKNOWN_FRAME, FaultPlan
from sixmax.arena.ledger import Ledger
from sixmax.arena.link import ClientSocket
from sixmax.arena.settings import MIN_BUY_IN, REBUY_CHIPS, REBUY_COOLDOWN_S, STARTING_CHIPS, ArenaSettings
from sixmax.arena.wire import Json, bare
from sixmax_schemas import frames
from sixmax_schemas.frames import ServerFrame

# Unpaced play would otherwise stand still for five minutes after a second bust.
UNPACED_COOLDOWN_REAL_S = 2.0


def new_id(rng: random.Random) -> str:
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))


@dataclass
class ArenaEntry:
    """An account's part in one season."""

    registered: bool = False
    balance: int = STARTING_CHIPS
    auto_rebuy: bool = False
    rebuys: int = 0
    last_rebuy_at: float | None = None
    hands_played: int = 0
    hands_won: int = 0


class ArenaAccount:
    def __init__(self, number: int, settings: ArenaSettings, clock: Clock) -> None:
        self.name = f"bot_{number}"
        self.rng = random.Random(f"{settings.seed}/{number}/tables")
        self.agent_id = new_id(self.rng)
        self.ledger = Ledger(self.name)
        self.faults = FaultPlan(
            random.Random(f"{settings.seed}/{number}/faults"), settings.fault_every_hands, self.ledger.faults
        )
        self.entry = ArenaEntry()
        self.hands_by_season: dict[int, int] = {}
        """Of the seasons that have ended."""
        self.link: ClientSocket | None = None
        self.cut_off = False
        """Until its next connection, no turn is held against a client that a fault has kept from it."""
        self.seat_hold: Task | None = None
        self.last_table_id = ""
        self.hands_seen = 0
        self._clock = clock
        self._late: str | None = None

    @property
    def reachable(self) -> bool:
        return self.link is not None and self.link.open

    def tell(self, frame: ServerFrame) -> None:
        self.send(bare(frame))

    def refuse(self, code: str, message: str) -> None:
        self.tell(frames.Error(code, message))

    def send(self, frame: Json) -> None:
        """Deliver the frame if there is a socket, with any fault that is due."""
        link, faults, kind = self.link, self.faults, frame["type"]
        late, self._late = self._late, None
        if link is None or not link.open:
            return
        if kind == "table_state" and faults.strikes("bad_hash"):
            frame = frame | {"state_hash": "sha256:" + "0" * 64}
        text = msgspec.json.encode(frame).decode()
        if kind == "player_action":
            if faults.strikes("malformed_frame"):
                link.send(faults.rng.choice(MALFORMED_FRAMES))
            if faults.strikes("unknown_frame"):
                link.send(UNKNOWN_FRAME)
            if faults.strikes("repeat_frame"):
                link.send(text)
            if faults.strikes("late_frame"):
                self._late = text
                return
        link.send(text)
        if late is not None:
            link.send(late)

    @property
    def is_broke(self) -> bool:
        """For a bot with no chips in play: whether it may rebuy."""
        return self.entry.registered and self.entry.balance < MIN_BUY_IN

    def rebuy_wait_s(self) -> float:
        clock, last = self._clock, self.entry.last_rebuy_at
        cooldown_s = REBUY_COOLDOWN_S
        if not clock.paced:
            cooldown_s = min(cooldown_s, UNPACED_COOLDOWN_REAL_S / clock.time_scale)
        return 0.0 if last is None else max(0.0, last + cooldown_s - clock.now())

    def rebuy(self) -> frames.RebuyConfirmed:
        self.entry.balance += REBUY_CHIPS
        self.entry.rebuys += 1
        self.entry.last_rebuy_at = self._clock.now()
        return frames.RebuyConfirmed(0, self.entry.balance)
