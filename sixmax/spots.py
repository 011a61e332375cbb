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
from sixmax_schemas.poker import ACTIONS, POSITIONS_BY_TABLE_SIZE, STREETS, Action

# By seat, with the button last.
_POSITIONS = POSITIONS_BY_TABLE_SIZE[SEATS]
_MOVE = re.compile(
    rf"({'|'.join(_POSITIONS)}) (fold|check|call|all_in|(?:raise|bet) \d{{1,9}})", re.IGNORECASE
)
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
    if position.upper() not in _POSITIONS:
        raise SixmaxError(f"{position!r:.20} is not a position: name one of {', '.join(_POSITIONS)}")
    if not 1 < stack_bb <= _DEEPEST_BB:
        raise SixmaxError(f"stack_bb must be above 1 and at most {_DEEPEST_BB:,}, not {stack_bb}")
    hero, street = _POSITIONS.index(position.upper()), BOARD_SIZES.index(len(shared))
    waiting = [
        (at, " ".join(move.split()))
        for at, line in enumerate(moves.split("/"))
        for move in line.split(",")
        if move.strip()
    ][::-1]

    unseen = (card for card in range(52) if card not in held + shared)
    holes = tuple(
        (held[0], held[1]) if seat == hero else (next(unseen), next(unseen)) for seat in range(SEATS)
    )
    hand = Hand([round(stack_bb * BIG_BLIND)] * SEATS, SEATS - 1, Deal(holes, (*shared, *unseen)[:5]))
    view = SeatView(hand, hero, [ListedPlayer(*seated) for seated in enumerate(_POSITIONS)], "spot", "spot")
    frames = view.opening()
    while waiting or (hand.actor, hand.street) != (hero, street):
        if hand.actor is None or hand.street > (waiting[-1][0] if waiting else street):
            what = (
                f"{waiting[-1][1]!r:.40}" if waiting else f"a turn of {position}'s on the {STREETS[street]}"
            )
            raise SixmaxError(f"the betting is over before {what}")
        _play_next(hand, waiting)
        frames += view.acted() + view.dealt()
    table = Table(seed)
    facts = [fact for frame in frames + view.prompt("spot") for fact in table.apply(frame)]
    return next(fact for fact in facts if isinstance(fact, DecisionSnapshot))


def _play_next(hand: Hand, waiting: list[tuple[int, str]]) -> None:
    """The last of `waiting`, if its turn has come."""
    action: Action = "fold" if hand.to_call else "check"
    amount, text = "", ""
    if waiting:
        street, text = waiting[-1]
        if not (move := _MOVE.fullmatch(text)):
            raise SixmaxError(f"cannot read the move {text!r:.40}: write them as in 'CO raise 50, BB call'")
        if (street, _POSITIONS.index(move[1].upper())) == (hand.street, hand.actor):
            word, _, amount = move[2].lower().replace("bet", "raise").partition(" ")
            action = ACTIONS[ACTIONS.index(word)]
            waiting.pop()
    try:
        hand.act(action, int(amount) if amount else None)
    except IllegalAction as error:
        raise SixmaxError(f"{text!r} cannot be played: {error}") from None
