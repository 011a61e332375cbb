"""`sixmax solve`."""

import math
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import perf_counter
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from sixmax import solver
from sixmax.cli.output import JsonOption, err, out, print_json, say
from sixmax.cli.solve_views import node_json, node_view, summary_json, summary_table
from sixmax_poker.cards.deck import parse_cards
from sixmax_poker.solver.spot import find_decision, read_spot
from sixmax_schemas.equity import RangeSpec
from sixmax_schemas.errors import SixmaxError

if TYPE_CHECKING:
    from sixmax_poker.solver import cfr
    from sixmax_poker.solver.solution import Solution

Texts = list[str] | None
# A larger size is a percentage with no sign, and would quietly leave all-in as the only bet.
_MOST_POTS = 20


def solve(
    board: Annotated[str, typer.Option(metavar="CARDS", help="Three to five cards, such as Qh9h4c2sTh.")],
    oop: Annotated[str, typer.Option(metavar="RANGE", help="The range of the player who acts first.")],
    ip: Annotated[str, typer.Option(metavar="RANGE", help="The other player's range.")],
    pot: Annotated[int, typer.Option(help="Chips in the pot as the street began.")],
    stack: Annotated[int, typer.Option(help="The effective stack then.")],
    bets: Annotated[
        Texts,
        typer.Option(
            metavar="SIZES",
            help="Shares of the pot, as 0.5,1 or for one street as river=0.5,1. All-in is always offered.",
            show_default="0.5 on the flop, then 0.75",
        ),
    ] = None,
    raises: Annotated[
        Texts, typer.Option(metavar="SIZES", help="The same, of the pot after calling.", show_default="1")
    ] = None,
    max_raises: Annotated[int, typer.Option(help="Raises on each street.")] = 1,
    start: Annotated[
        str, typer.Option(metavar="LINE", help="Actions already made, such as 'x b137'. Give the ranges now.")
    ] = "",
    add_line: Annotated[Texts, typer.Option(metavar="LINE", help="Offer this line's bets too.")] = None,
    lock: Annotated[
        Texts,
        typer.Option(
            metavar="LINE=RANGE", help="Only this range takes the line's last action: 'x b200=QQ+'."
        ),
    ] = None,
    line: Annotated[
        Texts,
        typer.Option("--line", metavar="LINE", help="Chart the decision after it, such as 'x b200 c 7h'."),
    ] = None,
    explore: Annotated[bool, typer.Option("--explore", help="Then ask for more lines to chart.")] = False,
    target: Annotated[
        float | None, typer.Option(metavar="PERCENT", help="Stop at this exploitability.", show_default="0.5")
    ] = None,
    iterations: Annotated[int | None, typer.Option(help="Stop after this many iterations.")] = None,
    budget: Annotated[float | None, typer.Option(metavar="SECONDS", help="Stop after this long.")] = None,
    threads: Annotated[
        int | None, typer.Option(help="Any number gives one answer.", show_default="all")
    ] = None,
    max_memory: Annotated[float, typer.Option(metavar="GB", help="Refuse a spot that needs more.")] = 8.0,
    as_json: JsonOption = False,
) -> None:
    """Solve a heads-up flop, turn or river, and chart the strategy. Ctrl-C shows what it has so far."""
    if explore and as_json:
        raise SixmaxError("--explore draws charts, so it cannot go with --json: repeat --line instead")
    sizes, lines, added = _sizes(bets or [], raises or []), line or [start], add_line or []
    # A mistaken line is reported before the long work.
    cards = read_spot(parse_cards(board), RangeSpec(oop), RangeSpec(ip)).board
    tree = solver.betting_tree(len(cards), pot, stack, sizes, max_raises, start, added)
    for text in lines:
        find_decision(text, tree, cards)
    if target is None and iterations is None and budget is None:
        target = solver.DEFAULT_TARGET_PERCENT

    began = perf_counter()
    with _first_interrupt() as interrupted, _progress(target, iterations) as show:
        solution = solver.solve(
            board,
            oop,
            ip,
            pot,
            stack,
            sizes=sizes,
            max_raises=max_raises,
            start=start,
            add_lines=added,
            locks=_locks(lock) if lock else None,
            target_percent=target,
            iterations=iterations,
            budget_s=budget,
            threads=threads,
            max_memory_gb=max_memory,
            on_progress=show,
            stop=interrupted.is_set,
        )
    stopped_by = "interrupt" if interrupted.is_set() else solution.stopped_by
    if as_json:
        nodes = {text: node_json(solution.node(text)) for text in lines}
        print_json(summary_json(solution, stopped_by, perf_counter() - began) | {"nodes": nodes})
        return
    out.print(summary_table(solution, stopped_by, perf_counter() - began, locked=bool(lock)))
    for text in lines:
        out.print(node_view(text, solution.node(text)))
    if explore:
        _explore(solution)


