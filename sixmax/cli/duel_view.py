"""The verdicts of `duel` and `tune`, for the terminal."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from rich.table import Column, Table
from rich.text import Text

from sixmax.cli.output import out
from sixmax.lab.duel.explanation import Explanation
from sixmax.lab.duel.recording import Crash
from sixmax.lab.duel.tune import Tuning
from sixmax.lab.duel.verdict import DuelSide, Match, Part, Verdict, faults_of
from sixmax.lab.interval import WinRate
from sixmax.simulator.tally import BIG_PLAY_BB
from sixmax_actors.policy.params import Params
from sixmax_actors.support.text import printable

_ROWS = 10
_SIDE_ROWS: dict[str, Callable[[DuelSide], str]] = {
    "bb/100": lambda side: str(WinRate(side.bb_per_100, side.ci95)),
    "bb/100, raw": lambda side: str(side.raw),
    "Raw chips": lambda side: f"{side.raw_chips:+,}",
    "Decisions": lambda side: f"{side.decisions:,}",
    "Illegal actions": lambda side: f"{side.illegal_actions:,}",
    "Violations": lambda side: f"{sum(side.violations.values()):,}",
    "Fallbacks": lambda side: f"{sum(side.fallbacks.values()):,}",
    "Median, p99 in ms": lambda side: "{median:,.2f}, {p99:,.2f}".format(**side.latency_ms),
}

KINDS_SHOWN = 12
"""Of opponent. A field of clones has dozens, and the JSON has them all."""


def print_verdict(verdict: Verdict, names: Mapping[str, str]) -> None:
    """`names` has each side's policy as the user named it."""
    out.print(f"A: {printable(verdict.a.policy)}\nB: {printable(verdict.b.policy)}", soft_wrap=True)
    for match in (verdict, *verdict.guards):
        out.print(_headline(match), soft_wrap=True)
    out.print(f"Seed {verdict.seed}. Intervals are 95%. The luck of the cards is left only in raw figures.")
    if verdict.sittings:
        sides = _table("", "A", "B")
        for label, show in _SIDE_ROWS.items():
            sides.add_row(label, show(verdict.a), show(verdict.b))
        out.print("", sides)
        out.print("", _parts(verdict.by_position, "Position", "Hands", lambda hands: f"{hands:,}"))
        commonest = verdict.by_opponent[:KINDS_SHOWN]
        out.print("", _parts(commonest, "Won from", "Seats", lambda n: f"{n / verdict.hands:.2f}"))
        _print_explanation(verdict.explanation)
    if verdict.a.big_plays.count or verdict.b.big_plays.count:
        out.print(f"\nPlays that risk {BIG_PLAY_BB} bb or more, as gains over folding:")
        out.print(f"A: {verdict.a.big_plays}\nB: {verdict.b.big_plays}", soft_wrap=True)
    for side, crash in verdict.crashes.items():
        _print_crash(side.upper(), crash, names[side])
    _print_gates(verdict)
    out.print(f"\n{_outcome(verdict)}", soft_wrap=True)
    out.print(Text("Promote A." if verdict.promote else "Do not promote A.", "bold"))


def print_tuning(found: Tuning, file: Path) -> None:
    table = _table("Candidate", "Hands", "bb/100 in the search")
    for each in found.candidates[:_ROWS]:
        table.add_row(
            _settings(each.params), f"{each.hands:,}", "failed" if each.fault else f"{each.bb_per_100:+.1f}"
        )
    out.print(table)
    if failed := [each for each in found.candidates if each.fault]:
        first = f"{_settings(failed[0].params)}: {printable(failed[0].fault)}"
        out.print(f"{len(failed)} did not play as written, such as {first}", soft_wrap=True)
    verdict = found.confirmation
    out.print(f"\nOn fresh deals, A is {_settings(found.winner)} and B has the old values.", soft_wrap=True)
    for match in (verdict, *verdict.guards):
        out.print(_headline(match), soft_wrap=True)
    _print_gates(verdict)
    ending = (
        "{} has the new values."
        if found.improved
        else "Nothing is surely better, so {} keeps the old values."
    )
    out.print(f"\n{_outcome(verdict)}", soft_wrap=True)
    out.print(Text(ending.format(printable(str(file))), "bold"), soft_wrap=True)


