"""Turns to put to a policy: one made to order, and many from random play on the arena's rules."""

from functools import cache
from random import Random

from msgspec.structs import replace

from sixmax.simulator.rules import Hand, shuffle
from sixmax.simulator.view import SeatView
from sixmax_actors.connection.table.tracker import Table
from sixmax_actors.equity.jobs import run_job
from sixmax_actors.policy.driver import decide
from sixmax_schemas.decision import DecisionSnapshot, Player
from sixmax_schemas.equity import EquityJob, EquityResult, RangeSpec
from sixmax_schemas.frames import ListedPlayer
from sixmax_schemas.poker import STREET_BY_BOARD_SIZE
from sixmax_schemas.reads import OpponentRead, Reads
from sixmax_schemas.search import SearchJob


def spot(hole="AhKd", board="", pot=100, to_call=0, stack=2000, their_stack=2000, their_bet=None, **changes):
    """Heads-up on the button. `pot` includes the opponent's bet."""
    cards = tuple(board[i : i + 2] for i in range(0, len(board), 2))
    bet = to_call if their_bet is None else their_bet
    can_raise = stack >= 2 * to_call
    snapshot = DecisionSnapshot(
        hand_id="hand",
        turn_token="token",
        street=STREET_BY_BOARD_SIZE[len(cards)],
        hole=(hole[:2], hole[2:]),
        board=cards,
        pot=pot,
        stack=stack,
        bet=0,
        to_call=to_call,
        opponents=1,
        seat=1,
        position="BTN",
        legal=("fold", "call" if to_call else "check", *["raise"] * can_raise, "all_in"),
        min_raise=max(20, 2 * to_call) if can_raise else None,
        max_raise=stack if can_raise else None,
        big_blind=20,
        players=(
            Player(0, "villain", "BB", their_stack, bet, bet, False),
            Player(1, "hero", "BTN", stack, 0, 0, False),
        ),
        moves=(),
    )
    return replace(snapshot, **changes)


def facing_all_ins(hole, board, *stakes, dead=100):
    """On the button with 2,000 chips, after each opponent has gone all in for their stake."""
    seats = zip((0, 2, 3, 4, 5), ("SB", "BB", "UTG", "HJ", "CO"), stakes, strict=False)
    players = [Player(seat, f"p{seat}", at, 0, stake, stake, False) for seat, at, stake in seats]
    players.append(Player(1, "hero", "BTN", 2000, 0, 0, False))
    changes = {"players": tuple(players), "opponents": len(stakes), "whole": False}
    return spot(hole, board, pot=dead + sum(stakes), to_call=min(max(stakes), 2000), **changes)


def answers(equity=None):
    """Gives every opponent a random hand, and the hero this equity, or else the true one."""

    def answer(request):
        if not isinstance(request, EquityJob):
            rates = dict.fromkeys(
                ("hands", "vpip", "pfr", "three_bet", "aggression", "fold_to_bet", "showdown"), 0.0
            )
            live = request.snapshot.live_opponents
            return Reads(tuple(OpponentRead(seat=p.seat, range=RangeSpec("random"), **rates) for p in live))
        if equity is None:
            return run_job(request, lambda: False)
        return EquityResult(
            equity=equity, trials=request.trials, stderr=0, range_name="", stopped_by="trials", elapsed_s=0
        )

    return answer


def without_search(answer, request):
    if isinstance(request, SearchJob):
        raise TimeoutError
    return answer(request)


def intent_of(policy, snapshot, equity=None):
    decided = decide(policy, "v", snapshot, answers(equity))
    assert (decided.error, decided.violations) == ("", ())
    return decided.intent


def random_hand_frames(rng, hand_id="hand"):
    """What seat 0 sees of one hand of random play, with 2 to 6 players and stacks from 5 chips up."""
    seats = [0, *rng.sample(range(1, 6), rng.randint(1, 5))]
    stacks = [rng.choice([5, 35, 130, 900, 2000, 300_000]) if seat in seats else 0 for seat in range(6)]
    hand = Hand(stacks, rng.choice(seats), shuffle(rng))
    view = SeatView(hand, 0, [ListedPlayer(seat, f"player{seat}") for seat in seats], "table", hand_id)
    yield from view.opening() + view.dealt()
    while hand.actor is not None:
        if hand.actor == 0:
            yield from view.prompt(f"{hand_id}-{len(hand.moves)}")
        weights = {"fold": 2 * bool(hand.to_call), "check": 12, "call": 12, "raise": 4, "all_in": 0.5}
        [action] = rng.choices(hand.legal, [weights[action] for action in hand.legal])
        total = min(hand.min_raise_to * rng.randint(1, 3), hand.max_raise_to)
        hand.act(action, total if action == "raise" else None)
        yield from view.acted() + view.dealt()
    yield view.result()


def random_frames(hands, seed=0):
    rng = Random(seed)
    return [frame for number in range(hands) for frame in random_hand_frames(rng, f"hand{number}")]


@cache
def random_spots():
    table = Table()
    outcomes = (outcome for frame in random_frames(400) for outcome in table.apply(frame))
    return [outcome for outcome in outcomes if isinstance(outcome, DecisionSnapshot)]
