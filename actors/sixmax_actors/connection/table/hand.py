"""One hand, tracked from the frames that belong to it."""

from bisect import insort
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from sixmax_actors.connection.table.betting import STREET_INDEX, Betting, Dealt, blind_seats, play_order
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
from sixmax_schemas.poker import ACTIONS, STREET_BY_BOARD_SIZE

SEATS = range(6)
CARDS = frozenset(rank + suit for rank in "23456789TJQKA" for suit in "cdhs")
MAX_FRAMES = 2000

# Seat to name and stack.
Roster = Mapping[int, tuple[str, int]]


def are_cards(cards: Sequence[str]) -> bool:
    return len(CARDS.intersection(cards)) == len(cards)


def name_of(seat: int, name: str | None) -> str:
    return name or f"seat {seat}"


def dealt_seats(state: TableState) -> list[Seat]:
    seats = {seat.seat: seat for seat in state.seats or () if seat.seat in SEATS}.values()
    if all(seat.in_hand is None for seat in seats):
        return [seat for seat in seats if seat.name and (seat.stack or seat.bet)]
    return [seat for seat in seats if seat.in_hand or seat.folded]


class Hand:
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
        self.hole: tuple[str, str] | None = None
        self.board: tuple[str, ...] = ()
        self.tokens: set[str] = set()
        self.last_action_seq = -1
        self._last_seq = -1
        self._frames: list[tuple[int, Frame]] = []
        self._forget_betting()

    def _forget_betting(self) -> None:
        self.betting = Betting([])
        self.whole = True
        self.seen_state = False
        self.start_stacks: dict[int, int] = {}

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
            self.dealer_seat = frame.dealer_seat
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
        if street != self.betting.street:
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
        street = self.betting.street
        # A stack that is out of date must not cut a blind short. The first action corrects it.
        self.betting = Betting([Dealt(s, roster[s][0], max(roster[s][1], self.big_blind)) for s in order])
        self.betting.post_blinds(self.small_blind, self.big_blind)
        self.betting.advance(street)
        self.whole &= self.dealer_seat is not None and len(order) > 1 and street == "preflop"

    def player_at(self, seat: int, name: str | None, stack: int) -> Dealt:
        """The player in a seat that is known to be in the hand, added if the roster lacked them."""
        self.assume_opening()
        betting = self.betting
        if seat not in betting.players:
            self.whole = False
            betting.players[seat] = Dealt(seat, name_of(seat, name), stack)
            betting.order = [betting.players[s] for s in play_order(betting.players, self.dealer_seat or 0)]
        return betting.players[seat]

    def _read_action(self, frame: PlayerAction) -> None:
        if frame.table_seq is not None:
            self.last_action_seq = max(self.last_action_seq, frame.table_seq)
        if frame.seat not in SEATS or frame.action not in ACTIONS:
            self.whole = False
            return
        player = self.betting.players.get(frame.seat) or self.player_at(frame.seat, frame.name, 0)
        betting = self.betting
        if frame.table_seq is None and self._repeats(frame):
            return
        if frame.stack_before and frame.stack_before != player.stack:
            self.whole &= not self.seen_state and player.acted_on is None
            player.stack = frame.stack_before
        if frame.pot_before is not None and frame.pot_before != betting.pot:
            self.whole = False
            betting.pot = frame.pot_before
        if betting.checks_missed(player):
            self.whole = False
        added = _chips_added(frame, player, betting)
        if added > player.stack:
            player.stack = added + max(0, frame.stack or 0)
        betting.act(player, frame.action, added, forced=bool(frame.reason) and not added)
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
        if street == self.betting.street:
            self._correct(state)

    def _read_first_state(self, state: TableState, seats: list[Seat], street: str | None) -> None:
        self._read_setting(state)
        assumed = self.betting
        if assumed.moves and assumed.players.keys() == {seat.seat for seat in seats}:
            self._advance(street)
            self._correct(state)
            for seat in seats:
                assumed.players[seat.seat].name = name_of(seat.seat, seat.name)
        else:
            self.betting = self._betting_from(state, seats, street)
            self.betting.moves = [move for move in assumed.moves if move.seat in self.betting.players]
            self.whole = not assumed.moves and self._find_blinds()
        self.seen_state = True
        betting = self.betting
        if self.whole or (street == "preflop" and betting.pot == sum(p.bet for p in betting.order)):
            self.start_stacks = {p.seat: p.stack + (p.put_in if self.whole else p.bet) for p in betting.order}

    def _betting_from(self, state: TableState, seats: list[Seat], street: str | None) -> Betting:
        players = {
            s.seat: Dealt(s.seat, name_of(s.seat, s.name), max(0, s.stack or 0), folded=bool(s.folded))
            for s in seats
        }
        betting = Betting([players[seat] for seat in play_order(players, self.dealer_seat or 0)])
        betting.advance(street)
        for seat in seats:
            players[seat.seat].bet = players[seat.seat].put_in = max(0, seat.bet or 0)
        bets = [player.bet for player in betting.order]
        betting.high_bet = max(*bets, self.big_blind if street == "preflop" else 0)
        betting.pot = max(state.pot or 0, sum(bets))
        if earlier_streets := betting.pot - sum(bets):
            live = [player for player in betting.order if not player.folded]
            for player in live:
                player.put_in += earlier_streets // len(live)
        return betting

    def _find_blinds(self) -> bool:
        """Whether the only bets are the blinds. If so they, not the button, fix the positions."""
        betting = self.betting
        order = betting.order
        if len(order) < 2 or betting.street != "preflop" or any(player.folded for player in order):
            return False
        for turn in range(len(order)):
            turned = order[turn:] + order[:turn]
            small, big = blind_seats(turned)
            posted = _posts(small, self.small_blind) and _posts(big, self.big_blind)
            if posted and betting.pot == small.bet + big.bet:
                small.blind, big.blind = small.bet, big.bet
                betting.order = turned
                return True
        return False

    def _correct(self, state: TableState) -> None:
        betting = self.betting
        for seat in state.seats or ():
            player = betting.players.get(seat.seat)
            if player is None or player.folded:
                continue
            if seat.folded or seat.in_hand is False or seat.status == "empty":
                player.folded = True
                self.whole = False
            if seat.in_hand is False or seat.status == "empty" or seat.stack is None:
                continue
            bet = player.bet if seat.bet is None else max(0, seat.bet)
            if seat.stack != player.stack or bet != player.bet:
                self.whole = False
                player.put_in = max(bet, player.put_in + player.stack - seat.stack)
                player.stack, player.bet = max(0, seat.stack), bet
                betting.high_bet = max(betting.high_bet, bet)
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
        for listed in frame.players or ():
            player = betting.players.get(listed.seat)
            if player is None or player.folded or listed.stack is None or listed.stack == player.stack:
                continue
            if self.seen_state:
                self.whole = False
                player.pay(max(0, player.stack - max(0, listed.stack)))
                betting.high_bet = max(betting.high_bet, player.bet)
            player.stack = max(0, listed.stack)
        self._correct_pot(frame.pot)


def _posts(player: Dealt, blind: int) -> bool:
    return player.bet == blind or (player.stack == 0 and 0 < player.bet < blind)


def _chips_added(frame: PlayerAction, player: Dealt, betting: Betting) -> int:
    if frame.action in ("fold", "check"):
        return 0
    if frame.action == "all_in":
        # The frame shows no chips moving.
        return player.stack
    if frame.contribution_delta:
        return max(0, frame.contribution_delta)
    if frame.action == "raise" and frame.amount:
        return max(0, frame.amount - player.bet)
    if frame.stack is not None and frame.pot == betting.pot + player.stack - frame.stack:
        return max(0, player.stack - frame.stack)
    return betting.owed(player) or max(0, frame.amount or 0)
