"""A turn made to order, to try a policy on. It is dealt by the arena's rules, and read as in play."""

import re
from collections.abc import Iterable

from sixmax.simulator.rules import BIG_BLIND, BOARD_SIZES, SEATS, Deal, Hand, IllegalAction
from sixmax.simulator.view import SeatView
from sixmax_actors.connection.table.tracker import Table
from sixmax_poker.cards.deck import parse_cards, require_distinct
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.frames import ListedPlayer
from sixmax_schemas.poker import POSITIONS_BY_TABLE_SIZE, STREETS, Action

# By seat, with the button last.
_POSITIONS = POSITIONS_BY_TABLE_SIZE[SEATS]
_MOVE = re.compile(
    rf"(?P<seat>{'|'.join(_POSITIONS)}):? (?:(?P<plain>fold|check|call|limp)s?"
    r"|(?:is |goes )?all[-_ ]?in|shoves?|jams?"
    r"|(?:(?:re-?)?raise|open|lead|(?:[3-6c]-?)?bet)s?(?: to)?"
    r" (?:(?P<pot>pot)|\$?(?P<size>\d{1,9}(?:\.\d{1,9})?) ?(?P<unit>bb|x|% ?(?:pot)?)?))",
    re.IGNORECASE,
)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_PLAIN: dict[str, Action] = {"fold": "fold", "check": "check", "call": "call", "limp": "call"}
_DEEPEST_BB = 1_000_000


def spot(
    hole: str | Iterable[str],
    position: str,
    moves: str = "",
    board: str | Iterable[str] = "",
    *,
    stack_bb: float = 100,
    seed: int = 0,
) -> DecisionSnapshot:
    """The hero's next turn on the board's street, after `moves`, at six seats with blinds of 10 and 20.

    A slash ends a street's moves. Whoever is passed over checks, or else folds.

    >>> spot("AhKd", "BTN", "BTN raise 50, BB call / BB bet 60", "Kc7d2s").pot
    170
    """
    held, shared = parse_cards(hole), parse_cards(board)
    require_distinct(held + shared)
    if len(held) != 2 or len(shared) not in BOARD_SIZES:
        raise SixmaxError("a spot has two hole cards, and a board of three to five cards or none")
    if not 1 < stack_bb <= _DEEPEST_BB:
        raise SixmaxError(f"stack_bb must be above 1 and at most {_DEEPEST_BB:,}, not {stack_bb}")
    hero, street = _seat_of(position), BOARD_SIZES.index(len(shared))
    waiting = [
        (at, _read_move(" ".join(move.split())))
        for at, line in enumerate(_THOUSANDS.sub("", moves).split("/"))
        for move in line.split(",")
        if move.strip()
    ][::-1]
    if waiting and waiting[0][0] > street:
        shown = f"ends on the {STREETS[street]}" if street else "is empty"
        raise SixmaxError(f"{waiting[0][1].string!r:.40} is on a later street, but the board {shown}")

    unseen = (card for card in range(52) if card not in held + shared)
    holes = tuple(
        (held[0], held[1]) if seat == hero else (next(unseen), next(unseen)) for seat in range(SEATS)
    )
    hand = Hand([round(stack_bb * BIG_BLIND)] * SEATS, SEATS - 1, Deal(holes, (*shared, *unseen)[:5]))
    view = SeatView(hand, hero, [ListedPlayer(*seated) for seated in enumerate(_POSITIONS)], "spot", "spot")
    frames = view.opening()
    while waiting or (hand.actor, hand.street) != (hero, street):
        if hand.actor is None or hand.street > (waiting[-1][0] if waiting else street):
            where = f" on the {STREETS[street]}" if street else ""
            what = f"{waiting[-1][1].string!r:.40}" if waiting else f"a turn of {position}'s{where}"
            seat = _seat_of(waiting[-1][1]["seat"]) if waiting else hero
            why = f"{_POSITIONS[seat]} has folded" if hand.folded[seat] else "the betting is over"
            raise SixmaxError(f"{why} before {what}, since whoever is not named checks or folds")
        _play_next(hand, waiting)
        frames += view.acted() + view.dealt()
    table = Table(seed)
    facts = [fact for frame in frames + view.prompt("spot") for fact in table.apply(frame)]
    return next(fact for fact in facts if isinstance(fact, DecisionSnapshot))


def _seat_of(position: str) -> int:
    if position.upper() not in _POSITIONS:
        raise SixmaxError(f"{position!r:.20} is not a position: name one of {', '.join(_POSITIONS)}")
    return _POSITIONS.index(position.upper())


def _read_move(text: str) -> re.Match[str]:
    if move := _MOVE.fullmatch(text):
        return move
    raise SixmaxError(
        f"cannot read the move {text!r:.40}: write a position ({', '.join(_POSITIONS)}), an action, "
        "and a size for a bet or raise, as in 'CO raise 50, BB call'"
    )


def _play_next(hand: Hand, waiting: list[tuple[int, re.Match[str]]]) -> None:
    """The last of `waiting`, if its turn has come."""
    action: Action = "fold" if hand.to_call else "check"
    amount, text = None, ""
    if waiting:
        street, move = waiting[-1]
        if (street, _seat_of(move["seat"])) == (hand.street, hand.actor):
            text = waiting.pop()[1].string
            if move["pot"]:
                action, amount = "raise", _total(hand, 100, "%")
            elif move["size"]:
                action, amount = "raise", _total(hand, float(move["size"]), (move["unit"] or "").lower())
            else:
                action = _PLAIN[move["plain"].lower()] if move["plain"] else "all_in"
    try:
        hand.act(action, amount)
    except IllegalAction as error:
        raise SixmaxError(f"{text!r} cannot be played: {error}") from None


def _total(hand: Hand, size: float, unit: str) -> int:
    """A percentage is of the pot after a call, and comes on top of the call."""
    if unit.startswith("%"):
        return hand.current_bet + round(size / 100 * (hand.pot + hand.to_call))
    return round(size * {"": 1, "bb": BIG_BLIND, "x": hand.current_bet or hand.pot}[unit])
