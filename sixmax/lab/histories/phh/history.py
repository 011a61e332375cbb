"""One PHH hand history, as a `FinishedHand`."""

import hashlib
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from sixmax.lab.histories.phh.betting import BadHand, Betting
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import POSITIONS_BY_TABLE_SIZE, Position

FORCED = "forced"
"""The comment on an action that the server made for an absent player."""

_MAX_AMOUNT = 1e12
# Venues that hide a stack's size write `inf`.
_BOTTOMLESS = 10**18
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


@dataclass(frozen=True)
class PhhHand:
    hand: FinishedHand
    """Seats count from 0. With fractions in the file, amounts are in its smallest unit, such as cents."""
    holes: dict[int, tuple[str, str]]
    """By seat, the hole cards that the file gives, shown at the table or not."""
    net: dict[int, float]
    """By seat and in the file's own unit; empty when it records no finishing stacks."""


def parse_history(table: dict[str, Any]) -> PhhHand:
    fields = _checked(table)
    actions = [_Action(text) for text in fields.actions]
    scale = _scale(fields, actions)

    def chips(amounts: list[float]) -> list[int]:
        return [round(amount * scale) if amount <= _MAX_AMOUNT else _BOTTOMLESS for amount in amounts]

    stacks, antes = chips(fields.starting_stacks), chips(fields.antes)
    blinds = chips(fields.blinds_or_straddles)
    small_blind, big_blind = sorted(map(abs, blinds[:2]))
    if len(stacks) == 2:
        # Heads-up, PHH lists the forced bets from the small blind but the players from the big.
        antes, blinds = antes[::-1], blinds[::-1]
    betting, cards = Betting(stacks, antes, blinds), _Cards()
    for action in actions:
        action.play(betting, cards, scale)
    betting.finish()
    cards.check(betting.board)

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
        for seat, position in enumerate(_positions(len(stacks)))
    )
    hand = FinishedHand(
        hand_id=_hand_id(fields),
        table_id=str(fields.table),
        small_blind=small_blind,
        big_blind=big_blind or max(round(fields.min_bet * scale), 1),
        players=players,
        moves=tuple(betting.moves),
        board=tuple(betting.board),
        pot=betting.pot,
    )
    return PhhHand(hand, cards.holes, dict(_nets(fields)))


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


class _Cards:
    def __init__(self) -> None:
        self.holes: dict[int, tuple[str, str]] = {}
        self.shown: dict[int, tuple[str, str]] = {}

    def deal(self, seat: int, text: str) -> None:
        cards = _split_cards(text)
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

    def check(self, board: list[str]) -> None:
        seen = [card for hole in self.holes.values() for card in hole] + [c for c in board if "?" not in c]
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

    def play(self, betting: Betting, cards: _Cards, scale: int) -> None:
        try:
            match self.words:
                case "d", "dh", player, hole:
                    cards.deal(_seat(player, betting), hole)
                case player, "f":
                    betting.fold(_seat(player, betting), self.forced)
                case player, "cc":
                    betting.check_or_call(_seat(player, betting), self.forced)
                case player, "cbr", _:
                    betting.raise_to(_seat(player, betting), round(self.amount * scale), self.forced)
                case "d", "db", board:
                    betting.deal(_split_cards(board))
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
    amounts = (*fields.starting_stacks, *fields.antes, *fields.blinds_or_straddles)
    fractions = [a for a in (*amounts, *(action.amount for action in actions)) if a % 1 > 0]
    if not fractions:
        return 1
    return 100 if all(round(amount, 2) == round(amount, 8) for amount in fractions) else 10**8


def _positions(size: int) -> tuple[Position, ...]:
    """At a table of more than six, every extra seat counts as under the gun."""
    if size in POSITIONS_BY_TABLE_SIZE:
        return POSITIONS_BY_TABLE_SIZE[size]
    six = POSITIONS_BY_TABLE_SIZE[6]
    return six[:2] + six[2:3] * (size - 5) + six[3:]


def _hand_id(fields: _Fields) -> str:
    if fields.hand_id:
        return fields.hand_id
    if fields.venue and fields.hand != "":
        return f"{fields.venue}/{fields.table}/{fields.hand}"
    # Without a venue, a number may start again in every file, so the deal helps to tell hands apart.
    deal = repr((fields.starting_stacks, fields.actions)).encode()
    return f"{fields.table}/{fields.hand}/{hashlib.blake2b(deal, digest_size=6).hexdigest()}"


def _nets(fields: _Fields) -> Iterator[tuple[int, float]]:
    for seat, final in enumerate(fields.finishing_stacks or ()):
        if math.isfinite(net := final - fields.starting_stacks[seat]):
            yield seat, net
