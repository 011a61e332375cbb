"""Played hands for the tests of stats, export and the report."""

from itertools import islice
from random import Random

import msgspec
from msgspec.structs import replace
from typer.testing import CliRunner

from sixmax.cli import app
from sixmax.engine import Engine
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.sitting import play_hand
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store import Entry, Store
from sixmax_schemas.decision import DecisionIntent
from sixmax_schemas.events import ActionSent, HandLearned
from sixmax_schemas.reads import ModelUpdate

START = 1_790_000_000.0


class Gambler:
    """Any legal action, always with the same two predictions."""

    def decide(self, snapshot):
        rng = Random(snapshot.seed)
        action = rng.choice([*snapshot.legal, *(a for a in snapshot.legal if a in ("check", "call"))])
        amount = snapshot.min_raise if action == "raise" else None
        return DecisionIntent(action, amount, "Feeling lucky.", features={"fold_chance": 0.9, "equity": 0.9})


class TapedEngine(Engine):
    """Keeps the frames as JSON Lines."""

    def __init__(self, policy):
        super().__init__(policy)
        self.lines = []

    def apply(self, frame):
        self.lines.append(msgspec.json.encode(frame).decode())
        return super().apply(frame)


def simulate(hands, seed=0, engine=None, stacks=None, opponents=None):
    """`stacks`, if given, draws every player's stack."""
    engine = engine or Engine(Gambler())
    played = []
    field = get_field("league")
    seated = opponents and field.table(Random(seed))[:opponents]
    for lineup in islice(lineups(field, seed, seated), hands):
        if stacks:
            lineup = lineup._replace(stacks=[stack and stacks() for stack in lineup.stacks])
        played.append(play_hand(engine, lineup))
    return played


def entries(played, bot="ace"):
    for index, each in enumerate(played):
        yield from hand_entries(each.seen, each.records, bot, START + 45 * index)


def hand_entries(hand, records=(), bot="ace", at=START):
    yield from (Entry(bot, at, ActionSent(record)) for record in records)
    yield Entry(bot, at, HandLearned(hand, ModelUpdate(0, ())))


def write_store(folder, *groups):
    folder.mkdir(exist_ok=True)
    with Store(DataDir(folder).store) as store:
        for group in groups:
            store.write(group)
    return folder


def renamed(hand, names):
    """The hand with its opponents called by the given names."""
    others = iter(names)
    players = (p if p.seat == hand.hero_seat else replace(p, name=next(others)) for p in hand.players)
    return replace(hand, players=tuple(players))


def run(*arguments):
    """A `SixmaxError` is raised, where the real command would print it."""
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
