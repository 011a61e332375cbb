"""A duel's verdict, for the terminal."""

from collections.abc import Callable, Sequence

from rich.table import Column, Table
from rich.text import Text

from sixmax.cli.output import out
from sixmax.lab.duel.verdict import Match, Part, Side, Verdict, faults_of
from sixmax.lab.interval import WinRate
from sixmax_actors.support.text import printable

_SIDE_ROWS: dict[str, Callable[[Side], str]] = {
    "bb/100": lambda side: str(WinRate(side.bb_per_100, side.ci95)),
    "bb/100, raw": lambda side: str(side.raw),
    "Raw chips": lambda side: f"{side.raw_chips:+,}",
    "Decisions": lambda side: f"{side.decisions:,}",
    "Illegal actions": lambda side: f"{side.illegal_actions:,}",
    "Violations": lambda side: f"{sum(side.violations.values()):,}",
    "Fallbacks": lambda side: f"{sum(side.fallbacks.values()):,}",
    "Median, p99 in ms": lambda side: "{median:,.2f}, {p99:,.2f}".format(**side.latency_ms),
}


def print_verdict(verdict: Verdict) -> None:
    out.print(f"A: {printable(verdict.a.policy)}\nB: {printable(verdict.b.policy)}", soft_wrap=True)
    for match in (verdict, *verdict.guards):
        out.print(_headline(match), soft_wrap=True)
    out.print(
        f"Seed {verdict.seed}. Intervals are 95%. All but raw figures have the luck of the cards taken out."
    )
    if verdict.sittings:
        sides = _table("", "A", "B")
        for label, show in _SIDE_ROWS.items():
            sides.add_row(label, show(verdict.a), show(verdict.b))
        out.print("", sides)
        out.print("", _parts(verdict.by_position, "Position", "Hands", lambda hands: f"{hands:,}"))
        out.print("", _parts(verdict.by_opponent, "Won from", "Seats", lambda n: f"{n / verdict.hands:.2f}"))
    out.print()
    for gate in verdict.gates:
        mark = Text("pass", "green") if gate.passed else Text("FAIL", "bold red")
        out.print(mark, f"{gate.name}: {printable(gate.reason)}", soft_wrap=True)
    if faults := [fault for match in (verdict, *verdict.guards) for fault in faults_of(match.b)]:
        warning = f"B did not play as written: {printable('; '.join(faults))}"
        out.print(Text("note", "bold yellow"), warning, soft_wrap=True)
    out.print(Text("\nPromote A." if verdict.promote else "\nDo not promote A.", "bold"))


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
