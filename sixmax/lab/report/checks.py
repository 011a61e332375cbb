"""The short list under the verdict: is it still playing, is it playing cleanly, and is its model sound?"""

from collections.abc import Iterator
from typing import NamedTuple

from sixmax.lab.report.summary import Summary
from sixmax.lab.report.wording import counted, percent

# As in the BotIdle alert: a rebuy or a change of season stops play for five minutes.
_QUIET_AFTER_S = 15 * 60
_QUIET_BOTS_NAMED = 5


class Check(NamedTuple):
    fine: bool
    text: str
    section: str = ""
    """The part of the page that has the details."""


def checks(summary: Summary, made_at: float) -> list[Check]:
    return [*_playing(summary, made_at), *_conduct(summary), *_pricing(summary), *_model(summary)]


def _playing(summary: Summary, made_at: float) -> Iterator[Check]:
    if summary.last_at is None:
        return
    if (quiet_s := made_at - summary.last_at) > _QUIET_AFTER_S:
        yield Check(False, f"The last hand ended {_span(quiet_s)} before this page was made.")
        return
    quiet = [
        (made_at - at, bot) for bot, at in summary.last_at_by_bot.items() if made_at - at > _QUIET_AFTER_S
    ]
    for quiet_s, bot in sorted(quiet)[:_QUIET_BOTS_NAMED]:
        yield Check(False, f"{bot} had finished no hand for {_span(quiet_s)} when this page was made.")
    if not quiet:
        yield Check(True, f"The last hand ended {_span(quiet_s)} before this page was made.")


def _conduct(summary: Summary) -> Iterator[Check]:
    conduct, incidents = summary.conduct, summary.incidents
    counts = (
        (incidents["turn_timeout"], "turn", " timed out"),
        (incidents["rejected_action"], "action", " rejected"),
        (conduct.violations.total(), "violation", ""),
        (conduct.fallbacks, "fallback", ""),
    )
    decisions = counted(conduct.decisions, "decision")
    if found := [counted(count, noun) + fate for count, noun, fate in counts if count]:
        listed = " and ".join(filter(None, (", ".join(found[:-1]), found[-1])))
        yield Check(False, f"{listed} in {decisions}.", "conduct")
    elif conduct.decisions:
        yield Check(True, f"{decisions}, with no lost turn, violation or fallback.")


def _pricing(summary: Summary) -> Iterator[Check]:
    if summary.unpriced:
        hands = counted(summary.unpriced, "unpriced hand")
        yield Check(False, f"Left out of every result: {hands} whose start or end the bot has not seen.")


def _model(summary: Summary) -> Iterator[Check]:
    for about, what in (("folds", "folds"), ("equity", "equity at big calls")):
        if (overall := summary.calibration[about].overall).is_off:
            gap = f"{percent(overall.predicted)} {what} and got {percent(overall.real)}"
            yield Check(False, f"The opponent model predicted {gap}, a gap beyond chance.", "model")


def _span(seconds: float) -> str:
    for unit, length_s, least in (("day", 86_400, 2), ("hour", 3600, 2), ("minute", 60, 1)):
        if seconds >= least * length_s:
            return counted(int(seconds // length_s), unit)
    return "under a minute"
