"""Hands from wherever they are kept: PHH files, recordings, data folders, and folders of those."""

import hashlib
import logging
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec.structs import asdict, replace

from sixmax.lab.histories.phh import read_phh
from sixmax_actors.connection.table.tracker import Table
from sixmax_actors.connection.wire import MalformedFrame, UnknownFrame, decode_frame
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.recording import read_recording
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_actors.support.textfile import read_lines
from sixmax_schemas.decision import DecisionIntent, DecisionRecord, DecisionSnapshot
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.recording import Header, RecordedFrame, SentAction

Kind = Literal["phh", "recording", "store"]
_KINDS: dict[str, Kind] = {".phh": "phh", ".phhs": "phh", ".jsonl": "recording"}

log = logging.getLogger(__name__)


class Source(NamedTuple):
    path: Path
    kind: Kind


class SourcedHand(NamedTuple):
    hand: FinishedHand
    net: dict[int, float]
    """By seat, where known, in the source's own unit."""
    phh_table: dict[str, Any] | None = None
    """Every field of a hand that came from a PHH file."""
    decisions: tuple[DecisionRecord, ...] = ()
    holes: dict[int, tuple[str, str]] | None = None
    """By seat, the hole cards that a PHH file gives, shown at the table or not."""
    scale: int = 1
    """How many of the hand's chips make one of the source's unit."""


def find_sources(paths: Iterable[Path]) -> list[Source]:
    sources: list[Source] = []
    for path in paths:
        try:
            found = list(_sources_in(path, set())) if path.is_dir() else [Source(path, _kind_of(path))]
        except OSError as error:
            raise SixmaxError(f"cannot read {error.filename or path}: {error.strerror}") from None
        if not found:
            raise SixmaxError(f"{path} holds no .phh, .phhs or .jsonl file, and is not a data folder")
        sources += found
    return sources


def one_side(path: Path, warn: Callable[[str], None]) -> Path:
    """Side A of a recorded duel, whose two sides are different policies on the same deals."""
    if not all(any(path.glob(f"{side}/*.jsonl")) for side in "ab"):
        return path
    warn(f"{path} is a duel, so only side A is read. For the other side, give {path / 'b'}.")
    return path / "a"


def _sources_in(folder: Path, visited: set[Path]) -> Iterator[Source]:
    # A link may lead back to a folder above it.
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    data = DataDir(folder)
    if data.store.is_file():
        yield Source(data.store, "store")
    for path in sorted(folder.iterdir()):
        # Hidden files include the `._name` shadows that macOS leaves in archives.
        if path.name.startswith("."):
            continue
        if not path.is_dir():
            if kind := _KINDS.get(path.suffix.lower()):
                yield Source(path, kind)
        elif not (data.store.is_file() and path.name == data.recordings.name):
            # The store holds every hand of its recordings, and is quicker to read.
            yield from _sources_in(path, visited)


def _kind_of(path: Path) -> Kind:
    if not path.exists():
        raise SixmaxError(f"cannot read {path}: there is no such file or folder")
    if path.suffix.lower() == ".db":
        return "store"
    if kind := _KINDS.get(path.suffix.lower()):
        return kind
    if not path.is_file():
        raise SixmaxError(f"{path} is not a regular file: save it as one first")
    openings = (line.strip().lstrip("[ ") for line in read_lines(path))
    return "recording" if next(filter(None, openings), "").startswith("{") else "phh"


def hand_key(hand: FinishedHand) -> bytes:
    """The same for a hand in a store, a recording and an export, whichever bot saw it.

    Ids can repeat between venues or runs, and a duplicate match deals a hand again with the seats swapped.
    """
    names = {player.seat: player.name for player in hand.players}
    folds = [(names.get(move.seat), move.street) for move in hand.moves if move.kind == "fold"]
    story = (hand.hand_id, list(names.values()), folds, hand.board, hand.whole)
    return hashlib.blake2b(repr(story).encode(), digest_size=12).digest()


