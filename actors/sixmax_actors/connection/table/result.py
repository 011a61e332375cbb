"""A tracked hand and its result, made into a finished hand."""

from sixmax_actors.connection.table.betting import Betting, Dealt, play_order
from sixmax_actors.connection.table.hand import SEATS, Hand, are_cards, name_of
from sixmax_schemas.frames import HandResult
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import POSITIONS_BY_TABLE_SIZE

_BOTTOMLESS = 2**53


def finish_hand(
    hand: Hand, result: HandResult | None, *, number: int, table_id: str, hero_start_stack: int | None
) -> FinishedHand:
    """`result` is None if it was missed. `hero_start_stack` is one that was kept across a restart."""
    betting, start_stacks = hand.betting, hand.start_stacks
    finals = (result.final_stacks if result else None) or {}
    whole = result is not None and _saw_everything(hand, result)
    if result and not whole and (rebuilt := _rebuild(hand, result)):
        betting, whole = rebuilt, True
        start_stacks = {player.seat: player.stack + player.put_in for player in betting.order}
    hero = hand.hero_seat
    start = start_stacks.get(hero, hero_start_stack) if hero is not None else None
    shown = (result.shown_cards if result else None) or {}
    positions = POSITIONS_BY_TABLE_SIZE.get(len(betting.order), ())
    total_pot = result.total_pot if result else None
    return FinishedHand(
        hand_id=hand.hand_id,
        number=number,
        table_id=table_id,
        ended_at=(result.ts if result else None) or "",
        small_blind=hand.small_blind,
        big_blind=hand.big_blind,
        players=tuple(
            [
                HandPlayer(
                    p.seat,
                    p.name,
                    position,
                    start if p.seat == hero else start_stacks.get(p.seat),
                    finals.get(p.seat),
                    p.blind,
                    _two_cards(shown[p.seat]) if p.seat in shown else None,
                )
                for p, position in zip(betting.order, positions, strict=False)
            ]
        ),
        moves=tuple(betting.moves),
        board=hand.board,
        pot=sum(betting.matched().values()) if total_pot is None else total_pot,
        whole=whole and _board_covers(hand, betting),
        hero_seat=hero,
        hole=hand.hole if hero is not None else None,
        profit=finals[hero] - start if hero in finals and hero is not None and start is not None else None,
    )


def _two_cards(cards: tuple[str, ...]) -> tuple[str, str] | None:
    return (cards[0], cards[1]) if len(cards) == 2 and are_cards(cards) else None


def _board_covers(hand: Hand, betting: Betting) -> bool:
    last_street = betting.moves[-1].street if betting.moves else "preflop"
    return len(hand.board) >= {"preflop": 0, "flop": 3, "turn": 4, "river": 5}[last_street]


def _saw_everything(hand: Hand, result: HandResult) -> bool:
    listed = result.actions
    return hand.whole and hand.seen_state and (listed is None or len(listed) == len(hand.betting.moves))


def _rebuild(hand: Hand, result: HandResult) -> Betting | None:
    """Play the result's list of actions again. It counts only if every chip is accounted for."""
    finals, payouts = result.final_stacks, result.payouts
    if not (result.actions and finals and payouts and len(finals) > 1 and all(s in SEATS for s in finals)):
        return None
    won = dict.fromkeys(finals, 0)
    for payout in payouts:
        won[payout.seat] = won.get(payout.seat, 0) + (payout.amount or 0)
    start_stacks = hand.start_stacks
    if not start_stacks:
        # What each seat put in gives its starting stack, as long as any all-in was seen.
        draft = _play_listed(hand, result, dict.fromkeys(finals, _BOTTOMLESS))
        if draft is None:
            return None
        start_stacks = {seat: finals[seat] - won[seat] + paid for seat, paid in draft.matched().items()}
    if start_stacks.keys() != finals.keys() or min(start_stacks.values()) <= 0:
        return None
    betting = _play_listed(hand, result, start_stacks)
    if betting is None:
        return None
    matched = betting.matched()
    balanced = all(start_stacks[seat] - matched[seat] + won[seat] == finals[seat] for seat in finals)
    return betting if balanced and sum(matched.values()) == sum(won.values()) else None


def _play_listed(hand: Hand, result: HandResult, stacks: dict[int, int]) -> Betting | None:
    seen = hand.betting
    order = _order(hand, result, stacks)
    if order is None:
        return None
    betting = Betting([Dealt(seat, _name(hand, seat), stacks[seat]) for seat in order])
    betting.post_blinds(hand.small_blind, hand.big_blind)
    all_ins = {(move.seat, move.street): move.total for move in seen.moves if move.all_in}
    forced = {(move.seat, move.street, move.kind) for move in seen.moves if move.forced}
    for listed in result.actions or ():
        player = betting.players.get(listed.seat)
        if player is None or player.folded or not betting.advance(listed.street):
            return None
        bottomless = stacks[listed.seat] == _BOTTOMLESS
        all_in_total = all_ins.get((listed.seat, betting.street))
        most = all_in_total - player.bet if bottomless and all_in_total else player.stack
        if listed.action in ("fold", "check"):
            added = 0
        elif listed.action == "call":
            added = min(betting.owed(player), most)
        elif listed.action == "raise" and listed.amount:
            added = listed.amount - player.bet
        elif listed.action == "all_in" and (all_in_total or not bottomless):
            added = most
        else:
            return None
        if not 0 <= added <= player.stack:
            return None
        betting.act(player, listed.action, added, (listed.seat, betting.street, listed.action) in forced)
    return betting


def _name(hand: Hand, seat: int) -> str:
    if seat in hand.betting.players:
        return hand.betting.players[seat].name
    return hand.roster[seat][0] if seat in hand.roster else name_of(seat, None)


def _order(hand: Hand, result: HandResult, stacks: dict[int, int]) -> list[int] | None:
    if hand.seen_state and hand.betting.players.keys() == stacks.keys():
        return [player.seat for player in hand.betting.order]
    if hand.dealer_seat is not None:
        return play_order(stacks, hand.dealer_seat)
    # The first to act sits three places after the button, heads-up too.
    seats = sorted(stacks)
    if not result.actions or result.actions[0].seat not in stacks:
        return None
    return play_order(seats, seats[(seats.index(result.actions[0].seat) - 3) % len(seats)])