def _settings(params: Params) -> str:
    return printable(", ".join(f"{name}={value}" for name, value in params.items()))


def _outcome(verdict: Verdict) -> str:
    if verdict.outcome != "undecided":
        return f"A is {verdict.outcome} than B."
    if verdict.hands_to_decide:
        return (
            "The duel is undecided. If the difference is as measured, "
            f"about {verdict.hands_to_decide:,} hands on a new seed would decide it."
        )
    return "The duel is undecided" + (": the sides won exactly the same." if verdict.ci95 else ".")


def _print_explanation(found: Explanation) -> None:
    if not found.by_reason:
        return
    out.print(
        f"\nThe sides played {found.alike_hands:,} of {found.hands:,} hands alike. Where they first parted:"
    )
    reasons = _table("A's reason", "B's reason", "Hands", "A - B")
    for part in found.by_reason[:_ROWS]:
        reasons.add_row(printable(part.a), printable(part.b), f"{part.hands:,}", str(part.diff))
    out.print(reasons)
    for side, hands in (("A", found.costliest_for_a), ("B", found.costliest_for_b)):
        table = _table(f"Costliest for {side}", "Sitting", "Cards", "Pot", "A", "B", "A - B, bb")
        table.columns[0].no_wrap = True
        for hand in hands:
            cards = f"{''.join(hand.hole)} {''.join(hand.board)}".strip()
            choices = (f"{choice.action} {choice.amount or ''}".strip() for choice in (hand.a, hand.b))
            table.add_row(
                hand.hand_id, str(hand.sitting), cards, str(hand.a.pot), *choices, f"{hand.diff_bb:+.0f}"
            )
        if hands:
            out.print("", table)


def _print_crash(side: str, crash: Crash, policy: str) -> None:
    board = f" on {''.join(crash.board)}" if crash.board else ""
    lines = [f"{side} crashed in hand {crash.hand_id}, with {''.join(crash.hole)}{board}:"]
    lines += crash.traceback.splitlines()
    if crash.file:
        lines.append(
            "To play that hand again: " + shlex.join(["sixmax", "replay", crash.file, "--policy", policy])
        )
    out.print("\n" + "\n".join(map(printable, lines)), soft_wrap=True)


def _print_gates(verdict: Verdict) -> None:
    out.print()
    for gate in verdict.gates:
        mark = Text("pass", "green") if gate.passed else Text("FAIL", "bold red")
        out.print(mark, f"{gate.name}: {printable(gate.reason)}", soft_wrap=True)
    if faults := [fault for match in (verdict, *verdict.guards) for fault in faults_of(match.b)]:
        warning = f"B did not play as written: {printable('; '.join(faults))}"
        out.print(Text("note", "bold yellow"), warning, soft_wrap=True)


def _headline(match: Match) -> Text:
    diff = WinRate(match.diff_bb_per_100, match.ci95)
    played = f"{match.hands:,} hands each in {match.sittings} sittings"
    return Text(f"A - B in {match.field}: {diff} bb/100, over {played}", "bold")


def _table(first: str, *others: str) -> Table:
    return Table(first, *(Column(header, justify="right") for header in others), box=None)


def _parts(parts: Sequence[Part], title: str, size: str, show_size: Callable[[int], str]) -> Table:
    table = _table(title, size, "A", "B", "A - B")
    for part in parts:
        rates = (f"{rate.bb_per_100:+.1f}" for rate in (part.a, part.b))
        table.add_row(part.name, show_size(part.hands), *rates, str(part.diff))
    return table
