"""Finding hands: in a store by their facts, or one in any source by its id."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from sixmax.lab.histories.sources import HandReader, Source, find_sources
from sixmax_actors.connection.ladder import playable
from sixmax_actors.storage.store_reader import StoredHand, StoreReader, look_up, server_time
from sixmax_actors.support.text import printable
from sixmax_actors.support.textfile import read_lines
from sixmax_poker.cards.deck import CARD_NAMES, CLASS_NAMES
from sixmax_poker.cards.range_ops import Range, describe_chart
from sixmax_schemas.decision import DecisionRecord, DecisionSnapshot, RangeChart
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import Move, Street

Result = Literal["won", "lost", "even", "unpriced"]
Order = Literal["latest", "pot", "won", "lost"]

_CANDIDATES_NAMED = 5
_HANDS_FOR_HINTS = 1000
_SIZE: dict[Order, Callable[[StoredHand], int]] = {
    "pot": lambda stored: stored.hand.pot,
    "won": lambda stored: stored.hand.profit or 0,
    "lost": lambda stored: -(stored.hand.profit or 0),
}


@dataclass(frozen=True, kw_only=True)
class HandFilter:
    """None lets every hand through. Times are Unix seconds, and pots are chips."""

    bot: str | None = None
    since: float | None = None
    until: float | None = None
    opponent: str | None = None
    position: str | None = None
    cards: Range | None = None
    min_pot: int = 0
    max_pot: int | None = None
    result: Result | None = None
    policy: str = ""
    """The beginning of a policy version."""

    def find(
        self, store: StoreReader, order: Order, most: int, warn: Callable[[str], None]
    ) -> list[StoredHand]:
        """For the latest hands, it reads no further back than it must."""
        stored = store.hands(
            self.bot,
            decisions=False,
            since=self.since,
            until=self.until,
            opponent=self.opponent,
            latest_first=True,
        )
        versions: set[str] = set()

        def passes(each: StoredHand) -> bool:
            versions.add(each.hand.policy_version)
            return self._passes(each.hand)

        passing = filter(passes, stored)
        found = (
            list(islice(passing, most)) if order == "latest" else heapq.nlargest(most, passing, _SIZE[order])
        )
        if not found:
            require_bot(store, self.bot)
            name = self.opponent
            if name is not None and not next(store.hands(None, decisions=False, opponent=name), None):
                warn(no_such_opponent(store, name, None))
            if versions and not any(version.startswith(self.policy) for version in versions):
                known = printable(", ".join(sorted(filter(None, versions)))) or "not recorded"
                warn(f"no policy version here begins {self.policy!r:.60}; they are {known}")
        return found

    def _passes(self, hand: FinishedHand) -> bool:
        hero = hero_of(hand)
        return (
            hero is not None
            and self.position in (None, hero.position)
            and hand.pot >= self.min_pot
            and (self.max_pot is None or hand.pot <= self.max_pot)
            and self.result in (None, _result(hand.profit))
            and hand.policy_version.startswith(self.policy)
            and (self.cards is None or _holds(hand, self.cards))
        )


class EstimatedRange(msgspec.Struct, frozen=True):
    summary: str
    weights: dict[str, float]
    """Of each of the 169 starting hands, where the likeliest is 1."""

    @classmethod
    def of(cls, chart: RangeChart) -> "EstimatedRange":
        weights = (round(weight / 255, 3) for weight in chart.weights)
        return cls(describe_chart(chart), dict(zip(CLASS_NAMES, weights, strict=True)))


class OpenedHand(NamedTuple):
    hand_id: str
    bot: str
    source: Source
    hand: FinishedHand | None
    """None if its end was never seen, or is still to come."""
    at: float | None
    decisions: tuple[DecisionRecord, ...]

    @property
    def recordings(self) -> Path:
        """As `replay --hand` takes them."""
        return self.source.path.parent if self.source.kind == "store" else self.source.path


def open_hand(path: Path, prefix: str, bot: str | None, warn: Callable[[str], None]) -> OpenedHand:
    """By its id, or by as much of the id's beginning as tells it from the rest. `path` is any source."""
    found = [
        opened for source in find_sources([path]) for opened in _hands_beginning(source, prefix, bot, warn)
    ]
    found = [each for each in found if each.hand_id == prefix] or found
    if not found:
        raise SixmaxError(f"no hand in {path} has an id that begins {prefix!r:.60}")
    if len({(each.hand_id, each.bot) for each in found}) > 1:
        listed = "".join(f"\n  {printable(each.hand_id)} ({each.bot})" for each in found[:_CANDIDATES_NAMED])
        raise SixmaxError(f"{prefix!r:.60} fits several hands: give more of the id, or --bot{listed}")
    if found[1:]:
        # As on both sides of a duel.
        warn(f"This is the hand in {found[0].source.path}. It is also in {found[1].source.path}.")
    return found[0]


