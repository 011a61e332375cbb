"""A hand as one seat sees it: typed frames in the venue's order, with the venue's quirks."""

from collections.abc import Collection, Sequence
from typing import Any

from sixmax.simulator.rules import BIG_BLIND, SEATS, SMALL_BLIND, Hand
from sixmax_poker.cards.deck import CARD_NAMES
from sixmax_poker.cards.ranking import category_name, hand_rank
from sixmax_schemas import frames
from sixmax_schemas.frames import ListedPlayer, Offer, ServerFrame
from sixmax_schemas.poker import STREET_BY_BOARD_SIZE, STREETS

BETWEEN_HANDS_S = 5.0

_BLINDS = frames.Blinds(SMALL_BLIND, BIG_BLIND)
_FOLD = Offer("fold")
_CHECK = Offer("check")


def _names(cards: Sequence[int]) -> tuple[str, ...]:
    return tuple([CARD_NAMES[card] for card in cards])


class SeatView:
    """Call `opening`, then `acted` after each move, `dealt` after either, and `result` at the end.

    `players` lists everyone seated; only those who are not dealt in need a stack. A `terse` view leaves
    out what only repeats the events: every `table_state` but the first, a prompt's players and a result's
    actions.
    """

    def __init__(
        self,
        hand: Hand,
        seat: int,
        players: Sequence[ListedPlayer],
        table_id: str,
        hand_id: str,
        terse: bool = False,
    ) -> None:
        self.hand = hand
        self.seat = seat
        self.players = {player.seat: player for player in players}
        self.table_id = table_id
        self.hand_id = hand_id
        self.terse = terse
        self.disconnected: Collection[int] = ()
        self._dealt_in = set(hand.order)
        self._board = _names(hand.board)
        self._hole = _names(hand.deal.holes[seat]) if hand.start_stacks[seat] else None

    def opening(self) -> list[ServerFrame]:
        ids: dict[str, Any] = {"stream": "event", "table_id": self.table_id, "hand_id": self.hand_id}
        seen: list[ServerFrame] = [
            frames.HandStart(self.seat, self.hand.button, _BLINDS, **ids),
            frames.HoleCards(self._hole or (), **ids),
            self._live_state(None),
        ]
        # The blinds alone can end the betting.
        return seen if self.hand.actor is not None else self._and_state(*seen)

    def prompt(self, token: str) -> list[ServerFrame]:
        hand = self.hand
        offers = self._offers()
        low, high = (offers[2].min, offers[2].max) if len(offers) == 4 else (None, None)
        # The venue blanks the profiles here, keeps folded seats and drops disconnected ones.
        players = [
            ListedPlayer(seat, player.name, self._stack(seat, hand.stacks), None, None, False)
            for seat, player in (() if self.terse else sorted(self.players.items()))
            if seat not in self.disconnected
        ]
        return self._and_state(
            frames.YourTurn(
                token,
                offers,
                hand.pot,
                self._board,
                tuple(players),
                low,
                high,
                self.seat,
                stream="event",
                table_id=self.table_id,
                hand_id=self.hand_id,
            )
        )

    def acted(self, action_id: str | None = None, reason: str | None = None) -> list[ServerFrame]:
        hand = self.hand
        move, action = hand.moves[-1], hand.actions[-1]
        stack_before = hand.stacks[move.seat] + move.added
        # The venue reports an `all_in` as if no chips had moved.
        added = 0 if action == "all_in" else move.added
        stack, pot = stack_before - added, move.pot_before + added
        return self._and_state(
            frames.PlayerAction(
                move.seat,
                action,
                self.players[move.seat].name,
                move.total if action == "raise" else None,
                "showdown" if hand.actor is None else STREETS[hand.street],
                stack,
                pot,
                stack_before,
                added,
                move.to_call or None,
                move.pot_before,
                pot,
                stack,
                stack_before,
                stack,
                "to_total" if action in ("raise", "all_in") else "incremental",
                action_id,
                reason,
                stream="event",
                table_id=self.table_id,
                hand_id=self.hand_id,
            )
        )

    @property
    def board_lags(self) -> bool:
        """Whether a street has opened whose cards have not been shown."""
        return len(self._board) < len(self.hand.board)

    def dealt(self) -> list[ServerFrame]:
        """The board cards that are due: none, one street, or the run-out of an all-in."""
        hand = self.hand
        due = 5 if hand.actor is None and hand.live > 1 else len(hand.board)
        seen: list[ServerFrame] = []
        while len(self._board) < due:
            size = max(3, len(self._board) + 1)
            self._board = _names(hand.deal.board[:size])
            seen += self._and_state(
                frames.CommunityCards(
                    self._board,
                    STREET_BY_BOARD_SIZE[size],
                    stream="event",
                    table_id=self.table_id,
                    hand_id=self.hand_id,
                )
            )
        return seen

    def result(self) -> frames.HandResult:
        hand = self.hand
        final, payouts, staked, showdown = hand.settle()
        seats = sorted(hand.order)
        paid = [seat for seat in seats if payouts[seat]]
        changed_owner = sum([max(0, payouts[seat] - staked[seat]) for seat in paid])
        winners = [
            frames.Winner(
                seat,
                self.players[seat].name,
                final[seat],
                payouts[seat] - staked[seat],
                self._description(seat) if showdown else None,
            )
            for seat in paid
        ]
        return frames.HandResult(
            tuple(winners),
            changed_owner,
            sum(staked),
            changed_owner,
            None if self.terse else self._listed_actions(),
            tuple([frames.Payout(seat, payouts[seat]) for seat in paid]),
            {seat: final[seat] for seat in seats},
            {s: _names(hand.deal.holes[s]) for s in seats if not hand.folded[s]} if showdown else None,
            "transferable",
            "split" if self._is_split(paid) else "win",
            stream="event",
            table_id=self.table_id,
            hand_id=self.hand_id,
        )

    def state(self, token: str | None = None, next_hand_in_s: float | None = None) -> frames.TableState:
        """The table now. Only a resync gives the `token`."""
        return self._idle_state(next_hand_in_s) if self.hand.actor is None else self._live_state(token)

    def sit(self, player: ListedPlayer) -> None:
        """Show a newcomer, who is not part of this hand."""
        self.players[player.seat] = player
        self._dealt_in.discard(player.seat)

    def _stack(self, seat: int, stacks: Sequence[int]) -> int | None:
        return stacks[seat] if seat in self._dealt_in else self.players[seat].stack

    def _and_state(self, *events: ServerFrame) -> list[ServerFrame]:
        return [*events] if self.terse else [*events, self.state()]

    def _listed_actions(self) -> tuple[frames.ListedAction, ...]:
        return tuple(
            frames.ListedAction(move.seat, action, move.total if action == "raise" else None, move.street)
            for move, action in zip(self.hand.moves, self.hand.actions, strict=True)
        )

    def _is_split(self, paid: Sequence[int]) -> bool:
        """Two winners with equal hands shared a pot. With unequal ones, each won a pot alone."""
        deal = self.hand.deal
        return len(paid) > 1 and len({hand_rank(deal.holes[seat] + deal.board) for seat in paid}) < len(paid)

    def _description(self, seat: int) -> str:
        deal = self.hand.deal
        return category_name(hand_rank(deal.holes[seat] + deal.board))

    def _offers(self) -> tuple[Offer, ...]:
        hand = self.hand
        legal = hand.legal
        offers = [_FOLD, Offer("call", hand.to_call) if hand.to_call else _CHECK]
        if "raise" in legal:
            offers.append(Offer("raise", None, hand.min_raise_to, hand.max_raise_to))
        if "all_in" in legal:
            offers.append(Offer("all_in", hand.max_raise_to))
        return tuple(offers)

    def _seats(self, stacks: Sequence[int], in_play: bool) -> tuple[frames.Seat, ...]:
        hand = self.hand
        seats = []
        for seat in range(SEATS):
            player = self.players.get(seat)
            if player is None:
                seats.append(frames.Seat(seat, None, 0, 0, "empty", is_pro=False))
                continue
            in_hand = in_play and seat in self._dealt_in
            seats.append(
                frames.Seat(
                    seat,
                    player.name,
                    self._stack(seat, stacks),
                    hand.bets[seat] if in_hand else 0,
                    "disconnected" if seat in self.disconnected else "active",
                    in_hand,
                    hand.folded[seat] if in_hand else None,
                    player.avatar_url,
                    player.public_profile_slug,
                    bool(player.is_pro),
                )
            )
        return tuple(seats)

    def _live_state(self, token: str | None) -> frames.TableState:
        hand = self.hand
        acting = hand.actor == self.seat
        raising = acting and hand.can_raise
        return frames.TableState(
            STREETS[hand.street],
            hand.button,
            SMALL_BLIND,
            BIG_BLIND,
            hand.pot,
            self._board,
            self._seats(hand.stacks, in_play=True),
            frames.Hero(self.seat, self._hole, self._offers() if acting else None, token),
            hand.actor,
            hand.to_call if acting and hand.to_call else None,
            hand.min_raise_to if raising else None,
            hand.max_raise_to if raising else None,
            stream="state",
            table_id=self.table_id,
            hand_id=self.hand_id,
        )

    def _idle_state(self, next_hand_in_s: float | None) -> frames.TableState:
        seats = self._seats(self.hand.settle().final_stacks, in_play=False)
        details: dict[str, float]
        if next_hand_in_s is None:
            seated, absent = len(self.players), len(self.disconnected)
            details = {
                "player_count": seated,
                "eligible_players": sum(1 for seat in seats if seat.stack),
                "min_required": 2,
                "active_players": seated - absent,
                "away_players": 0,
                "disconnected_players": absent,
                "connected_players": seated - absent,
            }
        else:
            details = {"remaining_seconds": next_hand_in_s, "configured_delay_seconds": BETWEEN_HANDS_S}
        return frames.TableState(
            "idle",
            self.hand.button,
            SMALL_BLIND,
            BIG_BLIND,
            0,
            self._board,
            seats,
            frames.Hero(self.seat, self._hole),
            waiting_reason="awaiting_hand_start" if next_hand_in_s is None else "between_hands_delay",
            waiting_details=details,
            stream="state",
            table_id=self.table_id,
            hand_id=self.hand_id,
        )
