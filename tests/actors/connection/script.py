"""Frames shaped like the venue's, for writing small hands by hand."""

from sixmax_actors.connection.table.tracker import Table
from sixmax_actors.connection.wire import decode_frame
from sixmax_schemas.decision import DecisionSnapshot
from sixmax_schemas.hands import FinishedHand

HERO = "hero"
FOLD_CALL_RAISE = [
    {"action": "fold"},
    {"action": "call", "amount": 20},
    {"action": "raise", "min": 40, "max": 2000},
    {"action": "all_in", "amount": 2000},
]


class Script:
    """The hero is in seat 0. By default it has the button, with seats 1 and 2 in the blinds."""

    def __init__(self, table_id="t1", seq=100):
        self.table_id, self.seq, self.hand_id = table_id, seq, None

    def frame(self, kind, **fields):
        self.seq += 3
        envelope = {"table_id": self.table_id, "hand_id": self.hand_id, "table_seq": self.seq}
        return {"type": kind, **envelope, **fields}

    def joined(self):
        players = [{"seat": seat, "name": name(seat), "stack": 2000} for seat in range(3)]
        return self.frame("table_joined", seat=0, players=players)

    def state(self, chips=None, *, street="preflop", dealer=0, folded=(), pot=None, hero=None, **fields):
        """`chips` maps each seat dealt in to its stack and its bet."""
        chips = chips or {0: (2000, 0), 1: (1990, 10), 2: (1980, 20)}
        seats = [{"seat": seat, "stack": 0, "bet": 0, "status": "empty"} for seat in range(6)]
        for seat, (stack, bet) in chips.items():
            seats[seat].update(name=name(seat), stack=stack, bet=bet, status="active")
            seats[seat].update(in_hand=True, folded=seat in folded)
        return self.frame(
            "table_state",
            street=street,
            dealer_seat=dealer,
            small_blind=10,
            big_blind=20,
            pot=sum(bet for _, bet in chips.values()) if pot is None else pot,
            seats=seats,
            hero={"seat": 0, "hole_cards": ["7h", "2d"], **(hero or {})},
            **fields,
        )

    def opening(self, hand_id="h1", chips=None, dealer=0, hole=("7h", "2d")):
        self.hand_id = hand_id
        start = self.frame("hand_start", seat=0, dealer_seat=dealer)
        return [start, self.frame("hole_cards", cards=hole), self.state(chips, dealer=dealer)]

    def prompt(self, token="T", offers=FOLD_CALL_RAISE, **fields):
        return self.frame("your_turn", turn_token=token, valid_actions=offers, seat=0, **fields)

    def action(self, seat, action, added=0, street="preflop", **fields):
        fields = {"name": name(seat), "contribution_delta": added, "street": street, **fields}
        return self.frame("player_action", seat=seat, action=action, **fields)

    def folds(self):
        """The default hand ends: the hero and the small blind fold."""
        return [
            self.action(0, "fold"),
            self.action(1, "fold", street="showdown"),
            self.result({0: 2000, 1: 1990, 2: 2010}, {2: 20}, [(0, "fold"), (1, "fold")]),
        ]

    def result(self, finals, payouts=None, actions=None, **fields):
        keys = ("seat", "action", "street", "amount")
        return self.frame(
            "hand_result",
            final_stacks={str(seat): stack for seat, stack in finals.items()},
            payouts=payouts and [{"seat": seat, "amount": chips} for seat, chips in payouts.items()],
            actions=actions and [{"street": "preflop", **dict(zip(keys, a, strict=False))} for a in actions],
            **fields,
        )

    def resync(self, snapshot=None, *, token=None, replayed=(), role="player"):
        if token:
            snapshot = self.state(hero={"turn_token": token, "valid_actions": FOLD_CALL_RAISE}, actor_seat=0)
        response = self.frame("resync_response", role=role, snapshot=snapshot, replayed_events=list(replayed))
        self.seq = response["table_seq"] = response["to_table_seq"] = self.seq - 2
        return response

    def left(self, reason="left"):
        return self.frame("player_left", seat=0, name=HERO, reason=reason)


def name(seat):
    return HERO if seat == 0 else f"p{seat}"


def error(code, message="", **fields):
    return {"type": "error", "code": code, "message": message, **fields}


def rejection(code):
    return {"type": "action_rejected", "code": code, "reason": code, "details": {"code": code}}


def feed(frames, table=None):
    """The snapshots and the finished hands that the frames give."""
    table = table or Table()
    outcome = [item for frame in frames for item in table.apply(decode_frame(frame))]
    return [[item for item in outcome if isinstance(item, kind)] for kind in (DecisionSnapshot, FinishedHand)]
