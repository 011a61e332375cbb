"""One hand, tracked from the frames that belong to it."""

from bisect import insort
from collections.abc import Sequence

from msgspec.structs import replace

from sixmax_actors.connection.table.betting import (
    SEATS,
    STREET_INDEX,
    ObservedBetting,
    Roster,
    blind_seats,
    play_order,
)
from sixmax_schemas.frames import (
    CommunityCards,
    Frame,
    HandStart,
    HoleCards,
    PlayerAction,
    Seat,
    TableState,
    YourTurn,
)
from sixmax_schemas.poker import ACTIONS, STREET_BY_BOARD_SIZE, STREETS

CARDS = frozenset(rank + suit for rank in "23456789TJQKA" for suit in "cdhs")
MAX_FRAMES = 2000


def are_cards(cards: Sequence[str]) -> bool:
    return len(CARDS.intersection(cards)) == len(cards)


def name_of(seat: int, name: str | None) -> str:
    return name or f"seat {seat}"


def dealt_seats(state: TableState) -> list[Seat]:
    seats = {seat.seat: seat for seat in state.seats or () if seat.seat in SEATS}.values()
    if all(seat.in_hand is None for seat in seats):
        return [seat for seat in seats if seat.name and (seat.stack or seat.bet)]
    return [seat for seat in seats if seat.in_hand or seat.folded]


