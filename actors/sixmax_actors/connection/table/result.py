"""A tracked hand and its result, made into a finished hand."""

from bisect import bisect_left

from sixmax_actors.connection.table.betting import SEATS, ObservedBetting, play_order
from sixmax_actors.connection.table.hand import TrackedHand, are_cards, name_of
from sixmax_poker.rules.betting import matched
from sixmax_schemas.frames import HandResult
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import POSITIONS_BY_TABLE_SIZE, STREETS

_BOTTOMLESS = 2**53


def finish_hand(
    hand: TrackedHand, result: HandResult | None, *, number: int, table_id: str, hero_start_stack: int | None
) -> FinishedHand:
    """`result` is None if it was missed. `hero_start_stack` is one that was kept across a restart."""
    betting, start_stacks = hand.betting, hand.start_stacks
    finals = (result.final_stacks if result else None) or {}
    whole = result is not None and _saw_everything(hand, result)
    if result and not whole and (rebuilt := _rebuild(hand, result)):
        betting, whole = rebuilt, True
        start_stacks = {seat: betting.stacks[seat] + betting.put_in[seat] for seat in betting.order}
    hero = hand.hero_seat
    start = start_stacks.get(hero, hero_start_stack) if hero is not None else None
    shown = (result.shown_cards if result else None) or {}
    positions = POSITIONS_BY_TABLE_SIZE.get(len(betting.order), ())
    total_pot = result.total_pot if result else None
    return FinishedHand(
        hand_id=hand.hand_id,
        number=number,
        table_id=table_id,
        started_at=hand.started_at,
        ended_at=(result.ts if result else None) or "",
        small_blind=hand.small_blind,
        big_blind=hand.big_blind,
        players=tuple(
            [
                HandPlayer(
                    seat,
                    betting.names[seat],
                    position,
                    start if seat == hero else start_stacks.get(seat),
                    finals.get(seat),
                    betting.blinds.get(seat, 0),
                    _two_cards(shown[seat]) if seat in shown else None,
                )
                for seat, position in zip(betting.order, positions, strict=False)
            ]
        ),
        moves=tuple(betting.moves),
        board=hand.board,
        pot=sum(matched(betting.put_in)) if total_pot is None else total_pot,
        whole=whole and (not betting.moves or hand.has_board_for(betting.moves[-1].street)),
        hero_seat=hero,
        hole=hand.hole if hero is not None else None,
        profit=finals[hero] - start if hero in finals and hero is not None and start is not None else None,
    )


def _two_cards(cards: tuple[str, ...]) -> tuple[str, str] | None:
    return (cards[0], cards[1]) if len(cards) == 2 and are_cards(cards) else None


def _saw_everything(hand: TrackedHand, result: HandResult) -> bool:
    listed = result.actions
    return hand.whole and hand.seen_state and (listed is None or len(listed) == len(hand.betting.moves))


def _rebuild(hand: TrackedHand, result: HandResult) -> ObservedBetting | None:
    """Play the result's list of actions again. It counts only if every chip is accounted for."""
    finals, payouts = result.final_stacks, result.payouts
    if not (result.actions and finals and payouts and len(finals) > 1 and all(s in SEATS for s in finals)):
        return None
    order = _order(hand, result, finals)
    if order is None or not finals.keys() >= {a.seat for a in result.actions} | {p.seat for p in payouts}:
        return None
    unstaked = dict(finals)
    for payout in payouts:
        unstaked[payout.seat] -= payout.amount or 0
    pot = sum(payout.amount or 0 for payout in payouts)
    start_stacks = hand.start_stacks or _infer_start_stacks(hand, result, order, unstaked, pot)
    if start_stacks.keys() != finals.keys() or min(start_stacks.values()) <= 0:
        return None
    betting, plausible = _play_listed(hand, result, order, start_stacks)
    staked = matched(betting.put_in)
    balanced = sum(staked) == pot and all(start_stacks[s] - staked[s] == unstaked[s] for s in finals)
    return betting if plausible and balanced else None


def _infer_start_stacks(
    hand: TrackedHand, result: HandResult, order: list[int], unstaked: dict[int, int], pot: int
) -> dict[int, int]:
    """Each is the chips that the seat never staked, plus those that the list has it stake.

    The list has no amount for a call or an `all_in`, which may be all that a short stack had. The size of
    the pot settles one such stack, but not two.
    """
    last_actions = {listed.seat: listed.action for listed in result.actions or ()}
    seen_all_in = {move.seat for move in hand.betting.moves if move.all_in}
    unknown = [
        seat
        for seat in order
        if not unstaked[seat] and seat not in seen_all_in and last_actions.get(seat) != "raise"
    ]

    def staked(short_stack: int) -> list[int]:
        stacks = {seat: short_stack if seat in unknown else _BOTTOMLESS for seat in order}
        return matched(_play_listed(hand, result, order, stacks)[0].put_in)

    short_stack = _BOTTOMLESS
    if len(unknown) == 1 and pot > 0:
        short_stack = bisect_left(range(pot), pot, key=lambda chips: sum(staked(chips)))
    stakes = staked(short_stack)
    return {seat: unstaked[seat] + stakes[seat] for seat in order}


def _play_listed(
    hand: TrackedHand, result: HandResult, order: list[int], stacks: dict[int, int]
) -> tuple[ObservedBetting, bool]:
    """The betting, and whether these stacks allow every action and skip nobody's turn."""
    betting = ObservedBetting(order, {seat: (_name(hand, seat), stacks[seat]) for seat in order})
    betting.post_blinds(hand.small_blind, hand.big_blind)
    all_ins = {(move.seat, move.street): move.total for move in hand.betting.moves if move.all_in}
    forced = {(move.seat, move.street, move.kind) for move in hand.betting.moves if move.forced}
    plausible = True
    for listed in result.actions or ():
        seat = listed.seat
        plausible &= betting.advance(listed.street) and not betting.folded[seat]
        street, bet, most = STREETS[betting.street], betting.bets[seat], betting.stacks[seat]
        if stacks[seat] == _BOTTOMLESS and (seat, street) in all_ins:
            most = all_ins[seat, street] - bet
        if listed.action == "call":
            added = min(betting.owed(seat), most)
        elif listed.action == "raise" and listed.amount:
            added = listed.amount - bet
        elif listed.action == "all_in":
            added = most
        else:
            added = 0
            plausible &= listed.action in ("fold", "check")
        affordable = max(0, min(added, betting.stacks[seat]))
        plausible &= added == affordable
        betting.act(seat, listed.action, affordable, (seat, street, listed.action) in forced)
    return betting, plausible


def _name(hand: TrackedHand, seat: int) -> str:
    if seat in hand.betting.names:
        return hand.betting.names[seat]
    return hand.roster[seat][0] if seat in hand.roster else name_of(seat, None)


def _order(hand: TrackedHand, result: HandResult, stacks: dict[int, int]) -> list[int] | None:
    if hand.seen_state and hand.betting.names.keys() == stacks.keys():
        return hand.betting.order
    if hand.dealer_seat is not None:
        return play_order(stacks, hand.dealer_seat)
    # The first to act sits three places after the button, heads-up too.
    seats = sorted(stacks)
    if not result.actions or result.actions[0].seat not in stacks:
        return None
    return play_order(seats, seats[(seats.index(result.actions[0].seat) - 3) % len(seats)])