def _hands_beginning(
    source: Source, prefix: str, bot: str | None, warn: Callable[[str], None]
) -> list[OpenedHand]:
    def in_store(store: StoreReader) -> list[OpenedHand]:
        found = []
        for hand_id, name in store.hands_beginning(prefix, bot, _CANDIDATES_NAMED):
            stored = next(store.hands(name, decisions=False, hand_id=hand_id), None)
            hand, at = (stored.hand, stored.at) if stored else (None, None)
            found.append(OpenedHand(hand_id, name, source, hand, at, store.decisions(name, hand_id)))
        if not found:
            require_bot(store, bot)
        return found

    if source.kind == "store":
        return look_up(source.path, in_store, warn)
    if source.kind == "recording" and not any(prefix in line for line in read_lines(source.path)):
        return []
    found = []
    for each in HandReader(warn, decisions=True).read([source]):
        if (hand := each.hand).hand_id.startswith(prefix):
            name = hero.name if (hero := hero_of(hand)) else ""
            found.append(OpenedHand(hand.hand_id, name, source, hand, server_time(hand), each.decisions))
    return found


def solvable_streets(opened: OpenedHand) -> dict[Street, list[DecisionSnapshot]]:
    """The bot's turns on each street after the flop that began heads-up."""
    streets: dict[Street, list[DecisionSnapshot]] = {}
    for turn in (record.snapshot for record in opened.decisions):
        folds = any(move.kind == "fold" and move.street == turn.street for move in turn.moves)
        if turn.board and turn.whole and playable(turn) and len(turn.live_opponents) == 1 and not folds:
            streets.setdefault(turn.street, []).append(turn)
    return streets


def require_bot(store: StoreReader, bot: str | None) -> None:
    if bot is not None and not store.latest_hand_ids(bot, 1):
        raise SixmaxError(f"{bot!r:.60} has no hands here; the bots are {', '.join(store.bots()) or 'none'}")


def no_such_opponent(store: StoreReader, name: str, bot: str | None) -> str:
    latest = islice(store.hands(bot, decisions=False, latest_first=True), _HANDS_FOR_HINTS)
    names = {p.name for each in latest for p in each.hand.players if p.seat != each.hand.hero_seat}
    like = " or ".join(map(printable, get_close_matches(name[:100], names)))
    hint = f"did you mean {like}?" if like else "`sixmax opponents` lists them"
    return f"no hand here has an opponent called {name!r:.60}: {hint}"


def hero_of(hand: FinishedHand) -> HandPlayer | None:
    return next((player for player in hand.players if player.seat == hand.hero_seat), None)


def move_letter(move: Move, stack: int | None = None) -> str:
    """In the solver's notation, where no bet is more than the effective `stack`."""
    letters = {"fold": "f", "check": "x", "call": "c"}
    return letters.get(move.kind) or f"b{min(move.total, stack or move.total)}"


def _result(profit: int | None) -> Result:
    return "unpriced" if profit is None else "won" if profit > 0 else "lost" if profit < 0 else "even"


def _holds(hand: FinishedHand, cards: Range) -> bool:
    return hand.hole is not None and len(set(hand.hole).intersection(CARD_NAMES)) == 2 and hand.hole in cards
