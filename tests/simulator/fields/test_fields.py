import ast
import hashlib
from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random
from statistics import mean, median

import numpy as np
import pytest
from msgspec.structs import replace

import sixmax.simulator.fields
import sixmax_actors
from sixmax.arena.house import Seating
from sixmax.simulator.fields import FIELDS, get_field
from sixmax.simulator.fields.bot import CALL, FOLD, RuleBot
from sixmax.simulator.fields.catalog import SIZE_SENSITIVE, SOUND, STATION
from sixmax.simulator.fields.exploiter import Exploiter
from sixmax.simulator.fields.preset import Preset
from sixmax.simulator.fields.regular import Careful, Regular
from sixmax.simulator.fields.strength import HANDS, made_and_draw
from sixmax.simulator.frequencies import PUBLISHED, TOLERANCE, Census
from sixmax.simulator.lineup import lineups
from sixmax.simulator.rules import Deal, Hand, shuffle
from sixmax_poker.cards.deck import parse_cards

# Results are compared across releases. Never change a digest: give the changed field a new name.
DIGESTS = {
    "league": "dbb8a95a7fea",
    "hostile": "53ec5e963c49",
    "league-100bb": "c5b5cab90aa7",
    "league-looser": "89e46962ab34",
    "league-tighter": "d4c347180222",
    "league-passive": "bb5d3350a855",
    "league-aggressive": "ad4b9cc27356",
    "league-folds-to-3bets": "a15c17943dc3",
    "league-calls-3bets": "dc05987fd73e",
    "always-call": "9e0b9ff83854",
    "always-call-heads-up": "db406ce00c6b",
    "always-raise": "f5dbcf1bc6d8",
    "always-raise-heads-up": "f43fb3a99f75",
    "always-shove": "0d9ef37fbef1",
    "always-shove-heads-up": "880b31bac4c9",
    "top-5": "0f09918a59af",
    "top-5-heads-up": "1959fdaeb984",
    "random": "bee36dd1724b",
    "random-heads-up": "1790d76154c1",
    "sound": "bee66fb383c1",
    "readers": "a012cadfa9e7",
    "sound-held-out": "859cf6aeef1e",
    "readers-held-out": "9200311394e8",
    "venue": "cfb179159fcb",
    "venue-held-out": "9576f3c5e4e4",
    "deep": "6937fb6a2e25",
    "deep-held-out": "fbdb8819f197",
}
LONGER = {"league": 1000, "hostile": 1000, "venue": 1000, "deep": 300, "sound": 300, "readers": 400}


class Hero(RuleBot):
    """Plays every hand, by one rule."""

    def __init__(self, rule):
        super().__init__("hero", 0, "hero")
        self.rule = rule

    def before_flop(self, turn):
        return self.rule(turn)

    after_flop = before_flop


def play(lineup, hero):
    hand = Hand(lineup.stacks, lineup.button, lineup.deal)
    while (seat := hand.actor) is not None:
        hand.act(*(lineup.bots[seat] or hero).act(hand, lineup.seed, lineup.names))
    for bot in filter(None, lineup.bots):
        bot.observe(hand, lineup.names)
    return hand


def hands(field, count, hero, opponents=None):
    for lineup in islice(lineups(get_field(field), 0, opponents), count):
        yield lineup, play(lineup, hero)


def digest(field):
    hero = Hero(lambda turn: CALL if turn.roll < 0.6 else turn.raise_by(3 * turn.size_roll))
    played = hashlib.sha256()
    for lineup, hand in hands(field, LONGER.get(field.removesuffix("-held-out"), 100), hero):
        moves = [(move.seat, move.kind, move.total) for move in hand.moves]
        played.update(repr((lineup.names, lineup.stacks, tuple(lineup.deal), moves)).encode())
    return played.hexdigest()[:12]


@pytest.mark.parametrize("field", FIELDS)
def test_a_field_plays_legally_and_as_it_always_has(field):
    assert digest(field) == DIGESTS[field]


def imports(folder, but=()):
    paths = [path for path in folder.rglob("*.py") if not {path.name, path.parent.name} & {*but}]
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text()))]
    return {node.module for node in nodes if isinstance(node, ast.ImportFrom)} | {
        alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names
    }


def test_the_fields_share_only_cards_and_their_ranking_with_the_hero():
    # Those two files load and seat the policies that a field file names, and hold no built-in bot.
    # Nor is a clone one: the next test is theirs.
    theirs = imports(Path(sixmax.simulator.fields.__file__).parent, but=("file.py", "policy_bot.py", "clone"))
    shared = {
        name for name in theirs if name.startswith("sixmax") and not name.startswith("sixmax.simulator.")
    }
    assert shared <= {
        *(f"sixmax_poker.cards.{name}" for name in ("deck", "evaluator", "ranking")),
        "sixmax_poker.compiled.jit",
        *(f"sixmax_schemas.{name}" for name in ("atomic_write", "poker", "requests")),
    }
    assert "sixmax" not in {name.partition(".")[0] for name in imports(Path(sixmax_actors.__file__).parent)}


