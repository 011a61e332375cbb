"""What a bot's stored reads make of a few opponents: their style, sizes and ranges."""

from collections.abc import Callable, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from sixmax.lab.study.hands import EstimatedRange, OpenedHand, move_letter, solvable_streets
from sixmax.spots import spot
from sixmax_actors.connection.ladder import playable
from sixmax_actors.storage.store_reader import StoreReader, look_up
from sixmax_poker.cards.deck import combo_index, parse_cards
from sixmax_poker.cards.range_ops import Range, range_chart
from sixmax_poker.cards.ranges import Weights, range_weights
from sixmax_poker.model.opponent_model import PLAYER_KEY, OpponentModel
from sixmax_poker.solver.opponent import PlayerModel, model_range
from sixmax_schemas.decision import DecisionRecord, DecisionSnapshot
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.model import BetSizes
from sixmax_schemas.poker import Move, Street
from sixmax_schemas.reads import ModelRow, ModelState, ReadsRequest

# The opponent makes the last move of each, and the big blind is next.
_CHARTED = {
    "opens from the cutoff": "CO raise 50",
    "calls the cutoff's open on the button": "CO raise 50, BTN call",
    "3-bets the cutoff's open on the button": "CO raise 50, BTN raise 160",
}


class StoredRead(msgspec.Struct, frozen=True):
    bot: str
    hands: float
    """That it rests on. Old hands count for less."""
    styles: dict[str, float]
    """The probability of each, the likeliest first."""
    trust: float
    """After the flop: how far `default` goes by the read, and not by sound play."""
    sizes: BetSizes
    strangers_sizes: BetSizes
    ranges: dict[str, EstimatedRange]


def reads_of(store: StoreReader, bot: str, names: Mapping[str, str]) -> ModelState:
    """The bot's read of the field, and of a few players. `names` maps a name to use to the stored one."""
    state = store.model_state(bot)
    kept = tuple(row for row in state.rows if not row.key.startswith(PLAYER_KEY))
    if OpponentModel(ModelState(state.hands_seen, kept)).take_update().rows:
        # The field was learned under another model. Learning it again takes every player, not just these.
        kept = tuple(row for row in OpponentModel(state).state().rows if not row.key.startswith(PLAYER_KEY))
    rows = {row.key: row.data for row in state.rows}
    named = (
        ModelRow(PLAYER_KEY + used, rows[PLAYER_KEY + stored])
        for used, stored in names.items()
        if PLAYER_KEY + stored in rows
    )
    return ModelState(state.hands_seen, (*kept, *named))


def has_read(state: ModelState, name: str) -> bool:
    return any(row.key == PLAYER_KEY + name for row in state.rows)


def stored_read(store: StoreReader, bot: str, name: str) -> StoredRead | None:
    """None if the bot has forgotten the player."""
    state = reads_of(store, bot, {"CO": name})
    if not has_read(state, "CO"):
        return None
    model = OpponentModel(state)
    estimate, ranges = model.estimate("CO"), {}
    for what, moves in _CHARTED.items():
        turn = spot("AsAh", "BB", moves)
        place = [player.seat for player in turn.players].index(
            next(move.seat for move in reversed(turn.moves) if move.kind != "fold")
        )
        ranges[what] = EstimatedRange.of(range_chart(_as_range(_range(model, "CO", turn, place, now=True))))
    reads = model.reads(ReadsRequest(snapshot=spot("AsAh", "BB", "CO raise 50")))
    styles = sorted(
        zip(model.prior.styles, estimate.p_style.tolist(), strict=True), key=lambda pair: -pair[1]
    )
    return StoredRead(
        bot,
        reads.opponents[0].hands,
        dict(styles),
        reads.opponents[0].trust,
        estimate.sizes,
        model.estimate("").sizes,
        ranges,
    )


def model_for(opened: OpenedHand, warn: Callable[[str], None]) -> OpponentModel:
    """With the bot's reads of this hand's opponents as they stand today, if the hand is from its store."""
    if opened.source.kind != "store":
        return OpponentModel()
    turns = [record.snapshot for record in opened.decisions]
    names = {player.name: player.name for turn in turns for player in turn.live_opponents}
    return OpponentModel(look_up(opened.source.path, lambda store: reads_of(store, opened.bot, names), warn))


def with_ranges(record: DecisionRecord, model: OpponentModel) -> DecisionRecord:
    """It has none if the cards are not known."""
    reads = model.reads(ReadsRequest(snapshot=record.snapshot)).opponents if playable(record.snapshot) else ()
    return replace(record, ranges={read.seat: range_chart(read.range) for read in reads})


def solve_arguments(model: OpponentModel, opened: OpenedHand, street: Street) -> list[str]:
    """For `sixmax solve`: the street from its start, with the bets that were made, charted at each turn."""
    streets = solvable_streets(opened)
    if street not in streets:
        others = f": try {' or '.join(streets)}" if streets else ""
        raise SixmaxError(f"the bot had no turn on a {street} that began heads-up in this hand{others}")
    turns = streets[street]
    first = turns[0]
    live = {place: player for place, player in enumerate(first.players) if not player.folded}
    stack = min(player.stack + player.bet for player in live.values())
    pot = first.pot - sum(player.bet for player in live.values())
    arguments = ["--board", "".join(first.board), "--pot", str(pot), "--stack", str(stack)]

    def line(moves: Sequence[Move]) -> str:
        return " ".join(move_letter(move, stack) for move in moves if move.street == street)

    played = opened.hand if opened.hand and opened.hand.whole else turns[-1]
    arguments += ["--add-line", line(played.moves)]
    for turn in turns:
        arguments += ["--line", line(turn.moves)]
    for option, (place, player) in zip(("--oop", "--ip"), live.items(), strict=True):
        is_hero = player.seat == first.seat
        weights = _range(model, None if is_hero else player.name, first, place, now=False).round(2)
        if is_hero:
            # However unlikely the model finds the bot's own hand, the answer must cover it.
            held = combo_index(*parse_cards(first.hole))
            weights[held] = max(weights[held], 0.01)
        arguments += [option, str(_as_range(weights))]
    return arguments


def _range(
    model: OpponentModel, name: str | None, turn: DecisionSnapshot, place: int, *, now: bool
) -> Weights:
    """The likeliest hand weighs 1. None is the bot, and an unknown name a stranger."""
    player = PlayerModel(model.blend.terms, model.believed(model.estimate(name)))
    weights = range_weights(model_range(turn, place, player, now))
    scaled: Weights = weights / weights.max()
    return scaled


def _as_range(weights: Weights) -> Range:
    return Range("estimated", weights.astype("<f4").tobytes())
