"""What `demo` and `play` show while they run, and the result at their end."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import msgspec
import typer
from rich import box
from rich.table import Table

from sixmax.arena.ledger import Ledger
from sixmax.cli.hand_view import HandPrinter
from sixmax.cli.output import INTERRUPTED, err, out, print_json, progress_bar, say
from sixmax.cli.spool import spooled_output
from sixmax.lab.report.winnings import Reconciliation, Winnings
from sixmax_actors.fleet.bot import Bot
from sixmax_actors.fleet.plan import Plan
from sixmax_actors.fleet.run import RunOutcome, run_fleet
from sixmax_actors.support.text import printable
from sixmax_schemas.events import Event, HandFinished, Standing, StateChanged

_REPORT_EVERY_HANDS = 100


class RunningTotal:
    """One bot's winnings in this run. As in the report, they count what outages hid."""

    def __init__(self) -> None:
        self.winnings = Winnings()
        self.unpriced_hands = self.unseen_chips = 0
        self._books = Reconciliation()
        self._big_blind = 0

    def observe(self, event: Event) -> None:
        if isinstance(event, HandFinished) and (hand := event.hand).hero_seat is not None:
            self._books.count(hand)
            self._big_blind = hand.big_blind
            if hand.profit is None:
                self.unpriced_hands += 1
            else:
                self.winnings.add(hand.profit, hand.profit, hand.big_blind)
        elif isinstance(event, Standing) and (gap := self._books.gap_until(event)) and self._big_blind:
            self.unseen_chips += gap.chips
            self.winnings.add(gap.chips, gap.chips, self._big_blind, gap.unpriced + gap.missed)


class FinishedRun(NamedTuple):
    outcome: RunOutcome
    totals: Mapping[str, RunningTotal]


class BotResult(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    policy: str
    hands: int
    unpriced_hands: int
    chips: int
    unseen_chips: int
    """The part of `chips` that no priced hand explains, by the score."""
    bb_per_100: float | None
    """As the cards fell. `report` also counts all-ins at their expected value."""
    ci95: tuple[float, float] | None
    decisions: int
    violations: int
    rejected_actions: int
    timeouts: int
    fallbacks: int
    reconnects: int
    latency_p50_s: float | None
    latency_p99_s: float | None
    error: str | None


def watch_fleet(plan: Plan, *, show: bool, as_json: bool, restartable: bool) -> FinishedRun:
    totals: dict[str, RunningTotal] = defaultdict(RunningTotal)
    counts: Counter[str] = Counter()
    printer = HandPrinter(err if as_json else out) if show else None
    with_bar = bool(plan.hands) and not show and err.is_terminal
    progress = progress_bar()
    bars = {name: progress.add_task(name, total=plan.hands) for name in plan.policies}
    states: dict[str, str] = {}

    def observe(bot: str, event: Event) -> None:
        totals[bot].observe(event)
        if isinstance(event, HandFinished) and event.hand.hero_seat is not None:
            progress.advance(bars[bot])
            counts[bot] += 1
            if not with_bar and counts[bot] % _REPORT_EVERY_HANDS == 0:
                say(f"{bot}: {counts[bot]:,} hands, {totals[bot].winnings.chips:+,} chips")
        elif isinstance(event, StateChanged) and not plan.hands:
            if event.state != "failed" and states.get(bot) != event.state:
                say(f"{bot}: {event.state}")
            states[bot] = event.state
        if printer:
            printer.observe(bot, event)

    with spooled_output() as spools:
        with progress if with_bar else contextlib.nullcontext():
            outcome = run_fleet(plan, say, observe, restartable=restartable)
        if plan.hands and all(bot.status().hands >= plan.hands for bot in outcome.bots):
            # Nobody asked it to stop, so whoever reads in a pager gets every hand and the result.
            for spool in spools:
                spool.drain(None)
    return FinishedRun(outcome, totals)


def finish(
    played: FinishedRun,
    plan: Plan,
    as_json: bool,
    field: str | None = None,
    ledgers: Mapping[str, Ledger] | None = None,
) -> None:
    """Print the result, and exit with an error if a bot failed or the end was forced."""
    results = [
        _result(bot, played.totals[bot.name], (ledgers or {}).get(bot.name)) for bot in played.outcome.bots
    ]
    if as_json:
        counts = ("hands", "chips", "decisions", "violations", "rejected_actions", "timeouts", "fallbacks")
        totals = {name: sum(getattr(result, name) for result in results) for name in counts}
        print_json({"field": field, "data_dir": plan.config.data_dir, **totals, "bots": results})
    elif any(result.hands for result in results):
        out.print(_table(results, field))
    if played.outcome.forced:
        raise typer.Exit(INTERRUPTED)
    if any(result.error for result in results):
        raise typer.Exit(1)


def _result(bot: Bot, total: RunningTotal, ledger: Ledger | None) -> BotResult:
    """Where there is an arena, its count stands, since a bot may not notice its own mistakes."""
    tally, rate = bot.tally, total.winnings
    rejected, timeouts = tally.incidents["rejected_action"], tally.incidents["turn_timeout"]
    if ledger:
        rejected, timeouts = max(rejected, ledger.rejected.total()), max(timeouts, ledger.missed)
    status = bot.status()
    return BotResult(
        name=bot.name,
        policy=status.policy,
        hands=tally.hands,
        unpriced_hands=total.unpriced_hands,
        chips=rate.chips,
        unseen_chips=total.unseen_chips,
        bb_per_100=rate.bb_per_100 if rate.hands else None,
        ci95=None if rate.margin is None else (rate.bb_per_100 - rate.margin, rate.bb_per_100 + rate.margin),
        decisions=tally.decisions,
        violations=tally.violations,
        rejected_actions=rejected,
        timeouts=timeouts,
        fallbacks=tally.fallbacks,
        reconnects=tally.incidents["reconnect"],
        latency_p50_s=tally.latency_s(0.5),
        latency_p99_s=tally.latency_s(0.99),
        error=status.detail if status.state == "failed" else None,
    )


def _table(results: list[BotResult], field: str | None) -> Table:
    table = Table(f"against {field}" if field else "", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    columns = [_cells(result) for result in results]
    for result in results:
        table.add_column(result.name, justify="right", overflow="fold")
    for label in columns[0]:
        table.add_row(label, *(column[label] for column in columns))
    return table


def _cells(result: BotResult) -> dict[str, str]:
    def milliseconds(seconds: float | None) -> str:
        return "-" if seconds is None else f"{1000 * seconds:,.0f} ms"

    return {
        "policy": printable(result.policy),
        "hands": f"{result.hands:,}",
        "chips": f"{result.chips:+,}",
        "bb/100": "-" if result.bb_per_100 is None else f"{result.bb_per_100:+,.0f}",
        "95% interval": "{:+,.0f} to {:+,.0f}".format(*result.ci95) if result.ci95 else "-",
        "decisions": f"{result.decisions:,}",
        "violations": f"{result.violations:,}",
        "rejected actions": f"{result.rejected_actions:,}",
        "timeouts": f"{result.timeouts:,}",
        "fallbacks": f"{result.fallbacks:,}",
        "latency, median": milliseconds(result.latency_p50_s),
        "latency, p99": milliseconds(result.latency_p99_s),
    }
