"""Reads hand histories in the PHH format (https://phh.readthedocs.io), one TOML table at a time.

pokerkit's own reader loads a whole file and stops at its first bad hand, so it is the second opinion in the
tests and not the reader.
"""

import hashlib
import math
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from sixmax_actors.support.textfile import read_lines
from sixmax_actors.support.toml import parse_toml
from sixmax_poker.rules.betting import Betting, matched
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import POSITIONS_BY_TABLE_SIZE, STREET_BY_BOARD_SIZE, STREETS, MoveKind, Position

MAX_HAND_CHARS = 1_000_000
FORCED = "forced"
"""The comment on an action that the server made for an absent player."""

_MAX_AMOUNT = 1e12
# Venues that hide a stack's size write `inf`.
_BOTTOMLESS = 10**18
# A name with a leading underscore is a user's own field, not the next hand.
_HEADER = re.compile(r"""\s*\[\s*([^\W_][\w-]*|"[^"]*"|'[^']*')\s*\]\s*(#.*)?""")
_CARD = re.compile(r"[2-9TJQKA?][cdhs?]")
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")
_OTHER_VARIANTS = {
    "FT": "fixed-limit hold'em",
    "NS": "short-deck hold'em",
    "PO": "pot-limit Omaha",
    "FO/8": "Omaha high-low",
    "F7S": "seven-card stud",
    "F7S/8": "seven-card stud high-low",
    "FR": "razz",
    "N2L1D": "deuce-to-seven single draw",
    "F2L3D": "deuce-to-seven triple draw",
    "FB": "badugi",
}

_Size = Annotated[float, msgspec.Meta(ge=0, le=_MAX_AMOUNT)]
_Blind = Annotated[float, msgspec.Meta(ge=-_MAX_AMOUNT, le=_MAX_AMOUNT)]
_StartStack = Annotated[float, msgspec.Meta(gt=0)]
_FinalStack = Annotated[float, msgspec.Meta(ge=0)]


class BadHand(ValueError):
    """A hand history that cannot be used. The message says why."""


class _Fields(msgspec.Struct):
    antes: list[_Size]
    blinds_or_straddles: list[_Blind]
    min_bet: _Size
    starting_stacks: Annotated[list[_StartStack], msgspec.Meta(min_length=2, max_length=23)]
    actions: list[str]
    players: list[str] | None = None
    finishing_stacks: list[_FinalStack] | None = None
    venue: str = ""
    table: str | int = ""
    hand: str | int = ""
    hand_id: str = msgspec.field(default="", name="_hand_id")
    """Our own field, which keeps a hand's identity through an export."""


@dataclass(frozen=True)
class PhhHand:
    hand: FinishedHand
    """Seats count from 0. With fractions in the file, amounts are in its smallest unit, such as cents."""
    holes: dict[int, tuple[str, str]]
    """By seat, the hole cards that the file gives, shown at the table or not."""
    net: dict[int, float]
    """By seat and in the file's own unit; empty when it records no finishing stacks."""
    table: dict[str, Any]
    """Every field, as the file has it."""
    scale: int
    """How many of the hand's chips make one of the file's unit."""


@dataclass
class _TableText:
    name: str
    line_number: int
    """Of its header; 0 for the text before any header."""
    lines: list[str] = field(default_factory=list)
    chars: int = 0


def read_phh(path: Path, on_problem: Callable[[str], None]) -> Iterator[PhhHand]:
    """Every good hand in the file. Each other one is told to `on_problem`, with its place."""
    for text in _split_tables(path):
        try:
            if text.chars > MAX_HAND_CHARS:
                raise BadHand(f"it is longer than {MAX_HAND_CHARS:,} characters")
            table = parse_toml("\n".join(text.lines), text.line_number + 1)
            if table or text.name:
                yield parse_history(table, text.name)
        except ValueError as error:
            which = f"hand [{text.name}]" if text.name else "the hand"
            on_problem(f"{path}:{text.line_number or 1}: skipped {which}: {str(error)[:300]}")


