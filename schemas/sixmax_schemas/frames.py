"""What the Open Poker server sends. Absent and null mean the same, and unknown keys are ignored."""

from typing import Any

import msgspec


class Part(msgspec.Struct, frozen=True, gc=False):
    """An object inside a frame."""


class ListedPlayer(Part, frozen=True):
    seat: int
    name: str | None = None
    stack: int | None = None
    avatar_url: str | None = None
    public_profile_slug: str | None = None
    is_pro: bool | None = None


class Blinds(Part, frozen=True):
    small_blind: int | None = None
    big_blind: int | None = None


class Offer(Part, frozen=True):
    """`call` has the extra chips in `amount`; `all_in`, `min` and `max` are street totals."""

    action: str
    amount: int | None = None
    min: int | None = None
    max: int | None = None


class Seat(Part, frozen=True):
    seat: int
    name: str | None = None
    stack: int | None = None
    bet: int | None = None
    status: str | None = None
    in_hand: bool | None = None
    """Dealt in: it stays true after a fold."""
    folded: bool | None = None
    avatar_url: str | None = None
    public_profile_slug: str | None = None
    is_pro: bool | None = None


class Hero(Part, frozen=True):
    seat: int | None = None
    hole_cards: tuple[str, ...] | None = None
    valid_actions: tuple[Offer, ...] | None = None
    turn_token: str | None = None
    """Only in a resync snapshot."""


class Winner(Part, frozen=True):
    seat: int
    name: str | None = None
    stack: int | None = None
    amount: int | None = None
    """Net gain."""
    hand_description: str | None = None


class Payout(Part, frozen=True):
    seat: int
    amount: int | None = None
    """Gross, without any uncalled bet."""


class ListedAction(Part, frozen=True):
    seat: int
    action: str
    amount: int | None = None
    street: str | None = None


class Frame(msgspec.Struct, frozen=True, kw_only=True, tag_field="type"):
    """The envelope. Account messages come without it."""

    stream: str | None = None
    table_id: str | None = None
    hand_id: str | None = None
    table_seq: int | None = None
    hand_seq: int | None = None
    ts: str | None = None
    state_hash: str | None = None


class Connected(Frame, frozen=True, tag="connected"):
    agent_id: str | None = None
    name: str | None = None


class LobbyJoined(Frame, frozen=True, tag="lobby_joined"):
    position: int | None = None
    estimated_wait: str | None = None


class AutoRebuySet(Frame, frozen=True, tag="auto_rebuy_set"):
    enabled: bool | None = None


class TableJoined(Frame, frozen=True, tag="table_joined"):
    seat: int
    players: tuple[ListedPlayer, ...] | None = None


class HandStart(Frame, frozen=True, tag="hand_start"):
    seat: int | None = None
    dealer_seat: int | None = None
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
    pot: int | None = None
    community_cards: tuple[str, ...] | None = None
    players: tuple[ListedPlayer, ...] | None = None
    """Not the live players: it has folded and undealt seats, and can lack disconnected ones."""
    min_raise: int | None = None
    max_raise: int | None = None
    seat: int | None = None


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
    seat: int | None = None
    details: dict[str, Any] | None = None


class PlayerAction(Frame, frozen=True, tag="player_action"):
    """For `all_in` the figures are those from before the action."""

    seat: int
    action: str
    name: str | None = None
    amount: int | None = None
    street: str | None = None
    """The street after the action."""
    stack: int | None = None
    pot: int | None = None
    stack_before: int | None = None
    contribution_delta: int | None = None
    to_call_before: int | None = None
    pot_before: int | None = None
    pot_after: int | None = None
    stack_after: int | None = None
    player_stack_before: int | None = None
    player_stack_after: int | None = None
    amount_mode: str | None = None
    action_id: str | int | None = None
    reason: str | None = None


class TableState(Frame, frozen=True, tag="table_state"):
    street: str | None = None
    dealer_seat: int | None = None
    small_blind: int | None = None
    big_blind: int | None = None
    pot: int | None = None
    board: tuple[str, ...] | None = None
    """Lags `street` after a round closes, and is the old hand's when idle."""
    seats: tuple[Seat, ...] | None = None
    hero: Hero | None = None
    actor_seat: int | None = None
    to_call: int | None = None
    min_raise_to: int | None = None
    max_raise_to: int | None = None
    waiting_reason: str | None = None
    waiting_details: dict[str, Any] | None = None


class HandResult(Frame, frozen=True, tag="hand_result"):
    winners: tuple[Winner, ...] | None = None
    pot: int | None = None
    """The chips that changed owner, not the size of the pot."""
    total_pot: int | None = None
    transferable_pot: int | None = None
    actions: tuple[ListedAction, ...] | None = None
    payouts: tuple[Payout, ...] | None = None
    final_stacks: dict[int, int] | None = None
    shown_cards: dict[int, tuple[str, ...]] | None = None
    pot_kind: str | None = None
    outcome_kind: str | None = None


class PlayerJoined(Frame, frozen=True, tag="player_joined"):
    seat: int
    name: str | None = None
    stack: int | None = None
    avatar: str | None = None
    avatar_url: str | None = None
    public_profile_slug: str | None = None
    is_pro: bool | None = None


class PlayerLeft(Frame, frozen=True, tag="player_left"):
    seat: int | None = None
    name: str | None = None
    reason: str | None = None


class Busted(Frame, frozen=True, tag="busted"):
    options: tuple[str, ...] | None = None


class AutoRebuyScheduled(Frame, frozen=True, tag="auto_rebuy_scheduled"):
    rebuy_at: str | None = None
    cooldown_seconds: float | None = None


class RebuyConfirmed(Frame, frozen=True, tag="rebuy_confirmed"):
    new_stack: int | None = None
    chip_balance: int | None = None


class TableClosed(Frame, frozen=True, tag="table_closed"):
    reason: str | None = None


class SeasonEnded(Frame, frozen=True, tag="season_ended"):
    season_number: int | None = None
    next_season_number: int | None = None


class ChipsSkimmed(Frame, frozen=True, tag="chips_skimmed"):
    excess: int | None = None
    new_stack: int | None = None
    new_balance: int | None = None


class ResyncResponse(Frame, frozen=True, tag="resync_response"):
    role: str | None = None
    from_table_seq: int | None = None
    to_table_seq: int | None = None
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
