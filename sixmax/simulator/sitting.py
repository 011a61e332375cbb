"""Hands on the arena's rules with no socket. The engine gets what the wire would show, and no more."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec

from sixmax.engine import Engine
from sixmax.simulator.fields import HouseBot, get_field
from sixmax.simulator.fields.policy_bot import show
from sixmax.simulator.lineup import Lineup, lineups
from sixmax.simulator.luck import LUCK_METHOD, StreetLuck, adjusted_profits, deal_luck
from sixmax.simulator.rules import BIG_BLIND, Hand, IllegalAction
from sixmax.simulator.tally import (
    BIG_PLAY_BB,
    BigPlays,
    DecisionTrace,
    HandLog,
    Luck,
    Sitting,
    Tally,
    priced_play,
)
from sixmax.simulator.view import SeatView
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.frames import ListedPlayer
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import POSITIONS_BY_TABLE_SIZE, STREETS


class Played(NamedTuple):
    """One hand with every card face up. It is for whoever runs the simulation, never for the policy."""

    lineup: Lineup
    hand: Hand
    seen: FinishedHand | None
    """As the engine saw it."""
    records: list[DecisionRecord]
    illegal_actions: int
    """Each was played as a fold, as it would be once the venue's clock ran out."""
    profits: Sequence[float]
    """By seat, in chips, with all-ins at their expected value."""

    @property
    def profit(self) -> float:
        return self.profits[self.lineup.hero_seat]

    @property
    def raw_profit(self) -> int:
        seat = self.lineup.hero_seat
        return self.hand.settle().final_stacks[seat] - self.lineup.stacks[seat]


def play_hand(engine: Engine, lineup: Lineup, *, terse: bool = True) -> Played:
    """Play one hand. `terse` leaves out what only repeats the events."""
    hero, bots, seed, names = lineup.hero_seat, lineup.bots, lineup.seed, lineup.names
    hand = Hand(lineup.stacks, lineup.button, lineup.deal)
    players = [ListedPlayer(seat, names[seat]) for seat in hand.order]
    view = SeatView(hand, hero, players, lineup.table_id, lineup.hand_id, terse)
    records: list[DecisionRecord] = []
    illegal_actions = 0
    show(engine, view.opening() + view.dealt())
    while (seat := hand.actor) is not None:
        street = hand.street
        if bot := bots[seat]:
            hand.act(*bot.act(hand, seed, names))
        else:
            record = show(engine, view.prompt(f"{lineup.hand_id}-{len(hand.moves)}"))
            if record:
                records.append(record)
            if not (record and _accepted(hand, record)):
                illegal_actions += 1
                hand.act("fold")
        for frame in view.acted():
            engine.apply(frame)
        if hand.street != street or hand.actor is None:
            show(engine, view.dealt())
    show(engine, [view.result()] if terse else [view.result(), view.state()])
    for bot in bots:
        if bot:
            bot.observe(hand, names)
    return Played(lineup, hand, engine.last_hand, records, illegal_actions, adjusted_profits(hand))


def _accepted(hand: Hand, record: DecisionRecord) -> bool:
    try:
        hand.act(record.action, record.amount)
    except IllegalAction:
        return False
    return True


def run_sitting(
    sitting: Sitting,
    on_hand: Callable[[Played], None] | None = None,
    *,
    opponents: Sequence[HouseBot] | None = None,
    terse: bool = True,
    engine: Engine | None = None,
) -> Tally:
    """Play a sitting in this process. `opponents`, if given, take the place of the field's."""
    engine, tally = engine or Engine(sitting.policy, sitting.engine_seed), Tally()
    for played in counted_hands(sitting, engine, tally, opponents, terse):
        if on_hand:
            on_hand(played)
    return tally


def counted_hands(
    sitting: Sitting,
    engine: Engine,
    tally: Tally,
    opponents: Sequence[HouseBot] | None = None,
    terse: bool = True,
) -> Iterator[Played]:
    """Plays a hand each time that it is asked for one. The tally is whole once the hands run out."""
    tally.luck, log, packer = Luck(LUCK_METHOD), [], zlib.compressobj()
    for lineup in sitting_lineups(sitting, opponents):
        played = play_hand(engine, lineup, terse=terse)
        log.append(packer.compress(msgspec.json.encode(_count(tally, played)) + b"\n"))
        yield played
    tally.log = b"".join(log) + packer.flush()


def sitting_lineups(sitting: Sitting, opponents: Sequence[HouseBot] | None = None) -> Iterator[Lineup]:
    seed = f"{sitting.seed}/{sitting.index}"
    return islice(lineups(get_field(sitting.field), seed, opponents), sitting.hands)


def _count(tally: Tally, played: Played) -> HandLog:
    lineup, order = played.lineup, played.hand.order
    position = POSITIONS_BY_TABLE_SIZE[len(order)][order.index(lineup.hero_seat)]
    opponents = [(bot.kind, profit) for bot, profit in zip(lineup.bots, played.profits, strict=True) if bot]
    tally.add_hand(position, played.profit, played.raw_profit, opponents)
    tally.illegal_actions += played.illegal_actions
    luck = deal_luck(played.hand, lineup.hero_seat, lineup.seed)
    assert tally.luck is not None
    for dealt in luck:
        tally.luck.add(position, dealt.chips, [bot.kind for s in dealt.opponents if (bot := lineup.bots[s])])
    for record in played.records:
        tally.add_decision(record)
        _count_big_play(tally.big_plays, record, played.profit, luck)
    return HandLog(
        round(10 * (played.profit - sum(dealt.chips for dealt in luck))),
        [
            DecisionTrace(r.snapshot.street, r.snapshot.pot, r.action, r.amount, r.intent.reason_code)
            for r in played.records
        ],
    )


def _count_big_play(
    plays: BigPlays, record: DecisionRecord, profit: float, luck: Sequence[StreetLuck]
) -> None:
    if play := priced_play(record, BIG_PLAY_BB * BIG_BLIND):
        later_luck = sum(dealt.chips for dealt in luck[STREETS.index(record.snapshot.street) + 1 :])
        plays.count += 1
        plays.priced_bb += play.value_bb
        plays.made_bb += (profit + play.sunk - later_luck) / BIG_BLIND
