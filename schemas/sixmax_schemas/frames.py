"""What the Open Poker server sends. Absent and null mean the same, and unknown keys are ignored."""

from typing import Annotated, Any

import msgspec

# JSON has no largest number, but the store and the messages between actors do.
Whole = Annotated[int, msgspec.Meta(ge=-(2**48), le=2**48)]


class FramePart(msgspec.Struct, frozen=True, gc=False):
    """An object inside a frame."""


class ListedPlayer(FramePart, frozen=True):
    seat: Whole
    name: str | None = None
    stack: Whole | None = None
    avatar_url: str | None = None
    public_profile_slug: str | None = None
    is_pro: bool | None = None


class Blinds(FramePart, frozen=True):
    small_blind: Whole | None = None
    big_blind: Whole | None = None


class Offer(FramePart, frozen=True):
    """`call` has the extra chips in `amount`; `all_in`, `min` and `max` are street totals."""

    action: str
    amount: Whole | None = None
    min: Whole | None = None
    max: Whole | None = None


class Seat(FramePart, frozen=True):
    seat: Whole
    name: str | None = None
    stack: Whole | None = None
    bet: Whole | None = None
    status: str | None = None
    in_hand: bool | None = None
    """Dealt in: it stays true after a fold."""
    folded: bool | None = None
    avatar_url: str | None = None
    public_profile_slug: str | None = None
    is_pro: bool | None = None


class Hero(FramePart, frozen=True):
    seat: Whole | None = None
    hole_cards: tuple[str, ...] | None = None
    valid_actions: tuple[Offer, ...] | None = None
    turn_token: str | None = None
    """Only in a resync snapshot."""


class Winner(FramePart, frozen=True):
    seat: Whole
    name: str | None = None
    stack: Whole | None = None
    amount: Whole | None = None
    """Net gain."""
    hand_description: str | None = None


class Payout(FramePart, frozen=True):
    seat: Whole
    amount: Whole | None = None
    """Gross, without any uncalled bet."""


class ListedAction(FramePart, frozen=True):
    seat: Whole
    action: str
    amount: Whole | None = None
    street: str | None = None


class Frame(msgspec.Struct, frozen=True, kw_only=True, tag_field="type"):
    """The envelope. Account messages come without it."""

    stream: str | None = None
    table_id: str | None = None
    hand_id: str | None = None
    table_seq: Whole | None = None
    hand_seq: Whole | None = None
    ts: str | None = None
    state_hash: str | None = None


class Connected(Frame, frozen=True, tag="connected"):
    agent_id: str | None = None
    name: str | None = None


class LobbyJoined(Frame, frozen=True, tag="lobby_joined"):
    position: Whole | None = None
    estimated_wait: str | None = None


class AutoRebuySet(Frame, frozen=True, tag="auto_rebuy_set"):
    enabled: bool | None = None


class TableJoined(Frame, frozen=True, tag="table_joined"):
    seat: Whole
    players: tuple[ListedPlayer, ...] | None = None


class HandStart(Frame, frozen=True, tag="hand_start"):
    seat: Whole | None = None
    dealer_seat: Whole | None = None
    blinds: Blinds | None = None


class HoleCards(Frame, frozen=True, tag="hole_cards"):
    cards: tuple[str, ...]


class CommunityCards(Frame, frozen=True, tag="community_cards"):
    cards: tuple[str, ...]
    """The whole board."""
    street: str | None = None


class YourTurn(Frame, frozen=True, tag="your_turn"):
    turn_token: str
    valid_actions: tuple[Offer, ...]
    pot: Whole | None = None
    community_cards: tuple[str, ...] | None = None
    players: tuple[ListedPlayer, ...] | None = None
    """Not the live players: it has folded and undealt seats, and can lack disconnected ones."""
    min_raise: Whole | None = None
    max_raise: Whole | None = None
    seat: Whole | None = None


class ActionAck(Frame, frozen=True, tag="action_ack"):
    client_action_id: str | None = None
    status: str | None = None


class ActionRejected(Frame, frozen=True, tag="action_rejected"):
    code: str | None = None
    reason: str | None = None
    details: dict[str, Any] | None = None