class TrackedHand:
    """Follows the events, and lets each `table_state` correct it.

    It keeps its frames, so that one which comes late is put in its place and the hand read again.
    """

    def __init__(self, hand_id: str, roster: Roster, blinds: tuple[int, int]) -> None:
        self.hand_id = hand_id
        self.unnamed = False
        """No frame has given the id yet, so `hand_id` is made up."""
        self.roster = roster
        self.small_blind, self.big_blind = blinds
        self.dealer_seat: int | None = None
        self.hero_seat: int | None = None
        self.started_at = ""
        self.hole: tuple[str, str] | None = None
        self.board: tuple[str, ...] = ()
        self.tokens: set[str] = set()
        """Of the turns that have been given out."""
        self.held_prompt: YourTurn | None = None
        """A turn that a resync offered before its street's card was dealt."""
        self.last_action_seq = -1
        self._last_seq = -1
        self._frames: list[tuple[int, Frame]] = []
        self._forget_betting()

    def _forget_betting(self) -> None:
        self.betting = ObservedBetting([], {})
        self.whole = True
        """False once any action is known to have been missed."""
        self.seen_state = False
        self.start_stacks: dict[int, int] = {}

    def has_board_for(self, street: str) -> bool:
        return STREET_INDEX[STREET_BY_BOARD_SIZE[len(self.board)]] >= STREET_INDEX[street]

    @property
    def board_is_dealt(self) -> bool:
        return self.has_board_for(STREETS[self.betting.street])

    def add(self, frame: Frame) -> None:
        seq = frame.table_seq
        if len(self._frames) >= MAX_FRAMES:
            self._read(frame)
        elif seq is None or seq > self._last_seq or (seq == self._last_seq and type(frame) is TableState):
            if seq is not None:
                self._last_seq = seq
            self._frames.append((self._last_seq, frame))
            self._read(frame)
        elif not any(at == seq and type(known) is type(frame) for at, known in self._frames):
            insort(self._frames, (seq, frame), key=lambda entry: entry[0])
            self._read_again()

    def renumber(self) -> None:
        """The table counts afresh, so all that is known comes before any number that it may now give."""
        self._frames = [(-1, replace(frame, table_seq=-1)) for _, frame in self._frames]
        self._last_seq = self.last_action_seq = -1

    def _read_again(self) -> None:
        self._forget_betting()
        # A prompt's street goes by the board, so an earlier prompt must not see later cards.
        self.board = ()
        for _, frame in self._frames:
            self._read(frame)

    def _read(self, frame: Frame) -> None:
        if type(frame) is PlayerAction:
            self._read_action(frame)
        elif type(frame) is TableState:
            self._read_state(frame)
        elif type(frame) is CommunityCards:
            lone = len(frame.cards) == 1 and frame.cards[0] not in self.board
            self._read_board(self.board + frame.cards if lone else frame.cards)
            self._advance(frame.street or STREET_BY_BOARD_SIZE[len(self.board)])
        elif type(frame) is YourTurn:
            self._read_prompt(frame)
        elif type(frame) is HoleCards:
            self._read_hole(frame.cards)
        elif type(frame) is HandStart:
            self.dealer_seat, self.started_at = frame.dealer_seat, frame.ts or ""
            if frame.blinds:
                self.small_blind = frame.blinds.small_blind or self.small_blind
                self.big_blind = frame.blinds.big_blind or self.big_blind

    def _read_hole(self, cards: tuple[str, ...]) -> None:
        if len(cards) == 2 and are_cards(cards):
            self.hole = (cards[0], cards[1])

    def _read_board(self, cards: tuple[str, ...] | None) -> None:
        if cards and len(self.board) <= len(cards) in STREET_BY_BOARD_SIZE and are_cards(cards):
            self.board = cards

    def _advance(self, street: str | None) -> None:
        if street != STREETS[self.betting.street]:
            self.assume_opening()
            self.whole &= self.betting.advance(street)

    def assume_opening(self) -> None:
        """If no state has told who was dealt in, go by a later one, or else by who is seated."""
        if self.betting.order:
            return
        roster = {seat: known for seat, known in self.roster.items() if known[1] > 0}
        for _, frame in self._frames:
            if type(frame) is TableState and frame.street != "idle" and (seats := dealt_seats(frame)):
                roster = {s.seat: (name_of(s.seat, s.name), (s.stack or 0) + (s.bet or 0)) for s in seats}
                self._read_setting(frame)
                break
        if self.hero_seat is not None:
            roster.setdefault(self.hero_seat, (name_of(self.hero_seat, None), 0))
        order = play_order(roster, self.dealer_seat or 0)
        street = STREETS[self.betting.street]
        # A stack that is out of date must not cut a blind short. The first action corrects it.
        roster = {seat: (name, max(stack, self.big_blind)) for seat, (name, stack) in roster.items()}
        self.betting = ObservedBetting(order, roster)
        self.betting.post_blinds(self.small_blind, self.big_blind)
        self.betting.advance(street)
        self.whole &= self.dealer_seat is not None and len(order) > 1 and street == "preflop"

    def deal_in(self, seat: int, name: str | None, stack: int) -> None:
        """Add a seat that is known to be in the hand, if the roster lacked it."""
        self.assume_opening()
        betting = self.betting
        if seat not in betting.names:
            self.whole = False
            betting.names[seat], betting.stacks[seat] = name_of(seat, name), stack
            betting.order = play_order(betting.names, self.dealer_seat or 0)

    def _read_action(self, frame: PlayerAction) -> None:
        if frame.table_seq is not None:
            self.last_action_seq = max(self.last_action_seq, frame.table_seq)
        if frame.seat not in SEATS or frame.action not in ACTIONS:
            self.whole = False
            return
        seat = frame.seat
        if seat not in self.betting.names:
            self.deal_in(seat, frame.name, 0)
        betting, stacks = self.betting, self.betting.stacks
        if frame.table_seq is None and self._repeats(frame):
            return
        if frame.stack_before and frame.stack_before != stacks[seat]:
            self.whole &= not self.seen_state and seat not in betting.acted
            stacks[seat] = frame.stack_before
        if frame.pot_before is not None and frame.pot_before != betting.pot:
            self.whole = False
            betting.pot = frame.pot_before
        if betting.checks_missed(seat):
            self.whole = False
        added = 0 if frame.action in ("fold", "check") else _chips_added(frame, betting)
        if added > stacks[seat]:
            stacks[seat] = added + max(0, frame.stack or 0)
        betting.act(seat, frame.action, added, forced=bool(frame.reason) and not added)
        # The frame's street is the one after the action.
        self._advance(frame.street)

    def _repeats(self, frame: PlayerAction) -> bool:
        """Without a sequence number, a duplicate shows only as the same frame twice running."""
        moves = self.betting.moves
        if not moves or moves[-1].seat != frame.seat:
            return False
        # A check that ends a street reads just like the same player's check on the next.
        earlier = [known for _, known in self._frames[-4:] if type(known) in (PlayerAction, CommunityCards)]
        return len(earlier) > 1 and earlier[-1] is frame and earlier[-2] == frame

    def _read_setting(self, state: TableState) -> None:
        if state.dealer_seat is not None:
            self.dealer_seat = state.dealer_seat
        self.small_blind = state.small_blind or self.small_blind
        self.big_blind = state.big_blind or self.big_blind

    def _read_state(self, state: TableState) -> None:
        if state.street == "idle":
            if state.hand_id == self.hand_id:
                self._read_board(state.board)
            return
        if state.street != "preflop":
            self._read_board(state.board)
        if self.hole is None and state.hero and state.hero.hole_cards:
            self._read_hole(state.hero.hole_cards)
        street = state.street if state.street in STREET_INDEX else STREET_BY_BOARD_SIZE[len(self.board)]
        if not self.seen_state and (seats := dealt_seats(state)):
            self._read_first_state(state, seats, street)
            return
        self._advance(street)
        if street == STREETS[self.betting.street]:
            self._correct(state)

    def _read_first_state(self, state: TableState, seats: list[Seat], street: str | None) -> None:
        self._read_setting(state)
        assumed = self.betting
        if assumed.moves and assumed.names.keys() == {seat.seat for seat in seats}:
            self._advance(street)
            self._correct(state)
            assumed.names = {seat.seat: name_of(seat.seat, seat.name) for seat in seats}
        else:
            self.betting = self._betting_from(state, seats, street)
            self.betting.moves = [move for move in assumed.moves if move.seat in self.betting.names]
            self.whole = not assumed.moves and self._find_blinds()
        self.seen_state = True
        betting = self.betting
        if self.whole or (street == "preflop" and betting.pot == sum(betting.bets)):
            paid = betting.put_in if self.whole else betting.bets
            self.start_stacks = {seat: betting.stacks[seat] + paid[seat] for seat in betting.order}

    def _betting_from(self, state: TableState, seats: list[Seat], street: str | None) -> ObservedBetting:
        roster = {s.seat: (name_of(s.seat, s.name), max(0, s.stack or 0)) for s in seats}
        betting = ObservedBetting(play_order(roster, self.dealer_seat or 0), roster)
        betting.advance(street)
        for seat in seats:
            betting.folded[seat.seat] = bool(seat.folded)
            betting.bets[seat.seat] = betting.put_in[seat.seat] = max(0, seat.bet or 0)
        betting.current_bet = max(*betting.bets, self.big_blind if street == "preflop" else 0)
        betting.pot = max(state.pot or 0, sum(betting.bets))
        # A state does not say who paid for earlier streets, so the live players share that equally.
        if earlier_streets := betting.pot - sum(betting.bets):
            live = [seat for seat in betting.order if not betting.folded[seat]]
            for live_seat in live:
                betting.put_in[live_seat] += earlier_streets // len(live)
        return betting

    def _find_blinds(self) -> bool:
        """Whether the only bets are the blinds. If so they, not the button, fix the positions."""
        betting = self.betting
        order, bets = betting.order, betting.bets
        if len(order) < 2 or betting.street or any(betting.folded):
            return False
        for turn in range(len(order)):
            turned = order[turn:] + order[:turn]
            small, big = blind_seats(turned)
            posted = _posted(betting, small, self.small_blind) and _posted(betting, big, self.big_blind)
            if posted and betting.pot == bets[small] + bets[big]:
                betting.order, betting.blinds = turned, {small: bets[small], big: bets[big]}
                return True
        return False

    def _correct(self, state: TableState) -> None:
        betting = self.betting
        stacks, bets = betting.stacks, betting.bets
        for listed in state.seats or ():
            seat = listed.seat
            if seat not in betting.names or betting.folded[seat]:
                continue
            gone = listed.in_hand is False or listed.status == "empty"
            if listed.folded or gone:
                betting.folded[seat], self.whole = True, False
            if gone or listed.stack is None:
                continue
            bet = bets[seat] if listed.bet is None else max(0, listed.bet)
            if listed.stack != stacks[seat] or bet != bets[seat]:
                self.whole = False
                betting.put_in[seat] = max(bet, betting.put_in[seat] + stacks[seat] - listed.stack)
                stacks[seat], bets[seat] = max(0, listed.stack), bet
                betting.current_bet = max(betting.current_bet, bet)
        self._correct_pot(state.pot)

    def _correct_pot(self, pot: int | None) -> None:
        if pot is not None and pot != self.betting.pot:
            self.whole = False
            self.betting.pot = max(0, pot)

    def _read_prompt(self, frame: YourTurn) -> None:
        self._read_board(frame.community_cards)
        self.assume_opening()
        self._advance(STREET_BY_BOARD_SIZE[len(self.board)])
        betting = self.betting
        # The list says nothing about who is live, so only its stacks are used.
        pot = betting.pot
        for listed in frame.players or ():
            seat, stack = listed.seat, listed.stack
            if seat not in betting.names or betting.folded[seat] or stack is None:
                continue
            if self.seen_state and stack != betting.stacks[seat]:
                self.whole = False
                betting.pay(seat, max(0, betting.stacks[seat] - max(0, stack)))
            betting.stacks[seat] = max(0, stack)
        betting.pot = pot
        self._correct_pot(frame.pot)


def _posted(betting: ObservedBetting, seat: int, blind: int) -> bool:
    bet = betting.bets[seat]
    return bet == blind or (betting.stacks[seat] == 0 and 0 < bet < blind)


def _chips_added(frame: PlayerAction, betting: ObservedBetting) -> int:
    stack = betting.stacks[frame.seat]
    if frame.action == "all_in":
        # The venue reports this action as if no chips had moved.
        return stack
    if frame.contribution_delta:
        return max(0, frame.contribution_delta)
    if frame.action == "raise" and frame.amount:
        return max(0, frame.amount - betting.bets[frame.seat])
    if frame.stack is not None and frame.pot == betting.pot + stack - frame.stack:
        return max(0, stack - frame.stack)
    return betting.owed(frame.seat) or max(0, frame.amount or 0)
