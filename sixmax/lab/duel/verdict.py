"""What a duel's sittings add up to, and whether A should replace B.

The test is a paired t-test over sittings, on chips less luck: `lab.interval` has the formula.

    difference = sum(A's chips - B's chips) / sum(hands)
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import msgspec

from sixmax.lab.duel.explanation import Explanation
from sixmax.lab.duel.recording import Crash
from sixmax.lab.interval import WinRate, ratio_with_margin, samples_to_decide, win_rate
from sixmax.simulator.tally import BigPlays, Tally, latency_s, summed
from sixmax_schemas.poker import POSITIONS

LEAST_SITTINGS = 30

Pairs = Sequence[tuple[Tally, Tally]]


class Limits(msgspec.Struct, frozen=True):
    latency_s: float = 1.0
    """For the 99th percentile of A's decisions."""
    loss_bb_per_100: float = 25.0
    """A is refused if it is clearly this much worse than B in a position, against a kind, or in a guard."""


class BigPlayResults(msgspec.Struct, frozen=True):
    """The priced decisions that risked `BIG_PLAY_BB` or more: each one's mean gain over folding."""

    count: int
    priced_bb: float
    made_bb: float
    made_ci95: tuple[float, float] | None

    def __str__(self) -> str:
        if not self.count:
            return "no priced big plays"
        made = WinRate(self.made_bb, self.made_ci95)
        return f"{self.count:,} big plays were priced at {self.priced_bb:+.1f} bb each, and made {made}"


class DuelSide(msgspec.Struct, frozen=True):
    policy: str
    bb_per_100: float
    ci95: tuple[float, float] | None
    raw_chips: int
    raw: WinRate
    decisions: int
    illegal_actions: int
    violations: dict[str, int]
    fallbacks: dict[str, int]
    first_error: str
    latency_ms: dict[str, float]
    big_plays: BigPlayResults


class Part(msgspec.Struct, frozen=True):
    """One position, per 100 hands in it; or one kind of opponent, per 100 hands of the duel."""

    name: str
    hands: int
    """Dealt in that position, or to opponents of that kind."""
    a: WinRate
    b: WinRate
    diff: WinRate
    surely_under: float | None
    """The top of the difference's interval, once it is widened for looking at every part."""


class Gate(msgspec.Struct, frozen=True):
    name: str
    passed: bool
    reason: str


class Match(msgspec.Struct, frozen=True):
    """A against B in one field. Differences are A minus B, less the luck of the cards."""

    field: str
    hands: int
    """For each side."""
    sittings: int
    diff_bb_per_100: float
    ci95: tuple[float, float] | None
    a: DuelSide
    b: DuelSide
    by_position: list[Part]
    by_opponent: list[Part]


class Verdict(Match, frozen=True):
    seed: int
    complete: bool
    guards: list[Match]
    """The other fields in which A must not lose much."""
    gates: list[Gate]
    promote: bool
    outcome: Literal["better", "worse", "undecided"]
    """Of A against B, by the interval alone."""
    hands_to_decide: int | None
    """For an undecided duel: how long a new one should be. None if the sides did not differ at all."""
    explanation: Explanation
    crashes: dict[str, Crash]
    """The first of side `a` and of side `b`, if they had any."""


def add_up(field: str, versions: tuple[str, str], pairs: Pairs) -> Match:
    pairs = [(a.less_luck(), b.less_luck()) if a.counts_luck_as(b) else (a, b) for a, b in pairs]
    hands = [a.hands for a, _ in pairs]
    diff = win_rate([a.chips - b.chips for a, b in pairs], hands)
    dealt = summed(a.position_hands for a, _ in pairs)
    met = summed(a.opponent_hands for a, _ in pairs)

    def part(name: str, count: int, chips: Callable[[Tally], dict[str, float]], over: list[int]) -> Part:
        ours, theirs = ([chips(pair[side]).get(name, 0.0) for pair in pairs] for side in (0, 1))
        diffs = [a - b for a, b in zip(ours, theirs, strict=True)]
        widened = win_rate(diffs, over, tests=len(dealt) + len(met)).ci95
        rates = (win_rate(each, over) for each in (ours, theirs, diffs))
        return Part(name, count, next(rates), next(rates), next(rates), widened[1] if widened else None)

    return Match(
        field,
        sum(hands),
        len(pairs),
        diff.bb_per_100,
        diff.ci95,
        _side(versions[0], [a for a, _ in pairs]),
        _side(versions[1], [b for _, b in pairs]),
        [
            part(
                name,
                dealt[name],
                lambda t: t.position_chips,
                [a.position_hands.get(name, 0) for a, _ in pairs],
            )
            for name in POSITIONS
            if name in dealt
        ],
        [
            part(name, met[name], lambda t: t.opponent_chips, hands)
            for name in sorted(met, key=lambda n: -met[n])
        ],
    )


