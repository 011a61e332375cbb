"""A solution, drawn for a terminal or written as JSON."""

import math
from string import ascii_uppercase
from typing import TYPE_CHECKING

import numpy as np
from rich.console import Group
from rich.table import Table
from rich.text import Text

from sixmax_poker.cards.deck import COMBO_CLASS, RANKS, combo_name

if TYPE_CHECKING:
    from sixmax_poker.solver.solution import Solution, SolvedNode

_CELL_WIDTH = 5
_CAPTION = """A mark is a fifth of a hand's play. Below is its value from here on, in chips.
Suited hands are above the diagonal."""
_WHY = {
    "exact": "An exact best response",
    "target": "Reached the target after {:,} iterations",
    "iterations": "Ran {:,} iterations",
    "budget": "Ran out of time after {:,} iterations",
    "interrupt": "Interrupted after {:,} iterations",
}
# Each action has a mark as well as a colour, so that the chart reads without colour too.
_PASSIVE = {"f": ("fold", "f", 111), "x": ("check", "x", 114), "c": ("call", "c", 114)}
_BET_MARKS = "+*#%&@" + ascii_uppercase
_BET_COLORS = (222, 216, 210, 203, 167)


def summary_json(solution: "Solution", stopped_by: str, elapsed_s: float) -> dict[str, object]:
    names = (
        "value_oop",
        "value_ip",
        "exploitability_percent",
        "best_response_oop",
        "best_response_ip",
        "iterations",
        "decision_nodes",
    )
    return {name: getattr(solution, name) for name in names} | {
        "stopped_by": stopped_by,
        "elapsed_s": elapsed_s,
    }


def node_json(node: "SolvedNode") -> dict[str, object]:
    def by_action(column: np.ndarray) -> dict[str, float]:
        return dict(zip(node.actions, column.round(4).tolist(), strict=True))

    shares = node.weights / (node.weights.sum() or 1)
    hands = {
        combo_name(combo): {
            "share": round(float(shares[combo]), 7),
            "strategy": by_action(node.strategy[:, combo]),
            "values": by_action(node.values[:, combo]),
        }
        for combo in reversed(np.flatnonzero(node.in_range).tolist())
    }
    return {
        "player": node.player,
        "board": node.board,
        "pot": node.pot,
        "to_call": node.to_call,
        "strategy": node.mean(node.strategy, node.in_range),
        "values": node.mean(node.values, node.in_range),
        "hands": hands,
    }


def summary_table(solution: "Solution", stopped_by: str, elapsed_s: float, locked: bool) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim")
    values = f"OOP {solution.value_oop:,.1f}, IP {solution.value_ip:,.1f}"
    table.add_row("Value", Text.assemble((values, "bold"), " chips"))
    table.add_row(
        "Exploitability", f"{solution.exploitability_percent:.3f}% of the pot" + ", with the locks" * locked
    )
    if locked:
        table.add_row(
            "Worst case", f"OOP {solution.worst_case_oop:,.1f}, IP {solution.worst_case_ip:,.1f} chips"
        )
    table.add_row("Work", f"{_WHY[stopped_by].format(solution.iterations)}, in {elapsed_s:,.1f} s")
    return table


def node_view(line: str, node: "SolvedNode") -> Group:
    where = f"after {' '.join(line.split())}" if line.strip() else "first"
    facing = f", {node.to_call:,} to call" if node.to_call else ""
    title = f"\n{node.player.upper()} acts {where} on {' '.join(node.board)}: pot {node.pot:,}{facing}"
    looks = _looks(node)
    legend = Table.grid(padding=(0, 2))
    for (action, share), (name, mark) in zip(
        node.mean(node.strategy, node.in_range).items(), looks, strict=True
    ):
        legend.add_row(mark + mark + mark, name, Text(action, "dim"), f"{share:6.1%}")
    caption = _CAPTION if node.weights.any() else "This line is never reached."
    return Group(
        Text(title, "bold"), legend, "", _chart(node, [mark for _, mark in looks]), Text(caption, "dim")
    )


def _looks(node: "SolvedNode") -> list[tuple[str, Text]]:
    """Each action's name and mark."""
    looks = [_PASSIVE[action] for action in node.actions if action in _PASSIVE]
    bets = node.actions[len(looks) :]
    for place, action in enumerate(bets):
        name = f"{'raise to' if node.to_call else 'bet'} {int(action[1:]):,}"
        color = _BET_COLORS[round((place + 1) / len(bets) * (len(_BET_COLORS) - 1))]
        looks.append((name, _BET_MARKS[place % len(_BET_MARKS)], color))
    return [(name, Text(mark, f"black on color({color})")) for name, mark, color in looks]


def _chart(node: "SolvedNode", marks: list[Text]) -> Text:
    # A class that all but never gets here would show the noise of early iterations.
    shares = np.bincount(COMBO_CLASS, node.weights) / np.bincount(COMBO_CLASS)
    shown = shares > 1e-3 * shares.max()
    rows = [
        Text(" " + "".join(f"{rank:^{_CELL_WIDTH}}".rjust(_CELL_WIDTH + 1) for rank in RANKS[::-1]), "bold")
    ]
    for row, rank in enumerate(RANKS[::-1]):
        plays, values = Text.assemble((rank, "bold")), Text(" ")
        for cell in range(13 * row, 13 * row + 13):
            play, value = _cell(node, cell, marks) if shown[cell] else (Text("  ·  ", "dim"), "")
            plays += Text(" ") + play
            values += f" {value:^{_CELL_WIDTH}}"
        values.rstrip()
        rows += plays, values
    return Text("\n").join(rows)


def _cell(node: "SolvedNode", cell: int, marks: list[Text]) -> tuple[Text, str]:
    hands = np.equal(COMBO_CLASS, cell)
    ends = np.cumsum(list(node.mean(node.strategy, hands).values()))
    middles = (np.arange(_CELL_WIDTH) + 0.5) / _CELL_WIDTH
    value = sum(node.mean(node.strategy * node.values, hands).values())
    return Text().join(marks[action] for action in np.searchsorted(ends, middles)), _chips(value)


def _chips(value: float) -> str:
    """In a cell's width."""
    thousands = int(math.log10(abs(value))) // 3 if abs(value) >= 9999.5 else 0
    return f"{value / 1000**thousands:z.{int(abs(value) < 9.95)}f}{' kMGT'[thousands]}".strip()
