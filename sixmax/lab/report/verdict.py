"""The top of the report: winning, losing or too few hands to tell, and whether anything needs the owner."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from sixmax.lab.report.summary import Summary
from sixmax.lab.report.winnings import Winnings
from sixmax.lab.report.wording import percent, rough, signed
from sixmax_actors.support.text import counted

# A few all-ins make most of a result, and a short run that has met none of them looks surer than it is.
MIN_HANDS_FOR_VERDICT = 1_000
_MOST_HANDS_TO_SUGGEST = 1_000_000

Outcome = Literal["winning", "losing", "unclear"]
_HEADLINES: dict[Outcome, str] = {
    "winning": "Winning",
    "losing": "Losing",
    "unclear": "Too few hands to tell",
}
# As in the BotIdle alert: a rebuy or a change of season stops play for five minutes.
_QUIET_AFTER_S = 15 * 60
_QUIET_BOTS_NAMED = 5


class ReportVerdict(NamedTuple):
    outcome: Outcome
    headline: str
    result: str
    luck: str


def judge(rate: Winnings) -> ReportVerdict:
    if not rate.hands:
        return ReportVerdict("unclear", _HEADLINES["unclear"], "No hand has a result yet.", "")
    outcome = _outcome(rate)
    return ReportVerdict(outcome, _HEADLINES[outcome], _result(rate, outcome), _luck(rate) + _card_luck(rate))


def _outcome(rate: Winnings) -> Outcome:
    if rate.hands < MIN_HANDS_FOR_VERDICT or abs(rate.bb_per_100) <= (rate.margin or 0):
        return "unclear"
    return "winning" if rate.bb_per_100 > 0 else "losing"


def _result(rate: Winnings, outcome: Outcome) -> str:
    chips = (
        f"{'Up' if rate.chips > 0 else 'Down'} {counted(abs(rate.chips), 'chip')}" if rate.chips else "Even"
    )
    so_far = f"{chips} after {counted(rate.hands, 'hand')}."
    mean, margin = rate.bb_per_100, rate.margin
    if margin is None or rate.hands < MIN_HANDS_FOR_VERDICT:
        return f"{so_far} Under {MIN_HANDS_FOR_VERDICT:,} hands, the cards decide more than the play does."
    interval = f"between {signed(mean - margin)} and {signed(mean + margin)} bb/100"
    if outcome != "unclear":
        return f"{so_far} With 95% confidence, the true win rate is {interval}."
    needed = rate.hands * (margin / mean) ** 2 if mean else float("inf")
    how_long = (
        f"At this rate it takes about {rough(needed)} hands in all to know."
        if needed <= _MOST_HANDS_TO_SUGGEST
        else "So far it is close to breaking even."
    )
    return f"{so_far} The true win rate could be anywhere {interval}. {how_long}"


def _luck(rate: Winnings) -> str:
    luck = round(rate.luck_chips)
    if not luck:
        return "None of it is all-in luck."
    effect = f"{'added' if luck > 0 else 'cost'} {counted(abs(luck), 'chip')}"
    if 0.005 <= luck / (rate.chips or float("inf")) <= 1:
        effect += f", {luck / rate.chips:.0%} of the {'profit' if luck > 0 else 'loss'}"
    return f"All-in luck {effect}: without it, the result would be {signed(rate.chips - luck)}."


def _card_luck(rate: Winnings) -> str:
    luck = round(rate.card_luck)
    return (
        f" The other cards {'added' if luck > 0 else 'cost'} about {counted(abs(luck), 'chip')}."
        if luck
        else ""
    )


class Check(NamedTuple):
    fine: bool
    text: str
    section: str = ""
    """The part of the page that has the details."""


def checks(summary: Summary, made_at: float) -> list[Check]:
    return [
        *_playing(summary, made_at),
        *_conduct(summary),
        *_pricing(summary),
        *_storage(summary),
        *_model(summary),
    ]


def _playing(summary: Summary, made_at: float) -> Iterator[Check]:
    if not summary.last_at_by_bot:
        return
    if (quiet_s := made_at - max(summary.last_at_by_bot.values())) > _QUIET_AFTER_S:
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
    unseen, undated = summary.unseen, summary.undated
    if unseen.hands or unseen.chips:
        hands = counted(unseen.hands, "hand") if unseen.hands else "hands"
        text = f"The score shows {signed(unseen.chips)} chips in {hands} unpriced or dealt while away."
        yield Check(False, f"{text} Profit and win rate count them.")
    elif summary.reconciled and not (undated.hands or undated.chips):
        yield Check(True, "The hands add up to the score.")
    if undated.hands or undated.chips:
        text = f"The score shows {signed(undated.chips)} chips in an outage that began before this period."
        yield Check(False, f"{text} No figure counts them: start earlier to see them.")
    if (left_out := summary.unpriced - summary.unpriced_counted) > 0:
        hands = counted(left_out, "unpriced hand")
        yield Check(False, f"No result for {hands} whose start or end the bot has not seen.")


def _storage(summary: Summary) -> Iterator[Check]:
    if summary.lost:
        hands = counted(summary.lost, "hand")
        yield Check(False, f"Missing from the store: {hands}. `play` recovers those that a recording holds.")
    yield from (Check(False, f"{problem}.") for problem in summary.store_problems)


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
