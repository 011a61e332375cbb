"""Who pays the bots and who beats them, and how one opponent plays beside the field.

A win rate has the Student's t interval of `lab.interval`, over the hands dealt together. A verdict needs that
interval to clear zero after Bonferroni's correction for the number of opponents judged. A share p of n
opportunities has Wilson's score interval:

    (p + z^2 / 2n +- z sqrt(p (1 - p) / n + z^2 / 4n^2)) / (1 + z^2 / n)
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import Literal

import msgspec

from sixmax.lab.interval import Z95, Ratio
from sixmax.lab.study.hands import hero_of, move_letter, no_such_opponent, require_bot
from sixmax_actors.storage.store_reader import StoredHand, StoreReader
from sixmax_poker.model.counts import SIZE, Stat, count_into, rate
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.hands import FinishedHand

MIN_HANDS_TO_JUDGE = 300
"""Fewer may hold none of the big pots that make most of a result, and so give too narrow an interval."""
FIELD_HANDS = 1000
"""The field's counts are from this many of the latest hands."""


class Account(msgspec.Struct, frozen=True):
    """What the bots won from one opponent."""

    name: str
    hands: int
    chips: int
    bb_per_100: float
    ci95: tuple[float, float] | None
    verdict: Literal["pays us", "beats us"] | None


class Frequency(msgspec.Struct, frozen=True):
    times: int
    opportunities: int
    ci95: tuple[float, float] | None
    field: float | None
    """Everyone else's share."""


class ShownHand(msgspec.Struct, frozen=True):
    hand_id: str
    position: str
    cards: tuple[str, str]
    board: tuple[str, ...]
    line: str
    """Their own moves, as in "b50 / x c / b200"."""


class Dossier(msgspec.Struct, frozen=True):
    account: Account
    hands_by_bot: dict[str, int]
    """The bot that has seen most of them is first."""
    counts: dict[str, Frequency]
    shown: list[ShownHand]
    """The latest first."""


class Accounts:
    def __init__(self) -> None:
        self._chips: defaultdict[str, float] = defaultdict(float)
        self._won_bb: defaultdict[str, Ratio] = defaultdict(Ratio)
        self._heroes: set[str] = set()

    def add(self, hand: FinishedHand) -> None:
        hero = hero_of(hand)
        if hero is None or hand.profit is None or hand.big_blind <= 0:
            return
        self._heroes.add(hero.name)
        won = chips_won_from(hand)
        for name in (player.name for player in hand.players if player is not hero):
            self._chips[name] += won.get(name, 0)
            self._won_bb[name].add(won.get(name, 0) / hand.big_blind)

    def best_payer_first(self) -> list[Account]:
        names = sorted(self._won_bb.keys() - self._heroes, key=lambda name: (-self._chips[name], name))
        judged = sum(self._won_bb[name].n >= MIN_HANDS_TO_JUDGE for name in names)
        return [self.of(name, judged) for name in names]

    def of(self, name: str, judged: int = 0) -> Account:
        """With no count of the opponents `judged`, there is no verdict."""
        won = self._won_bb[name]
        margin = won.margin()
        ci95 = None if margin is None else (100 * (won.value - margin), 100 * (won.value + margin))
        clear = judged and won.n >= MIN_HANDS_TO_JUDGE and abs(won.value) > (won.margin(judged) or 0)
        verdict: Literal["pays us", "beats us"] = "pays us" if won.value > 0 else "beats us"
        return Account(
            name, won.n, round(self._chips[name]), 100 * won.value, ci95, verdict if clear else None
        )


def chips_won_from(hand: FinishedHand) -> dict[str, float]:
    """A win is shared out among those who lost, by how much each lost; a loss, among those who won."""
    if not (profit := hand.profit):
        return {}
    payers = {
        player.name: net
        for player in hand.players
        if player.final_stack is not None and player.start_stack is not None
        if (net := player.final_stack - player.start_stack) * profit < 0
    }
    total = sum(payers.values())
    return {name: profit * net / total for name, net in payers.items()}


def dossier(store: StoreReader, name: str, bot: str | None, most_shown: int) -> Dossier:
    accounts = Accounts()
    shown: list[ShownHand] = []
    counts: dict[str, list[float]] = {}
    seen_by: Counter[str] = Counter()
    counted: set[str] = set()
    for stored in store.hands(bot, decisions=False, opponent=name, latest_first=True):
        hand = stored.hand
        accounts.add(hand)
        seen_by[stored.bot] += 1
        # Two bots at one table store the same hand.
        if hand.hand_id not in counted:
            counted.add(hand.hand_id)
            count_into(counts, hand)
            if len(shown) < most_shown:
                shown += _shown(hand, name)
    others = _others_counts(islice(store.hands(bot, decisions=False, latest_first=True), FIELD_HANDS), name)
    if not seen_by:
        require_bot(store, bot)
        raise SixmaxError(no_such_opponent(store, name, bot))
    field = [sum(column) for column in zip([0] * SIZE, *others.values(), strict=True)]
    frequencies = {}
    for stat in (stat for stat in Stat if stat is not Stat.WALK):
        times, opportunities = map(int, rate(counts.get(name, [0] * SIZE), stat))
        frequencies[stat.name.lower()] = Frequency(
            times, opportunities, wilson_interval(times, opportunities), rate(field, stat).raw
        )
    return Dossier(accounts.of(name), dict(seen_by.most_common()), frequencies, shown)


def wilson_interval(times: int, opportunities: int) -> tuple[float, float] | None:
    if not opportunities:
        return None
    centre = times + Z95**2 / 2
    margin = Z95 * math.sqrt(times * (opportunities - times) / opportunities + Z95**2 / 4)
    return (centre - margin) / (opportunities + Z95**2), (centre + margin) / (opportunities + Z95**2)


def _others_counts(hands: Iterable[StoredHand], but: str) -> dict[str, list[float]]:
    counts: dict[str, list[float]] = {}
    left_out = {but}
    for stored in hands:
        count_into(counts, stored.hand)
        if hero := hero_of(stored.hand):
            left_out.add(hero.name)
    return {name: each for name, each in counts.items() if name not in left_out}


def _shown(hand: FinishedHand, name: str) -> list[ShownHand]:
    player = next(player for player in hand.players if player.name == name)
    if not player.shown:
        return []
    streets: defaultdict[str, list[str]] = defaultdict(list)
    for move in hand.moves:
        if move.seat == player.seat:
            streets[move.street].append(move_letter(move))
    line = " / ".join(map(" ".join, streets.values()))
    return [ShownHand(hand.hand_id, player.position, player.shown, hand.board, line)]