def _split_tables(path: Path) -> Iterator[_TableText]:
    text = _TableText("", 0)
    for number, line in enumerate(read_lines(path), 1):
        if header := _HEADER.fullmatch(line):
            yield text
            text = _TableText(header[1], number)
            continue
        text.chars += len(line) + 1
        if text.chars <= MAX_HAND_CHARS:
            text.lines.append(line)
    yield text


def parse_history(table: dict[str, Any], header: str = "") -> PhhHand:
    """`header` is the table's name in a file of many hands."""
    fields = _checked(table)
    actions = [_Action(text) for text in fields.actions]
    scale = _scale(fields, actions)

    def chips(amounts: list[float]) -> list[int]:
        return [round(amount * scale) if amount <= _MAX_AMOUNT else _BOTTOMLESS for amount in amounts]

    stacks, antes = chips(fields.starting_stacks), chips(fields.antes)
    blinds = chips(fields.blinds_or_straddles)
    small_blind, big_blind = sorted(max(blind, 0) for blind in blinds[:2])
    if len(stacks) == 2:
        # Heads-up, PHH lists the forced bets from the small blind but the players from the big.
        antes, blinds = antes[::-1], blinds[::-1]
    betting, cards = _HistoryBetting(stacks, antes, blinds), _Cards()
    for action in actions:
        action.play(betting, cards, scale)
    betting.finish()
    cards.check()

    finals = chips(fields.finishing_stacks or [])
    names = fields.players or [""] * len(stacks)
    players = tuple(
        HandPlayer(
            seat=seat,
            name=unicodedata.normalize("NFC", names[seat]) or f"p{seat + 1}",
            position=position,
            start_stack=stacks[seat],
            final_stack=finals[seat] if finals else None,
            blind=betting.blinds[seat],
            shown=cards.shown.get(seat),
        )
        for seat, position in enumerate(_positions(blinds))
    )
    hand = FinishedHand(
        hand_id=_hand_id(fields, table, "" if cards.holes else header),
        table_id=str(fields.table),
        small_blind=small_blind,
        big_blind=big_blind or max(round(fields.min_bet * scale), 1),
        players=players,
        moves=tuple(betting.moves),
        board=tuple(cards.board),
        pot=betting.pot,
    )
    return PhhHand(hand, cards.holes, dict(_nets(fields)), table, scale)


def _checked(table: dict[str, Any]) -> _Fields:
    variant = table.get("variant")
    if not isinstance(variant, str):
        raise BadHand("it has no `variant`, so it is not a PHH hand")
    if variant != "NT":
        game = _OTHER_VARIANTS.get(variant, "an unknown game")
        raise BadHand(f"it is another poker variant, {game} ({variant}), not no-limit hold'em")
    try:
        fields = msgspec.convert(table, _Fields)
    except msgspec.ValidationError as error:
        raise BadHand(str(error).replace("$.", "")) from None
    size = len(fields.starting_stacks)
    for name in ("antes", "blinds_or_straddles", "players", "finishing_stacks"):
        values = getattr(fields, name)
        if values is not None and len(values) != size:
            raise BadHand(f"`{name}` has {len(values)} entries for {size} players")
    return fields


