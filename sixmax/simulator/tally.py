"""What is kept of a sitting. Checkpoints store these types, so add fields only with defaults."""

import math
import zlib
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import NamedTuple

import msgspec

from sixmax.simulator.fields import Field
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.poker import Action, Street
from sixmax_schemas.requests import PolicySpec

BIG_PLAY_BB = 100
_LONGEST_LOG_BYTES = 1 << 30
_STEPS_PER_DOUBLING = 8


class Sitting(msgspec.Struct, frozen=True):
    """One policy's stay in a field, from empty reads. Its result depends on nothing else."""

    policy: PolicySpec
    field: str | Field
    """A name, or the field itself, which is how a file's field reaches another machine."""
    seed: int
    index: int
    hands: int

    @property
    def engine_seed(self) -> int:
        return Random(f"hero/{self.seed}/{self.index}").getrandbits(62)


class Luck(msgspec.Struct):
    """The chips that the cards gave, as `luck.deal_luck` counts them."""

    method: int
    chips: float = 0.0
    position_chips: dict[str, float] = {}
    opponent_chips: dict[str, float] = {}
    """By kind: each card's luck, shared among the opponents who were still in."""

    def add(self, position: str, chips: float, opponents: Sequence[str]) -> None:
        self.chips += chips
        self.position_chips[position] = self.position_chips.get(position, 0.0) + chips
        for kind in opponents:
            self.opponent_chips[kind] = self.opponent_chips.get(kind, 0.0) + chips / len(opponents)


class BigPlays(msgspec.Struct):
    """Sums over the priced decisions that risked `BIG_PLAY_BB` or more. Both are gains over folding."""

    count: int = 0
    priced_bb: float = 0.0
    made_bb: float = 0.0
    """Less the luck of the cards that came after the decision."""


class PricedPlay(NamedTuple):
    risked: int
    sunk: int
    """Both are chips: what the play added that could be matched, and what was in the pot already."""
    value_bb: float


def priced_play(record: DecisionRecord, least_chips: int) -> PricedPlay | None:
    """None unless it risked that much, and the policy gave a price for its choice."""
    turn = record.snapshot
    added = {"call": turn.to_call, "raise": (record.amount or 0) - turn.bet, "all_in": turn.stack}
    if (risked := min(added.get(record.action, 0), turn.effective_stack)) < least_chips:
        return None
    for option in record.intent.options:
        if (option.action, option.amount) == (record.intent.action, record.intent.amount):
            sunk = next(player.put_in for player in turn.players if player.seat == turn.seat)
            return PricedPlay(risked, sunk, option.value_bb)
    return None


class DecisionTrace(msgspec.Struct, frozen=True, gc=False):
    """As much of a decision as shows where two policies part."""

    street: Street
    pot: int
    action: Action
    amount: int | None
    reason_code: str

    @property
    def label(self) -> str:
        return self.reason_code or self.action


class HandLog(msgspec.Struct, frozen=True, array_like=True, gc=False):
    decichips: int
    """The profit less luck, in tenths of a chip."""
    choices: list[DecisionTrace]


class Tally(msgspec.Struct):
    """Chips count all-ins at their expected value, unless they are called raw."""

    hands: int = 0
    chips: float = 0.0
    raw_chips: int = 0
    position_hands: dict[str, int] = {}
    position_chips: dict[str, float] = {}
    opponent_hands: dict[str, int] = {}
    """By kind: the hands dealt to such bots."""
    opponent_chips: dict[str, float] = {}
    """By kind: each hand's profit, shared among those who lost it, or the loss among those who won."""
    decisions: int = 0
    illegal_actions: int = 0
    """Sent, and refused by the rules."""
    violations: dict[str, int] = {}
    """Corrected by the guard."""
    fallbacks: dict[str, int] = {}
    """By the rung that answered instead of the policy."""
    first_error: str = ""
    latencies: dict[int, int] = {}
    """Decisions by the logarithm of their time. It alone varies from run to run."""
    luck: Luck | None = None
    """Still part of the chips above. The first release did not count it."""
    big_plays: BigPlays = msgspec.field(default_factory=BigPlays)
    log: bytes = b""
    """Each hand's `HandLog`, as JSON Lines compressed by zlib."""

    def hand_logs(self) -> list[HandLog]:
        try:
            return _hand_logs.decode_lines(zlib.decompressobj().decompress(self.log, _LONGEST_LOG_BYTES))
        except (zlib.error, ValueError):
            raise SixmaxError("a sitting in the checkpoint is damaged: name another file") from None

    def counts_luck_as(self, other: "Tally") -> bool:
        """The luck that two sides share cancels only if they count it alike."""
        return bool(self.luck and other.luck and self.luck.method == other.luck.method)

    def less_luck(self) -> "Tally":
        if self.luck is None:
            return self
        return msgspec.structs.replace(
            self,
            chips=self.chips - self.luck.chips,
            position_chips=_less(self.position_chips, self.luck.position_chips),
            opponent_chips=_less(self.opponent_chips, self.luck.opponent_chips),
            luck=None,
        )

    def add_decision(self, record: DecisionRecord) -> None:
        self.decisions += 1
        step = math.ceil(_STEPS_PER_DOUBLING * math.log2(max(record.elapsed_s, 1e-6)))
        self.latencies[step] = self.latencies.get(step, 0) + 1
        for violation in record.violations:
            self.violations[violation] = self.violations.get(violation, 0) + 1
        if record.rung != "policy":
            self.fallbacks[record.rung] = self.fallbacks.get(record.rung, 0) + 1
            self.first_error = self.first_error or record.error

    def add_hand(
        self, position: str, chips: float, raw_chips: int, opponents: Sequence[tuple[str, float]]
    ) -> None:
        """`opponents` has each one's kind and profit."""
        self.hands += 1
        self.chips += chips
        self.raw_chips += raw_chips
        self.position_hands[position] = self.position_hands.get(position, 0) + 1
        self.position_chips[position] = self.position_chips.get(position, 0.0) + chips
        other_side = sum([profit for _, profit in opponents if profit * chips < 0])
        for kind, profit in opponents:
            self.opponent_hands[kind] = self.opponent_hands.get(kind, 0) + 1
            if profit * chips < 0:
                self.opponent_chips[kind] = self.opponent_chips.get(kind, 0.0) + chips * profit / other_side


_hand_logs = msgspec.json.Decoder(HandLog)


def _less(chips: Mapping[str, float], luck: Mapping[str, float]) -> dict[str, float]:
    return {key: chips.get(key, 0.0) - luck.get(key, 0.0) for key in {**chips, **luck}}


def summed(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    total: dict[str, int] = {}
    for each in counts:
        for key, count in each.items():
            total[key] = total.get(key, 0) + count
    return total


def latency_s(tallies: Sequence[Tally], quantile: float) -> float:
    """Rounded up by at most 9%."""
    to_pass = quantile * sum(tally.decisions for tally in tallies)
    for step, count in sorted(item for tally in tallies for item in tally.latencies.items()):
        to_pass -= count
        if to_pass <= 0:
            return float(2 ** (step / _STEPS_PER_DOUBLING))
    return 0.0
