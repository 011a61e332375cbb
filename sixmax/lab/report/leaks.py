"""The report's leaks, from a smaller sample than `sixmax leaks` takes, of the latest selected hands."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sixmax.lab.report.selection import Selection
from sixmax.lab.study.leaks.pricing import price_hands, sampling_for
from sixmax.lab.study.leaks.ranking import Leak, find_leaks
from sixmax_actors.storage.store_reader import StoredHand, StoreReader
from sixmax_schemas.decision import DecisionRecord

_LEAST_HANDS = 300
_MOST_HANDS = 13_000  # About a week of one bot's play.
_USUAL_TURNS = 3000


class LatestLeaks(NamedTuple):
    hands: int
    rows: list[Leak]


def latest_leaks(store: StoreReader, selection: Selection) -> LatestLeaks | None:
    """None if there are too few hands to look."""
    stored = store.hands(selection.bot, decisions=False, since=selection.since, latest_first=True)
    latest = list(islice((s for s in stored if selection.covers(s.at, s.hand.season)), _MOST_HANDS))
    if len(latest) < _LEAST_HANDS:
        return None

    def decisions(of: StoredHand) -> Iterator[DecisionRecord]:
        yield from store.decisions(of.bot, of.hand.hand_id)

    played = ((each.hand, decisions(each)) for each in reversed(latest))
    priced = price_hands(played, sampling_for((each.hand for each in latest), _USUAL_TURNS))
    return LatestLeaks(priced.hands, find_leaks(priced)) if len(priced.turns) else None