class _HistoryBetting(Betting):
    """Seats count from 0 in PHH's order, which is the order of play after the flop.

    It checks turns and stacks but not the minimum raise, on which venues differ.
    """

    def __init__(self, stacks: list[int], antes: list[int], blinds: list[int]) -> None:
        """A negative blind is a newcomer's post, which does not move the first turn."""
        super().__init__(stacks)
        seats = range(len(stacks))
        for seat in seats:
            self.post(seat, antes[seat])
        # Antes are in the pot, but count towards no call.
        self.open_street(0)
        self.blinds = [self.post(seat, abs(blinds[seat])) for seat in seats]
        self._live = len(stacks)
        self._waiting = self._seats_after(max(seats, key=lambda seat: (blinds[seat], seat)))

    def act(self, seat: int, kind: MoveKind, added: int, forced: bool) -> None:
        if self._next_to_act(seat) != seat:
            raise BadHand("it is not that player's turn")
        self.record(seat, kind, added, self.owed(seat), forced)
        self._live -= kind == "fold"

    def check_or_call(self, seat: int, forced: bool) -> None:
        owed = self.owed(seat)
        self.act(seat, "call" if owed else "check", owed, forced)

    def raise_to(self, seat: int, total: int, forced: bool) -> None:
        if total <= self.current_bet:
            raise BadHand("it does not top the bet")
        if total > self.bets[seat] + self.stacks[seat]:
            raise BadHand("it is more than the player has")
        self.act(seat, "raise", total - self.bets[seat], forced)
        self._waiting = self._seats_after(seat)
        self._waiting.pop()

    def deal(self, board_size: int) -> None:
        """A flop may come card by card, and nobody has a turn until it is whole."""
        if board_size > 5:
            raise BadHand(f"it makes a board of {board_size} cards")
        self._close_street()
        if board_size in STREET_BY_BOARD_SIZE:
            self.open_street(STREETS.index(STREET_BY_BOARD_SIZE[board_size]))
            self._waiting = self._seats_after(-1)

    def finish(self) -> None:
        if self._live > 1 and (STREETS[self.street] != "river" or self._next_to_act() is not None):
            raise BadHand("its actions stop before the hand is over")
        self._close_street()

    def _seats_after(self, seat: int) -> deque[int]:
        seats = deque(range(len(self.stacks)))
        seats.rotate(-seat - 1)
        return seats

    def _next_to_act(self, volunteer: int | None = None) -> int | None:
        """Venues differ on whether to ask a player whom nobody can bet against, so that one may volunteer."""
        while self._waiting and self._live > 1:
            seat = self._waiting.popleft()
            able = self.stacks[seat] and not self.folded[seat]
            if able and (seat == volunteer or self.opponent_can_exceed(seat, self.bets[seat])):
                return seat
        return None

    def _close_street(self) -> None:
        if (seat := self._next_to_act()) is not None:
            raise BadHand(f"p{seat + 1} has yet to act")
        if uncalled := sum(self.bets) - sum(matched(self.bets)):
            self.pay(self.bets.index(max(self.bets)), -uncalled)


class _Cards:
    def __init__(self) -> None:
        self.holes: dict[int, tuple[str, str]] = {}
        self.shown: dict[int, tuple[str, str]] = {}
        self.board: list[str] = []
        self._first_cards: dict[int, str] = {}

    def deal(self, seat: int, text: str) -> None:
        """A player's two cards may come in one action or in two."""
        text = self._first_cards.pop(seat, "") + text
        cards = _split_cards(text)
        if len(cards) == 1:
            self._first_cards[seat] = text
            return
        if len(cards) != 2:
            raise BadHand("hold'em has two hole cards")
        if "?" not in text:
            if set(self.holes.get(seat, cards)) != set(cards):
                raise BadHand("the player was dealt other cards")
            self.holes[seat] = (cards[0], cards[1])

    def show(self, seat: int, text: str) -> None:
        """A dash shows the cards that were dealt. One card alone tells too little to keep."""
        if text != "-" and len(_split_cards(text)) != 1:
            self.deal(seat, text)
        if seat in self.holes and (text == "-" or (len(text) == 4 and "?" not in text)):
            self.shown[seat] = self.holes[seat]

    def check(self) -> None:
        if self._first_cards:
            raise BadHand(f"p{min(self._first_cards) + 1} is dealt only one hole card")
        seen = [card for cards in (*self.holes.values(), self.board) for card in cards if "?" not in card]
        if len(set(seen)) < len(seen):
            raise BadHand(f"{max(seen, key=seen.count)} is dealt twice")


