"""Fills the page's templates. Jinja escapes every value, and the page allows no script and no request."""

import time
from functools import cache
from pathlib import Path

import jinja2

from sixmax.lab.report import big_plays, calibration, charts, opponents, replayer, wording
from sixmax.lab.report.leaks import LatestLeaks
from sixmax.lab.report.pots import shown_hand
from sixmax.lab.report.splits import splits
from sixmax.lab.report.summary import Results
from sixmax.lab.report.verdict import checks, judge
from sixmax_actors.support.text import counted, printable
from sixmax_poker.cards.range_ops import describe_chart
from sixmax_schemas.decision import RUNGS, VIOLATIONS

MAX_BOT_TABS = 12
MAX_OPPONENTS = 100
_MAX_TEXT_CHARS = 400


def render_page(results: Results, made_at: float, leaks: LatestLeaks | None = None) -> str:
    busiest = sorted(results.bots.values(), key=lambda bot: -bot.total.hands)[:MAX_BOT_TABS]
    own_tabs = [bot for bot in results.bots.values() if bot in busiest and bot is not results.together]
    template = _environment().get_template("page.html")
    return template.render(results=results, tabs=[results.together, *own_tabs], made_at=made_at, leaks=leaks)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for format_ in (
        wording.number,
        wording.signed,
        counted,
        wording.rate,
        wording.percent,
        wording.duration,
        _utc,
    ):
        environment.filters[format_.__name__.lstrip("_")] = format_
    environment.globals.update(
        judge=judge,
        checks=checks,
        splits=splits,
        charts=charts,
        RUNGS=RUNGS,
        VIOLATIONS=VIOLATIONS,
        LEAST_RISK_BB=big_plays.LEAST_RISK_BB,
        BIG_CALL_BB=calibration.BIG_CALL_BB,
        MIN_CASES_TO_JUDGE=calibration.MIN_CASES_TO_JUDGE,
        SHOWN_STATS=opponents.SHOWN_STATS,
        shown_hand=shown_hand,
        replayer=replayer,
        describe_chart=describe_chart,
        MAX_OPPONENTS=MAX_OPPONENTS,
    )
    return environment


def _shown(value: object) -> object:
    """Plain text may be anyone's, so it is kept short and its control characters are spelt out."""
    if type(value) is not str:
        return value
    return printable(
        value if len(value) <= _MAX_TEXT_CHARS else value[:_MAX_TEXT_CHARS] + "\N{HORIZONTAL ELLIPSIS}"
    )


def _utc(unix_s: float) -> str:
    at = time.gmtime(unix_s)
    return f"{at.tm_mday} {time.strftime('%b %Y, %H:%M', at)}"


def is_report(path: Path) -> bool:
    """By its title, which every release ends alike."""
    with path.open("rb") as file:
        return b" sixmax report</title>" in file.read(2048)