def test_clones_share_nothing_of_the_heros_model_search_or_policy():
    theirs = imports(Path(sixmax.simulator.fields.__file__).parent / "clone")
    allowed = ("simulator", "cards", "compiled", "rules", "poker")
    assert {name.split(".")[1] for name in theirs if name.startswith("sixmax")} == {*allowed}


@pytest.mark.parametrize("field", ["league", "hostile", "venue", "deep", "sound", "readers"])
def test_a_bot_acts_on_its_own_cards_and_on_nothing_hidden(field):
    hero, rng, by_own_cards = Hero(lambda turn: CALL), Random(0), 0
    for lineup in islice(lineups(get_field(field), 0), 200 if field == "readers" else 100):
        hand = Hand(lineup.stacks, lineup.button, lineup.deal)
        while (seat := hand.actor) is not None:
            bot, holes = lineup.bots[seat] or hero, lineup.deal.holes
            unseen = rng.sample(sorted(set(range(52)) - {*holes[seat], *hand.board}), 17)
            others = list(zip(unseen[:6], unseen[6:12], strict=True))
            board = (*hand.board, *unseen[12:])[:5]
            answers, memory = [], dict(vars(bot))
            for own in (others[seat], holes[seat], None):
                hand.deal = Deal((*others[:seat], own, *others[seat + 1 :]), board) if own else lineup.deal
                vars(bot).update(memory)
                answers.append(bot.act(hand, lineup.seed, lineup.names))
            by_own_cards += answers[0] != answers[2]
            assert answers[1] == answers[2]
            hand.act(*answers[2])
    assert by_own_cards > 150


@pytest.mark.parametrize(
    ("count", "least_opportunities", "rows"),
    [(6000, 1000, 15), pytest.param(100_000, 1, 55, marks=pytest.mark.slow)],
)
def test_the_presets_have_the_published_frequencies(count, least_opportunities, rows):
    census = Census(get_field("league"), 0)
    census.play(count)
    measured = [row for row in census.frequencies() if row.opportunities >= least_opportunities]
    assert rows <= len(measured) <= len(PUBLISHED)
    assert [row for row in measured if row.off_by > TOLERANCE] == []


@pytest.mark.parametrize(("field", "sign"), [("league-looser", 1), ("league-tighter", -1)])
def test_shifted_presets_are_ten_points_away(field, sign):
    census = Census(get_field(field), 0)
    census.play(1500)
    [row] = [row for row in census.frequencies() if row.name == "fold facing an open"]
    assert row.measured == pytest.approx(70 - 10 * sign, abs=4)


def test_the_league_has_its_mix_its_depths_and_its_comings_and_goings():
    field = get_field("league")
    tables = [lineup for seed in range(150) for lineup in islice(lineups(field, seed), 0, 120, 40)]
    seats = [(bot.kind, chips) for t in tables for bot, chips in zip(t.bots, t.stacks, strict=True) if bot]
    kinds = Counter(kind for kind, _ in seats)
    assert set(kinds) == {"preset", "regular", "tight", "wide opener", "station", "maniac", "shover"}
    assert kinds["preset"] / len(tables) == pytest.approx(3.5, abs=0.3)
    assert 0.7 < mean(sum(map(bool, table.stacks)) == 6 for table in tables) < 0.95
    assert median(chips for kind, chips in seats if kind == "preset") == pytest.approx(80 * 20, rel=0.1)
    assert max(chips for _, chips in seats) > 1000 * 20
    assert sum(a.names != b.names for a, b in zip(tables[1::3], tables[2::3], strict=True)) > 50


def test_the_venue_has_the_real_opens_stacks_raises_and_winners():
    opens, stacks, raises, winners = [], [], [], 0
    hero, field = Hero(lambda turn: FOLD), replace(get_field("venue"), move_probability=1)
    for lineup, hand in hands(field, 1500, hero):
        stacks += [chips / 20 for bot, chips in zip(lineup.bots, lineup.stacks, strict=True) if bot]
        winners += any(bot and bot.kind == "winner" for bot in lineup.bots)
        opens += [m.total / 20 for m in hand.moves if m.kind == "raise" and m.pot_before == 30]
        after_flop = [m for m in hand.moves if m.street != "preflop" and m.kind == "raise" and not m.all_in]
        raises += [m for m in after_flop if m.to_call and m.total == m.added and lineup.bots[m.seat].hosted]
    shares = np.histogram(opens, (0, 2.26, 3.01, 4.01, 8.01, np.inf))[0] / len(opens)
    assert shares == pytest.approx([0.26, 0.61, 0.09, 0.01, 0.03], abs=0.07)
    assert np.percentile(stacks, (10, 25, 50, 75, 90)) == pytest.approx([64, 90, 100, 100, 319], rel=0.15)
    assert winners / 1500 == pytest.approx(0.2, abs=0.04)
    assert mean(move.total == 2 * move.to_call for move in raises) > 0.6


