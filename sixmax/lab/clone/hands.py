"""The owner's hands, as `clone` and `refit` take them."""

from collections import Counter, deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from sixmax.lab.clone.sample import can_be_followed
from sixmax.lab.histories.sources import Source, SourcedHand
from sixmax_actors.storage.recording import read_recording
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.recording import Header

LEAST_HANDS = 100
ENOUGH_HANDS = 3000
MOST_HANDS = 100_000

Holes = Mapping[int, tuple[str, str]]


class RealHands(NamedTuple):
    hands: list[tuple[FinishedHand, Holes]]
    """Each with the hole cards that are known, by seat."""
    partial: int
    """Left out, as actions or stacks were missed, or more than six sat."""
    surplus: int
    """Left out, as `MOST_HANDS` came after them."""


def real_hands(found: Iterable[SourcedHand]) -> RealHands:
    kept: deque[tuple[FinishedHand, Holes]] = deque(maxlen=MOST_HANDS)
    seen: Counter[bool] = Counter()
    owners = set()
    for each in found:
        hand = each.hand
        seen[usable := can_be_followed(hand)] += 1
        if usable:
            shown = {player.seat: player.shown for player in hand.players if player.shown}
            kept.append((hand, each.holes or shown))
            # A PHH file names no hero, but only a hero's cards can be known unseen while others' are not.
            private = [player.name for player in hand.players if player.seat in kept[-1][1].keys() - shown]
            if len(private) == 1 and len(kept[-1][1]) < len(hand.players):
                owners.add(private[0])
    if len(kept) < LEAST_HANDS:
        raise SixmaxError(
            f"too few hands: it takes at least {LEAST_HANDS} whole ones, and {ENOUGH_HANDS:,} to be of use, "
            f"but there are {len(kept)}"
        )
    hands = [(_with_hero(hand, holes, owners), holes) for hand, holes in kept]
    return RealHands(hands, seen[False], seen[True] - len(kept))


def _with_hero(hand: FinishedHand, holes: Holes, owners: set[str]) -> FinishedHand:
    hero = next((player for player in hand.players if player.name in owners), None)
    if hero is None or hand.hero_seat is not None:
        return hand
    profit = None if hero.final_stack is None else hero.final_stack - (hero.start_stack or 0)
    return replace(hand, hero_seat=hero.seat, hole=holes.get(hero.seat), profit=profit)


def recorded_version(real: RealHands, sources: Iterable[Source]) -> str:
    """Of the policy that played most of the stored hands, or else most recordings. Empty if none is named."""
    versions = Counter(hand.policy_version for hand, _ in real.hands if hand.policy_version)
    for source in () if versions else (source for source in sources if source.kind == "recording"):
        with suppress(SixmaxError):
            if isinstance(header := next(read_recording(source.path, lambda _: None), None), Header):
                versions[header.policy.version] += 1
    return max(versions, key=versions.__getitem__, default="")
