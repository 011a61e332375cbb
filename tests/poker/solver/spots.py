"""Heads-up turns of a policy, and the jobs that solve them."""

from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_schemas.decision import DecisionSnapshot, Player
from sixmax_schemas.equity import RangeSpec
from sixmax_schemas.poker import STREET_BY_BOARD_SIZE, Move
from sixmax_schemas.reads import ReadsRequest
from sixmax_schemas.solve import SolveJob, SolveSettings

RIVER = ("Ks", "7d", "2c", "9h", "4s")


def turn_after(*totals, hole=("Qh", "Qd"), board=RIVER, stacks=(1000, 1000)):
    """Both have put in 50, and then made these street totals in turn, with 0 for a check."""
    street, bets, hero = STREET_BY_BOARD_SIZE[len(board)], [0, 0], len(totals) % 2
    moves = [Move(1, "preflop", "raise", 40, 50, 10, 30), Move(0, "preflop", "call", 30, 50, 30, 70)]
    for place, total in enumerate(totals):
        seat, kind = place % 2, "raise" if total else "check"
        moves.append(
            Move(seat, street, kind, total - bets[seat], total, max(bets) - bets[seat], 100 + sum(bets))
        )
        bets[seat] = total
    players = tuple(
        Player(s, f"p{s}", ("BB", "SB")[s], stacks[s] - bets[s], bets[s], 50 + bets[s], False) for s in (0, 1)
    )
    return DecisionSnapshot(
        hand_id="",
        turn_token="",
        street=street,
        hole=hole,
        board=board,
        pot=100 + sum(bets),
        stack=players[hero].stack,
        bet=bets[hero],
        to_call=min(max(bets), stacks[hero]) - bets[hero],
        opponents=1,
        seat=hero,
        position=players[hero].position,
        legal=("fold", "call" if max(bets) else "check", "raise", "all_in"),
        min_raise=max(2 * max(bets), 20),
        max_raise=stacks[hero],
        big_blind=20,
        players=players,
        moves=tuple(moves),
    )


def job_for(snapshot, hero=None, opponent=None, **settings):
    read = OpponentModel().reads(ReadsRequest(snapshot=snapshot)).opponents[0]
    hero, opponent = (hands and RangeSpec(hands) for hands in (hero, opponent))
    return SolveJob(
        snapshot=snapshot, read=read, hero=hero, opponent=opponent, settings=SolveSettings(**settings)
    )