def _big_plays(plays: Sequence[BigPlays]) -> BigPlayResults:
    counts = [each.count for each in plays]
    priced, _ = ratio_with_margin([each.priced_bb for each in plays], counts)
    # A sitting with none tells nothing of their spread.
    made, margin = ratio_with_margin([each.made_bb for each in plays if each.count], [*filter(None, counts)])
    return BigPlayResults(
        sum(counts), priced, made, None if margin is None else (made - margin, made + margin)
    )


def _side(version: str, tallies: Sequence[Tally]) -> DuelSide:
    hands = [tally.hands for tally in tallies]
    rate = win_rate([tally.chips for tally in tallies], hands)
    quantiles = {"median": 0.5, "p95": 0.95, "p99": 0.99}
    return DuelSide(
        version,
        rate.bb_per_100,
        rate.ci95,
        sum(tally.raw_chips for tally in tallies),
        win_rate([tally.raw_chips for tally in tallies], hands),
        sum(tally.decisions for tally in tallies),
        sum(tally.illegal_actions for tally in tallies),
        summed(tally.violations for tally in tallies),
        summed(tally.fallbacks for tally in tallies),
        next((tally.first_error for tally in tallies if tally.first_error), ""),
        {name: 1000 * latency_s(tallies, quantile) for name, quantile in quantiles.items()},
        _big_plays([tally.big_plays for tally in tallies]),
    )


def judge(
    match: Match,
    guards: Sequence[Match],
    limits: Limits,
    *,
    seed: int,
    complete: bool,
    explanation: Explanation,
    crashes: dict[str, Crash],
) -> Verdict:
    sides = [each.a for each in (match, *guards)]
    faults = [fault for side in sides for fault in faults_of(side)]
    slowest_ms = max(side.latency_ms["p99"] for side in sides)
    losses = list(_losses(match, guards, limits.loss_bb_per_100))
    gain = WinRate(match.diff_bb_per_100, match.ci95)
    gates = [
        Gate(
            "sample",
            complete and match.sittings >= LEAST_SITTINGS,
            f"{match.sittings} sittings" + ("" if complete else ", stopped before the planned end"),
        ),
        Gate("correct", not faults, "; ".join(faults) or "no illegal action, violation or fallback"),
        Gate(
            "latency",
            slowest_ms <= 1000 * limits.latency_s,
            f"99% of decisions within {slowest_ms:,.2f} ms, of {1000 * limits.latency_s:,g} ms allowed",
        ),
        Gate(
            "gain", bool(gain.ci95 and gain.ci95[0] > 0), f"{gain} bb/100; the interval must lie above zero"
        ),
        Gate(
            "no loss",
            not losses,
            "; ".join(losses) or f"no clear loss over {limits.loss_bb_per_100:g} bb/100",
        ),
    ]
    low, high = match.ci95 or (0.0, 0.0)
    return Verdict(
        **msgspec.structs.asdict(match),
        seed=seed,
        complete=complete,
        guards=[*guards],
        gates=gates,
        promote=all(gate.passed for gate in gates),
        outcome="better" if low > 0 else "worse" if high < 0 else "undecided",
        hands_to_decide=samples_to_decide(gain, match.hands) if low <= 0 <= high else None,
        explanation=explanation,
        crashes=crashes,
    )


def faults_of(side: DuelSide) -> Iterator[str]:
    if side.illegal_actions:
        yield f"illegal actions: {side.illegal_actions:,}"
    for kind, count in side.violations.items():
        yield f"{kind} violations: {count:,}"
    for rung, count in side.fallbacks.items():
        yield f"fallbacks to {rung}: {count:,}"
    if side.first_error:
        yield f"the first error was {side.first_error}"


def _losses(match: Match, guards: Sequence[Match], limit: float) -> Iterator[str]:
    for word, parts in (("from", match.by_position), ("against", match.by_opponent)):
        for part in parts:
            if part.diff.bb_per_100 < -limit and part.surely_under is not None and part.surely_under < 0:
                yield f"{part.diff} {word} {part.name}"
    for guard in guards:
        if guard.diff_bb_per_100 < -limit and guard.ci95 and guard.ci95[1] < 0:
            yield f"{WinRate(guard.diff_bb_per_100, guard.ci95)} in {guard.field}"
