"""A small made-up hand, played at start-up so that every kernel is loaded before the first real turn."""

from sixmax_schemas.decision import DecisionSnapshot, Player
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import STREET_BY_BOARD_SIZE, Move

_BOARD = ("7d", "Ts", "2c")
_LIMP = Move(1, "preflop", "call", added=10, total=20, to_call=10, pot_before=30)


def warm_up_turn(board: tuple[str, ...] = _BOARD) -> DecisionSnapshot:
    bet = 0 if board else 20
    return DecisionSnapshot(
        hand_id="",
        turn_token="",
        street=STREET_BY_BOARD_SIZE[len(board)],
        hole=("Ah", "Kd"),
        board=board,
        pot=40,
        stack=980,
        bet=bet,
        to_call=0,
        opponents=1,
        seat=0,
        position="BB",
        legal=("fold", "check", "raise", "all_in"),
        min_raise=bet + 20,
        max_raise=bet + 980,
        big_blind=20,
        players=(Player(0, "a", "BB", 980, bet, 20, False), Player(1, "b", "SB", 980, bet, 20, False)),
        moves=(_LIMP,),
    )


def warm_up_hand() -> FinishedHand:
    """It reaches a showdown, from which the most is learned."""
    players = (
        HandPlayer(0, "a", "BB", 1000, 1020, 20),
        HandPlayer(1, "b", "SB", 1000, 980, 10, shown=("Qs", "Jc")),
    )
    return FinishedHand(
        hand_id="",
        small_blind=10,
        big_blind=20,
        players=players,
        moves=(_LIMP,),
        board=(*_BOARD, "9h", "3s"),
        pot=40,
        hero_seat=0,
        hole=("Ah", "Kd"),
    )