class HandReader:
    """Gives each hand once, however many files hold it. Bad hands are told to `on_problem`."""

    def __init__(self, on_problem: Callable[[str], None], *, decisions: bool = False) -> None:
        self._decisions = decisions
        self.repeats = 0
        self._on_problem = on_problem
        self._seen: set[bytes] = set()

    def read(self, sources: Sequence[Source], bot: str | None = None) -> Iterator[SourcedHand]:
        """One bad file among several is only a problem. `bot` picks one bot's hands out of a store."""
        for source in sources:
            before = len(self._seen) + self.repeats
            try:
                yield from filter(self._is_new, self._hands(source, bot))
                if len(sources) > 1 and len(self._seen) + self.repeats == before:
                    self._on_problem(f"{source.path} holds no finished hand")
            except SixmaxError as error:
                if len(sources) == 1:
                    raise
                self._on_problem(str(error))

    def _is_new(self, found: SourcedHand) -> bool:
        key = hand_key(found.hand)
        if key in self._seen:
            self.repeats += 1
            return False
        self._seen.add(key)
        return True

    def _hands(self, source: Source, bot: str | None) -> Iterator[SourcedHand]:
        if source.kind == "phh":
            for history in read_phh(source.path, self._on_problem):
                yield SourcedHand(
                    history.hand, history.net, history.table, scale=history.scale, holes=history.holes
                )
        elif source.kind == "recording":
            yield from self._recorded_hands(source.path)
        else:
            with StoreReader(source.path, self._on_problem) as store:
                if bot is not None and bot not in store.bots():
                    raise SixmaxError(f"no bot is named {bot}; the store has: {', '.join(store.bots())}")
                yield from (
                    _sourced(s.hand, s.decisions) for s in store.hands(bot, decisions=self._decisions)
                )

    def _recorded_hands(self, path: Path) -> Iterator[SourcedHand]:
        table = Table()
        turns: dict[str, DecisionSnapshot] = {}
        sent: dict[str, SentAction] = {}
        for line in read_recording(path, self._on_problem):
            if isinstance(line, Header):
                table = Table(line.seed, line.reads.hands_seen, line.opened, line.finished)
            elif isinstance(line, SentAction):
                sent[line.turn_token] = line
            elif isinstance(line, RecordedFrame):
                try:
                    with suppress(UnknownFrame):
                        for fact in table.apply(decode_frame(line.text)):
                            if isinstance(fact, FinishedHand):
                                yield _sourced(fact, tuple(_recorded_decisions(fact, turns.values(), sent)))
                                turns, sent = {}, {}
                            elif self._decisions:
                                turns[fact.turn_token] = fact
                except MalformedFrame as error:
                    self._on_problem(f"{path}:{line.line}: {error}; skipped")


def _recorded_decisions(
    hand: FinishedHand, turns: Iterable[DecisionSnapshot], sent: dict[str, SentAction]
) -> Iterator[DecisionRecord]:
    """Bare frames do not say what was sent, so there it is the hero's next move."""
    for turn in turns:
        if turn.hand_id != hand.hand_id:
            continue
        move = next(iter(hand.moves[len(turn.moves) :]), None)
        if own := sent.get(turn.turn_token):
            intent = own.intent or DecisionIntent(own.action, own.amount)
        elif turn.whole and move and move.seat == turn.seat and not move.forced:
            action = move.kind if move.kind in turn.legal else "all_in"
            intent = DecisionIntent(action, move.total if action == "raise" else None)
        else:
            continue
        yield DecisionRecord(
            snapshot=turn,
            intent=intent,
            action=(own or intent).action,
            amount=(own or intent).amount,
            rung=own.rung if own else "policy",
            policy_version=own.policy_version if own else "",
        )


def _sourced(hand: FinishedHand, decisions: tuple[DecisionRecord, ...]) -> SourcedHand:
    if not all(player.name.isascii() for player in hand.players):
        # As in PHH, so that an accent spelt either way is one player.
        players = (replace(p, name=unicodedata.normalize("NFC", p.name)) for p in hand.players)
        hand = replace(hand, players=tuple(players))
    net: dict[int, float] = {
        player.seat: player.final_stack - player.start_stack
        for player in hand.players
        if player.final_stack is not None and player.start_stack is not None
    }
    return SourcedHand(hand, net, decisions=decisions)


class PlayedHand(FinishedHand, frozen=True, kw_only=True):
    decisions: tuple[DecisionRecord, ...]
    """The hero's, in order. A bot's recording lacks their reasons and options, and a PHH file has none."""
    net: dict[int, float]
    """By seat, where known, in the source's own unit."""


def read_hands(*sources: str | os.PathLike[str], bot: str | None = None) -> Iterator[PlayedHand]:
    """Each hand once, from data folders, recordings, PHH files and folders of those. Bad hands are logged.

    `bot` picks one bot's hands out of a data folder.
    """
    if not sources:
        raise SixmaxError("name a data folder, a recording or a PHH file to read")
    found = find_sources(Path(source).expanduser() for source in sources)
    return (
        PlayedHand(**asdict(each.hand), decisions=each.decisions, net=each.net)
        for each in HandReader(log.warning, decisions=True).read(found, bot)
    )