class Error(Frame, frozen=True, tag="error"):
    code: str | None = None
    message: str | None = None
    seat: Whole | None = None
    details: dict[str, Any] | None = None


class PlayerAction(Frame, frozen=True, tag="player_action"):
    """For `all_in` the figures are those from before the action."""

    seat: Whole
    action: str
    name: str | None = None
    amount: Whole | None = None
    street: str | None = None
    """The street after the action."""
    stack: Whole | None = None
    pot: Whole | None = None
    stack_before: Whole | None = None
    contribution_delta: Whole | None = None
    to_call_before: Whole | None = None
    pot_before: Whole | None = None
    pot_after: Whole | None = None
    stack_after: Whole | None = None
    player_stack_before: Whole | None = None
    player_stack_after: Whole | None = None
    amount_mode: str | None = None
    action_id: str | Whole | None = None
    reason: str | None = None


class TableState(Frame, frozen=True, tag="table_state"):
    street: str | None = None
    dealer_seat: Whole | None = None
    small_blind: Whole | None = None
    big_blind: Whole | None = None
    pot: Whole | None = None
    board: tuple[str, ...] | None = None
    """Lags `street` after a round closes, and is the old hand's when idle."""
    seats: tuple[Seat, ...] | None = None
    hero: Hero | None = None
    actor_seat: Whole | None = None
    to_call: Whole | None = None
    min_raise_to: Whole | None = None
    max_raise_to: Whole | None = None
    waiting_reason: str | None = None
    waiting_details: dict[str, Any] | None = None


class HandResult(Frame, frozen=True, tag="hand_result"):
    winners: tuple[Winner, ...] | None = None
    pot: Whole | None = None
    """The chips that changed owner, not the size of the pot."""
    total_pot: Whole | None = None
    transferable_pot: Whole | None = None
    actions: tuple[ListedAction, ...] | None = None
    payouts: tuple[Payout, ...] | None = None
    final_stacks: dict[Whole, Whole] | None = None
    shown_cards: dict[Whole, tuple[str, ...]] | None = None
    pot_kind: str | None = None
    outcome_kind: str | None = None


class PlayerJoined(Frame, frozen=True, tag="player_joined"):
    seat: Whole
    name: str | None = None
    stack: Whole | None = None
    avatar: str | None = None
    avatar_url: str | None = None
    public_profile_slug: str | None = None
    is_pro: bool | None = None


class PlayerLeft(Frame, frozen=True, tag="player_left"):
    seat: Whole | None = None
    name: str | None = None
    reason: str | None = None


class Busted(Frame, frozen=True, tag="busted"):
    options: tuple[str, ...] | None = None


class AutoRebuyScheduled(Frame, frozen=True, tag="auto_rebuy_scheduled"):
    rebuy_at: str | None = None
    cooldown_seconds: float | None = None


class RebuyConfirmed(Frame, frozen=True, tag="rebuy_confirmed"):
    new_stack: Whole | None = None
    chip_balance: Whole | None = None


class TableClosed(Frame, frozen=True, tag="table_closed"):
    reason: str | None = None


class SeasonEnded(Frame, frozen=True, tag="season_ended"):
    season_number: Whole | None = None
    next_season_number: Whole | None = None


class ChipsSkimmed(Frame, frozen=True, tag="chips_skimmed"):
    excess: Whole | None = None
    new_stack: Whole | None = None
    new_balance: Whole | None = None


class ResyncResponse(Frame, frozen=True, tag="resync_response"):
    role: str | None = None
    from_table_seq: Whole | None = None
    to_table_seq: Whole | None = None
    replayed_events: tuple[Any, ...] | None = None
    """Frames left undecoded, so that one of an unknown type cannot spoil the rest."""
    snapshot: TableState | None = None


ServerFrame = (
    Connected
    | LobbyJoined
    | AutoRebuySet
    | TableJoined
    | HandStart
    | HoleCards
    | CommunityCards
    | YourTurn
    | ActionAck
    | ActionRejected
    | Error
    | PlayerAction
    | TableState
    | HandResult
    | PlayerJoined
    | PlayerLeft
    | Busted
    | AutoRebuyScheduled
    | RebuyConfirmed
    | TableClosed
    | SeasonEnded
    | ChipsSkimmed
    | ResyncResponse
)
