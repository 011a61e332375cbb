"""The report's first lines: winning, losing or too few hands to tell, and how much was luck."""

from typing import Literal, NamedTuple

from sixmax.lab.report.winrate import WinRate
from sixmax.lab.report.wording import counted, rough, signed

# A few all-ins make most of a result, and a short run that has met none of them looks surer than it is.
MIN_HANDS_FOR_VERDICT = 1_000
_MOST_HANDS_TO_SUGGEST = 1_000_000

Outcome = Literal["winning", "losing", "unclear"]
_HEADLINES: dict[Outcome, str] = {
    "winning": "Winning",
    "losing": "Losing",
    "unclear": "Too few hands to tell",
}


class Verdict(NamedTuple):
    outcome: Outcome
    headline: str
    result: str
    luck: str


def judge(rate: WinRate) -> Verdict:
    if not rate.hands:
        return Verdict("unclear", _HEADLINES["unclear"], "No hand has a result yet.", "")
    outcome = _outcome(rate)
    return Verdict(outcome, _HEADLINES[outcome], _result(rate, outcome), _luck(rate))


def _outcome(rate: WinRate) -> Outcome:
    if rate.hands < MIN_HANDS_FOR_VERDICT or abs(rate.bb_per_100) <= (rate.margin or 0):
        return "unclear"
    return "winning" if rate.bb_per_100 > 0 else "losing"


def _result(rate: WinRate, outcome: Outcome) -> str:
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
    outlook = (
        f"At this rate it takes about {rough(needed)} hands in all to know."
        if needed <= _MOST_HANDS_TO_SUGGEST
        else "So far it is close to breaking even."
    )
    return f"{so_far} The true win rate could be anywhere {interval}. {outlook}"


def _luck(rate: WinRate) -> str:
    luck = round(rate.luck_chips)
    if not luck:
        return "None of it is all-in luck."
    effect = f"{'added' if luck > 0 else 'cost'} {counted(abs(luck), 'chip')}"
    if 0.005 <= luck / (rate.chips or float("inf")) <= 1:
        effect += f", {luck / rate.chips:.0%} of the {'profit' if luck > 0 else 'loss'}"
    return f"All-in luck {effect}: without it, the result would be {signed(rate.chips - luck)}."
