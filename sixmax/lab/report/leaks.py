"""The report's leaks, from a smaller sample of the selected hands than `sixmax leaks` takes."""

from collections.abc import Iterator

from sixmax.lab.report.selection import Selection
from sixmax.lab.study.leaks.pricing import Played, certain_stake_bb, price_hands
from sixmax.lab.study.leaks.ranking import Leak, find_leaks
from sixmax_actors.storage.store_reader import StoreReader

LEAST_HANDS = 300
_USUAL_TURNS = 4000


def leaks_in(store: StoreReader, selection: Selection, hands: int) -> list[Leak] | None:
    """None if the selection's `hands` are too few to look."""

    def played(*, decisions: bool) -> Iterator[Played]:
        for stored in store.hands(selection.bot, decisions=decisions, since=selection.since):
            if selection.covers(stored.at, stored.hand.season):
                yield stored.hand, stored.decisions

    if hands < LEAST_HANDS:
        return None
    certain_bb = certain_stake_bb((hand for hand, _ in played(decisions=False)), _USUAL_TURNS)
    priced = price_hands(played(decisions=True), certain_bb)
    return find_leaks(priced) if len(priced.turns) else None