def test_a_winner_at_the_venue_leaves_and_sits_down_again_at_its_buy_in():
    seating = Seating(replace(get_field("venue"), short_probability=0, leave_probability=0), Random(0))
    seat, bot = next((seat, bot) for seat, bot in seating.bots.items() if bot.hosted)
    seating.stacks[seat] = 2 * bot.stack
    assert [(left.seat, left.reason) for left in seating.departures()] == [(seat, "left")]
    assert [(back.seat, back.name, back.stack) for back in seating.arrivals(0)] == [
        (seat, bot.name, bot.stack)
    ]


def test_a_deep_table_has_two_careful_players_as_deep_as_the_hero():
    for lineup in (next(lineups(get_field("deep"), seed)) for seed in range(10)):
        deep = [
            bot.kind if bot else "hero"
            for bot, chips in zip(lineup.bots, lineup.stacks, strict=True)
            if chips == 30_000
        ]
        assert sorted(deep) == ["careful", "careful", "hero"]


def test_a_careful_player_wants_a_better_hand_the_more_a_pot_costs():
    def calls(bot, open_bb):
        rng, called = Random(0), 0
        for seed in range(400):
            hand = Hand([30_000, 30_000, 0, 0, 0, 0], 1, shuffle(rng))
            for step in (("raise", 20 * open_bb), ("call",), ("check",), ("raise", 40 * open_bb)):
                hand.act(*step)
            called += bot.act(hand, seed, ["hero", "bot"])[0] != "fold"
        return called

    careful, regular = Careful("bot", 0, "", SOUND, 7), Regular("bot", 0, "", SOUND)
    assert calls(regular, 3) == calls(regular, 200) == calls(careful, 3)
    assert calls(careful, 3) > 2 * calls(careful, 30) > 4 * calls(careful, 200) > 0


def test_a_hostile_table_seats_every_kind():
    field = get_field("hostile")
    for seed in range(20):
        assert {bot.kind for bot in field.table(Random(seed))} == {kind.name for kind in field.opponents}


def fold_rate(bot, pots):
    """Heads-up on the flop, after a raise and a call."""
    rng, folds = Random(0), 0
    for seed in range(500):
        hand = Hand([4000, 4000, 0, 0, 0, 0], 1, shuffle(rng))
        for action, amount in (("raise", 50), ("call", None), ("check", None), ("raise", round(100 * pots))):
            hand.act(action, amount)
        folds += bot.act(hand, seed, ["hero", "bot"])[0] == "fold"
    return folds / 500


def test_presets_ignore_the_size_of_a_bet_and_the_size_sensitive_do_not():
    preset, folder = Preset("bot", 4000), Regular("bot", 4000, "", SIZE_SENSITIVE)
    assert fold_rate(preset, 0.33) == fold_rate(preset, 2.0) < fold_rate(preset, 6.0)
    assert fold_rate(folder, 2.0) > fold_rate(folder, 0.33) + 0.4


def bet_rates(bot, hero):
    """How often it bets the flop, heads-up and checked to, in each of two runs of hands."""
    flops = [
        [move.kind == "raise" for move in hand.moves if move.street == "flop" and not move.to_call]
        for _, hand in hands("random-heads-up", 500, hero, [bot])
    ]
    return mean(any(bets) for bets in flops[100:] if bets)


def test_the_exploiter_bluffs_a_folder_and_not_a_caller():
    folder = Hero(lambda turn: FOLD if turn.street else CALL)
    caller = Hero(lambda turn: CALL)
    sound = bet_rates(Regular("bot", 2000, "", SOUND), caller)
    assert bet_rates(Exploiter("bot", 2000, "", SOUND), folder) > sound + 0.15
    assert bet_rates(Exploiter("bot", 2000, "", SOUND), caller) < sound


@pytest.mark.slow
@pytest.mark.parametrize(
    "style",
    [STATION, replace(SOUND, three_bets=12, stays_to_reraise=0.1, reraises=0.02)],
    ids=["calls", "3bets"],
)
def test_a_leak_loses_to_sound_regulars_and_more_to_exploiters(style):
    def chips(bot):
        table = [bot(f"bot{n}", 2000, "", SOUND) for n in range(5)]
        played = hands("league-100bb", 20_000, Regular("hero", 0, "", style), table)
        return sum(hand.settle().final_stacks[lineup.hero_seat] - 2000 for lineup, hand in played)

    assert chips(Exploiter) < chips(Regular) < 0


def test_the_order_of_starting_hands_has_each_once():
    assert len(HANDS) == len({frozenset(cards) for cards in HANDS}) == 1326


@pytest.mark.parametrize(
    ("hole", "board", "made", "draw"),
    [("AhKh", "QhJhTh", 1, 0), ("2c3d", "AhKhQhJhTh", 0.5, 0), ("Ah2h", "Kh8h5c9d", None, 9 / 46)],
)
def test_how_a_bot_reads_its_cards(hole, board, made, draw):
    found = made_and_draw(parse_cards(hole), parse_cards(board))
    assert found == pytest.approx((found[0] if made is None else made, draw))