class _Action:
    def __init__(self, text: str) -> None:
        self.text = text
        words, _, comment = text.partition("#")
        self.words = words.split()
        self.forced = comment.strip() == FORCED
        self.amount = self._amount() if len(self.words) == 3 and self.words[1] == "cbr" else 0.0

    def _amount(self) -> float:
        try:
            amount = float(_THOUSANDS.sub("", self.words[2]))
        except ValueError:
            amount = math.nan
        if not 0 < amount <= _MAX_AMOUNT:
            raise BadHand(f"action {self.text!r}: that is not an amount")
        return amount

    def play(self, betting: _HistoryBetting, cards: _Cards, scale: int) -> None:
        try:
            match self.words:
                case "d", "dh", player, hole:
                    cards.deal(_seat(player, betting), hole)
                case player, "f":
                    betting.act(_seat(player, betting), "fold", 0, self.forced)
                case player, "cc":
                    betting.check_or_call(_seat(player, betting), self.forced)
                case player, "cbr", _:
                    betting.raise_to(_seat(player, betting), round(self.amount * scale), self.forced)
                case "d", "db", board:
                    cards.board += _split_cards(board)
                    betting.deal(len(cards.board))
                case player, "sm", hole:
                    cards.show(_seat(player, betting), hole)
                case (_, "sm") | ():
                    pass
                case _:
                    raise BadHand("hold'em has no such action")
        except BadHand as error:
            raise BadHand(f"action {self.text!r}: {error}") from None


def _seat(player: str, betting: Betting) -> int:
    number = int(player[1:]) if player[0] == "p" and player[1:].isdecimal() else 0
    if not 1 <= number <= len(betting.stacks):
        raise BadHand(f"there is no player {player}")
    return number - 1


def _split_cards(text: str) -> list[str]:
    cards = _CARD.findall(text)
    if 2 * len(cards) != len(text):
        raise BadHand("those are not cards")
    return cards


def _scale(fields: _Fields, actions: list[_Action]) -> int:
    """What makes every amount whole: 1 for chips, 100 for cents, more for a cryptocurrency."""
    amounts = (
        *fields.starting_stacks,
        *fields.antes,
        *fields.blinds_or_straddles,
        *(fields.finishing_stacks or ()),
    )
    fractions = [a for a in (*amounts, *(action.amount for action in actions)) if a % 1 > 0]
    if not fractions:
        return 1
    return 100 if all(round(amount, 2) == round(amount, 8) for amount in fractions) else 10**8


def _positions(blinds: list[int]) -> tuple[Position, ...]:
    """At a table of more than six, every extra seat counts as under the gun."""
    if len(blinds) == 2:
        return ("SB", "BB") if blinds[0] <= 0 < blinds[1] else ("BB", "SB")
    # A lone blind is the big one, as at a table whose small blind's seat is empty.
    lone_blind = blinds[1] <= 0 < blinds[0]
    size, six = len(blinds) + lone_blind, POSITIONS_BY_TABLE_SIZE[6]
    return (POSITIONS_BY_TABLE_SIZE.get(size) or six[:2] + six[2:3] * (size - 5) + six[3:])[lone_blind:]


def _hand_id(fields: _Fields, table: dict[str, Any], header: str) -> str:
    """`header` tells apart hands that have no number and look alike, as those with hidden cards can."""
    if fields.hand_id:
        return fields.hand_id
    if fields.venue and fields.table != "" and fields.hand != "":
        return f"{fields.venue}/{fields.table}/{fields.hand}"
    # Any other number may start again in every match, so the deal and the occasion are part of the id.
    occasion = [table.get(name) for name in ("event", "year", "month", "day", "time")]
    deal = repr((fields.starting_stacks, fields.actions, occasion)).encode()
    number = header if fields.hand == "" else fields.hand
    return f"{fields.table}/{number}/{hashlib.blake2b(deal, digest_size=6).hexdigest()}"


def _nets(fields: _Fields) -> Iterator[tuple[int, float]]:
    for seat, final in enumerate(fields.finishing_stacks or ()):
        if math.isfinite(net := final - fields.starting_stacks[seat]):
            yield seat, net