def _sizes(bets: list[str], raises: list[str]) -> dict[str, dict[str, tuple[float, ...]]]:
    sizes = {
        street: {"bets": usual.bets, "raises": usual.raises} for street, usual in solver.DEFAULT_SIZES.items()
    }
    for kind, texts in ("bets", bets), ("raises", raises):
        # One street's sizes override those for all.
        for text in sorted(texts, key=lambda text: "=" in text):
            street, _, listed = text.lower().rpartition("=")
            words = listed.replace(",", " ").split()
            try:
                shares = tuple(float(word[:-1]) / 100 if word[-1] == "%" else float(word) for word in words)
                for name in [street.strip()] if street else sizes:
                    sizes[name][kind] = shares
            except (KeyError, ValueError):
                raise SixmaxError(
                    f"cannot read --{kind} {text!r:.40}: write 0.5,1 or 50%,100%, "
                    "after flop=, turn= or river= for one street"
                ) from None
            if (largest := max(shares, default=0)) > _MOST_POTS:
                raise SixmaxError(
                    f"--{kind} takes shares of the pot, up to {_MOST_POTS}: did you mean {largest:g}%?"
                )
    return sizes


def _locks(texts: list[str]) -> dict[str, dict[str, str]]:
    locks: dict[str, dict[str, str]] = {}
    for text in texts:
        line, _, hands = text.partition("=")
        if not (line.split() and hands):
            raise SixmaxError(
                f"cannot read --lock {text!r:.40}: write a line and a range, as in 'x b200=QQ+'"
            )
        *before, action = line.lower().split()
        if action in ("x", "f"):
            raise SixmaxError(
                f"cannot lock {text!r:.40}: lock the bets and calls, and the rest checks or folds"
            )
        locks.setdefault(" ".join(before), {})[action] = hands
    return locks


@contextmanager
def _first_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event, and a second ends the command."""
    interrupted = threading.Event()

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, usual)


@contextmanager
def _progress(target: float | None, iterations: int | None) -> Iterator[Callable[["cfr.Progress"], None]]:
    """A bar in a terminal, and otherwise a line for each measurement."""
    columns = BarColumn(bar_width=24), TextColumn("{task.description}"), TimeElapsedColumn()
    measured = math.inf

    def show(progress: "cfr.Progress") -> None:
        nonlocal measured
        done, percent = progress
        news = f"iteration {done:,}" + (
            f", exploitability {percent:.3g}% of the pot" if percent < math.inf else ""
        )
        # Exploitability falls about as 1 / iterations^1.5.
        share = max(done / (iterations or math.inf), ((target or 0) / (percent or math.inf)) ** (2 / 3))
        bar.update(task, description=news, completed=share, total=1 if share else None)
        if percent != measured and not err.is_terminal:
            say(news)
        measured = percent

    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task("setting up", total=None)
        yield show


def _explore(solution: "Solution") -> None:
    with suppress(EOFError, KeyboardInterrupt):
        while (text := err.input("\nLine (q to leave): ").strip()) != "q":
            try:
                out.print(node_view(text, solution.node(text)))
            except SixmaxError as error:
                say(str(error))
