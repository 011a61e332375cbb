"""Write the commands and the metrics of docs/reference.md from the code.

python -m docs.reference_tables
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import typer
from msgspec.structs import replace

from sixmax.cli import app
from sixmax_actors.fleet.telemetry.metrics import Metrics
from sixmax_schemas.events import Standing, StateChanged

PAGE = Path(__file__).with_name("reference.md")
_OPEN_LABELS = ("bot", "version")


def table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def commands(group: Any, path: str = "") -> Iterator[str]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path}{name} ")
        elif not command.hidden:
            yield f"### `{path}{name}`\n\n{' '.join(command.help.split())}"
            if rows := [_parameter(p) for p in command.params if not getattr(p, "hidden", False)]:
                yield table(("Argument or option", "Default", "Meaning"), rows)


def _parameter(parameter: Any) -> tuple[str, str, str]:
    if parameter.param_type_name == "argument":
        name = (parameter.metavar or parameter.name.upper()).removesuffix("...")
        spelling = f"`{name}{'...' * (parameter.nargs == -1)}`"
    else:
        spelling = ", ".join(f"`{option}`" for option in (*parameter.opts, *parameter.secondary_opts))
    default = parameter.default
    if parameter.required:
        shown = "required"
    elif default is True:
        shown = "on"
    else:
        shown = "" if default is False or default in (None, "") else f"`{default}`"
    return spelling, shown, parameter.help or ""


def metrics() -> Iterator[tuple[str, str, str, str]]:
    # A label that has had no value yet would not show.
    fleet = Metrics(["bot"])
    fleet.set_policy("bot", "version")
    fleet.observe("bot", StateChanged("lobby"))
    race = Standing(rank=1, first_score=1, thirtieth_score=1, time_left_s=3600, hands_per_hour=1, big_blind=1)
    fleet.observe("bot", replace(race, balance=1, table_chips=1))
    for family in fleet.registry.collect():
        labels = []
        for label in family.samples[0].labels:
            values = ", ".join(dict.fromkeys(sample.labels.get(label, "") for sample in family.samples))
            if label != "le":
                labels.append(f"`{label}`" if label in _OPEN_LABELS else f"`{label}` ({values})")
        name = family.name + "_total" * (family.type == "counter")
        yield f"`{name}`", family.type, ", ".join(labels), family.documentation


def refreshed(page: str) -> str:
    parts = {
        "commands": "\n\n".join(commands(typer.main.get_command(app))),
        "metrics": table(("Metric", "Type", "Labels", "Meaning"), metrics()),
    }
    for name, text in parts.items():
        before, _, after = re.split(rf"(?s)(?<=<!-- {name} -->\n)(.*)(?=<!-- end of {name} -->)", page)
        page = f"{before}\n{text}\n\n{after}"
    return page


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
