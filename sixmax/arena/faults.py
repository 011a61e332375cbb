"""Trouble that the arena makes on purpose. A fault is armed, then strikes at its next opportunity."""

import random
from collections import Counter
from typing import Literal, NamedTuple, get_args

Fault = Literal[
    # At the client's next prompt.
    "drop_socket",
    "half_open",
    "stall",
    "repeat_prompt",
    "stale_prompt",
    "restart",
    "firewall",
    "long_retry_after",
    "second_client",
    # At its next prompt that opens a street.
    "early_snapshot",
    # At the next frame that fits.
    "repeat_frame",
    "late_frame",
    "malformed_frame",
    "unknown_frame",
    "bad_hash",
    # At the client's next valid action.
    "lose_action",
    "reject_action",
    "stale_token",
    "rate_limit",
    # At the next deal.
    "absent_player",
    # At the end of the hand.
    "bust",
    "broke",
    "close_table",
    "silent_removal",
    "season_change",
    # At the next REST call, and the next `join_lobby`.
    "rest_error",
    "pro_lapsed",
]
FAULTS: tuple[Fault, ...] = get_args(Fault)
# A client is right to stop for good when its Pro lapses, so that comes only on demand.
RANDOM_FAULTS = tuple(fault for fault in FAULTS if fault != "pro_lapsed")

MALFORMED_FRAMES = (
    '{"type":"table_state","seats":[{"seat":0,"sta',
    "<html>502 Bad Gateway</html>",
    "",
    "[]",
    '{"type":null}',
    '{"type":"your_turn"}',
    '{"type":"player_action","seat":"two","action":7}',
    '{"type":"community_cards","cards":"AhKd"}',
)
UNKNOWN_FRAME = '{"type":"table_notice","text":"A message type that no client knows yet."}'


class ProxyAnswer(NamedTuple):
    """What something between a client and the venue sends in the venue's place."""

    status: int
    headers: dict[str, str]


PROXY_ANSWERS: dict[Fault, tuple[ProxyAnswer, ...]] = {
    "firewall": (ProxyAnswer(401, {}), ProxyAnswer(403, {})),
    "long_retry_after": (
        ProxyAnswer(429, {"Retry-After": "3600"}),
        ProxyAnswer(503, {"Retry-After": "Fri, 31 Dec 2100 23:59:59 GMT"}),
    ),
}


class FaultPlan:
    """One client's faults. It has its own random numbers, so that drawing a fault changes no deal."""

    def __init__(self, rng: random.Random, every_hands: int | None, struck: Counter[str]) -> None:
        self.rng = rng
        self._every_hands = every_hands
        self._struck = struck
        self._armed: set[Fault] = set()
        self._undrawn: list[Fault] = []
        self.proxy_answers: dict[Literal["socket", "rest"], ProxyAnswer] = {}
        """What the client's next request of each kind will get."""

    def arm(self, fault: Fault) -> None:
        self._armed.add(fault)

    def begin_hand(self) -> None:
        if self._every_hands and self.rng.random() < 1 / self._every_hands:
            # Drawn like cards, so that a short run still meets every kind.
            self._undrawn = self._undrawn or self.rng.sample(RANDOM_FAULTS, len(RANDOM_FAULTS))
            self.arm(self._undrawn.pop())

    def proxy_strikes(self) -> bool:
        for fault, answers in PROXY_ANSWERS.items():
            if self.strikes(fault):
                self.proxy_answers["socket"] = self.proxy_answers["rest"] = self.rng.choice(answers)
                return True
        return False

    def strikes(self, fault: Fault) -> bool:
        if fault not in self._armed:
            return False
        self._armed.remove(fault)
        self._struck[fault] += 1
        return True
