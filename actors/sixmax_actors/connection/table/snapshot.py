"""The facts of a turn, from the tracked hand and the prompt."""

from hashlib import blake2b

from sixmax_actors.connection.table.betting import SEATS, ObservedBetting
from sixmax_actors.connection.table.hand import TrackedHand
from sixmax_schemas.decision import DecisionSnapshot, Player
from sixmax_schemas.frames import Offer, YourTurn
from sixmax_schemas.poker import ACTIONS, POSITIONS_BY_TABLE_SIZE, STREETS

UNKNOWN_HOLE = ("??", "??")


def turn_seed(run_seed: int, hand_id: str, moves_made: int) -> int:
    text = f"{run_seed}:{hand_id}:{moves_made}".encode(errors="replace")
    return int.from_bytes(blake2b(text, digest_size=8).digest()) >> 1


def take_snapshot(
    hand: TrackedHand, prompt: YourTurn, seat: int, run_seed: int, hands_seen: int
) -> DecisionSnapshot | None:
    """None if the prompt offers nothing that can be sent."""
    offers = {offer.action: offer for offer in prompt.valid_actions}
    min_raise, max_raise = _raise_limits(offers.get("raise"), prompt)
    legal = tuple(a for a in ACTIONS if a in offers and (a != "raise" or min_raise is not None))
    if not legal:
        return None
    if seat not in hand.betting.names:
        hand.deal_in(seat, None, 0)
    betting = hand.betting
    stacks, bets, folded = betting.stacks, betting.bets, betting.folded
    # The prompt is the venue's own word, so it overrules what was tracked.
    if folded[seat]:
        folded[seat] = hand.whole = False
    if len(betting.order) - sum(folded) < 2:
        _restore_opponent(hand, seat)
    most = max_raise or (offers["all_in"].amount if "all_in" in offers else None)
    if most and most > bets[seat]:
        stacks[seat] = most - bets[seat]
    to_call = _to_call(offers, seat, betting)
    stacks[seat] = max(stacks[seat], to_call)
    positions = POSITIONS_BY_TABLE_SIZE[len(betting.order)]
    return DecisionSnapshot(
        hand_id=hand.hand_id,
        turn_token=prompt.turn_token,
        street=STREETS[betting.street],
        hole=hand.hole or UNKNOWN_HOLE,
        board=hand.board,
        pot=betting.pot,
        stack=stacks[seat],
        bet=bets[seat],
        to_call=to_call,
        opponents=len(betting.order) - sum(folded) - 1,
        seat=seat,
        position=positions[betting.order.index(seat)],
        legal=legal,
        min_raise=min_raise,
        max_raise=max_raise,
        big_blind=hand.big_blind,
        players=tuple(
            [
                Player(s, betting.names[s], position, stacks[s], bets[s], betting.put_in[s], folded[s])
                for s, position in zip(betting.order, positions, strict=True)
            ]
        ),
        moves=tuple(betting.moves),
        whole=hand.whole and not betting.checks_missed(seat),
        hands_seen=hands_seen,
        seed=turn_seed(run_seed, hand.hand_id, len(betting.moves)),
    )


def _raise_limits(offer: Offer | None, prompt: YourTurn) -> tuple[int, int] | tuple[None, None]:
    if offer is not None:
        least, most = offer.min or prompt.min_raise, offer.max or prompt.max_raise
        if least and most and 0 < least <= most:
            return least, most
    return None, None


def _to_call(offers: dict[str, Offer], seat: int, betting: ObservedBetting) -> int:
    stack = betting.stacks[seat]
    if "check" in offers:
        return 0
    if "call" not in offers:
        return stack if "raise" not in offers else betting.owed(seat)
    amount = offers["call"].amount or 0
    if amount <= 0:
        return betting.owed(seat)
    return min(amount, stack) if stack else amount


def _restore_opponent(hand: TrackedHand, hero_seat: int) -> None:
    """A prompt proves that someone else is live, even if no frame has said who."""
    if others := [seat for seat in hand.betting.order if seat != hero_seat]:
        hand.betting.folded[others[-1]] = hand.whole = False
    else:
        hand.deal_in((hero_seat + 1) % len(SEATS), None, 100 * hand.big_blind)
